"""What three dots stand for, between factors and between variables."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lark import Token

from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    BOUND,
    Index,
    Probability,
    Product,
    VariableRun,
    VariableRuns,
    fixed_index,
    indices_in,
    letters_in,
    with_indices,
)
from hmmteach.symbolic.claims.syntax_errors import MeaninglessText

_SKIPS_A_TIME = (
    "Dots count in ones, and what stands before these skips a time. "
    "List every term, or give the run its two ends, as in X[0], X[2..6]."
)


def is_token(part: object, terminal: str) -> bool:
    """Is this part of a parsed line the grammar's terminal of this name?"""
    return isinstance(part, Token) and part.type == terminal


def _skips_a_time(one: Index, following: Index) -> bool:
    """Are two indices more than one apart, as in X_0, X_2, …, which could mean every second?"""
    return one.letter == following.letter and abs(one.offset - following.offset) > 1


# Dots between factors


def dots_to_products(parts: list[Any]) -> list[Any]:
    """The parts of a term, with each P(Y_0 | X_0) · … · P(Y_N | X_N) made into one product."""
    while any(is_token(part, "DOTS") for part in parts):
        parts = _first_dots_to_product(parts)
    return parts


def _first_dots_to_product(parts: list[Any]) -> list[Any]:
    """The parts, with a product in place of the first dots and the factors that belong to them."""
    dots = next(position for position, part in enumerate(parts) if is_token(part, "DOTS"))
    # These are the positions on either side of the dots, without those of the * signs.
    before = [k for k in range(dots) if not is_token(parts[k], "TIMES")]
    after = [k for k in range(dots + 1, len(parts)) if not is_token(parts[k], "TIMES")]

    product = None
    follows_slash = len(before) > 1 and is_token(parts[before[-2]], "OVER")
    if before and after and not follows_slash:
        product = _product_between(parts[before[-1]], parts[after[0]])
    if product is None:
        raise MeaninglessText(
            "The factors on either side of the dots must follow one pattern. "
            "Or write a product, such as prod_{i=0}^N P(Y_i | X_i).",
            parts[dots].start_pos,
        )

    # Take in earlier factors of the same pattern, so that f(0) f(1) … f(N) is right for N = 0.
    start = before[-1]
    for position in reversed(before[:-1]):
        if position > 0 and is_token(parts[position - 1], "OVER"):
            break
        if _is_an_earlier_factor_with_a_skip(parts[position], product):
            raise MeaninglessText(_SKIPS_A_TIME, parts[dots].start_pos)
        earlier = product.first.plus(-1)
        if parts[position] != product.factor_at(earlier):
            break
        start = position
        product = replace(product, first=earlier)
    return [*parts[:start], product, *parts[after[0] + 1 :]]


def _is_an_earlier_factor_with_a_skip(part: Any, product: Product) -> bool:
    """Is this the f(0) in f(0) f(2) … f(N)?"""
    lead_in = _product_between(part, product.factor_at(product.first))
    if lead_in is None or not _skips_a_time(lead_in.first, lead_in.last):
        return False
    return lead_in.body == product.factor_at(Index(lead_in.letter))


def _product_between(first: Any, last: Any) -> Product | None:
    """The product that has these as its first and last factors. None if they share no pattern.

    P(X_1 | X_0) and P(X_N | X_{N-1}) give the product of P(X_i | X_{i-1}) from i = 1 to N.
    """
    if not (isinstance(first, Probability) and isinstance(last, Probability)):
        return None
    pairs = list(zip(indices_in(first), indices_in(last), strict=False))
    changing = [(start, end) for start, end in pairs if start != end]
    if not changing:
        return None
    low, high = changing[0]
    unused = next(letter for letter in "iklrstuvw" if letter not in letters_in(first, last))
    letter = unused + BOUND

    # An index that changes is written with the product's letter. The others stay as they are.
    # `with_indices` meets the indices in the order of `pairs`, so each takes the next of these.
    general_indices = (
        start if start == end else Index(letter, start.offset - low.offset) for start, end in pairs
    )
    body = with_indices(first, lambda index: next(general_indices, index))
    product = Product(letter, low, high, body, dotted=True)
    # So far the pattern is only a guess from the first factor. It must give both factors back.
    if product.factor_at(low) == first and product.factor_at(high) == last:
        return product
    return None


# Dots between variables


def dots_to_runs(parts: Sequence[VariableRun | Token]) -> VariableRuns:
    """A list of variables and dots, with each Y_m, …, Y_N made into one run."""
    runs: list[VariableRun] = []
    for previous, part in itertools.pairwise([None, *parts]):
        if not isinstance(part, VariableRun):
            continue
        if isinstance(previous, Token):
            runs = _continued_to(part, runs, dots=previous)
        else:
            runs.append(part)
    if isinstance(parts[-1], Token):
        runs.append(_run_back_to_the_start(runs, dots=parts[-1]))
    return tuple(runs)


def _continued_to(end: VariableRun, runs: list[VariableRun], dots: Token) -> list[VariableRun]:
    """The runs so far, followed by the dots and the variable `end`."""
    runs = list(runs)
    start = runs.pop()
    if start.dotted:  # in Y_0, …, Y_n, …, Y_N the second run starts where the first one ends
        runs.append(start)
        start = replace(start, first=start.last)

    def is_like_the_end(run: VariableRun) -> bool:
        return run.is_single and run.kind == end.kind and run.value == end.value

    has_plain_value = bool(end.value) and not end.has_indexed_value  # as in X_N = j
    if not is_like_the_end(start) or not end.is_single or has_plain_value:
        raise MeaninglessText(
            "Dots stand between two variables of one kind, as in Y_m, …, Y_N "
            "or Y_0 = o_0, …, Y_N = o_N.",
            dots.start_pos,
        )
    if runs and is_like_the_end(runs[-1]) and _skips_a_time(runs[-1].first, start.first):
        raise MeaninglessText(_SKIPS_A_TIME, dots.start_pos)
    # Y_n, Y_{n+1}, …, Y_N is one run, which starts at n.
    while runs and is_like_the_end(runs[-1]) and runs[-1].first == start.first.plus(-1):
        start = runs.pop()
    return [*runs, replace(end, first=start.first, dotted=True)]


def _run_back_to_the_start(runs: Sequence[VariableRun], dots: Token) -> VariableRun:
    """What the final dots stand for in Rabiner's X_{n-1}, X_{n-2}, …: all the earlier variables."""
    last = runs[-1]
    one_later = VariableRun(last.kind, last.first.plus(1), last.first.plus(1))
    counts_down = last.is_single and len(runs) > 1 and runs[-2] == one_later
    if not counts_down:
        raise MeaninglessText(
            "Give the variable at which the dots end, as in Y_m, …, Y_N.", dots.start_pos
        )
    start = fixed_index(spelling().first_time_of(last.kind))
    return VariableRun(last.kind, start, last.first.plus(-1))
