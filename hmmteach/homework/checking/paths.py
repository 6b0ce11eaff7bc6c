"""Marking answers that are states: a best path, Viterbi's pointers, and the best states.

A path x is a list of indices of emitting states. If the model has silent states, x stands for its
best route through them. A pointer is an index into `pointer_choices`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from hmmteach.core import HMM, best_endings, closing_terms, possible, viterbi_steps
from hmmteach.core.routes import completed, emitting_path, stored_route_probability
from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import Cell, Entries, Entry, Place, TypedRows, choice_entry
from hmmteach.homework.checking.decimals import log
from hmmteach.homework.checking.follow_through import carried_ways
from hmmteach.homework.checking.mistakes import Mistake, MistakenPath, mistakes_in
from hmmteach.homework.checking.silent_steps import STOP
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.trellis import mistakes_behind, trellis_grid
from hmmteach.homework.checking.verdict import Suspects, Verdict
from hmmteach.homework.checking.working import EXACT_TIE, Working
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array

_THE_PATH = 0  # its index in what `_path_and_best_probability` returns
NEARLY_BEST = "Another path is slightly more probable, but rounding can hide so small a difference."
WRONG_ROUTE = (
    "The states that emit are those of a best path, but this is not its best route through the "
    "silent states."
)


def largest(values: Array) -> list[int]:
    """The index of each of the values that tie for the largest."""
    return np.flatnonzero(values >= max(values) * EXACT_TIE).tolist()


def nearly_largest(
    work: Working, values: Callable[[Working], Array], precision: Precision, columns: int
) -> set[int]:
    """The index of the largest value, and of any that rounding could put level with it.

    `values` finds the rival numbers by any way of working, in so many `columns` of working.
    """
    found = set()
    for way in (work, *work.roundings(precision)):
        numbers = [log(value, precision.base) for value in values(way)]
        # Rivals share most of their working, and so most of their errors. They get half of the
        # tolerance, which is that of a quarter of the columns.
        lowest = precision.interval(max(numbers), columns / 4).low
        found |= {k for k, number in enumerate(numbers) if number >= lowest}
    return found


# Viterbi's pointers


def pointer_choices(model: HMM) -> tuple[Label, ...]:
    """What a pointer may name: the states that emit, and then the silent ones that have cells."""
    return (*model.states, *model.chain.labels(model.chain.between))


def check_pointers(work: Working, rows: TypedRows, precision: Precision) -> Verdict:
    """Mark ψ_n(j), which is in row n − 1. Where no path arrives, any pointer will do, or none."""
    states = work.given.states
    entries: Entries = {}
    for r, row in enumerate(rows):
        for j, typed in enumerate(row):
            entries[r, j] = choice_entry(typed, pointer_choices(work.given))
    is_unreached = unreached_pointers(work)
    unreached = {place for place in entries if is_unreached[place]}
    entries = credit.with_blanks_read(entries, dict.fromkeys(unreached, 0))  # any state would do

    def given_by(way: Working, places: Iterable[Place]) -> set[Place]:
        return {
            (r, j) for r, j in places if entries[r, j].value in _pointers(way, r + 1, j, precision)
        }

    right = unreached | given_by(work.unaided, entries.keys() - unreached)
    carried: set[Place] = set()
    if work.own and len(right) < len(entries):
        # Where the student's own terms are all 0, any pointer would follow, so none is carried.
        reached = [(r, j) for r, j in entries.keys() - right if _terms(work, r + 1, j).any()]
        for way in _ways_to_their_table(work, precision):
            carried |= given_by(way, reached)

    cells = {p: entry.judged(p in right, p in carried) for p, entry in entries.items()}
    share = credit.share_earned(cells, free=unreached)
    worked = [cell for place, cell in cells.items() if place not in unreached]
    return Verdict(cells, share, range(1, len(rows) + 1), states, is_work=_shows_work(worked))


def unreached_pointers(work: Working) -> Array:
    """For ψ as [n − 1, j], whether each box may stay empty because no path reaches its cell."""
    is_unreached = np.asarray(work.unaided.table("viterbi")[1:] == 0)
    if is_unreached.all():  # or a blank answer would earn full marks
        return np.zeros_like(is_unreached)
    return is_unreached


def _terms(way: Working, n: int, j: int) -> Array:
    """δ_{n−1}(i) · a_ij for each i."""
    return np.asarray(way.table("viterbi")[n - 1] * way.for_viterbi.model.transition[:, j])


def _pointers(work: Working, n: int, j: int, precision: Precision) -> set[int]:
    """The states that are accepted as ψ_n(j).

    Where the best route comes through silent states, those are the last of them, and the emitting
    state before them.
    """
    if work.is_mistaken or not work.given.chain.between:
        return _winners(work, n, j, _terms, precision)
    just_before: set[int] = set()
    if _single_terms(work, n, j).any():
        just_before = _winners(work, n, j, _single_terms, precision)
    if work.uses_own_silent_cells("viterbi"):
        return just_before | _back_to_emitting_states(work, n, just_before, precision)
    silent = {k for k in just_before if k >= work.given.J}
    return silent | _winners(work, n, j, _terms, precision)


def _single_terms(way: Working, seen: int, target: int) -> Array:
    """Each cell of δ after so many symbols, silent ones too, times its one move to the target."""
    return way.silent_steps("viterbi").terms(way.whole_column("viterbi", seen), target)


def _best_single_terms(work: Working, seen: int, target: int, precision: Precision) -> set[int]:
    """The cells that give the largest of those terms, or none if all the terms are 0."""
    if not _single_terms(work, seen, target).any():
        return set()
    return nearly_largest(work, lambda way: _single_terms(way, seen, target), precision, seen)


def _back_to_emitting_states(
    work: Working, seen: int, cells: set[int], precision: Precision
) -> set[int]:
    """The emitting states that these cells of one column lead back to, by their largest terms."""
    reached = set(cells)
    to_follow = list(cells)
    while to_follow:
        cell = to_follow.pop()
        if cell >= work.given.J:  # it is silent
            new = _best_single_terms(work, seen, cell, precision) - reached
            reached |= new
            to_follow += new
    return {cell for cell in reached if cell < work.given.J}


def _winners(
    work: Working,
    n: int,
    j: int,
    terms: Callable[[Working, int, int], Array],
    precision: Precision,
) -> set[int]:
    """The index of each of the `terms` of δ_n(j) that may be taken for its largest."""
    best = nearly_largest(work, lambda way: terms(way, n, j), precision, columns=n + 1)
    own_delta = work.own_table("viterbi")
    if own_delta is None or not own_delta[n, j] or work.is_mistaken:
        return best
    # After a slip in the largest term another one wins, and the student's cell shows which.
    own_cell = log(own_delta[n, j], precision.base)
    in_own_cell = set()  # each state i whose term gives the student's δ_n(j)
    for i, term in enumerate(terms(work, n, j) * work.b(n)[j]):
        if precision.interval(log(term, precision.base), columns=1).accepts(own_cell):
            in_own_cell.add(i)
    return best if in_own_cell & best else best | in_own_cell


def _ways_to_their_table(work: Working, precision: Precision) -> Iterator[Working]:
    """The right way, and each mistake with which the student may have worked their δ."""
    yield from work.with_and_without_silent_cells("viterbi")
    own_delta = work.own_table("viterbi")
    if own_delta is None:
        return
    grid = trellis_grid(work.unaided, "viterbi", precision)
    typed = {p: log(own_delta[p], precision.base) for p in grid.key if own_delta[p] is not None}
    for mistake in mistakes_behind(grid, "viterbi", typed):
        yield work.making(mistake.working)


def _shows_work(pointers: Sequence[Cell]) -> bool | None:
    """Whether the pointers are work and not a guess, or None if only a person can tell.

    A guess gets about half of them right, so only nearly all of them are sure work.
    """
    missed = len([cell for cell in pointers if not cell.earns])
    is_one_state = len({cell.typed for cell in pointers}) == 1
    if missed == 0 or (missed == 1 and len(pointers) > 4 and not is_one_state):
        return True
    if 2 * missed <= len(pointers):
        return None
    return False


# The best path


def check_best_path(work: Working, path: Sequence[Any], precision: Precision | None) -> Verdict:
    """Mark a path, which is right or wrong as a whole. With no `precision`, no near tie counts."""
    entries = [choice_entry(typed, work.given.states) for typed in path]
    x = [entry.value for entry in entries]
    if None in x:  # some state is blank or cannot be read, so the others cannot be judged
        verdict = _verdict_on_path(entries, right=False)
        return replace(verdict, cells=verdict.cells_with("unjudged", verdict.wrong))

    right = is_nearly_best(work.unaided, x, precision) if precision else is_best(work, x)
    if right:
        verdict = _verdict_on_path(entries, right=True)
        if precision and _THE_PATH not in largest(_path_and_best_probability(work.unaided, x)):
            verdict = replace(verdict, remarks=(NEARLY_BEST,))
    else:
        verdict = _verdict_on_other_path(work, entries, precision)
    # Many methods lead to the same few states, so a path only suggests a mistake.
    return replace(verdict, may_fit_by_chance=True)


def check_best_route(work: Working, route: Sequence[int]) -> Verdict:
    """Mark a path that names silent states too, by their indices in `chain.states`.

    It must be exactly a best one, but it may leave out the begin and the end state.
    """
    model = work.given
    b = model.b(work.observed)
    probability = stored_route_probability(model, b, completed(model.chain, route))
    x = emitting_path(model.chain, route)
    verdict = check_best_path(work, [model.states[j] for j in x], precision=None)
    if not verdict.correct:
        return verdict
    *_, last = viterbi_steps(model, work.observed)
    best_probability = model.arithmetic.max(closing_terms(last))
    if model.arithmetic.reaches(probability, best_probability):
        return verdict
    cells = verdict.cells_with("wrong", verdict.cells)
    return replace(verdict, cells=cells, credit=0.0, remarks=(WRONG_ROUTE,))


def _verdict_on_path(entries: list[Entry], right: bool, carried: bool = False) -> Verdict:
    cells = {(n, 0): entry.judged(right, carried) for n, entry in enumerate(entries)}
    share = 1.0 if right or carried else 0.0
    return Verdict(cells, share, rows=range(len(entries)), columns=("path",), kind="path")


def _verdict_on_other_path(
    work: Working, entries: list[Entry], precision: Precision | None
) -> Verdict:
    """A path that is not a best one may follow from the student's own δ, or from a mistake."""
    x = [entry.value for entry in entries]
    suspects: Suspects = ()
    with suppress(ArithmeticError):  # the student's own numbers may be all zeros
        if precision and work.own:
            ways = _ways_to_their_table(work, precision)
            if any(_is_found_by_going_back(way, x, precision) for way in ways):
                return _verdict_on_path(entries, right=False, carried=True)
        suspects += tuple(_mistakes_in_reading_off(work, x))
        if precision:
            suspects += tuple(_mistakes_in_the_table(work, x, precision))
    return replace(_verdict_on_path(entries, right=False), suspects=suspects)


def is_best(work: Working, x: Sequence[int]) -> bool:
    """Whether x is exactly a best path: it ends in a best state, and follows ψ all the way back."""
    steps = list(possible(viterbi_steps(work.given, work.observed)))
    if x[-1] not in best_endings(steps[-1]):
        return False
    return all(x[n - 1] in steps[n].survivors[x[n]] for n in range(1, len(x)))


def is_nearly_best(work: Working, x: Sequence[int], precision: Precision) -> bool:
    """Whether x is so nearly as probable as the best path that work by hand cannot tell."""
    winners = nearly_largest(
        work, lambda way: _path_and_best_probability(way, x), precision, columns=len(x)
    )
    return _THE_PATH in winners


def _path_and_best_probability(way: Working, x: Sequence[int]) -> Array:
    """The probability of the path x, and then that of the best path."""
    return np.array([way.for_viterbi.path_probability(np.array(x)), way.best_probability()])


def _is_found_by_going_back(work: Working, x: Sequence[int], precision: Precision) -> bool:
    """Whether going back along the student's own ψ, or through this working's δ, gives x."""
    if x[-1] not in _endings(work, precision):
        return False
    times = range(1, len(x))
    if all(x[n - 1] in _by_own_pointer(work, n, x[n], precision) for n in times):
        return True
    return all(x[n - 1] in _pointers(work, n, x[n], precision) for n in times)


def _endings(work: Working, precision: Precision) -> set[int]:
    """The emitting states from which going back may begin."""
    N = len(work.observed)
    if work.stops_through_own_silent_cells("viterbi"):
        last_cells = _best_single_terms(work, N, STOP, precision)
        return _back_to_emitting_states(work, N, last_cells, precision)
    if not work.closing_deltas().any():
        return set()
    return nearly_largest(work, lambda way: way.closing_deltas(), precision, N)


def _by_own_pointer(work: Working, n: int, j: int, precision: Precision) -> set[int]:
    """The emitting states that the student's own ψ_n(j) leads back to, if they wrote it."""
    own_psi = work.own_table("pointers")  # whose first row is for n = 1
    if own_psi is None or own_psi[n - 1, j] is None:
        return set()
    return _back_to_emitting_states(work, n, {own_psi[n - 1, j]}, precision)


def mistaken_states(work: Working, mistake: Mistake) -> list[list[int]]:
    """For each time, the state that a mistake in reading off the path gives, or all that tie."""
    mistaken = cast(MistakenPath, work.making(mistake.working))
    return [largest(scores) for scores in mistaken.scores()]


def _mistakes_in_reading_off(work: Working, x: Sequence[int]) -> Iterator[str]:
    """The name of each mistake that reads the path x off a right table, or the student's own."""
    for mistake in mistakes_in(["best-path"], work):
        for way in work.unaided_and_own():
            if all(j in tied for j, tied in zip(x, mistaken_states(way, mistake), strict=True)):
                yield mistake.name
                break


def _mistakes_in_the_table(work: Working, x: Sequence[int], precision: Precision) -> Iterator[str]:
    """The name of each mistake in δ after which going back rightly gives the path x."""
    for mistake in mistakes_in(["best-probability"], work, usual=True):
        if _is_found_by_going_back(work.making(mistake.working), x, precision):
            yield mistake.name


# The best state at each time


def best_states(work: Working, n: int) -> set[int]:
    """The states that are accepted as the most probable at time n."""
    return nearly_largest(work, lambda way: way.gamma[n], Precision(), len(work.observed))


def check_best_states(work: Working, path: Sequence[Any]) -> Verdict:
    """Mark a posterior decoding, in which each time earns its own share."""
    entries = [choice_entry(typed, work.given.states) for typed in path]
    x = [entry.value for entry in entries]

    def times_given_by(way: Working) -> set[int]:
        try:
            return {n for n, j in enumerate(x) if j in best_states(way, n)}
        except ArithmeticError:  # the student's own numbers may be all zeros
            return set()

    right = times_given_by(work.unaided)
    carried: set[int] = set()
    if len(right) < len(x):
        carried = max(map(times_given_by, carried_ways(work)), key=len, default=carried)
    cells = {(n, 0): entry.judged(n in right, n in carried) for n, entry in enumerate(entries)}
    share = credit.share_earned(cells)

    suspects: Suspects = ()
    if share < 1 and None not in x and is_best(work, x):  # the student gave Viterbi's path
        suspects = tuple(mistake.name for mistake in mistakes_in(["best-states"], work))
    return Verdict(cells, share, range(len(x)), ("state",), suspects, may_fit_by_chance=True)
