"""A normal form for an expression whose indices are numbers. It is valid for every J and K.

The model's graph is a chain of X's with one Y hanging from each, so a known X separates what
lies before it, what lies after it, and its own Y. Cutting at every known X writes the
probability of any set of variables as a product of *links*:

    P(Y_0, X_1, Y_1, Y_2, X_3, Y_5) = P(Y_0, X_1) · P(Y_1 | X_1) · P(Y_2, X_3 | X_1) · P(Y_5 | X_3)

Two expressions with the same links are equal in every model.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from hmmteach.symbolic.claims.budget import Budget, TooHard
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
    Variables,
    in_time_order,
    variables_in,
)
from hmmteach.symbolic.prover.powers import divide, multiply, product_of_powers, without_factor

MAX_NESTED_SUMS = 40  # that do not simplify


class Link(NamedTuple):
    """P(of | given), which no known X cuts any further."""

    of: Variables
    given: Variable | None

    @property
    def scope(self) -> Variables:
        """The variables that it depends on."""
        return self.of | {self.given} if self.given else self.of


@dataclass(frozen=True)
class LinkSum:
    """A sum that does not simplify.

    A Σ has one variable to go `over`, and one term. A sum typed with + has several terms instead.
    """

    terms: tuple[frozenset[tuple["LinkFactor", int]], ...]  # each is the items of a LinkForm
    over: Variable | None = None

    @property
    def inner_factors(self) -> Iterator["LinkFactor"]:
        for term in self.terms:
            for factor, _ in term:
                yield factor

    @cached_property
    def scope(self) -> Variables:
        """The variables that it depends on."""
        return _scope(self.inner_factors) - {self.over}

    @cached_property
    def depth(self) -> int:
        """How deeply sums are nested in it, counting itself."""
        inner = [factor.depth for factor in self.inner_factors if isinstance(factor, LinkSum)]
        return 1 + max(inner, default=0)


LinkFactor: TypeAlias = Link | LinkSum | Fraction
LinkForm: TypeAlias = Mapping[LinkFactor, int]  # each factor's power


def _scope(factors: Iterable[LinkFactor]) -> Variables:
    """The variables that these factors depend on."""
    scopes = [factor.scope for factor in factors if not isinstance(factor, Fraction)]
    return frozenset().union(*scopes)


@lru_cache(maxsize=2048)
def links_of(variables: Variables) -> LinkForm:
    """The joint probability of a set of variables, cut at each X in it."""
    links = []
    last_state: Variable | None = None
    later_symbols: list[Variable] = []  # those that come after the last state
    for variable in in_time_order(variables):
        if variable.kind == "X":
            links.append(Link(frozenset([*later_symbols, variable]), last_state))
            last_state = variable
            later_symbols = []
        elif last_state and variable.time == last_state.time:
            links.append(Link(frozenset([variable]), last_state))
        else:
            later_symbols.append(variable)
    if later_symbols:
        links.append(Link(frozenset(later_symbols), last_state))
    return dict.fromkeys(links, 1)


def link_form(node: Expression, indices: Indices, budget: Budget) -> LinkForm:
    """The normal form of an expression, when its letters have these values."""
    budget.spend(10)
    match node:
        case Probability(of, given):
            everything = variables_in(of + given, indices)
            budget.spend(4 * len(everything))
            return divide(links_of(everything), links_of(variables_in(given, indices)))
        case Times(parts):
            return multiply(*(link_form(part, indices, budget) for part in parts))
        case Over(top, bottom):
            return divide(link_form(top, indices, budget), link_form(bottom, indices, budget))
        case Product(body=body):
            return multiply(*(link_form(body, step, budget) for step in node.steps(indices)))
        case Plus(parts):
            terms = [frozenset(link_form(part, indices, budget).items()) for part in parts]
            terms.sort(key=hash)  # any fixed order makes a + b equal to b + a
            return {LinkSum(tuple(terms)): 1}
        case Sum(over, body):
            form = link_form(body, indices, budget)
            # The Y's go first. They are leaves of the graph, so summing one ties nothing together.
            for variable in sorted(variables_in(over, indices), reverse=True):
                form = _sum_over(variable, form, budget)
            return form
    return {} if node == 1 else {node: 1}


def _sum_over(variable: Variable, form: LinkForm, budget: Budget) -> LinkForm:
    """One step of variable elimination. Only the factors with the variable stay in the sum."""
    simpler = _marginalised(variable, form, budget)
    if simpler is not None:
        return simpler
    inside = _factors_with(variable, form)
    total = LinkSum((frozenset(inside.items()),), variable)
    if total.depth > MAX_NESTED_SUMS:
        raise TooHard
    return multiply(divide(form, inside), {total: 1})


def _marginalised(variable: Variable, form: LinkForm, budget: Budget) -> LinkForm | None:
    """The sum of a form over v, by Σ_v c · P(T) = c · P(T without v). None if that does not fit."""
    inside = _factors_with(variable, form)
    T = _scope(inside) | {variable}
    budget.spend(20 + 2 * len(form) + 4 * len(T))
    joint = links_of(T)
    if variable not in _scope(divide(inside, joint)):
        return product_of_powers((form, 1), (joint, -1), (links_of(T - {variable}), 1))

    # The rule may still fit once this sum has changed places with one inside it.
    for factor, power in inside.items():
        if isinstance(factor, LinkSum) and factor.over and power == 1 and factor.over not in T:
            body = multiply(without_factor(inside, factor), dict(factor.terms[0]))
            simpler = _marginalised(variable, body, budget)
            if simpler is not None:
                return multiply(divide(form, inside), _sum_over(factor.over, simpler, budget))
    return None


def _factors_with(variable: Variable, form: LinkForm) -> LinkForm:
    """The part of a form that depends on this variable."""
    return {
        factor: power
        for factor, power in form.items()
        if not isinstance(factor, Fraction) and variable in factor.scope
    }


def equals_one(form: LinkForm) -> bool:
    """Does the form hold only numbers, whose product is 1?"""
    constant = Fraction(1)
    for factor, power in form.items():
        if not isinstance(factor, Fraction):
            return False
        constant *= factor**power
    return constant == 1
