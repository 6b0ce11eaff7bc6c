"""Every known mistake: its name, where it is made, what the student is told, and what it does.

No advice gives a number away. Titles and advice are in the lecture's notation, and are translated.
"""

import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypeVar

import numpy as np

from hmmteach.core import EXACT, Arithmetic, Counts, Held, Ratio, advance
from hmmteach.families import Family, Gaussian, Poisson
from hmmteach.homework.checking.by_program import ByProgram
from hmmteach.homework.checking.decimals import as_decimal, decimals
from hmmteach.homework.checking.working import Paths, Working
from hmmteach.inputs.numbers import Array
from hmmteach.notation import SWEEPS, get_notation
from hmmteach.notation.numerals import Base

Kind = TypeVar("Kind", bound=type[Working])


@dataclass(frozen=True)
class Mistake:
    name: str
    headline: str
    explanation: str
    working: type[Working]
    topics: frozenset[str]  # of the questions in which it is looked for
    usual_in: frozenset[str]  # those of them whose variants are drawn until it shows
    needs: Callable[[Working], object]

    @property
    def shows_in_a_chain(self) -> bool:
        return self.working.arithmetic is Working.arithmetic

    @property
    def title(self) -> str:
        return re.sub(r"\$(.*?)\$", lambda found: get_notation().text(found[1]), self.headline)

    @property
    def advice(self) -> str:
        """Markdown."""
        return get_notation().prose(self.explanation)


MISTAKES: dict[str, Mistake] = {}


def mistakes_in(topics: Collection[str], work: Working, usual: bool = False) -> list[Mistake]:
    """The mistakes to look for, with the usual ones first.

    A topic is an `ask`, or one with its table, as in "update:initial" and "data:posterior".
    """
    found = [
        mistake
        for mistake in MISTAKES.values()
        if not (mistake.usual_in if usual else mistake.topics).isdisjoint(topics)
        and mistake.needs(work)
    ]
    return sorted(found, key=lambda mistake: mistake.usual_in.isdisjoint(topics))


def mistake(
    name: str,
    title: str,
    advice: str,
    usual_in: str = "",
    also: str = "",
    needs: Callable[[Working], object] = bool,
) -> Callable[[Kind], Kind]:
    def register(kind: Kind) -> Kind:
        usual = frozenset(usual_in.split())
        topics = usual.union(also.split())
        kind.is_mistaken = True
        kind.sweeps = [sweep for sweep in SWEEPS if sweep in topics]
        MISTAKES[name] = Mistake(name, title, advice, kind, topics, usual, needs)
        return kind

    return register


ON_EDGES = "forward backward viterbi likelihood log-likelihood"
AT_START = "forward viterbi likelihood log-likelihood"
FROM_ALPHA = "filtered posterior pairs update"  # a mistake in the recursion reaches these too


@mistake(
    "transposed-transition",
    "Used $A$ the wrong way round",
    r"This happens if you use $a_{ji}$ in place of $a_{ij}$. The row of $A$ is the state that "
    "you leave, and the column is the state that you enter.",
    f"{ON_EDGES} filtered posterior pairs update path-probability predicted scale-factors "
    "stationary",
    also="model:transition path-probability:path "
    "data:log-likelihood data:best-probability data:posterior data:filtered",
)
class TransposedTransition(Working):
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
    f"{ON_EDGES} best-probability path-probability",
    also=FROM_ALPHA,
)
class MissingEmission(Working):
    def b(self, n: int) -> Array:
        return self.ones if n else super().b(0)


@mistake(
    "previous-symbol",
    "Used the symbol one step too early",
    "The emission factor is for the wrong symbol. On the edge between two times, in either "
    "direction, the symbol that counts is the one at the **later** time.",
    f"{ON_EDGES} scale-factors",
    also=FROM_ALPHA,
)
class PreviousSymbol(Working):
    def b(self, n: int) -> Array:
        return super().b(max(n - 1, 0))


@mistake(
    "source-emission",
    "Took the emission at the wrong end of the edge",
    "The symbol is right, but the wrong state emits it. The chain moves first, and the state "
    "that it **arrives** in emits.",
    ON_EDGES,
)
class SourceEmission(Working):
    def b(self, n: int) -> Array:
        return super().b(n)[:, np.newaxis] if n else super().b(0)


@mistake(
    "own-emission",
    r"Put the cell's own emission into $\beta$",
    r"This multiplies by the emission of the cell's own state at its own time. $\beta$ is about "
    "the **later** symbols only, so each term has the emission of the state that it moves to.",
    also="backward",
)
class OwnEmission(Working):
    def b(self, n: int) -> Array:
        return super().b(n - 1)[:, np.newaxis] if n else super().b(0)


@mistake(
    "transposed-emission",
    "Used $B$ the wrong way round",
    "The row of $B$ is the state, and the column is the symbol that it emits.",
    also=f"{ON_EDGES} {FROM_ALPHA}",
    needs=lambda work: work.given.J == work.given.K and not work.observed.missing.any(),
)
class TransposedEmission(Working):
    def b(self, n: int) -> Array:
        return np.asarray(self.model.emission[self.observed.values[n]])


@mistake(
    "time-for-symbol",
    "Looked the emission up by the time",
    "This takes the columns of $B$ in order. The column that counts is that of the symbol which "
    "was seen at that time, $o_n$.",
    also=ON_EDGES,
    needs=lambda work: len(work.observed) <= work.given.K,
)
class TimeForSymbol(Working):
    def b(self, n: int) -> Array:
        return np.asarray(self.model.emission[:, n])


@mistake(
    "max-for-sum",
    "Took the maximum instead of the sum",
    "This keeps only the best path, as Viterbi does. Here every path counts, so the terms "
    "are added.",
    "forward backward likelihood log-likelihood filtered posterior",
    also=f"{FROM_ALPHA} data:log-likelihood",
)
class MaxForSum(Working):
    def arithmetic(self) -> Arithmetic:
        return replace(EXACT, sum=EXACT.max)


@mistake(
    "sum-for-max",
    "Took the sum instead of the maximum",
    "This adds the terms, as the forward algorithm does. Viterbi follows one path into each "
    "cell, so it keeps only the largest term.",
    "viterbi best-probability",
)
class SumForMax(Working):
    def arithmetic(self) -> Arithmetic:
        return replace(EXACT, max=EXACT.sum)


@mistake(
    "own-row-only",
    "Followed only each state's own row",
    "Each cell here comes from the same state in the neighbouring column, as if the chain never "
    "changed state. There is a term for **every** state that it could have moved between.",
    also=f"{ON_EDGES} best-probability",
)
class OwnRowOnly(Working):
    def tables(self) -> dict[str, Array]:
        tables = super().tables()
        return tables | {"transition": tables["transition"] * np.eye(self.given.J, dtype=object)}


@mistake(
    "early-maximum",
    "Took the maximum before multiplying by $A$",
    "This carries on from the largest cell of the column before, whichever state comes next. "
    r"Multiply each cell by its $a_{ij}$ first: a smaller cell may win by a likelier move.",
    also="viterbi best-probability",
)
class EarlyMaximum(Working):
    def arithmetic(self) -> Arithmetic:
        def times(left: Array, right: Array) -> Array:
            if np.shape(left)[1:] == (1,):  # a column, on its way through `advance`
                leader = left[:, 0].argmax()
                left = left * np.eye(len(left), dtype=left.dtype)[:, [leader]]
            return np.asarray(left * right)

        return replace(EXACT, times=times)


@mistake(
    "normalised-columns",
    "Normalised the columns",
    "A column that sums to 1 is conditional on the observations. This table is not rescaled: its "
    "columns shrink as more symbols have to be explained.",
    "forward backward viterbi",
)
class NormalisedColumns(Working):
    def kept(self, column: Array) -> Array:
        return Held(column, EXACT).normalised() if (column != 0).any() else column


@mistake(
    "missing-initial",
    r"Left out $\pi$",
    r"The first column has the emissions alone. The chain must also start in that state, "
    r"which has probability $\pi_j$.",
    f"{AT_START} best-probability filtered posterior path-probability scale-factors",
    also=f"{FROM_ALPHA} path-probability:path data:log-likelihood data:best-probability",
)
class MissingInitial(Working):
    def tables(self) -> dict[str, Array]:
        return super().tables() | {"initial": self.ones}


@mistake(
    "prior-as-initial",
    "Did not move the prior on",
    "The prior is for the time **before** the first observation. The chain makes one move, by "
    "$A$, before anything is emitted.",
    f"{AT_START} filtered posterior best-probability scale-factors",
    needs=lambda work: work.prior is not None,
)
class PriorAsInitial(Working):
    def tables(self) -> dict[str, Array]:
        return super().tables() | {"initial": decimals(self.prior)}


@mistake(
    "extra-transition",
    "Made a move before the first symbol",
    r"This applies $A$ once too often before the first column. $\pi$ is already the distribution "
    "of $X_0$, the state that emits $o_0$, so no move comes after it and before that symbol.",
    AT_START,
    also=FROM_ALPHA,
)
class ExtraTransition(Working):
    def tables(self) -> dict[str, Array]:
        right = self.making(Working).model
        return super().tables() | {"initial": advance(right.pi, right.a).sum().array}


@mistake(
    "missing-first-emission",
    "Left out the first emission",
    r"The first column is $\pi$ alone. The first state emits a symbol too, $o_0$.",
    AT_START,
    also=FROM_ALPHA,
)
class MissingFirstEmission(Working):
    def b(self, n: int) -> Array:
        return super().b(n) if n else self.ones


@mistake(
    "normalised-start",
    "Normalised the first column",
    "Russell and Norvig do this, and the best path stays the same. But the cells are then not the "
    "joint probabilities that the question asks for.",
    also="viterbi",
)
class NormalisedStart(Working):
    def b(self, n: int) -> Array:
        if n:
            return super().b(n)
        return np.asarray(super().b(0) / (self.model.initial * super().b(0)).sum())


@mistake(
    "missing-end",
    "Left out the end",
    "This model has end probabilities, so after the last symbol the chain must also stop.",
    "backward likelihood best-probability path-probability log-likelihood log-odds",
    needs=lambda work: work.given.end is not None,
)
class MissingEnd(Working):
    def tables(self) -> dict[str, Array]:
        return super().tables() | {"end": self.ones}


@mistake(
    "missing-silent-routes",
    "Left out the routes through silent states",
    "This uses only the direct moves. Between two symbols, and before the first and after the "
    "last, the chain may also pass through states that emit nothing.",
    also=f"{ON_EDGES} best-probability log-odds",
    needs=lambda work: "transition" in work.stated,
)
class MissingSilentRoutes(Working):
    def tables(self) -> dict[str, Array]:
        tables = super().tables()
        return tables | {k: decimals(x) for k, x in self.stated.items() if k in tables}


@mistake(
    "sd-as-variance",
    "Took the standard deviation for the variance",
    "The density is too narrow or too wide. Its exponent divides by twice the **square** of the "
    "standard deviation.",
    also=f"{ON_EDGES} emissions filtered posterior",
    needs=lambda work: isinstance(work.given.family, Gaussian),
)
class SdAsVariance(Working):
    def family(self) -> Family:
        return Gaussian(self.given.emission.means, np.sqrt(self.given.emission.sds))


@mistake(
    "missing-factorial",
    "Left out the factorial",
    "A Poisson probability divides by the factorial of the count. That is the same for every "
    "state, so it cancels in a posterior, but not here.",
    also=f"{ON_EDGES} emissions",
    needs=lambda work: isinstance(work.given.family, Poisson),
)
class MissingFactorial(Working):
    def b(self, n: int) -> Array:
        count = np.nan_to_num(self.observed.values[n])
        return np.asarray(
            super().b(n) * np.arange(1, int(min(count, 1000)) + 1, dtype=object).prod()
        )


@mistake(
    "unnormalised-posterior",
    "Did not divide by $L$",
    "These are joint probabilities with the observations. To condition on the observations, "
    "divide by their probability $L$.",
    "posterior pairs",
)
class UnnormalisedPosterior(Working):
    def posterior(self) -> Array:
        return np.asarray(self.both.joint.array)

    def pairs(self) -> Array:
        return np.asarray(super().pairs() * self.L)


@mistake(
    "filtered-for-smoothed",
    "Ignored the later symbols",
    r"This uses only the symbols up to time $n$. The later ones are evidence too, and $\beta$ "
    "brings them in.",
    "posterior update:initial update:emission",
    also="data:posterior",
)
class FilteredForSmoothed(Working):
    def posterior(self) -> Array:
        return self.filtered()


@mistake(
    "unnormalised-filter",
    r"Gave $\alpha$ for the filter",
    r"These are joint probabilities with the symbols so far. To condition on those symbols, "
    r"divide each column of $\alpha$ by its sum.",
    "filtered",
)
class UnnormalisedFilter(Working):
    def filtered(self) -> Array:
        return self.table("forward")


@mistake(
    "missing-move",
    "Did not move the chain on",
    "This rests on the belief about the present state. To predict, push that belief through $A$ "
    "once for each step ahead.",
    "predicted",
)
class MissingMove(Working):
    def predicted(self, n: int, ahead: int) -> Array:
        return super().predicted(n, 0)


@mistake(
    "likeliest-state-only",
    "Used only the likeliest state",
    "This is one state's row of $B$. Any state may emit the symbol, so weigh each row by the "
    "probability of its state, and add.",
    also="predicted:symbol",
)
class LikeliestStateOnly(Working):
    def emitted(self, belief: Array) -> Array:
        return np.asarray(self.model.emission[belief.argmax()])


@mistake(
    "missing-evidence",
    "Ignored the symbol",
    "This is where the chain settles when nothing is seen. The filter also multiplies by the "
    "emission at every step, and then divides by the sum.",
    "stationary:symbol",
)
class MissingEvidence(Working):
    def fixed_point(self, symbol: int | None) -> Array:
        return super().fixed_point(None)


@mistake(
    "last-visit-counted",
    "Counted the last visit as a departure",
    "The denominator includes time $N$, when no move is made, so the rows of your $A$ sum to "
    "less than 1. Count visits up to $N-1$ only.",
    "update:transition count:transition",
    needs=lambda work: work.given.end is None,
)
class LastVisitCounted(Working):
    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        top, bottom = super().ratio(table, paths, pseudocount)
        return Ratio(top, bottom + self.pooled(paths).end[:, np.newaxis])


@mistake(
    "independent-pairs",
    "Treated neighbouring states as independent",
    r"This uses $\gamma_n(i)\,\gamma_{n+1}(j)$ for $\xi_n(i,j)$. Neighbouring states depend "
    r"on each other through $a_{ij}$, so the edge between them must appear.",
    "pairs update:transition",
)
class IndependentPairs(Working):
    def pairs(self) -> Array:
        gamma = self.making(Working).gamma
        return np.asarray(gamma[:-1, :, np.newaxis] * gamma[1:, np.newaxis])


@mistake(
    "last-visit-dropped",
    "Left out the last visit",
    "This stops counting at $N-1$, as for $A$. The last state emits a symbol too, so for $B$ "
    "every time counts.",
    "update:emission",
)
class LastVisitDropped(Working):
    def counts(self, x: Array | None) -> Counts:
        self.gamma = self.making(Working).gamma.copy()
        self.gamma[-1] *= 0
        return super().counts(x)


@mistake(
    "unchanged-table",
    "Gave the old table",
    "These are the model's numbers from before the step. The step replaces them by the expected "
    "counts, divided by their totals.",
    "update:initial update:transition update:emission",
    needs=lambda work: not work.given.family,
)
class UnchangedTable(Working):
    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        return np.atleast_2d(self.model.parameters[table])


@mistake(
    "joined-sequences",
    "Joined the sequences end to end",
    "This counts a move from the end of one sequence to the start of the next. Each sequence "
    "starts afresh, so there is no such move.",
    also="count:transition",
    needs=lambda work: len(work.sequences) > 1,
)
class JoinedSequences(Working):
    def pooled(self, paths: Paths) -> Counts:
        counts, known = super().pooled(paths), [x for x in paths.values() if x is not None]
        for before, after in itertools.pairwise(known):
            counts.transition[before[-1], after[0]] += 1
        return counts


@mistake(
    "reversed-moves",
    "Counted the moves the wrong way round",
    "This counts each move in the row of the state that is entered. The row is the state that is "
    "left, and the column is the state that is entered.",
    "count:transition",
    needs=lambda work: work.given.end is None,
)
class ReversedMoves(Working):
    def counts(self, x: Array | None) -> Counts:
        counts = super().counts(x)
        return counts._replace(transition=counts.transition.T)


@mistake(
    "undivided-counts",
    "Gave counts for probabilities",
    "These are the counts. Divide each by the total of its row.",
    "update:transition update:emission update:end count",
)
class UndividedCounts(Working):
    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        if table == "emission" and self.given.family:  # its weighted sums
            data = self.pooled(paths).emission
            return np.asarray(
                super().estimate(table, paths, 0).T * decimals(data.gamma.sum(axis=0))
            ).T
        return np.atleast_2d(self.ratio(table, paths, pseudocount).numerator)


@mistake(
    "missing-pseudocounts",
    "Left out the pseudocounts",
    "These are the plain frequencies. Add the pseudocount to each count before you total the row.",
    "pseudocounts",
)
class MissingPseudocounts(Working):
    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        return super().ratio(table, paths, 0)


@mistake(
    "pseudocounts-not-totalled",
    "Left the pseudocounts out of the total",
    "Each count has its pseudocount, but the row's total does not, so the row sums to more than 1.",
    also="pseudocounts",
)
class PseudocountsNotTotalled(Working):
    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        top = super().ratio(table, paths, pseudocount).numerator
        return Ratio(top, super().ratio(table, paths, 0).denominator)


@mistake(
    "pseudocounts-everywhere",
    "Added pseudocounts where the model allows nothing",
    "This adds the pseudocount to every count. Where the model has a 0, the count stays 0.",
    also="pseudocounts",
)
class PseudocountsEverywhere(Working):
    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        top, bottom = super().ratio(table, paths, pseudocount)
        added = (self.model.parameters[table] == 0) * as_decimal(pseudocount)
        return Ratio(top + added, bottom + added.sum(axis=-1, keepdims=True))


@mistake(
    "grand-total",
    "Divided by the total of the whole table",
    "Your whole table sums to 1. Each row is a distribution, so divide it by its own total.",
    also="count:transition count:emission",
    needs=lambda work: not work.given.family,
)
class GrandTotal(Working):
    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        top, bottom = super().ratio(table, paths, pseudocount)
        return Ratio(top, np.full_like(bottom, top.sum()))


@mistake(
    "one-move-short",
    "Made one move too few",
    "This is the prediction for one step earlier. Count the moves between the two times.",
    "predicted:far",
)
class OneMoveShort(Working):
    def predicted(self, n: int, ahead: int) -> Array:
        return super().predicted(n, ahead - 1)


@mistake(
    "stationary-for-predicted",
    "Gave the stationary distribution",
    "This rests on where the chain settles after very many moves. Start from the present belief, "
    "and make only as many moves as the question asks for.",
    "predicted:far",
    needs=lambda work: work.given.end is None,
)
class StationaryForPredicted(Working):
    def predicted(self, n: int, ahead: int) -> Array:
        return self.fixed_point(None)


@mistake(
    "joint-for-conditional",
    "Counted the moves of a path that is given",
    "This is the joint probability with the path. Once the path is given, only the emissions "
    "are left to chance.",
    also="path-probability:observations",
)
class JointForConditional(Working):
    def path_emissions(self, x: Array) -> Array:
        return np.append(super().path_emissions(x), self.path_moves(x))


@mistake(
    "reciprocal-scale",
    "Gave the reciprocals of the scale factors",
    "Some books call the sum of a column its scale factor, and others 1 divided by that sum. "
    "The question asks for the other one.",
    also="scale-factors",
)
class ReciprocalScale(Working):
    def scale_factors(self) -> Array:
        return np.asarray(1 / super().scale_factors())


@mistake(
    "inverted-odds",
    "Took the odds upside down",
    "The sign is wrong. The model goes above the line, and the background below it.",
    also="log-odds",
)
class InvertedOdds(Working):
    def log(self, probability: Decimal, base: Base | None) -> Decimal:
        return super().log(1 / probability, base)


@mistake(
    "wrong-base",
    "Took the logarithm to another base",
    r"The probability is right, but the logarithm has the wrong base. $\ln$ is to base $e$, "
    "and bits are to base 2.",
    "log-likelihood log-odds",
)
class WrongBase(Working):
    def log(self, probability: Decimal, base: Base | None) -> Decimal:
        return super().log(probability, 10 if base == "e" else "e")


@mistake(
    "other-form",
    "Gave the right numbers in another form",
    "The work is right, but it is not in the form that the question asks for.",
)
class OtherForm(Working):
    """It is found by converting the right answer, so it has no working of its own."""


class MistakenPath(Working):
    def scores(self) -> Array:
        """[n, j]: the student takes the state with the largest at each time."""
        raise NotImplementedError


@mistake(
    "column-maxima",
    "Took the path from the column maxima",
    "This takes the largest cell of each column. A cell that leads at time $n$ may lose once "
    r"later symbols are seen. Start from the last column, and follow $\psi$ back.",
    "best-path",
)
class ColumnMaxima(MistakenPath):
    def scores(self) -> Array:
        return self.table("viterbi")


@mistake(
    "posterior-path",
    "Gave the most probable states, not the most probable path",
    r"Each of these states is the most probable at its own time, by $\gamma$. Together they "
    "need not be the most probable path, or even a possible one.",
    "best-path",
    also="data:best-path",
)
class PosteriorPath(MistakenPath):
    def scores(self) -> Array:
        is_long = isinstance(self, ByProgram)
        return self.posterior() if is_long else np.asarray(self.both.joint.array)


@mistake(
    "viterbi-path",
    "Gave the most probable path, not the most probable states",
    r"This is Viterbi's path. The question asks for the best state at each time on its own, "
    r"which $\gamma$ decides.",
    "best-states",
)
class ViterbiPath(Working):
    """Any best path fits it, so it is found by asking whether the answer is one."""
