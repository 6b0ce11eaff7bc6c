"""How a student's function did."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from hmmteach.core import HMM
from hmmteach.displayable import Displayable
from hmmteach.homework.checking.mistakes import MISTAKES

Fault: TypeAlias = Literal[
    "skeleton", "exception", "stopped", "no return", "changed input", "shape", "underflow", "wrong"
]
Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Trial(Displayable):
    """How a function did in `check_function`. It is true if the function is right.

    If the function failed, the trial is about the first input on which it did.

    Attributes
    ----------
    algorithm : str
        What the function was checked as, such as "forward".
    passed : int
        On how many inputs it was right before that.
    model : HMM or None
        The model of the input.
    observations : tuple of int
        The observations of the input, as indices.
    returned, expected
        What the function returned on the input, and what it should have returned.
    error : str or None
        Why there is nothing to compare, in sentences.
    mistake : str or None
        The name in `MISTAKES` of the one mistake that gives the same results as the function.
    fault : str or None
        None if the function is right. With "wrong", the message gives the first wrong number and
        its terms. With "exception" or "stopped", it gives the line, and the values or shapes of the
        variables in it. With "shape", "no return", "changed input", "skeleton" or "underflow", it
        says in a sentence what is wrong.
    first_wrong : tuple
        The indices of the first wrong number, after its table's name if there are several tables.
    detail : str
        That number in words, and how the right one is made.
    wanted : str
        What the function had to return, in words.
    length : int
        The length that a sampler was asked for.
    printed : str
        The start of what it printed on one input: the one on which it failed, if there is one.
    remark : str
        Whether it is kept for later lessons, or what is special about the failing input.
    notes : tuple of str
        Sentences on the global variables that a failing function uses.
    helper : str
        The name of a lesson's function that this one uses, and that fails its own check.
    helper_trial : Trial or None
        How that helper did.

    Examples
    --------
    >>> from hmmteach.homework import check_function
    >>> def my_forward(initial, transition, emission, observations):
    ...     initial * emission[:, observations[0]]
    >>> trial = check_function(my_forward, "forward")
    >>> trial.correct, trial.fault, trial.passed
    (False, 'no return', 0)
    """

    algorithm: str
    passed: int
    model: HMM | None = None
    observations: tuple[int, ...] = ()
    returned: Any = None
    expected: Any = None
    error: str | None = None
    mistake: str | None = None
    fault: Fault | None = None
    first_wrong: tuple[Any, ...] = ()
    detail: str = ""
    wanted: str = ""
    length: int = 0
    printed: str = ""
    remark: str = ""
    notes: tuple[str, ...] = ()
    helper: str = ""
    helper_trial: "Trial | None" = None

    @property
    def correct(self) -> bool:
        """Whether the function was right on every input."""
        return self.fault is None

    @property
    def message(self) -> str:
        """The verdict, as plain text."""
        if self.correct:
            return "Your function agrees with the course's."
        if self.helper_trial is not None:
            return f"{self.on_the_helper} {self.helper_trial.message}"
        if self.error:
            cause = self.error
        elif self.mistake:
            cause = f"{self.detail} {MISTAKES[self.mistake].title}."
        else:
            cause = self.detail
        return " ".join([cause, *self.notes])

    @property
    def on_the_helper(self) -> str:
        """The sentences that lead to the helper's verdict."""
        return (
            f"Your function uses `{self.helper}`, and `{self.helper}` fails its own check. "
            f"Correct it first, and run its cell again. This is the verdict on `{self.helper}`:"
        )

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return f"Trial({self.algorithm!r}, correct={self.correct}, {self.message!r})"
