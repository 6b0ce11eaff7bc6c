"""Reading the boxes of an answer. Every answer is a grid of boxes, even if it has only one.

A box that has been read is an `Entry`. One that has also been judged is a `Cell`.
"""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import LOG_OF_ZERO, UNDEFINED, as_decimal
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.expressions import Expression, read
from hmmteach.notation.numerals import figures

FEW_BOXES = 2  # an answer of up to so many boxes shows no working

# "carried" is right, given the student's own earlier work; "unjudged" cannot be decided yet.
Outcome: TypeAlias = Literal["right", "carried", "wrong", "blank", "unreadable", "unjudged"]
Place: TypeAlias = tuple[int, int]  # the row and the column of a box
TypedRows: TypeAlias = Sequence[Sequence[Any]]  # an answer as it was typed

_MINUS_INFINITY = re.compile(r"[-−–]\s*(∞|inf(inity)?)|(ln|log_?(2|10)?)\s*\(?0\)?", re.IGNORECASE)
_DECIMAL = re.compile(r"[0-9]{1,20}(\.[0-9]{1,20})?(e-[0-9]{1,3})?")
_UNDEFINED = re.compile(r"undefined|0\s*/\s*0|n/?a|nan", re.IGNORECASE)
_PATH_MARKS = ("-->", "->", "→", "(", ")", "[", "]", "'", '"')


class Cell(NamedTuple):
    """One box, as it was judged."""

    typed: str
    note: str
    outcome: Outcome

    @property
    def earns(self) -> bool:
        return self.outcome in ("right", "carried")


class Entry(NamedTuple):
    """One box, as it was read."""

    typed: str
    value: Any = None  # None if it is blank or cannot be read
    note: str = ""  # how it was read, or why it could not be

    def judged(self, right: bool, carried: bool = False) -> Cell:
        """The box with its outcome. One that has no value is neither right nor wrong."""
        outcome: Outcome
        if self.value is None:
            outcome = "unreadable" if self.note else "blank"
        elif right:
            outcome = "right"
        elif carried:
            outcome = "carried"
        else:
            outcome = "wrong"
        return Cell(self.typed, self.note, outcome)


Entries: TypeAlias = dict[Place, Entry]


def is_blank(typed: object) -> bool:
    """Whether a box holds nothing, or only spaces."""
    return typed is None or (isinstance(typed, str) and not typed.strip())


def values_in(entries: Entries) -> dict[Place, Any]:
    """What was read, without the boxes that are blank or cannot be read."""
    return {place: entry.value for place, entry in entries.items() if entry.value is not None}


def number_entries(rows: TypedRows) -> Entries:
    """Read each box of an answer as a number."""
    entries = {}
    for r, row in enumerate(rows):
        for c, typed in enumerate(row):
            entries[r, c] = number_entry(typed)
    return entries


def number_entry(typed: object) -> Entry:
    """Read one box as a decimal. It may hold text, or a number that was passed from Python."""
    if isinstance(typed, str):
        return _entry_from_text(typed)
    if typed is None:
        return Entry("")
    if isinstance(typed, float) and typed == -math.inf:
        return Entry("−∞", LOG_OF_ZERO)
    try:
        value = as_decimal(read(typed).value())
    except InputError as error:
        return Entry("", None, f"Cannot be read: {error}.")
    return Entry(figures(value, 6), value)


@lru_cache(maxsize=8192)  # the students of a class type much the same
def _entry_from_text(text: str) -> Entry:
    if is_blank(text):
        return Entry("")
    if _DECIMAL.fullmatch(text):  # most boxes, for which the parser is not needed
        return Entry(text, Decimal(text))
    if _MINUS_INFINITY.fullmatch(text.strip()):
        return Entry(text, LOG_OF_ZERO)
    if _UNDEFINED.fullmatch(text.strip()):
        return Entry(text, UNDEFINED)
    try:
        expression = read(text)
        value = as_decimal(expression.value())
    except InputError as error:
        return Entry(text, None, f"Cannot be read: {error}.")
    return Entry(text, value, _how_it_was_read(text, expression, value))


def _how_it_was_read(text: str, expression: Expression, value: Decimal) -> str:
    """A note such as "Read as 0.06" for "0,06". It is empty if it would only repeat the text."""
    if not expression.is_plain:
        return f"Read as {expression} = {figures(value, 6)}"
    if text.startswith("-"):
        text = "−" + text[1:]  # as an expression writes its sign
    if str(expression) == text.strip():
        return ""
    return f"Read as {figures(value, 6)}"


def choice_entry(typed: object, choices: Sequence[Label]) -> Entry:
    """Read one box as the index of a label. Letter case matters only where it has to."""
    if is_blank(typed):
        return Entry("")
    text = str(typed)
    for spelling in (str, _loosely_spelt):
        matches = [k for k, label in enumerate(choices) if spelling(label) == spelling(text)]
        if len(matches) == 1:
            return Entry(text, matches[0])
    return Entry(text, None, f"Cannot be read: choose from {', '.join(map(str, choices))}.")


def _loosely_spelt(label: Label) -> str:
    return str(label).strip().casefold()


def without_path_marks(path: Any, states: Sequence[Label]) -> Any:
    """A path's text, with spaces for its arrows, brackets and quotes. Anything else is unchanged.

    So "(B → D1 → M2)" can be read as "B D1 M2". A final full stop is dropped too. A mark that the
    states' labels use is kept.
    """
    if not isinstance(path, str):
        return path
    labels = [str(state) for state in states]
    if not any(label.endswith(".") for label in labels):
        path = path.rstrip().removesuffix(".")
    for mark in _PATH_MARKS:
        is_in_a_label = any(mark in label for label in labels)
        is_made_of_labels = set(mark) <= set(labels)  # as "->" is, if the states are - and >
        # With the states + and -, the text "-->+" is the state -, a short arrow, and the state +.
        may_begin_in_a_label = mark == "-->" and any(label.endswith("-") for label in labels)
        if not (is_in_a_label or is_made_of_labels or may_begin_in_a_label):
            path = path.replace(mark, " ")
    return path


def in_shape(rows: Any, shape: tuple[int, ...], layout: str) -> TypedRows:
    """The rows of an answer, which must have this shape. `layout` describes it, for the error.

    An answer of one row or one column may be a flat list.
    """
    try:
        table = np.array(rows, object)
    except ValueError:
        table = np.empty(0, object)
    if table.ndim < 2 and shape[0] == 1:
        table = table.reshape(1, -1)
    elif table.ndim < 2 and shape[1] == 1:
        table = table.reshape(-1, 1)
    if table.shape != shape:
        found = " × ".join(map(str, table.shape)) if table.ndim == 2 else "not such a table"
        hint = " It looks transposed." if table.shape[::-1] == shape else ""
        raise InputError(
            f"The answer must be {shape[0]} × {shape[1]} ({layout}), and is {found}.{hint}"
        )
    return list(table.tolist())
