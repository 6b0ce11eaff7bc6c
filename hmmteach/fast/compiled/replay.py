"""Sweeps forward, and then gives α again a segment at a time, from the last segment to the first.

Whatever goes backwards needs α in that order. It is either stored meanwhile or worked out twice.
"""

from collections.abc import Iterator
from typing import TypeAlias

from hmmteach.fast.compiled.sweep import Group, OutOfRangeError, Sweep
from hmmteach.fast.compiled.tables import NOT_WANTED
from hmmteach.inputs.numbers import Array

# For each segment: its first n, one past its last n, and a table that starts with its α.
Replay: TypeAlias = Iterator[tuple[int, int, Array]]


def replay_alpha(sweep: Sweep, group: Group, storage: Array | None = None) -> Replay:
    """Score a group of sequences, which must be possible, and give its α from the end.

    `storage` is any memory in which α may wait, with a row of plain floats for each n of the
    group. The wide format has exponents too, and so cannot use it.
    """
    if storage is None or not sweep.tables.is_scaled:
        return _recomputed(sweep, group)
    return _stored(sweep, group, storage)


def _stored(sweep: Sweep, group: Group, storage: Array) -> Replay:
    """The forward kernel writes into the storage.

    The storage's rows need not be padded. A row's padding then lands in the next row, which
    overwrites it; and what the backward kernel reads in its place is multiplied by a β of 0.
    """
    is_padded = storage.shape[2] == sweep.tables.size
    column = sweep.new_column()
    parts = []
    for first, stop in group.segments:
        if stop < group.end or is_padded:
            alpha = storage[:, first - group.begin :]
        else:
            alpha = sweep.segment_table()  # the last row has no next row for its padding
        sweep.forward(group.first_sequence, first, stop, column, alpha)
        parts.append((first, stop, alpha))
    return reversed(parts)


def _recomputed(sweep: Sweep, group: Group) -> Replay:
    """Only the column at the start of each segment is saved, and the rest is worked out again."""
    alpha = sweep.segment_table()
    column = sweep.new_column()
    saved_columns = []
    for first, stop in group.segments:
        if stop < group.end:
            saved_columns.append(column.copy())
            sweep.forward(group.first_sequence, first, stop, column, NOT_WANTED)
        else:
            sweep.forward(group.first_sequence, first, stop, column, alpha)
    if sweep.has_zero_likelihood(group):
        raise sweep.impossibility(group) if sweep.zeros_are_true else OutOfRangeError
    for first, stop in reversed(group.segments):
        if stop < group.end:
            column = saved_columns.pop()
            sweep.forward(group.first_sequence, first, stop, column, alpha, scores=False)
        yield first, stop, alpha
