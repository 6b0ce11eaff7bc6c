"""Inputs so improbable that a number such as -999 cannot stand for −∞, or for ln 0.

A plain product underflows on them, which is no fault before lesson 8. So a function is given the
most improbable ones only if it has shown that it does not underflow.
"""

import random
from collections.abc import Iterator
from functools import cache

from hmmteach.core import HMM
from hmmteach.homework.checking.functions.comparing import compare
from hmmteach.homework.checking.functions.examples import Example
from hmmteach.homework.checking.functions.forms import ReturnForm
from hmmteach.homework.checking.functions.growth import lists_paths
from hmmteach.homework.checking.functions.trial import Function, Trial

TINY = 1e-290  # an emission, which is still a float in a product with a few plain numbers
LONG_LENGTHS = (20, 200, 1_600)  # at which ln δ is below -10⁴, -10⁵ and -10⁶


def improbable_examples(function: Function, form: ReturnForm) -> Iterator[Example]:
    """The improbable inputs that are fair to this function, with the plainest first."""
    if not _can_survive_underflow(form):
        return
    yield _improbable(4, 1e-76)  # ln δ is about -704, which a plain product can still hold
    if not avoids_underflow(function, form):
        return
    yield _improbable(4, TINY)
    if not lists_paths(function):
        for length in LONG_LENGTHS:
            yield _improbable(length, TINY)


def is_only_too_long(trial: Trial) -> bool:
    """Whether a function failed on one of the long inputs only by being too slow or too deep.

    That is no fault: exact fractions take too long there, and recursion goes too deep.
    """
    if len(trial.observations) not in LONG_LENGTHS:
        return False
    is_too_deep = (trial.error or "").startswith("Your function raised RecursionError")
    return trial.fault == "stopped" or is_too_deep


def avoids_underflow(function: Function, form: ReturnForm) -> bool:
    """Whether the function is right where every path is just too improbable for a float."""
    if not _can_survive_underflow(form):
        return False
    return all(compare(function, form, example).correct for example in _just_below_floats())


def _can_survive_underflow(form: ReturnForm) -> bool:
    """Whether a result of this form can be right on the improbable inputs.

    A plain trellis holds only zeros on them, and the scaled β behind a posterior overflows.
    """
    return form.name == "path" or form.algorithm == "scaled"


@cache
def _just_below_floats() -> list[Example]:
    """Two inputs on which ln δ is about -753.

    Their best paths end in different states, so no guess is right on both.
    """
    emission = [[9e-55, 1e-55, 1.0], [2e-55, 8e-55, 1.0]]
    model = HMM([0.6, 0.4], [[0.6, 0.4], [0.3, 0.7]], emission).as_floats()
    return [Example(model, [0, 1, 1, 0, 0, 1]), Example(model, [1, 0, 0, 1, 1, 0])]


@cache
def _improbable(length: int, tiny: float) -> Example:
    """An input on which every possible path has a `tiny` emission at every time.

    State 2 emits the observations easily, but cannot be reached. So it wins if a finite number
    takes the place of ln 0.
    """
    transition = [[0.6, 0.4, 0], [0.3, 0.7, 0], [0, 0, 1]]
    emission = [[0.9 * tiny, 0.1 * tiny, 1], [0.2 * tiny, 0.8 * tiny, 1], [0.5, 0.5, 0]]
    # The student is shown these numbers, so they are rounded to one figure.
    emission = [[float(f"{p:.1g}") for p in row] for row in emission]
    model = HMM([0.6, 0.4, 0], transition, emission).as_floats()
    example = Example(model, random.Random(0).choices((0, 1), k=length))
    log = f"{example.logs('viterbi')[-1].max():,.0f}".replace("-", "−")
    example.feature = (
        f"a probability of 0, and a best path whose probability has the logarithm {log}. "
        "No number above that can take the place of −∞ or of ln 0. Python writes −∞ as `-np.inf`"
    )
    return example
