"""Which numbers are accepted: one interval around the true value.

Rounding errors add up like a random walk. So a number that takes n columns of working may be out
by 1.5% × √n, and its logarithm by 0.02 × √n. `tests/benchmarks/fairness.py` measures how fair
that is. In this module, `columns` is that n, and `rounded` holds the results of the same work on
rounded numbers.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import cache
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import (
    ONE,
    THIRD_PLACE,
    THREE_FIGURES,
    ZERO,
    antilog,
    as_decimal,
    log,
    unit_of_third_figure,
)
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming
from hmmteach.notation.numerals import Base, figures

# The tolerance after one column: a share of a probability, or an amount in each kind of logarithm.
ONE_COLUMN = {None: 0.015, 2: 0.02, "e": 0.02, 10: 0.01}
ONE_ROUNDING = Decimal("0.005")  # the most that rounding to three figures changes a number by
# However rounding errs, no interval reaches further than this × √n, as a share of the probability.
FURTHEST = 0.028
_LAST_DIGITS = Decimal("1e-14")  # even exact work loses this share, when fractions become decimals
LAST_PLACE = Decimal("0.01")  # a sheet asks for logarithms to this place


class Interval(NamedTuple):
    """The numbers that a box accepts, and the true value among them."""

    low: Decimal
    true: Decimal
    high: Decimal

    @property
    def width(self) -> Decimal:
        if self.low == self.high:  # both may be −∞, which cannot be subtracted
            return ZERO
        return self.high - self.low

    def accepts(self, number: Decimal) -> bool:
        return self.low <= number <= self.high

    def written(self) -> str:
        """As in "0.0591 to 0.0609". It is empty if only the true value is accepted."""
        if self.width <= 2 * _LAST_DIGITS * abs(self.true) or not self.true.is_finite():
            return ""
        # Rounded inwards, so that both ends as they are shown are accepted.
        place = unit_of_third_figure(self.width)
        low = self.low.quantize(place, ROUND_CEILING)
        high = self.high.quantize(place, ROUND_FLOOR)
        return f"{figures(low, 20)} to {figures(high, 20)}"


class Tolerance(NamedTuple):
    """How far out a number may be: by a share of itself, or by an amount if that is more."""

    share: Decimal = ZERO
    amount: Decimal = ZERO

    @property
    def is_exact(self) -> bool:
        return self.share == 0 and self.amount == 0

    def width(self, true: Decimal) -> Decimal:
        """How far a number may lie from this true value, on either side."""
        return max(abs(true) * self.share, self.amount)

    def around(self, true: Decimal, rounded: Iterable[Decimal] = ()) -> Interval:
        """The interval around a true value, stretched to hold each of the `rounded` results.

        Each of those gets half of the tolerance around it. An infinite true value must be given
        exactly, and so must a true 0 unless the tolerance is only an amount.
        """
        if not true.is_finite() or (true == 0 and self.share):
            return Interval(true, true, true)
        width = self.width(true)
        if width == 0:
            width = abs(true) * _LAST_DIGITS
        low = true - width
        high = true + width
        for value in rounded:
            low = min(low, value - width / 2)
            high = max(high, value + width / 2)
        return Interval(low, true, high)

    def __str__(self) -> str:
        share = f"{figures(100 * self.share)}%"
        amount = figures(self.amount)
        if self.share and self.amount:
            return f"{share} (or {amount}, if that is more)"
        return share if self.share else amount


def read_tolerance(given: str | float) -> Tolerance:
    """An author's tolerance: "2%" or 0.02 is a share of the answer, and "±0.02" an amount."""
    text = str(given).strip()
    number = text.removeprefix("±").removeprefix("+-").removeprefix("+/-")
    with naming(f"the tolerance {given!r} cannot be read"):
        value = as_decimal(read(number).value())
    has_plus_or_minus = number != text
    if has_plus_or_minus and not text.endswith("%") and value >= 0:
        return Tolerance(amount=value)
    if not 0 <= value <= Decimal("0.5"):
        raise InputError(
            f'the tolerance is {given!r}. Give a share of the answer up to "50%", as in "2%", or '
            'an amount, as in "±0.01".'
        )
    return Tolerance(share=value)


@cache
def _random_walk(columns: float, base: Base | None) -> Decimal:
    """The tolerance of one column times √columns.

    It is rounded to three decimal places, so that the number that is shown is the one that is used.
    """
    return Decimal(f"{ONE_COLUMN[base] * math.sqrt(columns):.3f}")


@dataclass(frozen=True)
class Precision:
    """What a question asks of its numbers."""

    base: Base | None = None  # of the logarithms that it asks for, or None for plain numbers
    stated: Tolerance | None = None  # the author's own tolerance, which replaces the rule
    least: Decimal = ZERO  # an amount that is allowed however small the number is
    is_probability: bool = False  # each number is part of a distribution, so it lies in [0, 1]
    terms: int = 1  # how many rounded logarithms each column of working adds
    old_sheet: bool = False  # a sheet of 0.2.0 or earlier asked for three figures in logarithms too

    def tolerance(self, columns: float, true: Decimal = ZERO) -> Tolerance:
        """The tolerance after so many columns of working. With 0, only the result is rounded."""
        if self.stated is not None and self.base:
            # A share of a probability is about the same amount in its logarithm.
            return Tolerance(amount=max(self.stated.share, self.stated.amount))
        if self.stated is not None:
            return self.stated
        tolerance = self._for_rounding(columns, true)
        if self.base:
            return Tolerance(amount=min(tolerance.amount, self._furthest(true, columns)))
        return tolerance

    def interval(self, true: Decimal, columns: float, rounded: Sequence[Decimal] = ()) -> Interval:
        """The numbers that are accepted for this true value."""
        tolerance = self.tolerance(columns, true)
        if self.stated is not None or not true.is_finite():
            return tolerance.around(true)
        low, _, high = tolerance.around(true, rounded)
        furthest = self._furthest(true, columns)
        low = max(low, true - furthest)
        high = min(high, true + furthest)
        if self.is_probability:  # 1 is accepted only if the true value is very near to it
            highest = max(ONE - THIRD_PLACE, true + tolerance.width(true) / 2)
            low = max(low, ZERO)
            high = min(high, highest)
        # −10.6 for −10.64 is no error of method. From 100 on, three figures leave no decimal place.
        if self.base and columns and abs(true) < 100:
            low = min(low, THREE_FIGURES.plus(true))
            high = max(high, THREE_FIGURES.plus(true))
        return Interval(low, true, high)

    def too_wide_interval(
        self, true: Decimal, columns: float, rounded: Sequence[Decimal]
    ) -> Interval | None:
        """The interval that the usual rounding would need, if it is too wide to be accepted.

        The sheet then asks for one more digit in the working. Usually this is None.
        """
        if self.stated is not None or not true.is_finite():
            return None
        reach = self._for_rounding(columns, true).around(true, rounded)
        if max(true - reach.low, reach.high - true) > self._furthest(true, columns):
            return reach
        return None

    def may_have_drifted(self, typed: Decimal, true: Decimal, columns: float) -> bool:
        """Whether rounding each sum of logarithms to three figures could give the typed number.

        An old sheet allowed that rounding. Its errors can all lean one way, and then so many
        numbers fit that none of them can simply pass.
        """
        if not (self.old_sheet and self.base) or self.stated is not None or not true.is_finite():
            return False
        # Each column has two sums, and each of those is out by up to half a unit.
        size = max(abs(true), as_decimal(columns))  # a small score is a difference of such sums
        furthest = unit_of_third_figure(size) * as_decimal(columns * self.terms)
        return typed == THREE_FIGURES.plus(typed) and abs(typed - true) <= furthest

    def _for_rounding(self, columns: float, true: Decimal) -> Tolerance:
        """The tolerance that the usual rounding needs, if its errors fall by chance.

        With no columns the random walk is 0, and only the rounding of the result is allowed for.
        """
        if not self.base:
            return Tolerance(_random_walk(columns, self.base) or ONE_ROUNDING, self.least)
        columns *= self.terms
        amount = max(_random_walk(columns, self.base) or LAST_PLACE, self.least)
        if self.old_sheet and columns:
            # Each column adds two terms, and each sum may have been rounded.
            steps = as_decimal(math.sqrt(2 * columns))
            amount = max(amount, THREE_FIGURES.plus(unit_of_third_figure(true) / 2 * steps))
        return Tolerance(amount=amount)

    def _furthest(self, true: Decimal, columns: float) -> Decimal:
        """The distance beyond which a wrong answer could not be told from a rounded one."""
        if self.old_sheet or columns <= 1:  # no limit, since no extra digit is ever asked for
            return Decimal("Infinity")
        share = FURTHEST * math.sqrt(columns)
        if self.base:
            nats_in_a_unit = 1 if self.base == "e" else math.log(self.base)
            return Decimal(f"{share / nats_in_a_unit:.3f}")
        return max(abs(true) * as_decimal(share), 2 * self.least)

    def as_copied(self, entry: Decimal) -> Decimal:
        """A number of the model, as a student who keeps this precision takes it down."""
        if not self.base or entry == 0:
            return THREE_FIGURES.plus(entry)
        logarithm = log(entry, self.base)
        if self.old_sheet:
            return antilog(THREE_FIGURES.plus(logarithm), self.base)
        return antilog(round(logarithm, 2), self.base)

    def instruction(self) -> str:
        """What the sheet says, besides asking for three significant figures."""
        if self.stated is not None:
            tolerance = self.tolerance(columns=0)
            if tolerance.is_exact:
                return "Give the exact value, as a fraction if it has no short decimal."
            return f"Your answer must be within {tolerance} of the true value."
        if self.base and not self.old_sheet:
            return "Give logarithms to two decimal places."
        return ""


class Accepted(NamedTuple):
    """What a question accepts, for the key and the feedback to show."""

    rule: str  # a sentence, which gives no answer away
    intervals: Mapping[tuple[int, int], Interval] = {}  # by row and column


def rule(tolerances: Collection[Tolerance], is_stretched: bool = False) -> str:
    """The rule in a sentence, for boxes with these tolerances."""
    narrowest = min(tolerances)
    widest = max(tolerances)
    if widest.is_exact:
        return "Only the exact value is accepted."
    sentence = f"A number is accepted within {narrowest} of the true value"
    if widest != narrowest:
        sentence += f" at the start of the working, rising to {widest} at its end"
    if is_stretched:
        sentence += ", and further where rounding the given numbers leads further"
    return f"{sentence}."
