"""Holding what a function returns on one input against the core's result."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from hmmteach.core import held_path_probability
from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, Example
from hmmteach.homework.checking.functions.forms import (
    Form,
    as_floats,
    chosen_form,
    described,
    split,
)
from hmmteach.homework.checking.functions.running import run
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.numbers import Array
from hmmteach.notation import get_notation

RELATIVE = 1e-6
BESIDE_ONE = 1e-14  # the rounding error in a number that is a share of 1


def compared(function: Function, forms: list[Form], example: Example) -> tuple[Trial, Form]:
    """The trial, with the place of any wrong number but no explanation; and the form it took."""
    wanted = ", or ".join(form.words for form in forms)
    outcome = run(function, example.arguments, wanted)
    form = chosen_form(forms, outcome.returned)
    trial = Trial(
        form.algorithm,
        0,
        example.model,
        tuple(example.observed.values.tolist()),
        outcome.returned,
        error=outcome.error,
        fault=outcome.fault,
        wanted=form.words,
        printed=outcome.printed,
    )
    return (trial if trial.fault else _judged(trial, form, example)), form


def read_parts(form: Form, returned: Any) -> list[Array | None]:
    """Each thing that was returned, as an array. Scale factors become the sums of the columns."""
    parts = [as_floats(part) for part in split(form, returned)]
    if _has_reciprocals(form, parts) and parts[1] is not None:
        with np.errstate(divide="ignore"):
            parts[1] = 1 / parts[1]
    return parts


def _has_reciprocals(form: Form, parts: list[Array | None]) -> bool:
    """Rabiner's scale factors are 1 over the sums of the columns. The lessons' are the sums."""
    if "scale-factors" not in form.parts or len(parts) != 2 or parts[1] is None:
        return False
    return get_notation().has_reciprocal_scale and bool((parts[1] > 1 + RELATIVE).any())


def _judged(trial: Trial, form: Form, example: Example) -> Trial:
    truths = [example.truth(name) for name in form.parts]
    expected = [truth.copy() if truth.ndim else float(truth) for truth in truths]
    if _has_reciprocals(form, [as_floats(part) for part in split(form, trial.returned)]):
        expected[1] = 1 / truths[1]
    trial = replace(trial, expected=tuple(expected) if len(expected) > 1 else expected[0])
    parts = read_parts(form, trial.returned)
    if len(parts) != len(truths):
        error = f"Your function should return {len(truths)} things: {form.words}."
        return replace(trial, fault="shape", error=error)
    wrong: list[tuple[Any, ...]] = []
    for name, values, truth in zip(form.parts, parts, truths, strict=True):
        if len(truths) == 1 and _is_several_things(trial.returned, values, truth):
            error = (
                f"Your function returned {len(trial.returned)} things, and should return only "
                f"one: {form.words}."
            )
            return replace(trial, fault="shape", error=error)
        if values is None or values.shape != truth.shape:
            return replace(trial, fault="shape", error=_misshapen(form, name, values, truth))
        if name == "best-path" and _ties(example, values):
            return replace(trial, expected=values.astype(int).tolist())
        places = np.argwhere(_is_wrong(name, values, example)).tolist()
        wrong += [(name, *place) for place in places]
    if not wrong:
        return trial
    first = min(wrong, key=_when_it_is_made)
    return replace(trial, fault="wrong", first_wrong=first if len(parts) > 1 else first[1:])


def _is_wrong(name: str, values: Array, example: Example) -> Array:
    is_a_share = name not in (*CAN_UNDERFLOW, "scale-factors")
    wrong = ~np.isclose(values, example.truth(name), RELATIVE, atol=BESIDE_ONE * is_a_share)
    if name in CAN_UNDERFLOW:
        wrong |= (values == 0) & np.isfinite(example.logs(name))
    return np.asarray(wrong)


def _when_it_is_made(place: tuple[Any, ...]) -> tuple[int, ...]:
    """β goes from right to left, and a scale factor comes before its column. Else, as they lie."""
    name, *indices = place
    if name == "backward":
        return -indices[0], indices[1]
    if name in ("filtered", "scale-factors"):
        return tuple(indices)
    return ()


def log_of_path(example: Example, path: Array) -> float:
    """The logarithm of its joint probability with the observations."""
    model = example.floats
    return float(held_path_probability(model, model.b(example.observed), path.astype(int)))


def _ties(example: Example, path: Array) -> bool:
    if not np.isin(path, range(example.model.J)).all():
        return False
    best = log_of_path(example, example.truth("best-path"))
    return math.isclose(log_of_path(example, path), best, rel_tol=1e-11, abs_tol=1e-11)


def _is_several_things(returned: Any, values: Array | None, truth: Array) -> bool:
    """As `return path, probability` gives. A tuple may also be one path, or one table."""
    is_several = isinstance(returned, tuple) and len(returned) > 1
    return is_several and (values is None or values.ndim > truth.ndim)


def _misshapen(form: Form, name: str, values: Array | None, truth: Array) -> str:
    given = "not an array of numbers" if values is None else described(values)
    subject = "What your function returned"
    if len(form.parts) > 1:
        subject = f"The {('first', 'second', 'third')[form.parts.index(name)]} thing in your result"
    return (
        f"{subject} is {given}, and should be {described(truth)} for this input. "
        f"Return {form.words}."
    )
