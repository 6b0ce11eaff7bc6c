"""What people have decided about each student: marks, comments, and which file to mark.

The decisions come from overrides.csv and from the marks given by hand. Marking reads those files,
and never writes them.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.decisions import (
    EXCUSED,
    HEADER,
    TOTAL,
    Decision,
    check_mark,
    read_decisions,
)
from hmmteach.homework.classroom.roll import Roll
from hmmteach.inputs.delimited import read_table
from hmmteach.inputs.files import naming

FILE = "overrides.csv"


@dataclass
class Override:
    """All that people have decided about one student.

    A mark is known by its *name*, which is a question's label or TOTAL. The dicts go by name.

    Attributes
    ----------
    marks, comments
        Those that count.
    for_answers
        The fingerprint of the answer that a mark was given for, where its row says.
    with_maximum
        The marks that overrides.csv gives with their maximum, as in "2 of 4".
    excused
        Whether the total is "EX".
    file
        The name of the file to mark as theirs, whoever's worksheet it answers.
    file_named_in
        Where that name was written, for error messages.
    file_beside
        The file that is named in a mark's own row.
    keep_codes
        The codes from rows such as "keep 3f2a9c", each of which confirms an outdated decision.
    by_hand
        What was given by hand. Two decisions for one name are a dispute.
    final_marks, final_comments
        What overrides.csv says, which has the last word.
    """

    marks: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    for_answers: dict[str, str] = field(default_factory=dict)
    with_maximum: set[str] = field(default_factory=set)
    excused: bool = False
    file: str = ""
    file_named_in: str = "A mark given by hand"
    file_beside: dict[str, str] = field(default_factory=dict)
    keep_codes: set[str] = field(default_factory=set)
    by_hand: dict[str, list[Decision]] = field(default_factory=dict)
    final_marks: dict[str, float] = field(default_factory=dict)
    final_comments: dict[str, str] = field(default_factory=dict)

    @property
    def disputed(self) -> list[str]:
        """The questions that were marked by hand in several ways, none of which counts yet."""
        return [
            name
            for name, decisions in self.by_hand.items()
            if len(decisions) > 1 and name not in self.final_marks
        ]

    def apply(self, decision: Decision) -> None:
        """Let a decision count, in place of any earlier one for the same question."""
        name = decision.question
        if decision.file:
            self.file = decision.file
        if decision.mark and decision.file:
            self.file_beside[name] = decision.file
        if decision.comment:
            self.comments[name] = decision.comment
        if decision.mark == EXCUSED:
            self.excused = True
        elif decision.mark:
            self.marks[name] = float(decision.mark)
            self.for_answers.pop(name, None)
            if decision.answer:
                self.for_answers[name] = decision.answer

    def apply_final(self, decision: Decision) -> None:
        """Apply a row of overrides.csv. Comments of several rows are joined; marks must agree."""
        name = decision.question
        self.apply(decision)
        if decision.comment:
            joined = f"{self.final_comments.get(name, '')} {decision.comment}".strip()
            self.comments[name] = self.final_comments[name] = joined
        if decision.mark and decision.mark != EXCUSED:
            if name == TOTAL and TOTAL in self.by_hand:
                self.excused = False  # this total overrules an "EX" that was given by hand
            earlier = self.final_marks.setdefault(name, float(decision.mark))
            if earlier != float(decision.mark):
                raise InputError(
                    f"an earlier row gives {decision.student} another mark for {name}."
                )


def read_overrides(
    folder: Path, assignment: Assignment, roll: Roll, by_hand: Iterable[Decision] = ()
) -> dict[str, Override]:
    """Put the decisions in the folder's overrides.csv on top of the marks that were given by hand.

    Gives an `Override` by student id, for the students who have one.
    """
    overrides: dict[str, Override] = defaultdict(Override)
    for decision in by_hand:
        overrides[decision.student].by_hand.setdefault(decision.question, []).append(decision)
    for override in overrides.values():
        for decisions in override.by_hand.values():
            if len(decisions) == 1:  # or else they are disputed
                override.apply(decisions[0])

    path = folder / FILE
    if not path.exists():
        return dict(overrides)
    for row in read_decisions(path, read_table(path, HEADER), assignment, roll):
        place = f"{path}, row {row.number}"
        override = overrides[row.decision.student]
        with naming(place):
            check_mark(row.decision, assignment)
            override.apply_final(row.decision)
        if row.decision.file:
            override.file_named_in = place
        if row.states_maximum:
            override.with_maximum.add(row.decision.question)
        if row.keep_code:
            override.keep_codes.add(row.keep_code)
    return dict(overrides)
