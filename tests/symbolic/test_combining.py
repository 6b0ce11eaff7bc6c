"""The books' short cuts: what one line may do if it names the rules, and what it may not."""

import itertools
import random

import numpy as np
import pytest

from hmmteach.symbolic import check_proof
from hmmteach.symbolic.claims.syntax import Variable
from hmmteach.symbolic.proofs.combining import factorisation
from hmmteach.symbolic.prover.algebra import Conditional
from hmmteach.symbolic.prover.powers import product_of_powers

FORWARD = "P(Y[0..n+1], X[n], X[n+1]) = P(Y[0..n], X[n]) P(X[n+1] | X[n]) P(Y[n+1] | X[n+1])"
BACKWARD = "P(Y[n+1..N], X[n+1] | X[n]) = P(X[n+1] | X[n]) P(Y[n+1] | X[n+1]) P(Y[n+2..N] | X[n+1])"
PREDICTION = "P(X[n+1] | Y[0..n]) = sum_{X[n]} P(X[n+1] | X[n]) P(X[n] | Y[0..n])"
UPDATE = "P(X[n] | Y[0..n]) = P(Y[n] | X[n]) P(X[n] | Y[0..n-1]) / P(Y[n] | Y[0..n-1])"
SUMMED = "P(Y[0..n+1], X[n+1]) = sum_{X[n]} P(Y[0..n], X[n]) P(X[n+1] | X[n]) P(Y[n+1] | X[n+1])"
JOINT = "P(X[0..N], Y[0..N]) = P(X_0) prod_{i=1}^N P(X_i | X_{i-1}) prod_{i=0}^N P(Y_i | X_i)"
MARKOV = "P(X[n+1] | X[n], Y[0..n]) = P(X[n+1] | X[n])"
SYMBOLS = "P(Y[0..n+1] | X[0..n+1]) / P(Y[0..n] | X[0..n])"
PRODUCTS = "(prod_{i=0}^{n+1} P(Y[i] | X[i])) / (prod_{i=0}^n P(Y[i] | X[i]))"
CHAINS = "P(X[n], Y[n]) / P(X[N], Y[n]) = P(X[n]) P(Y[n] | X[n]) / (P(X[N]) P(Y[n] | X[N]))"


def is_justified(equation, reason, may_use=None):
    return check_proof(f"{equation} # {reason}", "1 <= n < N", may_use=may_use).justified


@pytest.mark.parametrize(
    ("equation", "right", "wrong"),
    [
        (FORWARD, "chain rule, Markov property and output independence", "chain rule"),
        (FORWARD, "product rule and conditional independence", "conditional independence"),
        (FORWARD, "chain rule, properties I and III", "chain rule and property I"),
        (BACKWARD, "chain rule and conditional independence", "conditional independence"),
        (BACKWARD, "chain rule and Markov", "total probability, chain rule and Markov"),
        (PREDICTION, "conditioning and Markov", "chain rule and Markov"),
        (PREDICTION, "sum rule, product rule, Markov", "total probability and output independence"),
        (UPDATE, "Bayes and sensor model", "Bayes and property I"),
        (SUMMED, "total probability, chain rule and Markov", "total probability and Markov"),
        (JOINT, "chain rule, Markov and output independence", "chain rule and property I"),
        (MARKOV, "Markov", "chain rule and Markov"),
    ],
)
def test_a_pure_rule_and_the_assumptions_must_each_be_named_and_used(equation, right, wrong):
    assert is_justified(equation, right)
    assert not is_justified(equation, wrong)


def test_a_short_cut_uses_no_assumption_that_is_barred():
    assert not is_justified(
        FORWARD, "chain rule, properties I and III", "only properties I and III"
    )


@pytest.mark.parametrize(
    ("equation", "reason", "expected"),
    [
        (f"{SYMBOLS} = {PRODUCTS}", "property III", True),
        (f"{PRODUCTS} = {SYMBOLS}", "property III", True),
        (f"{SYMBOLS} = P(Y[n+1] | X[n+1])", "property III", True),
        (f"{SYMBOLS} = {PRODUCTS}", "property I", False),
        (f"P(Y[0..n] | X[0..n+1]) / P(Y[0..n+1] | X[0..n+1]) = 1 / ({PRODUCTS})", "III", False),
        ("P(X[0..n+1]) / P(X[0..n]) = P(X[n+1] | X[n])", "property I", True),
        (CHAINS, "chain rule", True),
        (CHAINS, "property I", False),
    ],
)
def test_one_rule_may_be_used_above_and_below_the_bar(equation, reason, expected):
    assert check_proof(equation, "1 <= n < N").holds
    assert is_justified(equation, reason, "only properties I and III") is expected


def test_without_the_conditions_that_it_drops_a_factorisation_holds_in_any_distribution():
    everything = [Variable(*pair) for pair in itertools.product("XY", range(2))]
    table, chance, accepted = np.random.default_rng(0).random((2,) * 4), random.Random(0), 0

    def marginal(known):
        others = tuple(at for at, v in enumerate(everything) if v not in known)
        return table.sum(axis=others, keepdims=True)

    def side(events):
        groups = [chance.randrange(3) for _ in events]
        for group in set(groups):
            of = frozenset(v for v, g in zip(events, groups, strict=True) if g == group)
            given = frozenset(v for v in everything if v not in of and chance.random() < 0.3)
            yield Conditional(of, given), 1

    for _ in range(1000):
        events = chance.sample(everything, 3)
        ratio = product_of_powers((dict(side(events)), 1), (dict(side(events)), -1))
        found = factorisation(ratio, lambda part: False)
        if found:
            accepted += 1
            product = 1
            for (of, given), power in ratio.items():
                product = product * (marginal(of | given) / marginal(given)) ** power
            assert np.allclose(product, 1), ratio
    assert accepted > 3
