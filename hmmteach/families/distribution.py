"""`Distribution`: an emitter that a model takes in place of its table."""

import reprlib
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hmmteach.core import Emitter
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Alphabet
from hmmteach.inputs.labelled import in_order
from hmmteach.inputs.numbers import Array


@dataclass(frozen=True)
class Weighted:
    """A family's counts: numbers x[m], and the weight gamma[m, j] of each in state j."""

    x: Array
    gamma: Array

    def __add__(self, other: "Weighted") -> "Weighted":
        return Weighted(np.concatenate([self.x, other.x]), np.vstack([self.gamma, other.gamma]))

    def of_states(self, states: Any) -> "Weighted":
        """The counts of some of the states."""
        return Weighted(self.x, self.gamma[:, states])


class Distribution(Emitter):
    """What a `Family` of single numbers shares with the emitters of several features."""

    symbols = Alphabet()
    _labels: Sequence[Any] = ()  # of the states, if the parameters were given by label

    @abstractmethod
    def __len__(self) -> int:
        """The number of states."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """The values of an observation from each of these states."""

    def _set(self, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            object.__setattr__(self, name, value)  # a subclass may be a frozen dataclass

    def for_states(self, states: Sequence[Any]) -> Self:
        """The family for a model with these states: parameters given by label get their order."""
        if len(self) != len(states):
            raise InputError(
                f"{self!r} has {len(self)} states, but the model has {len(states)} that emit: "
                f"{reprlib.repr(list(states))}. Check the spelling of each label, and name any "
                "state that emits nothing in silent=[…]."
            )
        if not self._labels:
            return self
        places = {label: j for j, label in enumerate(self._labels)}
        return self[np.array(in_order(self.title, places, states))]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and other.identity == self.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @property
    def title(self) -> str:
        """The name of its class."""
        return type(self).__name__

    @property
    def as_given(self) -> Self:
        """The family itself."""
        return self

    def _drawn(self, states: Iterable[int], uniform: Callable[[], float]) -> Array:
        """Once all the states have arrived, one random number is the seed for `draw`."""
        path = np.array(list(states))
        rng = np.random.default_rng(int(uniform() * 2**53))  # all 53 bits of the float
        return self.draw(rng, path)

    def random_counts(self, rng: np.random.Generator) -> Weighted:
        """Twenty observations drawn from each state, with very uneven weights."""
        J = len(self)
        x = self.draw(rng, np.arange(20 * J) % J).astype(float)
        return Weighted(x, rng.exponential(size=(len(x), J)) ** 4)

    def gain(self, other: Self, counts: Weighted) -> float:
        """Each observation, by its weight γ, is one count."""
        used = counts.gamma >= sys.float_info.min
        log_ratios = other.log_table(counts.x)[used] - self.log_table(counts.x)[used]
        return float(log_ratios @ counts.gamma[used])
