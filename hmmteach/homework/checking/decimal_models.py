"""The models that the marker computes with. Their numbers are decimals, and nothing checks them.

A student's tables need not sum to 1, and nor need the tables that a mistake makes.
"""

from dataclasses import replace

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import decimals, normalised
from hmmteach.homework.checking.own_numbers import Own, overlaid
from hmmteach.inputs.numbers import Array, read_only


def tables_in_decimals(model: HMM) -> dict[str, Array]:
    """π, A, and any B and end, by name."""

    def convert() -> dict[str, Array]:
        return {name: read_only(decimals(table)) for name, table in model.parameters.items()}

    return dict(model.cached("decimals", convert))


def folded(model: HMM, best_route: bool) -> HMM:
    """The model without its silent states. A move is the sum of its routes, or the best one."""
    return model.folded_for_viterbi if best_route else model.folded


def as_the_student_has_it(given: HMM, own: Own, prior: Array | None) -> HMM:
    """The model in decimals, with any tables of it that the student wrote. Silent states stay.

    If the student's tables let a path stay in the silent states for ever, the right ones are used.
    """
    right = tables_in_decimals(given)
    tables = {name: overlaid(table, own.get(("model", name))) for name, table in right.items()}
    if own and prior is not None:  # π is the prior after one move, which is by the student's A
        tables["initial"] = decimals(prior) @ tables["transition"]
    if own and given.chain.silent:
        # Some books let an end state lead to itself. In a model it leads nowhere.
        tables["transition"] = tables["transition"].copy()
        tables["transition"][given.chain.ends] *= 0
        if not _can_be_folded(given, tables):
            tables = right
    return given.with_valid_tables(tables)


def _can_be_folded(given: HMM, tables: dict[str, Array]) -> bool:
    """Whether every path leaves the silent states. With a student's own A, it may not."""
    try:
        return bool((given.with_valid_tables(tables).all_routes.moves >= 0).all())
    except InputError:
        return False


def with_direct_moves_only(model: HMM) -> HMM:
    """The folded model, without any route through a silent state other than the begin and end."""
    chain = model.chain
    initial = chain.initial.copy()
    transition = chain.transition.copy()
    initial[chain.between] *= 0
    transition[:, chain.between] *= 0
    direct = replace(chain, initial=initial, transition=transition)
    return HMM.from_parts(direct, model.emitter, "as typed").folded


def steady_distribution(weights: Array) -> Array:
    """The distribution s for which s · weights is proportional to s.

    It is the left eigenvector of the largest eigenvalue, which repeated steps tend to.
    """
    eigenvalues, eigenvectors = np.linalg.eig(weights.astype(float).T)
    largest, *others = np.argsort(-eigenvalues.real)
    is_repeated = np.isclose(eigenvalues[others], eigenvalues[largest]).any()
    dies_out = eigenvalues[largest].real < 1e-12  # it is 0, but for rounding
    if dies_out or is_repeated:
        raise InputError("there is no one such distribution: it depends on the start.")
    distribution = normalised(eigenvectors[:, largest].real)
    return decimals(distribution.round(12) + 0.0)  # adding 0 turns −0 into 0
