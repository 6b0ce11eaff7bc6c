"""How each kind of number is multiplied and added, so that one recursion serves them all.

Fractions and sympy expressions are stored as they are. Floats are stored as their logarithms, where
a product is a sum and nothing underflows. `Probabilities` hides the difference.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

import numpy as np

from hmmteach.inputs.numbers import Array, Number, read_only
from hmmteach.inputs.probabilities import Kind, kind_of

# Two logarithms this close, relative to their size, differ only by rounding: they count as a tie.
TIE_TOLERANCE = 1e-13
LARGEST_LOG = -math.log(sys.float_info.min)  # of a number that a float can be trusted with


@dataclass(frozen=True)
class Arithmetic:
    """The operations on one kind of number. Only `store` takes plain probabilities."""

    kind: Kind
    zero: Number
    store: Callable[[Array], Array]  # plain probabilities → the form in which they are stored
    plain: Callable[[Array], Array]  # and back
    log: Callable[[Array | Number], Number]
    times: Callable[[Array, Array], Array]
    over: Callable[[Array, Array], Array]
    product: Callable[[Array], Number]  # over the first axis
    sum: Callable[[Array], Number]  # likewise
    max: Callable[[Array], Number]  # likewise
    reaches: Callable[[Array, Array], Array]  # is each term as large as the maximum?

    def probabilities(self, table: Array) -> "Probabilities":
        """A plain table, ready to compute with."""
        return Probabilities(read_only(self.store(table)), self)

    def probability(self, stored: Number) -> Number:
        """One plain number. Beyond the range of a float it is a Decimal, and not 0 or ∞."""
        if isinstance(stored, float) and LARGEST_LOG < abs(stored) < math.inf:
            return Context(prec=12, Emin=MIN_EMIN, Emax=MAX_EMAX).exp(Decimal(stored))
        return self.plain(stored)


@dataclass(eq=False, slots=True)
class Probabilities:
    """An array of probabilities. `*`, `/`, `sum` and `max` give what numpy's would."""

    array: Number  # as the arithmetic stores them
    arithmetic: Arithmetic

    def __mul__(self, other: "Probabilities") -> "Probabilities":
        return Probabilities(self.arithmetic.times(self.array, other.array), self.arithmetic)

    def __truediv__(self, other: "Probabilities") -> "Probabilities":
        return Probabilities(self.arithmetic.over(self.array, other.array), self.arithmetic)

    def __getitem__(self, index: Any) -> "Probabilities":
        return Probabilities(self.array[index], self.arithmetic)

    @property
    def T(self) -> "Probabilities":
        """The transpose."""
        return Probabilities(self.array.T, self.arithmetic)

    def sum(self, axis: int | None = None) -> "Probabilities":
        """The sum along an axis, or of every entry."""
        return Probabilities(self.arithmetic.sum(self._with_first(axis)), self.arithmetic)

    def max(self, axis: int | None = None) -> "Probabilities":
        """The maximum along an axis, or of every entry."""
        return Probabilities(self.arithmetic.max(self._with_first(axis)), self.arithmetic)

    def plain(self) -> Array:
        """The probabilities as an ordinary array."""
        return self.arithmetic.plain(self.array)

    def normalised(self) -> Array:
        """Each row divided by its sum, as an ordinary array."""
        columns = self.T
        return (columns / columns.sum(axis=0)).T.plain()

    def _with_first(self, axis: int | None) -> Array:
        """The array with this axis first, since an arithmetic works along the first one."""
        if axis is None:
            return np.ravel(self.array)
        if axis == 0:
            return np.asarray(self.array)
        return np.moveaxis(np.asarray(self.array), axis, 0)


def ones(like: Array) -> Array:
    """Ones of the same kind of number: a Python 1 would turn a fraction's quotient into a float."""
    return read_only(like * 0 + 1)


def log_floats(values: Array) -> Array:
    """Natural logarithms, with −∞ for 0 and no warning about it."""
    with np.errstate(divide="ignore"):
        logs: Array = np.log(values)
    return logs


def _unchanged(values: Array) -> Array:
    return values


def _log_fraction(value: Number) -> float:
    """It works for a fraction that is too small to be a float."""
    if value == 0:
        return -math.inf
    return math.log(value.numerator) - math.log(value.denominator)


def _log_symbolic(value: Number) -> Number:
    import sympy

    return sympy.log(value)


def _max_symbolic(left: Number, right: Number) -> Number:
    """The larger, or Max(left, right) if that depends on the values of the symbols."""
    import sympy

    if left == 0:
        return right
    if right == 0:
        return left
    are_numbers = not sympy.Tuple(left, right).free_symbols
    return sympy.Max(left, right, evaluate=are_numbers)


def _already_logs(logs: Array | Number) -> Number:
    return logs if np.ndim(logs) else float(logs)


def _reaches_within_rounding(logs: Array, best: Array) -> Array:
    return np.asarray(logs >= best - TIE_TOLERANCE * (1 + abs(best)))


EXACT = Arithmetic(
    kind="exact",
    zero=0,
    store=_unchanged,
    plain=_unchanged,
    log=np.vectorize(_log_fraction, otypes=[float]),
    times=np.multiply,
    over=np.divide,
    product=np.multiply.reduce,
    sum=np.add.reduce,
    max=np.maximum.reduce,
    reaches=np.equal,
)
SYMBOLIC = replace(
    EXACT,
    kind="symbolic",
    log=np.frompyfunc(_log_symbolic, 1, 1),
    max=np.frompyfunc(_max_symbolic, 2, 1).reduce,
)
LOGS = Arithmetic(
    kind="float",
    zero=-math.inf,
    store=log_floats,
    plain=np.exp,
    log=_already_logs,
    times=np.add,
    over=np.subtract,
    product=np.add.reduce,
    sum=np.logaddexp.reduce,
    max=np.maximum.reduce,
    reaches=_reaches_within_rounding,
)
_BY_KIND = {"exact": EXACT, "float": LOGS, "symbolic": SYMBOLIC}


def arithmetic_of(table: Array) -> Arithmetic:
    """The arithmetic for the kind of number in a table."""
    return _BY_KIND[kind_of(table)]
