"""A model's π, A and B as tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup, escape

from hmmteach.core import HMM
from hmmteach.families.meanings import column_meanings
from hmmteach.inputs.features import are_numbered
from hmmteach.inputs.numbers import Number
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import as_typed
from hmmteach.views.blocks import Content, FoldedPart, SideBySide, Table
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.html.phrases import state_name

_KEY_LETTERS = {"initial": "p", "transition": "a", "emission": "b", "end": "e"}
MOST_PARAMETER_COLUMNS = 4  # with more, several features have a row for each parameter
MOST_OPEN_FEATURES = 4  # a model with more has their tables folded


@lru_cache(maxsize=4096)
def entry_key(name: str, *index: int) -> str:
    """What names one entry on a page: "a0_1" for transition[0, 1], "rates1" for rates[1]."""
    start = _KEY_LETTERS.get(name, name)
    if start[-1:].isdecimal():  # as in "mean 1", whose digit must not run into the index
        start += "_"
    return start + "_".join(map(str, index))


def feature_headings(features: Sequence[object]) -> list[str]:
    """What stands above each feature in a table or a chart."""
    if are_numbered(features):
        return [f"feature {f}" for f in features]
    return [shortened(name) for name in features]


def model_tables(
    model: HMM | Mapping[str, Any], written: Callable[[Number], str] = as_typed, log: str = ""
) -> SideBySide:
    """A model's tables, side by side.

    `written` writes a probability. If it writes the logarithm, `log` names that, such as "ln".

    In place of a model, a mapping may give "states", "symbols" and any of the tables. Text in
    them is shown as it is. The "emission" of a family is a mapping too, such as
    {"family": "poisson", "rates": ["10", "30"]}.
    """
    shown = _from_mapping(model) if isinstance(model, Mapping) else _from_model(model)
    return _TableWriter(shown, written, log).tables()


class _Shown(NamedTuple):
    """The tables to show, and the states that head their rows and columns.

    Each state is given by its index in the table, with its name in its colour.
    """

    tables: Mapping[str, Any]
    symbols: Sequence[object]
    sources: dict[int, Markup]  # the rows of π and A
    targets: dict[int, Markup]  # the columns of A
    emitting: dict[int, Markup]  # the rows of B
    # For a model of several features: the column name of each parameter and its features.
    column_names: Mapping[tuple[Any, tuple[int, ...]], object] = {}


def _from_mapping(given: Mapping[str, Any]) -> _Shown:
    states = {j: state_name(label, j) for j, label in enumerate(given["states"])}
    return _Shown(given, given.get("symbols", ()), states, states, states)


def _from_model(model: HMM) -> _Shown:
    """As books do, it gives an end state no row, and a begin state no column."""
    chain = model.chain
    tables: dict[str, Any] = dict(chain.tables)
    if not is_plain_chain(model):
        tables["emission"] = model.emitter.as_written
    if len(chain.begins) == 1 and chain.initial[chain.begins[0]] == 1:
        del tables["initial"]
    names = dict(enumerate(chain_state_names(model)))
    sources = {i: name for i, name in names.items() if i not in chain.ends}
    targets = {j: name for j, name in names.items() if j not in chain.begins}
    if chain.ends and all(tables["end"][i] == 0 for i in sources):
        del tables["end"]  # the end states' columns say it all
    emitting = {j: names[in_chain] for j, in_chain in enumerate(chain.emitting)}
    column_names = {}
    if model.emitter.features:
        meanings = column_meanings(model.emitter).items()
        column_names = {(one.parameter, one.features): name for name, one in meanings}
    return _Shown(tables, model.symbols, sources, targets, emitting, column_names)


def chain_state_names(model: HMM) -> list[Markup]:
    """The name of each state of `model.chain`: in its colour, or muted if it is silent."""
    places = {label: j for j, label in enumerate(model.states)}
    return [state_name(label, places.get(label)) for label in model.chain.states]


class _TableWriter:
    """Makes a `Table` of each table that is to be shown, with a key on every entry."""

    def __init__(self, shown: _Shown, written: Callable[[Number], str], log: str) -> None:
        self.shown = shown
        self.written = written
        self.log_prefix = escape(log) + " " if log else Markup()

    def tables(self) -> SideBySide:
        given = self.shown.tables
        tables: list[Content] = []
        if "prior" in given:
            caption = self.log_prefix + "Prior"
            tables.append(self._vector("prior", "before the first observation", caption))
        if "initial" in given:
            tables.append(self._vector("initial", "start", self.log_prefix + _title(r"\pi")))
        if "transition" in given:
            tables.append(self._transitions())
        elif "end" in given:
            tables.append(self._vector("end", "end", self._transitions_caption()))
        if isinstance(given.get("emission"), Mapping):
            if "features" in given["emission"]:
                tables += self._tables_of_features()
            else:
                tables.append(self._family_parameters())
        elif "emission" in given:
            tables.append(self._emissions())
        return SideBySide(*tables)

    def _vector(self, name: str, heading: str, caption: Markup) -> Table:
        values = self.shown.tables[name]
        rows = [[state, self._entry(name, values[j], j)] for j, state in self.shown.sources.items()]
        return Table(["", heading], rows, caption)

    def _transitions(self) -> Table:
        """A, with any probabilities of ending as one more column."""
        a, end = self.shown.tables["transition"], self.shown.tables.get("end")
        header = ["", *self.shown.targets.values()]
        if end is not None:
            header.append("end")
        rows = []
        for i, state in self.shown.sources.items():
            row = [state, *(self._entry("transition", a[i][j], i, j) for j in self.shown.targets)]
            if end is not None:
                row.append(self._entry("end", end[i], i))
            rows.append(row)
        return Table(header, rows, self._transitions_caption())

    def _transitions_caption(self) -> Markup:
        return self.log_prefix + _title("A", "from row to column")

    def _emissions(self) -> Table:
        """B. In a mapping, a silent state has an empty row."""
        symbols = [shortened(symbol) for symbol in self.shown.symbols]
        for_silent_state = [Markup("silent"), *[Markup()] * (len(symbols) - 1)]
        rows = []
        for j, state in self.shown.emitting.items():
            values = self.shown.tables["emission"][j]
            entries = [self._entry("emission", value, j, k) for k, value in enumerate(values)]
            rows.append([state, *(entries or for_silent_state)])
        return Table(["", *symbols], rows, self.log_prefix + _title("B", "row emits column"))

    def _family_parameters(self) -> Table:
        """A column for each parameter, such as "mean". These are never shown as logarithms."""
        columns = dict(self.shown.tables["emission"])
        family = str(columns.pop("family", "")).capitalize()
        rows = []
        for j, state in self.shown.emitting.items():
            rows.append([state, *(_parameter(name, columns[name][j], j) for name in columns)])
        headings = [name.removesuffix("s") for name in columns]
        return Table(["", *headings], rows, _title("B", family))

    def _tables_of_features(self) -> list[Content]:
        """The parameters of each feature, and then any covariance matrices."""
        emission = self.shown.tables["emission"]
        features = feature_headings(emission["features"])
        parts = _parts(emission)
        tables: list[Content]
        if "covariances" in emission:
            tables = [self._parameters_of_features(features, parts, "multivariate Gaussian")]
            tables += [self._covariances(features, j) for j in self.shown.emitting]
        else:
            kinds = ", ".join(dict.fromkeys(map(_kind_of, parts)))
            tables = [self._parameters_of_features(features, parts, f"independent: {kinds}")]
        if len(features) > MOST_OPEN_FEATURES and self.shown.column_names:  # never on a sheet
            summary = _title("B", f"the parameters of {len(features)} features")
            return [FoldedPart(summary, SideBySide(*tables))]
        return tables

    def _parameters_of_features(
        self, features: Sequence[str], parts: Sequence[Mapping[str, Any]], kind: str
    ) -> Table:
        """A column for each parameter of each feature; or a row, if there are many."""
        states = self.shown.emitting
        columns: list[list[str]] = [["", *states.values()]]
        for f, (feature, part) in enumerate(zip(features, parts, strict=True)):
            for name, heading, values in _columns_of(feature, part):
                entries = [self._of_features(name, (f,), values[j], j) for j in states]
                columns.append([heading, *entries])
        has_many = len(columns) - 1 > MOST_PARAMETER_COLUMNS
        header, *rows = columns if has_many else zip(*columns, strict=True)
        return Table(header, rows, _title("B", kind))

    def _covariances(self, features: Sequence[str], j: int) -> Table:
        """The covariance matrix of state j."""
        rows = []
        for f, values in enumerate(self.shown.tables["emission"]["covariances"][j]):
            entries = [
                self._of_features("covariances", (min(f, g), max(f, g)), value, j)
                for g, value in enumerate(values)
            ]
            rows.append([features[f], *entries])
        return Table(["", *features], rows, "Covariances in " + self.shown.emitting[j])

    def _of_features(self, name: object, features: tuple[int, ...], value: Any, j: int) -> Markup:
        """The entry of a parameter that is about the features in these positions."""
        return _parameter(str(self.shown.column_names.get((name, features), name)), value, j)

    def _entry(self, name: str, value: Any, *index: int) -> Markup:
        text = escape(value) if isinstance(value, str) else self.written(value)
        return _with_key(text, entry_key(name, *index))


def _parts(emission: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The emission of each feature, as a model file would write it, without any covariances."""
    if "parts" in emission:
        return list(emission["parts"])
    parts: list[Mapping[str, Any]] = []
    for f in range(len(emission["features"])):
        names = [name for name in ("means", "sds") if name in emission]
        parameters = {name: [row[f] for row in emission[name]] for name in names}
        parts.append({"family": "gaussian", **parameters})
    return parts


def _kind_of(part: Mapping[str, Any]) -> str:
    return "categorical" if "table" in part else str(part["family"]).capitalize()


def _columns_of(feature: str, part: Mapping[str, Any]) -> Iterator[tuple[object, str, Any]]:
    """Each parameter of one feature: its name, its heading, and its value in each state."""
    if "table" in part:
        for k, symbol in enumerate(part["symbols"]):
            yield symbol, f"{feature} = {shortened(symbol)}", [row[k] for row in part["table"]]
        return
    for name, values in part.items():
        if name != "family":
            yield name, f"{name.removesuffix('s')} of {feature}", values


def _parameter(name: str, value: Any, j: int) -> Markup:
    text = escape(value) if isinstance(value, str) else as_typed(value, 5)
    return _with_key(text, entry_key(name, j))


def _title(letter: str, hint: str = "") -> Markup:
    return Markup("{} <small>{}</small>").format(get_notation().html(letter), hint)


def _with_key(html: str, key: str) -> Markup:
    """The player finds an entry by its key, to light it up."""
    return Markup(f'<span data-key="{escape(key)}">{html}</span>')


def is_plain_chain(model: HMM) -> bool:
    """Whether each state emits its own name, so that nothing is hidden and B says nothing."""
    if model.symbols != model.states:
        return False
    return bool((model.emission == np.eye(model.J, dtype=int)).all())
