"""Several sequences of observations, laid end to end and checked all at once."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from hmmteach.errors import ImpossibleError, InputError
from hmmteach.inputs import splitting
from hmmteach.inputs.alphabet import Label, alphabet_of
from hmmteach.inputs.features import are_numbered, check_one_order, sequences_of_features
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

Observer: TypeAlias = Callable[[Any], Observed]


class Batch(Sequence[Observed]):
    """Sequences end to end: number s is observed[bounds[s] : bounds[s + 1]]. None is empty."""

    __slots__ = ("bounds", "indexes", "observed")

    def __init__(self, observed: Observed, bounds: Array, indexes: Sequence[Any] = ()) -> None:
        """Take sequences that are joined already. `Batch.of` joins them."""
        self.observed = observed
        self.bounds = bounds
        self.indexes = indexes  # each sequence's own, if any has one: joining them would take time

    @classmethod
    def of(cls, sequences: Sequence[Observed]) -> "Batch":
        """Join sequences that were checked against the same symbols."""
        if type(sequences) is cls:
            return sequences
        if len(sequences) == 1:
            return cls(sequences[0], np.array((0, len(sequences[0].values)), np.int64))
        values = [observed.values for observed in sequences]
        known = None
        states: tuple[Label, ...] = ()
        with_known_states = [observed for observed in sequences if observed.known is not None]
        if with_known_states:
            parts = [np.full(len(o), -1) if o.known is None else o.known for o in sequences]
            known = np.concatenate(parts)
            states = with_known_states[0].states
        joined = replace(
            sequences[0], values=np.concatenate(values), known=known, states=states, index=None
        )
        indexes = [observed.index for observed in sequences]
        have_indexes = any(index is not None for index in indexes)
        return cls(joined, _bounds(values), indexes if have_indexes else ())

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        s = range(len(self))[index]  # which allows a negative index, and refuses one out of range
        return self._sequence(s, self.bounds[s], self.bounds[s + 1])

    def __iter__(self) -> Iterator[Observed]:
        for s, (first, stop) in enumerate(itertools.pairwise(self.bounds.tolist())):
            yield self._sequence(s, first, stop)

    def _sequence(self, s: int, first: int, stop: int) -> Observed:
        observed = self.observed[first:stop]
        return replace(observed, index=self.indexes[s]) if self.indexes else observed

    def impossibility(self, s: int, n: int | None) -> ImpossibleError:
        """The error for sequence s, whose paths all die at position n of the whole batch.

        If n is None, some paths reach the last observation, but none may end there.
        """
        first, stop = self.bounds[s : s + 2].tolist()
        if n is None:
            error = ImpossibleError(stop - 1 - first, at_end=True)
        else:
            error = ImpossibleError(n - first)
        return error.among(s, len(self))


def observe_each(
    symbols: tuple[Label, ...], sequences: Any, observe: Observer, noun: str = "Sequence"
) -> Batch:
    """Check a list of sequences, or the rows of an array. An error starts with the `noun`."""
    if hasattr(sequences, "columns"):
        raise InputError(
            "A table's sequences could be its rows or its columns. Pass table.to_numpy() for "
            "the rows, or table.T.to_numpy() for the columns. If the columns are the features "
            "of one sequence, pass [table]."
        )
    if getattr(sequences, "ndim", 1) != 2:
        sequences = splitting.as_list(sequences)
    if not len(sequences):
        return Batch(Observed(symbols, np.empty(0)), np.zeros(1, np.int64))
    batch = _observe_joined(symbols, sequences, observe)
    if batch is not None:
        return batch
    checked: list[Observed] = []
    try:
        for sequence in sequences:
            checked.append(observe(sequence))
    except InputError as error:
        raise InputError(f"{noun} {len(checked)}: {error}") from None
    if checked[0].features and are_numbered(checked[0].features):
        check_one_order(sequences)
    return Batch.of(checked)


def observe_all(
    symbols: tuple[Label, ...], given: Any, observe: Observer, features: tuple[Label, ...] = ()
) -> Batch:
    """Check several sequences, or one on its own, for an emitter of these symbols or features."""
    if features:
        sequences = sequences_of_features(given)
        if len(sequences) == 1:  # then a message need not name the sequence
            return Batch.of([observe(sequences[0])])
        return observe_each(symbols, sequences, observe)
    is_list = isinstance(given, list | tuple)
    if is_list and len(given) == 1 and type(given[0]) is np.ndarray:
        return Batch.of([observe(given[0])])  # a common case, made quick
    if splitting.is_one_sequence(given):
        return Batch.of([observe(given)])
    items = splitting.outer_items(given, are_numbers=not symbols)
    if any(_is_sequence(item, symbols) for item in items):
        return observe_each(symbols, items, observe)
    if is_list and len(items) > 1 and all(isinstance(x, str) and len(x) == 1 for x in items):
        raise splitting.ambiguity_error(items, "one symbol")  # such as ["a", "b"]
    return Batch.of([observe(items)])


def _is_sequence(item: object, symbols: tuple[Label, ...]) -> bool:
    """Whether an item of a list is a whole sequence, as opposed to one observation."""
    if not isinstance(item, str):
        return splitting.is_nested(item)
    if symbols:
        return alphabet_of(symbols).holds_several(item)
    return " " in item.strip()


def _observe_joined(symbols: tuple[Label, ...], sequences: Any, observe: Observer) -> Batch | None:
    """Check the sequences as one, which is much quicker. Gives None if that cannot be done.

    Whatever is wrong here is met again when they are checked one by one, and is named then.
    """
    try:
        joined = _joined(symbols, sequences)
        if joined is None:
            return None
        observed = observe(joined)
        bounds = _bounds(sequences)
    except (TypeError, ValueError):
        return None
    # A string with separators has fewer observations than characters, which spoils the bounds.
    has_right_bounds = len(observed) == bounds[-1]
    if has_right_bounds and (bounds[1:] > bounds[:-1]).all():  # and no sequence is empty
        return Batch(observed, bounds)
    return None


def _joined(symbols: tuple[Label, ...], sequences: Any) -> Any:
    """The sequences as one, if they are all written in one way that joining cannot change."""
    if isinstance(sequences, np.ndarray):
        return sequences.reshape(-1)
    types = set(map(type, sequences))
    if types <= {list, tuple}:
        return list(itertools.chain.from_iterable(sequences))
    if types == {np.ndarray}:
        return np.concatenate(sequences, casting="no")
    if types == {str} and symbols and alphabet_of(symbols).is_of_letters:
        return "".join(sequences)
    if types == {Observed}:
        have_same_states = len({o.states for o in sequences if o.states}) < 2
        have_these_symbols = all(o.symbols is symbols or o.symbols == symbols for o in sequences)
        are_plain = all(o.index is None and not o.features for o in sequences)
        if have_same_states and have_these_symbols and are_plain:
            return Batch.of(sequences).observed
    return None


def _bounds(sequences: Any) -> Array:
    """Where each sequence starts when they are joined, and then the total length."""
    if isinstance(sequences, np.ndarray):
        return np.asarray(np.arange(len(sequences) + 1) * sequences.shape[1], np.int64)
    bounds = np.zeros(len(sequences) + 1, np.int64)
    np.fromiter(map(len, sequences), np.int64, len(sequences)).cumsum(out=bounds[1:])
    return bounds
