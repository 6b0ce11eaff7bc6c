"""One step of a proof, as the ratio left ÷ right in each case of its indices.

The ratio is in a normal form that absorbs algebra. To be one use of a rule, what is left of it
must be exactly one instance of the rule's own equation, in every representative case.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from hmmteach.symbolic.claims.budget import Budget, TooHard
from hmmteach.symbolic.claims.cases import representative_cases
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Conditions,
    Expression,
    Over,
    without_shared_parts,
)
from hmmteach.symbolic.proofs.ratios import (
    RuleTest,
    is_use_of,
    open_sums,
    probabilities_in,
    under_shared_sums,
    unrelated_parts,
)
from hmmteach.symbolic.prover.algebra import ALGEBRA_STEPS, AlgebraForm, algebra_form, free_in


class Rewrite:
    """An equation, ready to be tested against rules.

    It is tested at two levels: as a whole, and without the parts that its sides share. The second
    lets a rule be used once inside a product, and so on each of its factors.
    """

    def __init__(self, claim: Claim) -> None:
        self._levels = tuple(dict.fromkeys([claim, without_shared_parts(claim)]))

    def ratios_by_level(self) -> Iterator[list[AlgebraForm]]:
        """For each level that is small enough to test, the ratios that algebra does not make 1."""
        for claim in self._levels:
            ratios = _remaining_ratios(claim)
            if ratios is not None:
                yield ratios

    @property
    def is_algebra(self) -> bool:
        """Does algebra alone give the step?"""
        return any(not ratios for ratios in self.ratios_by_level())

    @property
    def is_testable(self) -> bool:
        """Can the rules' tests handle it? If not, a rule whose test fails may still justify it."""
        return any(all(map(open_sums, ratios)) for ratios in self.ratios_by_level())

    @property
    def changes_only_conditions(self) -> bool:
        """Does the step change only what follows a |, and split, join or sum no factor?"""
        return any(
            ratios and all(map(_changes_only_conditions, ratios))
            for ratios in self.ratios_by_level()
        )

    def uses(self, rule: RuleTest) -> bool:
        """Is the step one use of this rule, in every case where it is more than algebra?"""
        if self.is_algebra:
            return False
        for ratios in self.ratios_by_level():
            if all(is_use_of(rule, ratio) for ratio in ratios):
                return True
        return False

    def separate_changes(self, rules: Sequence[RuleTest]) -> list[AlgebraForm]:
        """The step as several changes to unrelated factors, if each is a use of one of these rules.

        Every case is tested. The changes that are returned are those of the largest case.
        """

        def fits_a_rule(change: AlgebraForm) -> bool:
            return any(is_use_of(rule, change) for rule in rules)

        for ratios in self.ratios_by_level():
            by_case = [unrelated_parts(under_shared_sums(ratio)) for ratio in ratios]
            has_several = any(len(changes) > 1 for changes in by_case)
            if has_several and all(by_case) and all(map(fits_a_rule, itertools.chain(*by_case))):
                return max(by_case, key=_variable_count)
        return []


def _variable_count(changes: list[AlgebraForm]) -> int:
    return sum(len(free_in(change)) for change in changes)


def _changes_only_conditions(ratio: AlgebraForm) -> bool:
    """Do the same sets of variables stand before a | in the top and in the bottom?"""
    top, bottom = probabilities_in(ratio)
    return bool(top) and Counter(one.of for one in top) == Counter(one.of for one in bottom)


@lru_cache(maxsize=256)
def _remaining_ratios(claim: Claim) -> list[AlgebraForm] | None:
    """The ratio in each case where algebra does not make it 1.

    The result is None if the claim has no cases, or is too large to test in all of them.
    """
    budget = Budget(ALGEBRA_STEPS)
    try:
        cases = representative_cases(claim)
        ratios = [algebra_form(Over(*claim.sides), case, budget) for case in cases]
    except TooHard:
        return None
    if not cases:
        return None
    return [ratio for ratio in ratios if ratio]


def differ_only_by_algebra(a: Expression, b: Expression, where: Conditions) -> bool:
    """Does algebra alone turn one expression into the other?"""
    return a == b or Rewrite(Claim((a, b), where)).is_algebra
