"""Copies of a claim's tree with parts of it changed."""

from collections.abc import Callable
from dataclasses import replace

from hmmteach.symbolic.claims.syntax import (
    Expression,
    Index,
    Over,
    Plus,
    Probability,
    Product,
    Span,
    Sum,
    Times,
)


def with_children(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    match node:
        case Times(parts) | Plus(parts):
            return type(node)(tuple(map(change, parts)))
        case Over(top, bottom):
            return Over(change(top), change(bottom))
        case Sum(body=body) | Product(body=body):
            return replace(node, body=change(body))
    return node


def with_spans(node: Expression, change: Callable[[Span], Span]) -> Expression:
    """The node with its own spans changed, and its children's left alone."""
    if isinstance(node, Probability):
        return Probability(tuple(map(change, node.of)), tuple(map(change, node.given)))
    return Sum(tuple(map(change, node.over)), node.body) if isinstance(node, Sum) else node


def with_indices(node: Expression, change: Callable[[Index], Index]) -> Expression:
    """The tree with every index changed, in the order of `indices_in`."""
    if isinstance(node, Product):
        node = replace(node, first=change(node.first), last=change(node.last))
    node = with_spans(node, lambda s: replace(s, first=change(s.first), last=change(s.last)))
    return with_children(node, lambda child: with_indices(child, change))


def substituted(node: Expression, letter: str, by: Index) -> Expression:
    return with_indices(node, lambda index: index.replacing(letter, by))
