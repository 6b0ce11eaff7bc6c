"""The hidden Markov model λ = (A, B, π)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

import numpy as np

from hmmteach.core import validation
from hmmteach.core.arithmetic import EXACT, LOGS, SYMBOLIC, Arithmetic
from hmmteach.core.display import Displayable
from hmmteach.core.errors import InputError
from hmmteach.core.numbers import Array, exact, is_symbolic, read_only
from hmmteach.core.validation import Label, RowSums

Kind: TypeAlias = Literal["exact", "float", "symbolic"]


@dataclass(frozen=True, init=False, eq=False)
class HMM(Displayable):
    """An immutable hidden Markov model.

    Entries that a person types (0.7, "1/6") become exact fractions, numpy float arrays stay
    floats, and sympy expressions stay symbolic. Every row must sum to 1, unless `row_sums` is
    "normalise" or "as typed".
    """

    states: tuple[Label, ...]
    symbols: tuple[Label, ...]
    initial: Array  # π[j]   = P(X_0 = j)
    transition: Array  # a[i, j] = P(X_{n+1} = j | X_n = i)
    emission: Array  # b[j, k] = P(Y_n = k | X_n = j)
    end: Array | None  # end[j]  = P(the sequence stops | X_n = j); the lecture has none
    row_sums: RowSums

    def __init__(
        self,
        initial: Any,
        transition: Any,
        emission: Any,
        *,
        end: Any = None,
        states: Iterable[Label] | None = None,
        symbols: Iterable[Label] | None = None,
        row_sums: RowSums = "check",
    ) -> None:
        given = {"initial": initial, "transition": transition, "emission": emission}
        if end is not None:
            given["end"] = end
        vars(self).update(validation.checked(given, states, symbols, row_sums))

    @property
    def J(self) -> int:
        return len(self.states)

    @property
    def K(self) -> int:
        return len(self.symbols)

    @property
    def parameters(self) -> dict[str, Array]:
        """π, A, B and any end probabilities, by name."""
        tables = {"initial": self.initial, "transition": self.transition, "emission": self.emission}
        return tables if self.end is None else tables | {"end": self.end}

    @cached_property
    def kind(self) -> Kind:
        if self.initial.dtype != object:
            return "float"
        return "symbolic" if is_symbolic(self.initial[0]) else "exact"

    @property
    def arithmetic(self) -> Arithmetic:
        return {"exact": EXACT, "float": LOGS, "symbolic": SYMBOLIC}[self.kind]

    @cached_property
    def emitting(self) -> Array:
        """b_j(k) as [k, j], with a last row of ones: any state explains a missing observation."""
        return read_only(np.vstack([self.emission.T, self.initial**0]))

    @cached_property
    def stopping(self) -> Array:
        """β_N: the end probabilities, or ones in a model that has none."""
        return read_only(self.initial**0) if self.end is None else self.end

    def exact_digits(self, length: int) -> int:
        """At most how many digits the denominator of a probability of so many symbols can have."""

        def digits(table: Array) -> float:
            return math.log10(math.lcm(*{value.denominator for value in table.flat}))

        ends = digits(self.initial) + digits(self.stopping)
        return math.ceil(ends + length * (digits(self.transition) + digits(self.emission)))

    def replace(self, **changes: Any) -> "HMM":
        """A copy with some of the constructor's arguments changed."""
        return HMM(**self._arguments() | changes)

    def with_valid_tables(self, tables: dict[str, Array]) -> "HMM":
        """`replace` without its checks, which cost as much as a small EM iteration does."""
        new = object.__new__(HMM)
        vars(new).update(self._arguments() | {name: read_only(t) for name, t in tables.items()})
        return new

    def as_floats(self) -> "HMM":
        return self if self.kind == "float" else self._floats

    def as_fractions(self) -> "HMM":
        convert = np.frompyfunc(exact, 1, 1)
        return self.replace(**{name: convert(table) for name, table in self.parameters.items()})

    @cached_property
    def _floats(self) -> "HMM":
        try:
            tables = {name: table.astype(float) for name, table in self.parameters.items()}
        except TypeError:
            raise InputError("This needs numbers, and the model holds sympy symbols.") from None
        for name, table in tables.items():
            if np.count_nonzero(table) < np.count_nonzero(self.parameters[name]):
                raise InputError(f"{name} has an entry too small for a float, which would be 0.")
        return self.with_valid_tables(tables)

    def _arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _identity(self) -> tuple[object, ...]:
        tables = (tuple(table.flat) for table in self.parameters.values())
        return (self.states, self.symbols, self.kind, *tables)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HMM) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, since a copied array would be writeable again.
        return partial(HMM, **self._arguments()), ()
