"""How much of a proof a student has done.

The expressions are the nodes of a graph, and each step is an edge that may be taken either way.
The student's justified steps are free, and those of the worked proof cost 1 each. A good step
without the right reason costs half of the worked steps that it replaces. The cheapest route from
one side of the claim to the other says how much is left to do, whichever end the student began
from. A further step only adds routes, so it never lowers the credit.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from hmmteach.symbolic.claims.budget import Budget
from hmmteach.symbolic.claims.connections import connected
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Expression,
    Index,
    first_index,
    letters_in,
)
from hmmteach.symbolic.claims.writing import latex_pieces
from hmmteach.symbolic.proofs.proof import ProofStep
from hmmteach.symbolic.proofs.wording import read_reason
from hmmteach.symbolic.prover.algebra import algebra_keys

JUSTIFIED_COST = 0
UNEXPLAINED_COST = 0.5  # for a step which the rules give, but which does not cite them
WORKED_STEP_COST = 1
MOST_EDGES_TRIED = 200_000

NodeKey: TypeAlias = Hashable  # expressions that differ only by algebra have the same key


class StepEdge(NamedTuple):
    """A step, taken in one of its two directions."""

    start: NodeKey
    end: NodeKey
    cost: float
    step: ProofStep
    start_side: Expression  # the side of the step that it starts from


class ProofProgress(NamedTuple):
    """How far some true steps get towards proving a claim."""

    credit: float  # from 0 to 1
    route: list[StepEdge]  # the cheapest, from the claim's left side to its right side
    has_stray_step: bool  # a step touches an expression on neither that route nor the worked proof
    whole_claim_steps: list[ProofStep]  # those that state the whole claim at once


def measure_progress(
    claim: Claim, worked_steps: Sequence[ProofStep], true_steps: Sequence[ProofStep]
) -> ProofProgress:
    """Compare a student's true steps with a worked proof. Raises TooHard if they are too large."""
    keys = node_keys(claim, [*worked_steps, *true_steps])
    left, right = keys[claim.left], keys[claim.right]

    worked_edges = []
    for step in worked_steps:
        worked_edges += _edges(step, WORKED_STEP_COST, keys)
    own_edges = []
    for step in true_steps:
        if step.justification.rule:  # a leap is true, but earns nothing
            own_edges += _edges(step, JUSTIFIED_COST if step.justified else UNEXPLAINED_COST, keys)

    worked_route = min(_all_routes(worked_edges, left, right), key=len)
    # The number of worked steps from the claim's left side to each later node of the worked proof.
    distances = {edge.end: count for count, edge in enumerate(worked_route, start=1)}
    routes = _all_routes(worked_edges + own_edges, left, right)
    best = min(routes, key=lambda route: (_steps_left(route, distances), len(route)))
    credit = max(0, 1 - _steps_left(best, distances) / len(worked_route))

    # The checker can value a step only between expressions from which it knows the way on.
    known_nodes = {edge.end for edge in worked_edges + best}
    has_stray_step = any(not _nodes_of(step, keys) <= known_nodes for step in true_steps)
    whole_claim_steps = [step for step in true_steps if _nodes_of(step, keys) == {left, right}]
    return ProofProgress(credit, best, has_stray_step, whole_claim_steps)


def first_unconnected(claim: Claim, steps: Sequence[ProofStep]) -> ProofStep | None:
    """The first step that no chain of steps, true or false, joins to a side of the claim."""
    keys = node_keys(claim, steps)
    claim_nodes = {keys[claim.left], keys[claim.right]}
    reached = connected(claim_nodes, [_nodes_of(step, keys) for step in steps])
    return next((step for step in steps if not _nodes_of(step, keys) & reached), None)


def node_keys(claim: Claim, steps: Sequence[ProofStep]) -> Mapping[Expression, NodeKey]:
    """The node of each side of the claim and of the steps."""
    sides = [side for step in steps for side in step.claim.sides]
    further_letters = [letter for letter in letters_in(*sides) if letter not in claim.letters]
    from_first_time = [Condition(first_index(), "<=", Index(letter)) for letter in further_letters]
    return algebra_keys([*claim.sides, *sides], (*claim.where, *from_first_time))


def _nodes_of(step: ProofStep, keys: Mapping[Expression, NodeKey]) -> set[NodeKey]:
    return {keys[step.claim.left], keys[step.claim.right]}


def _edges(step: ProofStep, cost: float, keys: Mapping[Expression, NodeKey]) -> list[StepEdge]:
    """The step from left to right, and from right to left."""
    left, right = step.claim.sides
    return [
        StepEdge(keys[left], keys[right], cost, step, left),
        StepEdge(keys[right], keys[left], cost, step, right),
    ]


def _all_routes(
    edges: Sequence[StepEdge], start: NodeKey, end: NodeKey
) -> Iterator[list[StepEdge]]:
    """Every route that visits no node twice. Between two nodes it takes the cheapest edge."""
    cheapest: dict[NodeKey, dict[NodeKey, StepEdge]] = defaultdict(dict)
    for edge in sorted(edges, key=lambda edge: edge.cost):
        cheapest[edge.start].setdefault(edge.end, edge)
    budget = Budget(MOST_EDGES_TRIED)

    def extend(
        route: list[StepEdge], node: NodeKey, visited: set[NodeKey]
    ) -> Iterator[list[StepEdge]]:
        if node == end:
            yield route
            return
        for edge in cheapest[node].values():
            budget.spend(1)
            if edge.end not in visited:
                yield from extend([*route, edge], edge.end, visited | {edge.end})

    return extend([], start, {start})


def _steps_left(route: Sequence[StepEdge], distances: Mapping[NodeKey, int]) -> float:
    """What a route leaves to do, counted in steps of the worked proof.

    `distances` says how many worked steps lead to each node of the worked proof. The student's
    own steps between two such nodes share that distance equally, and each pays its cost for it.
    """
    total = 0.0
    last_distance = 0
    own_costs: list[float] = []  # of the student's steps since the last node of the worked proof
    for edge in route:
        if edge.cost == WORKED_STEP_COST:
            total += WORKED_STEP_COST
        else:
            own_costs.append(edge.cost)
        if edge.end in distances:
            if own_costs:
                total += fmean(own_costs) * abs(distances[edge.end] - last_distance)
            last_distance = distances[edge.end]
            own_costs = []
    return total


def next_step_hint(route: Sequence[StepEdge], has_stray_step: bool) -> str:
    """A hint, as Markdown, about the first step of the route that is not yet done."""
    edge = next((edge for edge in route if edge.cost != JUSTIFIED_COST), None)
    if edge is None:
        return ""
    rule = edge.step.justification.rule
    start = " ".join(f"${piece.strip()}$" for piece in latex_pieces(edge.start_side))
    if edge.cost == UNEXPLAINED_COST:
        return f"The step from {start} is a good one. Its reason is {rule}."
    if has_stray_step:  # the student may have used this very rule, in another way
        return f"The worked proof goes from {start} by {rule}."
    remark = read_reason(edge.step.reason).remark.rstrip(".")
    return f"From {start}, use {rule}: {remark}." if remark else f"From {start}, use {rule}."
