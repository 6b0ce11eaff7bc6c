"""The catalogue of known mistakes, and finding those that a question can show.

A mistake is looked for in the questions that have one of its topics. A topic is a question's `ask`,
or an `ask` with a detail, as in "update:initial" and "data:posterior".
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from hmmteach.homework.checking.working import Working
from hmmteach.notation import SWEEPS, get_notation

WorkingClass = TypeVar("WorkingClass", bound=type[Working])


@dataclass(frozen=True)
class Mistake:
    """A known mistake. The student is shown its `title` and its `advice`."""

    name: str
    headline: str  # the title, in the lecture's notation
    explanation: str  # the advice, in the lecture's notation
    working: type[Working]  # the working that makes it
    topics: frozenset[str]  # it is looked for in questions on these
    usual_in: frozenset[str]  # in these of them, variants are drawn until it changes the answer
    needs: Callable[[Working], bool]  # whether it can be made in a problem at all

    @property
    def shows_in_a_chain(self) -> bool:
        """Whether it can show in a plain chain.

        That has only one path, so a mistake in adding or comparing terms changes nothing there.
        """
        return self.working.arithmetic is Working.arithmetic

    @property
    def is_in_b(self) -> bool:
        """Whether it is made in working out b_j(o_n), which is done once for a whole problem."""
        return "emissions" in vars(self.working)

    @property
    def title(self) -> str:
        """The headline as plain text, in the notation that is in use."""
        return re.sub(r"\$(.*?)\$", lambda found: get_notation().text(found[1]), self.headline)

    @property
    def advice(self) -> str:
        """The explanation as Markdown, in the notation that is in use."""
        return get_notation().prose(self.explanation)


MISTAKES: dict[str, Mistake] = {}  # by name


def mistakes_in(topics: Collection[str], work: Working, usual: bool = False) -> list[Mistake]:
    """The mistakes to look for in a question on these topics: the usual ones, and then the rest.

    With `usual`, the rest are left out.
    """
    usual_ones = []
    others = []
    for mistake in MISTAKES.values():
        if mistake.topics.isdisjoint(topics) or not mistake.needs(work):
            continue
        if mistake.usual_in.isdisjoint(topics):
            others.append(mistake)
        else:
            usual_ones.append(mistake)
    return usual_ones if usual else usual_ones + others


def mistake(
    name: str,
    title: str,
    advice: str,
    usual_in: str = "",
    also_in: str = "",
    needs: Callable[[Working], bool] = lambda work: True,
) -> Callable[[WorkingClass], WorkingClass]:
    """A decorator that enters a subclass of `Working` in `MISTAKES`.

    `usual_in` and `also_in` list its topics, with spaces between them. Variants are drawn until
    the mistake changes the answer in the first of those, and it is looked for in both.
    """

    def enter(working: WorkingClass) -> WorkingClass:
        usual = frozenset(usual_in.split())
        topics = usual.union(also_in.split())
        working.is_mistaken = True
        working.sweeps = [sweep for sweep in SWEEPS if sweep in topics]
        MISTAKES[name] = Mistake(name, title, advice, working, topics, usual, needs)
        return working

    return enter
