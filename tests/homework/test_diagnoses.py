"""A mistake is stated only where the answer shows it."""

import math
import random

import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import check_table
from hmmteach.views.homework.feedback import feedback
from tests.homework.test_books import trellis
from tests.homework.test_follow_through import ALPHA, EXON, PI, SHORT_SPLICE, A, B, asks
from tests.homework.test_problems import CLINIC, dealt, typed
from tests.homework.test_questions import marked


def is_stated(verdict):
    return bool(verdict.suspects) and "Check whether you made" not in feedback(verdict)


@pytest.mark.parametrize("setting", [CLINIC, SHORT_SPLICE])
@pytest.mark.parametrize(
    "question", [*asks("forward", "viterbi", "filtered"), "ask = 'update'\ntable = 'transition'"]
)
def test_no_guess_is_told_that_it_made_a_mistake(setting, question):
    exercise, rng = dealt(setting, question), random.Random(0)
    for _ in range(60):
        guess = [[rng.randint(1, 9) / 10 for _ in row] for row in exercise.answer("a")]
        assert not is_stated(marked(exercise, guess))


def test_a_mistake_that_gives_the_whole_table_is_stated():
    exercise = dealt(CLINIC, *asks("forward"))
    for rows in (trellis(PI, A.T, np.transpose(B)), trellis([1, 1], A, np.transpose(B))):
        assert is_stated(marked(exercise, rows.tolist()))


def test_a_slip_that_fits_a_mistake_in_one_column_is_not():
    own_row = ALPHA[0] * np.diag(A) * np.transpose(B)[1]
    rows = [ALPHA[0], own_row, own_row @ A * np.transpose(B)[2]]
    verdict = marked(dealt(CLINIC, *asks("forward")), np.array(rows).tolist())
    assert verdict.suspects == ("own-row-only",)
    assert not is_stated(verdict)


def test_another_base_is_seen_through_its_own_rounding():
    model = ht.HMM(
        [0.5, 0.5], [[0.5, 0.5], [0.4, 0.6]], [[0.2, 0.3, 0.3, 0.2], [0.3, 0.2, 0.2, 0.3]]
    )
    codes = [2, 2, 1, 0, 1, 3, 2, 0, 0]
    start, a, b = (np.log10(table.astype(float)).round(2) for table in model.parameters.values())
    rows = [start + b[:, codes[0]]]
    for code in codes[1:]:
        rows.append((rows[-1][:, np.newaxis] + a).max(axis=0) + b[:, code])
    verdict = check_table(model, codes, "viterbi", np.array(rows), base=2)
    assert (verdict.mistake, verdict.needs_person) == ("wrong-base", True)
    assert not check_table(model, codes, "viterbi", np.array(rows) * 1.1, base=2).needs_person


def test_one_number_in_another_base_goes_to_a_person_too():
    exercise = dealt(CLINIC, *asks("log-likelihood"))
    assert marked(exercise, [[math.log10(ALPHA[-1].sum())]]).needs_person


def test_a_dash_is_a_zero_only_where_a_zero_belongs():
    exercise = dealt(SHORT_SPLICE, *asks("forward"))
    rows = [[x if float(x) else "-" for x in row] for row in exercise.answer("a")]
    assert marked(exercise, rows).correct
    assert marked(exercise, [[x, "-", "-"] for x in EXON]).unreadable


@pytest.mark.parametrize(
    "question",
    ["ask = 'formula'\ntext = '?'\nequals = 'P[healthy]/L[1]'", "ask = 'posterior'\nn = 0"],
)
def test_after_a_slip_a_person_decides_on_a_number_with_many_methods(question):
    exercise = dealt('model = "clinic"\nobservations = "normal"', *asks("forward"), question)
    answer = typed(b=[[0.5] * len(exercise.answer("b")[0])]) | {"b:0,0": "0.2"}
    assert exercise.mark("b", typed(a=[[0.03, 0.04]]) | answer).needs_person  # for 0.3
    assert not exercise.mark("b", typed(a=[[0.3, 0.04]]) | answer).needs_person


@pytest.mark.parametrize(("likelihood", "is_referred"), [(0.034, True), (0.43, False)])
def test_a_formula_that_is_carried_over_one_goes_to_a_person(likelihood, is_referred):
    share = "ask = 'formula'\ntext = '?'\nequals = 'P[healthy]/L[1]'"
    exercise = dealt('model = "clinic"\nobservations = "normal"', *asks("likelihood"), share)
    verdict = exercise.mark("b", typed(a=[[likelihood]], b=[[0.3 / likelihood]]))  # for 0.34
    assert (verdict.needs_person, verdict.credit) == (is_referred, not is_referred)


@pytest.mark.parametrize(
    ("observations", "stated"), [("normal normal dizzy", False), ("dizzy normal cold", True)]
)
def test_one_misread_symbol_is_not_called_a_misconception(observations, stated):
    exercise = dealt(f'model = "clinic"\nobservations = "{observations}"', *asks("forward"))
    verdict = marked(exercise, ALPHA.tolist())  # which takes the columns of B in order
    assert verdict.suspects == ("time-for-symbol",)
    assert is_stated(verdict) is stated


def test_a_transposed_table_moves_the_prior_too():
    model = f"prior = [0.2, 0.8], transition = {A.tolist()}, emission = {B}"
    setting = f"observations = 'abc'\nmodel = {{ states = 'xy', symbols = 'abc', {model} }}"
    rows = trellis([0.2, 0.8] @ A.T, A.T, np.transpose(B))
    assert marked(dealt(setting, *asks("forward")), rows.tolist()).suspects == (
        "transposed-transition",
    )


def test_one_miscount_is_not_called_a_misconception():
    setting = "observations = 'aaaaaaaa'\npath = 'LFLLLFFF'\nmodel = {states='FL', symbols='ab'}"
    exercise = dealt(setting, "ask = 'count'\ntable = 'transition'\npseudocount = 1")
    verdict = marked(exercise, [["4/6", "2/6"], [0.5, 0.5]])
    assert verdict.suspects and not is_stated(verdict)


def test_logarithms_without_their_signs_go_to_a_person_beside_minus_infinity():
    exercise = dealt(SHORT_SPLICE, "ask = 'viterbi'\nbase = 'e'")
    rows = [[x if "inf" in x else -float(x) for x in row] for row in exercise.answer("a")]
    assert marked(exercise, rows).needs_person
