"""Three ways to store a probability, so that the same kernels serve them all.

A stored number has one float in each of its format's *planes*. Only the wide format has two: the
mantissa and the exponent. A format's first four methods work on numpy tables, whose first index
is the plane. The others define a kernel's arithmetic, on one `Vector` for each plane.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from hmmteach.core import log_floats
from hmmteach.fast.compiled.vector import LN2, Vector
from hmmteach.inputs.numbers import Array

Planes: TypeAlias = list[Vector]

# A scaled column starts at TOP, which is as high as lets two entries multiply without overflow.
# It is multiplied or divided by STRIDE whenever its largest entry leaves [TOP / STRIDE, TOP].
TOP_BITS = 490
TOP = 2.0**TOP_BITS
STRIDE_BITS = 64
STRIDE = 2.0**STRIDE_BITS

# The forward sweep alone is right if every entry is at least SAFE, or truly 0. An underflow can
# look like a true 0 only in a model where some a_ij · b_j(k) is below SAFE_WEIGHT.
SAFE = 2.0**-460
SAFE_WEIGHT = 2.0**-470

# With both sweeps, small entries are raised to FLOOR instead, so that α and β are upper bounds.
# Each raise adds at most FLOOR · TOP / Σ_j α_n(j) β_n(j) to any posterior. While that sum is at
# least OVERLAP, billions of raises together add less than the smallest float.
FLOOR = 2.0**-960
OVERLAP = 2.0**640

# Densities are divided by the largest at each n, and small ones are raised to e^LEAST_LOG. That
# adds less than 2^−70 of SAFE to any entry, and less than 10^−200 to any posterior.
LEAST_LOG = -708.0
NEGLIGIBLE = 2.0**-990  # a scaled quotient below this is given as 0

ZERO_EXPONENT = -(2.0**44)  # stands for 0 in the wide format: no real product comes near it


class Scaled:
    """Plain floats. They are the fastest, but a column's entries must stay in a float's range."""

    planes = 1

    def encode(self, probabilities: Array) -> Array:
        """A table of probabilities in this format."""
        return probabilities[np.newaxis]

    def encode_logs(self, logs: Array) -> Array:
        """The same, from the logarithms of the probabilities."""
        return np.exp(logs)[np.newaxis]

    def is_zero(self, table: Array) -> Array:
        """Which entries of a table in this format stand for 0."""
        return np.asarray(table[0] == 0)

    def logs(self, table: Array) -> Array:
        """The logarithms of the entries of a table in this format."""
        return log_floats(table[0])

    def times(self, x: Planes, y: Planes) -> Planes:
        """The product x · y."""
        return [x[0] * y[0]]

    def plus(self, x: Planes, y: Planes) -> Planes:
        """The sum x + y."""
        return [x[0] + y[0]]

    def over(self, x: Planes, y: Planes) -> Planes:
        """The quotient x / y."""
        # Processors are slow to underflow, so what would do so is made 0 beforehand.
        numerator = x[0].where(">", y[0] * NEGLIGIBLE, x[0], 0)
        return [numerator * y[0].reciprocal()]

    def times_top(self, x: Planes) -> Planes:
        """The product x · TOP."""
        return [x[0] * TOP]

    def over_top(self, x: Planes) -> Planes:
        """The quotient x / TOP."""
        return self.over(x, [x[0].filled(TOP)])

    def raised(self, x: Planes, floor: Vector) -> Planes:
        """The larger of x and the floor. The other formats cannot underflow, and ignore it."""
        return [x[0].maximum(floor)]

    def renormalised(self, x: Planes) -> Planes:
        """The same number in its standard form. Only the wide format has any other."""
        return x

    def vanishes(self, x: Planes) -> Any:
        """A bit for each lane in which x is too small to divide by."""
        return x[0].bits_where("<", SAFE)

    def to_floats(self, x: Planes) -> Vector:
        """The number as a plain float."""
        return x[0]

    def from_log(self, x: Vector) -> Planes:
        """The number whose logarithm is x."""
        m, e = x.maximum(LEAST_LOG).exp()
        return [x.where(">", -math.inf, m * e.power_of_two(), 0)]

    def log_likelihood(self, x: Planes) -> Vector:
        """The logarithm of L, from Σ_j α_N(j) · β_N(j) as the kernel has it."""
        return (x[0] * TOP**-2).log()  # π and the end probabilities are both stored times TOP


class Wide(Scaled):
    """m · 2^e, with an exponent for each entry: the range of logarithms, without exp or log."""

    planes = 2

    def encode(self, probabilities: Array) -> Array:
        m, e = np.frexp(probabilities)
        return np.array([m, np.where(m == 0, ZERO_EXPONENT, e)])

    def encode_logs(self, logs: Array) -> Array:
        powers = np.maximum(logs / LN2, ZERO_EXPONENT)
        e = np.floor(powers)
        return np.array([np.exp2(powers - e), e])

    def is_zero(self, table: Array) -> Array:
        return np.asarray(table[1] < ZERO_EXPONENT / 2)

    def logs(self, table: Array) -> Array:
        m, e = table
        return np.where(self.is_zero(table), -np.inf, log_floats(m) + e * LN2)

    def times(self, x: Planes, y: Planes) -> Planes:
        return [x[0] * y[0], x[1] + y[1]]

    def plus(self, x: Planes, y: Planes) -> Planes:
        e = x[1].maximum(y[1])  # both mantissas are first brought to the larger exponent
        return [x[0] * x[1].power_of_two(minus=e) + y[0] * y[1].power_of_two(minus=e), e]

    def over(self, x: Planes, y: Planes) -> Planes:
        return [x[0] * y[0].reciprocal(), x[1] - y[1]]

    def times_top(self, x: Planes) -> Planes:
        return [x[0], x[1] + TOP_BITS]

    def over_top(self, x: Planes) -> Planes:
        return [x[0], x[1] - TOP_BITS]

    def raised(self, x: Planes, floor: Vector) -> Planes:
        return x

    def renormalised(self, x: Planes) -> Planes:
        """Bring the mantissa back to [1, 2). It drifts slowly, so every few steps is enough."""
        m, e = x[0].split()
        return [m, (x[1] + e).maximum(ZERO_EXPONENT)]

    def vanishes(self, x: Planes) -> Any:
        return x[1].bits_where("<", ZERO_EXPONENT / 2)

    def to_floats(self, x: Planes) -> Vector:
        m, e = x
        return m * e.power_of_two()

    def from_log(self, x: Vector) -> Planes:
        m, e = x.maximum(ZERO_EXPONENT * LN2).exp()
        return [m, e]

    def log_likelihood(self, x: Planes) -> Vector:
        m, e = x
        return e.where(">", ZERO_EXPONENT / 2, e * LN2 + m.log(), -math.inf)


class Best(Scaled):
    """Logarithms whose sum is their maximum, which turns the forward kernel into Viterbi's."""

    def encode(self, probabilities: Array) -> Array:
        return log_floats(probabilities)[np.newaxis]

    def encode_logs(self, logs: Array) -> Array:
        return logs[np.newaxis]

    def is_zero(self, table: Array) -> Array:
        return np.asarray(table[0] == -np.inf)

    def logs(self, table: Array) -> Array:
        return np.asarray(table[0])

    def times(self, x: Planes, y: Planes) -> Planes:
        return [x[0] + y[0]]

    def plus(self, x: Planes, y: Planes) -> Planes:
        return [x[0].maximum(y[0])]

    def raised(self, x: Planes, floor: Vector) -> Planes:
        return x

    def from_log(self, x: Vector) -> Planes:
        return [x]

    def log_likelihood(self, x: Planes) -> Vector:
        return x[0]


FORMATS = {"scaled": Scaled(), "wide": Wide(), "best": Best()}
