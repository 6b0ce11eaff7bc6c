"""A progress bar that appears only once there is something to wait for."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar
from weakref import WeakSet

T = TypeVar("T")

PATIENCE = 1.0  # seconds

# The loop that may show a bar. The set is weak, so that a loop which was left early drops out.
_under_way: "WeakSet[Iterator[object]]" = WeakSet()


def with_progress(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Iterate over `total` items, with a progress bar if that takes more than a second.

    Of loops inside one another, only the outermost that has several steps gets a bar.
    """
    if _under_way or total <= 1:
        return iter(items)
    watched = _watched(iter(items), description, total)
    _under_way.add(watched)
    return watched


def _watched(items: Iterator[T], description: str, total: int) -> Iterator[T]:
    """Yield the items with no bar until the time is up, and then the rest with a bar."""
    # tqdm has a delay of its own, but in a notebook it would build its widgets on every call.
    deadline = time.monotonic() + PATIENCE
    try:
        for done, item in enumerate(items, start=1):
            yield item
            if time.monotonic() > deadline and done < total:
                yield from _with_bar(items, description, total, done)
                return
    finally:
        _under_way.clear()


def _with_bar(items: Iterator[T], description: str, total: int, done: int) -> Iterator[T]:
    from tqdm.auto import tqdm

    tqdm.monitor_interval = 0  # its watchdog is a thread, which a browser cannot start
    # With disable=None it shows in a terminal or a notebook, and stays out of logs.
    bar = tqdm(desc=description, total=total, initial=done, leave=False, disable=None)
    try:
        for item in items:
            yield item
            bar.update()
    finally:
        bar.n = total  # a notebook keeps an unfinished bar, in red, though stopping early is fine
        bar.close()
