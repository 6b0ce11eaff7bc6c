"""Baum-Welch with silent states as the books work it: one move at a time.

The expected count of a move k → l is Σ_i f_k(i) · a_kl · e_l(x_{i+1}) · b_l(i+1) / P, in Durbin's
letters. For a silent l, b_l(i) takes the place of e_l(x_{i+1}) · b_l(i+1).

`Working` counts the folded moves, and shares each count among its routes. With right numbers that
gives the same counts, but it never reads the cell of a silent state k.

The vectors here are laid out as `Chain.moves` is: every state, and last the start or the stop.
"""

from functools import reduce

import numpy as np

from hmmteach.core import Counts
from hmmteach.core.chain import OUTSIDE
from hmmteach.homework.checking.decimals import ONE, ZERO
from hmmteach.homework.checking.working import Paths, Working
from hmmteach.inputs.numbers import Array


class MoveByMove(Working):
    """The right working of a model with silent states, which counts each of its own moves."""

    def pooled(self, paths: Paths) -> Counts:
        if any(x is not None for x in paths.values()):  # a known path shows no silent states
            return super().pooled(paths)
        return reduce(Counts.plus, [self.on(k)._expected_counts() for k in paths])

    def _expected_counts(self) -> Counts:
        """The counts of this sequence, with rows for the silent states."""
        columns = range(len(self.observed) + 1)
        before = np.array([self._reaching(seen) for seen in columns])  # [seen, k]
        after = np.array([self._finishing(seen) for seen in columns])  # [seen, l]
        uses = (before.T @ after) * self.unfolded_model.chain.moves / self.L
        return Counts(
            initial=uses[OUTSIDE, :-1],
            transition=uses[:-1, :-1],
            emission=self.model.emitter.count(self.observed.values, self.gamma),
            end=uses[:-1, OUTSIDE],
        )

    def _reaching(self, seen: int) -> Array:
        """The forward cell of each state after so many symbols: the student's, if they wrote it."""
        chain = self.given.chain
        model = self.unfolded_model
        cells = np.full(len(chain.states) + 1, ZERO)
        cells[[*chain.emitting, *chain.between, OUTSIDE]] = self.whole_column("forward", seen)
        # The begin and the end state have no boxes on the sheet.
        cells[chain.begins] = cells[OUTSIDE] * model.all_routes.moves[OUTSIDE, chain.begins]
        cells[chain.ends] = cells @ model.chain.moves[:, chain.ends]
        return cells

    def _finishing(self, seen: int) -> Array:
        """The probability of the symbols that are left, if the next move goes into each state."""
        chain = self.given.chain
        rest = np.full(len(chain.states) + 1, ZERO)
        if seen < len(self.observed):
            rest[chain.emitting] = self.b(seen) * self.table("backward")[seen]
        else:
            rest[OUTSIDE] = ONE
        # No question asks for the β of a silent state, so it comes from the routes out of it.
        silent = list(chain.silent)
        rest[silent] = self.unfolded_model.all_routes.moves[silent] @ rest
        return rest
