"""The emitting and the silent rows are one trellis, in which one slip costs one box."""

import math
import random

import pytest

from tests.homework.test_problems import dealt, typed

MOVES = {
    "B": {"M1": 0.7, "I0": 0.1, "D1": 0.2},
    "I0": {"I0": 0.2, "M1": 0.6, "D1": 0.2},
    "M1": {"M2": 0.7, "I1": 0.1, "D2": 0.2},
    "I1": {"I1": 0.3, "M2": 0.5, "D2": 0.2},
    "D1": {"M2": 0.5, "I1": 0.1, "D2": 0.4},
    "M2": {"E": 0.9, "I2": 0.1},
    "D2": {"E": 0.8, "I2": 0.2},
    "I2": {"I2": 0.3, "E": 0.7},
}
EVEN = [0.25] * 4
EMITS = {"I0": EVEN, "M1": [0.7, 0.1, 0.1, 0.1], "I1": EVEN, "M2": [0.1, 0.7, 0.1, 0.1], "I2": EVEN}
DELETES = ["D1", "D2"]
STATES = ["B", "I0", "M1", "I1", "D1", "M2", "D2", "I2", "E"]


def profile(observations="AC", states=STATES):
    rows = [[MOVES.get(i, {}).get(j, 0) for j in states] for i in states]
    return f"""
    observations = "{observations}"
    [problem.model]
    states = {states}
    silent = ["B", "D1", "D2", "E"]
    symbols = "ACGT"
    transition = {rows}
    emission = {list(EMITS.values())}
    """


class Student:
    """Works the trellis as the book does, and carries on from each slip {(state, seen): number}."""

    def __init__(self, algorithm, slips, observations="AC"):
        self.combine = max if algorithm == "viterbi" else sum
        self.N = len(observations)
        self.cells = {("B", 0): 1}
        for seen in range(self.N + 1):
            for state in [*EMITS, *DELETES] if seen else DELETES:
                number = self.combine(self.terms(state, seen).values())
                if state in EMITS:
                    number *= EMITS[state]["ACGT".index(observations[seen - 1])]
                self.cells[state, seen] = slips.get((state, seen), float(f"{number:.3g}"))
        times = range(1, self.N + 1)
        self.emitting = [[self.cells[j, seen] for j in EMITS] for seen in times]
        self.silent = [[self.cells[s, seen] for seen in (0, *times)] for s in DELETES]
        self.total = self.combine(self.terms("E", self.N).values())

    def terms(self, state, seen):
        before = seen - 1 if state in EMITS else seen
        return {i: self.cells.get((i, before), 0) * row.get(state, 0) for i, row in MOVES.items()}

    def pointer(self, state, seen, skipping=False):
        terms = self.terms(state, seen)
        best = max(terms, key=terms.get)
        if skipping and best in DELETES:
            return self.pointer(best, seen - 1 if state in EMITS else seen, skipping)
        return best

    def pointers(self, skipping):
        return [[self.pointer(j, seen, skipping) for j in EMITS] for seen in range(2, self.N + 1)]

    def path(self):
        path = [self.pointer("E", self.N, skipping=True)]
        for seen in range(self.N, 1, -1):
            path.insert(0, self.pointer(path[0], seen, skipping=True))
        return [[state] for state in path]


def halves(algorithm, extra=""):
    return [f"ask = '{algorithm}'\n{extra}", f"ask = 'silent-cells'\nof = '{algorithm}'\n{extra}"]


def total_of(algorithm):
    return "ask = 'best-probability'" if algorithm == "viterbi" else "ask = 'likelihood'"


def lost(exercise, paper):
    """The part and place of each box that earns nothing. No part may need a person."""
    found = []
    for part in exercise.parts:
        verdict = exercise.mark(part, paper)
        assert not verdict.needs_person, (part, verdict.remarks)
        found += [(part, place) for place, cell in verdict.cells.items() if not cell.earns]
    return found


@pytest.mark.parametrize("algorithm", ["forward", "viterbi"])
@pytest.mark.parametrize(("silent_first", "observations"), [(False, "AC"), (True, "CAG")])
def test_a_slip_in_any_cell_costs_that_box_alone(algorithm, silent_first, observations):
    asks = halves(algorithm)
    emitting, silent = "ab"
    if silent_first:
        asks.reverse()
        silent, emitting = "ab"
    exercise = dealt(profile(observations), *asks, total_of(algorithm))
    right = Student(algorithm, {}, observations)
    for (state, seen), true in list(right.cells.items())[1:]:
        if state in DELETES:
            slip = (silent, (DELETES.index(state), seen))
        else:
            slip = (emitting, (seen - 1, list(EMITS).index(state)))
        for factor in (10, 0.1):
            student = Student(algorithm, {(state, seen): true * factor}, observations)
            rows = {emitting: student.emitting, silent: student.silent}
            assert lost(exercise, typed(**rows, c=[[student.total]])) == [slip], factor


@pytest.mark.parametrize("skipping", [False, True])
@pytest.mark.parametrize(
    "slip", [{("D2", 1): 0.98}, {("D1", 0): 0.02}, {("D1", 1): 0.5}, {("D2", 2): 0.5}]
)
def test_the_pointers_and_the_path_follow_from_a_silent_cell(slip, skipping):
    exercise = dealt(profile(), *halves("viterbi"), "ask = 'pointers'", "ask = 'best-path'")
    student = Student("viterbi", slip)
    rows = {"a": student.emitting, "b": student.silent, "c": student.pointers(skipping)}
    assert [part for part, _ in lost(exercise, typed(**rows, d=student.path()))] == ["b"]
    assert exercise.mark("d", typed(**rows, d=[["I1"], ["I2"]])).credit == 0


def test_a_slip_carries_in_logarithms():
    exercise = dealt(profile(), *halves("viterbi", "base = 2"))
    student = Student("viterbi", {("D1", 0): 0.02})
    a, b = (
        [[f"{math.log2(x):.2f}" for x in row] for row in table]
        for table in (student.emitting, student.silent)
    )
    assert lost(exercise, typed(a=a, b=b)) == [("b", (0, 0))]


def test_a_slip_carries_through_emitting_cells_that_are_not_asked_for():
    exercise = dealt(profile(), halves("forward")[1], "ask = 'likelihood'")
    student = Student("forward", {("D1", 0): 0.02})
    assert lost(exercise, typed(a=student.silent, b=[[student.total]])) == [("a", (0, 0))]


def test_a_slip_carries_through_a_blank_cell_in_any_order_of_the_states():
    states = ["B", "I0", "M1", "I1", "D2", "M2", "D1", "I2", "E"]
    exercise = dealt(profile(states=states), *halves("forward"))
    student = Student("forward", {("D1", 0): 0.02})
    d1, d2 = student.silent
    paper = typed(a=student.emitting, b=[["", *d2[1:]], d1])
    assert lost(exercise, paper) == [("b", (0, 0)), ("b", (1, 0))]


def test_a_miscopied_silent_cell_need_not_be_used():
    exercise = dealt(profile(), *halves("forward"), "ask = 'likelihood'")
    student = Student("forward", {("M1", 1): 0.049})
    student.silent[0][0] = 0.02
    paper = typed(a=student.emitting, b=student.silent, c=[[student.total]])
    assert lost(exercise, paper) == [("a", (0, 1)), ("b", (0, 0))]


def test_a_second_slip_costs_a_second_box():
    exercise = dealt(profile(), *halves("viterbi"))
    student = Student("viterbi", {("D2", 1): 0.98, ("I2", 2): 0.06})
    paper = typed(a=student.emitting, b=student.silent)
    assert lost(exercise, paper) == [("a", (1, 4)), ("b", (1, 1))]


def test_the_silent_cells_of_another_trellis_carry_nothing():
    exercise = dealt(profile(), "ask = 'forward'", halves("viterbi")[1])
    slip = {("D1", 0): 0.02}
    paper = typed(a=Student("forward", slip).emitting, b=Student("viterbi", slip).silent)
    assert len(exercise.mark("a", paper).wrong) == 3


@pytest.mark.parametrize("algorithm", ["forward", "viterbi"])
@pytest.mark.parametrize("invented", [DELETES, ["D1"], list(EMITS), [*EMITS, *DELETES]])
def test_nothing_follows_from_invented_rows(algorithm, invented):
    exercise = dealt(profile(), *halves(algorithm), total_of(algorithm))
    rng = random.Random(1)
    for _ in range(5):
        slips = {(j, seen): round(rng.uniform(0.6, 0.9), 3) for j in invented for seen in range(3)}
        student = Student(algorithm, slips)
        paper = typed(a=student.emitting, b=student.silent, c=[[student.total]])
        assert [exercise.mark(part, paper).carried for part in "abc"] == [0, 0, 0]


@pytest.mark.parametrize("number", [0, 0.5, 1])
def test_one_number_throughout_earns_nothing(number):
    exercise = dealt(profile(), *halves("viterbi"), total_of("viterbi"))
    paper = typed(a=[[number] * 5] * 2, b=[[number] * 3] * 2, c=[[number]])
    assert [exercise.mark(part, paper).credit for part in "abc"] == [0, 0, 0]


def test_random_numbers_in_both_halves_need_no_person():
    exercise = dealt(profile(), *halves("forward"))
    rng = random.Random(0)
    a = [[f"{rng.random():.3f}" for _ in range(5)] for _ in range(2)]
    b = [[f"{rng.random():.3f}" for _ in range(3)] for _ in range(2)]
    assert len(lost(exercise, typed(a=a, b=b))) == 16


def test_a_silent_cell_does_not_follow_from_itself():
    setting = """
    observations = "xx"
    [problem.model]
    states = ["P", "D"]
    silent = "D"
    symbols = "xy"
    initial = [0.5, 0.5]
    transition = [[0.6, 0.4], [0.05, 0.95]]
    emission = [[0.3, 0.7]]
    """
    exercise = dealt(setting, *halves("forward"))
    assert lost(exercise, typed(a=[[0.3], [0.09]], b=[[10, 2.4, 0.72]])) == []
    assert lost(exercise, typed(a=[[0.3], [0.09]], b=[[10, 2.4, 0.8]])) == [("b", (0, 2))]
    assert lost(exercise, typed(a=[[0.3], [0.414]], b=[[10, 24, 3.31]])) == [("b", (0, 1))]


def test_the_sheet_offers_silent_states_as_pointers():
    form = dealt(profile(), "ask = 'pointers'").sheet.forms["a"]
    assert form.choices == (*EMITS, *DELETES)
    assert "silent states" in form.prompt
