"""A problem as a student works it: the core's algorithms, on the numbers that the sheet gives.

A `Working` does everything right. Each mistake is a subclass that gets one method wrong. Any of
them can also round as a student does, and carry on from the student's own answers (see `ways`).

A method such as `posterior()` gives the answer to a question. Its partner, here `gamma`, gives the
same quantity as later parts use it, which is the student's own number wherever they wrote one.
"""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from hmmteach.core import (
    EXACT,
    HMM,
    Algorithm,
    Arithmetic,
    Counts,
    Emitter,
    ForwardBackward,
    Likelihoods,
    Probabilities,
    Ratio,
    Rules,
    advance,
    expected_counts,
    forward_backward,
    ratios,
    with_silent_states,
)
from hmmteach.core.backward import backward_recursion
from hmmteach.core.forward import forward_recursion
from hmmteach.core.silent_cells import silent_alpha, silent_delta
from hmmteach.core.viterbi import viterbi_recursion
from hmmteach.homework.checking.decimal_models import (
    as_the_student_has_it,
    folded,
    steady_distribution,
    tables_in_decimals,
)
from hmmteach.homework.checking.decimals import (
    ONE,
    antilog,
    as_decimal,
    decimals,
    each,
    log,
    normalised,
)
from hmmteach.homework.checking.own_numbers import (
    overlaid,
    path_name,
    prediction_name,
    silent_cells_name,
)
from hmmteach.homework.checking.rounding import Rounding
from hmmteach.homework.checking.silent_steps import STOP, SilentSteps
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.ways import WayOfWorking
from hmmteach.inputs.numbers import Array
from hmmteach.notation import SWEEPS
from hmmteach.notation.numerals import Base
from hmmteach.training.counting import path_counts

EXACT_TIE = 1 - Decimal("1e-15")  # a number that is this share of the best is equal to it
SHORT = 6  # on so few observations, errors that all lean one way stay inside the tolerance
_RECURSIONS = {
    "forward": forward_recursion,
    "backward": backward_recursion,
    "viterbi": viterbi_recursion,
}
# The sequences to count in, by index. Each has its known path, or None to count over every path.
Paths: TypeAlias = Mapping[int, Array | None]


class Working(WayOfWorking):
    """The right working of a problem. Its results are arrays of decimals."""

    sweeps: ClassVar[Sequence[str]] = SWEEPS  # the trellises in which a mistake shows

    @cached_property
    def right(self) -> "Working":
        """The same work, with no mistake."""
        return self.making(Working)

    def roundings(self, precision: Precision) -> list["Working"]:
        """The same work in each way of rounding whose errors can add up, as with 0.167 for 1/6."""
        found = []
        if not self.reads_b_from_a_table:  # each b comes from a formula, too low or too high
            found += [Rounding(precision, direction=-1), Rounding(precision, direction=1)]
        elif precision.base or self.unaided.right._has_long_entries:  # copying rounds them
            found.append(Rounding(precision))
        if len(self.observed) > SHORT and not self.is_mistaken:
            found.append(Rounding(precision, at_each_step=True))
        return [self.rounded_by(rounding) for rounding in found]

    @cached_property
    def _has_long_entries(self) -> bool:
        """Whether some number of the model has more than three figures."""
        to_three_figures = Rounding(Precision())
        tables = self.model.parameters.values()
        return any((to_three_figures.rounded(table) != table).any() for table in tables)

    # What goes in. These are the methods that most mistakes get wrong.

    def tables(self) -> dict[str, Array]:
        """π, A, and any B and end, over the states that emit."""
        if self.is_mistaken:  # a mistake starts from these, and its own `tables` changes them
            return self.right.model.parameters
        model = self.unfolded_model if self.own else self.given
        tables = tables_in_decimals(folded(model, self.is_for_viterbi))
        if self.rounding:
            tables = {name: self.rounding.rounded(table) for name, table in tables.items()}
        return tables

    def arithmetic(self) -> Arithmetic:
        """How numbers are multiplied, added and compared."""
        return self.rounding.arithmetic() if self.rounding else EXACT

    def b(self, n: int) -> Array:
        """The emission factor on the way into time n."""
        return np.asarray(self.emissions[n])

    def written_down(self, column: Array) -> Array:
        """A column of a trellis, as the student writes it down."""
        return column

    @cached_property
    def emissions(self) -> Array:
        """b_j(o_n) as [n, j]."""
        if self.is_mistaken:
            return self.right.emissions
        return self.emissions_by(self.model.emitter)

    def emissions_by(self, emitter: Emitter) -> Array:
        """b_j(o_n) as [n, j], if this is what the states emit."""
        observed = self.observed
        if self.reads_b_from_a_table:
            b = emitter.b(observed)[:].plain()  # [:] takes the rows of all the times
        else:
            log_b = emitter.log_table(observed.values)
            if self.rounding:
                log_b = self.rounding.with_formula_errors(log_b, observed, emitter.is_density)
            b = each(lambda logarithm: antilog(as_decimal(logarithm), "e"), log_b)
        if observed.known is not None:  # where the state is known, every other state gets 0
            b = b * observed.allowed(self.given.J).astype(object)
        return self._own_or("emissions", b)

    @cached_property
    def reads_b_from_a_table(self) -> bool:
        """Whether the sheet gives each b_j(k). If not, the student works it out by a formula."""
        return bool(self.given.emitter.probability_tables)

    @cached_property
    def model(self) -> HMM:
        """The model that the recursions run on: these `tables`, with this `arithmetic`."""
        return self.given.folded.with_valid_tables(self.tables(), self.arithmetic())

    @cached_property
    def unfolded_model(self) -> HMM:
        """The model with any silent states, and with the student's own tables, but no mistake."""
        return as_the_student_has_it(self.given, self.own, self.prior)

    @cached_property
    def ones(self) -> Array:
        return np.full(self.given.J, ONE)

    def _probabilities(self, array: Array) -> Probabilities:
        return Probabilities(array, self.model.arithmetic)

    # The trellises

    def times(self, algorithm: Algorithm) -> range:
        """Each n, in the order in which the algorithm reaches it."""
        times = range(len(self.observed))
        return times[::-1] if algorithm == "backward" else times

    def table(self, algorithm: Algorithm) -> Array:
        """α, β or δ as [n, j], with the student's own number wherever they wrote one."""
        if algorithm not in self.sweeps:  # the mistake is not made in this table
            return self.right.table(algorithm)
        if algorithm not in self._trellises:
            if self.uses_own_silent_cells(algorithm):
                columns = list(self._columns_through_silent_cells(algorithm))
            else:
                columns = list(self.folded_for(algorithm)._columns(algorithm))
            if algorithm == "backward":
                columns.reverse()
            self._trellises[algorithm] = self._own_or(algorithm, columns)
        return self._trellises[algorithm]

    @cached_property
    def _trellises(self) -> dict[str, Array]:
        """The tables that have been computed so far."""
        return {}

    @cached_property
    def _every_b(self) -> Any:
        """`b(n)` for each n. A mistake may change its shape, so this is a list and not an array."""
        return [self._probabilities(self.b(n)) for n in range(len(self.observed))]

    def _columns(self, algorithm: Algorithm) -> Iterator[Array]:
        """The columns from the core's recursion, in its order."""
        for step in _RECURSIONS[algorithm](self.model, self._every_b):
            yield self.written_down(step.stored_values)

    def column(self, algorithm: Algorithm, n: int, previous: Array | None) -> Array:
        """Column n by one step from any `previous` column, or the first column if that is None."""
        if not self.uses_own_silent_cells(algorithm):
            return self._folded_column(algorithm, n, previous)
        whole = self._with_silent_cells(algorithm, n, previous)
        return np.asarray(self.silent_steps(algorithm).into_emitting_states(whole) * self.b(n))

    def _folded_column(self, algorithm: Algorithm, n: int, previous: Array | None) -> Array:
        """The same, where each move stands for its routes through any silent states."""
        way = self.folded_for(algorithm)
        if previous is None:
            return next(way._columns(algorithm))
        # weights[k, j] leads from cell k of the previous column to cell j of this one.
        if algorithm == "backward":
            weights = (way.model.a * way._every_b[n + 1]).T
        else:
            weights = way.model.a * way._every_b[n]
        terms = advance(way._probabilities(previous), weights)
        column = terms.max(axis=0) if algorithm == "viterbi" else terms.sum(axis=0)
        return self.written_down(column.array)

    def implied_emissions(self, algorithm: Algorithm) -> Array:
        """The b_j(o_n) that would give the student's own α or δ, as [n, j].

        Each cell is b_j(o_n) times what enters it. Where nothing enters, nothing is implied.
        """
        table = self.table(algorithm)
        before = [None, *table[:-1]]
        expected = np.array([self.column(algorithm, n, column) for n, column in enumerate(before)])
        implied = np.full(table.shape, None, object)
        np.divide(self.emissions * table, expected, out=implied, where=expected != 0)
        return implied

    def check_possible(self) -> None:
        """Raise, and say where, if the observations cannot occur."""
        if not (self.table("forward")[-1] * self.model.stopping).any():
            forward_backward(self.given, self.given.b(self.observed))  # which raises the error

    # The silent cells of a trellis. In these methods, `seen` is the number of symbols so far.

    def silent_table(self, algorithm: Literal["forward", "viterbi"]) -> Array:
        """The cells of the silent states in `chain.between`, as [seen, state]."""
        if self.uses_own_silent_cells(algorithm):
            steps = self.silent_steps(algorithm)
            counts = range(len(self.observed) + 1)
            columns = [self.whole_column(algorithm, seen) for seen in counts]
            return np.array([steps.into_silent_states(column) for column in columns])
        model = self.unfolded_model.with_valid_tables({}, self.arithmetic())
        step = silent_delta if algorithm == "viterbi" else silent_alpha
        rows = [step(model, None).plain()]  # before the first symbol
        for column in self.table(algorithm):
            rows.append(step(model, self._probabilities(column)).plain())
        return np.array(rows)

    def silent_steps(self, algorithm: Algorithm) -> SilentSteps:
        """The single moves of this trellis, into and out of its silent cells."""
        return self.folded_for(algorithm)._silent_steps

    @cached_property
    def _silent_steps(self) -> SilentSteps:
        model = self.unfolded_model
        return SilentSteps(self.given.chain, model, self.is_for_viterbi, self.rounding)

    def whole_column(self, algorithm: Algorithm, seen: int) -> Array:
        """A column of `table` with its silent cells, which are the student's own if it uses any."""
        emitting = self.table(algorithm)[seen - 1] if seen else None
        return self._with_silent_cells(algorithm, seen, emitting)

    def _with_silent_cells(self, algorithm: Algorithm, seen: int, emitting: Array | None) -> Array:
        own = None
        if self.uses_own_silent_cells(algorithm):
            own = self.own[silent_cells_name(algorithm), self.index][:, seen]
        return self.silent_steps(algorithm).whole_column(emitting, own)

    def _columns_through_silent_cells(self, algorithm: Algorithm) -> Iterator[Array]:
        column = None
        for n in self.times(algorithm):
            column = self.column(algorithm, n, column)
            yield column

    def stops_through_own_silent_cells(self, algorithm: Algorithm) -> bool:
        """Whether L or P* takes terms from the student's last silent cells.

        With no end probabilities, a path is cut off at its last symbol, before any silent state.
        """
        return self.uses_own_silent_cells(algorithm) and self.given.end is not None

    def _gathered_at_the_stop(self, algorithm: Algorithm) -> Decimal:
        last = self.whole_column(algorithm, len(self.observed))
        return self.silent_steps(algorithm).gathered(last, STOP)

    # Probabilities of the whole sequence

    def likelihood(self) -> Any:
        """L, from the student's scale factors or β if they have only those, and else from α."""
        if self.has_own("scale-factors"):
            stopping = (self.belief(-1) * self.model.stopping).sum()
            return self._own_or("scale-factors", self.scale_factors()).prod() * stopping
        if self.stops_through_own_silent_cells("forward"):
            return self._gathered_at_the_stop("forward")
        has_own_alpha = self.has_own("forward") or self.uses_own_silent_cells("forward")
        if self.has_own("backward") and not has_own_alpha:
            terms = self.column("forward", 0, None) * self.table("backward")[0]
        else:
            terms = self.table("forward")[-1] * self.model.stopping
        return self._probabilities(terms).sum(axis=0).array

    @cached_property
    def L(self) -> Any:
        """The likelihood, as later parts use it."""
        return self._own_number_or("likelihood", self.likelihood())

    def closing_deltas(self) -> Array:
        """δ_N(j) for each j, times the probability of then stopping."""
        return np.asarray(self.table("viterbi")[-1] * self.for_viterbi.model.stopping)

    def best_probability(self) -> Any:
        """P*, the probability of the best path together with the observations."""
        if self.stops_through_own_silent_cells("viterbi"):
            return self._gathered_at_the_stop("viterbi")
        return self._probabilities(self.closing_deltas()).max(axis=0).array

    def path_moves(self, x: Array) -> Array:
        """The probability of each move of the path x: its start, its transitions, and its stop."""
        start = self.model.initial[x[0]]
        transitions = self.model.transition[x[:-1], x[1:]]
        stop = self.model.stopping[x[-1]]
        return np.array([start, *transitions, stop], object)

    def path_emissions(self, x: Array) -> Array:
        """The probability of each emission on the path x."""
        return np.array([self.b(n)[j] for n, j in enumerate(x)], object)

    def path_probability(self, x: Array) -> Any:
        """The probability of the path x together with the observations."""
        probability = self.path_moves(x).prod() * self.path_emissions(x).prod()
        if self.has_own("best-probability") and self.unaided._has_best_probability(x):
            # The student has already written this very number, as P*.
            probability = self._own_number_or("best-probability", probability)
        return self._own_number_or(path_name(x), probability)

    def _has_best_probability(self, x: Array) -> bool:
        """Whether x is a best path, and no other route through silent states adds to it."""
        by_best_route = self.for_viterbi.path_probability(x)
        is_best = by_best_route / self.best_probability() > EXACT_TIE
        return bool(is_best and by_best_route / self.path_probability(x) > EXACT_TIE)

    def log(self, probability: Decimal, base: Base | None) -> Decimal:
        """The logarithm that a question asks for."""
        return log(probability, base)

    # The filter, and what follows from it

    @cached_property
    def scaled(self) -> Array:
        """The scaled forward algorithm's columns as [n, j], each before it is divided by its sum.

        Each follows from the student's own filter at the time before, where they wrote one.
        """
        own = self.own_table("filtered")
        columns = [self._folded_column("forward", 0, None)]
        for n in range(1, len(self.observed)):
            belief = normalised(columns[-1])
            if own is not None:
                belief = overlaid(belief, own[n - 1])
            columns.append(self._folded_column("forward", n, belief))
        return np.array(columns, object)

    def filtered(self) -> Array:
        """P(X_n = j | Y_0, …, Y_n) as [n, j]. Each row follows from any own row before it."""
        return normalised(self.scaled if self.has_own("filtered") else self.table("forward"))

    def scale_factors(self) -> Array:
        """c_n = P(Y_n = o_n | the symbols before it)."""
        if self.has_own("filtered"):
            return np.asarray(self.scaled.sum(axis=1))
        totals = self.table("forward").sum(axis=1)
        return np.asarray(totals / np.array([ONE, *totals[:-1]]))

    def beliefs(self) -> Array:
        """The filter, as later parts use it."""
        return self._own_or("filtered", self.filtered())

    def belief(self, n: int) -> Array:
        """Row n of `beliefs`. With no observations, it is the distribution at the start."""
        if len(self.observed) == 0:
            return self.model.initial if self.prior is None else decimals(self.prior)
        return np.asarray(self.beliefs()[n])

    def predicted(self, n: int, ahead: int) -> Array:
        """P(X_{n+ahead} = j | Y_0, …, Y_n), by way of any nearer prediction of the student's."""
        belief = self.belief(n)
        for step in range(1, ahead + 1):
            belief = self._own_or(prediction_name(n + step, n), belief @ self.model.transition)
        if self.model.end is None:
            return belief
        return normalised(belief)  # given that the chain has not stopped by then

    def emitted(self, belief: Array) -> Array:
        """The distribution of the symbol, from that of its state."""
        return np.asarray(belief @ self.model.emission)

    def fixed_point(self, symbol: int | None) -> Array:
        """The belief that one more step leaves as it is, if `symbol` is seen, or nothing is."""
        if symbol is None:
            return steady_distribution(self.model.transition)
        return steady_distribution(self.model.transition * self.model.emission[:, symbol])

    # Smoothing

    @cached_property
    def _alpha_and_beta(self) -> ForwardBackward:
        """α and β as `table` gives them, in the form from which the core finds γ and ξ."""
        row_of_each_time = np.arange(len(self.observed))
        b = Likelihoods(Probabilities(self.emissions, EXACT), row_of_each_time)
        alpha = self._probabilities(self.table("forward"))
        beta = self._probabilities(self.table("backward"))
        return ForwardBackward(self.model, b, alpha, beta)

    def unnormalised_posterior(self) -> Array:
        """α_n(j) · β_n(j), or any other numbers that are proportional to γ_n at each n."""
        return np.asarray(self._alpha_and_beta.joint.array)

    def posterior(self) -> Array:
        """γ as [n, j]: from α and β, or by adding up the student's own ξ where they have it."""
        joint = self.unnormalised_posterior()
        gamma = np.asarray(joint / self.L) if self.has_own("likelihood") else normalised(joint)
        own_pairs = self.own_table("pairs")
        if own_pairs is None:
            return gamma
        for n, row in enumerate(own_pairs):
            if any(number is not None for number in row):
                gamma[n] = self.xi[n].sum(axis=1)
                gamma[n + 1] = self.xi[n].sum(axis=0)
        return gamma

    def pairs(self) -> Array:
        """ξ as [n, i, j], divided by the student's own L if they have one."""
        worked = self._alpha_and_beta
        if self.has_own("likelihood"):
            return np.asarray(worked.xi * (worked.L.array / self.L))
        return worked.xi

    @cached_property
    def gamma(self) -> Array:
        """γ, as later parts use it."""
        return self._own_or("posterior", self.posterior())

    @cached_property
    def xi(self) -> Array:
        """ξ, as later parts use it."""
        return self._own_or("pairs", self.pairs())

    # Re-estimation

    def counts(self, x: Array | None) -> Counts:
        """The counts of one sequence: along the path x, or with None, expected over all paths."""
        if x is not None:
            return path_counts(self.model, self.observed.values, x)
        return expected_counts(self.model, self.observed.values, self.gamma, self.xi)

    def reestimated(self, paths: Paths) -> HMM:
        """The model whose tables are estimated.

        Baum-Welch re-estimates the book's own tables, with their silent states. A known path of
        emitting states does not show its silent ones, so it gives the tables of the folded model.
        """
        if self.given.chain.silent and _are_unknown(paths):
            return self.unfolded_model
        return self.model

    def pooled(self, paths: Paths) -> Counts:
        """The counts of these sequences together, for the tables of the `reestimated` model."""
        counts = reduce(Counts.plus, [self.on(k).counts(x) for k, x in paths.items()])
        return with_silent_states(self.reestimated(paths), counts)

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        """The counts and the totals whose quotients are one new table of probabilities."""
        in_every_table = dict.fromkeys(Counts._fields, as_decimal(pseudocount))
        rules = Rules(pseudocounts=in_every_table)
        ratio = ratios(self.reestimated(paths), self.pooled(paths), rules)[table]
        is_by_own_gamma = _are_unknown(paths) and self.has_own("posterior") and not pseudocount
        if not is_by_own_gamma or self.given.chain.silent:  # γ has no column for a silent state
            return ratio
        # The books' formulae use γ as it stands, even where the student's does not sum to 1.
        if table == "initial":  # π is the mean of γ_0 over the sequences
            return Ratio(ratio.numerator, np.full_like(ratio.denominator, Decimal(len(paths))))
        if table == "transition":  # row i is divided by Σ_n γ_n(i)
            gammas = [self.on(k).gamma for k in paths]
            if self.model.end is None:  # then no state is left at the last time
                gammas = [gamma[:-1] for gamma in gammas]
            return Ratio(ratio.numerator, np.vstack(gammas).sum(axis=0)[:, np.newaxis])
        return ratio

    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        """One table of the new model, with two dimensions. A row with no counts stays as it was."""
        old = self.reestimated(paths).parameters
        if table not in old:  # it holds parameters such as means, which are fitted and not divided
            return decimals(self.given.emitter.refitted(self.pooled(paths).emission).matrix)
        return np.atleast_2d(self.ratio(table, paths, pseudocount).divided(otherwise=old[table]))


def _are_unknown(paths: Paths) -> bool:
    return all(x is None for x in paths.values())
