"""Lists of cases to try. A case is one choice of values for a claim's index letters."""

import itertools
from collections.abc import Hashable, Iterable, Sequence

from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.solver import solve
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Index,
    Indices,
    compared_indices,
    fixed_index,
    indices_in,
    letters_in,
)

MAX_CHOICES = 100_000  # of the letters' values, from which `representative_cases` picks

_STRIDE = 1_000_003  # a prime, so that steps of this size meet each choice once


def describe_case(indices: Indices) -> str:
    """A case in words, such as "n = 1, N = 3"."""
    return ", ".join(f"{Index(letter)} = {value}" for letter, value in indices.items())


def all_cases(claim: Claim, values: Sequence[int]) -> list[Indices]:
    """Every allowed way to give the sides' letters some of these values, the smallest first."""
    letters = letters_in(*claim.sides)
    cases: list[Indices] = [{}]
    chosen = set()
    # Letters are added one by one, so that a choice which breaks a condition is dropped early.
    for letter in letters:
        chosen.add(letter)
        testable = [condition for condition in claim.where if condition.letters <= chosen]
        longer = ({**case, letter: value} for case, value in itertools.product(cases, values))
        cases = [case for case in longer if meets(testable, case)]
    if letters != claim.letters:
        cases = [case for case in cases if _can_be_completed(claim, case)]
    return sorted(cases, key=lambda case: (max(case.values(), default=0), sum(case.values())))


def meets(conditions: Iterable[Condition], case: Indices) -> bool:
    """Are all the conditions true in this case?"""
    return all(condition.at(case) for condition in conditions)


def _can_be_completed(claim: Claim, case: Indices) -> bool:
    """Can the letters that only the conditions use be given values too?"""
    # Usually the only such letter is the upper bound N, and any large value will do.
    with_large_values = {**dict.fromkeys(claim.letters, 10**6), **case}
    if meets(claim.where, with_large_values):
        return True
    fixed = [Condition(Index(letter), "=", fixed_index(value)) for letter, value in case.items()]
    return solve((*claim.where, *fixed)) is not None


def sampled_cases(claim: Claim, values: list[int], count: int) -> list[Indices]:
    """Up to `count` allowed cases with these values, spread evenly over all that there are.

    The search stops after 50 tries for each case wanted, since the conditions may allow very few.
    """
    letters = claim.letters
    total = len(values) ** len(letters)
    cases: list[Indices] = []
    for step in range(min(total, 50 * count)):
        # Each digit of this number, in base len(values), picks the value of one letter.
        number = step * _STRIDE % total
        case = {}
        for letter in letters:
            number, digit = divmod(number, len(values))
            case[letter] = values[digit]
        if meets(claim.where, case):
            cases.append(case)
        if len(cases) == count:
            break
    return cases


def representative_cases(claim: Claim) -> list[Indices]:
    """One case for each arrangement of the claim's letters and numbers along the time axis.

    An arrangement is their order and the gaps between them. All gaps from a certain size up count
    as one, because a wider gap only makes a run of variables longer. Raises TooHard if there are
    too many choices to pick from.
    """
    indices = [*indices_in(*claim.sides), *compared_indices(claim.where)]
    # An index is a letter plus an offset, as in n + 1. With no letter, it is the number itself.
    numbers = sorted({0, *(index.offset for index in indices if not index.letter)})
    offsets = [0, *(index.offset for index in indices if index.letter)]
    # Indices that differ by 3 have two times between them, which is a run like any longer one.
    # The spread of the offsets is added, so that this holds whatever the letters' offsets are.
    widest_gap = max(offsets) - min(offsets) + 3

    letter_count = len(letters_in(*claim.sides))
    # The letters lie furthest from a number when they stand in a row, each after the widest gap.
    reach = widest_gap * letter_count
    values: set[int] = set()
    for number in numbers:
        values.update(range(max(0, number - reach), number + reach + 1))
    if len(values) ** letter_count > MAX_CHOICES:
        raise TooHard

    first_cases: dict[Hashable, Indices] = {}
    for case in all_cases(claim, sorted(values)):
        first_cases.setdefault(_arrangement(case, numbers, widest_gap), case)
    return list(first_cases.values())


def _arrangement(case: Indices, numbers: list[int], widest_gap: int) -> Hashable:
    """The order of the letters and numbers in this case, and the gaps between neighbours."""
    points = [(number, "") for number in numbers]
    points += [(time, letter) for letter, time in case.items()]
    times, letters = zip(*sorted(points), strict=True)
    gaps = [min(later - earlier, widest_gap) for earlier, later in itertools.pairwise(times)]
    return letters, tuple(gaps)
