"""How the backends read b_j(o_n). Any emitter gives logarithms; two kinds have a quicker way."""

from typing import Any

import numpy as np

from hmmteach.core import HMM, Table
from hmmteach.families import Gaussian
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed


def log_b(model: HMM, observed: Observed) -> Array:
    """The logarithm of b_j(o_n) as [j, n]. It is −∞ where the state is known to be another."""
    if observed.known is None and not model.emitter.discrete:
        return model.emitter.log_table(observed.values).T  # `model.b` would copy it
    logs: Array = model.emitter.b(observed)[:].array.T  # a new array, with a column for each n
    if observed.known is not None:
        n = np.flatnonzero(observed.known >= 0)
        j = observed.known[n]
        in_known_state = logs[j, n]
        logs[:, n] = -np.inf
        logs[j, n] = in_known_state
    return logs


def counts(model: HMM, observed: Observed, gamma: Array) -> Any:
    """The emitter's counts, from γ as [n, j]."""
    by_symbol = rows_by_symbol(model)
    if by_symbol is None:
        return model.emitter.count(observed.values, gamma)
    # `count` would read all the observations once for each symbol.
    totals = [np.bincount(observed.values, weights, len(by_symbol)) for weights in gamma.T]
    return model.emitter.count_totals(np.arange(len(by_symbol)), np.array(totals).T)


def has_few_rows(model: HMM, observed: Observed) -> bool:
    """Whether b_j(o_n) can be looked up in a short table, with a row for each symbol or count."""
    return observed.known is None and model.emitter.discrete


def rows_by_symbol(model: HMM) -> Array | None:
    """b_j(k) as [k, j], if that is a fixed table, which can then be prepared once for all calls."""
    return model.emitter.by_symbol if isinstance(model.emitter, Table) else None


def parabolas(model: HMM) -> Array | None:
    """The coefficients of ln b_j(x), if that is a parabola, which a kernel can work out itself."""
    # A subclass may have changed the density.
    return model.emitter.parabolas() if type(model.emitter) is Gaussian else None
