"""Which paths a cell stands for: how many there are and, while they are few, the list."""

import itertools
import math
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np
from markupsafe import Markup

from hmmteach.core import Algorithm
from hmmteach.inputs.numbers import Number
from hmmteach.notation.cells import Factor
from hmmteach.notation.numerals import from_log
from hmmteach.views.blocks import Table
from hmmteach.views.html.rendering import html_of
from hmmteach.views.trellis.excerpt import Excerpt
from hmmteach.views.trellis.sweeps import Sweeps
from hmmteach.views.trellis.writers import Writer

MOST_LISTED = 16
COUNTED_COLUMNS = 40  # from the start of the sweep; further on, the paths are not counted

Rows: TypeAlias = tuple[int, ...]  # a path, or a part of one, from left to right


class PathLists:
    """Writes what a click on a cell adds to its caption."""

    def __init__(self, sweeps: Sweeps, algorithm: Algorithm) -> None:
        """Describe the cells of one algorithm's sweep."""
        self.sweeps = sweeps
        self.algorithm = algorithm
        self.is_backward = algorithm == "backward"
        self.first_column = len(sweeps.observed) - 1 if self.is_backward else 0
        self._paths = cache(self._find_paths)
        self._probability = cache(self._multiply_factors)

    def describe(self, writer: Writer, n: int, j: int) -> str:
        """Say, in HTML, which paths cell (n, j) stands for."""
        drawn = "drawn in colour above"
        if self.sweeps[self.algorithm][n].stored_values[j] == self.sweeps.arithmetic.zero:
            return "<p>No possible path passes through this cell.</p>"
        if self.algorithm == "viterbi":
            return f"<p>It is the {writer.noun} of the best path to this cell, {drawn}.</p>"

        which = "that leave this cell" if self.is_backward else "that end in this cell"
        if abs(n - self.first_column) >= COUNTED_COLUMNS or isinstance(self.sweeps, Excerpt):
            return f"<p>It sums all the paths {which}, {drawn}.</p>"
        if self._counts[n, j] > MOST_LISTED:
            log_count = math.log(self._counts[n, j])
            digits = 4 if log_count < 20 else 2  # e^20 is about 500 million
            count = from_log(log_count, digits)
            return f"<p>It sums the {count} paths {which}, {drawn}.</p>"

        paths = self._paths(n, j)
        if len(paths) == 1:
            return "<p>It holds one path:</p>" + self._table(writer, n, paths)
        return f"<p>It sums the {len(paths)} paths {which}:</p>" + self._table(writer, n, paths)

    def _table(self, writer: Writer, n: int, paths: list[Rows]) -> str:
        """Each path of a cell in column n, beside its probability."""
        noun = f"scaled {writer.noun}" if writer.reading == "normalised" else writer.noun
        rows = [
            [Markup(writer.path(path)), Markup(self._written(writer, n, path))] for path in paths
        ]
        return str(html_of(Table(["path", Markup(writer.log_prefix + noun)], rows)))

    @cached_property
    def _counts(self) -> dict[tuple[int, int], int]:
        """The number of possible paths of each cell near the start of the sweep."""
        columns = range(len(self.sweeps.observed))
        if self.is_backward:
            columns = columns[::-1]
        counts: dict[tuple[int, int], int] = {}
        for n in columns[:COUNTED_COLUMNS]:
            for j in self.sweeps.rows_in(self.algorithm, n):
                counts[n, j] = self._count(n, j, counts)
        return counts

    def _count(self, n: int, j: int, earlier: dict[tuple[int, int], int]) -> int:
        """A cell has as many paths as the cells of its terms have together."""
        sweeps = self.sweeps
        if sweeps.starts_at(self.algorithm, n):
            return 1
        count = 0
        for i in sweeps.counted_rows(self.algorithm, n, j):
            if i == sweeps.outside_row:
                count += 1
            else:
                count += earlier[sweeps.source_column(self.algorithm, n, j, i), i]
        return count

    def _find_paths(self, n: int, j: int) -> list[Rows]:
        return list(self.sweeps.paths_of(self.algorithm, n, j))

    def _factors(self, n: int, path: Rows) -> list[Factor]:
        """The factors of one path of a cell in column n. α has no end factor, and β no start."""
        # The move into each state of the path. β is given its first state, so that has none.
        moves = [Factor("transition", pair) for pair in itertools.pairwise(path)]
        if self.is_backward:
            column = n
        else:
            column = self.sweeps.first_emission - 1
            moves.insert(0, Factor("initial", path[:1]))

        # Each move, and then any emission. `column` is that of the latest emission so far.
        factors = []
        for move in moves:
            factors.append(move)
            entered = move.at[-1]
            if entered not in self.sweeps.silent_rows:
                column += 1
                factors.append(Factor("emission", (column, entered)))
        if self.is_backward and self.sweeps.model.end is not None:
            factors.append(Factor("end", path[-1:]))
        return factors

    def _multiply_factors(self, sweeps: Sweeps, n: int, path: Rows) -> Number:
        """The probability of one path, in the kind of number that these sweeps use."""
        factors = self._factors(n, path)
        if not factors:  # β_N(j), which is 1
            return sweeps[self.algorithm][n].stored_values[path[0]]
        return sweeps.arithmetic.product(np.array([sweeps.value_of(one) for one in factors]))

    def _written(self, writer: Writer, n: int, path: Rows) -> str:
        """The probability of one path, or in symbols the product that gives it."""
        if writer.reading == "symbols":
            return writer.signs.product(*map(writer.factor, self._factors(n, path)))
        step = writer.sweeps[self.algorithm][n]
        return writer.scaled(step, self._probability(writer.sweeps, n, path))
