"""Marking a trellis a column at a time, so that each may follow from the one that was written.

A cell's place is (n, j). `typed` holds the student's numbers, which may be logarithms.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from hmmteach.core import Algorithm
from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import Entries, Place, values_in
from hmmteach.homework.checking.decimals import ONE, log, logs
from hmmteach.homework.checking.diagnosis import diagnosed
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.mistakes import Mistake, mistakes_in
from hmmteach.homework.checking.own_numbers import as_probability, overlaid
from hmmteach.homework.checking.special_cases import special_case
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array

AS_IN_A_BOOK = (
    "This table is right if its first column is normalised, as in the book by Russell and Norvig."
)


def trellis_grid(work: Working, algorithm: Algorithm, precision: Precision) -> Grid:
    """The grid for a question that asks for the whole of α, β or δ."""

    def values(way: Working) -> Array:
        return logs(way.table(algorithm), precision.base)

    # The column that the algorithm reaches first has one column of working, the next has two, …
    columns_worked = list(range(1, len(work.observed) + 1))
    if algorithm == "backward":
        columns_worked.reverse()
    return Grid(work, values, precision, columns_worked)


def check_trellis(grid: Grid, algorithm: Algorithm, entries: Entries) -> Verdict:
    """Mark each cell, and name any mistake that explains the first wrong column."""
    verdict = _marked(grid, algorithm, entries)
    verdict = replace(verdict, is_near=grid.are_near(values_in(entries), verdict.wrong))
    return credit.with_gaps_judged(verdict, grid.free, grid.precision.base)


def _marked(grid: Grid, algorithm: Algorithm, entries: Entries) -> Verdict:
    """The verdict on the cells that are filled in, however few they are."""
    entries = credit.with_blanks_read(entries, grid.free)
    typed = values_in(entries)
    right = grid.right(typed)
    earning = right
    if len(right) < len(typed):
        # The student may have their own π, A or B, and their own silent cells.
        ways = [grid.work.unaided]
        ways += [way for way in grid.work.with_and_without_silent_cells(algorithm) if way.own]
        earning = max(
            (_cells_given_by(grid, way, algorithm, typed, right) for way in ways), key=len
        )

    verdict = _cell_by_cell(grid, algorithm, entries, right, earning)
    verdict = _unjudged_after_unreadable(verdict, algorithm)
    if not verdict.wrong:
        if verdict.carried and grid.work.uses_own_silent_cells(algorithm):
            return _after_a_slip_in_a_silent_cell(grid, entries, verdict)
        return verdict

    explained = _explained_by_mistakes(grid, algorithm, typed, verdict)
    if credit.is_filler(entries):  # its first column alone fits several mistakes by chance
        explained = {name: cells for name, cells in explained.items() if cells == typed.keys()}
    verdict = diagnosed(verdict, grid.work, entries, explained)
    special = special_case(grid, entries, verdict)
    if special is not None:
        return special
    # One book teaches this "mistake", so a person decides on a table that follows it throughout.
    if verdict.suspects == ("normalised-start",) and explained["normalised-start"] == typed.keys():
        return verdict.unjudged(AS_IN_A_BOOK)

    verdict = _with_work_judged(grid, algorithm, typed, verdict, earning, explained.values())
    return grid.without_free_zeros(verdict)


def _after_a_slip_in_a_silent_cell(grid: Grid, entries: Entries, verdict: Verdict) -> Verdict:
    """The verdict where all the cells follow, and the wrong ones of the trellis are silent cells.

    Filler and wrong zeros earn no more than they would after a slip in one of these rows.
    """
    special = special_case(grid, entries, verdict)
    if special is not None:
        return special
    return grid.without_free_zeros(verdict)


def _cell_by_cell(
    grid: Grid, algorithm: Algorithm, entries: Entries, right: set[Place], earning: set[Place]
) -> Verdict:
    """The plain verdict, with its cells in the order in which the algorithm reaches them."""
    work = grid.work
    cells = {}
    for n in work.times(algorithm):
        for place in _column(work, n):
            cells[place] = entries[place].judged(place in right, carried=place in earning)
    return Verdict(
        cells,
        credit.share_earned(cells, grid.free),
        rows=range(len(work.observed)),
        columns=work.given.states,
        kind="numbers",
        trellis=(work, algorithm),
        rule=grid.rule,
    )


def _column(work: Working, n: int) -> list[Place]:
    return [(n, j) for j in range(work.given.J)]


def _unjudged_after_unreadable(verdict: Verdict, algorithm: Algorithm) -> Verdict:
    """A cell may follow from one that cannot be read, and so it cannot be called wrong."""
    step = -1 if algorithm == "backward" else 1
    unread_times = {n for (n, _), cell in verdict.cells.items() if cell.outcome == "unreadable"}
    doubtful = [(n, j) for n, j in verdict.wrong if n - step in unread_times]
    return replace(verdict, cells=verdict.cells_with("unjudged", doubtful))


# Following a table from one column to the next


class _ColumnBefore(NamedTuple):
    """The two versions of a column from which a student may have gone on.

    Both are None before the first column.
    """

    written: Array | None  # as the student wrote it
    # With its wrong cells put right, for a student who miscopied a number but used the right one.
    corrected: Array | None

    def versions(self) -> list[Array | None]:
        if self.written is self.corrected:
            return [self.corrected]
        return [self.corrected, self.written]


def _cells_given_by(
    grid: Grid,
    way: Working,
    algorithm: Algorithm,
    typed: Numbers,
    right: set[Place],
    must_explain: frozenset[Place] = frozenset(),
) -> set[Place]:
    """The `right` cells, and those that follow from the column before by one step of this way.

    To save time, it stops at the first column in which a cell of `must_explain` does not follow.
    """
    earning = set(right)
    before = _ColumnBefore(None, None)
    # Until there is a slip to follow from, small errors must not add up for ever.
    must_stay_near = way is grid.work.unaided and not grid.precision.old_sheet
    for n in way.times(algorithm):
        column = _column(way, n)
        for version in before.versions():
            if earning.issuperset(column):
                break
            following = _following_from(grid, way, algorithm, n, version, typed)
            if must_stay_near:
                following = {place for place in following if _is_near(grid, place, typed[place])}
            earning |= following

        missed = set(column) - earning
        if missed & must_explain:
            break
        if missed:
            must_stay_near = False
        expected = way.column(algorithm, n, before.corrected)
        before = _to_go_on_from(grid, way, algorithm, n, expected, typed, missed)
    return earning


def _following_from(
    grid: Grid, way: Working, algorithm: Algorithm, n: int, before: Array | None, typed: Numbers
) -> set[Place]:
    """The cells of column n that one step from the column `before` gives."""

    def values(other: Working) -> Array:
        return logs(other.column(algorithm, n, before)[np.newaxis], grid.precision.base)

    # The step is marked as a question of its own, with one row and one column of working.
    step = Grid(way, values, grid.precision, columns_worked=[1])
    numbers = {(0, j): typed[n, j] for j in range(way.given.J) if (n, j) in typed}
    return {(n, j) for _, j in step.given_by(way, numbers)}


def _is_near(grid: Grid, place: Place, number: Decimal) -> bool:
    """Whether the number is out by less than twice the tolerance."""
    true = grid.truth[place]
    return true.is_finite() and abs(number - true) < 2 * grid.tolerance_at(place).width(true)


def _to_go_on_from(
    grid: Grid,
    way: Working,
    algorithm: Algorithm,
    n: int,
    expected: Array,
    typed: Numbers,
    missed: set[Place],
) -> _ColumnBefore:
    """The two versions of column n, as probabilities, from which the next column may follow.

    `expected` is what one step from the column before gives. It fills in for the cells that cannot
    be used. `missed` holds the cells of column n that earn nothing.
    """
    column = _column(way, n)
    own = np.array([as_probability(typed.get(p), grid.precision.base) for p in column], object)
    for_blanks = expected * 0 if grid.free else expected  # in a sparse table, a blank may mean 0
    written = overlaid(for_blanks, own)

    for _, j in missed:  # without its own number, a wrong cell takes the expected one
        own[j] = None
    corrected = overlaid(expected, own)

    # Only zeros would follow from a column of zeros.
    if not corrected.any():
        corrected = way.table(algorithm)[n]
    if not written.any() or np.array_equal(written, corrected):
        written = corrected
    return _ColumnBefore(written, corrected)


# Mistakes


def _explained_by_mistakes(
    grid: Grid, algorithm: Algorithm, typed: Numbers, verdict: Verdict
) -> dict[str, set[Place]]:
    """Each mistake that gives all of the first wrong column, with all the cells that it gives."""
    first_wrong_time, _ = verdict.wrong[0]
    column = frozenset((n, j) for n, j in typed if n == first_wrong_time)
    are_several_wrong = len(column.intersection(verdict.wrong)) > 1
    earning = [cell for cell in verdict.cells.values() if cell.earns]
    explained = {}
    for mistake, given in _cells_given_by_each_mistake(grid, algorithm, typed, column):
        # One cell can agree by chance, so it takes several, or a better table.
        if column <= given and (are_several_wrong or len(given) > len(earning)):
            explained[mistake.name] = given
    return explained


def mistakes_behind(grid: Grid, algorithm: Algorithm, typed: Numbers) -> Iterator[Mistake]:
    """Each mistake that gives most of a table, and more of it than the right method does."""
    earning = _cells_given_by(grid, grid.work, algorithm, typed, grid.right(typed))
    if len(earning) == len(typed):
        return
    for mistake, given in _cells_given_by_each_mistake(grid, algorithm, typed):
        if len(given) > len(earning) and credit.is_mostly_explained(len(given), len(typed)):
            yield mistake


def _cells_given_by_each_mistake(
    grid: Grid, algorithm: Algorithm, typed: Numbers, must_explain: frozenset[Place] = frozenset()
) -> Iterator[tuple[Mistake, set[Place]]]:
    """Each known mistake, and the cells that it gives from the column before."""
    for mistake in mistakes_in([algorithm], grid.work):
        with suppress(ArithmeticError):  # a mistake can leave 0/0
            way = grid.work.making(mistake.working)
            given = _cells_given_by(
                grid, way, algorithm, typed, right=set(), must_explain=must_explain
            )
            yield mistake, given


# Whether the table is work on this problem


def _with_work_judged(
    grid: Grid,
    algorithm: Algorithm,
    typed: Numbers,
    verdict: Verdict,
    earning: set[Place],
    explained: Iterable[set[Place]],
) -> Verdict:
    """The verdict, with little follow-through unless the table seems to be work on this problem.

    It is work if most of its cells earn, or are `explained` by a mistake that fits the first wrong
    column. A slip in or before that column hides a mistake there, so then every mistake is tried.
    One of those can fit by chance, and so a person decides on the parts that follow from the table.
    """
    # The zeros of an impossible state, and β_N = 1, are no evidence of work.
    one = log(ONE, grid.precision.base)
    ones = {place for place in earning if grid.truth[place] == one}
    worked = earning.union(verdict.wrong) - grid.free.keys() - ones

    def is_most(places: set[Place]) -> bool:
        return credit.is_mostly_explained(len(places & worked), len(worked))

    if is_most(earning) or any(is_most(given) for given in explained):
        return verdict
    by_every_mistake = _cells_given_by_each_mistake(grid, algorithm, typed)
    if not any(is_most(given) for _, given in by_every_mistake):
        spared = _in_whole_columns(earning, worked)
        verdict = credit.without_follow_through(verdict, grid.free, spared)
    return replace(verdict, is_work=None)  # it may be an honest mistake that is not known here


def _in_whole_columns(earning: set[Place], worked: set[Place]) -> set[Place]:
    """The cells of each column in which several are worked, and all of those earn.

    Such a column is work, whatever the rest of the table is.
    """
    found: set[Place] = set()
    for time in {n for n, _ in worked}:
        column = {(n, j) for n, j in worked if n == time}
        if len(column) > 1 and column <= earning:
            found |= column
    return found
