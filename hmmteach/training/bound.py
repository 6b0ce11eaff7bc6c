"""Why EM climbs: the quasi-log-likelihood Q gives a lower bound on the gain in ln L.

With u_s and v_s the probabilities of path s under λ and λ*, Q(λ, λ*) = Σ_s u_s ln v_s, and

    ln(L* / L)  ≥  (Q(λ, λ*) − Q(λ, λ)) / L  =  Σ expected count · ln(new parameter / old one).

The right-hand form needs no list of paths. Over several sequences, both sides add up.
"""

from collections.abc import Mapping

import numpy as np

from hmmteach.core import EMStep
from hmmteach.core.table import table_gain
from hmmteach.inputs.numbers import Array


def lower_bound(step: EMStep) -> float:
    """(Q(λ, λ*) − Q(λ, λ)) / L, for the λ* that this iteration chose."""
    old, new = step.before.as_floats(), step.model.as_floats()
    from_moves = float(lower_bounds(step, new.chain.tables))
    return from_moves + old.emitter.gain(new.emitter, step.counts.emission)


def lower_bounds(step: EMStep, rivals: Mapping[str, Array]) -> Array:
    """The same for a λ* that differs from λ in these tables. An extra last axis gives many."""
    old = step.before.as_floats().parameters
    total = np.zeros(())
    for name, new in rivals.items():
        total = total + table_gain(old[name], new, getattr(step.counts, name))
    return total
