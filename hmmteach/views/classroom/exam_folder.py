"""One run of `exam`: the folder with the LaTeX files, the seed and any data."""

from collections.abc import Sequence
from pathlib import Path

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment, Paper
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.inputs.files import read_text
from hmmteach.inputs.safe_write import Folder
from hmmteach.notation import using
from hmmteach.progress import with_progress
from hmmteach.views.classroom.exam import DEALT, exam
from hmmteach.views.homework.sheets import data_name

_SEED_FILE = "seed.txt"


def earlier_seed(folder: Path) -> str | None:
    """The seed of the exam that an earlier run wrote into this folder, if there is one."""
    path = folder / _SEED_FILE
    return read_text(path, 10_000).removesuffix("\n") if path.is_file() else None


def write_exam(folder: Path, assignment: Assignment, papers: Sequence[Paper]) -> Folder:
    """Write an exam with no name on it and, if there are any `papers`, one for each student."""
    _check_same_numbers(folder)
    seed = assignment.record.seed
    # The paper with no name has the numbers of a student whose id is empty.
    unnamed = [Dealer(problem).deal(f"{seed}/") for problem in assignment.problems.problem]
    with Folder(folder, "examined") as written, using(assignment.notation):
        written.write(_SEED_FILE, f"{seed}\n", private=True, essential=True)
        written.write("exam.tex", exam(assignment, [(None, unnamed)]), private=True)
        solutions = exam(assignment, [(None, unnamed)], solutions=True)
        written.write("solutions.tex", solutions, private=True)
        if papers:
            _write_class(written, "class.tex", assignment, papers, solutions=False)
            _write_class(written, "class-solutions.tex", assignment, papers, solutions=True)
        if any(exercise.sheet.data for exercise in unnamed):
            _write_data(written, unnamed)
            for paper in papers:
                _write_data(written, assignment.exercises(paper))
    return written


def _write_class(
    written: Folder, name: str, assignment: Assignment, papers: Sequence[Paper], solutions: bool
) -> None:
    """Write one document with every student's own variant in it."""
    counted = with_progress(papers, f"Writing {name}", len(papers))
    everyone = ((paper.student, assignment.exercises(paper)) for paper in counted)
    written.write(name, exam(assignment, everyone, solutions), private=True)


def _write_data(written: Folder, exercises: Sequence[Exercise]) -> None:
    """Write the data file of each problem that has one."""
    for exercise in exercises:
        if exercise.sheet.data:
            written.write(f"data/{data_name(exercise.sheet)}", exercise.sheet.data, private=True)


def _check_same_numbers(folder: Path) -> None:
    """Refuse a folder whose exam an older rule drew: new solutions would not fit its printouts."""
    for path in (folder / "exam.tex", folder / "solutions.tex"):
        if path.is_file() and DEALT.encode() in path.read_bytes():
            return
    if (folder / _SEED_FILE).is_file() and any(folder.glob("*.tex")):
        raise InputError(
            f"An earlier version of hmmteach wrote the exam in {folder}, and this version would "
            "draw other numbers from its seed. Those files have been left as they are, and still "
            "compile. For a new exam, choose another folder with -o."
        )
