"""Checking a claim at one size with sympy, from the definition of the joint distribution alone.

This knows nothing of graphs or separation, so it is a check on the other method.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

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
    children,
    free_variables,
    variables,
)
from hmmteach.symbolic.factors import combined
from hmmteach.symbolic.polynomials import GeneralModel, Quotient


def agrees(left: Expression, right: Expression, indices: Indices, model: GeneralModel) -> bool:
    """Are the sides the same function of the model's entries, for every assignment?"""
    free = sorted(free_variables(left, indices) | free_variables(right, indices))
    return all(
        model.equal(_value(left, indices, codes, model), _value(right, indices, codes, model))
        for codes in _assignments(free, model)
        if _is_first_of_its_kind(codes)
    )


def _assignments(free: Sequence[Variable], model: GeneralModel) -> Iterator[dict[Variable, int]]:
    choices = (range(model.J if variable.kind == "X" else model.K) for variable in free)
    return (dict(zip(free, codes, strict=True)) for codes in itertools.product(*choices))


def _is_first_of_its_kind(codes: Mapping[Variable, int]) -> bool:
    """Renaming states or symbols only renames the entries, so one naming stands for them all."""
    used = (list(dict.fromkeys(k for v, k in codes.items() if v.kind == kind)) for kind in "XY")
    return all(order == list(range(len(order))) for order in used)


def _value(
    node: Expression, indices: Indices, codes: Mapping[Variable, int], model: GeneralModel
) -> Quotient:
    model.budget.spend(20)
    match node:
        case Probability(of, given):
            top, bottom = (
                model.probability({v: codes[v] for v in variables(spans, indices)})
                for spans in (of + given, given)
            )
            return combined(({top: 1}, 1), ({bottom: 1}, -1))
        case Times(parts):
            return combined(*((_value(part, indices, codes, model), 1) for part in parts))
        case Over():
            above, below = (_value(part, indices, codes, model) for part in children(node))
            return combined((above, 1), (below, -1))
        case Product(body=body):
            return combined(*((_value(body, at, codes, model), 1) for at in node.steps(indices)))
        case Plus(parts):
            return model.total(_value(part, indices, codes, model) for part in parts)
        case Sum(over, body):
            cases = _assignments(sorted(variables(over, indices)), model)
            return model.total(_value(body, indices, {**codes, **case}, model) for case in cases)
    return model.constant(node)
