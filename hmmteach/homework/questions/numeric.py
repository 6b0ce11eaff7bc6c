"""What all the questions share whose answer is a grid of numbers that a `Working` finds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import ClassVar

import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import decimals
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.mistakes import MISTAKES, Mistake, mistakes_in
from hmmteach.homework.checking.numbers import check_numbers
from hmmteach.homework.checking.tolerance import Accepted, Precision
from hmmteach.homework.checking.verdict import Rows, Verdict, number_entries, number_entry
from hmmteach.homework.checking.working import Own, Working, as_probability
from hmmteach.homework.questions.question import Approximate, Case
from hmmteach.homework.questions.sheet import Form
from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import Base

# A probability that was taken as 1 minus the others has three decimal places, not three figures.
BY_SUBTRACTION = Decimal("0.001")
# Where the same few logarithms are added again and again, so are their errors.
BY_SYMBOL = {2: Decimal("0.006"), "e": Decimal("0.004"), 10: Decimal("0.003")}
# A student who makes a mistake rounds too, so its exact result must miss by more than a little.
CLEAR_MISS = 1.2


def log_of(name: str, base: Base | None) -> str:
    return name if base is None else rf"\ln {name}" if base == "e" else rf"\log_{{{base}}} {name}"


class NumericQuestion(Approximate, frozen=True, kw_only=True):
    takes_data = False
    for_each: ClassVar[bool] = False  # of several sequences, unless it names one
    is_normalised: ClassVar[bool] = False  # by its own sum, whatever the method
    is_sum_of_logs: ClassVar[bool] = False  # one for each symbol, by a usual method
    is_distribution: ClassVar[bool] = False  # or is a part of one
    is_smoothed: ClassVar[bool] = False  # it is γ or ξ

    def values(self, case: Case, work: Working) -> Array:
        """What goes in the boxes, by this way of working."""
        raise NotImplementedError

    def columns_worked(self, case: Case) -> list[float]:
        """How many columns of working lie behind each row of the answer."""
        longest = max(len(case.chain.sequences[k]) for k in self.sequences(case))
        return [longest] * len(self.form(case).rows)

    def log_base(self) -> Base | None:
        return getattr(self, "base", None)

    def precision(self, case: Case) -> Precision:
        precision = replace(super().precision(case), base=self.log_base())
        if case.is_data:  # whose logarithms were always asked for to two decimal places
            return replace(precision, old_sheet=False)
        if self.is_sum_of_logs:
            by_symbol = BY_SYMBOL[self.log_base() or "e"]
            return replace(precision, least=by_symbol * len(case.work.observed))
        if self.is_distribution:
            return replace(precision, least=BY_SUBTRACTION, is_probability=True)
        return precision

    def numbers(self, case: Case) -> Grid:
        columns = self.columns_worked(case)
        return Grid(
            case.chain,
            lambda work: decimals(self.values(case, work)),
            self.precision(case),
            [0] * len(columns) if case.is_data else columns,
            Decimal("0.2" if self.is_normalised else "0.5"),
            self.is_smoothed,
        )

    def sequences(self, case: Case) -> list[int]:
        if self.for_each and self.sequence is None:
            return list(range(len(case.chain.sequences)))
        return [case.chain.index]

    def one_number(self, case: Case, prompt: str, name: str) -> Form:
        """A box, or one for each sequence."""
        names = tuple(f"sequence {k + 1}" for k in self.sequences(case))
        return Form(prompt, name, names if len(names) > 1 else ("",))

    def each(self, case: Case, work: Working, value: Callable[[Working], Decimal]) -> Array:
        return np.array([[value(work.on(k))] for k in self.sequences(case)], object)

    def instruction(self, case: Case) -> str:
        instruction = self.precision(case).instruction()
        if self.numbers(case).needs_one_more_digit():
            digits = "three decimal places" if self.log_base() else "four significant figures"
            instruction += f" Keep {digits} as you work, because rounding errors add up here."
        return instruction.strip()

    # Marking

    def topics(self) -> list[str]:
        return [self.ask]

    def mistakes(self, case: Case, usual: bool = False) -> list[Mistake]:
        ask = "log-likelihood" if self.ask == "likelihood" else self.ask
        found = mistakes_in([f"data:{ask}"] if case.is_data else self.topics(), case.chain, usual)
        if case.folded:  # on a path that names its begin and end states, these change nothing
            idle = ("missing-initial", "missing-end", "joined-sequences")
            return [mistake for mistake in found if mistake.name not in idle]
        return found

    def check(self, case: Case, rows: Rows) -> Verdict:
        form, grid = self.form(case), self.numbers(case)
        verdict = check_numbers(grid, number_entries(rows), self.mistakes(case))
        labels = [int(n) for n in form.rows] if form.timed else form.rows
        return replace(verdict, rows=labels, columns=form.columns)

    def answer(self, case: Case, mistake: str | None = None) -> list[list[str]]:
        work = case.chain.making(MISTAKES[mistake].working) if mistake else case.chain
        return self.numbers(case).written(work)

    def accepted(self, case: Case) -> Accepted:
        grid = self.numbers(case)
        return Accepted(grid.rule, grid.key)

    def own_numbers(self, rows: Rows) -> Array:
        """As probabilities, with None for a box that nothing can carry on from."""
        typed = ([number_entry(text).value for text in row] for row in rows)
        return np.array(
            [[as_probability(x, self.log_base()) for x in row] for row in typed], object
        )

    def own(self, case: Case, rows: Rows) -> Own:
        indices = self.sequences(case)
        tables = np.split(self.own_numbers(rows), len(indices))
        return {(self.ask, k): table for k, table in zip(indices, tables, strict=True)}

    def blind_spots(self, case: Case) -> Iterator[str]:
        if case.is_data:
            return
        grid = self.numbers(case)
        if (grid.precision.stated is not None or self.log_base()) and grid.accepts_zero():
            yield "zero"
        wider = replace(grid, columns=[CLEAR_MISS**2 * n for n in grid.columns])
        if wider.accepts_equal_shares():
            yield "equal-probabilities"
        # A plain chain has one path, so its sums and its maxima are the same.
        is_chain = case.tables.get("emission") == "states"
        for mistake in self.mistakes(case, usual=True):
            if is_chain and not mistake.shows_in_a_chain:
                continue
            with suppress(ArithmeticError, InputError):
                if wider.would_pass(grid.values(case.chain.making(mistake.working))):
                    yield mistake.name
