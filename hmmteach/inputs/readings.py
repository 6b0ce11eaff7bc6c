"""Know, or ask: a file is read in every way that is possible, and the results must agree."""

import json
import reprlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observed

T = TypeVar("T")

MOST_SHOWN = 10


class _Doubt(Exception):
    """A choice that the file leaves open: (the argument, its possible values, a sentence)."""


class Choices(dict[str, Any]):
    """The arguments that say how a file is to be read, by name."""

    def choose(self, name: str, possible: Sequence[T], doubt: str) -> T:
        """The argument if it was given, or else the only possible value.

        If several are possible, the reading stops here, and begins again with each of them.
        """
        if self.get(name) is not None:
            return self[name]  # type: ignore[no-any-return]
        if len(possible) > 1:
            raise _Doubt(name, possible, doubt)
        return possible[0]


class Result(NamedTuple):
    """The observations, and a sentence for each part of the file that was set aside."""

    observed: Observed
    notes: list[str]


class _Reading(NamedTuple):
    arguments: dict[str, Any]  # those that must be added to choose it
    doubts: dict[str, str]  # why each of them is needed
    outcome: Result | InputError


def the_only_result(read: Callable[[Choices], Result], given: Choices) -> Result:
    """What `read` gives, however it chooses. Otherwise an error shows each way, and its result."""
    readings = _readings(read, given, {}, {})
    first = readings[0]
    if isinstance(first.outcome, Result) and all(
        _agree(first.outcome, r.outcome) for r in readings
    ):
        return first.outcome
    readings = readings[:MOST_SHOWN]
    doubts = {name: doubt for reading in readings for name, doubt in reading.doubts.items()}
    lines = [f"  {_spelt(each.arguments)}  {_described(each.outcome)}" for each in readings]
    question = f"it can be read in more than one way. {' '.join(doubts.values())} Add one of these:"
    raise InputError("\n".join([question, *lines]))


def _readings(
    read: Callable[[Choices], Result], given: Choices, added: dict[str, Any], doubts: dict[str, str]
) -> list[_Reading]:
    """Every reading with these arguments. If there is none, the first error is raised."""
    try:
        return [_Reading(added, doubts, read(Choices(given | added)))]
    except _Doubt as doubt:
        name, possible, sentence = doubt.args
    found = []
    errors = []
    for value in possible:
        arguments, reasons = added | {name: value}, doubts | {name: sentence}
        try:
            found += _readings(read, given, arguments, reasons)
        except InputError as error:
            errors.append(error)
            # A separator is ruled out if the file cannot be read with it. With any other choice,
            # the error may be a mistake in the very cells that are wanted, so it is shown.
            if name != "separator":
                found.append(_Reading(arguments, reasons, error))
    if len(errors) == len(possible):
        raise errors[0]
    return found


def _agree(one: Result, other: Result | InputError) -> bool:
    if isinstance(other, InputError):
        return False
    a, b = one.observed, other.observed
    return a.symbols == b.symbols and np.array_equal(a.values, b.values, equal_nan=True)


def _described(outcome: Result | InputError) -> str:
    if isinstance(outcome, InputError):
        return f"fails: {outcome}"
    observed = outcome.observed
    labels = observed.labels if len(observed) <= 5 else observed[:4].labels
    shown = [reprlib.repr(label) if observed.symbols else str(label) for label in labels]
    if len(observed) > 5:
        shown += ["…", str(observed[-1:].labels[0])]
    return f"gives {', '.join(shown)} ({len(observed):,} in all)"


def _spelt(arguments: dict[str, Any]) -> str:
    """The arguments as they are written in a call."""
    return ", ".join(f"{name}={json.dumps(v, ensure_ascii=False)}" for name, v in arguments.items())
