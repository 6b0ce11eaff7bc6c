"""The likelihood as a function of two parameters, and EM when only those two may move."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from hmmteach import fast
from hmmteach.core import (
    HMM,
    LOGS,
    Chain,
    Counts,
    EMStep,
    Likelihoods,
    Rules,
    closing_terms,
    em_iterations,
    m_step,
)
from hmmteach.core.folding import Folding
from hmmteach.core.forward import forward_recursion
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.training.entries import Entry, row_of, share_out

Point: TypeAlias = tuple[float, float]


class Landscape:
    """The models that differ from one in two entries. The rest of their rows keep their ratios."""

    def __init__(self, model: HMM, sequences: Sequence[Observed], x: Entry, y: Entry) -> None:
        """The entries x and y are the two axes."""
        self.model = model.as_floats()
        self.sequences = sequences
        self.entries = (x, y)
        self.one_row = y in row_of(model, x)  # are both entries in the same row?
        # For x and for y, the other entries of its row, which make the sum up to 1.
        self.rests = [self._rest_of_row(x), self._rest_of_row(y)]
        if x == y or not all(self.rests):
            raise InputError(
                "These two parameters cannot move separately, since a row must sum to 1. "
                "Choose them from different rows, of two entries or more."
            )

    def _rest_of_row(self, entry: Entry) -> list[Entry]:
        return [other for other in row_of(self.model, entry) if other not in self.entries]

    def point(self, model: HMM) -> Point:
        """A model's values of the two entries."""
        x, y = (float(model.parameters[name][index]) for name, index in self.entries)
        return x, y

    def tables(self, xs: Array, ys: Array) -> dict[str, Array]:
        """A model for each point, along a last axis. Two entries of one row need x + y ≤ 1."""
        tables = {
            name: np.repeat(table[..., np.newaxis], len(xs), axis=-1)
            for name, table in self.model.parameters.items()
        }
        for (name, index), values, rest in zip(self.entries, (xs, ys), self.rests, strict=True):
            tables[name][index] = values
            taken = xs + ys if self.one_row else values
            share_out(np.maximum(0, 1 - taken), rest, self.model, tables)
        return tables

    def model_at(self, point: Point) -> HMM:
        """The model in which the two entries have these values."""
        x, y = point
        tables = self.tables(np.array([x]), np.array([y]))
        return self.model.replace(**{name: table[..., 0] for name, table in tables.items()})

    def log_likelihoods(self, xs: Array, ys: Array) -> Array:
        """ln L at each point: the forward recursion, on all the models at once."""
        tables = self.tables(xs, ys)
        if self.model.silent:
            tables |= _each_folded(self.model.chain, tables)
        stack = self.model.folded.with_valid_tables(tables)  # one HMM, with a last axis of points
        total = np.zeros(len(xs))
        for observed in self.sequences:
            [last] = deque(forward_recursion(stack, self._b(stack, observed)), maxlen=1)
            total += LOGS.sum(closing_terms(last))
        return total

    def _b(self, stack: HMM, observed: Observed) -> Likelihoods:
        """b_j(o_n) with a last axis for the points, which has length 1 if they all share it."""
        if not any(name == "emission" for name, _ in self.entries):
            b = self.model.b(observed)
            return Likelihoods(b.table[..., np.newaxis], b.rows)
        b = stack.emitter.b(observed)
        if observed.known is None:
            return b
        allowed = observed.allowed(stack.J).astype(float)
        return b.times(stack.store(allowed[..., np.newaxis]))

    def climb(self, start: Point) -> Iterator[EMStep]:
        """EM within the landscape. There too, Q is greatest at each entry's share of the counts."""

        def m_step_within(model: HMM, counts: Counts, rules: Rules) -> HMM:
            return self.model_at(self.point(m_step(model, counts, rules)))

        first = self.model_at(start)
        return em_iterations(first, self.sequences, Rules(), fast.expectation, m_step_within)


def _each_folded(chain: Chain, tables: dict[str, Array]) -> dict[str, Array]:
    """These tables of the chain, with the silent states folded at each place on the last axis."""
    each = []
    for m in range(tables["initial"].shape[-1]):
        one: dict[str, Any] = {name: tables[name][..., m] for name in chain.tables}
        each.append(Folding(replace(chain, **one)).folded.tables)
    return {name: np.stack([one[name] for one in each], axis=-1) for name in chain.tables}
