"""The things that `grade` tells a person to look at, and how they are grouped for showing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hmmteach.homework.classroom.students import Student
from hmmteach.inputs.listing import with_and


class Notice(NamedTuple):
    """Something for a person to look at. It may be about a student, a file, or both."""

    kind: str  # such as "late" or "duplicate"
    student: Student | None
    file: str
    reason: str  # with a file, this continues a sentence that begins with "The file"

    @property
    def sentence(self) -> str:
        """The reason as a whole sentence."""
        return f"The file {self.reason}" if self.file else self.reason


def group_alike(notices: Sequence[Notice]) -> list[list[Notice]]:
    """Group the notices that say the same of different students or files."""
    groups = defaultdict(list)
    for notice in notices:
        groups[notice.kind, notice.sentence].append(notice)
    return list(groups.values())


def subjects_of(notices: Sequence[Notice], briefly: bool = False) -> list[str]:
    """Name what the notices are about: each file of nobody's, and each student with their files.

    If `briefly`, a student's files are named only where there are several.
    """
    files: dict[Student, list[str]] = defaultdict(list)
    subjects = []
    for notice in notices:
        if notice.student:
            files[notice.student].append(notice.file)
        elif notice.file:
            subjects.append(notice.file)
    for student, names in files.items():
        if not any(names) or (briefly and len(names) == 1):
            subjects.append(str(student))
        else:
            subjects.append(f"{student}, {with_and(names)}")
    return subjects
