"""Which mistake to name, and whether the answer shows it or only suggests it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hmmteach.homework.checking.boxes import FEW_BOXES, Entries, Place, values_in
from hmmteach.homework.checking.credit import is_filler
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working


def diagnosed(
    verdict: Verdict, work: Working, entries: Entries, explained: Mapping[str, set[Place]]
) -> Verdict:
    """The verdict, with the mistakes that explain the most boxes as its suspects.

    `explained` holds the boxes that each mistake gives. A guess or a slip often fits one of the
    many mistakes in a box or two. So a mistake is sure only if it gives every number that was
    written, and several of those are wrong. It is never sure if the boxes hold only filler, or if
    misreading a symbol would give the same numbers.
    """
    most = max(map(len, explained.values()), default=0)
    suspects = tuple(name for name, places in explained.items() if len(places) == most)
    is_sure = (
        most == len(values_in(entries))
        and most > FEW_BOXES
        and len(verdict.wrong) > 1
        and not is_filler(entries)
        and not any(_is_like_a_misreading(work, name) for name in suspects)
    )
    return replace(verdict, suspects=suspects, may_fit_by_chance=not is_sure)


def _is_like_a_misreading(work: Working, mistake: str) -> bool:
    """Whether, on these observations, the mistake is the same as misreading one symbol."""
    kind = MISTAKES[mistake].working
    changes_the_emission_factor = kind.b is not Working.b
    if not changes_the_emission_factor or not work.reads_b_from_a_table:
        return False
    mistaken = work.making(kind)
    changed = [n for n in work.times("forward") if not np.array_equal(mistaken.b(n), work.b(n))]
    changed_later = [n for n in changed if n > 0]  # time 0 is not counted, since β does not use it
    if len(changed_later) > 1:
        return False
    columns_of_b = work.model.emission.T.tolist()
    return all(mistaken.b(n).tolist() in columns_of_b for n in changed)
