"""The ways in which an honest student rounds on the way to an answer."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmteach.core import EXACT, Arithmetic
from hmmteach.homework.checking.decimals import each
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

# How far out a b_j(o_n) may be, as a share of itself, if it is worked out from a formula.
FORMULA_ERROR = 0.003
EXPONENT_ERROR = 0.01  # more, for each unit in the exponent of a density


class Rounding(NamedTuple):
    """The model's numbers are rounded as they are taken down, and perhaps each result too."""

    precision: Precision
    at_each_step: bool = False
    direction: int = 0  # 1 if each b_j(o_n) from a formula comes out too high, and −1 if too low

    def rounded(self, numbers: Array) -> Array:
        """The numbers as the student writes them down."""
        return each(self.precision.as_copied, numbers)

    def arithmetic(self) -> Arithmetic:
        """How the student multiplies and adds."""
        if not self.at_each_step:
            return EXACT
        return replace(
            EXACT,
            times=lambda left, right: self.rounded(left * right),
            # [()] takes a single number out of its array, and leaves a longer array as it is.
            sum=lambda terms: self.rounded(terms.sum(axis=0))[()],
        )

    def with_formula_errors(self, log_b: Array, observed: Observed, is_density: bool) -> Array:
        """ln b_j(o_n) as [n, j], with the errors of working each out in a few rounded steps.

        Each feature brings its own errors. For a missing observation there is nothing to work out.
        """
        is_worked_out = np.isfinite(log_b) & ~observed.missing[:, np.newaxis]
        # Rounding inside an exponent counts for more, the further into the tail a density is.
        log_of_highest = log_b[is_worked_out].max(initial=-np.inf)
        exponent = log_of_highest - log_b if is_density else 0
        formulas = max(1, len(observed.features))
        errors = np.where(is_worked_out, FORMULA_ERROR * formulas + EXPONENT_ERROR * exponent, 0)
        return np.asarray(log_b + self.direction * errors)
