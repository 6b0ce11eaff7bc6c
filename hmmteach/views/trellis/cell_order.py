"""Which frame of a sweep's animation works out which cell."""

from collections.abc import Sequence
from functools import lru_cache

from hmmteach.core import Algorithm
from hmmteach.views.trellis.sweeps import Sweeps


class CellOrder:
    """Frame 0 is the empty trellis. Then each cell has a frame, and `total_frame` comes last.

    A sweep goes from its `first` column to its `last`, so for backward `first` is on the right.
    Those two columns may have fewer cells than the others, which all have J.
    """

    def __init__(self, sweeps: Sweeps, algorithm: Algorithm) -> None:
        """Number the cells of one algorithm's sweep."""
        self.N = len(sweeps.observed) - 1
        self.J = len(sweeps.labels)
        if algorithm == "backward":
            self.first, self.last, self.direction = self.N, 0, -1
        else:
            self.first, self.last, self.direction = 0, self.N, 1
        self._first_rows = sweeps.rows_in(algorithm, self.first)
        self._middle_rows = sweeps.rows_in(algorithm, self.first + self.direction)
        self._last_rows = sweeps.rows_in(algorithm, self.last)
        self.total_frame = self.last_frame_in(self.last) + 1
        self.frame_of = lru_cache(maxsize=2048)(self._frame_of)  # every term of a cell asks

    def rows_in(self, n: int) -> Sequence[int]:
        """The rows that have a cell in column n, in the order of their frames."""
        if n == self.first:
            return self._first_rows
        if n == self.last:
            return self._last_rows
        return self._middle_rows

    def _first_frame_in(self, n: int) -> int:
        if n == self.first:
            return 1
        columns_between = abs(n - self.first) - 1
        return 1 + len(self._first_rows) + columns_between * self.J

    def last_frame_in(self, n: int) -> int:
        """The frame that completes column n."""
        return self._first_frame_in(n) + len(self.rows_in(n)) - 1

    def _frame_of(self, n: int, j: int) -> int:
        """The frame that works out cell (n, j)."""
        return self._first_frame_in(n) + self.rows_in(n).index(j)

    def column_of(self, frame: int) -> int:
        """The column of a frame. Frame 0 goes with the first column and the total with the last."""
        past_first_column = frame - 1 - len(self._first_rows)
        if past_first_column < 0:
            return self.first
        columns_on = min(self.N, 1 + past_first_column // self.J)
        return self.first + self.direction * columns_on

    def groups(self) -> list[tuple[int, int]]:
        """The frames in the form of `Animation.groups`, with a group for each column."""
        if len(self._first_rows) == len(self._last_rows) == self.J:
            columns = [(self.N + 1, self.J)]
        else:
            columns = [(1, len(self._first_rows)), (self.N - 1, self.J), (1, len(self._last_rows))]
        return [(1, 1), *columns, (1, 1)]
