"""Checking the values in a claim, such as the j in P(X_n = j).

The prover ignores them, and gives each variable one value throughout. So a value may be written
only where it does not change that meaning.
"""

import itertools
from collections.abc import Iterable

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.solver import solve
from hmmteach.symbolic.claims.syntax import (
    Condition,
    Conditions,
    Expression,
    Probability,
    Product,
    Sum,
    VariableRun,
    children,
    own_runs,
)

_RULE = "In a claim, each variable keeps one value and each value belongs to one variable."


def check_named_values(sides: tuple[Expression, ...], where: Conditions) -> None:
    """Raise InputError unless each variable has one value, and each value has one variable."""
    _check_no_clash(_free_runs_with_values(sides, where), where)


def _free_runs_with_values(nodes: Iterable[Expression], where: Conditions) -> list[VariableRun]:
    """The runs that have a value and are not summed over. Each sum is checked on the way."""
    found = []
    for node in nodes:
        inner = _free_runs_with_values(children(node), where)
        if isinstance(node, Probability):
            found += [run for run in own_runs(node) if run.value]
        elif isinstance(node, Product):
            found += [_over_whole_product(run, node) for run in inner]
        elif isinstance(node, Sum):
            _check_no_clash(inner, where)
            found += [run for run in inner if run not in node.over]
        else:
            found += inner
    return found


def _over_whole_product(run: VariableRun, product: Product) -> VariableRun:
    """All that a run in a product's body covers: Y_i = o_i becomes Y[0..N] = o[0..N]."""
    if product.letter == run.first.letter and not run.has_indexed_value:
        raise InputError(f"The value {run.value} is given to every {run}. {_RULE}")
    return run.swept(product.letter, product.first, product.last)


def _check_no_clash(runs: list[VariableRun], where: Conditions) -> None:
    """Refuse two variables with one value, and one variable with two values."""
    # Runs count as equal whatever their values are, so the value must be part of the key.
    distinct = {(run, run.value): run for run in runs}.values()
    for a, b in itertools.combinations(distinct, 2):
        a_name, b_name = a.value.strip("_"), b.value.strip("_")
        is_one_sequence = a.has_indexed_value and a.kind == b.kind  # as in Y_0 = o_0, Y_1 = o_1
        if a.value == b.value and not is_one_sequence:
            raise InputError(f"{a} and {b} both have the value {a_name}. {_RULE}")
        if a == b:
            raise InputError(f"{a} is given two values, {a_name} and {b_name}. {_RULE}")
        if a.value != b.value and _can_overlap(a, b, where):
            raise InputError(f"{a} and {b} can give one variable two values. {_RULE}")


def _can_overlap(a: VariableRun, b: VariableRun, where: Conditions) -> bool:
    """Is there an allowed case in which two runs share a variable?"""
    if a.kind != b.kind:
        return False
    each_start_before_each_end = tuple(
        Condition(start, "<=", end)
        for start, end in itertools.product((a.first, b.first), (a.last, b.last))
    )
    return solve(where + each_start_before_each_end) is not None
