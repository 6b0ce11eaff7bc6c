"""What was handed in. Nothing is unpacked to disk, and nothing is run."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from hmmteach.errors import InputError
from hmmteach.homework.problems.answers import (
    MAX_BYTES,
    MAX_PAGE_BYTES,
    Answers,
    fingerprint,
    is_answers_page,
    is_page,
    parse_answers,
)
from hmmteach.inputs.files import PathLike, decode, naming

# How the platforms name a file that was handed in:
#     Ada Lovelace_55_assignsubmission_file/answers.html     Moodle
#     lovelaceada_LATE_7001_90001_answers.html               Canvas
#     LATE_anon_x7Kq2_90001_answers.html                     Canvas, with anonymous marking
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>[^/]*?)_(?P<number>\d+)_assignsubmission_[a-z]+(?:_?/|_))", re.DOTALL
)
_CANVAS = re.compile(
    r"(?P<prefix>(?P<name>[^/]*?)_(?P<late>LATE_|late_)?(?P<number>[1-9]\d*)_[1-9]\d*_)[^/]+"
)
_ANONYMOUS = re.compile(r"(?P<prefix>(?P<late>LATE_)?anon_(?P<number>[A-Za-z0-9]+)_\d+_)[^/]+")
# Files that an operating system or Jupyter adds to a folder.
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|(\._[^/]*|\.DS_Store|Thumbs\.db)$)")
_NOT_ANSWERS = {
    ".ipynb": "a notebook",
    ".pdf": "a PDF",
    ".zip": "a zip",
    **dict.fromkeys([".jpg", ".jpeg", ".png", ".heic", ".gif", ".webp", ".svg"], "a picture"),
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf"], "a word processor's document"),
    **dict.fromkeys([".mht", ".mhtml", ".webarchive"], "a browser's archive of a web page"),
}
_PAGE_SUFFIXES = (".html", ".htm")
_BEFORE_THE_TEXT = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"  # byte order marks and spaces
_IN_EVERY_WORKSHEET = 'id="hmm-paper"'  # blank, or as a browser saves it


class Sender(NamedTuple):
    """Who the learning platform says handed a file in."""

    alias: str  # such as "canvas:7001"
    name: str  # empty, if marking is anonymous
    late: bool
    prefix: str  # the start of the file's name, which a file to be handed back must have too
    suffix: str  # the ending that the student will see on a page that is handed back

    @property
    def can_open_feedback(self) -> bool:
        """Will a page that is handed back have a name under which it opens as a web page?"""
        return self.suffix in _PAGE_SUFFIXES


@dataclass(frozen=True, eq=False)
class Submission:
    """One file that was handed in, with its answers or with the reason why it has none."""

    name: str  # its path within the zip or folder
    answers: Answers | None
    trouble: str = ""  # why there are no answers, continuing a sentence that begins "The file"
    trouble_kind: str = "wrong file"  # the kind of the notice about that
    advice: str = ""  # what to do about it, if the student has no good file
    source: str = ""  # the zip or folder
    content: str = ""  # equal for two files with the same answers, or else with the same bytes

    @cached_property
    def sender(self) -> Sender | None:
        """Who handed the file in, if its name has the form that a platform gives it."""
        if found := _MOODLE.search(self.name):
            is_anonymous = re.fullmatch(r"Participant[ \d]*", found["name"])
            who = "" if is_anonymous else found["name"]
            return Sender(f"moodle:{found['number']}", who, False, found["prefix"], ".html")
        path = PurePosixPath(self.name)
        if found := _ANONYMOUS.fullmatch(path.name):
            alias = f"anon:{found['number']}"
            who = ""
        elif found := _CANVAS.fullmatch(path.name):
            alias = f"canvas:{found['number']}"
            who = found["name"] or "?"  # an empty name would mean that marking is anonymous
        else:
            return None
        # Canvas hands feedback back under the name of this file.
        return Sender(alias, who, bool(found["late"]), found["prefix"], path.suffix.lower())

    def typed_answers(self) -> dict[str, dict[str, str]]:
        """What was typed, by problem and by box. Blank boxes and problems are left out."""
        if self.answers is None:
            return {}
        typed = {}
        for problem, boxes in self.answers.answers.items():
            filled = {box: text.strip() for box, text in boxes.items() if text.strip()}
            if filled:
                typed[problem] = filled
        return typed


def collect(sources: Iterable[PathLike]) -> Iterator[Submission]:
    """Every file in each folder or zip. A single answers file is a source too."""
    for source in map(Path, sources):
        for file in _files_in(source):
            yield replace(file, source=str(source))


def _files_in(source: Path) -> Iterator[Submission]:
    if source.is_dir():
        for path in sorted(path for path in source.rglob("*") if path.is_file()):
            name = path.relative_to(source).as_posix()
            if not _LITTER.search(name):
                yield _read_from_disk(name, path)
    elif source.suffix.lower() == ".zip":
        yield from _files_in_zip(source)
    else:
        yield _read_from_disk(source.name, source)


def _read_from_disk(name: str, path: Path) -> Submission:
    """Read one file. If it has no answers, a checksum of its bytes stands for its content."""
    found = _read_submission(name, partial(path.open, "rb"))
    if found.answers:
        return found
    size, checksum = 0, 0
    with suppress(OSError), path.open("rb") as file:  # it is not marked in any case
        while piece := file.read(1 << 20):
            size += len(piece)
            checksum = zlib.crc32(piece, checksum)
    return _with_checksum(found, size, checksum)


def _with_checksum(file: Submission, size: int, checksum: int) -> Submission:
    """Let the size and the CRC-32 stand for the content. A zip lists both without unpacking."""
    return replace(file, content=f"{size}:{checksum:x}")


def _files_in_zip(path: Path) -> Iterator[Submission]:
    with naming(path):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError("this is not a whole zip file. Download it again.") from None
    with archive:
        for member in archive.infolist():
            name = member.filename.replace("\\", "/")
            if name.endswith("/") or _LITTER.search(name):
                continue
            # Only these two methods can be unpacked a bounded piece at a time.
            if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                found = _read_submission(name, partial(archive.open, member))
            else:
                found = Submission(name, None, "is compressed in an unusual way: unzip it first.")
            yield found if found.answers else _with_checksum(found, member.file_size, member.CRC)


def _read_submission(name: str, open_file: Callable[[], IO[Any]]) -> Submission:
    """Read the answers in a file. Whatever is wrong with the file is recorded, and never raised."""
    name = name.encode(errors="replace").decode()  # a name on disk need not be valid Unicode
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _NOT_ANSWERS:
        return Submission(name, None, f"is {_NOT_ANSWERS[suffix]}, not the answers file.")
    limit = MAX_PAGE_BYTES if suffix in _PAGE_SUFFIXES else MAX_BYTES
    try:
        with open_file() as file:
            data = file.read(limit + 1)
    except Exception as error:  # a damaged or encrypted member of a zip fails in many ways
        return Submission(name, None, f"cannot be opened ({error}).", "corrupt")
    if data.lstrip(_BEFORE_THE_TEXT)[:1] not in (b"{", b"<", b""):  # neither JSON nor a page
        return Submission(name, None, "is not an answers file.")
    if len(data) > limit:
        return Submission(name, None, f"is over the limit of {limit / 1e6:g} MB.", "oversized")
    if not data.strip():
        return Submission(name, None, "is empty.", "empty")
    try:
        text = decode(data)
        if is_page(text) and not is_answers_page(text):
            return _other_page(name, text)
        answers = parse_answers(text)
    except InputError as error:
        return Submission(name, None, f"cannot be read: {error}", "corrupt")
    found = Submission(name, answers)
    code = answers.worksheet.code if answers.worksheet else ""
    return replace(found, content=fingerprint([code, found.typed_answers()]))


def _other_page(name: str, text: str) -> Submission:
    """A web page that is not an answers file. It may be the worksheet, handed in by mistake."""
    if _IN_EVERY_WORKSHEET not in text:
        return Submission(name, None, "is a web page, not the answers file.")
    return Submission(
        name,
        None,
        "is the worksheet itself, not the file that its button “Download answers” makes.",
        advice="Ask for that file: the browser in which they typed may still have their answers.",
    )
