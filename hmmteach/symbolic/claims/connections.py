"""Following connections between things, such as letters that share a condition."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def connected(start: set[T], pairs: Sequence[set[T]]) -> set[T]:
    """All that can be reached from `start`, where each pair connects its members."""
    reached = set(start)
    for _ in pairs:  # no chain of connections is longer than the number of pairs
        for pair in pairs:
            if pair & reached:
                reached |= pair
    return reached
