"""Scoring and decoding whole sequences, one or many, in floats, at any length."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, TIE_TOLERANCE, held_path_probability
from hmmteach.core.routes import best_route
from hmmteach.displayable import Zoomable
from hmmteach.inputs.alphabet import Label, state_labels
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.batch import Batch, observe_each
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observations, Observed
from hmmteach.segments import Segments, segments_of

_TIED_POSTERIORS = 100 * TIE_TOLERANCE  # two values of γ this close differ only by rounding


@dataclass(frozen=True, eq=False)
class Decoding(Zoomable):
    """A path of states that explains some observations.

    Attributes
    ----------
    model : HMM
        The model that was decoded, in floats.
    observed : Observed
        The checked observations.
    indices : array [n]
        The index in `states` of the state at each n.
    log_probability : float
        ln P(path, observations). From `viterbi`, it counts only the best `route` of that path.
    """

    model: HMM = field(repr=False)
    observed: Observed
    indices: Array
    log_probability: float

    @property
    def states(self) -> tuple[Label, ...]:
        """The labels of the model's states that emit."""
        return self.model.states

    @cached_property
    def path(self) -> Array:
        """The label of the state at each n."""
        return state_labels(self.states, self.indices)

    @cached_property
    def segments(self) -> Segments:
        """A list with (state, start, stop) for each run of one state. It draws itself as a table.

        The run is `path[start:stop]`. The table also has the data's own dates or index.

        Examples
        --------
        >>> import hmmteach as ht
        >>> ht.viterbi(ht.examples.clinic, "normal cold dizzy").segments
        [Segment(state='healthy', start=0, stop=2), Segment(state='fever', start=2, stop=3)]
        """
        return segments_of(self.indices, self.states, self.observed)

    @cached_property
    def route(self) -> tuple[Label, ...]:
        """The path with the best silent states before, between and after its own."""
        if not self.model.silent:
            return tuple(self.path.tolist())
        return self.model.chain.labels(best_route(self.model, self.indices.tolist()))

    @property
    def is_possible(self) -> bool:
        """Whether the path has a probability above 0."""
        return self.log_probability > -math.inf


@dataclass(frozen=True, eq=False)
class Decodings(Sequence[Decoding]):
    """A `Decoding` for each sequence of a batch.

    Each is made only when it is asked for, since that takes longer than finding its path.
    """

    model: HMM
    batch: Batch
    indices: Array  # all the paths, end to end
    log_probabilities: Array

    def __len__(self) -> int:
        return len(self.log_probabilities)

    @overload
    def __getitem__(self, index: int) -> Decoding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Decoding]: ...
    def __getitem__(self, index: int | slice) -> Decoding | list[Decoding]:
        if isinstance(index, slice):
            return [self[s] for s in range(len(self))[index]]
        s = range(len(self))[index]  # which allows a negative index, and refuses one out of range
        first, stop = self.batch.bounds[s : s + 2].tolist()
        log_probability = float(self.log_probabilities[s])
        return Decoding(self.model, self.batch[s], self.indices[first:stop], log_probability)

    def __repr__(self) -> str:
        return f"<the best paths of {len(self):,} sequences: take one with [i], or loop over them>"


def log_likelihood(model: HMM, observations: Observations) -> float:
    """The logarithm of the probability of the observations, summed over every hidden path.

    ln L = ln P(Y_0 = o_0, …, Y_N = o_N), by the forward algorithm.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats, and is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    float
        The natural logarithm. It is −∞ if the model cannot emit the observations.

    Examples
    --------
    >>> import hmmteach as ht
    >>> round(ht.log_likelihood(ht.examples.casino, ht.examples.casino_rolls), 2)
    -516.93
    """
    return fast.log_likelihood(checked_model(model).as_floats(), [model.observe(observations)])


def posterior(model: HMM, observations: Observations) -> Array:
    """The probability of each state at each time, given all the observations, in floats.

    γ_n(j) = P(X_n = j | Y_0, …, Y_N) = α_n(j) · β_n(j) / L.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats, and is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    array [n, j]
        Each row sums to 1. The columns are in the order of `model.states`.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    See Also
    --------
    smoothed : The same numbers, as fractions if the model's entries are.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.posterior(ht.examples.casino, "66").round(3)
    array([[0.116, 0.884],
           [0.132, 0.868]])
    """
    observed = checked_model(model).observe(observations)
    return fast.posteriors(model.as_floats(), Batch.of([observed]))


def viterbi(model: HMM, observations: Observations) -> Decoding:
    """The most probable hidden path, by Viterbi's algorithm.

    It is the x that maximises P(X = x, Y = o). Silent states are part of the path: the best single
    route through them counts, and not the sum of several. Of tied paths it takes the state that
    comes first in the model, at the last column and at each step back.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats, and is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    Decoding
        `.path` has the label of the state at each n, and `.indices` its index in `model.states`.
        `.route` lists the silent states on the way too. `.log_probability` is
        ln P(route, observations). `.segments` lists (state, start, stop) for each run.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    Examples
    --------
    >>> import hmmteach as ht
    >>> best = ht.viterbi(ht.examples.clinic, "normal cold dizzy")
    >>> best.path.tolist(), round(best.log_probability, 3)
    (['healthy', 'healthy', 'fever'], -4.192)
    """
    observed = checked_model(model).observe(observations)
    floats = model.as_floats()
    x, log_probability = fast.viterbi(floats, observed)
    return Decoding(floats, observed, read_only(x), log_probability)


def posterior_decoding(model: HMM, observations: Observations) -> Decoding:
    """The most probable state at each time, each chosen on its own.

    x_n is the j with the largest γ_n(j), or the first of those that tie. That gets the most states
    right on average, but together they may form a path that is impossible.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats, and is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    Decoding
        `.path` has the label of the state at each n, and `.indices` its index in `model.states`.
        `.log_probability` is ln P(path, observations), summed over any routes through silent
        states. `.is_possible` says whether that probability is above 0. `.segments` lists
        (state, start, stop) for each run.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    Examples
    --------
    >>> import hmmteach as ht
    >>> decoded = ht.posterior_decoding(ht.examples.casino, "66")
    >>> decoded.path.tolist(), decoded.is_possible
    (['loaded', 'loaded'], True)
    """
    observed = checked_model(model).observe(observations)
    floats = model.as_floats()
    gamma = posterior(floats, observed)
    # This is the largest of each row, which `max` is slower to find.
    largest = np.take_along_axis(gamma, gamma.argmax(axis=1, keepdims=True), axis=1)
    x = np.argmax(gamma >= largest - _TIED_POSTERIORS, axis=1)  # the first that ties with it
    log_probability = float(held_path_probability(floats, floats.b(observed), x))
    return Decoding(floats, observed, read_only(x), log_probability)


def log_likelihood_each(model: HMM, sequences: Any) -> Array:
    """`log_likelihood` for each of many sequences, much sooner than a loop gives it.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats.
    sequences : list or array
        A list of sequences of any lengths, or an array [sequence, n].

    Returns
    -------
    array [sequence]
        ln L for each. It is −∞ for a sequence that the model cannot emit.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.log_likelihood_each(ht.examples.casino, ["6", "66"]).round(3)
    array([-1.099, -2.025])
    """
    batch = _batch(model, sequences)
    if not batch:
        return np.empty(0)
    return fast.log_likelihoods(model.as_floats(), batch)


def posterior_each(model: HMM, sequences: Any) -> list[Array]:
    """`posterior` for each of many sequences, much sooner than a loop gives it.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats.
    sequences : list or array
        A list of sequences of any lengths, or an array [sequence, n].

    Returns
    -------
    list of arrays [n, j]
        γ for each sequence.

    Raises
    ------
    ImpossibleError
        If a sequence has probability 0. Its `.sequence` is the index of the first such one.

    Examples
    --------
    >>> import hmmteach as ht
    >>> short, long = ht.posterior_each(ht.examples.casino, ["6", "6616"])
    >>> short.round(2), long.shape
    (array([[0.25, 0.75]]), (4, 2))
    """
    batch = _batch(model, sequences)
    if not batch:
        return []
    gamma = fast.posteriors(model.as_floats(), batch)
    shape: tuple[int, ...] = getattr(sequences, "shape", ())
    if len(shape) > 1 and len(gamma) == shape[0] * shape[1]:
        return list(gamma.reshape(shape[0], shape[1], -1))  # equal lengths are quicker to cut apart
    return [gamma[first:stop] for first, stop in itertools.pairwise(batch.bounds.tolist())]


def viterbi_each(model: HMM, sequences: Any) -> Sequence[Decoding]:
    """`viterbi` for each of many sequences, much sooner than a loop gives it.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats.
    sequences : list or array
        A list of sequences of any lengths, or an array [sequence, n].

    Returns
    -------
    sequence of Decoding
        For each sequence, what `viterbi` gives. Take one by its index, or loop over them.

    Raises
    ------
    ImpossibleError
        If a sequence has probability 0. Its `.sequence` is the index of the first such one.

    Examples
    --------
    >>> import hmmteach as ht
    >>> [best.path.tolist() for best in ht.viterbi_each(ht.examples.casino, ["1", "66"])]
    [['fair'], ['loaded', 'loaded']]
    """
    batch = _batch(model, sequences)
    if not batch:
        return []
    floats = model.as_floats()
    x, log_probabilities = fast.best_paths(floats, batch)
    return Decodings(floats, batch, read_only(x), read_only(log_probabilities))


def _batch(model: HMM, sequences: Any) -> Batch:
    """Check the model, and the sequences against it."""
    return observe_each(checked_model(model).symbols, sequences, model.observe)
