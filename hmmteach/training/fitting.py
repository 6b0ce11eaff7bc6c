"""A model from the data alone: a race between many starts, and then repairs of the winner."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Initial, Pseudocounts, Rules
from hmmteach.errors import InputError
from hmmteach.families import Gaussian
from hmmteach.inputs.alphabet import Label, labels
from hmmteach.inputs.arguments import check_counts, check_seed
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.dates import check_oldest_first, note_on_uneven_dates
from hmmteach.inputs.observations import Observed, with_known
from hmmteach.progress import with_progress
from hmmteach.training.baum_welch import check_tolerance, climb
from hmmteach.training.collapse import ADVICE
from hmmteach.training.guesses import Guesses, parts_of
from hmmteach.training.kinds import attempts_for, emission_name
from hmmteach.training.racing import FINALISTS, Race
from hmmteach.training.result import Training
from hmmteach.training.sharing import standardised

MAX_STATES = 200
MOST_REPAIRS = 12  # turns of them
TRIAL_LENGTH = 20_000  # the starts race on about this many observations
STRETCH = 200  # observations in each piece of the sample of long data
EXTREMES = 5  # the sample has so many stretches with the lowest values, and with the highest
CODES_FOR_MISSING = (-999, -9999, -99.9, -999.9)  # that instruments often write
ROOM = 1e-6  # that a model of the sample leaves for what only the whole data have


class Search(NamedTuple):
    """The search for a model with one kind of emission."""

    data: Batch
    race: Race  # on all the data, or on a sample of long data
    guesses: Guesses


def fit(
    sequences: Any,
    states: int | Iterable[Label],
    emission: Any = None,
    *,
    initial: Initial = "free",
    seed: int = 0,
    starts: int = 20,
    iterations: int = 1000,
    pseudocounts: Pseudocounts = 0,
    tolerance: float = 1e-6,
) -> Training:
    """Learn a model from the data alone: the most likely that Baum-Welch finds from many starts.

    The starts share the observations out among the states by value, by context or by time. If
    the first few soon agree on the best maximum, the search ends there. Otherwise they all race in
    rounds, and the winner is repaired, by merging two states and splitting one, for as long as that
    helps. On long data all this is done on a sample of about 20,000 observations, and the best runs
    then compete on the whole. No method is sure to find the highest likelihood.

    After every two iterations a run leaps ahead, if that raises the likelihood (SQUAREM). So
    `.log_likelihoods` climbs in fewer iterations than it does in `baum_welch`.

    A state that collapses onto a few values inflates the likelihood, so such a run wins only if
    every run has collapsed, or if most have and the rest are no better by BIC than one state. Its
    `.collapsed` then says where, and its AIC and BIC are infinite.

    Parameters
    ----------
    sequences : one sequence, a list of them, or the rows of an array
        Numbers or symbols, with NaN or None where one is missing. The columns of a DataFrame, or of
        a 2-D array inside a list, are the features of one sequence.
    states : int or names
        How many, or what to call them. They come in order of their rate, their mean, their mean
        symbol, or a family's first parameter. Of several features, the first in which they clearly
        differ decides. States that are known in the data keep their names.
    emission : "poisson", "gaussian", "diagonal", "categorical", a family, or one for each column
        By default it follows from the data. Whole numbers could be any of the three, so each is
        fitted, the lowest BIC wins, and `.notes` says which. Several columns of measurements get
        full covariances, or with "diagonal", none. Any other kind is used for each column, and a
        list, or a dict by column, gives each column its own.
    initial : "free" or "stationary", default "free"
        With "stationary", π is not learnt: it is the stationary distribution of A.
    seed : int, default 0
        The same seed gives the same result.
    starts : int, default 20
        The most first guesses to try. With more, more must agree, and there are more repairs.
    iterations : int, default 1000
        The most that a run takes. If that is too few, `.converged` is False, and a note says so.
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
    check_tolerance(tolerance)
    check_counts(iterations=iterations)
    check_counts(1, starts=starts)
    rules = Rules.checked((), pseudocounts, initial)
    attempts = attempts_for(sequences, emission)
    names = _state_names(states, attempts[0].data.observed)
    for index in _indexes(attempts[0].data):
        check_oldest_first(index)
    if len(names) == 1:
        starts = 1  # they would all end alike

    searches = []
    for emitter, data in attempts:
        data = Batch(with_known(data.observed, names, None), data.bounds, data.indexes)
        rng = np.random.default_rng(seed)
        sample = _sample_of(data, rng)
        search = Search(data, Race(sample, rules, iterations), Guesses(emitter, sample, names, rng))
        search.race.begin(search.guesses.first(), starts)
        searches.append(search)
    data, race, guesses = min(searches, key=lambda one: _bic_per_observation(one.race.leaders[0]))

    first_runs = race.first_runs
    try:
        if not race.is_decided:
            _repair(race, guesses, starts)
        if race.data is not data:
            finalists = [_loosened(run.model) for run in race.leaders[:FINALISTS]]
            whole = Race(data, rules, iterations)
            whole.enter(finalists, len(finalists))
            race = whole
        race.finish(tolerance)
        if _hides_a_collapse(race.leaders[0], first_runs):
            race = Race(data, rules, iterations)
            race.enter((_loosened(run.model) for run in first_runs if run.collapsed), 1)
            race.finish(tolerance)
        best = race.leaders[0]
    except KeyboardInterrupt:
        best = climb(_loosened(race.leaders[0].model), data, rules, 0, tolerance)
        return replace(best, stopped="interrupted")

    if data.observed.known is None:  # or else the known states say which is which
        best = _in_order(best)
    kinds = [emission_name(search.guesses.blank.emitter) for search in searches]
    return replace(best, notes=_notes(best, kinds), runs=tuple(race.leaders))


def _indexes(data: Batch) -> Sequence[Any]:
    """The index of each sequence, if they have any."""
    return data.indexes or [data.observed.index]


def _repair(race: Race, guesses: Guesses, starts: int) -> None:
    """Race repairs of the winner until they stop helping. More states have more false maxima."""
    J = guesses.blank.J
    patience = min(J - 1, 4)  # so many turns in a row may bring no gain
    count = math.ceil(starts * min(J, 5) / 5)  # in each turn
    failures = 0
    for _ in with_progress(range(MOST_REPAIRS), "Repairs", MOST_REPAIRS):
        if failures == patience:
            return
        winner = race.leaders[0]
        # Shaken models start close to the winner, so they would crowd the others out of one race.
        race.enter(guesses.rearranged(winner.model), count)
        race.enter(guesses.shaken(race.leaders[0].model), math.ceil(count / 3))
        failures = failures + 1 if race.leaders[0] is winner else 0


def _hides_a_collapse(winner: Training, first_runs: list[Training]) -> bool:
    """Did most starts collapse, and the winner escape only by being no better than one state?"""
    if winner.collapsed or winner.data.observed.known is not None:
        return False
    if sum(bool(run.collapsed) for run in first_runs) <= len(first_runs) / 2:
        return False
    return winner.bic > fit(winner.data, 1, winner.model.emitter).bic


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
    lengths = [name for name in names if isinstance(name, int | np.integer) and name > 1]
    if len(lengths) == len(names) > 1 and sum(lengths) == len(observed):
        raise InputError(
            "The numbers given as states add up to the length of the data. Are they the lengths "
            "of sequences? Then pass a list of those sequences, and the number of states. If they "
            "are the names of states, write them as text."
        )
    return names


def _sample_of(data: Batch, rng: np.random.Generator) -> Batch:
    """Stretches from all along long data, and those with its extremes, where rare states show."""
    whole = data.observed
    if len(whole) <= 2 * TRIAL_LENGTH:
        return data
    # Stretch k is from cuts[k] to cuts[k + 1], and lies within one sequence.
    cuts = np.union1d(data.bounds, np.arange(0, len(whole), STRETCH)).astype(np.intp)
    is_all_missing = np.logical_and.reduceat(whole.missing, cuts[:-1])
    usable = np.flatnonzero(~is_all_missing)
    step = max(1, int(np.diff(cuts)[usable].sum()) // TRIAL_LENGTH)
    # One of every `step`, at random: a fixed one could always fall at the start of a sequence.
    firsts = np.arange(0, len(usable) - step + 1, step)
    chosen = usable[firsts + rng.integers(step, size=len(firsts))]
    if not whole.symbols:  # only numbers have extremes
        columns = whole.values.reshape(len(whole), -1)
        count = math.ceil(EXTREMES / columns.shape[1])  # for each feature
        lowest = np.fmin.reduceat(columns, cuts[:-1]).argsort(axis=0)[:count]
        highest = (-np.fmax.reduceat(columns, cuts[:-1])).argsort(axis=0)[:count]
        chosen = np.unique([*chosen, *lowest.flat, *highest.flat])
    return Batch.of([whole[cuts[k] : cuts[k + 1]] for k in chosen])


def _loosened(model: HMM) -> HMM:
    """With a little room for what the sample lacked: training never moves a zero."""
    return model.replace(
        initial=model.initial + ROOM,
        transition=model.transition + ROOM,
        emission=model.emitter.loosened(ROOM).as_given,
        row_sums="normalise",
    )


def _in_order(run: Training) -> Training:
    """The same run, with the states in order of the size of what they emit."""
    model = run.model
    emitter, of_what = model.emitter, ""
    if emitter.features:
        feature = _telling_feature(run)
        emitter, of_what = emitter.marginal(feature), f" of the feature {feature!r}"
    size = "mean place in the list of symbols" if emitter.symbols else emitter.column_headings[0]
    order = np.argsort(emitter.sizes, kind="stable")
    tables = {
        "initial": model.initial[order],
        "transition": model.transition[np.ix_(order, order)],
        "emission": model.emitter[order],
    }
    model = model.with_valid_tables(tables)
    # The notes name states, so they are written again.
    notes = climb(model, run.data, run.rules, 1, 0).notes if run.notes else ()
    return replace(run, model=model, notes=notes, order=f"{size}{of_what}")


def _telling_feature(run: Training) -> Label:
    """Of several features, the first in which the states clearly differ."""
    gamma = fast.posteriors(run.model, run.data)
    sums = gamma.T @ standardised(run.data.observed.values)  # [j, feature]
    # For each feature, the part of its sum of squares that lies between the states.
    explained = (sums**2 / (gamma.sum(axis=0)[:, np.newaxis] + 1)).sum(axis=0)
    is_clear = explained >= explained.max() / 4
    return run.model.emitter.features[int(is_clear.argmax())]


def _notes(run: Training, kinds: list[str]) -> tuple[str, ...]:
    """What the reader must know of the winner, the gravest first."""
    notes = []
    if run.collapsed:
        notes += [*run.collapsed, f"No start gave a useful fit without a collapse. {ADVICE}"]
    if not run.converged:
        notes.append(
            "The fit has not converged: the model was still changing at the last iteration. "
            "Pass a larger number as iterations=, or use fewer states."
        )
    emitter = run.model.emitter
    if run.model.J > 1 and (np.ptp(emitter.matrix, axis=0) <= 1e-3 * emitter.column_scales).all():
        notes.append("All the states emit alike, so this model is no better than one state.")
    for code in CODES_FOR_MISSING:
        if np.nanmin(run.data.observed.values) == code:
            notes.append(
                f"The data hold {code}, and it was fitted as a value. If it marks a missing one, "
                f"replace it by NaN, or pass missing={code} to read_observations."
            )
    notes += run.notes
    notes += itertools.islice(filter(None, map(note_on_uneven_dates, _indexes(run.data))), 1)
    if len(kinds) > 1:
        notes.append(
            f"The data are whole numbers, so these kinds were tried: {', '.join(kinds)}. "
            f'Of those, emission="{emission_name(run.model.emitter)}" suits them best by BIC.'
        )
    return tuple(dict.fromkeys(notes))


def _bic_per_observation(run: Training) -> float:
    """The score by which kinds of emission are compared. It is ∞ for too narrow a Gaussian.

    On whole numbers a density is about a probability, but only if it is wider than the gaps.
    """
    parts = parts_of(run.model.emitter)
    if any(isinstance(part, Gaussian) and part.sds.min() < 0.5 for part in parts):
        return math.inf
    return run.bic / run.length
