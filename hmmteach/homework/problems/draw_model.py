"""Drawing a variant's model: from the author's table, with its formulae and its "?", to numbers.

The order in which the dice are used must never change, or students would get other numbers.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.problems.dice import Dice
from hmmteach.homework.problems.problemset import TABLES
from hmmteach.homework.questions.channel import channel_model
from hmmteach.homework.questions.example_models import example_named, python_name
from hmmteach.inputs.expressions import read
from hmmteach.inputs.labelled import in_order, labels_in
from hmmteach.inputs.numbers import exact
from hmmteach.modelfile import from_table

MAX_STATES = 30
MAX_SYMBOLS = 60
MAX_FEATURES = 20
NAME_KEYS = ("family", "features", "symbols", "unknown")  # in an emission, these hold no numbers


class DrawnModel(NamedTuple):
    """A model, and the form in which a variant stores it."""

    model: HMM
    stored: dict[str, Any]


def draw_model(
    given: str | dict[str, Any], parameters: Mapping[str, Fraction], dice: Dice
) -> DrawnModel:
    """Draw from a problem's `model`, which is an example's name or a table of keys."""
    if isinstance(given, str):
        is_channel = python_name(given) == "binary_channel"
        model = channel_model(parameters) if is_channel else example_named(given)
        return DrawnModel(model, _stored_form(model))
    tables = _filled_in(_laid_out(given), parameters, dice)
    return _built(msgspec.json.encode(tables))


def is_word(given: object, word: str) -> bool:
    """Whether the author wrote this word, such as "random", in place of a value."""
    return isinstance(given, str) and given.strip().lower() == word


# First step: every table becomes a list of rows


def _laid_out(given: Mapping[str, Any]) -> dict[str, Any]:
    """The model with its labels listed, and each table as rows in the order of the states."""
    tables = {key.lower(): value for key, value in given.items()}
    if isinstance(tables.get("silent"), str):
        tables["silent"] = [tables["silent"]]
    emission = tables.get("emission")
    is_plain_chain = is_word(emission, "states")
    names_a_distribution = isinstance(emission, dict) and isinstance(emission.get("family"), str)
    may_be_by_label = dict(tables)
    if names_a_distribution:  # its keys are the names of parameters, and not of states
        del may_be_by_label["emission"]

    states, symbols = labels_in(may_be_by_label)
    _list_labels(tables, "states", states, MAX_STATES)
    if not (names_a_distribution or is_plain_chain):
        _list_labels(tables, "symbols", symbols, MAX_SYMBOLS)
    if tables.keys().isdisjoint({"initial", "prior", "transition"}):
        tables |= _placeholder_tables(tables)

    # The labels of each table's columns. π, a prior and the end have only an entry for each state.
    columns = {"transition": tables["states"], "emission": tables.get("symbols")}
    for key in TABLES:
        if key in may_be_by_label:
            tables[key] = in_order(key, tables[key], tables["states"], columns.get(key))
    if is_plain_chain:
        tables["emission"] = "states"
    return tables


def _list_labels(tables: dict[str, Any], key: str, found: Any, limit: int) -> None:
    """Check the states or the symbols. If none are listed, take those `found` in the tables."""
    labels = tables.setdefault(key, found)
    if not isinstance(labels, list | str) or not 1 <= len(labels) <= limit:
        raise InputError(f"{key} must list from 1 to {limit} names.")


def _placeholder_tables(tables: Mapping[str, Any]) -> dict[str, Any]:
    """Uniform tables for a model that has no numbers, because it is only counted from.

    A silent first state is taken as the begin state, and a silent last state as the end.
    """
    J = len(tables["states"])
    is_silent = [state in tables.get("silent", ()) for state in tables["states"]]
    initial: list[Any]
    if is_silent[0]:
        initial = [1] + [0] * (J - 1)
        move = [0, *_uniform(J - 1)]
    else:
        initial = _uniform(J)
        move = _uniform(J)
    transition = [move] * J
    if is_silent[-1]:
        transition[-1] = [0] * J  # no move leaves the end state
    placeholders = {"initial": initial, "transition": transition}
    if "emission" not in tables:
        placeholders["emission"] = [_uniform(len(tables["symbols"]))] * is_silent.count(False)
    return placeholders


def _uniform(size: int) -> list[Any]:
    return [f"1/{size}"] * size


# Second step: every entry becomes a number


def _filled_in(
    tables: dict[str, Any], parameters: Mapping[str, Fraction], dice: Dice
) -> dict[str, Any]:
    """The model with a number for each formula, each "?" and each "random"."""

    def row(entries: Any, size: int, total: Fraction = Fraction(1)) -> Any:
        return _filled_row(entries, size, total, parameters, dice)

    J = len(tables["states"])
    K = len(tables.get("symbols", ()))
    silent = [j for j, state in enumerate(tables["states"]) if state in tables.get("silent", ())]
    filled = dict(tables)

    left_by_the_end = {}  # for each state, what its row of A sums to
    if isinstance(tables.get("end"), list):
        ends = [_value_of(entry, parameters) for entry in tables["end"]]
        filled["end"] = list(map(str, ends))
        left_by_the_end = {i: 1 - end for i, end in enumerate(ends)}

    for key in ("initial", "prior"):
        if key in tables:
            filled[key] = row(tables[key], J)

    transition = _as_rows(tables.get("transition"), J)
    if isinstance(transition, list):
        filled["transition"] = [
            row(entries, J, left_by_the_end.get(i, Fraction(1)))
            for i, entries in enumerate(transition)
        ]

    emission = _as_rows(tables.get("emission"), J - len(silent))
    if isinstance(emission, list):
        filled["emission"] = _with_empty_rows([row(entries, K) for entries in emission], silent, J)
    elif isinstance(emission, dict):  # the name of a distribution, and a row for each parameter
        filled["emission"] = _filled_parameters(emission, J - len(silent), row)

    if is_word(tables.get("initial"), "stationary"):
        filled["initial"] = _stationary_start(filled)
    return filled


def _filled_parameters(given: Any, J: int, row: Callable[[Any, int], Any]) -> Any:
    """A distribution of J states, or any part of it, with each list of numbers filled in."""
    if isinstance(given, dict) and "family" in given:
        filled = dict(given)
        for key, value in given.items():
            if key == "table" and isinstance(given.get("symbols"), list):
                rows = _as_rows(value, J)
                if isinstance(rows, list):
                    filled[key] = [row(entries, len(given["symbols"])) for entries in rows]
            elif key not in NAME_KEYS:
                filled[key] = _filled_parameters(value, J, row)
        return filled
    if isinstance(given, dict):  # by the labels of states or features
        return dict(zip(given, _filled_parameters(list(given.values()), J, row), strict=True))
    if not isinstance(given, list):
        return given  # for the model's own checks to refuse
    if any(isinstance(item, list | dict) for item in given):
        return [_filled_parameters(item, J, row) for item in given]
    return row(given, J)


def _as_rows(table: Any, count: int) -> Any:
    """A table that is "random" has so many rows that are "random"."""
    return ["random"] * count if is_word(table, "random") else table


def _filled_row(
    entries: Any, size: int, total: Fraction, parameters: Mapping[str, Fraction], dice: Dice
) -> Any:
    """A row as fractions in text. Each "?" takes a random share of what is left of the total."""
    if is_word(entries, "random"):
        entries = ["?"] * size
    if not isinstance(entries, list):
        return entries  # for the model's own checks to refuse
    values = {k: _value_of(entry, parameters) for k, entry in enumerate(entries) if entry != "?"}
    unknown = [k for k in range(len(entries)) if k not in values]
    if unknown:
        left = total - sum(values.values())
        if left <= 0:
            raise InputError(f"the row {entries} leaves nothing for its ? to share.")
        values.update(zip(unknown, dice.split(left, len(unknown)), strict=True))
    return [str(values[k]) for k in range(len(entries))]


def _value_of(entry: Any, parameters: Mapping[str, Fraction]) -> Any:
    """The exact value of a number, or of a formula such as "1-p"."""
    try:
        return read(entry).value(parameters) if isinstance(entry, str) else exact(entry)
    except InputError as error:
        raise InputError(f"{str(entry)[:40]!r} cannot be read: {error}") from None


def _with_empty_rows(emission: list[Any], silent: list[int], J: int) -> list[Any]:
    """B with [] as each silent state's row, whether the author left it out or wrote zeros."""
    rows = list(emission)
    if len(rows) == J - len(silent):
        for j in silent:
            rows.insert(j, [])
    for j, row in enumerate(rows):
        if j in silent and all(entry == "0" for entry in row):
            rows[j] = []
    return rows


def _stationary_start(tables: dict[str, Any]) -> list[str]:
    """The exact distribution s for which s·A = s."""
    J = len(tables["states"])
    unsuitable = InputError("a stationary start needs a chain with no end and no silent states.")
    if tables.get("silent"):
        raise unsuitable
    model = from_table(tables | {"initial": _uniform(J)})
    if model.end is not None:
        raise unsuitable

    # Each row is one equation: the coefficients of s, and then the right-hand side.
    equations = np.full((J, J + 1), Fraction(0))
    equations[:, :J] = model.transition.T - np.eye(J, dtype=int)
    equations[-1] = Fraction(1)  # Σ s = 1 replaces the last equation, which the others imply
    # Gauss-Jordan elimination
    for j in range(J):
        pivot = next((i for i in range(j, J) if equations[i, j] != 0), None)
        if pivot is None:
            raise InputError("the chain has more than one stationary distribution.")
        equations[[j, pivot]] = equations[[pivot, j]]
        equations[j] /= equations[j, j]
        for i in range(J):
            if i != j:
                equations[i] -= equations[i, j] * equations[j]
    return list(map(str, equations[:, -1]))


# Third step: the numbers become a model


@lru_cache(maxsize=2048)  # tenths give few models, so a class draws the same ones again and again
def _built(tables_as_json: bytes) -> DrawnModel:
    """The model with these tables. They come as JSON, since a cache cannot take a dict."""
    tables = msgspec.json.decode(tables_as_json)
    model = from_table(tables)
    if len(model.emitter.features) > MAX_FEATURES:
        raise InputError(f"a problem may have up to {MAX_FEATURES} features.")
    if tables.get("silent") or "prior" in tables or tables["emission"] == "states":
        # The sheet shows these as the author wrote them: with a begin state or a prior in place of
        # π, or with no B. So that is also the form in which they are stored.
        for key in ("states", "symbols", "silent"):
            if key in tables:
                tables[key] = list(map(str, tables[key]))
        if model.emitter.features:  # which have several spellings, and a sheet reads only one
            tables["emission"] = _as_texts(model.emitter.as_written)
        return DrawnModel(model, tables)
    return DrawnModel(model, _stored_form(model))


def _stored_form(model: HMM) -> dict[str, Any]:
    """The model with the keys of a model file, and every number as a fraction in text."""
    stored: dict[str, Any] = {"states": list(map(str, model.states)), "row_sums": model.row_sums}
    stored |= {name: _as_texts(table) for name, table in model.parameters.items()}
    stored["emission"] = _as_texts(model.emitter.as_written)
    if model.symbols:
        stored["symbols"] = list(map(str, model.symbols))
    return stored


def _as_texts(table: Any) -> Any:
    """A table as lists of fractions in text. A distribution has a table for each parameter."""
    if isinstance(table, dict):
        return {key: _as_texts(x) for key, x in table.items()}
    if isinstance(table, list):  # the parts of independent features
        return list(map(_as_texts, table))
    if isinstance(table, tuple):  # the names of features or of symbols
        return list(table)
    if not isinstance(table, np.ndarray):  # one name
        return table
    if table.dtype != object:  # it holds floats
        table = np.frompyfunc(exact, 1, 1)(table)
    return table.astype(str).tolist()
