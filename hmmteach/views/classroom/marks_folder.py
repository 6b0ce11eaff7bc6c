"""One run of `grade`: read the decisions, mark the class, and write the folder of marks."""

import errno
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.classroom.by_hand import LEDGER, Ledger
from hmmteach.homework.classroom.corrected_set import with_corrections
from hmmteach.homework.classroom.feedback_zip import feedback_zip
from hmmteach.homework.classroom.gradebook import Gradebook
from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.history import HISTORY, History
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.overrides import read_overrides
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.classroom.submissions import collect
from hmmteach.inputs.files import naming
from hmmteach.inputs.safe_write import Folder
from hmmteach.notation import using
from hmmteach.views.classroom.by_hand import by_hand_page
from hmmteach.views.classroom.feedback_page import feedback_page
from hmmteach.views.classroom.report import class_report


@dataclass(frozen=True)
class Graded:
    """What one run found and wrote."""

    grading: Grading
    folder: Path  # of the assignment
    written: Folder  # of the marks
    gradebook: Gradebook | None
    returned: int  # the number of pages in feedback.zip


def grade(
    folder: Path,
    submissions: Sequence[Path],
    gradebook: Path | None = None,
    column: str | None = None,
    solutions: bool = False,
    output: Path | None = None,
) -> Graded:
    """Mark a class, and write every file of the run or none. Nothing is printed but progress.

    Parameters
    ----------
    folder : Path
        The folder that `assign` made, or the assignment.json in it.
    submissions : sequence of Path
        Folders, answers files, or zips from Canvas or Moodle.
    gradebook : Path, optional
        An export from Canvas or Moodle, from which upload.csv is made.
    column : str, optional
        The gradebook's column, unless it has the problem set's title.
    solutions : bool
        Whether the feedback pages show the right answers.
    output : Path, optional
        Where to write. By default, marks/ in the assignment's folder.

    Returns
    -------
    Graded

    Raises
    ------
    InputError
        If a file cannot be read or written. The earlier run's files then stay as they were.
    """
    handed_out = load_assignment(folder)
    if folder.is_file():
        folder = folder.parent
    history = History.of(folder, handed_out)
    assignment, corrected = with_corrections(handed_out, folder, history)
    history.remember_problems(handed_out, assignment)
    roll = Roll(paper.student for paper in assignment.papers)
    # The gradebook comes first, since a decision may name a student by an id from it.
    book = Gradebook(gradebook, assignment, roll, column) if gradebook else None

    ledger = Ledger.of(folder, assignment)
    notices = ledger.read_files(folder, assignment, roll)
    overrides = read_overrides(folder, assignment, roll, ledger.decisions)
    if corrected:
        notices.insert(0, Notice("corrected", None, "", corrected))

    feedback = partial(feedback_page, assignment, solutions=solutions)
    with using(assignment.notation), Folder(output or folder / "marks", "graded") as written:
        grading = Grading(assignment, roll, collect(submissions), overrides, history, feedback)
        grading.notices[:0] = notices
        returned = _write_feedback(written, grading)
        _write_upload(written, grading, book, history)  # before the report, as it adds notices
        _write_for_the_teacher(written, grading, ledger)
        _write_records(written, folder, history, ledger)
    return Graded(grading, folder, written, book, returned)


def _write_feedback(written: Folder, grading: Grading) -> int:
    """Write each page of feedback, and zip those that can go back through a platform.

    Gives the number of pages in the zip.
    """
    returned = {}
    for result in grading.with_totals:
        written.write(f"feedback/{result.paper.stem}.html", result.feedback, private=True)
        if sender := grading.matching.senders.get(result.paper.student.id):
            returned[sender] = result.feedback
    if returned:
        written.write("feedback.zip", feedback_zip(returned), private=True)
    return len(returned)


def _write_upload(
    written: Folder, grading: Grading, book: Gradebook | None, history: History
) -> None:
    """Write upload.csv if there is a gradebook, and otherwise clear away an earlier run's."""
    if book:
        written.write("upload.csv", book.upload(grading, history), private=True)
    else:
        written.vacate("upload.csv")  # even an edited one, which would disagree with marks.csv


def _write_for_the_teacher(written: Folder, grading: Grading, ledger: Ledger) -> None:
    if any(result.by_hand for result in grading.results):
        written.write("by-hand.html", by_hand_page(grading, ledger), private=True)
    written.write("marks.csv", grading.marks_csv(), private=True)
    written.write("attention.csv", grading.notices_csv(), private=True)
    written.write("report.html", class_report(grading), private=True)


def _write_records(written: Folder, folder: Path, history: History, ledger: Ledger) -> None:
    """Write the hidden files that the next run reads, in the assignment's folder."""
    if _is_read_only(folder):  # a marker may be able only to read the assignment's folder
        return
    written.also_write(folder / HISTORY, msgspec.json.encode(history), private=True)
    if ledger.snapshots:
        written.also_write(folder / LEDGER, msgspec.json.encode(ledger), private=True)


def _is_read_only(folder: Path) -> bool:
    """Find out by writing a file, since `os.access` is wrong about folders on Windows."""
    probe = folder / ".writable"
    with naming(folder):
        try:
            probe.touch()
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
                return True
            raise
        probe.unlink(missing_ok=True)
    return False
