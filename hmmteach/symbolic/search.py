"""Taking a claim's index values one at a time, in search of a counterexample."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from hmmteach.symbolic.budget import Budget, TooHard
from hmmteach.symbolic.claims.cases import instances, sampled
from hmmteach.symbolic.claims.solver import implies, smallest
from hmmteach.symbolic.claims.syntax import Claim, Condition, Index, Indices, indices_in, letters_in
from hmmteach.symbolic.counterexamples import Counterexample, counterexample
from hmmteach.symbolic.factors import cancels, combined, normal_form

LONGEST = 12
LARGEST = {3: 6, 4: 4, 5: 2, 6: 1, 7: 1, 8: 1}  # with this many letters, all cases up to here
WORK = 1_000_000  # on the short cases, and as much again on the long ones
WORK_ON_ONE_CASE = 5_000_000


class Findings(NamedTuple):
    counterexample: Counterexample | None = None
    up_to: int | None = None  # the sides are equal while no letter exceeds this
    exhausted: bool = False  # they are equal in every case that there is


def search(claim: Claim, suspect: Indices | None) -> Findings:
    """`suspect` is a case in which the sides' links are already known to differ."""
    letters = letters_in(*claim.sides)
    if suspect or not letters:
        outcome = _examine(claim, suspect or {}, 8, Budget(WORK_ON_ONE_CASE))
        if isinstance(outcome, Counterexample):
            return Findings(outcome)
        if not letters:
            return Findings(exhausted=outcome)
    largest = LARGEST.get(len(letters), LONGEST)
    short, unsettled = instances(claim, largest), list[int]()
    for cases in (short, _long_cases(claim, letters)):
        whole = Budget(WORK)
        for indices in cases:
            # The first case that does not cancel is the likeliest to be false.
            budget = Budget(WORK // 4, whole) if unsettled else Budget(WORK_ON_ONE_CASE)
            outcome = _examine(claim, indices, 4 if len(unsettled) < 3 else 1, budget)
            if isinstance(outcome, Counterexample):
                return Findings(outcome)
            if not outcome:
                unsettled.append(max(indices.values()))
    bounds = (Condition(Index(letter), "<=", Index("", largest)) for letter in letters)
    up_to = min([largest, *(size - 1 for size in unsettled)])
    return Findings(
        up_to=up_to if short and max(short[0].values()) <= up_to else None,
        exhausted=not unsettled and implies(claim.where, *bounds),
    )


def _examine(claim: Claim, indices: Indices, tries: int, budget: Budget) -> Counterexample | bool:
    """A counterexample; or True if the sides are equal for every J and K; or False if unknown."""
    with suppress(TooHard):
        left, right = (normal_form(side, indices, budget) for side in claim.sides)
        if cancels(combined((left, 1), (right, -1))):
            return True
        return counterexample(claim, indices, (left, right), tries, budget) or False
    return False


def _long_cases(claim: Claim, letters: Sequence[str]) -> Iterator[Indices]:
    """Long sequences, and index values next to each number that the claim mentions."""
    least = smallest(claim.where) or {}
    marks = {abs(index.offset) for index in indices_in(*claim.sides)} | {*least.values(), LONGEST}
    marks |= {abs(index.offset) for left, _, right in claim.where for index in (left, right)}
    values = sorted({mark + step for mark in marks for step in (-1, 0, 1, 2)} - {-1})
    spread = sorted(sampled(claim, values, 60), key=lambda case: max(case.values()))
    cases = [least, *(case for case in spread if max(case.values()) >= LARGEST[3])]
    return ({letter: case[letter] for letter in letters} for case in cases)
