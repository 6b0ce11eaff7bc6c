"""The checks on a family's parameters: finite numbers, for each state and any feature."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.features import are_numbered, feature_names
from hmmteach.inputs.labelled import in_order, labels_along
from hmmteach.inputs.numbers import Array, exact, read_only


def state_labels_in(given: Mapping[str, Any]) -> list[Any]:
    """The states, if a parameter is given by label, as in rates={"quiet": 10, "active": 30}."""
    for values in given.values():
        if not isinstance(values, np.ndarray) and labels_along(values):
            return labels_along(values)
    return []


def checked_parameters(family: str, given: Mapping[str, Any]) -> dict[str, Array]:
    """Each parameter as an array of floats. They must all be of one length."""
    parameters = {name: _checked(family, name, values) for name, values in given.items()}
    if len({len(values) for values in parameters.values()}) != 1:
        found = " and ".join(f"{len(values)} {name}" for name, values in parameters.items())
        raise InputError(f"{family} has {found or 'no parameters'}: give one of each per state.")
    return parameters


def _checked(family: str, name: str, values: Any) -> Array:
    floats = _as_floats(values)
    if floats.ndim == 1 and floats.size > 0 and all(map(math.isfinite, floats.tolist())):
        return read_only(floats)
    message = f"{family}'s {name} must be a list of numbers, one per state, not "
    message += f"{reprlib.repr(values)}."
    if family not in ("Poisson", "Gaussian"):
        message += " A constant belongs in the class."
    raise InputError(message)


def _as_floats(values: Any) -> Array:
    """A copy in floats, which is empty if they are not numbers in order."""
    if getattr(values, "dtype", None) == np.float64:
        return np.array(values)
    if isinstance(values, str | dict | set):
        return np.empty(0)
    try:
        return np.array([exact(value, arithmetic=False) for value in values], float)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def shared_state_labels(named: Mapping[Any, list[Any]]) -> list[Any]:
    """The states that the first of these parameters or parts names. All must name them, or none."""
    (first, states), *others = named.items()
    for name, its_states in others:
        if set(map(str, its_states)) != set(map(str, states)):
            raise InputError(
                f"{first!r} and {name!r} must name the same states, or both go by position. They "
                f"name {reprlib.repr(states)} and {reprlib.repr(its_states)}."
            )
    return states


def checked_by_feature(family: str, features: Iterable[Any] | None, **given: Any) -> dict[str, Any]:
    """The attributes of a Gaussian of several features, from its means and its spreads."""
    states = shared_state_labels({name: labels_along(values) for name, values in given.items()})
    means = _table_of_floats(family, "means", given["means"], states)
    if means.ndim != 2 or not means.size:
        raise InputError(
            f"{family}'s means must have a row for each state, and in it a number for each "
            f"feature; not {reprlib.repr(given['means'])}."
        )
    J, F = means.shape
    if features is None:
        features = getattr(given["means"], "columns", range(F))
    names = feature_names(features)
    if len(names) != F:
        raise InputError(f"{family} has {len(names)} features, but {F} means for each state.")
    attributes: dict[str, Any] = {"features": names, "_labels": states}
    for name, values in given.items():
        columns = feature_names(getattr(values, "columns", names))
        if columns != names and not are_numbered(columns):
            raise InputError(f"{family}'s {name} have the columns {columns}, and not {names}.")
        table = _table_of_floats(family, name, values, states)
        shape = (J, F, F) if name == "covariances" else (J, F)
        if table.shape != shape:
            raise InputError(
                f"{family}'s {name} have the shape {table.shape}, but {J} states and {F} features "
                f"need {shape}."
            )
        attributes[name] = table
    return attributes


def _table_of_floats(family: str, name: str, given: Any, states: list[Any]) -> Array:
    """A copy with any number of axes, of which the first is in the order of any `states`."""
    rows = given.to_numpy() if hasattr(given, "iloc") else given
    if states:
        rows = rows.values() if isinstance(rows, Mapping) else rows
        rows = in_order(name, dict(zip(labels_along(given), rows, strict=True)), states)
    try:
        table = np.array(rows, None if isinstance(rows, np.ndarray) else object)
    except ValueError:  # rows of different shapes
        table = np.array([None])
    floats = _as_floats(table.ravel())
    if floats.size != table.size or not np.isfinite(floats).all():
        raise InputError(
            f"{family}'s {name} must be numbers, in rows of one length; not {reprlib.repr(given)}."
        )
    return read_only(floats.reshape(table.shape))
