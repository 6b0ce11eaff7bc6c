"""Text as runs of one style, and the room that it takes."""

import html
import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from markupsafe import Markup

from hmmteach.views.drawing.scene import FONT_SIZE

SCRIPT_SCALE = 0.75
SCRIPT_RISE = {"sub": -0.25, "sup": 0.4}  # in ems of the main text
BASELINE_DROP = 0.35  # how far the baseline lies below the middle of a line, in ems
BOLD_WIDTH = 1.13  # as a multiple of the ordinary width
_TAG_OR_TEXT = re.compile(r"<(/?)(\w+)[^>]*>|([^<]+)")
# In ems of DejaVu Sans, which is as wide as interface fonts come.
_UNUSUAL_WIDTHS = {
    **dict.fromkeys(" .,:;·'|ijlI/", 0.33),
    **dict.fromkeys("()[]-frt", 0.41),
    **dict.fromkeys("mwMW@%…шщжюШЩЖЮ", 1.0),
}


class TextRun(NamedTuple):
    """A stretch of text in one style."""

    text: str
    script: str = ""  # "sub" or "sup"
    italic: bool = False
    bold: bool = False

    @property
    def scale(self) -> float:
        """Its size, as a share of that of the main text."""
        return SCRIPT_SCALE if self.script else 1

    @property
    def rise(self) -> float:
        """How far it stands above the baseline, in ems of the main text."""
        return SCRIPT_RISE.get(self.script, 0)


def runs(text: str) -> list[TextRun]:
    """Split a `Markup` at its tags, of which only sub, sup, i and b count. A str is one run."""
    if not isinstance(text, Markup):
        return [TextRun(text)]
    found = []
    open_tags: set[str] = set()
    for slash, tag, words in _TAG_OR_TEXT.findall(text):
        if words:
            script = min(open_tags & SCRIPT_RISE.keys(), default="")
            found.append(TextRun(html.unescape(words), script, "i" in open_tags, "b" in open_tags))
        elif slash:
            open_tags.discard(tag)
        else:
            open_tags.add(tag)
    return found


def plain(text: str) -> str:
    """The text for a terminal or a screen reader, such as α_3(fair) or 10^−5."""
    marks = {"sub": "_", "sup": "^", "": ""}
    return "".join(marks[run.script] + run.text for run in runs(text))


@cache
def _letter_width(letter: str) -> float:
    """An estimate in ems."""
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in ("W", "F"):
        is_emoji = unicodedata.category(letter) == "So"
        return 1.25 if is_emoji else 1
    if letter in _UNUSUAL_WIDTHS:
        return _UNUSUAL_WIDTHS[letter]
    if letter.islower() or letter.isdigit():
        return 0.64
    return 0.79 if letter.isupper() else 0.84


@lru_cache(maxsize=4096, typed=True)  # typed, since a Markup equals the str of the same letters
def text_width(text: str, size: float = FONT_SIZE, bold: bool = False) -> float:
    """An estimate that errs on the wide side, so that layouts made from it never overlap."""
    ems = 0.0
    for run in runs(text):
        weight = BOLD_WIDTH if bold or run.bold else 1
        ems += sum(map(_letter_width, run.text)) * run.scale * weight
    return size * ems


def shortened(label: object, letters: int = 24) -> str:
    """The label in at most so many letters. A longer one loses its middle."""
    text = str(label)
    return text if len(text) <= letters else f"{text[: letters - 6]}…{text[-5:]}"


def wrapped(text: str, width: float, size: float = FONT_SIZE) -> list[Markup]:
    """Break text into lines at its spaces."""
    lines = [""]
    used = 0.0
    for word in _words(text):
        needed = text_width(Markup(f"{word} "), size)
        if used and used + needed > width:
            lines.append("")
            used = 0
        lines[-1] += f"{word} "
        used += needed
    return [Markup(line.strip()) for line in lines]


def _words(text: str) -> list[str]:
    """The words as HTML, each with its own tags. A subscript or superscript is never split."""
    words = [""]
    for run in runs(text):
        end_of_word, *further_words = [run.text] if run.script else run.text.split(" ")
        words[-1] += _in_style_of(run, end_of_word)
        words += [_in_style_of(run, word) for word in further_words]
    return words


def _in_style_of(run: TextRun, text: str) -> str:
    styled = html.escape(text)
    if run.script:
        styled = f"<{run.script}>{styled}</{run.script}>"
    if run.italic:
        styled = f"<i>{styled}</i>"
    if run.bold:
        styled = f"<b>{styled}</b>"
    return styled
