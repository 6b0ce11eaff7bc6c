"""A slip in any cell of a trellis with silent states is not charged again in Baum-Welch."""

import random
from collections import Counter

import numpy as np
import pytest

from hmmteach import HMM
from hmmteach.homework.checking.move_by_move import MoveByMove
from hmmteach.homework.checking.working import Working
from tests.homework.test_problems import dealt, typed
from tests.homework.test_silent_follow_through import (
    DELETES,
    EMITS,
    MOVES,
    STATES,
    Student,
    halves,
    lost,
    profile,
)

LIKELIHOOD = "ask = 'likelihood'"
NEW_A = "ask = 'update'\ntable = 'transition'"
NEW_B = "ask = 'update'\ntable = 'emission'"


class Durbin(Student):
    """Goes on to the backward table and the expected counts, by the formulae of Durbin's book."""

    def __init__(self, slips, observations, backward_slips=None):
        super().__init__("forward", slips, observations)
        self.x = observations
        self.b = {("E", self.N): 1}
        for i in range(self.N, -1, -1):
            for k in [*reversed(DELETES), *EMITS]:
                number = sum(a * self.after(to, i) for to, a in MOVES[k].items())
                self.b[k, i] = (backward_slips or {}).get((k, i), float(f"{number:.3g}"))
        self.backward = [[self.b[k, i] for k in EMITS] for i in range(1, self.N + 1)]

    def after(self, state, i):
        if state not in EMITS:
            return self.b.get((state, i), 0)
        if i == self.N:
            return 0
        return EMITS[state]["ACGT".index(self.x[i])] * self.b[state, i + 1]

    def counts(self):
        """The expected count of each (state, next state) and of each (state, symbol)."""
        counts = Counter()
        for (k, i), f in self.cells.items():
            for to, a in MOVES[k].items():
                counts[k, to] += f * a * self.after(to, i) / self.total
            if k in EMITS:
                counts[k, self.x[i - 1]] += f * self.b[k, i] / self.total
        return counts


def updated(students, rows, columns):
    counts = sum((student.counts() for student in students), Counter())
    table = []
    for k in rows:
        total = sum(counts[k, column] for column in columns) or 1
        table.append([f"{counts[k, column] / total:.3g}" for column in columns])
    return table


def updates(*students):
    return [updated(students, STATES, STATES), updated(students, EMITS, "ACGT")]


def paper_of(exercise, *tables):
    return typed(**dict(zip(exercise.parts, tables, strict=True)))


def each_slip(observations):
    """A slip in each forward cell, both too large and too small."""
    for cell, true in list(Durbin({}, observations).cells.items())[1:]:
        for factor in (3, 0.2):
            yield {cell: true * factor}


def parts_that_lose(exercise, paper):
    return [part for part, _ in lost(exercise, paper)]


def half_with(slip):
    [(state, _)] = slip
    return "b" if state in DELETES else "a"


@pytest.mark.parametrize("asks_for_L", [False, True])
def test_a_slip_in_any_forward_cell_carries_into_the_update(asks_for_L):
    asks = [LIKELIHOOD] if asks_for_L else []
    exercise = dealt(profile("CAG"), *halves("forward"), *asks, NEW_A, NEW_B)
    for slip in each_slip("CAG"):
        student = Durbin(slip, "CAG")
        L = [[[student.total]]] if asks_for_L else []
        paper = paper_of(exercise, student.emitting, student.silent, *L, *updates(student))
        assert parts_that_lose(exercise, paper) == [half_with(slip)], slip


@pytest.mark.parametrize("asks_for_L", [False, True])
def test_a_slip_carries_into_an_update_from_two_sequences(asks_for_L):
    setting = profile().replace('observations = "AC"', 'sequences = ["AC", "CAG"]')
    trellises = [*halves("forward", "sequence = 2"), *halves("forward", "sequence = 1")]
    asks = [LIKELIHOOD] if asks_for_L else []
    exercise = dealt(setting, *trellises, *asks, NEW_A, NEW_B)
    first = Durbin({}, "AC")
    for slip in each_slip("CAG"):
        second = Durbin(slip, "CAG")
        tables = [second.emitting, second.silent, first.emitting, first.silent]
        if asks_for_L:
            tables.append([[first.total], [second.total]])
        paper = paper_of(exercise, *tables, *updates(first, second))
        assert parts_that_lose(exercise, paper) == [half_with(slip)], slip


def test_a_slip_in_any_backward_cell_carries_into_the_update():
    exercise = dealt(profile("CAG"), "ask = 'backward'", NEW_A, NEW_B)
    for (state, i), true in Durbin({}, "CAG").b.items():
        if state in EMITS and i > 0 and true > 0:
            student = Durbin({}, "CAG", {(state, i): true / 5})
            paper = paper_of(exercise, student.backward, *updates(student))
            assert parts_that_lose(exercise, paper) == ["a"], (state, i)


@pytest.mark.parametrize("half", [0, 1])
def test_a_slip_carries_where_only_its_half_of_the_trellis_is_asked_for(half):
    exercise = dealt(profile("CAG"), halves("forward")[half], NEW_A, NEW_B)
    for slip in each_slip("CAG"):
        if half_with(slip) == "ab"[half]:
            student = Durbin(slip, "CAG")
            paper = paper_of(exercise, [student.emitting, student.silent][half], *updates(student))
            assert {"b", "c"}.isdisjoint(parts_that_lose(exercise, paper)), slip


def test_a_slip_carries_in_a_model_whose_only_silent_states_are_its_begin_and_end():
    setting = """
    observations = "xx"
    [problem.model]
    states = ["B", "P", "Q", "E"]
    silent = ["B", "E"]
    symbols = "xy"
    transition = [[0, 0.5, 0.5, 0], [0, 0.5, 0.3, 0.2], [0, 0.1, 0.4, 0.5], [0, 0, 0, 0]]
    emission = [[0.8, 0.2], [0.4, 0.6]]
    """
    exercise = dealt(setting, "ask = 'forward'", NEW_A)
    alpha = [[0.04, 0.2], [0.032, 0.0368]]  # its first cell should be 0.4
    new = [[0, 0.745, 0.255, 0], [0, 0.267, 0.2, 0.533], [0, 0.0851, 0.426, 0.489], [0] * 4]
    assert lost(exercise, typed(a=alpha, b=new)) == [("a", (0, 0))]


@pytest.mark.parametrize("invented", [DELETES, list(EMITS), [*EMITS, *DELETES]])
def test_no_update_follows_from_invented_rows(invented):
    exercise = dealt(profile("CAG"), *halves("forward"), NEW_A, NEW_B)
    rng = random.Random(1)
    for _ in range(5):
        slips = {(j, i): round(rng.uniform(0.6, 0.9), 3) for j in invented for i in range(4)}
        student = Durbin(slips, "CAG")
        paper = paper_of(exercise, student.emitting, student.silent, *updates(student))
        assert [exercise.mark(part, paper).carried for part in "cd"] == [0, 0]


def test_no_update_follows_from_silent_rows_of_zeros():
    exercise = dealt(profile("CAG"), *halves("forward"), NEW_A, NEW_B)
    student = Durbin({}, "CAG")
    student.cells |= {(s, i): 0 for s in DELETES for i in range(4)}
    student.silent = [[0] * 4] * 2
    paper = paper_of(exercise, student.emitting, student.silent, *updates(student))
    assert [exercise.mark(part, paper).carried for part in "cd"] == [0, 0]


def test_a_zero_in_the_update_earns_nothing_by_following_from_a_silent_zero():
    exercise = dealt(profile("CAG"), *halves("forward"), NEW_A)
    student = Durbin({("D2", 3): 0}, "CAG")
    paper = paper_of(exercise, student.emitting, student.silent, updates(student)[0])
    assert not exercise.mark("c", paper).cells[STATES.index("D2"), STATES.index("E")].earns


def test_a_second_slip_in_the_update_costs_its_box():
    exercise = dealt(profile("CAG"), *halves("forward"), NEW_A)
    student = Durbin({("D2", 3): 0.002}, "CAG")
    new, _ = updates(student)
    new[0][1] = "0.9"
    verdict = exercise.mark("c", paper_of(exercise, student.emitting, student.silent, new))
    assert list(verdict.wrong) == [(0, 1)]
    assert verdict.carried


@pytest.mark.parametrize("end", [None, [0.2] * 4])
@pytest.mark.parametrize("observations", ["x", "xyy"])
def test_both_ways_of_counting_agree_on_right_numbers_with_silent_loops(end, observations):
    rng = np.random.default_rng(0)
    model = HMM(
        states=["P", "D", "Q", "F"],
        silent=["D", "F"],
        symbols="xy",
        initial=[0.1, 0.2, 0.3, 0.4],
        transition=rng.dirichlet([2] * 4, 4) * (0.8 if end else 1),
        emission=[[0.3, 0.7], [0.6, 0.4]],
        end=end,
    )
    work = Working.of(model, observations)
    for table in model.parameters:
        by_moves = work.making(MoveByMove).estimate(table, {0: None}, 0)
        assert np.allclose(by_moves.astype(float), work.estimate(table, {0: None}, 0).astype(float))
