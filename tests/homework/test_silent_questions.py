"""Questions on a model with silent states use the book's own tables."""

import numpy as np
import pytest

from hmmteach.homework import check_update
from hmmteach.views.homework.sheets import blank_problem
from hmmteach.views.homework.solutions import solution
from hmmteach.views.html.rendering import html_of
from tests.homework.test_problems import dealt, typed

# A and B both lead to the silent D, which leads to X or Y.
SHARED_ROW = """
sequences = ["ax", "by"]
[problem.model]
states = ["A", "B", "D", "X", "Y"]
silent = "D"
symbols = "abxy"
initial = [0.5, 0.5, 0, 0, 0]
transition = { A = {D = 1}, B = {D = 1}, D = {X = 0.9, Y = 0.1}, X = {X = 1}, Y = {Y = 1} }
emission = { A = { a = 1 }, B = { b = 1 }, X = { x = 1 }, Y = { y = 1 } }
"""
TWO_ROUTES = """
observations = "xy"
[problem.model]
states = ["P", "D", "Q"]
silent = "D"
symbols = "xy"
initial = [1, 0, 0]
transition = [[0.2, 0.5, 0.3], [0.2, 0, 0.8], [0.5, 0, 0.5]]
emission = [[0.9, 0.1], [0.4, 0.6]]
"""
UPDATE = "ask = 'update'\ntable = 'transition'"


def test_an_update_keeps_the_row_that_two_states_share():
    exercise = dealt(SHARED_ROW, UPDATE)
    form = exercise.sheet.forms["a"]
    assert form.rows == form.columns == ("A", "B", "D", "X", "Y")
    assert exercise.answer("a")[2] == ["0", "0", "0", "0.5", "0.5"]
    assert exercise.mark("a", typed(a=exercise.answer("a"))).correct


def test_an_update_shares_each_move_among_its_routes():
    # The four routes from P are P, D P, Q and D Q.
    stay, by_d_to_p, direct, by_d_to_q = 0.2 * 0.1, 0.5 * 0.2 * 0.1, 0.3 * 0.6, 0.5 * 0.8 * 0.6
    through_d = by_d_to_p + by_d_to_q
    total = stay + through_d + direct
    book = [
        [stay / total, through_d / total, direct / total],
        [by_d_to_p / through_d, 0, by_d_to_q / through_d],
        [0.5, 0, 0.5],
    ]
    exercise = dealt(TWO_ROUTES, UPDATE)
    assert np.array(exercise.answer("a"), float) == pytest.approx(np.array(book), rel=1e-3)
    assert "among its routes" in html_of(solution(exercise, "a"))
    assert check_update(exercise.case.model, "xy", "transition", book).correct


def test_a_sheet_that_was_handed_out_without_silent_rows_is_marked_so():
    exercise = dealt(SHARED_ROW, "ask = 'model'\ntable = 'transition'", UPDATE, sheet_format=1)
    assert exercise.sheet.forms["b"].rows == ("A", "B", "X", "Y")
    folded = [[0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert exercise.mark("b", typed(a=exercise.answer("a"), b=folded)).correct


def test_later_parts_follow_from_the_students_own_silent_moves():
    asks = ["ask = 'model'\ntable = 'transition'", "ask = 'forward'"]
    asks += [
        "ask = 'path-probability'\npath = 'P D Q'",
        "ask = 'formula'\ntext = '?'\nequals = '2 a[D,Q]'",
    ]
    exercise = dealt(TWO_ROUTES, *asks)
    own = [[0.2, 0.5, 0.3], [0.4, 0, 0.6], [0.5, 0, 0.5]]
    alpha = [[0.9, 0], [0.9 * (0.2 + 0.5 * 0.4) * 0.1, 0.9 * (0.3 + 0.5 * 0.6) * 0.6]]
    paper = typed(a=own, b=alpha, c=[[0.9 * 0.5 * 0.6 * 0.6]], d=[[1.2]])
    for part in "bcd":
        verdict = exercise.mark(part, paper)
        assert verdict.credit == 1 and verdict.carried > 0, part


@pytest.mark.parametrize("entry", [0, 1, 5])
def test_any_table_of_the_students_can_be_carried_on_from(entry):
    asks = [f"ask = 'model'\ntable = '{table}'" for table in ("transition", "emission")]
    asks += ["ask = 'silent-cells'", "ask = 'path-probability'\npath = 'P D Q'", UPDATE]
    exercise = dealt(TWO_ROUTES, *asks)
    paper = typed(a=[[0.2, 0.5, 0.3], [0, entry, 0], [0.5, 0, 0.5]], b=[[0.8, 0.2], [0.4, 0.6]])
    paper |= typed(c=[[0.123] * 3], d=[[0.123]], e=[[0.123] * 3] * 3)
    assert not any(exercise.mark(part, paper).correct for part in "cde")


def test_counts_may_have_a_begin_state():
    setting = """
    observations = [1, 4, 2]
    [problem.model]
    states = ["begin", "low", "high"]
    silent = "begin"
    transition = [[0, 0.6, 0.4], [0, 0.7, 0.3], [0, 0.2, 0.8]]
    emission = { family = "poisson", rates = [1, 4] }
    """
    exercise = dealt(setting, "ask = 'best-path'")
    assert exercise.answer("a") == [["low"], ["high"], ["high"]]
    assert "Poisson" in html_of(blank_problem(exercise.sheet, 1))
    assert "low" in html_of(solution(exercise, "a"))
