"""A model from the data alone: many starts, the best of them trained to the end."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hmmteach.core import HMM, Emitter, Pseudocounts, Rules
from hmmteach.errors import InputError
from hmmteach.families import Gaussian
from hmmteach.inputs.alphabet import Label, labels
from hmmteach.inputs.arguments import check_counts, check_seed
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.observations import Observed, with_known
from hmmteach.progress import with_progress
from hmmteach.training.baum_welch import climb
from hmmteach.training.guesses import guesses
from hmmteach.training.kinds import attempts_for
from hmmteach.training.result import Training, collapsed_states

MAX_STATES = 200
TRIAL_ITERATIONS = 12  # that each start gets,
TRIAL_LENGTH = 20_000  # on at most about this many observations,
FINALISTS = 3  # before the best few go on
STRETCH = 200  # observations in each piece of the sample of long data
EXTREMES = 5  # the sample has so many stretches with the lowest values, and with the highest
ROOM = 1e-6  # that a model of the sample leaves for what only the whole data have


class Race(NamedTuple):
    """The best runs for one kind of emission, the winner first."""

    runs: list[Training]
    data: Batch
    sample: Batch  # on which they ran: all the data, or a part of long data


def fit(
    sequences: Any,
    states: int | Iterable[Label],
    emission: str | Emitter | type[Emitter] | None = None,
    *,
    seed: int = 0,
    starts: int = 16,
    iterations: int = 500,
    pseudocounts: Pseudocounts = 0,
    tolerance: float = 1e-6,
) -> Training:
    """Learn a model from the data alone: the most likely that Baum-Welch finds from many starts.

    Each start gets a few iterations, and the best three are trained to the end. On long data that
    is done on a sample of about 20,000 observations, and the three then compete on the whole. A run
    in which a Gaussian has collapsed onto one value wins only if every run has. No method is sure
    to find the highest likelihood.

    Parameters
    ----------
    sequences : one sequence, a list of them, or the rows of an array
        Numbers or symbols, with NaN or None where one is missing.
    states : int or names
        How many, or what to call them. They come in order of their rate, their mean, their mean
        symbol, or a family's first parameter. States that are known in the data keep their names.
    emission : "poisson", "gaussian", "categorical" or a family, optional
        By default it follows from the data. Whole numbers could be any of the three, so each is
        fitted, the lowest BIC wins, and `.notes` says which.
    seed : int, default 0
        The same seed gives the same result.
    starts : int, default 16
        How many first guesses to try.
    iterations : int, default 500
        The most that a run takes.
    pseudocounts, tolerance : optional
        As in `baum_welch`. Here the tolerance is 1e-6 by default.

    Returns
    -------
    Training
        As from `baum_welch`: `.model`, `.log_likelihoods`, `.aic`, `.bic`, `.notes` and more.

    Examples
    --------
    >>> import hmmteach as ht
    >>> result = ht.fit(ht.examples.earthquakes_counts, states=3, emission="poisson")
    >>> result.model.emission.rates.round(1), round(result.bic)
    (array([13.1, 19.7, 29.7]), 708)
    """
    check_seed(seed)
    check_counts(iterations=iterations)
    check_counts(1, starts=starts)
    attempts = attempts_for(sequences, emission)
    names = _state_names(states, attempts[0].data.observed)
    if len(names) == 1:
        starts = 1  # they would all end alike
    train = partial(climb, rules=Rules.checked((), pseudocounts), tolerance=tolerance)

    races = []
    for emitter, data in attempts:
        data = Batch(with_known(data.observed, names, None), data.bounds)
        sample = _sample_of(data)
        endless = guesses(emitter, sample.observed, names, np.random.default_rng(seed))
        first_guesses = with_progress(itertools.islice(endless, starts), "Starts", starts)
        runs = _race(first_guesses, sample, train, iterations)
        if runs[0].stopped == "interrupted":
            return runs[0]
        races.append(Race(runs, data, sample))

    runs, data, sample = min(races, key=lambda race: _bic_per_observation(race.runs[0]))
    if sample is not data:
        runs = _race((_loosened(run.model) for run in runs), data, train, iterations, finalists=1)
    best = runs[0]
    if data.observed.known is None:  # or else the known states say which is which
        best = _in_order(best, data, train)
    if len(races) > 1:
        tried = ", ".join(_kind(race.runs[0]) for race in races)
        note = f'The data are whole numbers. Of {tried}, emission="{_kind(best)}" suits them best'
        best = replace(best, notes=(*best.notes, f"{note} by BIC."))
    return replace(best, runs=tuple(runs))


def _state_names(states: int | Iterable[Label], observed: Observed) -> tuple[Label, ...]:
    """Those given; or for a number, those of the known states if they are so many, or 0, 1, …"""
    if not isinstance(states, Iterable) or isinstance(states, str):
        check_counts(1, states=states)
        if len(observed.states) == states:
            states = observed.states
        else:
            states = range(min(int(states), MAX_STATES + 1))  # one too many is refused below
    names = labels("states", states)
    if not 1 <= len(names) <= MAX_STATES:
        raise InputError(f"fit takes from 1 to {MAX_STATES} states.")
    return names


def _sample_of(data: Batch) -> Batch:
    """Stretches from all along long data, and those with its extremes, where rare states show."""
    whole = data.observed
    if len(whole) <= 2 * TRIAL_LENGTH:
        return data
    # Stretch k is from cuts[k] to cuts[k + 1], and lies within one sequence.
    cuts = np.union1d(data.bounds, np.arange(0, len(whole), STRETCH)).astype(np.intp)
    is_all_missing = np.logical_and.reduceat(whole.missing, cuts[:-1])
    usable = np.flatnonzero(~is_all_missing)
    usable_length = int(np.diff(cuts)[usable].sum())
    chosen = usable[:: max(1, usable_length // TRIAL_LENGTH)]
    if not whole.symbols:  # only numbers have extremes
        lowest = np.fmin.reduceat(whole.values, cuts[:-1]).argsort()[:EXTREMES]
        highest = np.fmin.reduceat(-whole.values, cuts[:-1]).argsort()[:EXTREMES]
        chosen = np.unique([*chosen, *lowest, *highest])
    return Batch.of([whole[cuts[k] : cuts[k + 1]] for k in chosen])


def _race(
    starts: Iterable[HMM],
    data: Batch,
    train: Callable[..., Training],
    iterations: int,
    finalists: int = FINALISTS,
) -> list[Training]:
    """Give each start a few iterations, and train the best to the end. The winner comes first."""

    def merit(run: Training) -> tuple[bool, float]:
        """A state that sits on one value has a huge likelihood and no use: it is a last resort."""
        return not collapsed_states(run.model, data), run.log_likelihoods[-1]

    trial_iterations = min(iterations, TRIAL_ITERATIONS)
    trials = []
    for start in starts:
        trials.append(train(start, data, iterations=trial_iterations))
        if trials[-1].stopped == "interrupted":
            raise KeyboardInterrupt  # a first guess is no result
    finished = []
    for run in sorted(trials, key=merit, reverse=True)[:finalists]:
        if not run.converged:
            run = _continued(run, train(run.model, data, iterations=iterations - trial_iterations))
        finished.append(run)
        if run.stopped == "interrupted":
            return [replace(max(finished, key=merit), stopped="interrupted")]
    return sorted(finished, key=merit, reverse=True)


def _continued(first: Training, second: Training) -> Training:
    """Two runs as one, where the second started from the model that the first reached."""
    scores = first.log_likelihoods + second.log_likelihoods[1:]
    return replace(second, log_likelihoods=scores, free_parameters=first.free_parameters)


def _loosened(model: HMM) -> HMM:
    """With a little room for what the sample lacked: training never moves a zero."""
    return model.replace(
        initial=model.initial + ROOM,
        transition=model.transition + ROOM,
        emission=model.emitter.loosened(ROOM).as_given,
        row_sums="normalise",
    )


def _in_order(run: Training, data: Batch, train: Callable[..., Training]) -> Training:
    """The same run, with the states in order of the size of what they emit."""
    model = run.model
    order = np.argsort(model.emitter.sizes, kind="stable")
    tables = {
        "initial": model.initial[order],
        "transition": model.transition[np.ix_(order, order)],
        "emission": model.emission[order],
    }
    model = model.with_valid_tables(tables)
    # The notes name states, so they are written again.
    notes = train(model, data, iterations=1).notes if run.notes else ()
    return replace(run, model=model, notes=notes)


def _kind(run: Training) -> str:
    """The kind of emission, as `fit` takes it."""
    return run.model.emitter.title.lower()


def _bic_per_observation(run: Training) -> float:
    """The score by which kinds of emission are compared. It is ∞ for too narrow a Gaussian.

    On whole numbers a density is about a probability, but only if it is wider than the gaps.
    """
    emitter = run.model.emitter
    if isinstance(emitter, Gaussian) and emitter.sds.min() < 0.5:
        return math.inf
    return run.bic / run.length
