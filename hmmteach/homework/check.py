"""Checking work on any model, such as a problem from another book."""

from collections.abc import Iterable
from decimal import localcontext
from typing import Any

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import in_shape, without_path_marks
from hmmteach.homework.checking.comparing_formulas import check_has_a_value
from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.formulas import Key, formula_entry
from hmmteach.homework.checking.paths import check_best_path, check_best_route
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.decoding import PointersQuestion
from hmmteach.homework.questions.filtering import FilteredQuestion
from hmmteach.homework.questions.learning import UpdateQuestion
from hmmteach.homework.questions.likelihood import LikelihoodQuestion, LogLikelihoodQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.smoothing import PairsQuestion, PosteriorQuestion
from hmmteach.homework.questions.trellises import (
    BackwardQuestion,
    EmissionsQuestion,
    ForwardQuestion,
    SilentCellsQuestion,
    ViterbiQuestion,
)
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming
from hmmteach.inputs.observations import Observations, path_indices, plain
from hmmteach.notation.numerals import log_base

_QUESTIONS: dict[str, Any] = {  # the kind of question behind each table of `check_table`
    "forward": ForwardQuestion,
    "backward": BackwardQuestion,
    "viterbi": ViterbiQuestion,
    "silent-cells": SilentCellsQuestion,
    "pointers": PointersQuestion,
    "posterior": PosteriorQuestion,
    "filtered": FilteredQuestion,
    "pairs": PairsQuestion,
    "likelihood": LikelihoodQuestion,
    "emissions": EmissionsQuestion,
}
_IN_LOGARITHMS = ("forward", "backward", "viterbi", "silent-cells", "likelihood")  # with a base
_MOST_LISTED = 40  # labels, in a message


def check_table(
    model: HMM,
    observations: Observations,
    algorithm: str,
    rows: Any,
    *,
    of: str | None = None,
    base: Any = None,
    tolerance: str | float | None = None,
) -> Verdict:
    """Mark a table that was worked by hand, and name the mistake behind a wrong one.

    A number is accepted within 1.5% × √n of its true value, after n columns of working. One slip
    costs one box, since a column that follows from the column before it earns its marks.

    Parameters
    ----------
    model : HMM
        It may have any kind of emission, but no sympy symbols. If it has silent states, a table has
        only the states that emit. Viterbi's then takes the best single route through the silent
        ones, and the other tables add the routes.
    observations : str, list or array
        One sequence of symbols or numbers.
    algorithm : str
        Which table it is: "forward" (α), "backward" (β), "viterbi" (δ), "pointers" (ψ, from n = 1),
        "posterior" (γ), "pairs" (ξ), "filtered", "emissions" (b_j(o_n)), "likelihood" (L), or
        "silent-cells" (the rows of α or δ for the silent states, other than the begin and the end).
    rows : array_like
        The answer as `rows[n][j]`; ξ as `rows[n][i][j]`; or L as one number. Each box is a number,
        or text as it was typed, such as "3/50" or "6×10^-2". A pointer is the label of a state:
        after silent states, the last of them or the emitting state before them. "silent-cells" has
        a row for each silent state, with a box after 0, 1, 2, … symbols.
    of : {"forward", "viterbi"}, optional
        The trellis that "silent-cells" belong to. By default it is "forward".
    base : {2, "e", 10}, optional
        The trellis or the likelihood is given as logarithms to this base, to two decimal places.
        The logarithm of 0 is "-inf". By default the numbers are not logarithms.
    tolerance : str or float, optional
        A share such as "2%" or 0.02, or an amount such as "±0.01", in place of the usual rule.

    Returns
    -------
    Verdict
        It has `correct`, `credit`, `first_wrong` and `mistake`. As the last line of a cell, it
        shows its feedback.

    Examples
    --------
    >>> import hmmteach as ht
    >>> from hmmteach.homework import check_table
    >>> check_table(ht.examples.clinic, "normal cold", "forward", [[0.3, 0.04], [0.084, 0.027]])
    Verdict(correct=False, credit=0.5, first_wrong=(1, 'healthy'), mistake='max-for-sum')
    """
    if not isinstance(algorithm, str) or algorithm not in _QUESTIONS:
        raise InputError(f"{algorithm!r} is not one of {', '.join(_QUESTIONS)}.")
    if algorithm == "pairs":
        rows = _one_row_for_each_time(rows)
    return _check(_question_on(algorithm, of, base, tolerance), model, observations, rows)


def _one_row_for_each_time(xi: Any) -> Any:
    """Flatten ξ from [n][i][j] to [n][move], as its question lays it out."""
    table = np.array(xi, object)
    return table.reshape(len(table), -1) if table.ndim == 3 else xi


def _question_on(
    algorithm: str, of: str | None, base: Any, tolerance: str | float | None
) -> Question:
    """The question that asks for this table."""
    kind = _QUESTIONS[algorithm]
    settings: dict[str, Any] = {}
    if of is not None:
        if algorithm != "silent-cells":
            raise InputError(f"Only 'silent-cells' takes `of`, and not {algorithm!r}.")
        if not isinstance(of, str) or of not in ("forward", "viterbi"):
            raise InputError(f"of is {of!r}, but it must be 'forward' or 'viterbi'.")
        settings["of"] = of
    if base is not None:
        if algorithm not in _IN_LOGARITHMS:
            raise InputError(f"Only a trellis or the likelihood has a base, and not {algorithm!r}.")
        if algorithm == "likelihood":
            kind = LogLikelihoodQuestion
        settings["base"] = log_base(base)
    if tolerance is not None:
        if algorithm == "pointers":
            raise InputError("Pointers are states and not numbers, so they have no tolerance.")
        settings["tolerance"] = tolerance
    question: Question = kind(**settings)
    return question


def check_update(
    model: HMM,
    observations: Observations,
    table: str,
    rows: Any,
    *,
    tolerance: str | float | None = None,
) -> Verdict:
    """Mark one table of the model after a step of Baum-Welch.

    Each new probability is an expected count over the total of its row, as in
    a*_ij = Σ_n ξ_n(i, j) / Σ_n Σ_l ξ_n(i, l). A row with nothing to count stays as it was.

    Parameters
    ----------
    model : HMM
        The model before the step. It may have any kind of emission, but no sympy symbols.
    observations : str, list or array
        One sequence of symbols or numbers.
    table : {"initial", "transition", "emission", "end"}
        Which table it is.
    rows : array_like
        The answer, as numbers or as text, in the shape of `model.parameters[table]`. So silent
        states have their places in π, A and the end, in the order of `model.chain.states`. An end
        state's row of A may be zeros, or 1 on itself, or be left out. With a family such as
        `Gaussian`, "emission" has a row of parameters for each state.
    tolerance : str or float, optional
        A share such as "2%" or 0.02, or an amount such as "±0.01". By default a number is accepted
        within 1.5% × √n, for n observations.

    Returns
    -------
    Verdict
        It has `correct`, `credit`, `first_wrong` and `mistake`. As the last line of a cell, it
        shows its feedback.

    Examples
    --------
    >>> import hmmteach as ht
    >>> from hmmteach.homework import check_update
    >>> check_update(ht.examples.clinic, "normal cold dizzy", "initial", ["0.877", "0.123"]).credit
    1.0
    """
    tables = {*checked_model(model).parameters, "emission"}
    if not isinstance(table, str) or table not in tables:
        raise InputError(f"{table!r} is not one of {', '.join(sorted(tables))}.")
    question = UpdateQuestion(table=table, tolerance=tolerance)  # type: ignore[arg-type]
    if table == "transition":
        rows = _with_rows_of_end_states(model, rows)
    return _check(question, model, observations, rows)


def _with_rows_of_end_states(model: HMM, rows: Any) -> Any:
    """A with a row of zeros for each end state, if exactly those rows are missing."""
    chain = model.chain
    size = len(chain.states)
    try:
        table = np.array(rows, object)
    except ValueError:  # it is no table, which `in_shape` will say
        return rows
    if table.shape != (size - len(chain.ends), size):
        return rows
    whole = np.zeros((size, size), object)
    whole[[i for i in range(size) if i not in chain.ends]] = table
    return whole


def check_path(model: HMM, observations: Observations, path: Iterable[Any]) -> Verdict:
    """Say whether a path is a most probable one: whether it maximises P(path, observations).

    A path is right or wrong as a whole, and every tied one counts.

    Parameters
    ----------
    model : HMM
        It may have any kind of emission, but no sympy symbols.
    observations : str, list or array
        One sequence of symbols or numbers.
    path : str or list
        The label of the state at each time. If the model has silent states, the path may leave
        them all out, and then stands for its best route through them. Or it may name them, and
        then only the begin and the end may be left out. A text may have arrows or brackets, as in
        "B -> D1 -> M2" or "(B, D1, M2)", unless the label of a state holds that mark.

    Returns
    -------
    Verdict
        Its `credit` is 1 or 0, and its `mistake` suggests how a wrong path may have been found.

    Examples
    --------
    >>> import hmmteach as ht
    >>> from hmmteach.homework import check_path
    >>> check_path(ht.examples.clinic, "normal cold dizzy", "healthy healthy fever").correct
    True
    """
    work = Working.of(model, observations)
    path = without_path_marks(path, model.chain.states)
    with localcontext(FINE):
        if model.silent:
            route = state_indices(model.chain.states, plain(path)).tolist()
            if not set(route).isdisjoint(model.chain.silent):
                return check_best_route(work, route)
            path = model.chain.labels(route)
        x = path_indices(model.states, path, len(work.observed))
        return check_best_path(work, [model.states[j] for j in x], precision=None)


def check_value(expected: Any, typed: Any) -> Verdict:
    """Compare a number with the right one to three figures, or a formula in any equivalent form.

    Parameters
    ----------
    expected : str or number
        The right answer. It may be a formula with letters.
    typed : str or number
        The answer to mark, such as "3/50", "6×10^-2" or "p(1−f)". A number may be out by half a
        unit in its third figure. Nothing that is typed is ever run.

    Returns
    -------
    Verdict
        An answer that cannot be read is not correct, and the verdict says why.

    Examples
    --------
    >>> from hmmteach.homework import check_value
    >>> check_value("3/50", "6×10^-2").correct
    True
    >>> check_value("p - (p - (1 - q))*f", "p(1−f) + (1−q)f").correct
    True
    """
    with naming("The expected value cannot be read"):
        key = Key(read(expected))
        check_has_a_value(key.expression)
    entry = formula_entry(typed)
    try:
        with localcontext(FINE):
            is_right = entry.value is not None and key.is_rounded_to(entry.value)
    except InputError:  # what was typed has no value at a point where the key has one
        is_right = False
    return Verdict({(0, 0): entry.judged(is_right)}, credit=1.0 if is_right else 0.0)


def _check(question: Question, model: HMM, observations: Observations, rows: Any) -> Verdict:
    """Mark an answer as if it were the only part of a problem."""
    case = Case(Working.of(model, observations))
    with localcontext(FINE):
        if question.conditional:
            case.work.check_possible()
        form = question.form(case)
        if not form.rows:
            raise InputError("This table needs at least two observations.")
        rows = in_shape(rows, (len(form.rows), len(form.columns)), _layout(form))
        if isinstance(question, FilteredQuestion):  # each column follows from the one before
            case = case.carrying_on(question.own(case, rows))
        return question.check(case, rows)


def _layout(form: QuestionForm) -> str:
    """How an answer is laid out, with its labels in their order, for an error about its shape."""
    if len(form.rows) == 1 and (form.timed or not form.rows[0]):
        layout = "one row"
    elif form.timed:
        layout = "a row for each time n"
    else:
        layout = f"a row for each state: {_listed(form.rows)}"
    if any(form.columns):
        layout += f"; a column for each of {_listed(form.columns)}"
    return layout


def _listed(labels: tuple[str, ...]) -> str:
    listed = ", ".join(labels[:_MOST_LISTED])
    return f"{listed}, …" if len(labels) > _MOST_LISTED else listed
