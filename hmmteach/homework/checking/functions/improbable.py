"""Inputs so improbable that a number such as -999 cannot stand for −∞, or for ln 0.

A plain product underflows on them, which is no fault before lesson 8. So a function is given them
only if it has shown that it does not underflow.
"""

import random
from collections.abc import Iterator
from functools import cache

from hmmteach.core import HMM
from hmmteach.homework.checking.functions.comparing import compared
from hmmteach.homework.checking.functions.examples import Example
from hmmteach.homework.checking.functions.forms import Form
from hmmteach.homework.checking.functions.growth import lists_paths
from hmmteach.homework.checking.functions.trial import Function, Trial

TINY = 1e-290  # an emission, which is still a float in a product with a few plain numbers
LONG_LENGTHS = (20, 200, 1_600)  # at which ln δ is below -10⁴, -10⁵ and -10⁶


def improbable_examples(function: Function, form: Form) -> Iterator[Example]:
    """Those that are fair to this function, the plainest first."""
    if not _can_show_a_stand_in(form):
        return
    yield _improbable(4, 1e-76)  # ln δ is about -704, which a plain product can still hold
    if not avoids_underflow(function, form):
        return
    yield _improbable(4, TINY)
    if not lists_paths(function):
        yield from (_improbable(length, TINY) for length in LONG_LENGTHS)


def is_only_too_long(trial: Trial) -> bool:
    """On the long inputs, exact fractions take too long and recursion goes too deep."""
    is_too_deep = (trial.error or "").startswith("Your function raised RecursionError")
    is_too_much = trial.fault == "stopped" or is_too_deep
    return is_too_much and len(trial.observations) in LONG_LENGTHS


def avoids_underflow(function: Function, form: Form) -> bool:
    """Is it right where every path is just too improbable for a float?"""
    return _can_show_a_stand_in(form) and all(
        compared(function, [form], example)[0] for example in _just_below_floats()
    )


def _can_show_a_stand_in(form: Form) -> bool:
    """A plain trellis holds only zeros on these inputs, and a scaled β overflows."""
    return form.name == "path" or form.algorithm == "scaled"


@cache
def _just_below_floats() -> list[Example]:
    """ln δ is about -753. The best paths end in different states, so no guess is right on both."""
    emission = [[9e-55, 1e-55, 1.0], [2e-55, 8e-55, 1.0]]
    model = HMM([0.6, 0.4], [[0.6, 0.4], [0.3, 0.7]], emission).as_floats()
    return [Example(model, [0, 1, 1, 0, 0, 1]), Example(model, [1, 0, 0, 1, 1, 0])]


@cache
def _improbable(length: int, tiny: float) -> Example:
    """State 2 emits the observations easily, but cannot be reached. A stand-in lets it win."""
    transition = [[0.6, 0.4, 0], [0.3, 0.7, 0], [0, 0, 1]]
    emission = [[0.9 * tiny, 0.1 * tiny, 1], [0.2 * tiny, 0.8 * tiny, 1], [0.5, 0.5, 0]]
    emission = [[float(f"{p:.1g}") for p in row] for row in emission]  # short, to be read
    model = HMM([0.6, 0.4, 0], transition, emission).as_floats()
    example = Example(model, random.Random(0).choices((0, 1), k=length))
    log = f"{example.logs('viterbi')[-1].max():,.0f}".replace("-", "−")
    example.feature = (
        f"a probability of 0, and a best path whose probability has the logarithm {log}. "
        "No number above that can take the place of −∞ or of ln 0. Python writes −∞ as `-np.inf`"
    )
    return example
