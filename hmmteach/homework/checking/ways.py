"""One problem, and the many ways in which it can be worked.

The marker compares an answer with the right working, with one for each mistake, with rounded ones,
and with ones that carry on from the student's own numbers. This module leads from any of them to
the others. What they compute is in `working`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from hmmteach.core import HMM, Algorithm
from hmmteach.errors import InputError
from hmmteach.homework.checking.own_numbers import Own, overlaid, silent_cells_name
from hmmteach.homework.checking.rounding import Rounding
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed


class _Way(NamedTuple):
    """What sets one working of a problem apart from the others."""

    kind: type[Any]  # `Working`, or the subclass that makes a mistake
    sequence: int = 0
    rounding: Rounding | None = None
    is_for_viterbi: bool = False


class WayOfWorking:
    """The base of `Working`: what the problem gives, and in which way it is being worked.

    Parameters
    ----------
    given
        The model on the sheet. If it has silent states, a trellis has only the states that emit.
    sequences
        The observations of the problem. This working is about the first: `on` gives the others.
    prior
        The distribution one step before the first observation, if the sheet gives that for π.
    is_along_routes
        Whether `routes.along_routes` made it, so that its paths hold the begin and end states.
    """

    is_mistaken: ClassVar[bool] = False

    def __init__(
        self,
        given: HMM,
        sequences: Sequence[Observed],
        prior: Array | None = None,
        is_along_routes: bool = False,
    ) -> None:
        if given.kind == "symbolic":
            raise InputError("Marking needs numbers, and this model holds sympy symbols.")
        self.given = given
        self.sequences = sequences
        self.prior = prior
        self.is_along_routes = is_along_routes

        self.index = 0  # of the sequence that it is about
        self.rounding: Rounding | None = None
        self.is_for_viterbi = False  # a move is its best route through silent states, not their sum
        self.own: Own = {}
        self._without_own: Self | None = None  # if it has `own`, a working that has none
        # The workings with the same `own` share this, so that each is made and computed only once.
        self._ways: dict[_Way, Any] = {_Way(type(self)): self}

    @classmethod
    def of(cls, model: HMM, observations: Observations) -> Self:
        """The working for one sequence, as a user gives it."""
        return cls(model, [checked_model(model).observe(observations)])

    @property
    def observed(self) -> Observed:
        return self.sequences[self.index]

    # Other ways to work the same problem

    @property
    def _way(self) -> _Way:
        return _Way(type(self), self.index, self.rounding, self.is_for_viterbi)

    def _in_way(self, way: _Way) -> Self:
        """The working of the same problem, with the same `own` numbers, in another way."""
        if way not in self._ways:
            other = way.kind(self.given, self.sequences, self.prior, self.is_along_routes)
            other.index = way.sequence
            other.rounding = way.rounding
            other.is_for_viterbi = way.is_for_viterbi
            other.own = self.own
            other._without_own = self._without_own
            other._ways = self._ways
            self._ways[way] = other
        found: Self = self._ways[way]
        return found

    def making(self, mistake: type[Any]) -> Self:
        """The same work, with this mistake in place of any other."""
        return self._in_way(_Way(mistake, self.index, self.rounding, self.is_for_viterbi))

    def on(self, sequence: int) -> Self:
        """The same work, on the sequence with this index."""
        return self._in_way(_Way(type(self), sequence, self.rounding, self.is_for_viterbi))

    def folded_for(self, algorithm: Algorithm) -> Self:
        """The same work, whose `model` has the moves that this algorithm uses.

        They differ only in a model with silent states, where Viterbi takes the best single route.
        """
        if not self.given.chain.silent:
            return self
        return self._in_way(_Way(type(self), self.index, self.rounding, algorithm == "viterbi"))

    @property
    def for_viterbi(self) -> Self:
        return self.folded_for("viterbi")

    def rounded_by(self, rounding: Rounding | None) -> Self:
        """The same work, with this rounding in place of any other."""
        return self._in_way(_Way(type(self), self.index, rounding, self.is_for_viterbi))

    # The student's own numbers

    def carrying_on(self, own: Own) -> Self:
        """The same work, with these numbers of the student's in place of any that it has."""
        start = type(self)(self.given, self.sequences, self.prior, self.is_along_routes)
        start.own = own
        start._without_own = self.unaided
        return start._in_way(self._way)

    @cached_property
    def unaided(self) -> Self:
        """The same work, with none of the student's numbers."""
        return self if self._without_own is None else self._without_own._in_way(self._way)

    def unaided_and_own(self) -> list[Self]:
        """The working without the student's numbers; and then with them, if there are any."""
        return [self] if self.unaided is self else [self.unaided, self]

    def uses_own_silent_cells(self, algorithm: str) -> bool:
        """Whether this trellis goes through the silent cells that the student wrote for it.

        A mistake changes the folded moves, so a working that makes one never does.
        """
        has_cells = self.has_own(silent_cells_name(algorithm)) and bool(self.given.chain.between)
        return has_cells and not self.is_mistaken

    def with_and_without_silent_cells(self, algorithm: str) -> list[Self]:
        """The same work; and if it uses the student's silent cells, then also without them.

        A student may also fold the routes, or miscopy a silent cell and use the right number.
        """
        if not self.uses_own_silent_cells(algorithm):
            return [self]
        cells = (silent_cells_name(algorithm), self.index)
        others = {key: table for key, table in self.own.items() if key != cells}
        return [self, self.carrying_on(others) if others else self.unaided]

    def has_own(self, name: str) -> bool:
        return (name, self.index) in self.own

    def own_table(self, name: str) -> Array | None:
        return self.own.get((name, self.index))

    def _own_or(self, name: str, worked: Any) -> Array:
        """The student's numbers wherever they wrote one, and elsewhere the worked ones."""
        return overlaid(np.asarray(worked), self.own_table(name))

    def _own_number_or(self, name: str, worked: Any) -> Any:
        return self._own_or(name, [worked])[0]
