"""What the states emit. Every kind of emission is an `Emitter`, and nothing else tells them apart.

The lecture's kind is a table (`table.py`). Those that emit numbers are in `hmmteach.families`.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hmmteach.core.arithmetic import LOGS, Probabilities
from hmmteach.core.counts import Ratio
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Alphabet, Label
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed


@dataclass(frozen=True, eq=False)
class Likelihoods:
    """b[n][j] = b_j(o_n). Equal observations share a row of `table`, and o_n has row `rows[n]`."""

    table: Probabilities
    rows: Array

    def __getitem__(self, n: Any) -> Probabilities:
        return self.table[self.rows[n]]

    def __len__(self) -> int:
        return len(self.rows)

    def along(self, x: Array) -> Probabilities:
        """b_{x_n}(o_n) for each n, on the path x."""
        return self.table[self.rows, x]

    def times(self, factors: Probabilities) -> "Likelihoods":
        """Each b_j(o_n) multiplied by factors[n, j]."""
        return Likelihoods(self[:] * factors, np.arange(len(self)))

    def in_proportion(self) -> "Likelihoods":
        """In floats, the b_j(o_n) of each n divided by the largest. No posterior changes by that.

        An outlier's ln b is so large that it would round away the differences at every later n.
        """
        if self.table.arithmetic is not LOGS:
            return self
        logs = self.table.array
        # A row that is all −∞ needs a finite number to subtract, since −∞ − (−∞) is NaN.
        largest = logs.max(axis=1, keepdims=True, initial=-sys.float_info.max)
        return Likelihoods(Probabilities(logs - largest, LOGS), self.rows)


class Emitter(ABC):
    """A distribution of observations for each state. It never changes."""

    symbols: Alphabet  # that it emits; there are none if it emits numbers
    discrete: ClassVar[bool]  # it emits one symbol or one count, so b is a probability
    features: tuple[Label, ...] = ()  # the names of its values, if it emits several at once

    @property
    def is_density(self) -> bool:
        """Whether b is a density, as opposed to a probability."""
        return not self.discrete

    def marginal(self, feature: Label) -> "Emitter":
        """The emitter of one of its `features` alone, by name or else by position."""
        raise InputError(f"This {self.title} emits single values, so it has no features.")

    # b_j(o_n)

    @abstractmethod
    def observe(self, observations: Observations) -> Observed:
        """Check that these are things of the kind that it emits."""

    @abstractmethod
    def b(self, observed: Observed) -> Likelihoods:
        """b_j(o_n) as [n][j]. Every state explains a missing observation, with b = 1."""

    @abstractmethod
    def log_table(self, values: Array) -> Array:
        """The floats ln b_j(values[m]) as [m, j], for values as `Observed` has them."""

    # Counting, and refitting from the counts

    @abstractmethod
    def count(self, values: Array, gamma: Array) -> Any:
        """The E step's counts, where state j emitted values[m] with the weight gamma[m, j].

        The counts of several sequences can be added with `+`.
        """

    def count_along(self, values: Array, x: Array) -> Any:
        """`count`, where it is known that state x[m] emitted values[m]."""
        gamma = np.eye(len(self.matrix))[x]  # all the weight of values[m] is on state x[m]
        return self.count(values, gamma)

    def count_totals(self, values: Array, totals: Array) -> Any:
        """`count`, where the weights of equal values have been summed, so each value comes once."""
        return self.count(values, totals)

    @abstractmethod
    def refitted(self, counts: Any) -> Self:
        """The M step: the most likely parameters. A state with no counts keeps its own."""

    def ratios(self, counts: Any) -> dict[str, Ratio]:
        """For each of its `probability_tables`, the division by which it is refitted."""
        return {}

    # Its parameters

    @property
    @abstractmethod
    def title(self) -> str:
        """The name of its kind: "Categorical", "Poisson" and so on."""

    @property
    @abstractmethod
    def column_names(self) -> tuple[Label, ...]:
        """A name for each of a state's parameters: the symbols, or such as ("means", "sds")."""

    @property
    @abstractmethod
    def matrix(self) -> Array:
        """The parameters as [state, column]."""

    @abstractmethod
    def with_matrix(self, matrix: Array) -> Self:
        """The same kind of emitter with other parameters, for any number of states."""

    @property
    @abstractmethod
    def named_parameters(self) -> dict[str, Array]:
        """Its parameters in their own shapes, with the state first, such as "rates"."""

    def __getitem__(self, states: Array | slice) -> Self:
        """The emitter of these states alone, in this order."""
        return self.with_matrix(self.matrix[states])

    @property
    def column_headings(self) -> tuple[Label, ...]:
        """What stands above each column in a table: the symbols, or such as ("mean", "sd")."""
        return self.column_names

    @property
    def probability_tables(self) -> dict[str, Array]:
        """What it adds to `model.parameters`: its matrix, if each row of that sums to 1."""
        return {}

    @property
    @abstractmethod
    def as_given(self) -> Any:
        """What `HMM` takes as `emission`, and what `model.emission` gives."""

    @property
    @abstractmethod
    def as_written(self) -> Array | dict[str, Any]:
        """What a model file holds under `emission`."""

    @property
    def identity(self) -> Hashable:
        """What equal emitters share."""
        return type(self), self.column_names, self.symbols.unknown, tuple(self.matrix.flat)

    # Drawing from it

    @abstractmethod
    def sample(self, states: Iterable[int], uniform: Callable[[], float]) -> list[Any]:
        """An observation from each of these states. `uniform()` is a random number in [0, 1)."""

    # What training needs besides: places to start from, and ways to judge the result

    @property
    @abstractmethod
    def free_parameters(self) -> int:
        """How many numbers training can move."""

    @property
    def column_scales(self) -> Array:
        """Against what to measure a change in each column, so that units play no part."""
        largest = abs(self.matrix).max(axis=0)
        return np.where(largest == 0, 1, largest)

    @property
    def comparable_rows(self) -> Array:
        """A row for each state, so rounded that states which emit alike have equal rows."""
        return np.asarray((self.matrix / self.column_scales).round(14))

    @property
    @abstractmethod
    def sizes(self) -> Array:
        """A number for each state by which to sort them, such as its mean."""

    @abstractmethod
    def first_guess(self, values: Array, gamma: Array, rng: np.random.Generator) -> "Emitter":
        """A start for EM, with a state for each column of gamma. No observation is missing."""

    @abstractmethod
    def random_counts(self, rng: np.random.Generator) -> Any:
        """Counts from which `refitted` makes a random emitter like this one."""

    @abstractmethod
    def gain(self, other: Self, counts: Any) -> float:
        """How much more likely these counts are under `other`: Σ count · ln(other's b / its b)."""

    def loosened(self, room: float) -> Self:
        """With a little room for every observation, since training never moves a zero."""
        return self

    def warnings(self, values: Array) -> tuple[str, ...]:
        """Sentences on any state that fits these values in a way that cannot be trusted."""
        return ()
