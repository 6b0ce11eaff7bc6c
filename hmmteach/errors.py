"""The errors that bad input raises."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Times:
    """How a message names a place in a sequence: as the trellis beside it is headed."""

    # Gives the number of the first time. int() is 0, until `hmmteach.notation` puts its own here.
    first: Callable[[], int] = int

    @classmethod
    def named(cls, n: int) -> str:
        """Index n as a message gives it, such as "3 (counting from 1)"."""
        return f"{n + cls.first()} (counting from {cls.first()})"


class InputError(ValueError):
    """Something that a person gave cannot be used. The message names the cause and the place.

    Examples
    --------
    >>> import hmmteach as ht
    >>> try:
    ...     ht.likelihood(ht.examples.casino, "167")
    ... except ht.InputError as error:
    ...     print("position 2" in str(error))
    True
    """


class InputAttributeError(InputError, AttributeError):
    """An `InputError` in a place where Python, as in `hasattr`, expects an `AttributeError`."""


class ImpossibleError(InputError):
    """The observations have probability 0, so nothing can be inferred from them.

    Parameters
    ----------
    position : int
        The first n that no path can emit, counting from 0.
    at_end : bool, default False
        Paths reach the last position, but none of them may end there.
    sequence : int, optional
        Which sequence it is, if there are several.

    Examples
    --------
    >>> import hmmteach as ht
    >>> try:
    ...     ht.viterbi(ht.examples.splice_site, "CCCC")
    ... except ht.ImpossibleError as error:
    ...     print(error.position, error.at_end)
    3 True
    """

    def __init__(self, position: int, at_end: bool = False, sequence: int | None = None) -> None:
        super().__init__(position, at_end, sequence)
        self.position = position
        self.at_end = at_end
        self.sequence = sequence
        self._time = Times.named(position)  # the notation may have changed when this is read

    def among(self, index: int, count: int) -> "ImpossibleError":
        """The same error, naming the sequence if it is one of several."""
        return ImpossibleError(self.position, self.at_end, index if count > 1 else None)

    def __str__(self) -> str:
        subject = "The sequence" if self.sequence is None else f"Sequence {self.sequence}"
        cause = "may end after" if self.at_end else "can emit the symbol at"
        return f"{subject} is impossible under this model: no path {cause} position {self._time}."
