"""A model's π, A and B as tables."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from hmmteach.core import HMM
from hmmteach.inputs.numbers import Number
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import as_typed
from hmmteach.views.blocks import SideBySide, Table
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.html.rendering import html_of
from hmmteach.views.html.tables import state_name

_KEY_LETTERS = {"initial": "p", "transition": "a", "emission": "b", "end": "e"}


@lru_cache(maxsize=4096)
def entry_key(name: str, *index: int) -> str:
    """What names one entry on a page: "a0_1" for transition[0, 1], "rates1" for rates[1]."""
    return _KEY_LETTERS.get(name, name) + "_".join(map(str, index))


def model_tables(
    model: HMM | Mapping[str, Any], written: Callable[[Number], str] = as_typed, log: str = ""
) -> SideBySide:
    """A model's tables, side by side.

    `written` writes a probability. If it writes the logarithm, `log` names that, such as "ln".

    In place of a model, a mapping may give "states", "symbols" and any of the tables. Text in
    them is shown as it is. The "emission" of a family is a mapping too, such as
    {"family": "poisson", "rates": ["10", "30"]}.
    """
    given = model if isinstance(model, Mapping) else _as_mapping(model)
    return _TableWriter(given, written, log).tables()


def parameter_tables(  # TRANSITIONAL
    model: HMM | Mapping[str, Any], written: Callable[[Number], str] = as_typed, log: str = ""
) -> Markup:
    """The same as HTML."""
    return html_of(model_tables(model, written, log))


class _TableWriter:
    """Writes the tables that a mapping holds. Each has a row for every state."""

    def __init__(
        self, given: Mapping[str, Any], written: Callable[[Number], str], log: str
    ) -> None:
        self.given = given
        self.written = written
        self.log_prefix = escape(log) + " " if log else Markup()
        self.states = [state_name(label, j) for j, label in enumerate(given["states"])]

    def tables(self) -> SideBySide:
        tables = []
        if "prior" in self.given:
            caption = self.log_prefix + "Prior"
            tables.append(self._vector("prior", "before the first observation", caption))
        if "initial" in self.given:
            tables.append(self._vector("initial", "start", self.log_prefix + _title(r"\pi")))
        if "transition" in self.given or "end" in self.given:
            tables.append(self._transitions())
        if isinstance(self.given.get("emission"), Mapping):
            tables.append(self._family_parameters())
        elif "emission" in self.given:
            tables.append(self._emissions())
        return SideBySide(*tables)

    def _vector(self, name: str, heading: str, caption: Markup) -> Table:
        rows = [[self._entry(name, value, j)] for j, value in enumerate(self.given[name])]
        return self._table([heading], rows, caption)

    def _transitions(self) -> Table:
        """A, with the probabilities of ending as one more column."""
        headings: list[str] = []
        rows: list[list[Markup]] = [[] for _ in self.states]
        if "transition" in self.given:
            headings += self.states
            rows = self._matrix("transition")
        if "end" in self.given:
            headings.append("end")
            for j, value in enumerate(self.given["end"]):
                rows[j].append(self._entry("end", value, j))
        return self._table(headings, rows, self.log_prefix + _title("A", "from row to column"))

    def _emissions(self) -> Table:
        symbols = [shortened(symbol) for symbol in self.given.get("symbols", ())]
        silent_row = [Markup("silent"), *[Markup()] * (len(symbols) - 1)]
        rows = [row or silent_row for row in self._matrix("emission")]
        return self._table(symbols, rows, self.log_prefix + _title("B", "row emits column"))

    def _family_parameters(self) -> Table:
        """A column for each parameter, such as "mean". These are never shown as logarithms."""
        columns = dict(self.given["emission"])
        family = str(columns.pop("family", "")).capitalize()
        rows = [
            [self._parameter(name, values[j], j) for name, values in columns.items()]
            for j in range(len(self.states))
        ]
        headings = [name.removesuffix("s") for name in columns]
        return self._table(headings, rows, _title("B", family))

    def _matrix(self, name: str) -> list[list[Markup]]:
        return [
            [self._entry(name, value, j, k) for k, value in enumerate(row)]
            for j, row in enumerate(self.given[name])
        ]

    def _entry(self, name: str, value: Any, *index: int) -> Markup:
        text = escape(value) if isinstance(value, str) else self.written(value)
        return _with_key(text, entry_key(name, *index))

    def _parameter(self, name: str, value: Any, j: int) -> Markup:
        text = escape(value) if isinstance(value, str) else as_typed(value, 5)
        return _with_key(text, entry_key(name, j))

    def _table(
        self, headings: Sequence[str], rows: Sequence[Sequence[Markup]], caption: Markup
    ) -> Table:
        named_rows = ([state, *row] for state, row in zip(self.states, rows, strict=True))
        return Table(["", *headings], named_rows, caption)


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


def _as_mapping(model: HMM) -> dict[str, Any]:
    given: dict[str, Any] = {"states": model.states, "symbols": model.symbols, **model.parameters}
    if is_plain_chain(model):
        del given["emission"]
    if model.family:
        given["emission"] = {"family": type(model.family).__name__, **model.family.parameters}
    return given
