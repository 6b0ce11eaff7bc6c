"""Making an assignment from a problem set and a roster, or adding to one that exists."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import (
    Assignment,
    AssignmentRecord,
    Paper,
    notation_named_in,
)
from hmmteach.homework.classroom.corrections import (
    check_solvable,
    forbidden_change,
    what_is_asked,
    wording,
)
from hmmteach.homework.classroom.file_names import file_stem, unused_stem
from hmmteach.homework.classroom.parallel import map_in_parallel
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.classroom.students import Student, alias_kind, comparable_id
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.problemset import MAX_BYTES, load_problems
from hmmteach.homework.problems.variant import Variant
from hmmteach.homework.questions.sheet import SHEET_FORMAT
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.notation import NotationLike, get_notation
from hmmteach.progress import with_progress


def assign(
    path: PathLike,
    students: Sequence[Student],
    seed: str | None = None,
    earlier: Assignment | None = None,
    notation: NotationLike = None,
    folder: PathLike = ".",
) -> Assignment:
    """Deal each student their variants, which depend on nothing but the seed and their id.

    Parameters
    ----------
    path
        The problem set's file.
    students
        The class.
    seed
        By default the earlier assignment's, or else a random one.
    earlier
        An assignment that gains the new students, and any corrections. Its worksheets may be out,
        so a change that the answers typed into them would not fit is refused.
    notation
        One to show in place of the set's own.
    folder
        Where the assignment will be kept. Nothing is written here.
    """
    record = _record_without_papers(path, seed, earlier, notation, folder)
    new_students = students
    if earlier:
        record.papers, new_students = _merge_roster(earlier.papers, students)
    with naming(path):
        assignment = Assignment(record)
        if earlier:
            _check_only_corrected(earlier, assignment)
        _deal_papers(assignment, new_students)
        if not earlier:
            check_solvable(assignment)
    return assignment


def _record_without_papers(
    path: PathLike,
    seed: str | None,
    earlier: Assignment | None,
    notation: NotationLike,
    folder: PathLike,
) -> AssignmentRecord:
    """Read the problem set, and settle the assignment's name, seed and notation."""
    text = read_text(path, MAX_BYTES)
    problems = load_problems(path)
    if seed is None:
        seed = earlier.record.seed if earlier else secrets.token_hex(8)
    record = AssignmentRecord(
        format=earlier.record.format if earlier else SHEET_FORMAT,
        name=earlier.name if earlier else file_stem(Path(path).stem),
        seed=seed,
        problems=text,
        papers=[],
        notation=_notation_to_show(notation, earlier),
        source=_path_from(folder, path),
    )
    if notation_named_in(text).endswith(".toml"):  # that file may be gone by the time of marking
        record.written_in = get_notation(problems.notation).settings
    return record


def _notation_to_show(notation: NotationLike, earlier: Assignment | None) -> dict[str, Any]:
    """The settings to record. The earlier ones stay, unless other letters are asked for."""
    if not notation:
        return earlier.record.notation if earlier else {}
    wanted = get_notation(notation)
    if earlier and wanted.letters == earlier.notation.letters:
        return earlier.record.notation
    return wanted.settings


def _path_from(folder: PathLike, path: PathLike) -> str:
    """The path relative to the folder, so that the two can be moved together."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on Windows there is no way from one drive to another
        return str(Path(path).absolute())


def _check_only_corrected(earlier: Assignment, assignment: Assignment) -> None:
    """Refuse a change that could cost a right answer its marks."""
    change = forbidden_change(earlier, assignment)
    if change:
        raise InputError(
            f"{change} has changed, and the worksheets may have been handed out. You can still "
            "correct a question's wording or its key (one at a time), its marks, hints and "
            "solution, and widen its tolerance. Undo the change, or "
            "choose another folder with -o."
        )


def _deal_papers(assignment: Assignment, students: Sequence[Student]) -> None:
    """Add a paper to the assignment for each of these students."""
    dealers = [Dealer(problem) for problem in assignment.problems.problem]
    # A paper's code is made only from what its student sees, so it gives away no seed or key.
    visible = [what_is_asked(assignment), wording(assignment)]
    taken_stems = {paper.stem.casefold() for paper in assignment.papers}

    def deal(student: Student) -> tuple[Student, list[Variant]]:
        own_seed = f"{assignment.record.seed}/{comparable_id(student.id)}"
        return student, [dealer.deal(own_seed).variant for dealer in dealers]

    dealt = map_in_parallel(deal, students, slow_items=len(students))
    for student, variants in with_progress(dealt, "Dealing variants", len(students)):
        code = fingerprint([assignment.name, comparable_id(student.id), visible, variants])
        stem = unused_stem(f"{assignment.name}-{file_stem(student.id)}", taken_stems)
        taken_stems.add(stem.casefold())
        assignment.papers.append(Paper(student, stem, code, variants))


def _merge_roster(
    papers: list[Paper], roster: Sequence[Student]
) -> tuple[list[Paper], list[Student]]:
    """Match a later roster with the students who have a paper already.

    Gives those papers, with any ids and names that the roster adds, and the students who are new.
    """
    roll = Roll(paper.student for paper in papers)
    linked = roll.link(dict(enumerate(roster)))
    already_linked = set(linked.values())
    updated: dict[Student, Student] = {}
    new_students = []
    for row, listed in enumerate(roster):
        known = linked.get(row)
        if known is None:
            lookalike = _could_be(listed, roll, already_linked)
            if lookalike:
                raise _unclear_who(listed, lookalike)
            new_students.append(listed)
        elif known in updated:  # two rows of the roster match the same paper
            raise _unclear_who(listed, known)
        else:
            name = listed.name if listed.has_name else known.name
            aliases = tuple(dict.fromkeys(known.aliases + listed.aliases))
            updated[known] = Student(known.id, name, aliases)
    updated_papers = [
        msgspec.structs.replace(paper, student=updated.get(paper.student, paper.student))
        for paper in papers
    ]
    return updated_papers, new_students


def _could_be(listed: Student, roll: Roll, already_linked: set[Student]) -> Student | None:
    """A student with a paper who may be this seemingly new one, by their name or by their id."""
    kind = alias_kind(listed.aliases[0]) if listed.aliases else ""
    for namesake in roll.with_name(listed.name) - already_linked:
        # Only another alias of the same kind shows a namesake to be another person. Moodle's
        # numbers do not, since they change with each assignment.
        if kind == "moodle" or kind not in roll.alias_kinds(namesake):
            return namesake
    return roll.by_id.get(comparable_id(listed.id))


def _unclear_who(listed: Student, known: Student) -> InputError:
    return InputError(
        f"It is not clear whether {listed} is {known}, who has a worksheet. Give the "
        "roster a column with the ids of the first one, or list only the new students."
    )
