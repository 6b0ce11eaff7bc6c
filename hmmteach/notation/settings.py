"""Checking the settings of a notation that someone has written.

A setting goes into pages and LaTeX files as it is, so only letters and indices are let through.
"""

import re
from collections.abc import Mapping
from typing import Any

from hmmteach.errors import InputError
from hmmteach.notation.inline import LETTER_COMMANDS, as_html
from hmmteach.notation.letters import LECTURE, MENTIONED_SETTING, book_tables, with_defaults
from hmmteach.notation.translation import PLACES, leading_letter

LONGEST_SYMBOL = 120

_STYLES = ("mathrm", "mathbf", "hat", "mid")  # the commands allowed, besides Greek letters
_ONE_LETTER = ("time", "last", "hidden", "observed", "path", "value", "from", "to", "symbol")
_AS_COMMANDS = {ord(letter): rf"\{name} " for name, letter in LETTER_COMMANDS.items()}
_FORBIDDEN = re.compile(
    r"[^\w\\{}()\[\]^*,:;|=+' #-]"  # a sign that is not in this list
    r"|[^ -~]"  # anything but printable ASCII
    r"|\\[^a-zA-Z,;]|\\$"  # a backslash that begins neither a command nor a space
    r"|\^\^"  # TeX's way to write any character by its number
)


def changed_settings(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of `base`, with each of the changes checked and put in."""
    known = with_defaults(base)
    settings = dict(base)
    for setting, given in changes.items():
        if setting not in known:
            raise InputError(f"A notation has no {setting!r}. It has: {', '.join(known)}.")
        try:
            settings[setting] = _checked(setting, given, known[setting])
        except InputError as error:
            raise InputError(f"{setting} = {given!r}: {error}.") from None
    return settings


def _checked(setting: str, given: Any, replaced: Any) -> Any:
    """The value to store for one setting, where `given` takes the place of `replaced`."""
    if setting == "first":
        if given not in (0, 1) or type(given) is not int:
            raise InputError("the first time is 0 or 1")
        return given
    if setting == "scale":
        if given not in ("sum", "reciprocal"):
            raise InputError("a scale factor is the 'sum' of a column, or its 'reciprocal'")
        return given

    symbol = _safe_latex(given)
    is_one_letter = re.fullmatch(r"\\[a-zA-Z]+(\{[a-zA-Z]\})?|[a-zA-Z]", symbol)
    if setting in _ONE_LETTER and not is_one_letter:
        raise InputError("this is one letter, which gets its indices where it is used")
    if setting in PLACES and "#" not in symbol:
        return symbol + _indices_of(setting, replaced)
    _check_places(setting, symbol)
    return symbol


def _safe_latex(given: object) -> str:
    """A symbol as LaTeX, with each Greek letter as its command. Anything unsafe is refused."""
    if not isinstance(given, str) or not given.strip() or len(given) > LONGEST_SYMBOL:
        raise InputError(f"a symbol is a text of 1 to {LONGEST_SYMBOL} characters")
    latex = re.sub(r" (?=[_^(})])", "", given.translate(_AS_COMMANDS)).strip()
    if stray := _FORBIDDEN.search(latex):
        hint = "" if stray[0].isprintable() else "; put LaTeX between single quotes"
        raise InputError(f"{stray[0]!r} cannot be part of a symbol{hint}")
    if not _braces_match(latex):
        raise InputError("its braces do not match")
    for command in re.findall(r"\\([a-zA-Z]+)", latex):
        if command not in LETTER_COMMANDS and command not in _STYLES:
            raise InputError(f"\\{command} is not a Greek letter, or any of {', '.join(_STYLES)}")
    as_html(latex)  # this refuses a command that lacks its argument
    return latex


def _braces_match(latex: str) -> bool:
    depth = 0
    for character in latex:
        if character == "{":
            depth += 1
        elif character == "}":
            depth -= 1
        if depth < 0:
            return False
    return depth == 0


def _indices_of(setting: str, replaced: str) -> str:
    """The indices that a new letter keeps, such as "_{#time}(#state)".

    They are the lecture's if the replaced symbol was a probability written out.
    """
    if not leading_letter(replaced):
        replaced = with_defaults(book_tables()[LECTURE])[setting]
    return replaced.removeprefix(leading_letter(replaced))


def _check_places(setting: str, symbol: str) -> None:
    """Refuse a symbol that lacks one of its places, such as #time, or has one too many."""
    # A setting that other symbols may mention must not itself mention any.
    if not MENTIONED_SETTING.fullmatch(f"#{setting}"):
        symbol = MENTIONED_SETTING.sub("", symbol)
    found = {"time" if place == "next" else place for place in re.findall("#([a-z]*)", symbol)}
    needed = set(PLACES.get(setting, ()))
    if found != needed:
        listed = ", ".join(f"#{place}" for place in sorted(needed))
        raise InputError(f"its indices are {listed or 'none'}")
