"""Whose each file is, as far as the files themselves and the platform show.

Three people can be connected with a file, and they are usually the same:

    sender   who handed it in, according to the name that Canvas or Moodle gave the file
    author   whose worksheet it answers, according to its content
    owner    the student for whom it counts
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment, Paper
from hmmteach.homework.classroom.phrases import some_of
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.classroom.students import Student
from hmmteach.homework.classroom.submissions import Sender, Submission
from hmmteach.inputs.delimited import tidy
from hmmteach.inputs.headers import squashed

# What a worksheet and a computer add to a file's name, as in "hw1-1001-answers (2)".
_ADDED_TO_A_NAME = re.compile(r"(-answers)?( ?\(\d+\)| - copy| copy)?$")


class FileIdentity(msgspec.Struct, frozen=True):
    """What a later run recognises a file by, in whichever zip or folder it then is."""

    name: str
    content: str  # a fingerprint
    sender: str  # a student's id, if the platform or a folder's name gives one

    @property
    def short_name(self) -> str:
        """The name without its folders."""
        return tidy(PurePosixPath(self.name).name)

    def is_same(self, other: "FileIdentity") -> bool:
        """Do the two have the same content, and not two different senders?"""
        if self.sender and other.sender and self.sender != other.sender:
            return False
        return self.content == other.content


class ArrivedFiles:
    """The files of one run, before any person's decision about them.

    Attributes
    ----------
    from_platform
        The files that came through Canvas or Moodle.
    owners
        The owner of each file whose owner is beyond doubt.
    identities
        How a later run will recognise each file.
    """

    def __init__(self, assignment: Assignment, roll: Roll, files: Iterable[Submission]) -> None:
        self.assignment = assignment
        self.roll = roll
        self.files = list(files)
        self._paper_by_code = {paper.code: paper for paper in assignment.papers}
        self._student_by_stem = {p.stem.casefold(): p.student for p in assignment.papers}

        self._senders = {file: file.sender for file in self.files if file.sender}
        self._people = {
            sender.alias: Student(sender.alias, sender.name, (sender.alias,))
            for sender in self._senders.values()
        }
        # One name is enough here, since the worksheet inside the file must agree with it.
        self._student_by_alias = roll.link(self._people, fewest_names=1)
        self.from_platform = {file for file in self._senders if self._is_from_platform(file)}
        self.identities = {file: self._identity(file) for file in self.files}
        self.owners = self._find_owners()

        self._by_name: dict[str, list[Submission]] = defaultdict(list)
        self._by_short_name: dict[str, list[Submission]] = defaultdict(list)
        for file in self.files:
            self._by_name[tidy(file.name)].append(file)
            self._by_short_name[self.identities[file].short_name].append(file)

    def author(self, file: Submission) -> Student | None:
        """The student from whose worksheet the file says that it came."""
        if file.answers is None or file.answers.worksheet is None:
            return None
        paper = self.paper_answered(file)
        return paper.student if paper else self.roll.find(file.answers.worksheet.student)

    def paper_answered(self, file: Submission) -> Paper | None:
        """The paper that the file answers, if that is one of this assignment's."""
        if file.answers is None or file.answers.worksheet is None:
            return None
        return self._paper_by_code.get(file.answers.worksheet.code)

    def possible_owners(self, file: Submission) -> set[Student]:
        """The file's owner or, where that is in doubt, everyone whose file it may be."""
        student = self.owners.get(file) or self.author(file)
        if student:
            return {student}
        return self.roll.with_name(file.sender.name) if file.sender else set()

    def files_called(self, name: str) -> list[Submission]:
        """The files with this whole name or, if there are none, with this name in some folder."""
        return self._by_name.get(name) or self._by_short_name.get(name, [])

    def only_file_called(self, name: str) -> Submission:
        """The file that a person has named. It is an error unless that is one file with answers."""
        found = self.files_called(name)
        if not found:
            raise InputError(
                f"no file among the submissions is called {name!r}. Copy the file's name from "
                "attention.csv. If this is the end of a comment, put quotes around the comment."
            )
        if any(file.answers != found[0].answers for file in found):
            places = some_of([f"{file.name} in {file.source}" for file in found])
            raise InputError(
                f"{len(found)} different files are called {name!r}: {places}. "
                "Give the name with its folder, or rename one of them."
            )
        if found[0].answers is None:
            raise InputError(
                f"the file {name!r} {found[0].trouble} Take its name out of the row, and give the "
                "marks yourself."
            )
        return found[0]

    def _is_from_platform(self, file: Submission) -> bool:
        """Did a platform name the file? hw1_2027_11_ada.json only looks like a name of Canvas's."""
        sender = self._senders[file]
        if not sender.alias.startswith("canvas"):
            return True
        if self.roll.with_name(sender.name) or sender.alias in self.roll.strangers:
            return True
        if not self._could_be_canvas_name(sender):
            # The name is odd, so the number must be that of the worksheet's own student.
            student = self._student_by_alias.get(sender.alias)
            return student is not None and student == self.author(file)
        # The sender is unknown, so it depends on whether the file is part of a download.
        return file.source.lower().endswith(".zip") or any(
            other.source == file.source and other_sender.alias in self._student_by_alias
            for other, other_sender in self._senders.items()
        )

    def _could_be_canvas_name(self, sender: Sender) -> bool:
        """Could Canvas have written this as a person's name? It writes "lovelaceada"."""
        is_the_assignments = squashed(sender.name) == squashed(self.assignment.name)
        return not is_the_assignments and not re.search(r"[\d\s.]", sender.name)

    def _identity(self, file: Submission) -> FileIdentity:
        """What a later run recognises the file by. Only a platform or a folder gives a sender."""
        if file in self.from_platform:
            student = self._student_by_alias.get(self._senders[file].alias)
        else:
            student = self._student_of_folder(file)
        return FileIdentity(file.name, file.content, student.id if student else "")

    def _find_owners(self) -> dict[Submission, Student]:
        """The platform's word comes first, then a folder's or the file's name, then its content."""
        student_by_alias = self._student_by_alias | self._identify_anonymous_senders()
        owners = {}
        for file in self.files:
            if file in self.from_platform:
                owner = student_by_alias.get(self._senders[file].alias)
            else:
                owner = (
                    self._student_of_folder(file)
                    or self._student_of_name(file)
                    or self.author(file)
                )
            if owner:
                owners[file] = owner
        return owners

    def _identify_anonymous_senders(self) -> dict[str, Student]:
        """Take an anonymous sender to be the author of their files, and give them by alias.

        All the sender's files must have the same author, and no other anonymous sender's may.
        """
        name_counts = Counter(person.name for person in self._people.values())
        authors: dict[str, set[Student]] = defaultdict(set)  # by the sender's alias
        for file in self.from_platform:
            sender = self._senders[file]
            if sender.alias in self._student_by_alias:
                continue
            author = self.author(file)
            if author and self._is_anonymous(sender, name_counts):
                authors[sender.alias].add(author)

        sender_counts: Counter[Student] = Counter()  # how many sent files of each author's
        for students in authors.values():
            sender_counts.update(students)
        identified = {}
        for alias, (author, *other_authors) in authors.items():
            if not other_authors and sender_counts[author] == 1:
                identified[alias] = author
        return identified

    def _is_anonymous(self, sender: Sender, name_counts: Counter[str]) -> bool:
        """Is the sender's name hidden? `name_counts` says how many senders have each name."""
        if not sender.name:
            return True
        # An anonymous download from Moodle in another language gives everyone the same name.
        is_shared = name_counts[sender.name] > 1
        return (
            sender.alias.startswith("moodle") and is_shared and not self.roll.with_name(sender.name)
        )

    def _student_of_folder(self, file: Submission) -> Student | None:
        """The student after whom one of the file's folders is named, the outermost first."""
        for folder in PurePosixPath(file.name).parts[:-1]:
            student = self.roll.find(folder)
            if student:
                return student
        return None

    def _student_of_name(self, file: Submission) -> Student | None:
        """The student after whom, or after whose worksheet, the file is named."""
        stem = _ADDED_TO_A_NAME.sub("", PurePosixPath(file.name).stem.casefold())
        return self._student_by_stem.get(stem) or self.roll.find(stem)
