"""The numbers behind a trellis. A sweep is one pass of forward, backward or Viterbi over it."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from hmmteach.core import (
    HMM,
    Algorithm,
    ForwardBackward,
    Probabilities,
    Step,
    advance,
    backward_steps,
    best_paths,
    closing_terms,
    forward_steps,
    stacked,
    viterbi_steps,
)
from hmmteach.core.routes import best_route
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observed
from hmmteach.notation.cells import Factor, Recipe, recipe
from hmmteach.views.drawing.palette import state_colour

MOST_TIES_COUNTED = 20


class Sweeps:
    """The steps of each algorithm on one sequence, computed when they are first asked for.

    `sweeps["forward"][n]` is column n. Every number is in the form that the model's arithmetic
    uses, so a float is a logarithm. Throughout, (n, j) is a cell, and i is the row of one of its
    terms. A model with silent states must be folded first, or else given to `SilentSweeps`.
    """

    # Only an `Excerpt` changes these four.
    positions_before = 0  # positions of the sequence that come before the first column
    positions_after = 0  # and after the last
    undrawn_count = 0  # how many states have no row of their own
    others_row: int | None = None  # the row that those states share

    # Only `SilentSweeps` changes these three.
    first_emission = 0  # the column of the first observation
    silent_rows: Sequence[int] = ()
    outside_row: int | None = None  # stands for the begin or the end, which are not drawn

    def __init__(self, model: HMM, observed: Observed) -> None:
        """Prepare the sweeps of this model over these observations."""
        self.model = model
        self.observed = observed
        self.arithmetic = model.arithmetic
        self.states = list(range(model.J))  # for each row, its index in `model.states`
        self.parameters = model.parameters
        self._computed: dict[Algorithm, list[Step]] = {}
        # Each writer asks for the same cells again, so the answers are remembered.
        self.recipe = lru_cache(maxsize=2048)(self._recipe)
        self.counted_rows = lru_cache(maxsize=2048)(self._counted_rows)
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
        return np.array([step.stored_values for step in self[algorithm]])

    @cached_property
    def labels(self) -> list[str]:
        """The name of each row."""
        labels = [str(self.model.states[j]) for j in self.states]
        if self.undrawn_count:
            labels.append(f"{self.undrawn_count:,} other states")
        return labels

    @cached_property
    def colours(self) -> list[str]:
        """The colour of each row."""
        return [state_colour(j) for j in range(len(self.labels))]

    def outside_label(self, algorithm: Algorithm) -> str:
        """The name of `outside_row`, if there is one."""
        return ""

    @property
    def emitting_only(self) -> "Sweeps":
        """The same sweeps without any silent rows, or their extra column."""
        return self

    def moves_into(self, n: int) -> list[list[int]]:
        """Each move [i, j] that A allows from row i into cell (n, j)."""
        return self._allowed_moves

    @cached_property
    def _allowed_moves(self) -> list[list[int]]:
        return list(np.argwhere(self.moves).tolist())

    @cached_property
    def moves(self) -> Array:
        """Whether A allows a move, as [from row, to row]."""
        return np.asarray(self.model.transition != 0)

    @cached_property
    def b(self) -> Probabilities:
        """b_j(o_n) as [n, state]."""
        return self.model.b(self.observed)[:]

    @cached_property
    def forward_backward(self) -> ForwardBackward:
        """α and β together. This raises ImpossibleError if the sequence has probability 0."""
        alpha = stacked(self.model, self["forward"])
        beta = stacked(self.model, self["backward"])
        both = ForwardBackward(self.model, self.model.b(self.observed), alpha, beta)
        both.check_possible()
        return both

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
        return self.arithmetic.store(self.parameters[table][index])

    def _arriving(self, algorithm: Algorithm, n: int) -> Array:
        """α_{n−1}(i) · a_ij as [i, j]: the terms before the emission. For Viterbi, δ replaces α."""
        previous = self[algorithm][n - 1].column
        return np.asarray(advance(previous, self.model.a).array)

    def xi(self, n: int) -> Array:
        """ξ_n as [i, j]: α_n(i) times the terms of β_n(i), divided by L."""
        terms_of_beta = Probabilities(self["backward"][n].stored_terms.T, self.arithmetic)
        both = self.forward_backward
        return np.asarray((both.alpha[n, :, None] * terms_of_beta / both.L).array)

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
            # π_j · b_j(o_0) · β_0(j), in which the first two factors are α_0(j).
            first_alpha = next(forward_steps(self.model, self.observed)).stored_values
            return self.arithmetic.times(first_alpha, self["backward"][0].stored_values)
        if algorithm == "viterbi":
            return closing_terms(self["viterbi"][-1])
        return closing_terms(self["forward"][-1])

    def total(self, algorithm: str) -> Number:
        """L, or for Viterbi P*."""
        terms = self.closing_terms(algorithm)
        if algorithm == "viterbi":
            return self.arithmetic.max(terms)
        return self.arithmetic.sum(terms)

    def survivors(self, n: int, j: int) -> Sequence[int]:
        """Viterbi's ψ_n(j): the rows whose terms win the cell's maximum. Several are a tie."""
        return self["viterbi"][n].survivors[j]

    @cached_property
    def best_endings(self) -> list[int]:
        """The rows whose terms win Viterbi's last maximum, which gives P*."""
        terms = self.closing_terms("viterbi")
        wins = self.arithmetic.reaches(terms, self.arithmetic.max(terms))
        return list(np.flatnonzero(wins).tolist())

    def _counted_rows(self, algorithm: Algorithm, n: int, j: int) -> Sequence[int]:
        """The rows whose terms make up a cell: all that are not 0, or for Viterbi the winners."""
        if self.starts_at(algorithm, n):
            return []
        if algorithm == "viterbi":
            return self.survivors(n, j)
        terms = self[algorithm][n].stored_terms[:, j].tolist()
        return [i for i, term in enumerate(terms) if term != self.arithmetic.zero]

    def paths_of(self, algorithm: Algorithm, n: int, j: int) -> Iterator[tuple[int, ...]]:
        """Each path that counts in a cell, as rows from left to right.

        The search goes depth first, from the cell to the cells of its terms.
        """
        visited: list[int] = []  # the rows on the way from the first cell to the present one
        # Each entry is a cell (n, j), after its depth: how many of `visited` lead up to it.
        to_visit = [(0, n, j)]
        while to_visit:
            depth, n, j = to_visit.pop()
            del visited[depth:]
            if j != self.outside_row:
                visited.append(j)
            if j == self.outside_row or self.starts_at(algorithm, n):
                yield tuple(visited if algorithm == "backward" else reversed(visited))
                continue
            # The last to be added is visited first, so reversing keeps the rows in order.
            for i in reversed(self.counted_rows(algorithm, n, j)):
                to_visit.append((depth + 1, self.source_column(algorithm, n, j, i), i))

    @cached_property
    def best(self) -> list[tuple[int, ...]]:
        """The paths that tie for best, as rows, with the tie rule's choice first.

        The list stops one path after MOST_TIES_COUNTED, which shows that there are more.
        """
        return list(itertools.islice(best_paths(self["viterbi"]), MOST_TIES_COUNTED + 1))

    def columns_of(self, path: Sequence[int]) -> Sequence[int]:
        """The column in which a whole path visits each of its rows."""
        return range(len(path))

    def best_route(self, model: HMM) -> list[int]:
        """The best path with its silent states, as indices into the chain of the unfolded model."""
        return best_route(model, self.emitting_only.best[0])


def folded_for(algorithm: str, model: HMM) -> HMM:
    """The model without silent states that gives the same numbers in this algorithm."""
    return model.folded_for_viterbi if algorithm == "viterbi" else model.folded


def shares_of(logs: Array) -> Array:
    """Turn each row of log-probabilities into shares that sum to 1, or into zeros if all are 0."""
    with np.errstate(invalid="ignore"):
        shares = np.exp(logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True))
    return np.where(np.isnan(shares), 0, shares)
