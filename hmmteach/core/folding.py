"""Folding: the way to compute with silent states.

Between one emission and the next, a path may take any route through silent states. So the
recursions can run on the emitting states alone, if each move between two of them stands for its
routes: their sum for forward and backward, and the best one for Viterbi.

The routes are found as in the Floyd-Warshall algorithm: one more silent state at a time.
"""

from typing import NamedTuple

import numpy as np

from hmmteach.core.arithmetic import arithmetic_of
from hmmteach.core.chain import OUTSIDE, Chain, joined
from hmmteach.core.counts import Counts
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array, Number, read_only

_DIRECT = -1  # a best route that passes through no silent state


class Detour(NamedTuple):
    """What it changed to let routes pass through the silent state s."""

    s: int
    sources: Array  # the states that lead to s
    targets: Array  # the states that s leads to
    avoiding: Array  # [source, target] the part of each move that does not pass through s
    passing: Array  # [source, target] and the part that does
    returns: Number  # how often, on average, a route through s comes back to s


class Folding:
    """The routes through a chain's silent states: summed, or with `best` the best of each.

    `moves[i, j]` is the probability of going from i to j with only silent states in between. Like
    `Chain.moves`, it has a last row for the start and a last column for the stop.
    """

    def __init__(self, chain: Chain, best: bool = False) -> None:
        """Find the routes."""
        self.chain = chain
        self.moves = chain.moves
        self._via = np.full(self.moves.shape, _DIRECT)  # [i, j] a silent state on the best route
        self._detours: list[Detour] = []
        for s in chain.silent:
            self._check_way_out(s)
            self._detours.append(self._take_better(s) if best else self._add_routes(s))
        read_only(self.moves)

    def _add_routes(self, s: int) -> Detour:
        """a_ij += a_is · a_sj / (1 − a_ss), where the division allows for any returns to s."""
        sources, targets = self._neighbours(s)
        stay = self.moves[s, s]
        avoiding = self.moves[np.ix_(sources, targets)]
        passing = np.outer(self.moves[sources, s], self.moves[s, targets] / (1 - stay))
        self.moves[np.ix_(sources, targets)] = avoiding + passing
        return Detour(s, sources, targets, avoiding, passing, returns=stay / (1 - stay))

    def _take_better(self, s: int) -> Detour:
        """a_ij = max(a_ij, a_is · a_sj). In a tie, the route that was found first stays."""
        sources, targets = self._neighbours(s)
        block, arithmetic = np.ix_(sources, targets), arithmetic_of(self.moves)
        avoiding = self.moves[block]
        passing = np.outer(self.moves[sources, s], self.moves[s, targets])
        better = arithmetic.max(np.array([avoiding, passing]))
        stays = arithmetic.reaches(arithmetic.store(avoiding), arithmetic.store(better))
        self.moves[block] = better
        self._via[block] = np.where(stays, self._via[block], s)
        # Only the better route is used, so it has the whole of the move and the other has none.
        nothing = better * 0
        avoiding, passing = np.where(stays, better, nothing), np.where(stays, nothing, better)
        return Detour(s, sources, targets, avoiding, passing, returns=0)

    def _neighbours(self, s: int) -> tuple[Array, Array]:
        """The states that lead to s, and those that s leads to."""
        return np.flatnonzero(self.moves[:, s] != 0), np.flatnonzero(self.moves[s] != 0)

    def _check_way_out(self, s: int) -> None:
        """From s there must be a way on, other than into the silent states already dealt with."""
        dealt_with = {s, *(detour.s for detour in self._detours)}
        _, targets = self._neighbours(s)
        if self.moves[s, s] == 1 or (len(targets) and dealt_with.issuperset(targets.tolist())):
            raise InputError("Some silent states lead only to one another, so a path never leaves.")

    @property
    def folded(self) -> Chain:
        """The chain of the emitting states. Its π lacks the chance of ending with no emission."""
        kept = self.chain.emitting
        return Chain(
            states=self.chain.labels(kept),
            initial=read_only(self.moves[OUTSIDE, kept]),
            transition=read_only(self.moves[np.ix_(kept, kept)]),
            end=None if self.chain.end is None else read_only(self.moves[kept, OUTSIDE]),
        )

    def route(self, i: int, j: int) -> list[int]:
        """The silent states on the best route from i to j. Either of those may be `OUTSIDE`."""
        route: list[int] = []
        here = i
        still_to_reach = [j]  # the last of these comes first on the route
        while still_to_reach:
            on_the_way = int(self._via[here, still_to_reach[-1]])
            if on_the_way != _DIRECT:
                still_to_reach.append(on_the_way)
            else:
                here = still_to_reach.pop()
                route.append(here)
        return route[:-1]  # without j itself

    def unfolded(self, counts: Counts) -> Counts:
        """From the counts of the folded moves, those of the chain's own moves.

        Each count is shared among the routes of its move, in proportion to their probabilities.
        """
        kept = [*self.chain.emitting, OUTSIDE]
        uses = self.moves * 0  # how often each move is made, laid out as `moves` is
        uses[np.ix_(kept, kept)] += joined(counts.initial, counts.transition, counts.end)
        last_emitters = uses[:-1, OUTSIDE].copy()
        if self.chain.end is None:
            uses[:, OUTSIDE] *= 0  # the sequence is cut off, so no move follows its last emission
        for detour in reversed(self._detours):
            _share_out(uses, detour)
        end = last_emitters if self.chain.end is None else uses[:-1, OUTSIDE]
        return Counts(uses[OUTSIDE, :-1], uses[:-1, :-1], counts.emission, end)


def _share_out(uses: Array, detour: Detour) -> None:
    """Undo one detour: the uses of i → j that pass through s become uses of i → s and of s → j."""
    s, block = detour.s, np.ix_(detour.sources, detour.targets)
    whole = detour.avoiding + detour.passing
    whole[whole == 0] = 1  # a product of floats may have become 0, and then it has no uses
    through = uses[block] * (detour.passing / whole)
    uses[block] *= detour.avoiding / whole
    uses[detour.sources, s] += through.sum(axis=1)
    uses[s, detour.targets] += through.sum(axis=0)
    uses[s, s] += through.sum() * detour.returns
