"""Single paths, and the brute-force list of them all: the definition that the trellis speeds up."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hmmteach.core.emissions import Likelihoods
from hmmteach.core.limits import check_listable
from hmmteach.core.model import HMM
from hmmteach.core.routes import all_routes, completed, stored_route_probability
from hmmteach.inputs.alphabet import Label, state_indices
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observations, path_indices, plain


class WeightedPath(NamedTuple):
    """The labels of a path's states, and its probability together with the observations."""

    path: tuple[Label, ...]
    probability: Number


def held_path_probability(model: HMM, b: Likelihoods, x: Array) -> Number:
    """P(path, observations) for the state indices x. For a float model, its logarithm."""
    factors = (
        model.pi[x[:1]],  # π for the first state
        model.a[x[:-1], x[1:]],  # a for each move, from x_n to x_{n+1}
        b.along(x),  # b for each emission, of o_n by x_n
        model.last_beta[x[-1:]],  # 1, unless the model has an end
    )
    return model.arithmetic.product(np.concatenate([f.array for f in factors]))


def path_probability(model: HMM, observations: Observations, path: Iterable[Label]) -> Number:
    """The probability of one path together with the observations.

    P(X = x, Y = o) = π_{x_0} · b_{x_0}(o_0) · a_{x_0 x_1} · b_{x_1}(o_1) ⋯ b_{x_N}(o_N), times the
    end probability of x_N if the model has one.

    Parameters
    ----------
    model : HMM
        The model.
    observations : str, list or array
        One sequence of symbols or numbers.
    path : str or list
        The label of the state at each n. A path that names any silent state is one route, and may
        leave out the begin and the end. A path that names none stands for all of its routes.

    Returns
    -------
    number
        Of the model's kind. It is a Decimal if it is too small for a float.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.path_probability(ht.examples.casino, "66", ["loaded", "loaded"])
    Fraction(9, 80)
    """
    b = checked_model(model).b(observations)
    if not model.silent:
        stored = held_path_probability(model, b, path_indices(model.states, path, len(b)))
        return model.arithmetic.probability(stored)
    route = state_indices(model.chain.states, plain(path)).tolist()
    if set(route).isdisjoint(model.chain.silent):
        return path_probability(model.folded, observations, model.chain.labels(route))
    stored = stored_route_probability(model, b, completed(model.chain, route))
    return model.arithmetic.probability(stored)


def enumerate_paths(
    model: HMM, observations: Observations, *, routes: bool = False
) -> Iterator[WeightedPath]:
    """Every path, with its probability together with the observations. These sum to L.

    Parameters
    ----------
    model : HMM
        The model. At most 2²⁰ paths are listed.
    observations : str, list or array
        One sequence of symbols or numbers.
    routes : bool, default False
        By default it lists all J^(N+1) paths of emitting states, impossible ones included, and each
        stands for all of its routes through silent states. With True it lists each route that the
        transitions allow, with its silent states. The best of those is the one that Viterbi finds.
        Silent states that form a loop have endless routes, and are then refused.

    Returns
    -------
    iterator of (path, probability)
        A path is a tuple of the labels of its states.

    Examples
    --------
    >>> import hmmteach as ht
    >>> for path, probability in ht.enumerate_paths(ht.examples.casino, "6"):
    ...     print(path, probability)
    ('fair',) 1/12
    ('loaded',) 1/4
    """
    b = checked_model(model).b(observations)
    check_listable(model.J, len(b))
    return _weighted_routes(model, b) if routes else _weighted_paths(model, b)


def _weighted_paths(model: HMM, b: Likelihoods) -> Iterator[WeightedPath]:
    states = model.states
    for x in itertools.product(range(model.J), repeat=len(b)):
        stored = held_path_probability(model, b, np.array(x))
        yield WeightedPath(tuple(states[j] for j in x), model.arithmetic.probability(stored))


def _weighted_routes(model: HMM, b: Likelihoods) -> Iterator[WeightedPath]:
    for route in all_routes(model.chain, len(b)):
        stored = stored_route_probability(model, b, route)
        yield WeightedPath(model.chain.labels(route), model.arithmetic.probability(stored))
