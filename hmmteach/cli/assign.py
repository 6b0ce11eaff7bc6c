"""`hmmteach assign`: make a worksheet for each student."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hmmteach.cli.garbage import collect_garbage_rarely
from hmmteach.cli.listing import echo_set_aside
from hmmteach.cli.options import EXISTING_FILE, FOLDER, notation_option

if TYPE_CHECKING:
    from hmmteach.homework.classroom.assignment import Assignment
    from hmmteach.inputs.safe_write import Folder


@click.command()
@click.argument("problems")
@click.argument("roster", type=EXISTING_FILE)
@click.option("--seed", help="Any text. By default a random one, kept in assignment.json.")
@notation_option
@click.option("-o", "--output", type=FOLDER, help="By default, a folder named after the set.")
def assign(
    problems: str, roster: Path, seed: str | None, notation: str | None, output: Path | None
) -> None:
    """Make a worksheet for each student, one page for the whole class, and a key.

    PROBLEMS is a problem set, and ROSTER a list of the class or a gradebook export.
    Run it again to add students, or to correct the wording, the marks or the key.
    """
    from hmmteach.homework.classroom import assigning
    from hmmteach.homework.classroom.assignment import FILE, load_assignment
    from hmmteach.homework.classroom.cautions import cautions
    from hmmteach.homework.classroom.file_names import file_stem
    from hmmteach.homework.classroom.roster import read_roster
    from hmmteach.homework.problems.practice import find_problems
    from hmmteach.inputs.safe_write import Folder
    from hmmteach.notation import using
    from hmmteach.views.classroom.worksheets import handouts

    collect_garbage_rarely()
    path = find_problems(problems)
    folder = output or Path(file_stem(path.stem))
    earlier = load_assignment(folder) if (folder / FILE).exists() else None
    assignment = assigning.assign(path, read_roster(roster), seed, earlier, notation, folder)
    with Folder(folder, "assigned") as written, using(assignment.notation):
        written.write(FILE, assignment.encoded(), private=True, essential=True)
        for name, content, is_private in handouts(assignment):
            written.write(name, content, is_private)
        to_check = list(cautions(assignment))
        _prepare_for_marking(written, folder, assignment, earlier)

    for caution in to_check:
        click.echo(caution)
    _report(folder, assignment, earlier)
    echo_set_aside(written)


def _prepare_for_marking(
    written: "Folder", folder: Path, assignment: "Assignment", earlier: "Assignment | None"
) -> None:
    """Write what `grade` will read: an empty overrides.csv and, after a correction, the history."""
    import msgspec

    from hmmteach.homework.classroom import decisions, overrides
    from hmmteach.homework.classroom.history import HISTORY, History, may_hold_marks
    from hmmteach.inputs.delimited import to_csv

    if not (folder / overrides.FILE).exists():
        written.also_write(folder / overrides.FILE, to_csv([decisions.HEADER]))
    if earlier is None:
        return
    has_new_marks = earlier.worth != assignment.worth
    has_new_keys = earlier.key_fingerprints != assignment.key_fingerprints
    if (has_new_marks or has_new_keys) and may_hold_marks(folder):
        # Nothing else would tell `grade` by which marks and key a person has marked so far.
        history = msgspec.json.encode(History.of(folder, earlier))
        written.also_write(folder / HISTORY, history, private=True)


def _report(folder: Path, assignment: "Assignment", earlier: "Assignment | None") -> None:
    """Say what was made or corrected, and how to hand it out."""
    from hmmteach.homework.classroom.corrections import describe_corrections
    from hmmteach.homework.classroom.phrases import counted
    from hmmteach.views.classroom.posting import how_to_post

    worksheets = counted(len(assignment.papers), "worksheet")
    if earlier:
        worksheets += f" ({len(assignment.papers) - len(earlier.papers)} new)"
        corrected = describe_corrections(earlier, assignment)
        if corrected:
            click.echo(f"Corrected {corrected}. Answers to the earlier worksheets still count.")
    click.echo(f"Made {worksheets}, out of {assignment.out_of:g} marks.")
    for paragraph in how_to_post(assignment, folder):
        click.echo(paragraph)
    click.echo(f"Keep the rest of {folder} private: it holds the key and the seed.")
