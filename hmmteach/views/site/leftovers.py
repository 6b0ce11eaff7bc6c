"""What is in a site's folder besides the present export."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hmmteach.inputs.files import naming
from hmmteach.inputs.safe_write import Folder
from hmmteach.privacy.guard import Guard
from hmmteach.privacy.reasons import Reason
from hmmteach.privacy.sites import JOB, LIVE, is_a_page, is_unedited
from hmmteach.views.site.lite import jupyter_contents, unpack
from hmmteach.views.site.runtime import digest

_PACKS = "hmmteach/packs/published-*.bin"
_NOT_UPLOADED = (".git", ".venv", "__pycache__")
_PROGRAMS = (".js", ".mjs", ".css", ".wasm", ".whl", ".bin", ".zip")  # JupyterLite's, and Python's


def remove_old_pages(site: Path, current: Collection[str]) -> list[str]:
    """Delete the unedited pages of notebooks that are no longer exported, and give their names."""
    removed = []
    for page in _other_pages(site, current):
        if is_unedited(page):
            with naming(page):
                page.unlink()
            removed.append(page.name)
    return removed


def edited_old_pages(site: Path, current: Collection[str]) -> list[str]:
    """The pages of notebooks that are no longer exported, which a person has changed."""
    return [page.name for page in _other_pages(site, current) if not is_unedited(page)]


def _other_pages(site: Path, current: Collection[str]) -> Iterator[Path]:
    """The pages that an export wrote into the site, apart from the `current` ones."""
    # Where letter case does not count, a current page may be listed under an earlier spelling.
    written = [site / name for name in current]
    for page in sorted(site.glob("*.html")):
        if page.is_file() and not any(map(page.samefile, written)):
            with naming(page):
                if is_a_page(page):
                    yield page


def replace_live(site: Path, files: Mapping[str, bytes]) -> list[str]:
    """Make live/ contain these files, which may be none, and otherwise only what a person added.

    Gives the names of the notebooks and data that are no longer there.
    """
    live = site / LIVE
    if not files and not live.is_dir():
        return []
    before = set(_files_under(live))
    with Folder(live, JOB) as folder:
        _remove_earlier_published(live, files)
        for name, data in files.items():
            folder.write(name, data)
    with naming(live):
        if not files:
            (live / f".{JOB}.json").unlink(missing_ok=True)  # it lists the earlier files' names
        _remove_empty_scripts(live, files)
    gone = sorted(path for path in before if not path.exists())
    _remove_emptied_folders(live, gone)
    published = (path for path in gone if path.is_relative_to(live / "files"))
    return [path.relative_to(site).as_posix() for path in published]


def _remove_empty_scripts(live: Path, wanted: Collection[str]) -> None:
    """Delete the empty scripts of JupyterLite's themes, since a `Folder` leaves empty files."""
    for script in live.glob("build/themes/*/*/index.js"):
        if script.relative_to(live).as_posix() not in wanted and script.stat().st_size == 0:
            script.unlink()


def _remove_emptied_folders(live: Path, gone: list[Path]) -> None:
    """Delete the folders within live/ that are empty now that these files are gone."""
    parents = {parent for path in gone for parent in path.parents}
    for parent in sorted(parents, reverse=True):  # a folder comes after those inside it
        if parent.is_relative_to(live):
            with suppress(OSError):  # it is not empty
                parent.rmdir()


def _remove_earlier_published(live: Path, files: Mapping[str, bytes]) -> None:
    """Delete the unedited files that an earlier export published, unless they are still wanted.

    Its pack has a copy of each, and so proves which files are ours. The folder's record cannot be
    relied on for that: it is hidden, and often lost in a copy.
    """
    for pack in list(live.glob(_PACKS)):
        with naming(pack):
            packed = pack.read_bytes()
            if pack.stem != f"published-{digest(packed)}":  # it is damaged, or is not ours
                continue
            earlier = jupyter_contents(unpack(packed))
            earlier[pack.relative_to(live).as_posix()] = packed  # the pack itself is ours too
            for name, data in earlier.items():
                path = live / name
                is_inside = path.resolve().is_relative_to(live.resolve())
                is_ours = is_inside and path.is_file() and path.read_bytes() == data
                if is_ours and files.get(name) != data:
                    path.unlink()


def private_files_in(site: Path, guard: Guard, written: Collection[str] = ()) -> dict[str, Reason]:
    """Each private file in the site, apart from those `written` and those that were allowed."""
    found = {}
    for path in _files_under(site):
        name = path.relative_to(site).as_posix()
        if name in written or _is_a_program(name) or not os.access(path, os.R_OK):
            continue
        reason = None if guard.is_allowed(path) else guard.reason(path)
        if reason:
            found[name] = reason
    return found


def _is_a_program(name: str) -> bool:
    """Is this a part of JupyterLite or of Python, with nothing of the author's in it?"""
    is_live = name.startswith("live/") and not name.startswith("live/files/")
    return is_live and name.endswith(_PROGRAMS) and "/published-" not in name


def _files_under(top: Path) -> Iterator[Path]:
    """Every file that would be uploaded. It follows links, as a web server does."""
    seen = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        seen.add(Path(folder).resolve())
        # os.walk enters only the folders left in this list. `seen` stops a circle of links.
        subfolders[:] = [
            name
            for name in subfolders
            if name not in _NOT_UPLOADED and Path(folder, name).resolve() not in seen
        ]
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))
