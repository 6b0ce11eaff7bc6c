"""Tests of whether a step's ratio, left ÷ right, is exactly one instance of a rule."""

from hmmteach.symbolic.proofs.ratios import (
    joined_by_chain_rule,
    open_sums,
    probabilities_in,
    stated_independence,
    top_and_bottom,
    under_shared_sums,
    variables_before_bar,
)
from hmmteach.symbolic.prover.algebra import AlgebraForm, Conditional, Summation
from hmmteach.symbolic.prover.powers import multiply, without_factor


def conditional_probability(ratio: AlgebraForm) -> bool:
    """P(S | T, C) = P(S, T | C) / P(T | C), which is the chain rule with two factors."""
    return chain_rule(ratio) and len(under_shared_sums(ratio)) == 3  # the whole and its two factors


def chain_rule(ratio: AlgebraForm) -> bool:
    """P(S₁, …, S_k | C) = P(S₁ | C) P(S₂ | S₁, C) and so on."""
    top, bottom = probabilities_in(ratio)
    return len(top) == 1 and joined_by_chain_rule(bottom) == top[0]


def total_probability(ratio: AlgebraForm) -> bool:
    """Σ_T P(S, T | C) or Σ_T P(S | T, C) P(T | C) is P(S | C); and distributions add up to 1."""
    opened = open_sums(ratio)
    if opened is None or not opened.summed:
        return False
    T = opened.summed
    top, bottom = top_and_bottom(opened.ratio)
    if not bottom and all(T.isdisjoint(factor.given) for factor in top):  # Σ_T P(T | C) = 1
        return variables_before_bar(top) == sorted(T)
    if len(top) > 2:
        return False
    # Of two factors, one is the probability of T; or one is given T, as in Σ_T P(S | T, U) P(T, U).
    if len(top) == 2 and not any(factor.of == T or factor.given >= T for factor in top):
        return False
    return summed_chain_rule(ratio)


def summed_chain_rule(ratio: AlgebraForm) -> bool:
    """Σ_T P(S, T | C) = P(S | C), with P(S, T | C) written out by the chain rule."""
    opened = open_sums(ratio)
    if opened is None or not opened.summed:
        return False
    T = opened.summed
    top, bottom = top_and_bottom(opened.ratio)
    joint = joined_by_chain_rule(top)
    if joint is None or not joint.of > T:
        return False
    return bottom == [Conditional(joint.of - T, joint.given)]


def bayes(ratio: AlgebraForm) -> bool:
    """P(S | T, C) = P(T | S, C) P(S | C) / P(T | C), perhaps with a sum as the denominator."""
    return _bayes_with_sum_below(ratio) or _bayes_multiplied_out(ratio)


def _bayes_multiplied_out(ratio: AlgebraForm) -> bool:
    """P(S | T, C) P(T | C) = P(T | S, C) P(S | C): both sides make the same joint probability."""
    top, bottom = probabilities_in(ratio)
    if len(top) != 2 or len(bottom) != 2:
        return False
    if {factor.of for factor in top} != {factor.of for factor in bottom}:
        return False
    joint = joined_by_chain_rule(top)
    return joint is not None and joint == joined_by_chain_rule(bottom)


def _bayes_with_sum_below(ratio: AlgebraForm) -> bool:
    """P(S | T, C) = f / Σ_S f, where f is P(T | S, C) P(S | C) or P(S, T | C)."""
    sums = [factor for factor in ratio if isinstance(factor, Summation) and len(factor.terms) == 1]
    if len(sums) != 1 or ratio[sums[0]] != 1:
        return False
    S, f = sums[0].over, sums[0].body
    factors, divisors = top_and_bottom(f)
    has_prior = len(factors) == 2 and any(factor.of == S for factor in factors)
    if divisors or not (len(factors) == 1 or has_prior):
        return False
    joint = joined_by_chain_rule(factors)
    if joint is None or not joint.of > S:
        return False
    posterior = Conditional(S, joint.given | (joint.of - S))
    # If the step is Bayes' rule, its ratio is posterior · Σ_S f ÷ f.
    return multiply(without_factor(ratio, sums[0]), f) == {posterior: 1}


def markov_chain(ratio: AlgebraForm) -> bool:
    """Given the state at one time, earlier states are independent of later ones."""
    stated = stated_independence(ratio)
    if stated is None:
        return False
    if any(variable.kind != "X" for variable in stated.first | stated.second | stated.given):
        return False
    # All the variables are states, so to compare two of them is to compare their times.
    earlier, later = sorted((stated.first, stated.second), key=min)
    return any(max(earlier) < present < min(later) for present in stated.given)


def d_separation(ratio: AlgebraForm) -> bool:
    """Two sets are independent if every route between them passes through a known variable."""
    stated = stated_independence(ratio)
    return stated is not None and stated.open_route is None
