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
    """How a function did. If it failed, the model and observations are the first on which it did.

    Attributes
    ----------
    passed
        On how many inputs it was right before that.
    error
        Why there is nothing to compare, as a sentence.
    mistake
        The name of a mistake that gives the same output as the function, on several inputs.
    first_wrong
        The indices of the first wrong number, after its table's name if there are several tables.
    detail
        That number, and how the right one is made.
    wanted
        What the function had to return, in words.
    length
        The length that a sampler was asked for.
    printed
        What it printed on one input: the one on which it failed, if there is one.
    remark
        Whether it is remembered for later lessons, or what sets the failing input apart.
    notes
        Sentences on the global variables that a failing function uses.
    helper, helper_trial
        The name of a lesson's function that this one uses and that fails its own check, and how.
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
        return self.fault is None

    @property
    def message(self) -> str:
        """The verdict, as plain text."""
        if self.correct:
            return "Your function agrees with the course's."
        if self.helper_trial is not None:
            return f"{self.on_the_helper} {self.helper_trial.message}"
        title = f" {MISTAKES[self.mistake].title}." if self.mistake else ""
        return " ".join([self.error or self.detail + title, *self.notes])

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
