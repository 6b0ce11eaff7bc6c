"""Answers that cannot be marked box by box: too few digits, another form, or one number in all."""

from dataclasses import replace

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.other_forms import in_other_form
from hmmteach.homework.checking.verdict import FEW_BOXES, Entries, Verdict, values_in

TOO_FEW_DIGITS = (
    "This is too far from the true value, but it may be right work that kept too few digits. "
    "Rounding errors add up in this question."
)
ALL_THE_SAME = "Every box holds the same number. It is right in some, but that may be by chance."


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
    return None


def _may_lack_digits(grid: Grid, entries: Entries, verdict: Verdict) -> bool:
    typed = values_in(entries)
    if grid.may_be_rough_work(typed, verdict.wrong):
        return True
    return verdict.may_fit_by_chance and grid.may_be_coarse_work(typed)
