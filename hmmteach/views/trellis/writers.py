"""Writers turn the numbers and names of a trellis into HTML.

There is one for each entry in the player's menu: decimals, fractions, normalised columns,
logarithms and symbols. The name of such an entry is a *reading*, as in `reading="logs"`.
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from html import escape
from typing import TypeAlias

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM, Algorithm, Step, exact_digits
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Number
from hmmteach.inputs.observations import Observed
from hmmteach.notation import Notation, formula, numerals
from hmmteach.notation.cells import Factor, Signs
from hmmteach.notation.numerals import Base
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.html.parameters import entry_key, feature_headings
from hmmteach.views.trellis.excerpt import Excerpt
from hmmteach.views.trellis.silent_formulas import silent_formula
from hmmteach.views.trellis.silent_rows import SilentSweeps
from hmmteach.views.trellis.sweeps import Sweeps, folded_for

LOGARITHMS: dict[str, Base] = {"logs": "e", "log2": 2, "log10": 10}  # the base of each reading
LONGEST_IN_FRACTIONS = 120  # observations; by then every fraction is too long to print
MOST_DIGITS = 1_000  # in a fraction; with more, the player does not offer fractions
MOST_VALUES = 3  # of an observation's features, above its column and in its arithmetic
NOTHING = "–"  # stands where there is no cell, no observation or no pointer

CellTexts: TypeAlias = Callable[[int, int], str]  # gives the text of cell (n, j)


@lru_cache(maxsize=4096)  # every writer, and every move of a slider, names the same cells
def _name(notation: Notation, setting: str, n: int | None, *labels: str) -> str:
    """A name such as α_3(hot), from labels that are already escaped."""
    return str(notation.symbol(setting, n, *map(Markup, labels)))


class Writer:
    """Writes a trellis in decimals. Each subclass changes how some things are written.

    A `setting` is the notation's name for a quantity, such as "forward" for α or "pointer" for ψ.
    """

    reading = "decimals"
    signs = Signs()
    log_prefix = ""  # such as "ln ": it stands before each name when the numbers are logarithms

    def __init__(self, model: HMM, sweeps: Sweeps, notation: Notation, origin: int) -> None:
        """Write the numbers of `sweeps`, whose first observation is at position `origin`.

        `model` has the entries as they were typed, even if the sweeps use a copy in floats.
        """
        self.model = model
        self.sweeps = sweeps
        self.notation = notation
        self.first_position = origin - sweeps.first_emission  # that of column 0
        self.parameters = model.parameters
        self.b_is_in_a_table = "emission" in self.parameters  # or else it is computed
        self.is_density = model.emitter.is_density
        self.noun = "density" if self.is_density else "probability"
        # A page shows each of these texts many times, so they are remembered.
        self.cells = cache(self._cells)
        self.gamma = cache(self._gamma)
        self.rule = cache(self._rule)
        self.symbol = cache(self._symbol)
        self.source = cache(self._source)
        self.factor_and_key = cache(self._factor_and_key)

    # Names.

    @cached_property
    def states(self) -> list[str]:
        """The name of each row."""
        return [escape(shortened(label, 18)) for label in self.sweeps.labels]

    @cached_property
    def _observations(self) -> list[Number]:
        return self.sweeps.observed.labels

    @cached_property
    def is_missing(self) -> list[bool]:
        """For each column, whether its observation is missing."""
        return list(self.sweeps.observed.missing.tolist())

    def _symbol(self, n: int) -> str:
        """The observation of column n."""
        if n < self.sweeps.first_emission:
            return NOTHING
        label = self._observations[n]
        if self.model.symbols:
            return escape(shortened(label, 16))
        return str(numerals.observation(label, MOST_VALUES))

    def _observed_cells(self, n: int) -> list[str]:
        """The observation of column n in a table, with a cell for each of any features."""
        features = self.model.emitter.features
        if features and n >= self.sweeps.first_emission:
            return [numerals.observation(value) for value in self._observations[n]]
        return [self.symbol(n)] * max(1, len(features))

    def _source(self, algorithm: Algorithm, i: int) -> str:
        """The name of a term's row, which may be that of the begin or the end."""
        if i == self.sweeps.outside_row:
            return escape(shortened(self.sweeps.outside_label(algorithm), 18))
        return self.states[i]

    def time(self, n: int, separator: str = ",") -> str:
        """The number above column n, counted as the notation counts, with its thousands marked."""
        time = self.notation.shown(n + self.first_position)
        return format(time, separator).replace("-", "−")

    def letter(self, setting: str) -> str:
        """The bare letter of a quantity, such as α."""
        return str(self.notation.letter(setting))

    def plain_variable(self, setting: str, n: int | None, *rows: int) -> str:
        """A name such as α_3(hot). With None for n it is the heading α_n(hot)."""
        time = None if n is None else n + self.first_position
        if len(rows) == 1:  # the name of a cell, which a page asks for hundreds of times
            return _name(self.notation, setting, time, self.states[rows[0]])
        return _name(self.notation, setting, time, *[self.states[j] for j in rows])

    def variable(self, setting: str, n: int | None, *rows: int) -> str:
        """The name of what this writer shows in a cell, such as ln α_3(hot)."""
        return self.log_prefix + self.plain_variable(setting, n, *rows)

    def total(self, algorithm: str) -> str:
        """The name of the algorithm's result: L, or for Viterbi P*."""
        name = "P^*" if algorithm == "viterbi" else "L"
        return self.log_prefix + str(self.notation.html(name))

    def factor_name(self, factor: Factor) -> str:
        """The name of an entry of the model, such as b_hot(3)."""
        if factor.table == "emission":
            n, j = factor.at
            table = "emission"
            symbol = self.symbol(n)
            if self.model.emitter.features:  # the name has brackets of its own
                symbol = symbol.removeprefix("(").removesuffix(")")
            labels = [self.states[j], symbol]
        else:
            table, states = self.sweeps.in_model(factor)
            labels = [escape(shortened(self.model.chain.states[j], 18)) for j in states]
        return self.log_prefix + _name(self.notation, table, None, *labels)

    def path(self, rows: Sequence[int]) -> str:
        """A path, such as "hot → cold". See `written_path`."""
        return written_path([self.states[j] for j in rows])

    def _rule(self, name: str) -> str:
        """A general formula, such as "forward step", as LaTeX."""
        if self.sweeps.silent_rows:
            changed = silent_formula(name, self.notation, self.signs.base)
            if changed:
                return changed
        return formula(
            name,
            self.notation,
            end=self.model.end is not None,
            base=self.signs.base,
            scaled=self.reading == "normalised",
            density=self.is_density,
        )

    # Numbers.

    def number(self, value: Number) -> str:
        """A number that the sweeps computed. It is empty if this writer shows no numbers."""
        return numerals.from_log(value)

    def parameter(self, value: Number) -> str:
        """A probability from one of the model's tables."""
        return numerals.as_typed(value)

    def factor(self, factor: Factor) -> str:
        """The value of an entry of the model."""
        if factor.table != "emission":
            table, index = self.sweeps.in_model(factor)
            return self.parameter(self.parameters[table][index])
        n, j = factor.at
        if self.sweeps.is_ruled_out(n, j):
            return self.parameter(0)
        if self.is_missing[n]:
            return self.parameter(1)
        if not self.b_is_in_a_table:
            return self.number(self.sweeps.value_of(factor))
        symbol = int(self.sweeps.observed.values[n])
        return self.parameter(self.parameters["emission"][self.sweeps.states[j], symbol])

    def _factor_and_key(self, factor: Factor) -> tuple[str, str]:
        """The value of an entry, and the key of what lights up for it beside the caption."""
        text = self.factor(factor)
        if factor.table != "emission":
            table, index = self.sweeps.in_model(factor)
            return text, entry_key(table, *index)
        n, j = factor.at
        if self.sweeps.is_ruled_out(n, j):
            return text, ""
        if not self.b_is_in_a_table:
            return text, entry_key("density", n, self.sweeps.states[j])
        return text, entry_key("emission", self.sweeps.states[j], self.sweeps.observed.values[n])

    def cell(self, step: Step, j: int) -> str:
        """The value in row j of this step's column."""
        return self.scaled(step, step.stored_values[j])

    def scaled(self, step: Step, value: Number) -> str:
        """A number, in the same units as the cells of this step's column."""
        return self.number(value)

    def divisor(self, step: Step, previous: Step | None) -> str:
        """The end of a cell's arithmetic, such as " ÷ 0.34", if the columns are normalised."""
        return ""

    def scale(self, step: Step) -> str:
        """A leading factor, such as "0.034 · ", that undoes the normalising of a column."""
        return ""

    def _gamma(self, n: int, j: int) -> str:
        """The value of γ_n(j), or its name if this writer shows no numbers."""
        both = self.sweeps.forward_backward
        gamma = self.sweeps.arithmetic.over(both.joint.array[n, j], both.L.array)
        return self.number(gamma) or self.variable("posterior", n, j)

    def pointer(self, n: int, j: int) -> str:
        """Viterbi's ψ_n(j): the state from which the best path comes to this cell."""
        survivors = self.sweeps.counted_rows("viterbi", n, j)
        return " or ".join(self.source("viterbi", i) for i in survivors) or NOTHING

    # Whole tables.

    def _cells(self, algorithm: Algorithm) -> CellTexts:
        steps = self.sweeps[algorithm]
        return cache(lambda n, j: self.cell(steps[n], j))

    def tables(self, algorithm: str) -> dict[str, CellTexts]:
        """The tables that an algorithm fills, by their settings."""
        if algorithm == "posterior":
            return {
                "forward": self.cells("forward"),
                "backward": self.cells("backward"),
                "posterior": self.gamma,
            }
        if algorithm == "viterbi":
            return {"viterbi": self.cells("viterbi"), "pointer": self.pointer}
        return {algorithm: self.cells(algorithm)}

    def table(
        self, tables: Mapping[str, CellTexts], columns: range
    ) -> tuple[list[Markup], list[list[Markup]]]:
        """The headings, and a line for each column with every table's value for every state."""
        rows = range(len(self.states))
        header: list[str] = [self.notation.html("n")]
        features = list(map(escape, feature_headings(self.model.emitter.features)))
        header += features or ["symbol" if self.model.symbols else "value"]
        for setting in tables:
            # A pointer is a state, so it has no logarithm and is not normalised.
            name = self.plain_variable if setting == "pointer" else self.variable
            header += [name(setting, None, j) for j in rows]
        lines = []
        for n in columns:
            line = [self.time(n, separator=""), *self._observed_cells(n)]
            with_cells = self.sweeps.rows_in("forward", n)
            for text in tables.values():
                line += [text(n, j) if j in with_cells else NOTHING for j in rows]
            lines.append(list(map(Markup, line)))
        return list(map(Markup, header)), lines


class FractionWriter(Writer):
    """Writes exact fractions, such as 3/50."""

    reading = "fractions"

    def number(self, value: Number) -> str:
        return numerals.fraction(value)

    def parameter(self, value: Number) -> str:
        return numerals.fraction(Fraction(value))


class NormalisedWriter(Writer):
    """Writes each column divided by its sum, and puts a hat on its name."""

    reading = "normalised"

    def variable(self, setting: str, n: int | None, *rows: int) -> str:
        if setting == "forward":  # some books have a letter of their own for this one
            return self.plain_variable("scaled_forward", n, *rows)
        name = self.plain_variable(setting, n, *rows)
        # The hat goes on the letter, which is the first thing in italics.
        return name.replace("</i>", "\N{COMBINING CIRCUMFLEX ACCENT}</i>", 1)

    def scaled(self, step: Step, value: Number) -> str:
        return self.number(value - _log_sum(step))

    def divisor(self, step: Step, previous: Step | None) -> str:
        if (step.stored_values == -math.inf).all():
            return ""
        # The terms come from a normalised column, so this is the ratio of the two sums.
        already_divided = 0.0 if previous is None else _log_sum(previous)
        return f" ÷ {self.number(_log_sum(step) - already_divided)}"

    def scale(self, step: Step) -> str:
        return f"{self.number(_log_sum(step))} · "


def _log_sum(step: Step) -> float:
    """The logarithm of a column's sum. It is 0 for a column of zeros, which cannot be divided."""
    total = float(np.logaddexp.reduce(step.stored_values))
    return total if total > -math.inf else 0.0


class LogWriter(Writer):
    """Writes logarithms, so that products appear as sums."""

    def __init__(
        self, model: HMM, sweeps: Sweeps, notation: Notation, origin: int, reading: str
    ) -> None:
        """`reading` is one of LOGARITHMS, and decides the base."""
        super().__init__(model, sweeps, notation, origin)
        self.reading = reading
        self.base = LOGARITHMS[reading]
        self.signs = Signs(self.base)
        self.log_prefix = f"{numerals.log_name(self.base)} "

    def number(self, value: Number) -> str:
        return numerals.fixed(numerals.in_base(value, self.base))

    def parameter(self, value: Number) -> str:
        log = numerals.in_base(math.log(value), self.base) if value else -math.inf
        if abs(log) < 0.01:  # three decimal places would show too little of it
            return numerals.decimal(log, 2)
        return numerals.fixed(log)


class SymbolWriter(Writer):
    """Writes names in place of numbers. For a model of sympy symbols, it writes expressions."""

    reading = "symbols"
    EXPANDED_COLUMNS = 3  # after these, an expression is too long to be worth factorising
    LONGEST_EXPRESSION = 24

    def number(self, value: Number) -> str:
        return ""

    def factor(self, factor: Factor) -> str:
        if self.model.kind != "symbolic":
            return self.factor_name(factor)
        text = super().factor(factor)
        return f"({text})" if " " in text else text

    def cell(self, step: Step, j: int) -> str:
        last = len(self.sweeps.observed) - 1
        columns_done = last - step.n if step.algorithm == "backward" else step.n
        if self.model.kind == "symbolic" and columns_done < self.EXPANDED_COLUMNS:
            text = numerals.as_typed(step.stored_values[j].factor())
            if len(text) <= self.LONGEST_EXPRESSION:
                return text
        return self.variable(step.algorithm, step.n, j)


def written_path(names: Sequence[str]) -> str:
    """Join the names of a path's states with arrows.

    A long path is written as its runs, as in "fair ×40 → loaded ×12". If there are more than a
    dozen runs, the middle ones are left out.
    """
    parts = list(names)
    if len(parts) > 8:
        parts = []
        for name, run in itertools.groupby(names):
            length = len(list(run))
            parts.append(f"{name} ×{length:,}" if length > 1 else name)
    if len(parts) > 12:
        parts = [*parts[:6], "…", *parts[-5:]]
    return " → ".join(parts)


def names_on_route(model: HMM, route: Sequence[int]) -> list[str]:
    """The names of some states of `model.chain`, as HTML. Those of silent states are in italics."""
    names = []
    for j in route:
        name = escape(shortened(model.chain.states[j], 18))
        names.append(f"<i>{name}</i>" if j in model.chain.silent else name)
    return names


def writers_for(
    algorithm: str,
    model: HMM,
    observed: Observed | Excerpt,
    notation: Notation,
    origin: int = 0,
    silent_rows: bool = False,
) -> dict[str, Writer]:
    """The writers that suit this model, by their readings. The first one is the default.

    Unless its silent states are to have rows, the writers see the model with them folded away.
    """
    if not silent_rows:
        model = folded_for(algorithm, model)
    if isinstance(observed, Excerpt):
        writers = [Writer(model, observed, notation, origin)]
        writers += [LogWriter(model, observed, notation, origin, name) for name in LOGARITHMS]
        return {writer.reading: writer for writer in writers}

    sweeps_of = SilentSweeps if silent_rows else Sweeps
    if model.kind == "symbolic":
        return {"symbols": SymbolWriter(model, sweeps_of(model, observed), notation, origin)}

    in_floats = sweeps_of(model.as_floats(), observed)
    writers = [Writer(model, in_floats, notation, origin)]
    if _fractions_are_short(model, len(observed)):
        writers.append(FractionWriter(model, sweeps_of(model, observed), notation, origin))
    # γ sums to 1 already. With silent cells, the sum of a column would count some paths twice.
    if algorithm != "posterior" and not silent_rows:
        writers.append(NormalisedWriter(model, in_floats, notation, origin))
    writers += [LogWriter(model, in_floats, notation, origin, name) for name in LOGARITHMS]
    writers.append(SymbolWriter(model, in_floats, notation, origin))
    return {writer.reading: writer for writer in writers}


def _fractions_are_short(model: HMM, length: int) -> bool:
    """Whether a sequence of this length can be worked in fractions at little cost."""
    if model.kind != "exact" or length > LONGEST_IN_FRACTIONS:
        return False
    return exact_digits(model, length) <= MOST_DIGITS


def reading_named(reading: str | None, base: object = None) -> str | None:
    """The reading that the arguments `reading` and `base` ask for together: base=2 is "log2"."""
    if base is None:
        return reading
    reading_of_base = {its_base: name for name, its_base in LOGARITHMS.items()}
    name = reading_of_base[numerals.log_base(base)]
    if reading not in (None, "logs", name):
        raise InputError(f"A base belongs to logarithms, and the reading is {reading!r}.")
    return name
