"""Mistakes in the probability of a path, and in logarithms."""

from decimal import Decimal

import numpy as np

from hmmteach.homework.checking.mistakes.catalogue import mistake
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import Base


@mistake(
    "joint-for-conditional",
    "Counted the moves of a path that is given",
    "This is the joint probability with the path. Once the path is given, only the emissions "
    "are left to chance.",
    also_in="path-probability:observations",
)
class JointForConditional(Working):
    """Multiplies by the moves of the path as well as by its emissions."""

    def path_emissions(self, x: Array) -> Array:
        return np.append(super().path_emissions(x), self.path_moves(x))


@mistake(
    "inverted-odds",
    "Took the odds upside down",
    "The sign is wrong. The model goes above the line, and the background below it.",
    also_in="log-odds",
)
class InvertedOdds(Working):
    """Takes the logarithm of 1 over the odds."""

    def log(self, probability: Decimal, base: Base | None) -> Decimal:
        return super().log(1 / probability, base)


@mistake(
    "wrong-base",
    "Took the logarithm to another base",
    r"The probability is right, but the logarithm has the wrong base. $\ln$ is to base $e$, "
    "and bits are to base 2.",
    usual_in="log-likelihood log-odds",
)
class WrongBase(Working):
    """Takes base 10 where e is asked for, and otherwise e."""

    def log(self, probability: Decimal, base: Base | None) -> Decimal:
        return super().log(probability, 10 if base == "e" else "e")


@mistake(
    "other-form",
    "Gave the right numbers in another form",
    "The work is right, but it is not in the form that the question asks for.",
)
class OtherForm(Working):
    """It has no working of its own: `other_forms` finds it by converting the right answer."""
