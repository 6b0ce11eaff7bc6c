"""`Family`: an emitter of numbers, made out of a log density and a weighted fit."""

import reprlib
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hmmteach.core import LOGS, Likelihoods, Probabilities
from hmmteach.errors import InputAttributeError, InputError
from hmmteach.families.distribution import Distribution, Weighted
from hmmteach.families.grid import Grid, OnGrids, whole_grid
from hmmteach.families.parameters import checked_parameters, state_labels_in
from hmmteach.families.tails import Tails
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.labelled import in_order
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed, observe


class Family(Distribution):
    """The base of a distribution of your own, to use as a model's emission.

    A subclass gives two methods, `log_density` and `fit`. In both, x is a column with no missing
    values. Its attributes are its parameters, with one value for each state, however its
    constructor sets them. A constant belongs in the class, as `discrete = True` does in a family of
    counts. Sampling reads the density off a fine grid, unless the subclass also gives `draw`.

    Parameters
    ----------
    *unnamed
        These are refused, since each parameter needs its name.
    **parameters : lists of numbers
        One value for each state, in order or as a dict by the states' labels.

    Examples
    --------
    >>> import numpy as np
    >>> import hmmteach as ht
    >>> class Exponential(ht.Family):
    ...     def log_density(self, x):  # a row for each x, a column for each state
    ...         return np.log(self.rates) - self.rates * x
    ...
    ...     def fit(self, x, gamma):  # gamma[m, j] is the weight of x[m] in state j
    ...         return Exponential(rates=gamma.sum(axis=0) / (gamma * x).sum(axis=0))
    >>> waits = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], Exponential(rates=[0.2, 5]))
    >>> ht.viterbi(waits, [6.0, 9.5, 0.1, 0.2]).path.tolist()
    [0, 0, 1, 1]
    """

    discrete: ClassVar[bool] = False  # of counts 0, 1, 2, …, so that b is a probability
    _is_finished = False  # once its parameters have been checked, it cannot be changed

    def __init__(self, *unnamed: Any, **parameters: Any) -> None:
        if unnamed:
            raise InputError(
                f"Name each parameter, as in {self.title}(rates={reprlib.repr(unnamed[0])})."
            )
        self._set(parameters)
        _ = self.parameters  # which checks them now

    # What a subclass gives

    @abstractmethod
    def log_density(self, x: Array) -> Array:
        """ln b_j(x_m) as [m, j]."""

    @abstractmethod
    def fit(self, x: Array, gamma: Array) -> Self:
        """The parameters that maximise Σ_m gamma[m, j] · ln b_j(x_m), for each state j."""

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """A number from each of these states: by default, read off the density on a fine grid."""
        grids = self._grids()
        drawn = rng.random(len(states))
        for j, grid in enumerate(grids):
            drawn[states == j] = grid.drawn(drawn[states == j])
        return drawn.astype(int) if all(grid.discrete for grid in grids) else drawn

    def tails(self, largest: float = 0) -> Tails:
        """Each state's tails and mean, for counts up to `largest` at least, from the same grid."""
        return OnGrids(self._grids(largest))

    def _grids(self, largest: float = 0) -> list[Grid]:
        grids = []
        for j in range(len(self)):
            grid = whole_grid(self[j : j + 1].log_density, self.discrete, largest)
            if grid is None:
                raise InputError(
                    f"{self!r} does not sum to 1 on a grid. Check its log_density, which must be "
                    "−∞ where x cannot occur. The grid reaches ±10³⁰, or 10¹⁵ for counts. For "
                    "sampling alone, a method draw(rng, states) is enough."
                )
            grids.append(grid)
        return grids

    # Its parameters are its attributes

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        """A family with these attributes, whatever its constructor takes."""
        family = cls.__new__(cls)
        Family.__init__(family, **parameters)
        return family

    @classmethod
    def blank(cls) -> Self:
        """A family with no parameters yet, which can `observe` data and make a `first_guess`."""
        if cls.__abstractmethods__:
            raise InputError(f"{cls.__name__} needs both methods: log_density and fit.")
        return cls.__new__(cls)

    @cached_property
    def parameters(self) -> dict[str, Array]:
        """The attributes by name, as arrays. They are checked when they are first asked for."""
        given = self._attributes()
        labels = state_labels_in(given)
        if labels:
            given = {name: in_order(name, values, labels) for name, values in given.items()}
        parameters = checked_parameters(self.title, given)
        self._set({**parameters, "_labels": labels, "_is_finished": True})
        return parameters

    def _attributes(self) -> dict[str, Any]:
        """Whatever has been set on it, less what this class keeps there for itself."""
        own = ("parameters", "_labels", "_is_finished")
        return {name: value for name, value in vars(self).items() if name not in own}

    def __setattr__(self, name: str, value: object) -> None:
        if self._is_finished:
            raise InputAttributeError(f"A {self.title} cannot be changed: make a new one.")
        self._set({name: value})

    def __getitem__(self, states: Array | slice) -> Self:
        return self.of({name: values[states] for name, values in self.parameters.items()})

    def __len__(self) -> int:
        return len(next(iter(self.parameters.values())))

    def __repr__(self) -> str:
        listed = (f"{name}={values.tolist()}" for name, values in self.parameters.items())
        return f"{self.title}({', '.join(listed)})"

    # The rest makes it an `Emitter`, which says what each method is for.

    def observe(self, observations: Observations) -> Observed:
        """They must be numbers, and counts if it is discrete."""
        return observe(self.symbols, observations, counts=self.discrete)

    def b(self, observed: Observed) -> Likelihoods:
        """b_j(o_n) is worked out, and for counts only once for each different one."""
        if self.discrete:
            values, rows = observed.distinct
        else:
            values, rows = observed.values, np.arange(len(observed))
        return Likelihoods(Probabilities(self.log_table(values), LOGS), rows)

    def log_table(self, values: Array) -> Array:
        """`log_density` of any values: every state explains a missing one, with b = 1."""
        missing = np.isnan(values)
        if not np.count_nonzero(missing):
            return self._checked_log_density(values)
        logs = np.zeros((len(values), len(self)), order="F")  # long columns are quicker
        logs[~missing] = self._checked_log_density(values[~missing])
        return logs

    def _checked_log_density(self, x: Array) -> Array:
        with np.errstate(all="ignore"):
            logs = np.asarray(self.log_density(x[:, np.newaxis]), float)
        shape = (len(x), len(self))
        if logs.shape != shape:
            fault = f"the shape {logs.shape}, not {shape}"
        elif not logs.max(initial=0) < np.inf:  # NaN fails every comparison
            fault = "NaN or +∞"
        else:
            return logs
        raise InputError(
            f"{self.title}.log_density gave {fault}. It must give ln b_j(x), with a "
            "row for each x and a column for each state, and −∞ where x cannot occur."
        )

    def count(self, values: Array, gamma: Array) -> Weighted:
        """The observations themselves, each with its weights. A missing one is left out."""
        gamma = gamma.astype(float, copy=False)
        missing = np.isnan(values)
        if not np.count_nonzero(missing):
            return Weighted(values, gamma)
        return Weighted(values[~missing], gamma[~missing])

    def refitted(self, counts: Weighted) -> Self:
        """`fit` for the states that have weight. The others keep their parameters."""
        if all(_have_weight(counts.gamma[:50]).tolist()):  # the first few rows usually settle it
            return self._checked_fit(counts.x, counts.gamma)
        used = _have_weight(counts.gamma)
        if used.all():
            return self._checked_fit(counts.x, counts.gamma)
        parameters = {name: values.copy() for name, values in self.parameters.items()}
        if used.any():
            fitted = self[used]._checked_fit(counts.x, counts.gamma[:, used])
            for name, values in parameters.items():
                values[used] = fitted.parameters[name]
        return self.of(parameters)

    def _checked_fit(self, x: Array, gamma: Array) -> Self:
        """A user's `fit` may return a new family, or change its own attributes."""
        changeable = self.blank()
        changeable._set({name: values.copy() for name, values in self._attributes().items()})
        new: Any = changeable.fit(x[:, np.newaxis], gamma)
        if new is None or new is changeable:
            new = self.of(changeable._attributes())
        if not isinstance(new, Family) or len(new) != gamma.shape[1]:
            name = self.title
            raise InputError(f"{name}.fit must return a {name} with a value for each state.")
        return new if isinstance(new, type(self)) else self.of(new.parameters)

    @property
    def column_names(self) -> tuple[Label, ...]:
        """The names of its parameters."""
        return tuple(self.parameters)

    @property
    def column_headings(self) -> tuple[Label, ...]:
        """The same in the singular."""
        return tuple(name.removesuffix("s") for name in self.parameters)

    @property
    def matrix(self) -> Array:
        """Its parameters side by side."""
        return np.column_stack(list(self.parameters.values()))

    def with_matrix(self, matrix: Array) -> Self:
        """The columns must be finite numbers."""
        return self.of(dict(zip(self.parameters, matrix.T, strict=True)))

    @property
    def named_parameters(self) -> dict[str, Array]:
        """Its `parameters`."""
        return self.parameters

    @property
    def as_written(self) -> dict[str, Any]:
        """Its name under "family", and then its parameters."""
        return {"family": self.title.lower(), **self.parameters}

    def sample(self, states: Iterable[int], uniform: Callable[[], float]) -> list[Any]:
        """A number from each state."""
        return list(self._drawn(states, uniform).tolist())

    @property
    def free_parameters(self) -> int:
        """Every parameter of every state."""
        return len(self.parameters) * len(self)

    @property
    def sizes(self) -> Array:
        """Its first parameter."""
        return self.matrix[:, 0]

    def first_guess(self, values: Array, gamma: Array, rng: np.random.Generator) -> Self:
        """Its `fit`. Any parameters that it has are repeated, to give one for each state."""
        if self._attributes():
            start = self[np.arange(gamma.shape[1]) % len(self)]
            return start._checked_fit(values, gamma)
        try:
            return self._checked_fit(values, gamma)
        except AttributeError as error:
            advice = f"If its fit reads them, pass {self.title}(…) with values."
            raise InputError(f"{error}. {advice}") from None


def _have_weight(gamma: Array) -> Array:
    """For each state, is the sum of its weights more than 0?"""
    sums = np.ones(len(gamma)).dot(gamma)  # quicker than sum(axis=0)
    return np.asarray(sums > sys.float_info.min)
