"""A column of a trellis, and the step from one column to the next that all its algorithms share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from hmmteach.core.arithmetic import Probabilities
from hmmteach.core.model import HMM
from hmmteach.displayable import Displayable
from hmmteach.errors import ImpossibleError
from hmmteach.inputs.numbers import Array, read_only

Algorithm: TypeAlias = Literal["forward", "backward", "viterbi"]


def advance(column: Probabilities, weights: Probabilities) -> Probabilities:
    """terms[i, j] = column[i] · weights[i, j]: what cell i gives to cell j of the next column."""
    return column[:, np.newaxis] * weights


@dataclass(frozen=True, eq=False)
class Step(Displayable):
    """Column n of a trellis: its `values[j]`, and the `terms[i, j]` that made them."""

    algorithm: Algorithm
    n: int
    model: HMM
    column: Probabilities
    made_from: Probabilities | None = None  # the column computed first has nothing before it

    @property
    def stored_values(self) -> Array:
        """The column, as the model's arithmetic stores it."""
        return np.asarray(self.column.array)

    @property
    def stored_terms(self) -> Array:
        """The terms, as the model's arithmetic stores them. The first column is its own row."""
        if self.made_from is None:
            return self.stored_values[np.newaxis]
        return np.asarray(self.made_from.array)

    @property
    def values(self) -> Array:
        """α_n, β_n or δ_n, as [j]."""
        return read_only(self.model.arithmetic.plain(self.stored_values))

    @property
    def terms(self) -> Array:
        """What cell i of the column before gives to cell j, as [i, j]."""
        return read_only(self.model.arithmetic.plain(self.stored_terms))

    @property
    def log_values(self) -> Array:
        """The natural logarithms of `values`, which are right even where a float would be 0."""
        return read_only(self.model.arithmetic.log(self.stored_values))

    @property
    def log_terms(self) -> Array:
        """The natural logarithms of `terms`."""
        return read_only(self.model.arithmetic.log(self.stored_terms))

    @cached_property
    def survivors(self) -> tuple[tuple[int, ...], ...]:
        """Viterbi's ψ_n(j) for each j: every i whose term wins, so more than one is a tie."""
        if self.algorithm != "viterbi" or self.n == 0:
            return ((),) * self.model.J
        arithmetic = self.model.arithmetic
        wins = arithmetic.reaches(self.stored_terms, self.stored_values)
        wins &= self.stored_terms != arithmetic.zero
        return tuple(tuple(column.nonzero()[0].tolist()) for column in wins.T)

    def __repr__(self) -> str:
        return f"Step({self.algorithm!r}, n={self.n}, values={self.values.tolist()})"


def possible(steps: Iterable[Step]) -> Iterator[Step]:
    """Pass forward or Viterbi steps on, but raise at the first column that is all zero."""
    for step in steps:
        if (step.stored_values == step.model.arithmetic.zero).all():
            raise ImpossibleError(step.n)
        yield step


def stacked(model: HMM, steps: Iterable[Step]) -> Probabilities:
    """The columns of these steps as one table [step, j]."""
    return Probabilities(np.array([step.stored_values for step in steps]), model.arithmetic)


def closing_terms(last: Step) -> Array:
    """α_N(j) · β_N(j) for each j, as stored. Their sum is L; with δ for α, their maximum is P*."""
    return np.asarray((last.column * last.model.last_beta).array)
