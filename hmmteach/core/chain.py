"""The hidden Markov chain: the states, and how a path starts, moves and ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array

OUTSIDE = -1  # in `Chain.moves`, the row of the start and the column of the stop


@dataclass(frozen=True, eq=False)
class Chain:
    """Every state, silent ones included, with the probabilities that the book gives.

    A silent state emits nothing, and passing through it takes no time. An end state is a silent
    one whose `end` is 1.
    """

    states: tuple[Label, ...]
    initial: Array  # [j]
    transition: Array  # [i, j]
    end: Array | None = None  # [j]
    silent: tuple[int, ...] = ()  # the indices of the silent states

    @property
    def tables(self) -> dict[str, Array]:
        """π, A and any end probabilities, by name."""
        tables = {"initial": self.initial, "transition": self.transition}
        if self.end is not None:
            tables["end"] = self.end
        return tables

    @property
    def moves(self) -> Array:
        """The three tables as one. The last row is the start, and the last column the stop."""
        end = self.initial * 0 if self.end is None else self.end
        return joined(self.initial, self.transition, end)

    @cached_property
    def emitting(self) -> list[int]:
        """The indices of the states that emit."""
        silent = set(self.silent)
        return [j for j in range(len(self.states)) if j not in silent]

    @cached_property
    def begins(self) -> list[int]:
        """The indices of the begin states: silent ones that no other state leads to."""
        unreached = [s for s in self.silent if _only_itself(self.transition[:, s], s)]
        # Training can leave a delete state that nothing leads to. So if paths start in some of
        # these states, only those are begin states.
        return [s for s in unreached if self.initial[s] != 0] or unreached

    @cached_property
    def ends(self) -> list[int]:
        """The indices of the end states: silent ones that lead to no other state."""
        return [s for s in self.silent if _only_itself(self.transition[s], s)]

    @cached_property
    def between(self) -> list[int]:
        """The indices of the other silent states, such as a profile's delete states."""
        outer = {*self.begins, *self.ends}
        return [s for s in self.silent if s not in outer]

    def labels(self, indices: list[int] | tuple[int, ...]) -> tuple[Label, ...]:
        """The labels of the states with these indices."""
        return tuple(self.states[j] for j in indices)


def joined(initial: Array, transition: Array, end: Array) -> Array:
    """`transition`, with `initial` as one more row and `end` as one more column."""
    nothing = initial[:1] * 0  # from the start straight to the stop
    return np.vstack([np.column_stack([transition, end]), np.append(initial, nothing)])


def _only_itself(moves: Array, s: int) -> bool:
    """Is every entry 0, except perhaps entry s?"""
    return not (np.delete(moves, s) != 0).any()
