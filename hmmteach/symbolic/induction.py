"""Induction on a letter, for claims whose products do not telescope one by one."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from hmmteach.symbolic.budget import TooHard
from hmmteach.symbolic.claims.rewriting import substituted, with_children
from hmmteach.symbolic.claims.solver import both, either, formula, solve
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
    walk,
)
from hmmteach.symbolic.separation import unbalanced

MAX_DEPTH = 2  # inductions inside the base case of another
MAX_WRITTEN_OUT = 4  # factors of a product whose length is fixed


def by_induction(claim: Claim) -> bool:
    """True only if the claim was shown. False says nothing."""
    return _is_one(Over(*claim.sides), claim.where, MAX_DEPTH)


def _on(letter: str, ratio: Expression, where: Conditions, depth: int) -> bool:
    """The step from v − 1 to v leaves the ratio unchanged, and each base case makes it 1."""
    v = Index(letter)
    fixed = {"", *letters_in(ratio)} - {letter}
    products = (node for node in walk(ratio) if isinstance(node, Product))
    growing = [p for p in products if p.last.letter == letter and p.first.letter in fixed]
    step = where + _where(where, letter, v.plus(-1))
    step += tuple(Condition(product.first, "<=", product.last) for product in growing)
    change = Over(_peeled(ratio, growing), substituted(ratio, letter, v.plus(-1)))
    if not _is_one(change, step, depth=0):
        return False
    # The base cases are the values of v that the step does not reach.
    bases: list[Condition] = []
    unreached = f"(assert (not {both(map(formula, step))}))"
    for start in _edges(step, letter):
        if solve((*where, Condition(v, "=", start)), unreached) is not None:
            bases.append(Condition(v, "=", start))
    if solve(where, f"{unreached}(assert (not {either(map(formula, bases))}))") is not None:
        return False
    return all(
        _is_one(substituted(ratio, letter, start), _where(where, letter, start), depth - 1)
        for _, _, start in bases
    )


def _is_one(ratio: Expression, where: Conditions, depth: int) -> bool:
    ratio = _written_out(ratio)
    with suppress(TooHard):
        return unbalanced(Claim((ratio, Fraction(1)), where)) is None
    ends = {node.last.letter for node in walk(ratio) if isinstance(node, Product)}
    letters = [letter for letter in letters_in(ratio) if letter in ends]
    return depth > 0 and any(_on(letter, ratio, where, depth) for letter in letters)


def _peeled(node: Expression, growing: list[Product]) -> Expression:
    """Take the last factor out of each of these products, none of which is empty."""
    if isinstance(node, Product) and node in growing:
        last = substituted(node.body, node.letter, node.last)
        return Times((replace(node, last=node.last.plus(-1)), last))
    return with_children(node, lambda child: _peeled(child, growing))


def _written_out(node: Expression) -> Expression:
    if isinstance(node, Product) and node.first.letter == node.last.letter:
        steps = range(node.last.offset - node.first.offset + 1)
        if len(steps) <= MAX_WRITTEN_OUT:
            node = Times(
                tuple(substituted(node.body, node.letter, node.first.plus(k)) for k in steps)
            )
    return with_children(node, _written_out)


def _where(where: Conditions, letter: str, by: Index) -> Conditions:
    return tuple(
        Condition(a.replacing(letter, by), sign, b.replacing(letter, by)) for a, sign, b in where
    )


def _edges(conditions: Conditions, letter: str) -> list[Index]:
    """The values of the letter at or just below the edge of each condition."""
    pairs = (pair for left, _, right in conditions for pair in ((left, right), (right, left)))
    edges = (
        other.plus(-own.offset) for own, other in pairs if own.letter == letter != other.letter
    )
    return sorted({edge.plus(shift) for edge in edges for shift in (-1, 0)})
