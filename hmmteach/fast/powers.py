"""Powers of a transition matrix, however high. If the model can end, their rows shrink to 0."""

import sys
from typing import NamedTuple

import numpy as np

from hmmteach.core import log_floats
from hmmteach.inputs.numbers import Array

_LOWEST = -sys.float_info.max  # stands in for −∞ as something to subtract


class Power(NamedTuple):
    """A^k up to one common factor, stored so that it does not underflow however large k is.

    A^k[i, j] is in proportion to e^relative_log_lasting[i] · moves[i, j]. The common factor is
    dropped, because a prediction is normalised anyway.
    """

    relative_log_lasting: Array  # [i] ln P(it lasts k more steps | i), minus the largest of these
    moves: Array  # [i, j] P(j after k steps | i, and that it lasts); zeros if it cannot last


def lasting_power(transition: Array, k: int) -> Array:
    """A^k for k ≥ 1, by repeated squaring, for a model that cannot end."""
    result = transition
    for digit in f"{k:b}"[1:]:  # in binary, each further digit doubles k and may add 1
        result = result @ result
        if digit == "1":
            result = result @ transition
        # Rounding leaves a row's sum slightly off 1, and each squaring would double that error.
        result /= result.sum(axis=1, keepdims=True)
    return result


def power(transition: Array, k: int) -> Power:
    """A^k for k ≥ 1, up to one common factor, by repeated squaring."""
    one_step = _as_power(transition, np.zeros(len(transition)))
    result = one_step
    for digit in f"{k:b}"[1:]:
        result = _product(result, result)
        if digit == "1":
            result = _product(result, one_step)
    return result


def _product(first: Power, second: Power) -> Power:
    """The matrix product of two powers: A^k and A^l give A^(k + l), up to one common factor."""
    # [i, m]: go from i to the state m in the first k steps, and then last l more steps from m.
    log_weights = log_floats(first.moves) + second.relative_log_lasting
    # Each row is divided by its largest weight, so that exp() does not underflow. That factor
    # goes into the row's chance of lasting instead.
    log_largest = log_weights.max(axis=1, initial=_LOWEST)
    with np.errstate(under="ignore", over="ignore"):
        weights = np.exp(log_weights - log_largest[:, np.newaxis])
        return _as_power(weights @ second.moves, first.relative_log_lasting + log_largest)


def _as_power(rows: Array, log_scales: Array) -> Power:
    """The matrix whose row i is rows[i] · e^log_scales[i], with each row's sum taken out of it."""
    sums = rows.sum(axis=1)
    log_lasting = log_scales + log_floats(sums)
    moves = rows / np.where(sums > 0, sums, 1)[:, np.newaxis]
    return Power(log_lasting - log_lasting.max(initial=_LOWEST), moves)
