"""A normal form that absorbs algebra, and knows nothing of probability.

With numbers for its letters, an expression is a product of powers of probabilities and of sums.
Two expressions have the same such form if they differ only by reordering, cancelling, splitting
a product, exchanging sums, or moving a factor through a sum.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from hmmteach.symbolic.claims.budget import Budget
from hmmteach.symbolic.claims.cases import representative_cases
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Conditions,
    Expression,
    Indices,
    Over,
    Plus,
    Probability,
    Product,
    Sum,
    Times,
    Variables,
    variables_in,
)
from hmmteach.symbolic.prover.powers import divide, multiply, without_factor

ALGEBRA_STEPS = 3_000_000  # the budget for one expression, over all its cases
NO_VARIABLES: Variables = frozenset()


class Conditional(NamedTuple):
    """P(of | given), where the two sets share no variable."""

    of: Variables
    given: Variables


class Summation(NamedTuple):
    """A sum out of which no factor can be moved.

    A Σ has variables to go `over`, and one term. A sum typed with + has several terms instead.
    """

    over: Variables
    terms: tuple["FrozenAlgebraForm", ...]

    @property
    def body(self) -> "AlgebraForm":
        """The one term of a Σ."""
        return dict(self.terms[0])

    @property
    def inner_factors(self) -> Iterator["AlgebraFactor"]:
        for term in self.terms:
            for factor, _ in term:
                yield factor


AlgebraFactor: TypeAlias = Conditional | Summation | Fraction
AlgebraForm: TypeAlias = Mapping[AlgebraFactor, int]  # each factor's power
FrozenAlgebraForm: TypeAlias = frozenset[tuple[AlgebraFactor, int]]  # the same, usable as a key
FrozenIndices: TypeAlias = tuple[tuple[str, int], ...]  # a value for each letter, usable as a key


def algebra_form(node: Expression, indices: Indices, budget: Budget) -> AlgebraForm:
    """The normal form of an expression, when its letters have these values."""
    return _with_one_number(_factorised(node, indices, budget))


def frozen(form: AlgebraForm) -> FrozenAlgebraForm:
    """A form as something that a set or a dict's key can hold."""
    return frozenset(form.items())


def is_algebra_at(claim: Claim, indices: Indices) -> bool:
    """Do the first and last sides differ only by algebra, in this case?"""
    return not algebra_form(Over(claim.left, claim.right), indices, Budget(ALGEBRA_STEPS))


def algebra_keys(
    expressions: Sequence[Expression], where: Conditions
) -> dict[Expression, Hashable]:
    """A key for each expression. Two keys are equal if the expressions differ only by algebra."""
    cases = representative_cases(Claim(tuple(expressions), where))
    frozen_cases = tuple(tuple(case.items()) for case in cases)
    return {expression: _forms_in_cases(expression, frozen_cases) for expression in expressions}


@lru_cache(maxsize=256)
def _forms_in_cases(node: Expression, cases: tuple[FrozenIndices, ...]) -> Hashable:
    """Each case, paired with the expression's form in that case."""
    budget = Budget(ALGEBRA_STEPS)
    return frozenset((case, frozen(algebra_form(node, dict(case), budget))) for case in cases)


def free_in(factors: Iterable[AlgebraFactor]) -> Variables:
    """The variables that these factors depend on: those that are not summed over."""
    found = NO_VARIABLES
    for factor in factors:
        if isinstance(factor, Conditional):
            found |= factor.of | factor.given
        elif isinstance(factor, Summation):
            found |= free_in(factor.inner_factors) - factor.over
    return found


def _factorised(node: Expression, indices: Indices, budget: Budget) -> AlgebraForm:
    """The normal form, except that its numbers are still separate factors."""
    budget.spend(5)
    match node:
        case Probability(of, given):
            known = variables_in(given, indices)
            unknown = variables_in(of, indices) - known
            budget.spend(len(known) + len(unknown))
            return {Conditional(unknown, known): 1} if unknown else {}
        case Times(parts):
            return multiply(*(_factorised(part, indices, budget) for part in parts))
        case Over(top, bottom):
            return divide(_factorised(top, indices, budget), _factorised(bottom, indices, budget))
        case Product(body=body):
            return multiply(*(_factorised(body, step, budget) for step in node.steps(indices)))
        case Plus(parts):
            terms = [frozen(algebra_form(part, indices, budget)) for part in parts]
            terms.sort(key=hash)  # any fixed order makes a + b equal to b + a
            return {Summation(NO_VARIABLES, tuple(terms)): 1}
        case Sum(over, body):
            inner = _factorised(body, indices, budget)
            summed, inner = _with_inner_sums_merged(variables_in(over, indices), inner)
            return _smallest_sums(summed, inner, budget)
    return {node: 1}


def _with_inner_sums_merged(over: Variables, body: AlgebraForm) -> tuple[Variables, AlgebraForm]:
    """The variables and the body of a sum, once Σ_a f Σ_b g is written as Σ_{a,b} f g."""
    inner_sums = [
        f for f, power in body.items() if isinstance(f, Summation) and f.over and power == 1
    ]
    for inner in inner_sums:
        others = without_factor(body, inner)
        if inner.over.isdisjoint(over | free_in(others)):
            over = over | inner.over
            body = multiply(others, inner.body)
    return over, body


class _SumPart(NamedTuple):
    """Some of a sum's variables, and the factors that depend on them."""

    over: Variables
    body: AlgebraForm


def _smallest_sums(over: Variables, body: AlgebraForm, budget: Budget) -> AlgebraForm:
    """A sum, split as far as possible: Σ_{a,b} c f(a) g(b) becomes c · Σ_a f(a) · Σ_b g(b)."""
    parts = [_SumPart(frozenset([variable]), {}) for variable in over]
    constants = {}
    for factor, power in body.items():
        budget.spend(len(parts))
        summed = free_in([factor]) & over
        if not summed:
            constants[factor] = power
            continue
        # This factor ties together all the parts whose variables it has.
        tied = [part for part in parts if part.over & summed]
        parts = [part for part in parts if not part.over & summed]
        tied_variables = NO_VARIABLES.union(*(part.over for part in tied))
        tied_body = multiply({factor: power}, *(part.body for part in tied))
        parts.append(_SumPart(tied_variables, tied_body))
    sums: list[AlgebraForm] = [{Summation(part.over, (frozen(part.body),)): 1} for part in parts]
    return multiply(constants, *sums)


def _with_one_number(form: AlgebraForm) -> AlgebraForm:
    """The form with its numbers multiplied together. The number 1 is left out."""
    number = Fraction(1)
    result: dict[AlgebraFactor, int] = {}
    for factor, power in form.items():
        if isinstance(factor, Fraction):
            number *= factor**power
        else:
            result[factor] = power
    if number != 1:
        result[number] = 1
    return result
