"""Viterbi's algorithm: δ forwards, and then the best path back along ψ.

The tie rule, the same for every kind of number: at the last column, and at each step back from
it, take the first of the tied states in the model's order.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hmmteach.core.emissions import Likelihoods
from hmmteach.core.model import HMM
from hmmteach.core.steps import Step, advance, closing_terms, possible
from hmmteach.errors import ImpossibleError, InputError, Times
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.observations import Observations

LOWEST_LOG = -1e10  # below this, paths whose probabilities differ by 0.1% would count as tied
_NOT_THE_STEPS = (
    "Backtracking needs all of ht.viterbi_steps(model, observations), from n = 0. "
    "Steps that next(…) or a loop has taken are gone: keep them with list(…)."
)


def viterbi_recursion(model: HMM, b: Likelihoods) -> Iterator[Step]:
    """The columns of δ, from left to right."""
    delta = model.pi * b[0]  # δ_0(j) = π_j · b_j(o_0)
    yield Step("viterbi", 0, model, delta)
    for n in range(1, len(b)):
        # terms[i, j] = δ_{n−1}(i) · a_ij · b_j(o_n)
        terms = advance(delta, model.a * b[n])
        delta = terms.max(axis=0)  # δ_n(j) = the largest; its i is ψ_n(j)
        yield Step("viterbi", n, model, delta, terms)


def viterbi_steps(model: HMM, observations: Observations) -> Iterator[Step]:
    """Viterbi's algorithm, a column at a time, for n = 0, …, N.

    δ_n(j) = max_i δ_{n−1}(i) · a_ij · b_j(o_n) is the probability of the best path that emits
    o_0, …, o_n and is then in j.

    Parameters
    ----------
    model : HMM
        The steps are in its kind of number. If it has silent states, a_ij is the best single route
        from i to j through them.
    observations : str, list or array
        One sequence of symbols or numbers.

    Returns
    -------
    iterator of Step
        Each has `.n`, `.values[j]`, the `.terms[i, j]` that competed, `.log_values`, `.log_terms`,
        and `.survivors[j]`, which is ψ_n(j): every i whose term wins.

    Examples
    --------
    >>> import hmmteach as ht
    >>> first, second = ht.viterbi_steps(ht.examples.casino, "66")
    >>> second.values[1], second.survivors
    (Fraction(9, 80), ((0,), (1,)))
    """
    b = checked_model(model).b(observations)
    return viterbi_recursion(model.folded_for_viterbi, b)


def best_endings(last: Step) -> list[int]:
    """Every j that maximises δ_N(j) · β_N(j)."""
    arithmetic = last.model.arithmetic
    terms = closing_terms(last)
    best = arithmetic.max(terms)
    if best == arithmetic.zero:
        raise ImpossibleError(last.n, at_end=True)
    if last.model.kind == "symbolic" and best.free_symbols:
        raise InputError("Which path is best depends on the values of the model's sympy symbols.")
    return [int(j) for j in np.flatnonzero(arithmetic.reaches(terms, best))]


def best_paths(steps: Iterable[Step]) -> Iterator[tuple[int, ...]]:
    """Every path that ties for the best, by going back along j*(n) = ψ_{n+1}(j*(n+1)).

    Parameters
    ----------
    steps : iterable of Step
        All of `viterbi_steps`, from n = 0.

    Yields
    ------
    tuple of int
        A path, as indices into `model.states`. The first is the one that `backtrack` gives.

    Examples
    --------
    >>> import hmmteach as ht
    >>> coin = ht.HMM([0.5, 0.5], [[0.5, 0.5], [0.5, 0.5]], [[1], [1]])
    >>> list(ht.best_paths(ht.viterbi_steps(coin, [0, 0])))
    [(0, 0), (1, 0), (0, 1), (1, 1)]
    """
    psi = []
    for last in possible(_checked_steps(steps)):
        psi.append(last.survivors)
    path = [0] * len(psi)
    # The cells (n, j) still to go back from. The last is taken first, so ties are added in reverse.
    cells = [(last.n, j) for j in reversed(best_endings(last))]
    while cells:
        n, j = cells.pop()
        path[n] = j
        if n == 0:
            yield tuple(path)
        cells += [(n - 1, i) for i in reversed(psi[n][j])]


def backtrack(steps: Iterable[Step]) -> tuple[int, ...]:
    """The best path, from Viterbi's steps.

    Of tied paths it takes the state that comes first in the model, at the last column and at each
    step back. In floats, logarithms within one part in 10¹³ count as tied.

    Parameters
    ----------
    steps : iterable of Step
        All of `viterbi_steps`, from n = 0.

    Returns
    -------
    tuple of int
        The path, as indices into `model.states`.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.backtrack(ht.viterbi_steps(ht.examples.clinic, "normal cold dizzy"))
    (0, 0, 1)
    """
    return next(best_paths(steps))


def _checked_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Pass the steps on, if they are Viterbi's from the first one."""
    if not isinstance(steps, Iterable):
        steps = [steps]
    count = 0
    for step in steps:
        if not isinstance(step, Step) or step.algorithm != "viterbi" or step.n != count:
            raise InputError(_NOT_THE_STEPS)
        _check_digits_are_left(step)
        count += 1
        yield step
    if count == 0:
        raise InputError(_NOT_THE_STEPS)


def _check_digits_are_left(step: Step) -> None:
    """Refuse a column of floats so far below 1 that rounding would choose the path."""
    if step.model.kind != "float":
        return
    largest = step.stored_values.max()
    if -math.inf < largest < LOWEST_LOG:
        raise InputError(
            f"By position {Times.named(step.n)}, ln δ is {largest:.3g}: too "
            "few digits are left to compare paths. Check for an outlier, or use ht.viterbi."
        )
