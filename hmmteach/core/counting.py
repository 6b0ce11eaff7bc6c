"""Learning by counting along single paths: known ones, or Viterbi's."""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from hmmteach.core import engine
from hmmteach.core.counts import Counts, path_counts
from hmmteach.core.errors import ImpossibleError, InputError
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array
from hmmteach.core.observations import Observations, Observed, observe, observe_all
from hmmteach.core.paths import path_indices
from hmmteach.core.progress import with_progress
from hmmteach.core.reestimation import Pseudocounts, Rules, ratios, reestimated, uncounted_rows
from hmmteach.core.training import Stop, Training, check_counts
from hmmteach.core.validation import Label, labels


def from_paths(
    labelled: Iterable[tuple[Iterable[Label], Observations]],
    *,
    states: Iterable[Label],
    symbols: Iterable[Label],
    pseudocounts: Pseudocounts = 0,
    end: bool = False,
) -> HMM:
    """The most likely model, in exact fractions, for pairs of a known path and its observations."""
    states, symbols = labels("states", states), labels("symbols", symbols)
    J, K = len(states), len(symbols)
    blank = HMM(
        [1] * J,
        [[1] * J] * J,
        [[1] * K] * J,
        end=[1] * J if end else None,
        states=states,
        symbols=symbols,
        row_sums="normalise",
    )
    counts = []
    for path, observations in labelled:
        observed = observe(symbols, observations)
        counts.append(path_counts(blank, observed.codes, path_indices(blank, observed, path)))
    if not counts:
        raise InputError("Give at least one pair of a path and its observations.")
    estimates = ratios(blank, reduce(Counts.plus, counts), Rules.checked((), pseudocounts))
    for name, reason in uncounted_rows(blank, estimates):
        raise InputError(f"{reason}, so its {name} row is 0/0. Add data, or pass pseudocounts=1.")
    return reestimated(blank, estimates)


def viterbi_training(
    model: HMM,
    sequences: Any,
    iterations: int = 100,
    *,
    fixed: Collection[str] = (),
    pseudocounts: Pseudocounts = 0,
) -> Training:
    """Decode, count along the best paths, and repeat until the paths stay the same.

    This climbs the best paths' probability, so the likelihoods that it reports can fall.
    """
    check_counts(iterations=iterations)
    observed, rules = observe_all(model.symbols, sequences), Rules.checked(fixed, pseudocounts)
    model = model.as_floats()
    paths = _decode(model, observed)
    scored = [engine.log_likelihood(model, observed)]
    stopped: Stop = "iteration cap"
    try:
        for _ in with_progress(range(iterations), "Viterbi training", iterations):
            counts = (path_counts(model, o.codes, x) for o, x in zip(observed, paths, strict=True))
            new = reestimated(model, ratios(model, reduce(Counts.plus, counts), rules))
            scored.append(engine.log_likelihood(new, observed))
            model, old_paths = new, paths
            paths = _decode(model, observed)
            if all(map(np.array_equal, paths, old_paths)):
                stopped = "converged"
                break
    except KeyboardInterrupt:
        stopped = "interrupted"
    return Training(model, tuple(scored), stopped)


def _decode(model: HMM, sequences: Sequence[Observed]) -> list[Array]:
    paths: list[Array] = []
    try:
        for observed in sequences:
            paths.append(engine.viterbi(model, observed)[0])
    except ImpossibleError as error:
        raise error.among(len(paths), len(sequences)) from None
    return paths
