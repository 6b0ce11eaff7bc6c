"""The columns of π, A and B when they are laid side by side, with a row for each state.

Each column knows its own parameters, their expected counts, and how the M step re-estimates them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM, Emitter, EMStep
from hmmteach.families import Gaussian, MultivariateGaussian, Poisson, Weighted
from hmmteach.families.meanings import Meaning, column_meanings
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observed
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import decimal, fixed
from hmmteach.views.drawing.lettering import plain, shortened
from hmmteach.views.html.parameters import feature_headings
from hmmteach.views.learning.shown_states import ShownChain, ShownState
from hmmteach.views.learning.wording import written_count, written_probability

MOST_DRAWN_COLUMNS = 14  # of the parameters of several features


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
        self.heading_lines = [heading]  # in a picture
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

    def __init__(self, emitter: Emitter, k: int, meaning: Meaning) -> None:
        """Stand for column k of the emitter's matrix."""
        super().__init__("emission", k, shortened(emitter.column_headings[k], 40))
        self.meaning = meaning
        self.word = str(meaning.parameter).removesuffix("s")  # such as "mean"
        headings = feature_headings(emitter.features)
        self.feature_names = [shortened(headings[f], 12) for f in meaning.features]
        if meaning.features:
            self.heading_lines = [shortened(self.word, 12), self.feature_names[0]]
            self.least_width = 96  # so that two features of three states fit beside π and A

    def counted(self, step: EMStep) -> Weighted:
        """The observations that are fitted, with their weights: for a feature, its own values."""
        counts: Weighted = step.counts.emission
        if not self.meaning.features:
            return counts
        x = counts.x[:, self.meaning.features[0]]
        present = ~np.isnan(x)
        return Weighted(x[present], counts.gamma[present])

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
        what = f"a value of {self.feature_names[0]}" if self.feature_names else "a number"
        return f"times that {shortened(state.label)} emits {what}"

    def is_counted(self, observed: Observed) -> Array:
        if self.meaning.features:
            observed = observed.column(self.meaning.features[0])
        return ~observed.missing

    def expected_count(self, step: EMStep, state: ShownState) -> Number:
        return self.total_count(step, state)

    def is_fixed(self, step: EMStep, state: ShownState) -> bool:
        return "emission" in step.rules.fixed

    def total_count(self, step: EMStep, state: ShownState) -> Number:
        """The expected number of observations that the state emits."""
        return float(self.counted(step).gamma[:, state.emitting].sum())

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        return Markup("weighted fit")


class MeanColumn(FamilyColumn):
    """A parameter that is the weighted mean of the observations."""

    def __init__(self, emitter: Emitter, k: int, meaning: Meaning) -> None:
        super().__init__(emitter, k, meaning)
        mean = r"\frac{\sum_n \gamma_n(j) \cdot o_n}{\sum_n \gamma_n(j)}"
        self.own_dividing_formula = rf"\text{{{self.word}}}^*_j = {mean}"

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        data = self.counted(step)
        weighted_sum = float(data.x @ data.gamma[:, state.emitting])
        return Quotient(weighted_sum, self.total_count(step, state)).written(places)


class SdColumn(FamilyColumn):
    """A Gaussian's standard deviation: the root of the weighted mean of the squared deviations."""

    own_dividing_formula = (
        r"(\text{sd}^*_j)^2 = "
        r"\frac{\sum_n \gamma_n(j) \cdot (o_n - \text{mean}^*_j)^2}{\sum_n \gamma_n(j)}"
    )

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        data = self.counted(step)
        emitter = step.model.emitter
        if self.meaning.features:
            emitter = emitter.marginal(emitter.features[self.meaning.features[0]])
        squares = (data.x - emitter.named_parameters["means"][state.emitting]) ** 2
        weighted_sum = float(squares @ data.gamma[:, state.emitting])
        total = self.total_count(step, state)
        sd_by_formula = (weighted_sum / total) ** 0.5
        if self.value(step.model, state) > 1.001 * sd_by_formula:  # by more than rounding
            return Markup("its floor")  # training stopped the sd from shrinking to 0
        return "√(" + Quotient(weighted_sum, total).written(places) + ")"


class SymbolColumn(FamilyColumn):
    """The probability of one symbol, in a feature that has a table."""

    own_counting_formula = r"\text{count of a symbol in } j = \sum_{n \text{ with it}} \gamma_n(j)"
    own_dividing_formula = (
        r"\text{probability of a symbol in } j = \text{its count} \,/\, \text{weight of } j"
    )

    def __init__(self, emitter: Emitter, k: int, meaning: Meaning) -> None:
        super().__init__(emitter, k, meaning)
        [f] = meaning.features
        self.code = emitter.marginal(emitter.features[f]).symbols.index(meaning.parameter)
        self.heading_lines = [self.feature_names[0], f"= {shortened(meaning.parameter, 12)}"]

    def written(self, model: HMM, state: ShownState, places: int = 3) -> Markup:
        return written_probability(float(self.value(model, state)), places)

    def shade(self, model: HMM, state: ShownState) -> float:
        return float(self.value(model, state))

    def what_is_counted(self, state: ShownState) -> str:
        return f"times that {shortened(state.label)} emits {self.heading}"

    def is_counted(self, observed: Observed) -> Array:
        return np.asarray(observed.values[:, self.meaning.features[0]] == self.code)

    def expected_count(self, step: EMStep, state: ShownState) -> Number:
        data = self.counted(step)
        return float(data.gamma[data.x == self.code, state.emitting].sum())

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        quotient = Quotient(self.expected_count(step, state), self.total_count(step, state))
        return quotient.written(places)


class MultivariateColumn(FamilyColumn):
    """A mean or a covariance of a multivariate Gaussian, which fits all its features together."""

    _WEIGHTED_MEAN = r"\frac{\sum_n \gamma_n(j) \cdot TERM}{\sum_n \gamma_n(j)}"

    def __init__(self, emitter: Emitter, k: int, meaning: Meaning) -> None:
        super().__init__(emitter, k, meaning)
        self.is_mean = meaning.parameter == "means"
        if self.is_mean:
            name, term = r"\text{mean}^*_j", "o_n"
        else:
            name = r"\text{covariances}^*_j"
            term = r"(o_n - \text{mean}^*_j) \, (o_n - \text{mean}^*_j)^\top"
            if len(set(meaning.features)) == 1:
                self.heading_lines[0] = "variance"
            elif len(emitter.features) == 2:  # there is only one pair, and its names are wide
                self.heading_lines = ["covariance"]
            else:
                self.heading_lines = ["covariance", ", ".join(self.feature_names)]
        self.own_dividing_formula = f"{name} = {self._WEIGHTED_MEAN.replace('TERM', term)}"

    def counted(self, step: EMStep) -> Weighted:
        """Whole observations, since each counts for every feature even if it lacks that one."""
        counts: Weighted = step.counts.emission
        return counts

    def what_is_counted(self, state: ShownState) -> str:
        return f"times that {shortened(state.label)} emits an observation"

    def is_counted(self, observed: Observed) -> Array:
        return ~observed.missing

    def _has_gaps(self, step: EMStep) -> bool:
        return bool(np.isnan(self.counted(step).x[:, list(self.meaning.features)]).any())

    def remark(self, step: EMStep, state: ShownState) -> str:
        if not self._has_gaps(step):
            return ""
        return (
            " Where a value is missing, the sum uses what the state expects of that term, given "
            "the other features."
        )

    def _division(self, step: EMStep, state: ShownState, places: int) -> Markup:
        if self._has_gaps(step):
            return Markup("fit with gaps")
        data = self.counted(step)
        features = list(self.meaning.features)
        x = data.x[:, features]
        if not self.is_mean:
            x = x - step.model.emission.means[state.emitting, features]
        weighted_sum = float(x.prod(axis=1) @ data.gamma[:, state.emitting])
        total = self.total_count(step, state)
        rounding = 1e-6 * step.model.emission.sds[state.emitting, features].prod()
        if not np.isclose(self.value(step.model, state), weighted_sum / total, 1e-6, rounding):
            return Markup("its floor")  # training stopped the Gaussian from becoming flat
        return Quotient(weighted_sum, total).written(places)


# By the exact class, since a user's subclass may fit its parameters in another way.
_WELL_KNOWN: dict[tuple[type, object], type[FamilyColumn]] = {
    (Poisson, "rates"): MeanColumn,
    (Gaussian, "means"): MeanColumn,
    (Gaussian, "sds"): SdColumn,
    (MultivariateGaussian, "means"): MultivariateColumn,
    (MultivariateGaussian, "covariances"): MultivariateColumn,
}


class ParameterSheet:
    """All the parameters of a model, as `rows` and `columns`. `sections` groups those by letter."""

    def __init__(self, model: HMM, for_picture: bool = False) -> None:
        """A picture has room for only the first parameters of many features."""
        chain = ShownChain(model)
        self.rows = chain.rows
        self.move_columns = _move_columns(chain)
        self.emission_columns = _emission_columns(model)
        self.left_out = ""  # a sentence, if any columns are
        count = len(self.emission_columns)
        if for_picture and model.emitter.features and count > MOST_DRAWN_COLUMNS:
            del self.emission_columns[MOST_DRAWN_COLUMNS:]
            self.left_out = (
                f"These are the first {MOST_DRAWN_COLUMNS} of each state's {count:,} emission "
                "parameters. The table of numbers has them all."
            )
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
    for k, meaning in enumerate(column_meanings(emitter).values()):
        if emitter.probability_tables:
            columns.append(ProbabilityColumn("emission", k, shortened(meaning.parameter, 12)))
        elif meaning.is_probability:
            columns.append(SymbolColumn(emitter, k, meaning))
        else:
            column_class = _WELL_KNOWN.get((meaning.kind, meaning.parameter), FamilyColumn)
            columns.append(column_class(emitter, k, meaning))
    return columns
