"""Trying a function on one input after another, until it fails."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.functions.comparing import compare, compare_in_any_form
from hmmteach.homework.checking.functions.examples import Example, examples
from hmmteach.homework.checking.functions.explaining import explained
from hmmteach.homework.checking.functions.forms import ReturnForm, forms_of, table_form
from hmmteach.homework.checking.functions.improbable import improbable_examples, is_only_too_long
from hmmteach.homework.checking.functions.own import OwnFunction, remember
from hmmteach.homework.checking.functions.running import can_take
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

# A right function's verdict shows what it printed on the first input with so many observations.
LENGTH_FOR_PRINTS = 3
HELPERS = {  # the lessons' functions on which others are built, and their algorithms
    "forward": "forward",
    "backward": "backward",
    "viterbi_table": "viterbi",
    "scaled_forward": "scaled",
}


class _Ending(NamedTuple):
    """How a series of inputs ended."""

    trial: Trial
    form: ReturnForm  # in which the function returns its result
    example: Example  # the last input that it was given


def check_function(
    function: Function,
    algorithm: str,
    model: HMM | None = None,
    observations: Observations | None = None,
    *,
    returns: str | None = None,
) -> Trial:
    """Try your function on ever harder inputs, and show the first on which it fails.

    A number must be right to one part in a million. A function that does not finish is stopped.
    A forward or backward table that passes in a notebook is kept for `own_function`.

    Parameters
    ----------
    function : callable
        It is called as `function(initial, transition, emission, observations)`, with numpy arrays
        of the shapes [j], [i, j], [j, k] and [n]. States and symbols are numbered from 0. It may
        return arrays or plain lists. A sampler takes `length` and a numpy Generator `rng` in place
        of the observations, and is judged by its frequencies.
    algorithm : str
        What the function computes, and so what it must return:

        - "sample": `(states, observations)`.
        - "forward": the table α, with one row for each time; or the likelihood.
        - "backward", "posterior": the table β, or γ.
        - "viterbi": a best path as state indices; or the table δ.
        - "em": `(initial, transition, emission)` after one step.
        - "scaled": `(scaled α, scale factors)`; or ln L. In Rabiner's notation the factors may be
          his, which are 1 over the sums of the columns.
    model : HMM, optional
        The model of one more input, which is tried last. It must consist of just those three
        tables.
    observations : sequence, optional
        The observations of that input. A sampler needs none.
    returns : {"table", "path", "likelihood"}, optional
        Where the algorithm allows two results, accept only this one. By default either will do.

    Returns
    -------
    Trial
        It is true if the function is right, and shows the verdict as a cell's last line.

    Examples
    --------
    >>> from hmmteach.homework import check_function
    >>> def my_forward(initial, transition, emission, observations):
    ...     alpha = initial * emission[:, observations[0]]
    ...     for k in observations[1:]:
    ...         alpha = transition @ alpha * emission[:, k]
    ...     return alpha.sum()
    >>> trial = check_function(my_forward, "forward")
    >>> trial.correct, trial.mistake
    (False, 'transposed-transition')
    """
    forms = forms_of(algorithm, returns)
    if not callable(function):
        raise InputError("Give the function itself, by its name, with no brackets after it.")
    if isinstance(function, OwnFunction) and not function.is_own:
        raise InputError("This is the course's function. Run the cell that defines yours first.")
    if algorithm == "sample":
        return _check_sampler(function, model)

    if model is None and observations is None:
        ending = _try_every_example(function, forms)
    elif model is None or observations is None:
        raise InputError("Give a model together with its observations.")
    else:
        ending = _try_every_example(function, forms, extra=[Example(model, observations)])

    if ending.trial.correct:
        return replace(ending.trial, remark=remember(function, ending.form))
    trial = _with_notes_on_globals(ending.trial, function)
    return _with_a_failing_helper(trial, function, ending.example)


def try_function(function: Function, algorithm: str, model: HMM, observations: Any) -> Trial:
    """Check a function on just one input. The trial holds what the function returned on it."""
    if algorithm == "sample":
        return _try_and_explain_sampler(function, model)
    example = Example(model, observations)
    trial, form = compare_in_any_form(function, forms_of(algorithm), example)
    if trial.correct:
        return trial
    return noting_gaps(explained(trial, function, form, example), function)


def _try_every_example(
    function: Function, forms: list[ReturnForm], extra: Sequence[Example] = ()
) -> _Ending:
    """Try the usual inputs, the improbable ones and then any `extra` ones, until one fails."""
    usual = list(examples(forms[0].algorithm))
    # The function must keep to the form in which it returns its first result.
    first_trial, form = compare_in_any_form(function, forms, usual[0])
    passed = 0
    shown = Trial(form.algorithm, 0, wanted=form.words)  # until there are prints to show
    for example in chain(usual, improbable_examples(function, form), extra):
        trial = first_trial if example is usual[0] else compare(function, form, example)
        if example not in extra and is_only_too_long(trial):  # the user's own input must pass
            continue
        if not trial.correct:
            trial = explained(replace(trial, passed=passed), function, form, example)
            if example.feature:
                trial = replace(trial, remark=f"This input has {example.feature}.")
            return _Ending(noting_gaps(trial, function), form, example)
        passed += 1
        if trial.printed and len(shown.observations) < LENGTH_FOR_PRINTS:
            shown = trial
    return _Ending(replace(shown, passed=passed), form, example)


def _with_notes_on_globals(trial: Trial, function: Function) -> Trial:
    """Add to a failed trial the sentences on the global variables that the function uses."""
    if trial.fault == "skeleton":
        return trial
    return replace(trial, notes=tuple(notes_on_outside_data(function)))


def _with_a_failing_helper(trial: Trial, function: Function, example: Example) -> Trial:
    """Add the first helper that is wrong on the same input, and that fails its own check too."""
    if trial.fault == "skeleton":
        return trial
    helpers = with_helpers(function)
    for name, algorithm in HELPERS.items():
        helper = helpers.get(name)
        # With other arguments, it is not the lesson's function, and has only the same name.
        if helper is None or not can_take(helper, example.arguments):
            continue
        form = table_form(algorithm)
        if compare(helper, form, example).correct:
            continue
        helper_trial = _try_every_example(helper, [form]).trial
        if not helper_trial.correct:
            helper_trial = _with_notes_on_globals(helper_trial, helper)
            return replace(trial, helper=name, helper_trial=helper_trial)
    return trial


def _check_sampler(function: Function, extra_model: HMM | None) -> Trial:
    """Try a sampler on the usual models and then on any extra one, until one fails."""
    models = list(sampled_models())
    if extra_model is not None:
        models.append(extra_model)
    for model in models:
        trial = _try_and_explain_sampler(function, model)
        if not trial.correct:
            return _with_notes_on_globals(trial, function)
    return replace(trial, passed=SAMPLES * len(models))


def _try_and_explain_sampler(function: Function, model: HMM) -> Trial:
    trial = try_sampler(function, model)
    if trial.correct:
        return trial
    return noting_gaps(explained_sampler(trial, function), function)
