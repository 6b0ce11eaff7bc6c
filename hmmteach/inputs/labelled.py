"""A model's tables by label, as nested dicts or pandas objects. An absent entry is zero."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.arguments import is_family


def labels_in(tables: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
    """The states and the symbols that the tables name, in the order in which they first appear."""
    moved_from, moved_to = _axes(tables.get("transition"))
    emitting, symbols = _axes(tables.get("emission"))
    started, _ = _axes(tables.get("initial"))
    ended, _ = _axes(tables.get("end"))
    states = _distinct([*moved_from, *started, *moved_to, *emitting, *ended])
    if len(started) == len(states):
        states = started  # a state that is never left has no row, and keeps its place this way
    return states, _distinct(symbols)


def check_one_order(tables: Mapping[str, Any], states: Sequence[Any]) -> None:
    """Plain lists follow the order of the tables that have labels, so those must agree on it."""
    orders = [_axes(table)[0] for table in tables.values()]
    _, moved_to = _axes(tables["transition"])
    if all(orders) and moved_to:
        return  # nothing goes by position
    for order in orders:
        if len(order) == len(states) and [*map(str, order)] != [*map(str, states)]:
            raise InputError(
                f"The states come in two orders, {[*states]} and {order}, so it is unclear which "
                "the entries without labels follow. Say which, with states=[…]."
            )


def labels_along(values: Any) -> list[Any]:
    """The labels of a dict or a pandas column. Anything else has none."""
    return _axes(values)[0] if _has_labels(values) else []


def in_order(
    name: str, table: Any, states: Sequence[Any], columns: Sequence[Any] | None = None
) -> Any:
    """The table as plain rows, in the order of the states and of any columns.

    An axis with no labels stays as it is. `name` is what a message calls the table.
    """
    if hasattr(table, "iloc"):
        return _frame_in_order(name, table, states, columns)
    if isinstance(table, Mapping):
        absent_row = 0 if columns is None else [0] * len(columns)
        rows = [absent_row] * len(states)
        for place, row in zip(_places(name, table, states), table.values(), strict=True):
            rows[place] = row
        table = rows
    if columns is None or not isinstance(table, list | tuple):
        return table
    ordered = []
    for j, row in enumerate(table):  # there may be too many, which a later check refuses
        row_name = f"{name}, row {states[j]!r}" if j < len(states) else name
        ordered.append(in_order(row_name, row, columns))
    return ordered


def _frame_in_order(
    name: str, frame: Any, states: Sequence[Any], columns: Sequence[Any] | None
) -> Any:
    """`in_order` for a DataFrame or a Series."""
    values = frame.fillna(0).to_numpy()
    row_labels, column_labels = _axes(frame)
    if row_labels:
        values = _spread_rows(values, _places(name, row_labels, states), len(states))
    if column_labels and columns is not None:
        values = _spread_rows(values.T, _places(name, column_labels, columns), len(columns)).T
    return values


def _spread_rows(rows: Any, places: list[int], count: int) -> Any:
    """So many rows of zeros, with the given rows in these places."""
    full = np.zeros((count, *rows.shape[1:]), rows.dtype)
    full[places] = rows
    return full


def _has_labels(values: Any) -> bool:
    """Is it a dict or a pandas object? Asking isinstance would import pandas."""
    return isinstance(values, Mapping) or hasattr(values, "iloc")


def _axes(table: Any) -> tuple[list[Any], list[Any]]:
    """The labels of the rows, and of the columns. Either list is empty if there are none."""
    if table is None or type(table) is np.ndarray:
        return [], []
    if is_family(table):
        return list(table._labels), []
    if hasattr(table, "iloc"):
        named = [[] if _is_numbered(axis) else list(axis) for axis in table.axes]
        if len(named) == 1:  # a Series has no columns
            return named[0], []
        return named[0], named[1]
    if isinstance(table, Mapping):
        return list(table), _labels_of_entries(table.values())
    if isinstance(table, list | tuple):
        return [], _labels_of_entries(table)
    return [], []


def _labels_of_entries(rows: Iterable[Any]) -> list[Any]:
    return [label for row in rows for label in labels_along(row)]


def _is_numbered(axis: Any) -> bool:
    """Is the axis numbered from 0, as pandas does if it was given no labels?"""
    return type(axis).__name__ == "RangeIndex" and (axis.start, axis.step) == (0, 1)


def _distinct(labels: Iterable[Any]) -> list[Any]:
    """The labels in order, each once. A file's keys are text, so 1 and "1" are one label."""
    first: dict[str, Any] = {}
    for label in labels:
        first.setdefault(str(label), label)
    return list(first.values())


def _places(name: str, given: Iterable[Any], labels: Sequence[Any]) -> list[int]:
    """The index in `labels` of each given label. Each must be there, and be given only once."""
    known = {str(label): place for place, label in enumerate(labels)}
    places: dict[str, int] = {}
    for text in map(str, given):
        if text not in known:
            message = f"{name} has {text!r}, not one of {', '.join(list(known)[:40])}."
            similar = difflib.get_close_matches(text, known, n=1)
            if similar:
                message += f" Is it {similar[0]!r}?"
            raise InputError(message)
        if text in places:
            raise InputError(f"{name} has {text!r} more than once.")
        places[text] = known[text]
    return list(places.values())
