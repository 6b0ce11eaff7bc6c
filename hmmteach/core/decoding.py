"""Reading paths off Viterbi's steps.

The tie rule, the same for every kind of number: at the last column, and at each step back from
it, take the first of the tied states in the model's order.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmteach.core.display import Displayable
from hmmteach.core.errors import ImpossibleError, InputError
from hmmteach.core.inference import closing_terms, possible
from hmmteach.core.numbers import Array, read_only
from hmmteach.core.observations import Observed
from hmmteach.core.trellis import Step
from hmmteach.core.validation import Label


@dataclass(frozen=True, eq=False)
class Decoding(Displayable):
    """A path of states, and ln P(path, observations)."""

    states: tuple[Label, ...]
    observed: Observed
    indices: Array
    log_probability: float

    @cached_property
    def path(self) -> Array:
        """The label of the state at each n."""
        if self.states == tuple(range(len(self.states))):
            return self.indices
        one_type = len(set(map(type, self.states))) == 1
        return read_only(np.array(self.states, None if one_type else object)[self.indices])

    @property
    def is_possible(self) -> bool:
        return self.log_probability > -math.inf


def best_endings(last: Step) -> list[int]:
    """Every j that maximises δ_N(j) β_N(j)."""
    arithmetic, terms = last.model.arithmetic, closing_terms(last)
    if arithmetic.max(terms) == arithmetic.zero:
        raise ImpossibleError(last.n, at_end=True)
    if last.model.kind == "symbolic" and arithmetic.max(terms).free_symbols:
        raise InputError("Which path is best depends on the values of the model's sympy symbols.")
    return [int(j) for j in np.flatnonzero(arithmetic.reaches(terms, arithmetic.max(terms)))]


def best_paths(steps: Iterable[Step]) -> Iterator[tuple[int, ...]]:
    """Backtrack j*(n) = ψ_{n+1}(j*(n+1)). Yields every best path, the tie rule's choice first."""
    psi: list[Sequence[Sequence[int]]] = []
    for step in possible(steps):
        psi.append(step.survivors)
    path, pending = [0] * len(psi), [(step.n, j) for j in reversed(best_endings(step))]
    while pending:
        n, j = pending.pop()
        path[n] = j
        if n == 0:
            yield tuple(path)
        pending += [(n - 1, i) for i in reversed(psi[n][j])]


def backtrack(steps: Iterable[Step]) -> tuple[int, ...]:
    """The state indices of the best path."""
    return next(best_paths(steps))
