"""Which index values a claim speaks of."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from hmmteach.core.errors import InputError
from hmmteach.symbolic.claims.solver import implies, smallest, solve
from hmmteach.symbolic.claims.syntax import (
    BOUND,
    Claim,
    Condition,
    Conditions,
    Expression,
    Index,
    Indices,
    Product,
    Span,
    children,
    letters_in,
    own_spans,
    walk,
    with_children,
    with_spans,
)
from hmmteach.symbolic.claims.values import check_values

MAX_LETTERS = 8
MAX_NESTED_PRODUCTS = 2

ZERO, LAST = Index(""), Index("N")
Ranged = TypeVar("Ranged", Span, Product)


def settled(typed: Claim) -> Claim:
    """The claim with every condition spelt out, once it is known to make sense under them."""
    _check_size(typed)
    where = typed.where + tuple(Condition(ZERO, "<=", Index(letter)) for letter in typed.letters)
    if solve(where) is None:
        raise InputError(
            f"No times from 0 up satisfy {', '.join(map(str, typed.where))}, "
            "so the claim speaks of nothing."
        )
    if "N" in letters_in(*typed.sides) and "N" not in Claim((), typed.where).letters:
        where += tuple(
            Condition(Index(k), "<=", LAST) for k in letters_in(*typed.sides) if k != "N"
        )
    sides = tuple(_ascending(side, where) for side in typed.sides)
    where += tuple(_understood(Claim(sides, typed.where)))
    _check_times_exist(sides, where)
    check_values(sides, where)
    return Claim(sides, typed.where + _needed(typed.where, where[len(typed.where) :]))


def inside(product: Product, where: Conditions) -> Conditions:
    """The conditions that hold in a product's body."""
    own = Index(product.letter)
    return (*where, Condition(product.first, "<=", own), Condition(own, "<=", product.last))


def instances(claim: Claim, largest: int) -> list[Indices]:
    """Every choice of the sides' letters, up to `largest`, that the conditions allow."""
    used, found = letters_in(*claim.sides), list[Indices]([{}])
    for letter in used:
        known = {"", *used[: used.index(letter) + 1]}
        testable = [c for c in claim.where if {c.left.letter, c.right.letter} <= known]
        longer = ({**some, letter: value} for some in found for value in range(largest + 1))
        found = [some for some in longer if all(c.at(some) for c in testable)]
    if used != claim.letters:
        found = [some for some in found if _extends(claim, some)]
    return sorted(found, key=lambda some: (max(some.values(), default=0), sum(some.values())))


def _extends(claim: Claim, some: Indices) -> bool:
    """Can the letters that only the conditions use be given values too?"""
    spare = dict.fromkeys(claim.letters, 10**6)  # as a rule there is one, the upper bound N
    fixed = tuple(Condition(Index(k), "=", Index("", value)) for k, value in some.items())
    easily = all(condition.at({**spare, **some}) for condition in claim.where)
    return easily or solve(claim.where + fixed) is not None


def describe(indices: Indices) -> str:
    return ", ".join(f"{Index(letter)} = {value}" for letter, value in indices.items())


def _check_size(claim: Claim) -> None:
    if len(claim.letters) > MAX_LETTERS:
        raise InputError(
            f"This has {len(claim.letters)} index letters; the limit is {MAX_LETTERS}."
        )
    if {"J", "K"} & {*claim.letters}:
        raise InputError(
            "J and K count the states and symbols, and a claim speaks of all of them. "
            "Use other letters for times."
        )
    if max(map(_depth, claim.sides)) > MAX_NESTED_PRODUCTS:
        raise InputError(f"Products may be nested {MAX_NESTED_PRODUCTS} deep, and no deeper.")


def _depth(node: Expression) -> int:
    return isinstance(node, Product) + max(map(_depth, children(node)), default=0)


def _ascending(node: Expression, where: Conditions) -> Expression:
    """Turn X_n, …, X_0 round. Y_{N+1}, …, Y_N is not backwards: it is empty."""

    def turned(run: Ranged) -> Ranged:
        backwards = (
            run.dotted
            and implies(where, Condition(run.first.plus(1), ">=", run.last))
            and not implies(where, Condition(run.first, "<=", run.last.plus(1)))
        )
        return replace(run, first=run.last, last=run.first) if backwards else run

    if isinstance(node, Product):
        node = turned(node)
        where = inside(node, where)
    return with_children(with_spans(node, turned), lambda child: _ascending(child, where))


def _understood(claim: Claim) -> Iterator[Condition]:
    """What goes without saying: the variables lie between time 0 and time N."""
    limited = Claim((), claim.where).letters
    ends_at_N = "N" in letters_in(*claim.sides) and "N" not in limited
    for node in walk(*claim.sides):
        for span in own_spans(node):
            first, last = span.first, span.last
            if first.offset < 0 and first.letter not in limited and BOUND not in first.letter:
                yield Condition(Index("", -first.offset), "<=", Index(first.letter))
            free = last.letter not in ("N", *limited) and BOUND not in last.letter
            if ends_at_N and free:
                yield Condition(last, "<=", LAST)


def _needed(typed: Conditions, added: Conditions) -> Conditions:
    """Those of the added conditions that do not follow from the rest."""
    kept = list(dict.fromkeys(added))
    declared = tuple(Condition(i, "=", i) for left, _, right in kept for i in (left, right))
    if implies(typed + declared, *kept):
        return ()
    for condition in kept[::-1]:
        others = tuple(other for other in kept if other != condition)
        if implies(typed + declared + others, condition):
            kept.remove(condition)
    return tuple(kept)


def _check_times_exist(nodes: tuple[Expression, ...], where: Conditions) -> None:
    for node in nodes:
        for span in own_spans(node):
            early = Condition(span.first, "<", ZERO), Condition(span.first, "<=", span.last)
            may_be_early = span.first.offset < 0 or BOUND in span.first.letter
            if may_be_early and (case := smallest(where + early)) is not None:
                shown = {k: case[k] for k in (span.first.letter, span.last.letter) if k}
                raise InputError(
                    f"{span} does not exist when {describe(shown)}: time starts at 0. "
                    "Narrow the range of the index."
                )
        within = inside(node, where) if isinstance(node, Product) else where
        _check_times_exist(children(node), within)


def sampled(claim: Claim, values: list[int], count: int) -> Iterator[Indices]:
    """Up to `count` choices of the letters from these values, spread over all that there are."""
    letters, total = claim.letters, len(values) ** len(claim.letters)
    stride = 1_000_003  # a prime, so the walk meets each choice once
    codes = (step * stride % total for step in range(min(total, 50 * count)))
    choices = (
        {k: values[code // len(values) ** at % len(values)] for at, k in enumerate(letters)}
        for code in codes
    )
    return itertools.islice((c for c in choices if all(w.at(c) for w in claim.where)), count)
