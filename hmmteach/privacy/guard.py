"""The one rule for what is private.

A file is private if marking wrote it, if what is in it is private, or if it lies among such files.
What is in it is judged without its name, so a copy or a link is as private as the original.
"""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO

from hmmteach.errors import InputError
from hmmteach.privacy.classes import RECORDS, ClassFolder, ClassSecrets, class_folders_at
from hmmteach.privacy.reasons import Reason
from hmmteach.privacy.sets import set_reason
from hmmteach.privacy.signs import sign_reason
from hmmteach.privacy.tables import table_reason
from hmmteach.privacy.texts import MAX_BYTES, is_binary, texts_in

_SUBMISSIONS = re.compile(r"(.*[-_ ])?submissions|.*_assignsubmission_.*", re.IGNORECASE)
_TELLING_WORDS = {"roster", "gradebook", "grades", "marks", "solutions", "submissions", "feedback"}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif")  # such as histone-marks.png
_HANDED_IN = Reason("a file that a student handed in", is_sure=False)


class Guard:
    """Says why a file or a text is private.

    Parameters
    ----------
    homes
        The folders in which the person works. Assignments are looked for in these, to a depth of
        two folders. A file is not private merely because it shares its home with an assignment.
    allowed
        Files and folders that the person has looked at, and has named with `--allow`.
    above
        Other folders that may hold assignments, whose students and seeds are also looked for.
    """

    def __init__(
        self, homes: Iterable[Path], allowed: Iterable[Path] = (), above: Iterable[Path] = ()
    ) -> None:
        self._homes = {home.resolve() for home in homes}
        self._allowed = [path.resolve() for path in allowed]
        self._above = set(above)
        self._class_folders_at = cache(class_folders_at)

    def is_allowed(self, path: Path) -> bool:
        """Has the person named this file, or a folder that it is in, with --allow?"""
        return any(place.is_relative_to(one) for place in _places(path) for one in self._allowed)

    def has_assignment(self) -> bool:
        """Is there an assignment, an exam or a folder of marks nearby, as a teacher would have?"""
        return bool(self._nearby_class_folders)

    def reason(self, path: Path, data: bytes | None = None) -> Reason | None:
        """Why a file is private, or None.

        Parameters
        ----------
        path
            Where the file is.
        data
            What would leave, if that is not the file as it is.
        """
        file = path.open("rb") if data is None else io.BytesIO(data)
        with file:
            reason = _surest([self._by_content(file, path.name), self.reason_by_place(path)])
            if reason:
                return reason
            file.seek(0)
            return self._by_original(path) or _by_name(path, file.read(MAX_BYTES))

    def reason_in_text(self, text: str, name: str = "", is_output: bool = False) -> Reason | None:
        """Why a text is private, or None.

        Parameters
        ----------
        text
            Any text.
        name
            That of its file, if it has one.
        is_output
            Whether a cell showed it. A person may write of a student's namesake, but a program
            that shows a student's name has probably read it in a private file.
        """
        text = text[:MAX_BYTES]
        return (
            sign_reason(text)
            or set_reason(text, name)
            or table_reason(text)
            or self._secrets.reason(text, one_is_enough=is_output)
        )

    def reasons_inside(self, archive: Path) -> list[Reason]:
        """Why each private file in an archive is private. `reason` gives only one of these."""
        with archive.open("rb") as file:
            return [reason for _, reason in self._reasons_in(file, archive.name)]

    def reason_by_place(self, path: Path) -> Reason | None:
        """Why a file is private whatever is in it, or None."""
        reasons: list[Reason | None] = []
        for place in _places(path):
            if place.name in RECORDS:
                reasons.append(Reason("a record that belongs with an assignment or an exam"))
            for parent in place.parents:
                for folder in self._class_folders_at(parent):
                    reasons.append(self._by_class_folder(folder, place))
                # A person's whole work may lie under a folder that happens to have such a name.
                is_above_a_home = any(parent in home.parents for home in self._homes)
                if _SUBMISSIONS.fullmatch(parent.name) and not is_above_a_home:
                    reasons.append(_HANDED_IN)
        return _surest(reasons)

    def _by_class_folder(self, folder: ClassFolder, file: Path) -> Reason | None:
        """Why a file inside a folder that `assign`, `grade` or `exam` wrote is private, or None."""
        command = f"`hmmteach {folder.command}`"
        if folder.is_for_posting(file):
            return None
        if folder.made(file):
            return Reason(f"a private file from {command}")
        if any(home.is_relative_to(folder.path) for home in self._homes):
            return None  # the person works in that folder, so the file may be anything of theirs
        return Reason(f"private, since {command} wrote its folder", is_sure=False)

    def _by_content(self, file: IO[bytes], name: str) -> Reason | None:
        """The first sure reason in what the file contains, or else the first doubtful one."""
        doubt = None
        for inner_name, reason in self._reasons_in(file, name):
            if inner_name != name:
                what = f"an archive that holds {reason.what}"
                reason = Reason(what, reason.is_sure, is_of_an_archive=True)
            if reason.is_sure:
                return reason
            doubt = doubt or reason
        return doubt

    def _reasons_in(self, file: IO[bytes], name: str) -> Iterator[tuple[str, Reason]]:
        """Each reason, after the name of the file that it is about, which may be in an archive."""
        try:
            for inner_name, text in texts_in(file, name):
                if reason := self.reason_in_text(text, inner_name):
                    yield inner_name, reason
                is_in_an_archive = inner_name != name
                if is_in_an_archive and (reason := _by_name_in_an_archive(inner_name, text)):
                    yield inner_name, reason
        except InputError:
            yield name, Reason("private, and cannot be opened to find out", is_sure=False)

    def _by_original(self, path: Path) -> Reason | None:
        """A reason, if the file is an exact copy of a private file nearby.

        This catches what has no sign in it, such as a compiled exam, or a seed that a person chose.
        """
        for original in self._private_by_size.get(path.stat().st_size, ()):
            if path.read_bytes() == original.read_bytes():
                return Reason(f"a copy of {shown(original)}", is_sure=False)
        return None

    @cached_property
    def _nearby_class_folders(self) -> list[ClassFolder]:
        """The class folders up to two levels below a home, or one level below a folder `above`."""
        folders = set(self._homes)
        for home in self._homes:
            folders.update(home.glob("[!.]*/"), home.glob("[!.]*/[!.]*/"))
        for folder in self._above:
            folders.update([folder], folder.glob("[!.]*/"))
        return [found for folder in sorted(folders) for found in self._class_folders_at(folder)]

    @cached_property
    def _secrets(self) -> ClassSecrets:
        return ClassSecrets(self._nearby_class_folders)

    @cached_property
    def _private_by_size(self) -> dict[int, list[Path]]:
        """The private files nearby, by their size in bytes, for finding copies quickly."""
        by_size = defaultdict(list)
        for folder in self._nearby_class_folders:
            for file in folder.private_files():
                if os.access(file, os.R_OK):
                    by_size[file.stat().st_size].append(file)
        return by_size


def shown(path: Path) -> str:
    """A path as the person would type it."""
    is_below = path.is_absolute() and path.is_relative_to(Path.cwd())
    return str(path.relative_to(Path.cwd()) if is_below else path)


def _places(path: Path) -> list[Path]:
    """Where a file is, and where it leads if it is a link."""
    return list(dict.fromkeys([path.parent.resolve() / path.name, path.resolve()]))


def _surest(reasons: Iterable[Reason | None]) -> Reason | None:
    """The first sure reason, or else the first doubtful one, or else None."""
    return max(filter(None, reasons), key=lambda reason: reason.is_sure, default=None)


def _by_name_in_an_archive(name: str, text: str) -> Reason | None:
    """Why a file in an archive is private, to judge by its name and its folders, or None."""
    path = PureWindowsPath(name)  # which takes either kind of slash
    if any(_SUBMISSIONS.fullmatch(parent.name) for parent in path.parents):
        return _HANDED_IN
    if reason := _by_name(path, text.encode(errors="replace")):
        return Reason(f"a file that is {reason.what}", reason.is_sure)
    return None


def _by_name(path: PurePath, start: bytes) -> Reason | None:
    """A reason, if a file that cannot be read as text has a name such as grades.pdf.

    `start` is the file's first bytes.
    """
    if not is_binary(start) or path.suffix.lower() in _PICTURES:
        return None
    if _TELLING_WORDS.isdisjoint(re.findall("[a-z]+", path.stem.lower())):
        return None
    return Reason("private, to judge by its name", is_sure=False)
