"""The first wrong number, in words, with the terms that make the right one.

In each function, `name` is the part of the result that holds the number, such as "forward" or
"transition", and `place` is its indices in that part.
"""

from collections.abc import Iterable
from decimal import localcontext

import numpy as np

from hmmteach.homework.checking.decimals import FINE, written
from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, STEPS, Example
from hmmteach.inputs.numbers import Array
from hmmteach.notation import get_notation, written_cell
from hmmteach.notation.inline import as_text
from hmmteach.notation.numerals import figures, from_log

LONGEST_WRITTEN_OUT = 200  # observations, beyond which no path or sum over time is written out
DIGITS = 7  # so that the right number, as it is shown, would pass


def wrong_number(example: Example, name: str, place: tuple[int, ...], values: Array) -> str:
    """A sentence that names the number, with its wrong value and its right one."""
    if name == "best-path":
        return _wrong_path(example, values, first_difference=place[0])
    if name in CAN_UNDERFLOW:
        right = _written_from_log(example.logs(name)[place], DIGITS)
    else:
        right = figures(example.truth(name)[place].item(), DIGITS)
    yours = figures(float(values[place]), DIGITS)
    return f"Your {_label(example, name, place)} is {yours}, and should be {right}."


def how_it_is_made(example: Example, name: str, place: tuple[int, ...]) -> str:
    """A sentence that works the right number out, or nothing if there is no short one."""
    is_short = len(example.observed) <= LONGEST_WRITTEN_OUT
    if name in STEPS:
        cell = written_cell(example.model, example.observed, name, example.truth(name), *place)
        return f"{cell}."
    if name == "likelihood":
        last_row = _written_as_sum(example.truth("forward")[-1])
        return f"It is the sum of the last row of α: {last_row}."
    if name == "log-likelihood" and is_short:
        logs = " + ".join(f"ln {figures(c)}" for c in example.truth("scale-factors").tolist())
        return f"It is the sum of the logarithms of the scale factors: {logs}."
    if name == "posterior":
        return f"{_label(example, name, place)} = {_written_gamma(example, *place)}."
    if name == "initial":  # the new π_j is γ_0(j)
        return f"{_label(example, name, place)} = {_written_gamma(example, 0, *place)}."
    if name in ("filtered", "scale-factors"):
        c = example.truth("scale-factors")[place[0]]
        row = _written_as_sum(example.truth("filtered")[place[0]] * c)
        return f"Before it is divided, that row of α is {row}, which sums to {figures(c)}."
    if name in ("transition", "emission") and is_short:
        with localcontext(FINE):
            counts, totals = example.work.ratio(name, {0: None}, pseudocount=0)
        count = written(counts[place])
        total = written(totals[place[0], 0])
        return f"That is an expected count of {count}, divided by the total of its row, {total}."
    return ""


def _label(example: Example, name: str, place: tuple[int, ...]) -> str:
    """What the message calls the number, such as "ln L" or "transition[0, 1]"."""
    if name in (*STEPS, "posterior", "filtered"):
        n, j = place
        letter = "scaled_forward" if name == "filtered" else name
        return as_text(get_notation().symbol(letter, n, example.model.states[j]))
    if name == "scale-factors":
        # In Rabiner's notation "scale factor" means 1 over this number.
        noun = "column sum" if get_notation().has_reciprocal_scale else "scale factor"
        return f"{noun} [{place[0]}]"
    if name == "likelihood":
        return "L"
    if name == "log-likelihood":
        return "ln L"
    return f"{name}{list(place)}"


def _wrong_path(example: Example, path: Array, first_difference: int) -> str:
    """The sentences that set the function's path beside a best one."""
    J = example.model.J
    not_states = [state for state in path.tolist() if state not in range(J)]
    if not_states:
        return f"Your path holds {figures(not_states[0])}, but the states are 0 to {J - 1}."
    best = example.truth("best-path")
    yours = _written_from_log(example.log_of_path(path), DIGITS)
    right = _written_from_log(example.log_of_path(best), DIGITS)
    if len(path) > LONGEST_WRITTEN_OUT:
        return (
            f"Your path has the probability {yours}, and the best one has {right}. "
            f"They first differ at index {first_difference}."
        )
    return (
        f"Your path is {' '.join(map(figures, path.tolist()))}, with the probability {yours}. "
        f"The path {' '.join(map(str, best.tolist()))} is more probable: it has {right}."
    )


def _written_gamma(example: Example, n: int, j: int) -> str:
    """The formula for γ_n(j), and then the same with its numbers."""
    alpha = _written_from_log(example.logs("forward")[n, j])
    beta = _written_from_log(example.logs("backward")[n, j])
    L = _written_from_log(example.logs("likelihood"))
    return f"α · β / L = {alpha} · {beta} / {L}"


def _written_from_log(log: float | Array, digits: int = 4) -> str:
    """The number that has this logarithm, as text. It may be too small for a float."""
    return as_text(from_log(float(log), digits))


def _written_as_sum(numbers: Iterable[np.float64]) -> str:
    return " + ".join(figures(float(number)) for number in numbers)
