"""Mistakes in the recursions for α, β and δ."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hmmteach.core import EXACT, Arithmetic, advance
from hmmteach.families import DiagonalGaussian, Gaussian, Independent, MultivariateGaussian, Poisson
from hmmteach.homework.checking.decimal_models import with_direct_moves_only
from hmmteach.homework.checking.decimals import decimals, normalised
from hmmteach.homework.checking.mistakes.catalogue import mistake
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array

# The topics that many of these mistakes share: those that are worked by a recursion, those that
# are worked from its first column, and those that a mistake in α reaches.
ON_EDGES = "forward backward viterbi likelihood log-likelihood"
AT_START = "forward viterbi likelihood log-likelihood"
FROM_ALPHA = "filtered posterior pairs update"

LARGEST_FACTORIAL = 1000  # nobody works out a larger one, and it would take long
GAUSSIANS = (Gaussian, DiagonalGaussian, MultivariateGaussian)


@mistake(
    "transposed-transition",
    "Used $A$ the wrong way round",
    r"This happens if you use $a_{ji}$ in place of $a_{ij}$. The row of $A$ is the state that "
    "you leave, and the column is the state that you enter.",
    usual_in=f"{ON_EDGES} filtered posterior pairs update path-probability predicted scale-factors "
    "stationary",
    also_in="model:transition path-probability:path "
    "data:log-likelihood data:best-probability data:posterior data:filtered",
)
class TransposedTransition(Working):
    """Works with the transpose of A."""

    def tables(self) -> dict[str, Array]:
        tables = super().tables()
        transposed = tables["transition"].T
        if self.prior is not None:  # the first move is made the wrong way round too
            tables = tables | {"initial": decimals(self.prior) @ transposed}
        return tables | {"transition": transposed}


@mistake(
    "missing-emission",
    "Left out the emission",
    "This counts the move into a state, but not the symbol that the state then emits. "
    "Every step has a factor from $B$ as well as one from $A$.",
    usual_in=f"{ON_EDGES} best-probability path-probability",
    also_in=FROM_ALPHA,
)
class MissingEmission(Working):
    """Multiplies by b only in the first column."""

    def b(self, n: int) -> Array:
        return super().b(0) if n == 0 else self.ones


@mistake(
    "previous-symbol",
    "Used the symbol one step too early",
    "The emission factor is for the wrong symbol. On the edge between two times, in either "
    "direction, the symbol that counts is the one at the **later** time.",
    usual_in=f"{ON_EDGES} scale-factors",
    also_in=FROM_ALPHA,
)
class PreviousSymbol(Working):
    """Uses b_j(o_{n−1}) for b_j(o_n), after the first column."""

    def b(self, n: int) -> Array:
        return super().b(max(n - 1, 0))


@mistake(
    "source-emission",
    "Took the emission at the wrong end of the edge",
    "The symbol is right, but the wrong state emits it. The chain moves first, and the state "
    "that it **arrives** in emits.",
    usual_in=ON_EDGES,
)
class SourceEmission(Working):
    """Uses a_ij · b_i(o_n) for a_ij · b_j(o_n)."""

    def b(self, n: int) -> Array:
        if n == 0:
            return super().b(0)
        return super().b(n)[:, np.newaxis]  # as a column, it multiplies the rows i of A


@mistake(
    "own-emission",
    r"Put the cell's own emission into $\beta$",
    r"This multiplies by the emission of the cell's own state at its own time. $\beta$ is about "
    "the **later** symbols only, so each term has the emission of the state that it moves to.",
    also_in="backward",
)
class OwnEmission(Working):
    """Uses a_ij · b_i(o_{n−1}) for a_ij · b_j(o_n)."""

    def b(self, n: int) -> Array:
        if n == 0:
            return super().b(0)
        return super().b(n - 1)[:, np.newaxis]  # as a column, it multiplies the rows i of A


@mistake(
    "transposed-emission",
    "Used $B$ the wrong way round",
    "The row of $B$ is the state, and the column is the symbol that it emits.",
    also_in=f"{ON_EDGES} {FROM_ALPHA}",
    needs=lambda work: work.given.J == work.given.K and not work.observed.missing.any(),
)
class TransposedEmission(Working):
    """Takes row o_n of B in place of column o_n."""

    def b(self, n: int) -> Array:
        return np.asarray(self.model.emission[self.observed.values[n]])


@mistake(
    "time-for-symbol",
    "Looked the emission up by the time",
    "This takes the columns of $B$ in order. The column that counts is that of the symbol which "
    "was seen at that time, $o_n$.",
    also_in=ON_EDGES,
    needs=lambda work: len(work.observed) <= work.given.K,
)
class TimeForSymbol(Working):
    """Takes column n of B in place of column o_n."""

    def b(self, n: int) -> Array:
        return np.asarray(self.model.emission[:, n])


@mistake(
    "max-for-sum",
    "Took the maximum instead of the sum",
    "This keeps only the best path, as Viterbi does. Here every path counts, so the terms "
    "are added.",
    usual_in="forward backward likelihood log-likelihood filtered posterior",
    also_in=f"{FROM_ALPHA} data:log-likelihood",
)
class MaxForSum(Working):
    """Takes the largest term wherever the terms should be added."""

    def arithmetic(self) -> Arithmetic:
        return replace(EXACT, sum=EXACT.max)


@mistake(
    "sum-for-max",
    "Took the sum instead of the maximum",
    "This adds the terms, as the forward algorithm does. Viterbi follows one path into each "
    "cell, so it keeps only the largest term.",
    usual_in="viterbi best-probability",
)
class SumForMax(Working):
    """Adds the terms wherever the largest should be taken."""

    def arithmetic(self) -> Arithmetic:
        return replace(EXACT, max=EXACT.sum)


@mistake(
    "own-row-only",
    "Followed only each state's own row",
    "Each cell here comes from the same state in the neighbouring column, as if the chain never "
    "changed state. There is a term for **every** state that it could have moved between.",
    also_in=f"{ON_EDGES} best-probability",
)
class OwnRowOnly(Working):
    """Keeps only the diagonal of A."""

    def tables(self) -> dict[str, Array]:
        tables = super().tables()
        return tables | {"transition": tables["transition"] * np.eye(self.given.J, dtype=object)}


@mistake(
    "early-maximum",
    "Took the maximum before multiplying by $A$",
    "This carries on from the largest cell of the column before, whichever state comes next. "
    r"Multiply each cell by its $a_{ij}$ first: a smaller cell may win by a likelier move.",
    also_in="viterbi best-probability",
)
class EarlyMaximum(Working):
    """Goes on from only the largest cell of the column before."""

    def arithmetic(self) -> Arithmetic:
        return replace(EXACT, times=_times_from_the_largest_cell)


def _times_from_the_largest_cell(left: Array, right: Array) -> Array:
    """The product. If `left` is a column of a trellis, all but its largest cell count as 0."""
    is_a_column = np.ndim(left) == 2 and left.shape[1] == 1  # that is how `advance` passes it
    if not is_a_column:
        return np.asarray(left * right)
    largest = left.argmax()
    only_the_largest = left * 0
    only_the_largest[largest] = left[largest]
    return np.asarray(only_the_largest * right)


@mistake(
    "normalised-columns",
    "Normalised the columns",
    "A column that sums to 1 is conditional on the observations. This table is not rescaled: its "
    "columns shrink as more symbols have to be explained.",
    usual_in="forward backward viterbi",
)
class NormalisedColumns(Working):
    """Divides each column by its sum."""

    def written_down(self, column: Array) -> Array:
        return normalised(column) if column.any() else column


@mistake(
    "missing-initial",
    r"Left out $\pi$",
    r"The first column has the emissions alone. The chain must also start in that state, "
    r"which has probability $\pi_j$.",
    usual_in=f"{AT_START} best-probability filtered posterior path-probability scale-factors",
    also_in=f"{FROM_ALPHA} path-probability:path data:log-likelihood data:best-probability",
    needs=lambda work: not work.is_along_routes,  # which start in the begin state for certain
)
class MissingInitial(Working):
    """Takes 1 for every π_j."""

    def tables(self) -> dict[str, Array]:
        return super().tables() | {"initial": self.ones}


@mistake(
    "prior-as-initial",
    "Did not move the prior on",
    "The prior is for the time **before** the first observation. The chain makes one move, by "
    "$A$, before anything is emitted.",
    usual_in=f"{AT_START} filtered posterior best-probability scale-factors",
    needs=lambda work: work.prior is not None,
)
class PriorAsInitial(Working):
    """Takes the prior for π, which is really prior · A."""

    def tables(self) -> dict[str, Array]:
        return super().tables() | {"initial": decimals(self.prior)}


@mistake(
    "extra-transition",
    "Made a move before the first symbol",
    r"This applies $A$ once too often before the first column. $\pi$ is already the distribution "
    "of $X_0$, the state that emits $o_0$, so no move comes after it and before that symbol.",
    usual_in=AT_START,
    also_in=FROM_ALPHA,
)
class ExtraTransition(Working):
    """Starts from π · A."""

    def tables(self) -> dict[str, Array]:
        right = self.right.model
        return super().tables() | {"initial": advance(right.pi, right.a).sum(axis=0).array}


@mistake(
    "missing-first-emission",
    "Left out the first emission",
    r"The first column is $\pi$ alone. The first state emits a symbol too, $o_0$.",
    usual_in=AT_START,
    also_in=FROM_ALPHA,
)
class MissingFirstEmission(Working):
    """Takes 1 for every b_j(o_0)."""

    def b(self, n: int) -> Array:
        return self.ones if n == 0 else super().b(n)


@mistake(
    "normalised-start",
    "Normalised the first column",
    "Russell and Norvig do this, and the best path stays the same. But the cells are then not the "
    "joint probabilities that the question asks for.",
    also_in="viterbi",
)
class NormalisedStart(Working):
    """Divides the first column by its sum, and goes on from that."""

    def b(self, n: int) -> Array:
        b = super().b(n)
        if n == 0:
            return np.asarray(b / (self.model.initial * b).sum())
        return b


@mistake(
    "missing-end",
    "Left out the end",
    "This model has end probabilities, so after the last symbol the chain must also stop.",
    usual_in="backward likelihood best-probability path-probability log-likelihood log-odds",
    needs=lambda work: work.given.end is not None and not work.is_along_routes,
)
class MissingEnd(Working):
    """Takes 1 for every end probability."""

    def tables(self) -> dict[str, Array]:
        return super().tables() | {"end": self.ones}


@mistake(
    "missing-silent-routes",
    "Left out the routes through silent states",
    "This uses only the direct moves. Between two symbols, and before the first and after the "
    "last, the chain may also pass through states that emit nothing.",
    also_in=f"{ON_EDGES} best-probability log-odds",
    needs=lambda work: bool(work.given.chain.between),
)
class MissingSilentRoutes(Working):
    """Takes a move through a silent state, such as a delete state, to be impossible."""

    def tables(self) -> dict[str, Array]:
        direct = with_direct_moves_only(self.unfolded_model)
        return super().tables() | direct.chain.tables


def _has_rival_routes(work: Working) -> bool:
    """Whether some move between two symbols, or at either end, can be made by several routes."""
    model = work.given
    if not model.chain.between:
        return False
    summed = model.folded.chain.moves
    return bool((summed != model.folded_for_viterbi.chain.moves).any())


@mistake(
    "summed-silent-routes",
    "Added the routes through silent states",
    "This adds the routes that lead from one emitting state to the next, as the forward algorithm "
    "does. Viterbi follows one path, so it keeps only the best route through the silent states.",
    also_in="viterbi best-probability",
    needs=_has_rival_routes,
)
class SummedSilentRoutes(Working):
    """Runs Viterbi on the moves of the forward algorithm."""

    def tables(self) -> dict[str, Array]:
        return self.right.folded_for("forward").model.parameters


@mistake(
    "sd-as-variance",
    "Took the standard deviation for the variance",
    "The density is too narrow or too wide. Its exponent must divide by twice the **square** of "
    "the standard deviation.",
    also_in=f"{ON_EDGES} emissions filtered posterior",
    needs=lambda work: isinstance(work.given.emitter, Gaussian | DiagonalGaussian),
)
class SdAsVariance(Working):
    """Works with the square root of each standard deviation."""

    @cached_property
    def emissions(self) -> Array:
        right = self.given.emission
        kind = DiagonalGaussian if right.features else Gaussian
        return self.emissions_by(kind(right.means, np.sqrt(right.sds)))


@mistake(
    "missing-covariance",
    "Left out the covariances",
    "This multiplies the densities of the single features. That is right only if they are "
    "independent. Use the determinant and the inverse of the whole covariance matrix.",
    also_in=f"{ON_EDGES} emissions filtered posterior",
    needs=lambda work: isinstance(work.given.emitter, MultivariateGaussian),
)
class MissingCovariance(Working):
    """Works with only the diagonal of each covariance matrix."""

    @cached_property
    def emissions(self) -> Array:
        right = self.given.emission
        return self.emissions_by(DiagonalGaussian(right.means, right.sds))


def _factors(work: Working, *families: type) -> list[tuple[Any, Array]]:
    """The emission, or each independent part of it, that is of these families; with its values."""
    emitter, observed = work.given.emitter, work.observed
    if isinstance(emitter, families):
        return [(emitter, observed.values)]
    parts = emitter.parts if isinstance(emitter, Independent) else ()
    return [
        (part, observed.column(f).values)
        for f, part in enumerate(parts)
        if isinstance(part, families)
    ]


@mistake(
    "missing-factorial",
    "Left out the factorial",
    "A Poisson probability divides by the factorial of the count. That is the same for every "
    "state, so it cancels in a posterior, but not here.",
    also_in=f"{ON_EDGES} emissions",
    needs=lambda work: bool(_factors(work, Poisson)),
)
class MissingFactorial(Working):
    """Gets each b_j(o_n) too large by the factor o_n!."""

    @cached_property
    def emissions(self) -> Array:
        b = self.right.emissions
        for _, values in _factors(self, Poisson):
            counts = np.nan_to_num(values)  # a missing one has the factor 0! = 1
            factorials = [[math.factorial(min(int(count), LARGEST_FACTORIAL))] for count in counts]
            b = b * np.array(factorials, object)
        return b


@mistake(
    "missing-constant",
    "Left out the Gaussian's constant",
    r"A Gaussian density divides by $\sqrt{2\pi}$ for each value that is observed. That is the "
    "same for every state, so it cancels in a posterior, but not here.",
    also_in=f"{ON_EDGES} emissions",
    needs=lambda work: bool(_factors(work, *GAUSSIANS)),
)
class MissingConstant(Working):
    """Never divides by √(2π)."""

    @cached_property
    def emissions(self) -> Array:
        values = np.column_stack([x for _, x in _factors(self, *GAUSSIANS)])
        present = (~np.isnan(values)).sum(axis=1, keepdims=True)
        return np.asarray(self.right.emissions * decimals((2 * math.pi) ** (present / 2)))


@mistake(
    "missing-half",
    "Left out the half in the exponent",
    "The density falls too quickly. Its exponent is minus **half** of the squared distance from "
    "the mean, in units of the spread.",
    also_in=f"{ON_EDGES} emissions filtered posterior",
    needs=lambda work: bool(_factors(work, *GAUSSIANS)),
)
class MissingHalf(Working):
    """Doubles the exponent, which is ln b_j(o_n) less ln b_j at the state's mean."""

    @cached_property
    def emissions(self) -> Array:
        exponents = np.zeros(self.right.emissions.shape)
        for gaussian, x in _factors(self, *GAUSSIANS):
            for j, mean in enumerate(gaussian.means):
                at_the_mean = np.where(np.isnan(x), np.nan, mean)
                exponents[:, j] += (gaussian.log_table(x) - gaussian.log_table(at_the_mean))[:, j]
        return np.asarray(self.right.emissions * np.exp(decimals(exponents)))


@mistake(
    "one-feature-constant",
    "Used the constant of a single feature",
    r"A Gaussian density divides by $\sqrt{2\pi}$ once for **each** feature that is observed.",
    also_in=f"{ON_EDGES} emissions",
    needs=lambda work: isinstance(work.given.emitter, MultivariateGaussian | DiagonalGaussian),
)
class OneFeatureConstant(Working):
    """Divides by √(2π) only once."""

    @cached_property
    def emissions(self) -> Array:
        present = (~np.isnan(self.observed.values)).sum(axis=1, keepdims=True)
        factors = (2 * math.pi) ** (np.maximum(present - 1, 0) / 2)
        return np.asarray(self.right.emissions * decimals(factors))


def _b_of_each_feature(work: Working) -> list[Array]:
    """For each feature, the b_j(o_n) that it would have alone, as [n, j]."""
    emitter, observed = work.given.emitter, work.observed
    tables = []
    for f, feature in enumerate(emitter.features):
        log_b = emitter.marginal(feature).log_table(observed.column(f).values)
        tables.append(decimals(np.exp(log_b)))
    return tables


@mistake(
    "first-feature-only",
    "Used only the first feature",
    "A state emits all the features together, so $b_j(o_n)$ depends on every value that is seen.",
    also_in=f"{ON_EDGES} emissions filtered posterior",
    needs=lambda work: len(work.given.emitter.features) > 1,
)
class FirstFeatureOnly(Working):
    """Ignores the other features."""

    @cached_property
    def emissions(self) -> Array:
        return _b_of_each_feature(self)[0]


@mistake(
    "added-features",
    "Added the probabilities of the features",
    "The state emits this value **and** that one. For independent features, multiply.",
    also_in=f"{ON_EDGES} emissions filtered posterior",
    needs=lambda work: isinstance(work.given.emitter, Independent),
)
class AddedFeatures(Working):
    """Adds the factors of the features that are observed."""

    @cached_property
    def emissions(self) -> Array:
        is_present = ~np.isnan(self.observed.values.T[:, :, np.newaxis])  # [f, n, 1]
        total = (np.array(_b_of_each_feature(self)) * is_present).sum(axis=0)
        return np.where(is_present.any(axis=0), total, self.ones)
