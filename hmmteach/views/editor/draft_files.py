"""The files in which an editor's draft outlives the kernel.

A file's name is START-TIME-OWNER.json, and each run of an editor that changes anything leaves one.

- START is a digest of the draft that the editor started from.
- TIME is when the file was written. Files from early releases have no such part.
- OWNER is the editor's cell and then its notebook. The cell is a digest of its id, a count that
  tells the editors of one cell apart, and "_"; outside a notebook it is empty. The notebook is a
  digest of its file's name, which on the live site is not known, and so is taken to be "".
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from IPython.core.getipython import get_ipython

from hmmteach.browser import IN_BROWSER
from hmmteach.course import HIDDEN_WORK
from hmmteach.inputs.files import naming
from hmmteach.inputs.safe_write import write_atomically
from hmmteach.views.editor.draft import Draft

_DIGEST_LENGTH = 16


class _MadeEditor(NamedTuple):
    """Where and when an editor was made."""

    code: str  # of its cell
    run: str  # the id of the message that ran the cell
    start: str  # the digest of its first draft


_made: list[_MadeEditor] = []  # every editor that this kernel has made


class DraftFiles:
    """Finds and writes the files of the editor that the running cell is making."""

    def __init__(self, start: Draft) -> None:
        notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).name
        self._folder = Path.cwd() / HIDDEN_WORK
        self._start = _digest(msgspec.json.encode(start))
        self._cell = _running_cell(Path(notebook), self._start)
        self._notebook = _digest(notebook.encode())
        self._owner = self._cell + self._notebook
        self._last_written: Path | None = None
        # The page keeps its journal of typing under this name. No file has it.
        self.name = str(self._folder / f"{self._start}-{self._owner}")

    def to_resume(self) -> list[Path]:
        """The files that this editor should go on from, the oldest first.

        They are its own, if it has any. Next best are those of the same cell in another notebook,
        of which this one is then a copy. Last come files that have lost their cell, as happens
        when a cell is cut and pasted.
        """
        paths = sorted(self._folder.glob(f"{self._start}-*.json"), key=_age)
        if own := [path for path in paths if self.is_own(path)]:
            return own
        if self._cell and (copied := [path for path in paths if f"-{self._cell}" in path.stem]):
            return copied
        lost = _unclaimed(paths, self._folder.parent)
        lost = [path for path in lost if not self._is_of_this_cell(path)]
        lost_in_this_notebook = [path for path in lost if path.stem.endswith(self._notebook)]
        return lost_in_this_notebook or lost

    def newest(self) -> Path | None:
        """The newest file of this editor, which may have been written from another tab."""
        if not self._cell:  # then another editor's files cannot be told from ours
            return None
        return max(filter(self.is_own, self._folder.glob(f"{self._start}-*.json")), default=None)

    def newest_from_any_start(self) -> Path | None:
        """The same, counting also files from before the cell's model or observations changed."""
        if not self._cell:
            return None
        own = filter(self.is_own, self._folder.glob("*-*-*.json"))
        return max(own, key=_name_from_time_on, default=None)

    def is_own(self, path: Path) -> bool:
        """Whether this editor wrote the file, in this run or an earlier one."""
        owner = _owner_of(path)
        if self._cell and owner.startswith(self._cell):
            # A zip carries files to and from the live site, where only the cell is known.
            return IN_BROWSER or owner in (self._owner, self._cell + _digest(b""))
        return owner == self._owner

    def _is_of_this_cell(self, path: Path) -> bool:
        """Whether any editor in this cell wrote the file. One cell may make several."""
        return bool(self._cell) and f"-{self._cell[:_DIGEST_LENGTH]}" in path.stem

    def write(self, draft: Draft) -> Path:
        """Write the draft under a new name, and delete the file that this run wrote before it."""
        path = self._folder / f"{self._start}-{time.time_ns():020}-{self._owner}.json"
        with naming(f"Your edits will not outlast this run. They cannot be kept in {HIDDEN_WORK}"):
            self._folder.mkdir(exist_ok=True)
            write_atomically(path, msgspec.json.encode(draft))
            if self._last_written and self._last_written != path:
                self._last_written.unlink(missing_ok=True)
        self._last_written = path
        return path


def read_draft(path: Path) -> Draft | None:
    """The draft in a file, or None if the file is damaged or has gone."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Draft)
    except (OSError, msgspec.DecodeError):
        return None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


def _owner_of(path: Path) -> str:
    return path.stem.rpartition("-")[2]


def _name_from_time_on(path: Path) -> str:
    """A file's name without START. Such names sort in the order in which they were written."""
    return path.name.partition("-")[2]


def _age(path: Path) -> tuple[int, str | int]:
    """A key that sorts the oldest file first. Files with no TIME come before all the others."""
    if path.stem.count("-") == 2:
        return 1, path.name
    return 0, path.stat().st_mtime_ns


def _request() -> dict[str, Any]:
    """The message that has the kernel run this cell. It is empty outside a notebook."""
    shell = get_ipython()
    in_jupyter = getattr(shell, "parent_header", None)
    in_browser = getattr(getattr(shell, "kernel", None), "_parent_header", None)
    return in_jupyter or in_browser or {}


def _cells(notebook: Path) -> list[tuple[str, str]]:
    """Each saved cell's id and code."""
    with suppress(OSError, msgspec.DecodeError, LookupError, TypeError):
        cells = msgspec.json.decode(notebook.read_bytes())["cells"]
        return [(str(cell["id"]), "".join(cell["source"])) for cell in cells]
    return []


def _running_cell(notebook: Path, start: str) -> str:
    """The cell's part of OWNER, for the editor that is now being made from this start."""
    request = _request()
    code = request.get("content", {}).get("code")
    if not code:
        return ""
    editor = _MadeEditor(code, request["header"]["msg_id"], start)
    _made.append(editor)
    cell_id = request.get("metadata", {}).get("cellId") or _guess_cell_id(notebook, code)
    number = _made.count(editor)  # 2 for the second editor with this start in this run of the cell
    return f"{_digest(cell_id.encode())}{number}_"


def _guess_cell_id(notebook: Path, code: str) -> str:
    """The running cell's id in an export, which does not send it.

    An export runs each cell once, in order. So the k-th run of this code is its k-th cell, or its
    last cell if there are fewer. The id is "" if no saved cell has this code.
    """
    runs = len({editor.run for editor in _made if editor.code == code})
    ids = [cell_id for cell_id, saved in _cells(notebook) if saved == code]
    return ids[min(runs, len(ids)) - 1] if ids else ""


def _unclaimed(paths: list[Path], folder: Path) -> list[Path]:
    """The files whose cell has gone from its notebook, or whose notebook has gone."""
    cell_and_notebook = {
        path: (_owner_of(path)[:_DIGEST_LENGTH], _owner_of(path)[-_DIGEST_LENGTH:])
        for path in paths
    }
    notebooks_named = {notebook for _, notebook in cell_and_notebook.values()}
    existing = set()
    for file in folder.glob("*.ipynb"):
        notebook = _digest(file.name.encode())
        if notebook in notebooks_named:  # reading every notebook would be slow
            existing |= {(_digest(cell_id.encode()), notebook) for cell_id, _ in _cells(file)}
    return [path for path in paths if cell_and_notebook[path] not in existing]
