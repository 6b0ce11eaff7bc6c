"""Notebooks as linked pages that need no Python and no network, with a live copy if wanted."""

import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import nbformat
from markupsafe import Markup

from hmmteach.course import NOTEBOOKS, deliver, shipped, unrun
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.safe_write import check_replaceable, write_export
from hmmteach.notation import get_notation
from hmmteach.privacy.guard import Guard
from hmmteach.privacy.reasons import Reason
from hmmteach.privacy.sites import LIVE
from hmmteach.progress import with_progress
from hmmteach.views.html.style import asset, document
from hmmteach.views.player.offline import player_head
from hmmteach.views.site import leftovers
from hmmteach.views.site.files_used import FilesUsed
from hmmteach.views.site.links import Links
from hmmteach.views.site.lite import live_files
from hmmteach.views.site.page_body import body_of, title_of
from hmmteach.views.site.privacy_check import PrivacyCheck
from hmmteach.views.site.running import read_notebook, run_for_export
from hmmteach.views.site.runtime import prepared

_NAVIGATION = Markup('<nav aria-label="Site"><a href="index.html">Contents</a> {}</nav>')
_OFFLINE = Markup(
    '<span class="hmm-muted">The players work here. '
    "Changing a model or checking an answer needs JupyterLab.</span>"
)
_LIVE = Markup('<a class="hmm-run" href="live/notebooks/index.html?path={}">{}</a>')


@dataclass
class _ExecutedNotebook:
    """A notebook after it has been run for the export."""

    path: Path
    title: str
    body: Markup
    cells: list[nbformat.NotebookNode]  # the author's, with their outputs
    copy: bytes  # without its outputs, for the live site
    used: FilesUsed


class _PublishedFile(NamedTuple):
    """A file that goes on the site besides the pages."""

    name: str  # that a student sees
    data: bytes
    source: Path


@dataclass
class ExportReport:
    """What an export did. Files in the site are named by their paths from its folder.

    Attributes
    ----------
    published
        The files that anyone can read besides the pages, by the names that a student sees.
    dead_links
        For each notebook, its links that lead to nothing on the site.
    without_solutions
        The problem sets of which the pages show only the questions.
    removed
        What an earlier export published, and this one does not.
    edited_pages
        Pages that would have been removed, if nobody had edited them.
    still_private
        Private files that are in the site's folder, and that no export is known to have written.
    """

    published: list[str]
    dead_links: dict[Path, list[str]]
    without_solutions: list[Path]
    removed: list[str]
    edited_pages: list[str]
    still_private: dict[str, Reason]


@dataclass
class Website:
    """A folder to export notebooks to, with the options of `hmmteach export`."""

    folder: Path
    live: bool = False
    notation: str | None = None
    overwrite: bool = False
    allowed: Sequence[Path] = ()  # files that look private, and that a person says are not

    def export_course(self) -> ExportReport:
        """Run a copy of the shipped course, so that nothing is written into the installation."""
        course = shipped()
        with tempfile.TemporaryDirectory() as scratch:
            deliver(Path(scratch), course)
            if not self.live:
                lessons = [name for name in course if "/" not in name]  # and not exercises/
                return self.export([Path(scratch, name) for name in lessons])
            # In a clone, a lecturer may have added files. A refusal must name those, not copies.
            originals = list(course.values())
            self._refuse_private_files(originals, self._guard(originals))
            copies = [Path(scratch, name) for name in course]
            return replace(self, allowed=[*self.allowed, *copies]).export(copies)

    def export(self, paths: Sequence[Path]) -> ExportReport:
        """Write a page for each notebook, and remove what only an earlier export wrote.

        Any other files given are published too. A live site also gets the notebooks, and the files
        beside them that they read. If any of it could be private, nothing is written.
        """
        notebooks = [path for path in paths if path.suffix == ".ipynb"]
        others = [path for path in paths if path.suffix != ".ipynb"]
        self._refuse_private_files(paths, self._guard(notebooks))
        self._check_before_running([path.stem for path in notebooks])
        runtime_cache = prepared() if self.live else None
        runs = self._run_all(notebooks)

        # A notebook may itself have run `assign` or `grade`, so look at the folders afresh.
        guard = self._guard(notebooks)
        check = PrivacyCheck(guard, self.live)
        for run in runs:
            check.check_run(run.path, run.cells, run.used)
        check.refuse_if_private()

        if self.live:
            files = _files_of_live_site(runs, others, check.own_answers)
        else:
            files = _named_files(others, notebooks[0].parent)
        addresses = {file.source.resolve(): f"{LIVE}/files/{file.name}" for file in files}
        links = Links(notebooks, addresses, self.folder)
        pages = {f"{run.path.stem}.html": self._lesson_page(run, links) for run in runs}
        pages["index.html"] = self._contents_page(runs)
        published = _by_name(files)
        if runtime_cache:
            under_live = live_files(runtime_cache, published)
        else:
            _check_linked(others, links)
            under_live = {f"files/{name}": data for name, data in published.items()}

        removed = self._write(pages, under_live)
        written = {*pages, *(f"live/{name}" for name in under_live)}
        return ExportReport(
            published=list(published),
            dead_links=links.dead,
            without_solutions=sorted(check.without_solutions),
            removed=removed,
            edited_pages=leftovers.edited_old_pages(self.folder, pages),
            still_private=leftovers.private_files_in(self.folder, guard, written),
        )

    def _write(self, pages: dict[str, str], under_live: dict[str, bytes]) -> list[str]:
        """Write the site, and give the names of an earlier export's files that were removed."""
        with naming(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        removed = leftovers.replace_live(self.folder, under_live)
        for name, page in pages.items():
            write_export(self.folder / name, page, self.overwrite)
        return removed + leftovers.remove_old_pages(self.folder, pages)

    def private_files(self) -> dict[str, Reason]:
        """The private files that are in the site's folder now, whoever put them there."""
        return leftovers.private_files_in(self.folder, self._guard([]))

    def _refuse_private_files(self, paths: Sequence[Path], guard: Guard) -> None:
        """Raise a PrivateError if any of the files that the person named is private."""
        check = PrivacyCheck(guard, self.live)
        for path in paths:
            with naming(path):
                check.check_given(path, _as_published(path))
        check.refuse_if_private()

    def _guard(self, notebooks: Sequence[Path]) -> Guard:
        """A guard that knows the assignments here, in the notebooks' folders, and two levels up."""
        folders = [path.parent.resolve() for path in notebooks]
        above = [parent for folder in folders for parent in folder.parents[:2]]
        return Guard([Path.cwd(), *folders], self.allowed, above)

    def _check_before_running(self, stems: Sequence[str]) -> None:
        """Refuse an unknown notation, two pages of one name, or replacing an edited page."""
        get_notation(self.notation)
        for stem, count in Counter(map(str.lower, [*stems, "index"])).items():
            if count > 1:
                raise InputError(f"Two pages would be called {stem}.html: rename a notebook.")
        for stem in [*stems, "index"]:
            check_replaceable(self.folder / f"{stem}.html", self.overwrite)

    def _run_all(self, notebooks: Sequence[Path]) -> list[_ExecutedNotebook]:
        """Run the notebooks, several at a time."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 6)) as kernels:
            running = kernels.map(self._run, notebooks)
            return list(with_progress(running, "Notebooks", len(notebooks)))

    def _run(self, path: Path) -> _ExecutedNotebook:
        """Run one notebook in the chosen notation, and make the body of its page."""
        with naming(path):
            notebook = read_notebook(path)
            cells = list(notebook.cells)  # the page does not show the cell that may be added
            if self.notation and not _is_a_lesson(path):
                notebook.cells.insert(0, _notation_cell(self.notation))
            copy = unrun(nbformat.writes(notebook).encode())
            used = run_for_export(notebook, path)
            body = body_of(cells, path.parent, pictures=used.needed)
        return _ExecutedNotebook(path, title_of(notebook, path.stem), body, cells, copy, used)

    def _lesson_page(self, run: _ExecutedNotebook, links: Links) -> str:
        """A notebook's whole page. On a live site, it links to the live notebook at both ends."""
        body = links.with_working_links(run.body, run.path)
        if not self.live:
            return _page(run.title, _NAVIGATION.format(_OFFLINE) + body)
        address = quote(run.path.name)
        top = _NAVIGATION.format(_LIVE.format(address, "Open the live notebook"))
        words = "Change the models and answer the exercises in the live notebook"
        end = Markup("<p>{}</p>").format(_LIVE.format(address, words))
        return _page(run.title, top + body + end)

    def _contents_page(self, runs: Sequence[_ExecutedNotebook]) -> str:
        """The page index.html, which links to each notebook's page."""
        item = Markup('<li><a href="{}.html">{}</a></li>')
        items = Markup().join(item.format(quote(run.path.stem), run.title) for run in runs)
        body = Markup('<h1>Contents</h1><ul class="hmm-contents">{}</ul>').format(items)
        if self.live:
            body += Markup(
                "<p>Each page links to its live notebook, which runs Python in your browser. "
                'Your edits and answers stay in this browser, among <a href="live/tree/index.html">'
                "your files</a>.</p>"
            )
        return _page("Contents", body)


def _is_a_lesson(path: Path) -> bool:
    """Is this an unedited lesson? Its prose is in the lecture's notation, so its views must be."""
    lesson = NOTEBOOKS / path.name
    return lesson.is_file() and unrun(lesson.read_bytes()) == unrun(path.read_bytes())


def _notation_cell(notation: str) -> nbformat.NotebookNode:
    """A first cell that chooses the notation, and goes wherever a student takes the notebook."""
    choice = get_notation(notation).settings if notation.lower().endswith(".toml") else notation
    cell: nbformat.NotebookNode = nbformat.v4.new_code_cell(
        f"import hmmteach\n\nhmmteach.use_notation({choice!r})", id="hmmteach-notation"
    )
    return cell


def _files_of_live_site(
    runs: Sequence[_ExecutedNotebook], others: Sequence[Path], unwanted: set[Path]
) -> list[_PublishedFile]:
    """The named files, the notebooks, and the files that each needs unless they are `unwanted`."""
    files = _named_files(others, runs[0].path.parent)
    for run in runs:
        for name, path in run.used.needed_under(run.path.parent.resolve()).items():
            if path not in unwanted and name != run.path.name:
                files.append(_PublishedFile(name, _as_published(path), path))
        files.append(_PublishedFile(run.path.name, run.copy, run.path))
    return files


def _named_files(paths: Sequence[Path], root: Path) -> list[_PublishedFile]:
    return [_PublishedFile(_name_on_site(path, root), _as_published(path), path) for path in paths]


def _by_name(files: Sequence[_PublishedFile]) -> dict[str, bytes]:
    """The content of each file by its name. Two different files may not have one name."""
    published: dict[str, bytes] = {}
    for name, data, _ in sorted(files):
        if published.setdefault(name, data) != data:
            raise InputError(f"Two different files would be called {name}: rename one.")
    return published


def _check_linked(paths: Sequence[Path], links: Links) -> None:
    """Refuse a named file that no page links to. Without --live, nobody could reach it."""
    for path in paths:
        if path.resolve() not in links.followed:
            raise InputError(
                f"{path} is not a notebook, and no notebook links to it. "
                "Only --live publishes such a file."
            )


def _as_published(path: Path) -> bytes:
    """A file's content. A notebook, under any name, loses its outputs and its widgets' state."""
    return unrun(path.read_bytes())


def _name_on_site(path: Path, root: Path) -> str:
    """The file's path from `root`, or its name alone if it is somewhere else."""
    path, root = path.resolve(), root.resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name


def _page(title: str, body: Markup) -> str:
    """A whole document, with the site's stylesheet and, if it has a player, the player's script."""
    head = Markup(f"<style>{asset('site/site.css')}</style>")
    if "data-hmm-player" in body:
        head += player_head()
    return document(title, body, head)
