"""Answers that cannot be marked box by box: too few digits, another form, or no sign of work."""

from dataclasses import replace
from decimal import Decimal

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.decimals import ONE, THREE_FIGURES
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.other_forms import in_other_form
from hmmteach.homework.checking.verdict import FEW_BOXES, Entries, Verdict, values_in

TOO_FEW_DIGITS = (
    "This is too far from the true value, but it may be right work that kept too few digits."
)
ALL_THE_SAME = "Every box holds the same number. It is right in some, but that may be by chance."
THE_OLD_TABLE = "This is the table from before the step. Some boxes fit, but that may be by chance."


def special_case(grid: Grid, entries: Entries, verdict: Verdict) -> Verdict | None:
    """The verdict on such an answer, from the one that its boxes and its diagnosis gave."""
    if verdict.wrong and _may_lack_digits(grid, entries, verdict):
        return verdict.unjudged(TOO_FEW_DIGITS)
    if verdict.wrong and verdict.suspects in ((), ("wrong-base",)):
        told = in_other_form(verdict, entries, grid.truth, grid.precision.base, max(grid.columns))
        if told is not None:
            return told
    if credit.is_filler(entries) and not (verdict.correct and len(entries) <= FEW_BOXES):
        verdict = credit.without_follow_through(verdict, grid.free)
        # Work can give one number too: β is all ones where B was left out.
        if verdict.credit:
            return replace(verdict.referred(ALL_THE_SAME), credit=0.0)
        return verdict
    # One step often moves a table so little that a copy of it fits.
    if verdict.credit and _is_the_old_table(grid, values_in(entries)):
        return replace(verdict.referred(THE_OLD_TABLE), credit=0.0)
    return None


def _is_the_old_table(grid: Grid, typed: Numbers) -> bool:
    if typed.keys() != grid.old.keys():
        return False
    return all(THREE_FIGURES.plus(typed[p]) == THREE_FIGURES.plus(grid.old[p]) for p in typed)


def _may_lack_digits(grid: Grid, entries: Entries, verdict: Verdict) -> bool:
    typed = values_in(entries)
    if grid.may_be_rough_work(typed, verdict.wrong):
        return True
    return verdict.may_fit_by_chance and _may_be_coarse_work(grid, typed)


def _may_be_coarse_work(grid: Grid, typed: Numbers) -> bool:
    """Could right work with fewer digits than were asked for give every number that misses?"""
    written = [number for number in typed.values() if number and number.is_finite()]
    if grid.precision.stated is not None or not written:
        return False
    missed = typed.keys() - grid.right(typed)
    is_table = len(typed) > FEW_BOXES
    may_drift = len(missed) > FEW_BOXES or (is_table and _is_rounded_throughout(grid, written))
    may_drift &= len(set(written)) > 1  # one number throughout is no sign of work
    for place in missed:
        number, true = typed[place], grid.truth[place]
        if not (number.is_finite() and true.is_finite() and _is_coarse(grid, number)):
            return False

        # A 0 does not show its decimal places, but the other numbers do.
        unit = min(_last_place(grid, x) for x in ([number] if number else written))
        if (true / unit).to_integral_value() == true / unit:  # so there was nothing to round
            unit = Decimal(0)
        # In a table, each number also has the errors of those that it was worked from.
        reach = unit if is_table else unit / 2
        if may_drift and number:
            tolerance = grid.precision.tolerance(grid.columns[place[0]], true)
            reach = max(reach, 10 * tolerance.width(true))
        if abs(number - true) > reach:
            return False
    return True


def _is_rounded_throughout(grid: Grid, written: list[Decimal]) -> bool:
    """Are all the numbers coarse, though the true ones are not? A few such could be slips."""
    needs_rounding = any(x.is_finite() and not _is_coarse(grid, x) for x in grid.truth.values())
    return needs_rounding and all(_is_coarse(grid, x) for x in written)


def _is_coarse(grid: Grid, number: Decimal) -> bool:
    """Has it fewer than three figures, or as a logarithm, fewer than two decimal places?"""
    if grid.precision.base:
        return abs(number) < 1000 and number == round(number, 1)
    return len(number.normalize().as_tuple().digits) < 3


def _last_place(grid: Grid, number: Decimal) -> Decimal:
    """The unit of its last digit. A guess such as 0.5 is not taken for a rounding of 0.46."""
    coarsest = Decimal("0.1" if grid.precision.base else "0.01")
    return min(ONE.scaleb(int(number.as_tuple().exponent)), coarsest)
