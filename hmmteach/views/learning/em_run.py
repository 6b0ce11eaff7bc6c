"""A few iterations of EM, with every step kept so that it can be shown."""

import itertools
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Pseudocounts, Rules
from hmmteach.errors import InputError
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.progress import with_progress
from hmmteach.scoring import posterior_each
from hmmteach.training.baum_welch import ROUNDING, iterate
from hmmteach.training.bound import lower_bound
from hmmteach.training.result import collapsed_states, identical_states

MAX_ITERATIONS = 500
MAX_STATES = 12
MAX_SYMBOLS = 64
MAX_PARAMETERS = 250  # of each state's features: those of 20 with full covariances fit
MAX_DRAWN = 20  # sequences whose γ is drawn; all of them are counted
MAX_REMEMBERED = 500_000  # numbers in one γ; a larger one is computed again each time


def check_iterations(iterations: int) -> None:
    """Refuse a number of iterations that cannot be shown."""
    if not isinstance(iterations, int | np.integer) or not 1 <= iterations <= MAX_ITERATIONS:
        raise InputError(
            f"iterations is {iterations!r}, but from 1 to {MAX_ITERATIONS} can be shown. "
            "hmmteach.baum_welch runs any number."
        )


def check_size(model: HMM) -> None:
    """Refuse a model whose tables are too large to draw."""
    if model.J > MAX_STATES or model.K > MAX_SYMBOLS:
        raise InputError(
            f"EM is shown for up to {MAX_STATES} states and {MAX_SYMBOLS} symbols, and this "
            f"model has {model.J} and {model.K}. hmmteach.baum_welch trains any model."
        )
    parameters = len(model.emitter.column_names)
    if parameters > MAX_PARAMETERS:
        raise InputError(
            f"EM is shown for up to {MAX_PARAMETERS} emission parameters in each state, and this "
            f"model has {parameters:,}. hmmteach.baum_welch trains any model."
        )


class EMRun:
    """`models[t]` and `log_likelihoods[t]` are after t iterations; `steps[t]` starts from them.

    The sequences that are `drawn` are `joined` end to end, and have `length` positions in all.
    """

    def __init__(
        self,
        model: HMM,
        sequences: Any,
        iterations: int,
        fixed: Collection[str] = (),
        pseudocounts: Pseudocounts = 0,
    ) -> None:
        """Run the iterations, in floats."""
        check_iterations(iterations)
        self.sequences = model.observe_all(sequences)
        self.rules = Rules.checked(fixed, pseudocounts)
        start = model.as_floats()
        steps = itertools.islice(iterate(start, self.sequences, self.rules), iterations)
        self.steps = list(with_progress(steps, "EM", iterations))
        self.models = [start, *(step.model for step in self.steps)]

        trained = self.models[-1]
        self.log_likelihoods = [step.log_likelihood for step in self.steps]
        self.log_likelihoods.append(fast.log_likelihood(trained, self.sequences))
        self.notes = [*collapsed_states(trained, self.sequences), *identical_states(trained)]

        self.drawn = self.sequences[:MAX_DRAWN]
        self.joined = Batch.of(self.drawn).observed
        self.length = len(self.joined)
        self.gamma = cache(self._gamma) if self.length * model.J < MAX_REMEMBERED else self._gamma

    def _gamma(self, t: int) -> Array:
        """γ of the drawn sequences under `models[t]`, as [n, j]."""
        return np.concatenate(list(posterior_each(self.models[t], self.drawn)))

    def gain(self, t: int) -> float:
        """How much `steps[t]` raised ln L."""
        return self._unless_rounding(self.log_likelihoods[t + 1] - self.log_likelihoods[t], t)

    def bound(self, t: int) -> float:
        """The gain in ln L that EM's lower bound promised for `steps[t]`."""
        return self._unless_rounding(lower_bound(self.steps[t]), t)

    def _unless_rounding(self, change: float, t: int) -> float:
        """A change in ln L, or 0 if it is so small that rounding could have caused it."""
        # ROUNDING is the generous limit of training. A gain well below that is still worth showing.
        noise = ROUNDING / 1000 * max(1, abs(self.log_likelihoods[t]))
        return change if abs(change) > noise else 0.0
