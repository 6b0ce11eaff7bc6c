"""Independent Gaussians, worked out for all the features at once."""

import math
import sys
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmteach.core import Emitter
from hmmteach.errors import InputError
from hmmteach.families.distribution import Weighted
from hmmteach.families.gaussian import Gaussian
from hmmteach.families.independent import Independent
from hmmteach.families.parameters import checked_by_feature
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.features import observe_features
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observations, Observed


class DiagonalGaussian(Independent):
    """An emission of several measurements, which are independent Gaussians within a state.

    Its covariance matrices are diagonal, so it has far fewer parameters than a
    `MultivariateGaussian`. Each feature is trained as a `Gaussian` is, with the same floor under
    its sds. Single values may be missing.

    Parameters
    ----------
    means : [j, f]
        The mean of each feature in each state. It may be a dict of rows by the states' labels.
    sds : [j, f]
        The standard deviations, more than 0. They are not the variances.
    features : names in order, optional
        A DataFrame's columns are matched to these. By default they are 0, 1, 2, …, and columns are
        taken in their order. There may be up to 200.

    Examples
    --------
    >>> import hmmteach as ht
    >>> geyser = ht.DiagonalGaussian(
    ...     means=[[60, 4.4], [83, 2.0]], sds=[[10, 0.4], [7, 0.3]], features=["wait", "duration"]
    ... )
    >>> model = ht.HMM([0.5, 0.5], [[0.4, 0.6], [0.9, 0.1]], geyser, states=["long", "short"])
    >>> ht.viterbi(model, [(57, 4.0), (80, 2.1), (None, 4.3)]).path.tolist()
    ['long', 'short', 'long']
    """

    means: Array
    sds: Array

    def __init__(self, means: Any, sds: Any, features: Iterable[Label] | None = None) -> None:
        self._set(checked_by_feature(self.title, features, means=means, sds=sds))
        if self.sds.min() <= 0:
            raise InputError(f"{self.title}'s sds hold {self.sds.min():g}; an sd is more than 0.")

    @cached_property
    def parts(self) -> tuple[Emitter, ...]:  # type: ignore[override]
        """A `Gaussian` for each feature."""
        return tuple(map(Gaussian, self.means.T, self.sds.T))

    def _with_parts(self, parts: Iterable[Emitter]) -> Self:
        both = np.stack([part.matrix for part in parts], axis=-1)  # [j, mean or sd, f]
        return self._with_arrays(both[:, 0], both[:, 1])

    def _with_arrays(self, means: Array, sds: Array) -> Self:
        return self._of(means=read_only(means), sds=read_only(sds), features=self.features)

    def __len__(self) -> int:
        return len(self.means)

    def __repr__(self) -> str:
        return self._described(self.named_parameters)

    def observe(self, observations: Observations) -> Observed:
        """They must have a column of numbers for each feature."""
        return observe_features(observations, self.features)

    def log_density(self, x: Array) -> Array:
        """Σ_f −z_f²/2 − ln(sd_jf · √(2π))."""
        if np.isnan(x).any():
            return super().log_density(x)
        logs = np.empty((len(self), len(x)))
        with np.errstate(over="ignore"):  # which gives b = 0
            for piece in self._pieces(len(x)):
                z = x[piece].T - self.means[:, :, np.newaxis]  # [j, f, m]
                z *= 1 / self.sds[:, :, np.newaxis]
                np.einsum("jfm,jfm->jm", z, z, out=logs[:, piece])
        heights = -np.log(self.sds * math.sqrt(2 * math.pi)).sum(axis=1, keepdims=True)
        return np.asarray(heights - logs / 2).T

    def refitted(self, counts: Weighted) -> Self:
        """Each state's weighted means and sds. `Gaussian` takes over wherever care is needed."""
        x, gamma = counts.x, counts.gamma
        totals = np.ones(len(x)).dot(gamma)[:, np.newaxis]
        if totals.min() <= sys.float_info.min:
            return super().refitted(counts)
        sums = np.zeros((2, *self.means.shape))  # of d and of d², for d = x − x[0]
        for piece in self._pieces(len(x)):
            d = x[piece] - x[0]
            sums[0] += gamma[piece].T @ d
            sums[1] += gamma[piece].T @ (d * d)
        shifts, squares = sums / totals
        variances = squares - shifts**2
        # A narrow state has lost digits in that subtraction, and a missing value has given NaN.
        if not (variances > 1e-6 * squares.max(axis=0) + 1e-280).all():
            return super().refitted(counts)
        return self._with_arrays(x[0] + shifts, np.sqrt(variances))

    @property
    def named_parameters(self) -> dict[str, Array]:
        """Its means and its sds."""
        return {"means": self.means, "sds": self.sds}

    @property
    def matrix(self) -> Array:
        """Each feature's mean, and then its sd."""
        return np.stack([self.means, self.sds], axis=-1).reshape(len(self), -1)

    @property
    def column_scales(self) -> Array:
        """For both columns of a feature, its largest sd."""
        return np.asarray(self.sds.max(axis=0).repeat(2))

    @property
    def as_written(self) -> dict[str, Any]:
        """Its name under "family", and then its arguments."""
        return {"family": "diagonal", "features": self.features, **self.named_parameters}
