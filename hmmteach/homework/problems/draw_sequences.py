"""A variant's observations and paths: the author's own, or drawn from the variant's model."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hmmteach.core import HMM, Emitter, path_probability
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import without_path_marks
from hmmteach.homework.problems.dice import Dice
from hmmteach.homework.problems.draw_model import is_word
from hmmteach.homework.problems.problemset import MAX_DATA, MAX_LENGTH, Problem
from hmmteach.homework.questions.case import SequenceWithPath
from hmmteach.homework.questions.sheet import by_symbol
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.files import naming
from hmmteach.inputs.observations import path_indices
from hmmteach.sampling import sample

TRIES = 2_000  # to draw a sequence that ends at just the length that is asked for


def draw_sequences(problem: Problem, model: HMM, dice: Dice) -> list[SequenceWithPath]:
    """Each sequence of observations, with its path if the problem shows one."""
    if problem.sequences and (problem.observations is not None or problem.path is not None):
        raise InputError("sequences and paths take the place of observations and path.")
    # In both lists, None stands for one that is not given.
    sequences: list[Any] = problem.sequences or [problem.observations]
    paths: list[Any] = problem.paths or [problem.path] * len(sequences)
    has_observations = sequences != [None]
    has_path = paths != [None]
    has_random_path = is_word(problem.path, "random")

    if problem.length is not None:
        if has_observations or (has_path and not has_random_path):
            raise InputError("a length draws the observations and any path, so leave those out.")
        lengths = problem.length if isinstance(problem.length, list) else [problem.length]
        _check_length(problem, max(lengths, default=0))
        drawn = [_sample(model, length, dice) for length in lengths]
        sequences = [observations for observations, _ in drawn]
        paths = [path if has_random_path else None for _, path in drawn]
    elif has_random_path or (has_path and not has_observations):
        raise InputError("a path needs observations, and a random one needs a length instead.")

    if len(paths) != len(sequences):
        raise InputError(f"there are {len(paths)} paths, for {len(sequences)} sequences.")
    if problem.data and (len(sequences) > 1 or sequences == [None] or paths != [None]):
        raise InputError("data is one sequence of observations, with no path.")
    if sequences == [None]:
        return []
    return _checked(problem, model, sequences, paths)


def _checked(
    problem: Problem,
    model: HMM,
    sequences: Sequence[Any],
    paths: Sequence[Any],
) -> list[SequenceWithPath]:
    """Check each sequence and path against the model, and write them as a sheet shows them."""
    silent = set(map(str, model.silent))
    states = model.chain.states
    are_several = len(sequences) > 1
    checked = []
    for k, (observations, path) in enumerate(zip(sequences, paths, strict=True), start=1):
        with naming(f"sequence {k}" if are_several else "observations"):
            observed = model.observe(observations)
            _check_length(problem, len(observed))
        shown_path: tuple[str, ...] = ()
        if path is not None:
            with naming(f"path {k}" if are_several else "path"):
                route = state_indices(states, without_path_marks(path, states))
                names = [str(states[j]) for j in route]
                emitting = [name for name in names if name not in silent]
                path_indices(model.states, emitting, len(observed))  # which checks its length
            shown_path = by_symbol(names, silent)
        checked.append(SequenceWithPath(tuple(map(str, observed.labels)), shown_path))
    return checked


def _check_length(problem: Problem, length: int) -> None:
    limit = MAX_DATA if problem.data else MAX_LENGTH
    if length > limit:
        advice = "" if problem.data else " For a file to work by program, set data = true."
        raise InputError(f"there are {length:,} observations, and must be <= {limit:,}.{advice}")


def _sample(model: HMM, length: int, dice: Dice) -> tuple[list[Any], list[Any]]:
    """Observations of exactly this length, and the path that emitted them."""
    for _ in range(TRIES):
        drawn = sample(model, length, seed=dice.below(2**50))
        observations = _as_measured(model.emitter, drawn.observations)
        path = list(drawn.path)
        if model.end is None:
            return observations, path
        # A model with end probabilities may stop early, or be cut off where it cannot stop.
        if len(path) == length and path_probability(model, observations, path) > 0:
            return observations, path
    raise InputError(f"the model hardly ever ends after {length} symbols: change the length.")


def _as_measured(emitter: Emitter, values: Sequence[Any]) -> list[Any]:
    """Any measurements as a person would make them: to about a tenth of the narrowest spread."""
    if emitter.features:
        marginals = map(emitter.marginal, emitter.features)
        columns = map(_as_measured, marginals, zip(*values, strict=True))
        return list(zip(*columns, strict=True))
    if not emitter.is_density:
        return list(values)
    states = np.arange(len(emitter.matrix)).repeat(100)
    hundred_from_each = emitter.as_given.draw(np.random.default_rng(0), states).reshape(-1, 100)
    narrowest = hundred_from_each.std(axis=1).min()
    places = 1 - math.floor(math.log10(narrowest * 2))  # 1 for a spread from 0.5 to 5
    # A value is never rounded to 0, which a distribution of positive numbers cannot emit.
    return [round(x, places) or x for x in values]
