"""What a Gaussian of several features says about the gaps in an observation, given the rest.

A pattern is a set of missing features. The patterns with the same number of gaps, k, need matrices
of the same shape, so numpy works them out together.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hmmteach.families.joint import CELLS_AT_ONCE
from hmmteach.inputs.numbers import Array


class Gaps:
    """Some rows of the data that have k gaps each, and the Gaussian of those gaps in each state.

    Attributes
    ----------
    rows : [m]
        Their places in the data, in the order of their patterns.
    patterns : [m]
        The pattern p of each row, counting from 0.
    columns : [p, k]
        The features that are missing in each pattern.
    slopes : [j, k, f, p]
        They turn the other features' deviations from the mean into those expected in the gaps.
    roots : [j, p, k, k]
        The covariance matrix of the gaps, given the other features, is root · rootᵀ.
    """

    def __init__(self, whiteners: Array, rows: Array, patterns: Array, columns: Array) -> None:
        """The expected deviations are those that make |W · d| least, so this is least squares."""
        self.rows, self.patterns, self.columns = rows, patterns, columns
        self.k = columns.shape[1]
        # QR keeps the digits of a nearly flat Gaussian, which the matrix Wᵀ W would lose.
        q, r = np.linalg.qr(whiteners.mT[:, columns].mT)
        self.roots = np.linalg.inv(r)
        slopes = -self.roots @ q.mT @ whiteners[:, np.newaxis]
        self.slopes = np.ascontiguousarray(slopes.transpose(0, 2, 3, 1))

    def filled(self, d: Array, piece: slice) -> Array:
        """Put the expected deviations in the gaps of d[j, f, m], which is a piece of the rows."""
        patterns = self.patterns[piece]
        gaps = np.s_[:, self.columns[patterns].T, np.arange(len(patterns))]
        d[gaps] = 0
        if patterns[0] == patterns[-1]:  # one product serves them all, which is much quicker
            d[gaps] = np.ascontiguousarray(self.slopes[..., patterns[0]]) @ d
        else:
            d[gaps] = np.einsum("jkfm,jfm->jkm", self.slopes.take(patterns, axis=3), d)
        return d

    def heights(self) -> Array:
        """The log density of the gaps at their expected values, as [j, m]."""
        sds = abs(self.roots.diagonal(axis1=2, axis2=3))
        return np.asarray(-np.log(sds * math.sqrt(2 * math.pi)).sum(axis=2)[:, self.patterns])

    def add_covariances(self, covariances: Array, weights: Array) -> None:
        """Add each row's covariance matrix of gaps to covariances[j, f, f], by weights[m, j]."""
        starts = self.patterns.searchsorted(np.arange(len(self.columns)))
        totals = np.add.reduceat(weights, starts).T[:, :, np.newaxis, np.newaxis]
        cells: Any = np.s_[:, self.columns[:, :, np.newaxis], self.columns[:, np.newaxis]]
        np.add.at(covariances, cells, totals * self.roots @ self.roots.mT)


def grouped_gaps(missing: Array, rows: Array, whiteners: Array) -> Iterator[Gaps]:
    """These rows of missing[n, f], in groups with so few patterns that their tables are small."""
    J, F, _ = whiteners.shape
    bits, sizes = np.packbits(missing[rows], axis=1), missing[rows].sum(axis=1)
    order = np.lexsort([*bits.T, sizes])
    rows, bits, sizes = rows[order], bits[order], sizes[order]
    is_first = np.append(True, (bits[1:] != bits[:-1]).any(axis=1))  # of the rows of its pattern
    patterns = is_first.cumsum() - 1
    start = 0
    while start < len(rows):
        k = sizes[start]
        most_patterns = max(1, CELLS_AT_ONCE // (J * F * k))
        stop = min(
            sizes.searchsorted(k + 1), patterns.searchsorted(patterns[start] + most_patterns)
        )
        group = slice(start, stop)
        _, columns = missing[rows[group][is_first[group]]].nonzero()
        yield Gaps(
            whiteners, rows[group], patterns[group] - patterns[start], columns.reshape(-1, k)
        )
        start = stop
