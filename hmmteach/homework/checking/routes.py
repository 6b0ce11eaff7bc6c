"""Working along routes, which are paths that name their silent states too.

A silent state is like an ordinary one at a time whose observation is missing, since b is then 1.
So a route is worked as a path of a model in which every state emits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hmmteach.core import HMM
from hmmteach.core.routes import completed
from hmmteach.errors import InputError
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.alphabet import Label, state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed


def along_routes(
    work: Working, routes: Mapping[int, Sequence[Label]]
) -> tuple[Working, dict[int, Array]]:
    """A working with all the model's states, and each route as a path of that working.

    `routes` holds the labels of a route under the index of its sequence. It may leave out the begin
    and the end state.
    """
    chain = work.given.chain
    sequences = list(work.sequences)
    paths = {}
    for index, labels in routes.items():
        route = completed(chain, state_indices(chain.states, labels).tolist())
        paths[index] = np.array(route)
        sequences[index] = _with_gaps(work.given, sequences[index], route)
    model = work.given.cached("every state emitting", lambda: _every_state_emitting(work.given))
    return Working(model, sequences, is_along_routes=True).on(work.index), paths


def _every_state_emitting(model: HMM) -> HMM:
    """The model with no state silent. The rows of emissions that this adds are never used."""
    chain = model.chain
    rows = np.zeros(len(chain.states), int)  # a silent state borrows the first row
    rows[chain.emitting] = range(model.J)
    emitter = model.emitter.with_matrix(model.emitter.matrix[rows])
    return HMM.from_parts(replace(chain, silent=()), emitter, "as typed")


def _with_gaps(model: HMM, observed: Observed, route: list[int]) -> Observed:
    """The observations, with a missing one at each silent state of the route."""
    if len(observed) == 0:  # the question is about the path alone
        return observed
    emits = np.isin(route, model.chain.emitting)
    if emits.sum() != len(observed):
        raise InputError(
            f"The path has {emits.sum()} states that emit, for {len(observed)} symbols."
        )
    features = model.emitter.features
    gap = [None] * len(features) if features else None
    gaps = model.observe([gap] * len(route))
    values = gaps.values.copy()
    values[emits] = observed.values
    return replace(gaps, values=values)
