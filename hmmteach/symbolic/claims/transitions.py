"""Finding the time of an a_ij, which has none of its own.

In Σ_i α_n(i) a_ij, the α puts state i at time n. So a_ij means P(X_{n+1} = j | X_n = i).
"""

from dataclasses import replace
from typing import TypeAlias

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    Expression,
    Index,
    Probability,
    Sum,
    VariableRun,
    children,
    own_runs,
    walk,
    with_children,
)

UNKNOWN_TIME = Index("?")  # the time of an a_ij, until the rest of its line tells it

StateTimes: TypeAlias = dict[str, Index]  # {"i": n}, if X_n = i


def with_transition_times(
    sides: tuple[Expression, ...], before: tuple[Expression, ...]
) -> tuple[Expression, ...]:
    """The sides, with a time for each a_ij. It comes from them, or else from the side `before`."""
    if not any(map(_lacks_time, walk(*sides))):
        return sides
    known = _state_times(*before) | _state_times(*sides)
    return tuple(_with_times(side, known) for side in sides)


def _lacks_time(node: Expression) -> bool:
    return isinstance(node, Probability) and any(run.first == UNKNOWN_TIME for run in node.given)


def _state_times(*nodes: Expression) -> StateTimes:
    """The time of each state that has a letter. A letter that is summed over is left out."""
    times: StateTimes = {}
    for node in nodes:
        if isinstance(node, Probability) and not _lacks_time(node):
            states = [run for run in own_runs(node) if run.kind == "X" and run.value]
            times |= {run.value: run.first for run in states}
        elif isinstance(node, Sum):
            times |= _without_summed_letters(_state_times(node.body), node)
        else:
            times |= _state_times(*children(node))
    return times


def _without_summed_letters(times: StateTimes, node: Sum) -> StateTimes:
    """The j of a Σ_j has nothing to do with a j outside that sum."""
    summed = {run.value for run in node.over}
    return {letter: time for letter, time in times.items() if letter not in summed}


def _with_times(node: Expression, known: StateTimes) -> Expression:
    """The expression with a time for each a_ij. The nearest mention of a letter decides."""
    if isinstance(node, Probability):
        return _transition_with_time(node, known) if _lacks_time(node) else node
    if isinstance(node, Sum):
        return _sum_with_times(node, known)
    known = known | _state_times(node)
    return with_children(node, lambda child: _with_times(child, known))


def _sum_with_times(node: Sum, known: StateTimes) -> Sum:
    """The sum with times in its body. In Σ_j a_ij, the summed variable needs its time too."""
    known = _without_summed_letters(known, node) | _state_times(node.body)
    body = _with_times(node.body, known)
    times = _state_times(body)
    over = []
    for run in node.over:
        if run.first.letter == UNKNOWN_TIME.letter:
            run = replace(run, first=times[run.value], last=times[run.value])
        over.append(run)
    return Sum(tuple(over), body)


def _transition_with_time(node: Probability, known: StateTimes) -> Probability:
    """One a_ij, placed at the known time of state i, or one step before that of state j."""
    i, j = node.given[0].value, node.of[0].value
    name = f"The transition from {i} to {j}"
    if i not in known and j not in known:
        raise InputError(
            f"{name} has no time. Give one of its states a time in the same line, "
            f"as in {spelling().kinds['X']}_{spelling().time} = {i}."
        )
    now = known[i] if i in known else known[j].plus(-1)
    then = now.plus(1)
    if i == j or (j in known and known[j] != then):
        raise InputError(
            f"{name} takes one step forward in time, but here {i} is the state at time {now} "
            f"and {j} is the state at time {known[j]}."
        )
    return replace(
        node, of=(VariableRun("X", then, then, j),), given=(VariableRun("X", now, now, i),)
    )
