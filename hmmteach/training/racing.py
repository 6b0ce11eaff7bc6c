"""A race between runs of EM: many start, and after each round only the most promising go on."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from hmmteach.core import HMM, Rules
from hmmteach.errors import InputError
from hmmteach.inputs.batch import Batch
from hmmteach.progress import with_progress
from hmmteach.training.baum_welch import climb
from hmmteach.training.result import Training

ROUNDS = (8, 20, 50, 120)  # the iterations in each
SHRINK = 2.5  # each round has so many times fewer runs than the one before
FINALISTS = 3
ROUGH_TOLERANCE = 3e-4  # enough to tell the runs apart
LOOK_AHEAD = 10  # a run is judged as if it went on climbing at its pace for so many iterations
SAME = 0.02  # two values of ln L that are closer than this count as one maximum


@dataclass
class Race:
    """The runs on one set of data. `leaders` has the best so far, the winner first."""

    data: Batch
    rules: Rules
    iterations: int  # the most that a run takes in all
    leaders: list[Training] = field(default_factory=list)

    def enter(self, starts: Iterable[HMM], count: int) -> None:
        """Race so many more starts, and let the best of them join the leaders."""
        first_round, *later_rounds = ROUNDS
        entrants = with_progress(itertools.islice(starts, count), "Starts", count)
        runs = [self._climb(start, first_round, ROUGH_TOLERANCE) for start in entrants]
        for iterations in later_rounds:
            count = math.ceil(count / SHRINK)
            # A run that has dropped out is chosen again if those ahead of it collapse or meet.
            for run in _best(runs, count, LOOK_AHEAD):
                runs[runs.index(run)] = self._continued(run, iterations, ROUGH_TOLERANCE)
        # Earlier leaders stay, in case the new ones collapse when they are trained to the end.
        new = _best([run for run in runs if _is_new(run, self.leaders)], FINALISTS)
        self.leaders = _best(self.leaders + new, len(self.leaders + new))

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

    def _climb(self, model: HMM, iterations: int, tolerance: float) -> Training:
        iterations = min(iterations, self.iterations)
        with np.errstate(all="ignore"):
            try:
                run = climb(model, self.data, self.rules, iterations, tolerance)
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

    def _continued(self, run: Training, iterations: int, tolerance: float) -> Training:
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
    last_two = run.log_likelihoods[-2:]
    pace = last_two[-1] - last_two[0]
    return last_two[-1] + run.rules.log_prior(run.model) + look_ahead * pace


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
