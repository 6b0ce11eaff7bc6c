"""The Gaussian family, for measurements."""

import math
from typing import Any, Self

import numpy as np

from hmmteach.errors import InputError
from hmmteach.families.base import Family
from hmmteach.families.tails import Normal, Tails
from hmmteach.inputs.numbers import Array

# On repeated values the likelihood grows for ever as an sd shrinks, so an sd stops at this share
# of the spread of the data's values.
SMALLEST_SD = 1e-6

_AT_ONCE = 2**12  # observations: so many stay in the processor's cache


class Gaussian(Family):
    """An emission of measurements: b_j(x) = exp(−z²/2) / (sd_j · √(2π)), z = (x − mean_j) / sd_j.

    A model that has it computes in floats. This b is a density, so it can exceed 1, and so can α
    and L. On repeated values the likelihood has no maximum. So in training an sd stops at a
    millionth of the spread of the middle half of the different values, and `.notes` says so.

    Parameters
    ----------
    means : [j]
        The mean in each state. It may be a dict by the states' labels.
    sds : [j]
        The standard deviation in each state, more than 0. It is not the variance.

    Examples
    --------
    >>> import hmmteach as ht
    >>> flows = ht.Gaussian(means=[1100, 800], sds=[150, 150])
    >>> model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], flows)
    >>> ht.viterbi(model, [1120, 1160, 740, 760]).path.tolist()
    [0, 0, 1, 1]
    """

    means: Array
    sds: Array

    def __init__(self, means: Any, sds: Any) -> None:
        super().__init__(means=means, sds=sds)
        if min(self.sds.tolist()) <= 0:
            raise InputError(f"Gaussian's sds hold {self.sds.min():g}; an sd is more than 0.")

    def parabolas(self) -> Array:
        """The rows c, s and h, such that ln b_j(x) = h_j − (s_j · (x − c_j))²."""
        heights = -np.log(self.sds * math.sqrt(2 * math.pi))
        return np.array([self.means, math.sqrt(0.5) / self.sds, heights])

    def log_density(self, x: Array) -> Array:
        """−z²/2 − ln(sd_j · √(2π))."""
        centres, scales, heights = self.parabolas()[..., np.newaxis]
        return np.asarray(heights - ((x.T - centres) * scales) ** 2).T  # long rows are quicker

    def fit(self, x: Array, gamma: Array) -> Self:
        """Each state's weighted mean, and its weighted standard deviation."""
        x = x[:, 0]
        shifts, squares = _moments(x, gamma)  # each state's mean of d and of d², for d = x − x[0]
        means = x[0] + shifts
        sds = np.sqrt(abs(squares - shifts**2))
        # That subtraction leaves a narrow state few digits, so its sums are taken again.
        # Narrow is a thousandth of the largest typical d, or so small that d² could underflow.
        narrow = (sds <= 1e-3 * math.sqrt(squares.max()) + 1e-140).nonzero()[0]
        if len(narrow):
            for j in narrow:
                means[j], sds[j] = _careful_mean_and_sd(x, gamma[:, j])
            sds = np.maximum(sds, smallest_sd(x))
        return type(self)(means=means, sds=sds)

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """A measurement from each of these states."""
        return rng.normal(self.means[states], self.sds[states])

    def tails(self, largest: float = 0) -> Tails:
        """It has a formula, unless a subclass has changed the density."""
        if type(self).log_density is not Gaussian.log_density:
            return super().tails(largest)
        return Normal(self.means, self.sds)

    def with_matrix(self, matrix: Array) -> Self:
        """An sd of 0 or less is refused."""
        return type(self)(means=matrix[:, 0], sds=matrix[:, 1])

    def warnings(self, values: Array) -> tuple[str, ...]:
        """One for each value on which a state sits, with an sd that has shrunk as far as it may."""
        # The spread is at most twice the largest value, so this is at least twice the floor.
        surely_wide = 4 * SMALLEST_SD * np.fmax.reduce(abs(values), initial=1)
        if self.sds.min() > surely_wide:
            return ()  # quick, and nearly always so
        x = values[~np.isnan(values)]
        if not len(x):
            return ()
        collapsed = self.means[self.sds <= 2 * smallest_sd(x)]
        return tuple(
            f"A state has collapsed onto the value {mean:g}, so the likelihood is inflated: only a "
            "floor under its sd keeps it finite. Try fewer states, or check that value."
            for mean in dict.fromkeys(collapsed)
        )


def _moments(x: Array, gamma: Array) -> Array:
    """Each state's mean of d and of d², for d = x − x[0]: a large offset would cost digits."""
    ones = np.ones(min(len(x), _AT_ONCE))
    sums = np.zeros((3, gamma.shape[1]))  # of the weights, of d and of d²
    for m in range(0, len(x), _AT_ONCE):
        d = x[m : m + _AT_ONCE] - x[0]
        weights = gamma[m : m + _AT_ONCE]
        sums += [row.dot(weights) for row in (ones[: len(d)], d, d * d)]
    return np.asarray(sums[1:] / sums[0])


def _careful_mean_and_sd(x: Array, weights: Array) -> tuple[float, float]:
    """Measured from the value of most weight, and with no square that could underflow."""
    origin = x[weights.argmax()]
    shares = weights / weights.sum()
    mean = origin + (x - origin) @ shares
    return mean, np.hypot.reduce((x - mean) * np.sqrt(shares), initial=0)


def smallest_sd(x: Array) -> float:
    """The floor under an sd: a share of the spread of the middle half of the different values.

    No outlier widens that spread. If all the values are equal, their size stands in for it.
    """
    values = np.unique(x)
    quarter = (len(values) - 1) // 4
    spread = values[-1 - quarter] - values[quarter]
    return SMALLEST_SD * float(spread or abs(values[0]) or 1)
