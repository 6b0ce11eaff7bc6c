"""Comparing what a function returns on one input with the right result."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, Example
from hmmteach.homework.checking.functions.forms import (
    ReturnForm,
    as_floats,
    chosen_form,
    in_words,
    size_in_words,
    split,
)
from hmmteach.homework.checking.functions.running import run
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.numbers import Array
from hmmteach.notation import get_notation

RELATIVE = 1e-6  # the share of itself by which a number may be out
BESIDE_ONE = 1e-14  # the rounding error in a number that is a share of 1


def compare(function: Function, form: ReturnForm, example: Example) -> Trial:
    """Run the function on one input. The trial says where it is wrong, but does not say why."""
    trial, _ = compare_in_any_form(function, [form], example)
    return trial


def compare_in_any_form(
    function: Function, forms: list[ReturnForm], example: Example
) -> tuple[Trial, ReturnForm]:
    """As `compare`, for a function that may use any of these forms. Also give the one it used."""
    call = run(function, example.arguments, wanted=in_words(forms))
    form = chosen_form(forms, call.returned)
    trial = Trial(
        form.algorithm,
        passed=0,
        model=example.model,
        observations=tuple(example.observed.values.tolist()),
        returned=call.returned,
        error=call.error,
        fault=call.fault,
        wanted=form.words,
        printed=call.printed,
    )
    if trial.fault:
        return trial, form
    return _with_result_judged(trial, form, example), form


def read_parts(form: ReturnForm, returned: Any) -> list[Array | None]:
    """Each thing that was returned, as an array, or None if it is not an array of numbers.

    Rabiner's scale factors are turned into the sums of the columns.
    """
    parts = [as_floats(part) for part in split(form, returned)]
    if _has_reciprocal_factors(form, returned):
        with np.errstate(divide="ignore"):
            parts[1] = 1 / np.asarray(parts[1])
    return parts


def _has_reciprocal_factors(form: ReturnForm, returned: Any) -> bool:
    """Whether the scale factors are Rabiner's, which are 1 over the sums of the columns."""
    if "scale-factors" not in form.parts or not get_notation().has_reciprocal_scale:
        return False
    parts = split(form, returned)
    if len(parts) != 2:
        return False
    factors = as_floats(parts[1])
    # The sum of a column is a probability, so only its reciprocal can be over 1.
    return factors is not None and bool((factors > 1 + RELATIVE).any())


def _with_result_judged(trial: Trial, form: ReturnForm, example: Example) -> Trial:
    """Add the expected result to a trial, and any fault in the shape or numbers of its own."""
    trial = replace(trial, expected=_expected(form, example, trial.returned))
    parts = read_parts(form, trial.returned)
    if len(parts) != len(form.parts):
        error = f"Your function should return {len(form.parts)} things: {form.words}."
        return replace(trial, fault="shape", error=error)

    wrong: list[tuple[Any, ...]] = []  # each is the name of a part, and then indices in that part
    for name, values in zip(form.parts, parts, strict=True):
        truth = example.truth(name)
        if values is None or values.shape != truth.shape:
            error = _on_the_wrong_shape(form, name, trial.returned, values, truth)
            return replace(trial, fault="shape", error=error)
        if name == "best-path" and _is_a_best_path(example, values):  # it may be one that ties
            return replace(trial, expected=values.astype(int).tolist())
        for indices in np.argwhere(_wrong_numbers(name, values, example)).tolist():
            wrong.append((name, *indices))
    if not wrong:
        return trial

    first_wrong = min(wrong, key=_order_of_working)
    if len(parts) == 1:
        first_wrong = first_wrong[1:]  # the only part needs no name
    return replace(trial, fault="wrong", first_wrong=first_wrong)


def _expected(form: ReturnForm, example: Example, returned: Any) -> Any:
    """What a right function returns: a number, an array, or a tuple of arrays."""
    truths = [example.truth(name) for name in form.parts]
    expected = [truth.copy() if truth.ndim else float(truth) for truth in truths]
    if _has_reciprocal_factors(form, returned):
        expected[1] = 1 / truths[1]
    return tuple(expected) if len(expected) > 1 else expected[0]


def _wrong_numbers(name: str, values: Array, example: Example) -> Array:
    """For each number in one part of the result, whether it is wrong."""
    may_be_tiny = name in CAN_UNDERFLOW or name == "scale-factors"
    absolute = 0 if may_be_tiny else BESIDE_ONE
    wrong = ~np.isclose(values, example.truth(name), rtol=RELATIVE, atol=absolute)
    if name in CAN_UNDERFLOW:
        # The true float may have underflowed to 0 too. Its logarithm shows that it is not 0.
        wrong |= (values == 0) & np.isfinite(example.logs(name))
    return np.asarray(wrong)


def _order_of_working(place: tuple[Any, ...]) -> tuple[int, ...]:
    """A key that sorts wrong numbers in the order in which an algorithm computes them.

    β goes from right to left, and a scale factor comes before its column. Any other numbers get
    equal keys, and so stay in the order of their arrays.
    """
    name, *indices = place
    if name == "backward":
        n, j = indices
        return -n, j
    if name in ("filtered", "scale-factors"):
        return tuple(indices)
    return ()


def _is_a_best_path(example: Example, path: Array) -> bool:
    """Whether the path is as probable as the best one. Several paths can tie."""
    if not np.isin(path, range(example.model.J)).all():
        return False
    best = example.log_of_path(example.truth("best-path"))
    return math.isclose(example.log_of_path(path), best, rel_tol=1e-11, abs_tol=1e-11)


def _on_the_wrong_shape(
    form: ReturnForm, name: str, returned: Any, values: Array | None, truth: Array
) -> str:
    """The sentences on one part of the result, whose `values` lack the shape of its `truth`."""
    if len(form.parts) > 1:
        ordinal = ("first", "second", "third")[form.parts.index(name)]
        subject = f"The {ordinal} thing in your result"
    elif _is_several_things(returned, values, truth):
        return (
            f"Your function returned {len(returned)} things, and should return only "
            f"one: {form.words}."
        )
    else:
        subject = "What your function returned"
    given = "not an array of numbers" if values is None else size_in_words(values)
    return (
        f"{subject} is {given}, and should be {size_in_words(truth)} for this input. "
        f"Return {form.words}."
    )


def _is_several_things(returned: Any, values: Array | None, truth: Array) -> bool:
    """Whether it is a tuple such as `return path, probability` gives, and not one path or table."""
    is_a_tuple_of_several = isinstance(returned, tuple) and len(returned) > 1
    return is_a_tuple_of_several and (values is None or values.ndim > truth.ndim)
