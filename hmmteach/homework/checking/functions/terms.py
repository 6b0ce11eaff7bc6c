"""The first wrong number, in words, with the terms that make the right one."""

import math
import sys
from collections.abc import Iterable
from decimal import localcontext

import numpy as np

from hmmteach.homework.checking.decimals import FINE, written
from hmmteach.homework.checking.functions.comparing import log_of_path
from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, STEPS, Example
from hmmteach.inputs.numbers import Array
from hmmteach.notation import get_notation, written_cell
from hmmteach.notation.letters import as_text
from hmmteach.notation.numerals import figures, from_log

WRITTEN_OUT = 200  # observations, beyond which no path or sum over time is written out
DIGITS = 7  # so that the right number, as it is shown, would pass
SMALLEST_LOG = math.log(sys.float_info.min)


def wrong_number(example: Example, name: str, place: tuple[int, ...], values: Array) -> str:
    """A sentence that names the number, with its wrong value and its right one."""
    if name == "best-path":
        return _wrong_path(example, values, place[0])
    if name in CAN_UNDERFLOW:
        right = _from_log(example.logs(name)[place], DIGITS)
    else:
        right = figures(example.truth(name)[place].item(), DIGITS)
    yours = figures(float(values[place]), DIGITS)
    return f"Your {_label(example, name, place)} is {yours}, and should be {right}."


def terms(example: Example, name: str, place: tuple[int, ...]) -> str:
    """A sentence that works the right number out, or nothing if there is no short one."""
    label, is_short = _label(example, name, place), len(example.observed) <= WRITTEN_OUT
    if name in STEPS:
        return (
            f"{written_cell(example.model, example.observed, name, example.truth(name), *place)}."
        )
    if name == "likelihood":
        return f"It is the sum of the last row of α: {_sum(example.truth('forward')[-1])}."
    if name == "log-likelihood" and is_short:
        logs = " + ".join(f"ln {figures(c)}" for c in example.truth("scale-factors").tolist())
        return f"It is the sum of the logarithms of the scale factors: {logs}."
    if name in ("posterior", "initial"):
        cell = place if name == "posterior" else (0, *place)
        alpha, beta = (_from_log(example.logs(sweep)[cell]) for sweep in ("forward", "backward"))
        return f"{label} = α · β / L = {alpha} · {beta} / {_from_log(example.logs('likelihood'))}."
    if name in ("filtered", "scale-factors"):
        c = example.truth("scale-factors")[place[0]]
        column = example.truth("filtered")[place[0]] * c
        return f"Before it is divided, that row of α is {_sum(column)}, which sums to {figures(c)}."
    if name in ("transition", "emission") and is_short:
        with localcontext(FINE):
            top, bottom = example.work.ratio(name, {0: None}, 0)
        count, total = written(top[place]), written(bottom[place[0], 0])
        return f"That is an expected count of {count}, divided by the total of its row, {total}."
    return ""


def _label(example: Example, name: str, place: tuple[int, ...]) -> str:
    if name in (*STEPS, "posterior", "filtered"):
        setting = "scaled_forward" if name == "filtered" else name
        return as_text(get_notation().symbol(setting, place[0], example.model.states[place[1]]))
    if name == "scale-factors":
        has_two_kinds = get_notation().has_reciprocal_scale
        return f"{'column sum' if has_two_kinds else 'scale factor'} [{place[0]}]"
    if place:
        return f"{name}{list(place)}"
    return "L" if name == "likelihood" else "ln L"


def _wrong_path(example: Example, path: Array, n: int) -> str:
    best, J = example.truth("best-path"), example.model.J
    if strays := [state for state in path.tolist() if state not in range(J)]:
        return f"Your path holds {figures(strays[0])}, but the states are 0 to {J - 1}."
    yours, right = (_from_log(log_of_path(example, x), DIGITS) for x in (path, best))
    if len(path) > WRITTEN_OUT:
        return (
            f"Your path has the probability {yours}, and the best one has {right}. "
            f"They first differ at index {n}."
        )
    return (
        f"Your path is {' '.join(map(figures, path.tolist()))}, with the probability {yours}. "
        f"The path {' '.join(map(str, best.tolist()))} is more probable: it has {right}."
    )


def _from_log(log: float | Array, digits: int = 4) -> str:
    return as_text(from_log(float(log), digits))


def _sum(numbers: Iterable[np.float64]) -> str:
    return " + ".join(figures(float(number)) for number in numbers)
