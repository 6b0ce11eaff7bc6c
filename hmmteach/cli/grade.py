"""`hmmteach grade`: mark a class, and say what is left to do."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hmmteach.cli.garbage import collect_garbage_rarely
from hmmteach.cli.listing import echo_set_aside
from hmmteach.cli.options import EXISTING_FILE, EXISTING_PATH, FOLDER

if TYPE_CHECKING:
    from hmmteach.homework.classroom.gradebook import Gradebook
    from hmmteach.homework.classroom.notices import Notice
    from hmmteach.views.classroom.marks_folder import Graded

LINES_PER_KIND = 3  # of notice, in the terminal
IN_THE_STEPS = ("by hand", "missing")  # the kinds of notice that the summary already tells


@click.command()
@click.argument("folder", metavar="ASSIGNMENT", type=EXISTING_PATH)
@click.argument("submissions", nargs=-1, required=True, type=EXISTING_PATH)
@click.option(
    "--gradebook", type=EXISTING_FILE, help="Your export from Canvas or Moodle, to fill in."
)
@click.option("--column", help="The gradebook's column, unless it has the set's very title.")
@click.option("--solutions", is_flag=True, help="Put the right answers on the feedback pages.")
@click.option("--notation", help="It must be the one that the worksheets were handed out in.")
@click.option("-o", "--output", type=FOLDER, help="By default, ASSIGNMENT/marks.")
def grade(
    folder: Path,
    submissions: tuple[Path, ...],
    gradebook: Path | None,
    column: str | None,
    solutions: bool,
    notation: str | None,
    output: Path | None,
) -> None:
    """Mark a class, without running anything that it handed in.

    ASSIGNMENT is the folder that `assign` made. SUBMISSIONS are folders, answers files, or zips
    from Canvas or Moodle.
    """
    from hmmteach.homework.classroom.assignment import load_assignment
    from hmmteach.notation import get_notation
    from hmmteach.views.classroom import marks_folder

    collect_garbage_rarely()
    if column and not gradebook:
        raise click.UsageError("--column needs --gradebook.")
    if notation and get_notation(notation) != load_assignment(folder).notation:
        raise click.UsageError("The worksheets were handed out in another notation.")
    graded = marks_folder.grade(folder, submissions, gradebook, column, solutions, output)
    marks = graded.written.path
    _report_standing(graded)
    _report_notices(graded.grading.open_notices(), marks / "attention.csv")
    if graded.gradebook:
        _report_upload(graded.gradebook, marks)
    if graded.returned:
        _report_feedback(graded)
    click.echo(f"Open {marks / 'report.html'}.")
    echo_set_aside(graded.written)


def _report_standing(graded: "Graded") -> None:
    """Print how many students are finished, and the steps that are left."""
    from hmmteach.homework.classroom import overrides
    from hmmteach.homework.classroom.standing import Standing

    standing = Standing.of(graded.grading)
    click.echo(standing.headline())
    page = graded.written.path / "by-hand.html"
    for step in standing.steps(str(page), str(graded.folder / overrides.FILE)):
        _echo_item(step)


def _report_notices(notices: "list[Notice]", listed_in: Path) -> None:
    """Print a few lines for each kind of notice, so that a common kind never hides a rare one."""
    from hmmteach.homework.classroom.notices import group_alike, subjects_of
    from hmmteach.homework.classroom.phrases import some_of

    groups_by_kind = defaultdict(list)
    for group in group_alike(notices):
        if group[0].kind not in IN_THE_STEPS:
            groups_by_kind[group[0].kind].append(group)
    if groups_by_kind:
        click.echo(f"To look at (the whole list is in {listed_in}):")
    for kind, groups in groups_by_kind.items():
        for group in groups[:LINES_PER_KIND]:
            whom = some_of(subjects_of(group, briefly=len(group) > 1))
            heading = f"{kind}: {whom}" if whom else kind
            _echo_item(f"{heading}: {group[0].sentence}")
        unlisted = sum(len(group) for group in groups[LINES_PER_KIND:])
        if unlisted:
            _echo_item(f"{kind}: and {unlisted} more.")


def _report_upload(book: "Gradebook", marks: Path) -> None:
    """Say what was filled into the gradebook. `marks` is the folder that was written."""
    from hmmteach.homework.classroom.phrases import counted

    if not book.uploaded:
        click.echo(f"Filled in “{book.heading}” for nobody, so there is nothing to upload yet.")
        return
    whom = counted(book.uploaded, "student")
    filled = f"“{book.heading}” for {whom}, with marks out of {book.out_of:g}"
    click.echo(f"Filled in {filled}: upload {marks / 'upload.csv'}.")
    if book.out_of != book.assignment.out_of:
        click.echo(f"They are scaled. The feedback gives marks out of {book.assignment.out_of:g}.")
    if book.zeros:
        click.echo(f"Moodle may skip a grade of 0. Check the {book.zeros} in attention.csv.")


def _report_feedback(graded: "Graded") -> None:
    """Say how to hand back feedback.zip, and whom it does not serve."""
    from hmmteach.homework.classroom.feedback_zip import misnamed_feedback
    from hmmteach.homework.classroom.phrases import some_of

    marks = graded.written.path
    click.echo(f"To hand back feedback to {graded.returned}, upload {marks / 'feedback.zip'}.")
    for advice in misnamed_feedback(graded.grading):
        click.echo(advice)
    others = graded.grading.without_a_sender()
    if others:
        pages = marks / "feedback"
        click.echo(f"That zip has no page for {some_of(others)}. Send theirs from {pages}.")


def _echo_item(line: str) -> None:
    """Print an indented line, without control characters: a student's text could contain some."""
    click.echo("  " + "".join(letter if letter.isprintable() else " " for letter in line))
