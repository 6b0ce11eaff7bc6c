"""How often each parameter is used: counted on a known path, or expected over all paths."""

from typing import NamedTuple

import numpy as np

from hmmteach.core.inference import ForwardBackward
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array


class Counts(NamedTuple):
    initial: Array  # [j]    starts in j
    transition: Array  # [i, j] moves from i to j
    emission: Array  # [j, k] times that j emits k
    end: Array  # [j]    stops in j

    def plus(self, other: "Counts") -> "Counts":
        return Counts(*map(np.add, self, other))


def expected_counts(both: ForwardBackward) -> Counts:
    """The E step for one sequence: γ summed for states, and ξ summed for moves."""
    model, gamma = both.model, both.gamma
    emitted = model.emitting * 0  # [k, j]; missing observations land in the extra last row
    np.add.at(emitted, both.observed.codes, gamma)
    return Counts(gamma[0], sum(both.xi(), model.transition * 0), emitted[:-1].T, gamma[-1])


def path_counts(model: HMM, o: Array, x: Array) -> Counts:
    """The counts along one path, for codes o and state indices x."""
    J, K, x = model.J, model.K, x.astype(np.intp)

    def tally(cells: Array, *shape: int) -> Array:
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        return np.asarray(counts + model.initial[0] * 0)  # in the model's kind of number

    return Counts(
        tally(x[:1], J),
        tally(x[:-1] * J + x[1:], J, J),
        tally(x * (K + 1) + o, J, K + 1)[:, :K],
        tally(x[-1:], J),
    )
