"""The rows of the silent states in a trellis, as a profile HMM has them.

A silent cell belongs to the same column as the last emission, so there is also a column before the
first emission. Each function gives one column, with a cell for each of `model.chain.between`.
"""

from hmmteach.core.arithmetic import Probabilities, ones
from hmmteach.core.chain import OUTSIDE
from hmmteach.core.model import HMM
from hmmteach.core.steps import advance


def silent_alpha(model: HMM, alpha: Probabilities | None) -> Probabilities:
    """From a column of α, the sum over the routes on to each silent state.

    With None, it is the column before the first emission.
    """
    into = model.store(model.all_routes.moves[:, model.chain.between])
    if alpha is None:
        return into[OUTSIDE]
    return advance(alpha, into[model.chain.emitting]).sum(axis=0)


def silent_delta(model: HMM, delta: Probabilities | None) -> Probabilities:
    """From a column of δ, the best route on to each silent state.

    With None, it is the column before the first emission.
    """
    into = model.store(model.best_routes.moves[:, model.chain.between])
    if delta is None:
        return into[OUTSIDE]
    return advance(delta, into[model.chain.emitting]).max(axis=0)


def silent_beta(model: HMM, onward: Probabilities | None) -> Probabilities:
    """The β of each silent state, from onward[j] = b_j(o_{n+1}) · β_{n+1}(j).

    With None, it is the last column, where nothing is left to emit.
    """
    out_of = model.all_routes.moves[model.chain.between]
    if onward is not None:
        return advance(onward, model.store(out_of[:, model.chain.emitting].T)).sum(axis=0)
    stops = out_of[:, OUTSIDE]
    return model.store(ones(stops) if model.end is None else stops)
