"""Building a term from its factors: how far a Σ, a Π or a / reaches.

The grammar gives a term as a flat list of *parts*. A part is an expression, a `BigOperator`, or a
token for *, / or three dots.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lark import Token

from hmmteach.symbolic.claims.dots import dots_to_products, is_token
from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    BOUND,
    Expression,
    Index,
    Over,
    Product,
    Sum,
    Times,
    VariableRuns,
    fixed_index,
    letters_in,
    runs_in,
    substituted,
    walk,
)
from hmmteach.symbolic.claims.syntax_errors import MeaninglessText

MAX_INDEX = 200


@dataclass(frozen=True)
class BigOperator:
    """A Σ or Π that has been parsed, and is waiting for its body."""

    apply_to: Callable[[Expression], Expression]
    letter: str = ""  # the index of a Π; a Σ has none


def index_number(digits: str, sign: str | None) -> int:
    """The number in an index, such as the −1 in n-1."""
    if "." in digits or int(digits) > MAX_INDEX:
        raise MeaninglessText(f"An index is a whole number, and the limit is {MAX_INDEX}.")
    return -int(digits) if sign == "-" else int(digits)


def sum_over_variables(over: VariableRuns) -> BigOperator:
    """Σ_{X_n}, which names its variables."""
    without_values = tuple(replace(run, value="") for run in over)
    return BigOperator(lambda body: Sum(without_values, body))


def sum_over_values(names: Sequence[Token], limits: Sequence[Index]) -> BigOperator:
    """Σ_j or Σ_{i,j}, which sums over the variables that have those values in the body."""

    def apply_to(body: Expression) -> Expression:
        if len(set(names)) < len(names):
            raise MeaninglessText("This sum names one value twice.", names[-1].start_pos)
        for name in reversed(names):
            body = _summed_over_value(name, limits, body)
        return body

    return BigOperator(apply_to)


def _summed_over_value(name: Token, limits: Sequence[Index], body: Expression) -> Sum:
    """The body, summed over the variable that has this value in it: Σ_j P(X_n = j)."""
    run = next((run for run in runs_in(body) if run.value == name), None)
    if run is None:
        raise MeaninglessText(
            f"A sum runs over the values of a variable, and none has the value {name}. "
            f"Write X_n = {name} inside it, or write sum_{{X_n}}.",
            name.start_pos,
        )
    size = spelling().sizes[run.kind]
    if limits and list(limits) != [fixed_index(1), Index(size)]:
        raise MeaninglessText(
            f"This sum must run over every value, from 1 to {size}.", name.start_pos
        )
    return Sum((run,), body)


def sum_over_paths(name: Token, first: Index, last: Index) -> BigOperator:
    """Σ over j_0, …, j_N, for a body that has X_0 = j_0, …, X_N = j_N."""

    def apply_to(body: Expression) -> Expression:
        for run in runs_in(body):
            if (run.value, run.first, run.last) == (f"{name}_", first, last):
                return Sum((run,), body)
        raise MeaninglessText(
            f"No run of variables here has just these values {name}. Name the variables "
            "themselves, as in sum_{X[0..N]}.",
            name.start_pos,
        )

    return BigOperator(apply_to)


def product_over(letter: str, first: Index, last: Index) -> BigOperator:
    """Π over letter = first, …, last."""

    def apply_to(body: Expression) -> Expression:
        own = letter + BOUND
        if any(isinstance(node, Product) and node.letter == own for node in walk(body)):
            raise MeaninglessText(
                f"One product over {letter} is inside another: use a second letter."
            )
        return Product(own, first, last, substituted(body, letter, Index(own)))

    return BigOperator(apply_to, str(letter))


def build_term(parts: list[Any]) -> Expression:
    """One expression from the parts of a term."""
    parts = dots_to_products(parts)
    # From the right, so that an inner Σ or Π is complete before an outer one takes it in.
    for position in reversed(range(len(parts))):
        part = parts[position]
        if isinstance(part, BigOperator):
            end = position + 1 + _body_length(part, parts[position + 1 :])
            body = _multiplied(parts[position + 1 : end])
            parts[position:end] = [part.apply_to(body)]
    return _multiplied(parts)


def _body_length(big_operator: BigOperator, following: list[Any]) -> int:
    """How many of the following parts belong to a Σ or Π.

    A Σ takes them all. A Π stops after the last factor that has its index.
    """
    if not following or isinstance(following[0], Token):
        raise MeaninglessText("A sum or product sign needs a probability straight after it.")
    if not big_operator.letter:
        return len(following)
    length = 1
    for count, part in enumerate(following, start=1):
        if not isinstance(part, Token) and big_operator.letter in letters_in(part):
            length = count
    return length


def _multiplied(parts: list[Any]) -> Expression:
    """Multiply and divide from left to right. The parts are only expressions, * and /."""
    factors: list[Expression] = []
    slash: Token | None = None  # the / before the latest factor, if it had one
    for previous, part in zip([None, *parts], parts, strict=False):
        if isinstance(part, Token):
            continue
        if is_token(previous, "OVER"):
            factors = [Over(_times(factors), part)]
            slash = previous
            continue
        if slash and not is_token(previous, "TIMES") and not isinstance(part, Sum | Product):
            raise MeaninglessText(
                "a / b c can be read in two ways: write a / (b c) or a / b * c.", slash.start_pos
            )
        factors.append(part)
        slash = None
    return _times(factors)


def _times(factors: list[Expression]) -> Expression:
    return factors[0] if len(factors) == 1 else Times(tuple(factors))
