"""One miscount changes the total of its row, and so every box there. It still costs one box."""

from dataclasses import replace

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.decimals import ZERO
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.verdict import Place, Verdict
from hmmteach.inputs.numbers import Array


def with_one_miscount(
    verdict: Verdict, grid: Grid, typed: Numbers, counts: Array, totals: Array
) -> Verdict:
    """The verdict on a table with one wrong row, whose boxes may follow from one wrong count."""
    for slip in verdict.wrong:
        if any(_row_fits(grid, typed, counts, totals, slip, change) for change in (-1, 1)):
            cells = dict(verdict.cells)
            for place in verdict.wrong:
                if place != slip:
                    cells[place] = cells[place]._replace(outcome="carried")
            return replace(verdict, cells=cells, credit=credit.share_earned(cells, grid.free))
    return verdict


def _row_fits(
    grid: Grid, typed: Numbers, counts: Array, totals: Array, slip: Place, change: int
) -> bool:
    row, total = slip[0], totals[slip] + change
    if total <= 0 or counts[slip] + change < 0:
        return False
    miscounted = counts[row].copy()
    miscounted[slip[1]] += change
    for column, count in enumerate(miscounted):
        interval = grid.precision.interval(count / total, columns=0)
        if not interval.accepts(typed.get((row, column), ZERO)):
            return False
    return True
