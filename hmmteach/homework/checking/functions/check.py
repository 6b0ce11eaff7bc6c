"""Trying a function on one input after another, until it fails."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.functions.comparing import compared
from hmmteach.homework.checking.functions.examples import Example, examples
from hmmteach.homework.checking.functions.explaining import explained
from hmmteach.homework.checking.functions.forms import Form, forms_of
from hmmteach.homework.checking.functions.improbable import improbable_examples, is_only_too_long
from hmmteach.homework.checking.functions.own import OwnFunction, remember
from hmmteach.homework.checking.functions.running import takes
from hmmteach.homework.checking.functions.sampler import (
    SAMPLES,
    explained_sampler,
    sampled_models,
    try_sampler,
)
from hmmteach.homework.checking.functions.skeleton import noting_gaps
from hmmteach.homework.checking.functions.surroundings import notes_on_outside_data, with_helpers
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.observations import Observations

PRINTS_OF = 3  # observations, in the input whose prints a right function shows
HELPERS = {  # the lessons' functions on which others are built, and their algorithms
    "forward": "forward",
    "backward": "backward",
    "viterbi_table": "viterbi",
    "scaled_forward": "scaled",
}


def check_function(
    function: Function,
    algorithm: str,
    model: HMM | None = None,
    observations: Observations | None = None,
    *,
    returns: str | None = None,
) -> Trial:
    """Test `function(initial, transition, emission, observations)` against the core.

    Parameters
    ----------
    function
        It is given numpy arrays, with states and symbols numbered from 0. A sampler takes `length`
        and a numpy Generator `rng` in place of the observations. One that does not finish is
        stopped. A forward or backward that passes in a notebook is kept for `own_function`.
    algorithm
        "sample", "forward", "backward", "posterior", "viterbi", "em" or "scaled".
    model, observations
        One more input, which is tried last.
    returns
        "table", "path" or "likelihood", to accept only that where the algorithm allows two.

    Returns
    -------
    Trial
        It is true if the function is right, and shows the verdict as a cell's last line.
    """
    forms = forms_of(algorithm, returns)
    if not callable(function):
        raise InputError("Give the function itself, by its name, with no brackets after it.")
    if isinstance(function, OwnFunction) and not function.is_own:
        raise InputError("This is the course's function. Run the cell that defines yours first.")
    if algorithm == "sample":
        trial = _check_sampler(function, [*sampled_models(), *([model] if model else [])])
        return trial or _with_notes(trial, function)
    if (model is None) != (observations is None):
        raise InputError("Give a model together with its observations.")
    last = [] if model is None or observations is None else [Example(model, observations)]
    trial, form, example = _check(function, forms, last)
    if trial:
        return replace(trial, remark=remember(function, form))
    return _with_a_failing_helper(_with_notes(trial, function), function, example)


def try_function(function: Function, algorithm: str, model: HMM, observations: Any) -> Trial:
    """The same on one input, with what the function returned on it."""
    if algorithm == "sample":
        return _explained_sampler(try_sampler(function, model), function)
    example = Example(model, observations)
    trial, form = compared(function, forms_of(algorithm), example)
    return trial or noting_gaps(explained(trial, function, form, example), function)


def _check(
    function: Function, forms: list[Form], last: Sequence[Example] = ()
) -> tuple[Trial, Form, Example]:
    """The trial, the form that the function took, and the last input that it was given."""
    usual = list(examples(forms[0].algorithm))
    # It must keep to the form that it begins with.
    first, form = compared(function, forms, usual[0])
    passed, shown = 0, None
    for example in chain(usual, improbable_examples(function, form), last):
        trial = first if example is usual[0] else compared(function, [form], example)[0]
        if example not in last and is_only_too_long(trial):
            continue
        if not trial:
            trial = explained(replace(trial, passed=passed), function, form, example)
            if example.feature:
                trial = replace(trial, remark=f"This input has {example.feature}.")
            return noting_gaps(trial, function), form, example
        passed += 1
        if trial.printed and (shown is None or len(shown.observations) < PRINTS_OF):
            shown = trial
    return (
        replace(shown or Trial(form.algorithm, 0, wanted=form.words), passed=passed),
        form,
        example,
    )


def _with_notes(trial: Trial, function: Function) -> Trial:
    if trial.fault == "skeleton":
        return trial
    return replace(trial, notes=tuple(notes_on_outside_data(function)))


def _with_a_failing_helper(trial: Trial, function: Function, example: Example) -> Trial:
    """With the first helper that is wrong on the same input, and fails its own check too."""
    if trial.fault == "skeleton":
        return trial
    helpers = with_helpers(function)
    for name, algorithm in HELPERS.items():
        helper, forms = helpers.get(name), forms_of(algorithm, "table")
        # With other arguments, it is not the lesson's function, and has only the same name.
        if helper is None or not takes(helper, example.arguments):
            continue
        if compared(helper, forms, example)[0].correct:
            continue
        its_trial, _, _ = _check(helper, forms)
        if not its_trial:
            return replace(trial, helper=name, helper_trial=_with_notes(its_trial, helper))
    return trial


def _check_sampler(function: Function, models: Iterable[HMM]) -> Trial:
    passed = 0
    for model in models:
        if not (trial := try_sampler(function, model)):
            return _explained_sampler(trial, function)
        passed += SAMPLES
    return replace(trial, passed=passed)


def _explained_sampler(trial: Trial, function: Function) -> Trial:
    return trial or noting_gaps(explained_sampler(trial, function), function)
