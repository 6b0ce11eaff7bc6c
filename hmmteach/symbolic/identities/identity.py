"""The result of checking an identity, and the limit on the size of such a check."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple

from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.notation import Notation, get_notation


class Check(NamedTuple):
    """One comparison that an identity was put to."""

    label: str  # LaTeX
    agrees: bool


class WorkedLine(NamedTuple):
    """One line of a worked example, with the words that stand beside it."""

    latex: str
    reason: str = ""


@dataclass(frozen=True, repr=False)
class Identity(Displayable):
    """An identity, and the checks that were made of it. In an `if`, it is true if all agree."""

    title: str
    statement: tuple[str, ...]  # LaTeX, a formula to a line
    scope: str  # the sizes that were checked: `holds` speaks of these and no others
    checks: tuple[Check, ...]
    example: tuple[WorkedLine, ...] = ()  # one of the checks, written out
    notation: Notation = field(default_factory=get_notation)  # to translate the LaTeX into

    @property
    def holds(self) -> bool:
        """Whether there are checks, and all of them agree."""
        return bool(self.checks) and all(check.agrees for check in self.checks)

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return f"<{self.title}: {'holds' if self.holds else 'FAILS'} for {self.scope}>"


def check_path_count(J: int, N: int, most_paths: int, least_N: int = 1) -> None:
    """Refuse sizes with too many paths to list, and those with N < least_N or J <= least_N."""
    are_whole = isinstance(J, Integral) and isinstance(N, Integral)
    if not are_whole or J < least_N + 1 or N < least_N:
        raise InputError(
            f"Give whole numbers J ≥ {least_N + 1} and N ≥ {least_N}, not J = {J!r} and N = {N!r}."
        )
    length = min(int(N) + 1, 64)  # a huge N must not make a huge number
    if int(J) ** length > most_paths:
        raise InputError(
            f"J = {J} and N = {N} make {J}^{N + 1} paths. This check lists every path, "
            f"and its limit is {most_paths:,}."
        )
