"""What earlier runs of `grade` saw, by which a person's mark is known to be out of date.

A row of overrides.csv does not say when it was written, nor for which answers. So each run records
what it saw, and a new row is taken to be about what the run before it saw.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import field

from hmmteach.homework.classroom.arrivals import FileIdentity
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.decisions import HEADER, TOTAL
from hmmteach.homework.classroom.overrides import FILE, Override
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.inputs.delimited import to_csv

HISTORY = ".history.json"


class GivenFor(NamedTuple):
    """Which answer a person saw when they gave a mark. Both fields are fingerprints."""

    row: str  # of the row that gives the mark
    answer: str  # empty, if they saw none


class GivenOutOf(NamedTuple):
    """What the questions were worth when a person gave a mark."""

    row: str  # a fingerprint of the row that gives the mark
    maxima: list[float]  # see `maxima_of`


class FilesAtDecision(msgspec.Struct):
    """The files that a student had when a person made one decision about them."""

    decision: str  # its fingerprint
    files: list[FileIdentity]
    named: FileIdentity | None = None  # the file that an override named as the student's


def maxima_of(worth: Mapping[str, float], name: str) -> list[float]:
    """What a mark is out of: the full marks of its one question, or of every question for TOTAL."""
    return list(worth.values()) if name == TOTAL else [worth[name]]


class History(msgspec.Struct):
    """What earlier runs of `grade` saw and gave. Without it, a person has more to decide.

    A dict of dicts goes by student id and then by a question's label or TOTAL, unless noted.

    Attributes
    ----------
    answers
        The fingerprints of the answers that were last marked.
    given_for, given_out_of
        For each mark that a person gave, which answer it was for and what it was out of.
    uploaded
        By the gradebook's column and then by student id: the last upload's mark, after any mark
        that it replaced.
    worth
        The full marks of each question, at the last run.
    first_keys
        The fingerprint of each question's key, before any correction.
    typed
        By student id, the fingerprint of all the boxes in their last marked file.
    problems
        The problem set as the last run corrected it, under the fingerprint of the assigned one.
    files
        By student id, their files at the last run. Those that were nobody's are under "".
    files_at_decisions
        The files for which each decision was made. That of naming a file is under "file".
    comments
        By student id, the comments that were written for upload to Moodle.
    """

    answers: dict[str, dict[str, str]] = field(default_factory=dict, name="seen")
    given_for: dict[str, dict[str, GivenFor]] = field(default_factory=dict, name="decided")
    uploaded: dict[str, dict[str, list[str]]] = field(default_factory=dict, name="given")
    given_out_of: dict[str, dict[str, GivenOutOf]] = field(default_factory=dict, name="out_of")
    worth: dict[str, float] = {}
    first_keys: dict[str, str] = {}
    typed: dict[str, str] = {}
    problems: dict[str, str] = {}
    files: dict[str, list[FileIdentity]] = {}
    files_at_decisions: dict[str, dict[str, FilesAtDecision]] = field(
        default_factory=dict, name="grounds"
    )
    comments: dict[str, list[str]] = {}

    @staticmethod
    def of(folder: Path, handed_out: Assignment) -> "History":
        """Load the folder's history. Marks and keys that no run recorded are those handed out."""
        history = History()
        with suppress(OSError, msgspec.DecodeError):
            history = msgspec.json.decode((folder / HISTORY).read_bytes(), type=History)
        if history.worth.keys() != handed_out.worth.keys():
            history.worth = handed_out.worth
        if history.first_keys.keys() != handed_out.key_fingerprints.keys():
            history.first_keys = handed_out.key_fingerprints
        return history

    def corrected_problems(self, handed_out: Assignment) -> str:
        """The problem set that the last run marked by, unless `assign` has changed it since."""
        assigned = handed_out.record.problems
        return self.problems.get(fingerprint(assigned), assigned)

    def remember_problems(self, handed_out: Assignment, corrected: Assignment) -> None:
        """Record the problem set that this run marks by, if it is not the one handed out."""
        self.problems = {}
        if corrected is not handed_out:
            self.problems[fingerprint(handed_out.record.problems)] = corrected.record.problems

    def find_given_for(
        self, student_id: str, override: Override, answers: Mapping[str, str]
    ) -> dict[str, GivenFor]:
        """Work out which answer each of a person's marks was given for.

        `answers` has the fingerprints of the present answers. It is empty if no file is marked.
        """
        recorded = self.given_for.get(student_id, {})
        given_for = {}
        for name in override.marks:
            row = _row_fingerprint(override, name, override.file_beside.get(name, ""))
            # Version 0.2.0 recorded the named file with each mark, whichever row named it.
            row_in_old_version = _row_fingerprint(override, name, override.file)
            if name in override.for_answers:
                answer = override.for_answers[name]
            elif name in recorded and recorded[name].row in (row, row_in_old_version):
                answer = recorded[name].answer
            else:
                answer = self._answer_of_new_mark(student_id, override, name, answers.get(name, ""))
            given_for[name] = GivenFor(row, answer)
        return given_for

    def _answer_of_new_mark(
        self, student_id: str, override: Override, name: str, present_answer: str
    ) -> str:
        """The answer that a mark written since the last run is taken to be for, or "" for none."""
        if override.file:  # the person has named the file that they mean
            return present_answer
        mark = override.marks[name]
        last_answers = self.answers.get(student_id)
        if last_answers:
            return last_answers.get(name, present_answer)
        # No answers were recorded. A mark that stands for "nothing came" is for no answer,
        # so that it stops counting when a file arrives.
        if last_answers is None:  # this is the first run
            means_nothing_came = name == TOTAL and mark == 0
        else:  # the last run had no file of theirs
            means_nothing_came = name == TOTAL or mark == 0
        return "" if means_nothing_came else present_answer

    def find_given_out_of(
        self,
        student_id: str,
        override: Override,
        answers: Mapping[str, str],
        worth: Mapping[str, float],
    ) -> dict[str, GivenOutOf]:
        """Work out what each of a person's marks was given out of.

        `answers` is as for `find_given_for`, and `worth` has what each question is worth now.
        """
        recorded = self.given_out_of.get(student_id, {})
        # By name, the answer beside which a mark was given, where that is known: from the mark's
        # own row, or from an earlier run that recorded the answer but not the full marks.
        answers_seen = {
            name: given.answer
            for name, given in self.given_for.get(student_id, {}).items()
            if name not in recorded
        }
        answers_seen |= override.for_answers
        given_out_of = {}
        for name, mark in override.marks.items():
            row = fingerprint([mark, override.file_beside.get(name, "")])
            # An answer's fingerprint includes its full marks. If it still fits, they are the same.
            saw_present_answer = name in answers and answers_seen.get(name) == answers[name]
            if name in override.with_maximum or saw_present_answer:
                maxima = maxima_of(worth, name)
            elif name in recorded and recorded[name].row == row:
                maxima = recorded[name].maxima
            else:  # it was written since the last run, and perhaps before any change since then
                maxima = maxima_of(self.worth, name)
            given_out_of[name] = GivenOutOf(row, maxima)
        return given_out_of

    def remember(
        self,
        student_id: str,
        answers: dict[str, str],
        given_for: dict[str, GivenFor],
        given_out_of: dict[str, GivenOutOf],
    ) -> None:
        """Record this run for one student. If no file was marked, their earlier answers stay."""
        self.answers[student_id] = answers or self.answers.get(student_id, {})
        self.given_for[student_id] = given_for
        self.given_out_of[student_id] = given_out_of


def _row_fingerprint(override: Override, name: str, file: str) -> str:
    """A fingerprint that changes when a person edits the row that gives this mark."""
    written = [override.marks[name], override.comments.get(name), file]
    if name in override.with_maximum:
        written.append("with its maximum")
    return fingerprint(written)


def may_hold_marks(folder: Path) -> bool:
    """Has `grade` run in an assignment's folder, or has a person written in its overrides?"""
    if (folder / HISTORY).exists():
        return True
    return (folder / FILE).exists() and (folder / FILE).read_bytes() != to_csv([HEADER])
