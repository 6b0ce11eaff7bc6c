"""The marker's numbers. They are decimals, which round as on paper and do not underflow."""

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import Base, figures

FINE = Context(prec=20, Emin=MIN_EMIN, Emax=MAX_EMAX)  # all marking is done in this context
THREE_FIGURES = Context(3, ROUND_HALF_UP, MIN_EMIN, MAX_EMAX)
ZERO = Decimal(0)
ONE = Decimal(1)
THIRD_PLACE = Decimal("0.0005")  # rounding to three figures moves a number just below 1 this far
LOG_OF_ZERO = Decimal("-Infinity")
UNDEFINED = Decimal("Infinity")  # stands for 0/0, since a NaN cannot be compared


def as_decimal(number: Decimal | Fraction | float) -> Decimal:
    """Any kind of number as a decimal. A float keeps 15 figures, so that 0.1 stays 0.1."""
    if isinstance(number, Decimal):
        return number
    if isinstance(number, float):
        return Decimal(f"{number:.15g}")
    return FINE.divide(int(number.numerator), int(number.denominator))


def each(function: Callable[[Any], Any], numbers: Any) -> Array:
    """An array of what the function gives for each of the numbers."""
    return np.asarray(np.frompyfunc(function, 1, 1)(numbers), object)


def decimals(numbers: Any) -> Array:
    """An array of any kind of numbers, as an array of decimals."""
    return each(as_decimal, numbers)


def normalised(rows: Array) -> Array:
    """Each row divided by its sum."""
    return np.asarray(rows / rows.sum(axis=-1, keepdims=True))


@cache
def _ln(base: Base) -> Decimal:
    return ONE if base == "e" else FINE.ln(base)


def log(number: Decimal, base: Base | None) -> Decimal:
    """The logarithm of a number. If `base` is None, it is the number itself."""
    return FINE.divide(FINE.ln(number), _ln(base)) if base else number


def logs(numbers: Array, base: Base | None) -> Array:
    """The `log` of each number in an array."""
    if base is None:
        return numbers
    return each(lambda number: log(number, base), numbers)


def antilog(number: Decimal, base: Base | None) -> Decimal:
    """The inverse of `log`."""
    return FINE.exp(FINE.multiply(number, _ln(base))) if base else number


def unit_of_third_figure(number: Decimal) -> Decimal:
    """The place value of the third significant figure: 0.0001 for 0.0123."""
    if number == 0 or not number.is_finite():
        return ZERO
    return ONE.scaleb(number.adjusted() - 2, FINE)


def written(number: Decimal, is_log: bool = False) -> str:
    """The number as a key shows it: to four figures, and a logarithm to three decimal places."""
    if number == UNDEFINED:
        return "undefined"
    if is_log and number.is_finite():
        return figures(number, max(4, number.adjusted() + 4))
    return figures(number)
