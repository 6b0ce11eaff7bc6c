"""One step along a model's edges, for many columns of logarithms at once."""

from functools import cached_property

import numpy as np

from hmmteach.core import HMM
from hmmteach.inputs.numbers import Array

FEW_TERMS = 300  # about as many as take the time of one more numpy call
MANY_TERMS = 2**16  # the most that are made at once, so that they stay in the processor's cache
SMALL = 1e-280  # a sum of plain floats below this may have lost terms to underflow
LOWEST = -1e300  # stands in for −∞ as something to subtract, since −∞ − (−∞) is NaN


def edges_of(model: HMM, plus: np.ufunc, backwards: bool = False) -> "Edges":
    """The model's edges, turned round if `backwards`. They are made once, and kept with it."""
    matrix = model.transition.T if backwards else model.transition
    return model.cached(("edges", plus, backwards), lambda: Edges(matrix, plus))


class Edges:
    """A matrix of probabilities [i, j], as the edges into each j, in the order of their i.

    Attributes
    ----------
    plus : how two logarithms are added. It is `np.logaddexp`, or `np.maximum` for Viterbi.
    sources : [edge, j], the state i that each edge comes from. A state with fewer edges than
        another is filled up with edges of probability 0.
    weights : [edge, j, 1], the logarithm of each edge's probability.
    """

    def __init__(self, matrix: Array, plus: np.ufunc) -> None:
        self.matrix = matrix
        self.plus = plus
        J = len(matrix)
        most_edges = max(1, int((matrix != 0).sum(axis=0).max()))
        self.is_dense = 2 * most_edges > J
        if self.is_dense:
            self.sources = np.arange(J).repeat(J).reshape(J, J)
        else:
            self.sources = np.argsort(matrix == 0, axis=0, kind="stable")[:most_edges]
        self.weights = np.log(matrix[self.sources, np.arange(J), np.newaxis])

    def terms(self, columns: Array) -> Array:
        """What each edge brings to its state, as [edge, j, column], from columns [i, column]."""
        feeding = columns[:, np.newaxis] if self.is_dense else columns.take(self.sources, axis=0)
        return np.asarray(feeding + self.weights)

    def advance(self, columns: Array) -> Array:
        """Σ_i columns[i] · matrix[i, j] as [j, column]; or for Viterbi, the largest term."""
        count = self.weights.size * columns.shape[1]
        if self.plus is np.logaddexp and count > FEW_TERMS:
            return self._sum_by_matrix_product(columns)
        if self.plus is np.maximum and count > MANY_TERMS:
            return self._largest_an_edge_at_a_time(columns)
        return np.asarray(self.plus.reduce(self.terms(columns)))

    def _largest_an_edge_at_a_time(self, columns: Array) -> Array:
        largest: Array = columns[self.sources[0]] + self.weights[0]
        for sources, weights in zip(self.sources[1:], self.weights[1:], strict=True):
            np.maximum(largest, columns[sources] + weights, out=largest)
        return largest

    def _sum_by_matrix_product(self, columns: Array) -> Array:
        """Add up in plain floats, which is quick. Sums near underflow are done again in logs."""
        top = np.maximum.reduce(columns, initial=LOWEST)
        sums = self.matrix.T @ np.exp(columns - top)
        logs: Array = np.log(sums) + top
        if sums.min() < SMALL:
            is_reached = self._has_edge @ (columns > -np.inf) > 0  # the others are truly 0
            j, column = np.nonzero((sums < SMALL) & is_reached)
            terms = columns[self.sources[:, j], column] + self.weights[:, j, 0]
            logs[j, column] = np.logaddexp.reduce(terms)
        return logs

    @cached_property
    def _has_edge(self) -> Array:
        """[j, i] is 1 if an edge leads from i to j. As floats, it multiplies quickly."""
        return np.array(self.matrix.T != 0, np.float32)
