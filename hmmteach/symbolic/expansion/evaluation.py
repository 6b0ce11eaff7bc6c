"""The value of an expression, straight from the meaning of each of its parts."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol

from hmmteach.symbolic.claims.syntax import (
    Expression,
    Indices,
    Over,
    Plus,
    Probability,
    Product,
    Sum,
    Times,
    Variable,
    VariableValues,
    variables_in,
)


class Operations(Protocol):
    """How to multiply, divide and add one kind of value."""

    def product(self, powers: Iterable[tuple[Any, int]]) -> Any:
        """The product of some values, each raised to a power."""

    def total(self, terms: Iterable[Any]) -> Any:
        """The sum of some values."""

    def constant(self, value: Fraction) -> Any:
        """A number as a value of this kind."""


class PlainOperations:
    """Python's own operators, for fractions and sympy expressions."""

    def product(self, powers: Iterable[tuple[Any, int]]) -> Any:
        return math.prod((value**power for value, power in powers), start=Fraction(1))

    def total(self, terms: Iterable[Any]) -> Any:
        return sum(terms)

    def constant(self, value: Fraction) -> Any:
        return value


@dataclass(frozen=True)
class ExpressionEvaluator:
    """Evaluates expressions under one joint distribution."""

    joint: Callable[[VariableValues], Any]  # the probability that some variables have some values
    sizes: Mapping[str, int]  # how many values an "X" has, and how many a "Y" has
    operations: Operations = field(default_factory=PlainOperations)

    def value(self, node: Expression, indices: Indices, assignment: VariableValues) -> Any:
        """The value of an expression, when its letters and its variables have these values."""
        product, total = self.operations.product, self.operations.total
        match node:
            case Probability(of, given):
                both = {v: assignment[v] for v in variables_in(of + given, indices)}
                condition = {v: assignment[v] for v in variables_in(given, indices)}
                return product([(self.joint(both), 1), (self.joint(condition), -1)])
            case Times(parts):
                return product((self.value(part, indices, assignment), 1) for part in parts)
            case Over(top, bottom):
                above = self.value(top, indices, assignment)
                below = self.value(bottom, indices, assignment)
                return product([(above, 1), (below, -1)])
            case Product(body=body):
                return product((self.value(body, at, assignment), 1) for at in node.steps(indices))
            case Plus(parts):
                return total(self.value(part, indices, assignment) for part in parts)
            case Sum(over, body):
                choices = all_assignments(sorted(variables_in(over, indices)), self.sizes)
                return total(self.value(body, indices, {**assignment, **one}) for one in choices)
        return self.operations.constant(node)


def all_assignments(
    variables: Sequence[Variable], sizes: Mapping[str, int]
) -> Iterator[VariableValues]:
    """Every way to give these variables values. `sizes` says how many each kind has."""
    choices = [range(sizes[variable.kind]) for variable in variables]
    for values in itertools.product(*choices):
        yield dict(zip(variables, values, strict=True))
