"""The two assumptions as each book states them, and the derivations that rest on them."""

import itertools
import random

import numpy as np
import pytest

from hmmteach.symbolic import check_proof
from hmmteach.symbolic.claims.syntax import Variable
from hmmteach.symbolic.proofs import assumptions
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from hmmteach.symbolic.prover.algebra import Conditional
from tests.symbolic import oracle
from tests.symbolic.derivations import NATURAL

MARKOV, OUTPUT, EITHER = "Markov property", "output independence", "conditional independence"
STATEMENTS = [
    ("koski", "P(X[n+1] | X[n], Y[0..n]) = P(X[n+1] | X[n])", MARKOV),
    ("koski", "P(Y[n+1] | X[n+1], X[n], Y[0..n]) = P(Y[n+1] | X[n+1])", OUTPUT),
    ("koski", "P(Y[n] | X[0..N]) = P(Y[n] | X[n])", OUTPUT),
    ("rabiner", "P[q_t = S_j | q_{t-1} = S_i, q_{t-2} = S_k, ...] = a_ij", MARKOV),
    ("rabiner", "P(O | Q, λ) = prod_{t=1}^T P(O_t | q_t, λ)", OUTPUT),
    ("jurafsky", "P(q_i | q_1 ... q_{i-1}) = P(q_i | q_{i-1})", MARKOV),
    ("jurafsky", "P(o_i | q_1 ... q_i, ..., q_T, o[1..i-1], o[i+1..T]) = P(o_i | q_i)", OUTPUT),
    ("durbin", "P(x_{i+1} ... x_L | x_1 ... x_i, π_i = k) = P(x_{i+1} ... x_L | π_i = k)", MARKOV),
    ("durbin", "P(x, π) = P(π_1) prod_{i=2}^L a_{π_{i-1} π_i} prod_{i=1}^L e_{π_i}(x_i)", EITHER),
    ("bishop", "p(x[1..n-1] | x_n, z_n) = p(x[1..n-1] | z_n)", OUTPUT),
    ("bishop", "p(x[1..n-1] | z_{n-1}, z_n) = p(x[1..n-1] | z_{n-1})", MARKOV),
    ("bishop", "p(x[n+1..N] | z_n, z_{n+1}) = p(x[n+1..N] | z_{n+1})", MARKOV),
    ("bishop", "p(x[n+2..N] | z_{n+1}, x_{n+1}) = p(x[n+2..N] | z_{n+1})", MARKOV),
    ("bishop", "p(X | z_{n-1}, z_n) = p(x[1..n-1] | z_{n-1}) p(x_n | z_n) β(z_n)", EITHER),
    ("bishop", "p(x_{N+1} | X, z_{N+1}) = p(x_{N+1} | z_{N+1})", OUTPUT),
    ("bishop", "p(z_{N+1} | z_N, X) = p(z_{N+1} | z_N)", MARKOV),
    ("russell-norvig", "P(X_t | X_{0:t-1}) = P(X_t | X_{t-1})", MARKOV),
    ("russell-norvig", "P(E_t | X_{0:t}, E_{1:t-1}) = P(E_t | X_t)", OUTPUT),
    (
        "russell-norvig",
        "P(X_{0:t}, E_{1:t}) = P(X_0) prod_{i=1}^t P(X_i | X_{i-1}) P(E_i | X_i)",
        "Markov assumption and sensor Markov assumption",
    ),
]


def judged(equation, reason, **options):
    [step] = check_proof(f"{equation}  # {reason}", **options).steps
    return step.justification


@pytest.mark.parametrize(("book", "statement", "name"), STATEMENTS)
def test_each_books_statement_is_one_step_and_no_rule_of_pure_probability(book, statement, name):
    for reason in (name, EITHER):
        assert judged(statement, reason, notation=book).outcome == "justified"
    for reason in ("chain rule", "Bayes", "algebra"):
        assert judged(statement, reason, notation=book).outcome == "wrong reason"
    assert judged(statement, f"{name} and total probability", notation=book).outcome == "undecided"


def test_only_markovs_name_is_used_for_both_assumptions():
    assert judged(STATEMENTS[0][1], OUTPUT).outcome == "wrong reason"
    assert judged(STATEMENTS[1][1], MARKOV).rule == OUTPUT
    for reason in ("property I", "the states are a Markov chain", "transition model"):
        assert judged(STATEMENTS[1][1], reason).outcome == "wrong reason"


@pytest.mark.parametrize("name", NATURAL)
def test_a_natural_derivation_is_justified(name):
    notation, _, where, text = NATURAL[name]
    proof = check_proof(text, where, notation=notation)
    assert proof.justified, proof


@pytest.mark.parametrize("number", PROPOSITIONS)
def test_a_proposition_may_not_be_assumed_in_its_own_proof(number):
    claim, where, _ = PROPOSITIONS[number]
    found = judged(claim, EITHER, where=where)
    assert found.outcome == "not allowed"
    assert found.message.startswith("True, but this is what you must show.")
    allowed = judged(claim, EITHER, where=where, may_use=["the books' assumptions"])
    assert allowed.outcome == "justified"


def test_the_assumptions_can_be_kept_to_the_lectures():
    found = judged(STATEMENTS[0][1], MARKOV, may_use=["only properties I and III"])
    assert found.outcome == "not allowed" and "what you must show" in found.message


BOTH_FACTORS = (
    "P(X[n+1] | X[n], Y[0..n]) P(Y[n+1] | X[n+1], X[n]) = P(X[n+1] | X[n]) P(Y[n+1] | X[n+1])"
)


@pytest.mark.parametrize(
    ("reason", "is_enough"),
    [
        (f"{MARKOV} and {OUTPUT}", True),
        (f"{MARKOV}, and each symbol depends only on its own state", True),
        ("properties I and III", True),
        (EITHER, True),
        (MARKOV, True),
        ("property I", False),
        (OUTPUT, False),
        ("property I: the past is independent of the future", False),
        (f"{MARKOV}, {OUTPUT} and the chain rule", False),
    ],
)
def test_a_line_that_changes_two_factors_names_the_rule_of_each(reason, is_enough):
    assert (judged(BOTH_FACTORS, reason).outcome == "justified") is is_enough


@pytest.mark.parametrize(
    "rule",
    [assumptions.markov_property, assumptions.output_independence, assumptions.both_at_once],
)
def test_what_a_rule_accepts_is_true_by_brute_force(rule):
    """A rule may be used on one part of a line, so it cannot lean on the whole line's verdict."""
    joint, chance, accepted = oracle.Joint.random(2, 2), random.Random(0), 0
    everything = [Variable(*pair) for pair in itertools.product("XY", range(4))]

    def value(piece):
        known, given = ({oracle.axis(*v) for v in some} for some in (piece.of, piece.given))
        return joint.marginal(frozenset(known | given)) / joint.marginal(frozenset(given))

    for _ in range(3000):
        roles = [chance.choice("aabcc---") for _ in everything]
        a, b, c = (
            frozenset(v for v, r in zip(everything, roles, strict=True) if r == role)
            for role in "abc"
        )
        fewer = frozenset(v for v in sorted(c) if chance.random() < 0.7)
        split = {Conditional(a | b, c): 1, Conditional(a, fewer): -1, Conditional(b, c): -1}
        ratio = chance.choice([split, {Conditional(a, b | c): 1, Conditional(a, c): -1}])
        if a and b and rule(ratio):
            accepted += 1
            product = 1
            for piece, power in ratio.items():
                product = product * value(piece) ** power
            assert np.allclose(product, 1), ratio
    assert accepted > 50
