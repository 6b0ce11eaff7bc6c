"""A model's silent states as its author gave them, for the questions that folding would change."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.inputs.silent import begin_state, with_stand_ins

fractions = np.frompyfunc(Fraction, 1, 1)
THEN = " → "


def by_symbol(path: Sequence[str], silent: Sequence[str]) -> tuple[str, ...]:
    """A path as it is shown, with one entry for each symbol. A silent state joins a neighbour."""
    starts = [0, *[k for k, state in enumerate(path) if state not in silent][1:], len(path)]
    return tuple(THEN.join(path[a:b]) for a, b in pairwise(starts) if path)


class Routes:
    """The silent states of a model."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.tables, self.states = tables, tuple(tables["states"])
        self.is_silent = np.isin(self.states, tables["silent"])
        moves = (fractions(tables["transition"]) != 0) & ~np.eye(len(self.states), dtype=bool)
        self.begins = self.is_silent & ~moves.any(axis=0)
        self.ends = self.is_silent & ~moves.any(axis=1)
        self.between = self.is_silent & ~self.begins & ~self.ends  # as delete states are

    @cached_property
    def model(self) -> HMM:
        """With every state. A silent one is like any other at a time whose symbol is missing."""
        given, quiet = self.tables, np.flatnonzero(self.is_silent).tolist()
        tables = {key: fractions(given[key]) for key in ("transition", "end") if key in given}
        if "prior" in given:
            tables["initial"] = fractions(given["prior"]) @ tables["transition"]
        else:
            start = given.get("initial") or begin_state(tables["transition"], quiet)
            tables["initial"] = fractions(start)
        is_table = isinstance(given["emission"], list)
        symbols = given["symbols"] if is_table else ["any"]
        rows = given["emission"] if is_table else [[]] * len(self.states)
        stand_ins: dict[str, Any] = with_stand_ins(tables, self.states, quiet)
        return HMM(
            **stand_ins,
            emission=[row or [Fraction(1, len(symbols))] * len(symbols) for row in rows],
            states=self.states,
            symbols=symbols,
            row_sums=given.get("row_sums", "check"),
        )

    def moves(self, through: Array, best: bool = False) -> Array:
        """From each state and then the start, to each state and then the end.

        A move is the sum, or the `best`, of its routes `through` those silent states.
        """
        model = self.model
        end = model.initial * 0 if model.end is None else model.end
        moves = np.vstack([np.column_stack([model.transition, end]), np.append(model.initial, 0)])
        for s in np.flatnonzero(through):
            more = np.outer(moves[:, s], moves[s])
            moves = np.maximum(moves, more) if best else moves + more / (1 - moves[s, s])
        return moves

    def folded(self, through: Array, best: bool = False) -> dict[str, Array]:
        """The tables of the states that emit."""
        moves, kept = self.moves(through, best), np.flatnonzero(~self.is_silent)
        transition = moves[np.ix_(kept, kept)]
        return {"initial": moves[-1, kept], "transition": transition, "end": moves[kept, -1]}

    def whole(self, path: Sequence[str]) -> Array:
        """The path's indices, with the begin and end states even if it leaves them out."""
        x = state_indices(self.states, path).tolist()
        first, last = np.flatnonzero(self.begins).tolist(), np.flatnonzero(self.ends).tolist()
        first *= len(first) == 1 and not self.model.initial[x[0]]
        last *= len(last) == 1 and not self.model.stopping[x[-1]]
        return np.array(first + x + last)

    def along(self, x: Array, observed: Observed) -> Observed:
        """The observations, with a missing one at each silent step."""
        if not isinstance(self.tables["emission"], list):
            raise InputError("a path can name silent states only if the emission is a table.")
        if not len(observed):
            return observed
        if (count := (~self.is_silent[x]).sum()) != len(observed):
            raise InputError(f"The path has {count} states that emit, for {len(observed)} symbols.")
        values = np.full(len(x), self.model.K)
        values[~self.is_silent[x]] = observed.values
        return Observed(self.model.symbols, values)
