"""A list of files in a message, which stays short for a class of hundreds."""

from collections import defaultdict
from collections.abc import Iterable

NAMED = 8  # a folder with more files than this has them counted, and not named


def listed(names: Iterable[str]) -> str:
    """The paths for a message, such as "notes.txt, 40 files in marks/"."""
    by_folder = defaultdict(list)
    for name in sorted(names):
        by_folder[name.rpartition("/")[0]].append(name)
    pieces = []
    for folder, files in by_folder.items():
        if folder and len(files) > NAMED:
            pieces.append(f"{len(files)} files in {folder}/")
        else:
            pieces += files
    return ", ".join(pieces)
