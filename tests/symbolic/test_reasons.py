"""Steps and whole proofs, right and altered. A false tick is the worst fault."""

import itertools
import random
import re
from fractions import Fraction

import pytest

from hmmteach import InputError
from hmmteach.notation import BOOKS, using
from hmmteach.symbolic import check_proof, proposition
from hmmteach.symbolic.proofs import wording
from hmmteach.symbolic.proofs.names import MARKOV, PROPOSITION_NAMES
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from hmmteach.symbolic.proofs.rulebook import ALWAYS_ALLOWED

CONDITIONAL, CHAIN, TOTAL = "conditional probability", "the chain rule", "total probability"
NEIGHBOURS = {CONDITIONAL, CHAIN, "Bayes' rule"}  # which the books call by one another's names
RANGE = "1 <= n < N"
ONE_USE = {
    CONDITIONAL: [
        "P(X[n] | Y[0..N]) = P(X[n], Y[0..N]) / P(Y[0..N])",
        "P(X[n], Y[n] | Y[0]) / P(Y[n] | Y[0]) = P(X[n] | Y[0], Y[n])",
        "P(X[0..N]) = P(X[n+1..N] | X[0..n]) P(X[0..n])",
        "prod_{i=0}^n P(Y[i] | X[i]) = prod_{k=0}^n (P(Y[k], X[k]) / P(X[k]))",
        "P(Y[0]) + P(X[n] | Y[n]) = P(Y[0]) + P(X[n], Y[n]) / P(Y[n])",
    ],
    CHAIN: [
        "P(Y[0..N]) = prod_{i=0}^N P(Y[i] | Y[0..i-1])",
        "P(X[n], Y[n], Y[N]) = P(Y[N] | Y[n], X[n]) P(X[n]) P(Y[n] | X[n])",
        "sum_{X[n]} P(X[n], Y[n]) / P(Y[0]) = 1 / P(Y[0]) sum_{X[n]} P(Y[n] | X[n]) P(X[n])",
        "P(X[n]) / sum_{X[n]} P(X[n], Y[n]) = P(X[n]) / sum_{X[n]} P(Y[n] | X[n]) P(X[n])",
    ],
    TOTAL: [
        "P(Y[0..N]) = sum_{X[0..N]} P(Y[0..N], X[0..N])",
        "P(Y[N] | Y[0]) = sum_j P(Y[N] | X_n = j, Y[0]) P(X_n = j | Y[0])",
        "sum_{X[n]} sum_{Y[n]} P(X[n], Y[n]) = 1",
        "sum_{X[n]} P(X[n]) P(Y[N] | X[n]) P(Y[0]) = P(Y[0]) P(Y[N])",
        "P(X[n], Y[n]) / P(Y[n]) = P(X[n], Y[n]) / sum_{X[n]} P(X[n], Y[n])",
        "sum_{X[0..n]} P(X[0..n], Y[n]) = sum_{X[n]} P(X[n], Y[n])",
        "P(X[N], Y[0]) = sum_{X[n]} P(X[N] | X[n], Y[0]) P(X[n], Y[0])",
    ],
    "Bayes' rule": [
        "P(X[n] | Y[0..N]) = P(Y[0..N] | X[n]) P(X[n]) / P(Y[0..N])",
        "P(X[n] | Y[0], Y[n]) P(Y[n] | Y[0]) = P(Y[n] | X[n], Y[0]) P(X[n] | Y[0])",
        "P(X[n] | Y[n]) = P(Y[n] | X[n]) P(X[n]) / sum_{X[n]} P(Y[n] | X[n]) P(X[n])",
        "P(X[n] | Y[n]) = P(Y[n], X[n]) / sum_{X[n]} P(Y[n], X[n])",
    ],
    "algebra": [
        "P(X[n]) P(Y[n]) / P(X[n]) = P(Y[n])",
        "P(X[0], X[1..n]) = P(X[0..n-1], X[n])",
        "sum_{X[n]} P(Y[0]) P(X[n], Y[n]) = P(Y[0]) sum_{X[n]} P(Y[n], X[n])",
        "sum_{X[n]} sum_{X[0]} P(X[0], Y[N]) P(X[n] | X[0])"
        " = sum_{X[0]} P(X[0], Y[N]) sum_{X[n]} P(X[n] | X[0])",
        "prod_{i=0}^N P(Y[i]) = prod_{i=0}^n P(Y[i]) prod_{i=n+1}^N P(Y[i])",
    ],
    "property I": [
        "P(X[n+1] | X[0..n]) = P(X[n+1] | X[n])",
        "P(X[0..n-1], X[n+1..N] | X[n]) = P(X[0..n-1] | X[n]) P(X[n+1..N] | X[n])",
        "P(X[0..N]) = P(X[0]) prod_{i=1}^N P(X[i] | X[i-1])",
        "P(X[n+1..N] | X[n]) = prod_{i=n+1}^N P(X[i] | X[i-1])",
        "prod_{i=1}^N P(X[i] | X[0..i-1]) = prod_{i=1}^N P(X[i] | X[i-1])",
    ],
    "property III": [
        "P(Y[n] | X[0..n], Y[0..n-1]) = P(Y[n] | X[n])",
        "P(Y[0..N] | X[0..N]) = prod_{i=0}^N P(Y[i] | X[i])",
        "P(Y[0..n] | X[0..n]) = P(Y[n] | X[n]) prod_{i=0}^{n-1} P(Y[i] | X[i])",
        "P(Y[0..2] | X[0..2]) = P(Y_0 | X_0) P(Y_1 | X_1) P(Y_2 | X_2)",
    ],
    "Proposition 1": ["P(Y[n+1..N] | X[0..N]) = P(Y[n+1..N] | X[n..N])"],
    "Proposition 2": ["P(Y[n+1] | X[0..n]) = P(Y[n+1] | X[n])"],
    "Proposition 4": [
        "P(Y[0..N] | X[1]) = P(Y[2..N] | X[1]) P(Y[0], Y[1] | X[1])",
        "P(Y[n+1..N] | X[n], Y[0..n]) = P(Y[n+1..N] | X[n])",
    ],
    "Proposition 6": ["P(Y[0..n] | X[n-1], X[n]) = P(Y[0..n-1] | X[n-1]) P(Y[n] | X[n])"],
}  # fmt: skip
LEAPS = [
    "P(X[n] | X[0..n-1], X[n+1..N]) = P(X[n] | X[n-1], X[n+1])",
    "P(X[N] | X[0]) = sum_{X[n]} P(X[n] | X[0]) P(X[N] | X[n])",
    "P(X[0], X[n] | Y[n]) = P(X[0]) P(X[n] | X[0]) P(Y[n] | X[0], X[n]) / P(Y[n])",
    "P(Y[0..N]) = sum_{X[0..N]} P(X[0..N]) prod_{i=0}^N P(Y[i] | X[i])",
    "P(Y[0..n]) P(Y[N]) = (sum_{X[0]} P(X[0], Y[0..n])) (sum_{X[N]} P(X[N], Y[N]))",
]
OTHER_ROUTES = {
    "Proposition 2, by conditional probability": ("0 <= n < N", """
        P(Y_{n+1}, ..., Y_N | X_0, ..., X_n)
        = P(Y[n+1..N], X[0..n]) / P(X[0..n])  # definition of conditional probability
        = 1 / P(X[0..n]) sum_{X[n+1..N]} P(X[0..N], Y[n+1..N])  # marginalising
        = 1 / P(X[0..n]) sum_{X[n+1..N]} P(X[0..N]) P(Y[n+1..N] | X[0..N])  # product rule
        = 1 / P(X[0..n]) sum_{X[n+1..N]} P(X[0..N]) P(Y[n+1..N] | X[n+1..N])  # Prop. 1
        = 1 / P(X[0..n]) sum_{X[n+1..N]} P(X[0..N]) P(Y[n+1..N] | X[n..N])  # by prop 1 again
        = sum_{X[n+1..N]} P(X[n+1..N] | X[0..n]) P(Y[n+1..N] | X[n..N])  # cond. prob.
        = sum_{X[n+1..N]} P(X[n+1..N] | X[n]) P(Y[n+1..N] | X[n..N])  # Markov property
        = P(Y[n+1..N] | X[n])  # law of total probability"""),
    "Proposition 3, from right to left": ("0 <= n <= N", """
        P(Y[0..n] | X[0..n])
        = P(Y_0 | X_0) ... P(Y_n | X_n)  # conditional independence
        = prod_{i=0}^n P(Y[i] | X[i]) sum_{Y[n+1..N]} prod_{i=n+1}^N P(Y[i] | X[i])  # sums to 1
        = sum_{Y[n+1..N]} prod_{i=0}^N P(Y[i] | X[i])  # rearrange
        = sum_{Y[n+1..N]} P(Y[0..N] | X[0..N])  # III
        = P(Y[0..n] | X[0..N])  # sum rule"""),
    "the forward step": ("n >= 0", """
        P(Y[0..n+1], X[n+1])
        = sum_{X[n]} P(Y[0..n+1], X[n], X[n+1])  # total probability
        = sum_{X[n]} P(X[n], X[n+1]) P(Y[0..n+1] | X[n], X[n+1])  # chain rule
        = sum_{X[n]} P(X[n], X[n+1]) P(Y[0..n] | X[n]) P(Y[n+1] | X[n+1])  # Proposition 6
        = P(Y[n+1] | X[n+1]) sum_{X[n]} P(X[n]) P(X[n+1] | X[n]) P(Y[0..n] | X[n])  # chain rule
        = P(Y[n+1] | X[n+1]) sum_{X[n]} P(Y[0..n], X[n]) P(X[n+1] | X[n])  # chain rule"""),
    "the posterior": ("0 <= n <= N", """
        P(X[n] | Y[0..N])
        = P(Y[0..N] | X[n]) P(X[n]) / sum_{X[n]} P(Y[0..N] | X[n]) P(X[n])  # Bayes
        = P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n]) P(X[n])
          / sum_{X[n]} P(Y[0..N] | X[n]) P(X[n])  # Proposition 4
        = P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n]) P(X[n])
          / sum_{X[n]} P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n]) P(X[n])  # Proposition 4"""),
    "the joint distribution": ("N >= 0", """
        P(X[0..N], Y[0..N])
        = P(X[0..N]) P(Y[0..N] | X[0..N])  # chain rule
        = P(X[0]) prod_{i=1}^N P(X[i] | X[0..i-1]) * P(Y[0..N] | X[0..N])  # chain rule
        = P(X[0]) prod_{i=1}^N P(X[i] | X[i-1]) * P(Y[0..N] | X[0..N])  # property I
        = P(X[0]) prod_{i=1}^N P(X[i] | X[i-1]) prod_{i=0}^N P(Y[i] | X[i])  # property III"""),
    "the Markov property, two steps on": ("n >= 0", """
        P(X[n+2] | X[0..n])
        = sum_{X[n+1]} P(X[n+2] | X[0..n+1]) P(X[n+1] | X[0..n])  # total probability
        = sum_{X[n+1]} P(X[n+2] | X[n+1]) P(X[n+1] | X[0..n])  # Markov
        = sum_{X[n+1]} P(X[n+2] | X[n+1]) P(X[n+1] | X[n])  # Markov
        = sum_{X[n+1]} P(X[n+2] | X[n], X[n+1]) P(X[n+1] | X[n])  # Markov
        = P(X[n+2] | X[n])  # total probability"""),
}  # fmt: skip


def judged(equation, reason, where=RANGE, may_use=None):
    [step] = check_proof(f"{equation} # {reason}", where, may_use=may_use).steps
    return step.justification


@pytest.mark.parametrize(("rule", "step"), [(r, s) for r, some in ONE_USE.items() for s in some])
def test_one_use_is_justified_by_its_rule_and_told_so_under_any_other(rule, step):
    assert judged(step, rule).outcome == "justified"
    equivalent = NEIGHBOURS if rule in NEIGHBOURS else {rule}
    for other in {*ALWAYS_ALLOWED, *PROPOSITION_NAMES} - equivalent:
        found = judged(step, other, may_use=[*PROPOSITION_NAMES, "only properties I and III"])
        goes_beyond = rule in PROPOSITION_NAMES and other in ("property I", "property III")
        assert found.outcome == "wrong reason" or (goes_beyond and found.outcome == "not allowed")
        assert found.rule in equivalent, other
        assert found.rule in found.message


@pytest.mark.parametrize("step", LEAPS)
def test_a_leap_is_told_that_it_needs_more_steps(step):
    assert check_proof(step, RANGE).holds
    for rule in (*ALWAYS_ALLOWED, *PROPOSITION_NAMES, "chain rule and total probability"):
        found = judged(step, rule)
        assert found.outcome == "leap" and "more steps" in found.message, rule


@pytest.mark.parametrize("name", OTHER_ROUTES)
def test_right_proofs_by_other_routes(name):
    where, text = OTHER_ROUTES[name]
    proof = check_proof(text, where)
    assert proof.justified, proof


def lines(number):
    first, *others = re.split(r"\n *= ", PROPOSITIONS[number].proof)
    return first.strip(), [" ".join(other.split()).partition("#")[::2] for other in others]


def rejoined(number, first, steps):
    text = first + "".join(f"\n= {side} # {reason}" for side, reason in steps)
    return check_proof(text, PROPOSITIONS[number].where)


@pytest.mark.parametrize("number", PROPOSITIONS)
def test_a_swapped_reason_is_caught_at_its_line(number):
    (first, steps), chance = lines(number), random.Random(number)
    for (at, (side, reason)), other in itertools.product(
        enumerate(steps), ALWAYS_ALLOWED + PROPOSITION_NAMES
    ):
        if other in wording.read_reason(reason).names:
            continue
        if other == "the lines above" and (number, at) in ((3, 3), (5, 2)):
            continue  # with N = n, those lines do give the last step
        if number in (1, 4, 6) and chance.random() < 0.8:  # the long ones take a sample
            continue
        proof = rejoined(number, first, [*steps[:at], (side, other), *steps[at + 1 :]])
        assert proof.holds and proof.first_unjustified.line == at + 2, (at, other)


@pytest.mark.parametrize("number", PROPOSITIONS)
def test_a_dropped_line_is_caught(number):
    first, steps = lines(number)
    for at in range(len(steps) - 1):
        proof = rejoined(number, first, steps[:at] + steps[at + 1 :])
        assert proof.holds and not proof.justified, at


@pytest.mark.parametrize("number", PROPOSITIONS)
def test_a_proposition_in_one_line_is_never_justified(number):
    claim, where, _ = PROPOSITIONS[number]
    renamed = [text.replace("n", "t") for text in (" = ".join(claim.split(" = ")[::-1]), where)]
    for reason in (*ALWAYS_ALLOWED, *PROPOSITION_NAMES, "because I say so", "d-separation", ""):
        for text, limits in ((claim, where), renamed):
            proof = check_proof(f"{text} # {reason}", limits)
            assert proof.holds and proof.justified is False, reason


def test_a_circle_through_a_later_proposition_is_refused():
    text = """P(Y[0..n] | X[0..N])
        = P(Y[0..n], X[0..N]) / P(X[0..N])  # conditional probability
        = P(Y[0..n] | X[0..N])  # conditional probability
        = P(Y[0..n] | X[0..n])  # Proposition 3"""
    for may_use in (None, [3]):
        step = check_proof(text, "0 <= n <= N", may_use=may_use).first_unjustified
        assert (step.line, step.justification.outcome) == (4, "not allowed")
    assert not check_proof(PROPOSITIONS[5].proof, PROPOSITIONS[5].where, may_use=[1]).justified


def test_the_lines_above_must_themselves_be_justified():
    first, steps = lines(1)
    proof = rejoined(1, first, [(steps[0][0], "obvious"), *steps[1:]])
    assert [step.line for step in proof.steps if not step.justified] == [2, 7]


LEMMA = """P(Y[0..N], X[n]) = P(Y[0..n], X[n]) P(Y[n+1..N] | X[n], Y[0..n])  # chain rule
    = P(Y[0..n], X[n]) P(Y[n+1..N] | X[n])  # {}
"""


@pytest.mark.parametrize(
    "use",
    [
        "P(Y[0..N], X[n]) = P(Y[0..n], X[n]) P(Y[n+1..N] | X[n])",
        "P(X[n] | Y[0..N]) = P(Y[0..N], X[n]) / P(Y[0..N])  # conditional probability\n"
        "= P(Y[0..n], X[n]) P(Y[n+1..N] | X[n]) / P(Y[0..N])",
        "sum_{X[n]} P(Y[0..n], X[n]) P(Y[n+1..N] | X[n]) = sum_{X[n]} P(Y[0..N], X[n])",
    ],
)
def test_a_lemma_may_be_cited_once_it_is_justified(use):
    proof = check_proof(f"{LEMMA.format('Markov')}{use}  # lines above", "0 <= n <= N")
    assert proof.justified
    assert proof.conclusion.sides == check_proof(use).conclusion.sides
    unproved = check_proof(f"{LEMMA.format('Bayes')}{use}  # lines above", "0 <= n <= N")
    assert not unproved.steps[-1].justified


def test_a_lemma_may_have_a_sum():
    assert check_proof("""
        P(X[n+2] | X[n]) = sum_{X[n+1]} P(X[n+1] | X[n]) P(X[n+2] | X[n], X[n+1])  # sum rule
        = sum_{X[n+1]} P(X[n+1] | X[n]) P(X[n+2] | X[n+1])  # Markov
        P(X[0]) P(X[2] | X[0]) = P(X[0]) sum_{X[1]} P(X[1] | X[0]) P(X[2] | X[1])  # lemma
    """).justified


def test_steps_must_join_up_and_cover_the_range():
    one = "P(X[n], Y[n]) = P(X[n]) P(Y[n] | X[n]) # chain rule\n"
    assert check_proof(one + "P(Y[n] | X[n]) P(X[n]) = P(X[n] | Y[n]) P(Y[n]) # Bayes").justified
    apart = check_proof(one + "P(Y[n] | X[n]) = P(X[n], Y[n]) / P(X[n]) # chain rule")
    narrow = check_proof("P(Y[0..n] | X[n]) = P(Y[0..n] | X[0..n]) for n = 0 # algebra", "n >= 0")
    for proof in (apart, narrow):
        assert proof.holds and not proof.first_unjustified and not proof.justified and proof.gap


def test_a_rule_must_fit_in_every_case_and_not_just_the_short_ones():
    step = "P(Y[N] | X[0..N]) = P(Y[N] | X[0..9], X[N])"
    assert judged(step, "algebra", "9 <= N <= 10").outcome == "justified"
    assert judged(step, "algebra", "N >= 9").outcome != "justified"


@pytest.mark.parametrize("reason", ["algebra", CHAIN, "Bayes"])
def test_a_step_that_needs_the_model_is_shown_a_distribution_where_it_fails(reason):
    found = judged("P(X[n+1] | X[0..n]) = P(X[n+1] | X[n])", reason)
    table = found.distribution.table
    assert found.rule == "property I" and sum(table.values()) == 1

    def P(*values):
        fits = (p for row, p in table.items() if all(v in (None, r) for v, r in zip(values, row)))  # noqa: B905
        return sum(fits, Fraction(0))

    assert found.distribution.left == P(0, 0, 0) / P(0, 0, None)
    assert found.distribution.right == P(None, 0, 0) / P(None, 0, None) != found.distribution.left


def test_a_step_that_is_not_shown_for_every_size_gets_no_tick():
    assert judged("P(X[n]) + P(Y[n]) = P(Y[n]) + P(X[n])", "algebra").outcome == "undecided"


def test_a_pure_leap_is_shown_no_distribution():
    assert judged(LEAPS[2], CHAIN).distribution is None


@pytest.mark.parametrize(
    ("reason", "rules"),
    [
        ("By the definition of conditional probability.", [CONDITIONAL]),
        ("multiplication rule, then cancel", [CHAIN]),
        ("X is a Markov chain", ["property I"]),
        ("property I, the Markov property", ["property I", MARKOV]),
        ("(I)", ["property I"]),
        ("Property 3", ["property III"]),
        ("output independence", ["property III"]),
        ("sum out X[n]", [TOTAL]),
        ("Bayes’s theorem", ["Bayes' rule"]),
        ("Propositions 1 and 2", ["Proposition 1", "Proposition 2"]),
        ("Proposition 4: not the chain rule", ["Proposition 4"]),
        ("take the constant outside", ["algebra"]),
        ("because I say so", []),
        ("it is a hidden Markov model", []),
        ("property II", ["property II"]),
        ("Proposition 12", []),
        ("not the chain rule", []),
        ("this isn't the Markov property", []),
        ("non-Markov", []),
        ("the sum and product rules", [CHAIN, TOTAL]),
        ("the chain is Markov", ["property I"]),
        ("conditional independence (Markov property)", ["conditional independence", MARKOV]),
        ("conditional independence, by Proposition (4)", ["Proposition 4"]),
        ("take the factor out of the sum over X_0", ["algebra"]),
        ("the same argument with n = m", ["the lines above"]),
        ("the Markov property fails", []),
        ("anything but Markov", []),
        ("Markov's inequality", []),
        ("Bayes or Markov", []),
        ("Prop 4 or 2", []),
        ("Prop 4-6", []),
        ("Proposition 4.5", []),
        ("Proposition III", ["Proposition 3"]),
        ("Markov property, since X_2 does not depend on X_0", [MARKOV]),
        ("since X is a Markov chain", ["property I"]),
        ("Markov - the past does not matter", ["property I", MARKOV]),
        ("using (I) and (III)", ["conditional independence"]),
        ("properties 1 and 3", ["conditional independence"]),
        ("property I or III", []),
        ("Propositions 4, 2 and 1", ["Proposition 1", "Proposition 2", "Proposition 4"]),
        ("property III with n instead of N", ["property III"]),
        ("property III instead of property I", ["property III"]),
        ("Markov property, the past does not matter", ["property I", MARKOV]),
        ("total probability, but not Bayes' rule", [TOTAL]),
        ("the Markov property does not apply", []),
        ("without using the chain rule", []),
        ("proposition four", ["Proposition 4"]),
        ("the fourth proposition", ["Proposition 4"]),
        ("Proposition 4, as shown above", ["Proposition 4"]),
        ("naive Bayes", []),
        (r"\text{by III}", ["property III"]),
        ("independence of observations", ["property III"]),
    ],
)
def test_the_usual_names_are_read(reason, rules):
    assert list(wording.read_reason(reason).names) == rules


@pytest.mark.parametrize(
    ("reason", "rule"),
    [
        ("Definition", "definition"),
        ("definition of α_n(i), a_ij and b_j(o_{n+1})", "definition"),
        ("given the states, the symbols are independent", "property III"),
        ("sensor model", "property III"),
        ("the sum of probabilitys is 1", TOTAL),
        ("law of totall probabilty", TOTAL),
        ("sum over all possible values of X_n", TOTAL),
        ("def of cond. prob.", CONDITIONAL),
        ("step 2: chaine rule", CHAIN),
        ("using Bayes' rule, given Y_{1:t}", "Bayes' rule"),
        ("first-order Markov assumption", MARKOV),
        ("the states are a Markov chain", "property I"),
        ("Markov for X_{n+1} and output independence for Y_{n+1}", "conditional independence"),
        ("Markow + Ouput Indep.", "conditional independence"),
        ("the two Markov properties", "conditional independence"),
        ("by independence, given X_n", "conditional independence"),
        ("pull b_j out of the sum", "algebra"),
    ],
)
def test_a_name_among_plain_words_is_understood(reason, rule):
    assert wording.read_reason(reason) == ((rule,), True, "")


@pytest.mark.parametrize(
    "reason",
    [
        "the observations are all independent",
        "the states are independent of each other",
        "the observations are independent of the states",
        "the observations are a Markov chain",
        "the past is independent of the future",
        "Y is Markov",
        "Markov property of the observations",
        "Markov chain on the observations",
        "independence of the states",
        "independence of X_n and X_{n+1}",
        "independence of observations and states",
        "independence of all variables",
        "marginal independence",
        "conditional independence given Y_n",
        "dependence",
        "second-order Markov",
        "Markov, since the observations are independent",
        "Markov, Y_n ⊥ Y_m",
        "Markov?",
    ],
)
def test_a_claim_that_only_has_a_name_in_it_is_not_understood(reason):
    assert not wording.read_reason(reason).is_understood


def test_which_letter_is_the_markov_chain_depends_on_the_book():
    with using("bishop"):
        assert wording.read_reason("z is a Markov chain").is_understood
        assert not wording.read_reason("x is a Markov chain").is_understood


@pytest.mark.parametrize("book", BOOKS[1:])
@pytest.mark.parametrize("number", [1, 4])
def test_the_courses_proofs_are_justified_in_each_notation(book, number):
    assert proposition(number, notation=book).justified


def test_rules_start_at_the_books_first_time():
    text = "P(O[1..T] | q[1..T]) = prod_{t=1}^T P(O[t] | q[t]) # output independence"
    assert check_proof(text, notation="rabiner").justified
    text = "P(E[1..T] | X[0..T]) = prod_{t=1}^T P(E[t] | X[t]) # sensor Markov assumption"
    assert check_proof(text, notation="russell-norvig").justified
    text = "P(X_{0:T}) = P(X_0) prod_{t=1}^T P(X_t | X_{t-1}) # Markov assumption"
    assert check_proof(text, notation="russell-norvig").justified


@pytest.mark.parametrize(
    ("equation", "reason", "outcome"),
    [
        (ONE_USE[CONDITIONAL][0], "by definition", "justified"),
        (ONE_USE[TOTAL][1], "conditioning on X_n", "justified"),
        (ONE_USE["algebra"][0], "divide", "justified"),
        (ONE_USE["property I"][0], "by definition", "wrong reason"),
        (ONE_USE[CHAIN][0], "rewrite", "wrong reason"),
        (ONE_USE[TOTAL][1], "marginalisation and the product rule", "justified"),
        (ONE_USE[TOTAL][0], "marginalisation and Markov", "undecided"),
        ("P(Y_0 | X_0, X_1) = P(Y_0 | X_0)", "III", "justified"),
        (ONE_USE["property III"][0], "Markov property, the past does not matter", "undecided"),
        (ONE_USE["property I"][0], "the states are not independent", "undecided"),
        ("alpha_n(j) = P(Y[0..n], X_n = j)", "definition: no chain rule is needed", "justified"),
        ("alpha_n(j) = P(Y[0..n], X_n = j)", "definition: we use Bayes later", "justified"),
        ("P(X_0, X_1) = P(X_0) P(X_1 | X_0)", "Markov", "wrong reason"),
        ("P(X[n], X[n+1]) = P(X[n]) P(X[n+1] | X[n])", "Markov", "wrong reason"),
    ],
)
def test_a_tick_is_for_the_rule_that_was_meant(equation, reason, outcome):
    assert judged(equation, reason).outcome == outcome


def test_a_proof_with_a_gap_at_its_end_is_not_justified():
    proof = check_proof("P(X_0, X_1)\n= P(X_0) P(X_1 | X_0) # chain rule\n...\n= P(Y_0) # Markov")
    assert not proof.justified and "Line 3" in proof.gap


def test_values_cannot_change_places_between_two_equations():
    proof = check_proof("""
        P(X_0 = i, X_1 = j) = P(X_0 = i) P(X_1 = j | X_0 = i)  # product rule
        P(X_0 = j) P(X_1 = i | X_0 = j) = P(X_0 = j, X_1 = i)  # product rule""")
    assert not proof.justified and proof.conclusion is None


@pytest.mark.parametrize(
    ("book", "text"),
    [
        ("koski", "P(Y_0) = sum_{j_0, ..., j_n} P(Y_0 ∩ X_0 = j_0, ..., X_n = j_n) # sum rule"),
        ("koski", "P(Y_0) = sum_{j_{n+1}} P(Y_0, X_{n+1} = j_{n+1}) # sum rule"),
        ("rabiner", "P(O_1 O_2 ... O_t, q_t = S_i) = P(O[1..t] | q_t) P(q_t) # product rule"),
        ("bishop", r"p\big(\mathbf{z}_3 | \mathbf{z}_1, z_2\big) = p(z_3 | z_2) # Markov"),
        ("russell-norvig", r"\mathbf{P}(E_t | X_{0:t}, E_{1:t-1}) = P(E_t | X_t) # sensor Markov"),
        ("jurafsky", "P(o_i | q[1..T], o[1..i-1], o[i+1..T]) = P(o_i | q_i) # output independence"),
    ],
)
def test_a_step_is_read_as_its_book_prints_it(book, text):
    assert check_proof(text, notation=book).justified


@pytest.mark.parametrize(
    "text",
    [
        "P(Y_2 | Y_0, Y_1)\nP(X_0, Y_0) = P(X_0) P(Y_0 | X_0) # product rule",
        "P(Y_0) = sum_{j_0} P(Y_0, X_1 = j_1) # sum rule",
        "P(Y_0) = sum_{j_0, ..., k_2} P(Y_0, X_0 = j_0, ..., X_2 = j_2) # sum rule",
    ],
)
def test_what_does_not_fit_is_refused_and_never_skipped(text):
    with pytest.raises(InputError, match="Line 1"):
        check_proof(text)


def test_only_real_results_can_be_allowed():
    with pytest.raises(InputError, match="no result"):
        check_proof("P(X_0) = P(X_0)", may_use=[7])
