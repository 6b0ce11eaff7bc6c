"""The general formulas of EM's two steps, and the frames that a click on a number opens."""

from functools import cached_property

import numpy as np
from markupsafe import Markup

from hmmteach.beliefs import smoothed_pairs
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation
from hmmteach.views.drawing.scene import Group
from hmmteach.views.learning.em_columns import Column
from hmmteach.views.learning.em_pictures import StateLanes
from hmmteach.views.learning.em_run import EMRun
from hmmteach.views.learning.shown_states import ShownState
from hmmteach.views.learning.wording import in_notation, written_count, written_probability
from hmmteach.views.player.animation import Frame
from hmmteach.views.player.caption import sentence

MAX_TERMS = 1_000  # in all the counts of moves together; with more, no count lists its terms
MAX_WRITTEN_TERMS = 12

_SHARE_OF_ROW = r"\text{new parameter} = \text{its count} \,/\, \text{the total of its row}"
_OVER_ROUTES = (
    r"\text{count of a move} = "
    r"\sum_{\text{paths}} P(\text{path} \mid \text{observations}) \cdot \text{its uses on the path}"
)


def _counts_routes(run: EMRun, column: Column) -> bool:
    """Whether the column's counts come from routes through silent states, and not from ξ alone."""
    return bool(run.models[0].silent) and column.table != "emission"


def counting_formula(run: EMRun, column: Column) -> str:
    """How the E step counts in this column, as LaTeX."""
    if column.own_counting_formula:
        return get_notation().tex(column.own_counting_formula)
    if _counts_routes(run, column):
        return _OVER_ROUTES
    return formula(f"count {column.table}")


def dividing_formula(run: EMRun, column: Column) -> str:
    """How the M step re-estimates this column, as LaTeX."""
    if column.own_dividing_formula:
        return get_notation().tex(column.own_dividing_formula)
    if _textbook_formula_holds(run, column):
        return formula(f"update {column.table}", end=run.models[0].end is not None)
    return _SHARE_OF_ROW


def _textbook_formula_holds(run: EMRun, column: Column) -> bool:
    """The textbook's formula is for one complete sequence, with nothing added to the counts."""
    if len(run.sequences) > 1 or run.rules.pseudocounts or _counts_routes(run, column):
        return False
    if column.table == "emission":
        return not run.sequences[0].missing.any()
    if column.table == "initial" or run.models[0].end is None:
        return True
    return "end" not in run.rules.fixed


class Explanations:
    """Collects the frames that clicks open in one iteration.

    They are numbered below zero, so that the player never comes to them by itself.
    """

    def __init__(self, run: EMRun, t: int, lanes: StateLanes, lanes_top: float) -> None:
        """Explain `run.steps[t]`. A count's terms are drawn in `lanes`, which start at that y."""
        self.run = run
        self.t = t
        self.step = run.steps[t]
        self.lanes = lanes
        self.lanes_top = lanes_top
        self.frames: dict[int, Frame] = {}
        all_are_drawn = len(run.drawn) == len(run.sequences)
        self.lists_terms = all_are_drawn and run.length * self.step.before.J**2 <= MAX_TERMS

    def count_link(self, column: Column, state: ShownState) -> int:
        """Add the frame that explains an expected count, and give its number."""
        return self._add(self._count_frame(column, state))

    def parameter_link(self, column: Column, state: ShownState) -> int:
        """Add the frame that explains a new parameter, and give its number."""
        return self._add(self._parameter_frame(column, state))

    def _add(self, frame: Frame) -> int:
        number = -1 - len(self.frames)
        self.frames[number] = frame._replace(spare=True)
        return number

    def _count_frame(self, column: Column, state: ShownState) -> Frame:
        template = "The expected number of <b>{}</b> is {}<b>{}</b>."
        counted = column.what_is_counted(state)
        total = written_count(column.expected_count(self.step, state), 3)
        rule = counting_formula(self.run, column)
        if state.emitting is None or _counts_routes(self.run, column):
            text = in_notation(template, counted, "", total) + in_notation(
                " {xi} counts the steps from one emission to the next. Each is shared among its "
                "routes through the silent states, in proportion to their probabilities."
            )
            return Frame(sentence(text), rule)

        positions, values = self._terms(column, state.emitting) if self.lists_terms else ([], [])
        written_sum = _written_sum(values) + " = " if len(values) > 1 else ""
        text = in_notation(template, counted, written_sum, total)
        if values:
            text += " Each bar in the picture is one term."
        bars = self.lanes.bars(state.emitting, positions, values)
        return Frame(sentence(text), rule, [Group([bars], dy=self.lanes_top)])

    def _terms(self, column: Column, j: int) -> tuple[list[int], list[float]]:
        """The positions that add to a count of state j, and what each adds."""
        run = self.run
        # The sequences lie end to end. Each stops at its last position, which no move leaves.
        last_positions = np.cumsum([len(observed) for observed in run.drawn]) - 1
        if column.table == "transition":
            positions = np.delete(np.arange(run.length), last_positions)
            return positions.tolist(), self._xi[:, j, column.k].tolist()
        if column.table == "initial":
            positions = np.append(0, last_positions[:-1] + 1)
        elif column.table == "end":
            positions = last_positions
        else:
            is_counted = np.concatenate([column.is_counted(observed) for observed in run.drawn])
            positions = np.flatnonzero(is_counted)
        return positions.tolist(), run.gamma(self.t)[positions, j].tolist()

    @cached_property
    def _xi(self) -> Array:
        """ξ as [n, i, j], with the drawn sequences end to end."""
        return np.concatenate([smoothed_pairs(self.step.before, o) for o in self.run.drawn])

    def _parameter_frame(self, column: Column, state: ShownState) -> Frame:
        step = self.step
        name = column.name(state)
        old = column.written(step.before, state, 4)
        if reason := self._why_unchanged(column, state):
            text = in_notation("{}, so <b>{}</b> stays at {}.", reason, name, old)
            return Frame(sentence(text))

        arithmetic = column.arithmetic(step, state, 3)
        new = column.written(step.model, state, 4)
        template = "<b>{}</b> was {}, and becomes {} = <b>{}</b>."
        text = in_notation(template, name, old, arithmetic, new)
        text += column.remark(step, state)
        return Frame(sentence(text), dividing_formula(self.run, column))

    def _why_unchanged(self, column: Column, state: ShownState) -> str:
        if column.is_fixed(self.step, state):
            return "Its table is fixed"
        if column.total_count(self.step, state) == 0:
            return "Its row has no counts"
        return ""


def _written_sum(values: list[float]) -> Markup:
    """The values joined by +. A long sum shows its first eight terms and its last."""
    if len(values) <= MAX_WRITTEN_TERMS:
        terms = [written_probability(value) for value in values]
    else:
        terms = [written_probability(value) for value in values[:8]]
        terms += [Markup("…"), written_probability(values[-1])]
    return Markup(" + ").join(terms)
