"""The channel's formulas, which sympy derives from the noise rule, and their checks."""

import itertools
import math

import sympy

from hmmteach.errors import InputError
from hmmteach.notation import get_notation
from hmmteach.symbolic.channel import (
    BITS,
    emission_rows,
    noise_distribution,
    output,
    transition_rows,
)
from hmmteach.symbolic.channel.brute_force import (
    RING,
    Bits,
    bit_sequences,
    exact_belief,
    formula_gives,
    received_given_sent,
)
from hmmteach.symbolic.expansion.printing import sympy_latex
from hmmteach.symbolic.identities.identity import Check, Identity, WorkedLine, check_path_count

p, q, a, p0, p1 = sympy.symbols("p q a p0 p1")
f = sympy.Symbol("f")  # the filter, P(X_n = 1 | Y_0, …, Y_n)
r = sympy.Symbol("r")  # the prediction, P(X_{n+1} = 1 | Y_0, …, Y_n)
k = sympy.Symbol("k", integer=True, nonnegative=True)  # steps ahead

TRANSITION = sympy.ImmutableMatrix(transition_rows(p, q))

MAX_PATHS = 16
_FILTER_LATEX = r"\hat{\pi}_1(n \mid n)"
_PREDICTION_LATEX = r"\hat{\pi}_1(n+1 \mid n)"
# The exercise has a q and a k of its own, so it keeps the lecture's letters in any course.
_LECTURE = get_notation("koski")

# These two hold in every hidden Markov model.
PREDICTION_PROOF = """
    P(X[n+1] | Y[0..n])
    = sum_{X[n]} P(X[n+1], X[n] | Y[0..n])  # total probability
    = sum_{X[n]} P(X[n] | Y[0..n]) P(X[n+1] | X[n], Y[0..n])  # the chain rule
    = sum_{X[n]} P(X[n] | Y[0..n]) P(X[n+1] | X[n])  # d-separation: the state blocks every route
"""
FILTER_PROOF = """
    P(X[n+1] | Y[0..n+1])
    = P(X[n+1] | Y[0..n]) P(Y[n+1] | X[n+1], Y[0..n]) / P(Y[n+1] | Y[0..n])  # Bayes' rule
    = P(X[n+1] | Y[0..n]) P(Y[n+1] | X[n+1]) / P(Y[n+1] | Y[0..n])
        # d-separation: a known state cuts its symbol off from the earlier ones
"""


def emission_matrix() -> sympy.ImmutableMatrix:
    """B[x, y]: the total probability of the noise values that turn x into y."""
    return sympy.ImmutableMatrix(emission_rows(p0, p1))


def prediction() -> sympy.Expr:
    """P(X_{n+1} = 1 | Y_0, …, Y_n), in terms of the filter f."""
    return sympy.collect(sympy.expand((1 - f) * TRANSITION[0, 1] + f * TRANSITION[1, 1]), f)


def filter_update(y: int) -> sympy.Expr:
    """The next filter once y is received, in terms of the prediction r: Bayes' rule."""
    if y not in BITS:
        raise InputError(f"The channel gives 0 or 1, not {y!r}.")
    b = emission_matrix()[:, y]
    return r * b[1] / ((1 - r) * b[0] + r * b[1])


def stationary() -> sympy.Expr:
    """The belief that predicting leaves unchanged, when p + q > 0."""
    [fixed] = sympy.solve(prediction() - f, f)
    return fixed


def forecast() -> sympy.Expr:
    """P(X_{n+k} = 1 | Y_0, …, Y_n): each step multiplies the gap to `stationary` by one slope."""
    return stationary() + prediction().coeff(f) ** k * (f - stationary())


def check_emissions(N: int = 2) -> Identity:
    """Check part (a): P(bits received | bits sent) is a product of entries of B, up to time N."""
    check_path_count(2, N, MAX_PATHS)
    B = emission_matrix()

    def is_product_of_emissions(x: Bits, y: Bits) -> bool:
        product = math.prod(RING(B[sent, received]) for sent, received in zip(x, y, strict=True))
        return bool(received_given_sent(x)[y] == product)

    checks = []
    for x in bit_sequences(N):
        agrees = all(is_product_of_emissions(x, y) for y in bit_sequences(N))
        checks.append(Check(f"x = {_digits(x)}", agrees))

    example = []
    for sent, received in itertools.product(BITS, BITS):
        noise_values = [v for v in noise_distribution(p0, p1) if output(sent, v) == received]
        terms = " + ".join(f"P(V_n = {v})" for v in noise_values)
        formula = f"b_{sent}({received}) = {terms} = {sympy_latex(B[sent, received])}"
        example.append(WorkedLine(formula, f"{sent} is sent, {received} arrives"))
    return Identity(
        title="The channel is a hidden Markov model",
        statement=(
            f"B = {sympy_latex(B)}",
            r"P(Y_0, \ldots, Y_N \mid X_0, \ldots, X_N) = \prod_{n=0}^{N} b_{X_n}(Y_n)",
        ),
        scope=f"all p₀ and p₁ and every sequence with N = {N}, by adding up over the noise",
        checks=tuple(checks),
        example=tuple(example),
        notation=_LECTURE,
    )


def check_prediction(N: int = 2) -> Identity:
    """Check part (b): the prediction formula, after every sequence received up to time N."""
    check_path_count(2, N, MAX_PATHS)
    formula = prediction()
    checks = []
    for n in range(N + 1):
        for y in bit_sequences(n):
            agrees = formula_gives(formula, f, exact_belief(y, ahead=0), exact_belief(y, ahead=1))
            checks.append(Check(f"y = {_digits(y)}", agrees))

    moves, stays = sympy_latex(TRANSITION[0, 1]), sympy_latex(TRANSITION[1, 1])
    return Identity(
        title="The prediction formula",
        statement=(f"{_PREDICTION_LATEX} = {sympy_latex(formula, {f: _FILTER_LATEX})}",),
        scope=_scope(N),
        checks=tuple(checks),
        example=(
            WorkedLine(
                f"{_PREDICTION_LATEX} = (1 - f){moves} + f({stays})",
                "it is 0 and moves, or it is 1 and stays",
            ),
            WorkedLine(f"= {sympy_latex(formula)}", "collect the terms in f"),
        ),
        notation=_LECTURE,
    )


def check_filter(N: int = 2) -> Identity:
    """Check the filter update, after every sequence received up to time N."""
    check_path_count(2, N, MAX_PATHS)
    updates = [filter_update(y) for y in BITS]
    checks = []
    for n in range(1, N + 1):
        for y in bit_sequences(n):
            predicted = exact_belief(y[:-1], ahead=1)
            agrees = formula_gives(updates[y[-1]], r, predicted, exact_belief(y, ahead=0))
            checks.append(Check(f"y = {_digits(y)}", agrees))
    return Identity(
        title="The filter update",
        statement=tuple(
            rf"\hat{{\pi}}_1(n+1 \mid n+1) = {sympy_latex(updates[bit])}"
            rf"\qquad\text{{if }} Y_{{n+1}} = {bit}"
            for bit in BITS
        ),
        scope=_scope(N),
        checks=tuple(checks),
        notation=_LECTURE,
    )


def check_forecast() -> Identity:
    """Check prediction k steps ahead: by brute force up to k = 3, and for all k by induction."""
    formula = forecast()
    checks = []
    for steps in range(4):
        agrees = all(
            formula_gives(formula.subs(k, steps), f, exact_belief(y, 0), exact_belief(y, steps))
            for y in bit_sequences(1)
        )
        checks.append(Check(f"k = {steps}", agrees))

    slope = prediction().coeff(f)
    step_error = formula.subs(k, k + 1) - prediction().subs(f, formula)
    # sympy cannot cancel a k-th power, so slope ** k gets a name of its own.
    power = sympy.Dummy()
    step_error = step_error.subs(slope ** (k + 1), slope * power).subs(slope**k, power)
    checks.append(Check(r"k \to k+1", sympy.cancel(step_error) == 0))

    limit = sympy_latex(stationary())
    return Identity(
        title="Prediction k steps ahead",
        statement=(
            rf"\hat{{\pi}}_1(n+k \mid n) = {limit} + ({sympy_latex(slope)})^k"
            rf"\left({_FILTER_LATEX} - {limit}\right)",
        ),
        scope="all parameters with p + q > 0: every k by induction, "
        "and k ≤ 3 by brute force at n = 1",
        checks=tuple(checks),
        notation=_LECTURE,
    )


def _scope(N: int) -> str:
    return f"all p, q, a, p₀ and p₁, and every sequence y received up to N = {N}, by brute force"


def _digits(bits: Bits) -> str:
    return "".join(map(str, bits))
