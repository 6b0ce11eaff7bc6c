"""Checking a claim at one size with sympy, from the definition of the joint distribution alone.

This knows nothing of graphs or separation, so it is a check on the prover.

evaluation   the value of an expression under any joint distribution
polynomials  the joint distribution of a model whose entries are symbols
printing     sympy's expressions as LaTeX
"""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from hmmteach.displayable import Displayable
from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.cases import all_cases
from hmmteach.symbolic.claims.spelling import spelling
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
from hmmteach.symbolic.expansion.evaluation import ExpressionEvaluator, all_assignments
from hmmteach.symbolic.prover.algebra import is_algebra_at

if TYPE_CHECKING:
    from hmmteach.symbolic.expansion.polynomials import GeneralModel

QUICK_STEPS = 200_000  # the budget of a verdict's second opinion
THOROUGH_STEPS = 20_000_000  # that of a check which was asked for


@dataclass(frozen=True)
class Expansion(Displayable):
    """The cases in which sympy found a claim's sides equal, and the first in which it did not.

    Attributes
    ----------
    claim : Claim
        The claim that was checked.
    J, K : int
        The numbers of states and of symbols.
    cases : tuple of dict
        The index values at which the sides are equal, for every value of the variables.
    failure : dict or None
        The first index values at which they differ.
    complete : bool
        False if the check stopped at its limit of work.
    failing_assignment : dict or None
        The values of the variables, counted from 0, at which the sides differ.
    """

    claim: Claim
    J: int
    K: int
    cases: tuple[Indices, ...]
    failure: Indices | None = None
    complete: bool = True
    failing_assignment: VariableValues | None = None

    @property
    def agrees(self) -> bool:
        """Whether the sides were equal in every case that was checked."""
        return self.failure is None

    @cached_property
    def indices(self) -> Indices | None:
        """The case to show: that which fails, or else the smallest that is more than algebra."""
        if self.failure is not None:
            return self.failure
        for case in self.cases:
            if not is_algebra_at(self.claim, case):
                return case
        return self.cases[0] if self.cases else None

    @cached_property
    def assignment(self) -> Mapping[Variable, int]:
        """Each variable's state or symbol in the case to show, numbered from 1."""
        if self.indices is None:
            return {}
        free = in_time_order(free_variables(Times(self.claim.sides), self.indices))
        if self.failing_assignment:
            return {variable: self.failing_assignment[variable] + 1 for variable in free}
        return dict.fromkeys(free, 1)

    @cached_property
    def sides(self) -> tuple[Any, ...]:
        """The sides as sympy expressions, at `indices` and `assignment`. Empty if no case fits.

        Each row of the model ends in 1 minus the rest, so `sympy.cancel(left - right)` is 0 if
        the sides agree.
        """
        import sympy

        if self.indices is None:
            return ()
        model = _general_model_for(self.claim, self.J, self.K, THOROUGH_STEPS)
        evaluator = ExpressionEvaluator(model.written_out, model.sizes)
        from_zero = {variable: number - 1 for variable, number in self.assignment.items()}
        values = [evaluator.value(side, self.indices, from_zero) for side in self.claim.sides]
        return tuple(sympy.S.One * value for value in values)  # a Fraction becomes sympy's too

    @property
    def left(self) -> Any:
        """The first of `sides`, or None."""
        return self.sides[0] if self.sides else None

    @property
    def right(self) -> Any:
        """The last of `sides`, or None."""
        return self.sides[-1] if self.sides else None


@lru_cache(maxsize=64)
def expand_claim(
    claim: Claim, N: int = 3, J: int = 2, K: int = 2, steps: int = QUICK_STEPS
) -> Expansion:
    """Check each case whose variables lie in the first N + 1 times, the shortest first.

    If the claim has six letters or more, they go no further than the second time.
    """
    model = _general_model_for(claim, J, K, steps)
    first_time = spelling(claim.notation).first_symbol_time
    highest_value = first_time + (N if len(claim.letters) < 6 else 1)  # or there are too many cases
    agreeing: list[Indices] = []
    for case in all_cases(claim, range(highest_value + 1)):
        variables = mentioned_variables(Times(claim.sides), case)
        if any(variable.time > model.start + N for variable in variables):
            continue
        try:
            failing = _failing_assignment(claim, case, model)
        except TooHard:
            return Expansion(claim, J, K, tuple(agreeing), complete=False)
        if failing is not None:
            return Expansion(claim, J, K, tuple(agreeing), case, failing_assignment=failing)
        agreeing.append(case)
    return Expansion(claim, J, K, tuple(agreeing))


def general_model(
    J: int, symbols: Iterable[str], steps: int = THOROUGH_STEPS, start: int = 0
) -> "GeneralModel":
    """A `GeneralModel`. This function exists so that sympy is loaded only when one is needed."""
    from hmmteach.symbolic.expansion.polynomials import GeneralModel

    return GeneralModel(J, symbols, steps, start)


def _general_model_for(claim: Claim, J: int, K: int, steps: int) -> "GeneralModel":
    """A general model with the symbols 1 to K, which starts when the claim's notation does."""
    symbols = [str(k) for k in range(1, K + 1)]
    return general_model(J, symbols, steps, spelling(claim.notation).first_state_time)


def _failing_assignment(
    claim: Claim, case: Indices, model: "GeneralModel"
) -> VariableValues | None:
    """An assignment at which the sides are not the same function of the model's entries."""
    free = sorted(free_variables(Times(claim.sides), case))
    evaluator = ExpressionEvaluator(model.probability, model.sizes, operations=model)
    for assignment in all_assignments(free, model.sizes):
        if not _is_numbered_in_order(assignment):
            continue
        values = (evaluator.value(side, case, assignment) for side in claim.sides)
        if not all(model.equal(left, right) for left, right in itertools.pairwise(values)):
            return assignment
    return None


def _is_numbered_in_order(assignment: VariableValues) -> bool:
    """Do the states first appear in the order 0, 1, 2, …, and the symbols too?

    Renaming the states or the symbols only renames the model's entries. So it is enough to check
    these assignments: 0, 1, 0 stands for 1, 0, 1 as well.
    """
    for kind in "XY":
        values = [value for variable, value in assignment.items() if variable.kind == kind]
        first_appearances = list(dict.fromkeys(values))
        if first_appearances != list(range(len(first_appearances))):
            return False
    return True
