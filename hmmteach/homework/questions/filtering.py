"""Questions on the filter, and on the scale factors that come with it."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from markupsafe import Markup

from hmmteach.homework.checking.boxes import TypedRows, number_entries, values_in
from hmmteach.homework.checking.decimals import each, written
from hmmteach.homework.checking.numbers import check_numbers
from hmmteach.homework.checking.own_numbers import Own
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.state_probabilities import StateProbabilities
from hmmteach.homework.questions.trellises import ForwardQuestion
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation
from hmmteach.notation.cells import typeset

Method: TypeAlias = Literal["forward", "scaled"]

# A filter remembers an error for about MEMORY / (the smallest entry of A) columns.
MEMORY = 0.3
SHORTEST_MEMORY = 6  # columns

_SCALED_STEP = (
    r"u_j = \left[ \sum_i \hat\pi_i(n-1|n-1) \cdot a_{ij} \right] \cdot b_j(o_n), \qquad "
    r"c_n = \sum_j u_j, \qquad \hat\pi_j(n|n) = u_j \,/\, c_n"
)


def columns_remembered(case: Case, columns: int) -> float:
    """Of so many columns of working, how many pass their rounding errors on to the filter.

    A filter forgets its past, errors included. The rarer a move is, the longer it remembers.
    """
    rarest = float(case.model.transition.min())
    if rarest == 0:
        return columns
    memory = max(SHORTEST_MEMORY, MEMORY / rarest)
    return min(columns, memory)


def _sums_of_the_columns(case: Case) -> str:
    """A line for each scale factor, such as "c₀ = 0.3 + 0.04 = 0.34"."""
    lines = []
    for n, column in enumerate(case.work.scaled):
        name = get_notation().html(f"c_{{{n}}}")
        terms = " + ".join(map(written, column))
        lines.append(name + typeset(f" = {terms} = {written(column.sum())}"))
    return Markup("\n").join(lines)


class FilteredQuestion(StateProbabilities, frozen=True, kw_only=True):
    """The probability of each state, given the observations so far."""

    method: Method = "forward"
    uses = ("forward", "filtered")
    is_normalised = True

    def form(self, case: Case) -> QuestionForm:
        prompt = r"Find the filtered probabilities $P(X_n = j \mid Y_0, \ldots, Y_n)$."
        return self.form_of_asked_cells(case, prompt, r"\hat\pi_j(n|n)")

    def values(self, case: Case, work: Working) -> Array:
        return work.filtered()[self.asked_cells(case)]

    def columns_worked(self, case: Case) -> list[float]:
        asked_times, _ = self.asked_cells(case)
        every_time = range(len(case.work.observed))
        return [columns_remembered(case, n + 1) for n in every_time[asked_times]]

    def first_hint(self) -> str:
        if self.method == "scaled":
            return "Move the last belief on by $A$, weigh it by the new symbol, and normalise."
        return r"Each column of $\alpha$ is proportional to the answer."

    def formula(self, case: Case) -> str:
        return get_notation().tex(_SCALED_STEP) if self.method == "scaled" else formula("filter")

    def arithmetic(self, case: Case) -> str:
        return _sums_of_the_columns(case) if self.method == "scaled" else ""

    def rests_on(self, case: Case) -> list[Question]:
        return [ScaleFactorsQuestion() if self.method == "scaled" else ForwardQuestion()]


class ScaleFactorsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The sum of each column; or in Rabiner's notation, 1 over that sum."""

    method: Method = "scaled"
    uses = ("forward", "filtered")
    conditional = True
    idea = "Advance the normalised column by one step. What does the new column sum to?"

    def asks_reciprocals(self, case: Case) -> bool:
        """Whether the sheet asks for 1 over each sum. One of format 1 never did."""
        return get_notation().has_reciprocal_scale and case.sheet_format > 1

    def form(self, case: Case) -> QuestionForm:
        # The braces keep the letter itself from being translated into its reciprocal.
        name = "{c}_n" if get_notation().has_reciprocal_scale else "c_n"
        value = r"P(Y_n = o_n \mid Y_0, \ldots, Y_{n-1})"
        if self.asks_reciprocals(case):
            value = rf"\frac{{1}}{{{value}}}"
        prompt = f"Find each scale factor, ${name} = {value}$."
        return QuestionForm(prompt, name, case.times, timed=True)

    def values(self, case: Case, work: Working) -> Array:
        sums = work.scale_factors()[:, np.newaxis]
        return np.asarray(1 / sums) if self.asks_reciprocals(case) else sums

    def columns_worked(self, case: Case) -> list[float]:
        return [columns_remembered(case, n + 1) for n in range(len(case.times))]

    def is_other_way_up(self, case: Case, rows: TypedRows) -> bool:
        """Whether the student gave the reciprocals of what was asked.

        They did if most of their numbers lie on the other side of 1 from the true ones.
        """
        if not case.has_reciprocal_scale:
            return False
        truth = self.values(case, case.work.unaided)
        typed = values_in(number_entries(rows))
        on_the_other_side = [
            x for place, x in typed.items() if x.is_finite() and (x - 1) * (truth[place] - 1) < 0
        ]
        return len(on_the_other_side) > len(typed) / 2

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        """Where Rabiner's notation meets the course's, the student may follow either."""
        as_asked = super().check(case, rows)
        if as_asked.correct or not case.has_reciprocal_scale:
            return as_asked
        grid = self.numbers(case)
        inverted = replace(grid, values=lambda work: 1 / grid.values(work))
        other_way = check_numbers(inverted, number_entries(rows), self.mistakes(case))
        other_way = replace(other_way, rows=range(len(rows)))  # label each box with its time
        if other_way.credit == as_asked.credit:  # then only the explanation is at stake
            return other_way if self.is_other_way_up(case, rows) else as_asked
        return max(as_asked, other_way, key=lambda verdict: verdict.credit)

    def own(self, case: Case, rows: TypedRows) -> Own:
        """Later parts carry on from the sums, whichever way up the student wrote them."""
        factors = self.own_numbers(rows)
        # Either reciprocals were asked for, or the student turned the sums over, but not both.
        are_reciprocals = self.asks_reciprocals(case) != self.is_other_way_up(case, rows)
        if are_reciprocals:
            factors = each(lambda c: 1 / c if c else None, factors)
        return {(self.ask, case.work.index): factors}

    def formula(self, case: Case) -> str:
        return get_notation().tex(_SCALED_STEP) if self.method == "scaled" else formula("scale")

    def arithmetic(self, case: Case) -> str:
        return _sums_of_the_columns(case) if self.method == "scaled" else ""

    def rests_on(self, case: Case) -> list[Question]:
        return [FilteredQuestion() if self.method == "scaled" else ForwardQuestion()]
