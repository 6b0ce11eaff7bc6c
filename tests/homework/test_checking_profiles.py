"""The ways in which the pointers, paths and tables of a profile may be written."""

import pytest

import hmmteach as ht
from hmmteach.errors import InputError
from hmmteach.homework import MISTAKES, check_path, check_table, check_update
from tests.homework.test_problems import dealt, typed
from tests.homework.test_silent_follow_through import STATES, Student, profile

UPDATE = dealt(profile(), "ask = 'update'\ntable = 'transition'")
PROFILE = UPDATE.case.model
TWO_DELETES = ht.HMM(
    transition={
        "B": {"M1": 1},
        "M1": {"Da": 0.3, "Db": 0.3, "M3": 0.4},
        "Da": {"M2": 1},
        "Db": {"M2": 0.9, "E": 0.1},
        "M2": {"E": 0.5, "M1": 0.5},
        "M3": {"E": 0.5, "M1": 0.5},
    },
    emission={"M1": {"A": 0.8, "C": 0.2}, "M2": {"A": 0.4, "C": 0.6}, "M3": {"A": 0.4, "C": 0.6}},
    silent=["B", "Da", "Db", "E"],
)


@pytest.mark.parametrize(
    ("pointer", "outcome"),
    [("D2", "right"), ("M1", "right"), ("D1", "wrong"), ("M2", "wrong"), ("E", "unreadable")],
)
def test_a_pointer_names_the_silent_state_or_the_emitting_one_before_it(pointer, outcome):
    verdict = check_table(PROFILE, "AC", "pointers", [["I0", "I0", "M1", "M1", pointer]])
    assert [cell.outcome for cell in verdict.cells.values()] == ["right"] * 4 + [outcome]


@pytest.mark.parametrize(("pointer", "correct"), [("Da", True), ("M1", True), ("Db", False)])
def test_a_silent_pointer_must_be_on_the_best_route(pointer, correct):
    by_state = {"M1": "", "M2": pointer, "M3": "M1"}
    row = [by_state[state] for state in TWO_DELETES.states]
    assert check_table(TWO_DELETES, "AC", "pointers", [row]).correct == correct


@pytest.mark.parametrize(
    "written",
    [
        "B -> D1 -> {} -> E",
        "B→D1→{}→E",
        "(B, D1, {}, E)",
        "['D1', '{}']",
        "D1->{}",
        "B --> D1-->{}",
        "D1 {}.",
        "(D1, {}). ",
    ],
)
def test_a_path_may_have_arrows_or_brackets(written):
    assert check_path(PROFILE, "C", written.format("M2")).correct
    assert not check_path(PROFILE, "C", written.format("I1")).correct


@pytest.mark.parametrize(
    "states", [["a->b", "c"], ["f(x)", "5'"], ["-", ">"], ["a→", "b"], ["a", "b."], ["a-->b", "c"]]
)
def test_a_mark_that_a_label_holds_is_kept(states):
    model = ht.HMM([1, 0], [[0, 1], [1, 0]], [[1], [1]], states=states, symbols="x")
    assert check_path(model, "xx", " ".join(states)).correct
    if states == ["-", ">"]:
        assert check_path(model, "xx", "->").correct


def test_a_label_may_end_with_a_minus_before_an_arrow():
    model = ht.HMM([1, 0], [[0, 1], [1, 0]], [[1], [1]], states=["A-", "A+"], symbols="x")
    assert check_path(model, "xx", "A-->A+").correct


def test_a_pasted_path_may_have_arrows_and_silent_states():
    exercise = dealt("data = true\n" + profile(), "ask = 'best-path'")
    for path in ("M1 -> M2", "B→M1→M2→E", "['M1', 'M2']", "M1,M2", "M1 --> M2."):
        assert exercise.mark("a", typed(a=[[path]])).correct
    assert exercise.mark("a", typed(a=[["B → I0 → D1 → M2 → E"]])).wrong
    for path in ("B → M1 → E", "B → E", "->"):
        assert exercise.mark("a", typed(a=[[path]])).unreadable


def test_an_author_may_write_a_path_with_arrows():
    ask = "ask = 'path-probability'"
    exercise = dealt("path = 'B → D1 → M2 → E'\n" + profile("C"), ask, f"{ask}\npath = 'D1->M2'")
    assert exercise.answer("a") == exercise.answer("b") == [["0.063"]]


def test_an_error_about_the_shape_names_the_states_in_order():
    with pytest.raises(InputError, match=r"2 × 5 .*I0, M1, I1, M2, I2"):
        check_table(PROFILE, "AC", "forward", [[1, 2]])
    with pytest.raises(InputError, match=r"2 × 3 .*D1, D2.*after 0, after 1, after 2"):
        check_table(PROFILE, "AC", "silent-cells", [[1, 2]])
    for table in ("transition", "initial"):
        with pytest.raises(InputError, match=", ".join(STATES)):
            check_update(PROFILE, "AC", table, [[1, 2], [3]])


def test_an_end_state_may_lead_to_itself_or_have_no_row():
    *rows, zeros = UPDATE.answer("a")
    to_itself = [0] * 8 + [1]
    for last in ([zeros], [to_itself], []):
        assert check_update(PROFILE, "AC", "transition", rows + last).credit == 1
    assert UPDATE.mark("a", typed(a=[*rows, to_itself])).credit == 1
    for wrong in (to_itself[::-1], [0] * 8 + [0.5], [1] * 9):
        assert not check_update(PROFILE, "AC", "transition", [*rows, wrong]).correct


def test_the_silent_cells_can_be_checked():
    forward = Student("forward", {}).silent
    assert check_table(PROFILE, "AC", "silent-cells", forward).correct
    assert not check_table(PROFILE, "AC", "silent-cells", forward, of="viterbi").correct
    slipped = Student("viterbi", {("D1", 0): 0.02}).silent
    assert check_table(PROFILE, "AC", "silent-cells", slipped, of="viterbi").wrong == [(0, 0)]
    with pytest.raises(InputError, match="'forward' or 'viterbi'"):
        check_table(PROFILE, "AC", "silent-cells", forward, of="backward")
    with pytest.raises(InputError, match="Only 'silent-cells'"):
        check_table(PROFILE, "AC", "forward", forward, of="viterbi")
    with pytest.raises(InputError, match="no silent states"):
        check_table(ht.examples.casino, "66", "silent-cells", forward)


def test_adding_the_routes_in_viterbi_is_named():
    second = {"M1": 0, "M2": 0.274, "M3": 0.192}
    rows = [[0.8, 0, 0], [second[state] for state in TWO_DELETES.states]]
    assert check_table(TWO_DELETES, "AC", "viterbi", rows).suspects == ("summed-silent-routes",)
    assert not MISTAKES["summed-silent-routes"].usual_in  # so it does not affect what a seed deals
