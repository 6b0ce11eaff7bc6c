"""`bootstrap`: simulate data from a fitted model, fit again, and see how far the estimates move."""

import random
import reprlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmmteach.core import HMM, Rules
from hmmteach.displayable import Displayable
from hmmteach.doubt.intervals import Parameter, parameters_of, value_in
from hmmteach.doubt.leaping import at_maximum
from hmmteach.doubt.matching import matched
from hmmteach.doubt.mixtures import check_level
from hmmteach.doubt.simulating import simulated_like
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts, check_seed
from hmmteach.inputs.numbers import Array
from hmmteach.progress import with_progress
from hmmteach.training.baum_welch import climb, iterate
from hmmteach.training.collapse import collapses
from hmmteach.training.result import Training

MAX_COUNT = 100_000
ITERATIONS = 2_000  # the most that a refit takes
ROOM = 0.02  # a pseudocount
FEW_REFITS = 39  # with fewer, even the lowest and the highest hold less than 95% between them
SHORT_OF_MAXIMUM = 0.1  # in ln L


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Displayable):
    """Models that were fitted to data simulated from a fitted model.

    Attributes
    ----------
    fit : Training
        The fit to the real data.
    models : tuple of HMM
        The refits that are used, with their states in the order of `fit.model`.
    collapsed, not_converged : int
        How many refits were left out, for each reason.
    lacking_a_state : int
        How many of the refits that are used had data in which some state was never visited.
    interrupted : bool
        Whether it was stopped before it had made all the refits.
    """

    fit: Training
    models: tuple[HMM, ...]
    collapsed: int
    not_converged: int
    lacking_a_state: int
    interrupted: bool

    def __repr__(self) -> str:
        summary = f"<a bootstrap of {len(self.models):,} refits: ask for .interval(name, level)>"
        return "\n".join([summary, *self.notes])

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """What is known of each table or parameter from the real data."""
        return parameters_of(self.fit)

    @property
    def names(self) -> tuple[str, ...]:
        """The names that `interval` takes."""
        return tuple(self.parameters)

    def estimate(self, name: str) -> Array:
        """The table or parameter of this name, in the fit to the real data."""
        return self._parameter(name).estimate

    def values(self, name: str) -> Array:
        """The table or parameter of this name in each refit, as [refit, …]."""
        shape = self._parameter(name).estimate.shape
        return np.reshape([value_in(model, name) for model in self.models], (-1, *shape))

    def interval(self, name: str, level: float = 0.95) -> tuple[Array, Array]:
        """The arrays (low, high) that hold the middle `level` of the refits, entry by entry.

        A probability's interval is never narrower than it would be if the states could be seen.
        Where the refits say nothing, as of π from one sequence, a probability has (0, 1), and any
        other parameter has NaN. An entry that was not estimated has its own value at both ends.

        Parameters
        ----------
        name : str
            One of `names`, such as "rates", "means", "sds", "covariances", "emission",
            "transition", "initial" or "stationary".
        level : float, default 0.95
            Between 0 and 1.
        """
        parameter = self._parameter(name)
        check_level(level)
        if len(self.models) < 2:
            raise InputError(" ".join(["An interval needs at least two refits.", *self.notes]))
        return parameter.interval(self.values(name), float(level))

    def _parameter(self, name: str) -> Parameter:
        if not isinstance(name, str) or name not in self.parameters:
            choices = ", ".join(map(repr, self.names))
            raise InputError(f"This model has no {reprlib.repr(name)}: choose from {choices}.")
        return self.parameters[name]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """A sentence on each thing that weakens the intervals."""
        return (*self._notes_on_refits(), *self._notes_on_parameters())

    def _notes_on_refits(self) -> list[str]:
        notes = []
        made = len(self.models) + self.collapsed + self.not_converged
        if self.interrupted:
            notes.append(f"It was interrupted. The number of finished refits is {made:,}.")
        if self.collapsed:
            notes.append(
                f"In {self.collapsed:,} of the {made:,} refits, a state collapsed onto a few "
                "values. Those refits are left out, so the intervals may be too narrow."
            )
        if self.not_converged:
            notes.append(
                f"{self.not_converged:,} of the {made:,} refits did not converge in {ITERATIONS:,} "
                "iterations. They are left out, so the intervals may be too narrow."
            )
        if self.lacking_a_state:
            notes.append(
                f"In {self.lacking_a_state:,} of the simulated data sets, some state was never "
                "visited. A refit may then use that state for something else, which widens its "
                "intervals."
            )
        if len(self.models) < FEW_REFITS:
            notes.append(f"A 95% interval needs at least {FEW_REFITS} refits, and 200 is better.")
        scores = climb(self.fit.model, self.fit.data, self.fit.rules, 20, 1e-6).log_likelihoods
        if scores and scores[-1] - scores[0] > SHORT_OF_MAXIMUM:
            notes.append(
                f"The fit is not at a maximum: Baum-Welch raises its log-likelihood by at least "
                f"{scores[-1] - scores[0]:.1f}. Train it further before you use these intervals."
            )
        if self.fit.rules.pseudocounts:
            notes.append("Pseudocounts bias the estimates, and the intervals do not correct that.")
        return notes

    def _notes_on_parameters(self) -> list[str]:
        notes = []
        for name, parameter in self.parameters.items():
            if not (parameter.is_free & parameter.is_unmeasured).any():
                continue
            if parameter is self.parameters.get("stationary"):
                reason = "The data do not show that every state can be reached again"
            elif name == "initial":
                reason = "One sequence has only one start"
            else:
                reason = "A state is never visited, or always emits the same value"
            answer = "the interval from 0 to 1" if parameter.is_probability else "no interval there"
            notes.append(f'{reason}, so "{name}" has {answer}.')
        on_boundary = [name for name, one in self.parameters.items() if one.is_on_boundary.any()]
        if on_boundary:
            listed = " and ".join(f'"{name}"' for name in on_boundary)
            notes.append(
                f"Some estimates in {listed} are on the boundary, at 0 or 1. The refits cannot "
                "measure their error, so their intervals come from how often the state is visited. "
                'The table marks them as "rough".'
            )
        return notes


def bootstrap(result: Training, count: int = 200, seed: int | None = 0) -> Bootstrap:
    """Intervals for a fitted model's parameters, by the parametric bootstrap.

    It simulates data from the fitted model, and trains the model again on those, `count` times.
    The data have the real data's lengths and gaps, and the training has the same fixed tables,
    pseudocounts and start. A model with end probabilities draws its own lengths. Each refit's
    states are matched to the true ones of its data. An interrupt keeps the finished refits.

    The intervals assume that the kind of model and its number of states are right. In simulations
    with 107 to 1,000 observations, the 90% intervals held the truth 85% to 93% of the time.

    Parameters
    ----------
    result : Training
        What `fit` or `baum_welch` returned.
    count : int, default 200
        How many refits to make, from 2 to 100,000.
    seed : int, default 0
        The same seed gives the same result. None gives a new one each time.

    Returns
    -------
    Bootstrap
        `.interval(name, level)` gives the arrays (low, high) for any of its `.names`, and
        `.values(name)` the value in each refit. `.collapsed` and `.not_converged` count the refits
        that were left out, and `.notes` says what to beware of. It draws itself.

    Examples
    --------
    >>> import hmmteach as ht
    >>> result = ht.baum_welch(ht.examples.earthquakes, ht.examples.earthquakes_counts, 500)
    >>> low, high = ht.bootstrap(result, count=100, seed=0).interval("rates", 0.9)
    >>> low.round(), high.round()
    (array([15., 24.]), array([16., 28.]))
    """
    _check_is_a_fit(result)
    check_counts(2, count=count)
    if count > MAX_COUNT:
        raise InputError(f"count is {count:,}, but the limit is {MAX_COUNT:,}.")
    check_seed(seed)
    rng = random.Random(None if seed is None else int(seed))
    start = start_of_refits(result)

    models: list[HMM] = []
    collapsed = not_converged = lacking_a_state = 0
    interrupted = False
    try:
        for _ in with_progress(range(count), "Bootstrap", count):
            simulated, x = simulated_like(result.data, result.model, rng)
            try:
                refit = at_maximum(start, simulated, result.rules, ITERATIONS)
            except InputError:  # a user's family has no floor, so its collapse ends in NaN
                collapsed += 1
                continue
            if refit is None:
                not_converged += 1
            elif collapses(refit, simulated):
                collapsed += 1
            else:
                models.append(matched(refit, simulated, x, result))
                if not np.bincount(x, minlength=refit.J).all():
                    lacking_a_state += 1
    except KeyboardInterrupt:
        interrupted = True
    return Bootstrap(result, tuple(models), collapsed, not_converged, lacking_a_state, interrupted)


def _check_is_a_fit(result: object) -> None:
    if not isinstance(result, Training):
        given = "a model" if isinstance(result, HMM) else reprlib.repr(result)
        raise InputError(
            f"bootstrap takes the whole result of ht.fit or ht.baum_welch, not {given}. "
            "The result also holds the data."
        )
    if result.collapsed:
        raise InputError(f"This fit cannot be bootstrapped. {result.collapsed[0]}")


def start_of_refits(fit: Training) -> HMM:
    """The fitted model, with a little room for what the real data never showed.

    Training leaves such a probability at something like 10⁻³⁰. If simulated data do show it, EM
    raises it so slowly that it seems to have converged.
    """
    added = {"transition": ROOM, "emission": ROOM, "end": ROOM}
    rules = Rules.checked(fit.rules.fixed, added | dict(fit.rules.pseudocounts))
    rules = replace(fit.rules, pseudocounts=rules.pseudocounts)
    return next(iterate(fit.model, fit.data, rules)).model
