"""The Poisson family, for counts."""

import math
from typing import Any, Self

import numpy as np

from hmmteach.errors import InputError
from hmmteach.families.base import Family
from hmmteach.inputs.numbers import Array

LARGE_COUNT = 10_000  # above this, the terms of the plain formula cancel and leave few digits


class Poisson(Family):
    """An emission of counts: b_j(x) = rate_j^x · e^(−rate_j) / x!, for x = 0, 1, 2, …

    A model that has it computes in floats.

    Parameters
    ----------
    rates : [j]
        The mean count in each state, 0 or more. It may be a dict by the states' labels.

    Examples
    --------
    >>> import hmmteach as ht
    >>> model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], ht.Poisson(rates=[10, 30]))
    >>> ht.viterbi(model, [9, 12, 33, 28]).path.tolist()
    [0, 0, 1, 1]
    """

    discrete = True
    rates: Array

    def __init__(self, rates: Any) -> None:
        super().__init__(rates=rates)
        if min(self.rates.tolist()) < 0:
            raise InputError(f"Poisson's rates hold {self.rates.min():g}; a rate is 0 or more.")

    def log_density(self, x: Array) -> Array:
        """x · ln(rate_j) − ln(x!) − rate_j."""
        rates, counts = self.rates[:, np.newaxis], x[:, 0]
        logs = np.zeros((len(self), len(x)))  # as [j, m], since long rows are quicker
        with np.errstate(divide="ignore"):
            np.multiply(np.log(rates), counts, out=logs, where=counts > 0)  # 0⁰ is 1
            logs -= np.fromiter(map(math.lgamma, (counts + 1).tolist()), float, len(x))
            logs -= rates
            large = counts > LARGE_COUNT
            if np.count_nonzero(large):
                logs[:, large] = _by_stirling(rates, counts[large])
        return logs.T

    def fit(self, x: Array, gamma: Array) -> Self:
        """Each rate is the weighted mean of the counts."""
        return type(self)(rates=x[:, 0] @ gamma / gamma.sum(axis=0))

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """A count from each of these states."""
        if self.rates.max() > 1e18:
            raise InputError("A rate over 10¹⁸ is too large to draw counts from.")
        return rng.poisson(self.rates[states])

    def with_matrix(self, matrix: Array) -> Self:
        """A negative rate is refused."""
        return type(self)(rates=matrix[:, 0])

    def loosened(self, room: float) -> Self:
        """A rate of 0 would make every other count impossible, so each is at least `room`."""
        return type(self)(rates=np.maximum(self.rates, room))


def _by_stirling(rates: Array, k: Array) -> Array:
    """The log density of the large counts k, with Stirling's series for ln(k!)."""
    # ln(rate / k). Near 1, log1p keeps digits that the quotient would lose.
    log_ratio = np.where(rates > k / 2, np.log1p((rates - k) / k), np.log(rates / k))
    return np.asarray(k * log_ratio - (rates - k) - np.log(2 * np.pi * k) / 2 - 1 / (12 * k))
