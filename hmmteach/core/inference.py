"""What α and β say about the hidden states. Results keep the model's kind of number."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmteach.core.errors import ImpossibleError, InputError
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array, Number
from hmmteach.core.observations import Observations, Observed, observe
from hmmteach.core.trellis import Step, backward_steps, edge_weights, forward_steps

MAX_DIGITS = 4_000  # Python refuses to print a number that is much longer


def possible(steps: Iterable[Step]) -> Iterator[Step]:
    """Pass forward or Viterbi steps on, but raise at the first column that is all zero."""
    for step in steps:
        if (step.held_values == step.model.arithmetic.zero).all():
            raise ImpossibleError(step.n)
        yield step


def closing_terms(last: Step) -> Array:
    """The last column times β_N, as held: they sum to L, or have P* as their maximum."""
    arithmetic = last.model.arithmetic
    return arithmetic.times(last.held_values, arithmetic.hold(last.model.stopping))


def _affordable(model: HMM, observations: Observations) -> Observed:
    observed = observe(model.symbols, observations)
    if model.kind == "exact" and (digits := model.exact_digits(len(observed))) > MAX_DIGITS:
        raise InputError(
            f"For {len(observed):,} observations the fractions would have about {digits:,} digits, "
            f"and the limit is {MAX_DIGITS:,}. Pass model.as_floats(), which takes any length."
        )
    return observed


def held_likelihood(model: HMM, observations: Observations) -> Number:
    [last] = deque(forward_steps(model, _affordable(model, observations)), maxlen=1)
    return model.arithmetic.sum(closing_terms(last))


def likelihood(model: HMM, observations: Observations) -> Number:
    """L = P(Y_0 = o_0, …, Y_N = o_N) = Σ_j α_N(j) β_N(j)."""
    return model.arithmetic.probability(held_likelihood(model, observations))


def shares(model: HMM, held: Array) -> Array:
    """Each row of held numbers divided by its sum."""
    arithmetic = model.arithmetic
    return arithmetic.release(arithmetic.over(held.T, arithmetic.sum(held.T)).T)


def filtered(model: HMM, observations: Observations) -> Array:
    """P(X_n = j | Y_0, …, Y_n) as [n, j]: each column of α, normalised."""
    steps = possible(forward_steps(model, _affordable(model, observations)))
    return shares(model, np.array([step.held_values for step in steps]))


def predicted(model: HMM, observations: Observations, ahead: int = 1) -> Array:
    """P(X_{n+ahead} = j | Y_0, …, Y_n) as [n, j], given that the sequence lasts that long."""
    if ahead < 0:
        raise InputError(f"ahead is {ahead}, but it counts steps into the future.")
    beliefs = filtered(model, observations) @ np.linalg.matrix_power(model.transition, ahead)
    if model.end is None:
        return np.asarray(beliefs)
    for n in np.flatnonzero(beliefs.sum(axis=1) == 0):
        raise InputError(f"No path goes on for {ahead} more steps after position {n}.")
    return shares(model, model.arithmetic.hold(beliefs))


@dataclass(frozen=True, eq=False)
class ForwardBackward:
    """Both sweeps over one possible sequence. `alpha` and `beta` are [n, j], as held."""

    model: HMM
    observed: Observed
    alpha: Array
    beta: Array

    @cached_property
    def meetings(self) -> Array:
        """α_n(j) β_n(j) as [n, j], as held. Every row sums to L."""
        return self.model.arithmetic.times(self.alpha, self.beta)

    @cached_property
    def held_likelihood(self) -> Number:
        return self.model.arithmetic.sum(self.meetings[-1])

    @property
    def gamma(self) -> Array:
        """γ_n(j) = α_n(j) β_n(j) / L."""
        return shares(self.model, self.meetings)

    @cached_property
    def _weights(self) -> Callable[[int], Array]:
        return edge_weights(self.model)

    def held_xi(self, n: int) -> Array:
        """ξ_n(i, j) = α_n(i) a_ij b_j(o_{n+1}) β_{n+1}(j) / L, as held."""
        arithmetic = self.model.arithmetic
        ends = arithmetic.times(self.alpha[n, :, np.newaxis], self.beta[n + 1])
        through = arithmetic.times(ends, self._weights(self.observed.codes[n + 1]))
        return arithmetic.over(through, self.held_likelihood)

    def xi(self) -> Iterator[Array]:
        """ξ_n, for n = 0, …, N − 1."""
        return map(self.model.arithmetic.release, map(self.held_xi, range(len(self.observed) - 1)))


def meet(
    model: HMM, observed: Observed, forward: Iterable[Step], backward: Iterable[Step]
) -> ForwardBackward:
    """Join the two sweeps, each in the order in which it was computed."""
    alpha = np.array([step.held_values for step in possible(forward)])
    beta = np.array([step.held_values for step in backward])[::-1]
    both = ForwardBackward(model, observed, alpha, beta)
    if both.held_likelihood == model.arithmetic.zero:
        raise ImpossibleError(len(observed) - 1, at_end=True)
    return both


def forward_backward(model: HMM, observations: Observations) -> ForwardBackward:
    o = observe(model.symbols, observations)
    return meet(model, o, forward_steps(model, o), backward_steps(model, o))


def smoothed(model: HMM, observations: Observations) -> Array:
    """γ_n(j) = P(X_n = j | Y_0, …, Y_N) as [n, j]."""
    return forward_backward(model, _affordable(model, observations)).gamma


def smoothed_pairs(model: HMM, observations: Observations) -> Array:
    """ξ_n(i, j) = P(X_n = i, X_{n+1} = j | Y_0, …, Y_N) as [n, i, j]."""
    both = forward_backward(model, _affordable(model, observations))
    return np.array(list(both.xi())).reshape(-1, model.J, model.J)
