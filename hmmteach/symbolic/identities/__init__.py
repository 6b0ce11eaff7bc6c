"""The algorithms' identities, checked on the core's own steps against sums over paths."""

from hmmteach.symbolic.identities.learning import maximisation, weighted_counts
from hmmteach.symbolic.identities.quasi import QuasiLikelihood, quasi_likelihood
from hmmteach.symbolic.identities.result import Identity
from hmmteach.symbolic.identities.trellis import backward, forward, likelihood, viterbi

__all__ = [
    "Identity",
    "QuasiLikelihood",
    "backward",
    "forward",
    "likelihood",
    "maximisation",
    "quasi_likelihood",
    "viterbi",
    "weighted_counts",
]
