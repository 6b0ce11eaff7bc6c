"""Silent states as books give them: with no emissions, and a begin and an end with no π or stop."""

import re
from collections.abc import Iterable, Sized
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.labelled import in_order
from hmmteach.inputs.numbers import Array, exact

_DELETE_STATE = re.compile(r"(d|del|delete)[_ ]?(\d*|[a-z])", re.IGNORECASE)  # D2, Da, del_3


def silent_indices(states: tuple[Label, ...], silent: Any) -> list[int]:
    """The indices of the states that `silent` names. It may be one label, or several."""
    if isinstance(silent, str) or not isinstance(silent, Iterable):
        silent = [silent]
    named = {str(name): True for name in silent if name is not None}
    if not named:
        return []
    # As a table by label, the names are checked, and every other state gets a 0.
    flags = in_order("silent", named, states)
    indices = [j for j, is_silent in enumerate(flags) if is_silent]
    if len(indices) == len(states):
        raise InputError("Every state is silent, so the model emits nothing.")
    return indices


def with_silent_rows(emission: Any, J: int, silent: list[int]) -> Any:
    """The emission table with a row for each of the J states, and zeros in the silent ones.

    A person may leave all those rows out, or give each as None, as [] or as zeros.
    """
    if not isinstance(emission, list | tuple | np.ndarray):
        return emission
    rows: list[Any] = list(emission)
    if len(rows) == J - len(silent):
        for j in silent:
            rows.insert(j, [])
    full = next((row for row in rows if isinstance(row, Sized) and len(row)), [])
    zeros = full * 0 if isinstance(full, np.ndarray) else [0] * len(full)
    for j in silent:
        if j < len(rows) and _is_empty(rows[j]):
            rows[j] = zeros
    return rows


def _is_empty(row: Any) -> bool:
    return len(row) == 0 if isinstance(row, Sized) else not row


def begin_state(transition: Array, silent: list[int]) -> Array:
    """π, for a model that starts in the one silent state that no state leads to."""
    J = len(transition)
    columns = transition.T[:J]  # its shape has not been checked yet
    begins = [s for s in silent if s < len(columns) and not any(map(exact, columns[s]))]
    if len(begins) != 1:
        raise InputError(
            "The model needs initial, or a prior for the time before it, or one silent begin "
            "state that no state leads to, named in silent=[…]. If one state is both the begin and "
            "the end, as state 0 is in some books, write it as two states with different names."
        )
    initial = np.zeros(J, object)
    initial[begins[0]] = 1
    return initial


def with_stand_ins(
    tables: dict[str, Array], states: tuple[Label, ...], silent: list[int]
) -> dict[str, Array]:
    """Give the silent states rows that pass the usual checks.

    Each emits the first symbol, until those rows are taken out again. One that leads to no other
    state is an end state, and its end probability becomes 1. The arrays are changed in place.
    """
    # Here `* 0` and `+= 1` keep the model's kind of number, where a plain 0 or 1 would not.
    end = tables.get("end", tables["initial"] * 0)
    ends = []  # those that a path can reach
    for s in silent:
        if "emission" in tables:
            if (tables["emission"][s] != 0).any():
                raise InputError(f"State {states[s]!r} is silent, yet has a row of emissions.")
            tables["emission"][s, 0] += 1
        leads_on = (np.delete(tables["transition"][s], s) != 0).any()
        if not leads_on and end[s] == 0:
            if (np.delete(tables["transition"][:, s], s) != 0).any():
                ends.append(states[s])
            tables["transition"][s] *= 0
            end[s] += 1
    _check_no_row_is_forgotten(ends)
    if (end != 0).any():
        return tables | {"end": end}
    return tables


def _check_no_row_is_forgotten(ends: list[Label]) -> None:
    """A model may have several end states. But one with a delete state's name is in doubt."""
    if len(ends) < 2:
        return
    for state in ends:
        if _DELETE_STATE.fullmatch(str(state)):
            raise InputError(
                f"The silent state {state!r} leads to no other state. Give it its transitions. "
                f"If the sequence really stops there, say so with end={{{state!r}: 1}}."
            )
