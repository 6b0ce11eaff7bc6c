"""Rewriting LaTeX from the lecture's symbols into those of another book.

A book's symbol is a template. Durbin's forward variable is "f_{#state}(#time)", so the lecture's
alpha with time n and state j becomes f_l(i). "#state" and "#time" are the template's places.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

PLACE = re.compile(r"#([a-z]+)")


class _IndexedSymbol(NamedTuple):
    """One of the lecture's symbols that has indices."""

    setting: str  # its name in a notation's settings
    subscript: tuple[str, ...]  # the places in its subscript
    arguments: tuple[str, ...] = ()  # the places between its round brackets


_INDEXED = {
    r"\alpha": _IndexedSymbol("forward", ("time",), ("state",)),
    r"\hat\alpha": _IndexedSymbol("scaled_forward", ("time",), ("state",)),
    r"\beta": _IndexedSymbol("backward", ("time",), ("state",)),
    r"\delta": _IndexedSymbol("viterbi", ("time",), ("state",)),
    r"\psi": _IndexedSymbol("pointer", ("time",), ("state",)),
    r"\gamma": _IndexedSymbol("posterior", ("time",), ("state",)),
    r"\xi": _IndexedSymbol("pair", ("time",), ("from", "to")),
    r"\hat\pi": _IndexedSymbol("belief", ("state",), ("time", "given")),
    r"\pi": _IndexedSymbol("initial", ("state",)),
    "a": _IndexedSymbol("transition", ("from", "to")),
    "b": _IndexedSymbol("emission", ("state",), ("symbol",)),
    r"\mathrm{end}": _IndexedSymbol("end", ("state",)),
}
PLACES = {symbol.setting: symbol.subscript + symbol.arguments for symbol in _INDEXED.values()}
TIME_PLACES = ("time", "given")
# What stands in each place when a symbol is named without indices.
_USUAL_INDICES = {"time": "n", "given": "n", "state": "j", "from": "i", "to": "j", "symbol": "k"}
# The lecture's plain letters, and the setting that replaces each.
_LETTERS = {
    "n": "time", "N": "last", "X": "hidden", "Y": "observed", "x": "path", "o": "value",
    "i": "from", "j": "to", "k": "symbol", "J": "states", "K": "symbols", "P": "probability",
    "L": "likelihood", "P^*": "best", r"\lambda": "model", r"\pi": "initial_table",
    "A": "transition_table", "B": "emission_table",
}  # fmt: skip
_HAS_TIME_SUBSCRIPT = ("X", "Y", "x", "o", "j", "c")
# One symbol in the lecture's LaTeX: a head, and then perhaps a star, a subscript and arguments.
_LECTURE_SYMBOL = re.compile(
    r"""
    (?P<head>
        \\hat\\(?:pi|alpha)(?![a-z])
      | \\(?:text|mathrm|operatorname|begin|end)\*?\{[^{}]*\}  # a word is kept whole
      | \\[a-zA-Z]+ | \\.
      | P\^\*
      | n(?:\s*=\s*\d+)?  # "n = 0", as under a sum
      | [A-Za-z]
    )
    (?P<star>\^\*)?
    (?:
        _(?P<subscript>\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\w)  # braces up to three deep
        (?:\((?P<arguments>(?:[^()]|\([^()]*\))*)\))?
    )?
    """,
    re.VERBOSE,
)
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")


class Translator:
    """Translates into one book's symbols. `symbols` holds the LaTeX of each of its settings."""

    def __init__(self, symbols: Mapping[str, str], first: int, has_reciprocal_scale: bool) -> None:
        self._symbols = symbols
        self._first = first
        self._has_reciprocal_scale = has_reciprocal_scale
        # A player translates the same few formulas at every step.
        self.translate = lru_cache(maxsize=4096)(self._translate)

    def _translate(self, latex: str) -> str:
        latex = latex.replace(r"\text{end}", r"\mathrm{end}")
        if self._symbols["observed"] == self._symbols["value"]:
            # The book has one letter for both, and "O_t = O_t" would say nothing.
            latex = re.sub(r"Y_(\w|\{[^{}]*\}) = o_\1", r"o_\1", latex)
        latex = _LECTURE_SYMBOL.sub(lambda found: _spaced(self._symbol(found), found), latex)
        return re.sub(r"\\,/\\, (c_\{[^{}]*\})\^\{-1\}", r"\\cdot \1", latex)  # "/ c⁻¹" is "· c"

    def _symbol(self, found: re.Match[str]) -> str:
        """Translate one match of _LECTURE_SYMBOL."""
        head = found["head"]
        star = found["star"] or ""
        subscript = (found["subscript"] or "").removeprefix("{").removesuffix("}")
        arguments = found["arguments"]
        brackets = "" if arguments is None else f"({self.translate(arguments)})"

        if start := re.fullmatch(r"n\s*=\s*(\d+)", head):
            return f"{self._symbols['time']} = {int(start[1]) + self._first}"
        if indices := _indices_by_place(head, subscript, arguments or ""):
            symbol = _starred(self._filled(_INDEXED[head].setting, indices), star)
            return symbol if _INDEXED[head].arguments else symbol + brackets
        if head == "L" and star and not leading_letter(self._symbols["likelihood"]):
            return self._new_models_likelihood()

        # Any other symbol keeps its shape, and each of its parts is translated.
        latex = _starred(self._head(head, has_subscript=bool(subscript)), star)
        if subscript and head in _HAS_TIME_SUBSCRIPT:
            latex += f"_{{{self._time(subscript)}}}"
        elif subscript:
            latex += f"_{{{self.translate(subscript)}}}"
        if head == "c" and self._has_reciprocal_scale and re.fullmatch(r"[nN\d][-+\d]*", subscript):
            latex += "^{-1}"
        return latex + brackets

    def _head(self, head: str, has_subscript: bool) -> str:
        """Translate a letter apart from its indices."""
        if head == "j" and has_subscript:  # the lecture's j_n is a state on a path
            return self._symbols["path"]
        if head in _LETTERS:
            return self._symbols[_LETTERS[head]]
        if head in _INDEXED and head != "a":  # without two states, an a is only a letter
            setting = _INDEXED[head].setting
            return leading_letter(self._symbols[setting]) or self._filled(setting, _USUAL_INDICES)
        return head

    def _new_models_likelihood(self) -> str:
        """L* for a book that writes L out, as P(O | λ): the star goes on the model."""
        model = self._symbols["model"]
        opening = self._symbols["likelihood"].removesuffix(")").removesuffix(rf" \mid {model}")
        return rf"{opening} \mid {model}^*)"

    def _filled(self, setting: str, indices: Mapping[str, str]) -> str:
        """The book's template for a setting, with the lecture's indices translated into it."""
        translated = {
            place: self._time(index) if place in TIME_PLACES else self.translate(index).strip()
            for place, index in indices.items()
        }
        translated["next"] = self._time(indices.get("time", "n"), later=1)
        symbol = PLACE.sub(lambda found: translated[found[1]], self._symbols[setting])
        # Two single characters need no comma, if one is a letter: a_{i,j} becomes a_{ij}.
        return re.sub(r"_\{(\w),([a-z])\}|_\{([a-z]),(\w)\}", r"_{\1\2\3\4}", symbol)

    def _time(self, latex: str, later: int = 0) -> str:
        """Translate a time, or the time `later` steps after it. For Rabiner, 0 is 1 and n is t."""
        found = re.fullmatch(r"\s*(?P<letter>[A-Za-z]?)\s*(?P<offset>[+-]?\s*\d+)?\s*", latex)
        if not found:  # it may be a range, such as "0:n"
            return self.translate(re.sub(r"^\d+(?=:|\.\.)", lambda n: self._time(n[0]), latex))
        offset = int((found["offset"] or "0").replace(" ", "")) + later
        if not found["letter"]:
            return str(offset + self._first)
        letter = self.translate(found["letter"]).strip()
        return f"{letter}{offset:+}" if offset else letter


def _indices_by_place(head: str, subscript: str, arguments: str) -> dict[str, str]:
    """The indices of a symbol in _INDEXED: b_j(o_n) gives {"state": "j", "symbol": "o_n"}.

    The result is empty for any other symbol, and for one that lacks some of its indices.
    """
    if head not in _INDEXED or not subscript:
        return {}
    symbol = _INDEXED[head]
    indices = _two_states(subscript) if len(symbol.subscript) == 2 else [subscript]
    if symbol.arguments:
        indices += re.split("[,|]", arguments)
    places = PLACES[symbol.setting]
    if len(indices) != len(places) or not all(indices):
        return {}
    return dict(zip(places, indices, strict=True))


def _two_states(subscript: str) -> list[str]:
    """The two states in the subscript of a_{ij}, a_{i,j} or a_{x_{n-1} x_n}."""
    return list(subscript) if len(subscript) == 2 else re.split(r",\s*|\s+", subscript)


def leading_letter(symbol: str) -> str:
    """What stands before a symbol's indices, or "" if it is a probability written out as P(…)."""
    letter = re.split(r"[_(]", symbol)[0]
    return "" if re.fullmatch(r"(\\math..\{)?(P|p|Pr)\}?|#probability", letter) else letter


def _starred(symbol: str, star: str) -> str:
    """Put the star, if there is one, between a symbol's letter and its indices."""
    letter = leading_letter(symbol) or symbol
    return letter + star + symbol.removeprefix(letter)


def _spaced(translated: str, found: re.Match[str]) -> str:
    """Add a space on each side where a LaTeX command and a letter would otherwise run together."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    left = right = ""
    if translated[0].isalpha() and _ENDS_IN_COMMAND.search(before):
        left = " "
    has_changed = translated != found[0]
    if has_changed and _ENDS_IN_COMMAND.search(translated) and re.match(r"[\\a-zA-Z]", after):
        right = " "
    return left + translated + right
