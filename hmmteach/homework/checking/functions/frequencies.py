"""Whether things happen as often in some samples as the model says that they should."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmteach.core import HMM
from hmmteach.inputs.numbers import Array

DEVIATIONS = 5.5  # by which a count may be out. Chance does more about once in 10⁷ times.
RARE = 0.01  # a probability below which a count may be out by more


class Discrepancy(NamedTuple):
    """An entry of the model whose frequency in the samples is too far out for chance."""

    place: tuple[str | int, ...]  # the name of its table, and then its indices
    sentence: str


class _Draws(NamedTuple):
    """Some draws from one table of the model."""

    name: str  # of the table
    table: Array
    rows: Array  # the row from which each draw was made, as [sample, n] or as a flat list
    outcomes: Array  # the column that each draw gave
    when: str = ""  # which draws these are, if they are not all, as in " at n = 2"


def first_discrepancy(model: HMM, samples: Array, mistake: str | None = None) -> Discrepancy | None:
    """The first entry whose frequency differs from what a right sampler would give, if any.

    `samples` has the shape [sample, states or symbols, n]. With a `mistake`, they are compared
    with what a sampler that makes the mistake would give.
    """
    for draws in _groups_of_draws(model, samples, mistake):
        counts = np.zeros(draws.table.shape)  # counts[i, j] is how often row i gave column j
        np.add.at(counts, (draws.rows, draws.outcomes), 1)
        totals = counts.sum(axis=1, keepdims=True)
        is_too_far = abs(counts - totals * draws.table) > _allowed_error(draws.table, totals)
        if is_too_far.any():
            i, j = np.argwhere(is_too_far)[0].tolist()
            return _discrepancy(draws, i, j, share=counts[i, j] / totals[i, 0])
    return None


def _allowed_error(table: Array, totals: Array) -> Array:
    """By how much each count may differ from its mean, after so many draws from each row."""
    allowed = DEVIATIONS * np.sqrt(totals * table * (1 - table))
    allowed[table > 0] += 3  # a small count has a longer tail than a normal curve
    allowed[(table > 0) & (table < RARE)] += 3  # there are many of these, and so many chances
    return np.asarray(allowed)


def _discrepancy(draws: _Draws, i: int, j: int, share: float) -> Discrepancy:
    if draws.name == "initial":
        indices = [j]
        what = f"samples start in state {j}"
    elif draws.name == "transition":
        indices = [i, j]
        what = f"moves from state {i}{draws.when} go to state {j}"
    else:
        indices = [i, j]
        what = f"symbols from state {i}{draws.when} are symbol {j}"
    sentence = f"{share:.1%} of your {what}, but {draws.name}{indices} is {draws.table[i, j]:g}."
    return Discrepancy((draws.name, *indices), sentence)


def _groups_of_draws(model: HMM, samples: Array, mistake: str | None) -> Iterator[_Draws]:
    """Each group of draws that must follow a table: all its draws first, and then some of them."""
    initial = model.initial.astype(float)
    transition = model.transition.astype(float)
    states = samples[:, 0]
    symbols = samples[:, 1]
    emitting_states = states
    if mistake == "extra-transition":
        initial = initial @ transition
    if mistake == "transposed-transition":
        transition = transition.T
    if mistake == "source-emission":  # each later symbol comes from the state before its own
        emitting_states = np.hstack([states[:, :1], states[:, :-1]])

    moves = _Draws("transition", transition, states[:, :-1], states[:, 1:])
    emissions = _Draws("emission", model.emission.astype(float), emitting_states, symbols)
    yield _Draws("initial", initial[np.newaxis], np.zeros(len(states), int), states[:, 0])
    yield moves
    yield emissions

    # A draw depends on its state alone, and so not on the time.
    for draws in (moves, emissions):
        for n in range(draws.rows.shape[1]):
            yield _some_of(draws, np.s_[:, n], f" at n = {n}")

    # Nor does it depend on the symbol before it.
    later_emissions = _some_of(emissions, np.s_[:, 1:], "")
    for draws in (moves, later_emissions):
        for k in range(model.K):
            yield _some_of(draws, symbols[:, :-1] == k, f" just after symbol {k}")


def _some_of(draws: _Draws, which: Array | tuple[slice | int, ...], when: str) -> _Draws:
    return draws._replace(rows=draws.rows[which], outcomes=draws.outcomes[which], when=when)
