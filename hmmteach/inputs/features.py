"""Observations of several features: a frame, an array or a list of rows, checked by its columns."""

import re
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from hmmteach.errors import InputError, Times
from hmmteach.inputs.alphabet import MISSING, Label, is_missing, labels
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import MAX_VALUE, Observed, Row, index_of, observe, plain
from hmmteach.inputs.splitting import as_list, is_nested

MAX_FEATURES = 200

_WRITTEN_ROW = re.compile(r"\([^()]*\)|[^\s,;]+")  # or any other word, such as "?"


def feature_names(given: Iterable[Any]) -> tuple[Label, ...]:
    """Check the names of the features. A name that is not a whole number becomes text."""
    if isinstance(given, str | Set) or not isinstance(given, Iterable):
        raise InputError(f"features must be a list of names, not {reprlib.repr(given)}.")
    names = list(given)
    if not 1 <= len(names) <= MAX_FEATURES:
        raise InputError(
            f"There are {len(names):,} features, but a model can have from 1 to {MAX_FEATURES}."
        )
    return labels(
        "features", [int(x) if isinstance(x, int | np.integer) else str(x) for x in names]
    )


def are_numbered(names: Sequence[Any]) -> bool:
    """Are they only 0, 1, 2, …, as for an array, whose columns have no names?"""
    return list(names) == list(range(len(names)))


class Columns:
    """One sequence of several features, however it was given. Its values are not yet checked."""

    def __init__(self, given: Any) -> None:
        self.names: Sequence[Any]
        if isinstance(given, Observed) and given.features:
            self.names = given.features
        elif hasattr(given, "columns"):
            self.names = list(given.columns)
        elif _is_dict_of_columns(given):
            _check_rows_line_up(given)
            self.names = list(given)
        else:
            given = _as_array(given)
            self.names = range(given.shape[1])
        self.table = given

    def places_of(self, features: tuple[Label, ...]) -> Sequence[int]:
        """Which column has each feature: by name, unless one of the two has no names."""
        if not isinstance(self.names, range):  # which an array has
            texts = [str(name) for name in self.names]
            absent = [name for name in features if str(name) not in texts]
            repeated = [name for name in features if texts.count(str(name)) > 1]
            if repeated:
                raise InputError(f"The data have more than one column {repeated[0]!r}.")
            if not absent:
                return [texts.index(str(name)) for name in features]
            if not are_numbered(features) and not are_numbered(self.names):
                raise InputError(
                    f"The data have no column {absent[0]!r}, which is a feature of the model. "
                    f"Their columns are {reprlib.repr(texts)}."
                )
        if len(self.names) != len(features):
            raise InputError(
                f"The model has {len(features)} features, {reprlib.repr(list(features))}, but "
                f"each observation has {len(self.names):,}. Give a row for each time, and a column "
                "for each feature."
            )
        return range(len(features))

    def column(self, place: int) -> Any:
        """One column, as a sequence of single values."""
        if isinstance(self.table, Observed):
            return self.table.column(place)
        if isinstance(self.table, np.ndarray):
            return self.table[:, place]
        return self.table[self.names[place]]

    def plain_numbers(self, places: Sequence[int]) -> Array | None:
        """A copy of these columns as [n, f], if they are all numbers that need no closer check."""
        table = self.table
        if isinstance(table, Observed):
            table = None if any(table.feature_symbols) else table.values
        elif hasattr(table, "to_numpy") and len(places) == len(self.names):
            table = table.to_numpy()
        if not isinstance(table, np.ndarray) or table.dtype.kind not in "biuf" or not table.size:
            return None
        if list(places) != list(range(table.shape[1])):
            table = table[:, places]
        values = np.array(table, float, order="F")  # numpy is quicker along long columns
        flat = values.ravel("F")
        return None if max(np.fmax.reduce(flat), -np.fmin.reduce(flat)) > MAX_VALUE else values


def _is_dict_of_columns(given: Any) -> bool:
    """Such as {"waiting": [80, 71], "duration": [4.0, 2.2]}, which stands for a DataFrame."""
    if not isinstance(given, dict) or not given:
        return False
    return all(
        isinstance(x, list | tuple | range) or getattr(x, "ndim", 0) == 1 for x in given.values()
    )


def _check_rows_line_up(columns: Mapping[Any, Any]) -> None:
    (first_name, first), *others = columns.items()
    for name, column in others:
        if len(column) != len(first):
            raise InputError(
                f"Column {name!r} has {len(column):,} values, but {first_name!r} has "
                f"{len(first):,}. If these are sequences and not features, pass the dict's "
                ".values()."
            )
        are_pandas = hasattr(first, "iloc") and hasattr(column, "iloc")
        if are_pandas and not column.index.equals(first.index):
            raise InputError(
                f"Columns {first_name!r} and {name!r} have different indexes. Make one DataFrame "
                "of them first."
            )


def observe_features(
    given: Any,
    features: tuple[Label, ...],
    observers: Sequence[Callable[[Any], Observed]] = (),
) -> Observed:
    """Check a sequence of these features. They are any numbers, unless each has an observer."""
    is_checked = isinstance(given, Observed) and given.features == features and len(given) > 0
    if is_checked and not observers and not any(given.feature_symbols):
        return given  # type: ignore[no-any-return]
    columns = Columns(given)
    places = columns.places_of(features)
    values = None if observers else columns.plain_numbers(places)
    symbols: tuple[tuple[Label, ...], ...] = ()
    if values is None:
        values, symbols = _column_by_column(columns, features, observers)
    if isinstance(given, Observed):  # which keeps its index, and any known states
        checked = read_only(values)
        return replace(
            given, symbols=(), values=checked, features=features, feature_symbols=symbols
        )
    return Observed((), read_only(values), None, (), features, index_of(given), symbols)


def _column_by_column(
    columns: Columns, features: tuple[Label, ...], observers: Sequence[Callable[[Any], Observed]]
) -> tuple[Array, tuple[tuple[Label, ...], ...]]:
    """The `values` and the `feature_symbols` of an `Observed`. An error names its column."""
    checked = []
    for f, place in enumerate(columns.places_of(features)):
        column = columns.column(place)
        try:
            checked.append(observers[f](column) if observers else observe((), column))
        except InputError as error:
            name = features[f] if are_numbered(columns.names) else columns.names[place]
            raise InputError(f"Column {name!r}: {error}") from None
    values = np.array([np.where(one.missing, np.nan, one.values) for one in checked]).T
    symbols = tuple(one.symbols for one in checked)
    return values, symbols if any(symbols) else ()


def _as_array(given: Any) -> Array:
    """An array, a list of rows or a text, as [n, feature]. Single values are one column."""
    if type(given) is np.ndarray and given.ndim == 2:
        return given  # a common case, made quick
    if isinstance(given, Observed):
        given = given.labels
    given = plain(given)
    if isinstance(given, str):
        given = _WRITTEN_ROW.findall(given)
    if isinstance(given, Set | Mapping | bytes) or not isinstance(given, Iterable):
        raise InputError(f"Expected a DataFrame, an array or rows, not {reprlib.repr(given)}.")
    is_of_rows = not isinstance(given, np.ndarray) or (given.ndim == 1 and given.dtype.kind in "OU")
    table = _from_rows(list(given)) if is_of_rows else np.asarray(given)
    if table.ndim not in (1, 2):
        raise InputError(f"The observations have the shape {table.shape}, and not [time, feature].")
    return table if table.ndim == 2 else table[:, np.newaxis]


def _from_rows(items: list[Any]) -> Array:
    """Rows of one length, as an array. None, NaN or "?" may stand for a whole row."""
    if not items:
        raise InputError("The sequence of observations is empty.")
    rows = [_row(item) for item in items]
    first = next((row for row in rows if row is not None), None)
    if first is None:
        raise InputError("Every observation is missing. Write one of them in full, as (?, ?).")
    for n, row in enumerate(rows):
        if row is None:
            rows[n] = [None] * len(first)
        elif len(row) != len(first):
            raise InputError(
                f"The observation at position {Times.named(n)}, {reprlib.repr(items[n])}, has "
                f"{len(row)} values, but the first has {len(first)}."
            )
    table = np.array(rows, object)
    are_floats = set(map(type, table.flat)) <= {float, np.float64}
    return table.astype(float) if are_floats else table


def _row(item: Any) -> Sequence[Any] | None:
    """The values of one observation, or None if it is missing. As text it is "(79, 3.6)"."""
    if isinstance(item, Mapping | Set):
        raise InputError(f"Give each observation as a list, in order; not {reprlib.repr(item)}.")
    if not isinstance(item, str):
        if is_missing(item):
            return None
        return list(item) if isinstance(item, Iterable) else [item]
    text = item.strip()
    if text == MISSING:
        return None
    if not (text.startswith("(") and text.endswith(")")):
        return [text]
    separator = ";" if ";" in text else ","  # with semicolons, a comma may be a decimal comma
    return [value.strip() for value in text[1:-1].split(separator)]


def has_features(sequence: Any) -> bool:
    """Whether one sequence has several values at each time."""
    if isinstance(sequence, Observed):
        return bool(sequence.features)
    if isinstance(sequence, list | tuple):
        first = next((item for item in sequence if not is_missing(item)), None)
        return isinstance(first, list | tuple | np.ndarray) and np.size(np.array(first, object)) > 1
    if _is_dict_of_columns(sequence):
        return len(sequence) > 1
    shape: tuple[int, ...] = getattr(sequence, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def sequences_of_features(given: Any) -> list[Any]:
    """One sequence or several, as a list, where it is known that the columns are features."""
    is_one = isinstance(given, str | Observed | Mapping) or hasattr(given, "iloc")
    if is_one or not isinstance(given, Iterable) or getattr(given, "ndim", 3) < 3:
        return [given]
    items = as_list(given)
    return items if any(map(_is_whole_sequence, items[:10])) else [items]


def _is_whole_sequence(item: Any) -> bool:
    """As opposed to one row."""
    if isinstance(item, str):
        return len(_WRITTEN_ROW.findall(item)) > 1
    if isinstance(item, list | tuple) and not isinstance(item, Row):
        return any(is_nested(part) or str(part).startswith("(") for part in item)
    return isinstance(item, Observed | Mapping) or getattr(item, "ndim", 0) > 1


def check_one_order(sequences: Sequence[Any]) -> None:
    """Columns that go by position, since the features have no names, must be in one order."""
    named = [x for x in sequences if hasattr(x, "columns") or isinstance(x, Mapping | Observed)]
    orders = {tuple(Columns(sequence).names) for sequence in named}
    orders = {order for order in orders if set(order) != set(range(len(order)))}
    if len(orders) > 1:
        one, other, *_ = sorted(orders, key=str)
        raise InputError(
            f"The sequences have the columns {reprlib.repr(one)} and {reprlib.repr(other)}. The "
            "model's features have no names to match them by, so give them all in one order."
        )
