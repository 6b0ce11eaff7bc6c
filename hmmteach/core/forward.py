"""The forward algorithm: α, the likelihood, and the belief about the state so far."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from hmmteach.core.emissions import Likelihoods
from hmmteach.core.limits import affordable
from hmmteach.core.model import HMM
from hmmteach.core.steps import Step, advance, closing_terms, possible, stacked
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts, checked_model
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observations


def forward_recursion(model: HMM, b: Likelihoods) -> Iterator[Step]:
    """The columns of α, from left to right."""
    alpha = model.pi * b[0]  # α_0(j) = π_j · b_j(o_0)
    yield Step("forward", 0, model, alpha)
    for n in range(1, len(b)):
        # terms[i, j] = α_{n−1}(i) · a_ij · b_j(o_n)
        terms = advance(alpha, model.a * b[n])
        alpha = terms.sum(axis=0)  # α_n(j) = their sum over i
        yield Step("forward", n, model, alpha, terms)


def forward_steps(model: HMM, observations: Observations) -> Iterator[Step]:
    """The forward algorithm, a column at a time, for n = 0, …, N.

    α_n(j) = P(Y_0 = o_0, …, Y_n = o_n, X_n = j) = Σ_i α_{n−1}(i) · a_ij · b_j(o_n)

    Parameters
    ----------
    model : HMM
        The steps are in its kind of number: fractions, floats or sympy expressions.
    observations : str, list or array
        One sequence of symbols or numbers.

    Returns
    -------
    iterator of Step
        Each is computed when it is asked for. It has `.n`, `.values[j]`, the `.terms[i, j]` that
        were added to give them, and their logarithms, `.log_values` and `.log_terms`.

    Examples
    --------
    >>> import hmmteach as ht
    >>> first, second = ht.forward_steps(ht.examples.casino, "66")
    >>> second.values[1], second.terms[:, 1].sum()
    (Fraction(11, 96), Fraction(11, 96))
    """
    return forward_recursion(model, checked_model(model).b(observations))


def stored_likelihood(model: HMM, observations: Observations) -> Number:
    """L = Σ_j α_N(j) · β_N(j), as the model's arithmetic stores it."""
    steps = forward_steps(model, affordable(model, observations))
    [last] = deque(steps, maxlen=1)
    return model.arithmetic.sum(closing_terms(last))


def likelihood(model: HMM, observations: Observations) -> Number:
    """L = P(Y_0 = o_0, …, Y_N = o_N)."""
    L = stored_likelihood(model, observations)
    return model.arithmetic.probability(L)


def filtered(model: HMM, observations: Observations) -> Array:
    """P(X_n = j | Y_0, …, Y_n) = α_n(j) / Σ_i α_n(i), as [n, j]."""
    observed = affordable(model, observations)
    steps = forward_recursion(model, model.b(observed).in_proportion())
    return stacked(model, possible(steps)).normalised()


def predicted(model: HMM, observations: Observations, ahead: int = 1) -> Array:
    """P(X_{n+ahead} = j | Y_0, …, Y_n) as [n, j], given that the sequence lasts that long."""
    check_counts(ahead=ahead)
    beliefs = filtered(model, observations) @ np.linalg.matrix_power(model.transition, ahead)
    if model.end is None:
        return np.asarray(beliefs)
    must_end = beliefs.sum(axis=1) == 0
    if must_end.any():
        raise InputError(
            f"No path goes on for {ahead} more steps after position {must_end.argmax()}."
        )
    return model.store(beliefs).normalised()
