"""The files that a notebook used while it ran."""

import glob
import os
import re
import site
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import hmmteach
from hmmteach.course import is_work
from hmmteach.privacy.classes import is_file

_SHELL_CELL = re.compile(r"\s*%%(bash|sh|script|system|sx|!)")
_SHELL_LINE = re.compile(r"(^|=)\s*(!|%(cat|more|less|sx|system)\b)|subprocess|os\.(system|popen)")
_CHANGE_OF_FOLDER = re.compile(r"""\b(?:cd +|pushd +|chdir\()(?:["']([^"']+)|([^\s"';&|)]+))""")
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_WORD = re.compile(r"""[^\s"'(),;|<>=\[\]]+""")


@dataclass
class FilesUsed:
    """What `watcher` saw, as absolute paths.

    Attributes
    ----------
    needed
        What a student's copy needs: the files that were there to be read, and the modules.
    opened
        All that Python opened, to read or to write.
    read_by_views, read_by_the_author
        A view knows what it may show of a file. The author's own code may show anything.
    """

    needed: set[Path]
    opened: set[Path]
    read_by_views: set[Path]
    read_by_the_author: set[Path]

    def add_named_in_code(self, sources: Iterable[str], folder: Path) -> None:
        """Add the files that code cells name, if Python cannot have seen who read them.

        A shell command reads a file unseen, and so does a compiled library such as sqlite.
        """
        opened = {path.resolve() for path in self.opened}
        folders = {folder}  # every folder that a command may have been run in
        for source in sources:
            for line in source.splitlines():
                if line.lstrip().startswith("#"):
                    continue
                folders |= _folders_entered(line, folders)
                quoted = _QUOTED.findall(line)
                if _SHELL_CELL.match(source) or _SHELL_LINE.search(line):
                    self.read_by_the_author.update(_matching(quoted + _WORD.findall(line), folders))
                else:
                    self.read_by_the_author.update(_unopened_files(quoted, folders, opened))

    def needed_under(self, folder: Path) -> dict[str, Path]:
        """The needed files under a resolved folder, by their paths from it."""
        files = {}
        for path in authors_files(self.needed):
            if not path.is_relative_to(folder):
                continue
            name = path.relative_to(folder).as_posix()
            if is_work(name):
                files[name] = path
        return files


def authors_files(paths: Iterable[Path]) -> list[Path]:
    """The files among these that still exist and are no part of a library. A link stays a link."""
    found = set()
    for path in paths:
        if path.is_absolute() and not _is_in_a_library(path):
            found.add(path.parent.resolve() / path.name)
    return sorted(path for path in found if is_file(path) and not _is_in_a_library(path))


def _is_in_a_library(path: Path) -> bool:
    return str(path).startswith(_libraries())  # comparing paths would be slow for thousands


@cache
def _libraries() -> tuple[str, ...]:
    """The folders of Python and its packages, each as it is given and with its links resolved."""
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib", "scripts")]
    folders += [*site.getsitepackages(), site.getusersitepackages(), *hmmteach.__path__]
    as_given = {Path(folder) for folder in folders}
    resolved = {path.resolve() for path in as_given}
    return tuple(f"{path}{os.sep}" for path in as_given | resolved)


def _folders_entered(line: str, folders: set[Path]) -> set[Path]:
    """Where each `cd` or `chdir` in a line of code could lead, from any of these folders."""
    reached = set(folders)
    for quoted, unquoted in _CHANGE_OF_FOLDER.findall(line):
        reached |= {path.resolve() for path in _matching([quoted or unquoted], reached)}
    return reached


def _unopened_files(names: list[str], folders: set[Path], opened: set[Path]) -> Iterator[Path]:
    """The files with any of these names in any of the folders, unless Python opened them."""
    for folder, name in product(folders, names):
        path = folder / name
        if is_file(path) and path.resolve() not in opened:
            yield path


def _matching(patterns: Iterable[str], folders: Iterable[Path]) -> Iterator[Path]:
    """Whatever a shell pattern such as "*.csv" matches, for each pattern in each folder."""
    for pattern, folder in product(patterns, folders):
        # Path.glob refuses an absolute pattern, and many words that are no pattern at all.
        for name in glob.glob(pattern, root_dir=folder):  # noqa: PTH207
            yield folder / name
