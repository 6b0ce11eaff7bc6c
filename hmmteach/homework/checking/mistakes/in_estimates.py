"""Mistakes in estimating a model, by counting or by Baum-Welch."""

import itertools
from functools import cached_property

import numpy as np

from hmmteach.core import Counts, Ratio
from hmmteach.homework.checking.decimals import ZERO, as_decimal, decimals
from hmmteach.homework.checking.mistakes.catalogue import mistake
from hmmteach.homework.checking.working import Paths, Working
from hmmteach.inputs.numbers import Array


@mistake(
    "last-visit-counted",
    "Counted the last visit as a departure",
    "The denominator includes time $N$, when no move is made, so the rows of your $A$ sum to "
    "less than 1. Count visits up to $N-1$ only.",
    usual_in="update:transition count:transition",
    needs=lambda work: work.given.end is None,
)
class LastVisitCounted(Working):
    """Adds the visit at time N to the total of each row of A."""

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        counts, totals = super().ratio(table, paths, pseudocount)
        last_visits = self.pooled(paths).end
        return Ratio(counts, totals + last_visits[:, np.newaxis])


@mistake(
    "independent-pairs",
    "Treated neighbouring states as independent",
    r"This uses $\gamma_n(i)\,\gamma_{n+1}(j)$ for $\xi_n(i,j)$. Neighbouring states depend "
    r"on each other through $a_{ij}$, so the edge between them must appear.",
    usual_in="pairs update:transition",
)
class IndependentPairs(Working):
    """Takes γ_n(i) · γ_{n+1}(j) for ξ_n(i, j)."""

    def pairs(self) -> Array:
        gamma = self.right.gamma
        return np.asarray(gamma[:-1, :, np.newaxis] * gamma[1:, np.newaxis])


@mistake(
    "last-visit-dropped",
    "Left out the last visit",
    "This stops counting at $N-1$, as for $A$. The last state emits a symbol too, so for $B$ "
    "every time counts.",
    usual_in="update:emission",
)
class LastVisitDropped(Working):
    """Takes 0 for every γ_N(j)."""

    @cached_property
    def gamma(self) -> Array:
        gamma = self.right.gamma.copy()
        gamma[-1] *= 0
        return gamma


@mistake(
    "unchanged-table",
    "Gave the old table",
    "These are the model's numbers from before the step. The step replaces them by the expected "
    "counts, divided by their totals.",
    usual_in="update:initial update:transition update:emission",
    needs=lambda work: work.reads_b_from_a_table,
)
class UnchangedTable(Working):
    """Copies the table that the step should replace."""

    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        return np.atleast_2d(self.reestimated(paths).parameters[table])


@mistake(
    "joined-sequences",
    "Joined the sequences end to end",
    "This counts a move from the end of one sequence to the start of the next. Each sequence "
    "starts afresh, so there is no such move.",
    also_in="count:transition",
    needs=lambda work: len(work.sequences) > 1 and not work.is_along_routes,
)
class JoinedSequences(Working):
    """Counts one more move between each path and the next."""

    def pooled(self, paths: Paths) -> Counts:
        counts = super().pooled(paths)
        known_paths = [x for x in paths.values() if x is not None]
        for before, after in itertools.pairwise(known_paths):
            counts.transition[before[-1], after[0]] += 1
        return counts


@mistake(
    "reversed-moves",
    "Counted the moves the wrong way round",
    "This counts each move in the row of the state that is entered. The row is the state that is "
    "left, and the column is the state that is entered.",
    usual_in="count:transition",
    needs=lambda work: work.given.end is None,
)
class ReversedMoves(Working):
    """Counts a move from i to j as one from j to i."""

    def counts(self, x: Array | None) -> Counts:
        counts = super().counts(x)
        return counts._replace(transition=counts.transition.T)


@mistake(
    "undivided-counts",
    "Gave counts for probabilities",
    "These are the counts. Divide each by the total of its row.",
    usual_in="update:transition update:emission update:end count",
)
class UndividedCounts(Working):
    """Stops before dividing by the totals."""

    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        if table in self.given.parameters:
            return np.atleast_2d(self.ratio(table, paths, pseudocount).numerator)
        # A fitted mean is a weighted sum over the sum of its weights, so undo that division.
        weights = decimals(self.pooled(paths).emission.gamma.sum(axis=0))
        return np.asarray(super().estimate(table, paths, 0) * weights[:, np.newaxis])


@mistake(
    "missing-pseudocounts",
    "Left out the pseudocounts",
    "These are the plain frequencies. Add the pseudocount to each count before you total the row.",
    usual_in="pseudocounts",
)
class MissingPseudocounts(Working):
    """Takes 0 for the pseudocount."""

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        return super().ratio(table, paths, 0)


@mistake(
    "pseudocounts-not-totalled",
    "Left the pseudocounts out of the total",
    "Each count has its pseudocount, but the row's total does not, so the row sums to more than 1.",
    also_in="pseudocounts",
)
class PseudocountsNotTotalled(Working):
    """Divides the counts with their pseudocounts by the totals without them."""

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        counts = super().ratio(table, paths, pseudocount).numerator
        plain_totals = super().ratio(table, paths, 0).denominator
        return Ratio(counts, plain_totals)


@mistake(
    "pseudocounts-everywhere",
    "Added pseudocounts where the model allows nothing",
    "This adds the pseudocount to every count. Where the model has a 0, the count stays 0.",
    also_in="pseudocounts",
)
class PseudocountsEverywhere(Working):
    """Adds the pseudocount to the zeros of the model too."""

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        counts, totals = super().ratio(table, paths, pseudocount)
        is_zero = self.reestimated(paths).parameters[table] == 0
        added = np.where(is_zero, as_decimal(pseudocount), ZERO)  # type: ignore[call-overload]
        return Ratio(counts + added, totals + added.sum(axis=-1, keepdims=True))


@mistake(
    "grand-total",
    "Divided by the total of the whole table",
    "Your whole table sums to 1. Each row is a distribution, so divide it by its own total.",
    also_in="count:transition count:emission",
    needs=lambda work: work.reads_b_from_a_table,
)
class GrandTotal(Working):
    """Divides every count by the sum of all the counts."""

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        counts, totals = super().ratio(table, paths, pseudocount)
        return Ratio(counts, np.full_like(totals, counts.sum()))
