"""Baum-Welch, which is EM for an HMM: count what the model expects, then divide.

E step   e_j = γ_0(j)          c_ij = Σ_n ξ_n(i, j)       d_jk = Σ_{n: o_n = k} γ_n(j)
M step   π_j = e_j / Σ_i e_i   a_ij = c_ij / Σ_l c_il     b_j(k) = d_jk / Σ_l d_jl

γ and ξ come from `posterior.py`. For a table, d and the new b are in `table.py`.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np

from hmmteach.core.counts import Counts, Ratio
from hmmteach.core.model import HMM
from hmmteach.core.posterior import forward_backward
from hmmteach.core.rules import Rules
from hmmteach.displayable import Displayable
from hmmteach.errors import ImpossibleError
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observed


def expected_counts(model: HMM, o: Array, gamma: Array, xi: Array) -> Counts:
    """One sequence's counts, from γ[n, j] and ξ[n, i, j]."""
    e = gamma[0]  # e_j = γ_0(j)
    c = xi.sum(axis=0)  # c_ij = Σ_n ξ_n(i, j)
    d = model.emitter.count(o, gamma)
    return Counts(initial=e, transition=c, emission=d, end=gamma[-1])


def e_step(model: HMM, sequences: Sequence[Observed]) -> tuple[Counts, Number]:
    """The expected counts and ln L, both summed over the sequences."""
    counts, log_likelihood = [], 0
    for index, observed in enumerate(sequences):
        try:
            both = forward_backward(model, model.b(observed))
        except ImpossibleError as error:
            raise error.among(index, len(sequences)) from None
        counts.append(expected_counts(model, observed.values, both.gamma, both.xi))
        log_likelihood += model.arithmetic.log(both.L.array)
    return reduce(Counts.plus, counts), log_likelihood


def with_silent_states(model: HMM, counts: Counts) -> Counts:
    """The E step counts moves between emitting states. This shares them among their routes."""
    if not model.chain.silent:
        return counts
    return model.all_routes.unfolded(counts)


def move_ratios(model: HMM, counts: Counts) -> dict[str, Ratio]:
    """The re-estimates of π, A and any end: each count over the total of its row."""
    starts = Ratio.of_rows(counts.initial)
    if model.chain.end is None:
        return {"initial": starts, "transition": Ratio.of_rows(counts.transition)}
    departures = counts.transition.sum(axis=1) + counts.end  # to stop is one more way to leave
    return {
        "initial": starts,
        "transition": Ratio(counts.transition, departures[:, np.newaxis]),
        "end": Ratio(counts.end, departures),
    }


def m_step(model: HMM, counts: Counts, rules: Rules) -> HMM:
    """λ*. A row with no counts stays as it was."""
    counts = rules.adjusted(model, counts)  # such as by pseudocounts
    old = model.chain.tables
    new: dict[str, Any] = {}
    for name, ratio in move_ratios(model, counts).items():
        if name not in rules.fixed:
            # each count over its row's total
            new[name] = ratio.divided(otherwise=old[name])
    if "emission" not in rules.fixed:
        new["emission"] = model.emitter.refitted(counts.emission)
    return model.with_valid_tables(new)


def ratios(model: HMM, counts: Counts, rules: Rules) -> dict[str, Ratio]:
    """The divisions of the M step, for every table of probabilities that is not fixed."""
    counts = rules.adjusted(model, counts)
    every = move_ratios(model, counts) | model.emitter.ratios(counts.emission)
    return {name: every[name] for name in model.parameters if name not in rules.fixed}


@dataclass(frozen=True, eq=False)
class EMStep(Displayable):
    """One iteration of EM. Its counts and ratios have rows for any silent states."""

    iteration: int  # counting from 1
    before: HMM = field(repr=False)  # λ
    log_likelihood: Any  # ln L under λ
    counts: Counts = field(repr=False)  # the E step
    rules: Rules = field(repr=False)
    model: HMM = field(repr=False)  # λ*

    @cached_property
    def ratios(self) -> dict[str, Ratio]:
        """The M step: the numerator and the denominator of each new table."""
        return ratios(self.before, self.counts, self.rules)

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each row that had no counts."""
        rows = uncounted_rows(self.before, self.ratios, self.rules)
        return tuple(f"{reason}, so it keeps its {name} row." for name, reason in rows)


def uncounted_rows(model: HMM, ratios: dict[str, Ratio], rules: Rules) -> list[tuple[str, str]]:
    """The table and a description of each row that training may move, but whose ratio is 0/0."""
    rows = []
    if "transition" in ratios:
        never_left = np.flatnonzero(ratios["transition"].denominator == 0)
        for j in never_left.tolist():
            if rules.may_change_moves_from(model.chain, j):
                rows.append(("transition", f"State {model.chain.states[j]!r} is never left"))
    if "emission" in ratios:
        for j in np.flatnonzero(ratios["emission"].denominator == 0).tolist():
            rows.append(("emission", f"State {model.states[j]!r} is never seen to emit"))
    return rows


def em_iterations(
    model: HMM,
    sequences: Sequence[Observed],
    rules: Rules,
    e_step: Callable[[HMM, Sequence[Observed]], tuple[Counts, Number]] = e_step,
    m_step: Callable[[HMM, Counts, Rules], HMM] = m_step,
) -> Iterator[EMStep]:
    """E step, M step, for ever. A faster or a constrained version of either can be passed in."""
    for iteration in itertools.count(1):
        counts, log_likelihood = e_step(model, sequences)
        counts = with_silent_states(model, counts)
        new = m_step(model, counts, rules)
        yield EMStep(iteration, model, log_likelihood, counts, rules, new)
        model = new
