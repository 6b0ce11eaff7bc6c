"""An assignment: a problem set, and the variants that each student was given."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.file_names import file_stem
from hmmteach.homework.classroom.students import Student
from hmmteach.homework.problems.answers import FORMAT, PAGE_ENDING, Owner, Worksheet, fingerprint
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.problemset import ProblemSet, parse_problems
from hmmteach.homework.problems.variant import Variant
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import SHEET_FORMAT
from hmmteach.inputs.files import PathLike, naming, parse_toml, read_text
from hmmteach.notation import get_notation

FILE = "assignment.json"
MAX_BYTES = 500_000_000


class Paper(msgspec.Struct, frozen=True):
    """What one student was set: a variant of each problem."""

    student: Student
    stem: str  # the name of their files, without an ending
    code: str  # a fingerprint of only what they can see, so that it says nothing of the seed
    variants: list[Variant]


class AssignmentRecord(msgspec.Struct, kw_only=True):
    """The content of assignment.json, the lecturer's private file."""

    format: int  # the format of its sheets, which a student who joins later gets too
    name: str
    seed: str
    problems: str  # the TOML, as it was when the worksheets were made
    papers: list[Paper]
    notation: dict[str, Any] = {}  # the settings of a notation to show in place of the set's own
    written_in: dict[str, Any] = {}  # the settings of the set's own notation, if a file gave them
    source: str = ""  # the path of the problem set's file, from the assignment's folder


class Assignment:
    """A problem set as it was handed out to a class.

    Attributes
    ----------
    questions
        Every question of the set, by its label, such as "Q2b".
    worth
        The marks that each question carries, by its label.
    out_of
        The sum of those marks.
    """

    def __init__(self, record: AssignmentRecord) -> None:
        self.record = record
        self.name = record.name
        self.papers = record.papers
        self.problems: ProblemSet = parse_problems(
            record.problems, record.name, record.notation, written_in=_written_in(record)
        )
        self.notation = get_notation(self.problems.notation or "koski")
        self.questions: dict[str, Question] = {}
        for index, problem in enumerate(self.problems.problem):
            problem.sheet_format = record.format
            for part, question in problem.parts.items():
                self.questions[label(index, part)] = question
        self.worth = {name: question.marks for name, question in self.questions.items()}
        self.out_of = sum(self.worth.values())
        self._last_exercises: dict[str, Exercise] = {}  # by the problem's id

    def exercises(self, paper: Paper) -> list[Exercise]:
        """Each problem with this student's numbers."""
        for problem, variant in zip(self.problems.problem, paper.variants, strict=True):
            # The last one is used again, so a problem that is the same for all is worked once.
            last = self._last_exercises.get(problem.id)
            if last is None or last.variant != variant:
                self._last_exercises[problem.id] = Exercise(problem, variant)
        return list(self._last_exercises.values())

    @cached_property
    def varies(self) -> bool:
        """Can two students have different numbers?"""
        return any(Dealer(problem).varies for problem in self.problems.problem)

    @property
    def answer_keys(self) -> dict[str, list[Any]]:
        """By label, the right formula or choice that the lecturer wrote, and so can correct."""
        return {
            name: [getattr(question, "equals", None), getattr(question, "right", None)]
            for name, question in self.questions.items()
        }

    @cached_property
    def key_fingerprints(self) -> dict[str, str]:
        """The fingerprint of each of the `answer_keys`."""
        return {name: fingerprint(key) for name, key in self.answer_keys.items()}

    def worksheet(self, paper: Paper) -> Worksheet:
        """All that the student is shown. It has no answers in it."""
        return Worksheet(
            format=FORMAT,
            owner=Owner(self.name, paper.student.id, paper.code),
            file=paper.stem + PAGE_ENDING,
            title=self.problems.title,
            text=self.problems.text,
            student=paper.student.name,
            sheets=[exercise.sheet for exercise in self.exercises(paper)],
            notation=self.notation.settings,
        )

    def encoded(self) -> bytes:
        """The content of assignment.json."""
        return msgspec.json.encode(self.record)


def notation_named_in(problems: str) -> str:
    """What the top of a problem set gives as its notation, in lower case."""
    keys = {key.lower(): value for key, value in parse_toml(problems).items()}
    return str(keys.get("notation", "")).lower()


def _written_in(record: AssignmentRecord) -> dict[str, Any]:
    """The settings of the notation that the set was written in, unless the set's text has them."""
    if record.format != 1:
        return record.written_in
    # In format 1, a set was read in the notation that was shown, unless it named a book itself.
    named = notation_named_in(record.problems)
    if not named or named.endswith(".toml"):
        return record.notation
    return {}


def label(index: int, part: str = "") -> str:
    """The name of a problem or of one part: (0, "") gives "Q1", and (1, "b") gives "Q2b"."""
    return f"Q{index + 1}{part}"


def load_assignment(folder: PathLike) -> Assignment:
    """Read the assignment in a folder that `assign` made. The path of its file will also do."""
    path = Path(folder) if Path(folder).is_file() else Path(folder, FILE)
    if not path.exists():
        raise InputError(f"{folder} holds no {FILE}. Give the folder that `hmmteach assign` made.")
    if path.suffix.lower() != ".json":
        raise _not_an_assignment(path)
    text = read_text(path, MAX_BYTES)
    try:
        record = msgspec.json.decode(text, type=AssignmentRecord)
    except (msgspec.DecodeError, RecursionError) as error:
        if path.name != FILE:
            raise _not_an_assignment(path) from None
        raise InputError(f"{path}: it is damaged, or needs a newer hmmteach ({error}).") from None
    with naming(path):
        if not 1 <= record.format <= SHEET_FORMAT:
            raise InputError(f"it has format {record.format}, which needs a newer hmmteach.")
        return Assignment(record)


def _not_an_assignment(path: Path) -> InputError:
    """The error for a file, such as hw1.toml, that was given in place of the folder hw1."""
    advice = "Give the folder that `hmmteach assign` made"
    folder = path.with_name(file_stem(path.stem))
    if (folder / FILE).is_file():
        advice += f", such as {folder}"
    return InputError(f"{path} is a file, and not an assignment's folder. {advice}.")
