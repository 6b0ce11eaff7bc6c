"""Changing one parameter of a model, as a slider does."""

from collections.abc import Sequence
from typing import TypeAlias

from hmmteach.core import HMM
from hmmteach.errors import InputError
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
        matrix = model.emitter.matrix.copy()
        matrix[index[0], model.emitter.column_names.index(name)] = value
        return model.replace(emission=model.emitter.with_matrix(matrix).as_given)
    rest = [other for other in row_of(model, entry) if other != entry]
    if not rest:
        raise InputError("This entry is alone in its row, so it can only be 1.")
    new = value if model.kind == "float" else exact(value)
    tables = {key: table.copy() for key, table in model.parameters.items()}
    tables[name][index] = new
    share_out(1 - new, rest, model, tables)
    return model.replace(**tables)


def share_out(total: Number, entries: list[Entry], model: HMM, tables: dict[str, Array]) -> None:
    """Write into `tables` these entries, in the model's ratios, so that they sum to `total`."""
    old = model.parameters
    shares = rescaled([old[name][index] for name, index in entries], total)
    for (name, index), share in zip(entries, shares, strict=True):
        tables[name][index] = share
