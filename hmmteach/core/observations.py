"""Observations, checked against the model's alphabet."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from hmmteach.core.encoding import MISSING, encode, spellings_of
from hmmteach.core.errors import InputError
from hmmteach.core.numbers import Array
from hmmteach.core.validation import Label


@dataclass(frozen=True, eq=False)
class Observed:
    """A checked sequence. `codes[n]` is the index of o_n in `symbols`, or K if o_n is missing."""

    symbols: tuple[Label, ...]
    codes: Array

    @property
    def labels(self) -> list[Label]:
        alphabet = (*self.symbols, MISSING)
        return [alphabet[code] for code in self.codes.tolist()]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, part: slice) -> "Observed":
        return Observed(self.symbols, self.codes[part])


Observations: TypeAlias = str | Iterable[Label | None] | Observed


def observe(symbols: tuple[Label, ...], observations: Observations) -> Observed:
    """Check the observations against an alphabet. Symbols are labels, never indices."""
    if isinstance(observations, Observed):
        if observations.symbols == symbols and len(observations):
            return observations
        observations = observations.labels
    return Observed(symbols, encode(symbols, observations, "symbols"))


def state_indices(states: tuple[Label, ...], path: Iterable[Label]) -> Array:
    """The index of each state on a path, which is written in the same ways as observations."""
    return encode(states, path, "states")


def observe_all(symbols: tuple[Label, ...], sequences: Any) -> list[Observed]:
    """Check a list of sequences, or one sequence on its own."""
    if isinstance(sequences, str | Observed) or not isinstance(sequences, Iterable):
        return [observe(symbols, sequences)]
    array = sequences if isinstance(sequences, np.ndarray) else None
    if array is not None and array.dtype.kind in "iuf" and array.shape[1:] in ((), (1,)):
        return [observe(symbols, sequences)]
    items, known = list(sequences), spellings_of(symbols, "symbols")
    if not any(_is_sequence(item, known) for item in items):
        letters = all(isinstance(item, str) and len(item) == 1 for item in items)
        if letters and len(items) > 1 and isinstance(sequences, list | tuple):
            raise InputError(
                f"{reprlib.repr(items)} could be one sequence or {len(items)} sequences of one "
                "symbol. Put each sequence in a list of its own: [[…]] or [[…], […]]."
            )
        return [observe(symbols, items)]
    checked: list[Observed] = []
    try:
        for item in items:
            checked.append(observe(symbols, item))
    except InputError as error:
        raise InputError(f"Sequence {len(checked)}: {error}") from None
    return checked


def _is_sequence(item: object, known: dict[object, int]) -> bool:
    return item not in known if isinstance(item, str) else isinstance(item, Iterable | Observed)
