"""A trellis as a student works it: the core's step, on inputs that a mistake may have altered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hmmteach.core.inference import ForwardBackward, shares
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array
from hmmteach.core.observations import Observations, Observed, observe
from hmmteach.core.trellis import Algorithm, advance, edge_weights
from hmmteach.homework.checking.rounding import BY_HAND, ByHand

LETTERS = {"forward": "α", "backward": "β", "viterbi": "δ"}
_ON_EDGES = ("transposed-transition", "missing-emission", "previous-symbol", "source-emission")
_AT_START = ("missing-initial", "extra-transition", "missing-first-emission")
TRELLIS_MISTAKES: dict[Algorithm, tuple[str, ...]] = {
    "forward": (*_ON_EDGES, "max-for-sum", "normalised-columns", *_AT_START),
    "viterbi": (*_ON_EDGES, "sum-for-max", "normalised-columns", *_AT_START),
    "backward": (*_ON_EDGES, "max-for-sum", "normalised-columns", "missing-end"),
}


@dataclass(frozen=True, eq=False)
class Working:
    """One way to work a problem: correctly, with a mistake, or from the student's own tables."""

    given: HMM
    observed: Observed
    model: ByHand
    mistake: str | None = None
    own: Mapping[Algorithm, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, model: HMM, observations: Observations) -> "Working":
        return cls(model, observe(model.symbols, observations), ByHand(model))

    def making(self, mistake: str | None) -> "Working":
        if mistake == self.mistake:
            return self
        if mistake not in self._mistaken:
            model = self.model
            if mistake == "transposed-transition":
                model = ByHand(model, transition=model.transition.T)
            self._mistaken[mistake] = replace(self, model=model, mistake=mistake)
        return self._mistaken[mistake]

    @cached_property
    def _mistaken(self) -> dict[str | None, "Working"]:
        return {}

    @cached_property
    def _tables(self) -> dict[Algorithm, Array]:
        return dict(self.own)

    @cached_property
    def _edge_weights(self) -> list[Array]:
        return list(map(edge_weights(self.model), self.observed.codes))

    @property
    def stopping(self) -> Array:
        return self.model.emitting[-1] if self.mistake == "missing-end" else self.model.stopping

    def times(self, algorithm: Algorithm) -> range:
        """Each n, in the order in which the algorithm reaches it."""
        times = range(len(self.observed))
        return times[::-1] if algorithm == "backward" else times

    def weights(self, n: int) -> Array:
        """What multiplies a cell on its way from time n − 1 to time n, as [from, to]."""
        a, b = self.model.transition, self.model.emitting[self.observed.codes[n]]
        match self.mistake:
            case "missing-emission":
                return a
            case "source-emission":
                return np.asarray(a * b[:, np.newaxis])
        return self._edge_weights[n - (self.mistake == "previous-symbol")]

    def column(self, algorithm: Algorithm, n: int, previous: Array | None) -> Array:
        """Column n, from the one that the algorithm computes before it."""
        swapped = self.mistake == ("sum-for-max" if algorithm == "viterbi" else "max-for-sum")
        total = BY_HAND.max if (algorithm == "viterbi") != swapped else BY_HAND.sum
        if previous is None:
            column = self.stopping if algorithm == "backward" else self._first_column()
        else:
            weights = self.weights(n + 1).T if algorithm == "backward" else self.weights(n)
            _, column = advance(previous, weights, total)
        return shares(self.model, column) if self.mistake == "normalised-columns" else column

    def _first_column(self) -> Array:
        pi, b = self.model.initial, self.model.emitting[self.observed.codes[0]]
        match self.mistake:
            case "missing-initial":
                return np.asarray(b)
            case "missing-first-emission":
                return pi
            case "extra-transition":
                return advance(pi, self._edge_weights[0])[1]
        return np.asarray(pi * b)

    def table(self, algorithm: Algorithm) -> Array:
        """α, β or δ as [n, j]."""
        if algorithm not in self._tables:
            table, previous = np.empty((len(self.observed), self.model.J), object), None
            for n in self.times(algorithm):
                table[n] = previous = self.column(algorithm, n, previous)
            self._tables[algorithm] = table
        return self._tables[algorithm]

    @cached_property
    def both(self) -> ForwardBackward:
        alpha, beta = self.table("forward"), self.table("backward")
        return ForwardBackward(self.model, self.observed, alpha, beta)
