"""Routes: paths that name their silent states too. Their indices are into `model.chain.states`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from hmmteach.core.chain import OUTSIDE, Chain
from hmmteach.core.emissions import Likelihoods
from hmmteach.core.model import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array, Number


def best_route(model: HMM, x: Iterable[int]) -> list[int]:
    """The path x of emitting states, with the best silent states before, between and after them."""
    emitting = model.chain.emitting
    stages = [OUTSIDE, *(emitting[j] for j in x)]
    route: list[int] = []
    for i, j in pairwise(stages):
        route += [*model.best_routes.route(i, j), j]
    if model.end is not None:
        route += model.best_routes.route(route[-1], OUTSIDE)
    return route


def completed(chain: Chain, route: Sequence[int]) -> list[int]:
    """The route with any begin or end state that it left out, if the chain has only one such."""
    route = list(route)
    if len(chain.begins) == 1 and chain.initial[route[0]] == 0:
        route = chain.begins + route
    if len(chain.ends) == 1 and chain.end is not None and chain.end[route[-1]] == 0:
        route = route + chain.ends
    return route


def emitting_path(chain: Chain, route: Sequence[int]) -> Array:
    """The route without its silent states, as indices into `model.states`."""
    place = {state: j for j, state in enumerate(chain.emitting)}
    return np.array([place[state] for state in route if state in place], np.intp)


def route_moves(chain: Chain, route: Sequence[int]) -> Array:
    """The probability of each move of a route: the start, each transition, and any stop."""
    moves = [chain.initial[route[0]]]
    moves += [chain.transition[i, j] for i, j in pairwise(route)]
    if chain.end is not None:
        moves.append(chain.end[route[-1]])
    return np.array(moves, chain.initial.dtype)


def stored_route_probability(model: HMM, b: Likelihoods, route: Sequence[int]) -> Number:
    """P(route, observations), as the model's arithmetic stores it."""
    x = emitting_path(model.chain, route)
    if len(x) != len(b):
        raise InputError(f"The path has {len(x)} states that emit, for {len(b)} observations.")
    moves = model.store(route_moves(model.chain, route))
    return model.arithmetic.product(np.concatenate([moves.array, b.along(x).array]))


def all_routes(chain: Chain, length: int) -> Iterator[list[int]]:
    """Every route with so many emitting states on which no move has probability 0."""
    moves, silent = chain.moves, set(chain.silent)
    stop = len(chain.states)
    unfinished: list[tuple[list[int], int]] = [([], 0)]  # each with its number of emissions
    while unfinished:
        route, emitted = unfinished.pop()
        here = route[-1] if route else OUTSIDE
        if emitted == length and chain.end is None:
            yield route
            continue
        if emitted == length and moves[here, stop] != 0:
            yield route
        # Without a loop, each silent state comes at most once in each gap around the emissions.
        longest_without_loop = emitted + (emitted + 1) * len(silent)
        if len(route) > longest_without_loop:
            raise InputError("The silent states form a loop, so the routes cannot all be listed.")
        for j in reversed(np.flatnonzero(moves[here, :stop] != 0).tolist()):
            if j in silent:
                unfinished.append(([*route, j], emitted))
            elif emitted < length:
                unfinished.append(([*route, j], emitted + 1))
