"""Questions about the whole numbers that meet a claim's conditions.

Most go to the solver z3. They are written in its language, SMT-LIB, in which an operator comes
before its arguments: n + 1 <= N is `(<= (+ n 1) N)`.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import inf
from threading import Lock
from typing import NamedTuple

from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.syntax import (
    Condition,
    Conditions,
    Index,
    Indices,
    compared_indices,
    fixed_index,
)

Z3_STEPS = 20_000_000  # z3 counts its own steps, so a verdict does not depend on the machine

_Z3_LOCK = Lock()  # z3 is not thread-safe, and widgets may call from a thread of their own


def smt_number(value: int) -> str:
    """A whole number in SMT-LIB, which has no negative literals."""
    return str(value) if value >= 0 else f"(- {-value})"


def smt_index(index: Index) -> str:
    """An index in SMT-LIB."""
    return f"(+ {index.letter or 0} {smt_number(index.offset)})"


def smt_condition(condition: Condition) -> str:
    """A condition in SMT-LIB."""
    operator = "distinct" if condition.relation == "!=" else condition.relation
    return f"({operator} {smt_index(condition.left)} {smt_index(condition.right)})"


def smt_all(formulas: Iterable[str]) -> str:
    """The SMT-LIB formula that all of these are true."""
    return f"(and true {' '.join(formulas)})"


def smt_any(formulas: Iterable[str]) -> str:
    """The SMT-LIB formula that at least one of these is true."""
    return f"(or false {' '.join(formulas)})"


def assert_not_all(conditions: Iterable[Condition]) -> str:
    """A script which demands that at least one of these conditions fails."""
    return f"(assert (not {smt_all(map(smt_condition, conditions))}))"


def _letters_of(conditions: Iterable[Condition]) -> list[str]:
    return sorted({index.letter for index in compared_indices(conditions) if index.letter})


@lru_cache(maxsize=1024)
def solve(conditions: Conditions, script: str = "") -> Indices | None:
    """Values of the letters that meet the conditions and an SMT-LIB script. None if none do."""
    letters = _letters_of(conditions)
    if not letters and not script:  # so that a claim without letters never loads z3
        return {} if all(condition.at({}) for condition in conditions) else None
    declarations = "".join(f"(declare-const {letter} Int)" for letter in letters)
    assertion = f"(assert {smt_all(map(smt_condition, conditions))})"
    with _Z3_LOCK:
        return _ask_z3(declarations + assertion + script, letters)


def _ask_z3(script: str, letters: Sequence[str]) -> Indices | None:
    """The letters' values in a solution of the script. Raises TooHard if z3 gives up."""
    import z3

    solver = z3.SolverFor("LIA") if "forall" in script else z3.SimpleSolver()
    solver.set(rlimit=Z3_STEPS)
    solver.from_string(script)
    answer = solver.check()
    if answer == z3.unknown:
        raise TooHard
    if answer == z3.unsat:
        return None
    solution = solver.model()
    return {
        letter: solution.eval(z3.Int(letter), model_completion=True).as_long() for letter in letters
    }


def smallest_solution(conditions: Conditions, script: str = "") -> Indices | None:
    """Like `solve`, with the largest letter as small as it can be. It is found by bisection."""
    best = solve(conditions, script)
    low = 0
    while best and low < max(best.values()):
        middle = (low + max(best.values())) // 2
        caps = tuple(Condition(Index(letter), "<=", fixed_index(middle)) for letter in best)
        if smaller := solve(conditions + caps, script):
            best = smaller
        else:
            low = middle + 1
    return best


def covers(wider: Conditions, narrower: Conditions) -> bool:
    """Does every case of `narrower` meet `wider`, given suitable values for any further letters?"""
    further = [letter for letter in _letters_of(wider) if letter not in _letters_of(narrower)]
    if not further:
        return implies(narrower, *wider)
    declarations = "".join(f"({letter} Int)" for letter in further)
    never_met = f"(assert (forall ({declarations}) (not {smt_all(map(smt_condition, wider))})))"
    return solve(narrower, never_met) is None


def implies(conditions: Conditions, *consequences: Condition) -> bool:
    """Do the consequences hold wherever the conditions do?

    This is the commonest question, and z3 takes a millisecond for each. So z3 is asked only if
    there is a ≠. All other conditions limit the difference of two letters, which is easier.
    """
    if any(condition.relation == "!=" for condition in (*conditions, *consequences)):
        return solve(conditions, assert_not_all(consequences)) is None
    largest = _largest_differences(conditions)
    if any(a == b and limit < 0 for (a, b), limit in largest.items()):
        return True  # a − a < 0, so no case meets the conditions
    for a, b, limit in _difference_limits(consequences):
        known_limit = largest.get((a, b), 0 if a == b else inf)
        if known_limit > limit:
            return False
    return True


class _DifferenceLimit(NamedTuple):
    """a − b ≤ limit, for two letters a and b. The empty letter stands for 0."""

    a: str
    b: str
    limit: int


def _difference_limits(conditions: Iterable[Condition]) -> Iterator[_DifferenceLimit]:
    """The conditions as limits on differences: n < N gives n − N ≤ −1, and an = gives two."""
    for left, relation, right in conditions:
        least_gap = 1 if relation in ("<", ">") else 0
        if relation in ("<", "<=", "="):
            yield _DifferenceLimit(
                left.letter, right.letter, right.offset - left.offset - least_gap
            )
        if relation in (">", ">=", "="):
            yield _DifferenceLimit(
                right.letter, left.letter, left.offset - right.offset - least_gap
            )


@lru_cache(maxsize=1024)
def _largest_differences(conditions: Conditions) -> dict[tuple[str, str], float]:
    """The most that a − b can be, for each two letters, by Floyd and Warshall's algorithm."""
    largest: dict[tuple[str, str], float] = {}
    for a, b, limit in _difference_limits(conditions):
        largest[a, b] = min(limit, largest.get((a, b), inf))
    for via, a, b in itertools.product(["", *_letters_of(conditions)], repeat=3):
        if (a, via) in largest and (via, b) in largest:
            largest[a, b] = min(largest[a, via] + largest[via, b], largest.get((a, b), inf))
    return largest
