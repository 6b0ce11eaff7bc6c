"""A trellis that has rows for the silent states between begin and end, as a profile HMM's has.

A silent state takes no time, so its cell is made from cells of its own column. A path may pass
through silent states before it emits anything, so there is a column before the first observation.
That is column 0 here, and the first observation is in column 1.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from hmmteach.core import HMM, Algorithm, Chain, Probabilities, Step, advance
from hmmteach.core.routes import best_route
from hmmteach.core.silent_cells import silent_alpha, silent_beta, silent_delta
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.notation.cells import Factor, Recipe
from hmmteach.views.learning.shown_states import ShownChain
from hmmteach.views.trellis.sweeps import MOST_TIES_COUNTED, Sweeps


def why_no_silent_rows(chain: Chain) -> str:
    """Say why the silent states of this chain cannot have rows, or nothing if they can."""
    try:
        _in_working_order(chain)
    except CycleError:
        return "they form a loop, so none of their cells can be worked out first"
    if any(chain.initial[s] != 1 or chain.transition[s, s] != 0 for s in _used_begins(chain)):
        return "not every path starts in the same begin state"
    ends = _used_ends(chain)
    others = [*chain.emitting, *chain.between]
    if len(ends) > 1 or (ends and chain.end is not None and (chain.end[others] != 0).any()):
        return "not every path stops in the same end state"
    return ""


def _in_working_order(chain: Chain) -> list[int]:
    """The silent states between begin and end, each after all of those that lead to it."""
    between = chain.between
    sources = {s: [i for i in between if chain.transition[i, s] != 0] for s in between}
    return list(TopologicalSorter(sources).static_order())


def _used_begins(chain: Chain) -> list[int]:
    """The begin states in which a path can start."""
    return [s for s in chain.begins if chain.initial[s] != 0]


def _used_ends(chain: Chain) -> list[int]:
    """The end states that some state leads to."""
    return [s for s in chain.ends if (chain.transition[:, s] != 0).any()]


class SilentSweeps(Sweeps):
    """The sweeps of a model with its silent states in place.

    The core gives the value of every cell. This class lays them out, and finds their terms. The
    begin and the end have no rows. A move from the one or to the other is a term of `outside_row`,
    and is written as a `Factor` of "initial" or "end".
    """

    first_emission = 1
    outside_row: int

    def __init__(self, model: HMM, observed: Observed) -> None:
        """`why_no_silent_rows` must have found nothing wrong with the model."""
        # Column 0 repeats the first observation, only so that indices are columns. It is not used.
        columns = np.append(0, np.arange(len(observed)))
        known = None if observed.known is None else observed.known[columns]
        padded = replace(observed, values=observed.values[columns], known=known, index=None)
        super().__init__(model, padded)
        self._emitting_only = Sweeps(model, observed)
        self.last_column = len(observed)

        chain = model.chain
        all_states = ShownChain(model).states
        self._in_chain = sorted([*chain.emitting, *chain.between])  # the state of each row
        self._shown = [all_states[state] for state in self._in_chain]
        self._row_of = {state: row for row, state in enumerate(self._in_chain)}
        # A silent state has no index in `model.states`, so its row gets −1.
        self.states = [-1 if state.emitting is None else state.emitting for state in self._shown]
        self.emitting_rows = [self._row_of[state] for state in chain.emitting]
        self.silent_rows = [self._row_of[state] for state in chain.between]
        self._silent_in_order = [self._row_of[state] for state in _in_working_order(chain)]
        self.outside_row = len(self._in_chain)

        self._begin = min(_used_begins(chain), default=None)
        self._end = min(_used_ends(chain), default=None)
        # The probabilities of coming from `outside_row` to each state, and of going to it.
        starts = chain.initial if self._begin is None else chain.transition[self._begin]
        end_probabilities = chain.moves[:-1, -1]  # zeros, if the model has no end
        stops = end_probabilities if self._end is None else chain.transition[:, self._end]
        self._starts = model.store(starts[self._in_chain])
        self._stops = model.store(stops[self._in_chain])
        self._a = model.store(chain.transition[np.ix_(self._in_chain, self._in_chain)])
        self._zeros = model.store(chain.initial[self._in_chain] * 0).array

    # The rows and the cells.

    @property
    def emitting_only(self) -> Sweeps:
        return self._emitting_only

    @cached_property
    def labels(self) -> list[str]:
        return [str(state.label) for state in self._shown]

    @cached_property
    def colours(self) -> list[str]:
        return [state.colour for state in self._shown]

    def outside_label(self, algorithm: Algorithm) -> str:
        states = self.model.chain.states
        if algorithm == "backward":
            return "the end" if self._end is None else str(states[self._end])
        return "the start" if self._begin is None else str(states[self._begin])

    @cached_property
    def moves(self) -> Array:
        return np.asarray(self._a.array != self.arithmetic.zero)

    def moves_into(self, n: int) -> list[list[int]]:
        possible = []
        for j in self.rows_in("forward", n):
            possible += [[i, j] for i in self._rows_leading_to(n, j)]
        return possible

    def _rows_leading_to(self, n: int, j: int) -> list[int]:
        """The rows whose cells have a move into cell (n, j)."""
        source_column = n if j in self.silent_rows else n - 1
        return [i for i in sorted(self.rows_in("forward", source_column)) if self.moves[i, j]]

    def is_ruled_out(self, n: int, j: int) -> bool:
        return j in self.emitting_rows and super().is_ruled_out(n, j)

    def rows_in(self, algorithm: Algorithm, n: int) -> Sequence[int]:
        emitting = [] if n == 0 else self.emitting_rows
        silent = self._silent_in_order
        if n == self.last_column and self.model.end is None:
            silent = []  # with no end to reach, a path stops at its last emission
        if algorithm == "backward":
            return [*reversed(silent), *emitting]
        return [*emitting, *silent]

    def starts_at(self, algorithm: Algorithm, n: int) -> bool:
        return algorithm == "backward" and n == self.last_column and self.model.end is None

    def source_column(self, algorithm: Algorithm, n: int, j: int, i: int) -> int:
        """A move into a silent state takes no time, so its term comes from the same column."""
        entered = i if algorithm == "backward" else j
        if entered in self.silent_rows:
            return n
        return super().source_column(algorithm, n, j, i)

    def in_model(self, factor: Factor) -> Factor:
        states = tuple(self._in_chain[j] for j in factor.at)
        if factor.table == "initial" and self._begin is not None:
            return Factor("transition", (self._begin, *states))
        if factor.table == "end" and self._end is not None:
            return Factor("transition", (*states, self._end))
        return Factor(factor.table, states)

    # What each cell is made of.

    def _can_start_in(self, j: int) -> bool:
        return bool(self._starts.array[j] != self.arithmetic.zero)

    def _can_stop_in(self, j: int) -> bool:
        return bool(self._stops.array[j] != self.arithmetic.zero)

    def _recipe(self, algorithm: Algorithm, n: int, j: int) -> Recipe:
        if algorithm == "backward":
            return Recipe(self._factors_of_moves_out(n, j), [])
        is_silent = j in self.silent_rows
        terms = {}
        first_column_of_row = 0 if is_silent else 1
        if n == first_column_of_row and self._can_start_in(j):
            terms[self.outside_row] = [Factor("initial", (j,))]
        for i in self._rows_leading_to(n, j):
            cell = Factor("cell", (self.source_column(algorithm, n, j, i), i))
            terms[i] = [cell, Factor("transition", (i, j))]
        return Recipe(terms, [] if is_silent else [Factor("emission", (n, j))])

    def _factors_of_moves_out(self, n: int, j: int) -> dict[int, list[Factor]]:
        """The terms of β_n(j), by the row that each moves to."""
        terms = {}
        for i in np.flatnonzero(self.moves[j]).tolist():
            move = Factor("transition", (j, i))
            if i in self.emitting_rows and n < self.last_column:
                terms[i] = [move, Factor("emission", (n + 1, i)), Factor("cell", (n + 1, i))]
            elif i in self.silent_rows and i in self.rows_in("backward", n):
                terms[i] = [move, Factor("cell", (n, i))]
        if n == self.last_column and self._can_stop_in(j):
            terms[self.outside_row] = [Factor("end", (j,))]
        return terms

    def closing_factors(self, algorithm: Algorithm) -> dict[int, list[Factor]]:
        N = self.last_column
        rows = range(len(self.labels))
        if algorithm == "backward":
            return {j: self._factors_of_start(j) for j in rows if self._can_start_in(j)}
        if self.model.end is None:
            return {j: [Factor("cell", (N, j))] for j in self.emitting_rows}
        return {
            j: [Factor("cell", (N, j)), Factor("end", (j,))] for j in rows if self._can_stop_in(j)
        }

    def _factors_of_start(self, j: int) -> list[Factor]:
        """The term of backward's L for the paths that start in row j."""
        if j in self.silent_rows:
            return [Factor("initial", (j,)), Factor("cell", (0, j))]
        return [Factor("initial", (j,)), Factor("emission", (1, j)), Factor("cell", (1, j))]

    # The numbers.

    def _steps(self, algorithm: Algorithm) -> list[Step]:
        columns = [self._column(algorithm, n) for n in range(self.last_column + 1)]
        steps = []
        for n, column in enumerate(columns):
            if algorithm == "backward":
                terms = self._terms_out_of(columns, n)
            else:
                terms = self._terms_into(columns[n - 1], column, n)
                if n > 0:  # A step's terms include the emission, where there is one.
                    emitted = terms[:, self.emitting_rows] * self.b[n]
                    terms.array[:, self.emitting_rows] = emitted.array
            steps.append(Step(algorithm, n, self.model, column, terms))
        return steps

    def _column(self, algorithm: Algorithm, n: int) -> Probabilities:
        """The core's values for column n. A row that has no cell there holds 0."""
        core_steps = self._emitting_only[algorithm]  # their column n − 1 is column n here
        emitting = core_steps[n - 1].column if n > 0 else None
        if algorithm == "forward":
            silent = silent_alpha(self.model, emitting)
        elif algorithm == "viterbi":
            silent = silent_delta(self.model, emitting)
        elif n < self.last_column:
            silent = silent_beta(self.model, self.b[n + 1] * core_steps[n].column)
        else:
            silent = silent_beta(self.model, None)

        values = self._zeros.copy()
        if emitting is not None:
            values[self.emitting_rows] = emitting.array
        if n < self.last_column or self.model.end is not None:
            values[self.silent_rows] = silent.array
        return Probabilities(values, self.arithmetic)

    def _no_terms(self) -> Array:
        """Zeros, as [the term's row, the cell's row]. The last term is that of `outside_row`."""
        return np.tile(self._zeros, (len(self._zeros) + 1, 1))

    def _terms_into(self, previous: Probabilities, column: Probabilities, n: int) -> Probabilities:
        """The terms of forward or Viterbi in column n, before the emission. See `_no_terms`.

        A silent cell's terms come from its own `column`, and the others' from the `previous` one,
        which is not used if n is 0.
        """
        emitting, silent = self.emitting_rows, self.silent_rows
        terms = self._no_terms()
        terms[:-1, silent] = advance(column, self._a[:, silent]).array
        if n == 0:
            terms[-1, silent] = self._starts.array[silent]
        else:
            terms[:-1, emitting] = advance(previous, self._a[:, emitting]).array
        if n == 1:
            terms[-1, emitting] = self._starts.array[emitting]
        return Probabilities(terms, self.arithmetic)

    def _terms_out_of(self, columns: list[Probabilities], n: int) -> Probabilities:
        """The terms of backward in column n, laid out as in `_no_terms`."""
        emitting, silent = self.emitting_rows, self.silent_rows
        terms = self._no_terms()
        terms[silent] = advance(columns[n][silent], self._a.T[silent]).array
        if n == self.last_column:
            terms[-1] = self._stops.array
        else:
            onward = self.b[n + 1] * columns[n + 1][emitting]
            terms[emitting] = advance(onward, self._a.T[emitting]).array
        return Probabilities(terms, self.arithmetic)

    def _arriving(self, algorithm: Algorithm, n: int) -> Array:
        steps = self[algorithm]
        return np.asarray(self._terms_into(steps[n - 1].column, steps[n].column, n).array)

    def closing_terms(self, algorithm: str) -> Array:
        if algorithm == "backward":
            before_any, first = self["backward"][:2]
            # What follows a start in each row: β, and first the emission if the row has one.
            onward = before_any.stored_values.copy()
            onward[self.emitting_rows] = (self.b[1] * first.column[self.emitting_rows]).array
            return self.arithmetic.times(self._starts.array, onward)
        last = self["viterbi" if algorithm == "viterbi" else "forward"][-1].column
        return np.asarray(last.array if self.model.end is None else (last * self._stops).array)

    # Viterbi's paths.

    def survivors(self, n: int, j: int) -> Sequence[int]:
        terms = self["viterbi"][n].stored_terms[:, j]
        wins = self.arithmetic.reaches(terms, self.arithmetic.max(terms))
        return list(np.flatnonzero(wins & (terms != self.arithmetic.zero)).tolist())

    @cached_property
    def best(self) -> list[tuple[int, ...]]:
        """First the route that `ht.viterbi` gives, and then any that tie with it."""
        route = best_route(self.model, self._emitting_only.best[0])
        chosen = tuple(self._row_of[state] for state in route if state in self._row_of)
        every = itertools.chain.from_iterable(
            self.paths_of("viterbi", self.last_column, j) for j in self.best_endings
        )
        others = (path for path in every if path != chosen)
        return [chosen, *itertools.islice(others, MOST_TIES_COUNTED)]

    def columns_of(self, path: Sequence[int]) -> Sequence[int]:
        """A path moves on by one column at each state that emits, and stays at a silent one."""
        columns = []
        n = 0
        for j in path:
            if j in self.emitting_rows:
                n += 1
            columns.append(n)
        return columns
