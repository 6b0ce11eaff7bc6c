"""The standard normal distribution function Φ and its inverse, in logarithms for the far tails."""

import math
from statistics import NormalDist

import numpy as np

from hmmteach.inputs.numbers import Array

FAR = 37  # beyond this z, a tail is too small for a float


def log_normal_tails(z: Array) -> tuple[Array, Array]:
    """The logarithms of Φ(z) and of 1 − Φ(z)."""
    distance = abs(z)
    scaled = (distance / math.sqrt(2)).ravel().tolist()
    smaller = np.fromiter(map(math.erfc, scaled), float).reshape(z.shape) / 2
    with np.errstate(divide="ignore", over="ignore"):
        log_smaller = np.log(smaller)
        far = distance[distance > FAR]
        log_smaller[distance > FAR] = _log_tail_factor(far) - far**2 / 2
    log_larger = np.log1p(-smaller)
    return np.where(z < 0, log_smaller, log_larger), np.where(z < 0, log_larger, log_smaller)


def normal_score(log_below: Array, log_above: Array) -> Array:
    """The z with these two tails. It is read from the smaller tail, which has more digits."""
    log_smaller = np.minimum(log_below, log_above)
    distance = np.full(log_smaller.shape, np.inf)
    is_near = log_smaller > -(FAR**2) / 2
    tails = np.exp(log_smaller[is_near]).tolist()
    distance[is_near] = -np.fromiter(map(NormalDist().inv_cdf, tails), float)

    is_far = ~is_near & (log_smaller > -np.inf)
    far = np.sqrt(-2 * log_smaller[is_far])
    for _ in range(5):  # each round gains three digits
        far = np.sqrt(2 * (_log_tail_factor(far) - log_smaller[is_far]))
    distance[is_far] = far
    return np.where(log_below < log_above, -distance, distance) + 0.0  # which turns −0.0 into 0.0


def _log_tail_factor(z: Array) -> Array:
    """For a large z, 1 − Φ(z) = e^(−z²/2) · (1 − 1/z² + 3/z⁴ − 15/z⁶ + …) / (z · √(2π))."""
    u = (1 / z) ** 2
    return np.asarray(np.log1p(-u + 3 * u**2 - 15 * u**3) - np.log(z * math.sqrt(2 * math.pi)))
