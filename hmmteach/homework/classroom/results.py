"""What marking finds for one student."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from hmmteach.homework.checking.verdict import Suspects, Verdict
from hmmteach.homework.classroom.assignment import Paper
from hmmteach.homework.classroom.copying import PaperNumbers
from hmmteach.homework.classroom.history import GivenFor, GivenOutOf
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.overrides import Override
from hmmteach.homework.problems.exercise import Exercise

# A student is "held" while their mark waits for a person, and is "missing" if nothing came.
MarkStatus: TypeAlias = Literal["marked", "overridden", "excused", "missing", "held"]


class MarkedProblem(NamedTuple):
    """One problem of a student's paper, with the verdict on each of its parts."""

    exercise: Exercise
    verdicts: dict[str, Verdict]


class Referral(NamedTuple):
    """An answer that only a person can mark, or that a person has marked by hand."""

    exercise: Exercise
    part: str
    verdicts: dict[str, Verdict]  # on every part of the problem, since one may follow from another
    fingerprint: str  # of the answer

    @staticmethod
    def of(problem: MarkedProblem, part: str, fingerprint: str) -> "Referral":
        """Refer one part to a person. The workings are left out, to save memory."""
        exercise = Exercise(problem.exercise.problem, problem.exercise.variant)
        exercise.sheet = problem.exercise.sheet  # or showing it would work the problem again
        verdicts = {
            name: replace(verdict, trellis=None) for name, verdict in problem.verdicts.items()
        }
        return Referral(exercise, part, verdicts, fingerprint)

    @property
    def verdict(self) -> Verdict:
        """The verdict on the part that is referred."""
        return self.verdicts[self.part]


def needs_person(verdict: Verdict) -> bool:
    """Is the answer left without a mark until a person gives one?"""
    return verdict.needs_person or bool(verdict.unreadable)


@dataclass
class StudentResult:
    """One student's marks, and all that goes with them. The dicts go by a question's label.

    Attributes
    ----------
    paper
        What they were set.
    answered
        The same paper, unless a person accepted their answers to a classmate's worksheet.
    override
        What people have decided about them. Marking removes whatever is outdated.
    by_hand
        The answers that are shown on by-hand.html.
    total
        None while any mark is in doubt, and if nothing came. It is never 0 for those reasons.
    feedback
        Their page of feedback, once they have a total.
    answers
        The fingerprint of each answer, and of all of them under TOTAL.
    given_for, given_out_of
        For each mark that a person gave, which answer it was for and what it was out of.
    numbers
        What is compared with other papers, to find copying.
    outdated
        The names of the decisions that no longer count.
    """

    paper: Paper
    answered: Paper
    override: Override
    status: MarkStatus
    marks: dict[str, float] = field(default_factory=dict)
    mistakes: dict[str, Suspects] = field(default_factory=dict)
    by_hand: dict[str, Referral] = field(default_factory=dict)
    total: float | None = None
    feedback: str = ""
    notices: list[Notice] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)
    given_for: dict[str, GivenFor] = field(default_factory=dict)
    given_out_of: dict[str, GivenOutOf] = field(default_factory=dict)
    numbers: PaperNumbers | None = None
    outdated: list[str] = field(default_factory=list)

    @property
    def to_mark(self) -> list[str]:
        """The questions that keep this student waiting for a mark by hand."""
        if self.total is not None:
            return []
        return [
            name
            for name in self.by_hand
            if name not in self.marks or self.is_outdated_by_hand(name)
        ]

    def is_outdated_by_hand(self, name: str) -> bool:
        """Is this question's mark outdated, and was it given by hand and not in overrides.csv?"""
        return name in self.outdated and name not in self.override.final_marks
