"""Writing files without ever losing a person's edit.

A file is replaced only if it is empty, or byte for byte as hmmteach left it. A lone export shows
that by a seal on its last line, and a folder of them by a record of digests.
"""

import hashlib
import os
import uuid
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike, naming
from hmmteach.inputs.swap import Swap, create


def write_atomically(path: PathLike, content: str | bytes, private: bool = False) -> None:
    """Write beside the file and then swap, so that a crash never leaves half of it.

    A `private` file can be read by its owner alone, from its first byte.
    """
    target = Path(path)
    draft = target.with_name(f".hmmteach-{uuid.uuid4().hex[:16]}.tmp")
    with naming(path):
        try:
            create(draft, _bytes(content), private)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_new(path: PathLike, content: str | bytes, overwrite: bool = False) -> None:
    """Write a file, unless that would replace one that holds something else."""
    if not overwrite and _contents(path) != _bytes(content):
        check_replaceable(path)
    write_atomically(path, content)


def write_export(path: PathLike, content: str | bytes, overwrite: bool = False) -> None:
    """As `write_new`, with a seal, so that the next export may replace this one."""
    write_new(path, _bytes(content) + _seal(_bytes(content), path), overwrite)


def check_replaceable(path: PathLike, overwrite: bool = False) -> None:
    """Refuse now, before any slow work, what `write_export` would refuse afterwards."""
    if overwrite:
        return
    old = _contents(path)
    if old and not _has_unbroken_seal(old, path):
        raise InputError(
            f"{path} already exists, and is not an unedited export. Choose another name, or "
            "replace it with --overwrite (in Python, overwrite=True)."
        )


class _Draft(NamedTuple):
    """A new file that waits under a hidden `path`. See `Folder.write` for the other fields."""

    path: Path
    private: bool
    essential: bool


class Folder:
    """A folder of generated files, which remembers in `.JOB.json` what it wrote.

    Use it in a `with`. What `write` is given appears when the block ends: all of it, or after an
    error none of it.

    Parameters
    ----------
    path : Path
        The folder, which is made if need be.
    job : str
        A word for what writes here. Each job knows only its own files.
    prune : bool
        Whether to delete the unedited files of an earlier run that this run does not write.
    essence : callable
        Gives the part of a file that counts. A change to any other part, such as a notebook's
        outputs, is not an edit. By default the whole file counts.

    Attributes
    ----------
    kept : list of (Path, Path)
        After the block, each edited file that was in the way, with the other name that one of the
        two versions was given.
    """

    def __init__(
        self, path: Path, job: str, prune: bool = True, essence: Callable[[bytes], bytes] = bytes
    ) -> None:
        self.path = path
        self.kept: list[tuple[Path, Path]] = []
        self._record = path / f".{job}.json"
        self._prune = prune
        self._essence = essence
        self._swap = Swap(path, job)
        self._drafts: dict[str, _Draft] = {}
        self._vacated: list[str] = []
        # Digests by name. A run that was killed leaves the old and the new, parted by a space.
        self._before = recorded_digests(self._record)
        self._now: dict[str, str] = {}  # the digests of what this run writes

    def write(
        self, name: str, content: str | bytes, private: bool = False, essential: bool = False
    ) -> None:
        """The new file gets the name. An edited one is set aside, as "NAME (yours 1)".

        Parameters
        ----------
        name : str
            Its path inside the folder.
        content : str or bytes
            All that it holds.
        private : bool
            Whether only its owner may read it.
        essential : bool
            Whether the next run reads it, so that even a kill must not leave it absent.
        """
        path, data = self.path / name, _bytes(content)
        self._drafts[name] = _Draft(self._swap.draft(path, data, private), private, essential)
        self._now[name] = self._digest(data)

    def also_write(self, path: Path, content: str | bytes, private: bool = False) -> None:
        """Replace a file in any folder together with the rest, whatever it holds by then.

        It is never absent, and it is not remembered as one of this folder's files.
        """
        self._swap.replace(path, self._swap.draft(path, _bytes(content), private))

    def vacate(self, name: str) -> None:
        """Leave no file under a name that this run does not write. An edited one is set aside."""
        self._vacated.append(name)

    def offer(self, name: str, content: str | bytes) -> None:
        """Write at once, but an edited file keeps its name.

        Each new version then goes beside it once, as "NAME-new".
        """
        path, data = self.path / name, _bytes(content)
        if not self._is_edited(name, data):
            self._put(path, data)
        elif not self._wrote(name, data):
            beside = _free_name(path, first="-new", later="-new{}")
            self._put(beside, data)
            self.kept.append((path, beside))
        self._now[name] = self._digest(data)

    def discard(self, name: str) -> None:
        """Delete a file at once, unless it was edited or is not ours."""
        if self._is_ours(name):
            (self.path / name).unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure and (self._drafts or self._prune):
                self._commit()
            elif self._now and not self._drafts:  # what was offered is already there
                written = msgspec.json.encode(self._before | self._now)
                write_atomically(self._record, written, private=True)
        finally:
            self._swap.close()

    def _commit(self) -> None:
        """Put all the drafts in place, remove the files that are out of date, and record it."""
        # Another run may have finished while this one worked.
        self._before = recorded_digests(self._record)
        for name, draft in self._drafts.items():
            self._plan_to_write(name, draft)
        # A page from an earlier run would pass for a current one.
        unwanted = set(self._vacated)
        if self._prune:
            unwanted.update(self._before)
        for name in sorted(unwanted - self._now.keys()):
            path = self.path / name
            if self._is_ours(name):
                self._swap.remove(path)
            elif name in self._vacated and path.is_file():
                self._swap.rename(path, self._aside(path))
        # While the files are swapped, the record accepts both the old and the new version of each.
        during = dict(self._before)
        for name, digest in self._now.items():
            during[name] = f"{self._before.get(name, '')} {digest}"
        after = self._now if self._prune else self._before | self._now
        self._swap.commit(self._record, msgspec.json.encode(during), msgspec.json.encode(after))

    def _plan_to_write(self, name: str, draft: _Draft) -> None:
        """Tell the swap how this draft takes its name, and what becomes of the file there."""
        path = self.path / name
        old = _contents(path)
        is_same = bool(old) and self._digest(old) == self._now[name]
        if is_same and not (draft.private and _others_may_read(path)):
            return
        is_edited = bool(old) and not is_same and not self._wrote(name, old)
        if draft.essential:  # it must never be absent, so an edited one is copied and not moved
            if is_edited:
                self._swap.replace(self._aside(path), self._swap.draft(path, old, draft.private))
            self._swap.replace(path, draft.path)
            return
        if is_edited:
            self._swap.rename(path, self._aside(path))
        elif path.is_file():
            self._swap.remove(path)
        self._swap.add(path, draft.path)

    def _aside(self, path: Path) -> Path:
        """Choose the name under which an edited file is kept."""
        about_to_exist = {self.path / name for name in self._drafts} | {p for _, p in self.kept}
        other = _free_name(path, first=" (yours 1)", later=" (yours {})", taken=about_to_exist)
        self.kept.append((path, other))
        return other

    def _put(self, path: Path, data: bytes) -> None:
        """Write a file at once, unless it already holds the same."""
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        if not data or not self._same(_contents(path), data):
            write_atomically(path, data)

    def _is_ours(self, name: str) -> bool:
        """Whether this job wrote the file, and nobody has edited it since."""
        path = self.path / name
        if not path.resolve().is_relative_to(self.path.resolve()):  # by a link, or by ".."
            return False
        old = _contents(path)
        return bool(old) and self._wrote(name, old)

    def _is_edited(self, name: str, new: bytes) -> bool:
        """Whether the file holds something that is neither `new` nor a version of ours."""
        old = _contents(self.path / name)
        return bool(old) and not self._same(old, new) and not self._wrote(name, old)

    def _same(self, old: bytes, new: bytes) -> bool:
        return old == new or (bool(old) and self._essence(old) == self._essence(new))

    def _digest(self, data: bytes) -> str:
        return _digest(self._essence(data))

    def _wrote(self, name: str, data: bytes) -> bool:
        """Whether the record says that this job wrote these contents under this name."""
        if self._digest(data) in self._before.get(name, "").split():
            return True
        # A work folder of format 1 has no record, but an empty file for each version of each file.
        for version in (data, self._essence(data)):
            receipt = _digest(name.encode() + version)[:32]
            if (self.path / ".hmmteach-delivered" / receipt).exists():
                return True
        return False


def recorded_digests(record: Path) -> dict[str, str]:
    """The digests in a `Folder`'s record, by name. A missing or damaged record has none."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(record.read_bytes(), type=dict[str, str])
    return {}


def _contents(path: PathLike) -> bytes:
    """The bytes of a file, which are empty if there is no such file."""
    with naming(path):
        return Path(path).read_bytes() if Path(path).is_file() else b""


def _others_may_read(path: Path) -> bool:
    """Whether other users may read the file. On Windows its mode does not tell, so it is False."""
    return os.name != "nt" and bool(path.stat().st_mode & 0o077)


def _free_name(path: Path, first: str, later: str, taken: Collection[Path] = ()) -> Path:
    """An unused name beside a file: its stem ends in `first`, or else in `later` with 2, 3, …."""
    name = path.with_stem(path.stem + first)
    number = 1
    while name.exists() or name in taken:
        number += 1
        name = path.with_stem(path.stem + later.format(number))
    return name


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _seal(body: bytes, path: PathLike) -> bytes:
    """The comment that ends an export. It holds a digest of the body, so any edit breaks it.

    PNG and GIF readers stop before they reach it.
    """
    text = f"Made by hmmteach {_digest(body)[:16]}"
    is_markup = Path(path).suffix.lower() in (".html", ".svg")
    return (f"<!-- {text} -->\n" if is_markup else f"% {text}\n").encode()


def _has_unbroken_seal(data: bytes, path: PathLike) -> bool:
    seal_length = len(_seal(b"", path))
    body = data[:-seal_length]
    return data == body + _seal(body, path)
