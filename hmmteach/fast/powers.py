"""Powers of the transition matrix of a model that can end. Their rows shrink towards 0."""

import sys
from typing import NamedTuple

import numpy as np

from hmmteach.core import log_floats
from hmmteach.inputs.numbers import Array

_LOWEST = -sys.float_info.max  # stands in for −∞ as something to subtract


class Power(NamedTuple):
    """A^k as two factors, so that it does not underflow however large k is."""

    log_lasting: Array  # [i] ln P(the sequence lasts k more steps | i), less the largest of them
    moves: Array  # [i, j] P(j after k steps | i, and that it lasts); zeros if it cannot last


def power(transition: Array, k: int) -> Power:
    """A^k for k ≥ 1, by repeated squaring."""
    one_step = _factored(transition, np.zeros(len(transition)))
    result = one_step
    for digit in f"{k:b}"[1:]:  # in binary, each further digit doubles k and may add 1
        result = _product(result, result)
        if digit == "1":
            result = _product(result, one_step)
    return result


def _product(first: Power, second: Power) -> Power:
    logs = log_floats(first.moves) + second.log_lasting  # [i, the state between the two]
    largest = logs.max(axis=1, initial=_LOWEST)
    with np.errstate(under="ignore", over="ignore"):
        weights = np.exp(logs - largest[:, np.newaxis])
        return _factored(weights @ second.moves, first.log_lasting + largest)


def _factored(rows: Array, log_scales: Array) -> Power:
    """The matrix whose row i is rows[i] · e^log_scales[i], as its two factors."""
    sums = rows.sum(axis=1)
    log_lasting = log_scales + log_floats(sums)
    moves = rows / np.where(sums > 0, sums, 1)[:, np.newaxis]
    return Power(log_lasting - log_lasting.max(initial=_LOWEST), moves)
