"""Finding a joint distribution in which a step fails, which shows that the step needs the model."""

import itertools
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from hmmteach.displayable import Displayable
from hmmteach.notation import Notation, get_notation
from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.cases import representative_cases
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Indices,
    Times,
    Variable,
    VariableValues,
    free_variables,
    in_time_order,
    mentioned_variables,
)
from hmmteach.symbolic.expansion.evaluation import ExpressionEvaluator
from hmmteach.symbolic.prover.algebra import is_algebra_at

MOST_VARIABLES = 7  # the distribution's table has 2 to this power columns
MOST_CASES_TRIED = 10

_TWO_VALUES_EACH = {"X": 2, "Y": 2}


@dataclass(frozen=True)
class Distribution(Displayable):
    """A joint distribution of variables with two values each, in which a step's sides differ."""

    indices: Indices
    variables: tuple[Variable, ...]
    table: Mapping[tuple[int, ...], Fraction]  # the probability of each row of 0s and 1s
    assignment: VariableValues
    left: Fraction
    right: Fraction
    notation: Notation = field(default_factory=get_notation, repr=False)


def failing_distribution(claim: Claim) -> Distribution | None:
    """A small joint distribution in which the two sides differ, if random tries find one."""
    generator = random.Random(0)
    for case in _small_cases(claim)[:MOST_CASES_TRIED]:
        # A reader is best served by small numbers, and by sides that are clearly apart.
        for _ in range(2):
            found = _random_distribution(claim, case, generator, largest_weight=4)
            if not math.isclose(found.left, found.right, rel_tol=0.1):
                return found
        found = _random_distribution(claim, case, generator, largest_weight=9)
        if found.left != found.right:
            return found
    return None


def _small_cases(claim: Claim) -> list[Indices]:
    """The cases that have few variables and are more than algebra, the smallest first."""

    def variable_count(case: Indices) -> int:
        return len(mentioned_variables(Times(claim.sides), case))

    try:
        cases = representative_cases(claim)
    except TooHard:
        return []
    small = [case for case in cases if variable_count(case) <= MOST_VARIABLES]
    return sorted((case for case in small if not is_algebra_at(claim, case)), key=variable_count)


def _random_distribution(
    claim: Claim, case: Indices, generator: random.Random, largest_weight: int
) -> Distribution:
    """A random distribution of the claim's variables, with both sides' values when all are 0."""
    both_sides = Times(claim.sides)
    variables = tuple(in_time_order(mentioned_variables(both_sides, case)))
    rows = itertools.product((0, 1), repeat=len(variables))
    weights = {row: generator.randint(1, largest_weight) for row in rows}
    total = sum(weights.values())

    def probability(assignment: VariableValues) -> Fraction:
        wanted = [(variables.index(variable), value) for variable, value in assignment.items()]
        fitting = [row for row in weights if all(row[column] == value for column, value in wanted)]
        return Fraction(sum(weights[row] for row in fitting), total)

    all_zero = dict.fromkeys(in_time_order(free_variables(both_sides, case)), 0)
    evaluator = ExpressionEvaluator(probability, _TWO_VALUES_EACH)
    left = evaluator.value(claim.left, case, all_zero)
    right = evaluator.value(claim.right, case, all_zero)
    table = {row: Fraction(weight, total) for row, weight in weights.items()}
    return Distribution(case, variables, table, all_zero, left, right)
