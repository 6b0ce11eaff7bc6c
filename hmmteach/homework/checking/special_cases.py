"""Answers that cannot be marked box by box: too few digits, another form, or no sign of work."""

from dataclasses import replace
from decimal import Decimal

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import FEW_BOXES, Entries, values_in
from hmmteach.homework.checking.decimals import ONE, THREE_FIGURES, ZERO
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.other_forms import in_other_form
from hmmteach.homework.checking.verdict import Verdict

TOO_FEW_DIGITS = (
    "This is too far from the true value, but it may be right work that kept too few digits."
)
ALL_THE_SAME = "Every box holds the same number. It is right in some, but that may be by chance."
THE_OLD_TABLE = "This is the table from before the step. Some boxes fit, but that may be by chance."


def special_case(grid: Grid, entries: Entries, verdict: Verdict) -> Verdict | None:
    """The verdict that replaces the usual one if the answer is such a case, and otherwise None."""
    typed = values_in(entries)
    if verdict.wrong and _may_lack_digits(grid, typed, verdict):
        return verdict.unjudged(TOO_FEW_DIGITS)

    if verdict.wrong and verdict.suspects in ((), ("wrong-base",)):
        columns = max(grid.columns_worked)
        other = in_other_form(verdict, entries, grid.truth, grid.precision.base, columns)
        if other is not None:
            return other

    is_short_and_right = verdict.correct and len(entries) <= FEW_BOXES
    if credit.is_filler(entries) and not is_short_and_right:
        verdict = credit.without_follow_through(verdict, grid.free)
        # Work can give one number too: β is all ones where B was left out.
        if verdict.credit:
            return replace(verdict.referred(ALL_THE_SAME), credit=0.0)
        return verdict

    # One step often moves a table so little that a copy of it fits.
    if verdict.credit and _is_the_old_table(grid, typed):
        return replace(verdict.referred(THE_OLD_TABLE), credit=0.0)
    return None


def _is_the_old_table(grid: Grid, typed: Numbers) -> bool:
    """Whether the answer to an update is the table from before it, to three figures."""
    if typed.keys() != grid.old.keys():
        return False
    return all(THREE_FIGURES.plus(typed[p]) == THREE_FIGURES.plus(grid.old[p]) for p in typed)


def _may_lack_digits(grid: Grid, typed: Numbers, verdict: Verdict) -> bool:
    """Whether the wrong numbers may be right work with too few digits, on the way or at the end."""
    if grid.may_lack_the_extra_digit(typed, verdict.wrong):
        return True
    return verdict.may_fit_by_chance and _may_be_coarsely_rounded(grid, typed)


def _may_be_coarsely_rounded(grid: Grid, typed: Numbers) -> bool:
    """Whether every number that misses has too few digits, and is as near as those allow."""
    nonzero = [number for number in typed.values() if number != 0 and number.is_finite()]
    if grid.precision.stated is not None or not nonzero:
        return False
    missed = typed.keys() - grid.right(typed)
    is_table = len(typed) > FEW_BOXES
    errors_may_add_up = _may_be_coarse_throughout(grid, nonzero, len(missed), is_table)

    for place in missed:
        number = typed[place]
        true = grid.truth[place]
        if not (number.is_finite() and true.is_finite() and _is_coarse(grid, number)):
            return False
        unit = _unit_of_rounding(grid, number, true, nonzero)
        # In a table, each number also has the errors of those that it was worked from.
        allowed = unit if is_table else unit / 2
        if errors_may_add_up and number != 0:
            # One digit fewer at every step makes every error ten times as large.
            allowed = max(allowed, 10 * grid.tolerance_at(place, true).width(true))
        if abs(number - true) > allowed:
            return False
    return True


def _may_be_coarse_throughout(
    grid: Grid, nonzero: list[Decimal], missed: int, is_table: bool
) -> bool:
    """Whether the student seems to have kept too few digits at every step, and not just at the end.

    The signs of that are several numbers that miss, or a table of nothing but coarse numbers where
    the true ones are not coarse.
    """
    if len(set(nonzero)) == 1:  # one number throughout is no sign of work
        return False
    if missed > FEW_BOXES:
        return True
    needs_rounding = any(x.is_finite() and not _is_coarse(grid, x) for x in grid.truth.values())
    return is_table and needs_rounding and all(_is_coarse(grid, x) for x in nonzero)


def _is_coarse(grid: Grid, number: Decimal) -> bool:
    """Whether it has fewer than three figures, or as a logarithm, fewer than two decimal places."""
    if grid.precision.base:
        return abs(number) < 1000 and number == round(number, 1)  # `round` fails on a huge one
    return len(number.normalize().as_tuple().digits) < 3


def _unit_of_rounding(
    grid: Grid, number: Decimal, true: Decimal, nonzero: list[Decimal]
) -> Decimal:
    """The unit to which `number` seems to be rounded, or 0 if `true` needed no such rounding.

    `nonzero` holds all the finite numbers of the answer that are not 0.
    """
    # A 0 does not show its decimal places, but the other numbers of the answer do.
    evidence = nonzero if number == 0 else [number]
    unit = min(_unit_of_last_digit(grid, x) for x in evidence)
    units = true / unit
    return ZERO if units == units.to_integral_value() else unit


def _unit_of_last_digit(grid: Grid, number: Decimal) -> Decimal:
    """0.001 for 0.025. It is 0.01 for 0.5, so that this guess is not a rounding of 0.46."""
    coarsest = Decimal("0.1" if grid.precision.base else "0.01")
    return min(ONE.scaleb(int(number.as_tuple().exponent)), coarsest)
