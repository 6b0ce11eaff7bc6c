"""The ways in which a student may have carried on from their own earlier answers.

With right numbers, all the books' methods agree. After a slip they do not, and the answer does not
say which was used. So each method is tried, as a `Working` with some of the student's numbers.
"""

import itertools
from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np

from hmmteach.homework.checking.decimals import normalised
from hmmteach.homework.checking.move_by_move import MoveByMove
from hmmteach.homework.checking.own_numbers import Own, silent_cells_name
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array
from hmmteach.notation import SWEEPS

# The answers that are not worked out from a trellis.
_MODEL_AND_TRELLISES = ("model", "emissions", *SWEEPS)
_SILENT_ALPHA = silent_cells_name("forward")


def carried_ways(work: Working) -> Iterator[Working]:
    """Each way to carry on: from all of the student's answers, and then from some of them."""
    if not work.own:
        return
    yield work
    names = {name for name, _ in work.own}
    trellises = names.intersection(SWEEPS)  # a student who wrote one has surely used it
    others = sorted(names - trellises)
    # Each choice among the other answers, but not all of them (done above) and not nothing at all.
    fewest = 0 if trellises else 1
    for count in range(fewest, len(others)):
        for chosen in itertools.combinations(others, count):
            yield work.carrying_on(_only(work.own, trellises.union(chosen)))
    if "forward" in trellises or "backward" in trellises:
        yield from _through_an_unwritten_likelihood(work)
        yield from _through_unwritten_pairs(work)
    if work.given.chain.silent and not names.isdisjoint(("forward", "backward", _SILENT_ALPHA)):
        yield from _move_by_move(work)


def _move_by_move(work: Working) -> Iterator[Working]:
    """The ways that count the moves of silent states from the cells, and then divide by some L."""
    emitting = _only(work.own, _MODEL_AND_TRELLISES)
    silent = _only(work.own, [_SILENT_ALPHA])
    without_alpha = _only(emitting, set(_MODEL_AND_TRELLISES) - {"forward"})
    choices: list[Own] = [{**emitting, **silent}]
    if silent:  # a student may miscopy a silent cell, and use the right number
        choices.append(emitting)
    for tables in choices:
        # Each L is the one that they wrote, or comes from their α, or from their β, or is right.
        sources = [{**tables, **_only(work.own, ["likelihood"])}, tables, without_alpha, {}]
        tried = []
        for source in sources:
            with suppress(ArithmeticError):
                likelihoods = _likelihoods(work.carrying_on(source))
                if likelihoods not in tried:
                    tried.append(likelihoods)
                    yield work.carrying_on({**tables, **likelihoods}).making(MoveByMove)


def _likelihoods(work: Working) -> Own:
    """The L of each sequence by this working, as if the student had written it."""
    indices = [k for k, observed in enumerate(work.sequences) if len(observed) > 0]
    return {("likelihood", k): np.atleast_2d(work.on(k).L) for k in indices}


def _through_an_unwritten_likelihood(work: Working) -> Iterator[Working]:
    """The ways that find L from a trellis, and perhaps then γ, without having written them."""
    tables = _only(work.own, _MODEL_AND_TRELLISES)
    # L may come from α or from β, and also from one of them that was not asked for.
    sources = [work.carrying_on(tables), work.unaided]
    if work.has_own("forward") and work.has_own("backward"):
        without_alpha = _only(tables, set(_MODEL_AND_TRELLISES) - {"forward"})
        from_beta = work.carrying_on(without_alpha)
        sources.append(from_beta)
        yield from_beta
    for source in sources:
        with suppress(ArithmeticError):  # the student's numbers may be all zeros
            with_L = {**tables, ("likelihood", work.index): np.atleast_2d(source.likelihood())}
            way = work.carrying_on(with_L)
            yield way
            yield work.carrying_on({**with_L, ("posterior", work.index): way.posterior()})


def _through_unwritten_pairs(work: Working) -> Iterator[Working]:
    """The ways that divide each ξ_n by its own sum, as Rabiner does, and not by L."""
    if work.has_own("pairs") or len(work.observed) < 2:
        return
    tables = _only(work.own, _MODEL_AND_TRELLISES)
    with suppress(ArithmeticError):
        xi = work.carrying_on(tables).pairs()
        by_time_and_move = xi.reshape(len(xi), -1)  # as the question on ξ lays it out
        pairs: Own = {("pairs", work.index): normalised(by_time_and_move)}
        yield work.carrying_on({**tables, **pairs})
        yield work.carrying_on({**work.own, **pairs})


def ways_with_implied_tables(work: Working) -> Iterator[Working]:
    """The ways with the α that the student's filter implies, or the α or the β that their γ does.

    A slip in a trellis that was not asked for shows only in what was worked out from it.
    """
    if not (work.has_own("filtered") or work.has_own("posterior")):
        return
    tables = _only(work.own, _MODEL_AND_TRELLISES)
    plain = work.carrying_on(tables)
    alpha = plain.table("forward")
    beta = plain.table("backward")

    def with_implied(algorithm: str, gamma: Array, other_table: Array) -> Working:
        """Since γ = αβ / L, one table is γL over the other. Where that is 0, nothing is implied."""
        implied = np.full(gamma.shape, None, object)
        np.divide(gamma * plain.L, other_table, out=implied, where=other_table != 0)
        return work.carrying_on({**tables, (algorithm, work.index): implied})

    with suppress(ArithmeticError):
        if work.has_own("filtered"):
            gamma_from_filter = normalised(work.beliefs() * beta)
            yield with_implied("forward", gamma_from_filter, beta)
        if work.has_own("posterior"):
            yield with_implied("forward", work.gamma, beta)
            yield with_implied("backward", work.gamma, alpha)


def _only(own: Own, names: Collection[str]) -> Own:
    """Those of the student's answers that have one of these names."""
    return {(name, which): table for (name, which), table in own.items() if name in names}
