"""Three ways of holding a probability, so that the same kernels serve them all.

A held number has one float in each of its format's *planes*. `hold` fills tables, with numpy;
the other methods say what the kernels' arithmetic means.
"""

from typing import TypeAlias

import numpy as np

from hmmteach.core.arithmetic import log_floats
from hmmteach.core.compiled.simd import Vector
from hmmteach.core.numbers import Array

Held: TypeAlias = list[Vector]

# A scaled column starts at TOP, and moves by STRIDE whenever its largest entry leaves
# [TOP / STRIDE, TOP]. Two such entries multiply without overflow, and nothing that underflows
# can matter to a sum above FLOOR.
TOP_BITS, STRIDE_BITS = 480, 80
TOP, STRIDE, FLOOR = 2.0**TOP_BITS, 2.0**STRIDE_BITS, 2.0**-500

ZERO_EXPONENT = -(2.0**48)  # stands for 0 in the wide format: no real product comes near it


class Scaled:
    """Plain floats. The fastest, but a column's entries must stay within sight of one another."""

    planes = 1

    def hold(self, probabilities: Array) -> Array:
        return probabilities[np.newaxis]

    def is_zero(self, held: Array) -> Array:
        return np.asarray(held[0] == 0)

    def times(self, x: Held, y: Held) -> Held:
        return [x[0] * y[0]]

    def plus(self, x: Held, y: Held) -> Held:
        return [x[0] + y[0]]

    def reciprocal(self, x: Held) -> Held:
        return [x[0].like(1) / x[0]]

    def times_top(self, x: Held) -> Held:
        return [x[0] * TOP]

    def tidy(self, x: Held) -> Held:
        return x

    def release(self, x: Held) -> Vector:
        return x[0]


class Wide(Scaled):
    """m · 2^e with an exponent for each entry: the range of logarithms, without exp or log."""

    planes = 2

    def hold(self, probabilities: Array) -> Array:
        m, e = np.frexp(probabilities)
        return np.array([m, np.where(m == 0, ZERO_EXPONENT, e)])

    def is_zero(self, held: Array) -> Array:
        return np.asarray(held[1] < ZERO_EXPONENT / 2)

    def times(self, x: Held, y: Held) -> Held:
        return [x[0] * y[0], x[1] + y[1]]

    def plus(self, x: Held, y: Held) -> Held:
        e = x[1].maximum(y[1])
        return [x[0] * x[1].power_of_two(less=e) + y[0] * y[1].power_of_two(less=e), e]

    def reciprocal(self, x: Held) -> Held:
        return [x[0].like(1) / x[0], x[1] * -1]

    def times_top(self, x: Held) -> Held:
        return [x[0], x[1] + TOP_BITS]

    def tidy(self, x: Held) -> Held:
        m, e = x[0].split()
        return [m, (x[1] + e).maximum(ZERO_EXPONENT)]

    def release(self, x: Held) -> Vector:
        return x[0] * x[1].power_of_two()


class Best(Scaled):
    """Logarithms whose sum is their maximum, which turns the forward kernel into Viterbi's."""

    def hold(self, probabilities: Array) -> Array:
        return log_floats(probabilities)[np.newaxis]

    def is_zero(self, held: Array) -> Array:
        return np.asarray(held[0] == -np.inf)

    def times(self, x: Held, y: Held) -> Held:
        return [x[0] + y[0]]

    def plus(self, x: Held, y: Held) -> Held:
        return [x[0].maximum(y[0])]


FORMATS = {"scaled": Scaled(), "wide": Wide(), "best": Best()}
