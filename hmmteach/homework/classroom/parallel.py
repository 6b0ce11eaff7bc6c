"""Doing the same work for each student of a class, on every core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

STUDENTS_PER_PROCESS = 25
MOST_PROCESSES = 8

# A forked process inherits its work from this list, so the work need not be pickled.
_jobs: list[Callable[[Any], Any]] = []


def map_in_parallel(work: Callable[[T], R], items: Sequence[T], slow_items: int) -> Iterator[R]:
    """As `map(work, items)`, but in several processes if that is safe and saves time.

    `slow_items` is how many of the items take any time, such as the students who handed in a file.
    """
    if not items:
        return
    first = work(items[0])  # in this process, so that the others inherit what it imports and caches
    processes = _processes_to_use(slow_items)
    if processes < 2:
        yield first
        yield from map(work, items[1:])
        return
    _jobs.append(work)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _set_up_worker)
    try:
        others = pool.map(_run_job, items[1:], chunksize=4)
        yield first
        yield from others
    finally:
        pool.shutdown(cancel_futures=True)
        _jobs.pop()


def _processes_to_use(slow_items: int) -> int:
    """Forking is safe only on Linux, and only with no other threads, which numba may start."""
    if sys.platform != "linux" or threading.active_count() > 1 or "numba" in sys.modules:
        return 1
    cores = len(os.sched_getaffinity(0))
    return min(cores, slow_items // STUDENTS_PER_PROCESS, MOST_PROCESSES)


def _set_up_worker() -> None:
    """Make a worker leave Ctrl+C to its parent, and stop when the parent does for any reason."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run_job(item: Any) -> Any:
    """In a worker, do the inherited work on one item."""
    return _jobs[-1](item)
