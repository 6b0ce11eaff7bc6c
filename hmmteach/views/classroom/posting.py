"""What `assign` tells a lecturer about getting the worksheets to the class."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.phrases import some_of
from hmmteach.homework.classroom.students import Student, known_ids
from hmmteach.views.classroom.class_page import CLASS_PAGE


def how_to_post(assignment: Assignment, folder: Path) -> Iterator[str]:
    """Say how to hand out an assignment, and who could not use the class's page.

    Parameters
    ----------
    assignment
        As `assign` made it.
    folder
        Where its files were written.

    Yields
    ------
    str
        A paragraph of plain text.
    """
    ids_of = _usable_ids([paper.student for paper in assignment.papers])
    examples = [ids[0] for ids in ids_of.values() if ids]
    locked_out = [student for student, ids in ids_of.items() if not ids]
    if examples:
        yield (
            f"Post {folder / CLASS_PAGE}: each student enters their id, such as {examples[0]}, "
            "and gets their variant."
        )
        yield f"Or give each student their own from {folder / 'worksheets'}."
    else:
        yield f"Do not post {folder / CLASS_PAGE} yet."
    yield (
        "Tell students to download the page and open it in a browser, because it does not work "
        "in Canvas's preview. In Moodle, set the file's Display to “Force download”. They hand in "
        "an .html file, so the assignment must accept that type."
    )
    if locked_out:
        yield (
            f"Warning: {len(locked_out)} of {len(ids_of)} students cannot open their worksheet in "
            f"{CLASS_PAGE}: {some_of(locked_out, most=10)}. The only id of their own that was "
            "found is Canvas's or Moodle's internal number, which students do not know. Give the "
            "roster a column headed “Student ID” or “Email”, or change a heading to that, and run "
            "this command again. Their variants will stay the same. Or give each of them their "
            f"own page from {folder / 'worksheets'}."
        )


def _usable_ids(students: list[Student]) -> dict[Student, list[str]]:
    """For each student, the ids that they know and that no other student has."""
    uses: Counter[str] = Counter()
    for student in students:
        uses.update(known_ids(student))
    return {student: [one for one in known_ids(student) if uses[one] == 1] for student in students}
