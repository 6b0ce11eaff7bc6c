"""Saying why a function failed, and only what its outputs show."""

import math
import sys
from dataclasses import replace

import numpy as np

from hmmteach.homework.checking.functions.comparing import compared, read_parts
from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, Example
from hmmteach.homework.checking.functions.forms import Form, split
from hmmteach.homework.checking.functions.improbable import avoids_underflow
from hmmteach.homework.checking.functions.naming import suspect_behind
from hmmteach.homework.checking.functions.terms import SMALLEST_LOG, terms, wrong_number
from hmmteach.homework.checking.functions.trial import Function, Trial

SHORT = 20  # observations, on which an ordinary model does not underflow
_UNDERFLOW = (
    "That is underflow: a float cannot hold a number below about 10⁻³⁰⁸, and a product of this "
    "many probabilities is smaller. Divide the numbers for each time by their sum as you go, or "
    "work with logarithms."
)


def explained(trial: Trial, function: Function, form: Form, example: Example) -> Trial:
    """With the first wrong number and its terms, and any mistake that is behind it."""
    if trial.fault == "wrong":
        trial = _with_the_wrong_number(trial, function, form, example)
    if trial.fault not in ("wrong", "shape") or not (suspect := suspect_behind(function, form)):
        return trial
    if trial.error:
        return replace(trial, error=f"{trial.error} {suspect.hint}".strip())
    return replace(trial, detail=f"{trial.detail} {suspect.hint}".strip(), mistake=suspect.mistake)


def _with_the_wrong_number(trial: Trial, function: Function, form: Form, example: Example) -> Trial:
    name, place = form.parts[0], trial.first_wrong
    if len(form.parts) > 1:
        name, place = place[0], place[1:]
    values = np.asarray(read_parts(form, trial.returned)[form.parts.index(name)])
    detail = wrong_number(example, name, place, values)
    is_tiny = (
        example.logs(name)[place] if name in CAN_UNDERFLOW else example.logs("likelihood")
    ) < SMALLEST_LOG
    # Below the smallest float, a number first loses its figures, then is 0, and then gives 0/0.
    is_lost = name == "best-path" or not sys.float_info.min <= abs(values[place]) < np.inf
    if name in ("filtered", "scale-factors"):  # made from an α that was divided only afterwards
        is_lost |= _has_few_figures(example.logs("forward")[place[0]].max())
    may_be_underflow = is_tiny and is_lost and not avoids_underflow(function, form)
    if may_be_underflow and _is_right_on_the_start(function, form, example):
        return replace(trial, fault="underflow", detail=f"{detail} {_UNDERFLOW}")
    returned = split(form, trial.returned)[form.parts.index(name)]
    sentences = [detail, terms(example, name, place), _on_its_storage(name, returned)]
    return replace(trial, detail=" ".join(filter(None, sentences)))


def _has_few_figures(logarithm: float) -> bool:
    """Is this number between the smallest full float and the smallest float of all?"""
    return math.log(math.ulp(0)) < logarithm < SMALLEST_LOG


def _on_its_storage(name: str, returned: object) -> str:
    """A sentence, if what was returned cannot hold the numbers that are put in it."""
    if name == "best-path":
        return ""
    if isinstance(returned, np.ndarray) and returned.dtype.kind in "iu":
        return (
            f"Your array can hold only whole numbers (its dtype is {returned.dtype}), so every "
            "number between 0 and 1 becomes 0 in it. Make it with `dtype=float`."
        )
    rows = returned if isinstance(returned, list) else []
    if len(rows) > 1 and all(isinstance(row, list) and row is rows[0] for row in rows):
        return (
            "All the rows of your table are the same list, so a change to one row changes every "
            "row. Make a new list for each row."
        )
    return ""


def _is_right_on_the_start(function: Function, form: Form, example: Example) -> bool:
    observed = example.observed
    start = [
        None if is_missing else example.model.symbols[k]
        for k, is_missing in zip(observed.values[:SHORT], observed.missing, strict=False)
    ]
    return compared(function, [form], Example(example.model, start))[0].correct
