"""A symbol or a short formula on one line: from LaTeX to simple HTML, and from that to text."""

import re
import unicodedata
from functools import lru_cache

from markupsafe import Markup, escape

from hmmteach.errors import InputError


def _command_of(greek: str) -> str:
    """The name of a Greek letter's LaTeX command: "alpha" for α, and "Gamma" for Γ."""
    name = unicodedata.name(greek).split()[-1].replace("LAMDA", "LAMBDA")
    return name.title() if greek.isupper() else name.lower()


_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
LETTER_COMMANDS = {_command_of(letter): letter for letter in _GREEK} | {"ell": "ℓ"}
_SIGNS = {
    "=": " = ", "+": " + ", "-": " − ", ",": ", ", ";": " ", "qquad": " ", "mid": " | ",
    "cdot": " · ", "ge": " ≥ ", "dots": "…", "ldots": "…", "cdots": "…", "sum": "Σ", "prod": "Π",
    "ln": "ln ", "log": "log", "exp": "exp", "arg": "arg ", "max": "max",
    "left": "", "right": "", "nolimits": "",
}  # fmt: skip
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|#[a-z]+|.", re.DOTALL)


@lru_cache(maxsize=1024)
def as_html(latex: str) -> Markup:
    """LaTeX as HTML with only <i>, <b> and one level of <sub> and <sup>, as a picture can show."""
    html = _Converter(latex).everything().replace("</i><i>", "")
    html = re.sub(r"<sub>.*?</sub>", lambda found: found[0].replace(" ", ""), html)
    # An operator is followed by a space, which comes after its indices.
    html = re.sub(r"(Σ|Π|max|log)(<sub>.*?</sub>)?(<sup>.*?</sup>)?", r"\g<0> ", html)
    return Markup(re.sub(" +", " ", html).strip())


class _Converter:
    """Takes the tokens of some LaTeX in turn, and gives their HTML.

    Letters are in italics unless `upright` is true, as it is in the argument of a text command.
    """

    def __init__(self, latex: str) -> None:
        self._tokens = iter(_TOKEN.findall(latex))

    def everything(self) -> str:
        """The HTML of all the tokens."""
        return "".join(self._piece(token, upright=False) for token in self._tokens)

    def _piece(self, token: str, upright: bool) -> str:
        """The HTML of this token, together with any later tokens that belong to it."""
        if token == "{":
            return self._group(upright)
        if token == "_":
            index = re.sub("</?su[bp]>| ", "", self._argument(token, upright))
            return f"<sub>{index}</sub>"
        if token == "^":
            return _raised(self._argument(token, upright))
        if token == r"\frac":
            return f"{self._argument(token, upright)} / {self._argument(token, upright)}"
        if token in (r"\mathrm", r"\text"):
            return self._argument(token, upright=True)
        if token == r"\mathbf":
            return f"<b>{self._argument(token, upright=True)}</b>"
        if token == r"\hat":
            letter = self._argument(token, upright)
            return re.sub("(?=</i>$)|$", "\N{COMBINING CIRCUMFLEX ACCENT}", letter, count=1)
        return _single_token(token, upright)

    def _group(self, upright: bool) -> str:
        """The HTML of the tokens up to the closing brace."""
        pieces = []
        for token in self._tokens:
            if token == "}":
                break
            pieces.append(self._piece(token, upright))
        return "".join(pieces)

    def _argument(self, command: str, upright: bool) -> str:
        """The HTML of the next token or group, which the command applies to."""
        for token in self._tokens:
            if token != " ":
                return self._piece(token, upright)
        raise InputError(f"nothing follows {command}")


def _raised(power: str) -> str:
    """The HTML of a superscript. One that has indices of its own is written as ^(…)."""
    power = re.sub("^ − ", "−", power)  # this minus is a sign, and not a subtraction
    if power == "*":
        return power
    if "<su" in power:
        return f"^({power})"
    return f"<sup>{power}</sup>"


def _single_token(token: str, upright: bool) -> str:
    """The HTML of a letter, a space or a sign."""
    command = token[1:] if token.startswith("\\") else ""
    text = LETTER_COMMANDS.get(command, token)
    if text.isalpha() and not upright:
        return f"<i>{text}</i>"
    if text == r"\,":
        return " "
    if text == " ":
        return " " if upright else ""  # LaTeX ignores spaces in a formula
    return _SIGNS.get(command or text, escape(command or text))


@lru_cache(maxsize=1024)
def as_text(html: str) -> str:
    """The HTML of `as_html` as text: α₃(hot) where the index is digits, and otherwise f_hot(3)."""

    def lowered(found: re.Match[str]) -> str:
        if found[1].isdecimal():
            return found[1].translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
        return f"_{found[1]}" if found[1].isalnum() else f"_{{{found[1]}}}"

    text = re.sub(r"<sub>(.*?)</sub>", lowered, re.sub(r"</?[ib]>", "", str(html)))
    text = re.sub(r"<sup>([^<]*\w [^<]*)</sup>", r"^(\1)", text).replace("<sup>", "^")
    return Markup(text.replace("</sup>", "")).unescape()
