"""Which mistake to name, and whether the answer shows it or only suggests it."""

from collections.abc import Mapping
from dataclasses import replace

from hmmteach.homework.checking.credit import is_filler
from hmmteach.homework.checking.verdict import FEW_BOXES, Entries, Place, Verdict, values_in


def diagnosed(verdict: Verdict, entries: Entries, explained: Mapping[str, set[Place]]) -> Verdict:
    """The verdict with the mistakes that explain the most boxes.

    A guess or a slip often fits one of the many mistakes in a box or two. So a mistake is shown
    only if it gives every number that was written, and several of those are wrong.
    """
    most = max(map(len, explained.values()), default=0)
    suspects = tuple(name for name, places in explained.items() if len(places) == most)
    gives_all = most == len(values_in(entries)) and most > FEW_BOXES
    is_shown = gives_all and len(verdict.wrong) > 1 and not is_filler(entries)
    return replace(verdict, suspects=suspects, fits_loosely=not is_shown)
