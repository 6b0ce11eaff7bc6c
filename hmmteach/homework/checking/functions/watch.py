"""Stopping a function that does not finish.

A browser has neither signals nor threads, so Python's tracing does it: the `Watch` is called
before each line of the student's code, and raises an exception there when the time is up.
"""

import dis
import inspect
import sys
import time
from functools import lru_cache
from pathlib import PurePath
from types import CodeType, FrameType
from typing import Any, Self

from hmmteach.homework.checking.functions.trial import Function

SECONDS = 3.0  # for any input
SECONDS_PER_TERM = 50e-6  # more, for each of the J²N terms. Plain loops take about 2e-6.
LONGEST_LINE = 0.1  # seconds that count. One slow line, such as an import, is not a loop.
SEARCH = 0.5  # seconds, at the end, in which to see which loop is still going round
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


class Stopped(BaseException):
    """The time is up. It is not an `Exception`, so that `except Exception` lets it through."""


class Watch:
    """A `with` block in which the student's code has a limited time.

    Parameters
    ----------
    function
        The student's function. It is watched with all other code that is not a library's.
    terms
        The size of its input, as J²N.

    Attributes
    ----------
    lines
        How many lines have run.
    stopped_at
        The frame and the line at which the code was stopped, if it was.
    """

    def __init__(self, function: Function, terms: int) -> None:
        self.seconds = SECONDS + SECONDS_PER_TERM * terms
        self.lines = 0
        self.stopped_at: tuple[FrameType, int] | None = None
        self._home = getattr(inspect.unwrap(function), "__globals__", None)
        self._is_own: dict[CodeType, bool] = {}
        self._spent = 0.0
        self._outermost = (sys.maxsize, 0)  # the depth and the line of the loop that goes on

    def __enter__(self) -> Self:
        self._earlier, self._clock = sys.gettrace(), time.monotonic()
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._earlier)

    def is_own(self, frame: FrameType) -> bool:
        """Is this the student's code, in a notebook or in a file of theirs?"""
        if frame.f_code not in self._is_own:
            names = frame.f_globals
            self._is_own[frame.f_code] = names is self._home or not _is_a_library(names)
        return self._is_own[frame.f_code]

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        if not self.is_own(frame):
            return None
        if _jumps_to_itself(frame.f_code):
            frame.f_trace_opcodes = True
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        if event in ("line", "opcode"):
            self.lines += 1
            now = time.monotonic()
            self._spent += min(now - self._clock, LONGEST_LINE)
            self._clock = now
            if self._spent > self.seconds - SEARCH:
                self._stop_at_the_top_of_the_loop(frame)
        return self._on_line

    def _stop_at_the_top_of_the_loop(self, frame: FrameType) -> None:
        """Of the lines that are still being run, that is the first in the outermost function.

        It is the line to show, and no `try` inside the loop can catch an exception from there.
        """
        place = _depth(frame), frame.f_lineno
        is_top_again = place == self._outermost
        self._outermost = min(self._outermost, place)
        if self._spent > self.seconds + (0 if is_top_again else 2 * SEARCH):
            self.stopped_at = frame, frame.f_lineno
            raise Stopped


@lru_cache
def _jumps_to_itself(code: CodeType) -> bool:
    """As `while True: pass` does, which never begins a new line."""
    steps = dis.get_instructions(code)
    return any(step.opname == "JUMP_BACKWARD" and step.argval == step.offset for step in steps)


def _depth(frame: FrameType | None) -> int:
    depth = 0
    while frame:
        frame, depth = frame.f_back, depth + 1
    return depth


def _is_a_library(names: dict[str, Any]) -> bool:
    """To judge by a module's global names."""
    package = str(names.get("__name__")).partition(".")[0]
    if package == "__main__":
        return False
    if package in sys.stdlib_module_names or package in ("hmmteach", "numpy"):
        return True
    file = names.get("__file__")
    return not isinstance(file, str) or not _LIBRARY_FOLDERS.isdisjoint(PurePath(file).parts)
