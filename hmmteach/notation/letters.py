"""A book's notation. Everything is written once, as the lecture writes it, and translated here."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from hmmteach.notation.inline import as_html, as_text
from hmmteach.notation.translation import PLACE, PLACES, TIME_PLACES, Translator, leading_letter

LECTURE = "koski"
# A symbol may mention these other settings, as "P(#hidden_{#first})" does.
MENTIONED_SETTING = re.compile(
    r"#(first|last|hidden|observed|path|value|probability|model)(?![a-z])"
)


@cache
def book_tables() -> dict[str, dict[str, Any]]:
    """The table of each book in books.toml. Only the lecture's has every setting."""
    return tomllib.loads(Path(__file__).with_name("books.toml").read_text("utf-8"))


def with_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with a hat on the forward variable if no scaled one is given."""
    return {"scaled_forward": rf"\hat {settings['forward']}", **settings}


class Notation:
    r"""The letters of one book, and the number of its first time. Get one from `get_notation`.

    Parameters
    ----------
    name : str
        The book's name.
    settings : dict
        Every setting, as `get_notation` lists them.

    Attributes
    ----------
    first : int
        The number of the first time: 0 or 1.
    has_reciprocal_scale : bool
        Whether a scale factor is 1 over the sum of a column, as in Rabiner, or that sum itself.

    Examples
    --------
    >>> from hmmteach.notation import get_notation
    >>> durbin = get_notation("durbin")
    >>> durbin.tex(r"\alpha_n(j)"), durbin.text(r"\alpha_0(j)"), durbin.shown(0)
    ('f_{l}(i)', 'f_l(1)', 1)
    """

    def __init__(self, name: str, settings: Mapping[str, Any]) -> None:
        self.name = name
        self.settings = dict(settings)
        self.first: int = settings["first"]
        self.has_reciprocal_scale: bool = settings["scale"] == "reciprocal"
        self._hash = hash(frozenset(self.settings.items()))
        self._is_lecture = self.settings == book_tables()[LECTURE]
        self._symbols = {
            setting: MENTIONED_SETTING.sub(lambda found: str(settings[found[1]]), str(symbol))
            for setting, symbol in with_defaults(settings).items()
        }
        self._translator = Translator(self._symbols, self.first, self.has_reciprocal_scale)

    def __getitem__(self, setting: str) -> str:
        """One setting as LaTeX, such as "time", "last", "hidden" or "observed"."""
        return self._symbols[setting]

    @property
    def letters(self) -> dict[str, Any]:
        """Its settings, without the one that says what a scale factor is."""
        return {name: value for name, value in self.settings.items() if name != "scale"}

    def shown(self, n: int) -> int:
        """The time that people read, for the Python index n."""
        return n + self.first

    def index(self, time: int) -> int:
        """The Python index of a time that a person gave."""
        return time - self.first

    def tex(self, latex: str) -> str:
        """Translate LaTeX from the lecture's notation. Times in it count from 0, as in Python."""
        return latex if self._is_lecture else self._translator.translate(latex)

    def prose(self, markdown: str) -> str:
        """Translate each $…$ in a Markdown text that is written in the lecture's notation."""
        return re.sub(r"\$[^$]+\$", lambda found: self.tex(found[0]), markdown)

    def html(self, latex: str) -> Markup:
        """Translate LaTeX, and give it as HTML with <i>, <sub> and <sup>, as a picture can show."""
        return as_html(self.tex(latex))

    def text(self, latex: str) -> str:
        """Translate LaTeX, and give it as plain text, for a terminal or a label."""
        return as_text(self.html(latex))

    def letter(self, setting: str) -> Markup:
        """A symbol's letter as HTML: α for "forward", or P if the book writes it out as P(…)."""
        return as_html(leading_letter(self[setting]) or self["probability"])

    def symbol(self, setting: str, n: int | None, *labels: object) -> Markup:
        """One symbol with its indices, as HTML.

        α₃(hot) is `symbol("forward", 3, "hot")`, and b_hot(2) is
        `symbol("emission", None, "hot", 2)`. If `n` is None, the time is shown as its letter.
        """
        time: str
        if n is None:
            time = as_html(self["time"])
            next_time = f"{time}+1"
        else:
            time = str(self.shown(n)).replace("-", "−")  # a silent state may come before time 0
            next_time = str(self.shown(n + 1))
        template = _format_string(setting, self[setting])
        return Markup(template.format(*map(escape, labels), time=time, given=time, next=next_time))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Notation) and self.settings == other.settings)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle holds only the settings, because the hash of a text differs between processes.
        return Notation, (self.name, self.settings)

    def __repr__(self) -> str:
        return f"Notation({self.name!r})"


@lru_cache(maxsize=256)
def _format_string(setting: str, symbol: str) -> str:
    """A symbol's HTML for `str.format`, which takes the labels by position and the times by name.

    For example, "f_{#state}(#time)" gives "<i>f</i><sub>{0}</sub>({time})".
    """
    labels = [place for place in PLACES[setting] if place not in TIME_PLACES]

    def field(place: re.Match[str]) -> str:
        key = labels.index(place[1]) if place[1] in labels else place[1]
        return f"{{{key}}}"

    return PLACE.sub(field, str(as_html(symbol)))
