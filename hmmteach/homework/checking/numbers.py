"""Marking a grid of numbers: against the truth, the student's earlier answers, and each mistake.

Each of these sets of boxes holds the one before it:

right       the boxes that agree with the truth
following   those, and the boxes that follow from the student's own earlier answers
earning     those, and the remainders, which are 1 minus the other boxes of a distribution
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import FEW_BOXES, Entries, Place, values_in
from hmmteach.homework.checking.decimals import ZERO
from hmmteach.homework.checking.diagnosis import diagnosed
from hmmteach.homework.checking.follow_through import carried_ways, ways_with_implied_tables
from hmmteach.homework.checking.grids import Grid, Numbers
from hmmteach.homework.checking.mistakes import Mistake
from hmmteach.homework.checking.special_cases import special_case
from hmmteach.homework.checking.verdict import Verdict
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
    """Mark each box, and name any of the `mistakes` that explains the wrong ones."""
    verdict = _marked(grid, entries, mistakes)
    verdict = replace(verdict, is_near=grid.are_near(values_in(entries), verdict.wrong))
    return credit.with_gaps_judged(verdict, grid.free, grid.precision.base)


def _marked(grid: Grid, entries: Entries, mistakes: Sequence[Mistake]) -> Verdict:
    """The verdict on the boxes that are filled in, however few they are."""
    entries = credit.with_blanks_read(entries, grid.free)
    typed = values_in(entries)
    right = grid.right(typed)
    if len(right) == len(typed):
        return _box_by_box(grid, entries, right, earning=right)

    following = _with_follow_through(grid, typed, right)
    earning = following.union(grid.remainders(typed, following))

    impossible = grid.impossible(typed, earning) - right
    if impossible:
        reason = MORE_THAN_ONE if any(typed[place] > 1 for place in impossible) else WRONG_SUM
        return _box_by_box(grid, entries, right, earning - impossible).unjudged(reason)

    if earning != following:  # some boxes earn only as remainders, which they may not really be
        without_remainders = _box_by_box(grid, entries, right, following)
        explained = _explained_by_mistakes(grid, typed, following, mistakes)
        if set(typed) in explained.values():  # a mistake gives every box
            mistaken = diagnosed(without_remainders, grid.work, entries, explained)
            return _mistake_or_remainders(mistaken, earning)
        if earning == set(typed) and grid.has_far_remainder(typed, earning - following):
            return without_remainders.unjudged(FAR_REMAINDER)

    explained = _explained_by_mistakes(grid, typed, earning, mistakes)
    verdict = diagnosed(_box_by_box(grid, entries, right, earning), grid.work, entries, explained)
    special = special_case(grid, entries, verdict)
    if special is not None:
        return special

    verdict = _with_work_judged(grid, typed, verdict, earning, explained.values())
    if _is_in_proportion(grid, typed, verdict):  # no box shows what the last step alone costs
        return verdict.referred(IN_PROPORTION)
    return grid.without_free_zeros(verdict)


def _box_by_box(grid: Grid, entries: Entries, right: set[Place], earning: set[Place]) -> Verdict:
    """The plain verdict, in which each box has its own outcome and no mistake is named."""
    cells = {p: entry.judged(p in right, carried=p in earning) for p, entry in entries.items()}
    return Verdict(cells, credit.share_earned(cells, grid.free), kind="numbers", rule=grid.rule)


def _mistake_or_remainders(mistaken: Verdict, earning: set[Place]) -> Verdict:
    """The verdict where a mistake gives every box, and yet some boxes may be remainders.

    The mistake stands if it is sure, and remainders do not explain every wrong box. Otherwise a
    person decides.
    """
    is_wrong_anyway = not earning.issuperset(mistaken.wrong)
    if is_wrong_anyway and not mistaken.may_fit_by_chance:
        return mistaken
    return replace(mistaken.referred(BY_EITHER_WAY), may_fit_by_chance=True)


def _with_follow_through(grid: Grid, typed: Numbers, right: set[Place]) -> set[Place]:
    """The boxes that are right, or follow from the student's own numbers by the best one method."""
    ways = carried_ways(grid.work)
    if grid.is_smoothed:
        ways = itertools.chain(ways, ways_with_implied_tables(grid.work))
    best = right
    for way in ways:
        if len(best) == len(typed):
            break
        following = right | grid.given_by(way, typed)
        if len(following) > len(best):
            best = following
    return best


def _explained_by_mistakes(
    grid: Grid, typed: Numbers, earning: set[Place], mistakes: Sequence[Mistake]
) -> dict[str, set[Place]]:
    """The mistakes that explain the answer, each with the boxes that it gives.

    Such a mistake gives the first wrong box, most of the wrong boxes, most of the worked boxes, and
    more boxes than the right method does.
    """
    wrong = typed.keys() - earning
    if not wrong or not any(typed.values()):  # zeros show nothing of how they were reached
        return {}
    if grid.precision.is_probability:  # or every small number would fit every small result
        grid = replace(grid, precision=replace(grid.precision, least=ZERO))
    worked = typed.keys() - grid.free.keys()

    first_wrong = min(wrong)
    found: dict[str, set[Place]] = {}
    for way in grid.work.unaided_and_own():
        for mistake in mistakes:
            given = grid.given_by(way.making(mistake.working), typed)
            best_so_far = found.get(mistake.name, earning)
            explains_most = _holds_most_of(given, wrong) and _holds_most_of(given, worked)
            if first_wrong in given and explains_most and len(given) > len(best_so_far):
                found[mistake.name] = given
    return found


def _holds_most_of(places: set[Place], others: set[Place]) -> bool:
    return 2 * len(places & others) > len(others)


def _with_work_judged(
    grid: Grid,
    typed: Numbers,
    verdict: Verdict,
    earning: set[Place],
    explained: Iterable[set[Place]],
) -> Verdict:
    """The verdict, with no follow-through unless the answer is surely work on this problem.

    It is work if most of its boxes earn, or are among those that one mistake has `explained`.
    """
    worked = typed.keys() - grid.free.keys()
    is_short = len(worked) <= FEW_BOXES
    # A guess in one or two boxes often fits one of the many mistakes, so that shows no work.
    explanations = [earning] if is_short else [earning, *explained]
    most_explained = max(len(places & worked) for places in explanations)
    if credit.is_mostly_explained(most_explained, len(worked)):
        return verdict

    verdict = credit.without_follow_through(verdict, grid.free)
    # One or two boxes show no working, so a slip in them looks just like a guess.
    is_slip = any(credit.is_slip_of_the_pen(typed[place], grid.truth[place]) for place in worked)
    has_written_a_trellis = any(name in SWEEPS for name, _ in grid.work.own)
    if is_short and (is_slip or has_written_a_trellis):
        return replace(verdict, is_work=True)
    return replace(verdict, is_work=None)  # it may be an honest mistake that is not known here


def _is_in_proportion(grid: Grid, typed: Numbers, verdict: Verdict) -> bool:
    """Whether the answer would be right, or would follow, if each distribution were normalised."""
    if len(verdict.wrong) < 2 and not verdict.suspects:
        return False  # dividing would hide a small slip in one box
    divided = dict(typed)
    for group in grid.distributions:
        if not all(place in typed and 0 <= typed[place] < 10**6 for place in group):
            return False  # a box is empty, or holds nothing that could be a weight
        total = sum(typed[place] for place in group)
        if total != 0 and abs(total - 1) > _ROUNDING_OF_A_SUM:
            divided |= {place: typed[place] / total for place in group}
    if divided == typed:
        return False
    following = _with_follow_through(grid, divided, grid.right(divided))
    earning = following.union(grid.remainders(divided, following))
    return earning.issuperset(typed.keys() - grid.free.keys())
