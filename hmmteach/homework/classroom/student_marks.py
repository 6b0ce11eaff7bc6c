"""Marking one student: the program's marks first, and then people's decisions on top of them."""

from hmmteach.homework.classroom.assignment import Assignment, label
from hmmteach.homework.classroom.copying import numbers_in
from hmmteach.homework.classroom.decisions import TOTAL, Decision
from hmmteach.homework.classroom.file_changes import DecisionReview
from hmmteach.homework.classroom.history import GivenFor, History, maxima_of
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.results import MarkedProblem, Referral, StudentResult, needs_person
from hmmteach.homework.classroom.submissions import Submission
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.inputs.delimited import mark_text


class StudentMarker:
    """Fills in one student's result. It changes nothing else, since it may run in another process.

    Parameters
    ----------
    result
        The result to fill in, which has the student's paper and override.
    file
        The file that was chosen for the student, if any.
    """

    def __init__(
        self,
        assignment: Assignment,
        history: History,
        result: StudentResult,
        file: Submission | None,
    ) -> None:
        self._assignment = assignment
        self._history = history
        self._result = result
        self._override = result.override
        self._file = file
        self._file_name = file.name if file else ""

    # The program's marks

    def mark_file(self) -> list[MarkedProblem]:
        """Mark each answer in the file. The list is empty if nothing can be marked."""
        if self._file is None:
            return []
        try:
            problems = self._judge_answers(self._file)
            self._result.numbers = numbers_in(problems)
        except Exception as error:  # whatever one file does, the rest get their marks
            self._note("failed", f"could not be marked ({error!r}).", self._file_name)
            return []
        if all(map(_is_blank, problems)):
            self._note("empty", "holds no answers to these questions.", self._file_name)
            return []
        for index, problem in enumerate(problems):
            for part in problem.verdicts:
                self._enter_mark(index, problem, part)
        self._result.answers[TOTAL] = fingerprint(self._result.answers)
        return problems

    def _judge_answers(self, file: Submission) -> list[MarkedProblem]:
        """Get a verdict on every part of every problem of the paper that the file answers."""
        answers = file.answers.answers if file.answers else {}
        problems = []
        for exercise in self._assignment.exercises(self._result.answered):
            typed = answers.get(exercise.problem.id, {})
            verdicts = {part: exercise.mark(part, typed) for part in exercise.parts}
            problems.append(MarkedProblem(exercise, verdicts))
        return problems

    def _enter_mark(self, index: int, problem: MarkedProblem, part: str) -> None:
        """Enter one verdict in the result: as a mark, or as an answer for a person to mark."""
        result = self._result
        name = label(index, part)
        verdict = problem.verdicts[part]
        result.answers[name] = self._answer_fingerprint(index, problem, part)
        if not needs_person(verdict):
            result.marks[name] = verdict.credit * self._assignment.worth[name]
        # What a person has marked stays on their page, where they can see it and change it.
        if needs_person(verdict) or name in self._override.by_hand:
            result.by_hand[name] = Referral.of(problem, part, result.answers[name])
        if verdict.mistake and not verdict.may_fit_by_chance:
            result.mistakes[name] = verdict.suspects

    def _answer_fingerprint(self, index: int, problem: MarkedProblem, part: str) -> str:
        """A fingerprint of all that a person's mark for this answer depends on.

        That is the full marks and what was typed. It is also the variant if that is a classmate's,
        and the key if it was corrected, so that a mark given before such a change stops counting.
        """
        name = label(index, part)
        typed = [cell.typed.strip() for cell in problem.verdicts[part].cells.values()]
        judged: list[object] = [self._assignment.worth[name], *typed]
        if problem.exercise.variant != self._result.paper.variants[index]:
            judged.append(problem.exercise.variant)
        key = self._assignment.key_fingerprints[name]
        if key != self._history.first_keys[name]:
            judged.append(key)
        return fingerprint(judged)

    # People's decisions

    def apply_decisions(self, review: DecisionReview) -> None:
        """After `mark_file`, apply the decisions that still count, and settle the total."""
        result = self._result
        self._recall_what_marks_were_for()
        self._drop_decisions_for_other_files(review)
        if self._override.excused:
            result.status = "excused"
            result.marks.clear()
            result.mistakes.clear()
            result.by_hand.clear()
            return
        if result.status == "held" and not result.answers:
            # A file came that cannot be marked, and it may not have the answers that a person saw.
            for name in self._override.for_answers:
                self._override.marks.pop(name, None)
                del result.given_for[name]
        self._drop_outdated_marks()
        self._drop_outdated_comments()
        self._drop_disputed_marks()
        result.marks |= {name: mark for name, mark in self._override.marks.items() if name != TOTAL}
        self._note_unmarked_answers()
        self._settle_total()

    def _recall_what_marks_were_for(self) -> None:
        """Ask the history which answer each of a person's marks was for, and what it was out of."""
        result = self._result
        student_id = result.paper.student.id
        result.given_for = self._history.find_given_for(student_id, self._override, result.answers)
        result.given_out_of = self._history.find_given_out_of(
            student_id, self._override, result.answers, self._assignment.worth
        )

    def _drop_decisions_for_other_files(self, review: DecisionReview) -> None:
        """A person's decision counts only for the files that the student had when it was made."""
        result = self._result
        if TOTAL in review.kept and TOTAL in result.given_for:
            # A total that was confirmed for the present files is for the answers in them too.
            row = result.given_for[TOTAL].row
            result.given_for[TOTAL] = GivenFor(row, result.answers.get(TOTAL, ""))
        if TOTAL in review.outdated:
            self._override.excused = False
        if self._override.excused:
            return
        for name in review.outdated:
            result.outdated.append(name)
            self._override.marks.pop(name, None)
        for reason in review.reasons:
            self._note("outdated", reason)

    def _drop_outdated_marks(self) -> None:
        """A person's mark counts only for the answer that they saw, out of the same marks."""
        for name in list(self._override.marks):
            if not self._still_counts(name):
                self._note("outdated", self._why_outdated(name))
                self._result.outdated.append(name)
                del self._override.marks[name]

    def _still_counts(self, name: str) -> bool:
        """Is a person's mark for the present answer, if any, and out of the present full marks?"""
        result = self._result
        if result.answers and result.given_for[name].answer != result.answers[name]:
            return False
        if self._override.marks[name] == 0:  # which means the same out of any full marks
            return True
        maxima = maxima_of(self._assignment.worth, name)
        return self._is_in_range(name) and result.given_out_of[name].maxima == maxima

    def _is_in_range(self, name: str) -> bool:
        """Is a person's mark between 0 and the present full marks?"""
        most = sum(maxima_of(self._assignment.worth, name))
        return 0 <= self._override.marks[name] <= most + 1e-9

    def _why_outdated(self, name: str) -> str:
        """The notice for a person's mark that no longer counts, with what to do about it."""
        mark = mark_text(self._override.marks[name])
        given = f"{mark} for {'the total' if name == TOTAL else name}"
        maxima_then = self._result.given_out_of[name].maxima
        maxima_now = maxima_of(self._assignment.worth, name)
        most = mark_text(sum(maxima_now))
        if name in self._result.by_hand and name not in self._override.final_marks:
            return (
                f"The mark of {given} was given by hand for another answer, worksheet or key, or "
                "out of other marks. Confirm it or change it on by-hand.html."
            )
        if not self._is_in_range(name):
            return f"The mark of {given} is not from 0 to {most}. Give another."
        if maxima_then != maxima_now:
            change = _describe_change(maxima_then, maxima_now)
            if self._result.answers:
                change += ", or for other answers"
            return (
                f"The mark of {given} may have been given before {change}. In overrides.csv, give "
                f"another mark, or write “{mark} of {most}” to keep it."
            )
        how = f"name the file {self._file_name} in it"
        if self._override.file:
            how = "change its comment"
        return (
            f"The override of {given} may have been given for other answers, another worksheet or "
            f"key, or other marks. Delete that row, or {how} to keep it."
        )

    def _drop_outdated_comments(self) -> None:
        """A comment typed beside one answer is not shown beside another, whoever gives the mark."""
        override = self._override
        for name, referral in self._result.by_hand.items():
            decisions = override.by_hand.get(name, [])
            if len(decisions) != 1 or name in override.final_comments:
                continue
            [decision] = decisions
            if not decision.comment or decision.answer in ("", referral.fingerprint):
                continue
            del override.comments[name]
            if name not in self._result.outdated:  # or there is a notice already
                reason = (
                    f"The comment on {name} was typed for another answer, or beside other marks, "
                    "so it is left out of the feedback. You can confirm it on by-hand.html."
                )
                self._note("old comment", reason)

    def _drop_disputed_marks(self) -> None:
        """A question that was marked by hand in several ways has no mark until one is chosen."""
        for name in self._override.disputed:
            self._result.marks.pop(name, None)
            versions = [_mark_with_comment(decision) for decision in self._override.by_hand[name]]
            where = "on by-hand.html" if name in self._result.by_hand else "in overrides.csv"
            reason = (
                f"There are {len(versions)} versions of the mark given by hand for {name}: "
                f"{' and '.join(versions)}. Choose one {where}."
            )
            self._note("disputed", reason)

    def _note_unmarked_answers(self) -> None:
        """Give a notice for each answer that waits for a person, and has no notice yet."""
        noted = {*self._result.outdated, *self._override.disputed}
        for name, referral in self._result.by_hand.items():
            if name in self._result.marks or name in noted:
                continue
            if referral.verdict.unreadable:
                cell = referral.verdict.unreadable[0]
                reason = f"has “{cell.typed[:40]}” in {name}. {cell.note} Mark it by hand."
                self._note("unreadable", reason, self._file_name)
            else:
                reason = f"has an answer to {name} for a person to mark."
                self._note("by hand", reason, self._file_name)

    def _settle_total(self) -> None:
        """Give the student a total, unless a mark is lacking or in doubt."""
        result, override = self._result, self._override
        is_complete = len(result.marks) == len(self._assignment.worth)
        if result.outdated or TOTAL in override.disputed:
            result.status = "held"
        elif is_complete or TOTAL in override.marks:
            result.total = override.marks.get(TOTAL, sum(result.marks.values()))
            result.status = "overridden" if override.marks or override.file else "marked"
        elif override.marks and not result.answers:
            result.status = "held"
            reason = (
                "There is no file to mark, and a person has marked only some questions. "
                "Give the file, the other marks, or a total."
            )
            self._note("incomplete", reason)

    def _note(self, kind: str, reason: str, file_name: str = "") -> None:
        self._result.notices.append(Notice(kind, self._result.paper.student, file_name, reason))


def _is_blank(problem: MarkedProblem) -> bool:
    """Is every box of the problem empty?"""
    cells = (cell for verdict in problem.verdicts.values() for cell in verdict.cells.values())
    return all(cell.outcome == "blank" for cell in cells)


def _describe_change(maxima_then: list[float], maxima_now: list[float]) -> str:
    """Say how the full marks changed, as in "the maximum changed from 10 to 11"."""
    then, now = mark_text(sum(maxima_then)), mark_text(sum(maxima_now))
    if then == now:
        return "marks were moved between questions"
    return f"the maximum changed from {then} to {now}"


def _mark_with_comment(decision: Decision) -> str:
    """A decision for a message, such as: 2 (“Too vague.”)."""
    if not decision.comment:
        return decision.mark
    return f"{decision.mark or 'no mark'} (“{decision.comment}”)"
