"""b_j(o_n) as the kernels read it: a table `b`, and for each n the `code` of a row of it.

Symbols and counts take few values, so each value has a row. Measurements, and observations with
known states, need a row for each n. Those rows are *streamed*: made a segment at a time.
"""

import numpy as np

from hmmteach.core import HMM
from hmmteach.fast import emitting
from hmmteach.fast.compiled import gaussians, kernels
from hmmteach.fast.compiled.lanes import specialisation
from hmmteach.fast.compiled.loading import run
from hmmteach.fast.compiled.tables import Tables
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

_AT_ONCE = 16  # observations whose densities are worked out side by side
_LOGS_SPEC = specialisation("best", _AT_ONCE, False)
_IN_ORDER = np.arange(2**16, dtype=np.uint16)
_LARGEST_CODE = 2**31 - 1


class EmissionRows:
    """b_j(o_n) is b[:, codes[n − origin], j], times e^offsets[code] unless `offsets` is empty."""

    b: Array
    codes: Array
    origin = 0
    offsets: Array = np.empty(0)

    def prepare(self, first: int, stop: int) -> None:
        """Make sure that there are rows for n = first, …, stop − 1."""


class SymbolRows(EmissionRows):
    """The model's own table, with a row for each symbol."""

    def __init__(self, by_code: Array, codes: Array) -> None:
        self.b = by_code
        if codes.dtype.char in "BHI":
            self.codes = np.ascontiguousarray(codes)
        else:
            # The kernels take unsigned codes, and an Observed made by hand may have any others.
            is_wrong = (codes < 0) | (codes > _LARGEST_CODE)
            self.codes = np.where(is_wrong, _LARGEST_CODE, codes).astype(np.uint32)


class ComputedRows(EmissionRows):
    """Rows that are made from logarithms, each divided by its largest entry."""

    def __init__(self, tables: Tables, count: int) -> None:
        self.tables = tables
        self.b = tables.empty(count + _AT_ONCE)
        self.offsets = np.empty(count + _AT_ONCE)
        if tables.size > tables.J:
            self.b[:] = tables.ends[:, :1, -1:]  # that entry is padding, and so the format's 0

    def fill(self, given: Array, parabolas: Array | None = None) -> None:
        """Make the rows from ln b as [j, m]; or with a Gaussian's `parabolas`, from x as [0, m]."""
        if given.shape[1] < _AT_ONCE:  # the kernel needs a full block, so repeat the last column
            given = given.take(_IN_ORDER[:_AT_ONCE], axis=1, mode="clip")
        spec = specialisation(self.tables.format_name, _AT_ONCE, False)
        run(
            kernels.encode_logs,
            spec.name if parabolas is None else spec.name + "gaussian",
            spec,
            _LOGS_SPEC,
            np.ascontiguousarray(given, float)[np.newaxis],
            None if parabolas is None else parabolas[np.newaxis],
            self.tables.J,
            self.b,
            self.offsets[np.newaxis, np.newaxis],
        )


class CountRows(ComputedRows):
    """A row for each count that was observed."""

    def __init__(self, model: HMM, observed: Observed, tables: Tables) -> None:
        counts, self.codes = observed.listed
        super().__init__(tables, len(counts))
        self.fill(model.emitter.log_table(counts).T)


class StreamedRows(ComputedRows):
    """A row for each n from `origin` to `until` − 1, which are at most `capacity` apart."""

    def __init__(self, model: HMM, observed: Observed, tables: Tables, capacity: int) -> None:
        super().__init__(tables, capacity)
        self.model = model
        self.observed = observed
        self.capacity = capacity
        self.until = 0
        if capacity <= len(_IN_ORDER):
            self.codes = _IN_ORDER
        else:
            self.codes = np.arange(capacity, dtype=np.uint32)

    def prepare(self, first: int, stop: int) -> None:
        N = len(self.observed.values)
        if self.origin <= first and min(stop, N) <= self.until:
            return
        self.origin = first
        self.until = min(first + self.capacity, N)
        values = self.observed.values[first : self.until]
        has_known_states = self.observed.known is not None
        if self.tables.parabolas is not None and not has_known_states:
            self.fill(values[np.newaxis], self.tables.parabolas)
            return
        logs = None if has_known_states else gaussians.log_b(self.model.emitter, values)
        if logs is None:
            logs = emitting.log_b(self.model, self.observed[first : self.until])
        self.fill(logs)
