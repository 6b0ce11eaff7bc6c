"""Scoring and decoding a whole sequence, in floats, at any length."""

import numpy as np

from hmmteach.core import engine
from hmmteach.core.arithmetic import TIE_TOLERANCE
from hmmteach.core.decoding import Decoding
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array, read_only
from hmmteach.core.observations import Observations, observe
from hmmteach.core.paths import held_path_probability


def log_likelihood(model: HMM, observations: Observations) -> float:
    """ln P(observations); −∞ if the model cannot emit them."""
    return engine.log_likelihood(model.as_floats(), [observe(model.symbols, observations)])


def posterior(model: HMM, observations: Observations) -> Array:
    """γ_n(j) = P(X_n = j | all the observations), as floats [n, j]."""
    return engine.posterior(model.as_floats(), observe(model.symbols, observations))


def viterbi(model: HMM, observations: Observations) -> Decoding:
    """The most probable path. Of tied paths, the one whose states come first, from the end."""
    observed = observe(model.symbols, observations)
    x, log_probability = engine.viterbi(model.as_floats(), observed)
    return Decoding(model.states, observed, read_only(x), log_probability)


def posterior_decoding(model: HMM, observations: Observations) -> Decoding:
    """The most probable state at each n. Together they may form an impossible path."""
    observed = observe(model.symbols, observations)
    gamma = posterior(model, observed)
    best = gamma.max(axis=1, keepdims=True)
    x = np.argmax(gamma >= best - 100 * TIE_TOLERANCE, axis=1)
    log_probability = float(held_path_probability(model.as_floats(), observed.codes, x))
    return Decoding(model.states, observed, read_only(x), log_probability)
