"""Drawing from a family of which only the density is known, by reading it off a fine grid."""

from collections.abc import Callable

import numpy as np

from hmmteach.inputs.numbers import Array

LogDensity = Callable[[Array], Array]


def draw_on_grid(
    log_density: LogDensity, discrete: bool, rng: np.random.Generator, states: Array
) -> Array | None:
    """A number from each of these states, or None if no grid holds the whole distribution.

    A formula does not say where it holds, so this takes the first range on which it sums to 1.
    """
    if not discrete:
        for edges in _ranges_of_measurements():
            middles = (edges[:-1] + edges[1:]) / 2
            drawn = _draw_in_bins(log_density, edges, middles, rng, states)
            if drawn is not None:
                return drawn
    edges = np.arange(100_001.0)  # the count x has the bin from x to x + 1
    drawn = _draw_in_bins(log_density, edges, edges[:-1], rng, states)
    return None if drawn is None else np.floor(drawn).astype(int)


def _ranges_of_measurements() -> list[Array]:
    """The edges of bins over all the numbers, over the positive ones, and from 0 to 1."""
    positive = np.geomspace(1e-12, 1e12, 200_001)
    both_signs = np.append(-positive[::-1], positive)
    zero_to_one = 1 / (1 + positive[::-1])  # its bins are finest near 0 and near 1
    return [both_signs, positive, zero_to_one]


def _draw_in_bins(
    log_density: LogDensity, edges: Array, x: Array, rng: np.random.Generator, states: Array
) -> Array | None:
    """The density of each bin is read at its x. None if the bins do not sum to 1."""
    with np.errstate(all="ignore"):
        masses = np.exp(log_density(x[:, np.newaxis])).T * np.diff(edges)  # [j, bin]
        cumulative = np.nan_to_num(masses).cumsum(axis=1)
    if not np.allclose(cumulative[:, -1], 1, atol=1e-3):
        return None
    drawn = rng.random(len(states))  # each becomes the x that has this share of the mass below it
    for j, totals in enumerate(cumulative):
        in_j = states == j
        drawn[in_j] = np.interp(drawn[in_j] * totals[-1], np.append(0, totals), edges)
    return drawn
