"""The tails, the mean and random draws of a family of which only the density is known.

Each state's density is read off a grid, which is made finer until ln b is nearly a straight line
across each bin. The mass of such a bin has a formula, and it is accurate far out in the tails too.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np

from hmmteach.families.tails import Tails
from hmmteach.inputs.numbers import Array

LogDensity: TypeAlias = Callable[[Array], Array]  # of one state, for a column of x

# A bin is halved if ln b bends or rises across it by more than these. They are multiplied by 1 plus
# the depth of ln b below its peak, so a tail needs few bins.
MOST_BEND = 1e-7
MOST_RISE = 3e-3
DEEPEST = 1e6  # no bin further below the peak than this is halved
MOST_HALVINGS = 60
MOST_EDGES = 500_000
LARGEST_COUNT = 2**53  # above this, a float cannot hold every whole number


class Grid:
    """One state's ln b at the edges of bins. For counts, the bin from 3 to 5 holds 3 and 4."""

    def __init__(self, log_density: LogDensity, edges: Array, discrete: bool) -> None:
        self.discrete = discrete
        self.edges, self.logs = _refined(log_density, edges, discrete)
        self.log_masses = self._log_masses(self.logs[:-1], self.logs[1:], np.diff(self.edges))
        self.masses = np.exp(self.log_masses)

    def sums_to_one(self) -> bool:
        """Does it hold the whole distribution, and nothing else?"""
        return bool(abs(self.masses.sum() - 1) < 1e-3)

    def mean(self) -> float:
        """It is NaN if the far end of the grid still adds to it, as for Cauchy's distribution."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        if self.discrete:
            middles -= 0.5
        terms = middles * self.masses
        is_far = abs(middles) > max(1, self.edges[-1] / 10)
        if abs(terms[is_far]).sum() > 1e-6 * abs(terms).sum():
            return np.nan
        return float(terms.sum() / self.masses.sum())

    def drawn(self, uniforms: Array) -> Array:
        """For each number in [0, 1), the x that has this share of the mass below it."""
        totals = np.append(0, self.masses.cumsum())
        x: Array = np.interp(uniforms * totals[-1], totals, self.edges)
        return np.floor(x) if self.discrete else x

    def log_tails(self, x: Array) -> tuple[Array, Array]:
        """The whole bins on each side of x, and that side's part of the bin k that x cuts."""
        edges, logs = self.edges, self.logs
        cut = np.clip(np.floor(x) + 1 if self.discrete else x, edges[0], edges[-1])
        k = np.minimum(edges.searchsorted(cut, side="right"), len(edges) - 1) - 1
        at_cut = np.interp(cut, edges, logs)
        lower_part = self._log_masses(logs[k], at_cut, cut - edges[k])
        upper_part = self._log_masses(at_cut, logs[k + 1], edges[k + 1] - cut)
        below, above = self._log_totals
        whole = above[0]
        return (
            np.logaddexp(below[k], lower_part) - whole,
            np.logaddexp(above[k + 1], upper_part) - whole,
        )

    @cached_property
    def _log_totals(self) -> tuple[Array, Array]:
        """The logarithms of the mass below each edge, and of the mass above it."""
        below = np.logaddexp.accumulate(np.append(-np.inf, self.log_masses))
        above = np.logaddexp.accumulate(np.append(-np.inf, self.log_masses[::-1]))[::-1]
        return below, above

    def _log_masses(self, left: Array, right: Array, widths: Array) -> Array:
        """The logarithm of the mass of bins across which ln b runs straight from left to right."""
        with np.errstate(all="ignore"):
            rise = right - left
            logs = np.maximum(left, right) + np.log(widths) + _log_mean_decay(abs(rise))
            if self.discrete:  # a geometric series takes the place of the integral
                step = rise / widths
                logs -= np.maximum(step, 0) + _log_mean_decay(abs(step))
                logs = np.where(widths == 1, left, logs)
        return np.where(np.isnan(logs), -np.inf, logs)


class OnGrids(Tails):
    """A grid for each state."""

    def __init__(self, grids: list[Grid]) -> None:
        self.grids = grids
        self.discrete = all(grid.discrete for grid in grids)
        self.means = np.array([grid.mean() for grid in grids])

    def log_tails(self, x: Array) -> tuple[Array, Array]:
        """Each grid gives one column of each."""
        at_most, above = zip(*(grid.log_tails(x) for grid in self.grids), strict=True)
        return np.column_stack(at_most), np.column_stack(above)


def whole_grid(log_density: LogDensity, discrete: bool, largest: float = 0) -> Grid | None:
    """A grid that holds the whole distribution, and the count `largest`; or None if none does.

    A formula does not say where it holds, so this takes the first range on which it sums to 1.
    """
    with np.errstate(all="ignore"):
        if not discrete:
            for edges in _ranges_of_measurements():
                grid = Grid(log_density, edges, discrete=False)
                if grid.sums_to_one():
                    return grid
        # A formula with a factorial may be slow for huge counts, so those are tried last.
        grid = Grid(log_density, _counts_up_to(max(100_000, 10 * largest)), discrete=True)
        if not grid.sums_to_one() or np.isnan(grid.mean()):
            grid = Grid(log_density, _counts_up_to(LARGEST_COUNT), discrete=True)
        return grid if grid.sums_to_one() else None


def _ranges_of_measurements() -> Iterator[Array]:
    """The edges of bins over all the numbers, over the positive ones, and from 0 to 1."""
    positive = np.geomspace(1e-30, 1e30, 20_001)
    yield np.append(-positive[::-1], positive)
    yield positive
    yield np.append(positive[positive < 1], 1)


def _counts_up_to(top: float) -> Array:
    """The edges of bins: one for each count below 1,000, and then wider and wider ones."""
    wider = np.geomspace(1000, min(top, LARGEST_COUNT), 1000).round()
    return np.append(np.arange(1000), wider)


def _refined(log_density: LogDensity, edges: Array, discrete: bool) -> tuple[Array, Array]:
    """The edges after every rough bin has been halved often enough, and ln b at each."""
    logs = _read(log_density, edges)
    all_edges, all_logs = [edges], [logs]
    peak = logs.max()
    # The bins that may still be rough run from a to b.
    a, b, at_a, at_b = edges[:-1], edges[1:], logs[:-1], logs[1:]
    for _ in range(MOST_HALVINGS):
        middle = (a + b) // 2 if discrete else (a + b) / 2
        at_middle = _read(log_density, middle)
        peak = max(peak, at_middle.max())
        depth = peak - np.maximum.reduce([at_a, at_middle, at_b])
        share = (middle - a) / (b - a)
        bends = abs(at_middle - (1 - share) * at_a - share * at_b) > MOST_BEND * (1 + depth)
        rises = abs(at_b - at_a) > MOST_RISE * (1 + depth)
        rough = (bends | rises) & (depth < DEEPEST) & (a < middle) & (middle < b)
        if not rough.any() or sum(map(len, all_edges)) > MOST_EDGES:
            break
        middle, at_middle = middle[rough], at_middle[rough]
        all_edges.append(middle)
        all_logs.append(at_middle)
        a, b = np.append(a[rough], middle), np.append(middle, b[rough])
        at_a, at_b = np.append(at_a[rough], at_middle), np.append(at_middle, at_b[rough])
    edges, logs = np.concatenate(all_edges), np.concatenate(all_logs)
    order = edges.argsort()
    return edges[order], logs[order]


def _read(log_density: LogDensity, x: Array) -> Array:
    """The logarithm of b at each x. Where the formula gives NaN or +∞, x cannot occur."""
    logs = np.asarray(log_density(x[:, np.newaxis]), float).reshape(len(x))
    return np.where(logs < np.inf, logs, -np.inf)


def _log_mean_decay(d: Array) -> Array:
    """The logarithm of the mean of e^(−t), for t from 0 to d."""
    return np.where(d == 0, 0, np.log(-np.expm1(-d) / d))
