"""Checking work on any model, such as a problem from another book."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import localcontext
from typing import Any

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import in_shape
from hmmteach.homework.checking.comparing_formulas import check_has_a_value
from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.formulas import Key, formula_entry
from hmmteach.homework.checking.paths import check_best_path
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions import decoding, inference, learning
from hmmteach.homework.questions.question import Case, Question
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming
from hmmteach.inputs.observations import Observations, path_indices
from hmmteach.notation.numerals import log_base

_TABLES: dict[str, Any] = {
    "forward": inference.ForwardQuestion,
    "backward": inference.BackwardQuestion,
    "viterbi": decoding.ViterbiQuestion,
    "pointers": decoding.PointersQuestion,
    "posterior": inference.PosteriorQuestion,
    "filtered": inference.FilteredQuestion,
    "pairs": inference.PairsQuestion,
    "likelihood": inference.LikelihoodQuestion,
    "emissions": inference.EmissionsQuestion,
}


def check_table(
    model: HMM,
    observations: Observations,
    algorithm: str,
    rows: Any,
    *,
    base: Any = None,
    tolerance: str | float | None = None,
) -> Verdict:
    """Mark a table that was worked by hand, and name the mistake behind a wrong one.

    Parameters
    ----------
    model, observations
        The problem.
    algorithm : str
        "forward", "backward", "viterbi", "posterior", "filtered" or "emissions"; "pointers" for
        Viterbi's ψ from n = 1; "pairs" for ξ; or "likelihood" for one number.
    rows : array_like
        The answer as `rows[n][j]`, or ξ as `rows[n][i][j]`. Each is a number, or text as typed.
    base : {2, "e", 10}, optional
        The trellis or the likelihood is given as logarithms, to two decimal places.
    tolerance : str or float, optional
        Such as "2%" or "±0.01". By default it is 1.5% × √n, after n columns of working.

    Returns
    -------
    Verdict
        With `correct`, `credit`, `first_wrong` and `mistake`.

    Examples
    --------
    >>> check_table(ht.examples.clinic, "normal cold", "forward", [[0.3, 0.04], [0.084, 0.027]])
    Verdict(correct=False, credit=0.5, first_wrong=(1, 'healthy'), mistake='max-for-sum')
    """
    if not isinstance(algorithm, str) or algorithm not in _TABLES:
        raise InputError(f"{algorithm!r} is not one of {', '.join(_TABLES)}.")
    if algorithm == "pairs" and (table := np.array(rows, object)).ndim == 3:
        rows = table.reshape(len(table), -1)
    kind, keys = _TABLES[algorithm], dict[str, Any]()
    if base is not None:
        kind = inference.LogLikelihoodQuestion if algorithm == "likelihood" else kind
        if "base" not in kind.__struct_fields__:
            raise InputError(f"Only a trellis or the likelihood has a base, and not {algorithm!r}.")
        keys["base"] = log_base(base)
    if tolerance is not None:
        if algorithm == "pointers":
            raise InputError("Pointers are states and not numbers, so they have no tolerance.")
        keys["tolerance"] = tolerance
    return _check(kind(**keys), model, observations, rows)


def check_update(
    model: HMM,
    observations: Observations,
    table: str,
    rows: Any,
    *,
    tolerance: str | float | None = None,
) -> Verdict:
    """Mark one table of the model after a step of Baum-Welch.

    Parameters
    ----------
    model, observations
        The problem.
    table : {"initial", "transition", "emission", "end"}
        A family's "emission" has a row for each state, and a column for each of its parameters.
    rows : array_like
        The answer, as numbers or as text.
    tolerance : str or float, optional
        As for `check_table`.

    Returns
    -------
    Verdict
    """
    tables = {*Working.of(model, observations).given.parameters, "emission"}
    if not isinstance(table, str) or table not in tables:
        raise InputError(f"{table!r} is not one of {', '.join(sorted(tables))}.")
    question = learning.UpdateQuestion(table=table, tolerance=tolerance)  # type: ignore[arg-type]
    return _check(question, model, observations, rows)


def check_path(model: HMM, observations: Observations, path: Iterable[Any]) -> Verdict:
    """Is this a most probable path? Every tied one counts."""
    work = Working.of(model, observations)
    states = [model.states[j] for j in path_indices(model.states, path, len(work.observed))]
    with localcontext(FINE):
        return check_best_path(work, states, None)


def check_value(expected: Any, typed: Any) -> Verdict:
    """Compare numbers to three figures, and formulae in any equivalent form.

    What cannot be read is not correct, and the verdict says why.
    """
    with naming("The expected value cannot be read"):
        key = Key(read(expected))
        check_has_a_value(key.expression)
    entry, is_right = formula_entry(typed), False
    # What was typed may have no value where the key has one.
    with suppress(InputError), localcontext(FINE):
        is_right = entry.value is not None and key.is_rounded_to(entry.value)
    return Verdict({(0, 0): entry.judged(is_right)}, float(is_right))


def _check(question: Question, model: HMM, observations: Observations, rows: Any) -> Verdict:
    case = Case(Working.of(model, observations))
    with localcontext(FINE):
        if question.conditional:
            case.work.check_possible()
        form = question.form(case)
        shape = (len(form.rows), len(form.columns))
        if not form.rows:
            raise InputError("This table needs at least two observations.")
        layout = "a row for each time n" if form.timed else "a row for each state"
        rows = in_shape(rows, shape, layout if shape[0] > 1 else "one row")
        if isinstance(question, inference.FilteredQuestion):  # each column follows the one before
            case = case.carrying_on(question.own(case, rows))
        return question.check(case, rows)
