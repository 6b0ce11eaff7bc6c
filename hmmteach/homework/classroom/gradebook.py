"""Filling in a teacher's gradebook with the marks that are ours to give, for upload."""

import codecs

from hmmteach.homework.classroom import moodle, moodle_comment, roster
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.gradebook_layout import GradebookLayout
from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.history import History
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.results import StudentResult
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.classroom.students import Student
from hmmteach.inputs.delimited import mark_text, read_table, tidy, to_csv
from hmmteach.inputs.files import PathLike, naming
from hmmteach.inputs.numbers import exact


class Gradebook:
    """The teacher's export from Canvas or Moodle. Reading it adds each student's ids to `roll`.

    Attributes
    ----------
    heading, out_of
        The heading and the full marks of the assignment's column.
    uploaded
        After `upload`, the number of students whose mark it has.
    zeros
        After `upload`, the number of new grades of 0, which Moodle may skip.
    """

    def __init__(
        self, path: PathLike, assignment: Assignment, roll: Roll, column: str | None = None
    ) -> None:
        self.assignment = assignment
        self._table = read_table(path, roster.HEADINGS)
        title = assignment.problems.title
        with naming(path):
            self._layout = GradebookLayout(self._table)
            if column:
                self._column = self._layout.column_named(column)
            else:
                self._column = self._layout.column_for(assignment.name, title)
            self._maximum = self._layout.maximum(self._column, title)
        self.heading = self._table.header[self._column]
        # A column with no maximum, or with a maximum of 0, takes the marks unscaled.
        self.out_of = float(exact(self._maximum or 0)) or assignment.out_of
        self.uploaded = 0
        self.zeros = 0

        self._student_by_row = roll.link(self._layout.people)
        for number, person in self._layout.people.items():
            if number in self._student_by_row:
                roll.learn(self._student_by_row[number], person)
            elif person.has_name:
                roll.strangers.update(person.aliases)

    def upload(self, grading: Grading, history: History) -> bytes:
        """The content of upload.csv, with a row for each student whose mark is ours to give.

        The grading gets a notice for each mark that is left out, replaced, or at risk in Moodle.
        """
        row_numbers = self._row_numbers(grading)
        uploaded_before = history.uploaded.setdefault(self.heading, {})
        comment_column = moodle.comments_column(self._table) if self._layout.is_moodle else None
        filled_rows = []
        for result in grading.results:
            student = result.paper.student
            if student.id not in row_numbers:
                continue
            row = list(self._table.rows[row_numbers[student.id]])
            existing = tidy(row[self._column]).strip("-")  # "-" stands for no grade
            if not self._may_upload(grading, result, existing, uploaded_before.get(student.id, [])):
                continue
            mark = self._mark(result)
            row[self._column] = mark
            self._note_if_zero(grading, student, existing, mark)
            # Any older mark is forgotten, since a teacher's own may equal it by chance.
            uploaded_before[student.id] = [mark]
            if existing and not _is_same_mark(existing, mark):
                # The replaced one is remembered, for another run with the same export.
                uploaded_before[student.id] = [existing, mark]
                reason = f"The upload changes their grade from {existing} to {mark}."
                grading.notices.append(Notice("replaced", student, "", reason))
            if comment_column is not None:
                row[comment_column] = self._comment(row[comment_column], result, grading, history)
            filled_rows.append(row)
        self.uploaded = len(filled_rows)
        return self._as_csv(filled_rows, comment_column)

    def _may_upload(
        self, grading: Grading, result: StudentResult, existing: str, ours_before: list[str]
    ) -> bool:
        """Is there a mark to upload, and would it replace nothing that a teacher entered?

        `existing` is the student's cell in the export, and `ours_before` is their entry in
        `History.uploaded`. Where a person must act on a refusal, the grading gets a notice.
        """
        student = result.paper.student
        mark = self._mark(result)
        if not mark:
            if existing and result.status == "excused":
                reason = f"They are excused, but Moodle has {existing} for them. Clear it there."
                _note(grading, student, reason)
            return False
        if existing and not any(_is_same_mark(existing, ours) for ours in [mark, *ours_before]):
            reason = (
                f"The gradebook has {existing} for them, which is not the last mark from here, so "
                f"{mark} is left out of the upload. To replace it, clear that cell in the export."
            )
            _note(grading, student, reason)
            return False
        return True

    def _note_if_zero(self, grading: Grading, student: Student, existing: str, mark: str) -> None:
        """Count and report a grade of 0 that Moodle does not have yet."""
        if self._layout.is_moodle and _is_same_mark(mark, "0") and not _is_same_mark(existing, "0"):
            self.zeros += 1
            reason = (
                "Their grade is 0, which some versions of Moodle skip in an upload. "
                "Check it in Moodle afterwards, and enter it by hand if it is not 0."
            )
            _note(grading, student, reason)

    def _as_csv(self, filled_rows: list[list[str]], comment_column: int | None) -> bytes:
        """Write the rows in the form that the platform reads, under the header and the maxima."""
        if self._layout.is_moodle:
            # Moodle needs its dates, whose headings are translated, and it ignores the rest.
            columns = list(range(len(self._table.header)))
        else:
            # A platform posts every cell that differs, so no other assignment's column may go.
            columns = [*self._layout.identity_columns, self._column]
        rows = [self._table.header, *self._layout.maximum_rows(self._column), *filled_rows]
        narrowed = [[row[column] for column in columns] for row in rows]
        verbatim = [] if comment_column is None else [comment_column]
        data = to_csv(narrowed, self._delimiter(), verbatim)
        if self._layout.is_canvas and self._table.header[0] == "LastName":
            # Canvas compares this heading exactly, so nothing may come before it.
            return data.removeprefix(codecs.BOM_UTF8)
        return data

    def _delimiter(self) -> str:
        """The export's delimiter, unless a spreadsheet changed it to one the platform misreads."""
        if self._layout.is_moodle or (self._layout.is_canvas and self._table.delimiter != ";"):
            return ","
        return self._table.delimiter

    def _row_numbers(self, grading: Grading) -> dict[str, int]:
        """The row of each student who has exactly one, by id. Others with a mark get a notice."""
        rows_by_id = self._rows_of_students(grading)
        row_numbers = {}
        for result in grading.results:
            student = result.paper.student
            rows = rows_by_id[student.id]
            if len(rows) == 1:
                row_numbers[student.id] = rows[0]
            elif self._mark(result):
                how_many = f"{len(rows)} rows" if rows else "no row"
                reason = f"The gradebook has {how_many} for them, so enter their mark by hand."
                _note(grading, student, reason)
        return row_numbers

    def _rows_of_students(self, grading: Grading) -> dict[str, list[int]]:
        """All the rows of each student, by id. A row that is nobody's gets a notice."""
        id_by_alias = {sender.alias: who for who, sender in grading.matching.senders.items()}
        rows: dict[str, list[int]] = {result.paper.student.id: [] for result in grading.results}
        for number, person in self._layout.people.items():
            # An anonymous row belongs to the student whose file came under the row's number.
            senders = [id_by_alias[alias] for alias in person.aliases if alias in id_by_alias]
            if number in self._student_by_row:
                rows[self._student_by_row[number].id].append(number)
            elif senders:
                rows[senders[0]].append(number)
            elif person.has_name or not self._layout.is_moodle:
                reason = f"Row {number} of the gradebook, {person}, matches no one student."
                _note(grading, None, reason)
        return rows

    def _mark(self, result: StudentResult) -> str:
        """The student's mark as text, scaled to the column's full marks, or "" for none."""
        if result.total is None:
            return "EX" if result.status == "excused" and not self._layout.is_moodle else ""
        mark = mark_text(result.total * self.out_of / self.assignment.out_of)
        return mark.replace(".", ",") if self._has_decimal_commas() else mark

    def _has_decimal_commas(self) -> bool:
        """Should a mark be written as 7,5? The maximum shows that, or else the delimiter does."""
        if self._layout.is_moodle:
            return False  # it reads 7.5 in every language, but in English it reads 7,5 as 7
        if "," in self._maximum:
            return True
        return "." not in self._maximum and self._table.delimiter == ";"

    def _comment(
        self, existing: str, result: StudentResult, grading: Grading, history: History
    ) -> str:
        """Bring the student's comment in Moodle up to date, and record our part in the history."""
        student = result.paper.student
        ours = moodle_comment.comment_for(result, self.assignment.worth)
        earlier = history.comments.setdefault(student.id, [])
        if ours.text and ours.text not in earlier:
            earlier.append(ours.text)
        comment = moodle_comment.renewed(existing, ours, earlier)
        if moodle_comment.has_other_marks(comment, ours):
            reason = (
                "Their comment in Moodle lists marks by question, and has been edited within that "
                "list, so it is left as it is. Check that it agrees with their grade."
            )
            _note(grading, student, reason)
        return comment


def _note(grading: Grading, student: Student | None, reason: str) -> None:
    """Add a notice about the gradebook."""
    grading.notices.append(Notice("gradebook", student, "", reason))


def _is_same_mark(cell: str, mark: str) -> bool:
    """Does the cell show this mark, to the two decimal places that a platform keeps?"""
    rounding = 0.00501  # half of the last place, and a little more for the error of floats
    try:
        return abs(float(cell.replace(",", ".")) - float(mark.replace(",", "."))) < rounding
    except ValueError:  # one of them is empty, or a word such as EX
        return cell.upper() == mark
