"""Reading the boxes of an answer, and the verdict on it. Every answer is a grid, if only of one."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from hmmteach.core import Algorithm
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import LOG_OF_ZERO, UNDEFINED, as_decimal
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.expressions import read
from hmmteach.notation.numerals import figures

FEW_BOXES = 2  # an answer of up to so many shows no working

# "carried" is right, given the student's own earlier work; "unjudged" cannot be decided yet.
Outcome: TypeAlias = Literal["right", "carried", "wrong", "blank", "unreadable", "unjudged"]
Place: TypeAlias = tuple[int, int]
Suspects: TypeAlias = tuple[str, ...]  # the mistakes that explain an answer equally well
Rows: TypeAlias = Sequence[Sequence[Any]]

_MINUS_INFINITY = re.compile(r"[-−–]\s*(∞|inf(inity)?)|(ln|log_?(2|10)?)\s*\(?0\)?", re.IGNORECASE)
_DECIMAL = re.compile(r"[0-9]{1,20}(\.[0-9]{1,20})?(e-[0-9]{1,3})?")
_UNDEFINED = re.compile(r"undefined|0\s*/\s*0|n/?a|nan", re.IGNORECASE)


class Entry(NamedTuple):
    """One box, as it was read."""

    typed: str
    value: Any = None  # None if it is blank or cannot be read
    note: str = ""  # how it was read, or why it could not be

    def judged(self, right: bool, carried: bool = False) -> "Cell":
        if self.value is None:
            return Cell(self.typed, self.note, "unreadable" if self.note else "blank")
        return Cell(self.typed, self.note, "right" if right else "carried" if carried else "wrong")


Entries: TypeAlias = dict[Place, Entry]


class Cell(NamedTuple):
    typed: str
    note: str
    outcome: Outcome

    @property
    def earns(self) -> bool:
        return self.outcome in ("right", "carried")


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Displayable):
    cells: dict[Place, Cell]  # in the order in which they are worked out
    credit: float  # from 0 to 1
    rows: Sequence[Label] = ("",)
    columns: Sequence[Label] = ("",)
    suspects: Suspects = ()
    kind: Literal["numbers", "path", "other"] = "other"
    trellis: tuple[Working, Algorithm] | None = None
    needs_person: bool = False  # the credit is then only what is certain so far
    remarks: tuple[str, ...] = ()  # Markdown, for the student
    rule: str = ""  # which numbers are accepted, as a sentence
    # Is it work on this problem, from which a later part may carry on? None if only a person
    # can tell.
    is_work: bool | None = True
    # Does the answer show too little to say that its author made the mistake that fits it?
    may_fit_by_chance: bool = False

    @property
    def correct(self) -> bool:
        return self.first_wrong_place is None

    @property
    def carried(self) -> float:
        """The part of the credit that comes from follow-through."""
        outcomes = [cell.outcome for cell in self.cells.values() if cell.earns]
        return self.credit * outcomes.count("carried") / max(len(outcomes), 1)

    @property
    def wrong(self) -> list[Place]:
        return [place for place, cell in self.cells.items() if cell.outcome == "wrong"]

    @property
    def unreadable(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.outcome == "unreadable"]

    @property
    def mistake(self) -> str | None:
        return self.suspects[0] if self.suspects else None

    @property
    def is_unexplained_table(self) -> bool:
        """Is it a table that neither one slip nor a known mistake surely explains?"""
        if self.kind != "numbers" or len(self.cells) <= FEW_BOXES:
            return False
        return self.is_work is None or (len(self.wrong) > 1 and self.may_fit_by_chance)

    @property
    def first_wrong_place(self) -> Place | None:
        return next((place for place, cell in self.cells.items() if not cell.earns), None)

    @property
    def first_wrong(self) -> tuple[Label, Label] | None:
        """The labels of the first cell that earns nothing: in a trellis, n and the state."""
        place = self.first_wrong_place
        return None if place is None else (self.rows[place[0]], self.columns[place[1]])

    def referred(self, reason: str) -> "Verdict":
        """For a person to mark, although its wrong boxes are surely wrong."""
        return replace(self, needs_person=True, remarks=(reason,), is_work=self.is_work or None)

    def unjudged(self, reason: str) -> "Verdict":
        """For a person to mark, with no box called wrong until then."""
        unjudged = {place: self.cells[place]._replace(outcome="unjudged") for place in self.wrong}
        return replace(
            self.referred(reason), cells=self.cells | unjudged, suspects=(), is_work=None
        )

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        shown = ("correct", "credit", "first_wrong", "mistake")
        return f"Verdict({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


def is_blank(typed: object) -> bool:
    return typed is None or (isinstance(typed, str) and not typed.strip())


def number_entries(rows: Rows) -> Entries:
    return {
        (r, c): number_entry(typed) for r, row in enumerate(rows) for c, typed in enumerate(row)
    }


def values_in(entries: Entries) -> dict[Place, Any]:
    """What was read, without the boxes that are blank or cannot be read."""
    return {place: entry.value for place, entry in entries.items() if entry.value is not None}


def number_entry(typed: object) -> Entry:
    return _text_entry(typed) if isinstance(typed, str) else _number_entry(typed)


def _number_entry(typed: object) -> Entry:
    if is_blank(typed):
        return Entry("")
    text = typed if isinstance(typed, str) else ""
    if _DECIMAL.fullmatch(text):
        return Entry(text, Decimal(text))
    if (isinstance(typed, float) and typed == -math.inf) or _MINUS_INFINITY.fullmatch(text.strip()):
        return Entry(text or "−∞", LOG_OF_ZERO)
    if _UNDEFINED.fullmatch(text.strip()):
        return Entry(text, UNDEFINED)
    try:
        expression = read(typed)
        value = as_decimal(expression.value())
    except InputError as error:
        return Entry(text, None, f"Cannot be read: {error}.")
    if not text:
        return Entry(figures(value, 6), value)
    if expression.is_plain and str(expression) == text.strip().replace("-", "−", text[0] == "-"):
        return Entry(text, value)
    working = "" if expression.is_plain else f"{expression} = "
    return Entry(text, value, f"Read as {working}{figures(value, 6)}")


_text_entry = lru_cache(maxsize=8192)(_number_entry)  # a class types much the same


def choice_entry(typed: object, choices: Sequence[Label]) -> Entry:
    """The index of the label that was typed. Letter case matters only where it has to."""
    if is_blank(typed):
        return Entry("")
    text = str(typed)
    for spelling in (str, lambda label: str(label).strip().casefold()):
        matches = [k for k, label in enumerate(choices) if spelling(label) == spelling(text)]
        if len(matches) == 1:
            return Entry(text, matches[0])
    return Entry(text, None, f"Cannot be read: choose from {', '.join(map(str, choices))}.")


def in_shape(rows: Any, shape: tuple[int, ...], layout: str) -> Rows:
    """The rows of an answer, which must have this shape. One line may go without its brackets."""
    table: Any = np.empty(0)
    with suppress(ValueError):
        table = np.array(rows, object)
    if 1 in shape and table.ndim < 2:
        table = table.reshape((1, -1) if shape[0] == 1 else (-1, 1))
    if table.shape != shape:
        found = " × ".join(map(str, table.shape)) if table.ndim == 2 else "not such a table"
        hint = " It looks transposed." if table.shape[::-1] == shape else ""
        raise InputError(
            f"The answer must be {shape[0]} × {shape[1]} ({layout}), and is {found}.{hint}"
        )
    return list(table.tolist())
