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
from hmmteach.homework.classroom.overrides import FILE as OVERRIDES
from hmmteach.homework.classroom.overrides import HEADER, Line, Row, check_mark, read_lines
from hmmteach.homework.classroom.roster import Roll
from hmmteach.homework.classroom.submissions import Notice
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.inputs.delimited import Table, read_table
from hmmteach.inputs.files import naming

FILE = "by-hand.csv"  # the one such file that need not come from the page
DOWNLOADS = "by-hand*.csv"
LEDGER = ".by-hand.json"


class Entry(msgspec.Struct, frozen=True):
    row: Row
    version: str

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.row.student, self.row.question, self.version


class Marks(msgspec.Struct):
    """What one file, one browser or `grade` knows. Having seen a version, it saw all its rows."""

    entries: list[Entry] = []
    seen: list[str] = []

    def merged(self, other: "Marks") -> "Marks":
        """Every entry of either, unless the other has seen it and no longer holds it."""
        versions: dict[Row, str] = {}
        for one, another in ((self, other), (other, self)):
            held = {entry.identity for entry in another.entries}
            seen = set(another.seen)
            for entry in one.entries:
                if entry.identity in held or entry.version not in seen:
                    # Two people who agree need one entry, and every merge must keep the same one.
                    versions[entry.row] = max(entry.version, versions.get(entry.row, ""))
        entries = [Entry(row, version) for row, version in versions.items()]
        entries.sort(key=lambda entry: entry.identity)
        return Marks(entries, sorted({*self.seen, *other.seen}))


class _Stamp(NamedTuple):
    """A download's last heading: "version", and then these. It stays when rows are deleted."""

    column: int
    assignment: str
    download: str
    seen: list[str]


class _Reading(msgspec.Struct):
    """A file as it was last read. Whatever differs from this, a person has edited since."""

    digest: str
    download: str  # nothing, if the file has no stamp
    seen: list[str]
    versions: dict[str, str]  # by the row's fingerprint


class Ledger(msgspec.Struct):
    """The marks given by hand that `grade` has read, and the files that they came from."""

    assignment: str
    marks: Marks = msgspec.field(default_factory=Marks)
    readings: dict[str, _Reading] = {}  # by the file's name

    @staticmethod
    def of(folder: Path, assignment: Assignment) -> "Ledger":
        """As the last run of `grade` left it in an assignment's folder."""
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
    def rows(self) -> list[Row]:
        return [entry.row for entry in self.marks.entries]

    def read_files(self, folder: Path, assignment: Assignment, roll: Roll) -> list[Notice]:
        """Take in whatever is new in the folder's files of marks. No file is changed.

        Returns
        -------
        list of Notice
            What a person must know about those files.
        """
        notices = []
        earlier = dict(self.readings)
        paths = sorted(folder.glob(DOWNLOADS))
        for path in paths:
            with naming(path):
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
            if path.name in earlier and earlier[path.name].digest == digest:
                continue
            table = read_table(path, HEADER)
            if path.name == FILE or _stamp(table):
                last = _last_reading(earlier, path.name, digest, table)
                lines = list(read_lines(path, table, assignment, roll))
                self._take_in(path, digest, _stamp(table), lines, last, assignment)
            else:
                reason = (
                    "was not read, because it is not a download from the present by-hand.html. "
                    f"If its marks are to count, copy its rows into {FILE}."
                )
                notices.append(Notice("not read", None, path.name, reason))
        return [*notices, *self._note_marks_in_no_file(paths), *self._note_misplaced(folder, paths)]

    def _take_in(
        self,
        path: Path,
        digest: str,
        stamp: _Stamp | None,
        lines: list[Line],
        last: _Reading | None,
        assignment: Assignment,
    ) -> None:
        if stamp and stamp.assignment != self.assignment:
            raise InputError(f"{path} holds marks for another assignment. Move it out.")
        last = last or _as_downloaded(stamp, lines)
        seen = set(last.seen)
        # All the rows that a person has added or changed in the file make one new version.
        edit = fingerprint([digest, self.marks.seen])[:8]
        entries = []
        for line in lines:
            if line.keeps:
                raise InputError(f"{path}, row {line.number}: move this row to overrides.csv.")
            version = last.versions.get(fingerprint(line.row), edit)
            if version == edit:
                with naming(f"{path}, row {line.number}"):
                    check_mark(line.row, assignment)
                seen.add(edit)
            entries.append(Entry(line.row, version))
        self.marks = self.marks.merged(Marks(entries, sorted(seen)))
        versions = {fingerprint(entry.row): entry.version for entry in entries}
        download = stamp.download if stamp else ""
        self.readings[path.name] = _Reading(digest, download, sorted(seen), versions)

    def _note_marks_in_no_file(self, paths: list[Path]) -> list[Notice]:
        in_files: set[str] = set()
        for path in paths:
            if path.name in self.readings:
                in_files.update(self.readings[path.name].versions)
        count = sum(fingerprint(row) not in in_files for row in self.rows)
        if not count:
            return []
        reason = (
            f"Marks given by hand whose file was replaced or removed: {count}. They still count. "
            "You can change them on by-hand.html, and its next download will hold them again."
        )
        return [Notice("kept", None, "", reason)]

    def _note_misplaced(self, folder: Path, read: list[Path]) -> Iterator[Notice]:
        """Each table of marks whose name or place would otherwise keep it out in silence."""
        inside = {*folder.glob("*.csv"), *folder.glob("*.xlsx")} - {*read, folder / OVERRIDES}
        for path in sorted(inside):
            table = _table_of_marks(path)
            if table is not None:
                name = FILE if _stamp(table) else OVERRIDES
                reason = (
                    "holds marks, but was not read, because of its name. If they are to count, "
                    f"save it as {name}, or copy its rows into that file. If not, move it out."
                )
                yield Notice("not read", None, path.name, reason)

        for place in (folder / "marks", folder.resolve().parent):
            for path in sorted(place.glob(DOWNLOADS)):
                table = _table_of_marks(path)
                stamp = None if table is None else _stamp(table)
                if stamp is None or stamp.assignment != self.assignment:
                    continue
                if set(stamp.seen) - set(self.marks.seen):
                    reason = f"was not read, because it is in {place}. Move it into {folder}."
                    yield Notice("not read", None, path.name, reason)


def _table_of_marks(path: Path) -> Table | None:
    """Nothing, if the file is anything else, such as a roster or a spreadsheet's lock."""
    try:
        table = read_table(path, HEADER)
    except InputError:
        return None
    has_columns = all(table.column(name) is not None for name in ("student", "question", "mark"))
    return table if has_columns and table.rows else None


def _stamp(table: Table) -> _Stamp | None:
    for column, heading in enumerate(table.header):
        words = heading.split()
        if len(words) >= 3 and words[0] == "version" and words[1].startswith("#"):
            return _Stamp(column, words[1].removeprefix("#"), words[2], words[2:])
    return None


def _last_reading(
    readings: dict[str, _Reading], name: str, digest: str, table: Table
) -> _Reading | None:
    """The reading of this file before it was edited or renamed. A new download has none."""
    stamp = _stamp(table)
    download = stamp.download if stamp else ""
    is_from_a_page = stamp is not None or table.column("answer") is not None
    if name in readings and (readings[name].download == download or not is_from_a_page):
        return readings[name]
    if stamp:
        return next((reading for reading in readings.values() if reading.digest == digest), None)
    return None


def _as_downloaded(stamp: _Stamp | None, lines: list[Line]) -> _Reading:
    """The rows that are still as the page wrote them, which their checksums show."""
    if stamp is None:
        return _Reading("", "", [], {})
    versions: dict[str, str] = {}
    for line in lines:
        version, _, checksum = line.cells[stamp.column].strip("# ").partition("-")
        if version in stamp.seen and checksum == _checksum(line.row):
            key = fingerprint(line.row)
            versions[key] = max(version, versions.get(key, ""))
    return _Reading("", stamp.download, stamp.seen, versions)


def _checksum(row: Row) -> str:
    """The twin of `checksum` in by_hand.js."""
    text = "\n".join(msgspec.structs.astuple(row))
    return f"{zlib.crc32(text.encode()):x}"
