"""`hmmteach assign`, `hmmteach grade` and `hmmteach exam`."""

import gc
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from hmmteach.homework.classroom.submissions import Notice
    from hmmteach.inputs.safe_write import Folder
    from hmmteach.views.classroom.marks_folder import Graded

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EITHER = click.Path(exists=True, path_type=Path)
LISTED = 3  # lines in the terminal for each kind of notice
IN_THE_STEPS = ("by hand", "missing")  # the kinds of notice that the summary already tells
notation_option = click.option(
    "--notation", help="A book, such as rabiner, or a TOML file. By default the set's own."
)


@click.command()
@click.argument("problems")
@click.argument("roster", type=FILE)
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
    import msgspec

    from hmmteach.homework.classroom import assignment, overrides
    from hmmteach.homework.classroom.cautions import cautions
    from hmmteach.homework.classroom.history import HISTORY, History, may_hold_marks
    from hmmteach.homework.classroom.roster import read_roster
    from hmmteach.homework.classroom.standing import counted
    from hmmteach.homework.problems.practice import find_problems
    from hmmteach.inputs.delimited import to_csv
    from hmmteach.inputs.safe_write import Folder
    from hmmteach.notation import using
    from hmmteach.views.classroom.posting import how_to_post
    from hmmteach.views.classroom.worksheets import handouts

    _collect_garbage_rarely()
    path = find_problems(problems)
    folder = output or Path(assignment.file_stem(path.stem))
    earlier = assignment.load_assignment(folder) if (folder / assignment.FILE).exists() else None
    made = assignment.assign(path, read_roster(roster), seed, earlier, notation, folder)
    with Folder(folder, "assigned") as written, using(made.notation):
        written.write(assignment.FILE, made.encoded(), private=True, essential=True)
        for name, content, private in handouts(made):
            written.write(name, content, private)
        to_check = list(cautions(made))
        if not (folder / overrides.FILE).exists():
            written.also_write(folder / overrides.FILE, to_csv([overrides.HEADER]))
        is_corrected = earlier and (earlier.worth, earlier.keys) != (made.worth, made.keys)
        if earlier and is_corrected and may_hold_marks(folder):
            # Or nothing would tell `grade` by which marks and key a person has marked so far.
            history = msgspec.json.encode(History.of(folder, earlier))
            written.also_write(folder / HISTORY, history, private=True)

    for caution in to_check:
        click.echo(caution)
    if earlier and (corrected := assignment.corrections(earlier, made)):
        click.echo(f"Corrected {corrected}. Answers to the earlier worksheets still count.")
    new = f" ({len(made.papers) - len(earlier.papers)} new)" if earlier else ""
    click.echo(f"Made {counted(len(made.papers), 'worksheet')}{new}, out of {made.out_of:g} marks.")
    for paragraph in how_to_post(made, folder):
        click.echo(paragraph)
    click.echo(f"Keep the rest of {folder} private: it holds the key and the seed.")
    _report_set_aside(written)


@click.command()
@click.argument("folder", metavar="ASSIGNMENT", type=EITHER)
@click.argument("submissions", nargs=-1, required=True, type=EITHER)
@click.option("--gradebook", type=FILE, help="Your export from Canvas or Moodle, to fill in.")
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

    _collect_garbage_rarely()
    if column and not gradebook:
        raise click.UsageError("--column needs --gradebook.")
    if notation and get_notation(notation) != load_assignment(folder).notation:
        raise click.UsageError("The worksheets were handed out in another notation.")
    graded = marks_folder.grade(folder, submissions, gradebook, column, solutions, output)
    _report_standing(graded)
    _report_notices(graded.grading.open_notices(), graded.written.path / "attention.csv")
    _report_files(graded)
    _report_set_aside(graded.written)


def _report_standing(graded: "Graded") -> None:
    from hmmteach.homework.classroom import overrides
    from hmmteach.homework.classroom.standing import Standing

    standing = Standing.of(graded.grading)
    click.echo(standing.headline())
    page = graded.written.path / "by-hand.html"
    for step in standing.steps(str(page), str(graded.folder / overrides.FILE)):
        _echo_item(step)


def _report_notices(notices: "list[Notice]", listed_in: Path) -> None:
    """A few lines for each kind, so that a common kind never hides a rare one."""
    from hmmteach.homework.classroom.roster import some_of
    from hmmteach.homework.classroom.standing import about, alike

    kinds = defaultdict(list)
    for group in alike(notices):
        if group[0].kind not in IN_THE_STEPS:
            kinds[group[0].kind].append(group)
    if kinds:
        click.echo(f"To look at (the whole list is in {listed_in}):")
    for kind, groups in kinds.items():
        for group in groups[:LISTED]:
            whom = some_of(about(group, briefly=len(group) > 1))
            _echo_item(": ".join(filter(None, [kind, whom, group[0].sentence])))
        if unlisted := sum(map(len, groups[LISTED:])):
            _echo_item(f"{kind}: and {unlisted} more.")


def _report_files(graded: "Graded") -> None:
    from hmmteach.homework.classroom.gradebook import misnamed_feedback
    from hmmteach.homework.classroom.roster import some_of
    from hmmteach.homework.classroom.standing import counted

    marks, book = graded.written.path, graded.gradebook
    if book and book.uploaded:
        whom = counted(book.uploaded, "student")
        filled = f"“{book.heading}” for {whom}, with marks out of {book.out_of:g}"
        click.echo(f"Filled in {filled}: upload {marks / 'upload.csv'}.")
        if book.out_of != book.assignment.out_of:
            click.echo(
                f"They are scaled. The feedback gives marks out of {book.assignment.out_of:g}."
            )
        if book.zeros:
            click.echo(f"Moodle may skip a grade of 0. Check the {book.zeros} in attention.csv.")
    elif book:
        click.echo(f"Filled in “{book.heading}” for nobody, so there is nothing to upload yet.")
    if graded.returned:
        click.echo(f"To hand back feedback to {graded.returned}, upload {marks / 'feedback.zip'}.")
        for advice in misnamed_feedback(graded.grading):
            click.echo(advice)
        if others := graded.grading.without_a_sender():
            pages = marks / "feedback"
            click.echo(f"That zip has no page for {some_of(others)}. Send theirs from {pages}.")
    click.echo(f"Open {marks / 'report.html'}.")


def _echo_item(line: str) -> None:
    """A student's text must not be able to steer the terminal."""
    click.echo("  " + "".join(letter if letter.isprintable() else " " for letter in line))


@click.command()
@click.argument("problems")
@click.argument("roster", type=FILE, required=False)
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
    from hmmteach.homework.classroom import assignment
    from hmmteach.homework.classroom.corrected_set import with_corrections
    from hmmteach.homework.classroom.history import History
    from hmmteach.homework.classroom.roster import Student, read_roster
    from hmmteach.homework.problems.practice import find_problems
    from hmmteach.homework.problems.variants import Dealer
    from hmmteach.inputs.files import read_text
    from hmmteach.inputs.safe_write import Folder
    from hmmteach.notation import using
    from hmmteach.progress import with_progress
    from hmmteach.views.classroom.exam import exam
    from hmmteach.views.homework.sheets import data_name

    if assigned := Path(problems, assignment.FILE).is_file():
        if roster or seed or notation:
            raise click.UsageError(f"{problems} has its own roster, seed and notation.")
        handed_out = assignment.load_assignment(problems)
        history = History.of(Path(problems), handed_out)
        made, edited = with_corrections(handed_out, Path(problems), history)
        folder = output or Path(f"{made.name}-exam")
        click.echo(edited, nl=bool(edited))
    else:
        path = find_problems(problems)
        folder = output or Path(f"{assignment.file_stem(path.stem)}-exam")
        if seed is None and (folder / "seed.txt").is_file():
            seed = read_text(folder / "seed.txt", 10_000).removesuffix("\n")
        students = read_roster(roster) if roster else [Student("", "")]
        made = assignment.assign(path, students, seed, notation=notation)
    _check_same_numbers(folder)
    spare = [Dealer(problem).deal(f"{made.record.seed}/") for problem in made.problems.problem]
    papers = made.papers if roster or assigned else []

    with Folder(folder, "examined") as written, using(made.notation):
        write = partial(written.write, private=True)
        write("seed.txt", f"{made.record.seed}\n", essential=True)
        write("exam.tex", exam(made, [(None, spare)]))
        write("solutions.tex", exam(made, [(None, spare)], solutions=True))
        for name, worked in [("class.tex", False), ("class-solutions.tex", True)] * bool(papers):
            everyone = with_progress(papers, f"Writing {name}", len(papers))
            write(name, exam(made, ((p.student, made.exercises(p)) for p in everyone), worked))
        dealt = (made.exercises(paper) for paper in papers if any(e.sheet.data for e in spare))
        for sheet in (e.sheet for exercises in [spare, *dealt] for e in exercises if e.sheet.data):
            write(f"data/{data_name(sheet)}", sheet.data)
    click.echo(f"Wrote exam.tex and solutions.tex in {folder}. Compile them with pdflatex.")
    if papers:
        click.echo(f"class.tex prints all {len(papers)} variants, and class-solutions.tex theirs.")
    _report_set_aside(written)


def _check_same_numbers(folder: Path) -> None:
    """An exam that may have been printed must not get solutions with other numbers."""
    from hmmteach.errors import InputError
    from hmmteach.views.classroom.exam import DEALT

    for path in (folder / "exam.tex", folder / "solutions.tex"):
        if path.is_file() and DEALT.encode() in path.read_bytes():
            return
    if (folder / "seed.txt").is_file() and any(folder.glob("*.tex")):
        raise InputError(
            f"An earlier version of hmmteach wrote the exam in {folder}, and this version would "
            "draw other numbers from its seed. Those files have been left as they are, and still "
            "compile. For a new exam, choose another folder with -o."
        )


def _collect_garbage_rarely() -> None:
    """A class makes millions of small objects, and looking for cycles among them is slow."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    click.get_current_context().call_on_close(lambda: gc.set_threshold(*thresholds))


def _report_set_aside(written: "Folder") -> None:
    for _, path in written.kept:
        click.echo(f"A file that you had made or changed was in the way. It is now {path}.")
