"""Telling whether a function lists every path, and so must not be given a long input."""

import tracemalloc

import numpy as np

from hmmteach.homework.checking.functions.running import CallResult, run
from hmmteach.homework.checking.functions.trial import Function


def lists_paths(function: Function) -> bool:
    """Whether the function's time or memory grows as the number of paths does."""
    # Twice the observations take a recursion twice the work, or four times. Listing takes far more.
    if _run_on_length(function, 10).lines > 12 * _run_on_length(function, 5).lines:
        return True
    # numpy can list the paths in one line, which cannot be stopped. But they take up memory.
    length = 15
    paths: int = 2**length
    return _peak_bytes(function, length) > 4 * paths  # which is half a float for each path


def _run_on_length(function: Function, length: int) -> CallResult:
    """Run the function on so many observations, with a model of two states."""
    halves = np.full((2, 2), 0.5)
    return run(function, [halves[0], halves, halves, np.zeros(length, int)], wanted="")


def _peak_bytes(function: Function, length: int) -> int:
    """The most memory that the function takes up at once, on so many observations."""
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        _run_on_length(function, length)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        if not was_tracing:
            tracemalloc.stop()
    return peak - before
