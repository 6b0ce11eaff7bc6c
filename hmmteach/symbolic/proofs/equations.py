"""Rules that are given as equations, such as a proposition or what the lines above have shown."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hmmteach.symbolic.claims.budget import Budget, TooHard
from hmmteach.symbolic.claims.cases import meets
from hmmteach.symbolic.claims.syntax import Claim, Over, Variable, Variables, indices_in, letters_in
from hmmteach.symbolic.proofs.ratios import RuleTest, under_shared_sums
from hmmteach.symbolic.prover.algebra import (
    ALGEBRA_STEPS,
    AlgebraFactor,
    AlgebraForm,
    Conditional,
    FrozenAlgebraForm,
    FrozenIndices,
    Summation,
    algebra_form,
    frozen,
)


def rule_from_equations(*equations: Claim) -> RuleTest:
    """The test for a use of one of these equations, at any allowed values of its letters."""

    def is_instance(ratio: AlgebraForm) -> bool:
        # An equation may have sums of its own, or be used under sums that both sides have.
        forms = {frozen(form) for form in (ratio, under_shared_sums(ratio)) if form}
        return not forms.isdisjoint(instances_near(ratio, equations))

    return is_instance


def instances_near(ratio: AlgebraForm, equations: Iterable[Claim]) -> Iterator[FrozenAlgebraForm]:
    """The equations' own ratios, in all the cases that could match this ratio.

    Those are the cases in which an equation's runs start and end where the ratio's runs do.
    """
    times = frozenset(_run_ends(ratio))
    for equation in equations:
        yield from _instances_at(equation, times)


def _run_ends(factors: Iterable[AlgebraFactor]) -> Iterator[int]:
    """The first and last time of each unbroken run of variables in these factors."""
    for factor in factors:
        if isinstance(factor, Summation):
            yield from _run_ends(factor.inner_factors)
        elif isinstance(factor, Conditional):
            yield from _times_without_two_neighbours(factor.of)
            yield from _times_without_two_neighbours(factor.given)


def _times_without_two_neighbours(variables: Variables) -> Iterator[int]:
    for kind, time in variables:
        if Variable(kind, time - 1) not in variables or Variable(kind, time + 1) not in variables:
            yield time


@lru_cache(maxsize=1024)
def _instances_at(equation: Claim, times: frozenset[int]) -> set[FrozenAlgebraForm]:
    """The equation's ratios, where each letter puts one of its indices on one of these times."""
    letters = letters_in(*equation.sides)
    choices = []
    for letter in letters:
        offsets = {index.offset for index in indices_in(*equation.sides) if index.letter == letter}
        choices.append({time - offset for time, offset in itertools.product(times, offsets)})
    if 100 * math.prod(map(len, choices)) > ALGEBRA_STEPS:  # a case takes about 100 steps
        raise TooHard
    cases = (tuple(zip(letters, values, strict=True)) for values in itertools.product(*choices))
    return {_instance(equation, case) for case in cases}


@lru_cache(maxsize=8192)
def _instance(equation: Claim, frozen_case: FrozenIndices) -> FrozenAlgebraForm:
    """The equation's ratio in one case. Empty if its conditions do not allow that case."""
    case = dict(frozen_case)
    testable = [condition for condition in equation.where if condition.letters <= case.keys()]
    if not meets(testable, case):
        return frozenset()
    return frozen(algebra_form(Over(*equation.sides), case, Budget(ALGEBRA_STEPS)))
