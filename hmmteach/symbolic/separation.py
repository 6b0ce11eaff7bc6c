"""The argument of `factors`, for every value of the indices at once.

Whether the probability of some index ranges has a given link is a statement about whole numbers.
So the solver can look for index values and a link that the two sides have unequally often. If
there are none, the sides are equal for every N, J and K. Sums and products are first rewritten,
each by a rule whose premise the solver checks in the same way.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from hmmteach.symbolic.budget import TooHard
from hmmteach.symbolic.claims.ranges import inside
from hmmteach.symbolic.claims.solver import smallest, solve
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
    Span,
    Sum,
    Times,
    children,
    letters_in,
)
from hmmteach.symbolic.factors import combined
from hmmteach.symbolic.regions import Form, Region, Without, stray_link


def unbalanced(claim: Claim) -> Indices | None:
    """The smallest index values at which the two sides' links differ, or None if they never do.

    Raises TooHard if the claim has a part that no rule rewrites.
    """
    left, right = claim.sides
    ratio = _form(Over(left, right), claim.where)
    case = smallest(claim.where, stray_link(ratio)) if ratio else None
    return None if case is None else {letter: case[letter] for letter in letters_in(left, right)}


def _powers(node: Expression) -> dict[Expression, int]:
    """The node's factors, after those that are written alike have cancelled."""
    match node:
        case Times(parts):
            return combined(*((_powers(part), 1) for part in parts))
        case Over(top, bottom):
            return combined((_powers(top), 1), (_powers(bottom), -1))
    return {} if node == Fraction(1) else {node: 1}


def _form(node: Expression, where: Conditions) -> Form:
    return combined(*((_factor_form(f, where), power) for f, power in _powers(node).items()))


def _factor_form(node: Expression, where: Conditions) -> Form:
    match node:
        case Probability(of, given):
            return _quotient(frozenset(of + given), frozenset(given))
        case Sum():
            return _marginalised(node, where)
        case Product():
            return combined(*((_telescoped(part, where), n) for part, n in _split(node)))
    raise TooHard


def _quotient(top: Region, bottom: Region) -> Form:
    return combined(({top: 1} if top else {}, 1), ({bottom: 1} if bottom else {}, -1))


def _is_one(form: Form, where: Conditions, touching: Region | None = None) -> bool:
    return not form or solve(where, stray_link(form, touching)) is None


def _marginalised(node: Sum, where: Conditions) -> Form:
    """Σ_V c · P(T) = c · P(T without V), if T includes V and c does not depend on V."""
    body, summed = _form(node.body, where), frozenset(node.over)
    regions = [_mentioned(factor) for factor in _powers(node.body)]
    for known in dict.fromkeys([summed.union(*regions), *(summed | r for r in regions)]):
        if _is_one(constant := combined((body, 1), ({known: 1}, -1)), where, touching=summed):
            return combined((constant, 1), ({frozenset([Without(known, summed)]): 1}, 1))
    raise TooHard


def _mentioned(node: Expression) -> Region:
    """The variables that a node depends on. Only ever a guess, which the solver then tests."""
    if isinstance(node, Probability):
        return frozenset(node.of + node.given)
    within: Region = frozenset().union(*map(_mentioned, children(node)))
    if isinstance(node, Sum):
        return frozenset([Without(within, frozenset(node.over))])
    return _swept(within, node, node.last) if isinstance(node, Product) else within


def _swept(region: Region, product: Product, last: Index) -> Region:
    """What a region covers while the product's index runs up to `last`."""
    return frozenset(
        part.swept(product.letter, product.first, last)
        if isinstance(part, Span)
        else Without(_swept(part.whole, product, last), _swept(part.removed, product, last))
        for part in region
    )


def _split(product: Product) -> Iterator[tuple[Product, int]]:
    """A product for each factor of the body, with P(A, B) / P(B) read as P(A | B)."""
    powers = _powers(product.body)
    joints = [f for f in powers if isinstance(f, Probability) and not f.given]
    for top in joints:
        for bottom in joints:
            if powers[top] > 0 > powers[bottom] and {*bottom.of} < {*top.of}:
                new = Probability(tuple(s for s in top.of if s not in bottom.of), bottom.of)
                powers[top], powers[bottom] = powers[top] - 1, powers[bottom] + 1
                powers[new] = powers.get(new, 0) + 1
    return ((replace(product, body=factor), n) for factor, n in powers.items() if n)


def _telescoped(product: Product, where: Conditions) -> Form:
    """Π_i P(A_i | B_i) = P(all the A's | the other B's), if induction on i confirms it."""
    if not isinstance(body := product.body, Probability):
        raise TooHard

    def closed(last: Index) -> Form:
        of, given = (_swept(frozenset(spans), product, last) for spans in (body.of, body.given))
        return _quotient(of | given, frozenset([Without(given, of)]))

    i = Index(product.letter)
    step = combined((closed(i), 1), (closed(i.plus(-1)), -1), (_factor_form(body, where), -1))
    before_start = (*where, Condition(i, "<", product.first))
    if not (_is_one(closed(i), before_start) and _is_one(step, inside(product, where))):
        raise TooHard
    return closed(product.last)
