"""Trying several guesses at what a text means."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from hmmteach.errors import InputError

Guess = TypeVar("Guess")
Result = TypeVar("Result")


def without_repeats(guesses: Iterable[Guess]) -> list[Guess]:
    """The guesses in their order, each once. They need not be hashable."""
    distinct = []
    for guess in guesses:
        if guess not in distinct:
            distinct.append(guess)
    return distinct


def each_readable(read: Callable[[Guess], Result], guesses: Iterable[Guess]) -> Iterator[Result]:
    """What `read` makes of each guess that it accepts. If it refuses all, raise the first error."""
    errors = []
    is_any_read = False
    for guess in guesses:
        try:
            result = read(guess)
        except InputError as error:
            errors.append(error)
        else:
            is_any_read = True
            yield result
    if not is_any_read:
        raise errors[0]
