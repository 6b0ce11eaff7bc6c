"""Finding the rules that give one step of a proof."""

import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeAlias

from hmmteach.notation import get_notation
from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.syntax import Claim
from hmmteach.symbolic.proofs.combining import Factorisation, factorisation, once_or_twice
from hmmteach.symbolic.proofs.equations import rule_from_equations
from hmmteach.symbolic.proofs.names import (
    ALGEBRA,
    BAYES,
    CHAIN_RULE,
    CONDITIONAL_PROBABILITY,
    DEFINITION,
    LINES_ABOVE,
    PROPERTY_I,
    PROPERTY_III,
    TOTAL_PROBABILITY,
    meanings_of,
)
from hmmteach.symbolic.proofs.ratios import RuleTest, is_use_of
from hmmteach.symbolic.proofs.rewrite import Rewrite
from hmmteach.symbolic.proofs.rulebook import (
    ALWAYS_ALLOWED,
    EVERY_RULE,
    PLAINER_RULE,
    PROBABILITY_RULES,
    rule_equations,
    rule_tests,
)
from hmmteach.symbolic.proofs.rules import summed_chain_rule
from hmmteach.symbolic.prover.algebra import AlgebraForm

# One thing that a step does, as the names of the rules that give it. Any one of them is enough.
RuleUse: TypeAlias = list[str]

_CHAIN_RULE_NAMES = (CHAIN_RULE, CONDITIONAL_PROBABILITY, BAYES)  # books mix these names up
_MAY_BE_USED_TWICE = (CHAIN_RULE, CONDITIONAL_PROBABILITY, PROPERTY_I, PROPERTY_III)


class RuleMatcher:
    """Tests one equation against rules, which it knows by name.

    `shown_above` is what the lines before it have proved. `may_take_short_cut` says whether the
    short cuts in `combining` count. It is a function, since it is slow and seldom needed.
    """

    def __init__(
        self,
        claim: Claim,
        shown_above: Sequence[Claim] = (),
        may_take_short_cut: Callable[[], bool] = lambda: False,
    ) -> None:
        self.claim = claim
        self.rewrite = Rewrite(claim)
        self._may_take_short_cut = may_take_short_cut
        self._tests = {**rule_tests(get_notation()), LINES_ABOVE: rule_from_equations(*shown_above)}
        self._known_fits: dict[str, bool] = {}
        self._was_too_hard = False

    @property
    def is_conclusive(self) -> bool:
        """Did every test finish? If not, a rule that was not found to fit may still be right."""
        return self.rewrite.is_testable and not self._was_too_hard

    def first_fit(self, rules: Iterable[str]) -> str:
        """The first of these rules of which the step is one use. Empty if there is none."""
        for rule in rules:
            if self._fits(rule):
                return rule
        return ""

    def follows_by(self, cited: Sequence[str], allowed: Collection[str]) -> str:
        """What to call the step, if it uses each cited rule and no other. Otherwise empty."""
        # For each cited name, the rules that it may stand for.
        meanings = [allowed_meanings(name, allowed) for name in cited]
        if not cited or not all(meanings):
            return ""
        single_fits = [self.first_fit(rules) for rules in meanings]
        if all(single_fits):  # the step does one thing, and each name is a right name for it
            return single_fits[0]

        # Otherwise it may do several things, and each name must then account for one of them.
        candidates = list(itertools.chain(*meanings))
        uses = self._uses_side_by_side(candidates)
        if not _is_each_name_used(meanings, uses) and self._may_take_short_cut():
            uses = self._one_rule_twice(candidates) or self._factorised(candidates, allowed)
        if len(cited) == 1 and any(TOTAL_PROBABILITY in use for use in uses):
            return ""  # "conditioning" may mean a sum or the chain rule, but not both at once
        return name_of_uses(uses) if _is_each_name_used(meanings, uses) else ""

    def uses(self, allowed: Collection[str]) -> list[RuleUse]:
        """Each thing that the step does, whatever it cites. Empty for a leap or a short cut."""
        rules = [rule for rule in (ALGEBRA, *self._tests) if rule in allowed]
        if rule := self.first_fit(rules):
            return [[rule]]
        return self._uses_side_by_side(rules)

    def _uses_side_by_side(self, rules: Sequence[str]) -> list[RuleUse]:
        """The uses, if the step brings in a sum and writes it out, or changes unrelated factors."""
        has_chain_rule = CHAIN_RULE in rules or CONDITIONAL_PROBABILITY in rules
        if TOTAL_PROBABILITY in rules and has_chain_rule and self._passes(summed_chain_rule):
            return [[TOTAL_PROBABILITY], [CHAIN_RULE, CONDITIONAL_PROBABILITY]]
        testable = [rule for rule in rules if rule in self._tests]
        try:
            changes = self.rewrite.separate_changes([self._tests[rule] for rule in testable])
            uses = [self._rules_giving(change, testable) for change in changes]
        except TooHard:
            self._was_too_hard = True
            return []
        return uses if all(uses) else []

    def _one_rule_twice(self, rules: Sequence[str]) -> list[RuleUse]:
        """The use, if the step takes the short cut of using one of these rules twice."""
        for rule in rules:
            if rule not in _MAY_BE_USED_TWICE:
                continue
            equations = rule_equations(get_notation()).get(rule, ())
            is_used_twice = self._passes(once_or_twice(self._tests[rule], equations))
            if is_used_twice and not self.uses(ALWAYS_ALLOWED):  # or it has a plainer reason
                return [[rule]]
        return []

    def _factorised(self, rules: Sequence[str], allowed: Collection[str]) -> list[RuleUse]:
        """The uses, if the step takes the short cut of factorising and then dropping conditions."""
        chain_rules = [rule for rule in rules if rule in _CHAIN_RULE_NAMES]
        sum_rules = [TOTAL_PROBABILITY] if TOTAL_PROBABILITY in rules else []
        model_rules = [
            rule for rule in rules if rule in self._tests and rule not in PROBABILITY_RULES
        ]
        if not model_rules or not (chain_rules or sum_rules):
            return []
        if self.rewrite.changes_only_conditions and self.uses(allowed):
            return []  # nothing was factorised

        by_case = self._factorisations(model_rules)
        if not by_case:
            return []
        uses = []
        for found in by_case:
            uses += [self._rules_giving(change, model_rules) for change in found.shortenings]
        if any(found.has_sum for found in by_case):
            uses.append(sum_rules)
        if chain_rules or any(found.needs_chain_rule for found in by_case):
            uses.append(chain_rules)
        return uses if all(uses) else []  # an empty use needs a rule that was not cited

    def _factorisations(self, model_rules: Sequence[str]) -> list[Factorisation]:
        """The step's factorisation in each case, with only these rules to drop conditions.

        The result is empty unless every case has one.
        """

        def may_shorten(change: AlgebraForm) -> bool:
            return bool(self._rules_giving(change, model_rules))

        for ratios in self.rewrite.ratios_by_level():
            try:
                attempts = [factorisation(ratio, may_shorten) for ratio in ratios]
            except TooHard:
                self._was_too_hard = True
                continue
            found = [attempt for attempt in attempts if attempt]
            if found and len(found) == len(attempts):
                return found
        return []

    def _rules_giving(self, change: AlgebraForm, rules: Sequence[str]) -> RuleUse:
        """Those of the rules that give this change, except where a plainer rule gives it too."""
        giving = []
        for rule in rules:
            has_plainer = rule in PLAINER_RULE and is_use_of(PLAINER_RULE[rule], change)
            if is_use_of(self._tests[rule], change) and not has_plainer:
                giving.append(rule)
        return giving

    def _fits(self, rule: str) -> bool:
        """Is the whole step one use of this rule, and not of a plainer one?"""
        if rule in (ALGEBRA, DEFINITION):  # a symbol such as α was parsed as its definition
            return self.rewrite.is_algebra
        if rule not in self._known_fits:
            fits = self._passes(self._tests[rule])
            plainer = PLAINER_RULE.get(rule)
            if rule == "Proposition 1":  # with n = m = 0, its product is that of property III
                plainer = self._tests[PROPERTY_III]
            if fits and plainer:
                fits = not self._passes(plainer)
            self._known_fits[rule] = fits
        return self._known_fits[rule]

    def _passes(self, test: RuleTest) -> bool:
        """Does the whole step pass a rule's test? A test that runs out of budget counts as no."""
        try:
            return self.rewrite.uses(test)
        except TooHard:
            self._was_too_hard = True
            return False


def allowed_meanings(name: str, allowed: Collection[str]) -> list[str]:
    """The allowed rules that a cited name may stand for. A definition is always allowed."""
    return [rule for rule in meanings_of(name) if rule in allowed or rule == DEFINITION]


def _is_each_name_used(meanings: Iterable[list[str]], uses: Iterable[RuleUse]) -> bool:
    """Does each cited name have a meaning that is among the uses?"""
    used = set(itertools.chain(*uses))
    return all(used.intersection(rules) for rules in meanings)


def name_of_uses(uses: Iterable[RuleUse]) -> str:
    """What to call a step, such as "total probability and the chain rule". A sum comes first."""
    rules = sorted({use[0] for use in uses}, key=EVERY_RULE.index)
    rules.sort(key=lambda rule: rule != TOTAL_PROBABILITY)
    return " and ".join(rules)


def follows_from(claim: Claim, shown: Sequence[Claim]) -> bool:
    """Is the claim one of those shown, apart from algebra and the values of the letters?"""
    return bool(RuleMatcher(claim, shown).first_fit([LINES_ABOVE]))
