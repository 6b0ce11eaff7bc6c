"""Which mistake to name, and whether the answer shows it or only suggests it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hmmteach.homework.checking.credit import is_filler
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.verdict import FEW_BOXES, Entries, Place, Verdict, values_in
from hmmteach.homework.checking.working import Working


def diagnosed(
    verdict: Verdict, work: Working, entries: Entries, explained: Mapping[str, set[Place]]
) -> Verdict:
    """The verdict with the mistakes that explain the most boxes.

    A guess or a slip often fits one of the many mistakes in a box or two. So a mistake is shown
    only if it gives every number that was written, and several of those are wrong.
    """
    most = max(map(len, explained.values()), default=0)
    suspects = tuple(name for name, places in explained.items() if len(places) == most)
    gives_all = most == len(values_in(entries)) and most > FEW_BOXES
    is_shown = gives_all and len(verdict.wrong) > 1 and not is_filler(entries)
    if is_shown and any(_is_like_a_misreading(work, name) for name in suspects):
        is_shown = False
    return replace(verdict, suspects=suspects, may_fit_by_chance=not is_shown)


def _is_like_a_misreading(work: Working, mistake: str) -> bool:
    """Does the mistake come, on these observations, to reading one symbol as another?"""
    kind = MISTAKES[mistake].working
    if kind.b is Working.b or work.given.family:
        return False
    mistaken, times = work.making(kind), range(len(work.observed))
    changed = [n for n in times if not np.array_equal(mistaken.b(n), work.b(n))]
    if sum(n > 0 for n in changed) > 1:  # time 0 is not counted, since β does not use it
        return False
    by_symbol = work.model.emission.T.tolist()
    return all(mistaken.b(n).tolist() in by_symbol for n in changed)
