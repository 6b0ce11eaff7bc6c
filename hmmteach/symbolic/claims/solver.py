"""Questions about whole numbers, written in SMT-LIB and put to the z3 solver."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from threading import Lock

from hmmteach.symbolic.budget import TooHard
from hmmteach.symbolic.claims.syntax import Condition, Conditions, Index, Indices

EFFORT = 20_000_000  # in z3's own steps, so that a verdict does not depend on the machine's speed

_ONE_AT_A_TIME = Lock()  # z3 is not thread-safe, and widgets may call from a thread of their own


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def term(index: Index) -> str:
    return f"(+ {index.letter or 0} {number(index.offset)})"


def formula(condition: Condition) -> str:
    left, relation, right = condition
    return f"({'distinct' if relation == '!=' else relation} {term(left)} {term(right)})"


def both(formulas: Iterable[str]) -> str:
    return f"(and true {' '.join(formulas)})"


def either(formulas: Iterable[str]) -> str:
    return f"(or false {' '.join(formulas)})"


def letters_of(conditions: Iterable[Condition]) -> list[str]:
    return sorted({i.letter for left, _, right in conditions for i in (left, right)} - {""})


@lru_cache(maxsize=1024)
def solve(conditions: Conditions, script: str = "") -> Indices | None:
    """Values for the conditions' letters that also meet the script's assertions, if any do."""
    letters = letters_of(conditions)
    if not letters and not script:
        return {} if all(condition.at({}) for condition in conditions) else None
    declarations = "".join(f"(declare-const {letter} Int)" for letter in letters)
    with _ONE_AT_A_TIME:
        return _ask(f"{declarations}(assert {both(map(formula, conditions))}){script}", letters)


def _ask(script: str, letters: Sequence[str]) -> Indices | None:
    import z3

    solver = z3.SimpleSolver()
    solver.set(rlimit=EFFORT)
    solver.from_string(script)
    if (answer := solver.check()) == z3.unknown:
        raise TooHard
    if answer == z3.unsat:
        return None
    model = solver.model()
    return {letter: model.eval(z3.Int(letter), True).as_long() for letter in letters}


def implies(conditions: Conditions, *consequences: Condition) -> bool:
    if all(left.letter == right.letter for left, _, right in consequences):
        return all(c.at({c.left.letter: 0}) for c in consequences) or solve(conditions) is None
    return solve(conditions, f"(assert (not {both(map(formula, consequences))}))") is None


def smallest(conditions: Conditions, script: str = "") -> Indices | None:
    """Like `solve`, with the largest letter as small as it can be."""
    best, low = solve(conditions, script), 0
    while best and low < (high := max(best.values())):
        middle = (low + high) // 2
        capped = tuple(Condition(Index(letter), "<=", Index("", middle)) for letter in best)
        if found := solve(conditions + capped, script):
            best = found
        else:
            low = middle + 1
    return best
