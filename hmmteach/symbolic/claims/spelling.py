"""The letters in which a notation writes claims, and our own texts put into those letters."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from hmmteach.notation import Notation, get_notation

HIDDEN_AND_OBSERVED = {"X": "hidden", "Y": "observed"}  # each kind's setting in a notation

_SINGLE_LETTER = r"(?<![A-Za-z'])[A-Za-z](?![A-Za-z])"
_TIME_DIGIT = r"(?:^|(?<=[\[=_])|(?<=for ))\d"  # the 0 in X[0..n], X_0, i=0 or 0 <= n
_INDEXED_VARIABLE = r"\b[XY](\[[^]]*\]|_\w|_\{[^}]*\})"  # X[0..n], X_n or X_{n+1}


class Spelling(NamedTuple):
    """What a notation means for claims, as plain letters."""

    kinds: Mapping[str, str]  # the letters that stand for X and Y
    time: str  # the letter that stands for n
    last: str  # the letter that stands for N
    sizes: Mapping[str, str]  # the letters that count the values of X and of Y
    first_symbol_time: int
    first_state_time: int  # Russell and Norvig have a state before the first symbol

    def first_time_of(self, kind: str) -> int:
        """The time of the first variable of this kind, which is "X" or "Y"."""
        return self.first_state_time if kind == "X" else self.first_symbol_time

    @property
    def has_state_before_symbols(self) -> bool:
        return self.first_state_time < self.first_symbol_time


def spelling(notation: Notation | None = None) -> Spelling:
    """The spelling of a notation, which by default is the current one."""
    return _spelling(notation or get_notation())


@cache
def _spelling(notation: Notation) -> Spelling:
    # A notation that writes π as Russell and Norvig do has, like theirs, a state at time 0.
    starts_with_prior = notation["initial"] == get_notation("russell-norvig")["initial"]
    return Spelling(
        kinds={"X": notation.text("X"), "Y": notation.text("Y")},
        # An index in a claim is one letter, so a longer name gives way to the lecture's.
        time=notation["time"] if len(notation["time"]) == 1 else "n",
        last=notation["last"] if len(notation["last"]) == 1 else "N",
        sizes={"X": notation.text("J"), "Y": notation.text("K")},
        first_symbol_time=notation.first,
        first_state_time=0 if starts_with_prior else notation.first,
    )


@cache
def variable_names(notation: Notation) -> dict[str, str]:
    """Each way to type a variable's letter, and its kind: {"q": "X", "Q": "X", "O": "Y", …}."""
    names = {}
    for kind, setting in HIDDEN_AND_OBSERVED.items():
        latex = notation[setting]
        for name in (notation.text(kind), latex, latex.lstrip("\\")):
            names[name] = kind

    time_letters = (spelling(notation).time, spelling(notation).last)
    in_other_case = {
        name.swapcase(): kind
        for name, kind in names.items()
        if re.fullmatch("[A-Za-z]", name) and name.swapcase() not in time_letters
    }
    return in_other_case | names


def respelt_formula(formula: str) -> str:
    """A formula of ours, put from the lecture's notation into the current one.

    In Rabiner's notation, "P(Y[0..n] | X[n])" becomes "P(O[1..t] | q[t])".
    """
    new_letters = _new_letters()
    first_time = spelling().first_symbol_time
    formula = re.sub(_SINGLE_LETTER, lambda found: new_letters.get(found[0], found[0]), formula)
    return re.sub(_TIME_DIGIT, lambda found: str(int(found[0]) + first_time), formula)


def respelt_prose(text: str) -> str:
    """A sentence of ours, with only its variables, such as X[n], put into the current notation."""
    return re.sub(_INDEXED_VARIABLE, lambda found: respelt_formula(found[0]), text)


def _new_letters() -> dict[str, str]:
    """What each of the lecture's letters becomes in the current notation."""
    book = spelling()
    taken = {book.time, book.last, *variable_names(get_notation())}
    spare = [letter for letter in "krsuvwabc" if letter not in taken]
    # Our formulas also use i, m and h as indices. They must move if the book needs them.
    clashing = [letter for letter in "imh" if letter in taken]
    moved = dict(zip(clashing, spare, strict=False))
    return {**moved, **book.kinds, "n": book.time, "N": book.last}
