"""The test that belongs to each rule's name, and which rules a proof may use."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeAlias

from hmmteach.errors import InputError
from hmmteach.notation import Notation, get_notation, using
from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.parser import parse_line
from hmmteach.symbolic.claims.spelling import respelt_formula, spelling
from hmmteach.symbolic.claims.syntax import Claim, letters_in
from hmmteach.symbolic.proofs import assumptions, rules
from hmmteach.symbolic.proofs.equations import rule_from_equations
from hmmteach.symbolic.proofs.names import (
    ALGEBRA,
    BAYES,
    BOTH_PROPERTIES,
    CHAIN_RULE,
    CONDITIONAL_INDEPENDENCE,
    CONDITIONAL_PROBABILITY,
    D_SEPARATION,
    DEFINITION,
    LINES_ABOVE,
    MARKOV,
    OUTPUT_INDEPENDENCE,
    PROPERTY_I,
    PROPERTY_III,
    PROPOSITION_NAMES,
    TOTAL_PROBABILITY,
)
from hmmteach.symbolic.proofs.propositions import EQUATIONS
from hmmteach.symbolic.proofs.ratios import RuleTest
from hmmteach.symbolic.proofs.rewrite import Rewrite
from hmmteach.symbolic.proofs.wording import read_reason

# These hold for every joint distribution.
PROBABILITY_RULES: Mapping[str, RuleTest] = {
    CONDITIONAL_PROBABILITY: rules.conditional_probability,
    CHAIN_RULE: rules.chain_rule,
    TOTAL_PROBABILITY: rules.total_probability,
    BAYES: rules.bayes,
}
# Most books assume these, while the lecture proves them.
BOOK_ASSUMPTIONS: Mapping[str, RuleTest] = {
    OUTPUT_INDEPENDENCE: assumptions.output_independence,
    MARKOV: assumptions.markov_property,
    CONDITIONAL_INDEPENDENCE: assumptions.both_at_once,
}
# In its smallest cases a rule says no more than a plainer one, which is then the one to cite.
PLAINER_RULE: Mapping[str, RuleTest] = {
    PROPERTY_I: rules.chain_rule,
    MARKOV: assumptions.latest_symbol,
    OUTPUT_INDEPENDENCE: rules.chain_rule,
    CONDITIONAL_INDEPENDENCE: rules.chain_rule,
    BOTH_PROPERTIES: rules.chain_rule,
}

ALWAYS_ALLOWED = (ALGEBRA, *PROBABILITY_RULES, PROPERTY_I, PROPERTY_III, LINES_ABOVE)
EVERY_RULE = (*ALWAYS_ALLOWED, *BOOK_ASSUMPTIONS, BOTH_PROPERTIES, *PROPOSITION_NAMES, D_SEPARATION)

MayUse: TypeAlias = Iterable[str | int] | None  # the results that an author lets a proof cite
# Besides results, `may_use` may hold one of these.
WITH_ASSUMPTIONS = "the books' assumptions"
WITHOUT_ASSUMPTIONS = "only properties I and III"


@cache
def rule_tests(notation: Notation) -> Mapping[str, RuleTest]:
    """The test for each rule, by name. A step that several rules give is named after the first."""
    tests = dict(PROBABILITY_RULES)
    for name, equations in rule_equations(notation).items():
        tests[name] = rule_from_equations(*equations)

    is_product_of_transitions = tests[PROPERTY_I]
    tests[PROPERTY_I] = lambda ratio: rules.markov_chain(ratio) or is_product_of_transitions(ratio)
    tests[D_SEPARATION] = rules.d_separation
    tests.update(BOOK_ASSUMPTIONS)
    tests[BOTH_PROPERTIES] = assumptions.joint_distribution
    return tests


@cache
def rule_equations(notation: Notation) -> Mapping[str, Sequence[Claim]]:
    """The equations of each rule that is given as equations, parsed in this notation."""
    with using(notation):
        texts = {name: list(map(respelt_formula, own)) for name, own in EQUATIONS.items()}
        if spelling().has_state_before_symbols:  # then that state may be among the conditions too
            X = spelling().kinds["X"]
            texts[PROPERTY_III] += [
                text.replace(f"{X}[1", f"{X}[0") for text in texts[PROPERTY_III]
            ]
        return {name: list(map(parse_line, own)) for name, own in texts.items()}


def proposition_number(claim: Claim) -> int | None:
    """The number of the proposition that a claim states, in whatever letters. None if none."""
    rewrite = Rewrite(claim)
    for number, name in enumerate(PROPOSITION_NAMES, start=1):
        statement = rule_equations(get_notation())[name][0]
        if len(letters_in(*claim.sides)) < len(letters_in(*statement.sides)):
            continue  # with fewer letters, it could only be a special case
        with suppress(TooHard):
            if rewrite.uses(rule_from_equations(statement)):
                return number
    return None


def allowed_rules(
    may_use: MayUse, proving: int | None, default: tuple[str, ...], with_assumptions: bool
) -> tuple[str, ...]:
    """The names of the rules that a proof may cite.

    `proving` is the number of the proposition that is being proved, if any. If `may_use` is None,
    the results allowed are the propositions before that one, or else the `default` ones.
    `with_assumptions` says whether the books' assumptions are allowed, unless `may_use` says.
    """
    if may_use is None:
        may_use = PROPOSITION_NAMES[: proving - 1] if proving else default
    elif isinstance(may_use, str | int):
        may_use = [may_use]

    names = list(ALWAYS_ALLOWED)
    for entry in may_use:
        words = str(entry).casefold().replace("’", "'")
        if words == WITH_ASSUMPTIONS.casefold():
            with_assumptions = True
        elif words == WITHOUT_ASSUMPTIONS.casefold():
            with_assumptions = False
        else:
            names += _results_named_by(entry, words)
    if with_assumptions:
        names += BOOK_ASSUMPTIONS
    names.append(BOTH_PROPERTIES)
    return tuple(name for name in dict.fromkeys(names) if name != f"Proposition {proving}")


def _results_named_by(entry: str | int, words: str) -> list[str]:
    """The propositions or d-separation that an entry of `may_use` names. `words` is it, tidied."""
    if words[:1].isdecimal():
        words = f"Proposition {words}"
    names = read_reason(words).names
    if not names:
        raise InputError(
            f"{entry!r} is no result that a proof can cite. In may_use, name one of "
            f'Propositions 1 to {len(PROPOSITION_NAMES)}, "{D_SEPARATION}", '
            f'"{WITH_ASSUMPTIONS}" or '
            f'"{WITHOUT_ASSUMPTIONS}".'
        )
    return [name for name in names if name in (*PROPOSITION_NAMES, D_SEPARATION)]


def rules_for_menu(allowed: Collection[str]) -> tuple[str, ...]:
    """The reasons to offer in a menu, the plainest first and "the lines above" last.

    "Properties I and III" is left out, because "conditional independence" also means that rule.
    """
    menu = [name for name in EVERY_RULE if name in allowed and name != BOTH_PROPERTIES]
    menu.sort(key=lambda name: name == LINES_ABOVE)
    return (DEFINITION, *menu)
