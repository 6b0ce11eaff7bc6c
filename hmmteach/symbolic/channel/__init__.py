"""The lecture's exercise: a Markov chain of bits, seen through a noisy channel.

The first bit is 1 with probability a. A 0 is followed by a 1 with probability p, and a 1 by a 0
with probability q. The noise V is 0, +1 or −1, with the probabilities p0, p1 and the rest.

Here are the noise rule and a simulation. `formulas` has what sympy derives from the rule.
"""

import importlib
import random
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from hmmteach import core
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array, exact, is_symbolic

BITS = (0, 1)
PARAMETERS = ("p", "q", "a", "p0", "p1")
MAX_LENGTH = 10_000


def __getattr__(name: str) -> Any:
    """Let `channel.prediction` mean `channel.formulas.prediction`, and load sympy only then."""
    if name.startswith("_") or name == "formulas":
        raise AttributeError(name)
    return _from_formulas(name)


def _from_formulas(name: str) -> Any:
    return getattr(importlib.import_module(f"{__name__}.formulas"), name)


def output(x: int, v: int) -> int:
    """The bit received, when x is sent and the noise is v."""
    return 1 if x + v >= 1 else 0


def noise_distribution(p0: Any, p1: Any) -> dict[int, Any]:
    """P(V_n = v), for each v."""
    return {-1: 1 - p0 - p1, 0: p0, 1: p1}


def transition_rows(p: Any, q: Any) -> list[list[Any]]:
    """The matrix A of the bits that are sent."""
    return [[1 - p, p], [q, 1 - q]]


def emission_rows(p0: Any, p1: Any) -> list[list[Any]]:
    """The matrix B. Its entry [x][y] adds up the values of the noise that turn x into y."""
    rows: list[list[Any]] = [[0, 0], [0, 0]]
    for x in BITS:
        for v, probability in noise_distribution(p0, p1).items():
            rows[x][output(x, v)] += probability
    return rows


def model(**values: Any) -> HMM:
    """The channel as a hidden Markov model.

    Parameters
    ----------
    **values : number or str
        Any of the probabilities p, q, a, p0 and p1. Those not given stay as sympy symbols.

    Returns
    -------
    HMM
        Its states are the bits sent, and its symbols are the bits received.

    Examples
    --------
    >>> from hmmteach.symbolic import channel
    >>> channel.model(p0="1/2").emission[1, 1]
    p1 + 1/2
    """
    given = checked_parameters(values)
    p, q, a, p0, p1 = (
        given[name] if name in given else _from_formulas(name) for name in PARAMETERS
    )
    return HMM([1 - a, a], transition_rows(p, q), emission_rows(p0, p1))


def checked_parameters(values: Mapping[str, Any]) -> dict[str, Fraction]:
    """Some of the channel's parameters as fractions. Raises InputError if they are not possible."""
    given = {}
    for name, value in values.items():
        if name not in PARAMETERS:
            raise InputError(f"The channel has no {name}, only {', '.join(PARAMETERS)}.")
        number = exact(value)
        if is_symbolic(number) or not 0 <= number <= 1:
            raise InputError(f"{name} is {value}, but a probability lies between 0 and 1.")
        given[name] = number
    if given.get("p0", 0) + given.get("p1", 0) > 1:
        raise InputError("p0 + p1 is above 1, which leaves P(V = −1) below 0.")
    return given


@dataclass(frozen=True, eq=False)
class Transmission:
    """One run of the channel, with three beliefs that X_n = 1 at each time n."""

    model: HMM
    sent: tuple[int, ...]
    received: tuple[int, ...]
    predicted: Array  # given Y_0, …, Y_{n−1}
    filtered: Array  # given Y_0, …, Y_n
    smoothed: Array  # given Y_0, …, Y_N


def simulate(
    length: int, *, p: Any, q: Any, a: Any, p0: Any, p1: Any, seed: int = 0
) -> Transmission:
    """Send bits by the noise rule. A seed gives the same random numbers for any parameters."""
    if not 1 <= length <= MAX_LENGTH:
        raise InputError(f"length is {length:,}, but it must be from 1 to {MAX_LENGTH:,}.")
    given = checked_parameters({"p": p, "q": q, "a": a, "p0": p0, "p1": p1})
    hmm = model(**given).as_floats()
    noise = noise_distribution(given["p0"], given["p1"])
    noise_weights = [float(probability) for probability in noise.values()]

    generator = random.Random(seed)
    sent: list[int] = []
    received = []
    for _ in range(length):
        bit_weights = hmm.transition[sent[-1]] if sent else hmm.initial
        [x] = generator.choices(BITS, list(bit_weights))
        [v] = generator.choices(list(noise), noise_weights)
        sent.append(x)
        received.append(output(x, v))

    # Row n of core.predicted is about time n + 1, so the belief about time 0 goes in front.
    about_next_bit = core.predicted(hmm, received)[:, 1]
    return Transmission(
        hmm,
        tuple(sent),
        tuple(received),
        predicted=np.append(hmm.initial[1], about_next_bit[:-1]),
        filtered=core.filtered(hmm, received)[:, 1],
        smoothed=core.smoothed(hmm, received)[:, 1],
    )
