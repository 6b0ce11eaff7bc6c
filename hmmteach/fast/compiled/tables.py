"""A float model as the tables that the kernels read. They are made once, and kept with the model.

A table is a float array [plane, row, state] in one of the `formats`. Its rows are padded with
zeros to a whole number of blocks.
"""

import ctypes
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from hmmteach.core import HMM, log_floats
from hmmteach.fast import emitting
from hmmteach.fast.compiled.columns import END, START, Arrivals, Terms
from hmmteach.fast.compiled.formats import FORMATS, SAFE_WEIGHT, TOP
from hmmteach.fast.compiled.lanes import specialisation
from hmmteach.fast.compiled.layout import Layout, layout_of
from hmmteach.inputs.numbers import Array

WIDTH = 8  # states in a block
WIDEST = 32  # a dense model of up to this many states is one block, which stays in registers
MOST_RELAYS = 4

NOT_WANTED = np.empty((1, 0, 1))  # a table with no rows, in place of one that a kernel could fill

_CACHE_LINE = 8  # floats; a block that lies across two lines is slower to load and store


def tables_of(model: HMM, format_name: str) -> "Tables":
    """The model's tables in a format."""
    return model.cached(("tables", format_name), lambda: Tables(model, format_name))


class Tables:
    """The tables of one model in one format. Those that only some kernels read are made on demand.

    Attributes
    ----------
    width : the number of states in a block.
    size : J, rounded up to whole blocks.
    ends : a table with the rows π and β_N. The scaled format has both times TOP.
    start : the row π of `ends`, as a table of its own.
    by_code : a table with a row of b_j(k) for each code k, or None if the emission is no table.
    parabolas : the coefficients of ln b_j(x) for a Gaussian emission, or None for any other.
    """

    def __init__(self, model: HMM, format_name: str) -> None:
        self.transition = model.transition
        self.end = model.end
        self.J = J = len(self.transition)
        self.format_name = format_name
        self.format = FORMATS[format_name]
        self.is_scaled = format_name == "scaled"
        self.width = _block_width(self.transition)
        self.size = math.ceil(J / self.width) * self.width
        self.spec = specialisation(format_name, self.width, self.size == self.width)

        unit = TOP if self.is_scaled else 1.0
        ends = np.zeros((2, self.size))
        ends[START, :J] = model.initial * unit
        ends[END, :J] = unit if self.end is None else self.end * unit
        self.ends = self._encoded(ends)
        self.start = self.ends[:, :1]

        self.parabolas = emitting.parabolas(model)
        self.by_code = None
        by_symbol = emitting.rows_by_symbol(model)
        if by_symbol is not None:
            rows = aligned(len(by_symbol), self.size)
            rows[:, :J] = by_symbol
            self.by_code = self._encoded(rows)

    def empty(self, rows: int) -> Array:
        """A new table of so many rows, with nothing written in it yet."""
        return aligned(self.format.planes, rows, self.size, make=np.empty)

    def new_scratch(self) -> Array:
        """Memory for a kernel's column `source`, with its two margins and its relays."""
        if self.size == self.width:
            return NOT_WANTED  # a single block stays in registers
        return aligned(self.format.planes, 1, self.size + (2 + MOST_RELAYS) * WIDTH)

    def terms_of(self, matrix: Array) -> Terms:
        """Any matrix [i, j] over the model's states, for stepping forward along it."""
        return self._terms(matrix, layout_of(matrix, self.width, MOST_RELAYS))

    def row_from_logs(self, logs: Array) -> Array:
        """A table of one row, from a logarithm for each state."""
        padded = np.full((1, self.size), -np.inf)
        padded[0, : self.J] = logs
        return self.format.encode_logs(padded)

    @cached_property
    def ones(self) -> Array:
        """A table of one row, with 1 for each state."""
        return self.row_from_logs(np.zeros(self.J))

    @cached_property
    def forward_terms(self) -> Terms:
        return self.terms_of(self.transition)

    @cached_property
    def backward_terms(self) -> Terms:
        return self._terms(self.transition.T, self.backward_layout)

    @cached_property
    def backward_layout(self) -> Layout:
        return layout_of(self.transition.T, self.width)  # no relays: each edge is counted apart

    @cached_property
    def leaving(self) -> Array:
        """The whole transition matrix: row i has a_ij for each j."""
        rows = aligned(self.J, self.size)
        rows[:, : self.J] = self.transition
        return self._encoded(rows)

    @cached_property
    def arriving(self) -> Array:
        """Row j has a_ij for each i. One more row, for the end of the sequence, has β_N(i)."""
        rows = aligned(self.J + 1, self.size)
        rows[:-1, : self.J] = self.transition.T
        rows[-1, : self.J] = 1.0 if self.end is None else self.end
        return self._encoded(rows)

    @cached_property
    def arrivals(self) -> Arrivals:
        """The edges into each state, for Viterbi."""
        j, i = np.nonzero(self.transition.T != 0)
        # Tracing one j at a time is quick only while the path stays where it is. The trace over J
        # is the average chance of that.
        moves_often = bool(self.transition.trace() < 0.6 * self.J)
        all_at_once = self.size <= 4 or (self.size == 8 and moves_often)
        # With several blocks the matrix is not read, so the terms that are at hand will do.
        has_blocks = self.size > self.width
        terms = self.forward_terms if all_at_once or has_blocks else self.backward_terms
        return Arrivals(
            starts=np.searchsorted(j, np.arange(self.J)).astype(np.uint32),
            sources=i.astype(np.uint32),
            log_weights=log_floats(self.transition[i, j]),
            matrix=terms.weights,
            all_at_once=all_at_once,
        )

    @cached_property
    def reachable(self) -> Array:
        """For each block, a bit for each state that some edge leads into."""
        lane_bits = 1 << (np.arange(self.J, dtype=np.int64) % self.width)
        bits = np.where(self.transition.any(axis=0), lane_bits, 0)
        return np.add.reduceat(bits, np.arange(0, self.J, self.width))

    @cached_property
    def suspect_zeros(self) -> Array:
        """The same bits for the states whose 0 might be an underflow, with b from `by_code`."""
        if self.by_code is None:
            return self.reachable
        if _smallest_positive(self.transition) * _smallest_positive(self.by_code) < SAFE_WEIGHT:
            return self.reachable
        return np.zeros(self.size // self.width, np.int64)

    def _terms(self, matrix: Array, layout: Layout) -> Terms:
        """Put each edge's probability from the matrix into its slot among the layout's weights."""
        weights = aligned(1, len(layout.source) * self.width)
        weights.put(layout.slots, matrix.take(layout.cells))
        if len(layout.relay_slots):
            weights.put(layout.relay_slots, 1)
        return Terms(layout.first, layout.source, self._encoded(weights))

    def _encoded(self, rows: Array) -> Array:
        """Rows of probabilities as a table in this format."""
        if self.is_scaled:
            return self.format.encode(rows)  # the same memory, which is aligned already
        table = aligned(self.format.planes, *rows.shape, make=np.empty)
        table[:] = self.format.encode(rows)
        return table


def aligned(*shape: int, make: Callable[[Any], Array] = np.zeros) -> Array:
    """A new float array that starts on a cache line, unless it is too small for that to matter."""
    size = math.prod(shape)
    if size < 512:
        return make(shape)
    memory = make(size + _CACHE_LINE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
    skipped = (-address // 8) % _CACHE_LINE  # floats, of 8 bytes each, up to the next line
    return memory[skipped : skipped + size].reshape(shape)


def _block_width(transition: Array) -> int:
    """How many states go in a block: all of them, if they are few or the model is dense."""
    J = len(transition)
    if J <= 2:
        return 2
    if J <= WIDTH or (J <= WIDEST and np.count_nonzero(transition) > 4 * J):
        return math.ceil(J / 4) * 4
    return WIDTH


def _smallest_positive(table: Array) -> float:
    positive = table[table > 0]
    if not positive.size:
        return 1.0
    return float(positive[positive.argmin()])  # quicker than min() on a small array
