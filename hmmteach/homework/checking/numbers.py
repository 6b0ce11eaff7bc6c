"""Marking a grid of numbers: against the truth, the student's earlier answers, and each mistake."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.decimals import ZERO
from hmmteach.homework.checking.diagnosis import diagnosed
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.mistakes import Mistake
from hmmteach.homework.checking.special_cases import special_case
from hmmteach.homework.checking.verdict import FEW_BOXES, Entries, Place, Verdict, values_in
from hmmteach.notation import SWEEPS

_ROUNDING_OF_A_SUM = Decimal("0.01")
IN_PROPORTION = "These numbers are in the right proportions, but they do not sum to 1."
BY_EITHER_WAY = (
    "One box may have been found as 1 minus the others. But a usual mistake gives these numbers "
    "too."
)
FAR_REMAINDER = (
    "A small probability is far from its true value. It may have been found as 1 minus the others, "
    "which loses its figures, or it may come from a slip."
)
MORE_THAN_ONE = "This follows from the other answers. But a probability in it is more than 1."
WRONG_SUM = "This follows from the other answers. But its probabilities do not sum to 1."


def check_numbers(grid: Grid, entries: Entries, mistakes: Sequence[Mistake]) -> Verdict:
    """Mark each box, and name any mistake that explains the wrong ones."""
    entries = credit.with_blanks_read(entries, grid.free)
    typed = values_in(entries)
    right = grid.right(typed)
    if len(right) == len(typed):
        return _by_boxes(grid, entries, right, right)

    following = _with_follow_through(grid, typed, right)
    earning = following.union(grid.remainders(typed, following))
    if impossible := grid.impossible(typed, earning) - right:
        reason = MORE_THAN_ONE if any(typed[place] > 1 for place in impossible) else WRONG_SUM
        return _by_boxes(grid, entries, right, earning - impossible).unjudged(reason)
    if earning != following:
        strictly = _by_boxes(grid, entries, right, following)
        explained = _explained_by_mistakes(grid, typed, following, mistakes)
        if set(typed) in explained.values():
            return _by_either_way(diagnosed(strictly, grid.work, entries, explained), earning)
        if earning == set(typed) and grid.has_far_remainder(typed, earning - following):
            return strictly.unjudged(FAR_REMAINDER)

    explained = _explained_by_mistakes(grid, typed, earning, mistakes)
    verdict = diagnosed(_by_boxes(grid, entries, right, earning), grid.work, entries, explained)
    if (special := special_case(grid, entries, verdict)) is not None:
        return special

    verdict = _with_work_judged(grid, typed, verdict, earning, explained.values())
    if _is_in_proportion(grid, typed, verdict):  # no box shows what the last step alone costs
        return verdict.referred(IN_PROPORTION)
    return credit.without_free_zeros(verdict, grid.truth, grid.free, grid.precision.base)


def _by_boxes(grid: Grid, entries: Entries, right: set[Place], earning: set[Place]) -> Verdict:
    cells = {p: entry.judged(p in right, p in earning) for p, entry in entries.items()}
    return Verdict(cells, credit.share_earned(cells, grid.free), kind="numbers", rule=grid.rule)


def _by_either_way(mistaken: Verdict, with_remainders: set[Place]) -> Verdict:
    """The verdict where a mistake gives every box, and yet some may be 1 minus the others."""
    is_wrong_anyway = not with_remainders.issuperset(mistaken.wrong)
    if is_wrong_anyway and not mistaken.may_fit_by_chance:
        return mistaken
    return replace(mistaken.referred(BY_EITHER_WAY), may_fit_by_chance=True)


def _with_follow_through(grid: Grid, typed: Numbers, right: set[Place]) -> set[Place]:
    """The boxes that are right, or follow from the student's own numbers by any one method."""
    earning, ways = right, grid.work.carried_ways()
    if grid.is_smoothed:
        ways = itertools.chain(ways, grid.work.with_implied_tables())
    for way in ways:
        if len(earning) == len(typed):
            break
        earning = max(earning, right | grid.given_by(way, typed), key=len)
    return earning


def _explained_by_mistakes(
    grid: Grid, typed: Numbers, earning: set[Place], mistakes: Sequence[Mistake]
) -> dict[str, set[Place]]:
    """Each mistake that explains the first wrong box, and more boxes than the right method."""
    wrong = typed.keys() - earning
    if not wrong or not any(typed.values()):  # zeros show nothing of how they were reached
        return {}
    if grid.precision.is_probability:  # or every small number would fit every small result
        grid = replace(grid, precision=replace(grid.precision, least=ZERO))
    found: dict[str, set[Place]] = {}
    worked = typed.keys() - grid.free.keys()
    for way in dict.fromkeys([grid.work.unaided, grid.work]):
        for mistake in mistakes:
            places = grid.given_by(way.making(mistake.working), typed)
            is_better = len(places) > max(len(earning), len(found.get(mistake.name, ())))
            explains_most = all(2 * len(places & boxes) > len(boxes) for boxes in (wrong, worked))
            if min(wrong) in places and is_better and explains_most:
                found[mistake.name] = places
    return found


def _with_work_judged(
    grid: Grid,
    typed: Numbers,
    verdict: Verdict,
    earning: set[Place],
    explained: Iterable[set[Place]],
) -> Verdict:
    """The verdict, with no follow-through unless the answer is surely work on this problem."""
    worked = typed.keys() - grid.free.keys()
    is_short = len(worked) <= FEW_BOXES
    # A guess in one or two boxes often fits one of the many mistakes, so that shows no work.
    accounts = [earning] if is_short else [earning, *explained]
    if credit.is_mostly_explained(max(len(places & worked) for places in accounts), len(worked)):
        return verdict

    verdict = credit.without_follow_through(verdict, grid.free)
    # One or two boxes show no working, so a slip in them looks just like a guess.
    is_slip = any(credit.is_slip_of_the_pen(typed[place], grid.truth[place]) for place in worked)
    has_a_table = any(name in SWEEPS for name, _ in grid.work.own)
    if is_short and (is_slip or has_a_table):
        return replace(verdict, is_work=True)
    return replace(verdict, is_work=None)  # it may be an honest mistake that is not known here


def _is_in_proportion(grid: Grid, typed: Numbers, verdict: Verdict) -> bool:
    """Would the answer be right, or follow, if each distribution were divided by its sum?"""
    if len(verdict.wrong) < 2 and not verdict.suspects:
        return False  # dividing would hide a small slip in one box
    divided = dict(typed)
    for group in grid.distributions:
        if not all(place in typed and 0 <= typed[place] < 10**6 for place in group):
            return False
        total = sum(typed[place] for place in group)
        if total and abs(total - 1) > _ROUNDING_OF_A_SUM:
            divided |= {place: typed[place] / total for place in group}
    if divided == typed:
        return False
    earning = _with_follow_through(grid, divided, grid.right(divided))
    return earning.union(grid.remainders(divided, earning)) >= typed.keys() - grid.free.keys()
