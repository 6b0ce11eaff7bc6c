"""The numbers behind a trellis. A sweep is one pass of forward, backward or Viterbi over it."""

import itertools
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from hmmteach.core import (
    HMM,
    Algorithm,
    ForwardBackward,
    Held,
    Step,
    advance,
    backward_steps,
    best_paths,
    closing_terms,
    forward_steps,
    meet,
    viterbi_steps,
)
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observed
from hmmteach.notation.formulas import Factor, Recipe, recipe

MOST_TIES_COUNTED = 20


class Sweeps:
    """The steps of each algorithm on one sequence, computed when they are first asked for.

    `sweeps["forward"][n]` is column n. Every number is in the form that the model's arithmetic
    uses, so a float is a logarithm.
    """

    # Only an `Excerpt` changes these four.
    positions_before = 0  # positions of the sequence that come before the first column
    positions_after = 0  # and after the last
    hidden_states = 0  # how many states have no row of their own
    others_row: int | None = None  # the row that those states share

    def __init__(self, model: HMM, observed: Observed) -> None:
        """Prepare the sweeps of this model over these observations."""
        self.model = model
        self.observed = observed
        self.arithmetic = model.arithmetic
        self.states = list(range(model.J))  # the state that each row stands for
        self._computed: dict[Algorithm, list[Step]] = {}
        # Each writer asks for the same cells again, so the answers are remembered.
        self.recipe = lru_cache(maxsize=2048)(self._recipe)
        self.value_of = lru_cache(maxsize=2048)(self._value_of)
        self.arriving = lru_cache(maxsize=1)(self._arriving)

    def __getitem__(self, algorithm: Algorithm) -> list[Step]:
        if algorithm not in self._computed:
            self._computed[algorithm] = self._steps(algorithm)
        return self._computed[algorithm]

    def _steps(self, algorithm: Algorithm) -> list[Step]:
        """Run one algorithm, and give its columns from left to right."""
        if algorithm == "forward":
            return list(forward_steps(self.model, self.observed))
        if algorithm == "viterbi":
            return list(viterbi_steps(self.model, self.observed))
        return list(backward_steps(self.model, self.observed))[::-1]

    def table(self, algorithm: Algorithm) -> Array:
        """The value of every cell, as [n, j]."""
        return np.array([step.held_values for step in self[algorithm]])

    @cached_property
    def labels(self) -> list[str]:
        """The name of each row."""
        labels = [str(self.model.states[j]) for j in self.states]
        if self.hidden_states:
            labels.append(f"{self.hidden_states:,} other states")
        return labels

    @cached_property
    def moves(self) -> Array:
        """Whether A allows a move, as [from row, to row]."""
        return np.asarray(self.model.transition != 0)

    @cached_property
    def b(self) -> Held:
        """b_j(o_n) as [n, state]."""
        return self.model.b(self.observed)[:]

    @cached_property
    def forward_backward(self) -> ForwardBackward:
        """α and β together. This raises ImpossibleError if the sequence has probability 0."""
        return meet(self.model, self.observed, self["forward"], reversed(self["backward"]))

    def is_ruled_out(self, n: int, j: int) -> bool:
        """Whether the state at n is known in advance, and is not the state of row j."""
        known = self.observed.known
        if known is None or j == self.others_row:
            return False
        is_known = known[n] != -1
        return bool(is_known and known[n] != self.states[j])

    def rows_in(self, algorithm: Algorithm, n: int) -> Sequence[int]:
        """The rows that have a cell in column n, in the order in which they are worked out."""
        return range(len(self.labels))

    def starts_at(self, algorithm: Algorithm, n: int) -> bool:
        """Whether the cells of column n are made without the help of any other cell."""
        return n == (len(self.observed) - 1 if algorithm == "backward" else 0)

    def source_column(self, algorithm: Algorithm, n: int, j: int, i: int) -> int:
        """The column from which row i gives a term to cell (n, j)."""
        return n + 1 if algorithm == "backward" else n - 1

    def _recipe(self, algorithm: Algorithm, n: int, j: int) -> Recipe:
        """The factors that make up cell (n, j)."""
        has_end = self.model.end is not None
        return recipe(algorithm, self.moves, has_end, len(self.observed), n, j)

    def in_model(self, factor: Factor) -> Factor:
        """Where a factor of π, A or the end stands in the model: its rows become states."""
        return Factor(factor.table, tuple(self.states[j] for j in factor.at))

    def _value_of(self, factor: Factor) -> Number:
        """The number that a factor of π, A, B or the end stands for."""
        if factor.table == "emission":
            n, j = factor.at
            return self.b.array[n, self.states[j]]
        table, index = self.in_model(factor)
        return self.arithmetic.hold(self.model.parameters[table][index])

    def _arriving(self, algorithm: Algorithm, n: int) -> Array:
        """α_{n−1}(i) · a_ij as [i, j]: the terms before the emission. For Viterbi, δ replaces α."""
        previous = Held(self[algorithm][n - 1].held_values, self.arithmetic)
        return np.asarray(advance(previous, self.model.a).array)

    def xi(self, n: int, i: int) -> Array:
        """ξ_n(i, j) for each j: α_n(i) times the terms of β_n(i), divided by L."""
        terms_of_beta = Held(self["backward"][n].held_terms[:, i], self.arithmetic)
        both = self.forward_backward
        return np.asarray((both.alpha[n, i] * terms_of_beta / both.L).array)

    def closing_factors(self, algorithm: Algorithm) -> dict[int, list[Factor]]:
        """For each row, the factors of its term in the total, L or P*."""
        rows = range(len(self.labels))
        if algorithm == "backward":
            return {
                j: [Factor("initial", (j,)), Factor("emission", (0, j)), Factor("cell", (0, j))]
                for j in rows
            }
        N = len(self.observed) - 1
        if self.model.end is None:
            return {j: [Factor("cell", (N, j))] for j in rows}
        return {j: [Factor("cell", (N, j)), Factor("end", (j,))] for j in rows}

    def closing_terms(self, algorithm: str) -> Array:
        """For each row, the value of its term in the total, L or P*."""
        if algorithm == "backward":
            first_alpha = next(forward_steps(self.model, self.observed)).held_values
            return self.arithmetic.times(first_alpha, self["backward"][0].held_values)
        if algorithm == "viterbi":
            return closing_terms(self["viterbi"][-1])
        return closing_terms(self["forward"][-1])

    def total(self, algorithm: str) -> Number:
        """L, or for Viterbi P*."""
        terms = self.closing_terms(algorithm)
        if algorithm == "viterbi":
            return self.arithmetic.max(terms)
        return self.arithmetic.sum(terms)

    @cached_property
    def best(self) -> list[tuple[int, ...]]:
        """The paths that tie for best, as rows, with the tie rule's choice first.

        The list stops one path after MOST_TIES_COUNTED, which shows that there are more.
        """
        return list(itertools.islice(best_paths(self["viterbi"]), MOST_TIES_COUNTED + 1))

    def columns_of(self, path: Sequence[int]) -> Sequence[int]:
        """The column in which a whole path visits each of its rows."""
        return range(len(path))


def shares_of(logs: Array) -> Array:
    """Turn each row of log-probabilities into shares that sum to 1, or into zeros if all are 0."""
    with np.errstate(invalid="ignore"):
        shares = np.exp(logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True))
    return np.where(np.isnan(shares), 0, shares)
