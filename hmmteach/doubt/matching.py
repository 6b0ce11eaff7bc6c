"""Which state of a refit is which. The likelihood is the same however the states are numbered."""

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.training.result import Training, free_parameters


def matched(refit: HMM, simulated: Batch, x: Array, fit: Training) -> HMM:
    """The refit, numbered so that its states agree most with the true path x of its data.

    Agreement is counted in observations, so units and the kind of emission play no part.
    """
    gamma = fast.posteriors(refit, simulated)
    # [i, j]: for how long the true state was i while the refit believes in j
    agreement = np.array([np.bincount(x, weights, refit.J) for weights in gamma.T]).T
    order = best_assignment(agreement)
    if (order == np.arange(refit.J)).all() or not _can_renumber(fit, order):
        return refit.with_valid_tables({})  # a copy, without the engine's cached tables
    return renumbered(refit, order)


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
