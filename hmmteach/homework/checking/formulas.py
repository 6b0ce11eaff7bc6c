"""Marking a number or a formula against an author's formula."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import Entry, is_blank, number_entry
from hmmteach.homework.checking.comparing_formulas import (
    are_equal,
    changes_to_make_equal,
    check_has_a_value,
)
from hmmteach.homework.checking.decimals import (
    THIRD_PLACE,
    THREE_FIGURES,
    as_decimal,
    unit_of_third_figure,
)
from hmmteach.homework.checking.tolerance import ONE_ROUNDING, Interval, Precision, Tolerance
from hmmteach.inputs.expressions import CONSTANTS, Expression, Operation, operate, read
from hmmteach.notation import numerals

FORMULA = Tolerance(share=Decimal("0.01"))  # for a few operations on a calculator
SENSITIVE = Decimal("0.05")  # if rounding on the way costs more than this, the sheet forbids it
NEARLY_ONE = Fraction("0.975")  # above this, the tolerance is a share of the distance from 1
OF_THE_REST = Decimal("0.2")  # and this is that share
_LOGS = tuple(Operation("call", function) for function in ("ln", "log2", "log10"))


def formula_entry(typed: object, letters: Collection[str] | None = None) -> Entry:
    """Read one box as a formula. If `letters` is given, the formula may use only those."""
    if is_blank(typed):
        return Entry("")
    text = typed if isinstance(typed, str) else ""
    try:
        expression = read(typed)
        used = expression.letters - set(CONSTANTS)
        if letters is not None:
            _check_letters(used, allowed=letters)
        check_has_a_value(expression)
    except InputError as error:
        return Entry(text, None, f"Cannot be read: {error}.")
    if used:
        return Entry(text or str(expression), expression, f"Read as {expression}")
    return number_entry(typed)._replace(value=expression)  # with the note that a number would get


def _check_letters(used: set[str], allowed: Collection[str]) -> None:
    others = sorted(used.difference(allowed))
    if not others:
        return
    if not allowed:
        raise InputError("it holds letters, and this box is for a number alone")
    what = others[0] if len(others) == 1 else f"the letters {', '.join(others)}"
    raise InputError(f"it holds {what}, and may use only {', '.join(allowed)}")


@dataclass(frozen=True)
class Key:
    """The right answer to a question, as an author's formula."""

    expression: Expression
    # The letters that stand for numbers, with their values.
    known: Mapping[str, Fraction] = field(default_factory=dict)
    # Those of them that the student has to work out first, with what each may then be.
    worked: Mapping[str, Interval] = field(default_factory=dict)
    precision: Precision = field(default_factory=Precision)

    @property
    def letters(self) -> set[str]:
        """The letters that stay letters. Without any, the answer is a number."""
        return self._letters_in(self.expression)

    def _letters_in(self, formula: Expression) -> set[str]:
        return formula.letters - {*self.known, *CONSTANTS}

    @cached_property
    def value(self) -> Fraction:
        return self.expression.value(self.known)

    def with_numbers(self) -> Expression:
        """The formula as a key shows it, with a short number for each known letter."""
        numbers = {
            letter: numerals.figures(value) if letter in self.worked else numerals.typed(value)
            for letter, value in self.known.items()
        }
        return self.expression.given(numbers)

    def in_other_bases(self) -> Iterator["Key"]:
        """The same key with all its logarithms to each base in turn, if it has any."""
        if not self._has_a_log:
            return
        for other_log in _LOGS:
            steps = [other_log if step in _LOGS else step for step in self.expression.operations]
            yield replace(self, expression=Expression(tuple(steps)))

    @property
    def _has_a_log(self) -> bool:
        return any(step in _LOGS for step in self.expression.operations)

    # Judging an answer

    def equals(self, typed: Expression) -> bool:
        """Whether the answer is exactly the same formula."""
        return are_equal(typed, self.expression, self.known)

    def is_rounded_to(self, typed: Expression) -> bool:
        """Whether the answer is the right number to three figures, or else the same formula."""
        if self.letters or self._letters_in(typed):
            return self.equals(typed)
        number = typed.value(self.known)
        if self.is_count:
            return self._is_the_count(number)
        true = as_decimal(self.value)
        return abs(as_decimal(number) - true) <= unit_of_third_figure(true) / 2

    def accepts(self, typed: Expression) -> bool:
        """Whether the answer is right, on a sheet that lets the student round."""
        if self.letters or self._letters_in(typed):
            return self.equals(typed) or self._equals_but_for_rounding(typed)
        number = typed.value(self.known)
        if self.is_count:
            return self._is_the_count(number)
        return self.interval.accepts(as_decimal(number))

    def _is_the_count(self, number: Fraction) -> bool:
        """Whether the number is the count, exactly or rightly rounded to three figures or more."""
        if number == self.value:
            return True
        spare_digits = len(str(abs(self.value))) - 3
        units = [10**k for k in range(1, spare_digits + 1)]  # 12345 may be rounded to 10s or 100s
        return any(number % unit == 0 and 2 * abs(number - self.value) <= unit for unit in units)

    def _equals_but_for_rounding(self, typed: Expression) -> bool:
        """Whether it would be the same formula, if its decimals were moved within the tolerance."""
        tolerance = FORMULA if self.precision.stated is None else self.precision.stated
        # The share by which each number that the student worked out may be too high.
        errors_of_worked = [abs(x.high / x.true - 1) for x in self.worked.values() if x.true != 0]
        allowed = tolerance.share + max(errors_of_worked, default=0)
        # The student may have rounded what they worked out, before they put it in.
        rounded = {name: Fraction(THREE_FIGURES.plus(x.true)) for name, x in self.worked.items()}
        for known in (self.known, {**self.known, **rounded}):
            with suppress(ArithmeticError, InputError, np.linalg.LinAlgError):
                changes = changes_to_make_equal(typed, self.expression, known)
                if changes is not None and abs(changes).max() <= allowed:
                    return True
        return False

    # The kinds of number that have a tolerance of their own

    @cached_property
    def is_count(self) -> bool:
        """Whether it is a whole number made of whole numbers, so that nothing is rounded."""
        if self.precision.stated or self.worked or self.value.denominator != 1:
            return False
        for name, text in self.expression.given(self.known).operations:
            if name in ("call", "divide", "letter") or "." in text:
                return False
        return abs(self.value) < 10**300  # nobody writes out a longer one

    @cached_property
    def is_log(self) -> bool:
        """Whether it is a logarithm so large that two decimal places are over three figures."""
        return self.expression.operations[-1] in _LOGS and abs(self.value) >= 10

    @cached_property
    def is_large_sum(self) -> bool:
        """Whether it is a sum such as an AIC, in which a whole term can be under 1% of it."""
        if self.worked or self.is_count or self.precision.old_sheet or self.precision.stated:
            return False
        last_operation, _ = self.expression.operations[-1]
        if last_operation not in ("add", "subtract"):
            return False
        smallest = 10 if self._has_a_log else 100
        return smallest <= abs(self.value) < 10**6

    @cached_property
    def is_nearly_one(self) -> bool:
        """Whether it matters by its distance from 1, as a state's chance of staying does."""
        return NEARLY_ONE < self.value < 1 and not self.worked and not self.precision.old_sheet

    @cached_property
    def is_sensitive(self) -> bool:
        """Whether rounding on the way, as before a high power or a subtraction, spoils it."""
        if self.is_count or self.precision.stated or self.precision.old_sheet:
            return False
        if self.is_nearly_one or self.is_large_sum:
            return True
        true = as_decimal(self.value)
        rounded = self._value_with_rounding
        return rounded is not None and abs(rounded - true) > SENSITIVE * abs(true)

    # Which numbers are accepted

    @cached_property
    def tolerance(self) -> Tolerance:
        if self.is_count:
            return Tolerance()
        if self.is_log or self.is_large_sum:  # both are asked for to two places, as ln L is
            as_a_logarithm = replace(self.precision, base="e")
            return as_a_logarithm.tolerance(columns=1, true=as_decimal(self.value))
        if self.precision.stated is not None:
            return self.precision.stated
        if self.is_nearly_one:
            return Tolerance(amount=max(as_decimal(1 - self.value) * OF_THE_REST, THIRD_PLACE))
        if self.worked or self._value_with_rounding != as_decimal(self.value):
            return FORMULA
        return Tolerance(share=ONE_ROUNDING)  # nothing on the way needs rounding

    @cached_property
    def interval(self) -> Interval:
        """The tolerance around the true value, stretched to hold what honest rounding gives."""
        true = as_decimal(self.value)
        if self.is_count or self.precision.stated or self.is_sensitive:
            return self.tolerance.around(true)
        rounded = list(self._values_from_worked_letters())
        if self._value_with_rounding is not None:
            rounded.append(self._value_with_rounding)
        return self.tolerance.around(true, rounded)

    @cached_property
    def _value_with_rounding(self) -> Decimal | None:
        """The value if every operand is rounded to three figures, or None if there is then none."""
        known = {**CONSTANTS, **self.known}

        def apply(name: str, text: str, *operands: Fraction) -> Fraction:
            if name == "letter":
                return known[text]
            return operate(name, text, *map(_rounded_unless_whole, operands))

        try:
            return as_decimal(self.expression.fold(apply))
        except InputError:
            return None

    def _values_from_worked_letters(self) -> Iterator[Decimal]:
        """The value with each worked letter at each end of its interval in turn."""
        for letter, interval in self.worked.items():
            for end in (interval.low, interval.high):
                with suppress(InputError):
                    yield as_decimal(self.expression.value({**self.known, letter: Fraction(end)}))


def _rounded_unless_whole(number: Fraction) -> Fraction:
    if number.denominator == 1:
        return number
    return Fraction(THREE_FIGURES.plus(as_decimal(number)))
