"""How a picture shows more values than it has pixels, without hiding any.

Neighbouring values share a bin, and the picture keeps the lowest and the highest of each bin. So
an outlier is always drawn, and so is a state that lasts for a single step. Every chart, strip and
track is thinned here. None may take every k-th value, or show a mean in place of the extremes.
"""

import numpy as np

from hmmteach.inputs.numbers import Array

BIN_WIDTH = 2  # pixels, which is the narrowest mark that is easy to see


class Bins:
    """At most `most` runs, of nearly equal size, that cover the positions 0 to `length` − 1.

    The methods take an array whose first axis has those positions. They pass over NaN.
    """

    def __init__(self, length: int, most: int) -> None:
        self.edges = np.unique(np.linspace(0, length, most + 1).astype(int))
        self.starts = self.edges[:-1]
        self.sizes = np.diff(self.edges)

    @classmethod
    def across(cls, length: int, width: float) -> "Bins":
        """As many bins as can be seen side by side in `width` pixels."""
        return cls(length, max(1, int(width // BIN_WIDTH)))

    def lows(self, values: Array) -> Array:
        """The lowest value in each bin. Of truth values, it is whether all are true."""
        return np.asarray(np.fmin.reduceat(values, self.starts))

    def highs(self, values: Array) -> Array:
        """The highest value in each bin. Of truth values, it is whether any is true."""
        return np.asarray(np.fmax.reduceat(values, self.starts))

    def extremes(self, values: Array) -> Array:
        """The positions that a curve must pass through: both ends, and each bin's low and high.

        A bin with no finite value gives its first position, so that the curve has a gap there.
        """
        values = np.where(np.isfinite(values), values, np.nan)
        positions = np.arange(len(values))
        kept = [positions[[0, -1]]]
        for extreme in (self.lows(values), self.highs(values)):
            is_extreme = values == np.repeat(extreme, self.sizes)
            last_extreme = self.highs(np.where(is_extreme, positions, 0))
            kept.append(np.maximum(last_extreme, self.starts))
        return np.unique(np.concatenate(kept))


def covering_strokes(xs: Array, ys: Array, diameter: float) -> Array:
    """A few strokes, as wide as a dot, that cover a crowd of dots. All is in pixels.

    Each row is (x, y) of one end, and then of the other. Dots that touch, or nearly do, share a
    stroke from the first to the last of them. A dot that stands apart keeps a stroke of its own.
    """
    gap = diameter + BIN_WIDTH
    upright = _strokes_in_bins(xs, ys, BIN_WIDTH, gap)
    # Counts lie on a few levels, so level strokes cover them sooner. Their bins are very thin,
    # because the height of a dot is its value.
    level = _strokes_in_bins(ys, xs, 0.1, gap)[:, [1, 0, 3, 2]]
    return min(upright, level, key=len)


def _strokes_in_bins(across: Array, along: Array, bin_width: float, gap: float) -> Array:
    """Bin the points by `across`, and within a bin join those that are at most `gap` apart."""
    # Laid end to end, with more than a gap between them, all the bins are sorted at once.
    origin = along.min() - gap
    bin_length = along.max() + gap - origin
    places = np.sort(np.round(across / bin_width) * bin_length + (along - origin))
    breaks = np.flatnonzero(np.diff(places) > gap)
    bins, firsts = np.divmod(places[np.append(0, breaks + 1)], bin_length)
    lasts = places[np.append(breaks, -1)] % bin_length
    return np.column_stack([bins * bin_width, origin + firsts, bins * bin_width, origin + lasts])
