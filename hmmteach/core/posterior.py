"""Forward-backward: where α and β meet, they give the posterior of each state and each move."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmteach.core.arithmetic import Probabilities
from hmmteach.core.backward import backward_recursion
from hmmteach.core.emissions import Likelihoods
from hmmteach.core.forward import forward_recursion
from hmmteach.core.limits import affordable
from hmmteach.core.model import HMM
from hmmteach.core.steps import stacked
from hmmteach.errors import ImpossibleError
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations


@dataclass(frozen=True, eq=False)
class ForwardBackward:
    """α and β of one sequence, both as [n, j]."""

    model: HMM
    b: Likelihoods
    alpha: Probabilities
    beta: Probabilities

    @cached_property
    def joint(self) -> Probabilities:
        """P(all the observations, X_n = j) = α_n(j) · β_n(j), as [n, j]."""
        return self.alpha * self.beta

    @cached_property
    def L(self) -> Probabilities:
        """The likelihood, Σ_j α_n(j) · β_n(j), which is the same for every n."""
        return self.joint[-1].sum()

    @property
    def gamma(self) -> Array:
        """γ_n(j) = α_n(j) · β_n(j) / L, as [n, j]."""
        return self.joint.normalised()

    @property
    def xi(self) -> Array:
        """ξ_n(i, j) = α_n(i) · a_ij · b_j(o_{n+1}) · β_{n+1}(j) / L, as [n, i, j], for n < N."""
        before = self.alpha[:-1]  # [n, i]
        after = self.b[1:] * self.beta[1:] / self.L  # [n, j]
        return (before[:, :, np.newaxis] * self.model.a * after[:, np.newaxis, :]).plain()

    def check_possible(self) -> None:
        """If L = 0 there is no posterior. Say where the observations become impossible."""
        zero = self.model.arithmetic.zero
        if self.L.array != zero:
            return
        has_no_path = (self.alpha.array == zero).all(axis=1)
        if has_no_path.any():
            raise ImpossibleError(int(has_no_path.argmax()))
        raise ImpossibleError(len(self.b) - 1, at_end=True)


def forward_backward(model: HMM, b: Likelihoods) -> ForwardBackward:
    """Both sweeps over a sequence, which must be possible."""
    alpha = stacked(model, forward_recursion(model, b))
    beta = stacked(model, backward_recursion(model, b))[::-1]
    both = ForwardBackward(model, b, alpha, beta)
    both.check_possible()
    return both


def smoothed(model: HMM, observations: Observations) -> Array:
    """γ_n(j) = P(X_n = j | Y_0, …, Y_N) as [n, j]."""
    observed = affordable(model, observations)
    return forward_backward(model, model.b(observed).in_proportion()).gamma


def smoothed_pairs(model: HMM, observations: Observations) -> Array:
    """ξ_n(i, j) = P(X_n = i, X_{n+1} = j | Y_0, …, Y_N) as [n, i, j]."""
    observed = affordable(model, observations)
    return forward_backward(model, model.b(observed).in_proportion()).xi
