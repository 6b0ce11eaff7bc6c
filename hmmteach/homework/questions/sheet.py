"""A problem as a student sees it. A graded worksheet holds these, so they hold no answers."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, Literal

import msgspec

from hmmteach.homework.checking.boxes import Entry, Place, choice_entry, number_entry
from hmmteach.homework.checking.formulas import formula_entry

# A sheet is marked by what it asked for. One of format 1 asked for three significant figures in
# logarithms too, for the sums of the columns as scale factors in every notation, and for the
# Baum-Welch update of a model's tables without their silent states.
SHEET_FORMAT = 2

# In a path that is shown, this joins a silent state to the state beside it.
THEN = " → "


class QuestionForm(msgspec.Struct, frozen=True, omit_defaults=True):
    """One question as it stands on a sheet: its wording, and the grid of boxes for its answer."""

    prompt: str = ""  # Markdown
    name: str = ""  # the symbol for what goes in the boxes, as TeX
    rows: tuple[str, ...] = ("",)
    columns: tuple[str, ...] = ("",)
    timed: bool = False  # each row is a time, and is drawn as a column, as in a trellis
    takes: Literal["number", "formula", "choice", "text"] = "number"  # text is one tall box
    choices: tuple[str, ...] = ()  # or the letters that a formula may use, or the rules of a proof
    claim: tuple[str, str] | None = None  # to be typeset under the prompt, with its conditions
    marks: float = 1
    column_choices: tuple[tuple[str, ...], ...] = ()  # where each column has choices of its own
    options: dict[str, str] = {}  # listed under the prompt: each choice, and its Markdown
    sequence: int = 0  # the index of the sequence whose observations head a timed grid

    @property
    def places(self) -> list[Place]:
        """The (row, column) of each box, row by row."""
        return list(product(range(len(self.rows)), range(len(self.columns))))

    def choices_in(self, column: int) -> tuple[str, ...]:
        """What can be chosen in a box of this column."""
        return self.column_choices[column] if self.column_choices else self.choices

    def read(self, typed: str, column: int = 0) -> Entry:
        """Read what was typed in a box of this column, as the kind of answer that it takes."""
        if self.takes == "text":
            return Entry(typed, typed.strip() or None)
        if self.takes == "choice":
            return choice_entry(typed, self.choices_in(column))
        if self.takes == "formula":
            return formula_entry(typed, self.choices)
        return number_entry(typed)


class Sheet(msgspec.Struct, frozen=True, omit_defaults=True):
    """One problem as it is handed out: what is given, and a form for each part."""

    id: str
    title: str
    text: str
    forms: dict[str, QuestionForm]  # by part: a, b, …
    level: str = ""
    model: dict[str, Any] = {}  # the states, the symbols and the tables that are shown
    observations: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    # Where there are several, in place of those two: each name, observations and path.
    sequences: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...] = ()
    data: str = ""  # the text of a file that is handed out, in place of the observations
    notation: dict[str, Any] | None = None  # its settings, where they are not those of the set

    @property
    def marks(self) -> float:
        """The marks of all the parts together."""
        return sum(form.marks for form in self.forms.values())

    def filled(self, part: str, typed: Mapping[str, str]) -> list[list[str]]:
        """The grid of one part, from what was typed in the problem's boxes."""
        form = self.forms[part]
        return [
            [typed.get(box(part, (r, c)), "") for c in range(len(form.columns))]
            for r in range(len(form.rows))
        ]


def box(part: str, place: Place) -> str:
    """The name under which one box is saved, such as "a:0,1"."""
    row, column = place
    return f"{part}:{row},{column}"


def by_symbol(path: Sequence[str], silent: Collection[str]) -> tuple[str, ...]:
    """A path as it is shown, with one entry for each symbol. A silent state joins a neighbour.

    With B, D and E silent, the path B M1 D M2 E becomes ("B → M1 → D", "M2 → E").
    """
    emitting = [k for k, state in enumerate(path) if state not in silent]
    starts = [0, *emitting[1:], len(path)]  # of each entry, and then the end of the last
    return tuple(THEN.join(path[start:stop]) for start, stop in pairwise(starts))


def by_state(shown: Sequence[str]) -> list[str]:
    """The inverse of `by_symbol`: a path with one entry for each state."""
    return [state for entry in shown for state in entry.split(THEN)]
