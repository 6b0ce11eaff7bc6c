"""First guesses, from which `fit` starts EM."""

import itertools
from collections.abc import Iterator

import numpy as np

from hmmteach.core import HMM, Emitter
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

PLAIN_GUESSES = 2  # the first ones give every state an equal share, and the same tendency to stay


def guesses(
    emitter: Emitter, observed: Observed, states: tuple[Label, ...], rng: np.random.Generator
) -> Iterator[HMM]:
    """Endless starts. Each shares the observations out among the states, and fits each share."""
    J = len(states)
    present = ~observed.missing
    x = observed.values[present]
    allowed = observed.allowed(J)[present]
    for count, positions in enumerate(itertools.cycle(_ways_to_line_up(x))):
        is_plain = count < PLAIN_GUESSES
        shares = np.full(J, 1 / J) if is_plain else rng.dirichlet(np.full(J, 3.0))
        # Known states give each state a meaning, so then it matters which share each one gets.
        order = np.arange(J) if observed.known is None else rng.permutation(J)
        gamma = _shared_out(positions, shares, order, allowed)
        emission = emitter.first_guess(x, gamma, rng).as_given
        stay = 10 if is_plain else rng.choice([0, 3, 10, 50])
        # Each row has the weight `stay` on staying, 1 spread at random, and 0.1 spread evenly.
        moves = stay * np.eye(J) + rng.dirichlet(np.ones(J), J) + 0.1 / J
        yield HMM(
            np.ones(J),
            moves,
            emission,
            states=states,
            symbols=observed.symbols,
            row_sums="normalise",
        )


def _ways_to_line_up(x: Array) -> list[Array]:
    """In each way, every observation has a position from 0 to 1, and neighbours share a state.

    States may differ in level, in spread, or in any other way that lasts a while. Level is the
    most usual, so it takes every second turn.
    """
    ranks = x.argsort(kind="stable").argsort()
    by_size = (ranks + 0.5) / len(x)
    # A rare state has few of the observations, but its share of their range.
    by_range = (x - x.min()) / (np.ptp(x) or 1)
    by_distance_from_middle = abs(2 * by_size - 1)
    by_time = (np.arange(len(x)) + 0.5) / len(x)
    return [by_size, by_range, by_size, by_distance_from_middle, by_size, by_time]


def _shared_out(positions: Array, shares: Array, order: Array, allowed: Array) -> Array:
    """γ as [n, j]: the line from 0 to 1 is cut into these shares, for the states in this order.

    An observation whose state is known, as `allowed[n, j]` says, goes to that state instead.
    """
    cuts = shares.cumsum()[:-1]
    state_of_each = order[np.searchsorted(cuts, positions)]
    gamma = np.eye(len(shares))[state_of_each]
    is_known = ~allowed.all(axis=1)
    gamma[is_known] = allowed[is_known]
    # Every state gets a little of every observation, so that none is left with nothing.
    return np.asarray(gamma + 0.01 * (gamma.mean(axis=0) + 1 / len(positions)))
