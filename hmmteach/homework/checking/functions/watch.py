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

SECONDS = 3.0  # are allowed for any input
SECONDS_PER_TERM = 50e-6  # are added for each of the J²N terms. Plain loops take about 2e-6.
LONGEST_LINE = 0.1  # No line counts for more seconds. A slow one, such as an import, is not a loop.
SEARCH = 0.5  # In so many seconds before the limit, the watch looks for the loop that goes on.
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
        self._function_globals = getattr(inspect.unwrap(function), "__globals__", None)
        self._is_own: dict[CodeType, bool] = {}
        self._spent = 0.0
        self._top_of_loop = (sys.maxsize, 0)  # its depth of calls, and its line

    def __enter__(self) -> Self:
        self._earlier_trace = sys.gettrace()
        self._clock = time.monotonic()
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._earlier_trace)

    def is_own(self, frame: FrameType) -> bool:
        """Whether the frame runs the student's code, from a notebook or a file of theirs."""
        if frame.f_code not in self._is_own:
            is_beside_the_function = frame.f_globals is self._function_globals
            self._is_own[frame.f_code] = is_beside_the_function or not _is_library(frame.f_globals)
        return self._is_own[frame.f_code]

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        """Python calls this as each function starts. It returns the tracer of that one's lines."""
        if not self.is_own(frame):
            return None
        if _jumps_to_itself(frame.f_code):
            frame.f_trace_opcodes = True
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        """Python calls this before each of the student's lines. It adds up the time."""
        if event in ("line", "opcode"):
            self.lines += 1
            now = time.monotonic()
            self._spent += min(now - self._clock, LONGEST_LINE)
            self._clock = now
            if self._spent > self.seconds - SEARCH:
                self._stop_at_the_top_of_the_loop(frame)
        return self._on_line

    def _stop_at_the_top_of_the_loop(self, frame: FrameType) -> None:
        """Raise `Stopped` if the time is up, but wait a little for the top of the loop.

        Of the lines that are still being run, the top is the first in the outermost function. It
        is the line to show, and no `try` inside the loop can catch an exception from there.
        """
        place = _depth(frame), frame.f_lineno
        is_at_the_top = place == self._top_of_loop
        self._top_of_loop = min(self._top_of_loop, place)
        limit = self.seconds if is_at_the_top else self.seconds + 2 * SEARCH
        if self._spent > limit:
            self.stopped_at = frame, frame.f_lineno
            raise Stopped


@lru_cache
def _jumps_to_itself(code: CodeType) -> bool:
    """Whether it has a loop such as `while True: pass`, which never begins a new line."""
    steps = dis.get_instructions(code)
    return any(step.opname == "JUMP_BACKWARD" and step.argval == step.offset for step in steps)


def _depth(frame: FrameType | None) -> int:
    """How many calls deep the frame is."""
    depth = 0
    while frame is not None:
        depth += 1
        frame = frame.f_back
    return depth


def _is_library(module_globals: dict[str, Any]) -> bool:
    """Whether the module with these global variables is part of Python or of a package."""
    package = str(module_globals.get("__name__")).partition(".")[0]
    if package == "__main__":
        return False
    if package in sys.stdlib_module_names or package in ("hmmteach", "numpy"):
        return True
    file = module_globals.get("__file__")
    if not isinstance(file, str):
        return True
    return not _LIBRARY_FOLDERS.isdisjoint(PurePath(file).parts)
