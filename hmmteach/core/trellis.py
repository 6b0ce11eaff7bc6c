"""Forward, backward and Viterbi: one recursion, a column at a time.

Each new cell gathers one term from every cell of the column before it:

    forward    α_n(j) =  Σ_i  α_{n−1}(i) · a_ij b_j(o_n)
    Viterbi    δ_n(j) = max_i δ_{n−1}(i) · a_ij b_j(o_n)
    backward   β_n(j) =  Σ_i  β_{n+1}(i) · a_ji b_i(o_{n+1})
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal, TypeAlias

import numpy as np

from hmmteach.core.display import Displayable
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array, read_only
from hmmteach.core.observations import Observations, observe

Algorithm: TypeAlias = Literal["forward", "backward", "viterbi"]


@dataclass(frozen=True, eq=False)
class Step(Displayable):
    """Column n of a trellis. `terms[i, j]` is what cell i of the column before gave to cell j.

    The column computed first has nothing before it, and a single row of terms.
    """

    algorithm: Algorithm
    n: int
    model: HMM = field(repr=False)
    held_terms: Array = field(repr=False)  # "held": as the model's arithmetic keeps them
    held_values: Array

    @property
    def values(self) -> Array:
        return read_only(self.model.arithmetic.release(self.held_values))

    @property
    def terms(self) -> Array:
        return read_only(self.model.arithmetic.release(self.held_terms))

    @property
    def log_values(self) -> Array:
        return read_only(self.model.arithmetic.log(self.held_values))

    @property
    def log_terms(self) -> Array:
        return read_only(self.model.arithmetic.log(self.held_terms))

    @cached_property
    def survivors(self) -> tuple[tuple[int, ...], ...]:
        """Viterbi's ψ_n(j) for each j: every i whose term wins, so more than one is a tie."""
        if self.algorithm != "viterbi" or self.n == 0:
            return ((),) * self.model.J
        arithmetic = self.model.arithmetic
        wins = arithmetic.reaches(self.held_terms, self.held_values)
        wins &= self.held_terms != arithmetic.zero
        return tuple(tuple(np.flatnonzero(column).tolist()) for column in wins.T)


def advance(
    previous: Array,
    weights: Array,
    total: Callable[[Array], Array] = np.add.reduce,
    times: Callable[[Array, Array], Array] = np.multiply,
) -> tuple[Array, Array]:
    """The recursion: terms[i, j] = previous[i] · weights[i, j], and their total over i."""
    terms = times(previous[:, np.newaxis], weights)
    return read_only(terms), read_only(total(terms))


def edge_weights(model: HMM) -> Callable[[int], Array]:
    """For a symbol's code k, the weights a_ij · b_j(k) on the edges that lead into its column."""
    arithmetic = model.arithmetic
    a, b = arithmetic.hold(model.transition), arithmetic.hold(model.emitting)
    return cache(lambda k: arithmetic.times(a, b[k]))


def forward_steps(model: HMM, observations: Observations) -> Iterator[Step]:
    """α_n(j) = P(Y_0 = o_0, …, Y_n = o_n, X_n = j), for n = 0, …, N."""
    return _sweep("forward", model, observe(model.symbols, observations).codes)


def viterbi_steps(model: HMM, observations: Observations) -> Iterator[Step]:
    """δ_n(j), the probability of the best path to j that emits o_0, …, o_n, for n = 0, …, N."""
    return _sweep("viterbi", model, observe(model.symbols, observations).codes)


def backward_steps(model: HMM, observations: Observations) -> Iterator[Step]:
    """β_n(j) = P(Y_{n+1} = o_{n+1}, …, Y_N = o_N | X_n = j), for n = N, …, 0."""
    return _sweep("backward", model, observe(model.symbols, observations).codes)


def _sweep(algorithm: Algorithm, model: HMM, o: Array) -> Iterator[Step]:
    arithmetic, weights, N = model.arithmetic, edge_weights(model), len(o) - 1
    total = arithmetic.max if algorithm == "viterbi" else arithmetic.sum
    if algorithm == "backward":
        first, start = N, arithmetic.hold(model.stopping)
        edges = ((n, weights(o[n + 1]).T) for n in reversed(range(N)))
    else:
        pi, b = arithmetic.hold(model.initial), arithmetic.hold(model.emitting[o[0]])
        first, start = 0, arithmetic.times(pi, b)
        edges = ((n, weights(o[n])) for n in range(1, N + 1))

    step = Step(algorithm, first, model, read_only(start)[np.newaxis], start)
    yield step
    for n, into_n in edges:
        step = Step(
            algorithm, n, model, *advance(step.held_values, into_n, total, arithmetic.times)
        )
        yield step
