"""The stationary distribution s of a chain: the one for which s · A = s."""

import numpy as np

from hmmteach.core.arithmetic import ones
from hmmteach.inputs.numbers import Array


def closed_classes(transition: Array) -> list[tuple[int, ...]]:
    """The sets of states that all lead to one another, and that the chain can never leave."""
    J = len(transition)
    if (transition != 0).all():
        return [tuple(range(J))]
    reaches = np.eye(J) + (transition != 0)
    for _ in range(J.bit_length()):  # each round doubles the number of moves that are allowed
        reaches = np.sign(reaches @ reaches)
    can_always_return = (reaches <= reaches.T).all(axis=1)
    return sorted({tuple(row.nonzero()[0].tolist()) for row in reaches[can_always_return]})


def stationary_within(transition: Array, closed: tuple[int, ...]) -> Array:
    """The stationary distribution that lies in one closed class. It is 0 outside that class.

    The states are taken out one at a time, and the moves through each are added to the direct ones
    (Grassmann, Taksar and Heyman, Operations Research 33, 1985). Nothing is ever subtracted, so
    floats keep their digits even if a state is very rarely left.
    """
    a = transition[np.ix_(closed, closed)]
    for k in range(len(a) - 1, 0, -1):
        leaving = a[k, :k].sum()
        a[:k, k] /= leaving  # now the time spent in k for each step spent in an earlier state
        a[:k, :k] += np.outer(a[:k, k], a[k, :k])
    times = ones(a[0]).copy()  # spent in each state, for each step spent in the first
    for k in range(1, len(a)):
        times[k] = times[:k] @ a[:k, k]
    s: Array = transition[0] * 0
    s[list(closed)] = times / times.sum()
    return s
