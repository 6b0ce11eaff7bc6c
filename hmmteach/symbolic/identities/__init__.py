"""The algorithms' identities, checked on the core's own steps against sums over paths.

Each result's `holds` speaks of the size that was checked, and of no other.
"""

from hmmteach.symbolic.identities.identity import Identity
from hmmteach.symbolic.identities.quasi import QuasiLikelihood, quasi_likelihood
from hmmteach.symbolic.identities.recursions import backward, forward, likelihood, viterbi
from hmmteach.symbolic.identities.reestimates import maximisation, weighted_counts
from hmmteach.symbolic.identities.weighted_fits import gaussian_fit, poisson_fit

__all__ = [
    "Identity", "QuasiLikelihood", "backward", "forward", "gaussian_fit", "likelihood",
    "maximisation", "poisson_fit", "quasi_likelihood", "viterbi", "weighted_counts",
]  # fmt: skip
