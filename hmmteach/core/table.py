"""The lecture's emissions: a table of probabilities, b_j(k) = P(Y_n = k | X_n = j)."""

import sys
from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hmmteach.core.arithmetic import Probabilities, arithmetic_of, log_floats, ones
from hmmteach.core.counts import Ratio
from hmmteach.core.emissions import Emitter, Likelihoods
from hmmteach.inputs.alphabet import Alphabet, Label
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observations, Observed, observe


@dataclass(frozen=True, eq=False)
class Table(Emitter):
    """Each state emits one of the symbols. `Emitter` says what each method is for."""

    probabilities: Array  # b[j, k]
    symbols: Alphabet
    discrete: ClassVar[bool] = True

    def count(self, values: Array, gamma: Array) -> Array:
        """d_jk = Σ γ_n(j) over the n with o_n = k. A missing observation is not counted."""
        d = self.probabilities * 0  # zeros, in the shape of B
        for k in range(len(self.symbols)):
            d[:, k] += gamma[values == k].sum(axis=0)
        return d

    def refitted(self, counts: Array) -> Self:
        """b_j(k) = d_jk / Σ_l d_jl."""
        return self.with_matrix(Ratio.of_rows(counts).divided(otherwise=self.probabilities))

    def ratios(self, counts: Array) -> dict[str, Ratio]:
        """The numerators and denominators of `refitted`."""
        return {"emission": Ratio.of_rows(counts)}

    def count_along(self, values: Array, x: Array) -> Array:
        """Whole numbers. Each pair (j, k) is counted as its place in the flattened table."""
        J, K = self.probabilities.shape
        pairs = np.bincount(x * (K + 1) + values, minlength=J * (K + 1))
        return pairs.reshape(J, K + 1)[:, :K]  # the last column is that of a missing observation

    def count_totals(self, values: Array, totals: Array) -> Array:
        """The totals only need to be put in their places."""
        by_symbol = np.zeros((len(self.symbols) + 1, len(self.probabilities)), totals.dtype)
        by_symbol[values] = totals
        return by_symbol[:-1].T  # the last row is that of a missing observation

    def observe(self, observations: Observations) -> Observed:
        """Each symbol becomes its index k."""
        return observe(self.symbols, observations)

    def b(self, observed: Observed) -> Likelihoods:
        """b_j(o_n) is looked up."""
        return Likelihoods(self._stored_by_symbol, observed.values)

    def log_table(self, values: Array) -> Array:
        """The logarithms of the rows of `by_symbol`."""
        return log_floats(self.by_symbol[values].astype(float))

    @cached_property
    def by_symbol(self) -> Array:
        """b_j(k) as [k, j], with a last row of ones for a missing observation."""
        columns = self.probabilities.swapaxes(0, 1)
        return read_only(np.concatenate([columns, ones(columns[:1])]))

    @cached_property
    def _stored_by_symbol(self) -> Probabilities:
        return arithmetic_of(self.probabilities).probabilities(self.by_symbol)

    @property
    def title(self) -> str:
        """As `ht.fit` calls it."""
        return "Categorical"

    @property
    def column_names(self) -> tuple[Label, ...]:
        """The symbols."""
        return self.symbols

    @property
    def matrix(self) -> Array:
        """B."""
        return self.probabilities

    def with_matrix(self, matrix: Array) -> Self:
        """Another B over the same symbols. Its rows are not checked."""
        return type(self)(read_only(matrix), self.symbols)

    @property
    def named_parameters(self) -> dict[str, Array]:
        """B, under the name "emission"."""
        return self.probability_tables

    @property
    def probability_tables(self) -> dict[str, Array]:
        """B, under the name "emission"."""
        return {"emission": self.probabilities}

    @property
    def as_given(self) -> Array:
        """B."""
        return self.probabilities

    @property
    def as_written(self) -> Array:
        """B."""
        return self.probabilities

    def sample(self, states: Iterable[int], uniform: Callable[[], float]) -> list[Any]:
        """One random number for each symbol, taken as each state arrives."""
        cumulative = self.probabilities.cumsum(axis=1).tolist()
        return [self.symbols[draw_index(cumulative[j], uniform)] for j in states]

    @property
    def free_parameters(self) -> int:
        """Each entry that is not 0, less one for each row, which must sum to 1."""
        return int(np.count_nonzero(self.probabilities)) - len(self.probabilities)

    @property
    def column_scales(self) -> Array:
        """Probabilities have no units."""
        return np.ones(len(self.symbols))

    @property
    def comparable_rows(self) -> Array:
        """B, to nine decimal places."""
        return self.probabilities.round(9)

    @property
    def sizes(self) -> Array:
        """The mean index of the symbol that each state emits."""
        return self.probabilities @ np.arange(len(self.symbols))

    def first_guess(self, values: Array, gamma: Array, rng: np.random.Generator) -> Self:
        """Each state's share of the symbols, mixed with the average share and with noise."""
        seen = np.array([np.bincount(values, weights, len(self.symbols)) for weights in gamma.T])
        noise = rng.gamma(2, size=seen.shape)
        weights = (seen + seen.mean(axis=0)) * noise + 1e-3  # EM would never move a 0
        return self.with_matrix(weights / weights.sum(axis=1, keepdims=True))

    def random_counts(self, rng: np.random.Generator) -> Array:
        """A zero stays a zero."""
        noise = rng.exponential(size=self.probabilities.shape)
        return np.where(self.probabilities > 0, noise, 0)

    def gain(self, other: Self, counts: Array) -> float:
        """The sum is over the entries of B."""
        return float(table_gain(self.probabilities, other.probabilities, counts))

    def loosened(self, room: float) -> Self:
        """`room` is added to every entry, and each row is made to sum to 1 again."""
        return self.refitted(self.probabilities + room)


def draw_index(cumulative: list[float], uniform: Callable[[], float]) -> int:
    """A random index, given the running totals of the weights of the indices."""
    return bisect(cumulative, uniform() * cumulative[-1])


def table_gain(old: Array, new: Array, counts: Array) -> Array:
    """Σ count · ln(new / old) over a table of floats. An extra last axis of `new` gives many."""
    counts = counts.astype(float)
    # 0 · ln 0 is 0, and a count too small for a full float may have become a parameter of 0.
    used = counts >= sys.float_info.min
    log_ratios = log_floats(new[used]).T - np.log(old[used])  # [any extra axis, entry]
    return np.asarray(log_ratios @ counts[used])
