"""Baum-Welch in fewer iterations, for `fit` and the bootstrap, which need only the end of a run.

Near a maximum, EM takes ever smaller steps in much the same direction. Two steps show where they
are heading, and a leap goes straight there. It is kept only if it does no harm. This is SQUAREM
(Varadhan and Roland, Scandinavian Journal of Statistics 35, 2008).
"""

import math
from collections.abc import Iterator

import numpy as np

from hmmteach.core import HMM, EMStep, Rules
from hmmteach.errors import InputError
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.training.baum_welch import iterate
from hmmteach.training.stationary_start import with_stationary_start

# A run has converged when an iteration raises ln L by less than this. No unit or length of data
# changes what that means: moving a parameter by its standard error changes ln L by about 0.5.
SMALLEST_GAIN = 1e-4
SETTLED_GAIN = 1e-3  # enough to tell one maximum from another
GROWTH = 4  # of the longest leap that is allowed, each time that such a leap succeeds


def at_maximum(start: HMM, data: Batch, rules: Rules, iterations: int) -> HMM | None:
    """The model at which EM converges, or None if it takes more than about so many iterations."""
    steps = with_leaps(start, data, rules)
    for _ in range(iterations // 3):
        first, second = next(steps), next(steps)
        if _objective(second) - _objective(first) < SMALLEST_GAIN:
            return second.model
    return None


def until_settled(start: HMM, data: Batch, rules: Rules) -> Iterator[EMStep]:
    """`with_leaps`, until a step gains so little that the height of the maximum is known."""
    height = -math.inf
    for step in with_leaps(start, data, rules):
        yield step
        if _objective(step) - height < SETTLED_GAIN:
            return
        height = _objective(step)


def with_leaps(start: HMM, data: Batch, rules: Rules) -> Iterator[EMStep]:
    """Steps of EM for ever, with a leap after every two. The objective still never falls."""
    scales = start.emitter.column_scales
    longest = float(GROWTH)
    first = _step(start, data, rules)
    while True:
        yield first
        second = _step(first.model, data, rules)
        yield second
        try:
            leap, length = _leap(first.before, second.before, second.model, scales, longest)
            if rules.stationary:
                leap = with_stationary_start(leap)
            # A leap overshoots in the directions in which EM is quick, and one step mends that.
            first = _step(_step(leap, data, rules).model, data, rules)
            is_kept = _objective(first) >= _objective(second)
        except InputError:  # it leapt to parameters that no model can have
            is_kept = False
        if not is_kept:
            first, longest = _step(second.model, data, rules), GROWTH
        elif length == longest:
            longest *= GROWTH


def _step(model: HMM, data: Batch, rules: Rules) -> EMStep:
    return next(iterate(model, data, rules))


def _objective(step: EMStep) -> float:
    """What EM climbs, before this step."""
    return float(step.log_likelihood + step.rules.log_prior(step.before))


def _leap(old: HMM, middle: HMM, new: HMM, scales: Array, longest: float) -> tuple[HMM, float]:
    """Where three models in a row are heading, and how many of their steps away that is."""
    moves = np.array([model.chain.moves for model in (old, middle, new)])
    emitted = np.array([model.emitter.matrix for model in (old, middle, new)])
    every = np.hstack([moves.reshape(3, -1), (emitted / scales).reshape(3, -1)])
    step, bend = every[1] - every[0], every[2] - 2 * every[1] + every[0]
    length = math.sqrt(step @ step / (bend @ bend or math.ulp(1)))
    length = min(max(length, 1), longest)

    moved = _extended(moves, length)
    tables = {"initial": moved[-1, :-1], "transition": moved[:-1, :-1]}
    if new.chain.end is not None:
        tables["end"] = moved[:-1, -1]
    tables["emission"] = _extended(emitted, length)
    return new.with_valid_tables(tables), length


def _extended(tables: Array, length: float) -> Array:
    """The parabola through three tables, followed on. It keeps zeros, and the sums of rows."""
    old, middle, new = tables
    extended = old + 2 * length * (middle - old) + length**2 * ((new - middle) - (middle - old))
    # No entry may pass through 0, so a row in which one would do that stays where it is.
    stays = (np.sign(extended) != np.sign(new)).any(axis=1, keepdims=True)
    return np.asarray(np.where(stays, new, extended))
