"""Marking a trellis a column at a time, so that each may follow from the one that was written."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np

from hmmteach.core import Algorithm
from hmmteach.homework.checking import credit
from hmmteach.homework.checking.decimals import each, log
from hmmteach.homework.checking.diagnosis import diagnosed
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.mistakes import Mistake, mistakes_in
from hmmteach.homework.checking.special_cases import special_case
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.verdict import Entries, Place, Verdict, values_in
from hmmteach.homework.checking.working import Working, as_probability, overlaid
from hmmteach.inputs.numbers import Array

AS_IN_A_BOOK = (
    "This table is right if its first column is normalised, as in the book by Russell and Norvig."
)


def trellis_grid(work: Working, algorithm: Algorithm, precision: Precision) -> Grid:
    def values(way: Working) -> Array:
        return each(lambda cell: log(cell, precision.base), way.table(algorithm))

    columns = np.argsort(work.times(algorithm)) + 1
    return Grid(work, values, precision, columns.tolist())


def check_trellis(grid: Grid, algorithm: Algorithm, entries: Entries) -> Verdict:
    """Mark each cell, and name any mistake that explains the first wrong column."""
    work = grid.work
    entries = credit.with_blanks_read(entries, grid.free)
    typed = values_in(entries)
    right = earning = grid.right(typed)
    if len(right) < len(typed):
        ways = dict.fromkeys([work.unaided, work])  # the second has the student's own model
        earning = max((_earning(grid, way, algorithm, typed, right) for way in ways), key=len)

    places = [(n, j) for n in work.times(algorithm) for j in range(work.given.J)]
    cells = {place: entries[place].judged(place in right, place in earning) for place in places}
    verdict = Verdict(
        cells,
        credit.share_earned(cells, grid.free),
        rows=range(len(work.observed)),
        columns=work.given.states,
        kind="numbers",
        trellis=(work, algorithm),
        rule=grid.rule,
    )
    verdict = _unjudged_after_unreadable(verdict, algorithm)
    if not verdict.wrong:
        return verdict

    explained = dict(_explained_by_mistakes(grid, algorithm, typed, verdict))
    if credit.is_filler(entries):  # whose first column alone fits several mistakes by chance
        explained = {name: cells for name, cells in explained.items() if cells == typed.keys()}
    verdict = diagnosed(verdict, work, entries, explained)
    if (special := special_case(grid, entries, verdict)) is not None:
        return special
    if verdict.suspects == ("normalised-start",) and explained["normalised-start"] == typed.keys():
        return verdict.unjudged(AS_IN_A_BOOK)

    unnamed = (places for _, places in _by_each_mistake(grid, algorithm, typed))
    verdict = _with_work_judged(grid, verdict, earning, explained.values(), unnamed)
    return credit.without_free_zeros(verdict, grid.truth, grid.free, grid.precision.base)


def _with_work_judged(
    grid: Grid,
    verdict: Verdict,
    earning: set[Place],
    explained: Iterable[set[Place]],
    unnamed: Iterable[set[Place]],
) -> Verdict:
    """The verdict, with little follow-through unless the table seems to be work on this problem.

    `explained` holds the cells of each mistake that fits the first wrong column. A slip in or
    before that column hides a mistake there, so `unnamed` holds the cells of every mistake. One of
    those can fit by chance, and so a person decides on the parts that follow from such a table.
    """
    # The zeros of an impossible state, and β_N = 1, are no evidence of work.
    one = log(Decimal(1), grid.precision.base)
    ones = {place for place in earning if grid.truth[place] == one}
    worked = earning.union(verdict.wrong) - grid.free.keys() - ones

    def is_most(places: set[Place]) -> bool:
        return credit.is_mostly_explained(len(places & worked), len(worked))

    if is_most(earning) or any(map(is_most, explained)):
        return verdict
    if not any(map(is_most, unnamed)):
        verdict = credit.without_follow_through(verdict, grid.free, _whole_columns(earning, worked))
    return replace(verdict, is_work=None)  # it may be an honest mistake that is not known here


def _earning(
    grid: Grid,
    way: Working,
    algorithm: Algorithm,
    typed: Numbers,
    right: set[Place],
    must_explain: frozenset[Place] = frozenset(),
) -> set[Place]:
    """The cells that are right, or follow from the column before by one step of this way.

    There are two versions of the column before. One is as the student wrote it. The other has its
    wrong cells put right, for a student who miscopied a number but went on from the right one.
    """
    earning = set(right)
    written: Array | None = None
    mended: Array | None = None
    may_drift = way is not grid.work.unaided or grid.precision.old_sheet
    for n in way.times(algorithm):
        places = [(n, j) for j in range(way.given.J)]
        for before in [mended] if written is mended else [mended, written]:
            if not earning.issuperset(places):
                following = _following(grid, way, algorithm, n, before, typed)
                # Until there is a slip to follow from, small errors must not add up for ever.
                earning |= {p for p in following if may_drift or _is_near(grid, p, typed[p])}
        if must_explain.intersection(places) - earning:
            break
        may_drift |= not earning.issuperset(places)

        expected = way.column(algorithm, n, mended)
        own = np.array([as_probability(typed.get(p), grid.precision.base) for p in places], object)
        # In a sparse table, a blank may be meant as 0.
        written = overlaid(expected * 0 if grid.free else expected, own)
        own[[place not in earning for place in places]] = None
        mended = overlaid(expected, own)
        if not mended.any():
            mended = way.table(algorithm)[n]
        if not written.any() or np.array_equal(written, mended):  # only zeros follow from zeros
            written = mended
    return earning


def _is_near(grid: Grid, place: Place, number: Decimal) -> bool:
    """Is it out by less than twice the tolerance?"""
    true = grid.truth[place]
    tolerance = grid.precision.tolerance(grid.columns[place[0]])
    return true.is_finite() and abs(number - true) < 2 * tolerance.width(true)


def _following(
    grid: Grid, way: Working, algorithm: Algorithm, n: int, before: Array | None, typed: Numbers
) -> set[Place]:
    """The cells of column n that one step from the column `before` gives."""

    def column(other: Working) -> Array:
        cells = other.column(algorithm, n, before)[np.newaxis]
        return each(lambda cell: log(cell, grid.precision.base), cells)

    numbers = {(0, j): typed[n, j] for j in range(way.given.J) if (n, j) in typed}
    step = Grid(way, column, grid.precision, [1])
    return {(n, j) for _, j in step.given_by(way, numbers)}


def _unjudged_after_unreadable(verdict: Verdict, algorithm: Algorithm) -> Verdict:
    """A cell may follow from one that cannot be read, and so it cannot be called wrong."""
    step = -1 if algorithm == "backward" else 1
    unread = {n for (n, _), cell in verdict.cells.items() if cell.outcome == "unreadable"}
    doubtful = [(n, j) for n, j in verdict.wrong if n - step in unread]
    unjudged = {place: verdict.cells[place]._replace(outcome="unjudged") for place in doubtful}
    return replace(verdict, cells=verdict.cells | unjudged)


def _explained_by_mistakes(
    grid: Grid, algorithm: Algorithm, typed: Numbers, verdict: Verdict
) -> Iterator[tuple[str, set[Place]]]:
    """Each mistake that explains all of the first wrong column, and the cells that it explains."""
    first = verdict.wrong[0][0]
    column = frozenset(place for place in typed if place[0] == first)
    are_several_wrong = len(column.intersection(verdict.wrong)) > 1
    earned = sum(cell.earns for cell in verdict.cells.values())
    for mistake, places in _by_each_mistake(grid, algorithm, typed, column):
        # One cell can agree by chance, so it takes several, or a better table.
        if column <= places and (are_several_wrong or len(places) > earned):
            yield mistake.name, places


def mistakes_behind(grid: Grid, algorithm: Algorithm, typed: Numbers) -> Iterator[Mistake]:
    """Each mistake that gives most of a table, and more of it than the right method does."""
    earning = _earning(grid, grid.work, algorithm, typed, grid.right(typed))
    if len(earning) == len(typed):
        return
    for mistake, places in _by_each_mistake(grid, algorithm, typed):
        if len(places) > len(earning) and credit.is_mostly_explained(len(places), len(typed)):
            yield mistake


def _by_each_mistake(
    grid: Grid, algorithm: Algorithm, typed: Numbers, must_explain: frozenset[Place] = frozenset()
) -> Iterator[tuple[Mistake, set[Place]]]:
    """Each known mistake, and the cells that it gives from the column before."""
    for mistake in mistakes_in([algorithm], grid.work):
        with suppress(ArithmeticError):
            way = grid.work.making(mistake.working)
            yield mistake, _earning(grid, way, algorithm, typed, set(), must_explain)


def _whole_columns(earning: set[Place], worked: set[Place]) -> set[Place]:
    """A column of several cells that all follow is work, whatever the rest of the table is."""
    found: set[Place] = set()
    for time in {n for n, _ in worked}:
        column = {place for place in worked if place[0] == time}
        if len(column) > 1 and column <= earning:
            found |= column
    return found
