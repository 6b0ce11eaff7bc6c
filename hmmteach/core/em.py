"""Baum-Welch, an iteration at a time: count what the model expects, then divide."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hmmteach.core import engine, readable
from hmmteach.core.counts import Counts
from hmmteach.core.display import Displayable
from hmmteach.core.errors import InputError
from hmmteach.core.model import HMM
from hmmteach.core.observations import Observed, observe_all
from hmmteach.core.reestimation import (
    Pseudocounts,
    Ratio,
    Rules,
    ratios,
    reestimated,
    uncounted_rows,
)

MAX_EXACT_DIGITS = 30_000  # exact fractions multiply in size with each iteration


@dataclass(frozen=True, eq=False)
class EMStep(Displayable):
    iteration: int  # counting from 1
    before: HMM = field(repr=False)  # λ
    log_likelihood: Any  # ln L under λ
    counts: Counts = field(repr=False)  # the E step
    ratios: Mapping[str, Ratio] = field(repr=False)  # the M step, for each table that is not fixed
    model: HMM = field(repr=False)  # λ*

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{reason}, so it keeps its {name} row."
            for name, reason in uncounted_rows(self.before, self.ratios)
        )


def em_steps(
    model: HMM,
    sequences: Any,
    *,
    fixed: Collection[str] = (),
    pseudocounts: Pseudocounts = 0,
    exact: bool = False,
) -> Iterator[EMStep]:
    """Re-estimate the model for ever: take as many steps as you need.

    It computes in floats, unless `exact` asks for fractions (or for a symbolic model's symbols).
    """
    start = model.as_fractions() if exact else model.as_floats()
    return iterate(start, observe_all(model.symbols, sequences), Rules.checked(fixed, pseudocounts))


def iterate(model: HMM, sequences: Sequence[Observed], rules: Rules) -> Iterator[EMStep]:
    expect = engine.expectation if model.kind == "float" else readable.expectation
    for iteration in itertools.count(1):
        if model.kind == "exact":
            _check_size(model, sequences, iteration)
        counts, log_likelihood = expect(model, sequences)
        estimates = ratios(model, counts, rules)
        before, model = model, reestimated(model, estimates)
        yield EMStep(iteration, before, log_likelihood, counts, estimates, model)


def _check_size(model: HMM, sequences: Sequence[Observed], iteration: int) -> None:
    if model.exact_digits(sum(map(len, sequences))) > MAX_EXACT_DIGITS:
        raise InputError(
            f"The fractions of iteration {iteration} would be too long to compute exactly. "
            "Leave out exact=True to go on in floats."
        )
