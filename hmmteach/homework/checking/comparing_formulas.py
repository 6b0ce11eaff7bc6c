"""Whether two formulae with letters are the same. They are compared by their values at some points.

`known` gives the letters that stand for numbers, with their values.
"""

import random
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.expressions import CONSTANTS, Expression, Operation
from hmmteach.inputs.numbers import Array

MOST_DECIMALS = 12  # a typed formula may hold so many rounded numbers
_ORDINARY_SIZES = [Fraction(1, 8), Fraction(1, 2), Fraction(4)]
_NUDGE = 1e-7  # the step by which a slope is measured
_NEWTON_STEPS = 6  # are enough, since the changes that are looked for are small


def are_equal(typed: Expression, key: Expression, known: Mapping[str, Fraction]) -> bool:
    """Whether the two are the same formula: exactly if both are rational, or else to 25 figures."""
    is_exact = is_rational(typed) and is_rational(key)
    for point in sample_points(key, known, typed):
        true = key.value(point)
        allowed = 0 if is_exact else max(abs(true), Fraction(1)) / 10**25
        if abs(typed.value(point) - true) > allowed:
            return False
    return True


def is_rational(expression: Expression) -> bool:
    """Whether it is made of + − × ÷ and whole powers alone, so that fractions work it out."""
    if not expression.letters.isdisjoint(CONSTANTS):
        return False
    # Signs are left out, so that the step before the power in x^-2 is the 2.
    steps = [(name, text) for name, text in expression.operations if name != "negate"]
    for k, (name, _) in enumerate(steps):
        if name == "call":
            return False
        if name == "power":
            _, exponent = steps[k - 1]  # the steps are in postfix order
            if not exponent.isdecimal():
                return False
    return True


def check_has_a_value(expression: Expression) -> None:
    """Raise `InputError` if the formula has no value, whatever its letters are, as 1/(x − x)."""
    next(sample_points(expression, {}))


def sample_points(
    expression: Expression, known: Mapping[str, Fraction], *others: Expression, count: int = 0
) -> Iterator[dict[str, Fraction]]:
    """Random values for the letters of all these formulae, at which the first has a value.

    It yields at least one point, or raises the reason why the first has no value.

    Two different rational functions of this size agree at a random 96-bit point with a chance
    below 2^-80 (Schwartz-Zippel). Unlike expanding them, that takes no time whatever was typed.
    A root or a logarithm may have no value there, so it gets several points of ordinary size.
    With a `count`, any formula gets those, and at least so many of each size are tried.
    """
    formulae = [expression, *others]
    all_letters: set[str] = set()
    for formula in formulae:
        all_letters |= formula.letters
    letters = sorted(all_letters - {*known, *CONSTANTS})
    if not letters:
        expression.value(known)  # which raises if there is no value
        yield dict(known)
        return

    if count == 0 and all(is_rational(formula) for formula in formulae):
        sizes = [Fraction(2**96)]
    else:
        sizes = _ORDINARY_SIZES * max(3, count)
    rng = random.Random(" = ".join(map(str, formulae)))  # so an answer always gets the same mark
    errors = []
    for size in sizes:
        point = {letter: size * _random_factor(rng) for letter in letters} | dict(known)
        try:
            expression.value(point)
        except InputError as error:
            errors.append(error)
        else:
            yield point
    if len(errors) == len(sizes):
        raise errors[-1]


def _random_factor(rng: random.Random) -> Fraction:
    """A fraction between 1/4 and 5/4, with 96 random bits."""
    return Fraction(2**94 + rng.getrandbits(96), 2**96)


def changes_to_make_equal(
    typed: Expression, key: Expression, known: Mapping[str, Fraction]
) -> Array | None:
    """The share by which each rounded number in `typed` must change, for it to equal the key.

    It is None if no such changes are found. Nearness alone would not do: N·J² + 1 is near to N·J²
    wherever it is tried, but no change to its numbers makes it the same. The changes are found by
    the Gauss-Newton method.
    """
    # The index in `typed.operations` of each number that may be changed.
    places = [k for k, step in enumerate(typed.operations) if _may_be_rounded(*step)]
    if not 0 < len(places) <= MOST_DECIMALS:
        return None
    points = list(sample_points(key, known, typed, count=len(places) + 1))
    truth = np.array([float(key.value(point)) for point in points])
    scale = abs(truth) + abs(truth).min() / 2 + 1e-300  # errors are relative, but this is never 0

    def errors_after(changes: Array) -> Array:
        changed = _with_numbers_changed(typed, places, changes)
        values = [float(changed.value(point)) for point in points]
        return np.asarray((values - truth) / scale)

    changes = np.zeros(len(places))
    nudges = np.eye(len(places)) * _NUDGE
    with np.errstate(all="raise", under="ignore"):
        for _ in range(_NEWTON_STEPS):
            errors = errors_after(changes)
            if abs(errors).max() < 1e-9:
                return changes
            # slopes[number, point] is how fast the error at that point moves with that number.
            slopes = np.array([(errors_after(changes + step) - errors) / _NUDGE for step in nudges])
            correction = np.linalg.lstsq(slopes.T, errors, rcond=1e-6)[0]
            changes = changes - correction
            if abs(changes).max() > 0.5:  # far more than any rounding
                break
    return None


def _may_be_rounded(name: str, text: str) -> bool:
    """Whether this operation is a decimal, or a whole number of three digits or more."""
    return name == "number" and (not text.isdecimal() or len(text) >= 3)


def _with_numbers_changed(formula: Expression, places: list[int], changes: Array) -> Expression:
    """The formula, with the number at each of these places multiplied by 1 plus its change."""
    steps = list(formula.operations)
    for k, change in zip(places, changes.tolist(), strict=True):
        _, text = steps[k]
        steps[k] = Operation("number", repr(float(text) * (1 + change)))
    return Expression(tuple(steps))
