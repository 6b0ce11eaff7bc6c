"""Ways to share the observations out among states, before there is any model.

States may differ in level or in spread, and in one feature or in all. Where one observation says
little, its context says more: the average around it if states last, its two neighbours if they
alternate, and its time if they come in a fixed order.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array

SYMBOL_SIZE = 8  # how many random numbers stand for each symbol
LAGS = (1, 2, 3)  # the distances at which a column is compared with itself
K_MEANS_STEPS = 3

Way: TypeAlias = Callable[[int], Array]  # for so many parts, a point for each observation


class Sharing:
    """Each way describes every observation by a point. Points that are close share a state."""

    def __init__(self, data: Batch, rng: np.random.Generator) -> None:
        """Work out what all the ways need."""
        self.observed = data.observed
        self.rng = rng
        lengths = np.diff(data.bounds)
        self.positions = np.arange(lengths.sum()) - data.bounds[:-1].repeat(lengths)
        self.lengths = lengths.repeat(lengths)  # of the sequence that each observation is in
        if not self.observed.symbols:
            self.columns = _levels_and_spreads(self.observed.values)
            self.interest = _dependence(self.columns)
        self.ways: tuple[Way, ...] = (  # the more useful ones come more often
            self.by_value,
            self.by_average,
            self.by_neighbours,
            self.by_time,
            self.by_value,
            self.by_average,
            self.by_neighbours,
            self.by_value,
            self.by_average,
            self.by_period,
        )

    def random_way(self) -> Way:
        """One of the `ways`."""
        return self.ways[self.rng.integers(len(self.ways))]

    def shared_out(self, way: Way, weights: Array, parts: int) -> Array:
        """[n, part]: the weight of each observation, given to one part."""
        groups = _k_means(way(parts), weights, parts, self.rng)
        return np.asarray(np.eye(parts)[groups] * weights[:, np.newaxis])

    def with_end_cut_off(self, way: Way, weights: Array) -> Array:
        """[n, 2]: the second part is small and lies far in one direction, like a rare state."""
        points = way(2)
        order = np.argsort(points @ self.rng.normal(size=points.shape[1]))
        size = 2 * (weights.sum() / 8 + 1) ** self.rng.random()  # from 2 to about a quarter
        is_cut_off = np.empty(len(weights), bool)
        is_cut_off[order] = weights[order].cumsum() < size + 1
        return np.column_stack([weights * ~is_cut_off, weights * is_cut_off])

    def by_value(self, parts: int) -> Array:
        """The observation alone: a random point for its symbol, or some of its columns."""
        if self.observed.symbols:
            points = self.rng.normal(size=(len(self.observed.symbols) + 1, SYMBOL_SIZE))
            return np.asarray(points[self.observed.values])
        chances = self.interest / self.interest.sum()
        count = self.rng.choice([1, 2, 8])
        return np.asarray(self.columns[:, self.rng.choice(len(chances), count, p=chances)])

    def by_average(self, parts: int) -> Array:
        """The average in a window around it, of a random width."""
        points = self.by_value(parts)
        widest = max(2, min(50, len(points) / (4 * parts)))
        reach = int(widest ** self.rng.random())
        sums = np.pad(points, ((reach + 1, reach), (0, 0)), "reflect").cumsum(axis=0)
        return np.asarray(sums[2 * reach + 1 :] - sums[: len(points)])

    def by_neighbours(self, parts: int) -> Array:
        """The observation with the one before it and the one after it, in random proportions."""
        points = self.by_value(parts)
        before, after = self.rng.random(2)
        return np.hstack([before * np.roll(points, 1, 0), points, after * np.roll(points, -1, 0)])

    def by_time(self, parts: int) -> Array:
        """How far along its own sequence it is, or along all the data."""
        if self.rng.random() < 0.7:
            return np.asarray(self.positions / self.lengths)[:, np.newaxis]
        return np.linspace(0, 1, len(self.positions))[:, np.newaxis]

    def by_period(self, parts: int) -> Array:
        """Its place in a cycle through all the parts."""
        return np.asarray(self.positions % parts, float)[:, np.newaxis]


def standardised(values: Array) -> Array:
    """[n, feature] with the mean 0 and the sd 1, whatever the units. A missing value becomes 0."""
    columns = np.ma.masked_invalid(values.reshape(len(values), -1))
    centred = (columns - columns.mean(axis=0)).filled(0)
    centred /= np.maximum(abs(centred).max(axis=0), np.finfo(float).tiny)  # squares stay floats
    return np.asarray(centred / np.maximum(centred.std(axis=0), np.finfo(float).tiny))


def _levels_and_spreads(values: Array) -> Array:
    """Three columns for each feature: its value, its rank, and how far that is from the middle.

    A rare state stands out by its values. Ranks are not upset by outliers, or by a long tail.
    """
    levels = values.reshape(len(values), -1)
    ranks = np.column_stack([np.sort(column).searchsorted(column) for column in levels.T])
    ranks = standardised(np.where(np.isnan(levels), np.nan, ranks))
    spreads = np.where(np.isnan(levels), np.nan, abs(ranks))
    return np.hstack([standardised(levels), ranks, standardised(spreads)])


def _dependence(columns: Array) -> Array:
    """How much each column depends on its recent past. A column that shows the states does."""
    N = len(columns)
    correlations = [(columns[lag:] * columns[:-lag]).sum(axis=0) / N for lag in LAGS]
    return np.asarray(np.square(correlations).sum(axis=0) + 1 / N)


def _k_means(points: Array, weights: Array, k: int, rng: np.random.Generator) -> Array:
    """The group of each point, after a few steps of k-means from centres that lie far apart."""
    # A little noise lets equal points go to different groups, if there are too few others.
    points = points + rng.normal(0, 0.01 * points.std() + 1e-9, (len(points), 1))
    centres = np.empty((k, points.shape[1]))
    nearest = np.full(len(points), 1e30)  # the squared distance to the nearest centre so far
    for group in range(k):
        chances = (weights * nearest + 1e-300).cumsum()
        centres[group] = points[chances.searchsorted(rng.random() * chances[-1])]
        offsets = points - centres[group]
        nearest = np.minimum(nearest, np.einsum("nc,nc->n", offsets, offsets))
    for _ in range(K_MEANS_STEPS):
        groups: Array = (2 * points @ centres.T - np.square(centres).sum(axis=1)).argmax(axis=1)
        members = np.eye(k)[groups].T * weights
        centres = members @ points / (members.sum(axis=1, keepdims=True) + 1e-300)
    return groups
