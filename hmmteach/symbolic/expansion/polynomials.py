"""A model whose every entry is a sympy symbol, and exact arithmetic on its probabilities.

Each row's last entry is 1 minus the rest, so two expressions are equal in every model of this
size exactly when they are the same rational function. Quotients stay as lists of factors and are
compared by cross-multiplying, which avoids the greatest common divisors that make `cancel` slow.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import sympy

from hmmteach.core import HMM
from hmmteach.symbolic.claims.budget import Budget
from hmmteach.symbolic.claims.syntax import Variable, VariableValues
from hmmteach.symbolic.prover.powers import (
    denominator_factors,
    divide,
    multiply,
    numerator_factors,
    product_of_powers,
)

Polynomial: TypeAlias = Any  # an element of a sympy.polys ring
Quotient: TypeAlias = Mapping[Polynomial, int]  # each factor's power


class GeneralModel:
    """The most general model with J states and these symbols.

    Its first state is at time `start`. Its arithmetic raises TooHard after `steps` steps.
    """

    def __init__(self, J: int, symbols: Iterable[str], steps: int, start: int) -> None:
        self.J = J
        self.symbols = tuple(symbols)
        self.sizes = {"X": J, "Y": len(self.symbols)}
        self.start = start
        self.budget = Budget(steps)

        # Each symbol's name is LaTeX.
        states = range(1, J + 1)
        comma = "," if J > 9 else ""
        self.initial = [sympy.Symbol(rf"\pi_{{{j}}}") for j in states]
        self.transition = [[sympy.Symbol(f"a_{{{i}{comma}{j}}}") for j in states] for i in states]
        self.emission = [[sympy.Symbol(f"b_{{{j}}}({k})") for k in self.symbols] for j in states]
        self.rows = [self.initial, *self.transition, *self.emission]

        free_entries = [entry for row in self.rows for entry in row[:-1]]
        self.ring = sympy.ring(free_entries, sympy.ZZ)[0]
        self.entries: dict[sympy.Symbol, Polynomial] = {}  # each entry, in terms of the free ones
        for *others, last in self.rows:
            self.entries |= {entry: self.ring(entry) for entry in others}
            self.entries[last] = self.ring.one - sum(map(self.ring, others))

        self._probabilities: dict[frozenset[tuple[Variable, int]], Polynomial] = {}
        self._converted: dict[sympy.Expr, Quotient] = {}

    @cached_property
    def hmm(self) -> HMM:
        """The same model, for the core's algorithms to run on."""
        states = range(1, self.J + 1)
        return HMM(
            self.initial, self.transition, self.emission, states=states, symbols=self.symbols
        )

    # The joint distribution

    def probability(self, assignment: VariableValues) -> Quotient:
        """The probability of an assignment: π · Π a · Π b, added up over the paths that fit."""
        key = frozenset(assignment.items())
        if key not in self._probabilities:
            total = self.ring.zero
            for entries in self._entries_along_paths(assignment):
                total += self._multiplied_out([self.entries[entry] for entry in entries])
            self._probabilities[key] = total
        return {self._probabilities[key]: 1}

    def written_out(self, assignment: VariableValues) -> sympy.Expr:
        """The same probability for a reader, with a term for each path and no brackets opened."""
        if not assignment:
            return sympy.S.One
        last_entries = {last: 1 - sum(others) for *others, last in self.rows}
        terms = []
        for entries in self._entries_along_paths(assignment):
            terms.append(sympy.Mul(*(last_entries.get(entry, entry) for entry in entries)))
        return sympy.Add(*terms)

    def _entries_along_paths(self, assignment: VariableValues) -> Iterator[list[sympy.Symbol]]:
        """For each path that fits the assignment, the entries whose product is its probability."""
        last_time = max((variable.time for variable in assignment), default=self.start)
        choices = []
        for time in range(self.start, last_time + 1):
            state = assignment.get(Variable("X", time))
            choices.append(range(self.J) if state is None else [state])
        emitted = [(v.time - self.start, k) for v, k in assignment.items() if v.kind == "Y"]

        for path in itertools.product(*choices):
            transitions = [self.transition[i][j] for i, j in itertools.pairwise(path)]
            emissions = [self.emission[path[n]][k] for n, k in emitted]
            yield [self.initial[path[0]], *transitions, *emissions]

    # Arithmetic on quotients

    def constant(self, value: Any) -> Quotient:
        """A fraction, Python's or sympy's, as a quotient."""
        return divide({self.ring(value.numerator): 1}, {self.ring(value.denominator): 1})

    def product(self, powers: Iterable[tuple[Quotient, int]]) -> Quotient:
        """The product of some quotients, each raised to a power."""
        self.budget.spend(20)
        return product_of_powers(*powers)

    def total(self, terms: Iterable[Quotient]) -> Quotient:
        """A sum, with the common factors and the common denominator kept outside it."""
        self.budget.spend(20)
        terms = [term for term in terms if self.ring.zero not in term]  # a factor 0 makes a term 0
        all_factors = itertools.chain(*terms)
        # With each factor's lowest power taken out, no term has a denominator left.
        common = {factor: min(term.get(factor, 0) for term in terms) for factor in all_factors}
        bracket = self.ring.zero
        for term in terms:
            bracket += self._multiplied_out(numerator_factors(divide(term, common)))
        return multiply(common, {bracket: 1})

    def equal(self, left: Quotient, right: Quotient) -> bool:
        """Are two quotients the same function of the model's entries?"""
        zero = self.ring.zero
        # A factor 0 cannot be cancelled. Then both must be 0, with that factor above the line.
        if zero in left or zero in right:
            return left.get(zero, 0) > 0 and right.get(zero, 0) > 0
        ratio = divide(left, right)
        top = self._multiplied_out(numerator_factors(ratio))
        bottom = self._multiplied_out(denominator_factors(ratio))
        return bool(top == bottom)

    def _multiplied_out(self, factors: Iterable[Polynomial]) -> Polynomial:
        """The product as one polynomial. It is quickest to start with the shortest factors."""
        result = self.ring.one
        for factor in sorted(factors, key=len):
            self.budget.spend(len(result) * len(factor) + 10)
            result *= factor
        return result

    def convert(self, value: sympy.Expr) -> Quotient:
        """A sympy expression in the model's entries, such as the core computes, as a quotient."""
        if value not in self._converted:
            self._converted[value] = self._convert_new(value)
        return self._converted[value]

    def _convert_new(self, value: sympy.Expr) -> Quotient:
        """Convert an expression that has not been met before."""
        if value.is_Add:
            return self.total(map(self.convert, value.args))
        if value.is_Mul:
            return multiply(*map(self.convert, value.args))
        if value.is_Pow:
            return product_of_powers((self.convert(value.base), int(value.exp)))
        if value.is_Rational:
            return self.constant(value)
        return {self.entries[value]: 1}
