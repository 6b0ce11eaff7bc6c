"""Writing a number.

`figures` and `typed` give text that can be typed back in. The other writers give `Markup`, which a
page and a picture can both show. All of them round a half upwards, as people do on paper.
"""

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Literal, TypeAlias

import numpy as np
from markupsafe import Markup, escape

from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Number, is_symbolic

Base: TypeAlias = Literal[2, "e", 10]
LONGEST_FRACTION = 10**10  # a denominator this large is too long to read
_LN_10 = math.log(10)


def log_base(base: object) -> Base:
    """Check a `base=` argument."""
    bases: dict[str, Base] = {"2": 2, "10": 10, "e": "e", str(math.e): "e"}
    name = str(base).strip().lower().removesuffix(".0")
    if name not in bases:
        raise InputError(f"The base of a logarithm is 2, 'e' or 10; not {base!r}.")
    return bases[name]


def in_base(log: Number, base: Base) -> Number:
    """A natural logarithm, or an array of them, in another base."""
    return log if base == "e" else log / math.log(base)


def log_name(base: Base) -> Markup:
    """The name of the logarithm to this base: ln, log₂ or log₁₀."""
    return Markup("ln" if base == "e" else f"log<sub>{base}</sub>")


@cache
def _context(digits: int) -> Context:
    return Context(digits, ROUND_HALF_UP, MIN_EMIN, MAX_EMAX)


def _decimal(value: Number, digits: int) -> Decimal:
    """The value as a Decimal that is precise enough to be rounded to so many digits."""
    if isinstance(value, Decimal):
        return value
    if isinstance(value, int | np.integer):
        return Decimal(int(value))
    if isinstance(value, Fraction):
        return _context(digits + 20).divide(value.numerator, value.denominator)
    # A half such as 0.022965 must round up, though its float may lie just below it.
    return Decimal(f"{float(value):.{max(digits, 11)}g}")


def figures(value: Number, digits: int = 4) -> str:
    """To so many significant figures, as 0.0345 or 1.2e-7. Below 10⁹, every whole digit is kept."""
    if isinstance(value, float) and 0 < abs(value) < 1 and digits < 10:
        # This is the commonest case, and Decimal is slow. The factor makes a half round up.
        return f"{value * (1 + 1e-12):.{digits}g}".replace("e-0", "e-")
    number = _decimal(value, digits)
    if not number.is_finite() or number == 0:
        return str(float(number) + 0.0).removesuffix(".0")  # adding 0.0 turns -0.0 into 0.0
    exponent = number.adjusted()  # the power of ten of its leading digit
    if digits <= exponent < 9:
        digits = exponent + 1
    rounded = _context(digits).normalize(number)
    style = "f" if -5 < rounded.adjusted() < max(9, digits) else "e"
    return format(rounded, style).replace("+", "")


def typed(value: Number, digits: int = 6) -> str:
    """Exactly if that is short, as 0.95 or 1/6, and otherwise to so many figures."""
    if isinstance(value, Fraction | float) and 0 < value < 1:
        # A model may hold 1/3 as a float, so look for a short fraction within rounding error.
        nearest = Fraction(value).limit_denominator(999)
        if math.isclose(nearest, value, rel_tol=1e-14) and nearest != 0:
            value = nearest
    if isinstance(value, Fraction | int) and abs(value.numerator) < 10**15:
        if 10**12 % value.denominator == 0:  # it has at most 12 decimal places
            return figures(value, 15 + 12)  # enough for every digit, on both sides of the point
        if value.denominator < 1000:
            return str(value)
    return figures(value, digits)


def _typeset(text: str) -> Markup:
    """The text of one number as HTML: "1.2e-7" gives 1.2×10⁻⁷, and "12345" gives 12,345."""
    mantissa, _, exponent = text.replace("inf", "∞").partition("e")
    if exponent:
        mantissa += f"×10<sup>{exponent}</sup>"
    elif len(mantissa) > 4 and mantissa.lstrip("-").isdecimal():
        mantissa = f"{int(mantissa):,}"
    return Markup(mantissa.replace("-", "−"))


def decimal(value: Number, digits: int = 4) -> Markup:
    """`figures`, typeset: 1.2×10⁻⁷."""
    return _typeset(figures(value, digits))


def from_log(log: float, digits: int = 4) -> Markup:
    """The number whose natural logarithm is given, so that nothing shows as 0 through underflow."""
    if abs(log) < 700 or not math.isfinite(log):  # a float can hold up to about exp(709)
        return decimal(math.exp(log), digits)
    if abs(log) > 1e12:  # a float this large cannot give the number's leading digits
        return Markup(f"exp({decimal(log, digits)})")
    exponent, rest = divmod(log / _LN_10, 1)
    mantissa = f"{10**rest * (1 + 1e-11):.{digits}g}"  # the factor makes a half round up
    if float(mantissa) == 10:  # 9.9999 was rounded up
        return _typeset(f"1e{exponent + 1:.0f}")
    return _typeset(f"{mantissa}e{exponent:.0f}")


def fixed(value: float, places: int = 3) -> Markup:
    """To so many decimal places, as suits a logarithm."""
    if abs(value) >= 1e12:
        return decimal(value)
    # The factor makes a half round up, and adding 0.0 turns -0.0 into 0.0.
    rounded = round(value * (1 + 1e-15), places) + 0.0
    return Markup(f"{rounded:,.{places}f}".replace("-", "−"))


def fraction(value: Fraction, digits: int = 4) -> Markup:
    """3/50, or a decimal after ≈ once the fraction is too long to read."""
    return Markup(value) if value.denominator < LONGEST_FRACTION else "≈" + decimal(value, digits)


def observation(label: object, most: int | None = None, digits: int = 6) -> Markup:
    """An observation as `Observed.labels` has it: a symbol, a number, or such as (79, 3.6).

    Of more than `most` features, only the first are written, as in (79, 3.6, …).
    """
    if isinstance(label, tuple):
        values = [observation(value, digits=digits) for value in label]
        if most is not None and len(values) > most:
            values[most - 1 :] = [Markup("…")]
        separator = "; " if any("," in value for value in values) else ", "
        return "(" + Markup(separator).join(values) + ")"
    if isinstance(label, int | float):
        return decimal(label, digits)
    return escape(label)


@lru_cache(maxsize=4096, typed=True)
def as_typed(value: Number, digits: int = 4) -> Markup:
    """A model's entry as a person would write it: 0.95, 1/6, or an expression."""
    if is_symbolic(value):
        return escape(str(value).replace("**", "^").replace("*", "·").replace("-", "−"))
    if isinstance(value, Fraction) and value.denominator < 1000 and 10**4 % value.denominator != 0:
        return Markup(value)  # as a decimal it would need more than four places
    if 0.99 < value < 1:  # 0.99999 must not show as 1, which would mean that a state is never left
        nines = int(-math.log10(1 - value))
        return decimal(value, max(digits, nines + 2)) if nines < 7 else Markup("≈1")
    return decimal(value, digits)
