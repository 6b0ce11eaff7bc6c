"""Single paths, and the brute-force list of them all: the definition that the trellis speeds up."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hmmteach.core.errors import InputError
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array, Number
from hmmteach.core.observations import Observations, Observed, observe, state_indices
from hmmteach.core.validation import Label

MAX_PATHS = 2**20


class WeightedPath(NamedTuple):
    path: tuple[Label, ...]
    probability: Number


def path_indices(model: HMM, observed: Observed, path: Iterable[Label]) -> Array:
    x = state_indices(model.states, path)
    if len(x) != len(observed):
        raise InputError(f"The path has {len(x)} states, for {len(observed)} observations.")
    return x


def held_path_probability(model: HMM, o: Array, x: Array) -> Number:
    """π_{x_0} · Π a_{x_{n−1} x_n} · Π b_{x_n}(o_n) · β_N(x_N), for codes o and state indices x."""
    factors = [
        model.initial[x[:1]],
        model.transition[x[:-1], x[1:]],
        model.emitting[o, x],
        model.stopping[x[-1:]],
    ]
    return model.arithmetic.product(model.arithmetic.hold(np.concatenate(factors)))


def path_probability(model: HMM, observations: Observations, path: Iterable[Label]) -> Number:
    """P(X_0 = x_0, …, X_N = x_N, Y_0 = o_0, …, Y_N = o_N)."""
    observed = observe(model.symbols, observations)
    held = held_path_probability(model, observed.codes, path_indices(model, observed, path))
    return model.arithmetic.probability(held)


def enumerate_paths(model: HMM, observations: Observations) -> Iterator[WeightedPath]:
    """All J^(N+1) paths, each with its joint probability, impossible ones included."""
    o = observe(model.symbols, observations).codes
    if model.J ** min(len(o), 64) > MAX_PATHS:
        raise InputError(
            f"There are {model.J}^{len(o)} paths, and at most {MAX_PATHS:,} can be listed. "
            "The forward algorithm sums them without listing them."
        )
    return (
        WeightedPath(
            tuple(model.states[j] for j in x),
            model.arithmetic.probability(held_path_probability(model, o, np.array(x))),
        )
        for x in itertools.product(range(model.J), repeat=len(o))
    )
