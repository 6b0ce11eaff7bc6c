"""What the Q-Q plot and the autocorrelation of pseudo-residuals look like if the model is right.

The usual bands assume independent normal values. Ordinary pseudo-residuals are correlated, and
those of counts are not normal, so those bands would accuse a right model. These come from series
that are simulated from the model, with the same length and the same gaps.
"""

import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM
from hmmteach.doubt.scores import Kind, autocorrelation, scores_of
from hmmteach.doubt.simulating import emitted_like
from hmmteach.families.normal import log_normal_tails, normal_score
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

LEVEL = 0.95  # the chance that a right model's whole curve stays inside its band
LONGEST = 5_000  # of a longer series, only so many observations are compared
FEWEST = 10  # residuals: with fewer there is nothing to compare
MOST_LAGS = 20
MOST_QUANTILES = 300
SIMULATED = 200  # series, or fewer if they would have more than
MOST_CELLS = 1_000_000  # observations times states times features; but at least
FEWEST_SIMULATED = 40


class Band(NamedTuple):
    """A curve of the real residuals, and the range in which a right model's curve would lie."""

    xs: Array
    real: Array
    low: Array
    high: Array

    @property
    def outside(self) -> Array:
        """For each x, whether the real curve is outside the band there."""
        return np.asarray((self.real < self.low) | (self.real > self.high))


class Bands(NamedTuple):
    """The two checks of one feature."""

    quantiles: Band  # the sorted residuals, against the quantiles of the normal distribution
    correlations: Band  # by lag, from 1


def bands_of(
    model: HMM, observed: Observed, kind: Kind, z: Array, seed: int = 0
) -> list[Bands | None]:
    """The bands of each feature of the residuals z, or None for a feature with too few."""
    real = z.reshape(len(z), -1)[:LONGEST]
    has_enough = (~np.isnan(real)).sum(axis=0) >= FEWEST
    if not has_enough.any():
        return [None] * len(has_enough)
    simulated = _simulated(model, observed, kind, seed)
    return [
        _bands(np.column_stack([real[:, f], simulated[:, :, f].T])) if has_enough[f] else None
        for f in range(len(has_enough))
    ]


def _simulated(model: HMM, observed: Observed, kind: Kind, seed: int) -> Array:
    """The residuals of series from the model, as [series, n, feature]."""
    if len(observed) > LONGEST:
        observed = observed[:LONGEST]
        chain = replace(model.folded.chain, end=None)  # this part of the sequence does not end
        model = HMM.from_parts(chain, model.emitter, "as typed")
    N = len(observed)
    count = MOST_CELLS // (observed.values.size * model.J)
    count = min(max(count, FEWEST_SIMULATED), SIMULATED)

    # With every observation missing, the paths obey only the length and any known states.
    missing = len(observed.symbols) if observed.symbols else np.nan
    blank = replace(observed, values=np.full_like(observed.values, missing))
    paths = fast.sampled_paths(model, blank, np.arange(model.J), count, seed)
    emitted = emitted_like(observed, model, paths.ravel(), random.Random(seed))
    batch = Batch(emitted, np.arange(count + 1, dtype=np.int64) * N)
    return scores_of(model, batch, kind).values.reshape(count, N, -1)


def _bands(z: Array) -> Bands:
    """From residuals [n, series], where the real series comes first."""
    present = z[~np.isnan(z[:, 0])]
    count = len(present)
    ranks = _ranks_to_show(count)
    shares = (ranks + 0.5) / count
    expected = normal_score(np.log(shares), np.log1p(-shares))
    lags = min(MOST_LAGS, count // 4)
    correlations = np.nan_to_num(autocorrelation(z, lags)[1:])
    return Bands(
        _band(expected, np.sort(present, axis=0)[ranks], count),
        _band(np.arange(1, lags + 1), correlations, count),
    )


def _ranks_to_show(count: int) -> Array:
    """All of them, or else some that lie evenly along the axis, so that the tails are complete."""
    if count <= MOST_QUANTILES:
        return np.arange(count)
    log_shares, _ = log_normal_tails(np.linspace(-5, 5, MOST_QUANTILES))
    return np.unique((np.exp(log_shares) * count).astype(int))


def _band(xs: Array, curves: Array, count: int) -> Band:
    """From curves [x, series] of `count` residuals each, where the real curve comes first.

    Half of the simulated curves give the band its middle and its shape. It is then widened until
    it holds nearly all of the other half completely. If the model is right, the real curve is one
    more like those, so it has the same chance.
    """
    shaping, trying = curves[:, 1::2], curves[:, 2::2]
    middle = shaping.mean(axis=1, keepdims=True)
    # A quantile of counts may hardly ever vary, so each spread is at least about that of a mean.
    spread = np.hypot(shaping.std(axis=1, keepdims=True), 1 / math.sqrt(count))
    distances = (abs(trying - middle) / spread).max(axis=0)
    reach = np.sort(distances)[math.ceil(LEVEL * (len(distances) + 1)) - 1]
    half_width = reach * spread + 1e-9  # a curve that ties with the widest one is inside
    return Band(xs, curves[:, 0], (middle - half_width)[:, 0], (middle + half_width)[:, 0])
