"""Knowing the files that `export` wrote, so that they are never taken for a person's work."""

import hashlib
from functools import cache
from pathlib import Path

from hmmteach.errors import InputError
from hmmteach.inputs.safe_write import check_replaceable, recorded_digests

LIVE = "live"  # the folder for all of a site but its pages
JOB = "hmmteach-site"  # which names that folder's record
# On every release's pages, and on none that `solve` or `views.save` wrote.
_OF_A_SITE = b'<nav aria-label="Site"><a href="index.html">'
_OF_THE_CONTENTS = b'<ul class="hmm-contents">'


def is_a_page(path: Path) -> bool:
    """Did an export write this as a page? A person may have edited it since."""
    sign = _OF_THE_CONTENTS if path.name == "index.html" else _OF_A_SITE
    return path.suffix == ".html" and sign in path.read_bytes()


def is_unedited(page: Path) -> bool:
    """Is a page still as it was written?"""
    try:
        check_replaceable(page)
    except InputError:
        return False
    return True


class Exports:
    """Finds the sites inside a folder, reading the record of each only once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._recorded = cache(recorded_digests)

    def site_that_wrote(self, name: str) -> Path | None:
        """The site's folder, or None if a person made or edited the file. Both are relative."""
        file = Path(name)
        if is_a_page(self._folder / file) and is_unedited(self._folder / file):
            return file.parent
        for live in file.parents:
            if live.name == LIVE and self._wrote(self._folder / live, file.relative_to(live)):
                return live.parent
        return None

    def _wrote(self, live: Path, file: Path) -> bool:
        """Did an export write this file as it now is? `file` is a path from the folder `live`."""
        digests = self._recorded(live / f".{JOB}.json")
        if digests:
            digest = hashlib.sha256((live / file).read_bytes()).hexdigest()
            return digest in digests.get(file.as_posix(), "").split()
        # The record is hidden, and often lost in a copy. A person's files are then under files/.
        return (live / "hmmteach" / "site.js").is_file() and not file.is_relative_to("files")
