"""Changing one parameter of a model, as a slider does."""

from collections.abc import Sequence
from typing import TypeAlias

from hmmteach.core import HMM, Emitter
from hmmteach.errors import InputError
from hmmteach.families.meanings import column_meanings
from hmmteach.inputs.numbers import Array, Number, exact

# A table's name and an index into it, as in `model.parameters`. A parameter of a family has its
# own name, as in ("rates", (0,)).
Entry: TypeAlias = tuple[str, tuple[int, ...]]


def row_of(model: HMM, entry: Entry) -> list[Entry]:
    """The entries that sum to 1 with this one, itself included."""
    name, (i, *_) = entry
    states = range(len(model.chain.states))
    if name == "initial":
        return [(name, (j,)) for j in states]
    if name == "emission":
        return [(name, (i, k)) for k in range(model.K)]
    row: list[Entry] = [("transition", (i, j)) for j in states]
    if model.end is not None:
        row.append(("end", (i,)))
    return row


def rescaled(entries: Sequence[Number], total: Number = 1) -> list[Number]:
    """In the same ratios, but summing to `total`. Entries that are all 0 share it equally."""
    old_total = sum(entries)
    if old_total == 0:
        return [total / len(entries) for _ in entries]
    return [total * entry / old_total for entry in entries]


def with_entry(model: HMM, entry: Entry, value: float) -> HMM:
    """Set one parameter. The rest of a row of probabilities is rescaled, to sum to 1 with it."""
    name, index = entry
    if name not in model.parameters:
        return model.replace(
            emission=_with_parameter(model.emitter, name, index[0], value).as_given
        )
    rest = [other for other in row_of(model, entry) if other != entry]
    if not rest:
        raise InputError("This entry is alone in its row, so it can only be 1.")
    new = value if model.kind == "float" else exact(value)
    tables = {key: table.copy() for key, table in model.parameters.items()}
    tables[name][index] = new
    share_out(1 - new, rest, model, tables)
    return model.replace(**tables)


def _with_parameter(emitter: Emitter, name: str, j: int, value: float) -> Emitter:
    """Set state j's entry in the column of that name. A feature's probabilities still sum to 1."""
    matrix = emitter.matrix.copy()
    k = emitter.column_names.index(name)
    meanings = list(column_meanings(emitter).values())
    if meanings[k].is_probability:
        rest = [c for c, one in enumerate(meanings) if one.features == meanings[k].features]
        rest.remove(k)
        matrix[j, rest] = rescaled(matrix[j, rest].tolist(), 1 - value)
    matrix[j, k] = value
    return emitter.with_matrix(matrix)


def share_out(total: Number, entries: list[Entry], model: HMM, tables: dict[str, Array]) -> None:
    """Write into `tables` these entries, in the model's ratios, so that they sum to `total`."""
    old = model.parameters
    shares = rescaled([old[name][index] for name, index in entries], total)
    for (name, index), share in zip(entries, shares, strict=True):
        tables[name][index] = share
