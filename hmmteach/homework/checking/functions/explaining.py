"""Saying why a function failed. Nothing is said that its results do not show."""

import math
import sys
from dataclasses import replace

import numpy as np

from hmmteach.homework.checking.functions.comparing import compare, read_parts
from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, Example
from hmmteach.homework.checking.functions.forms import ReturnForm, split
from hmmteach.homework.checking.functions.improbable import avoids_underflow
from hmmteach.homework.checking.functions.naming import suspect_behind
from hmmteach.homework.checking.functions.terms import how_it_is_made, wrong_number
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.numbers import Array

SHORT = 20  # an ordinary model does not underflow on so few observations
# Below the first of these a float loses its figures, and below the second it is 0.
LOG_OF_SMALLEST_FULL_FLOAT = math.log(sys.float_info.min)
LOG_OF_SMALLEST_FLOAT = math.log(math.ulp(0))
_UNDERFLOW = (
    "That is underflow: a float cannot hold a number below about 10⁻³⁰⁸, and a product of this "
    "many probabilities is smaller. Divide the numbers for each time by their sum as you go, or "
    "work with logarithms."
)


def explained(trial: Trial, function: Function, form: ReturnForm, example: Example) -> Trial:
    """Add to a failed trial the first wrong number, its terms, and any mistake behind it."""
    if trial.fault == "wrong":
        trial = _with_the_wrong_number(trial, function, form, example)
    if trial.fault not in ("wrong", "shape"):
        return trial
    suspect = suspect_behind(function, form)
    if suspect is None:
        return trial
    if trial.error:
        return replace(trial, error=f"{trial.error} {suspect.hint}".strip())
    return replace(trial, detail=f"{trial.detail} {suspect.hint}".strip(), mistake=suspect.mistake)


def _with_the_wrong_number(
    trial: Trial, function: Function, form: ReturnForm, example: Example
) -> Trial:
    """Add the sentences on the first wrong number. Its fault may turn out to be underflow."""
    if len(form.parts) > 1:
        name = trial.first_wrong[0]
        place = trial.first_wrong[1:]
    else:
        name = form.parts[0]
        place = trial.first_wrong
    position = form.parts.index(name)
    values = np.asarray(read_parts(form, trial.returned)[position])
    detail = wrong_number(example, name, place, values)

    is_underflow = (
        _looks_like_underflow(example, name, place, values)
        and not avoids_underflow(function, form)
        and _is_right_on_the_start(function, form, example)
    )
    if is_underflow:
        return replace(trial, fault="underflow", detail=f"{detail} {_UNDERFLOW}")

    as_returned = split(form, trial.returned)[position]
    sentences = [detail, how_it_is_made(example, name, place), _on_its_storage(name, as_returned)]
    return replace(trial, detail=" ".join(filter(None, sentences)))


def _looks_like_underflow(
    example: Example, name: str, place: tuple[int, ...], values: Array
) -> bool:
    """Whether the true product is too small for a float, and the wrong number shows signs of it."""
    true_log = example.logs(name)[place] if name in CAN_UNDERFLOW else example.logs("likelihood")
    if true_log >= LOG_OF_SMALLEST_FULL_FLOAT:
        return False
    if name == "best-path":  # states cannot show what became of the numbers behind them
        return True
    # Below the smallest float, a number first loses its figures, then is 0, and then gives 0/0.
    is_a_full_float = sys.float_info.min <= abs(values[place]) < np.inf
    if not is_a_full_float:
        return True
    if name in ("filtered", "scale-factors"):
        # The function may divide α only after α has lost its figures.
        log_alpha = example.logs("forward")[place[0]].max()
        return bool(LOG_OF_SMALLEST_FLOAT < log_alpha < LOG_OF_SMALLEST_FULL_FLOAT)
    return False


def _is_right_on_the_start(function: Function, form: ReturnForm, example: Example) -> bool:
    """Whether the function is right on just the first few of the observations."""
    observed = example.observed
    start = [
        None if is_missing else example.model.symbols[k]
        for k, is_missing in zip(observed.values[:SHORT], observed.missing[:SHORT], strict=True)
    ]
    return compare(function, form, Example(example.model, start)).correct


def _on_its_storage(name: str, returned: object) -> str:
    """A sentence, if the array or the list that was returned cannot hold the right numbers."""
    if name == "best-path":
        return ""
    if isinstance(returned, np.ndarray) and returned.dtype.kind in "iu":
        return (
            f"Your array can hold only whole numbers (its dtype is {returned.dtype}), so every "
            "number between 0 and 1 becomes 0 in it. Make it with `dtype=float`."
        )
    if _repeats_one_row(returned):
        return (
            "All the rows of your table are the same list, so a change to one row changes every "
            "row. Make a new list for each row."
        )
    return ""


def _repeats_one_row(table: object) -> bool:
    """Whether every row is the very same list, as in `[[0] * J] * N`."""
    if not isinstance(table, list) or len(table) < 2:
        return False
    return isinstance(table[0], list) and all(row is table[0] for row in table)
