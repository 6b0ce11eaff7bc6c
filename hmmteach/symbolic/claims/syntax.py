"""The tree that a claim is made of, and functions that search it or copy it with changes.

Times stay as their author typed them. The kinds "X" and "Y" stand for any book's two letters.
A *case* of a claim is one choice of values for its index letters.
"""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple, TypeAlias

from hmmteach.notation import Notation, get_notation
from hmmteach.symbolic.claims.spelling import spelling

Indices: TypeAlias = Mapping[str, int]  # a value for each index letter, such as {"n": 1, "N": 3}

# The letter of a product's own index ends in this mark, so it never clashes with a free letter.
BOUND = "_"
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Variable(NamedTuple):
    """One random variable, such as X_3."""

    kind: str  # "X" or "Y"
    time: int

    def __str__(self) -> str:
        return f"{spelling().kinds[self.kind]}[{self.time}]"


Variables: TypeAlias = frozenset[Variable]
VariableValues: TypeAlias = Mapping[Variable, int]  # the index of each one's state or symbol


class Index(NamedTuple):
    """A letter plus a constant, such as n+1. A plain number has the empty letter."""

    letter: str
    offset: int = 0

    def at(self, indices: Indices) -> int:
        """Its value, when the letters have these values."""
        return self.offset + (indices[self.letter] if self.letter else 0)

    def plus(self, steps: int) -> "Index":
        return Index(self.letter, self.offset + steps)

    def replacing(self, letter: str, by: "Index") -> "Index":
        """The index after a substitution: n+1 becomes m+3 when n is replaced by m+2."""
        return by.plus(self.offset) if self.letter == letter else self

    def __str__(self) -> str:
        if not self.letter:
            return str(self.offset)
        return self.letter.removesuffix(BOUND) + (f"{self.offset:+}" if self.offset else "")


def fixed_index(number: int) -> Index:
    """An index that is a plain number."""
    return Index("", number)


def first_index() -> Index:
    """The time of the first symbol in the current notation. The lecture's is 0."""
    return fixed_index(spelling().first_symbol_time)


def last_index() -> Index:
    """The last time in the current notation. The lecture's is N."""
    return Index(spelling().last)


@dataclass(frozen=True)
class VariableRun:
    """X[first..last] or Y[first..last], ends included. It is empty when first > last."""

    kind: str
    first: Index
    last: Index
    # The value is "j" in X_n = j, and "o_" in Y_n = o_n, where the _ says that it has the time too.
    value: str = field(default="", compare=False)
    dotted: bool = field(default=False, compare=False)  # it was typed as Y_m, …, Y_N

    @property
    def is_single(self) -> bool:
        """Is it one variable, such as X[n]?"""
        return self.first == self.last

    @property
    def has_indexed_value(self) -> bool:
        """Does its value carry the time, as in Y_n = o_n?"""
        return self.value.endswith("_")

    def at(self, indices: Indices) -> Iterator[Variable]:
        """Its variables, when the letters have these values."""
        times = range(self.first.at(indices), self.last.at(indices) + 1)
        return (Variable(self.kind, time) for time in times)

    def swept(self, letter: str, first: Index, last: Index) -> "VariableRun":
        """All that it covers while a letter goes from first to last: X[i] becomes X[0..N]."""
        start = self.first.replacing(letter, first)
        end = self.last.replacing(letter, last)
        return VariableRun(self.kind, start, end, self.value)

    def __str__(self) -> str:
        times = self.first if self.is_single else f"{self.first}..{self.last}"
        return f"{spelling().kinds[self.kind]}[{times}]"


VariableRuns: TypeAlias = tuple[VariableRun, ...]


@dataclass(frozen=True)
class Probability:
    """P(of | given)."""

    of: VariableRuns
    given: VariableRuns = ()
    symbol: str = field(default="", compare=False)  # "forward", if it was typed as α_n(j)


@dataclass(frozen=True)
class Times:
    """Some expressions, multiplied together."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Plus:
    """Some expressions, added together."""

    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Over:
    """One expression divided by another."""

    top: "Expression"
    bottom: "Expression"


@dataclass(frozen=True)
class Sum:
    """Σ: the body, added up over every value of some variables."""

    over: VariableRuns
    body: "Expression"


@dataclass(frozen=True)
class Product:
    """Π: the body, multiplied over letter = first, …, last."""

    letter: str
    first: Index
    last: Index
    body: "Expression"
    dotted: bool = field(default=False, compare=False)  # it was typed as f(0) · … · f(N)

    def steps(self, indices: Indices) -> Iterator[Indices]:
        """The index values of each factor: these, and one value of the product's own letter."""
        values = range(self.first.at(indices), self.last.at(indices) + 1)
        return ({**indices, self.letter: value} for value in values)

    def factor_at(self, index: Index) -> "Expression":
        """The body, with this index in place of the product's own letter."""
        return substituted(self.body, self.letter, index)


Expression: TypeAlias = Fraction | Probability | Times | Plus | Over | Sum | Product


class Condition(NamedTuple):
    """A comparison of two indices, such as n <= N-1."""

    left: Index
    relation: str
    right: Index

    @property
    def letters(self) -> set[str]:
        return {self.left.letter, self.right.letter} - {""}

    def at(self, indices: Indices) -> bool:
        """Is it true when the letters have these values?"""
        return bool(RELATIONS[self.relation](self.left.at(indices), self.right.at(indices)))

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"


Conditions: TypeAlias = tuple[Condition, ...]


@dataclass(frozen=True)
class Claim:
    """The statement that the sides are equal for all index values that meet the conditions."""

    sides: tuple[Expression, ...]
    where: Conditions = ()
    notation: Notation = field(default_factory=get_notation, repr=False)

    @property
    def left(self) -> Expression:
        return self.sides[0]

    @property
    def right(self) -> Expression:
        return self.sides[-1]

    @property
    def letters(self) -> list[str]:
        """The free letters of the sides, and then any that only the conditions use."""
        in_conditions = [index.letter for index in compared_indices(self.where) if index.letter]
        return list(dict.fromkeys(letters_in(*self.sides) + in_conditions))


# Searching a tree


def children(node: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside this one."""
    match node:
        case Times(parts) | Plus(parts):
            return parts
        case Over(top, bottom):
            return top, bottom
        case Sum(body=body) | Product(body=body):
            return (body,)
    return ()


def walk(*nodes: Expression) -> Iterator[Expression]:
    """These expressions and all that are inside them, from left to right."""
    for node in nodes:
        yield node
        yield from walk(*children(node))


def own_runs(node: Expression) -> VariableRuns:
    """The runs that a probability holds or a sum goes over. Other nodes have none of their own."""
    if isinstance(node, Probability):
        return node.of + node.given
    return node.over if isinstance(node, Sum) else ()


def runs_in(*nodes: Expression) -> Iterator[VariableRun]:
    """Every run of variables in these expressions, at any depth."""
    for node in walk(*nodes):
        yield from own_runs(node)


def ranges_in(*nodes: Expression) -> Iterator[VariableRun | Product]:
    """Everything in these expressions that goes from a first index to a last one."""
    for node in walk(*nodes):
        if isinstance(node, Product):
            yield node
        else:
            yield from own_runs(node)


def indices_in(*nodes: Expression) -> Iterator[Index]:
    """Every index in these expressions, from left to right."""
    for ranged in ranges_in(*nodes):
        yield ranged.first
        yield ranged.last


def letters_in(*nodes: Expression) -> list[str]:
    """The index letters that no product binds, in alphabetical order with small letters first."""
    letters = {index.letter for index in indices_in(*nodes) if not index.letter.endswith(BOUND)}
    return sorted(letters - {""}, key=str.swapcase)


def compared_indices(conditions: Iterable[Condition]) -> Iterator[Index]:
    """The left and the right side of each condition."""
    for condition in conditions:
        yield condition.left
        yield condition.right


# The variables in one case


def variables_in(runs: VariableRuns, indices: Indices) -> Variables:
    """The set of variables in these runs, when the letters have these values."""
    sets = [
        _variables_between(run.kind, run.first.at(indices), run.last.at(indices)) for run in runs
    ]
    return sets[0] if len(sets) == 1 else frozenset().union(*sets)


@lru_cache(maxsize=1024)
def _variables_between(kind: str, first: int, last: int) -> Variables:
    return frozenset(Variable(kind, time) for time in range(first, last + 1))


def free_variables(node: Expression, indices: Indices) -> Variables:
    """The variables that the expression depends on: those that are not summed over."""
    match node:
        case Probability(of, given):
            return variables_in(of + given, indices)
        case Sum(over, body):
            return free_variables(body, indices) - variables_in(over, indices)
        case Product(body=body):
            inner = [free_variables(body, step) for step in node.steps(indices)]
        case _:
            inner = [free_variables(child, indices) for child in children(node)]
    return frozenset().union(*inner)


def mentioned_variables(node: Expression, indices: Indices) -> Variables:
    """Every variable in the expression, whether it is summed over or not."""
    if isinstance(node, Product):
        inner = [mentioned_variables(node.body, step) for step in node.steps(indices)]
    else:
        inner = [mentioned_variables(child, indices) for child in children(node)]
    return variables_in(own_runs(node), indices).union(*inner)


def in_time_order(variables: Iterable[Variable]) -> list[Variable]:
    """The variables in the order X_0, Y_0, X_1, Y_1 and so on."""
    return sorted(variables, key=lambda variable: (variable.time, variable.kind))


def as_runs(variables: Iterable[Variable]) -> VariableRuns:
    """The variables as the fewest runs: X_0, X_1 and X_3 become X[0..1] and X[3]."""
    runs: list[VariableRun] = []
    for kind, time in sorted(variables):
        now = fixed_index(time)
        if runs and runs[-1].kind == kind and runs[-1].last.plus(1) == now:
            runs[-1] = replace(runs[-1], last=now)
        else:
            runs.append(VariableRun(kind, now, now))
    return tuple(runs)


# Copying a tree with changes


def with_children(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The expression with `change` applied to each expression directly inside it."""
    match node:
        case Times(parts) | Plus(parts):
            return type(node)(tuple(map(change, parts)))
        case Over(top, bottom):
            return Over(change(top), change(bottom))
        case Sum(body=body) | Product(body=body):
            return replace(node, body=change(body))
    return node


def with_runs(node: Expression, change: Callable[[VariableRun], VariableRun]) -> Expression:
    """The expression with its own runs changed. Those of its children are left alone."""
    if isinstance(node, Probability):
        return replace(node, of=tuple(map(change, node.of)), given=tuple(map(change, node.given)))
    if isinstance(node, Sum):
        return Sum(tuple(map(change, node.over)), node.body)
    return node


def with_indices(node: Expression, change: Callable[[Index], Index]) -> Expression:
    """The whole tree with every index changed, in the order of `indices_in`."""
    if isinstance(node, Product):
        node = replace(node, first=change(node.first), last=change(node.last))
    node = with_runs(node, lambda run: replace(run, first=change(run.first), last=change(run.last)))
    return with_children(node, lambda child: with_indices(child, change))


def substituted(node: Expression, letter: str, by: Index) -> Expression:
    """The expression with an index in place of a letter, everywhere."""
    return with_indices(node, lambda index: index.replacing(letter, by))


def substituted_conditions(where: Conditions, letter: str, by: Index) -> Conditions:
    """The conditions with an index in place of a letter, everywhere."""
    return tuple(
        Condition(left.replacing(letter, by), relation, right.replacing(letter, by))
        for left, relation, right in where
    )


def at_indices(claim: Claim, indices: Indices) -> Claim:
    """One case of a claim, with numbers in place of its letters."""

    def as_number(index: Index) -> Index:
        return fixed_index(index.at(indices)) if index.letter in indices else index

    return Claim(tuple(with_indices(side, as_number) for side in claim.sides))


def conditions_inside(product: Product, where: Conditions) -> Conditions:
    """The conditions that hold in a product's body: `where`, and first <= letter <= last."""
    own = Index(product.letter)
    return (*where, Condition(product.first, "<=", own), Condition(own, "<=", product.last))


def without_shared_parts(claim: Claim) -> Claim:
    """The claim without all that its two sides share: Σ a·b = Σ a·c becomes b = c.

    If the result holds, so does the claim.
    """
    while inner := _without_outer_layer(claim):
        claim = inner
    return claim


def _without_outer_layer(claim: Claim) -> Claim | None:
    """The claim without one sum, product or part that both sides have. None if they share none."""
    match claim.sides:
        case Sum() as left, Sum() as right if set(left.over) == set(right.over):
            return replace(claim, sides=(left.body, right.body))
        case Product() as left, Product() as right:
            return _inside_products(claim, left, right)
        case Over() as left, Over() as right if left.bottom == right.bottom:
            return replace(claim, sides=(left.top, right.top))
        case Over() as left, Over() as right if left.top == right.top:
            return replace(claim, sides=(left.bottom, right.bottom))
        case (Times() as left, Times() as right) | (Plus() as left, Plus() as right):
            left_rest = _without_parts(left, right.parts)
            right_rest = _without_parts(right, left.parts)
            if set(left.parts) & set(right.parts) and left_rest and right_rest:
                return replace(claim, sides=(left_rest, right_rest))
    return None


def _inside_products(claim: Claim, left: Product, right: Product) -> Claim | None:
    """The claim that two products are equal factor by factor. None if their limits differ."""
    if (left.first, left.last) != (right.first, right.last):
        return None
    unused = next(letter for letter in ascii_lowercase if letter not in claim.letters)
    factors = left.factor_at(Index(unused)), right.factor_at(Index(unused))
    where = conditions_inside(replace(left, letter=unused), claim.where)
    return replace(claim, sides=factors, where=where)


def _without_parts(node: Times | Plus, parts: tuple[Expression, ...]) -> Expression | None:
    """What is left of a·b·c or a+b+c once these parts are taken out. None if nothing is left."""
    rest = tuple((Counter(node.parts) - Counter(parts)).elements())
    if not rest:
        return None
    return rest[0] if len(rest) == 1 else type(node)(rest)
