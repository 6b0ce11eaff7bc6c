"""Listing the index values that a claim's conditions allow."""

import itertools
from collections.abc import Iterator

from hmmteach.symbolic.claims.solver import solve
from hmmteach.symbolic.claims.syntax import Claim, Condition, Index, Indices, letters_in


def instances(claim: Claim, largest: int) -> list[Indices]:
    """Every choice of the sides' letters, up to `largest`, that the conditions allow."""
    used, found = letters_in(*claim.sides), list[Indices]([{}])
    for letter in used:
        known = {"", *used[: used.index(letter) + 1]}
        testable = [c for c in claim.where if {c.left.letter, c.right.letter} <= known]
        longer = ({**some, letter: value} for some in found for value in range(largest + 1))
        found = [some for some in longer if all(c.at(some) for c in testable)]
    if used != claim.letters:
        found = [some for some in found if _extends(claim, some)]
    return sorted(found, key=lambda some: (max(some.values(), default=0), sum(some.values())))


def _extends(claim: Claim, some: Indices) -> bool:
    """Can the letters that only the conditions use be given values too?"""
    spare = dict.fromkeys(claim.letters, 10**6)  # as a rule there is one, the upper bound N
    fixed = tuple(Condition(Index(k), "=", Index("", value)) for k, value in some.items())
    easily = all(condition.at({**spare, **some}) for condition in claim.where)
    return easily or solve(claim.where + fixed) is not None


def describe(indices: Indices) -> str:
    return ", ".join(f"{Index(letter)} = {value}" for letter, value in indices.items())


def sampled(claim: Claim, values: list[int], count: int) -> Iterator[Indices]:
    """Up to `count` choices of the letters from these values, spread over all that there are."""
    letters, total = claim.letters, len(values) ** len(claim.letters)
    stride = 1_000_003  # a prime, so the walk meets each choice once
    codes = (step * stride % total for step in range(min(total, 50 * count)))
    choices = (
        {k: values[code // len(values) ** at % len(values)] for at, k in enumerate(letters)}
        for code in codes
    )
    return itertools.islice((c for c in choices if all(w.at(c) for w in claim.where)), count)
