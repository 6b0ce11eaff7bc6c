"""A batch cut into pieces, which numpy steps side by side.

A numpy call takes about as long for one column as for a hundred. So a long sequence is cut into
about 2√N pieces, and swept in three stages:

1. Stepping from every state at once gives the J × J product across each piece.
2. Chaining those products gives the column with which each piece starts.
3. All the pieces are swept side by side.

Short sequences are pieces as they stand, and need only the third stage.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmteach.core import HMM
from hmmteach.fast import emitting
from hmmteach.fast.vectorised.edges import FEW_TERMS, LOWEST, Edges
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed


class Swept(NamedTuple):
    """What a sweep finds, as logarithms that leave out the offsets of b."""

    endings: Array  # [j, sequence] α_N(j) · β_N(j)
    before_emission: Array  # [j, n] α_n(j) without its factor b_j(o_n), if it was kept


class Pieces:
    """A model and a batch, ready to be swept.

    Attributes
    ----------
    b, codes, offsets : ln b_j(o_n) is b[j, codes[n]] + offsets[n]. The offsets keep an outlier
        from rounding away the other observations. A table of symbols has None.
    length : the most observations that a piece has.
    counts, last_pieces : for each sequence, its number of pieces and the index of its last one.
    firsts : the first n of each piece.
    longest_first : the pieces in order of length, so that those still running come first.
    running : how many pieces are still running at each step.
    visits : every n, in the order in which the steps reach them.
    """

    def __init__(self, model: HMM, batch: Batch) -> None:
        self.model = model
        self.batch = batch
        self.bounds = batch.bounds.astype(np.intp)
        self.b, self.codes, self.offsets = _emissions(model, batch.observed)

        lengths = self.bounds[1:] - self.bounds[:-1]
        self.length = _piece_length(int(lengths.max()), len(self.codes), model.J)
        self.counts = (lengths + self.length - 1) // self.length
        self.last_pieces = self.counts.cumsum() - 1
        skipped = _counting_up(self.counts) * self.length  # before each piece, in its sequence
        self.firsts = self.bounds[:-1].repeat(self.counts) + skipped
        sizes = np.minimum(lengths.repeat(self.counts) - skipped, self.length)

        self.longest_first = np.argsort(-sizes, kind="stable")
        stopping = np.bincount(sizes)[1:]  # how many pieces have their last n at each step
        self.running = stopping[::-1].cumsum()[::-1]
        steps = np.arange(self.length).repeat(self.running)
        self.visits = self.firsts[self.longest_first][_counting_up(self.running)] + steps

    def log_b(self) -> Array:
        """The logarithm of b_j(o_n), less its offset, as [j, n]."""
        return self.b.take(self.codes, axis=1)

    def totals(self, plus: np.ufunc, endings: Array) -> Array:
        """For each sequence, ln L or the log probability of its best path, from a sweep's end."""
        totals: Array = plus.reduce(endings)
        if self.offsets is not None:
            totals += np.add.reduceat(self.offsets, self.bounds[:-1])
        return totals

    def sweep(self, edges: Edges, keep: bool = False, backwards: bool = False) -> Swept:
        """Step along every sequence, and with `keep`, keep each column.

        Backwards, each sequence is read from its end. With the edges turned round too, the
        columns are then β.
        """
        start = np.log(self.model.initial)
        end = np.log(self.model.stopping)
        codes = self.codes
        visits = self.visits
        if backwards:
            start, end = end, start
            mirrored = self._mirrored_positions()
            codes = codes[mirrored]
            visits = mirrored[visits]

        columns = self._first_columns(edges, start, codes)[:, self.longest_first]
        visited_codes = self.codes[visits]
        last_columns = np.empty(columns.shape)
        kept = np.empty((self.model.J, len(codes) if keep else 0))
        running = self.running.tolist()
        done = 0
        # At each step `count` pieces are running, and the first `going_on` of them have a next n.
        for count, going_on in zip(running, [*running[1:], 0], strict=True):
            if keep:
                kept[:, done : done + count] = columns
            alpha = columns + self.b.take(visited_codes[done : done + count], axis=1)
            if going_on < count:
                last_columns[:, self.longest_first[going_on:count]] = alpha[:, going_on:]
                alpha = alpha[:, :going_on]
            columns = edges.advance(alpha)
            done += count
        if keep:
            for row in kept:  # from the order of the visits to the order of n
                row[visits] = row.copy()
        return Swept(last_columns[:, self.last_pieces] + end[:, np.newaxis], kept)

    def _mirrored_positions(self) -> Array:
        """For each n, the position as far from its sequence's end as n is from its start."""
        first_plus_last = self.bounds[:-1] + self.bounds[1:] - 1
        return first_plus_last.repeat(np.diff(self.bounds)) - np.arange(len(self.codes))

    def _first_columns(self, edges: Edges, start: Array, codes: Array) -> Array:
        """The column with which each piece starts, as [j, piece].

        A sequence's first piece starts with `start`. Each later piece starts with the column of
        the piece before it, multiplied by the product across that piece.
        """
        columns = np.repeat(start[:, np.newaxis], len(self.firsts), axis=1)
        if len(self.firsts) == len(self.counts):
            return columns  # no sequence was cut
        products = self._products_across(edges, codes)
        for last, count in zip(self.last_pieces.tolist(), self.counts.tolist(), strict=True):
            for piece in range(last + 1 - count, last):
                terms = products[:, :, piece] + columns[:, piece]
                columns[:, piece + 1] = edges.plus.reduce(terms, axis=1)
        return columns

    def _products_across(self, edges: Edges, codes: Array) -> Array:
        """[j, i, piece]: ln P(the piece's observations, and then state j | it starts in state i).

        A sequence's last piece may be short, and read on into the next sequence. That does no
        harm, because its product is never used.
        """
        J = self.model.J
        shape = (J, J, len(self.firsts))
        products = np.log(np.eye(J)).repeat(len(self.firsts)).reshape(shape)
        positions = self.firsts + np.arange(self.length)[:, np.newaxis]  # [step, piece]
        for codes_at_step in codes.take(positions, mode="clip"):
            products += self.b.take(codes_at_step, axis=1)[:, np.newaxis]
            products = edges.advance(products.reshape(J, -1)).reshape(shape)
        return products


def _piece_length(longest: int, N: int, J: int) -> int:
    """How long the pieces should be, for N observations in all and this longest sequence.

    Cutting makes J times the arithmetic. It pays only if a step would have few terms otherwise,
    and there are more than about 40 steps.
    """
    terms_in_a_step = J**2 * N / longest
    if longest > 40 and terms_in_a_step < FEW_TERMS:
        return math.isqrt(longest // 4)  # a step costs more than chaining a piece does
    return longest


def _emissions(model: HMM, observed: Observed) -> tuple[Array, Array, Array | None]:
    """The attributes `b`, `codes` and `offsets` of `Pieces`."""
    by_symbol = emitting.rows_by_symbol(model)
    if not emitting.has_few_rows(model, observed):
        logs = emitting.log_b(model, observed)
        codes = np.arange(len(observed))
    elif by_symbol is None:
        counts, codes = observed.listed
        logs = model.emitter.log_table(counts).T
    else:
        logs = model.cached("ln b by state", lambda: np.log(by_symbol.T, order="C"))
        return logs, observed.values, None
    offsets = np.maximum.reduce(logs, initial=LOWEST)
    return np.subtract(logs, offsets, order="C"), codes, offsets[codes]


def _counting_up(counts: Array) -> Array:
    """Count from 0 up to each number in turn: [3, 2] gives [0, 1, 2, 0, 1]."""
    stops = counts.cumsum()
    starts = stops - counts
    return np.asarray(np.arange(stops[-1]) - starts.repeat(counts))
