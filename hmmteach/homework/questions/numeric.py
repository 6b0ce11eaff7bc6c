"""What all the questions share whose answer is a grid of numbers that a `Working` finds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import ClassVar

import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows, number_entries, number_entry
from hmmteach.homework.checking.decimals import decimals
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.mistakes import MISTAKES, Mistake, mistakes_in
from hmmteach.homework.checking.numbers import check_numbers
from hmmteach.homework.checking.own_numbers import Own, as_probability
from hmmteach.homework.checking.tolerance import Accepted, Precision
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.question import Approximate
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import Base

# A probability that was taken as 1 minus the others has three decimal places, not three figures.
ERROR_OF_SUBTRACTING = Decimal("0.001")
# Where the same few logarithms are added again and again, so are their errors. This is by base.
ERROR_PER_SYMBOL = {2: Decimal("0.006"), "e": Decimal("0.004"), 10: Decimal("0.003")}
# A student who makes a mistake rounds too, so its exact result must miss by so many tolerances.
CLEAR_MISS = 1.2


def log_of(name: str, base: Base | None) -> str:
    """The TeX for the logarithm of `name`, or `name` itself if there is no base."""
    if base is None:
        return name
    if base == "e":
        return rf"\ln {name}"
    return rf"\log_{{{base}}} {name}"


class NumericQuestion(Approximate, frozen=True, kw_only=True):
    """A question whose answer is a grid of numbers.

    A subclass gives `form` and `values`. The key, the marking, the follow-through and the naming of
    mistakes all come from calling `values` with different workings.
    """

    takes_data = False
    covers_every_sequence: ClassVar[bool] = False  # unless its `sequence` names one
    is_normalised: ClassVar[bool] = False  # every method divides the answer by its own sum
    is_sum_of_logs: ClassVar[bool] = False  # a usual method adds one logarithm for each symbol
    is_distribution: ClassVar[bool] = False  # the answer is a distribution, or a part of one
    is_smoothed: ClassVar[bool] = False  # the answer is γ or ξ

    def values(self, case: Case, work: Working) -> Array:
        """What goes in the boxes, by this way of working."""
        raise NotImplementedError

    def sequences(self, case: Case) -> list[int]:
        if self.covers_every_sequence and self.sequence is None:
            return list(range(len(case.model_work.sequences)))
        return [case.model_work.index]

    def box_for_each_sequence(self, case: Case, prompt: str, name: str) -> QuestionForm:
        """The form of a question that asks for one number about each of its sequences."""
        indices = self.sequences(case)
        if len(indices) == 1:
            return QuestionForm(prompt, name)
        return QuestionForm(prompt, name, rows=tuple(f"sequence {k + 1}" for k in indices))

    def value_for_each_sequence(
        self, case: Case, work: Working, value: Callable[[Working], Decimal]
    ) -> Array:
        """The numbers that go in the boxes of `box_for_each_sequence`."""
        return np.array([[value(work.on(k))] for k in self.sequences(case)], object)

    # Which numbers are accepted

    def log_base(self) -> Base | None:
        """The base of the logarithms that it asks for, or None for plain numbers."""
        return getattr(self, "base", None)

    def columns_worked(self, case: Case) -> list[float]:
        """How many columns of working, and so of rounding, lie behind each row of the answer."""
        longest = max(len(case.model_work.sequences[k]) for k in self.sequences(case))
        return [longest] * len(self.form(case).rows)

    def precision(self, case: Case) -> Precision:
        precision = replace(super().precision(case), base=self.log_base())
        if case.is_data:  # sheets of every format ask for its logarithms to two decimal places
            return replace(precision, old_sheet=False)
        if self.is_sum_of_logs:
            per_symbol = ERROR_PER_SYMBOL[self.log_base() or "e"]
            return replace(precision, least=per_symbol * len(case.work.observed))
        if self.is_distribution:
            return replace(precision, least=ERROR_OF_SUBTRACTING, is_probability=True)
        return precision

    def numbers(self, case: Case) -> Grid:
        """The true numbers of the boxes, with all that decides how near an answer must be."""
        columns = self.columns_worked(case)
        if case.is_data:  # a program does not round as it goes
            columns = [0] * len(columns)
        return Grid(
            case.model_work,
            lambda work: decimals(self.values(case, work)),
            self.precision(case),
            columns,
            # Dividing by their own sum cancels most of the errors that the boxes share.
            passed_on=Decimal("0.2" if self.is_normalised else "0.5"),
            is_smoothed=self.is_smoothed,
        )

    def instruction(self, case: Case) -> str:
        instruction = self.precision(case).instruction()
        if self.numbers(case).needs_one_more_digit():
            digits = "three decimal places" if self.log_base() else "four significant figures"
            instruction += f" Keep {digits} as you work, because rounding errors add up here."
        return instruction.strip()

    def accepted(self, case: Case) -> Accepted:
        grid = self.numbers(case)
        return Accepted(grid.rule, grid.key)

    # Marking

    def topics(self) -> list[str]:
        """The names under which the mistakes that it can show are listed."""
        return [self.ask]

    def mistakes(self, case: Case, usual: bool = False) -> list[Mistake]:
        """The known mistakes that could explain a wrong answer; or only the `usual` ones."""
        if case.is_data:  # L shares the mistakes that are listed for its logarithm
            ask = "log-likelihood" if self.ask == "likelihood" else self.ask
            return mistakes_in([f"data:{ask}"], case.model_work, usual)
        return mistakes_in(self.topics(), case.model_work, usual)

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        form = self.form(case)
        verdict = check_numbers(self.numbers(case), number_entries(rows), self.mistakes(case))
        labels = [int(n) for n in form.rows] if form.timed else form.rows
        return replace(verdict, rows=labels, columns=form.columns)

    def answer(self, case: Case, mistake: str | None = None) -> list[list[str]]:
        """The right answer, or else the one that the named mistake leads to."""
        work = case.model_work.making(MISTAKES[mistake].working) if mistake else case.model_work
        return self.numbers(case).written(work)

    def own_numbers(self, rows: TypedRows) -> Array:
        """What was typed, as probabilities. A box that nothing can carry on from gives None."""
        base = self.log_base()
        numbers = [[as_probability(number_entry(text).value, base) for text in row] for row in rows]
        return np.array(numbers, object)

    def own(self, case: Case, rows: TypedRows) -> Own:
        indices = self.sequences(case)
        tables = np.split(self.own_numbers(rows), len(indices))  # of several, each has one row
        return {(self.ask, k): table for k, table in zip(indices, tables, strict=True)}

    def blind_spots(self, case: Case) -> Iterator[str]:
        if case.is_data:
            return
        grid = self.numbers(case)
        # A share of the true value never reaches 0, but an amount can.
        may_allow_an_amount = grid.precision.stated is not None or self.log_base() is not None
        if may_allow_an_amount and grid.accepts_zero():
            yield "zero"
        # The tolerance grows with the square root of the number of columns.
        wider = replace(grid, columns_worked=[CLEAR_MISS**2 * n for n in grid.columns_worked])
        if wider.accepts_equal_shares():
            yield "equal-probabilities"
        for mistake in self.mistakes(case, usual=True):
            # A plain chain has one path, so its sums and its maxima are the same.
            if case.is_plain_chain and not mistake.shows_in_a_chain:
                continue
            with suppress(ArithmeticError, InputError):
                mistaken = grid.values(case.model_work.making(mistake.working))
                if wider.would_pass(mistaken):
                    yield mistake.name
