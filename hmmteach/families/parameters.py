"""The checks on a family's parameters: each is a finite number for each state."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.labelled import labels_along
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
