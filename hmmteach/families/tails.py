"""Each state's distribution function and mean, which forecasts and pseudo-residuals need."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from hmmteach.core import log_floats
from hmmteach.families.normal import log_normal_tails
from hmmteach.inputs.numbers import Array


class Tails(ABC):
    """For each state j, the distribution of the one number Y that it emits."""

    discrete: bool  # single values have probabilities above 0
    means: Array  # [j], with NaN for a state that has no mean

    @abstractmethod
    def log_tails(self, x: Array) -> tuple[Array, Array]:
        """The logarithms of P(Y ≤ x[m] | j) and of P(Y > x[m] | j), each as [m, j].

        Both are given, since a far tail cannot be found by subtracting the other from 1.
        """


@dataclass
class Normal(Tails):
    """Gaussians."""

    means: Array
    sds: Array
    discrete = False

    def log_tails(self, x: Array) -> tuple[Array, Array]:
        """By Φ."""
        with np.errstate(over="ignore"):
            return log_normal_tails((x[:, np.newaxis] - self.means) / self.sds)


class Faces(Tails):
    """A table of probabilities [j, k] whose symbols are numbers, as the faces of a die are."""

    discrete = True

    def __init__(self, numbers: Array, probabilities: Array) -> None:
        order = numbers.argsort()
        self.numbers = numbers[order]
        shares = probabilities.T[order] / probabilities.sum(axis=1)  # [k, j]
        self.means = self.numbers @ shares
        # Row k of each is for an x that has k of the numbers at or below it.
        zeros = np.zeros_like(shares[:1])
        self.log_at_most = log_floats(np.vstack([zeros, shares.cumsum(axis=0)]))
        self.log_above = log_floats(np.vstack([shares[::-1].cumsum(axis=0)[::-1], zeros]))

    def log_tails(self, x: Array) -> tuple[Array, Array]:
        """They are looked up."""
        k = self.numbers.searchsorted(x, side="right")
        return self.log_at_most[k], self.log_above[k]
