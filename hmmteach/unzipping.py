"""Reading a zip of work, which a person may have unpacked and packed again with any program."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from hmmteach.course import ANSWERS, HIDDEN_WORK, RECORD, is_work
from hmmteach.errors import InputError
from hmmteach.privacy.classes import RECORDS

MAX_BYTES = 200_000_000
COMMENT = b"Work saved by hmmteach"  # on the zip itself, so unpacking it leaves this behind

_SAYS_UTF_8 = 0x800  # among a member's flags
_WINDOWS_FILES = ("thumbs.db", "desktop.ini")  # those that macOS adds are hidden, and so ignored
_USUAL_FOLDER = re.compile(r"hmm-(work|course)\b")  # also as "hmm-work (1)"


def can_travel(name: str) -> bool:
    """Whether a path belongs in a zip: a person's file, or a hidden record of their assignment."""
    folder, _, file = name.rpartition("/")
    return is_work(folder if file in RECORDS else name)


def is_saved_work(path: Path) -> bool:
    """Whether this file is a zip that `lab --save` or the live site wrote."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == COMMENT
    except (OSError, zipfile.BadZipFile, ValueError, RuntimeError):
        return False


def when_saved(data: bytes) -> str:
    """When a zip of work was written, by that computer's clock. Empty if it was packed again."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if archive.comment != COMMENT or not archive.infolist():
            return ""
        year, month, day, hour, minute, _ = archive.infolist()[0].date_time
    return f"{year}-{month:02}-{day:02} at {hour:02}:{minute:02}"


def unzipped(data: bytes, course: Collection[str]) -> tuple[dict[str, bytes], list[str]]:
    """Read the work in a zip.

    Parameters
    ----------
    data
        The zip.
    course
        The paths of the course's own files, by which a work folder can be known.

    Returns
    -------
    files : dict
        The contents of each file, by its path from the work folder.
    warnings : list of str
        What to tell the person, if answers are where no lesson will find them.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [m for m in archive.infolist() if not m.filename.endswith(("/", "\\"))]
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise InputError(f"it holds over {MAX_BYTES / 1e6:g} MB.")
            files = {_path_of(member): archive.read(member) for member in members}
            is_as_saved = archive.comment == COMMENT
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, UnicodeError):
        raise InputError("this is not a zip of saved work, or it is damaged.") from None

    if not is_as_saved:
        files = _without_outer_folders(files, course)
    files = {name: content for name, content in files.items() if can_travel(name)}
    return files, [] if is_as_saved else _misplaced(files)


def _path_of(member: zipfile.ZipInfo) -> str:
    """A member's path from the work folder. One that leads out of the folder is refused."""
    name = member.filename
    if not member.flag_bits & _SAYS_UTF_8:
        name = _as_macos_meant(name)
    path = PureWindowsPath(name)  # which takes either kind of slash, and drops a "./"
    if path.anchor or ".." in path.parts:
        raise InputError(f"{path.as_posix()} would lie outside the work folder.")
    return path.as_posix()


def _as_macos_meant(name: str) -> str:
    """Mend a name from macOS, which may write UTF-8 without saying so, with separate accents."""
    try:
        return unicodedata.normalize("NFC", name.encode("cp437").decode("utf-8"))
    except UnicodeError:
        return name


def _without_outer_folders(files: dict[str, bytes], course: Collection[str]) -> dict[str, bytes]:
    """Remove the folders that packing again has put around the work.

    "Desktop/hmm-work/answers.json" becomes "answers.json". Folders are removed only if that leads
    to a work folder, which is known by its files or by its usual name.
    """
    inner = {name: data for name, data in files.items() if not _is_added_by_windows(name)}
    fallback = inner  # the result if no folder further in proves to be a work folder
    is_in_the_usual_folder = False
    while not _is_a_work_folder(inner, course):
        folder = _only_folder(inner)
        if folder is None:
            return fallback
        has_the_usual_name = bool(_USUAL_FOLDER.match(folder))
        if is_in_the_usual_folder and not has_the_usual_name:
            return fallback  # the person made this folder inside their work folder
        prefix = f"{folder}/"
        inner = {n.removeprefix(prefix): data for n, data in inner.items() if n.startswith(prefix)}
        if has_the_usual_name:
            fallback = inner
            is_in_the_usual_folder = True
    return inner


def _is_added_by_windows(name: str) -> bool:
    return name.rpartition("/")[2].lower() in _WINDOWS_FILES


def _is_a_work_folder(names: Collection[str], course: Collection[str]) -> bool:
    return any(
        name in (ANSWERS, RECORD) or name in course or name.startswith(f"{HIDDEN_WORK}/")
        for name in names
    )


def _only_folder(names: Collection[str]) -> str | None:
    """The one folder that holds all the files, or None if there is no such folder."""
    visible = [name for name in names if can_travel(name)]
    folders = {name.partition("/")[0] for name in visible}
    is_all_inside = len(folders) == 1 and all("/" in name for name in visible)
    return folders.pop() if is_all_inside else None


def _misplaced(names: Collection[str]) -> list[str]:
    """A warning for each place where answers may lie, if the zip has none at its top."""
    if ANSWERS in names:
        return []
    warnings = []
    for name in sorted(names):
        if name.endswith(f"/{ANSWERS}"):
            warnings.append(
                f"The lessons will not show the answers in {name}, because they are inside a "
                "folder. To use them, make a zip of that folder alone, and load it."
            )
        elif name.lower().endswith(".zip"):
            warnings.append(f"{name} was not opened. If your work is in it, load that zip itself.")
    return warnings
