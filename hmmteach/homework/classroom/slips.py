"""How a variant can be misread, and whether a misreading or two could turn one into another."""

from collections.abc import Iterator
from typing import Any

import msgspec

from hmmteach.homework.problems.problemset import TABLES
from hmmteach.homework.problems.variant import Variant


def differences(one: Variant, other: Variant) -> int:
    """Count the things on the sheet in which two variants differ: rows, symbols and states."""
    ours, theirs = _givens(one), _givens(other)
    return len([place for place in ours if ours[place] != theirs.get(place)])


def _givens(variant: Variant) -> dict[object, object]:
    """Each thing that a sheet gives, and that one slip could change, under a key for its place."""
    givens: dict[object, object] = {}
    if not variant.model:  # a model's tables show the parameters, which must not count twice
        givens.update(variant.parameters.items())
    for name in TABLES:
        for index, row in enumerate(_rows(variant.model.get(name, []))):
            givens[name, index] = row
    for index, (observations, path) in enumerate(variant.all_sequences()):
        for time, symbol in enumerate(observations):
            givens[index, "observation", time] = symbol
        for time, state in enumerate(path):
            givens[index, "state", time] = state
    return givens


def _rows(table: Any) -> list[Any]:
    """The rows of a model file's table. A vector is one row, as is each parameter of a family."""
    if isinstance(table, dict):
        return list(table.values())
    is_matrix = bool(table) and isinstance(table[0], list)
    return list(table) if is_matrix else [table]


def misreadings(variant: Variant) -> Iterator[Variant]:
    """The variant after each single slip: something in the wrong order, or one wrong symbol."""
    for name in TABLES:
        table = variant.model.get(name)
        if isinstance(table, list):
            for misread in _misread_tables(table):
                yield msgspec.structs.replace(variant, model=variant.model | {name: misread})
    observations = list(variant.observations)
    sequences = list(_reordered(observations))
    for time, observed in enumerate(observations):
        for symbol in variant.model.get("symbols", ()):
            if symbol != observed:
                sequences.append(_with_item(observations, time, symbol))
    for sequence in sequences:
        yield msgspec.structs.replace(variant, observations=tuple(sequence))


def _misread_tables(table: list[Any]) -> Iterator[list[Any]]:
    """A vector or matrix in each wrong order: reordered, mirrored, transposed, or in one row."""
    yield from _reordered(table)
    if not isinstance(table[0], list):
        return
    yield [row[::-1] for row in table]
    if all(len(row) == len(table) for row in table):
        yield [list(column) for column in zip(*table, strict=True)]
    for index, row in enumerate(table):
        for misread in _reordered(row):
            yield _with_item(table, index, misread)


def _with_item(items: list[Any], index: int, item: Any) -> list[Any]:
    """A copy of the list with another item at this index."""
    return [*items[:index], item, *items[index + 1 :]]


def _reordered(items: list[Any]) -> Iterator[list[Any]]:
    """The list backwards, and with each two neighbours exchanged: abc gives cba, bac, acb."""
    if len(items) > 2:
        yield items[::-1]
    for k in range(len(items) - 1):
        yield [*items[:k], items[k + 1], items[k], *items[k + 2 :]]
