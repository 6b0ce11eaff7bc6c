"""The M step when π is not free, but is the stationary distribution s(A) of the transitions.

It must raise   Q(A) = Σ_j e_j · ln s_j(A) + Σ_ij c_ij · ln a_ij,   whose maximum has no formula.
EM still climbs if each M step only goes uphill, and it stops at the same models.
"""

import math

import numpy as np

from hmmteach.core import HMM, Counts, Ratio, Rules, log_floats, m_step
from hmmteach.core.long_run import closed_classes, stationary_within
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array
from hmmteach.long_run import stationary

MOST_HALVINGS = 20  # of a step that goes too far


def with_stationary_start(model: HMM) -> HMM:
    """The model with its π replaced by its stationary distribution."""
    if model.silent:
        raise InputError('initial="stationary" is for a model that has no silent states.')
    return model.with_valid_tables({"initial": np.array(stationary(model))})


def stationary_m_step(model: HMM, counts: Counts, rules: Rules) -> HMM:
    """λ*, for a model whose π is stationary already. The emissions are refitted as usual."""
    refitted = m_step(model, counts, rules)
    counts = rules.adjusted(model, counts)
    s, A = model.initial, model.transition
    if "transition" not in rules.fixed:
        s, A = _uphill(s, A, counts)
    return refitted.with_valid_tables({"initial": s, "transition": A})


def _uphill(s: Array, A: Array, counts: Counts) -> tuple[Array, Array]:
    """An s and an A with a higher Q, or else the same ones."""
    old_height = _height(s, A, counts)
    new_A = Ratio.of_rows(counts.transition + _counts_from_starts(s, A, counts)).divided(A)
    for _ in range(MOST_HALVINGS):
        closed, *others = closed_classes(new_A)
        if not others:
            new_s = stationary_within(new_A, closed)
            if _height(new_s, new_A, counts) >= old_height:
                return new_s, new_A
        new_A = (A + new_A) / 2
    return s, A


def _counts_from_starts(s: Array, A: Array, counts: Counts) -> Array:
    """What the starts add to c_ij: a move that makes the observed starts likelier gains counts.

    The slope of Σ e · ln s along a_ij is s_i · h_j, where (I − A + 1) · h = e / s. As with c_ij,
    the count is a_ij times the slope.
    """
    starts_per_share = np.divide(counts.initial, s, out=np.zeros(len(s)), where=s > 0)
    h = np.linalg.lstsq(np.eye(len(s)) - A + 1, starts_per_share)[0]
    h -= h.min()  # rows sum to 1, so only differences matter, and no count may be negative
    return np.asarray(A * np.outer(s, h))


def _height(s: Array, A: Array, counts: Counts) -> float:
    """Q(A), where 0 · ln 0 is 0."""
    probabilities = np.append(s, A)
    uses = np.append(counts.initial, counts.transition)
    used = uses > 0
    return math.fsum(uses[used] * log_floats(probabilities[used]))
