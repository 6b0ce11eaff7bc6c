"""The likelihood as a function of two parameters, and EM when only those two may move."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from hmmteach.core import engine
from hmmteach.core.arithmetic import LOGS
from hmmteach.core.em import EMStep
from hmmteach.core.errors import InputError
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array
from hmmteach.core.observations import Observed
from hmmteach.core.reestimation import Rules, ratios, reestimated
from hmmteach.core.trellis import advance

Entry: TypeAlias = tuple[str, tuple[int, ...]]  # a table's name, and an index into it
Point: TypeAlias = tuple[float, float]


def row_of(model: HMM, entry: Entry) -> list[Entry]:
    """The entries that sum to 1 with this one, itself included."""
    name, (j, *_) = entry
    if name == "initial":
        return [(name, (i,)) for i in range(model.J)]
    if name == "emission":
        return [(name, (j, k)) for k in range(model.K)]
    moves: list[Entry] = [("transition", (j, i)) for i in range(model.J)]
    return moves if model.end is None else [*moves, ("end", (j,))]


class Landscape:
    """The models that differ from one in two entries. The rest of their rows keep their ratios."""

    def __init__(self, model: HMM, sequences: Sequence[Observed], x: Entry, y: Entry) -> None:
        self.model, self.sequences, self.entries = model.as_floats(), sequences, (x, y)
        self.one_row = y in row_of(model, x)
        self.rests = [[e for e in row_of(model, entry) if e not in (x, y)] for entry in (x, y)]
        if x == y or not all(self.rests):
            raise InputError(
                "These two parameters cannot move separately, since a row must sum to 1. "
                "Choose them from different rows, of two entries or more."
            )

    def point(self, model: HMM) -> Point:
        x, y = (float(model.parameters[name][index]) for name, index in self.entries)
        return x, y

    def tables(self, xs: Array, ys: Array) -> dict[str, Array]:
        """A model for each point, along a last axis. Two entries of one row need x + y ≤ 1."""
        old = self.model.parameters
        tables = {name: np.repeat(table[..., None], len(xs), -1) for name, table in old.items()}
        for (name, index), values, rest in zip(self.entries, (xs, ys), self.rests, strict=True):
            tables[name][index] = values
            left_over = np.maximum(0, 1 - (xs + ys if self.one_row else values))
            total = sum(old[key][place] for key, place in rest)
            for key, place in rest:
                share = old[key][place] / total if total else 1 / len(rest)
                tables[key][place] = left_over * share
        return tables

    def model_at(self, point: Point) -> HMM:
        tables = self.tables(*np.array(point)[:, None])
        return self.model.replace(**{name: table[..., 0] for name, table in tables.items()})

    def log_likelihoods(self, xs: Array, ys: Array) -> Array:
        """ln L at each point: the forward recursion, on all the models at once."""
        held = {name: LOGS.hold(table) for name, table in self.tables(xs, ys).items()}
        return np.asarray(sum(_forward(held, observed.codes) for observed in self.sequences))

    def climb(self, start: Point) -> Iterator[EMStep]:
        """EM within the landscape. There too, Q is greatest at each entry's share of the counts."""
        model = self.model_at(start)
        for iteration in itertools.count(1):
            counts, log_likelihood = engine.expectation(model, self.sequences)
            estimates = ratios(model, counts, Rules.checked())
            before, model = model, self.model_at(self.point(reestimated(model, estimates)))
            yield EMStep(iteration, before, log_likelihood, counts, estimates, model)


def _forward(held: Mapping[str, Array], o: Array) -> Array:
    def emit(alpha: Array, k: int) -> Array:
        missing = k == held["emission"].shape[1]
        return alpha if missing else LOGS.times(alpha, held["emission"][:, k])

    alpha = emit(held["initial"], o[0])
    for k in o[1:]:
        alpha = emit(advance(alpha, held["transition"], LOGS.sum, LOGS.times)[1], k)
    total: Array = LOGS.sum(LOGS.times(alpha, held["end"]) if "end" in held else alpha)
    return total
