"""Questions that estimate a table from observations: what they share, and Baum-Welch."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any, cast

import msgspec
import numpy as np

from hmmteach.errors import InputError
from hmmteach.families import MultivariateGaussian
from hmmteach.families.meanings import column_meanings
from hmmteach.homework.checking.boxes import FEW_BOXES, Place, TypedRows, is_blank, number_entry
from hmmteach.homework.checking.by_program import ByProgram
from hmmteach.homework.checking.decimals import decimals, written
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.spreads import spreads_of
from hmmteach.homework.checking.tolerance import ONE_ROUNDING, Precision, Tolerance
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.model_tables import LETTERS, TableQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.smoothing import (
    PairsQuestion,
    PosteriorQuestion,
    forward_backward_steps,
)
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation

_NO_SUBTRACTING = r"Do not take a small $\gamma_n(j)$ as 1 minus the others: it loses its figures."
_EVERY_COUNT = (
    "This may be right work with the pseudocount added to every count. Many books do that, and the "
    "sheet may not have said which counts the model allows."
)
_WITH_GAPS = (
    "Where an observation has only some of its values, replace each term that needs a missing "
    "value by its expected value under the given model, for that state and the other values."
)
_FEATURE_BY_FEATURE = "Estimate each feature from only those observations that have its value."
_WHOLLY_MISSING = "Leave out of this estimate any observation that is wholly missing."
_ROUND_AT_THE_END = "Round only at the end, and give enough digits."
_ROUNDED_ON_THE_WAY = (
    "This is too far from the true value, but it may be right work that was rounded on the way."
)
_SHARED_AMONG_ROUTES = (
    "Share the expected count of each start, move and stop among its routes through silent "
    "states, in proportion to their probabilities. Then add up the counts of each direct move."
)
# Both are shares of the observations' standard deviation. If the usual rule would let a fitted
# parameter be out by more than the first, then it may be out only by the second.
WIDEST_USUAL_ERROR = 0.2
ERROR_BY_THE_SPREAD = 0.05
# As a share of the product of the largest values. A state that has one observation has no more.
NEGLIGIBLE_COVARIANCE = 1e-10
# How far three figures at every step can move an average, as a share of the size of its terms.
ERROR_OF_AN_AVERAGE = 2 * ONE_ROUNDING


class EstimateQuestion(TableQuestion, frozen=True, kw_only=True):
    """A table that is estimated as counts over totals. Several sequences are counted together."""

    pseudocount: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0
    takes_data = True
    covers_every_sequence = True
    is_distribution = True

    def paths(self, case: Case) -> dict[int, Array | None]:
        """For each sequence, the path to count along. None means expected counts."""
        return dict.fromkeys(self.sequences(case))

    def values(self, case: Case, work: Working) -> Array:
        table = work.estimate(self.table, self.paths(case), self.pseudocount)
        return self.asked_part_of(table, case)

    # Posing

    def form_of_the_estimate(self, case: Case, prompt: str) -> QuestionForm:
        """The boxes of the table, and the prompt with what it must say about the counts."""
        if len(self.sequences(case)) > 1:
            prompt += " Use all the sequences together."
        if self.pseudocount:
            if self.table == "emission" and case.model.emitter.features:
                raise InputError("the emission of several features takes no pseudocount.")
            prompt += f" Add a pseudocount of {self.pseudocount:g} to each count"
            prompt += " that the model allows." if self.skips_some_counts(case) else "."
        form = self.form_of_the_table(case, prompt, LETTERS[self.table] + "^*")
        rows, columns = self.asked_rows_and_columns(case)
        return msgspec.structs.replace(
            form,
            rows=tuple(np.array(form.rows)[rows].tolist()),
            columns=tuple(np.array(form.columns)[columns].tolist()),
        )

    def assumptions(self, case: Case) -> list[str]:
        """What the key assumes about fitting an emission, where another method is right too."""
        sentences = []
        missing = np.concatenate([case.work.sequences[k].missing for k in self.sequences(case)])
        if missing.any():
            sentences.append(_WHOLLY_MISSING)
        if case.model.emitter.features and np.isnan(self.observations(case)[~missing]).any():
            is_full = isinstance(case.model.emitter, MultivariateGaussian)
            sentences.append(_WITH_GAPS if is_full else _FEATURE_BY_FEATURE)
        return sentences

    def asked_rows_and_columns(self, case: Case) -> tuple[Any, Any]:
        """An index for the rows, and one for the columns, that have boxes. By default all do."""
        return slice(None), slice(None)

    def asked_part_of(self, table: Array, case: Case) -> Array:
        """The entries of a whole table that have boxes."""
        rows, columns = self.asked_rows_and_columns(case)
        return np.array(np.atleast_2d(table)[rows][:, columns])

    def skips_some_counts(self, case: Case) -> bool:
        """Whether the model has zeros, to which the pseudocount is not added."""
        table = self.model_of_the_table(case).parameters.get(self.table)
        return bool(self.pseudocount and np.any(table == 0))

    def instruction(self, case: Case) -> str:
        # The assumptions are here, and not in the prompt, so that an author's text keeps them.
        is_told = self.table == "emission" and case.sheet_format > 1
        sentences = self.assumptions(case) if is_told else []
        sentences.append(super().instruction(case))
        has_spreads = self.is_fitted_by_hand(case) and spreads_of(case.model.emitter)
        if (is_told and has_spreads) or self.is_marked_by_the_spread(case):
            sentences.append(_ROUND_AT_THE_END)
        return " ".join(filter(None, sentences))

    # Marking

    def precision(self, case: Case) -> Precision:
        if not self.is_fitted_by_hand(case):
            return super().precision(case)
        if case.model.emitter.features:  # `numbers` gives each box a precision of its own
            return replace(super().precision(case), is_probability=False)
        return self.precision_of_a_fit(case, self.observations(case))

    def is_fitted_by_hand(self, case: Case) -> bool:
        """Whether the answer is a distribution's parameters, worked from rounded numbers."""
        return self.asks_for_parameters(case) and not case.is_data

    def precision_of_a_fit(self, case: Case, x: Array) -> Precision:
        """What is asked of a parameter that is fitted to the values x, and has their units."""
        precision = replace(super().precision(case), is_probability=False)
        if tolerance := self.tolerance_by_the_spread(case, x):
            return replace(precision, stated=tolerance)
        # A mean near 0 is a small difference of large terms, and has the errors of those.
        size = np.nanmean(abs(x))
        return replace(precision, least=_to_one_figure(size / 200))  # one rounding of a term: 0.5%

    def numbers(self, case: Case) -> Grid:
        """With several features, each box has the precision that suits its own feature."""
        grid = super().numbers(case)
        has_features = self.is_fitted_by_hand(case) and case.model.emitter.features
        if not has_features or grid.precision.stated is not None:
            return grid
        x = self.observations(case)
        meanings = list(column_meanings(case.model.emitter).values())
        truth = grid.values(grid.work.unaided).astype(float)
        share = float(grid.precision.tolerance(max(grid.columns_worked)).share)
        precisions = {}
        for j, k in np.ndindex(truth.shape):
            meaning = meanings[k]
            its_values = x[:, list(meaning.features)]
            if meaning.is_probability or np.isnan(its_values).all(axis=0).any():
                precisions[j, k] = grid.precision
            elif meaning.parameter == "covariances":
                # One near 0 is a small difference of terms that are as large as the variances.
                variances = [meaning._replace(features=(f, f)) for f in meaning.features]
                size = np.sqrt(truth[j, [meanings.index(one) for one in variances]].prod())
                floor = NEGLIGIBLE_COVARIANCE * np.nanmax(abs(its_values), axis=0).prod()
                least = _to_one_figure(np.fmax(share * size, floor))
                precisions[j, k] = replace(grid.precision, least=least)
            else:
                precisions[j, k] = self.precision_of_a_fit(case, its_values)
        return replace(grid, own_precisions=precisions)

    def observations(self, case: Case) -> Array:
        """The values of all its sequences, one after another."""
        return np.concatenate([case.work.sequences[k].values for k in self.sequences(case)])

    def is_marked_by_the_spread(self, case: Case) -> bool:
        """Whether the parameters of any feature need more digits than usual."""
        if not self.is_fitted_by_hand(case):
            return False
        x = self.observations(case)
        columns = [column for column in x.reshape(len(x), -1).T if not np.isnan(column).all()]
        return any(self.tolerance_by_the_spread(case, column) for column in columns)

    def tolerance_by_the_spread(self, case: Case, x: Array) -> Tolerance | None:
        """A tolerance for parameters fitted to x, where the usual one would accept too much.

        For observations from 99 to 101, an error of 2% in a mean would accept any guess at all.
        """
        usual = super().precision(case)
        if usual.stated is not None or usual.old_sheet:
            return None
        spread = np.nanstd(x)
        share = float(usual.tolerance(max(self.columns_worked(case))).share)
        usual_error = share * np.nanmean(abs(x))
        if spread > 0 and usual_error > spread * WIDEST_USUAL_ERROR:
            return Tolerance(amount=_to_one_figure(spread * ERROR_BY_THE_SPREAD))
        return None

    def topics(self) -> list[str]:
        topics = super().topics()
        if self.pseudocount:
            topics.append("pseudocounts")
        return topics

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        verdict = super().check(case, rows)
        if "pseudocounts-everywhere" in verdict.suspects:
            return verdict.referred(_EVERY_COUNT)
        if not self.may_be_rounded_on_the_way(case, verdict):
            return verdict
        if verdict.suspects:
            return replace(verdict.referred(_ROUNDED_ON_THE_WAY), may_fit_by_chance=True)
        return verdict.unjudged(_ROUNDED_ON_THE_WAY)

    def may_be_rounded_on_the_way(self, case: Case, verdict: Verdict) -> bool:
        """Whether three figures at every step could give each wrong parameter."""
        if not verdict.wrong or verdict.needs_person or not self.is_fitted_by_hand(case):
            return False
        # Errors of rounding in one or two boxes sometimes fit one of the many mistakes.
        has_a_sure_mistake = not verdict.may_fit_by_chance and len(verdict.wrong) > FEW_BOXES
        if verdict.sure_mistake == "sd-for-variance":  # but they do not square every spread
            return False
        if has_a_sure_mistake or super().precision(case).stated is not None:
            return False
        truth = self.numbers(case).truth
        spreads = {spread.column: spread for spread in spreads_of(case.model.emitter)}

        def is_within_reach(place: Place) -> bool:
            j, k = place
            typed, true = number_entry(verdict.cells[place].typed).value, truth[place]
            if not (typed.is_finite() and true.is_finite()):
                return False
            if k not in spreads:
                return bool(abs(typed - true) <= ERROR_OF_AN_AVERAGE * abs(true))
            # E[xy] − E[x] · E[y] has the errors of three averages, which may be far larger than it.
            spread = spreads[k]
            first, second = (truth[j, mean] for mean in spread.means)
            size = abs(first * second) + abs(spread.covariance(true))
            error = spread.covariance(typed) - spread.covariance(true)
            return bool(abs(error) <= 3 * ERROR_OF_AN_AVERAGE * size)

        return all(map(is_within_reach, verdict.wrong))

    # The solution

    def answer(self, case: Case, mistake: str | None = None) -> list[list[str]]:
        """A state that has one observation shows the spread 0, and not the floor of training."""
        rows = super().answer(case, mistake)
        if mistake or not self.is_fitted_by_hand(case):
            return rows
        key = self.numbers(case).key
        x = self.observations(case)
        largest = np.nan_to_num(abs(x)).reshape(len(x), -1).max(axis=0)
        for spread in spreads_of(case.model.emitter):
            negligible = NEGLIGIBLE_COVARIANCE * float(largest[list(spread.features)].prod())
            for j, row in enumerate(rows):
                box = key[j, spread.column]
                if abs(float(spread.covariance(box.true))) <= negligible and box.accepts(Decimal()):
                    row[spread.column] = "0"
        return rows

    def counts_and_totals(self, case: Case) -> tuple[Array, Array]:
        """The two tables whose quotient, box by box, is the answer."""
        ratio = case.work.ratio(self.table, self.paths(case), self.pseudocount)
        counts, totals = np.broadcast_arrays(*ratio)  # a row's total is repeated for each box
        return self.asked_part_of(counts, case), self.asked_part_of(totals, case)

    def arithmetic(self, case: Case) -> str:
        """A line for each row, such as "hot: 2 / 3,  1 / 3"."""
        if self.asks_for_parameters(case):
            return ""
        counts, totals = self.counts_and_totals(case)
        lines = []
        for r, name in enumerate(self.form(case).rows):
            pairs = zip(counts[r], totals[r], strict=True)
            quotients = ",  ".join(f"{written(count)} / {written(total)}" for count, total in pairs)
            lines.append(f"{name or 'Counts over totals'}: {quotients}")
        return "\n".join(lines)


def _to_one_figure(number: float) -> Decimal:
    return Decimal(f"{number:.1g}")


def _leads_only_to(state: int, row: Sequence[Any]) -> bool:
    """Whether a typed row of A has 1 for this state, and otherwise only zeros and blanks."""
    others = [typed for j, typed in enumerate(row) if j != state and not is_blank(typed)]
    are_zeros = all(number_entry(typed).value == 0 for typed in others)
    return are_zeros and number_entry(row[state]).value == 1


class UpdateQuestion(EstimateQuestion, frozen=True, kw_only=True):
    """One table after a step of Baum-Welch; or for data, after several `steps`.

    Silent states have their own rows and columns in π, A and the end, as they do in the books.
    """

    steps: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1
    uses = ("forward", "backward", "likelihood", "posterior", "pairs")
    conditional = True
    idea = r"Count each time towards each state, in proportion to $\gamma$. Then divide."

    def about(self, case: Case) -> Case:
        if case.sheet_format == 1:  # such a sheet has boxes only for the states that emit
            case = case.folded()
        return super().about(case)

    def has_silent_moves(self, case: Case) -> bool:
        """Whether the table has moves into and out of silent states."""
        return bool(case.model.silent) and self.table != "emission"

    def form(self, case: Case) -> QuestionForm:
        if self.steps > 1 and not case.is_data:
            raise InputError("several steps are work for a program: set data = true.")
        steps = "one step" if self.steps == 1 else f"{self.steps} steps"
        return self.form_of_the_estimate(case, f"Find NAME, after {steps} of Baum-Welch.")

    def instruction(self, case: Case) -> str:
        instruction = super().instruction(case)
        if not case.is_data and self.table != "initial" and case.sheet_format > 1:
            instruction += " " + get_notation().prose(_NO_SUBTRACTING)
        return instruction.strip()

    def values(self, case: Case, work: Working) -> Array:
        if case.is_data:
            return cast(ByProgram, work).trained(self.table, self.steps, self.pseudocount)
        return super().values(case, work)

    def numbers(self, case: Case) -> Grid:
        """With the table before the step, so that merely copying it can be recognised."""
        grid = super().numbers(case)
        if self.table == "end" or self.asks_for_parameters(case):
            return grid
        old = decimals(np.atleast_2d(case.model.parameters[self.table]))
        return replace(grid, old={(r, c): old.item(r, c) for r, c in np.ndindex(old.shape)})

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        """Some books let an end state lead to itself, so that 1 is read as the model's 0."""
        if self.table != "transition":
            return super().check(case, rows)
        loops = [s for s in case.model.chain.ends if _leads_only_to(s, rows[s])]
        read = [list(row) for row in rows]
        for s in loops:
            read[s][s] = "0"
        verdict = super().check(case, read)
        as_typed = {(s, s): verdict.cells[s, s]._replace(typed=str(rows[s][s])) for s in loops}
        return replace(verdict, cells=verdict.cells | as_typed)

    def formula(self, case: Case) -> str:
        # The usual formulae need a γ and a ξ for every state, and a silent one has neither.
        if self.asks_for_parameters(case) or self.has_silent_moves(case):
            return ""
        return formula(f"update {self.table}", end=case.has_end)

    def arithmetic(self, case: Case) -> str:
        lines = super().arithmetic(case)
        return f"{_SHARED_AMONG_ROUTES}\n{lines}" if self.has_silent_moves(case) else lines

    def rests_on(self, case: Case) -> list[Question]:
        steps = [*forward_backward_steps(), PosteriorQuestion()]
        if self.table == "transition" or self.has_silent_moves(case):
            steps.append(PairsQuestion())
        return steps
