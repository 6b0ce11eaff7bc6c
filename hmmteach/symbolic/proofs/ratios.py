"""Taking a step's ratio apart.

A *ratio* is a step's left side divided by its right side, in one case of the indices, and in the
normal form of `prover.algebra`. So it holds just what algebra could not cancel.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from hmmteach.symbolic.claims.syntax import Variable, Variables
from hmmteach.symbolic.prover.algebra import (
    NO_VARIABLES,
    AlgebraForm,
    Conditional,
    Summation,
    free_in,
)
from hmmteach.symbolic.prover.powers import invert, multiply, product_of_powers
from hmmteach.symbolic.prover.routes import Independence

RuleTest: TypeAlias = Callable[[AlgebraForm], bool]  # is this ratio one instance of the rule?


class OpenedSums(NamedTuple):
    """A ratio with its sum signs taken off."""

    ratio: AlgebraForm
    summed: Variables = NO_VARIABLES  # what the top was summed over, and the bottom was not


class TopAndBottom(NamedTuple):
    """The probabilities above and below a ratio's fraction bar."""

    top: list[Conditional]
    bottom: list[Conditional]


def is_use_of(rule: RuleTest, ratio: AlgebraForm) -> bool:
    """Is the ratio one use of the rule, read from left to right or from right to left?"""
    return rule(ratio) or rule(invert(ratio))


def open_sums(ratio: AlgebraForm) -> OpenedSums | None:
    """Take the sum signs off, since Σ_V f = Σ_V g if f = g. None if that cannot be done.

    It goes inwards, a layer of sums at a time, and stops at a layer where the top sums over more
    than the bottom. If the bottom sums over something that the top does not, the ratio is empty.
    """
    while sums := [factor for factor in ratio if isinstance(factor, Summation)]:
        if not all(one.over and abs(ratio[one]) == 1 for one in sums):
            return None  # it has a + or a sum that is squared
        top = _summed_variables([one for one in sums if ratio[one] == 1])
        bottom = _summed_variables([one for one in sums if ratio[one] == -1])
        if top is None or bottom is None or free_in(ratio) & (top | bottom):
            return None  # a variable would stand for two different things
        # Multiplying by body ÷ sum puts each sum's body in its place, above or below the bar.
        bodies_for_sums = [({one: -1, **one.body}, ratio[one]) for one in sums]
        ratio = product_of_powers((ratio, 1), *bodies_for_sums)
        if top > bottom:
            return OpenedSums(ratio, summed=top - bottom)
        if top != bottom:
            return OpenedSums({})  # no rule fits this ratio, though one may fit its inverse
    return OpenedSums(ratio)


def _summed_variables(sums: list[Summation]) -> Variables | None:
    """All that these sums go over. None if two of them go over the same variable."""
    summed = NO_VARIABLES
    for one in sums:
        if summed & one.over:
            return None
        summed |= one.over
    return summed


def under_shared_sums(ratio: AlgebraForm) -> AlgebraForm:
    """What is left under the sums that both sides have. Empty if their sums differ."""
    opened = open_sums(ratio)
    return opened.ratio if opened and not opened.summed else {}


def top_and_bottom(ratio: AlgebraForm) -> TopAndBottom:
    """The probabilities above and below the bar. Both are empty if there is anything else."""
    top = []
    bottom = []
    for factor, power in ratio.items():
        if not isinstance(factor, Conditional) or abs(power) != 1:
            return TopAndBottom([], [])
        if power == 1:
            top.append(factor)
        else:
            bottom.append(factor)
    return TopAndBottom(top, bottom)


def probabilities_in(ratio: AlgebraForm) -> TopAndBottom:
    """The probabilities above and below the bar, under any sums that both sides have."""
    return top_and_bottom(under_shared_sums(ratio))


def variables_before_bar(factors: Iterable[Conditional]) -> list[Variable]:
    """The variables before the | in these probabilities, sorted, each as often as it occurs."""
    return sorted(variable for factor in factors for variable in factor.of)


def joined_by_chain_rule(factors: Sequence[Conditional]) -> Conditional | None:
    """The one probability that these make: P(A | C) P(B | A, C) is P(A, B | C). None if none."""
    if not factors:
        return None
    ordered = sorted(factors, key=lambda factor: len(factor.given))
    for earlier, later in itertools.pairwise(ordered):
        if later.given != earlier.of | earlier.given:
            return None
    return Conditional(NO_VARIABLES.union(*(factor.of for factor in factors)), ordered[0].given)


def stated_independence(ratio: AlgebraForm) -> Independence | None:
    """The sets S, T and C, if the ratio says that S and T are independent given C."""
    match probabilities_in(ratio):
        # P(S | T, C) = P(S | C)
        case [longer], [shorter] if longer.of == shorter.of and longer.given > shorter.given:
            return Independence(longer.of, longer.given - shorter.given, shorter.given)
        # P(S, T | C) = P(S | C) P(T | C)
        case [both], [first, second] if both.given == first.given == second.given:
            if first.of.isdisjoint(second.of) and both.of == first.of | second.of:
                return Independence(first.of, second.of, both.given)
    return None


def unrelated_parts(ratio: AlgebraForm) -> list[AlgebraForm]:
    """The ratio, split into the smallest parts such that no two share a variable before a |.

    P(A | B) P(C | D) / P(A) P(C) has a part for A and a part for C. A ratio that holds anything
    but probabilities has no parts.
    """
    parts: dict[Variables, AlgebraForm] = {}  # the key is all that the part has before the |
    for factor, power in ratio.items():
        if not isinstance(factor, Conditional):
            return []
        related = [variables for variables in parts if variables & factor.of]
        own: AlgebraForm = {factor: power}
        merged = multiply(own, *(parts.pop(variables) for variables in related))
        parts[factor.of.union(*related)] = merged
    return list(parts.values())
