"""What a claim is made of."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

Indices: TypeAlias = Mapping[str, int]  # a value for each index letter, such as {"n": 1, "N": 3}

BOUND = "_"  # ends the letter of a product's own index, which keeps it apart from a free letter
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Variable(NamedTuple):
    kind: str  # "X" or "Y"
    time: int

    def __str__(self) -> str:
        return f"{self.kind}[{self.time}]"


class Index(NamedTuple):
    """A letter plus a constant. A plain constant has the empty letter."""

    letter: str
    offset: int = 0

    def at(self, indices: Indices) -> int:
        return self.offset + (indices[self.letter] if self.letter else 0)

    def plus(self, steps: int) -> "Index":
        return Index(self.letter, self.offset + steps)

    def replacing(self, letter: str, by: "Index") -> "Index":
        return by.plus(self.offset) if self.letter == letter else self

    def __str__(self) -> str:
        if not self.letter:
            return str(self.offset)
        return self.letter.removesuffix(BOUND) + (f"{self.offset:+}" if self.offset else "")


@dataclass(frozen=True)
class Span:
    """X[first..last] or Y[first..last], ends included. It is empty when first > last."""

    kind: str
    first: Index
    last: Index
    value: str = field(default="", compare=False)  # "j" in X_n = j, and "o_" in Y_n = o_n
    dotted: bool = field(default=False, compare=False)  # typed as Y_m, …, Y_N

    def at(self, indices: Indices) -> Iterator[Variable]:
        times = range(self.first.at(indices), self.last.at(indices) + 1)
        return (Variable(self.kind, time) for time in times)

    def swept(self, letter: str, first: Index, last: Index) -> "Span":
        """What the span covers, at most, while a letter runs from first to last."""
        ends = self.first.replacing(letter, first), self.last.replacing(letter, last)
        return Span(self.kind, *ends, self.value)

    def __str__(self) -> str:
        times = self.first if self.first == self.last else f"{self.first}..{self.last}"
        return f"{self.kind}[{times}]"


Spans: TypeAlias = tuple[Span, ...]


@dataclass(frozen=True)
class Probability:
    of: Spans
    given: Spans = ()


@dataclass(frozen=True)
class Times:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Plus:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Over:
    top: "Expression"
    bottom: "Expression"


@dataclass(frozen=True)
class Sum:
    """The body, added up over every value of some variables."""

    over: Spans
    body: "Expression"


@dataclass(frozen=True)
class Product:
    """The body, multiplied over letter = first, …, last."""

    letter: str
    first: Index
    last: Index
    body: "Expression"
    dotted: bool = field(default=False, compare=False)  # typed as f(0) · … · f(N)

    def steps(self, indices: Indices) -> Iterator[Indices]:
        values = range(self.first.at(indices), self.last.at(indices) + 1)
        return ({**indices, self.letter: value} for value in values)


Expression: TypeAlias = Fraction | Probability | Times | Plus | Over | Sum | Product


class Condition(NamedTuple):
    left: Index
    relation: str
    right: Index

    def at(self, indices: Indices) -> bool:
        return bool(RELATIONS[self.relation](self.left.at(indices), self.right.at(indices)))

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"


Conditions: TypeAlias = tuple[Condition, ...]


@dataclass(frozen=True)
class Claim:
    """The sides are equal for all index values that meet the conditions."""

    sides: tuple[Expression, ...]
    where: Conditions = ()

    @property
    def letters(self) -> list[str]:
        """The free letters of the sides, and then any that only the conditions use."""
        limits = (index.letter for left, _, right in self.where for index in (left, right))
        return list(dict.fromkeys(filter(None, [*letters_in(*self.sides), *limits])))


def variables(spans: Spans, indices: Indices) -> frozenset[Variable]:
    return frozenset(variable for span in spans for variable in span.at(indices))


def free_variables(node: Expression, indices: Indices) -> frozenset[Variable]:
    if isinstance(node, Probability):
        return variables(node.of + node.given, indices)
    steps = node.steps(indices) if isinstance(node, Product) else [indices]
    within = frozenset[Variable]().union(
        *(free_variables(c, s) for s in steps for c in children(node))
    )
    return within - variables(node.over, indices) if isinstance(node, Sum) else within


def children(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Times(parts) | Plus(parts):
            return parts
        case Over(top, bottom):
            return top, bottom
        case Sum(body=body) | Product(body=body):
            return (body,)
    return ()


def own_spans(node: Expression) -> Spans:
    if isinstance(node, Probability):
        return node.of + node.given
    return node.over if isinstance(node, Sum) else ()


def walk(*nodes: Expression) -> Iterator[Expression]:
    for node in nodes:
        yield node
        yield from walk(*children(node))


def indices_in(*nodes: Expression) -> Iterator[Index]:
    for node in walk(*nodes):
        for ranged in [node] if isinstance(node, Product) else own_spans(node):
            yield from (ranged.first, ranged.last)


def letters_in(*nodes: Expression) -> list[str]:
    letters = {index.letter for index in indices_in(*nodes) if not index.letter.endswith(BOUND)}
    return sorted(letters - {""}, key=str.swapcase)
