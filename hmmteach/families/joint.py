"""`Joint`: what the emitters of several features have in common."""

import reprlib
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from hmmteach.core import LOGS, Emitter, Likelihoods, Probabilities
from hmmteach.errors import InputAttributeError, InputError
from hmmteach.families.distribution import Distribution, Weighted
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.features import observe_features
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed

CELLS_AT_ONCE = 2**16  # so many floats stay in the processor's cache


class Joint(Distribution):
    """A joint distribution of several features, for each state. Its values are [m, feature].

    Any single value may be NaN. b_j(o_n) is then the density of those that are there.
    """

    discrete: ClassVar[bool] = False

    @abstractmethod
    def log_density(self, x: Array) -> Array:
        """ln b_j(x_m) as [m, j]."""

    @abstractmethod
    def _marginal(self, f: int) -> Emitter:
        """The emitter of the feature in this position."""

    @classmethod
    def _of(cls, **attributes: Any) -> Self:
        """One with these attributes, which are not checked: that would slow EM down."""
        new = cls.__new__(cls)
        new._set(attributes)
        return new

    def __setattr__(self, name: str, value: object) -> None:
        raise InputAttributeError(f"This {self.title} cannot be changed: make a new one.")

    def marginal(self, feature: Label) -> Emitter:
        """The emitter of one of its `features` alone, by name or else by position."""
        if feature in self.features:
            return self._marginal(self.features.index(feature))
        if isinstance(feature, int | np.integer) and 0 <= feature < len(self.features):
            return self._marginal(int(feature))
        raise InputError(f"{feature!r} is not one of the features {reprlib.repr(self.features)}.")

    @property
    def parameters(self) -> dict[str, Array]:
        """Its `named_parameters`, as a family of single values calls them."""
        return self.named_parameters

    @property
    def feature_symbols(self) -> tuple[tuple[Label, ...], ...]:
        """As `Observed` has them."""
        return ()

    @property
    def identity(self) -> Hashable:
        """The names of the features count too."""
        return super().identity, self.features

    def observe(self, observations: Observations) -> Observed:
        """They must have a column of numbers for each feature."""
        return observe_features(observations, self.features)

    def b(self, observed: Observed) -> Likelihoods:
        """b_j(o_n) is worked out for each n."""
        logs = self.log_table(observed.values)
        return Likelihoods(Probabilities(logs, LOGS), np.arange(len(observed)))

    def log_table(self, values: Array) -> Array:
        """Its `log_density`."""
        return self.log_density(values)

    def count(self, values: Array, gamma: Array) -> Weighted:
        """The observations themselves, each with its weights."""
        return Weighted(values, gamma.astype(float, copy=False))

    def sample(self, states: Iterable[int], uniform: Callable[[], float]) -> list[Any]:
        """A tuple of values from each state."""
        values = self._drawn(states, uniform)
        return Observed((), values, None, (), self.features, None, self.feature_symbols).labels

    def _pieces(self, count: int) -> Iterator[slice]:
        """Slices that cover so many observations, each with a small table [j, f, m]."""
        step = max(64, CELLS_AT_ONCE // (len(self) * len(self.features)))
        return (slice(m, m + step) for m in range(0, count, step))

    def _described(self, arguments: Mapping[str, Array]) -> str:
        """The call that makes it."""
        listed = [f"{name}={values.tolist()}" for name, values in arguments.items()]
        return f"{self.title}({', '.join(listed)}, features={list(self.features)})"
