"""The question that estimates a table by counting along a path."""

from dataclasses import replace
from itertools import islice
from typing import Any, Literal

import msgspec
import numpy as np

from hmmteach.core import HMM, best_paths, viterbi_steps
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows, number_entries, values_in
from hmmteach.homework.checking.decimals import ONE, UNDEFINED, ZERO
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.miscounts import with_one_miscount
from hmmteach.homework.checking.spreads import spreads_of
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.decoding import BestPathQuestion, best_path
from hmmteach.homework.questions.learning import EstimateQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.numbers import Array

_DIVISOR = "For a variance, divide by the number of observations, and not by one less."
_EITHER_DIVISOR = "This may divide a variance by n − 1, and the sheet did not name the divisor."


class CountQuestion(EstimateQuestion, frozen=True, kw_only=True):
    """One table, by counting along the problem's path or along the best path."""

    along: Literal["path", "best-path"] = "path"  # the second is a step of Viterbi training
    unvisited: Literal["undefined", "zeros", "uniform"] | None = None  # for a row with no counts
    rests_on_model = False
    idea = "Count what happens along the path, and divide by each row's total."

    def about(self, case: Case) -> Case:
        return super().about(case.along_routes() if self.along == "path" else case)

    def model_of_the_table(self, case: Case) -> HMM:
        """A path that names no silent state can give only the moves between the other states."""
        return case.model.folded

    def asked_rows_and_columns(self, case: Case) -> tuple[Any, Any]:
        """A silent state emits nothing, no move leaves the end, and none enters the begin state."""
        if case.original is None:  # no path names a silent state
            return super().asked_rows_and_columns(case)
        chain = case.original.model.chain
        if self.table == "emission":
            return chain.emitting, slice(None)
        if self.table != "transition":
            raise InputError("along silent states, count the transition or the emission.")
        states = range(len(chain.states))
        can_be_left = np.delete(states, chain.ends)
        can_be_entered = np.delete(states, chain.begins)
        return can_be_left, can_be_entered

    def paths(self, case: Case) -> dict[int, Array | None]:
        if self.along == "best-path":
            return {k: best_path(case.work.on(k), case.is_data) for k in self.sequences(case)}
        if any(case.paths[k] is None for k in self.sequences(case)):
            raise InputError("counting needs the problem's path.")
        return {k: case.paths[k] for k in self.sequences(case)}

    def form(self, case: Case) -> QuestionForm:
        which = "the path" if self.along == "path" else "the most probable path"
        prompt = f"Estimate NAME by counting along {which}."
        if self.unvisited == "uniform":
            prompt += " Where a state has nothing to count, make its row uniform."
        elif self.unvisited == "zeros":
            prompt += " Where a state has nothing to count, its row is all zeros."
        elif self.unvisited or (not case.is_drawn and self.empty_rows(case).any()):
            prompt += " Where there is nothing to count, write “undefined”."
        return self.form_of_the_estimate(case, prompt)

    def assumptions(self, case: Case) -> list[str]:
        divisor = [_DIVISOR] if spreads_of(case.model.emitter) else []
        return divisor + super().assumptions(case)

    def empty_rows(self, case: Case) -> Array:
        """For each row that is asked for, whether there is nothing to count in it."""
        paths = self.paths(case)
        rows, _ = self.asked_rows_and_columns(case)
        if self.asks_for_parameters(case):
            visited = np.concatenate([x for x in paths.values() if x is not None])
            return np.asarray(~np.isin(range(len(case.states)), visited)[rows])
        if self.table == "end" and not case.has_end:  # the form refuses this question
            return np.zeros(len(case.states), bool)
        totals = case.work.ratio(self.table, paths, self.pseudocount).denominator
        return np.asarray(np.ravel(totals == 0)[rows])

    def values(self, case: Case, work: Working) -> Array:
        table = super().values(case, work)
        is_empty = self.empty_rows(case)
        if self.unvisited == "uniform":
            filling = ONE / table.shape[1]
        elif self.unvisited == "zeros":
            filling = ZERO
        else:
            filling = UNDEFINED
        if self.table == "end":  # it has one row, with a column for each state
            table[:, is_empty] = filling
        else:
            table[is_empty] = filling
        return table

    def columns_worked(self, case: Case) -> list[float]:
        # Counting is exact, and so is an average until it is written down. But a spread is worked
        # from a rounded mean, and an old sheet's average may be worked from a rounded sum.
        is_rounded = self.asks_for_parameters(case) and (
            case.sheet_format == 1 or spreads_of(case.model.emitter)
        )
        return [1 if is_rounded else 0] * len(self.form(case).rows)

    def numbers(self, case: Case) -> Grid:
        """Beside a spread, a plain average is still allowed only the rounding of its result."""
        grid = super().numbers(case)
        if not any(grid.columns_worked) or grid.precision.stated or case.sheet_format == 1:
            return grid
        spreads = [spread.column for spread in spreads_of(case.model.emitter)]
        precisions = dict(grid.own_precisions)
        for j, k in grid.truth:
            if k not in spreads:
                usual = grid.precision_at((j, k))
                precisions[j, k] = replace(usual, stated=usual.tolerance(columns=0))
        return replace(grid, own_precisions=precisions)

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        verdict = super().check(case, rows)
        if "sample-variance" in verdict.suspects and case.sheet_format == 1:
            return verdict.referred(_EITHER_DIVISOR)
        wrong_rows = {row for row, _ in verdict.wrong}
        if len(wrong_rows) == 1:  # one miscount changes a whole row
            verdict = replace(verdict, may_fit_by_chance=True)  # so no other mistake is sure
            if verdict.credit and not self.asks_for_parameters(case):
                typed = values_in(number_entries(rows))
                counts, totals = self.counts_and_totals(case)
                verdict = with_one_miscount(verdict, self.numbers(case), typed, counts, totals)
        if verdict.wrong and self.text and self.unvisited is None:
            # The author's wording may not say what to write in a row with no counts. Some books
            # leave it undefined and others write zeros, so either is accepted.
            as_zeros = msgspec.structs.replace(self, unvisited="zeros").check(case, rows)
            return max(verdict, as_zeros, key=lambda one: one.credit)
        return verdict

    def check_posable(self, case: Case) -> None:
        super().check_posable(case)
        if case.is_drawn and not self.unvisited and self._has_nothing_to_count(case):
            raise InputError("a state has nothing to count on the path: lengthen the path.")
        if self.along == "best-path" and not case.is_data:
            for k in self.sequences(case):
                steps = viterbi_steps(case.model, case.work.sequences[k])
                first_two = list(islice(best_paths(steps), 2))
                if len(first_two) == 2:
                    raise InputError("two paths tie for the best, so the counts are not settled.")

    def _has_nothing_to_count(self, case: Case) -> bool:
        """Whether there is a state whose row gets no count at all."""
        is_matrix = self.table in ("transition", "emission") and not self.asks_for_parameters(case)
        if is_matrix and not self.pseudocount:
            # A state that is left only for the end has a total, but no count in its row of A.
            counts = getattr(case.work.pooled(self.paths(case)), self.table)
            return bool((counts.sum(axis=1) == 0).any())
        return bool(self.empty_rows(case).any())

    def rests_on(self, case: Case) -> list[Question]:
        if self.along == "path":
            return []
        path = BestPathQuestion()
        return [*path.rests_on(case), path]
