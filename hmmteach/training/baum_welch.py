"""Running Baum-Welch to the end: when to stop, and where to start again."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmmteach import fast
from hmmteach.core import (
    HMM,
    Counts,
    EMStep,
    Initial,
    Pseudocounts,
    Rules,
    e_step,
    em_iterations,
    exact_digits,
    m_step,
)
from hmmteach.core.chain import OUTSIDE
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts, check_seed, checked_model
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.progress import with_progress
from hmmteach.training.result import (
    Stop,
    Training,
    collapsed_states,
    free_parameters,
    identical_states,
)
from hmmteach.training.stationary_start import stationary_m_step, with_stationary_start

MAX_EXACT_DIGITS = 30_000  # exact fractions multiply in size with each iteration
ROUNDING = 1e-9  # the relative fall in the objective that floats can explain


def em_steps(
    model: HMM,
    sequences: Any,
    *,
    fixed: Collection[str] = (),
    pseudocounts: Pseudocounts = 0,
    exact: bool = False,
) -> Iterator[EMStep]:
    """Baum-Welch, one iteration at a time and for ever: take as many as you need.

    The E step counts how often the model expects to use each parameter, and the M step divides:
    a*_ij = Σ_n ξ_n(i, j) / Σ_n γ_n(i), and likewise for π and B.

    Parameters
    ----------
    model : HMM
        Where to start.
    sequences : one sequence, a list of them, or the rows of an array
        The counts of all of them are added.
    fixed, pseudocounts : optional
        As in `baum_welch`.
    exact : bool, default False
        Compute in fractions, or in a symbolic model's symbols. By default it computes in floats.

    Returns
    -------
    iterator of EMStep
        Each has the model `.before` it and that model's `.log_likelihood`, the E step's `.counts`,
        the M step's `.ratios[table]` as (numerator, denominator), the new `.model`, and `.notes`.
        The counts and ratios of a model with silent states have rows for those too.

    Examples
    --------
    >>> import hmmteach as ht
    >>> step = next(ht.em_steps(ht.examples.casino, ["6616", "123"], exact=True))
    >>> numerator, denominator = step.ratios["emission"]
    >>> bool((step.model.emission == numerator / denominator).all())
    True
    """
    observed = checked_model(model).observe_all(sequences)
    start = model.as_fractions() if exact else model.as_floats()
    return iterate(start, observed, Rules.checked(fixed, pseudocounts))


def iterate(model: HMM, sequences: Sequence[Observed], rules: Rules) -> Iterator[EMStep]:
    """The core's EM, with the fastest E step for the model's kind of number."""
    expect = fast.expectation if model.kind == "float" else _exact_e_step
    maximise = stationary_m_step if rules.stationary else m_step
    return em_iterations(model, Batch.of(sequences), rules, expect, maximise)


def _exact_e_step(model: HMM, sequences: Sequence[Observed]) -> tuple[Counts, Any]:
    length = sum(map(len, sequences))
    if model.kind == "exact" and exact_digits(model, length) > MAX_EXACT_DIGITS:
        raise InputError(
            "The fractions of this iteration would be too long to compute exactly. "
            "Leave out exact=True to go on in floats."
        )
    return e_step(model, sequences)


def baum_welch(
    model: HMM,
    sequences: Any,
    iterations: int = 100,
    *,
    fixed: Collection[str] = (),
    pseudocounts: Pseudocounts = 0,
    initial: Initial = "free",
    tolerance: float = 1e-8,
    restarts: int = 0,
    seed: int = 0,
) -> Training:
    """Train a model by EM, in floats, so that the likelihood of the sequences climbs.

    Zeros stay zero, and a state with no counts keeps its rows. Silent states are trained as they
    were given. An interrupt returns the last model that was scored.

    Parameters
    ----------
    model : HMM
        Where to start. To learn from the data alone, use `fit`.
    sequences : one sequence, a list of them, or the rows of an array
        A column, as hmmlearn has it, is one sequence.
    iterations : int, default 100
        The most that it takes.
    fixed : names, optional
        The tables to leave alone: "initial", "transition", "emission" or "end". "transition"
        includes "end", and every move of a silent state. The row of a begin state is fixed with
        "initial" too, and the moves to an end state with "end".
    pseudocounts : number or dict, default 0
        Added to the count of each entry that is not zero, or by table, as in {"emission": 1}. Here
        too, "initial" and "end" reach the moves of a begin and an end state. EM then climbs ln L
        plus the log prior, so ln L itself can fall.
    initial : "free" or "stationary", default "free"
        With "stationary", π is not learnt: it is always the stationary distribution of A. That
        suits a series which was already running when the data began.
    tolerance : float, default 1e-8
        It has converged when an iteration changes neither that objective (relatively) nor any
        parameter by more than this.
    restarts : int, default 0
        Also train from so many random models with the same zeros, and return the best run.
    seed : int, default 0
        For the restarts.

    Returns
    -------
    Training
        `.model`; `.log_likelihoods`, at the start and after each iteration; `.stopped`, which is
        "converged", "iteration cap" or "interrupted"; `.converged`; `.notes`; `.aic` and `.bic`,
        with their `.free_parameters`; and with restarts, all the `.runs`.

    Raises
    ------
    ImpossibleError
        If the model cannot emit one of the sequences.

    Examples
    --------
    >>> import hmmteach as ht
    >>> result = ht.baum_welch(ht.examples.earthquakes, ht.examples.earthquakes_counts, 500)
    >>> result.stopped, result.model.emission.rates.round(1)
    ('converged', array([15.4, 26. ]))
    """
    check_counts(iterations=iterations, restarts=restarts)
    check_seed(seed)
    observed = checked_model(model).observe_all(sequences)
    rules = Rules.checked(fixed, pseudocounts, initial)
    if not restarts:
        return climb(model.as_floats(), observed, rules, iterations, tolerance)

    def objective(run: Training) -> float:
        if not run.log_likelihoods:  # it was interrupted before it had scored anything
            return -math.inf
        return run.log_likelihoods[-1] + rules.log_prior(run.model)

    runs = []
    for start in with_progress(starts(model, restarts, rules, seed), "Restarts", restarts + 1):
        runs.append(climb(start, observed, rules, iterations, tolerance))
        if runs[-1].stopped == "interrupted":
            return replace(max(runs, key=objective), stopped="interrupted", runs=tuple(runs))
    return replace(max(runs, key=objective), runs=tuple(runs))


def starts(model: HMM, restarts: int, rules: Rules, seed: int) -> Iterator[HMM]:
    """The model itself, then random ones with the same zeros and the same fixed tables."""
    model = model.as_floats()
    yield model
    rng = np.random.default_rng(seed)
    chain = model.chain

    def noise(table: Array) -> Array:
        return np.where(table > 0, rng.exponential(size=table.shape), 0)

    for _ in range(restarts):
        counts = Counts(
            initial=noise(chain.initial),
            transition=noise(chain.transition),
            emission=model.emitter.random_counts(rng),
            end=noise(chain.moves[:-1, OUTSIDE]),  # zeros, if the model has no end
        )
        yield m_step(model, counts, Rules(rules.fixed))


def check_tolerance(tolerance: float) -> None:
    """Refuse anything but a number, 0 or more."""
    if not isinstance(tolerance, int | float | np.floating) or not tolerance >= 0:
        raise InputError(f"tolerance must be a number, 0 or more, not {tolerance!r}.")


class Ascent:
    """The models that one run of EM has scored, and whether they have stopped changing."""

    def __init__(self, start: HMM, rules: Rules, tolerance: float) -> None:
        """Nothing has been scored yet."""
        check_tolerance(tolerance)
        self.rules = rules
        self.tolerance = tolerance
        self.model = start  # the last one that was scored
        self.objective = -math.inf  # its ln L, plus the log prior of any pseudocounts
        self.log_likelihoods: list[float] = []
        self.has_converged = False

    def record(self, model: HMM, log_likelihood: float) -> None:
        """Take in the next model, with its score."""
        objective = log_likelihood + self.rules.log_prior(model)
        gain = (objective - self.objective) / max(1, abs(objective))
        # Typed rows can sum to a little more than 1, and then the first step has no guarantee.
        if gain < -ROUNDING and len(self.log_likelihoods) > 1:
            raise ArithmeticError(_fall_message(model, self.objective, objective))
        if abs(gain) <= self.tolerance:
            self.has_converged = _distance(self.model, model) <= self.tolerance
        self.model, self.objective = model, objective
        self.log_likelihoods.append(log_likelihood)


def climb(
    model: HMM,
    observed: Sequence[Observed],
    rules: Rules,
    iterations: int,
    tolerance: float,
    steps_from: Callable[[HMM, Batch, Rules], Iterator[EMStep]] = iterate,
) -> Training:
    """One run of EM from a float model, until it converges or has taken so many iterations."""
    data = Batch.of(observed)
    if rules.stationary:
        model = with_stationary_start(model)
    ascent = Ascent(model, rules, tolerance)
    last_step: EMStep | None = None
    stopped: Stop
    try:
        steps = itertools.islice(steps_from(model, data, rules), iterations)
        for step in with_progress(steps, "Baum-Welch", iterations):
            ascent.record(step.before, step.log_likelihood)
            if ascent.has_converged:
                break
            last_step = step
        if not ascent.has_converged:  # no E step has scored the newest model
            newest = last_step.model if last_step else model
            ascent.record(newest, fast.log_likelihood(newest, data))
        stopped = "converged" if ascent.has_converged else "iteration cap"
    except KeyboardInterrupt:
        stopped = "interrupted"

    notes = list(last_step.notes) if last_step else []
    notes += collapsed_states(ascent.model, data)
    for note in identical_states(ascent.model):
        notes.append(f"{note} Start from unequal rows, or pass restarts=5.")
    return Training(
        ascent.model,
        tuple(ascent.log_likelihoods),
        stopped,
        free_parameters(model, rules),
        data,
        rules,
        tuple(notes),
    )


def _fall_message(model: HMM, old: float, new: float) -> str:
    message = f"EM's objective fell from {old} to {new}: it never should."
    if hasattr(model.emitter, "fit"):  # which a user may have written
        message += f" Does {model.emitter.title}.fit give the maximum of log_density?"
    return message


def _distance(one: HMM, other: HMM) -> float:
    """The largest change in a parameter, each measured on its own scale."""
    new = other.chain.tables
    changes = [abs(table - new[name]).max() for name, table in one.chain.tables.items()]
    emitted = abs(one.emitter.matrix - other.emitter.matrix) / one.emitter.column_scales
    return float(max(*changes, emitted.max()))
