"""Changing several files together, so that old ones and new ones are never seen side by side.

Every new file is first written in full into a hidden folder, so a full disk changes nothing. The
rest is renaming, in three stages:

1. The old files leave. Windows refuses to rename a file that Excel has open, which shows here.
2. The files that must never be absent are replaced, each in one step.
3. The new files arrive.

An error or Ctrl+C undoes the renames. A program that is killed leaves some of the old files or
some of the new ones, and its hidden folder, which the next swap of that job deletes.
"""

import itertools
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.inputs.files import naming


class _Move(NamedTuple):
    """One renaming of a file."""

    source: Path
    target: Path
    file: Path  # the one of the two that is not hidden, to name in a message
    backup: Path | None = None  # a copy of what the move replaces


class Swap:
    """Changes to the files of a folder, none of which is made before `commit`.

    Parameters
    ----------
    folder : Path
        Where the files are.
    job : str
        A word that names the hidden folder.
    """

    def __init__(self, folder: Path, job: str) -> None:
        self._folder = folder
        self._job = job
        self._leaving: list[_Move] = []
        self._replacing: list[_Move] = []
        self._arriving: list[_Move] = []
        self._scratch: dict[Path, Path] = {}  # the hidden folders, by the folder that holds each
        self._made: list[Path] = []  # folders that were not there before
        self._numbers = itertools.count()

    def draft(self, path: Path, data: bytes, private: bool = False) -> Path:
        """Write what is to become `path` under a hidden name, and give that name."""
        with naming(path):
            draft = self._hidden_name(path)
            create(draft, data, private)
        return draft

    def remove(self, path: Path) -> None:
        """Delete a file in the first stage."""
        with naming(path):
            self._leaving.append(_Move(path, self._hidden_name(path), path))

    def rename(self, path: Path, other: Path) -> None:
        """Give a file another name in the first stage."""
        self._leaving.append(_Move(path, other, path))

    def replace(self, path: Path, draft: Path) -> None:
        """Put a draft in place in the second stage."""
        self._replacing.append(self._move_over(path, draft))

    def add(self, path: Path, draft: Path) -> None:
        """Put a draft in place in the third stage, under a name that is free by then."""
        with naming(path):
            self._make_folder(path.parent)
        self._arriving.append(_Move(draft, path, path))

    def commit(self, record: Path, during: bytes, after: bytes) -> None:
        """Make every change, or none.

        Parameters
        ----------
        record : Path
            A private file that describes the others.
        during, after : bytes
            What it holds from before the first change, and from after the last.
        """
        # The first and the last move replace the record. Undoing the last restores `during`.
        first = self._move_over(record, self.draft(record, during, private=True))
        backup = self.draft(record, during, private=True)
        last = _Move(self.draft(record, after, private=True), record, record, backup)
        begun: list[_Move] = []
        try:
            for move in [first, *self._leaving, *self._replacing, *self._arriving, last]:
                begun.append(move)  # beforehand, since Ctrl+C may come between the two lines
                _carry_out(move)
        except BaseException:
            # If undoing fails too, the files are as a kill would have left them.
            with suppress(OSError):
                for move in reversed(begun):
                    _undo(move)
            raise

    def close(self) -> None:
        """Delete the drafts, the old files, and any new folder that has stayed empty."""
        for scratch in self._scratch.values():
            shutil.rmtree(scratch, ignore_errors=True)
        for folder in reversed(self._made):
            with suppress(OSError):
                folder.rmdir()

    def _move_over(self, path: Path, draft: Path) -> _Move:
        """The move that puts a draft in a file's place, with a backup so that it can be undone."""
        if not path.is_file():
            return _Move(draft, path, path)
        with naming(path):
            backup = self.draft(path, path.read_bytes(), private=True)
            shutil.copymode(path, backup)
        return _Move(draft, path, path, backup)

    def _hidden_name(self, path: Path) -> Path:
        """A new name in a hidden folder, from which a file can be renamed to `path`."""
        # A file cannot be renamed onto another drive, so one from elsewhere is drafted there.
        folder = self._folder if path.is_relative_to(self._folder) else path.parent
        if folder not in self._scratch:
            self._make_folder(folder)
            for left_behind in folder.glob(f".{self._job}-*.tmp"):
                shutil.rmtree(left_behind, ignore_errors=True)
            self._scratch[folder] = folder / f".{self._job}-{uuid.uuid4().hex[:8]}.tmp"
            self._scratch[folder].mkdir()
        return self._scratch[folder] / str(next(self._numbers))

    def _make_folder(self, folder: Path) -> None:
        """Make a folder and its parents, and remember which of them are new."""
        if not folder.is_dir():
            self._make_folder(folder.parent)
            self._made.append(folder)
            folder.mkdir(exist_ok=True)


def create(path: Path, data: bytes, private: bool) -> None:
    """Write a new file. A `private` one can be read by its owner alone, from its first byte."""
    mode = 0o600 if private else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)


def _carry_out(move: _Move) -> None:
    try:
        move.source.replace(move.target)
    except PermissionError:
        raise InputError(
            f"{move.file} is open in another program or is read-only, so nothing was changed: "
            "close it, and run the command again."
        ) from None
    except OSError as error:
        raise InputError(f"{move.file}: {error.strerror or error}.") from None


def _undo(move: _Move) -> None:
    if move.source.exists() or not move.target.exists():  # it was never made
        return
    if move.backup:
        move.backup.replace(move.target)
    else:
        move.target.replace(move.source)
