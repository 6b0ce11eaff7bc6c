"""The checks that a model's entries are probabilities, and that each row sums to 1."""

import math
from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array, Number, is_symbolic

RowSums: TypeAlias = Literal["check", "normalise", "as typed"]
Tables: TypeAlias = dict[str, Array]

SUM_TOLERANCE = 5e-7  # float32 rounding passes; 0.333 + 0.333 + 0.333 does not


def checked_rows(tables: Tables, states: tuple[Label, ...], row_sums: RowSums) -> Tables:
    """The tables, rescaled if `row_sums` asks for that. A message names the row and the way out."""
    if row_sums != "as typed":
        _check_each_state_emits(tables, states)
    if row_sums == "normalise":
        tables = _normalised(tables, states)
    for name, table in tables.items():
        _check_range(name, table, states)
    if row_sums != "as typed":
        _check_sums(tables, states)
    return tables


def entry_name(name: str, index: Iterable[int], states: tuple[Label, ...]) -> str:
    """How a message names one entry, such as "transition, row 'fair', entry 2"."""
    row, *column = index
    if column:
        return f"{name}, row {states[row]!r}, entry {column[0] + 1}"
    return f"{name}, state {states[row]!r}"


def is_not_one(totals: Array) -> Array:
    """For each total, is it further from 1 than rounding explains?"""
    return np.asarray(abs(_as_numbers(totals, otherwise=1.0) - 1) > SUM_TOLERANCE)


def _as_numbers(values: Array, otherwise: float) -> Array:
    """The values as numbers, with `otherwise` for each that depends on a sympy symbol."""
    if not is_symbolic(values.flat[0]):
        return values

    def number(value: Number) -> float:
        value = value.expand()
        if value.free_symbols:
            return otherwise
        return float(value) if value.is_real else math.nan

    return np.asarray(np.vectorize(number)(values))


def _check_each_state_emits(tables: Tables, states: tuple[Label, ...]) -> None:
    if "emission" not in tables:
        return
    for state, row in zip(states, tables["emission"], strict=True):
        emits = any(row) if row.dtype == object else row.any()  # each is the quicker for its kind
        if not emits:
            raise InputError(
                f"emission row {state!r} sums to 0. Check the spelling of {state!r} in each table. "
                "If the state emits nothing, as a begin, end or delete state does, name it among "
                f"the silent states: silent=[{state!r}, …]."
            )


def _check_range(name: str, table: Array, states: tuple[Label, ...]) -> None:
    values = _as_numbers(table, otherwise=0.0)
    if values.min() >= 0 and values.max() <= 1 + SUM_TOLERANCE:
        return
    is_in_range = (values >= 0) & (values <= 1 + SUM_TOLERANCE)
    index = tuple(np.argwhere(~is_in_range)[0])
    raise InputError(
        f"{entry_name(name, index, states)} is {table[index]}, but a probability lies between "
        '0 and 1. For weights or counts, set row_sums="normalise".'
    )


def _sums(tables: Tables) -> Tables:
    """The total of each row. An end entry belongs to its row of the transition."""
    sums = {
        "initial": tables["initial"].sum(keepdims=True),
        "transition": tables["transition"].sum(axis=1) + tables.get("end", 0),
    }
    if "emission" in tables:
        sums["emission"] = tables["emission"].sum(axis=1)
    return sums


def _row_name(name: str, row: int, tables: Tables, states: tuple[Label, ...]) -> str:
    if name == "initial":
        return name
    with_end = ", with its end entry," if name == "transition" and "end" in tables else ""
    return f"{name} row {states[row]!r}{with_end}"


def _normalised(tables: Tables, states: tuple[Label, ...]) -> Tables:
    sums = _sums(tables)
    for name, totals in sums.items():
        is_positive = _as_numbers(totals, otherwise=1.0) > 0
        if not is_positive.all():
            row = int(is_positive.argmin())
            place = _row_name(name, row, tables, states)
            raise InputError(f"{place} sums to {totals[row]}, so it cannot be normalised.")
    sums["end"] = sums["transition"]  # an end entry is a part of that row
    # Transposing makes the division go by rows, and leaves a vector as it is.
    return {name: np.ascontiguousarray((table.T / sums[name]).T) for name, table in tables.items()}


def _check_sums(tables: Tables, states: tuple[Label, ...]) -> None:
    if not is_symbolic(tables["initial"][0]):  # sums of many fractions are slow
        tables = {name: table.astype(float, copy=False) for name, table in tables.items()}
    for name, totals in _sums(tables).items():
        if is_not_one(totals).any():
            raise InputError(_wrong_sum_message(name, totals, tables, states))


def _wrong_sum_message(name: str, totals: Array, tables: Tables, states: tuple[Label, ...]) -> str:
    """About the first row of this table whose total is not 1."""
    row = int(is_not_one(totals).argmax())
    total = float(_as_numbers(totals, otherwise=1.0)[row])
    fault = f"{_row_name(name, row, tables, states)} sums to {total:.8g}, not 1."
    if name != "initial" and not is_not_one(tables[name].sum(axis=0)).any():
        meaning = "the state moved from" if name == "transition" else "the emitting state"
        return f"{fault} The columns do sum to 1, so it looks transposed: a row is {meaning}."
    return (
        f'{fault} Correct it, or set row_sums="normalise" to rescale every row, '
        'or row_sums="as typed" to use the numbers as typed.'
    )
