"""How many states? Models of several sizes, judged by AIC, by BIC and on held-out data."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from hmmteach import fast
from hmmteach.core import Initial
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.listing import with_and
from hmmteach.progress import with_progress
from hmmteach.training.collapse import ADVICE
from hmmteach.training.fitting import fit
from hmmteach.training.kinds import attempts_for, emission_name
from hmmteach.training.result import Training, observations_in


class Candidate(NamedTuple):
    """The best model with one number of states."""

    states: int
    training: Training  # on all the data
    held_out: float  # ln P(the held-out part | the rest), under a model fitted to the rest
    collapsed: tuple[str, ...]  # why `held_out` is −∞: that model has collapsed, or `training` has


@dataclass(frozen=True)
class StateComparison(Displayable):
    """Models with different numbers of states, on the same data."""

    candidates: tuple[Candidate, ...] = field(repr=False)
    held_out_length: int

    def __repr__(self) -> str:
        return f"StateComparison(best={self.best}, notes={self.notes})"

    @property
    def best(self) -> dict[str, int]:
        """The number of states that each criterion prefers, among fits that have not collapsed.

        A criterion is left out if it has no fit to choose.
        """
        costs = {
            "AIC": {c.states: c.training.aic for c in self.candidates},
            "BIC": {c.states: c.training.bic for c in self.candidates},
            "held out": {c.states: -c.held_out for c in self.candidates},
        }
        return {
            name: min(cost, key=cost.__getitem__)
            for name, cost in costs.items()
            if min(cost.values()) < math.inf
        }

    @property
    def has_choice(self) -> bool:
        """False if collapses have left only one fit to rank, or none."""
        sound = [c for c in self.candidates if not c.training.collapsed]
        return len(sound) >= min(2, len(self.candidates))

    @property
    def notes(self) -> tuple[str, ...]:
        """Which fits are not ranked, why, and what to do instead; and which did not converge."""
        by_cause = defaultdict(list)
        for J, training, _, collapsed in self.candidates:
            if collapsed:
                which = "fit" if training.collapsed else "held-out fit"
                by_cause[which, collapsed[0]].append(J)
        notes = [
            f"With {_in_words(numbers)}, the {which} is not ranked. {cause}"
            for (which, cause), numbers in by_cause.items()
        ]
        if notes:
            notes.append(ADVICE)
        if not self.has_choice:
            notes.insert(0, "Too few fits can be ranked to choose a number of states.")
        unfinished = [c.states for c in self.candidates if not c.training.converged]
        if unfinished:
            notes.append(
                f"With {_in_words(unfinished)}, the fit has not converged, so its likelihood "
                "may be a little too low. That is common with more states than the data need."
            )
        return tuple(notes)


def compare_states(
    sequences: Any,
    states: Iterable[int] = (1, 2, 3, 4),
    emission: Any = None,
    *,
    initial: Initial = "free",
    held_out: float = 0.25,
    seed: int = 0,
) -> StateComparison:
    """Fit each number of states, and judge the models in three ways.

    AIC is 2k − 2 ln L and BIC is k ln(length) − 2 ln L, where k counts the free parameters, π's
    among them unless the start is stationary. The third way fits the first part of each sequence,
    and scores the rest. That fit has half a pseudocount on each probability, so that nothing new
    is impossible. A fit in which a state has collapsed onto a few values is not ranked, since its
    likelihood is inflated.

    Parameters
    ----------
    sequences : one sequence, a list of them, or the rows of an array
        As in `fit`.
    states : list of int, default (1, 2, 3, 4)
        The numbers of states to try.
    emission : "poisson", "gaussian", "diagonal", "categorical", a family, or one for each column
        As in `fit`. All the models are of one kind.
    initial : "free" or "stationary", default "free"
        As in `fit`.
    held_out : float, default 0.25
        The share at the end of each sequence that is kept for scoring.
    seed : int, default 0
        The same seed gives the same result.

    Returns
    -------
    StateComparison
        It draws itself. `.best` gives each criterion's choice, and each of `.candidates` has its
        `.states`, its `.training` on all the data, and its `.held_out` score. `.notes` says
        which fits are not ranked, and what to do instead.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.compare_states(ht.examples.earthquakes_counts, [1, 2, 3], "poisson").best
    {'AIC': 3, 'BIC': 2, 'held out': 3}
    """
    numbers = _checked_numbers(states)
    if not isinstance(held_out, float) or not 0 < held_out < 1:
        raise InputError(f"held_out must be a share between 0 and 1, not {held_out!r}.")
    attempts = attempts_for(sequences, emission)
    emitter, data = attempts[0]
    fitted = partial(fit, initial=initial, seed=seed)
    if len(attempts) > 1:  # the likelihoods must all be of one kind of emission
        chosen = emission_name(fitted(data, max(numbers)).model.emitter)
        emitter, data = next(one for one in attempts if emission_name(one.emitter) == chosen)
    first_parts = [observed[: math.ceil(len(observed) * (1 - held_out))] for observed in data]
    length = observations_in(data) - observations_in(Batch.of(first_parts))
    if not length:
        raise InputError("The data are too short to hold any out.")

    candidates = []
    for J in with_progress(numbers, "Numbers of states", len(numbers)):
        # Half a count each, or a symbol or a move that only the held-out part has would give −∞.
        on_part = fitted(first_parts, J, emitter, pseudocounts=0.5)
        on_all = fitted(data, J, emitter)
        if "interrupted" in (on_part.stopped, on_all.stopped):
            raise KeyboardInterrupt  # an unfinished fit cannot be ranked
        collapsed = on_all.collapsed or on_part.collapsed
        score = -math.inf if collapsed else _held_out_score(on_part, data)
        candidates.append(Candidate(J, on_all, score, collapsed))
    return StateComparison(tuple(candidates), length)


def _in_words(numbers: list[int]) -> str:
    """Such as "2 and 3 states"."""
    return "1 state" if numbers == [1] else f"{with_and(map(str, numbers))} states"


def _checked_numbers(states: Any) -> list[int]:
    """The different numbers of states, in order. One number means all of them up to it."""
    if isinstance(states, int):
        states = range(1, states + 1)
    numbers = list(states) if isinstance(states, Iterable) else []
    if not numbers:
        raise InputError(f"states must list numbers of states, such as [1, 2, 3], not {states!r}.")
    for J in numbers:
        check_counts(1, states=J)
    return sorted(set(numbers))


def _held_out_score(on_part: Training, data: Batch) -> float:
    """ln P(the rest | the first parts), under a model that was fitted to the first parts."""
    model = on_part.model
    if "emission" not in model.parameters:  # pseudocounts reach only tables of probabilities
        half_a_count = 0.5 / len(on_part.data.observed)
        model = model.with_valid_tables({"emission": model.emitter.loosened(half_a_count)})
    return fast.log_likelihood(model, data) - fast.log_likelihood(model, on_part.data)
