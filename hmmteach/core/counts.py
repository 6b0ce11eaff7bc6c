"""What the E step hands to the M step: counts, and the ratios in which they are divided."""

from typing import Any, NamedTuple

import numpy as np

from hmmteach.inputs.numbers import Array


class Counts(NamedTuple):
    """How often each parameter is used: along a known path, or expected over all paths."""

    initial: Array  # [j]    starts in j
    transition: Array  # [i, j] moves from i to j
    emission: Any  # what the emitter's `count` gives: for a table, [j, k] times that j emits k
    end: Array  # [j]    stops in j

    def plus(self, other: "Counts") -> "Counts":
        """The counts of two sequences together."""
        return Counts(
            self.initial + other.initial,
            self.transition + other.transition,
            self.emission + other.emission,
            self.end + other.end,
        )


class Ratio(NamedTuple):
    """The re-estimate of one table: its counts, over the total of each row."""

    numerator: Array
    denominator: Array  # with one entry for each row, so that the two broadcast together

    @classmethod
    def of_rows(cls, counts: Array) -> "Ratio":
        """Each count over the sum of its own row."""
        return cls(counts, counts.sum(axis=-1, keepdims=True))

    def divided(self, otherwise: Array) -> Array:
        """The quotients. A row whose total is 0 is taken from `otherwise`."""
        if all(self.denominator.flat):
            return np.asarray(self.numerator / self.denominator)
        quotients = otherwise.copy()
        np.divide(self.numerator, self.denominator, out=quotients, where=self.denominator != 0)
        return quotients
