"""α, β, a_ij and the like, in each book's letters."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmteach import InputError
from hmmteach.notation import BOOKS, get_notation, using
from hmmteach.symbolic import check_proof, verify
from hmmteach.symbolic.claims import shorthand, writing
from hmmteach.symbolic.verdicts import read_claim

MEANINGS = {
    "koski": {
        "P(Y[0..n+1], X[n+1])": [
            "α_{n+1}(j)", "alpha_n+1(j)", r"\alpha_{n + 1}\left(j\right)", "αₙ₊₁(j)",
            "alpha[n+1](j)", "α_{n+1}", "α(X[n+1])", "α_{n+1}(X_{n+1})",
        ],
        "P(Y[n+1..N] | X[n])": ["β_n(j)", "beta_n (i)"],
        "P(X[n] | Y[0..N])": ["γ_n(j)"],
        "P(X[n], X[n+1] | Y[0..N])": ["xi_n(i, j)"],
        "P(X[n] | Y[0..n])": [r"\hat\alpha_n(j)", "α̂_n(j)", r"\hat{\pi}_j(n \mid n)"],
        "P(X[0])": ["π_j", "pi_j(0)", "π_{X_0}", "π_{j_0}(0)"],
        "P(X[n] | X[n-1])": ["a_{X_{n-1} X_n}", "a_{j_{n-1}|j_n}", "a[X[n-1], X[n]]"],
        "P(X[n]) P(X[n+1] | X[n])": [
            f"P(X_n = i) {a}" for a in ("a_ij", "a_{ij}", "a_{i,j}", "a_{i|j}", "aᵢⱼ", "a[i,j]")
        ],
        "P(X[n] | X[n-1]) P(Y[n] | X[n])": ["a_ij b_j(o_n)", "a_ij b_j(Y[n])", "aᵢⱼ bⱼ(oₙ)"],
    },
    "rabiner": {
        "P(O[1..t], q[t])": ["α_t(i)", "α_t(S_i)", "P(O_1, ..., O_t, q_t)"],
        "P(O[t] | q[t])": ["b_j(O_t)", "b_{q_t}(O_t)"],
        "P(O[1..T] | q[1..T])": ["P(O | Q, λ)"],
        "P(q[1])": ["π_i"],
    },
    "durbin": {
        "P(x[1..i], π[i])": ["f_k(i)", "α_i(k)"],
        "P(x[i+1..L] | π[i])": ["b_k(i)"],
        "P(x[i] | π[i])": ["e_k(x_i)", "e_{π_i}(x_i)", r"e_{\pi_i}(x_i)"],
        "P(π[1])": ["a_{0k}"],
        "P(π[i+1] | π[i])": ["a_{π_i π_{i+1}}"],
    },
    "bishop": {
        "p(x[1..n], z[n])": ["α(z_n)", r"\alpha(\mathbf{z}_n)", "α(z_{nk})"],
        "p(z[n-1], z[n] | x[1..N])": ["ξ(z_{n-1}, z_n)"],
        "p(z[n]) p(z[n+1] | z[n])": ["p(z_n = j) A_jk"],
    },
    "russell-norvig": {
        "P(X[t] | E[1..t])": ["f_{1:t}", r"\mathbf{f}_{1:t}(X_t)"],
        "P(E[1..t], X[t])": ["ℓ_{1:t}"],
        "P(E[k+1..t] | X[k])": ["b_{k+1:t}"],
        "P(X[t]) P(X[t+1] | X[t])": ["P(X_t = i) T_{ij}"],
    },
}  # fmt: skip


def side(text):
    return read_claim(f"{text} = 1").sides[0]


@pytest.mark.parametrize(
    ("book", "meant", "typed"),
    [(b, m, t) for b, some in MEANINGS.items() for m, ways in some.items() for t in ways],
)
def test_a_symbol_is_the_probability_that_it_stands_for(book, meant, typed):
    with using(book):
        assert side(typed) == side(meant)
        assert side(writing.as_latex(side(typed)).replace(r"\text{..}", "..")) == side(meant)


@pytest.mark.parametrize("book", [*BOOKS, {"forward": "F", "transition": "t", "time": "k"}])
def test_what_the_course_prints_in_a_notation_is_read_back_and_shown_the_same(book):
    with using(book):
        for lectures in (r"\alpha_{n}(j)", r"\beta_{n}(j)"):
            printed = get_notation().tex(lectures)
            assert writing.as_latex(side(printed)) == printed


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("α_{n+1}(j) = b_j(o_{n+1}) sum_i α_n(i) a_ij", True),
        ("α_0(j) = π_j b_j(o_0)", True),
        ("β_n(i) = sum_j a_ij b_j(o_{n+1}) β_{n+1}(j) for n < N", True),
        ("β_N(j) = 1", True),
        ("P(Y) = sum_j α_n(j) β_n(j)", True),
        ("γ_n(i) = α_n(i) β_n(i) / sum_i α_N(i)", True),
        ("ξ_n(i,j) = α_n(i) a_ij b_j(o_{n+1}) β_{n+1}(j) / sum_i α_N(i) for n < N", True),
        ("P(X_n = i) sum_j a_ij = P(X_n = i)", True),
        ("P(X_{n+2} = k | X_n = i) = sum_j a_ij a_jk", True),
        ("P(Y[0..n], X[0..N]) = P(Y[0..n], X_0, ..., X_n, ..., X_N)", True),
        ("P(X_{n+1} | X_n, X_{n-1}, ...) = P(X_{n+1} | X_n)", True),
        ("P(Y_{n+1} | Y_n, Y_{n-1}, ...) = P(Y_{n+1} | Y_n, Y_{n-1})", False),
        ("α_{n+1}(j) = sum_i α_n(i) a_ij", False),
        ("β_n(i) = sum_j a_ij β_{n+1}(j) for n < N", False),
        ("γ_n(j) = α_n(j) β_n(j)", False),
    ],
)
def test_the_recursions_are_true_and_their_usual_slips_are_false(claim, holds):
    verdict = verify(claim)
    assert verdict.holds is holds and verdict.expansion.agrees is holds


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("α_{n+1}(j) = b_j(o_{n+1}) sum_i α_n(i) a_ji", "from j to i takes one step forward"),
        ("α_{n+1}(j) = b_j(o_n) sum_i α_n(i) a_ij", "one step forward|value j"),
        ("α_{n+1}(j) = sum_i α_n(i) a_ij b_i(o_{n+1})", "one step forward|value i"),
        ("α_{n+1}(k) = b_j(o_{n+1}) sum_i α_n(i) a_ij", "two values"),
        ("P(X_n = i) a_ii = 1", "one step forward"),
        ("sum_j a_ij = 1", "has no time"),
        ("b_j(k) = 1", r"At character 1: The indices of b_j\(k\) cannot be read.*b_j\(o_n\)"),
        ("α_n(1) = 1", "a letter for each state"),
        ("α_n(X_{n+1}) = 1", "cannot be read"),
        ("α_n(Y_n) = 1", "cannot be read"),
        ("b_j(X_n) = 1", "cannot be read"),
        ("a_{X_0 X_2} = 1", "cannot be read"),
        ("π_j(1) = 1", "cannot be read"),
        ("α_{201}(j) = 1", "limit is 200"),
        ("P(X_n | Y_n) = α P(X_n, Y_n)", "normalising constant"),
        ("P(X_n | Y_n) ∝ P(X_n, Y_n)", "normalising constant"),
        ("P(X_0, X_1, ...) = 1", "at which the dots end"),
    ],
)
def test_indices_that_do_not_fit_are_refused_and_never_guessed_at(claim, words):
    with pytest.raises(InputError, match=words):
        verify(claim)


def test_a_transition_takes_its_time_from_the_line_before():
    assert check_proof("P(X_{n+1} = j | X_n = i, Y_n)\n= a_ij  # Markov property").justified


def test_a_lecturers_own_symbols_leave_probabilities_readable():
    own = {"emission": "p", "forward": r"\alpha^(#time)_{#state}"}
    assert verify("p(Y_n | X[0..n]) = p(Y_n | X_n)", notation=own).holds


def test_a_small_pi_is_still_a_product_sign():
    assert side("π_{i=0}^n P(Y_i)") == side("prod_{i=0}^n P(Y_i)")


@pytest.mark.parametrize(
    "typed",
    ["P(Y[O..N])", "P(Y_o, ..., Y_N)", "prod_{i=O}^N P(Y_i)", "α_O(j)", "P(Y[O..n]) for O <= n"],
)
def test_a_letter_O_is_a_typo_and_no_counterexample(typed):
    for check in (verify, check_proof):
        with pytest.raises(InputError, match="type the digit 0"):
            check(f"P(Y[0..N]) = {typed}")


def test_a_letter_O_that_is_counted_with_is_an_index():
    assert verify("P(Y[O] | X[0..O]) = P(Y[O] | X[O])", "O >= 0").holds


PIECES = [*"_{}()[],|+-: 01nijoXY", "alpha", "β", "ξ", "π", "a", "b", r"\hat", "sum_i ", "P(X_n=i)"]


@settings(max_examples=600)
@given(
    st.sampled_from(BOOKS),
    st.sampled_from(list(shorthand.EXAMPLES.values())),
    st.lists(st.tuples(st.integers(0, 16), st.integers(0, 1), st.sampled_from(PIECES)), max_size=3),
)
def test_any_slip_in_a_symbol_gives_a_claim_or_a_clear_error(book, example, slips):
    with using(book):
        text = get_notation().tex(example)
        for place, length, piece in slips:
            text = text[:place] + piece + text[place + length :]
        try:
            assert writing.as_latex(side(text))
        except InputError as error:
            assert str(error)
