"""Covariance matrices, one for each state, as [j, f, f]: checks, factors, and their floor.

Nothing here depends on the units of a feature.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.families.gaussian import SMALLEST_SD, smallest_sd
from hmmteach.inputs.numbers import Array, read_only

SMALLEST_ROOT = 1e-150  # the square of a smaller sd would not be a full float


def checked(covariances: Array, states: Sequence[Any] = ()) -> Array:
    """They must be positive definite, and symmetric but for rounding, which is taken out."""
    for j, matrix in enumerate(covariances):
        name = "The covariance matrix"
        if states:
            name += f" of the state {states[j]!r}"
        elif len(covariances) > 1:
            name = f"Covariance matrix {j + 1} of {len(covariances)}"
        if matrix.diagonal().min() <= 0:
            raise InputError(
                f"{name} has the variance {matrix.diagonal().min():g}; a variance is more than 0."
            )
        if abs(_in_units(matrix - matrix.T, sds(matrix))).max() > 1e-6:
            raise InputError(f"{name} is not symmetric.")
        try:
            np.linalg.cholesky((matrix + matrix.T) / 2)
        except np.linalg.LinAlgError:
            raise InputError(
                f"{name} is not positive definite: its covariances are too large for its "
                "variances. Each must be less than the product of the two sds."
            ) from None
    return read_only((covariances + covariances.mT) / 2)


def sds(covariances: Array) -> Array:
    """The square roots of the diagonals."""
    return np.asarray(np.sqrt(covariances.diagonal(axis1=-2, axis2=-1)))


@cache
def upper_triangle(F: int) -> tuple[Array, ...]:
    """The row and the column of each entry on or above the diagonal."""
    return np.triu_indices(F)


def whitening(covariances: Array) -> tuple[Array, Array]:
    """W, lower triangular with Wᵀ W = Σ⁻¹, and the log density at the mean."""
    roots = np.linalg.cholesky(covariances)
    heights = -np.log(roots.diagonal(axis1=1, axis2=2) * math.sqrt(2 * math.pi)).sum(axis=1)
    # Inverting an upper triangle needs no exchange of rows, which would mix the features' units.
    return np.linalg.inv(roots.mT).mT, heights


def floors(covariances: Array, x: Array) -> Array:
    """The least sd of each feature, as [j, f]: what `Gaussian` allows on its column of x.

    It is also a millionth of the state's own sd, since floats could not hold a flatter matrix.
    """
    present = [column[~np.isnan(column)] for column in x.T]
    by_data = [smallest_sd(column) if len(column) else 0 for column in present]
    return np.asarray(np.maximum(SMALLEST_SD * sds(abs(covariances)), by_data).clip(SMALLEST_ROOT))


def floored(covariances: Array, x: Array) -> Array:
    """The most likely matrices with an sd of at least 1 in every direction, in units of floors."""
    units = floors(covariances, x)
    variances, directions = np.linalg.eigh(_in_units(covariances, units))
    lacking = np.maximum(1 - variances, 0)
    added = _in_units((directions * lacking[:, np.newaxis]) @ directions.mT, 1 / units)
    return np.asarray(covariances + (added + added.mT) / 2)


def narrowest(covariances: Array, units: Array) -> Array:
    """Each state's sd in the direction in which it is least, in these units for the features."""
    return np.asarray(np.sqrt(abs(np.linalg.eigvalsh(_in_units(covariances, units))[:, 0])))


def may_be_narrow(covariances: Array, x: Array) -> bool:
    """A quick test: if it says no, every state is far wider than its floors."""
    largest = np.fmax(np.fmax.reduce(x), -np.fmin.reduce(x))  # a floor is a share of twice this
    units = np.fmax(SMALLEST_SD * np.where(largest == 0, 1, largest), SMALLEST_ROOT)
    return bool(narrowest(covariances, units).min() < 100)


def _in_units(covariances: Array, units: Array) -> Array:
    return np.asarray(covariances / units[..., np.newaxis] / units[..., np.newaxis, :])
