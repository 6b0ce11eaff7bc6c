"""A path as its runs: each unbroken stretch in one state."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from hmmteach.displayable import Displayable
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed


class Segment(NamedTuple):
    """The path is in `state` throughout `path[start:stop]`. Positions count from 0."""

    state: Label
    start: int
    stop: int


class Segments(list[Segment], Displayable):
    """A list of `Segment`, which draws itself as a table. So does a slice of it.

    `states` has the model's states, and `times` the data's own index, or None. `missing[n]`
    says whether o_n is missing, if any is.
    """

    def __init__(
        self,
        segments: Iterable[Segment] = (),
        states: tuple[Label, ...] = (),
        times: Any = None,
        missing: Array | None = None,
    ) -> None:
        super().__init__(segments)
        self.states = states
        self.times = times
        self.missing = missing

    def __getitem__(self, which: Any) -> Any:
        found = super().__getitem__(which)
        if isinstance(which, slice):
            return Segments(found, self.states, self.times, self.missing)
        return found


def segments_of(path: Array, states: tuple[Label, ...], observed: Observed) -> Segments:
    """The runs of a path, which has an index into `states` for each position."""
    starts = [0, *(np.flatnonzero(path[1:] != path[:-1]) + 1).tolist()]
    stops = [*starts[1:], len(path)]
    labels = [states[j] for j in path[starts].tolist()]
    missing = observed.missing if observed.missing.any() else None
    return Segments(map(Segment, labels, starts, stops), states, observed.index, missing)
