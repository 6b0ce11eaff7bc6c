"""Has a state collapsed? Then its density is huge on a few values, and the likelihood is inflated.

A density has no upper limit, so the likelihood grows as a state narrows onto repeated values. It
may narrow as far as its family allows, or stop just short, on a few rounded or close values.
"""

import math

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Emitter
from hmmteach.families import MultivariateGaussian
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

FEW_VALUES = 4  # a state on fewer different values than this is suspect,
NARROWER = 10  # and has collapsed if its density is so many times that of the widest state

ADVICE = (
    "If one value is common, as 0 is in rainfall, group the values into a few labels such as "
    '"dry", "light" and "heavy", and fit those. If the values were rounded, fit them as whole '
    "counts or as labels; a list as emission= gives each column its own kind. If a value is a "
    "mistake, make it missing. Otherwise use fewer states."
)


def collapses(model: HMM, data: Batch) -> tuple[str, ...]:
    """A sentence for each collapse. There are none if the likelihood can be trusted."""
    emitter, observed = model.emitter, data.observed
    if not emitter.is_density:  # a probability is at most 1
        return ()
    at_the_floor = emitter.warnings(observed.values)
    if at_the_floor:
        return at_the_floor
    gamma = fast.posteriors(model, data)
    places = {}
    if isinstance(emitter, MultivariateGaussian):
        for j in _on_few_points(emitter, observed, gamma):
            places[j] = "a few observations"
    if emitter.features:
        for feature, column in zip(emitter.features, observed.values.T, strict=True):
            for j, value in _on_few_values(emitter.marginal(feature), column, gamma):
                places[j] = f"a few values of the feature {feature!r} near {value:g}"
    else:
        for j, value in _on_few_values(emitter, observed.values, gamma):
            places[j] = f"a few values near {value:g}"
    return tuple(
        f"State {model.states[j]!r} has collapsed onto {place}, so the likelihood is inflated."
        for j, place in places.items()
    )


def _on_few_values(emitter: Emitter, column: Array, gamma: Array) -> list[tuple[int, float]]:
    """Each state that is narrow and rests on a few values, with the commonest of them."""
    present = ~np.isnan(column)
    if emitter.discrete or not present.any():
        return []
    values, codes = np.unique(column[present], return_inverse=True)
    weights = np.array([np.bincount(codes, shares) for shares in gamma[present].T])  # [j, value]
    suspects = _rest_on_fewer(FEW_VALUES, weights)
    if not suspects:
        return []
    log_b = emitter.log_table(values)
    stands_out = _stands_out(log_b)
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    found = []
    for j in suspects:
        v = weights[j].argmax()
        # Rounded to its neighbours, this value would have a probability of more than 1.
        is_narrower_than_rounding = log_b[v, j] > -math.log(min(gaps[v], gaps[v + 1]))
        if stands_out[j] or is_narrower_than_rounding:
            found.append((j, float(values[v])))
    return found


def _on_few_points(emitter: Emitter, observed: Observed, gamma: Array) -> list[int]:
    """The same for a full covariance of F features.

    Any F points lie on a plane, and among many points, up to twice as many can lie near one.
    """
    present = ~observed.missing
    suspects = _rest_on_fewer(2 * (len(emitter.features) + 1), gamma[present].T)
    if not suspects:
        return []
    stands_out = _stands_out(emitter.log_table(observed.values[present]))
    return [j for j in suspects if stands_out[j]]


def _rest_on_fewer(count: int, weights: Array) -> list[int]:
    """The states whose weights[j, v] are less even than equal weights on so many values."""
    totals = weights.sum(axis=1)
    is_uneven = totals**2 < count * np.square(weights).sum(axis=1)
    is_used = totals > 0.5
    return list(np.flatnonzero(is_uneven & is_used).tolist())


def _stands_out(log_b: Array) -> Array:
    """For each state, is its highest density far above that of the widest state?"""
    peaks = log_b.max(axis=0)
    return np.asarray(peaks > peaks.min() + math.log(NARROWER))
