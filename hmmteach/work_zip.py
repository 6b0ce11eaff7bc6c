"""A person's work as one zip, to carry between computers, or to and from a live site."""

import io
import itertools
import json
import os
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hmmteach.course import ANSWERS, as_jupyter_writes, unrun
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.listing import listed
from hmmteach.inputs.locking import locked
from hmmteach.inputs.safe_write import Folder, write_atomically
from hmmteach.privacy.guard import Guard
from hmmteach.privacy.reasons import OWN_WORK, Reason
from hmmteach.privacy.sites import Exports
from hmmteach.unzipping import COMMENT, MAX_BYTES, can_travel, is_saved_work, unzipped

# What a program made and will make again, so that nobody needs to be told that it is left out.
_CACHES = ("__pycache__", "__MACOSX", ".ipynb_checkpoints", ".DS_Store", ".hmmteach-")
_LOADED = "hmmteach-loaded"  # the job under which `Folder` records a load


@dataclass
class Work:
    """What goes into a zip, and what does not.

    Attributes
    ----------
    files
        The contents of each file that goes in, by its path from the work folder.
    held_back
        For each file that goes in only if the person allows it, why. It follows the file's name.
    left_out
        Likewise, for each file or folder that a zip never holds.
    """

    files: dict[str, bytes] = field(default_factory=dict)
    held_back: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    def zipped(self) -> bytes:
        """The bytes of the zip."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.comment = COMMENT
            for name, data in self.files.items():
                archive.writestr(name, data)
        return packed.getvalue()


def gather_work(folder: Path, course: Mapping[str, Path], allowed: Iterable[Path] = ()) -> Work:
    """The person's edits, answers and added files, without what is private.

    Parameters
    ----------
    folder
        The work folder.
    course
        The course's own files, by their place in it. Those that are unedited are not work.
    allowed
        Files and folders to put in even if they are private. They go in exactly as they are.
    """
    work = Work()
    guard = Guard([folder], allowed)
    private: dict[str, Reason] = {}
    exports = Exports(folder)
    size = 0
    with naming(folder):
        for name in sorted(_files_in(folder, work.left_out)):
            path = folder / name
            if site := exports.site_that_wrote(name):
                what = f"the export in {site.as_posix()}/"
                work.left_out[what] = "can be made again with `hmmteach export`"
                continue
            if path.suffix == ".zip" and is_saved_work(path) and not guard.is_allowed(path):
                # Otherwise each zip would hold all the earlier ones, and be twice as large.
                work.left_out[name] = "is an earlier zip of your work"
                continue
            size += path.stat().st_size
            if size > MAX_BYTES:
                raise InputError(f"it holds over {MAX_BYTES / 1e6:g} MB. Move {name} out.")
            data = path.read_bytes()
            if _is_the_courses(data, name, course):
                continue
            if guard.is_allowed(path):
                work.files[name] = data  # `assign` and `grade` would take any change for an edit
                continue
            work.files[name] = unrun(data)  # so that it names the installed kernel
            if reason := guard.reason(path, work.files[name]):
                private[name] = reason
        for name in private.keys() - _their_own(private, folder, guard):
            del work.files[name]
            work.held_back[name] = str(private[name])
    return work


def _files_in(folder: Path, left_out: dict[str, str], under: str = "") -> Iterator[str]:
    """The paths of the files that may be work. Each other file is put in `left_out`, with why."""
    for path in (folder / under).iterdir():
        name = under + path.name
        if not can_travel(name):
            if not path.name.startswith(_CACHES):
                left_out[name] = "is hidden"
        elif not os.access(path, os.R_OK):
            left_out[name] = "cannot be read"
        elif path.is_file():
            yield name
        elif path.is_dir() and not path.is_symlink():
            yield from _files_in(folder, left_out, f"{name}/")
        else:
            left_out[name] = "is a link to a folder, or is not an ordinary file"


def _their_own(private: Mapping[str, Reason], folder: Path, guard: Guard) -> Iterator[str]:
    """The private files that go in all the same, as the person's own answers or worksheets.

    A worksheet is theirs if the folder has no assignment, and no other student's worksheet.
    """
    reasons_by_name = {
        name: guard.reasons_inside(folder / name) if reason.is_of_an_archive else [reason]
        for name, reason in private.items()
    }
    all_reasons = itertools.chain(*reasons_by_name.values())
    papers = {reason.paper for reason in all_reasons if reason.paper}
    students_by_assignment = Counter(assignment for assignment, _ in papers)

    def is_theirs(reason: Reason) -> bool:
        if reason.paper:
            assignment, _ = reason.paper
            return students_by_assignment[assignment] == 1 and not guard.has_assignment()
        return reason in OWN_WORK

    for name, reasons in reasons_by_name.items():
        if all(map(is_theirs, reasons)) and not guard.reason_by_place(folder / name):
            yield name


def differences(data: bytes, folder: Path, course: Mapping[str, Path]) -> list[str]:
    """The files in which loading a zip would replace some of the person's own work."""
    files, _ = _work_in(data, course)
    return [name for name, zipped in files.items() if _differs(name, zipped, folder, course)]


def load_work(
    data: bytes, folder: Path, course: Mapping[str, Path], keep_ours: bool = False
) -> list[str]:
    """Bring a zip of work into a work folder, and give the lines to tell the person.

    A local file that differs from the zip's is kept under another name, or with `keep_ours` stays
    in its place. A private file is written so that only its owner can read it.
    """
    files, warnings = _work_in(data, course)
    private = _private_among(files)
    already_here = set()
    with naming(folder), locked(folder / ANSWERS):
        # Forget any earlier load, so that the files which it brought count as work to keep.
        (folder / f".{_LOADED}.json").unlink(missing_ok=True)
        if keep_ours:
            files = _with_ours_kept(files, folder, course)
        with Folder(folder, _LOADED, prune=False, essence=unrun) as work:
            for name, zipped in files.items():
                path = folder / name
                local = path.read_bytes() if path.is_file() else b""
                if name == ANSWERS and _is_a_json_object(local):
                    zipped, nothing_is_lost = _merged_answers(local, zipped)
                    is_the_same = json.loads(zipped) == json.loads(local)
                else:
                    nothing_is_lost = bool(local) and _is_the_courses(local, name, course)
                    is_the_same = path.is_file() and unrun(zipped) == unrun(local)
                if is_the_same:
                    already_here.add(name)
                if nothing_is_lost:  # so the local file need not be kept under another name
                    write_atomically(path, zipped, private=name in private)
                else:
                    work.write(name, zipped, private=name in private)
        # What was set aside to make way for a private file is probably private too.
        for path, other in work.kept:
            if path.relative_to(folder).as_posix() in private:
                other.chmod(0o600)
    return [
        _what_arrived(files.keys() - already_here, already_here),
        *(f"The {path.name} that was here is kept as {other.name}." for path, other in work.kept),
        *warnings,
    ]


def _work_in(data: bytes, course: Mapping[str, Path]) -> tuple[dict[str, bytes], list[str]]:
    """The files of a zip that are worth loading, and warnings about the rest."""
    files, warnings = unzipped(data, course)
    # A zip of a whole work folder has every lesson, and an unedited one must not replace an edit.
    files = {name: file for name, file in files.items() if not _is_the_courses(file, name, course)}
    if ANSWERS in files and not _is_a_json_object(files[ANSWERS]):
        del files[ANSWERS]
        warnings.append(f"No answers were loaded, because the {ANSWERS} in that zip is damaged.")
    return files, warnings


def _differs(name: str, zipped: bytes, folder: Path, course: Mapping[str, Path]) -> bool:
    """Whether loading this file of the zip would replace some of the person's own work."""
    path = folder / name
    local = path.read_bytes() if path.is_file() else b""
    if name == ANSWERS and _is_a_json_object(local):
        _, have_no_conflict = _merged_answers(local, zipped)
        return not have_no_conflict
    return (
        bool(local) and not _is_the_courses(local, name, course) and unrun(zipped) != unrun(local)
    )


def _with_ours_kept(
    files: Mapping[str, bytes], folder: Path, course: Mapping[str, Path]
) -> dict[str, bytes]:
    """The zip's files, changed so that they replace nothing."""
    kept = dict(files)
    for name, zipped in files.items():
        if _differs(name, zipped, folder, course):
            local = (folder / name).read_bytes()
            if name == ANSWERS:
                kept[name], _ = _merged_answers(zipped, preferred=local)
            else:
                kept[name] = local
    return kept


def _what_arrived(new: set[str], already_here: set[str]) -> str:
    """The sentence that reports a load. Hidden files are named only if there are no others."""

    def named(names: set[str]) -> str:
        return listed([name for name in names if not name.startswith(".")] or names)

    if new:
        return f"Loaded {named(new)}."
    if already_here:
        return f"Nothing new was loaded. You already have all of this: {named(already_here)}."
    return "Nothing was loaded, because no edits and no answers were found in that zip."


def _private_among(files: Mapping[str, bytes]) -> set[str]:
    """The names of the private files.

    Whether a file is private depends on its neighbours too, so all are unpacked into a temporary
    folder that nobody else can read.
    """
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in files.items():
            path = Path(scratch, name)
            with naming(name):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        guard = Guard([Path(scratch)])
        reasons = {name: guard.reason(Path(scratch, name)) for name in files}
    return {name for name, reason in reasons.items() if reason not in (None, *OWN_WORK)}


def _is_the_courses(data: bytes, name: str, course: Mapping[str, Path]) -> bool:
    """Whether the data is the course's own file of that name, unedited."""
    return name in course and unrun(data) == unrun(course[name].read_bytes())


def _is_a_json_object(data: bytes) -> bool:
    try:
        return isinstance(json.loads(data), dict)
    except (ValueError, RecursionError):
        return False


def _merged_answers(other: bytes, preferred: bytes) -> tuple[bytes, bool]:
    """Two files of answers as one, and whether they agree wherever both have an answer.

    Where they differ, the answer is taken from `preferred`.
    """

    def merged(under: Any, over: Any) -> Any:
        if not (isinstance(under, dict) and isinstance(over, dict)):
            return over
        return under | {key: merged(under.get(key), value) for key, value in over.items()}

    try:
        under, over = json.loads(other), json.loads(preferred)
        both = merged(under, over)
        agree = both == merged(over, under)  # then it makes no difference which is preferred
        return as_jupyter_writes(both), agree
    except (ValueError, RecursionError):
        return preferred, False
