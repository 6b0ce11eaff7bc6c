"""Marking a class, each student against the worksheet that their file answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from hmmteach.homework.checking.verdict import Suspects
from hmmteach.homework.classroom.arrivals import ArrivedFiles
from hmmteach.homework.classroom.assignment import Assignment, Paper, label
from hmmteach.homework.classroom.copying import CopiedVariant, PapersSideBySide
from hmmteach.homework.classroom.decisions import TOTAL
from hmmteach.homework.classroom.file_changes import FileChanges
from hmmteach.homework.classroom.history import History
from hmmteach.homework.classroom.matching import Matching
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.overrides import Override
from hmmteach.homework.classroom.parallel import map_in_parallel
from hmmteach.homework.classroom.results import MarkedProblem, StudentResult
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.classroom.student_marks import StudentMarker
from hmmteach.homework.classroom.students import Student
from hmmteach.homework.classroom.submissions import Submission
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.inputs.delimited import mark_text, to_csv
from hmmteach.progress import with_progress

# The kinds of notice that still matter after a person has given the student a total.
_ALWAYS_OPEN = ("gradebook", "replaced", "outdated", "old comment")


class MistakeCount(NamedTuple):
    """How many students made one mistake, and the labels of the questions in which they did."""

    suspects: Suspects
    students: int
    questions: list[str]


class Grading:
    """A marked class. Making one does the marking, and brings `history` up to date.

    `write_feedback` makes a student's page. It is called as soon as each student is marked,
    because the workings of a whole class are too large to keep.
    """

    def __init__(
        self,
        assignment: Assignment,
        roll: Roll,
        submissions: Iterable[Submission],
        overrides: Mapping[str, Override],
        history: History,
        write_feedback: Callable[[StudentResult, list[MarkedProblem]], str],
    ) -> None:
        self.assignment = assignment
        self._overrides = overrides
        self._history = history
        self._write_feedback = write_feedback

        arrivals = ArrivedFiles(assignment, roll, submissions)
        file_changes = FileChanges(arrivals, overrides, history)
        self.matching = Matching(arrivals, file_changes.named_files)
        self._reviews = file_changes.review(with_answers=self.matching.chosen)

        self.notices = list(self.matching.notices)
        self.results: list[StudentResult] = []
        papers = assignment.papers
        results = map_in_parallel(self._mark_student, papers, slow_items=len(self.matching.chosen))
        for result in with_progress(results, "Marking", len(papers)):
            self.results.append(result)
            self.notices += result.notices
            student_id = result.paper.student.id
            history.remember(student_id, result.answers, result.given_for, result.given_out_of)
        history.worth = assignment.worth
        self._result_by_id = {result.paper.student.id: result for result in self.results}
        self._note_changed_answers()
        self._look_for_copies()

    def _mark_student(self, paper: Paper) -> StudentResult:
        """Mark one student. This changes nothing else, since it may run in another process."""
        student_id = paper.student.id
        result = StudentResult(
            paper,
            answered=self.matching.classmates_papers.get(student_id, paper),
            override=self._overrides.get(student_id, Override()),
            status="held" if student_id in self.matching.heard_from else "missing",
        )
        file = self.matching.chosen.get(student_id)
        marker = StudentMarker(self.assignment, self._history, result, file)
        problems = marker.mark_file()
        marker.apply_decisions(self._reviews[student_id])
        if result.total is not None:
            result.feedback = self._write_feedback(result, problems)
        return result

    def _note_about_file(self, kind: str, student: Student, reason: str) -> None:
        """Add a notice about the file that was marked for the student."""
        self.notices.append(Notice(kind, student, self.matching.chosen[student.id].name, reason))

    def _note_changed_answers(self) -> None:
        """Point out answers that differ from the last run's: an old download may be in use."""
        for paper in self.assignment.papers:
            student = paper.student
            if student.id not in self.matching.chosen:
                continue
            typed = fingerprint(self.matching.chosen[student.id].typed_answers())
            if self._history.typed.get(student.id, typed) != typed:
                reason = "has other answers than the file that the last run marked."
                self._note_about_file("changed", student, reason)
            self._history.typed[student.id] = typed

    def _look_for_copies(self) -> None:
        """Report papers that answer a classmate's variant, and papers that share their errors."""
        numbers = {result.paper.code: result.numbers for result in self.results if result.numbers}
        comparison = PapersSideBySide(self.assignment, numbers, self.matching.classmates_papers)
        copies = set()
        for copied in comparison.fitting_another():
            copies.add(copied.paper.code)
            self._hold_copy(copied)
        for group in self._identical_papers():
            more = f" and {len(group) - 2} more" if len(group) > 2 else ""
            for paper, other in comparison.sharing_errors(group, copies):
                reason = (
                    f"has the very same answers as {other.student}{more}. "
                    "Some of them are wrong for this student's numbers."
                )
                self._note_about_file("identical", paper.student, reason)

    def _hold_copy(self, copied: CopiedVariant) -> None:
        """Take away the total of a paper that fits another variant, until a person accepts it.

        Naming the file accepts it. A total that a person gave stays, and so does "EX".
        """
        result = self._result_by_id[copied.paper.student.id]
        if result.status == "excused" or result.override.file:
            return
        where = ", ".join(map(label, copied.problems))
        owner = self._result_by_id[copied.source.student.id].answered.student
        reason = (
            f"has answers in {where} that fit the variant of {owner}, and not "
            "their own. Chance or a misread sheet is very unlikely to explain this. It "
            "does not show that the other student knew. To accept the file, name it in "
            "overrides.csv."
        )
        self._note_about_file("another's variant", result.paper.student, reason)
        if TOTAL not in result.override.marks:
            result.status = "held"
            result.total = None

    def _identical_papers(self) -> list[list[Paper]]:
        """The marked papers, in groups that have exactly the same text in every box."""
        groups = defaultdict(list)
        for student_id, file in self.matching.chosen.items():
            result = self._result_by_id[student_id]
            if result.marks:
                groups[fingerprint(file.typed_answers())].append(result.paper)
        return list(groups.values())

    @property
    def with_totals(self) -> list[StudentResult]:
        """The results that have a total. The report's figures are about these."""
        return [result for result in self.results if result.total is not None]

    def without_a_sender(self) -> list[Student]:
        """The students with a total whose file came by email, say, and not through the platform."""
        elsewhere = self.matching.chosen.keys() - self.matching.senders.keys()
        students = [result.paper.student for result in self.with_totals]
        return [student for student in students if student.id in elsewhere]

    def open_notices(self) -> list[Notice]:
        """The notices, without those that a person has settled by deciding the student's total."""
        settled = {
            result.paper.student.id
            for result in self.results
            if result.status == "excused" or TOTAL in result.override.marks
        }

        def is_open(notice: Notice) -> bool:
            if notice.kind in _ALWAYS_OPEN or notice.student is None:
                return True
            return notice.student.id not in settled

        return list(filter(is_open, self.notices))

    def mistakes(self) -> list[MistakeCount]:
        """Each mistake that was made, the commonest first."""
        students: Counter[Suspects] = Counter()
        questions = defaultdict(set)
        for result in self.results:
            for name, suspects in result.mistakes.items():
                questions[suspects].add(name)
            for suspects in dict.fromkeys(result.mistakes.values()):  # once for each student
                students[suspects] += 1
        counts = []
        for suspects, count in students.most_common():
            in_order = [name for name in self.assignment.worth if name in questions[suspects]]
            counts.append(MistakeCount(suspects, count, in_order))
        return counts

    def marks_csv(self) -> bytes:
        """The content of marks.csv: a row for each student, and a column for each question."""
        labels = list(self.assignment.worth)
        rows = [["id", "name", "status", "total", "out of", *labels]]
        for result in self.results:
            marks = [result.total, self.assignment.out_of, *map(result.marks.get, labels)]
            texts = ("" if mark is None else mark_text(mark) for mark in marks)
            rows.append([result.paper.student.id, result.paper.student.name, result.status, *texts])
        return to_csv(rows)

    def notices_csv(self) -> bytes:
        """The content of attention.csv: a row for each open notice."""
        rows = [["kind", "id", "name", "file", "reason"]]
        for notice in self.open_notices():
            who = (notice.student.id, notice.student.name) if notice.student else ("", "")
            rows.append([notice.kind, *who, notice.file, notice.sentence])
        return to_csv(rows)
