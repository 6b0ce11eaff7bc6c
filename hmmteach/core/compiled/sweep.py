"""Running the kernels along sequences, a segment at a time.

Only one segment of the trellis is in memory at once; the rest is worked out again from the column
at its start. Between segments Python is in control, so Ctrl-C is heard.
"""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from hmmteach.core.compiled import kernels
from hmmteach.core.compiled.loading import run
from hmmteach.core.compiled.tables import Tables, aligned, zeros
from hmmteach.core.errors import ImpossibleError
from hmmteach.core.numbers import Array, read_only

SEGMENT_CELLS = 2**17  # a megabyte, which stays in the processor's cache


class OutOfRangeError(Exception):
    """The scaled format may have lost something that matters."""


def segment_length(tables: Tables, N: int) -> int:
    # At least √N, so that the saved columns take no more room than a segment does.
    return max(SEGMENT_CELLS // tables.size, math.isqrt(N), 1)


class Sweep:
    """The working memory for some sequences, end to end. Each call, and so each thread, has one."""

    def __init__(self, tables: Tables, sequences: Sequence[Array]) -> None:
        joined = np.concatenate(sequences) if len(sequences) > 1 else sequences[0]
        self.tables, self.codes = tables, read_only(np.ascontiguousarray(joined).view())
        self.bounds = np.array([0, *itertools.accumulate(map(len, sequences))])
        self.N = len(joined)
        self.length = min(self.N, segment_length(tables, self.N))
        self.segments = [(n, min(n + self.length, self.N)) for n in range(0, self.N, self.length)]
        self.source = zeros(tables.format.planes, 1, tables.size + 2 * tables.width)
        self.likelihoods = np.empty((tables.format.planes, len(sequences), tables.width))

    def first_column(self) -> Array:
        return self.tables.ends[:, kernels.START, np.newaxis].copy()

    def rows(self, count: int) -> Array:
        return aligned(np.empty, (self.tables.format.planes, count, self.tables.size))

    def forward(self, first: int, stop: int, column: Array, kept: Array) -> int:
        place = (self.codes, self.bounds, self._sequence_at(first), first, stop)
        memory = (column, self.source, kept, self.likelihoods)
        return self._run(kernels.forward, *self.tables.forwards, *place, *memory)

    def backward(self, first: int, stop: int, column: Array, kept: Array, *counts: Array) -> None:
        place = (self.codes, self.bounds, self._sequence_at(stop - 1), first, stop)
        memory = (column, self.source, kept, *counts)
        self._run(kernels.backward, *self.tables.backwards, *place, *memory)

    def impossibility(self) -> ImpossibleError:
        """Where the first sequence, which is known to be impossible, fails."""
        column, kept = self.first_column(), self.rows(self.length)
        for first, stop in self.segments:
            self.forward(first, stop, column, kept)
            dead = self.tables.format.is_zero(kept[:, : stop - first]).all(axis=1)
            if dead.any():
                return ImpossibleError(first + int(dead.argmax()))
        return ImpossibleError(self.N - 1, at_end=True)

    def _sequence_at(self, n: int) -> int:
        return int(self.bounds.searchsorted(n, "right")) - 1 if len(self.bounds) > 2 else 0

    def _run(self, kernel: Callable[..., int], *arguments: object) -> int:
        shift: int = run(kernel, self.tables.form.name + self.codes.dtype.char, *arguments)
        if shift == kernels.OUT_OF_RANGE:
            raise OutOfRangeError
        return shift
