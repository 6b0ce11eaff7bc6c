"""The folders that `assign`, `grade` and `exam` wrote, and the students that they name."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from hmmteach.privacy.reasons import Reason
from hmmteach.privacy.students import KnownStudent, students_reason

SHORTEST_SEED = 10  # letters. A shorter one is in many texts by chance.

_PLATFORM = re.compile("^(canvas|moodle):")  # before its own number for a student
_ASSIGNMENT = "assignment.json"
_FOR_POSTING = "class.html"


class _Output(NamedTuple):
    """How to recognise the folder that a command wrote."""

    record: str  # the hidden file that lists what it wrote
    usual_files: list[str]  # which show the folder in a copy that has lost the record


_COMMANDS = {
    "assign": _Output(".assigned.json", [_ASSIGNMENT]),
    "grade": _Output(".graded.json", ["marks.csv", "attention.csv"]),
    "exam": _Output(".examined.json", ["seed.txt", "exam.tex"]),
}
# The hidden files that those commands read again. A copy without them gives other marks.
RECORDS = {".by-hand.json", ".history.json", *(output.record for output in _COMMANDS.values())}


@dataclass(frozen=True)
class ClassFolder:
    """The output of one command. `written` has the files, by their paths from the folder."""

    path: Path
    command: str
    written: frozenset[str]

    def is_for_posting(self, file: Path) -> bool:
        """Is this class.html, the one file that is meant for the whole class?"""
        return self.command == "assign" and file == self.path / _FOR_POSTING

    def made(self, file: Path) -> bool:
        """Did the command write this file, or the LaTeX from which it was compiled?"""
        source = file.with_suffix(".tex") if file.suffix == ".pdf" else file
        return source.relative_to(self.path).as_posix() in self.written

    def private_files(self) -> list[Path]:
        """The private files that the command wrote and that still exist, with any PDFs of them."""
        files = [self.path / name for name in self.written]
        files += [file.with_suffix(".pdf") for file in files if file.suffix == ".tex"]
        return [file for file in files if is_file(file) and not self.is_for_posting(file)]


def is_file(path: Path) -> bool:
    """As `Path.is_file`, which raises an error for a closed folder or for a name too long."""
    return os.path.isfile(path)  # noqa: PTH113


def class_folders_at(path: Path) -> list[ClassFolder]:
    """A `ClassFolder` for each command that wrote into this very folder."""
    found = []
    for command, (record, usual_files) in _COMMANDS.items():
        if is_file(path / record) or all(is_file(path / name) for name in usual_files):
            found.append(ClassFolder(path, command, _names_in(path / record)))
    return found


def _names_in(record: Path) -> frozenset[str]:
    """The files that a command's record lists. A missing or damaged record lists none."""
    with suppress(OSError, msgspec.DecodeError):
        return frozenset(msgspec.json.decode(record.read_bytes(), type=dict[str, Any]))
    return frozenset()


class ClassSecrets:
    """What the assignments and exams in some folders keep secret, to look for in other texts."""

    def __init__(self, folders: Iterable[ClassFolder]) -> None:
        self.seeds: set[str] = set()
        self.students: list[frozenset[KnownStudent]] = []  # of each class
        for folder in folders:
            # A file that cannot be read here is still private, by its place and by its content.
            with suppress(OSError, ValueError, LookupError, TypeError):
                if folder.command == "assign":
                    self._learn(json.loads((folder.path / _ASSIGNMENT).read_bytes()))
                elif folder.command == "exam":
                    self.seeds.add((folder.path / "seed.txt").read_text(encoding="utf-8").strip())

    def _learn(self, assignment: dict[str, Any]) -> None:
        """Take the seed and the students from the content of an assignment.json."""
        self.seeds.add(str(assignment["seed"]))
        students = set()
        for paper in assignment["papers"]:
            student = paper["student"]
            keys = [_PLATFORM.sub("", key) for key in student.get("keys", ())]
            students.add(KnownStudent(student["name"], (student["id"], *keys)))
        if students not in self.students:
            self.students.append(frozenset(students))

    def reason(self, text: str, one_is_enough: bool) -> Reason | None:
        """Why the text is private, if it has a seed or students in it. See `students_reason`."""
        if any(seed in text for seed in self.seeds if len(seed) >= SHORTEST_SEED):
            return Reason("a text with the seed of an assignment or an exam", is_sure=False)
        return students_reason(self.students, text, one_is_enough)
