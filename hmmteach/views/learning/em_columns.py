"""The columns of π, A and B when they are laid side by side, with a row for each state.

Each column knows its own parameters, their expected counts, and how the M step re-estimates them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM, EMStep
from hmmteach.families import Gaussian, Poisson
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observed
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import decimal, fixed
from hmmteach.views.drawing.lettering import plain, shortened
from hmmteach.views.learning.shown_states import ShownChain, ShownState
from hmmteach.views.learning.wording import written_count, written_probability


class Quotient(NamedTuple):
    """The division that gives one new parameter."""

    numerator: Number
    denominator: Number

    def written(self, places: int) -> Markup:
        """Such as "9.93 / 14.68". A part that is itself a sum or a fraction gets brackets."""
        parts = []
        for number in self:
            text = written_count(number, places)
            if any(sign in plain(text) for sign in " /·"):
                text = "(" + text + ")"
            parts.append(text)
        return Markup(" / ").join(parts)


class Column(ABC):
    """One column of parameters."""

    least_width: int  # in a picture, with room for its arithmetic
    # As LaTeX, if the column does not follow the general formulas of its table.
    own_counting_formula = ""
    own_dividing_formula = ""

    def __init__(self, table: str, k: int | None, heading: str, colour: str = "muted") -> None:
        """Stand for column k of the table of that name. π and the end have one, and no k."""
        self.table = table
        self.k = k
        self.heading = heading
        self.colour = colour

    @property
    def letter(self) -> str:
        """The letter that stands above it, as a template for `in_notation`."""
        return {"initial": "{pi}", "emission": "{B}"}.get(self.table, "{A}")

    @property
    def hint(self) -> str:
        """How to read its table, in words that may follow the letter."""
        return ""

    def has_entry(self, state: ShownState) -> bool:
        """Whether the state has a parameter here. A silent one has no emissions."""
        return not (self.table == "emission" and state.is_silent)

    def index(self, state: ShownState) -> tuple[int, ...]:
        """Where the state's entry stands in the table."""
        row = state.emitting if self.table == "emission" else state.in_chain
        assert row is not None
        return (row,) if self.k is None else (row, self.k)

    @abstractmethod
    def name(self, state: ShownState) -> Markup:
        """The parameter's name, such as b_hot(3)."""

    @abstractmethod
    def value(self, model: HMM, state: ShownState) -> Number:
        """The parameter in this model."""

    @abstractmethod
    def written(self, model: HMM, state: ShownState, places: int = 3) -> Markup:
        """The same, as text."""

    @abstractmethod
    def written_change(self, difference: float) -> Markup:
        """A change in the parameter, as text."""

    @abstractmethod
    def shade(self, model: HMM, state: ShownState) -> float:
        """How deeply to colour the parameter's cell, from 0 to 1."""

    @abstractmethod
    def what_is_counted(self, state: ShownState) -> str:
        """The words that follow "The expected number of"."""

    @abstractmethod
    def is_counted(self, observed: Observed) -> Array:
        """For a column of B: whether each observation adds to its counts."""

    def remark(self, step: EMStep, state: ShownState) -> str:
        """Any sentences on what else has a part in the re-estimate, each after a space."""
        return ""

    @abstractmethod
    def expected_count(self, step: EMStep, state: ShownState) -> Number:
        """What the E step counts for the parameter."""

    @abstractmethod
    def is_fixed(self, step: EMStep, state: ShownState) -> bool:
        """Whether training was told to leave the parameter alone."""

    @abstractmethod
    def total_count(self, step: EMStep, state: ShownState) -> Number:
        """What the M step divides by. If it is 0, the parameter stays as it was."""

    @abstractmethod
    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        """`arithmetic`, for a parameter that is really re-estimated."""

    def arithmetic(self, step: EMStep, state: ShownState, places: int = 2) -> Markup:
        """How the M step got the new parameter, such as "9.93 / 14.68"."""
        if self.is_fixed(step, state):
            return Markup("fixed")
        if self.total_count(step, state) == 0:
            return Markup("0 / 0: kept")
        return self._division(step, state, places)


class ProbabilityColumn(Column):
    """A column of a table whose rows sum to 1. Each new entry is its count over its row's total."""

    least_width = 78

    @property
    def hint(self) -> str:
        return {"{A}": ": from row to column", "{B}": ": row emits column"}.get(self.letter, "")

    def name(self, state: ShownState) -> Markup:
        labels = [shortened(state.label)]
        if self.k is not None:
            labels.append(self.heading)
        return get_notation().symbol(self.table, None, *labels)

    def value(self, model: HMM, state: ShownState) -> Number:
        return model.parameters[self.table][self.index(state)]

    def written(self, model: HMM, state: ShownState, places: int = 3) -> Markup:
        return written_probability(self.value(model, state), places)

    def written_change(self, difference: float) -> Markup:
        return fixed(difference)

    def shade(self, model: HMM, state: ShownState) -> float:
        return float(self.value(model, state))

    def what_is_counted(self, state: ShownState) -> str:
        name = shortened(state.label)
        return {
            "initial": f"starts in {name}",
            "transition": f"moves from {name} to {self.heading}",
            "end": f"stops in {name}",
            "emission": f"times that {name} emits {self.heading}",
        }[self.table]

    def is_counted(self, observed: Observed) -> Array:
        return np.asarray(observed.values == self.k)

    def remark(self, step: EMStep, state: ShownState) -> str:
        remark = ""
        if self.value(step.before, state) == 0:
            remark += " No path uses a move or an emission of probability 0, so it gets no count."
        elif self.table in step.rules.pseudocounts:
            remark += " The pseudocounts are included."
        if self.table == "transition" and step.before.end is not None:
            if "end" in step.rules.fixed:
                remark += " The count is scaled to leave room for the fixed end probability."
            else:
                remark += " Stopping is one more way to leave a state, so the total includes it."
        return remark

    def expected_count(self, step: EMStep, state: ShownState) -> Number:
        return getattr(step.counts, self.table)[self.index(state)]

    def is_fixed(self, step: EMStep, state: ShownState) -> bool:
        if self.table not in step.ratios:  # the M step divided nothing in this table
            return True
        if self.table == "transition" and step.rules.fixed:
            # The moves out of a begin state are fixed with π, and those into an end state with end.
            return bool(step.rules.fixed_moves(step.before.chain)[self.index(state)])
        return False

    def total_count(self, step: EMStep, state: ShownState) -> Number:
        totals = step.ratios[self.table].denominator
        if self.table == "initial":  # the whole of π is one row
            return totals.flat[0]
        return totals.flat[self.index(state)[0]]

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        count = step.ratios[self.table].numerator[self.index(state)]
        return Quotient(count, self.total_count(step, state)).written(places)


class FamilyColumn(Column):
    """A parameter of a family of distributions, which is fitted to the observations weighted by γ.

    The subclasses show the formulas of some well-known parameters.
    """

    least_width = 108
    own_counting_formula = r"\text{weight of } j = \sum_n \gamma_n(j)"
    own_dividing_formula = r"b^*_j \text{ maximises } \sum_n \gamma_n(j) \cdot \ln b^*_j(o_n)"

    def name(self, state: ShownState) -> Markup:
        return Markup("{}<sub>{}</sub>").format(self.heading, shortened(state.label))

    def value(self, model: HMM, state: ShownState) -> Number:
        return model.emitter.matrix[self.index(state)]

    def written(self, model: HMM, state: ShownState, places: int = 3) -> Markup:
        return decimal(self.value(model, state), places + 1)

    def written_change(self, difference: float) -> Markup:
        return decimal(difference, 3)

    def shade(self, model: HMM, state: ShownState) -> float:
        return 0  # a mean or a rate has no scale to be shaded on

    def what_is_counted(self, state: ShownState) -> str:
        return f"times that {shortened(state.label)} emits a number"

    def is_counted(self, observed: Observed) -> Array:
        return ~observed.missing

    def expected_count(self, step: EMStep, state: ShownState) -> Number:
        """The expected number of observations that the state emits."""
        return float(step.counts.emission.gamma[:, state.emitting].sum())

    def is_fixed(self, step: EMStep, state: ShownState) -> bool:
        return "emission" in step.rules.fixed

    def total_count(self, step: EMStep, state: ShownState) -> Number:
        return self.expected_count(step, state)

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        return Markup("weighted fit")


class MeanColumn(FamilyColumn):
    """A parameter that is the weighted mean of the observations."""

    def __init__(self, table: str, k: int, heading: str) -> None:
        super().__init__(table, k, heading)
        mean = r"\frac{\sum_n \gamma_n(j) \cdot o_n}{\sum_n \gamma_n(j)}"
        self.own_dividing_formula = rf"\text{{{heading}}}^*_j = {mean}"

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        data = step.counts.emission
        weighted_sum = float(data.x @ data.gamma[:, state.emitting])
        return Quotient(weighted_sum, self.total_count(step, state)).written(places)


class SdColumn(FamilyColumn):
    """A Gaussian's standard deviation: the root of the weighted mean of the squared deviations."""

    own_dividing_formula = (
        r"(\text{sd}^*_j)^2 = "
        r"\frac{\sum_n \gamma_n(j) \cdot (o_n - \text{mean}^*_j)^2}{\sum_n \gamma_n(j)}"
    )

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        data = step.counts.emission
        squares = (data.x - step.model.emission.means[state.emitting]) ** 2
        weighted_sum = float(squares @ data.gamma[:, state.emitting])
        total = self.total_count(step, state)
        sd_by_formula = (weighted_sum / total) ** 0.5
        if self.value(step.model, state) > 1.001 * sd_by_formula:  # by more than rounding
            return Markup("its floor")  # training stopped the sd from shrinking to 0
        return "√(" + Quotient(weighted_sum, total).written(places) + ")"


# By the exact class, since a user's subclass may fit its parameters in another way.
_WELL_KNOWN: dict[tuple[type, object], type[FamilyColumn]] = {
    (Poisson, "rates"): MeanColumn,
    (Gaussian, "means"): MeanColumn,
    (Gaussian, "sds"): SdColumn,
}


class ParameterSheet:
    """All the parameters of a model, as `rows` and `columns`. `sections` groups those by letter."""

    def __init__(self, model: HMM) -> None:
        chain = ShownChain(model)
        self.rows = chain.rows
        self.move_columns = _move_columns(chain)
        self.emission_columns = _emission_columns(model)
        self.columns = [*self.move_columns, *self.emission_columns]
        self.sections: dict[str, list[Column]] = {}
        for column in self.columns:
            self.sections.setdefault(column.letter, []).append(column)

    def entries(self) -> Iterator[tuple[Column, ShownState]]:
        """Every parameter: first π, then A row by row, and then B row by row."""
        for section in self.sections.values():
            for state in self.rows:
                yield from ((column, state) for column in section if column.has_entry(state))


def _move_columns(chain: ShownChain) -> list[Column]:
    """The columns of π, A and the end."""
    columns: list[Column] = []
    if chain.has_start:
        columns.append(ProbabilityColumn("initial", None, "start"))
    for state in chain.columns:
        heading = shortened(state.label, 12)
        columns.append(ProbabilityColumn("transition", state.in_chain, heading, state.colour))
    if chain.has_end:
        columns.append(ProbabilityColumn("end", None, "end"))
    return columns


def _emission_columns(model: HMM) -> list[Column]:
    """The columns of B."""
    emitter = model.emitter
    columns: list[Column] = []
    for k, (name, heading) in enumerate(
        zip(emitter.column_names, emitter.column_headings, strict=True)
    ):
        if emitter.probability_tables:
            columns.append(ProbabilityColumn("emission", k, shortened(heading, 12)))
        else:
            column_class = _WELL_KNOWN.get((type(emitter), name), FamilyColumn)
            columns.append(column_class("emission", k, str(heading)))
    return columns
