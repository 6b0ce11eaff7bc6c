"""The channel's probabilities, by adding up over every sequence of bits sent and of noise.

They are polynomials in p, q, a, p0 and p1. The formulas are checked against them.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import sympy

from hmmteach.symbolic.channel import BITS, PARAMETERS, noise_distribution, output, transition_rows
from hmmteach.symbolic.expansion.polynomials import Polynomial

Bits: TypeAlias = tuple[int, ...]

# Polynomials in a ring are far quicker than sympy's general expressions.
RING, _p, _q, _a, _p0, _p1 = sympy.ring(PARAMETERS, sympy.ZZ)
_INITIAL = (1 - _a, _a)
_TRANSITION = transition_rows(_p, _q)
_NOISE = noise_distribution(_p0, _p1)


class ExactBelief(NamedTuple):
    """The probability that a bit is 1 given the bits y received, as a fraction."""

    top: Polynomial  # P(the bit is 1, y)
    bottom: Polynomial  # P(y)


def bit_sequences(N: int) -> Iterator[Bits]:
    """Every sequence of bits for the times 0 to N."""
    return itertools.product(BITS, repeat=N + 1)


@cache
def received_given_sent(x: Bits) -> dict[Bits, Polynomial]:
    """P(Y = y | X = x) for each y, straight from the noise rule."""
    table: dict[Bits, Polynomial] = defaultdict(lambda: RING.zero)
    for noise in itertools.product(_NOISE, repeat=len(x)):
        y = tuple(map(output, x, noise))
        table[y] += math.prod(_NOISE[v] for v in noise)
    return table


def exact_belief(y: Bits, ahead: int) -> ExactBelief:
    """P(X_{n+ahead} = 1 | y), where y ends at time n."""
    by_last_bit = [RING.zero, RING.zero]
    for x in bit_sequences(len(y) - 1 + ahead):
        sent = _INITIAL[x[0]] * math.prod(_TRANSITION[i][j] for i, j in itertools.pairwise(x))
        by_last_bit[x[-1]] += sent * received_given_sent(x[: len(y)])[y]
    return ExactBelief(by_last_bit[1], sum(by_last_bit))


def formula_gives(
    formula: sympy.Expr, unknown: sympy.Symbol, value: ExactBelief, result: ExactBelief
) -> bool:
    """Does the formula equal `result` when the unknown is `value`? This cross-multiplies."""
    numerator, denominator = (sympy.Poly(part, unknown) for part in formula.as_numer_denom())
    degree = max(numerator.degree(), denominator.degree())

    def without_fractions(polynomial: sympy.Poly) -> Polynomial:
        """The polynomial at value.top / value.bottom, multiplied by value.bottom ** degree."""
        return sum(
            RING(coefficient) * value.top**power * value.bottom ** (degree - power)
            for (power,), coefficient in polynomial.terms()
        )

    top = without_fractions(numerator)
    bottom = without_fractions(denominator)
    return bool(bottom != 0 and top * result.bottom == bottom * result.top)
