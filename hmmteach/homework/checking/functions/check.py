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
from hmmteach.homework.checking.functions.sampler import (
    SAMPLES,
    explained_sampler,
    sampled_models,
    try_sampler,
)
from hmmteach.homework.checking.functions.skeleton import noting_gaps
from hmmteach.homework.checking.functions.trial import Function, Trial
from hmmteach.inputs.observations import Observations

PRINTS_OF = 3  # observations, in the input whose prints a right function shows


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
        return _check_sampler(function, [*sampled_models(), *([model] if model else [])])
    if (model is None) != (observations is None):
        raise InputError("Give a model together with its observations.")
    last = [] if model is None or observations is None else [Example(model, observations)]
    trial, form = _check(function, forms, last)
    return replace(trial, remark=remember(function, form)) if trial else trial


def try_function(function: Function, algorithm: str, model: HMM, observations: Any) -> Trial:
    """The same on one input, with what the function returned on it."""
    if algorithm == "sample":
        return _explained_sampler(try_sampler(function, model), function)
    example = Example(model, observations)
    trial, form = compared(function, forms_of(algorithm), example)
    return trial or noting_gaps(explained(trial, function, form, example), function)


def _check(
    function: Function, forms: list[Form], last: Sequence[Example] = ()
) -> tuple[Trial, Form]:
    usual = list(examples(forms[0].algorithm))
    first, form = compared(
        function, forms, usual[0]
    )  # it must keep to the form that it begins with
    passed, shown = 0, None
    for example in chain(usual, improbable_examples(function, form), last):
        trial = first if example is usual[0] else compared(function, [form], example)[0]
        if example not in last and is_only_too_long(trial):
            continue
        if not trial:
            trial = explained(replace(trial, passed=passed), function, form, example)
            if example.feature:
                trial = replace(trial, remark=f"This input has {example.feature}.")
            return noting_gaps(trial, function), form
        passed += 1
        if trial.printed and (shown is None or len(shown.observations) < PRINTS_OF):
            shown = trial
    return replace(shown or Trial(form.algorithm, 0, wanted=form.words), passed=passed), form


def _check_sampler(function: Function, models: Iterable[HMM]) -> Trial:
    passed = 0
    for model in models:
        if not (trial := try_sampler(function, model)):
            return _explained_sampler(trial, function)
        passed += SAMPLES
    return replace(trial, passed=passed)


def _explained_sampler(trial: Trial, function: Function) -> Trial:
    return trial or noting_gaps(explained_sampler(trial, function), function)
