"""A limit on what one cell of a lesson prints.

An endless loop with a `print` in it sends text faster than a page can draw it. The page then takes
minutes to catch up, and Stop seems to do nothing.
"""

import sys
from pathlib import Path
from typing import Any, TextIO

from hmmteach.browser import IN_BROWSER

MOST_LINES = 2_000
MOST_CHARACTERS = 200_000
_LEFT_OUT = (
    "\nThis cell has printed too much, so the rest is left out. "
    "If it does not end, press Stop (■) in the toolbar.\n"
)


class LimitedPrints:
    """Stands in for `sys.stdout` while a cell runs."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lines = self._characters = 0
        self._is_counting = self._has_said_so = False

    def start(self, _: object = None) -> None:
        """Begin to count, before a cell runs."""
        self._lines = self._characters = 0
        self._is_counting = True
        self._has_said_so = False
        if sys.stdout is self._stream:
            sys.stdout = self

    def stop(self, _: object = None) -> None:
        """Put the real stream back, after a cell has run."""
        self._is_counting = False
        if sys.stdout is self:
            sys.stdout = self._stream

    def write(self, text: str) -> int:
        """Pass the text on. Once over the limit, drop it, and say so the first time."""
        if not self._is_counting:  # somebody kept this stream, as a logger does
            return self._stream.write(text)
        if not self._is_over():
            # One piece is never cut, so a long sequence can still be printed whole.
            self._stream.write(text)
            self._lines += text.count("\n")
            self._characters += len(text)
        elif text.strip() and not self._has_said_so:
            self._has_said_so = True
            self._stream.write(_LEFT_OUT)
        return len(text)

    def _is_over(self) -> bool:
        return self._lines >= MOST_LINES or self._characters >= MOST_CHARACTERS

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def install() -> None:
    """Limit each cell's printing, but only in a notebook in the course's work folder."""
    shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        return
    from hmmteach.course import RECORD  # which a plain program need not load

    if IN_BROWSER or Path(RECORD).exists():
        prints = LimitedPrints(sys.stdout)
        shell.events.register("pre_run_cell", prints.start)
        shell.events.register("post_run_cell", prints.stop)
