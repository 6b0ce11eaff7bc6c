"""Lists in a message. One of files stays short for a class of hundreds."""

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


def with_and(items: Iterable[str]) -> str:
    """All the items as a phrase, as in "Q1, Q2 and Q3"."""
    words = list(items)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
