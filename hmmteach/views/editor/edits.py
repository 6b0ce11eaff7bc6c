"""An editor's undo and redo, and the copy of its draft that outlives the kernel."""

import copy
import hashlib
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from IPython.core.getipython import get_ipython

from hmmteach.browser import IN_BROWSER
from hmmteach.inputs.files import naming
from hmmteach.inputs.safe_write import write_atomically
from hmmteach.views.editor.draft import Draft

FOLDER = ".hmmteach-drafts"
MAX_UNDONE = 500
MAX_RUNS = 20

_made: list[tuple[str, str, str]] = []  # of each editor: its cell's code, that run, and its start


class Edits:
    """A file is named after the draft that its editor started from, then the time, and then its
    cell and notebook. Each run that changes anything leaves one.
    """

    def __init__(self, start: Draft) -> None:
        self.draft = self.start = start
        self.past: deque[Draft] = deque(maxlen=MAX_UNDONE)
        self.future: list[Draft] = []
        self._typing_in: str | None = None
        self._folder, self._prefix = Path.cwd() / FOLDER, _digest(msgspec.json.encode(start))
        name = Path(os.environ.get("JPY_SESSION_NAME", "")).name
        self._cell, self._notebook = _running_cell(Path(name), self._prefix), _digest(name.encode())
        self._suffix = self._cell + self._notebook
        self._path: Path | None = None
        self.name = str(self._folder / f"{self._prefix}-{self._suffix}")
        self._latest = self._newest_file()  # that this editor has read or written
        is_own = self._resume()
        self.resumed = self.draft != start
        self._kept = self.draft if is_own else start
        self.has_earlier_edits = not self.past and self._offer_earlier_edits()

    def _resume(self) -> bool:
        """Go on from this cell's last edits: here, or in the notebook that this is a copy of.
        Failing those, from edits that have lost their cell, as it does when cut and pasted.

        Undo then goes back through what earlier runs were left holding.
        """

        def age(path: Path) -> tuple[int, str | int]:
            timed = path.stem.count("-") == 2
            return timed, path.name if timed else path.stat().st_mtime_ns

        own: list[Path] = []
        with suppress(OSError):
            paths = sorted(self._folder.glob(f"{self._prefix}-*.json"), key=age)
            own = [path for path in paths if self._is_own(path)]
            found = own or [path for path in paths if self._cell and f"-{self._cell}" in path.stem]
            if not found:
                lost = _unclaimed(paths, self._folder.parent)
                lost = [path for path in lost if not self._is_of_a_sibling(path)]
                found = [path for path in lost if path.stem.endswith(self._notebook)] or lost
            for path in found[-MAX_RUNS:]:
                with suppress(msgspec.DecodeError):
                    self.replace(msgspec.json.decode(path.read_bytes(), type=Draft))
        return bool(own)

    def _offer_earlier_edits(self) -> bool:
        """After the cell's model or observations were changed, Undo reaches its last edits."""
        if not self._cell:
            return False
        with suppress(OSError, msgspec.DecodeError):
            own = filter(self._is_own, self._folder.glob("*-*-*.json"))
            if newest := max(own, key=lambda path: path.name.partition("-")[2], default=None):
                earlier = msgspec.json.decode(newest.read_bytes(), type=Draft)
                if earlier != self.start:
                    self.past.append(earlier)
        return bool(self.past)

    def _is_own(self, path: Path) -> bool:
        """The live site does not name its notebooks. So after a zip, only the cell can tell."""
        owner = path.stem.rpartition("-")[2]
        if self._cell and owner.startswith(self._cell):
            return IN_BROWSER or owner in (self._suffix, self._cell + _digest(b""))
        return owner == self._suffix

    def _is_of_a_sibling(self, path: Path) -> bool:
        return bool(self._cell) and f"-{self._cell[:16]}" in path.stem

    @contextmanager
    def changing(self, typing_in: str | None = None) -> Iterator[Draft]:
        """Change a copy, so that a change which fails half way leaves no trace."""
        yield (draft := copy.deepcopy(self.draft))
        self.replace(draft, typing_in)

    def replace(self, draft: Draft, typing_in: str | None = None) -> None:
        """Keystrokes in one box are undone together."""
        if draft == self.draft:
            return
        if typing_in is None or typing_in != self._typing_in:
            self.past.append(self.draft)
        self.draft, self._typing_in, self.future = draft, typing_in, []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.draft)
            self.draft, self._typing_in = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.draft)
            self.draft = self.future.pop()

    @property
    def is_kept(self) -> bool:
        return self.draft == self._kept

    def catch_up(self) -> bool:
        """Take on a newer draft of this very cell, if there is one. Undo brings back this one."""
        newest = self._newest_file()
        if newest is None or (self._latest and newest <= self._latest):
            return False
        with suppress(OSError, msgspec.DecodeError):
            self.replace(msgspec.json.decode(newest.read_bytes(), type=Draft))
            self._latest, self._kept = newest, self.draft
        return self._latest == newest

    def _newest_file(self) -> Path | None:
        if not self._cell:  # then another editor's files cannot be told from ours
            return None
        return max(filter(self._is_own, self._folder.glob(f"{self._prefix}-*.json")), default=None)

    def keep(self) -> None:
        if self.is_kept:
            return
        path = self._folder / f"{self._prefix}-{time.time_ns():020}-{self._suffix}.json"
        with naming(f"Your edits will not outlast this run. They cannot be kept in {FOLDER}"):
            self._folder.mkdir(exist_ok=True)
            write_atomically(path, msgspec.json.encode(self.draft))
            if self._path and self._path != path:
                self._path.unlink(missing_ok=True)
        self._path = self._latest = path
        self._kept = self.draft


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _request() -> dict[str, Any]:
    """The message that has the kernel run this cell."""
    shell = get_ipython()
    in_browser = getattr(getattr(shell, "kernel", None), "_parent_header", None)
    return getattr(shell, "parent_header", None) or in_browser or {}


def _cells(notebook: Path) -> list[tuple[str, str]]:
    """Each saved cell's id and code."""
    with suppress(OSError, msgspec.DecodeError, LookupError, TypeError):
        cells = msgspec.json.decode(notebook.read_bytes())["cells"]
        return [(str(cell["id"]), "".join(cell["source"])) for cell in cells]
    return []


def _running_cell(notebook: Path, start: str) -> str:
    """Names the running cell, and which of its editors with this start is being made."""
    if not (code := (request := _request()).get("content", {}).get("code")):
        return ""
    _made.append(this := (code, request["header"]["msg_id"], start))
    if not (cell := request.get("metadata", {}).get("cellId")):  # an export runs each cell once
        runs = len({run for its_code, run, _ in _made if its_code == code})
        alike = [cell for cell, saved in _cells(notebook) if saved == code]
        cell = alike[:runs][-1] if alike else ""
    return f"{_digest(cell.encode())}{_made.count(this)}_"


def _unclaimed(paths: list[Path], folder: Path) -> list[Path]:
    """The drafts whose cell has gone from its notebook, or whose notebook has gone."""
    owners = {path: path.stem.rpartition("-")[2] for path in paths}
    names = {owner[-16:] for owner in owners.values()}
    claimed = {
        (_digest(cell.encode()), name)
        for notebook in folder.glob("*.ipynb")
        if (name := _digest(notebook.name.encode())) in names
        for cell, _ in _cells(notebook)
    }
    return [path for path, owner in owners.items() if (owner[:16], owner[-16:]) not in claimed]
