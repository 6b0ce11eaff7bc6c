"""Zeros, blanks and filler earn the same in a trellis, whether or not it has silent cells."""

import math

import pytest

from hmmteach.views.homework.feedback import feedback
from tests.homework.test_problems import dealt, typed
from tests.homework.test_silent_follow_through import DELETES, EMITS, Student, halves, profile

SYMBOLS = "ACG"
# As in a profile, a wrong zero here cuts off the states that come after it.
LEFT_TO_RIGHT = """
observations = "xyxy"
[problem.model]
states = ["P", "Q", "R"]
symbols = "xy"
initial = [0.6, 0.4, 0]
transition = [[0.7, 0.3, 0], [0, 0.6, 0.4], [0, 0, 1]]
emission = [[0.3, 0.7], [0.8, 0.2], [0.4, 0.6]]
"""
ONE_SILENT_STATE = """
observations = "xyx"
[problem.model]
states = ["P", "D", "Q"]
silent = "D"
symbols = "xy"
initial = [1, 0, 0]
transition = [[0.6, 0.4, 0], [0, 0, 1], [0, 0, 1]]
emission = [[0.3, 0.7], [0.8, 0.2]]
"""


@pytest.fixture(params=["forward", "viterbi"])
def algorithm(request):
    return request.param


@pytest.fixture(params=["0", "", "-inf"])
def zero(request):
    """How the student writes 0. With "-inf", the tables are in logarithms."""
    return request.param


def written(rows, zero):
    def text(x):
        if x == 0:
            return zero
        return f"{math.log2(x):.2f}" if zero == "-inf" else f"{x:.3g}"

    return [[text(x) for x in row] for row in rows]


def base_for(zero):
    return "base = 2" if zero == "-inf" else ""


def plain_trellis(algorithm, slips, zero="0"):
    """The verdict on a trellis with no silent states, after each slip {(n, j): number}."""
    combine = max if algorithm == "viterbi" else sum
    into = [[0.7, 0, 0], [0.3, 0.6, 0], [0, 0.4, 1]]
    rows = []
    for n, b in enumerate([[0.3, 0.8, 0.4], [0.7, 0.2, 0.6]] * 2):
        arriving = [0.6, 0.4, 0]
        if rows:
            arriving = [combine(x * a for x, a in zip(rows[-1], to, strict=True)) for to in into]
        rows.append([slips.get((n, j), arriving[j] * b[j]) for j in range(3)])
    exercise = dealt(LEFT_TO_RIGHT, f"ask = '{algorithm}'\n{base_for(zero)}")
    return exercise.mark("a", typed(a=written(rows, zero)))


def profile_trellis(algorithm, slips, zero="0", silent_first=False):
    """The verdicts on the emitting and on the silent rows."""
    asks = halves(algorithm, base_for(zero))
    emitting, silent = "ab"
    if silent_first:
        asks.reverse()
        silent, emitting = "ab"
    exercise = dealt(profile(SYMBOLS), *asks)
    student = Student(algorithm, slips, SYMBOLS)
    rows = {emitting: written(student.emitting, zero), silent: written(student.silent, zero)}
    return exercise.mark(emitting, typed(**rows)), exercise.mark(silent, typed(**rows))


def lost(verdict):
    assert not verdict.needs_person
    return [place for place, cell in verdict.cells.items() if not cell.earns]


def throughout(states, number):
    return {(state, seen): number for state in states for seen in range(len(SYMBOLS) + 1)}


def test_zeros_that_follow_from_a_wrong_zero_earn_nothing_with_no_silent_states(algorithm, zero):
    assert lost(plain_trellis(algorithm, {(0, 1): 0}, zero)) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("silent_first", [False, True])
def test_nor_do_those_that_follow_from_a_silent_cell(algorithm, zero, silent_first):
    emitting, silent = profile_trellis(algorithm, {("D1", 0): 0}, zero, silent_first)
    assert lost(emitting) == [(0, 2), (0, 3), (0, 4)]
    assert emitting.credit == pytest.approx(12 / 15)
    assert lost(silent) == [(0, 0), (1, 0)]


def test_nor_does_a_single_one(algorithm, zero):
    emitting, silent = profile_trellis(algorithm, {("D2", 0): 0}, zero)
    assert (lost(emitting), lost(silent)) == ([(0, 4)], [(1, 0)])


def test_nor_do_silent_zeros_that_follow_from_an_emitting_cell(algorithm, zero):
    emitting, silent = profile_trellis(algorithm, {("I0", 2): 0}, zero)
    assert lost(emitting) == [(1, 0), (2, 0), (2, 1)]
    assert lost(silent) == [(0, 2), (0, 3)]


def test_a_slip_that_is_not_zero_costs_one_box(algorithm, zero):
    assert lost(plain_trellis(algorithm, {(0, 1): 0.032}, zero)) == [(0, 1)]
    emitting, silent = profile_trellis(algorithm, {("D1", 0): 0.02}, zero)
    assert (emitting.credit, silent.credit) == (1, 7 / 8)


def test_rows_of_zeros_or_blanks_earn_nothing_and_nor_do_the_zeros_after_them(algorithm, zero):
    plain = plain_trellis(algorithm, {(n, 1): 0 for n in range(4)}, zero)
    assert plain.credit == pytest.approx(4 / 11)  # for the row of P
    emitting, silent = profile_trellis(algorithm, throughout(DELETES, 0), zero)
    assert silent.credit == 0
    assert not any(emitting.cells[0, j].earns for j in (2, 3, 4))
    emitting, silent = profile_trellis(algorithm, throughout(EMITS, 0), zero)
    assert (emitting.credit, silent.credit) == (0, 2 / 8)  # for the cells before the first symbol


@pytest.mark.parametrize("number", [0, 0.5])
def test_one_number_everywhere_earns_nothing(algorithm, zero, number):
    everywhere = {(n, j): number for n in range(4) for j in range(3)}
    assert plain_trellis(algorithm, everywhere, zero).credit == 0
    verdicts = profile_trellis(algorithm, throughout([*EMITS, *DELETES], number), zero)
    assert [verdict.credit for verdict in verdicts] == [0, 0]


def test_a_number_for_a_true_zero_costs_a_whole_box_if_others_follow_from_it():
    assert plain_trellis("forward", {(0, 2): 0.1}).credit == pytest.approx(10 / 11.1)
    exercise = dealt(ONE_SILENT_STATE, *halves("forward"))
    silent = [[0.5, 0.12, 0.0504, 0.00907]]
    used = typed(a=[[0.3, 0.4], [0.126, 0.104], [0.0227, 0.124]], b=silent)
    assert [exercise.mark(part, used).credit for part in "ab"] == [1, pytest.approx(2 / 3.1)]
    unused = typed(a=[[0.3, 0], [0.126, 0.024], [0.0227, 0.0595]], b=silent)
    assert [exercise.mark(part, unused).credit for part in "ab"] == [1, pytest.approx(3 / 3.1)]


@pytest.mark.parametrize("nothing", ["0", ""])
def test_a_blank_in_a_single_row_of_silent_cells_may_be_a_zero(nothing):
    exercise = dealt(ONE_SILENT_STATE, *halves("forward"))
    paper = typed(a=[[0.3, 0], [0.126, 0.024], [0.0227, 0.0192]], b=[[0, 0.12, nothing, 0.00907]])
    assert (lost(exercise.mark("a", paper)), lost(exercise.mark("b", paper))) == ([], [(0, 2)])


def test_blanks_earn_what_zeros_do_when_a_whole_row_is_cut_off(algorithm):
    with_zeros = profile_trellis(algorithm, {("I0", 1): 0}, "0")
    with_blanks = profile_trellis(algorithm, {("I0", 1): 0}, "")
    assert [lost(verdict) for verdict in with_blanks] == [lost(verdict) for verdict in with_zeros]


def test_zeros_are_counted_over_both_halves():
    exercise = dealt(ONE_SILENT_STATE, *halves("forward"))
    # The silent row alone has as many numbers as it should, but the whole trellis has fewer.
    paper = typed(a=[[0.3, 0], [0.126, 0.024], [0, 0.0595]], b=[[0.5, 0.12, 0.0504, 0]])
    assert exercise.mark("b", paper).cells[0, 3].outcome == "wrong"


def test_the_feedback_does_not_count_the_zeros_that_may_be_left_empty():
    exercise = dealt(ONE_SILENT_STATE, "ask = 'forward'")
    for zero, sentence in [("", "1 box that needs an answer is"), ("0", "1 of the 6 boxes is")]:
        paper = typed(a=[[0.3, zero], [0.126, 0.024], [0.0227, ""]])
        assert f"{sentence} empty." in feedback(exercise.mark("a", paper))
