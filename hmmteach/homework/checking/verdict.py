"""The verdict on one answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from hmmteach.core import Algorithm
from hmmteach.displayable import Displayable
from hmmteach.homework.checking.boxes import FEW_BOXES, Cell, Outcome, Place
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.alphabet import Label

Suspects: TypeAlias = tuple[str, ...]  # the mistakes that explain an answer equally well


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Displayable):
    """How an answer was marked. It is true if the answer is correct.

    As the last line of a cell, it shows its feedback.

    Attributes
    ----------
    cells : dict
        Each box by its (row, column), in the order in which the boxes are worked out. A box has
        its `typed` text, a `note` on how that was read, and an `outcome`: "right", "carried" (it
        follows from the student's own numbers), "wrong", "blank", "unreadable" or "unjudged".
    credit : float
        The share of the marks that the answer earns, from 0 to 1.
    rows, columns : sequence
        The labels of the boxes. In a trellis they are the times and the states.
    suspects : tuple of str
        The names in `MISTAKES` of the mistakes that explain the answer equally well.
    kind : {"numbers", "path", "other"}
        What sort of answer it is.
    trellis : tuple or None
        If the answer is a trellis, its working and its algorithm, from which the feedback is drawn.
    needs_person : bool
        Whether a person must decide. The credit is then only what is certain so far.
    remarks : tuple of str
        Sentences for the student, in Markdown.
    rule : str
        Which numbers are accepted, as a sentence.
    is_work : bool or None
        Whether the answer is work on this problem, from which a later part may carry on. It is
        None if only a person can tell.
    may_fit_by_chance : bool
        Whether the answer shows too little to say that the student made the suspected mistake.
    is_near : bool
        Whether its wrong numbers miss by so little that rounding may be the cause.

    Examples
    --------
    >>> import hmmteach as ht
    >>> from hmmteach.homework import check_table
    >>> rows = [[0.3, 0.04], [0.084, 0.027]]
    >>> verdict = check_table(ht.examples.clinic, "normal cold", "forward", rows)
    >>> verdict.correct, verdict.credit, verdict.first_wrong, verdict.mistake
    (False, 0.5, (1, 'healthy'), 'max-for-sum')
    """

    cells: dict[Place, Cell]
    credit: float
    rows: Sequence[Label] = ("",)
    columns: Sequence[Label] = ("",)
    suspects: Suspects = ()
    kind: Literal["numbers", "path", "other"] = "other"
    trellis: tuple[Working, Algorithm] | None = None
    needs_person: bool = False
    remarks: tuple[str, ...] = ()
    rule: str = ""
    is_work: bool | None = True
    may_fit_by_chance: bool = False
    is_near: bool = False

    @property
    def correct(self) -> bool:
        """Whether every box earns its marks."""
        return self.first_wrong_place is None

    @property
    def carried(self) -> float:
        """The part of the credit that comes from follow-through."""
        outcomes = [cell.outcome for cell in self.cells.values() if cell.earns]
        return self.credit * outcomes.count("carried") / max(len(outcomes), 1)

    @property
    def wrong(self) -> list[Place]:
        """The (row, column) of each wrong box. A blank or unreadable box is not among them."""
        return [place for place, cell in self.cells.items() if cell.outcome == "wrong"]

    @property
    def unreadable(self) -> list[Cell]:
        """The boxes that cannot be read."""
        return [cell for cell in self.cells.values() if cell.outcome == "unreadable"]

    @property
    def mistake(self) -> str | None:
        """The first of the `suspects`, or None if no known mistake fits."""
        return self.suspects[0] if self.suspects else None

    @property
    def sure_mistake(self) -> str | None:
        """The `mistake`, unless it may fit by chance."""
        return None if self.may_fit_by_chance else self.mistake

    @property
    def is_unexplained_table(self) -> bool:
        """Whether it is a table that neither one slip nor a known mistake surely explains."""
        if self.kind != "numbers" or len(self.cells) <= FEW_BOXES:
            return False
        return self.is_work is None or (len(self.wrong) > 1 and self.may_fit_by_chance)

    @property
    def first_wrong_place(self) -> Place | None:
        """The (row, column) of the first box that earns nothing, if there is one."""
        return next((place for place, cell in self.cells.items() if not cell.earns), None)

    @property
    def first_wrong(self) -> tuple[Label, Label] | None:
        """The labels of the first box that earns nothing: in a trellis, n and the state."""
        if self.first_wrong_place is None:
            return None
        row, column = self.first_wrong_place
        return self.rows[row], self.columns[column]

    def cells_with(self, outcome: Outcome, places: Iterable[Place]) -> dict[Place, Cell]:
        """A copy of the cells, in which the boxes at these places have this outcome."""
        changed = {place: self.cells[place]._replace(outcome=outcome) for place in places}
        return self.cells | changed

    def referred(self, reason: str) -> "Verdict":
        """The same verdict, passed to a person. Its wrong boxes are still called wrong."""
        is_work = True if self.is_work else None  # the person may find that it is work after all
        return replace(self, needs_person=True, remarks=(reason,), is_work=is_work)

    def unjudged(self, reason: str) -> "Verdict":
        """The same verdict, passed to a person, with no box called wrong until then."""
        cells = self.cells_with("unjudged", self.wrong)
        return replace(self.referred(reason), cells=cells, suspects=(), is_work=None)

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return (
            f"Verdict(correct={self.correct!r}, credit={self.credit!r}, "
            f"first_wrong={self.first_wrong!r}, mistake={self.mistake!r})"
        )
