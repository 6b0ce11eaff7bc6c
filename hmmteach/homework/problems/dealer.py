"""Drawing the numbers of a variant, again and again until no known mistake earns full marks.

A usual mistake that still earns full marks in a variant is one of its *blind spots*.

Students keep their answers against these numbers, so a seed must always give the same draws. Which
of them is chosen depends on the marker's tolerance too, so `Dealer.drawn` can find any of them.
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.problems.dice import Dice
from hmmteach.homework.problems.draw_model import draw_model
from hmmteach.homework.problems.draw_sequences import draw_sequences
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.problemset import Problem
from hmmteach.homework.problems.variant import Variant
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming

TRIES = 500  # draws for one student, at most
PILOT = 100  # draws that show how good a variant of a problem can be
VARIETY = 3  # different variants, at least, where a problem has few


class Dealer:
    """Draws a problem's variants, until one catches every mistake that its variants can catch."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def varies(self) -> bool:
        """Whether the problem leaves anything to chance."""
        dice = Dice("")
        with suppress(InputError):
            draw(self.problem, dice)
        return dice.rolled  # even a draw that fails shows whether the dice were used

    def deal(self, seed: str) -> Exercise:
        """The first draw that is good enough, or else the best."""
        with naming(f"problem {self.problem.id!r}"):
            if not self.varies:
                return self._only_exercise
            seed = f"{seed}/{self.problem.id}"
            for exercise in self._posable_draws(seed, TRIES):
                allowed = self._blind_spots_allowed
                # Finding blind spots is slow, so the search stops at one too many.
                if len(exercise.blind_spots(most=allowed + 1)) <= allowed:
                    return exercise
            return min(self._posable_draws(seed, TRIES), key=lambda one: len(one.blind_spots()))

    def drawn(self, seed: str) -> Iterator[Variant]:
        """Every variant that `deal` could choose with this seed, if the problem varies."""
        if not self.varies:
            return
        dice = Dice(f"{seed}/{self.problem.id}")
        for _ in range(TRIES):
            with suppress(InputError):
                variant, _model = draw(self.problem, dice)
                yield variant

    @cached_property
    def _only_exercise(self) -> Exercise:
        return next(self._posable_draws("pilot", 1))

    @cached_property
    def _blind_spots_allowed(self) -> int:
        """How many blind spots a variant may have: the fewest that a trial run can reach."""
        # Where there are few variants, the very best might be one that everybody would get. So the
        # limit is then set by the third best.
        rank = VARIETY if self._has_few_variants() else 1
        counts: dict[str, int] = {}  # of the blind spots in each different variant
        allowed = None
        for exercise in self._posable_draws("pilot", PILOT):
            name = repr(exercise.variant)
            if name not in counts:  # counting stops at `allowed`, which a higher count cannot lower
                counts[name] = len(exercise.blind_spots(most=allowed))
            if len(counts) >= rank:
                allowed = sorted(counts.values())[rank - 1]
            if allowed == 0:
                break
        if allowed is None:  # there are fewer variants than `rank`, so all of them are needed
            return max(counts.values())
        return allowed

    def _has_few_variants(self) -> bool:
        """Whether twenty draws already repeat themselves often."""
        different = {repr(variant) for variant in itertools.islice(self.drawn("pilot"), 20)}
        return len(different) < 16

    def _posable_draws(self, seed: str, tries: int) -> Iterator[Exercise]:
        """Each draw that has an answer. If none has, the last one's fault is raised."""
        dice = Dice(seed)
        last_fault = None
        has_found_one = False
        for _ in range(tries):
            try:
                exercise = Exercise(self.problem, *draw(self.problem, dice))
                exercise.check_posable()
            except InputError as error:
                last_fault = error
            else:
                has_found_one = True
                yield exercise
        if not has_found_one:
            raise InputError(str(last_fault))


def draw(problem: Problem, dice: Dice) -> tuple[Variant, HMM | None]:
    """One variant, with its model if it has one: the parameters, the model, then the sequences."""
    values = {}
    for name, choices in problem.parameters.items():
        with naming(f"parameter {name}"):
            values[_as_letter(name)] = read(dice.pick(choices)).value()
    parameters = {name: str(value) for name, value in values.items()}

    if problem.model is None:
        if problem.observations or problem.length or problem.path or problem.sequences:
            raise InputError("observations, a length and a path need a model.")
        return Variant(parameters), None
    with naming("model"):
        model, stored = draw_model(problem.model, values, dice)

    sequences = draw_sequences(problem, model, dice)
    if len(sequences) == 1:
        [(observations, path)] = sequences
        return Variant(parameters, stored, observations, path), model
    return Variant(parameters, stored, sequences=tuple(sequences)), model


def _as_letter(name: str) -> str:
    """A parameter's name as the reader of formulae spells it, so that p_0 and p0 are the same."""
    with suppress(InputError):
        match read(name).operations:
            case (("letter", letter),):
                return letter
    raise InputError("a parameter's name is one letter, with any digits after it, such as p or p0.")
