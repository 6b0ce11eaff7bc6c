"""Marking answers that are states: a best path, Viterbi's pointers, and the best states."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from hmmteach.core import best_endings, possible, viterbi_steps
from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import Cell, Place, Rows, choice_entry
from hmmteach.homework.checking.decimals import log
from hmmteach.homework.checking.mistakes import Mistake, MistakenPath, mistakes_in
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.trellis import mistakes_behind, trellis_grid
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import EXACT_TIE, Working
from hmmteach.inputs.numbers import Array

NEARLY_BEST = "Another path is slightly more probable, but rounding can hide so small a difference."


def largest(values: Array) -> list[int]:
    """The index of each of the values that tie for the largest."""
    return np.flatnonzero(values >= max(values) * EXACT_TIE).tolist()


def leaders(
    work: Working, values: Callable[[Working], Array], precision: Precision, columns: int
) -> set[int]:
    """The index of the largest value, and of any that rounding could put level with it."""
    found = set()
    for way in (work, *work.roundings(precision)):
        numbers = [log(value, precision.base) for value in values(way)]
        # Rivals share most of their working, and so most of their errors: half the tolerance.
        bar = precision.interval(max(numbers), columns / 4).low
        found |= {k for k, number in enumerate(numbers) if number >= bar}
    return found


def _terms(way: Working, n: int, j: int) -> Array:
    """δ_{n−1}(i) · a_ij for each i."""
    return np.asarray(way.table("viterbi")[n - 1] * way.model.transition[:, j])


def _pointers(work: Working, n: int, j: int, precision: Precision) -> set[int]:
    best = leaders(work, lambda way: _terms(way, n, j), precision, n + 1)
    own = work.own_table("viterbi")
    if own is None or not own[n, j] or work.is_mistaken:
        return best
    # After a slip in the largest term another one wins, and the student's cell shows which.
    taken = set()
    for i, term in enumerate(_terms(work, n, j) * work.b(n)[j]):
        interval = precision.interval(log(term, precision.base), columns=1)
        if interval.accepts(log(own[n, j], precision.base)):
            taken.add(i)
    return best if taken & best else best | taken


def _endings(work: Working, precision: Precision) -> set[int]:
    def terms(way: Working) -> Array:
        return np.asarray(way.table("viterbi")[-1] * way.model.stopping)

    return leaders(work, terms, precision, len(work.observed)) if terms(work).any() else set()


def is_best(work: Working, x: Sequence[int]) -> bool:
    """Exactly: does it end in a best state, and follow a survivor at every step back?"""
    steps = list(possible(viterbi_steps(work.given, work.observed)))
    follows = (x[n - 1] in steps[n].survivors[x[n]] for n in range(1, len(x)))
    return x[-1] in best_endings(steps[-1]) and all(follows)


def is_nearly_best(work: Working, x: Sequence[int], precision: Precision) -> bool:
    """Is it so nearly as probable as the best path that work by hand cannot tell them apart?"""
    return 0 in leaders(work, lambda way: _beside_the_best(way, x), precision, len(x))


def _beside_the_best(way: Working, x: Sequence[int]) -> Array:
    """The probability of this path, and that of the best."""
    return np.array([way.path_probability(np.array(x)), way.best_probability()])


def _backtracks(work: Working, x: Sequence[int], precision: Precision) -> bool:
    """Does going back through the student's own δ, or along their own ψ, give this path?"""
    moves = range(1, len(x))
    if x[-1] not in _endings(work, precision):
        return False
    psi = work.own_table("pointers")
    if psi is not None and all(psi[n - 1, x[n]] == x[n - 1] for n in moves):
        return True
    return all(x[n - 1] in _pointers(work, n, x[n], precision) for n in moves)


def _ways_of_their_table(work: Working, precision: Precision) -> Iterator[Working]:
    """The right way, and each mistake with which the student may have worked their δ."""
    yield work
    own = work.own_table("viterbi")
    if own is None:
        return
    grid = trellis_grid(work.unaided, "viterbi", precision)
    typed = {p: log(own[p], precision.base) for p in grid.key if own[p] is not None}
    for mistake in mistakes_behind(grid, "viterbi", typed):
        yield work.making(mistake.working)


def mistaken_states(work: Working, mistake: Mistake) -> list[list[int]]:
    """The states that the mistake leads to at each time."""
    return list(map(largest, cast(MistakenPath, work.making(mistake.working)).scores()))


def _explaining(work: Working, x: Sequence[int]) -> Iterator[str]:
    for mistake in mistakes_in(["best-path"], work):
        for way in dict.fromkeys([work.unaided, work]):
            if all(j in tied for j, tied in zip(x, mistaken_states(way, mistake), strict=True)):
                yield mistake.name
                break


def _making_it_best(work: Working, x: Sequence[int], precision: Precision) -> Iterator[str]:
    """Each mistake in Viterbi's numbers after which going back rightly gives this path."""
    for mistake in mistakes_in(["best-probability"], work, usual=True):
        if _backtracks(work.making(mistake.working), x, precision):
            yield mistake.name


def check_best_path(work: Working, path: Sequence[Any], precision: Precision | None) -> Verdict:
    """A path is right or wrong as a whole. With no `precision`, it must be exactly a best one."""
    entries = [choice_entry(typed, work.given.states) for typed in path]
    x = [entry.value for entry in entries]
    cells = {(n, 0): entry.judged(False) for n, entry in enumerate(entries)}
    if None in x:
        for place, cell in cells.items():
            if cell.outcome == "wrong":
                cells[place] = cell._replace(outcome="unjudged")
        return Verdict(cells, 0.0, range(len(x)), ("path",), kind="path")

    right = is_nearly_best(work.unaided, x, precision) if precision else is_best(work, x)
    carried, suspects = False, tuple[str, ...]()
    with suppress(ArithmeticError):  # the student's own numbers may be all zeros
        if precision and work.own and not right:
            ways = _ways_of_their_table(work, precision)
            carried = any(_backtracks(way, x, precision) for way in ways)
        if not (right or carried):
            suspects = tuple(_explaining(work, x))
        if precision and not (right or carried):
            suspects += tuple(_making_it_best(work, x, precision))
    cells = {(n, 0): entry.judged(right, carried) for n, entry in enumerate(entries)}
    share = float(right or carried)
    # Many methods lead to the same few states, so a path only suggests a mistake.
    verdict = Verdict(
        cells, share, range(len(x)), ("path",), suspects, "path", may_fit_by_chance=True
    )
    if right and precision and 0 not in largest(_beside_the_best(work.unaided, x)):
        return replace(verdict, remarks=(NEARLY_BEST,))
    return verdict


def best_states(work: Working, n: int) -> set[int]:
    return leaders(work, lambda way: way.gamma[n], Precision(), len(work.observed))


def check_best_states(work: Working, path: Sequence[Any]) -> Verdict:
    """Posterior decoding, where each time stands alone."""
    entries = [choice_entry(typed, work.given.states) for typed in path]
    x = [entry.value for entry in entries]

    def given_by(way: Working) -> set[int]:
        with suppress(ArithmeticError):
            return {n for n, j in enumerate(x) if j in best_states(way, n)}
        return set()

    right = carried = given_by(work.unaided)
    if len(right) < len(x):
        carried = max(map(given_by, work.carried_ways()), key=len, default=right)
    cells = {(n, 0): entry.judged(n in right, n in carried) for n, entry in enumerate(entries)}
    share = credit.share_earned(cells)
    suspects = []
    if share < 1 and None not in x and is_best(work, x):
        suspects = [mistake.name for mistake in mistakes_in(["best-states"], work)]
    return Verdict(cells, share, range(len(x)), ("state",), tuple(suspects), may_fit_by_chance=True)


def check_pointers(work: Working, rows: Rows, precision: Precision) -> Verdict:
    """ψ_n for n = 1, …, N. Where no path arrives, any pointer will do, or none."""
    states = work.given.states
    entries = {
        (r, j): choice_entry(typed, states)
        for r, row in enumerate(rows)
        for j, typed in enumerate(row)
    }
    unreached = {(r, j): 0 for r, j in entries if work.unaided.table("viterbi")[r + 1, j] == 0}
    if len(unreached) == len(entries):
        unreached = {}
    entries = credit.with_blanks_read(entries, unreached)

    def given_by(way: Working, places: Iterable[Place]) -> set[Place]:
        return {
            (r, j) for r, j in places if entries[r, j].value in _pointers(way, r + 1, j, precision)
        }

    right = given_by(work.unaided, entries.keys() - unreached).union(unreached)
    carried: set[Place] = set()
    if work.own and len(right) < len(entries):
        reached = [(r, j) for r, j in entries.keys() - right if _terms(work, r + 1, j).any()]
        for way in _ways_of_their_table(work, precision):
            carried |= given_by(way, reached)
    cells = {p: entry.judged(p in right, p in carried) for p, entry in entries.items()}
    share = credit.share_earned(cells, unreached)
    worked = [cell for place, cell in cells.items() if place not in unreached]
    return Verdict(cells, share, range(1, len(rows) + 1), states, is_work=_shows_work(worked))


def _shows_work(pointers: Sequence[Cell]) -> bool | None:
    """A guess gets about half of the pointers right, so only nearly all of them are sure work."""
    missed = sum(not cell.earns for cell in pointers)
    is_one_state = len({cell.typed for cell in pointers}) == 1
    if missed == 0 or (missed == 1 and len(pointers) > 4 and not is_one_state):
        return True
    return None if 2 * missed <= len(pointers) else False
