"""Mistakes in estimating a model, by counting or by Baum-Welch."""

import itertools
from decimal import Decimal
from functools import cached_property

import numpy as np

from hmmteach.core import Counts, Ratio
from hmmteach.families import MultivariateGaussian
from hmmteach.homework.checking.decimals import ZERO, as_decimal, decimals
from hmmteach.homework.checking.mistakes.catalogue import mistake
from hmmteach.homework.checking.spreads import Spread, spreads_of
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


class WrongSpreads(Working):
    """The base of the mistakes that get the means right, and each variance or covariance wrong."""

    def covariances(self, spread: Spread, right: Array, paths: Paths) -> Array:
        """Its value in each state, from the `right` table of all the parameters."""
        raise NotImplementedError

    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        right = super().estimate(table, paths, pseudocount)
        wrong = right.copy()
        for spread in spreads_of(self.given.emitter):
            wrong[:, spread.column] = spread.of(self.covariances(spread, right, paths))
        return wrong


def _has_spreads(work: Working) -> bool:
    return bool(spreads_of(work.given.emitter))


@mistake(
    "sample-variance",
    "Divided by one less than the number of observations",
    "That gives the unbiased variance. The estimate of greatest likelihood divides by the number "
    "of observations itself.",
    also_in="count:emission",
    needs=_has_spreads,
)
class SampleVariance(WrongSpreads):
    """Divides by n − 1."""

    def covariances(self, spread: Spread, right: Array, paths: Paths) -> Array:
        counts = self.pooled(paths).emission
        weights = counts.gamma
        if spread.is_sd and self.given.emitter.features:  # each feature has its own observations
            weights = weights[~np.isnan(counts.x[:, spread.features[0]])]
        n = decimals(weights.sum(axis=0))
        return np.asarray(spread.covariance(right[:, spread.column]) * n / np.maximum(n - 1, 1))


@mistake(
    "spread-about-old-mean",
    "Measured the spread from the old mean",
    "Find the new mean first. A variance or covariance uses the distances from that new mean.",
    also_in="update:emission count:emission",
    needs=_has_spreads,
)
class SpreadAboutOldMean(WrongSpreads):
    """Subtracts the given model's means, which adds the product of their shifts."""

    def covariances(self, spread: Spread, right: Array, paths: Paths) -> Array:
        shifts = (right - decimals(self.given.emitter.matrix))[:, spread.means]
        return np.asarray(spread.covariance(right[:, spread.column]) + shifts.prod(axis=1))


@mistake(
    "sd-for-variance",
    "Confused the variance and the standard deviation",
    "The standard deviation is the square root of the variance. Check which one each box asks for.",
    also_in="update:emission count:emission",
    needs=_has_spreads,
)
class SdForVariance(WrongSpreads):
    """Writes the sd where a variance is asked for, and the variance where an sd is."""

    def covariances(self, spread: Spread, right: Array, paths: Paths) -> Array:
        f, g = spread.features
        covariances = spread.covariance(right[:, spread.column])
        if f != g:
            return np.asarray(covariances)
        return np.asarray(covariances ** Decimal(2 if spread.is_sd else "0.5"))


@mistake(
    "missing-conditional-variance",
    "Treated a filled gap as an observed value",
    "The expected square of a missing value is the square of its expected value **plus** its "
    "variance, given the state and the other features.",
    also_in="update:emission count:emission",
    needs=lambda work: isinstance(work.given.emitter, MultivariateGaussian),
)
class MissingConditionalVariance(WrongSpreads):
    """Fills each gap with its expected value, and adds nothing for the doubt about it."""

    def covariances(self, spread: Spread, right: Array, paths: Paths) -> Array:
        counts = self.pooled(paths).emission
        f, g = spread.features
        sigma = self.given.emission.covariances
        left_out = np.zeros(self.given.J)
        for x, weights in zip(counts.x, counts.gamma, strict=True):
            if np.isnan(x[[f, g]]).all():
                has = ~np.isnan(x)
                slopes = np.linalg.solve(sigma[:, has][:, :, has], sigma[:, has])
                doubt = sigma - sigma[:, :, has] @ slopes  # what remains, given the other values
                left_out += weights * doubt[:, f, g]
        totals = np.maximum(counts.gamma.sum(axis=0), np.finfo(float).tiny)
        return np.asarray(right[:, spread.column] - decimals(left_out / totals))
