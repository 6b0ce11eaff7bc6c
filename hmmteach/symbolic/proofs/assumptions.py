"""The model's two assumptions, as most books state and use them.

The lecture's property I speaks of states alone, and its property III of a whole sequence. Other
books let a known state do more in one step, and the lecture proves that from its two properties.
Each public function here tests whether a step's ratio, left ÷ right, is one use of its rule.
"""

from typing import NamedTuple

from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import Variable, Variables
from hmmteach.symbolic.proofs.ratios import (
    probabilities_in,
    stated_independence,
    variables_before_bar,
)
from hmmteach.symbolic.prover.algebra import AlgebraForm, Conditional
from hmmteach.symbolic.prover.factors import LinkForm, links_of
from hmmteach.symbolic.prover.powers import divide, multiply


class _Factorisation(NamedTuple):
    """One probability, and factors whose product equals it in every model."""

    whole: Conditional
    factors: list[Conditional]


def markov_property(ratio: AlgebraForm) -> bool:
    """Given one state, what came before it is independent of what comes after.

    Those may be states or symbols. The state's own symbol may be on either side.
    """
    stated = stated_independence(ratio)
    if stated is None:
        return False
    for past, future in ((stated.first, stated.second), (stated.second, stated.first)):
        for present in _times_of("X", stated.given):
            if max(v.time for v in past) <= present <= min(v.time for v in future):
                return True
    return False


def output_independence(ratio: AlgebraForm) -> bool:
    """Given their own states, symbols are independent of everything else, and of each other."""
    # The step drops a condition, as in P(Y2 | X1, X2) = P(Y2 | X2).
    if stated := stated_independence(ratio):
        sets = (stated.first, stated.second)
        return any(_are_symbols_of_known_states(one, stated.given) for one in sets)
    # The step makes a product, as in P(Y1, Y2, Y3 | X1, X2, X3) = Π_i P(Yi | Xi).
    if split := _valid_factorisation(ratio):
        return _are_symbols_of_known_states(split.whole.of, split.whole.given)
    return False


def latest_symbol(ratio: AlgebraForm) -> bool:
    """A symbol whose state is known is independent of all that came earlier.

    That has the form of the Markov property, but every book counts it as output independence.
    """
    stated = stated_independence(ratio)
    if stated is None:
        return False
    for latest, past in ((stated.first, stated.second), (stated.second, stated.first)):
        is_one_symbol = len(latest) == 1 and _are_symbols_of_known_states(latest, stated.given)
        if is_one_symbol and max(v.time for v in past) < min(v.time for v in latest):
            return True
    return False


def both_at_once(ratio: AlgebraForm) -> bool:
    """Either assumption, or one of two steps that need both.

    In one, known states cut the symbols into independent parts, as in Bishop's formula for ξ. In
    the other, what follows a known state is written as its transitions and emissions.
    """
    if markov_property(ratio) or output_independence(ratio):
        return True
    split = _valid_factorisation(ratio)
    if split is None or not _times_of("X", split.whole.given):
        return False
    has_only_symbols = not _times_of("X", split.whole.of)
    if has_only_symbols and all(factor.given <= split.whole.given for factor in split.factors):
        return True
    return all(map(_is_transition_or_emission, split.factors))


def joint_distribution(ratio: AlgebraForm) -> bool:
    """P(all the states and symbols up to a time) is the product of the model's entries.

    Durbin, Bishop, and Russell and Norvig define the model in this way.
    """
    split = _valid_factorisation(ratio)
    if split is None or split.whole.given:
        return False
    state_times = _times_of("X", split.whole.of)
    if not state_times:
        return False
    every_time = set(range(spelling().first_symbol_time, max(state_times) + 1))
    if _times_of("Y", split.whole.of) != every_time or not state_times >= every_time:
        return False
    return all(_is_transition_or_emission(factor) for factor in split.factors if factor.given)


def _valid_factorisation(ratio: AlgebraForm) -> _Factorisation | None:
    """The two sides, if the step rightly shares out one probability's variables among factors."""
    top, factors = probabilities_in(ratio)
    if len(top) != 1 or variables_before_bar(factors) != variables_before_bar(top):
        return None
    if _links(top[0]) != multiply(*map(_links, factors)):
        return None
    return _Factorisation(top[0], factors)


def _links(probability: Conditional) -> LinkForm:
    """The prover's normal form of a probability."""
    return divide(links_of(probability.of | probability.given), links_of(probability.given))


def _is_transition_or_emission(factor: Conditional) -> bool:
    """Is it P(X_n | X_{n-1}) or P(Y_n | X_n)?"""
    if len(factor.of) != 1:
        return False
    [(kind, time)] = factor.of
    parent = Variable("X", time - 1 if kind == "X" else time)
    return factor.given == {parent}


def _are_symbols_of_known_states(variables: Variables, known: Variables) -> bool:
    """Is each of these variables a Y_n whose X_n is known?"""
    return all(kind == "Y" and Variable("X", time) in known for kind, time in variables)


def _times_of(kind: str, variables: Variables) -> set[int]:
    return {variable.time for variable in variables if variable.kind == kind}
