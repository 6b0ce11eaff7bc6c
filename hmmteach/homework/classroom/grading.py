"""Marking a class, each student against the worksheet that their file answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from hmmteach.homework.checking.verdict import Suspects, Verdict
from hmmteach.homework.classroom.arrivals import Arrivals
from hmmteach.homework.classroom.assignment import Assignment, Paper, label
from hmmteach.homework.classroom.copying import Comparison, Numbers, numbers_in
from hmmteach.homework.classroom.cores import shared_out
from hmmteach.homework.classroom.grounds import Grounds
from hmmteach.homework.classroom.history import History, Scale, scale
from hmmteach.homework.classroom.matching import Matching
from hmmteach.homework.classroom.overrides import TOTAL, Override
from hmmteach.homework.classroom.roster import Roll, Student
from hmmteach.homework.classroom.submissions import Notice, Submission, typed_in
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.inputs.delimited import mark_text, to_csv
from hmmteach.progress import with_progress

Status: TypeAlias = Literal["marked", "overridden", "excused", "missing", "held"]
# The notices that a person's total does not answer.
_ALWAYS_OPEN = ("gradebook", "replaced", "outdated", "old comment")
_COPYING = ("another's variant", "identical")  # found once all are marked


class Marked(NamedTuple):
    exercise: Exercise
    verdicts: dict[str, Verdict]  # by part


class Referral(NamedTuple):
    """An answer that only a person can mark, or that a person has marked by hand."""

    exercise: Exercise
    part: str
    verdicts: dict[str, Verdict]  # on every part of the problem, since one may follow from another
    fingerprint: str

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[self.part]


def needs_person(verdict: Verdict) -> bool:
    """Is the answer left without a mark until a person gives one?"""
    return verdict.needs_person or bool(verdict.unreadable)


@dataclass
class Result:
    paper: Paper
    answered: Paper  # their own, unless a person accepted their answers to a classmate's worksheet
    override: Override
    status: Status
    marks: dict[str, float] = field(default_factory=dict)  # by label
    mistakes: dict[str, Suspects] = field(default_factory=dict)  # likewise
    by_hand: dict[str, Referral] = field(default_factory=dict)  # likewise
    total: float | None = None  # never 0 for want of a file, nor while any mark is in doubt
    feedback: str = ""
    notices: list[Notice] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # fingerprints, by label or TOTAL
    decided: dict[str, tuple[str, str]] = field(default_factory=dict)  # as `History` keeps it
    scales: dict[str, tuple[str, Scale]] = field(default_factory=dict)  # likewise
    numbers: Numbers | None = None
    outdated: list[str] = field(default_factory=list)  # where a person's decision no longer counts

    @property
    def to_mark(self) -> list[str]:
        """The questions that keep this student waiting for a mark by hand."""
        if self.total is not None:
            return []
        stale = set(self.outdated) - self.override.final_marks.keys()
        return [name for name in self.by_hand if name not in self.marks or name in stale]


class Grading:
    def __init__(
        self,
        assignment: Assignment,
        roll: Roll,
        submissions: Iterable[Submission],
        overrides: Mapping[str, Override],
        history: History,
        feedback: Callable[[Result, list[Marked]], str],
    ) -> None:
        """`feedback` writes to a student at once, as a class's workings are too large to keep."""
        self.assignment, self._history = assignment, history
        arrivals = Arrivals(assignment, roll, submissions)
        grounds = Grounds(arrivals, overrides, history)
        self.matching = Matching(arrivals, grounds.claimed)
        self._reviews = grounds.review(with_answers=self.matching.chosen)
        self._overrides, self._feedback = overrides, feedback
        self.notices, self.results = self.matching.notices, list[Result]()
        graded = shared_out(self._graded, assignment.papers, len(self.matching.chosen))
        for result in with_progress(graded, "Marking", len(assignment.papers)):
            self.results.append(result)
            self.notices += result.notices
            history.remember(result.paper.student.id, result.answers, result.decided, result.scales)
        history.worth = assignment.worth
        self._note_changed_answers()
        self._look_for_copies()

    def _graded(self, paper: Paper) -> Result:
        """It changes nothing outside its result, since it may run in another process."""
        sent = paper.student.id in self.matching.heard_from
        override = self._overrides.get(paper.student.id, Override())
        answered = self.matching.answered.get(paper.student.id, paper)
        result = Result(paper, answered, override, "held" if sent else "missing")
        marked = self._mark(result)
        self._add_up(result, marked)
        if result.total is not None:
            result.feedback = self._feedback(result, marked)
        return result

    def _note(self, kind: str, result: Result, reason: str, of_file: bool = True) -> None:
        student = result.paper.student
        file = self.matching.chosen[student.id].file if of_file else ""
        notices = self.notices if kind in _COPYING else result.notices
        notices.append(Notice(kind, student, file, reason))

    def _mark(self, result: Result) -> list[Marked]:
        if not (file := self.matching.chosen.get(result.paper.student.id)):
            return []
        answers, marked = file.answers.answers if file.answers else {}, []
        try:
            for exercise in self.assignment.exercises(result.answered):
                typed = answers.get(exercise.problem.id, {})
                marked.append(
                    Marked(exercise, {p: exercise.mark(p, typed) for p in exercise.parts})
                )
            result.numbers = numbers_in(marked)
        except Exception as error:  # whatever one file does, the rest get their marks
            self._note("failed", result, f"could not be marked ({error!r}).")
            return []
        verdicts = (verdict for _, verdicts in marked for verdict in verdicts.values())
        if all(cell.outcome == "blank" for v in verdicts for cell in v.cells.values()):
            self._note("empty", result, "holds no answers to these questions.")
            return []
        return marked

    def _add_up(self, result: Result, marked: list[Marked]) -> None:
        override = result.override
        for index, problem in enumerate(marked):
            self._enter_marks(result, index, problem)
        if result.answers:
            result.answers[TOTAL] = fingerprint(result.answers)
        student, worth = result.paper.student.id, self.assignment.worth
        result.decided = self._history.bases(student, override, result.answers)
        result.scales = self._history.scales(student, override, result.answers, worth)
        self._drop_for_other_files(result)
        if override.excused:
            result.status = "excused"
            result.marks, result.mistakes, result.by_hand = {}, {}, {}
            return
        if result.status == "held" and not marked:
            # A file came that cannot be marked, and it may not hold the answers that a person saw.
            for name in override.answers:
                override.marks.pop(name, None)
                del result.decided[name]
        self._drop_outdated(result)
        self._drop_outdated_comments(result)
        self._drop_disputed(result)
        result.marks |= {name: mark for name, mark in override.marks.items() if name != TOTAL}
        self._note_unmarked(result)

        is_complete = len(result.marks) == len(worth)
        in_doubt = result.outdated or TOTAL in override.disputed
        if in_doubt:
            result.status = "held"
        elif is_complete or TOTAL in override.marks:
            result.total = override.marks.get(TOTAL, sum(result.marks.values()))
            result.status = "overridden" if override.marks or override.file else "marked"
        elif override.marks and not marked:
            result.status = "held"
            reason = (
                "There is no file to mark, and a person has marked only some questions. "
                "Give the file, the other marks, or a total."
            )
            self._note("incomplete", result, reason, of_file=False)

    def _enter_marks(self, result: Result, index: int, problem: Marked) -> None:
        for part, verdict in problem.verdicts.items():
            name = label(index, part)
            worth = self.assignment.worth[name]
            typed = [cell.typed.strip() for cell in verdict.cells.values()]
            judged: list[object] = [worth, *typed]
            if problem.exercise.variant != result.paper.variants[index]:
                # A mark that was given beside their own variant must not pass to this one.
                judged.append(problem.exercise.variant)
            if self.assignment.keys[name] != self._history.first_keys[name]:
                judged.append(self.assignment.keys[name])  # nor one given beside a wrong key
            result.answers[name] = fingerprint(judged)
            is_referred = needs_person(verdict)
            if not is_referred:
                result.marks[name] = verdict.credit * worth
            # What a person has marked stays on their page, where they can see it and change it.
            if is_referred or name in result.override.by_hand:
                result.by_hand[name] = _referral(problem, part, result.answers[name])
            if verdict.mistake and not verdict.may_fit_by_chance:
                result.mistakes[name] = verdict.suspects

    def _drop_for_other_files(self, result: Result) -> None:
        """A person's decision counts only for the files that the student had when it was made."""
        review, override = self._reviews[result.paper.student.id], result.override
        if TOTAL in review.kept and TOTAL in result.decided:  # and so for the answers in them too
            row, _ = result.decided[TOTAL]
            result.decided[TOTAL] = row, result.answers.get(TOTAL, "")
        if TOTAL in review.outdated:
            override.excused = False
        if override.excused:
            return
        for name in review.outdated:
            result.outdated.append(name)
            override.marks.pop(name, None)
        for reason in review.reasons:
            self._note("outdated", result, reason, of_file=False)

    def _drop_outdated(self, result: Result) -> None:
        """A person's mark counts only for the answer that they saw, out of the same marks."""
        for name in list(result.override.marks):
            if reason := self._why_outdated(result, name):
                result.outdated.append(name)
                del result.override.marks[name]
                self._note("outdated", result, reason, of_file=False)

    def _why_outdated(self, result: Result, name: str) -> str:
        """Nothing, if the mark still counts."""
        override, mark = result.override, result.override.marks[name]
        then, now = result.scales[name][1], scale(self.assignment.worth, name)
        is_for_these = not result.answers or result.decided[name][1] == result.answers[name]
        is_in_range = 0 <= mark <= sum(now) + 1e-9
        is_rescaled = then != now and mark != 0  # nothing is nothing, out of any marks
        if is_for_these and is_in_range and not is_rescaled:
            return ""

        given = f"{mark_text(mark)} for {'the total' if name == TOTAL else name}"
        most = mark_text(sum(now))
        if name in result.by_hand and name not in override.final_marks:
            return (
                f"The mark of {given} was given by hand for another answer, worksheet or key, or "
                "out of other marks. Confirm it or change it on by-hand.html."
            )
        if not is_in_range:
            return f"The mark of {given} is not from 0 to {most}. Give another."
        if then != now:
            events = f"the maximum changed from {mark_text(sum(then))} to {most}"
            if mark_text(sum(then)) == most:
                events = "marks were moved between questions"
            if result.answers:
                events += ", or for other answers"
            return (
                f"The mark of {given} may have been given before {events}. In overrides.csv, give "
                f"another mark, or write “{mark_text(mark)} of {most}” to keep it."
            )
        file = self.matching.chosen[result.paper.student.id].file
        how = "change its comment" if override.file else f"name the file {file} in it"
        return (
            f"The override of {given} may have been given for other answers, another worksheet or "
            f"key, or other marks. Delete that row, or {how} to keep it."
        )

    def _drop_outdated_comments(self, result: Result) -> None:
        """A comment typed beside one answer is not shown beside another, whoever gives the mark."""
        override = result.override
        for name, referral in result.by_hand.items():
            rows = override.by_hand.get(name, [])
            if len(rows) != 1 or not rows[0].comment or name in override.final_comments:
                continue
            if rows[0].answer in ("", referral.fingerprint):
                continue
            del override.comments[name]
            if name not in result.outdated:
                reason = (
                    f"The comment on {name} was typed for another answer, or beside other marks, "
                    "so it is left out of the feedback. You can confirm it on by-hand.html."
                )
                self._note("old comment", result, reason, of_file=False)

    def _drop_disputed(self, result: Result) -> None:
        for name in result.override.disputed:
            result.marks.pop(name, None)
            versions = [
                f"{row.mark or 'no mark'} (“{row.comment}”)" if row.comment else row.mark
                for row in result.override.by_hand[name]
            ]
            where = "on by-hand.html" if name in result.by_hand else "in overrides.csv"
            reason = (
                f"There are {len(versions)} versions of the mark given by hand for {name}: "
                f"{' and '.join(versions)}. Choose one {where}."
            )
            self._note("disputed", result, reason, of_file=False)

    def _note_unmarked(self, result: Result) -> None:
        noted = {*result.outdated, *result.override.disputed}
        for name, referral in result.by_hand.items():
            if name in result.marks or name in noted:
                continue
            if unreadable := referral.verdict.unreadable:
                cell = unreadable[0]
                reason = f"has “{cell.typed[:40]}” in {name}. {cell.note} Mark it by hand."
                self._note("unreadable", result, reason)
            else:
                self._note("by hand", result, f"has an answer to {name} for a person to mark.")

    def _note_changed_answers(self) -> None:
        """After a resubmission, or when an older download is given by mistake."""
        for result in self.results:
            student = result.paper.student
            if file := self.matching.chosen.get(student.id):
                typed = fingerprint(typed_in(file))
                if self._history.typed.get(student.id, typed) != typed:
                    reason = "has other answers than the file that the last run marked."
                    self.notices.append(Notice("changed", student, file.file, reason))
                self._history.typed[student.id] = typed

    def _look_for_copies(self) -> None:
        """A paper whose answers are another variant's is held, until a person names its file."""
        results = {result.paper.student.id: result for result in self.results}
        marked = {result.paper.code: result.numbers for result in self.results if result.numbers}
        comparison = Comparison(self.assignment, marked, self.matching.answered)
        copies = set()
        for paper, problems, other in comparison.fitting_another():
            copies.add(paper.code)
            result = results[paper.student.id]
            if result.status != "excused" and not result.override.file:
                where = ", ".join(label(index, "") for index in problems)
                owner = results[other.student.id].answered.student
                reason = (
                    f"has answers in {where} that fit the variant of {owner}, and not "
                    "their own. Chance or a misread sheet is very unlikely to explain this. It "
                    "does not show that the other student knew. To accept the file, name it in "
                    "overrides.csv."
                )
                self._note("another's variant", result, reason)
                if TOTAL not in result.override.marks:
                    result.status, result.total = "held", None
        self._note_identical(comparison, copies, results)

    def _note_identical(
        self, comparison: Comparison, copies: set[str], results: Mapping[str, Result]
    ) -> None:
        alike = defaultdict(list)
        for student, file in self.matching.chosen.items():
            if results[student].marks:
                alike[fingerprint(typed_in(file))].append(results[student].paper)
        for group in alike.values():
            for paper, twin in comparison.sharing_errors(group, copies):
                more = f" and {len(group) - 2} more" if len(group) > 2 else ""
                reason = f"has the very same answers as {twin.student}{more}."
                reason += " Some of them are wrong for this student's numbers."
                self._note("identical", results[paper.student.id], reason)

    @property
    def counted(self) -> list[Result]:
        """Those with a mark: the ones that the report's figures are about."""
        return [result for result in self.results if result.total is not None]

    def without_a_sender(self) -> list[Student]:
        """Those with a mark whose file came by email, say, and not through the platform."""
        elsewhere = self.matching.chosen.keys() - self.matching.senders.keys()
        return [r.paper.student for r in self.counted if r.paper.student.id in elsewhere]

    def open_notices(self) -> list[Notice]:
        """Without those about students whose total a person has since decided."""
        decided = {
            result.paper.student.id
            for result in self.results
            if result.status == "excused" or TOTAL in result.override.marks
        }
        return [
            notice
            for notice in self.notices
            if notice.kind in _ALWAYS_OPEN or not (notice.student and notice.student.id in decided)
        ]

    def mistakes(self) -> list[tuple[Suspects, int, list[str]]]:
        """Each mistake, how many students made it, and in which questions. Commonest first."""
        students = Counter(m for r in self.results for m in dict.fromkeys(r.mistakes.values()))
        places = {pair for result in self.results for pair in result.mistakes.items()}
        return [
            (mistake, count, [name for name in self.assignment.worth if (name, mistake) in places])
            for mistake, count in students.most_common()
        ]

    def marks_csv(self) -> bytes:
        labels = list(self.assignment.worth)
        rows = [["id", "name", "status", "total", "out of", *labels]]
        for result in self.results:
            marks = [result.total, self.assignment.out_of, *map(result.marks.get, labels)]
            texts = ("" if mark is None else mark_text(mark) for mark in marks)
            rows.append([result.paper.student.id, result.paper.student.name, result.status, *texts])
        return to_csv(rows)

    def notices_csv(self) -> bytes:
        rows = [["kind", "id", "name", "file", "reason"]]
        for notice in self.open_notices():
            who = (notice.student.id, notice.student.name) if notice.student else ("", "")
            rows.append([notice.kind, *who, notice.file, notice.sentence])
        return to_csv(rows)


def _referral(problem: Marked, part: str, answer: str) -> Referral:
    """Without the workings, which are too large to keep for a class."""
    exercise = Exercise(problem.exercise.problem, problem.exercise.variant)
    exercise.sheet = problem.exercise.sheet  # or showing it would work the problem again
    verdicts = {name: replace(verdict, trellis=None) for name, verdict in problem.verdicts.items()}
    return Referral(exercise, part, verdicts, answer)
