"""Proof by induction on an index letter, for products that do not telescope one by one."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.solver import assert_not_all, smt_any, smt_condition, solve
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Conditions,
    Expression,
    Index,
    Over,
    Product,
    Times,
    letters_in,
    substituted,
    substituted_conditions,
    walk,
    with_children,
)
from hmmteach.symbolic.prover.separation import case_where_links_differ

MAX_NESTED_INDUCTIONS = 2  # the base case of one induction may need another
MAX_WRITTEN_OUT = 4  # factors of a product whose length is fixed


def holds_by_induction(claim: Claim) -> bool:
    """True if induction proves the claim. False says nothing about whether it holds."""
    try:
        return _is_shown_to_be_one(Over(*claim.sides), claim.where, MAX_NESTED_INDUCTIONS)
    except TooHard:
        return False


def _is_shown_to_be_one(ratio: Expression, where: Conditions, inductions_left: int) -> bool:
    """Try to show that the ratio is 1, by comparing its links.

    Only if that method cannot handle it, try induction on the last index of each product.
    """
    ratio = _short_products_written_out(ratio)
    with suppress(TooHard):
        return case_where_links_differ(Claim((ratio, Fraction(1)), where)) is None
    if inductions_left == 0:
        return False
    upper_limits = {node.last.letter for node in walk(ratio) if isinstance(node, Product)}
    letters = [letter for letter in letters_in(ratio) if letter in upper_limits]
    return any(_induction_on(letter, ratio, where, inductions_left) for letter in letters)


def _induction_on(letter: str, ratio: Expression, where: Conditions, inductions_left: int) -> bool:
    """Show that the ratio is the same when the letter is v as at v − 1, and 1 in each base case."""
    previous = Index(letter, -1)
    unchanging = {"", *letters_in(ratio)} - {letter}
    products = [node for node in walk(ratio) if isinstance(node, Product)]
    # These products gain one factor when the letter goes up by 1.
    growing = [p for p in products if p.last.letter == letter and p.first.letter in unchanging]

    # The step is taken where both v and v − 1 are allowed, and no growing product is empty.
    step_where = where + substituted_conditions(where, letter, previous)
    step_where += tuple(Condition(product.first, "<=", product.last) for product in growing)
    change = Over(_with_last_factors_apart(ratio, growing), substituted(ratio, letter, previous))
    if not _is_shown_to_be_one(change, step_where, inductions_left=0):
        return False

    base_values = _base_values(letter, where, step_where)
    if base_values is None:
        return False
    for value in base_values:
        base_ratio = substituted(ratio, letter, value)
        base_where = substituted_conditions(where, letter, value)
        if not _is_shown_to_be_one(base_ratio, base_where, inductions_left - 1):
            return False
    return True


def _base_values(letter: str, where: Conditions, step_where: Conditions) -> list[Index] | None:
    """The values of the letter that the step does not reach. None if they cannot all be listed."""
    unreached = assert_not_all(step_where)
    base_cases = []
    for value in _boundary_values(letter, step_where):
        has_value = Condition(Index(letter), "=", value)
        if solve((*where, has_value), unreached) is not None:
            base_cases.append(has_value)
    is_no_base_case = f"(assert (not {smt_any(map(smt_condition, base_cases))}))"
    if solve(where, unreached + is_no_base_case) is not None:
        return None
    return [case.right for case in base_cases]


def _boundary_values(letter: str, conditions: Conditions) -> list[Index]:
    """The values at or just below each limit on the letter: m <= n gives n the values m and m-1."""
    values = set()
    for left, _, right in conditions:
        for own, other in ((left, right), (right, left)):
            if own.letter == letter and other.letter != letter:
                boundary = other.plus(-own.offset)
                values |= {boundary, boundary.plus(-1)}
    return sorted(values)


def _with_last_factors_apart(node: Expression, products: list[Product]) -> Expression:
    """The expression, with the last factor taken out of each of these products."""
    if isinstance(node, Product) and node in products:
        shorter = replace(node, last=node.last.plus(-1))
        return Times((shorter, node.factor_at(node.last)))
    return with_children(node, lambda child: _with_last_factors_apart(child, products))


def _short_products_written_out(node: Expression) -> Expression:
    """The expression, with a product such as Π_{i=n}^{n+1} f(i) written as f(n) f(n+1)."""
    if isinstance(node, Product) and node.first.letter == node.last.letter:
        length = node.last.offset - node.first.offset + 1
        if length <= MAX_WRITTEN_OUT:
            node = Times(tuple(node.factor_at(node.first.plus(k)) for k in range(length)))
    return with_children(node, _short_products_written_out)
