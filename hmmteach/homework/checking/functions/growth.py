"""Telling whether a function lists every path, and so must not be given a long input."""

import tracemalloc

import numpy as np

from hmmteach.homework.checking.functions.running import Run, run
from hmmteach.homework.checking.functions.trial import Function


def lists_paths(function: Function) -> bool:
    """Twice the observations take twice the work, or four times. Listing paths takes far more."""
    if _run_on(function, 10).lines > 12 * _run_on(function, 5).lines:
        return True
    # numpy can list the paths in one line, which cannot be stopped. But they take up memory.
    half_a_float_for_each_path = 4 * 2**15
    return _peak_bytes(function, 15) > half_a_float_for_each_path


def _run_on(function: Function, length: int) -> Run:
    half = np.full((2, 2), 0.5)
    return run(function, [half[0], half, half, np.zeros(length, int)], "")


def _peak_bytes(function: Function, length: int) -> int:
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        _run_on(function, length)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        if not was_tracing:
            tracemalloc.stop()
    return peak - before
