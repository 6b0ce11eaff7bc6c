"""`bootstrap`: simulate data from a fitted model, fit again, and see how far the estimates move."""

import random
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmmteach.core import HMM, Rules
from hmmteach.displayable import Displayable
from hmmteach.doubt.intervals import NEVER, Parameter, parameters_of, value_in
from hmmteach.doubt.matching import matched
from hmmteach.doubt.mixtures import check_level
from hmmteach.doubt.simulating import fewest_visits, scarce_states, simulated_like, visits_in
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts, check_seed
from hmmteach.inputs.listing import with_and
from hmmteach.inputs.numbers import Array
from hmmteach.progress import with_progress
from hmmteach.training.baum_welch import climb, iterate
from hmmteach.training.collapse import collapses
from hmmteach.training.leaping import at_maximum
from hmmteach.training.result import Training

MAX_COUNT = 100_000
ITERATIONS = 2_000  # the most that a refit takes
MOST_DRAWS = 20  # of a data set that shows every state
OFTEN = 0.1  # a share of the data sets
FEW_VISITS = 9.5  # expected ones, from which a spread is underestimated
MOST_NAMED = 4  # states or entries, in one note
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
    first_collapse : str
        A sentence on the first refit that collapsed, if any did.
    redrawn : array [j]
        For each state, how many data sets were drawn again because it was absent or nearly so.
    lacking : array [j]
        For each state, how many data sets still lacked it after 20 draws. They are used.
    interrupted : bool
        Whether it was stopped before it had made all the refits.
    """

    fit: Training
    models: tuple[HMM, ...]
    collapsed: int
    not_converged: int
    first_collapse: str
    redrawn: Array
    lacking: Array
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
                f"In {self.collapsed:,} of the {made:,} refits, a state collapsed. Those are left "
                "out, so that state's intervals may be too narrow. Use more data or fewer states. "
                f"This was the first: {self.first_collapse}"
            )
        if self.not_converged:
            notes.append(
                f"{self.not_converged:,} of the {made:,} refits did not converge in {ITERATIONS:,} "
                "iterations. They are left out, so the intervals may be too narrow. Try fewer "
                "states."
            )
        if self.lacking.any():
            notes.append(
                f"Even after {MOST_DRAWS} draws, some simulated data sets had almost no visit to "
                f"{self._states(self.lacking > 0)}. A refit may use such a state to split another "
                "one, so any interval may be too wide. Use more data or fewer states."
            )
        elif (is_rare := self.redrawn > OFTEN * made).any():
            notes.append(
                f"Simulated data sets often had almost no visit to {self._states(is_rare)}. They "
                "were drawn again, to be like the real data. The data enter such a state only a "
                "few times, so treat its intervals as rough, or use a longer record."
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

    def _states(self, is_meant: Array) -> str:
        states = self.fit.model.states
        return _listed([f"the state {states[j]!r}" for j in np.flatnonzero(is_meant)])

    def _entries_on_boundary(self) -> list[str]:
        model, entries = self.fit.model, []
        for name, parameter in self.parameters.items():
            states = model.chain.states if name in model.chain.tables else model.states
            for j, *others in np.argwhere(parameter.is_on_boundary).tolist():
                if name == "transition":
                    entries.append(f"{states[j]} → {states[others[0]]}")
                elif others:
                    entries.append(f"{states[j]} emits {parameter.symbols[others[0]]}")
                else:
                    entries.append(f'"{name}" of {states[j]}')
        return entries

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
                by_state = parameter.is_unmeasured.reshape(self.fit.model.J, -1)
                is_meant = np.asarray(by_state.any(axis=1))
                reason = f"The data show one value or none from {self._states(is_meant)}"
            answer = "the interval from 0 to 1" if parameter.is_probability else "no interval there"
            notes.append(f'{reason}, so "{name}" has {answer}.')
        visits = visits_in(self.fit.model, self.fit.data)
        has_few = (visits >= NEVER) & (visits < FEW_VISITS)
        if has_few.any() and self.fit.model.emitter.is_density:
            notes.append(
                f"The data have fewer than 10 observations of {self._states(has_few)}. The "
                "intervals for what such a state emits are too narrow, so do not rely on them."
            )
        if entries := self._entries_on_boundary():
            notes.append(
                f"Some estimates are on the boundary, at 0 or 1: {_listed(entries)}. Refits alone "
                "would make them look too sure, so each interval is widened, if necessary, to what "
                'the number of visits to the state allows. The table marks them as "rough": do not '
                "report them as impossible or certain."
            )
        return notes


def _listed(names: Sequence[str]) -> str:
    """Such as "a, b and c", or "a, b, c, d and 3 more"."""
    if len(names) > MOST_NAMED:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"]
    return with_and(names)


def bootstrap(result: Training, count: int = 200, seed: int | None = 0) -> Bootstrap:
    """Intervals for a fitted model's parameters, by the parametric bootstrap.

    It simulates data from the fitted model, and trains the model again on those, `count` times.
    The data have the real data's lengths and gaps, and the training has the same fixed tables,
    pseudocounts and start. A model with end probabilities draws its own lengths. Data that lack a
    state which the real data show are drawn again, up to 20 times. Each refit's states are matched
    to the true ones of its data. An interrupt keeps the finished refits.

    The intervals assume that the kind of model and its number of states are right. In simulations
    with 107 to 1,000 observations, the 90% intervals held the truth 84% to 93% of the time. For a
    state with only about five observations, they held it much less often.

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
    fewest = fewest_visits(result.model, result.data)

    models: list[HMM] = []
    collapsed: list[str] = []
    not_converged = 0
    redrawn, lacking = np.zeros((2, result.model.J), int)
    interrupted = False
    try:
        for _ in with_progress(range(count), "Bootstrap", count):
            for draw in range(MOST_DRAWS):
                simulated, x = simulated_like(result.data, result.model, rng)
                is_scarce = scarce_states(simulated, x, fewest)
                if not is_scarce.any():
                    break
                if draw == 0:
                    redrawn += is_scarce
            lacking += is_scarce
            try:
                refit = at_maximum(start, simulated, result.rules, ITERATIONS)
            except InputError as error:  # a user's family has no floor, so its collapse ends in NaN
                collapsed.append(str(error))
                continue
            if refit is None:
                not_converged += 1
                continue
            refit = matched(refit, simulated, x, result)
            if sentences := collapses(refit, simulated):
                collapsed.append(sentences[0])
            else:
                models.append(refit.with_valid_tables({}))  # a copy, without the engine's cache
    except KeyboardInterrupt:
        interrupted = True
    first = collapsed[0] if collapsed else ""
    return Bootstrap(
        result, tuple(models), len(collapsed), not_converged, first, redrawn, lacking, interrupted
    )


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
