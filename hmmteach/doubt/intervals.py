"""What the refits say of each parameter, and where they can say nothing.

An estimate of 0 never gives its event in simulated data, so every refit gives 0 again. That looks
like certainty, and it is not. This file finds such cases from the expected counts of the real data.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Counts, Emitter, ratios, with_silent_states
from hmmteach.core.chain import OUTSIDE
from hmmteach.core.long_run import closed_classes
from hmmteach.doubt.matching import zeros_were_given
from hmmteach.doubt.mixtures import single_features
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.long_run import stationary
from hmmteach.training.result import Training

NEVER = 0.5  # an expected count below this says that the data do not show the event


@dataclass(frozen=True, eq=False)
class Parameter:
    """A table or a parameter of the fitted model. Each array has its shape.

    Attributes
    ----------
    estimate : its fitted values.
    is_free : False for an entry that was not estimated, since it was fixed or given as 0.
    is_unmeasured : True for an entry of which the refits say nothing.
    is_probability : whether its entries lie from 0 to 1.
    trials : for probabilities that are shares of counts, the expected total of each row.
    symbols : for a table of emissions, those of its columns.
    """

    estimate: Array
    is_free: Array
    is_unmeasured: Array
    is_probability: bool = False
    trials: Array | None = None
    symbols: tuple[Label, ...] = ()

    @property
    def is_on_boundary(self) -> Array:
        """For each entry, is it a probability whose event happens never, or always, in the data?"""
        if self.trials is None:
            return np.zeros(self.estimate.shape, bool)
        rarer = np.minimum(self.estimate, 1 - self.estimate) * self.trials
        return np.asarray(self.is_free & ~self.is_unmeasured & (rarer < NEVER))

    def interval(self, values: Array, level: float) -> tuple[Array, Array]:
        """The percentile interval of each entry, from its values [refit, …] in the refits."""
        tail = (1 - level) / 2
        # Of B values in order, number (B + 1) · p has the share p of the distribution below it.
        low, high = np.quantile(values, [tail, 1 - tail], axis=0, method="weibull")
        if self.trials is not None:
            # Hiding the states cannot make a probability surer than seeing them would.
            seen_low, seen_high = _wilson(self.estimate, self.trials, tail)
            low, high = np.minimum(low, seen_low), np.maximum(high, seen_high)
        lowest, highest = (0, 1) if self.is_probability else (np.nan, np.nan)
        is_unknown = self.is_unmeasured | np.isnan(low)  # a refit's "stationary" may be NaN
        low, high = np.where(is_unknown, lowest, low), np.where(is_unknown, highest, high)
        low, high = np.where(self.is_free, (low, high), self.estimate)
        return low, high


def _wilson(p: Array, trials: Array, tail: float) -> tuple[Array, Array]:
    """Wilson's interval for a share p of so many trials. It is wider than a point at 0 and 1."""
    z = -NormalDist().inv_cdf(tail)
    p = p.clip(0, 1)
    middle = (trials * p + z**2 / 2) / (trials + z**2)
    reach = z * np.sqrt(trials * p * (1 - p) + z**2 / 4) / (trials + z**2)
    return np.clip(middle - reach, 0, p), np.clip(middle + reach, p, 1)


def value_in(model: HMM, name: str) -> Array:
    """A model's table or parameter. "stationary" is NaN if the model does not have just one."""
    if name != "stationary":
        return (model.emitter.named_parameters | model.chain.tables)[name]
    try:
        return np.array(stationary(model))
    except InputError:
        return np.full(model.J, np.nan)


def parameters_of(fit: Training) -> dict[str, Parameter]:
    """All that has an interval, by name: the emission's parameters first."""
    model, rules = fit.model, fit.rules
    counts, _ = fast.expectation(model, fit.data)
    totals = {
        name: np.asarray(ratio.denominator, float)
        for name, ratio in ratios(model, with_silent_states(model, counts), rules).items()
    }
    parameters = _of_emission(fit)
    for name, is_free in _free_moves(fit).items():
        says_nothing = name == "initial" and len(fit.data) == 1  # one start shows no distribution
        is_unmeasured = np.full(is_free.shape, says_nothing)
        estimate = value_in(model, name)
        parameters[name] = Parameter(estimate, is_free, is_unmeasured, True, totals.get(name))
    if not np.isnan(value_in(model, "stationary")).any():
        parameters["stationary"] = _of_stationary(model, counts, parameters["transition"])
        if rules.stationary:
            parameters["initial"] = parameters["stationary"]
    return parameters


def _free_moves(fit: Training) -> dict[str, Array]:
    """For A, π and any end, the entries that were estimated."""
    chain = fit.model.chain
    is_free = ~fit.rules.fixed_moves(chain)
    is_free[OUTSIDE, OUTSIDE] = False
    if chain.end is None:
        is_free[:, OUTSIDE] = False
    is_free = _without_given_zeros(is_free, chain.moves, fit)
    tables = {"transition": is_free[:-1, :-1], "initial": is_free[OUTSIDE, :-1]}
    if chain.end is not None:
        tables["end"] = is_free[:-1, OUTSIDE]
    return tables


def _without_given_zeros(is_free: Array, table: Array, fit: Training) -> Array:
    """A 0 that was given is not estimated. Nor is a row's only free entry, since it sums to 1."""
    if zeros_were_given(fit):
        is_free = is_free & (table != 0)
    return np.asarray(is_free & (is_free.sum(axis=1, keepdims=True) > 1))


def _of_stationary(model: HMM, counts: Counts, transition: Parameter) -> Parameter:
    """If the data never show a way back to some state, its long-run share could be anything."""
    is_shown = counts.transition >= NEVER
    all_lead_to_all = closed_classes(is_shown) == [tuple(range(model.J))]
    is_free = np.full(model.J, transition.is_free.any())
    is_unmeasured = np.full(model.J, not all_lead_to_all)
    return Parameter(value_in(model, "stationary"), is_free, is_unmeasured, True)


def _of_emission(fit: Training) -> dict[str, Parameter]:
    """The emitter's named parameters."""
    emitter = fit.model.emitter
    parameters = {}
    for name, estimate in emitter.named_parameters.items():
        is_free = np.full(estimate.shape, "emission" not in fit.rules.fixed)
        parameters[name] = Parameter(estimate, is_free, np.zeros(estimate.shape, bool))

    gamma = fast.posteriors(fit.model, fit.data)
    for f, (one, observed) in enumerate(single_features(emitter, fit.data.observed)):
        visits = gamma[~observed.missing].sum(axis=0)
        says_nothing = _are_unmeasured(one, observed, visits)
        for name in one.named_parameters:
            # A feature's parameter has an array of its own, or else a column of a shared one.
            own_name = f"{name} {emitter.features[f]}" if emitter.features else name
            if own_name in parameters:
                parameters[own_name].is_unmeasured[says_nothing] = True
            elif name in parameters:
                parameters[name].is_unmeasured[says_nothing, f] = True
            if one.symbols:
                table = parameters[own_name]
                parameters[own_name] = replace(
                    table,
                    is_free=_without_given_zeros(table.is_free, table.estimate, fit),
                    is_probability=True,
                    trials=visits[:, np.newaxis],
                    symbols=one.symbols,
                )
    return parameters


def _are_unmeasured(emitter: Emitter, observed: Observed, visits: Array) -> Array:
    """The states that emit nothing, or always the same count, as a Poisson with rate 0 does."""
    if emitter.symbols or not emitter.discrete:
        return np.asarray(visits < NEVER)
    logs = emitter.log_table(observed.values[~observed.missing])
    likeliest = np.exp(logs).max(axis=0, initial=0)
    return np.asarray(visits * (1 - likeliest) < NEVER)
