"""Claims as students type them, and what they are told when it goes wrong."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmteach import InputError
from hmmteach.notation import using
from hmmteach.symbolic import expand, verify
from hmmteach.symbolic.claims.solver import implies, smt_condition, solve
from hmmteach.symbolic.claims.syntax import Condition, Index
from hmmteach.symbolic.verdicts import read_claim


def sides(text, where="1 <= n <= N"):
    return read_claim(f"{text} = 1", where).sides


@pytest.mark.parametrize(
    "typed",
    [
        "P(Y_{n+1}, ..., Y_N | X_0, ..., X_n)",
        "P(Y_{n+1}, …, Y_N | X_0, …, X_n)",
        "p(y_{n+1},...,y_N|x_0,...,x_n)",
        r"$P\left(Y_{n+1}, \dots, Y_N \mid X_0, \ldots, X_n\right)$",
        "Pr[Y(n+1) ... Y(N) given X0 ... Xn]",
        "P(Yₙ₊₁, …, Y_N ∣ X₀, …, Xₙ)",
        "P(Y_{n+1:N} | X^{(n)})",
        "P(Y_n+1, . . . , Y_N | X^(n); λ)",
        "P(Y_{n+1}, Y_{n+2}, …, Y_N | X_0, X_1, X_2, …, X_n)",
        "P(Y_N, …, Y_{n+1} | X_n, …, X_0)",
        "P(Y_{n+1} = o_{n+1}, …, Y_N = o_N | X_0 = j_0, …, X_n = j_n)",
        "P(Y[n + 1 .. N]\u00a0|\n X[0..n])",
    ],
)
def test_ways_to_write_a_probability(typed):
    assert sides(typed) == sides("P(Y[n+1..N] | X[0..n])")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((f"P(X_0){sign}P(Y_0)", "P(X[0]) * P(Y[0])") for sign in ["", " ", "·", "×", r"\cdot "]),
        (r"\frac{P(X_0)}{P(Y_0)}", "P(X[0]) / P(Y[0])"),
        ("P(X_0) / P(Y_0) * P(Y_1)", "(P(X[0]) / P(Y[0])) * P(Y[1])"),
        ("1/P(X_0) Σ_{X_1} P(X_1) P(Y_1)", "(1 / P(X[0])) * (sum[X[1]] (P(X[1]) * P(Y[1])))"),
        (r"\sum_{j=1}^J P(X_n = j)", "sum_{X[n]} P(X[n])"),
        ("∑_j P(X_n = j)", "sum_X_n P(X[n])"),
        ("∏_{i=0}^n P(Y_i) P(X_i) P(X_n)", "(prod[i=0..n] (P(Y[i]) P(X[i]))) * P(X[n])"),
        ("P(Y_0|X_0) · … · P(Y_N|X_N)", "prod_{i=0}^{N} P(Y[i] | X[i])"),
        ("P(X_1|X_0) P(X_2|X_1) ... P(X_N|X_{N-1})", "prod(i = 1..N) P(X[i] | X[i-1])"),
        ("P(X_N|X_{N-1}) ⋯ P(X_1|X_0)", "prod(i = 1..N) P(X[i] | X[i-1])"),
    ],
)
def test_ways_to_combine_probabilities(typed, meant):
    assert sides(typed) == sides(meant)


@pytest.mark.parametrize(
    "where",
    [
        "0 <= n <= N-1",
        "0 ≤ n ≤ N − 1",
        r"0 \leq n \le N-1",
        "n = 0, …, N-1",
        "n in 0..N-1",
        "n >= 0 and N > n",
        "0<=n; n<N",
        "n <= N, n != N",
    ],
)
def test_ways_to_write_a_range(where):
    claim = "P(Y[n+1] | X[0..N]) = P(Y[n+1] | X[n+1])"
    assert verify(claim, where).holds and verify(f"{claim}, for all {where}.").holds
    assert verify(claim, "0 <= n <= N").holds is False


@pytest.mark.parametrize(
    "claim",
    [
        "P(X_{n+1} | X_n, X_{n-1}, …, X_0) = P(X_{n+1} | X_n)",
        "P(X_n | X_{n-1}, X_{n-2}, …, X_0) = P(X_n | X_{n-1})",
        "P(X_0, …, X_N) = P(X_N | X_{N-1}) P(X_{N-1} | X_{N-2}) … P(X_1 | X_0) P(X_0) for N >= 1",
        "P(Y_0, …, Y_N) = P(Y_0) P(Y_1 | Y_0) … P(Y_N | Y_0, …, Y_{N-1})",
        "P(Y_{N+1}, …, Y_N) = 1",
        "P(Y_n, Y_{n+1}, …, Y_N | X_n) = P(Y_n | X_n) P(Y_{n+1}, Y_{n+2}, …, Y_N | X_n)",
        "P(X_n, …, X_0) = P(X[0..n]) for 0 <= n <= 1",
        "P(Y_n, Y_m | X[0..N]) = P(Y_n, Y_m | X_n, X_m) for 0 <= n, m <= N",
        "P(X_3 | X_2, ..., X_1) = P(X_3 | X_2)",
        "P(X_2 | X_1, …, X_0) = P(X_2 | X_1)",
        "P(X_{n+1} | X_n, …, X_{n-1}) = P(X_{n+1} | X_n)",
        "P(X_0, …, X_{n-1}, X_{n+1}, …, X_N, X_n) = P(X[0..N])",
        r"\sum_{i,j} P(X_n = i, X_{n+1} = j, Y_n) = P(Y_n)",
        r"\sum_{i,j=1}^J P(X_n = i) P(X_{n+1} = j | X_n = i) = 1",
        "X[0..n-1] ⊥ Y[n..N] | X[n]",
        "P(X_n = j | Y_n = o) = P(X_n = j, Y_n = o) / sum_i P(X_n = i, Y_n = o)",
    ],
)
def test_what_goes_without_saying(claim):
    assert verify(claim).holds


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("P(Y_3 | Y_2, ..., Y_1) = P(Y_3)", None),
        ("P(Y_{n+1} | Y_n, ..., Y_{n-1}) = P(Y_{n+1})", None),
        ("P(Y_{n+1} | Y_n, ..., Y_1) = P(Y_{n+1})", "n = 2"),
        ("P(Y_N | Y_n, ..., Y_m) = P(Y_N)", "n = m+1, n < N"),
        ("P(Y_2) ... P(Y_1) = 1", None),
    ],
)
def test_dots_that_fall_are_not_taken_for_an_empty_range(claim, where):
    assert verify(claim, where).holds is False


@pytest.mark.parametrize(
    ("book", "claim", "holds"),
    [
        ("bishop", "p(x_{n+1} | x_n, x_{n-1}) = p(x_{n+1} | x_n)", False),
        ("bishop", "p(z_{n+1} | z_n, z_{n-1}) = p(z_{n+1} | z_n)", True),
        ("bishop", "p(x_{n+1}, …, x_N | z_n, x_1, …, x_n) = p(x_{n+1}, …, x_N | z_n)", True),
        ("rabiner", "P(q_{t+1} | q_1, ..., q_t) = P(q_{t+1} | q_t)", True),
        ("rabiner", "P(O_1, …, O_T | λ) = sum_{i=1}^N P(O_1, …, O_T, q_T = S_i | λ)", True),
        ("rabiner", "P(O_t | q^(T)) = P(O_t | q_t)", True),
        ("jurafsky", "P(o_{1:T} | q_{1:T}) = prod_{i=1}^T P(o_i | q_i)", True),
        ("durbin", r"P(x_{i+1}, …, x_L | x_1, …, x_i, \pi_i) = P(x_{i+1}, …, x_L | π_i)", True),
        ("durbin", "P(pi_i | x[1..L]) = P(pi_i | x[1..i])", False),
        ("russell-norvig", "P(X_t | X_{0:t-1}) = P(X_t | X_{t-1})", True),
        ("russell-norvig", "P(E_t | X_{0:t}, E_{1:t-1}) = P(E_t | X_t)", True),
        ("russell-norvig", "P(X_1 | X_0) = P(X_1)", False),
        ({"hidden": "S", "observed": "W", "first": 1}, "P(W_n | S_{1:n}) = P(W_n | S_n)", True),
    ],
)
def test_a_claim_in_a_books_own_letters_and_times(book, claim, holds):
    verdict = verify(claim, notation=book)
    assert verdict.holds is holds and verdict.expansion.agrees is holds
    with using(book):
        assert verify(claim).holds is holds


def test_a_counterexample_starts_at_the_books_first_time():
    ours = verify("P(X_1 | Y_0) = P(X_1)").counterexample
    his = verify("P(q_2 | O_1) = P(q_2)", notation="rabiner").counterexample
    assert (his.left, his.right) == (ours.left, ours.right)
    assert [variable.time for variable in his.assignment] == [1, 2]


@pytest.mark.parametrize(
    ("claim", "words"),
    [("P(q_0) = 1", r"q\[0\] does not exist: time starts at 1"), ("P(X_1) = 1", r"such as q\[t\]")],
)
def test_errors_speak_the_books_language(claim, words):
    with pytest.raises(InputError, match=words):
        verify(claim, notation="rabiner")


def test_conditions_that_were_added_are_part_of_the_claim():
    where = read_claim("P(Y[n+1] | X[0..N]) = P(Y[n+1] | X[n-1..n+1])").where
    assert sorted(map(str, where)) == ["1 <= n", "n+1 <= N"]


def test_every_letter_can_be_an_index():
    for c in sorted({*string.ascii_letters} - {*"xyXYJK"}):
        assert verify(f"P(X[{c}+1] | X[0..{c}]) = P(X[{c}+1] | X[{c}])").holds


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("P(▸Z[n]) = 1", "a variable such as"),
        ("P(X[n] ▸; Y[n]) = 1", "a comma"),
        ("P(X[n+▸m]) = 1", "one letter plus or minus a number"),
        ("P(X[1▸+n]) = 1", "one letter plus or minus a number"),
        ("P(X[n])▸^2 = 1", "another probability"),
        ("P(X[2▸n]) = 1", "one letter plus or minus a number"),
        ("P(X[n]) =▸", "the text ends"),
        ("P(X[n]) = P▸(Y[n]", "never closed"),
        ("P▸(X[n] | X[n-1] = P(X[n])", "never closed"),
        ("P(X▸[n) = 1", "never closed"),
        ("P(X[n])▸) = 1", "closes nothing"),
        ("P(X[n] |▸| Y[n]) = 1", "a variable such as"),
        ("P(X[▸-1]) = 1", "Time starts at 0"),
        ("P(X[▸201]) = 1", "the limit is 200"),
        ("P(▸X_n = 1) = 1", "all values at once"),
        ("P(X_0▸, …, Y_N) = 1", "of one kind"),
        ("P(X_0) ▸/ P(X_1) P(X_2) = 1", "two ways"),
        ("1 ▸- P(X_0) = 1", "other side"),
        ("P(X_0) = ▸0", "above 0"),
        ("P(X_0) ▸… P(Y_N) = 1", "one pattern"),
        ("sum_{▸i=0}^n P(Y_i) = 1", "values of a variable"),
        ("sum_{▸j=2}^J P(X_n = j) = 1", "from 1 to J"),
        ("P(X_n) = 1 for 0 <= n <▸", "the text ends"),
        ("▸__import__('os')", "a probability such as"),
    ],
)
def test_a_typo_is_pointed_at(marked, words):
    with pytest.raises(InputError, match=f"At character {marked.index('▸') + 1}: .*{words}"):
        verify(marked.replace("▸", ""))


@pytest.mark.parametrize(
    ("claim", "where", "words"),
    [
        ("", None, "Type a claim"),
        (None, None, "text in quotes"),
        ("P(X[0])", None, "no = sign"),
        ("P(X[n]) = P(Y[n])", "n < m < n", "speaks of nothing"),
        ("P(X[n]) = P(Y[n])", "n < 0", "speaks of nothing"),
        ("P(X[n]) = P(X[N])", "n >= 5, N <= 3", "speaks of nothing"),
        ("P(X[n-1]) = P(X[N])", "N = 0", "speaks of nothing"),
        ("P(X[n]) = 1", "n <", "In the range of the indices. At character 4"),
        ("P(Y_3 | Y_{2:0}) = P(Y_3)", None, r"Y\[2..0\] runs downwards"),
        ("P(Y_3 | Y[2..1]) = P(Y_3)", None, "runs downwards"),
        ("P(Y[n+1] | Y[n..0]) = P(Y[n+1])", "n >= 1", "runs downwards"),
        ("P(Y[n+1] | Y[n..n-1]) = P(Y[n+1])", None, "runs downwards"),
        ("P(Y[N..n] | X[n]) = 1", "n < N", "runs downwards"),
        ("P(Y[N+2] | Y[N+1..N]) = P(Y[N+2])", None, "runs downwards"),
        ("prod_{i=3}^{1} P(Y_i) = 1", None, "runs downwards"),
        ("prod_{i=N}^{0} P(Y_i) = 1", "N >= 1", "runs downwards"),
        ("sum_{X[2..0]} P(Y_0) = P(Y_0)", None, "runs downwards"),
        ("P(X_0, X_2, ..., X_6) = 1", None, "skips a time"),
        ("P(X_n, X_{n-2}, ..., X_0) = 1", None, "skips a time"),
        ("P(Y_0) P(Y_2) ... P(Y_6) = 1", None, "skips a time"),
        ("sum_{j,j} P(X_0 = j) = 1", None, "twice"),
        ("P(X[0]) = P(Y[0])", "2 < 1", "speaks of nothing"),
        ("P(X[n-1]) = 1", "0 <= n", r"X\[n-1\] does not exist when n = 0"),
        ("prod_{i=0}^N P(X[i] | X[i-1]) = 1", None, "does not exist when i = 0"),
        ("sum_{X[0]} 1 = 2", "J = 2", "count the states"),
        ("P(X_1 = j | X_0 = i) = P(X_2 = j | X_1 = i)", None, "keeps one value"),
        ("P(X_n = i, X_m = j) = P(X_n = i) P(X_m = j | X_n = i)", "n <= m", "two values"),
        ("prod_{i=0}^N P(X_i = j) = 1", None, "given to every"),
        ("P(X[0])" * 300 + "= 1", None, "limit is 2,000"),
        ("(" * 900 + "1" + ")" * 900 + "= 1", None, "100 factors"),
        ("P(X_a, X_b, X_c, X_d, X_e, X_f, X_g, X_h, X_i) = 1", None, "limit is 8"),
        ("prod[i=0..n] prod[k=0..i] prod[l=0..k] P(X_l) = 1", None, "nested 2 deep"),
        ("prod[i=0..200] prod[k=0..i] P(X_k) = 1", None, "limit is 2,500"),
    ],
)
def test_a_claim_without_meaning_or_past_a_limit_is_refused(claim, where, words):
    with pytest.raises(InputError, match=words):
        verify(claim, where)


def test_just_inside_the_limits():
    assert verify("(" * 97 + "P(X_n)" + ")" * 97 + " = P(X_n)").holds
    assert verify("P(Y[0..200]) = sum_{X[0..200]} P(X[0..200], Y[0..200])").holds
    assert verify("X[a..b], Y[c..d] ⊥ Y[f..g], X[h] | X[e]", "a<=b<=c<=d<=e<f<=g<=h").holds


@pytest.mark.parametrize("size", [{"N": 5}, {"N": 10**9}, {"N": 0, "J": 7}, {"J": 0}, {"N": 1.5}])
def test_sympy_refuses_a_size_past_its_limit(size):
    with pytest.raises(InputError):
        expand("P(X[0]) = P(X[0])", **size)


PIECES = [*"()[]{}|,=*/+-_^.…1n", "P(", "X_n", "Y[0..N]", "sum_", "prod_{i=0}^n", "=j", " for "]
VALID = "P(~Y_0~,…,~Y_n~|~X_n~)~=~sum_~{X_0}~P(~X_0~)~…~P(~X_n~)~/~2~ for ~n~<~3".split("~")  # noqa: SIM905


@settings(max_examples=400)
@given(
    st.lists(st.tuples(st.integers(0, len(VALID) - 1), st.sampled_from(["", *PIECES])), max_size=3)
)
def test_any_slip_gives_a_claim_or_a_clear_error(slips):
    parts = list(VALID)
    for place, piece in slips:
        parts[place] = piece
    try:
        assert len(read_claim("".join(parts)).sides) >= 2
    except InputError as error:
        assert str(error)


def test_implication_agrees_with_z3():
    chance, answers = random.Random(0), set()

    def condition():
        a, b = (Index(chance.choice(["", "m", "n", "N"]), chance.randint(-2, 2)) for _ in "ab")
        return Condition(a, chance.choice(["<", "<=", "=", ">=", ">"]), b)

    for _ in range(400):
        known, wanted = tuple(condition() for _ in range(chance.randint(0, 4))), condition()
        declared = tuple(Condition(Index(c), "=", Index(c)) for c in "mnN")
        expected = solve(known + declared, f"(assert (not {smt_condition(wanted)}))") is None
        assert implies(known, wanted) == expected, (known, wanted)
        answers.add(expected)
    assert answers == {True, False}
