"""Judging a sampler, by how often each thing happens in its samples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeGuard

import numpy as np

from hmmteach.core import HMM
from hmmteach.homework.checking.functions.examples import check_is_three_tables
from hmmteach.homework.checking.functions.forms import RETURNS, TABLES, as_floats
from hmmteach.homework.checking.functions.frequencies import first_discrepancy
from hmmteach.homework.checking.functions.running import run
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.numbers import Array

SAMPLES = 600  # are drawn from each model, to count in
LENGTH = 4  # of those samples
OTHER_LENGTHS = [1, 2, 3, 7, 150]  # one sample of each shows that the function heeds `length`
_MISTAKES = ("extra-transition", "transposed-transition", "source-emission")


@cache
def sampled_models() -> list[HMM]:
    """The models that a sampler is given.

    In the first three, the columns of A sum to 1 too. So a sampler that takes a column for a row
    does not raise an error, and its mistake shows in its frequencies.
    """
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
    """Draw many short samples, and compare how often each thing happens with its probability."""
    trial, samples = _draw_samples(function, model, [LENGTH] * SAMPLES + OTHER_LENGTHS)
    if trial.fault:
        return trial
    trial = replace(trial, length=LENGTH, returned=tuple(samples[0]))
    counted = np.array(samples[:SAMPLES])
    discrepancy = first_discrepancy(model, counted)
    if discrepancy is None:
        return trial
    if (counted == counted[0]).all():
        detail = "Every sample is the same. Draw each state and symbol at random, with `rng`."
        return replace(trial, fault="wrong", detail=detail)
    return replace(trial, fault="wrong", first_wrong=discrepancy.place, detail=discrepancy.sentence)


def explained_sampler(trial: Trial, function: Function) -> Trial:
    """Add to a sampler's failed trial its cause, if the same cause shows on three models."""
    models = sampled_models()[:3]
    if trial.fault == "shape" and _is_right_if_swapped(function, models):
        return replace(trial, error="Your two lists are right, but return the states first.")
    if trial.fault == "wrong":
        return replace(trial, mistake=_mistake_behind(function, models))
    return trial


def _is_right_if_swapped(function: Function, models: list[HMM]) -> bool:
    """Whether the sampler is right, except that it returns the symbols before the states."""

    def swapped(*arguments: object) -> object:
        return function(*arguments)[::-1]

    return all(try_sampler(swapped, model).correct for model in models)


def _mistake_behind(function: Function, models: list[HMM]) -> str | None:
    """The mistake that gives the sampler's wrong frequencies on every model, if just one does."""
    fitting = list(_MISTAKES)
    for model in models:
        trial, samples = _draw_samples(function, model, [LENGTH] * SAMPLES)
        if trial.fault:
            return None
        counted = np.array(samples)
        if first_discrepancy(model, counted) is None:
            return None
        fitting = [name for name in fitting if first_discrepancy(model, counted, name) is None]
    return fitting[0] if len(fitting) == 1 else None


def _draw_samples(function: Function, model: HMM, lengths: list[int]) -> tuple[Trial, list[Array]]:
    """Ask for a sample of each length, and stop at the first result that is not a sample.

    Each sample has the shape [states or symbols, n]. The trial shows the call that failed, or else
    the first call.
    """
    check_is_three_tables(model)
    tables = [getattr(model, name).astype(float) for name in TABLES]
    trial = Trial("sample", 0, model, wanted=RETURNS["sample"])
    rng = np.random.default_rng(0)
    samples: list[Array] = []
    for length in lengths:
        call = run(function, [*tables, length, rng], trial.wanted)
        pair = as_floats(call.returned)
        error = call.error or _on_nested_lists(call.returned) or _on_bad_sample(pair, length, model)
        if error or not samples:
            trial = replace(trial, length=length, returned=call.returned, printed=call.printed)
        if error or pair is None:
            return replace(trial, fault=call.fault or "shape", error=error), samples
        samples.append(pair.astype(int))
    return trial, samples


def _on_nested_lists(returned: object) -> str | None:
    """A sentence, if the two lists hold lists or arrays in place of numbers."""
    if not _is_a_list(returned) or len(returned) != 2 or not all(map(_is_a_list, returned)):
        return None
    for what, entries in zip(("states", "symbols"), returned, strict=True):
        inner_lists = [entry for entry in entries if _is_a_list(entry)]
        if not inner_lists:
            continue
        inner = inner_lists[0]
        kind = "an array" if isinstance(inner, np.ndarray) else f"a {type(inner).__name__}"
        sentence = (
            f"Your function should return two lists of numbers, but an entry in your list of "
            f"{what} is {kind} of length {len(inner)}."
        )
        if len(inner) == 1:
            sentence += " Add `[0]` to take the number out of it."
        return sentence
    return None


def _is_a_list(value: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _on_bad_sample(pair: Array | None, length: int, model: HMM) -> str | None:
    """A sentence, if the result is not the model's states and symbols, in two lists this long."""
    if pair is None or pair.ndim != 2 or len(pair) != 2:
        return f"Your function should return two lists of {length} numbers: {RETURNS['sample']}."
    if pair.shape[1] != length:
        return f"`length` is {length}, but your two lists have the length {pair.shape[1]}."
    for values, what, count in ((pair[0], "states", model.J), (pair[1], "symbols", model.K)):
        unknown = [value for value in values.tolist() if value not in range(count)]
        if unknown:
            return (
                f"Your list of {what} holds {unknown[0]:g}, but the {what} of this model are the "
                f"whole numbers from 0 to {count - 1}."
            )
    return None
