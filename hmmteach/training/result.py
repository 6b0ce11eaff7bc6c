"""What training returns: the model, how it got there, and what to beware of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from hmmteach.core import HMM, Rules
from hmmteach.core.chain import OUTSIDE
from hmmteach.displayable import Displayable
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.training.collapse import collapses

Stop: TypeAlias = Literal["converged", "iteration cap", "interrupted"]


@dataclass(frozen=True, eq=False)
class Training(Displayable):
    """A trained model, with the record of its training."""

    model: HMM = field(repr=False)
    log_likelihoods: tuple[float, ...]  # at the start, and after each iteration
    stopped: Stop
    free_parameters: int  # how many numbers training could move
    data: Batch = field(repr=False)  # on which it was trained
    rules: Rules = field(repr=False)
    notes: tuple[str, ...] = ()
    runs: tuple["Training", ...] = field(default=(), repr=False)  # with restarts, every run
    order: str = field(default="", repr=False)  # by what `fit` sorted the states, such as "mean"

    @cached_property
    def length(self) -> int:
        """How many observations there are, without the missing ones."""
        return observations_in(self.data)

    @property
    def converged(self) -> bool:
        """Did it stop because the model no longer changed?"""
        return self.stopped == "converged"

    @cached_property
    def collapsed(self) -> tuple[str, ...]:
        """A sentence for each state that has shrunk onto a few values, which inflates ln L."""
        return collapses(self.model, self.data)

    @property
    def aic(self) -> float:
        """2k − 2 ln L, for k free parameters. Smaller is better, and a collapsed fit has ∞."""
        if self.collapsed:
            return math.inf
        return 2 * self.free_parameters - 2 * self.log_likelihoods[-1]

    @property
    def bic(self) -> float:
        """k ln(length) − 2 ln L, which charges more for each parameter."""
        if self.collapsed:
            return math.inf
        return self.free_parameters * math.log(self.length or 1) - 2 * self.log_likelihoods[-1]


def observations_in(data: Batch) -> int:
    """How many observations are not missing."""
    return int(np.count_nonzero(~data.observed.missing))


def free_parameters(model: HMM, rules: Rules) -> int:
    """Each entry that is neither 0 nor fixed, less one for each row, which must sum to 1."""
    is_free = (model.chain.moves != 0) & ~rules.fixed_moves(model.chain)
    if rules.stationary:
        is_free[OUTSIDE] = False  # π follows from A
    count = int(is_free.sum() - is_free.any(axis=1).sum())
    if "emission" not in rules.fixed:
        count += model.emitter.free_parameters
    return count


def collapsed_states(model: HMM, observed: Sequence[Observed]) -> tuple[str, ...]:
    """Warn of each state whose emission has shrunk onto one value, as a Gaussian can."""
    return model.emitter.warnings(Batch.of(observed).observed.values)


def identical_states(model: HMM) -> tuple[str, ...]:
    """Warn of two states that emit and move alike: EM treats them alike for ever."""
    chain = model.chain
    first_to_emit: dict[bytes, int] = {}
    for j, row in enumerate(model.emitter.comparable_rows):
        i = first_to_emit.setdefault(row.tobytes(), j)
        if i != j and _move_alike(chain.transition, chain.emitting[i], chain.emitting[j]):
            names = f"{model.states[i]!r} and {model.states[j]!r}"
            return (f"States {names} are identical, so EM cannot tell them apart.",)
    return ()


def _move_alike(transition: Array, i: int, j: int) -> bool:
    """Are their rows the same, either as they are or with i and j exchanged?"""
    exchanged = transition[j].copy()
    exchanged[[i, j]] = exchanged[[j, i]]
    return any(abs(transition[i] - row).max() < 1e-9 for row in (transition[j], exchanged))
