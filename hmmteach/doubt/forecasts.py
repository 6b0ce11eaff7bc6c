"""`forecast`: the distribution of a later observation."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Emitter, log_floats
from hmmteach.displayable import Displayable
from hmmteach.doubt.mixtures import (
    central_interval,
    check_level,
    has_numbers,
    mixed_tails,
    tails_of,
)
from hmmteach.errors import InputError
from hmmteach.families.tails import Tails
from hmmteach.fast.powers import lasting_power
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.arguments import check_counts, checked_model
from hmmteach.inputs.dates import check_oldest_first
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observations, Observed, observe

MAX_AHEAD = 10**18


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Displayable):
    """The distribution of the observation that comes `ahead` steps after the last one.

    Attributes
    ----------
    model : HMM
        The model, in floats.
    observed : Observed
        The checked observations.
    ahead : int
        How many steps after the last observation it is.
    states : array [j]
        The probability of each hidden state at that time.
    feature : label or None
        The one feature that it is about, if it came from `marginal`.
    """

    model: HMM
    observed: Observed
    ahead: int
    states: Array
    feature: Label | None = None

    def __repr__(self) -> str:
        steps = "1 step" if self.ahead == 1 else f"{self.ahead:,} steps"
        return f"<the forecast {steps} ahead: ask for .mean, .interval(0.95) or .probability(…)>"

    @cached_property
    def emitter(self) -> Emitter:
        """What emits the values that it is about."""
        if self.feature is None:
            return self.model.emitter
        return self.model.emitter.marginal(self.feature)

    @cached_property
    def tails(self) -> Tails:
        """Each state's tails and mean, for single values."""
        if self.emitter.features:
            raise InputError(
                "Choose one feature first, as in "
                f"forecast.marginal({self.emitter.features[0]!r}).probability(low, high)."
            )
        return tails_of(self.emitter)

    def marginal(self, feature: Label) -> "Forecast":
        """The forecast of one feature alone. It still uses the past of all the features.

        Parameters
        ----------
        feature : name or position
            One of `model.emitter.features`.
        """
        self.emitter.marginal(feature)  # which refuses a feature that it does not have
        names = self.emitter.features
        name = feature if feature in names else names[int(feature)]
        return Forecast(self.model, self.observed, self.ahead, self.states, name)

    @property
    def mean(self) -> Any:
        """Σ_j P(state j) · (the mean of state j). With several features, an array [feature]."""
        if self.emitter.features:
            return np.array([one.mean for one in self._marginals])
        is_possible = self.states > 0
        mean = float(self.states[is_possible] @ self.tails.means[is_possible])
        if math.isnan(mean):
            raise InputError(
                f"The tails of {self.emitter!r} are too heavy for it to have a mean. "
                "Use .interval(level)."
            )
        return mean

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        """The range (low, high) in which the observation falls with this probability.

        Each tail outside it has the probability (1 − level) / 2. For counts, both ends belong to
        the range, and it may hold a little more than `level`. With several features, `low` and
        `high` are arrays [feature], and each range is for that feature alone.

        Parameters
        ----------
        level : float, default 0.95
            Between 0 and 1.
        """
        check_level(level)
        if self.emitter.features:
            lows, highs = np.array([one.interval(level) for one in self._marginals]).T
            return lows, highs
        [low], [high] = central_interval(self.tails, self._log_weights, float(level))
        if self.tails.discrete and low % 1 == high % 1 == 0:
            return int(low), int(high)
        return float(low), float(high)

    def probability(self, x: Any, high: Any = None) -> Any:
        """P(Y = x) for a count or a symbol; or with `high`, P(x ≤ Y ≤ high) for any numbers.

        Parameters
        ----------
        x : one observation, or a list of them
            A list gives an array. With several features, one observation is a tuple.
        high : number, optional
            The upper end of a range. Either end may be infinite.
        """
        if high is not None:
            return self._probability_between(_end_of_range(x), _end_of_range(high))
        if self.emitter.is_density:
            raise InputError(
                "A measurement has probability 0 of being exactly one value. Use .density(x), or "
                ".probability(low, high) for a range."
            )
        return self._mixed_b(x)

    def density(self, x: Any) -> Any:
        """The density of a measurement at x. It is not a probability, and it can exceed 1.

        Parameters
        ----------
        x : one observation, or a list of them
            A list gives an array. With several features, one observation is a tuple.
        """
        if not self.emitter.is_density:
            raise InputError("Counts and symbols have no density. Use .probability(x).")
        return self._mixed_b(x)

    def _mixed_b(self, x: Any) -> Any:
        """Σ_j P(state j) · b_j(x)."""
        dimensions_of_one = 1 if self.emitter.features else 0
        is_one = np.ndim(np.asarray(x, object)) <= dimensions_of_one
        asked = self.emitter.observe([x] if is_one else x)
        if asked.missing.any():
            raise InputError("Give a value to ask about, and not a missing one.")
        b = np.exp(self.emitter.log_table(asked.values)) @ self.states
        return float(b[0]) if is_one else b

    def _probability_between(self, low: float, high: float) -> float:
        if low > high:
            raise InputError(f"The range runs from {low:g} to {high:g}: give the low end first.")
        ends = np.array([math.nextafter(low, -math.inf), high])  # so that `low` itself is inside
        at_most, above = np.exp(mixed_tails(self.tails, self._log_weights, ends))
        if at_most[0] > 0.5:  # the smaller tails have more digits to subtract
            return float(above[0] - above[1])
        return float(at_most[1] - at_most[0])

    @property
    def _log_weights(self) -> Array:
        return log_floats(self.states[np.newaxis])

    @cached_property
    def _marginals(self) -> list["Forecast"]:
        marginals = [self.marginal(name) for name in self.emitter.features]
        for one in marginals:
            if not has_numbers(one.emitter):
                raise InputError(
                    f"The feature {one.feature!r} has labels, which have no mean or interval. "
                    "Ask for one feature at a time, with .marginal(feature)."
                )
        return marginals


def _end_of_range(given: Any) -> float:
    if isinstance(given, float) and math.isinf(given):
        return given
    end = observe((), [given]).values[0]
    if math.isnan(end):
        raise InputError("Each end of a range must be a number.")
    return float(end)


def forecast(model: HMM, observations: Observations, ahead: int = 1) -> Forecast:
    """The distribution of a later observation, given all the observations so far.

    P(Y_{N+ahead} = y | Y_0, …, Y_N) = Σ_j P(X_{N+ahead} = j | Y_0, …, Y_N) · b_j(y). If the model
    has end probabilities, it is also given that the sequence lasts that long. The model is taken
    as known: doubt about its parameters is not included.

    Parameters
    ----------
    model : HMM
        The model. The work is done in floats.
    observations : str, list or array
        One sequence, oldest first. Missing observations at its end count as steps that have passed.
    ahead : int, default 1
        How many steps after the last observation, from 1 to 10¹⁸.

    Returns
    -------
    Forecast
        `.mean` and `.interval(level)` for numbers; `.probability(x)` for a count or a symbol;
        `.density(x)` for a measurement; `.probability(low, high)` for a range; `.states`, the
        belief about the hidden state; and `.marginal(feature)`. It draws itself as a fan.

    Raises
    ------
    ImpossibleError
        If no path can emit the observations.

    Examples
    --------
    >>> import hmmteach as ht
    >>> later = ht.forecast(ht.examples.earthquakes, ht.examples.earthquakes_counts, ahead=3)
    >>> round(later.mean, 1), later.interval(0.9), round(later.probability(10), 3)
    (14.9, (5, 34), 0.095)
    """
    check_counts(1, ahead=ahead)
    if ahead > MAX_AHEAD:
        raise InputError("ahead can be at most 10¹⁸.")
    observed = checked_model(model).observe(observations)
    check_oldest_first(observed.index)
    floats = model.as_floats()
    [states] = states_ahead(floats, observed, [int(ahead)])
    return Forecast(floats, observed, int(ahead), read_only(states))


def states_ahead(model: HMM, observed: Observed, steps: Iterable[int]) -> Array:
    """The belief about the state at each of so many steps after the last, as [step, j]."""
    if model.end is not None:
        return np.array([fast.predicted(model, observed, k)[-1] for k in steps])
    now = fast.filtered(model, observed)[-1]
    moves = model.transition / model.transition.sum(axis=1, keepdims=True)  # if they are as typed
    return np.array([now @ lasting_power(moves, k) for k in steps])
