"""Which state of a refit is which. The likelihood is the same however the states are numbered."""

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.training.result import Training, free_parameters

CLEAR_SHARE = 0.55  # two states that emit alike would each take about a half


def matched(refit: HMM, simulated: Batch, x: Array, fit: Training) -> HMM:
    """The refit, numbered so that its states agree most with the true path x of its data.

    Agreement is counted in observations, so units and the kind of emission play no part.
    """
    if _is_plainly_in_order(refit, simulated, x):
        order = np.arange(refit.J)
    else:
        order = best_assignment(_agreement(x, fast.posteriors(refit, simulated)))
    if (order == np.arange(refit.J)).all() or not _can_renumber(fit, order):
        return refit
    return renumbered(refit, order)


def _is_plainly_in_order(refit: HMM, simulated: Batch, x: Array) -> bool:
    """Does the refit's state j take most of true state j's observations, by their values alone?

    That is nearly always so, and it needs no forward-backward.
    """
    logs = refit.emitter.log_table(simulated.observed.values)
    b = np.exp(logs - logs.max(axis=1, keepdims=True))
    agreement = _agreement(x, b / b.sum(axis=1, keepdims=True))
    return bool((agreement.diagonal() > CLEAR_SHARE * agreement.sum(axis=1)).all())


def _agreement(x: Array, beliefs: Array) -> Array:
    """[i, j] is the sum of beliefs[n, j] over the n at which the true state is i."""
    J = beliefs.shape[1]
    return np.array([np.bincount(x, column, J) for column in beliefs.T]).T


def renumbered(model: HMM, order: Array) -> HMM:
    """The model whose state i does what state order[i] did. It has no silent states."""
    tables = {
        "initial": model.initial[order],
        "transition": model.transition[np.ix_(order, order)],
        "emission": model.emitter[order],
    }
    if model.end is not None:
        tables["end"] = model.end[order]
    return model.with_valid_tables(tables)


def _can_renumber(fit: Training, order: Array) -> bool:
    """Not if the states have meanings already: from known states, fixed tables or given zeros."""
    model = fit.model
    if model.silent or fit.data.observed.known is not None:
        return False
    other = renumbered(model, order)
    if "emission" in fit.rules.fixed and other.emitter.identity != model.emitter.identity:
        return False
    for name, table in model.parameters.items():
        if name in fit.rules.fixed and (other.parameters[name] != table).any():
            return False
        if zeros_were_given(fit) and ((other.parameters[name] == 0) != (table == 0)).any():
            return False
    return True


def zeros_were_given(fit: Training) -> bool:
    """Was each 0 of the fitted model a 0 before training too? If not, any may have been learnt."""
    return free_parameters(fit.model, fit.rules) == fit.free_parameters


def best_assignment(gains: Array) -> Array:
    """A different column for each row of a square table, so that the total gain is the largest.

    This is the Hungarian method, as an auction. Each row in turn takes the column that is best for
    it at the present prices. If that is taken, the prices of the columns in dispute rise until one
    of their bidders likes another column as much. That goes on until a free column is reached.
    """
    J = len(gains)
    favourites = gains.argmax(axis=1)
    if len(set(favourites.tolist())) == J:
        return np.asarray(favourites)
    prices = np.zeros(J)
    owners = np.full(J, -1)  # of each column
    for row in range(J):
        disputed = np.zeros(J, bool)
        # Any bidder loses at least `losses[j]` by moving to column j. The one that loses least
        # would leave the column `left[j]`, which is −1 for the new row.
        worth = gains[row] - prices
        losses, left = worth.max() - worth, np.full(J, -1)
        while True:
            column = int(np.where(disputed, np.inf, losses).argmin())
            rise = losses[column]
            prices[disputed] += rise
            losses[~disputed] -= rise
            if owners[column] < 0:
                break
            disputed[column] = True
            worth = gains[owners[column]] - prices
            is_less = ~disputed & (worth[column] - worth < losses)
            losses[is_less], left[is_less] = worth[column] - worth[is_less], column
        while left[column] >= 0:  # each bidder on the way moves on to its new column
            owners[column], column = owners[left[column]], left[column]
        owners[column] = row
    return np.argsort(owners)
