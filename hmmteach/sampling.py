"""Drawing at random: data from a model, and hidden paths from the posterior."""

import random
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM
from hmmteach.displayable import Zoomable
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label, state_labels
from hmmteach.inputs.arguments import check_counts, check_seed, checked_model
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations

MAX_LENGTH = 10**7
MAX_VALUES = 2 * 10**7  # of several features, in one sample
MAX_DRAWN = 10**8  # states, on all the paths of one call to `sample_paths`


@dataclass(frozen=True)
class Sample(Zoomable):
    """A hidden path, and the observations that it emitted. `states` lists the model's states."""

    path: tuple[Label, ...]
    observations: tuple[Any, ...]
    states: tuple[Label, ...] = field(repr=False)
    model: HMM = field(repr=False, compare=False)


def sample(model: HMM, length: int | None = None, *, seed: int | None = None) -> Sample:
    """Draw a hidden path and its observations from a model.

    X_0 is drawn from π, each X_{n+1} from row X_n of A, and each Y_n from what state X_n emits.
    A route that would reach the end through silent states alone, emitting nothing, is not drawn.

    Parameters
    ----------
    model : HMM
        The model.
    length : int, optional
        The number of observations, at most 10,000,000. A model with end probabilities needs none:
        it stops by itself, or at `length` if that comes first.
    seed : int, optional
        The same seed gives the same sample. By default each call gives a new one.

    Returns
    -------
    Sample
        `.path` is a tuple with the label of the state at each n, and `.observations` a tuple of
        what those states emitted. Silent states are not on the path. With several features, each
        observation is a tuple, and there may be 20,000,000 values in all.

    Examples
    --------
    >>> import hmmteach as ht
    >>> drawn = ht.sample(ht.examples.casino, 3, seed=1)
    >>> drawn.path, drawn.observations
    (('fair', 'fair', 'fair'), ('6', '2', '3'))
    """
    can_end = checked_model(model).end is not None and np.any(model.end)
    if length is None and not can_end:
        raise InputError("Give a length: this model has no end probabilities to stop it.")
    if length is not None:
        _check_length(length, len(model.emitter.features))
    if not isinstance(seed, Real | None):
        raise InputError(f"seed must be a whole number, not {seed!r}.")
    floats = model.as_floats()
    uniform = random.Random(None if seed is None else int(seed)).random

    # The emitter takes the states one at a time, and draws from the same random numbers in
    # between. What a seed gives depends on that order.
    x: list[int] = []
    observations = floats.emitter.sample(walk(floats, length, uniform, x), uniform)
    states = model.states
    return Sample(tuple([states[j] for j in x]), tuple(observations), states, floats)


def _check_length(length: Any, features: int) -> None:
    is_whole = isinstance(length, Real) and length % 1 == 0
    if not (is_whole and 1 <= length <= MAX_LENGTH):
        raise InputError(
            f"length is {length!r}, but it must be a whole number from 1 to {MAX_LENGTH:,}."
        )
    if length * features > MAX_VALUES:
        raise InputError(
            f"{length:,} observations of {features} features are more than the limit of "
            f"{MAX_VALUES:,} values."
        )


def walk(
    model: HMM, length: int | None, uniform: Callable[[], float], x: list[int]
) -> Iterator[int]:
    """Draw the states of a path one at a time. Each is added to x, and then yielded."""
    the_end = model.J  # the end probabilities are one more column, after those of the states
    leaving = model.transition
    if model.end is not None:
        leaving = np.column_stack([leaving, model.end])
    cumulative_rows = leaving.cumsum(axis=1).tolist()
    cumulative = model.initial.cumsum().tolist()  # the running totals for the next draw
    while True:
        j = bisect(cumulative, uniform() * cumulative[-1])
        if j == the_end or len(x) == length:
            return
        if len(x) == MAX_LENGTH:
            raise InputError(
                f"The model has not ended after {MAX_LENGTH:,} symbols: give a length."
            )
        x.append(j)
        yield j
        cumulative = cumulative_rows[j]


def sample_paths(
    model: HMM, observations: Observations, count: int = 1, *, seed: int | None = None
) -> Array:
    """Draw hidden paths from P(path | observations): forward filtering, backward sampling.

    After the forward sweep, X_N is drawn in proportion to α_N(j) · β_N(j). Then each X_n is drawn
    in proportion to α_n(i) · a_ij, where j is the state that was drawn for n + 1.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats, and is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.
    count : int, default 1
        The number of paths. Together they may have at most 100,000,000 states.
    seed : int, optional
        The same seed and count give the same paths. By default each call gives new ones.

    Returns
    -------
    array [path, n]
        The label of each state. Silent states are not on the paths.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    Examples
    --------
    >>> import hmmteach as ht
    >>> paths = ht.sample_paths(ht.examples.casino, "66", count=10_000, seed=0)
    >>> paths.shape
    (10000, 2)
    >>> print((paths[:, 0] == "loaded").mean().round(1))  # γ_0(loaded) is 0.88
    0.9
    """
    check_counts(1, count=count)
    check_seed(seed)
    observed = checked_model(model).observe(observations)
    cells = len(observed) * int(count)
    if cells > MAX_DRAWN:
        raise InputError(f"This needs a table of {cells:,} cells; the limit is {MAX_DRAWN:,}.")
    labels = state_labels(model.states, np.arange(model.J))
    return fast.sampled_paths(model.as_floats(), observed, labels, int(count), seed)
