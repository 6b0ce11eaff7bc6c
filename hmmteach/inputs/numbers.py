"""Reading what a person typed as an exact number."""

import math
import re
import reprlib
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmteach.errors import InputError
from hmmteach.inputs.expressions import read

Number: TypeAlias = Any  # a Fraction, a float or a sympy expression
Array: TypeAlias = NDArray[Any]

_DECIMAL = r"[+−-]?[\d.,¼-¾⅐-⅞]+(?:(?:[eE]|\s*[×x*·]\s*10\^)[+−-]?\d+|\s*[×x*·]\s*10[⁻⁰¹²³⁴-⁹]+)?"
_ONE_NUMBER = re.compile(rf"\s*{_DECIMAL}(?:\s*[/⁄]\s*{_DECIMAL})?\s*%?\s*")


def is_symbolic(value: object) -> bool:
    """Whether the value is a sympy expression."""
    return hasattr(value, "free_symbols")  # isinstance would need sympy, which is slow to load


def exact(value: object, arithmetic: bool = True) -> Number:
    """Read 0.7, "7/10", "0,7", "70%" or "1 - 3×10^-1" as 7/10. A sympy expression stays as it is.

    Data is read with no `arithmetic`, since there "2021-03" and "e" are not numbers.
    """
    if isinstance(value, Fraction) or is_symbolic(value):
        return value
    if isinstance(value, int | np.integer):
        return Fraction(int(value))
    if isinstance(value, float | np.floating) and math.isfinite(value):
        return simplest_fraction(float(str(value)))  # by its digits, so a float32 0.3 is 3/10
    if isinstance(value, str | Decimal):
        return _from_text(str(value), arithmetic)
    raise _refusal(value)


@lru_cache(maxsize=4096)
def _from_text(text: str, arithmetic: bool) -> Fraction:
    if arithmetic and text.strip() == "1,000":  # as a probability, this can only mean 1
        return Fraction(1)
    if not arithmetic and not _ONE_NUMBER.fullmatch(text):
        raise _refusal(text)
    try:
        return read(text).value()
    except InputError as error:
        # For a word with no digit in it, the parser's complaint would only confuse.
        reason = f": {error}" if any(map(str.isdigit, text)) else ""
        raise _refusal(text, reason) from None


def _refusal(value: object, reason: str = "") -> InputError:
    return InputError(f"{reprlib.repr(value)} is not a number such as 0.25, 1/4 or 25%{reason}")


@lru_cache(maxsize=4096)
def simplest_fraction(value: float) -> Fraction:
    """The fraction with the smallest denominator that rounds to this float: 1/3 for 1 / 3."""
    if value.is_integer():
        return Fraction(int(value))
    # Every number between low and high rounds to this float.
    low = (Fraction(value) + Fraction(math.nextafter(value, -math.inf))) / 2
    high = (Fraction(value) + Fraction(math.nextafter(value, math.inf))) / 2

    # Take the terms of their continued fractions for as long as the two agree. What remains of
    # the bounds is a/b and c/d, which are kept as integers for speed.
    a, b = low.as_integer_ratio()
    c, d = high.as_integer_ratio()
    terms = []
    while True:
        whole = a // b
        if (whole + 1) * d < c:  # the number whole + 1 lies between the bounds
            break
        terms.append(whole)
        a, b, c, d = d, c - whole * d, b, a - whole * b  # each x becomes 1 / (x − whole)

    numerator, denominator = whole + 1, 1
    for term in reversed(terms):
        numerator, denominator = term * numerator + denominator, numerator
    return Fraction(numerator, denominator)


def read_only(array: Array) -> Array:
    """Forbid writing to this array, and return it."""
    array.setflags(write=False)
    return array
