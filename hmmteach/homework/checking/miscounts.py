"""One miscount changes the total of its row, and so every box there. It still costs one box."""

from dataclasses import replace

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import Place
from hmmteach.homework.checking.decimals import ZERO
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.inputs.numbers import Array


def with_one_miscount(
    verdict: Verdict, grid: Grid, typed: Numbers, counts: Array, totals: Array
) -> Verdict:
    """The verdict on a table with one wrong row, whose boxes may follow from one wrong count.

    The right answer is `counts / totals`, box by box. If one count that is out by 1 gives the typed
    row, only the box of that count stays wrong.
    """
    for slip in verdict.wrong:
        if any(_row_fits(grid, typed, counts, totals, slip, change) for change in (-1, 1)):
            others = [place for place in verdict.wrong if place != slip]
            cells = verdict.cells_with("carried", others)
            return replace(verdict, cells=cells, credit=credit.share_earned(cells, grid.free))
    return verdict


def _row_fits(
    grid: Grid, typed: Numbers, counts: Array, totals: Array, slip: Place, change: int
) -> bool:
    """Whether adding `change` to the count at `slip` gives the typed numbers of its row."""
    total = totals[slip] + change
    if total <= 0 or counts[slip] + change < 0:
        return False
    row, slipped_column = slip
    miscounted = counts[row].copy()
    miscounted[slipped_column] += change
    for column, count in enumerate(miscounted):
        interval = grid.precision.interval(count / total, columns=0)
        if not interval.accepts(typed.get((row, column), ZERO)):
            return False
    return True
