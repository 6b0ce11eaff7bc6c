"""The marks given by hand, gathered from every download of the page on which they are typed.

A page cannot see the folder, so a download may come from an old page, or from one that never saw
another person's marks. Each row therefore carries the *version* in which a person last changed it,
and each file lists all the versions that its page had seen. That tells a correction from a stale
copy, and a deleted row from one that was never there, with no clock and in any order.
views/classroom/by_hand.js keeps the same record in the browser.
"""

import hashlib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.decisions import (
    HEADER,
    Decision,
    DecisionRow,
    check_mark,
    read_decisions,
)
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.overrides import FILE as OVERRIDES
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.inputs.delimited import FileTable, read_table
from hmmteach.inputs.files import naming

FILE = "by-hand.csv"  # the one such file that need not come from the page
DOWNLOADS = "by-hand*.csv"
LEDGER = ".by-hand.json"


class VersionedDecision(msgspec.Struct, frozen=True):
    """A decision, and the version in which a person last changed it."""

    decision: Decision = msgspec.field(name="row")
    version: str

    @property
    def identity(self) -> tuple[str, str, str]:
        """One version has at most one decision for each student and question."""
        return self.decision.student, self.decision.question, self.version


class MarksByHand(msgspec.Struct):
    """The marks that one file, one browser or `grade` knows.

    `seen` lists versions. Whoever has seen a version has seen all its entries, so if one of those
    is not in `entries`, a person has changed or deleted it.
    """

    entries: list[VersionedDecision] = []
    seen: list[str] = []

    def merged(self, other: "MarksByHand") -> "MarksByHand":
        """Every entry of either, apart from those that the other has changed or deleted."""
        versions: dict[Decision, str] = {}
        for entry in self._not_dropped_by(other) + other._not_dropped_by(self):
            # Two people who agree need one entry, and every merge must keep the same one.
            versions[entry.decision] = max(entry.version, versions.get(entry.decision, ""))
        entries = [VersionedDecision(decision, version) for decision, version in versions.items()]
        entries.sort(key=lambda entry: entry.identity)
        return MarksByHand(entries, sorted({*self.seen, *other.seen}))

    def _not_dropped_by(self, other: "MarksByHand") -> list[VersionedDecision]:
        """Those of our entries that the other still has, or has never seen."""
        theirs = {entry.identity for entry in other.entries}
        seen = set(other.seen)
        return [e for e in self.entries if e.identity in theirs or e.version not in seen]


class _Stamp(NamedTuple):
    """A download's last heading, which stays even if all its rows are deleted.

    It reads "version #ASSIGNMENT VERSION VERSION …", and the first version names the download.
    """

    column: int
    assignment: str
    download: str
    seen: list[str]


class _Snapshot(msgspec.Struct):
    """A file as it was last read. Whatever differs from this, a person has edited since."""

    digest: str  # of the file's bytes
    download: str  # empty, if the file has no stamp
    seen: list[str]
    versions: dict[str, str]  # by the decision's fingerprint


class Ledger(msgspec.Struct):
    """The marks given by hand that `grade` has read, and a snapshot of each file, by its name."""

    assignment: str  # a fingerprint
    marks: MarksByHand = msgspec.field(default_factory=MarksByHand)
    snapshots: dict[str, _Snapshot] = msgspec.field(default_factory=dict, name="readings")

    @staticmethod
    def of(folder: Path, assignment: Assignment) -> "Ledger":
        """Load the ledger that the last run of `grade` left in the folder, or start a new one."""
        # The first paper stays the same through every correction, and every late student.
        code = fingerprint([assignment.name, assignment.record.seed, assignment.papers[0].code])
        path = folder / LEDGER
        try:
            ledger = msgspec.json.decode(path.read_bytes(), type=Ledger)
        except FileNotFoundError:
            return Ledger(code)
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(
                f"{path} records the marks given by hand, and cannot be read ({error}). If you "
                f"delete it, only the marks in the {DOWNLOADS} files are used."
            ) from None
        return ledger if ledger.assignment == code else Ledger(code)

    @property
    def decisions(self) -> list[Decision]:
        """All the marks given by hand, without their versions."""
        return [entry.decision for entry in self.marks.entries]

    def read_files(self, folder: Path, assignment: Assignment, roll: Roll) -> list[Notice]:
        """Take in whatever is new in the folder's files of marks. No file is changed.

        Gives what a person must know about those files.
        """
        notices = []
        earlier = dict(self.snapshots)  # as the last run left them
        paths = sorted(folder.glob(DOWNLOADS))
        for path in paths:
            with naming(path):
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
            if path.name in earlier and earlier[path.name].digest == digest:
                continue
            table = read_table(path, HEADER)
            stamp = _stamp(table)
            if stamp is None and path.name != FILE:
                reason = (
                    "was not read, because it is not a download from the present by-hand.html. "
                    f"If its marks are to count, copy its rows into {FILE}."
                )
                notices.append(Notice("not read", None, path.name, reason))
                continue
            rows = list(read_decisions(path, table, assignment, roll))
            if stamp and stamp.assignment != self.assignment:
                raise InputError(f"{path} holds marks for another assignment. Move it out.")
            before = _last_snapshot(earlier, path.name, digest, table)
            if before is None:  # the file has not been read yet
                before = _as_downloaded(stamp, rows)
            marks = self._with_versions(path, digest, rows, before, assignment)
            self.marks = self.marks.merged(marks)
            self.snapshots[path.name] = _snapshot(digest, stamp, marks)
        notices += self._note_marks_in_no_file(paths)
        notices += _note_wrong_names(folder, paths)
        notices += self._note_wrong_folders(folder)
        return notices

    def _with_versions(
        self,
        path: Path,
        digest: str,
        rows: list[DecisionRow],
        before: _Snapshot,
        assignment: Assignment,
    ) -> MarksByHand:
        """Give each of a file's rows its version.

        A row that is as it was `before` keeps its version. All the rows that a person has added
        or changed since then are checked, and make one new version.
        """
        seen = set(before.seen)
        new_version = fingerprint([digest, self.marks.seen])[:8]
        entries = []
        for row in rows:
            if row.keep_code:
                raise InputError(f"{path}, row {row.number}: move this row to overrides.csv.")
            version = before.versions.get(fingerprint(row.decision), new_version)
            if version == new_version:
                with naming(f"{path}, row {row.number}"):
                    check_mark(row.decision, assignment)
                seen.add(new_version)
            entries.append(VersionedDecision(row.decision, version))
        return MarksByHand(entries, sorted(seen))

    def _note_marks_in_no_file(self, paths: list[Path]) -> Iterator[Notice]:
        """Say how many marks only the ledger still has, if any."""
        in_files: set[str] = set()  # the fingerprints of decisions
        for path in paths:
            if path.name in self.snapshots:
                in_files.update(self.snapshots[path.name].versions)
        lost = [decision for decision in self.decisions if fingerprint(decision) not in in_files]
        if lost:
            reason = (
                f"Marks given by hand whose file was replaced or removed: {len(lost)}. They still "
                "count. You can change them on by-hand.html, and its next download will hold them "
                "again."
            )
            yield Notice("kept", None, "", reason)

    def _note_wrong_folders(self, folder: Path) -> Iterator[Notice]:
        """Point out each download with new marks that lies in marks/, or beside the folder."""
        for place in (folder / "marks", folder.resolve().parent):
            for path in sorted(place.glob(DOWNLOADS)):
                table = _table_of_marks(path)
                stamp = None if table is None else _stamp(table)
                if stamp is None or stamp.assignment != self.assignment:
                    continue
                if set(stamp.seen) - set(self.marks.seen):
                    reason = f"was not read, because it is in {place}. Move it into {folder}."
                    yield Notice("not read", None, path.name, reason)


def _note_wrong_names(folder: Path, read: list[Path]) -> Iterator[Notice]:
    """Point out each table of marks in the folder that is not read because of its name."""
    tables = {*folder.glob("*.csv"), *folder.glob("*.xlsx")}
    for path in sorted(tables - {*read, folder / OVERRIDES}):
        table = _table_of_marks(path)
        if table is not None:
            name = FILE if _stamp(table) else OVERRIDES
            reason = (
                "holds marks, but was not read, because of its name. If they are to count, "
                f"save it as {name}, or copy its rows into that file. If not, move it out."
            )
            yield Notice("not read", None, path.name, reason)


def _table_of_marks(path: Path) -> FileTable | None:
    """Read a table of marks. Any other file, such as a roster, gives None."""
    try:
        table = read_table(path, HEADER)
    except InputError:
        return None
    has_columns = all(table.column(name) is not None for name in ("student", "question", "mark"))
    return table if has_columns and table.rows else None


def _stamp(table: FileTable) -> _Stamp | None:
    """The table's stamp, which it has only if it was downloaded from the page."""
    for column, heading in enumerate(table.header):
        words = heading.split()
        if len(words) >= 3 and words[0] == "version" and words[1].startswith("#"):
            return _Stamp(column, words[1].removeprefix("#"), download=words[2], seen=words[2:])
    return None


def _snapshot(digest: str, stamp: _Stamp | None, marks: MarksByHand) -> _Snapshot:
    """What the next run needs in order to see how a person has edited this file."""
    versions = {fingerprint(entry.decision): entry.version for entry in marks.entries}
    return _Snapshot(digest, stamp.download if stamp else "", marks.seen, versions)


def _last_snapshot(
    snapshots: dict[str, _Snapshot], name: str, digest: str, table: FileTable
) -> _Snapshot | None:
    """The snapshot of this file from before it was edited or renamed. A new download has none."""
    stamp = _stamp(table)
    download = stamp.download if stamp else ""
    is_from_a_page = stamp is not None or table.column("answer") is not None
    # Under the same name it is the same file, unless another download has taken its place.
    if name in snapshots and (snapshots[name].download == download or not is_from_a_page):
        return snapshots[name]
    if stamp:  # it may be a download that was read under another name
        return next((old for old in snapshots.values() if old.digest == digest), None)
    return None


def _as_downloaded(stamp: _Stamp | None, rows: list[DecisionRow]) -> _Snapshot:
    """A snapshot of the rows that are still as the page wrote them.

    The page ends each row with "#VERSION-CHECKSUM". An edited row no longer fits its checksum.
    """
    if stamp is None:
        return _Snapshot(digest="", download="", seen=[], versions={})
    versions: dict[str, str] = {}
    for row in rows:
        version, _, checksum = row.cells[stamp.column].strip("# ").partition("-")
        if version in stamp.seen and checksum == _checksum(row.decision):
            key = fingerprint(row.decision)
            versions[key] = max(version, versions.get(key, ""))  # of equal rows, as in `merged`
    return _Snapshot(digest="", download=stamp.download, seen=stamp.seen, versions=versions)


def _checksum(decision: Decision) -> str:
    """A checksum of a row's cells. It must agree with `checksum` in by_hand.js."""
    text = "\n".join(msgspec.structs.astuple(decision))
    return f"{zlib.crc32(text.encode()):x}"
