"""The random numbers from which a variant is drawn. A seed must give the same ones for ever."""

import itertools
import random
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Random choices that all come from `random()`, whose stream Python keeps across releases."""

    def __init__(self, seed: str) -> None:
        self.uniform = random.Random(seed).random
        self.rolled = False  # has any choice had more than one outcome?

    def below(self, count: int) -> int:
        """One of 0, 1, …, count − 1."""
        if count > 1:
            self.rolled = True
        return int(self.uniform() * count)

    def pick(self, choices: Sequence[T]) -> T:
        """One of the choices."""
        return choices[self.below(len(choices))]

    def split(self, total: Fraction, parts: int) -> list[Fraction]:
        """Positive shares of the total, such as 0.2, 0.5 and 0.1 for three parts of 0.8."""
        if parts == 1:
            return [total]
        units = _units_in(total, parts)
        cuts = {0, units}
        while len(cuts) < parts + 1:
            cuts.add(self.pick(range(1, units)))
        sizes = [high - low for low, high in itertools.pairwise(sorted(cuts))]
        return [Fraction(total.numerator * size, total.denominator * units) for size in sizes]


def _units_in(total: Fraction, parts: int) -> int:
    """Into how many equal units the total is cut, before they are shared out.

    A unit is a tenth if that gives a whole number of them, and more than there are parts. Else a
    twentieth is tried, and then a hundredth.
    """
    for units_in_one in (10, 20, 100):
        units, remainder = divmod(total.numerator * units_in_one, total.denominator)
        if remainder == 0 and units > parts:
            return units
    return 10 * parts
