"""ln b_j(x) for Gaussians of several features, without the large tables that numpy would make.

In both kernels x is [f, m] and `logs` is [j, m]. The innermost loops run along m, and the compiler
does several of their steps at once.
"""

import math

import numpy as np

from hmmteach.core import Emitter
from hmmteach.families import DiagonalGaussian, MultivariateGaussian
from hmmteach.fast.compiled.loading import run
from hmmteach.inputs.numbers import Array

_ROOT_OF_TWO_PI = math.sqrt(2 * math.pi)


def log_b(emitter: Emitter, values: Array) -> Array | None:
    """ln b_j(values[m]) as [j, m], or None if it is left to the emitter."""
    # A subclass may have changed the density.
    if type(emitter) is not DiagonalGaussian and type(emitter) is not MultivariateGaussian:
        return None
    x = np.ascontiguousarray(values.T, float)
    means = np.ascontiguousarray(emitter.means)
    logs = np.zeros((len(means), len(values)))
    if type(emitter) is MultivariateGaussian:
        whiteners, heights = map(np.ascontiguousarray, emitter.whitening)
        is_complete = run(full, "", x, means, whiteners, heights, np.empty(len(values)), logs)
        return logs if is_complete else None
    run(diagonal, "", x, means, np.ascontiguousarray(emitter.sds), logs)
    return logs


def diagonal(x: Array, means: Array, sds: Array, logs: Array) -> None:
    """Add each feature's log density to `logs`. A missing value adds nothing."""
    for j in range(len(means)):
        for f in range(len(x)):
            mean, sd = means[j, f], sds[j, f]
            scale, height = 1 / sd, -math.log(sd * _ROOT_OF_TWO_PI)
            for m in range(x.shape[1]):
                z = (x[f, m] - mean) * scale
                logs[j, m] += 0.0 if math.isnan(z) else height - z * z / 2


def full(x: Array, means: Array, whiteners: Array, heights: Array, z: Array, logs: Array) -> bool:
    """Add h_j − |W_j · (x − mean_j)|² / 2 to `logs`, with z as memory. False if a value is NaN."""
    for value in x.flat:
        if math.isnan(value):
            return False
    for j in range(len(means)):
        for m in range(len(z)):
            logs[j, m] += heights[j]
        for f in range(len(x)):
            for m in range(len(z)):
                z[m] = 0
            for g in range(f + 1):  # W is lower triangular
                mean, weight = means[j, g], whiteners[j, f, g]
                for m in range(len(z)):
                    z[m] += weight * (x[g, m] - mean)
            for m in range(len(z)):
                logs[j, m] -= z[m] * z[m] / 2
    return True
