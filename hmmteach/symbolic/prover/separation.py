"""The argument of `factors`, for every value of the indices at once.

Whether the probability of some runs of variables has a given link is a statement about whole
numbers. So the solver can look for index values and a link that the two sides have unequally
often. If there are none, the sides are equal for every N, J and K. Sums and products are first
rewritten as joint probabilities, each by a rule whose premise the solver checks in the same way.
"""

import itertools
from dataclasses import replace
from fractions import Fraction

from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.solver import smallest_solution, solve
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Conditions,
    Expression,
    Index,
    Indices,
    Over,
    Probability,
    Product,
    Sum,
    Times,
    VariableRun,
    children,
    conditions_inside,
    letters_in,
)
from hmmteach.symbolic.prover.link_search import (
    JointForm,
    SetDifference,
    SymbolicSet,
    uncancelled_link_script,
)
from hmmteach.symbolic.prover.powers import divide, multiply, product_of_powers


def case_where_links_differ(claim: Claim) -> Indices | None:
    """The smallest index values at which the two sides' links differ, or None if they never do.

    Raises TooHard if the claim has a part that no rule rewrites.
    """
    ratio = _joint_form(Over(claim.left, claim.right), claim.where)
    if not ratio:
        return None
    case = smallest_solution(claim.where, uncancelled_link_script(ratio))
    if case is None:
        return None
    return {letter: case[letter] for letter in letters_in(*claim.sides)}


def _factors(node: Expression) -> dict[Expression, int]:
    """The power of each factor of an expression, after those that are written alike cancel."""
    match node:
        case Times(parts):
            return multiply(*map(_factors, parts))
        case Over(top, bottom):
            return divide(_factors(top), _factors(bottom))
    return {} if node == Fraction(1) else {node: 1}


def _joint_form(node: Expression, where: Conditions) -> JointForm:
    """An expression as a product of powers of joint probabilities."""
    forms = [(_factor_form(factor, where), power) for factor, power in _factors(node).items()]
    return product_of_powers(*forms)


def _factor_form(node: Expression, where: Conditions) -> JointForm:
    """One probability, Σ or Π as joint probabilities. Raises TooHard for anything else."""
    match node:
        case Probability(of, given):
            return _quotient(frozenset(of + given), frozenset(given))
        case Sum(outer, Sum(inner, body)):
            try:
                return _marginalised(node, where)
            except TooHard:  # the two sums may simplify in the other order
                return _marginalised(Sum(inner, Sum(outer, body)), where)
        case Sum():
            return _marginalised(node, where)
        case Product():
            separate = _one_product_per_factor(node)
            return product_of_powers(*((_telescoped(one, where), power) for one, power in separate))
    raise TooHard


def _quotient(top: SymbolicSet, bottom: SymbolicSet) -> JointForm:
    """P(top) / P(bottom). The probability of no variables is 1."""
    numerator = {top: 1} if top else {}
    denominator = {bottom: 1} if bottom else {}
    return divide(numerator, denominator)


def _links_cancel(form: JointForm, where: Conditions, touching: SymbolicSet | None = None) -> bool:
    """Do all the form's links cancel in every case?

    If `touching` is given, only the links that have one of those variables need to cancel.
    """
    return not form or solve(where, uncancelled_link_script(form, touching)) is None


def _without(whole: SymbolicSet, removed: SymbolicSet) -> SymbolicSet:
    return frozenset([SetDifference(whole, removed)])


def _marginalised(node: Sum, where: Conditions) -> JointForm:
    """A sum, by Σ_V c · P(T) = c · P(T without V). T must include V, and c not depend on V."""
    body = _joint_form(node.body, where)
    V: SymbolicSet = frozenset(node.over)
    # T is guessed: first the variables of the whole body, and then those of each factor.
    factor_scopes = [_guessed_scope(factor) for factor in _factors(node.body)]
    guesses = [V.union(*factor_scopes), *(V | scope for scope in factor_scopes)]
    for T in dict.fromkeys(guesses):
        c = divide(body, {T: 1})
        if _links_cancel(c, where, touching=V):
            return multiply(c, {_without(T, V): 1})
    raise TooHard


def _guessed_scope(node: Expression) -> SymbolicSet:
    """The variables that an expression seems to depend on. The solver then tests the guess."""
    if isinstance(node, Probability):
        return frozenset(node.of + node.given)
    inner: SymbolicSet = frozenset().union(*map(_guessed_scope, children(node)))
    if isinstance(node, Sum):
        return _without(inner, frozenset(node.over))
    if isinstance(node, Product):
        return _swept(inner, node, node.last)
    return inner


def _swept(variables: SymbolicSet, product: Product, last: Index) -> SymbolicSet:
    """All that a set covers while the product's index goes from its first value to `last`."""
    parts: list[VariableRun | SetDifference] = []
    for part in variables:
        if isinstance(part, VariableRun):
            parts.append(part.swept(product.letter, product.first, last))
        else:
            whole = _swept(part.whole, product, last)
            parts.append(SetDifference(whole, _swept(part.removed, product, last)))
    return frozenset(parts)


def _one_product_per_factor(product: Product) -> list[tuple[Product, int]]:
    """Π f g / h as Π f, Π g and Π h, each with its power. P(A, B) / P(B) counts as P(A | B)."""
    powers = _factors(product.body)
    joints = [factor for factor in powers if isinstance(factor, Probability) and not factor.given]
    for top, bottom in itertools.product(joints, repeat=2):
        if powers[top] > 0 and powers[bottom] < 0 and set(bottom.of) < set(top.of):
            rest = tuple(run for run in top.of if run not in bottom.of)
            conditional = Probability(rest, given=bottom.of)
            powers[top] -= 1
            powers[bottom] += 1
            powers[conditional] = powers.get(conditional, 0) + 1
    return [(replace(product, body=factor), power) for factor, power in powers.items() if power]


def _telescoped(product: Product, where: Conditions) -> JointForm:
    """Π_i P(A_i | B_i) as P(all the A's | the other B's), if induction on i confirms that."""
    body = product.body
    if not isinstance(body, Probability):
        raise TooHard

    def closed_form(last: Index) -> JointForm:
        """The guess for the product of the factors up to `last`."""
        all_A = _swept(frozenset(body.of), product, last)
        all_B = _swept(frozenset(body.given), product, last)
        return _quotient(all_A | all_B, _without(all_B, all_A))

    i = Index(product.letter)
    is_empty = Condition(i, "<", product.first)
    if not _links_cancel(closed_form(i), (*where, is_empty)):  # the base case
        raise TooHard
    growth = divide(closed_form(i), closed_form(i.plus(-1)))
    step_ratio = divide(growth, _factor_form(body, where))
    if not _links_cancel(step_ratio, conditions_inside(product, where)):
        raise TooHard
    return closed_form(product.last)
