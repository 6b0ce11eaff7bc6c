"""Data from a model, with the same gaps as some real data."""

import random
from dataclasses import replace

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM
from hmmteach.doubt.intervals import NEVER
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.sampling import walk

SEVERAL = 3.5  # expected visits


def can_end(model: HMM) -> bool:
    """Do its sequences stop by themselves?"""
    return model.end is not None and bool(model.end.any())


def simulated_like(data: Batch, model: HMM, rng: random.Random) -> tuple[Batch, Array]:
    """As many sequences, of the same lengths; and their hidden paths, end to end.

    A model that can end draws its own lengths, since they are its evidence about ending.
    """
    lengths = [None] * len(data) if can_end(model) else np.diff(data.bounds).tolist()
    paths = [list(walk(model, length, rng.random, [])) for length in lengths]
    x = np.concatenate(paths)
    bounds = np.cumsum([0, *map(len, paths)], dtype=np.int64)
    return Batch(emitted_like(data.observed, model, x, rng), bounds), x


def visits_in(model: HMM, data: Batch) -> Array:
    """For each state, the expected number of observations that it emits."""
    return np.asarray(fast.posteriors(model, data)[~data.observed.missing].sum(axis=0))


def fewest_visits(model: HMM, data: Batch) -> Array:
    """For each state, how many observations it needs in a simulated data set: 0, 1 or 2.

    The real data show each state that the fit uses. With no observation of a state, or only one, a
    refit tends to use it to split another state in two, and then neither keeps its meaning.
    """
    return np.digitize(visits_in(model, data), [NEVER, SEVERAL])


def scarce_states(simulated: Batch, x: Array, fewest: Array) -> Array:
    """For each state, does it have fewer observations than that on the path x?"""
    visits = np.bincount(x[~simulated.observed.missing], minlength=len(fewest))
    return np.asarray(visits < fewest)


def emitted_like(real: Observed, model: HMM, x: Array, rng: random.Random) -> Observed:
    """What the states x emit. Values are missing, and states are known, where the real ones are.

    If x is longer than the real data, their pattern repeats.
    """
    places = np.arange(len(x)) % len(real)
    emitted = model.emitter.observe(model.emitter.sample(x.tolist(), rng.random))
    values = emitted.values.copy()
    if real.symbols:
        values[real.missing[places]] = len(real.symbols)
    else:
        values[np.isnan(real.values[places])] = np.nan
    known = None
    if real.known is not None:
        known = np.where(real.known[places] >= 0, x, -1).astype(real.known.dtype)
    return replace(real, values=values, known=known, index=None)
