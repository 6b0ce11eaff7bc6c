"""The algorithms' identities, checked on the core's own steps against sums over paths."""

from hmmteach.symbolic.identities.learning import maximisation, weighted_counts
from hmmteach.symbolic.identities.trellis import backward, forward, likelihood, viterbi
from hmmteach.symbolic.identity import Identity
from hmmteach.symbolic.quasi import QuasiLikelihood, quasi_likelihood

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
