"""Routes in the model's graph, X_0 → X_1 → ⋯ with each Y_n hanging from its X_n.

No variable has two parents, so a known variable always blocks the routes through it, and can
never open one.
"""

import itertools
from dataclasses import dataclass
from typing import TypeAlias

from hmmteach.symbolic.claims.syntax import (
    Claim,
    Indices,
    Probability,
    Times,
    Variable,
    VariableRuns,
    Variables,
    as_runs,
    variables_in,
)

Route: TypeAlias = tuple[Variable, ...]


def route_between(start: Variable, end: Variable) -> Route:
    """The variables on the way from one to another. The graph is a tree, so there is one way."""
    if start == end:
        return (start,)
    step = 1 if start.time <= end.time else -1
    states = [Variable("X", time) for time in range(start.time, end.time + step, step)]
    between = [state for state in states if state not in (start, end)]
    return (start, *between, end)


@dataclass(frozen=True)
class Independence:
    """The question whether `first` and `second` are independent, once `given` is known."""

    first: Variables
    second: Variables
    given: Variables

    @property
    def routes(self) -> list[Route]:
        """The route from each variable of the first set to each of the second, shortest first."""
        pairs = itertools.product(sorted(self.first - self.given), sorted(self.second - self.given))
        return sorted((route_between(start, end) for start, end in pairs), key=len)

    @property
    def open_route(self) -> Route | None:
        """The shortest route on which nothing is known. None means the sets are independent."""
        return next((route for route in self.routes if self.given.isdisjoint(route)), None)

    @property
    def claim(self) -> Claim:
        """The equation P(first, second | given) = P(first | given) P(second | given)."""
        first, second, given = map(as_runs, (self.first, self.second, self.given))
        product = Times((Probability(first, given), Probability(second, given)))
        return Claim((Probability(first + second, given), product))


def independence_in(claim: Claim, indices: Indices) -> Independence:
    """The sets A, B and C in P(A | B, C) = P(A | C), or in P(A, B | C) = P(A | …) P(B | …)."""

    def variables(runs: VariableRuns) -> Variables:
        return variables_in(runs, indices)

    match claim.sides:
        case Probability(first, left_given), Probability(_, right_given):
            on_one_side = variables(left_given) ^ variables(right_given)
            on_both_sides = variables(left_given) & variables(right_given)
            return Independence(variables(first), on_one_side, on_both_sides)
        case Probability(_, given), Times((Probability(first), Probability(second))):
            return Independence(variables(first), variables(second), variables(given))
    raise ValueError("This claim is not a single statement of independence.")
