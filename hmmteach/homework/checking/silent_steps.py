"""A trellis as the books work it: one move at a time, with a cell for each silent state.

The marker's other steps fold the silent states into the moves between the emitting ones. With right
numbers that gives the same table, but it cannot follow a student's slip in a silent cell.

A "whole column" holds the cells of the states that emit, then those of `chain.between`, and last
one for the start. That is 1 before the first symbol, and 0 after it.
"""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from hmmteach.core import HMM
from hmmteach.core.chain import OUTSIDE, Chain
from hmmteach.core.folding import Folding
from hmmteach.homework.checking.decimals import ONE, ZERO
from hmmteach.homework.checking.rounding import Rounding
from hmmteach.inputs.numbers import Array

STOP = -1  # as the target of a move


class SilentSteps:
    """The single moves out of a whole column.

    Parameters
    ----------
    given
        The chain on the sheet, which says which states have cells.
    model
        The model in decimals. It may hold the student's own tables.
    best
        Whether a cell keeps its largest term, as in Viterbi's table, or adds its terms.
    rounding
        How the student rounds the probabilities of the moves, if at all.
    """

    def __init__(self, given: Chain, model: HMM, best: bool, rounding: Rounding | None) -> None:
        self._best = best
        self._J = len(given.emitting)
        self._silent = range(self._J, self._J + len(given.between))  # their places in a column
        states = [*given.emitting, *given.between, OUTSIDE]
        in_column_order = np.ix_(states, states)

        # The begin and the end state have no cells, so only they are folded into the moves.
        outer = tuple(s for s in given.silent if s not in given.between)
        moves = Folding(replace(model.chain, silent=outer), best).moves[in_column_order]
        for s in self._silent:  # a cell must not follow from itself
            stay = moves[s, s]
            moves[s, s] = ZERO
            if not best:
                moves[:, s] /= 1 - stay
        self._moves = rounding.rounded(moves) if rounding else moves
        self._routes = (model.best_routes if best else model.all_routes).moves[in_column_order]

    def whole_column(self, emitting: Array | None, own_silent: Array | None) -> Array:
        """The `emitting` cells with the student's silent ones. Any that they lack are worked out.

        `emitting` is None before the first symbol. An empty box in `own_silent` holds None.
        """
        column = np.full(len(self._moves), ZERO)
        if emitting is None:
            column[OUTSIDE] = ONE
        else:
            column[: self._J] = emitting
        # First, a provisional value for each silent cell, from its whole routes. Only a loop of
        # silent states needs this, since then no cell can be worked out before the others.
        column[self._silent] = [self._combined(column * self._routes[:, s]) for s in self._silent]
        # Then each in turn is the student's number, or one move on from the cells so far. In this
        # way a slip is carried on.
        for s in sorted(self._silent, key=self._count_silent_states_before):
            own = None if own_silent is None else own_silent[s - self._J]
            column[s] = self.gathered(column, s) if own is None else own
        return column

    def _count_silent_states_before(self, s: int) -> int:
        """How many other silent states have a route to s. Sorting by it puts s after them."""
        return len([k for k in self._silent if k != s and self._routes[k, s] != 0])

    def terms(self, column: Array, target: int) -> Array:
        """Each cell of a whole column, times its move to the `target`: a cell's place or `STOP`."""
        return np.asarray(column * self._moves[:, target])

    def gathered(self, column: Array, target: int) -> Decimal:
        """The sum of those terms, or the largest."""
        return self._combined(self.terms(column, target))

    def into_emitting_states(self, column: Array) -> Array:
        """The next column's cells of the states that emit, before they are multiplied by b."""
        return np.array([self.gathered(column, j) for j in range(self._J)], object)

    def into_silent_states(self, column: Array) -> Array:
        """Each silent cell of a whole column, as it follows from the column's other cells."""
        return np.array([self.gathered(column, s) for s in self._silent], object)

    def _combined(self, terms: Array) -> Decimal:
        combined: Decimal = terms.max() if self._best else terms.sum()
        return combined
