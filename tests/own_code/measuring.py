"""The check's verdict on each mutant of each way to write each task, beside the judge's."""

import warnings
from typing import NamedTuple

from tests.own_code import judge
from tests.own_code.mutants import mutants
from tests.own_code.styles import STYLES
from tests.own_code.tasks import tasks


class Result(NamedTuple):
    is_right: bool
    passes: bool
    diagnoses: dict[str, bool]
    message: str

    @property
    def is_sound(self):
        return self.is_right == self.passes and all(self.diagnoses.values())


def ways(name):
    """The folded solution and the other styles."""
    return {"folded": tasks()[name].solution} | STYLES[name]


def all_mutants(name, styles):
    """Each (style, edit, source)."""
    for style in styles:
        source = ways(name)[style]
        if _can_be_judged(name, source):
            yield from ((style, edit, text) for text, edit in mutants(source).items())


def _can_be_judged(name, source):
    """Of a sampler's draws, the judge can follow only `rng.choice`."""
    return name != "sample" or not ("rng.random" in source or "random.Random" in source)


def measured(name, source):
    """None if the source fails before there is a function to check."""
    task = tasks()[name]
    with warnings.catch_warnings(action="ignore"):
        try:
            function = task.defined(source)
            assert callable(function)
        except Exception:
            return None
        trial = task.checked(function)
        diagnoses = {} if trial else judge.diagnoses(task, source, trial)
        is_right = not _can_be_judged(name, source) or judge.is_right(task, function)
        return Result(is_right, trial.correct, diagnoses, trial.message)
