"""The methods against each other, and against brute force. HMMTEACH_CLAIMS sets how many."""

import os
import random
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmteach import InputError
from hmmteach.symbolic import verify
from hmmteach.symbolic.claims.budget import Budget
from hmmteach.symbolic.claims.cases import all_cases
from hmmteach.symbolic.claims.syntax import Variable
from hmmteach.symbolic.proofs.rewrite import Rewrite
from hmmteach.symbolic.proofs.rulebook import PROBABILITY_RULES
from hmmteach.symbolic.prover.factors import link_form
from hmmteach.symbolic.prover.routes import Independence
from hmmteach.symbolic.verdicts import decide, read_claim
from tests.symbolic import oracle

COUNT = int(os.environ.get("HMMTEACH_CLAIMS", "20"))
JOINTS = [oracle.Joint.random(2, 2), oracle.Joint.random(3, 2, seed=1)]


def check_counterexample(found, sides, where):
    letters = {"n": 0, "m": 0, "N": 0} | found.indices
    if where and max(letters.values()) < oracle.TIMES - 2:
        assert any(found.indices.items() <= case.items() for case in oracle.cases(where))
    assert found.left != found.right
    if found.model.J * found.model.K > 6:
        return
    joint, place = oracle.Joint.of(*found.model.parameters.values()), [0] * 2 * oracle.TIMES
    for (kind, time), label in found.assignment.items():
        labels = found.model.states if kind == "X" else found.model.symbols
        place[oracle.axis(kind, time)] = labels.index(label)
    for side, claimed in zip(sides, (found.left, found.right), strict=True):
        values = np.broadcast_to(side.value(joint, letters), joint.table.shape)
        assert values[tuple(place)] == pytest.approx(float(claimed), rel=1e-10)


@pytest.mark.parametrize("literal", [False, True])
@pytest.mark.parametrize("shape", oracle.SHAPES)
def test_verdicts_agree_with_brute_force_and_with_sympy(shape, literal):
    chance, seen = random.Random(f"{shape}{literal}"), Counter()
    always_true = literal and shape == "two products"  # the false ones run downwards
    while seen.total() < COUNT or not (seen[True] and (seen[False] or always_true)):
        left, right = oracle.random_claim(chance, shape, literal)
        text = f"{left.text} = {right.text}"
        where = None if literal and "N" not in text else chance.choice(list(oracle.RANGES))
        try:
            verdict = verify(text, where)
        except InputError as error:
            assert "does not exist" in str(error) or "runs downwards" in str(error)
            continue
        seen[verdict.holds] += 1
        assert seen.total() < 1_000 + COUNT
        if verdict.counterexample:
            with suppress(oracle.OutOfReach):
                check_counterexample(verdict.counterexample, (left, right), where)
            if verdict.counterexample.model.emission.shape == (2, 2):
                assert verdict.counterexample.indices not in verdict.expansion.cases, text
            continue
        assert verdict.holds or shape not in ("dropped", "split", "quotient"), text
        assert verdict.expansion.agrees, text
        for number, letters in enumerate(oracle.cases(where) if where else [{}]):
            joint = JOINTS[number % 8 == 0]
            with suppress(oracle.OutOfReach):
                values = left.value(joint, letters), right.value(joint, letters)
                assert np.allclose(*values, rtol=1e-10, atol=0), (text, where, letters)
        if verdict.holds:  # and in longer cases than brute force can reach
            cases = all_cases(verdict.claim, range(10))
            for letters in chance.sample(cases, min(len(cases), 12)):
                forms = [link_form(side, letters, Budget(10**7)) for side in verdict.claim.sides]
                assert forms[0] == forms[1], (text, where, letters)


@given(st.lists(st.sampled_from("STC..."), min_size=16, max_size=16))
def test_an_open_path_is_exactly_what_makes_sets_dependent(roles):
    nodes = [Variable(kind, n) for n in range(8) for kind in "XY"]
    sets = (frozenset(v for v, r in zip(nodes, roles, strict=True) if r == role) for role in "STC")
    question = Independence(*sets)
    assert decide(question.claim).holds is (question.open_route is None)


def random_step(chance):
    """Nearly an instance of a rule, among other factors and perhaps under a sum."""
    pool = [(kind, ("", n), ("", n)) for kind in "XY" for n in range(3)]
    pool += [("X", ("n", 0), ("n", 0)), ("Y", ("", 0), ("n", 0)), ("X", ("n", 1), ("N", 0))]
    a, b, c, d = ([span] for span in chance.sample(pool, 4))
    P, times, over, total = oracle.P, oracle.times, oracle.over, oracle.total
    e = chance.choice([c, c, c, d, []])
    left, right = chance.choice(
        [
            (P(a + b, c), times(P(a, b + e), P(b, c))),
            (P(a, b + c), over(times(P(b, a + c), P(a, e)), P(b, c))),
            (P(a, c), total(b, times(P(a, b + c), P(b, e)))),
            (P(a, c), total(b, P(a + b, e))),
            (P(a, b), over(P(a + b), total(chance.choice([a, d]), P(a + b)))),
            (P(a, b + c), P(a, e)),
        ]
    )
    for _ in range(chance.randint(0, 2)):
        other, summed = P(*chance.sample([a, b, c, d], 2)), chance.choice([a, b, c, d])
        wrap = chance.choice([lambda t: total(summed, times(other, t)), lambda t: over(other, t)])  # noqa: B023
        left, right = wrap(left), wrap(right)
    return left, right


def test_what_a_rule_of_probability_accepts_holds_for_any_joint_distribution():
    chance, seen, where = random.Random(0), Counter(), "1 <= n <= N, 1 <= m <= N"
    table = np.random.default_rng(0).uniform(0.1, 1, [2] * 2 * oracle.TIMES)
    joint = oracle.Joint(table / table.sum())
    for _ in range(6 * COUNT):
        left, right = random_step(chance)
        step = Rewrite(read_claim(text := f"{left.text} = {right.text}", where))
        accepted = step.is_algebra or any(map(step.uses, PROBABILITY_RULES.values()))
        seen[accepted] += 1
        for letters in oracle.cases(where)[::3] if accepted else ():
            assert np.allclose(left.value(joint, letters), right.value(joint, letters)), text
    assert min(seen[True], seen[False]) > COUNT
