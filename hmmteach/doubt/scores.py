"""The arithmetic of pseudo-residuals, for real sequences and for simulated ones."""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Emitter
from hmmteach.doubt.mixtures import has_numbers, mixed_tails, numbers_in, single_features, tails_of
from hmmteach.families.normal import normal_score
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

Kind: TypeAlias = Literal["ordinary", "forecast"]


class Scores(NamedTuple):
    """Pseudo-residuals, and the ends of each one's segment. A measurement's segment is a point."""

    values: Array
    low: Array
    high: Array


def scores_of(model: HMM, batch: Batch, kind: Kind) -> Scores:
    """The pseudo-residuals of sequences end to end, each as [n, feature]."""
    log_weights = fast.log_weights_without_own(model, batch, with_later=kind == "ordinary")
    features = single_features(model.emitter, batch.observed)
    columns = [_column(emitter, observed, log_weights) for emitter, observed in features]
    return Scores(*np.stack(columns, axis=-1))


def _column(emitter: Emitter, observed: Observed, log_weights: Array) -> Array:
    """The values, the low ends and the high ends of one feature, as three rows."""
    scores = np.full((3, len(observed)), np.nan)
    present = ~observed.missing
    if not has_numbers(emitter) or not present.any():
        return scores
    x, log_weights = numbers_in(observed)[present], log_weights[present]
    tails = tails_of(emitter, largest=x.max())
    at_most, above = mixed_tails(tails, log_weights, x)
    if not tails.discrete:
        scores[:, present] = normal_score(at_most, above)
        return scores
    below, at_least = mixed_tails(tails, log_weights, np.nextafter(x, -np.inf))
    middle = normal_score(_log_mean(below, at_most), _log_mean(at_least, above))
    scores[:, present] = middle, normal_score(below, at_least), normal_score(at_most, above)
    return scores


def _log_mean(first: Array, second: Array) -> Array:
    return np.asarray(np.logaddexp(first, second) - math.log(2))


def autocorrelation(z: Array, lags: int) -> Array:
    """For z as [n, …], Σ_n d_n · d_{n+lag} / Σ_n d_n² as [lag, …], where d is z less its mean.

    A missing z adds nothing to the sums. If z never varies, the result is NaN.
    """
    present = np.isfinite(z)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(present, z, 0).sum(axis=0) / present.sum(axis=0)
        d = np.where(present, z - mean, 0)
        sums = np.array([(d[: len(d) - lag] * d[lag:]).sum(axis=0) for lag in range(lags + 1)])
        varies = sums[0] > 1e-20  # and is not only the rounding of equal values
        return np.where(varies, sums / sums[0], np.nan)
