"""Making a page's links to the author's files lead to their copies on the site."""

import html
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from markupsafe import Markup

from hmmteach.privacy.classes import is_file

_SCRIPT = re.compile(r"(<script\b.*?</script>)", re.DOTALL)  # whose text only looks like tags
_LINK = re.compile(
    r"(?P<start><(?:a|img|iframe|embed|object|video|audio|source)\s(?:[^<>]*?\s)?)"
    r"""(?P<attribute>href|src|data)=(?P<quote>["'])(?P<address>.*?)(?P=quote)"""
)
_ELSEWHERE = re.compile(r"//|(?!file:)[a-z][a-z\d+.-]+:", re.IGNORECASE)  # such as https: or data:


class Links:
    """Gives the links in pages their addresses on the site. It never copies a file.

    Parameters
    ----------
    notebooks
        Those that have a page.
    files
        The address of each other file that is published, by its resolved path.
    site
        The site's folder, in which a person may have put a file themselves.

    Attributes
    ----------
    followed
        The published files that some page links to.
    dead
        For each notebook, its links that lead to nothing on the site.
    """

    def __init__(self, notebooks: Collection[Path], files: Mapping[Path, str], site: Path) -> None:
        self._pages = {path.name: f"{path.stem}.html" for path in notebooks}
        self._files = files
        self._site = site
        self.followed: set[Path] = set()
        self.dead: dict[Path, list[str]] = {}

    def with_working_links(self, body: Markup, notebook: Path) -> Markup:
        """The body of a notebook's page, with each link that can work made to work."""
        pieces = _SCRIPT.split(body)
        for place in range(0, len(pieces), 2):  # the others are scripts
            pieces[place] = _LINK.sub(
                lambda link: self._corrected_link(link, notebook), pieces[place]
            )
        return Markup("".join(pieces))

    def _corrected_link(self, link: re.Match[str], notebook: Path) -> str:
        """The text to put in place of one match of `_LINK`. It records the link if it is dead."""
        written = html.unescape(link["address"])
        before_fragment, hash_sign, fragment = written.partition("#")
        name = unquote(before_fragment.partition("?")[0].removeprefix("file://"))
        if not name or _ELSEWHERE.match(written):
            return link[0]
        file = Path(os.path.realpath(notebook.parent / name))
        if file.suffix == ".ipynb" and Path(name).name in self._pages:
            return _with_address(link, quote(self._pages[Path(name).name]))
        if file in self._files:
            self.followed.add(file)
            return _with_address(link, quote(self._files[file]) + hash_sign + fragment)
        if self._works_as_written(name):
            return link[0]

        dead = self.dead.setdefault(notebook, [])
        if name not in dead:
            dead.append(name)
        if file.suffix == ".ipynb":
            return link["start"]  # without its address, since it can never work
        return link[0]  # a person may yet upload that file

    def _works_as_written(self, name: str) -> bool:
        """Does the address lead to something on the site without any change?"""
        if name.startswith("/"):  # from the top of the web server, unless it is a file here
            return not is_file(Path(name))
        path = Path(os.path.normpath(name))
        if path.as_posix() in (".", "index.html", *self._pages.values()):
            return True
        is_there = is_file(self._site / path) or is_file(self._site / path / "index.html")
        return is_there and ".." not in path.parts


def _with_address(link: re.Match[str], address: str) -> str:
    """A match of `_LINK`, with another address in it."""
    return f'{link["start"]}{link["attribute"]}="{html.escape(address)}"'
