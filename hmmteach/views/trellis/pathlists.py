"""Which paths a cell stands for: how many there are and, while they are few, the list."""

import itertools
import math
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np
from markupsafe import Markup

from hmmteach.core import LOGS, Algorithm
from hmmteach.inputs.numbers import Array, Number
from hmmteach.notation.formulas import Factor
from hmmteach.notation.numerals import from_log
from hmmteach.views.html.tables import table
from hmmteach.views.trellis.captions import sentence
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
        """Say which paths cell (n, j) stands for."""
        drawn = "drawn in colour above"
        if self.sweeps[self.algorithm][n].held_values[j] == self.sweeps.arithmetic.zero:
            return sentence("No possible path passes through this cell.")
        if self.algorithm == "viterbi":
            return sentence(f"It is the {writer.noun} of the best path to this cell, {drawn}.")

        which = "that leave this cell" if self.is_backward else "that end in this cell"
        if abs(n - self.first_column) >= COUNTED_COLUMNS or isinstance(self.sweeps, Excerpt):
            return sentence(f"It sums all the paths {which}, {drawn}.")
        log_count = self._log_counts[n][j]
        if log_count > math.log(MOST_LISTED + 0.5):
            count = from_log(log_count, 4 if log_count < 20 else 2)
            return sentence(f"It sums the {count} paths {which}, {drawn}.")

        paths = self._paths(n, j)
        if len(paths) == 1:
            return sentence("It holds one path:") + self._table(writer, n, paths)
        return sentence(f"It sums the {len(paths)} paths {which}:") + self._table(writer, n, paths)

    def _table(self, writer: Writer, n: int, paths: list[Rows]) -> str:
        """Each path of a cell in column n, beside its probability."""
        noun = f"scaled {writer.noun}" if writer.reading == "normalised" else writer.noun
        rows = [
            [Markup(writer.path(path)), Markup(self._written(writer, n, path))] for path in paths
        ]
        return str(table(["path", Markup(writer.log_prefix + noun)], rows))

    @cached_property
    def _log_counts(self) -> dict[int, Array]:
        """The logarithm of the number of possible paths of each cell, as [n][j].

        A cell has as many paths as the cells that give it a term above 0 have together.
        """
        steps = self.sweeps[self.algorithm]
        zero = self.sweeps.arithmetic.zero
        in_order = steps[::-1] if self.is_backward else steps
        column = np.where(in_order[0].held_values == zero, -np.inf, 0.0)
        counts = {self.first_column: column}
        for step in in_order[1:COUNTED_COLUMNS]:
            column = LOGS.sum(np.where(step.held_terms == zero, -np.inf, column[:, np.newaxis]))
            counts[step.n] = column
        return counts

    def _find_paths(self, n: int, j: int) -> list[Rows]:
        """The possible paths that end in cell (n, j), or for backward that leave it."""
        if n == self.first_column:
            return [(j,)]
        terms = self.sweeps[self.algorithm][n].held_terms[:, j]
        paths = []
        for i in np.flatnonzero(terms != self.sweeps.arithmetic.zero).tolist():
            if self.is_backward:
                paths += [(j, *path) for path in self._paths(n + 1, i)]
            else:
                paths += [(*path, j) for path in self._paths(n - 1, i)]
        return paths

    def _factors(self, n: int, path: Rows) -> list[Factor]:
        """The factors of one path of a cell in column n. α has no end factor, and β no start."""
        if self.is_backward:
            start = n
            factors = []
        else:
            start = 0
            factors = [Factor("initial", path[:1]), Factor("emission", (0, path[0]))]
        for column, (i, j) in enumerate(itertools.pairwise(path), start + 1):
            factors += [Factor("transition", (i, j)), Factor("emission", (column, j))]
        if self.is_backward and self.sweeps.model.end is not None:
            factors.append(Factor("end", path[-1:]))
        return factors

    def _multiply_factors(self, sweeps: Sweeps, n: int, path: Rows) -> Number:
        """The probability of one path, in the kind of number that these sweeps use."""
        factors = self._factors(n, path)
        if not factors:  # β_N(j), which is 1
            return sweeps[self.algorithm][n].held_values[path[0]]
        return sweeps.arithmetic.product(np.array([sweeps.value_of(one) for one in factors]))

    def _written(self, writer: Writer, n: int, path: Rows) -> str:
        """The probability of one path, or in symbols the product that gives it."""
        if writer.reading == "symbols":
            return writer.signs.product(*map(writer.factor, self._factors(n, path)))
        step = writer.sweeps[self.algorithm][n]
        return writer.scaled(step, self._probability(writer.sweeps, n, path))
