"""A float model as the tables that the kernels read, made once and kept with the model."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hmmteach.core.arithmetic import log_floats
from hmmteach.core.compiled.edges import Layout, layout_of
from hmmteach.core.compiled.formats import FORMATS, TOP
from hmmteach.core.compiled.lanes import form_of
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array

WIDEST = 8  # states in a block
_CACHE_LINE = 64  # bytes; a block that straddles two is slower to load and store
# While a_ij · b_j(k) is never smaller, no scaled product underflows, so every zero is a true one.
_SAFE_WEIGHT = 2.0**-470


def zeros(*shape: int) -> Array:
    return aligned(np.zeros, shape)


def aligned(make: Any, shape: tuple[int, ...]) -> Array:
    size = math.prod(shape)
    room = make(size + _CACHE_LINE // 8)
    skip = -room.ctypes.data % _CACHE_LINE // 8
    return room[skip : skip + size].reshape(shape)


def tables_of(model: HMM, format_name: str) -> "Tables":
    key = f"_{format_name}_tables"
    if key not in vars(model):  # as a cached_property would; hashing a model reads all of it
        vars(model)[key] = Tables(model, format_name)
    tables: Tables = vars(model)[key]
    return tables


class Tables:
    def __init__(self, model: HMM, format_name: str) -> None:
        self.J, self.transition = model.J, model.transition
        self.format, self.is_scaled = FORMATS[format_name], format_name == "scaled"
        self.width = min(WIDEST, max(2, 1 << (model.J - 1).bit_length()))
        self.size = -(-model.J // self.width) * self.width
        self.form = form_of(format_name, self.width, self.size == self.width)
        ends = np.array([model.initial, model.stopping])
        self.ends = self._held(ends * TOP if self.is_scaled else ends, self.size)
        self.emitting = self._held(model.emitting, self.size)
        self._may_underflow = self.is_scaled and (
            _smallest(model.transition) * _smallest(model.emitting) < _SAFE_WEIGHT
        )

    @cached_property
    def forwards(self) -> tuple[Any, ...]:
        """The first arguments of the forward kernel."""
        return self._arguments(self.transition, layout_of(self.transition, self.width))

    @cached_property
    def backwards(self) -> tuple[Any, ...]:
        return self._arguments(self.transition.T, self.backward_layout)

    @cached_property
    def backward_layout(self) -> Layout:
        return layout_of(self.transition.T, self.width)

    @cached_property
    def arrivals(self) -> tuple[Array, Array, Array]:
        """The edges into each state, in order: where they start in the list, i, and ln a_ij."""
        j, i = np.nonzero(self.transition.T != 0)
        starts = np.searchsorted(j, np.arange(self.J))
        return starts.astype(np.uint32), i.astype(np.uint32), log_floats(self.transition[i, j])

    def _arguments(self, matrix: Array, layout: Layout) -> tuple[Any, ...]:
        weights = np.zeros(layout.used.shape)
        weights[layout.used] = matrix.take(layout.cells)
        edges = (layout.first, layout.diagonal, layout.source, self._held(weights, self.width))
        doubtful = None
        if self.is_scaled:  # a bit for each state whose 0 might be an underflow
            reached = np.zeros(self.size, bool)
            if self._may_underflow:
                reached[: self.J] = matrix.any(axis=0)
            doubtful = np.packbits(reached, bitorder="little")
        return self.form, edges, doubtful, self.emitting, self.ends

    def _held(self, rows: Array, size: int) -> Array:
        padded = np.zeros((len(rows), size))
        padded[:, : rows.shape[1]] = rows
        held = aligned(np.empty, (self.format.planes, *padded.shape))
        held[:] = self.format.hold(padded)
        return held


def _smallest(table: Array) -> float:
    return float(table.min(initial=1, where=table > 0))
