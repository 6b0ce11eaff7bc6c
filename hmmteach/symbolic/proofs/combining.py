"""Two short cuts that the books take in one line.

One is a rule of pure probability, with the model's assumptions used at once on the factors that it
gives. The other is one rule used twice, such as above and below a fraction bar.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hmmteach.symbolic.claims.budget import Budget
from hmmteach.symbolic.claims.syntax import Claim, Variables
from hmmteach.symbolic.proofs.equations import instances_near
from hmmteach.symbolic.proofs.ratios import (
    RuleTest,
    is_use_of,
    open_sums,
    top_and_bottom,
    under_shared_sums,
    variables_before_bar,
)
from hmmteach.symbolic.prover.algebra import AlgebraForm, Conditional, free_in
from hmmteach.symbolic.prover.powers import divide, invert

MOST_FACTORS_TRIED = 2_000  # in the search for the order of the chain rule
MOST_FACTORS_SPLIT = 8  # between two uses of a rule


class Factorisation(NamedTuple):
    """How a step follows from the chain rule, once its factors get their conditions back."""

    has_sum: bool
    needs_chain_rule: bool  # false for a sum of two factors, which total probability gives alone
    shortenings: list[AlgebraForm]  # for each factor that lost conditions: as it was ÷ as it is


def factorisation(ratio: AlgebraForm, may_shorten: RuleTest) -> Factorisation | None:
    """See whether the chain rule makes both sides of a step into the same joint probability.

    One side may also sum over further variables. A factor may lack some of the conditions that
    the chain rule gives it, if `may_shorten` accepts that change.
    """
    return _factorisation_of_top(ratio, may_shorten) or _factorisation_of_top(
        invert(ratio), may_shorten
    )


def _factorisation_of_top(ratio: AlgebraForm, may_shorten: RuleTest) -> Factorisation | None:
    """The same, where only the top of the ratio may have further sums."""
    opened = open_sums(ratio)
    if opened is None:
        return None
    top, bottom = top_and_bottom(opened.ratio)
    variables = variables_before_bar(top)
    has_repeats = len(set(variables)) < len(variables)
    sides_agree = variables == sorted([*opened.summed, *variables_before_bar(bottom)])
    if not bottom or has_repeats or not sides_agree:
        return None

    # These variables stand only after a |, so the joint probability itself is conditional on them.
    known_throughout = free_in(top + bottom) - set(variables)
    above = _shortenings(top, known_throughout, may_shorten)
    below = _shortenings(bottom, known_throughout, may_shorten)
    if above is None or below is None:
        return None
    has_sum = bool(opened.summed)
    is_total_probability = has_sum and len(top) <= 2 and len(bottom) == 1
    return Factorisation(has_sum, not is_total_probability, above + below)


def _shortenings(
    factors: Sequence[Conditional], known_throughout: Variables, may_shorten: RuleTest
) -> list[AlgebraForm] | None:
    """Search for an order in which the chain rule gives these factors, apart from lost conditions.

    The result has the change to each factor that lost some. It is None if no order works.
    """
    budget = Budget(MOST_FACTORS_TRIED)

    def search(remaining: list[Conditional], known: Variables) -> list[AlgebraForm] | None:
        if not remaining:
            return []
        for factor in remaining:
            if not factor.given <= known:
                continue
            budget.spend(1)
            # The chain rule would make the factor conditional on all that is known so far.
            change: AlgebraForm = divide({Conditional(factor.of, known): 1}, {factor: 1})
            if change and not may_shorten(change):
                continue
            others = [other for other in remaining if other != factor]
            later_changes = search(others, known | factor.of)
            if later_changes is not None:
                return [change, *later_changes] if change else later_changes
        return None

    earliest_first = sorted(factors, key=lambda factor: min(v.time for v in factor.of))
    return search(earliest_first, known_throughout)


def once_or_twice(rule: RuleTest, equations: Sequence[Claim] = ()) -> RuleTest:
    """The test for one or two uses of a rule.

    If the rule's `equations` are given, the two uses may cancel each other in part.
    """

    def is_one_or_two_uses(ratio: AlgebraForm) -> bool:
        if rule(ratio):
            return True
        ratio = under_shared_sums(ratio)
        # Guess what the first use did, and see whether the rest of the ratio is a second use.
        first_uses = itertools.chain(
            (part for part in _choices_of_factors(ratio) if rule(part)),
            (dict(instance) for instance in instances_near(ratio, equations) if instance),
        )
        return any(is_use_of(rule, divide(ratio, first)) for first in first_uses)

    return is_one_or_two_uses


def _choices_of_factors(ratio: AlgebraForm) -> Iterator[AlgebraForm]:
    """Each way to take at least two of the ratio's factors, and to leave at least two."""
    if len(ratio) > MOST_FACTORS_SPLIT:
        return
    for size in range(2, len(ratio) - 1):
        yield from map(dict, itertools.combinations(ratio.items(), size))
