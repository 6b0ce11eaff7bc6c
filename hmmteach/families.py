"""Emissions that are numbers: Poisson for counts, Gaussian for measurements, or your own."""

import math
import reprlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hmmteach.errors import InputAttributeError, InputError
from hmmteach.inputs.labelled import in_order, labels_along
from hmmteach.inputs.numbers import Array, exact, read_only

# On repeated values the likelihood grows for ever as an sd shrinks, so an sd stops at this share
# of the spread of the data's values.
SMALLEST_SD = 1e-6

_AT_ONCE = 2**12  # observations: so many stay in the processor's cache


@dataclass(frozen=True)
class Weighted:
    """What a family is fitted to: numbers x[m], and the weight gamma[m, j] of each in state j."""

    x: Array
    gamma: Array

    def __add__(self, other: "Weighted") -> "Weighted":
        return Weighted(np.append(self.x, other.x), np.vstack([self.gamma, other.gamma]))


class Family(ABC):
    """A distribution of numbers for each state. Each parameter holds one value per state.

    A subclass gives `log_density` and `fit`. In both, x is a column with no missing values.
    """

    discrete: ClassVar[bool] = False  # of counts 0, 1, 2, …, so that b is a probability

    _labels: Sequence[Any] = ()  # of the states, if the parameters were given by label
    _is_relative = False

    def __init__(self, *unnamed: Any, **parameters: Any) -> None:
        if unnamed:
            name = type(self).__name__
            raise InputError(
                f"Name each parameter, as in {name}(rates={reprlib.repr(unnamed[0])})."
            )
        vars(self).update(parameters)
        self.parameters  # noqa: B018 (checks them now)

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        """A family with these attributes, whatever its constructor takes."""
        new = object.__new__(cls)
        Family.__init__(new, **parameters)
        return new

    @cached_property
    def parameters(self) -> dict[str, Array]:
        """The attributes, as arrays. So a subclass may also set them in its own constructor."""
        given = dict(vars(self))
        named = (labels_along(row) for row in given.values() if type(row) is not np.ndarray)
        if labels := next(filter(None, named), None):
            given = {name: in_order(name, values, labels) for name, values in given.items()}
            vars(self)["_labels"] = labels
        vars(self).update(checked := _checked(type(self).__name__, given))
        return checked

    def for_states(self, states: Sequence[Any]) -> Self:
        """With parameters that were given by label put in this order."""
        if len(self) != len(states):
            raise InputError(f"{self!r} has {len(self)} states, but the model has {len(states)}.")
        if not self._labels:
            return self
        places = {label: j for j, label in enumerate(self._labels)}
        return self[np.array(in_order(type(self).__name__, places, states))]

    def relative(self) -> Self:
        """The same, but `log_table` divides the densities of each value by the largest of them."""
        vars(new := self[:])["_is_relative"] = True
        return new

    @abstractmethod
    def log_density(self, x: Array) -> Array:
        """ln b_j(x_m) as [m, j]."""

    @abstractmethod
    def fit(self, x: Array, gamma: Array) -> Self:
        """The parameters that maximise Σ_m gamma[m, j] · ln b_j(x_m), for each state j."""

    def log_table(self, values: Array) -> Array:
        """`log_density` of any values: every state explains a missing one, with b = 1."""
        missing = np.isnan(values)
        x = values[~missing] if np.count_nonzero(missing) else values
        with np.errstate(all="ignore"):
            given = np.asarray(self.log_density(x[:, np.newaxis]), float)
        if given.shape != (shape := (len(x), len(self))) or not given.max(initial=0) < np.inf:
            fault = "NaN or +∞" if given.shape == shape else f"the shape {given.shape}, not {shape}"
            raise InputError(
                f"{type(self).__name__}.log_density gave {fault}. It must give ln b_j(x), with a "
                "row for each x and a column for each state, and −∞ where x cannot occur."
            )
        if self._is_relative:
            given = given - given.max(axis=1, keepdims=True, initial=-sys.float_info.max)
        if x is values:
            return given
        logs = np.zeros((len(self), len(values))).T
        logs[~missing] = given
        return logs

    def fitted(self, x: Array, gamma: Array) -> Self:
        """`fit` to a flat array, with its result checked."""
        name = type(self).__name__
        own = object.__new__(type(self))  # a copy, which `fit` is free to change
        vars(own).update({key: row.copy() for key, row in vars(self).get("parameters", {}).items()})
        new: Any = own.fit(x[:, np.newaxis], gamma)
        if new is None or new is own:
            new = self.of({key: value for key, value in vars(own).items() if key != "parameters"})
        if not isinstance(new, Family) or len(new) != gamma.shape[1]:
            raise InputError(f"{name}.fit must return a {name} with a value for each state.")
        return new if isinstance(new, type(self)) else self.of(new.parameters)

    def refitted(self, data: Weighted) -> Self:
        """`fit` for the states that have weight. The others keep their parameters."""
        for rows in (data.gamma[:50], data.gamma):  # the first few usually settle it
            if all((used := np.ones(len(rows)).dot(rows) > sys.float_info.min).flat):
                return self.fitted(data.x, data.gamma)
        parameters = {name: values.copy() for name, values in self.parameters.items()}
        if used.any():
            fitted = self[used].fitted(data.x, data.gamma[:, used])
            for name, values in parameters.items():
                values[used] = fitted.parameters[name]
        return self.of(parameters)

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """A number from each of these states: by default, read off the density on a fine grid."""
        positive = np.geomspace(1e-12, 1e12, 200_001)
        unit = 1 / (1 + positive[::-1])
        grids = [np.append(-positive[::-1], positive), positive, unit, np.arange(100_001.0)]
        # A formula does not say where it holds, so take the range on which it sums to 1.
        for edges in grids[-1:] if self.discrete else grids:
            are_counts = edges is grids[-1]
            x = edges[:-1] if are_counts else (edges[:-1] + edges[1:]) / 2
            with np.errstate(all="ignore"):
                masses = np.exp(self.log_density(x[:, np.newaxis])).T * np.diff(edges)
                totals = np.nan_to_num(masses).cumsum(axis=1)
            if np.allclose(totals[:, -1], 1, atol=1e-3):
                drawn = rng.random(len(states))
                for j, total in enumerate(totals):
                    own = states == j
                    drawn[own] = np.interp(drawn[own] * total[-1], np.append(0, total), edges)
                return np.floor(drawn).astype(int) if are_counts else drawn
        raise InputError(
            f"{self!r} does not sum to 1 on a grid, so it cannot be sampled. Check its "
            "log_density, or give it a method draw(rng, states)."
        )

    @property
    def identity(self) -> tuple[object, ...]:
        """What equal families share, even those to which a dataclass has given another `==`."""
        return type(self), *((name, *values.tolist()) for name, values in self.parameters.items())

    def __setattr__(self, name: str, value: object) -> None:
        if "parameters" in vars(self):
            raise InputAttributeError(f"A {type(self).__name__} cannot be changed: make a new one.")
        vars(self)[name] = value

    def __getitem__(self, states: Array | slice) -> Self:
        return self.of({name: values[states] for name, values in self.parameters.items()})

    def __len__(self) -> int:
        return len(next(iter(self.parameters.values())))

    def __repr__(self) -> str:
        listed = (f"{name}={values.tolist()}" for name, values in self.parameters.items())
        return f"{type(self).__name__}({', '.join(listed)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and other.identity == self.identity

    def __hash__(self) -> int:
        return hash(self.identity)


class Poisson(Family):
    """b_j(x) = rate_j^x · e^(−rate_j) / x!, for the counts x = 0, 1, 2, …"""

    discrete = True
    rates: Array

    def __init__(self, rates: Any) -> None:
        super().__init__(rates=rates)
        if min(self.rates.tolist()) < 0:
            raise InputError(f"Poisson's rates hold {self.rates.min():g}; a rate is 0 or more.")

    def log_density(self, x: Array) -> Array:
        powers = np.zeros((len(self), len(x)))  # as [j, m], since long rows are quicker
        rates, counts = self.rates[:, np.newaxis], x[:, 0]
        with np.errstate(divide="ignore"):
            np.multiply(np.log(rates), counts, out=powers, where=counts > 0)  # 0⁰ is 1
            powers -= np.fromiter(map(math.lgamma, (counts + 1).tolist()), float, len(x))
            powers -= rates
            # Those terms cancel, and for a large count few digits are left: use Stirling's series.
            if np.count_nonzero(large := counts > 10_000):
                k = counts[large]
                logs = np.where(rates > k / 2, np.log1p((rates - k) / k), np.log(rates / k))
                powers[:, large] = k * logs - (rates - k) - np.log(2 * np.pi * k) / 2 - 1 / (12 * k)
        return powers.T

    def fit(self, x: Array, gamma: Array) -> Self:
        return type(self)(rates=x[:, 0] @ gamma / gamma.sum(axis=0))

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        if self.rates.max() > 1e18:
            raise InputError("A rate over 10¹⁸ is too large to draw counts from.")
        return rng.poisson(self.rates[states])


class Gaussian(Family):
    """b_j(x) = exp(−z²/2) / (sd_j · √(2π)), where z = (x − mean_j) / sd_j. It is a density."""

    means: Array
    sds: Array

    def __init__(self, means: Any, sds: Any) -> None:
        super().__init__(means=means, sds=sds)
        if min(self.sds.tolist()) <= 0:
            raise InputError(f"Gaussian's sds hold {self.sds.min():g}; an sd is more than 0.")

    def parabolas(self) -> Array:
        """The rows c, s and h, such that ln b_j(x) = h_j − (s_j · (x − c_j))²."""
        heights = -np.log(self.sds * math.sqrt(2 * math.pi))
        return np.array([self.means, math.sqrt(0.5) / self.sds, heights])

    def log_density(self, x: Array) -> Array:
        centres, scales, heights = self.parabolas()[..., np.newaxis]
        return np.asarray(heights - ((x.T - centres) * scales) ** 2).T  # long rows are quicker

    def fit(self, x: Array, gamma: Array) -> Self:
        x = x[:, 0]
        shifts, squares = _moments(x, gamma)
        means, sds = x[0] + shifts, np.sqrt(abs(squares - shifts**2))
        # That subtraction leaves a narrow state few digits, so its sums are taken again.
        if len(narrow := (sds <= 1e-3 * math.sqrt(squares.max()) + 1e-140).nonzero()[0]):
            for j in narrow:
                weights, origin = gamma[:, j] / gamma[:, j].sum(), x[gamma[:, j].argmax()]
                means[j] = origin + (x - origin) @ weights
                sds[j] = np.hypot.reduce((x - means[j]) * np.sqrt(weights), initial=0)
            sds = np.maximum(sds, smallest_sd(x))
        return type(self)(means=means, sds=sds)

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        return rng.normal(self.means[states], self.sds[states])


def _moments(x: Array, gamma: Array) -> Array:
    """Each state's mean of d and of d², for d = x − x[0]: a large offset would cost digits."""
    ones, sums = np.ones(min(len(x), _AT_ONCE)), np.zeros((3, gamma.shape[1]))
    for m in range(0, len(x), _AT_ONCE):
        d, weights = x[m : m + _AT_ONCE] - x[0], gamma[m : m + _AT_ONCE]
        sums += [row.dot(weights) for row in (ones[: len(d)], d, d * d)]
    return np.asarray(sums[1:] / sums[0])


def smallest_sd(x: Array) -> float:
    """The spread is that of the middle half of the different values, which no outlier widens."""
    values = np.unique(x)
    quarter = (len(values) - 1) // 4
    return SMALLEST_SD * float(values[-1 - quarter] - values[quarter] or abs(values[0]) or 1)


def family_named(name: str) -> type[Family]:
    """Poisson, Gaussian, or the newest family of that name that the user has defined."""
    known, pending = dict[str, type[Family]](), Family.__subclasses__()
    for family in pending:
        known[family.__name__.lower()] = family
        pending += family.__subclasses__()
    known.setdefault("normal", Gaussian)
    if (key := str(name).strip().lower()) not in known:
        raise InputError(
            f"There is no family {name!r}: choose from {', '.join(known)}, or define your own."
        )
    return known[key]


def _checked(family: str, given: dict[str, Any]) -> dict[str, Array]:
    """Each parameter of a family, as finite floats, one for each state."""
    parameters = {}
    for name, values in given.items():
        try:
            floats = getattr(values, "dtype", None) == np.float64
            numbers = values if floats else [exact(x, arithmetic=False) for x in values]
            parameters[name] = np.array(numbers, float)
        except (TypeError, ValueError, OverflowError):
            parameters[name] = np.empty(0)
        if isinstance(values, str | dict | set) or not _is_row(read_only(parameters[name])):
            raise InputError(
                f"{family}'s {name} must be a list of numbers, one per state, "
                f"not {reprlib.repr(values)}."
                + " A constant belongs in the class."
                * (family not in ("Poisson", "Gaussian"))
            )
    if len({len(values) for values in parameters.values()}) != 1:
        found = " and ".join(f"{len(values)} {name}" for name, values in parameters.items())
        raise InputError(f"{family} has {found or 'no parameters'}: give one of each per state.")
    return parameters


def _is_row(values: Array) -> bool:
    return values.ndim == 1 and values.size > 0 and all(map(math.isfinite, values.tolist()))
