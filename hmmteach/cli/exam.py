"""`hmmteach exam`: a problem set on paper."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hmmteach.cli.listing import echo_set_aside
from hmmteach.cli.options import EXISTING_FILE, FOLDER, notation_option

if TYPE_CHECKING:
    from hmmteach.homework.classroom.assignment import Assignment


@click.command()
@click.argument("problems")
@click.argument("roster", type=EXISTING_FILE, required=False)
@click.option("--seed", help="Any text. By default a random one, kept in seed.txt.")
@notation_option
@click.option("-o", "--output", type=FOLDER, help="By default, SET-exam.")
def exam(
    problems: str, roster: Path | None, seed: str | None, notation: str | None, output: Path | None
) -> None:
    """Write a LaTeX exam with room for working, and its worked solutions.

    PROBLEMS is a problem set. With a ROSTER, one more file prints every student's own variant.
    PROBLEMS may also be a folder that `assign` made, to print the variants that it dealt.
    """
    from hmmteach.homework.classroom.assigning import assign
    from hmmteach.homework.classroom.assignment import FILE
    from hmmteach.homework.classroom.file_names import file_stem
    from hmmteach.homework.classroom.roster import read_roster
    from hmmteach.homework.classroom.students import Student
    from hmmteach.homework.problems.practice import find_problems
    from hmmteach.views.classroom.exam_folder import earlier_seed, write_exam

    if Path(problems, FILE).is_file():
        if roster or seed or notation:
            raise click.UsageError(f"{problems} has its own roster, seed and notation.")
        assignment = _load_with_corrections(problems)
        folder = output or Path(f"{assignment.name}-exam")
        papers = assignment.papers
    else:
        path = find_problems(problems)
        folder = output or Path(f"{file_stem(path.stem)}-exam")
        if seed is None:
            seed = earlier_seed(folder)
        # An assignment is checked on its first paper, so it needs one even without a class.
        students = read_roster(roster) if roster else [Student("", "")]
        assignment = assign(path, students, seed, notation=notation)
        papers = assignment.papers if roster else []

    written = write_exam(folder, assignment, papers)
    click.echo(f"Wrote exam.tex and solutions.tex in {folder}. Compile them with pdflatex.")
    if papers:
        click.echo(f"class.tex prints all {len(papers)} variants, and class-solutions.tex theirs.")
    echo_set_aside(written)


def _load_with_corrections(folder: str) -> "Assignment":
    """Load what `assign` made, with any corrections to its problem set, and report those."""
    from hmmteach.homework.classroom.assignment import load_assignment
    from hmmteach.homework.classroom.corrected_set import with_corrections
    from hmmteach.homework.classroom.history import History

    handed_out = load_assignment(folder)
    history = History.of(Path(folder), handed_out)
    assignment, message = with_corrections(handed_out, Path(folder), history)
    if message:
        click.echo(message)
    return assignment
