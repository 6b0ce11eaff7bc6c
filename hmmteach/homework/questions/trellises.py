"""Questions that ask for a trellis (α, β or δ), or for the b_j(o_n) that go into one."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from markupsafe import Markup

from hmmteach.core import Algorithm
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows, number_entries
from hmmteach.homework.checking.credit import is_mostly_explained
from hmmteach.homework.checking.decimals import logs
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.mistakes import Mistake
from hmmteach.homework.checking.own_numbers import Own, silent_cells_name
from hmmteach.homework.checking.trellis import check_trellis, trellis_grid
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.numeric import NumericQuestion, log_of
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation
from hmmteach.notation.cells import typeset_cell

COLUMNS_WRITTEN_OUT = 4  # in a worked solution: by then the pattern is plain
_LOG_OF_ZERO = "Write -inf for the logarithm of 0."
_MISSING = "Where an observation is wholly missing, take $b_j(o_n) = 1$ for every state."
_MANY_SLIPS = (
    "Some silent cells follow from others, but most columns hold an error. They earn their marks "
    "if those others were real work on this problem, and not guesses."
)


class TrellisQuestion(NumericQuestion, frozen=True, kw_only=True):
    """Fill in the whole table of one algorithm, as probabilities or as logarithms."""

    base: Literal[2, "e", 10] | None = None
    algorithm: ClassVar[Algorithm]
    title: ClassVar[str]  # of the algorithm, in a sentence
    cell: ClassVar[str]  # the symbol for one cell, as TeX

    def form(self, case: Case) -> QuestionForm:
        name = log_of(self.cell, self.base)
        prompt = f"Fill in the {self.title} table, ${name}$."
        return QuestionForm(prompt, name, case.times, case.states, timed=True)

    def instruction(self, case: Case) -> str:
        instruction = _with_rule_for_missing(super().instruction(case), case)
        if self.base and (case.work.table(self.algorithm) == 0).any():
            instruction += f" {_LOG_OF_ZERO}"
        return instruction.strip()

    def numbers(self, case: Case) -> Grid:
        return trellis_grid(case.work, self.algorithm, self.precision(case))

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return are_one_trellis(self, other) or super().follows_from(other, is_earlier)

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        grid = self.numbers(case)
        own_silent = case.work.own_table(silent_cells_name(self.algorithm))
        if own_silent is not None and self.algorithm != "backward":
            true_silent = case.work.unaided.silent_table(self.algorithm)
            grid = replace(grid, extra_elsewhere=_extra_cells(own_silent, true_silent))
        return check_trellis(grid, self.algorithm, number_entries(rows))

    def formula(self, case: Case) -> str:
        start = formula(f"{self.algorithm} start", end=case.has_end, base=self.base)
        step = formula(f"{self.algorithm} step", end=case.has_end, base=self.base)
        return rf"{start}, \qquad {step}"

    def arithmetic(self, case: Case) -> str:
        """A line for each cell of the first few columns."""
        work = case.work
        table = self.answer(case)
        times = work.times(self.algorithm)
        if self.algorithm == "backward":  # β_N is given, and needs no arithmetic
            times = times[1:]
        shown = times[:COLUMNS_WRITTEN_OUT]

        lines: list[str] = []
        if case.model.chain.between:
            how = "best of" if self.algorithm == "viterbi" else "sum over"
            lines.append(f"Each move here is the {how} its routes through silent states.")
        if (work.table(self.algorithm)[shown[:-1]] == 0).any():
            lines.append("A term that comes from a cell of probability 0 is left out.")
        for n in shown:
            lines += [
                typeset_cell(work.given, work.observed, self.algorithm, table, n, j, base=self.base)
                for j in range(len(case.states))
            ]
        if len(shown) < len(times):
            lines.append("The other columns are worked in the same way.")
        return Markup("\n").join(lines)


class ForwardQuestion(TrellisQuestion, frozen=True, kw_only=True):
    """The forward table, α."""

    algorithm = "forward"
    title = "forward"
    cell = r"\alpha_n(j)"
    idea = (
        "Work from left to right. A cell gathers one term from each cell of the column before: "
        "be there, move here, then emit this column's symbol."
    )


class BackwardQuestion(TrellisQuestion, frozen=True, kw_only=True):
    """The backward table, β."""

    algorithm = "backward"
    title = "backward"
    cell = r"\beta_n(i)"
    idea = (
        "Work from right to left. A cell gathers one term from each cell of the column after: "
        "move there, emit that column's symbol, then go on from there."
    )


class ViterbiQuestion(TrellisQuestion, frozen=True, kw_only=True):
    """Viterbi's table, δ."""

    algorithm = "viterbi"
    title = "Viterbi"
    cell = r"\delta_n(j)"
    decodes = True
    idea = "The terms are those of the forward algorithm, but each cell keeps only its largest."


class SilentCellsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The rest of a trellis: the rows of the silent states, other than the begin and the end."""

    of: Literal["forward", "viterbi"] = "forward"
    base: Literal[2, "e", 10] | None = None
    idea = "A silent state emits nothing, so its terms come from cells of its **own** column."

    @property
    def algorithm(self) -> str:
        """The trellis that it is part of, under the name that a `TrellisQuestion` has for that."""
        return self.of

    @property
    def part_of(self) -> str:
        return self.of

    @property
    def uses(self) -> tuple[str, ...]:  # type: ignore[override]
        return (self.of,)

    @property
    def trellis(self) -> TrellisQuestion:
        """The question that asks for the other rows of the same trellis."""
        if self.of == "viterbi":
            return ViterbiQuestion(base=self.base)
        return ForwardQuestion(base=self.base)

    def form(self, case: Case) -> QuestionForm:
        chain = case.model.chain
        if not chain.between:
            raise InputError("the model has no silent states between its begin and its end.")
        name = log_of(self.trellis.cell, self.base)
        prompt = f"Find ${name}$ for the silent states, after each number of symbols."
        states = tuple(map(str, chain.labels(chain.between)))
        columns = tuple(f"after {n}" for n in range(len(case.times) + 1))
        return QuestionForm(prompt, name, states, columns)

    def values(self, case: Case, work: Working) -> Array:
        if work.unfolded_model.chain.between != case.model.chain.between:
            # In the student's own A, a silent state is never entered or never left.
            raise InputError("these cells cannot be worked from that table.")
        return logs(work.silent_table(self.of).T, self.base)

    def numbers(self, case: Case) -> Grid:
        grid = super().numbers(case)
        own_emitting = case.work.own_table(self.of)
        if own_emitting is None:
            return grid
        true_emitting = case.work.unaided.table(self.of)
        return replace(grid, extra_elsewhere=_extra_cells(own_emitting, true_emitting))

    def instruction(self, case: Case) -> str:
        instruction = super().instruction(case)
        if self.base:
            instruction += f" {_LOG_OF_ZERO}"
        return instruction.strip()

    def mistakes(self, case: Case, usual: bool = False) -> list[Mistake]:
        # A variant is chosen so that the usual mistakes show in the trellis itself, and not here.
        return [] if usual else self.trellis.mistakes(case)

    def own(self, case: Case, rows: TypedRows) -> Own:
        return {(silent_cells_name(self.of), case.work.index): self.own_numbers(rows)}

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        """Mark the cells, each of which may follow from the student's other silent cells."""
        chained = super().check(case.carrying_on({**case.work.own, **self.own(case, rows)}), rows)
        columns = len(case.times) + 1
        sound_columns = columns - len({column for _, column in chained.wrong})
        has_sure_mistake = bool(chained.suspects) and not chained.may_fit_by_chance
        if has_sure_mistake or is_mostly_explained(sound_columns, columns):
            return chained
        # One invented number at the top of each column would give all the cells below it.
        unchained = super().check(case, rows)
        if chained.credit > unchained.credit:
            return replace(unchained.referred(_MANY_SLIPS), is_work=None)
        return unchained

    def rests_on(self, case: Case) -> list[Question]:
        return [self.trellis]


def _with_rule_for_missing(instruction: str, case: Case) -> str:
    """The instruction, after the b_j(o_n) of a missing observation if there is one."""
    if case.sheet_format == 1 or not case.work.observed.missing.any():
        return instruction
    return f"{get_notation().prose(_MISSING)} {instruction}".strip()


def _extra_cells(own: Array, true: Array) -> int:
    """How many more numbers other than 0 the student's table has than the true one."""
    written = [number for number in own.flat if number is not None and number != 0]
    return len(written) - int(np.count_nonzero(true))


def are_one_trellis(first: Question, second: Question) -> bool:
    """Whether one asks for the emitting rows of a trellis, and the other for its silent rows."""
    return first.part_of == second.part_of and first.ask != second.ask


class EmissionsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """b_j(o_n), for each state and each observation."""

    idea = "Put each observation into each state's distribution. The chain plays no part yet."

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return other.ask != self.ask and super().follows_from(other, is_earlier)

    def form(self, case: Case) -> QuestionForm:
        prompt = "Find $b_j(o_n)$ for each state and each observation."
        return QuestionForm(prompt, "b_j(o_n)", case.times, case.states, timed=True)

    def instruction(self, case: Case) -> str:
        return _with_rule_for_missing(super().instruction(case), case)

    def values(self, case: Case, work: Working) -> Array:
        return np.array([work.b(n) for n in work.times("forward")], object)

    def columns_worked(self, case: Case) -> list[float]:
        # Each is either copied from the sheet, or worked out from a formula and rounded.
        columns = 0 if case.gives_table("emission") else 1
        return [columns] * len(case.times)
