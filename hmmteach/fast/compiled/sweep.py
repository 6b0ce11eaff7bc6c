"""Runs the kernels along a batch, a segment at a time.

Only one segment of the trellis need be in memory, since any other can be worked out again from
the column at its start. Between segments Python runs, and so Ctrl-C is heard.
"""

import bisect
import math
from typing import NamedTuple

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import ImpossibleError, InputError
from hmmteach.fast import emitting
from hmmteach.fast.compiled import kernels
from hmmteach.fast.compiled.emission_rows import CountRows, EmissionRows, StreamedRows, SymbolRows
from hmmteach.fast.compiled.lanes import specialisation
from hmmteach.fast.compiled.loading import run
from hmmteach.fast.compiled.tables import NOT_WANTED, WIDTH, tables_of
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array

SEGMENT_CELLS = 2**16  # half a megabyte, which stays in the processor's cache
MOST_LOOK_AHEAD = 256  # columns past a segment's end, from which Viterbi traces back

_NO_SUSPECTS = np.empty(0, np.int64)


class OutOfRangeError(Exception):
    """The format may have lost something that matters."""


class Group(NamedTuple):
    """Sequences that are swept together: one long one, or short ones that fit in one segment."""

    first_sequence: int
    last_sequence: int
    begin: int  # its first n
    end: int  # one past its last n
    segments: list[tuple[int, int]]  # the same two numbers for each segment


class Tallies(NamedTuple):
    """The tables to which `kernels.backward` adds the expected counts."""

    moves: Array  # one row, with the sum of TOP · ξ for each weight of each term
    at_ends: Array  # two rows, with the sums of γ_0 and of γ_N
    visits: Array  # the sum of γ for each row of b


NO_TALLIES = Tallies(NOT_WANTED, NOT_WANTED, NOT_WANTED)


class Sweep:
    """A model and a batch in one format, with working memory. Each call and thread has its own.

    A scaled sweep raises small entries to `floor`. If that is 0, it checks that they are safe.

    Attributes
    ----------
    length : the most columns that a segment has.
    look_ahead : how many columns past the end of a segment may also be read.
    logs : ln L for each sequence, to which each segment adds its part.
    is_streamed : whether the `rows` of b are made a segment at a time, with one for each n.
    version : the name of the kernels' machine code for this format, width and type of codes.
    suspect_zeros : the states whose 0 might be an underflow, as `columns.is_unsafe` reads them.
    """

    rows: EmissionRows
    _wide: "Sweep | None" = None
    _segment_table: Array | None = None

    def __init__(self, model: HMM, batch: Batch, format_name: str, floor: float = 0.0) -> None:
        self.model = model
        self.batch = batch
        self.floor = floor
        self.tables = tables = tables_of(model, format_name)
        self.logs = np.zeros(len(batch.bounds) - 1)

        observed = batch.observed
        self.N = len(observed.values)
        self.is_streamed = not emitting.has_few_rows(model, observed)
        self.length = self.N
        self.look_ahead = 0
        row_cells = tables.size + 1 if self.is_streamed else tables.size  # one more for an offset
        if self.N * row_cells > SEGMENT_CELLS:
            # At least √N, so that the saved columns take no more room than a segment does.
            self.length = max(SEGMENT_CELLS // row_cells, math.isqrt(self.N))
            self.look_ahead = min(MOST_LOOK_AHEAD, self.length // 16 + 1)

        if self.is_streamed:
            self.rows = StreamedRows(model, observed, tables, self.length + self.look_ahead)
        elif tables.by_code is None:
            self.rows = CountRows(model, observed, tables)
        else:
            self.rows = SymbolRows(tables.by_code, observed.values)
        self.version = tables.spec.name + self.rows.codes.dtype.char
        self.scratch = tables.new_scratch()

        if floor or not tables.is_scaled:
            self.suspect_zeros = _NO_SUSPECTS
        elif self.is_streamed:
            self.suspect_zeros = tables.reachable
        else:
            self.suspect_zeros = tables.suspect_zeros

    def groups(self) -> list[Group]:
        """The whole batch, as groups of sequences."""
        bounds = self.batch.bounds
        groups = []
        s = begin = 0
        while self.N - begin > self.length:
            # Take the sequences that fit in one segment, or else the next one alone.
            next_s = max(s + 1, bisect.bisect(bounds, begin + self.length, s) - 1)
            end = int(bounds[next_s])
            groups.append(Group(s, next_s - 1, begin, end, self._segments(begin, end)))
            s = next_s
            begin = end
        if begin < self.N:
            groups.append(Group(s, len(bounds) - 2, begin, self.N, [(begin, self.N)]))
        return groups

    def _segments(self, begin: int, end: int) -> list[tuple[int, int]]:
        """Cut n = begin, …, end − 1 into segments, as pairs (first, stop)."""
        return [(n, min(n + self.length, end)) for n in range(begin, end, self.length)]

    def widened(self, group: Group) -> "Sweep":
        """A sweep of the same batch in the wide format, to do this group's `logs` again."""
        self.logs[group.first_sequence : group.last_sequence + 1] = 0
        if self._wide is None:
            self._wide = Sweep(self.model, self.batch, "wide")
            self._wide.logs = self.logs
        return self._wide

    def segment_table(self) -> Array:
        """A table to work in, with a row for each column of a segment. It is made only once."""
        if self._segment_table is None:
            self._segment_table = self.tables.empty(self.length)
        return self._segment_table

    def new_column(self) -> Array:
        """A column for a kernel to carry from segment to segment. It starts as π."""
        return self.tables.start.copy()

    # The kernels, with the arguments that the sweep knows filled in.

    def forward(
        self, s: int, first: int, stop: int, column: Array, alpha: Array, scores: bool = True
    ) -> None:
        """Carry `column` over a segment that begins in sequence s, and fill in any `alpha`.

        It adds the segment's part of ln L to `logs`. Columns that have been counted there already
        need `scores=False`.
        """
        in_range = run(
            kernels.forward,
            self.version,
            self.tables.spec,
            self.tables.forward_terms,
            *self._data(first, stop),
            s,
            first,
            stop,
            column,
            self.scratch,
            alpha,
            self.rows.offsets,
            self.logs if scores else np.zeros(len(self.logs)),
            self.floor,
            self.suspect_zeros,
        )
        if in_range:
            return
        # The kernel also stops at a code for which b has no row.
        if self.rows.b is self.tables.by_code and self.rows.codes[first:stop].max() > self.model.K:
            raise InputError(f"Expected codes from 0 to {self.model.K}.")
        raise OutOfRangeError

    def backward(
        self,
        s: int,
        first: int,
        stop: int,
        beta: Array,
        alpha: Array,
        gamma: Array,
        tallies: Tallies,
    ) -> None:
        """Carry `beta` back over a segment, to give γ or add to the tallies."""
        in_range = run(
            kernels.backward,
            self.version,
            self.tables.spec,
            self.tables.backward_terms,
            *self._data(first, stop + 1),
            s,
            first,
            stop,
            beta,
            self.scratch,
            alpha,
            gamma,
            *tallies,
        )
        if not in_range:
            raise OutOfRangeError

    def backward_pairs(self, first: int, stop: int, beta: Array, alpha: Array, xi: Array) -> None:
        """Carry `beta` back over a segment, and write that segment's part of ξ."""
        in_range = run(
            kernels.backward_pairs,
            self.version,
            self.tables.spec,
            self.tables.backward_terms,
            *self._data(first, stop + 1),
            first,
            stop,
            beta,
            self.scratch,
            alpha,
            self.tables.leaving,
            xi,
        )
        if not in_range:
            raise OutOfRangeError

    def backtrack(
        self, group: Group, first: int, last: int, delta: Array, x: Array, from_best: bool
    ) -> None:
        """Trace the best path x back from n = last to n = first, as `kernels.backtrack` says."""
        has_path = run(
            kernels.backtrack,
            self.version,
            self.tables.spec,
            self.tables.arrivals,
            *self._data(first, last + 1),
            group.last_sequence,
            first,
            last,
            delta,
            x,
            from_best,
        )
        if not has_path:
            raise self.impossibility(group)

    def drop_padding(self, padded: Array, table: Array) -> None:
        """Fill a table of J columns from the first rows of a padded one."""
        spec = specialisation("scaled", math.gcd(WIDTH, self.tables.width), False)
        run(kernels.drop_padding, spec.name, spec, padded, table)

    def _data(self, first: int, stop: int) -> tuple[Array, Array, Array, int, Array]:
        """The kernels' arguments from `ends` to `bounds`, ready for n = first, …, stop − 1."""
        rows = self.rows
        rows.prepare(first, stop)
        return self.tables.ends, rows.b, rows.codes, rows.origin, self.batch.bounds

    # Sequences that have probability 0.

    @property
    def zeros_are_true(self) -> bool:
        """Whether a 0 is surely no underflow. Densities can be too far apart even to be wide."""
        return not self.tables.is_scaled and self.tables.by_code is not None

    def has_zero_likelihood(self, group: Group) -> bool:
        """Whether a sequence of a group that has been scored came out with L = 0."""
        if self.tables.is_scaled:
            return False  # the kernel refuses to give 0 in this format
        return bool(self.logs[group.first_sequence : group.last_sequence + 1].min() == -math.inf)

    def impossibility(self, group: Group) -> ImpossibleError:
        """The error for the first impossible sequence of a group that is known to have one."""
        alpha = self.segment_table()
        for s in range(group.first_sequence, group.last_sequence + 1):
            self.logs[s] = 0
            column = self.new_column()
            for first, stop in self._segments(*self.batch.bounds[s : s + 2].tolist()):
                self.forward(s, first, stop, column, alpha)
                is_dead = self.tables.format.is_zero(alpha[:, : stop - first]).all(axis=1)
                if is_dead.any():
                    return self.batch.impossibility(s, first + int(is_dead.argmax()))
            if self.logs[s] == -math.inf:
                break
        return self.batch.impossibility(s, None)
