"""Whole-sequence answers from the readable steps. `compiled` is this module's fast twin."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from hmmteach.core.counts import Counts, expected_counts
from hmmteach.core.decoding import backtrack
from hmmteach.core.errors import ImpossibleError
from hmmteach.core.inference import forward_backward, held_likelihood, smoothed
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array, Number
from hmmteach.core.observations import Observed
from hmmteach.core.paths import held_path_probability
from hmmteach.core.trellis import viterbi_steps


def log_likelihood(model: HMM, sequences: Sequence[Observed]) -> float:
    return sum(float(held_likelihood(model, observed)) for observed in sequences)


def posterior(model: HMM, observed: Observed) -> Array:
    return smoothed(model, observed)


def viterbi(model: HMM, observed: Observed) -> tuple[Array, float]:
    x = np.array(backtrack(viterbi_steps(model, observed)))
    return x, float(held_path_probability(model, observed.codes, x))


def expectation(model: HMM, sequences: Sequence[Observed]) -> tuple[Counts, Number]:
    """The expected counts and ln L, both summed over the sequences."""
    counts, total = [], 0
    for index, observed in enumerate(sequences):
        try:
            both = forward_backward(model, observed)
        except ImpossibleError as error:
            raise error.among(index, len(sequences)) from None
        counts.append(expected_counts(both))
        total += model.arithmetic.log(both.held_likelihood)
    return reduce(Counts.plus, counts), total
