"""Judging a sampler, by how often each thing happens in its samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from hmmteach.core import HMM
from hmmteach.homework.checking.functions.examples import check_is_three_tables
from hmmteach.homework.checking.functions.forms import RETURNS, TABLES, as_floats
from hmmteach.homework.checking.functions.running import run
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.numbers import Array

SAMPLES = 600  # of each model, to count in
LENGTH = 4  # of those samples
OTHER_LENGTHS = (1, 2, 3, 7, 150)
DEVIATIONS = 5.5  # by which a count may be out. Chance does more about once in 10⁷ times.
RARE = 0.01  # a probability below which a count has more leeway
_MISTAKES = ("extra-transition", "transposed-transition", "source-emission")


class _Draws(NamedTuple):
    """Draws from a table. `case` says which of them these are, if they are not all."""

    name: str
    table: Array
    rows: Array
    outcomes: Array
    case: str = ""


@cache
def sampled_models() -> list[HMM]:
    """The columns of the first three A sum to 1 too, so that taking one for a row cannot raise."""
    onward = [[0.1, 0.7, 0.2], [0.2, 0.1, 0.7], [0.7, 0.2, 0.1]]
    uneven = [[0.6, 0.1, 0.3], [0.4, 0.5, 0.1], [0, 0.4, 0.6]]
    ring = [[0.2, 0.8, 0, 0], [0, 0.2, 0.8, 0], [0, 0, 0.2, 0.8], [0.8, 0, 0, 0.2]]
    dice = [[0.3, 0.2, 0.2, 0.1, 0.1, 0.1], [0, 0.1, 0.1, 0.1, 0.2, 0.5]]
    tied = [[0.43, 0.43, 0.14], [0.14, 0.43, 0.43], [0.43, 0.14, 0.43]]
    # One rare outcome may be missing by chance, but not all 30 of them.
    rare = [0.859, *[0.0047] * 30]
    coins = [[0.859, 0.141], *[[0.27, 0.73]] * 30]
    return [
        HMM([0.7, 0.2, 0.1], onward, [[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]]),
        HMM([0, 0.9, 0.1], uneven, [[0.7, 0.3, 0], [0.1, 0.2, 0.7], [0.2, 0.6, 0.2]]),
        HMM([0.1, 0, 0.2, 0.7], ring, [[1, 0], [0.3, 0.7], [0.8, 0.2], [0.1, 0.9]]),
        HMM([0.2, 0.8], [[0.9, 0.1], [0.4, 0.6]], dice),
        HMM(tied[0], tied, tied[::-1]),
        HMM([0.37, 0.63], [[0.5, 0.5], [0.76, 0.24]], [rare, rare[::-1]]),
        HMM(rare, [rare] * len(rare), coins),
    ]


def try_sampler(function: Function, model: HMM) -> Trial:
    """Draw many short samples, and hold how often each thing happens against its probability."""
    trial, samples = _sampled(function, model, [*[LENGTH] * SAMPLES, *OTHER_LENGTHS])
    if trial.fault:
        return trial
    trial = replace(trial, length=LENGTH, returned=tuple(samples[0]))
    short = np.array(samples[:SAMPLES])
    if not (found := _first_unlikely(model, short)):
        return trial
    if (short == short[0]).all():
        detail = "Every sample is the same. Draw each state and symbol at random, with `rng`."
        return replace(trial, fault="wrong", detail=detail)
    place, detail = found
    return replace(trial, fault="wrong", first_wrong=place, detail=detail)


def explained_sampler(trial: Trial, function: Function) -> Trial:
    """With the mistake whose frequencies the samples of three models all have, if there is one."""
    if trial.fault not in ("wrong", "shape"):
        return trial
    models = sampled_models()[:3]

    def swapped(*arguments: object) -> object:
        return function(*arguments)[::-1]

    if trial.fault == "shape":
        if all(try_sampler(swapped, model) for model in models):
            error = "Your two lists are right, but return the states first."
            return replace(trial, error=error)
        return trial
    fitting = list(_MISTAKES)
    for model in models:
        other, samples = _sampled(function, model, [LENGTH] * SAMPLES)
        if other.fault or not _first_unlikely(model, np.array(samples)):
            return trial
        fitting = [name for name in fitting if not _first_unlikely(model, np.array(samples), name)]
    return replace(trial, mistake=fitting[0]) if len(fitting) == 1 else trial


def _sampled(function: Function, model: HMM, lengths: list[int]) -> tuple[Trial, list[Array]]:
    """A sample of each length, as [states or symbols, n], up to the first that is not a sample."""
    check_is_three_tables(model)
    tables = [getattr(model, name).astype(float) for name in TABLES]
    trial = Trial("sample", 0, model, wanted=RETURNS["sample"])
    rng = np.random.default_rng(0)
    samples: list[Array] = []
    for length in lengths:
        outcome = run(function, [*tables, length, rng], trial.wanted)
        pair = as_floats(outcome.returned)
        error = outcome.error or _nested(outcome.returned) or _not_a_sample(pair, length, model)
        if error or not samples:
            trial = replace(
                trial, length=length, returned=outcome.returned, printed=outcome.printed
            )
        if error or pair is None:
            return replace(trial, fault=outcome.fault or "shape", error=error), samples
        samples.append(pair.astype(int))
    return trial, samples


def _nested(returned: object) -> str | None:
    """A sentence, if the two lists hold lists or arrays in place of numbers."""
    if not _is_a_list(returned) or len(returned) != 2 or not all(map(_is_a_list, returned)):
        return None
    for what, entries in zip(("states", "symbols"), returned, strict=True):
        for entry in filter(_is_a_list, entries):
            kind = "an array" if isinstance(entry, np.ndarray) else f"a {type(entry).__name__}"
            return (
                f"Your function should return two lists of numbers, but an entry in your list of "
                f"{what} is {kind} of length {len(entry)}."
                + " Add `[0]` to take the number out of it."
                * (len(entry) == 1)
            )
    return None


def _is_a_list(value: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _not_a_sample(pair: Array | None, length: int, model: HMM) -> str | None:
    if pair is None or pair.ndim != 2 or len(pair) != 2:
        return f"Your function should return two lists of {length} numbers: {RETURNS['sample']}."
    if pair.shape[1] != length:
        return f"`length` is {length}, but your two lists have the length {pair.shape[1]}."
    for values, what, count in ((pair[0], "states", model.J), (pair[1], "symbols", model.K)):
        if strays := [value for value in values.tolist() if value not in range(count)]:
            return (
                f"Your list of {what} holds {strays[0]:g}, but the {what} of this model are the "
                f"whole numbers from 0 to {count - 1}."
            )
    return None


def _draws(model: HMM, samples: Array, mistake: str | None) -> Iterator[_Draws]:
    """The draws that a right sampler makes, or one with a mistake."""
    pi, a, b = (getattr(model, name).astype(float) for name in TABLES)
    x, o = samples.transpose(1, 0, 2)
    if mistake == "extra-transition":
        pi = pi @ a
    if mistake == "transposed-transition":
        a = a.T
    emitters = np.hstack([x[:, :1], x[:, :-1]]) if mistake == "source-emission" else x
    yield _Draws("initial", pi[np.newaxis], np.zeros(len(x), int), x[:, 0])
    moves = _Draws("transition", a, x[:, :-1], x[:, 1:])
    symbols = _Draws("emission", b, emitters, o)
    yield from (moves, symbols)
    # Each draw depends on its state alone: neither on the time, nor on the symbol before it.
    for draws in (moves, symbols):
        for n, (rows, outcomes) in enumerate(zip(draws.rows.T, draws.outcomes.T, strict=True)):
            yield draws._replace(rows=rows, outcomes=outcomes, case=f" at n = {n}")
    later_symbols = symbols._replace(rows=emitters[:, 1:], outcomes=o[:, 1:])
    for draws in (moves, later_symbols):
        for k in range(model.K):
            after = o[:, :-1] == k
            rows, outcomes = draws.rows[after], draws.outcomes[after]
            yield draws._replace(rows=rows, outcomes=outcomes, case=f" just after symbol {k}")


def _first_unlikely(
    model: HMM, samples: Array, mistake: str | None = None
) -> tuple[tuple[str | int, ...], str] | None:
    """The first entry of a table whose frequency is too far out for chance, and a sentence."""
    for name, table, rows, outcomes, case in _draws(model, samples, mistake):
        counts = np.zeros(table.shape)
        np.add.at(counts, (rows, outcomes), 1)
        totals = counts.sum(axis=1, keepdims=True)
        # A small count has a longer tail than a normal curve, so it may be out by a few more.
        leeway = DEVIATIONS * np.sqrt(totals * table * (1 - table)) + 3 * (table > 0)
        leeway += 3 * ((table > 0) & (table < RARE))  # there are many of these, so many chances
        for i, j in np.argwhere(abs(counts - totals * table) > leeway).tolist():
            what = {
                "initial": f"samples start in state {j}",
                "transition": f"moves from state {i}{case} go to state {j}",
                "emission": f"symbols from state {i}{case} are symbol {j}",
            }[name]
            place = [j] if name == "initial" else [i, j]
            share = counts[i, j] / totals[i, 0]
            return (name, *place), (
                f"{share:.1%} of your {what}, but {name}{place} is {table[i, j]:g}."
            )
    return None
