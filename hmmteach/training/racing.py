"""A race between runs of EM: many start, and after each round only the most promising go on."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from hmmteach.core import HMM, Rules
from hmmteach.errors import InputError
from hmmteach.inputs.batch import Batch
from hmmteach.progress import with_progress
from hmmteach.training.baum_welch import climb
from hmmteach.training.leaping import SETTLED_GAIN, until_settled, with_leaps
from hmmteach.training.result import Training

ROUNDS = (11, 12, 24, 50)  # the iterations in each
SHRINK = 2.5  # each round has so many times fewer runs than the one before
FINALISTS = 3
AGREEING = 3  # the fewest runs that can decide a race by settling on one maximum
LOOK_AHEAD = 10  # a run is judged as if it went on climbing at its pace for so many iterations
SAME = 0.02  # two values of ln L that are closer than this count as one maximum


@dataclass
class Race:
    """The runs on one set of data. `leaders` has the best so far, the winner first."""

    data: Batch
    rules: Rules
    iterations: int  # the most that a run takes in all
    leaders: list[Training] = field(default_factory=list)
    first_runs: list[Training] = field(default_factory=list)  # one for each start of `begin`
    is_decided: bool = False  # the first starts agreed, so there is no need to look further

    def begin(self, starts: Iterable[HMM], count: int) -> None:
        """Race so many first starts, but stop as soon as enough of them agree."""
        needed = max(AGREEING, count // 6)  # to ask for more starts is to ask for more care
        runs = self.first_runs
        for run in self._first_round(starts, count):
            runs.append(run)
            if _agree(runs, needed):
                self.leaders, self.is_decided = _best(runs, 1), True
                return
        self._later_rounds(runs)

    def enter(self, starts: Iterable[HMM], count: int) -> None:
        """Race so many more starts, and let the best of them join the leaders."""
        self._later_rounds(list(self._first_round(starts, count)))

    def finish(self, tolerance: float) -> None:
        """Train the winner to the end, and then any other leader that could still beat it."""
        finished: list[Training] = []
        for place, run in enumerate(self.leaders):
            hope = _height(run, 10 * LOOK_AHEAD) if place < FINALISTS else -math.inf
            if not finished or finished[0].collapsed or hope > _height(finished[0]):
                unfinished = replace(run, stopped="iteration cap")  # it was only rough
                finished.append(self._continued(unfinished, self.iterations, tolerance))
                finished = _best(finished, FINALISTS)
        self.leaders = finished

    def _first_round(self, starts: Iterable[HMM], count: int) -> Iterator[Training]:
        for start in with_progress(itertools.islice(starts, count), "Starts", count):
            yield self._climb(start, ROUNDS[0])

    def _later_rounds(self, runs: list[Training]) -> None:
        count = len(runs)
        for iterations in ROUNDS[1:]:
            count = math.ceil(count / SHRINK)
            # A run that has dropped out is chosen again if those ahead of it collapse or meet.
            for run in _best(runs, count, LOOK_AHEAD):
                if not _has_settled(run):
                    runs[runs.index(run)] = self._continued(run, iterations)
        # Earlier leaders stay, in case the new ones collapse when they are trained to the end.
        new = _best([run for run in runs if _is_new(run, self.leaders)], FINALISTS)
        self.leaders = _best(self.leaders + new, len(self.leaders + new))

    def _climb(self, model: HMM, iterations: int, tolerance: float | None = None) -> Training:
        """With no tolerance, it goes only as far as is needed to tell the runs apart."""
        iterations = min(iterations, self.iterations)
        steps = until_settled if tolerance is None else with_leaps
        with np.errstate(all="ignore"):
            try:
                run = climb(model, self.data, self.rules, iterations, tolerance or 0, steps)
            except (InputError, ArithmeticError):
                # A user's family may have no floor, and then a collapse ends in NaN or ∞.
                collapsed = self._first_collapse(model, iterations)
                if collapsed is None:
                    raise
                run = collapsed
        if run.stopped == "interrupted":
            raise KeyboardInterrupt
        return run

    def _first_collapse(self, model: HMM, iterations: int) -> Training | None:
        """Train one iteration at a time, and stop as soon as a state has collapsed."""
        run = climb(model, self.data, self.rules, 0, 0)
        for _ in range(iterations):
            if run.collapsed:
                return run
            run = _joined(run, climb(run.model, self.data, self.rules, 1, 0))
        return None

    def _continued(
        self, run: Training, iterations: int, tolerance: float | None = None
    ) -> Training:
        """The same run after at most so many more iterations."""
        iterations = min(iterations, self.iterations + 1 - len(run.log_likelihoods))
        if run.converged or not iterations:
            return run
        return _joined(run, self._climb(run.model, iterations, tolerance))


def _joined(first: Training, second: Training) -> Training:
    """Two runs as one, where the second started from the model that the first reached."""
    scores = first.log_likelihoods + second.log_likelihoods[1:]
    return replace(second, log_likelihoods=scores, free_parameters=first.free_parameters)


def _height(run: Training, look_ahead: int = 0) -> float:
    """What EM climbs: ln L, plus the log prior of any pseudocounts, and any gain still to come."""
    return run.log_likelihoods[-1] + run.rules.log_prior(run.model) + look_ahead * _pace(run)


def _pace(run: Training) -> float:
    """The gain in ln L at the last iteration."""
    last_two = run.log_likelihoods[-2:]
    return last_two[-1] - last_two[0]


def _has_settled(run: Training) -> bool:
    return abs(_pace(run)) < SETTLED_GAIN  # with pseudocounts, ln L can fall


def _agree(runs: list[Training], needed: int) -> bool:
    """Have so many runs, and a third of them all, settled on the highest maximum so far?"""
    best = max(runs, key=_height)
    there = [run for run in runs if _has_settled(run) and not _is_new(run, [best])]
    return len(there) >= max(needed, len(runs) / 3) and not best.collapsed


def _is_new(run: Training, others: list[Training]) -> bool:
    """Is it at another maximum than any of the others?"""
    return all(abs(_height(run) - _height(other)) > SAME for other in others)


def _best(runs: list[Training], count: int, look_ahead: int = 0) -> list[Training]:
    """So many of the highest runs, each maximum once. A collapsed run is only a last resort."""
    runs = sorted(runs, key=lambda run: _height(run, look_ahead), reverse=True)
    chosen: list[Training] = []
    for run in runs:
        if len(chosen) < count and _is_new(run, chosen) and not run.collapsed:
            chosen.append(run)
    return chosen or runs[:1]
