"""Junk earns nothing, and honest work earns everything."""

import random

import pytest

import hmmteach as ht
from hmmteach.homework import check_table, check_value
from hmmteach.homework.problems.dealer import Dealer
from tests.benchmarks import fairness
from tests.homework.students import Habits, honest, junk
from tests.homework.test_problems import CLINIC, PROBLEMS, dealt, typed

SAMPLE = [problem for name, problem in PROBLEMS.items() if name.startswith("sample")]


@pytest.mark.parametrize("problem", fairness.problems(), ids=lambda problem: problem.id)
def test_honest_students_lose_nothing_and_junk_carries_nothing(problem):
    lost, tally = fairness.measure(problem, students=20, variants=3)
    assert not lost
    assert tally["constant", "carried"] == tally["random", "carried"] == 0


@pytest.mark.parametrize("question", fairness.QUESTIONS)
@pytest.mark.parametrize(("length", "refused"), [(4, 6), (12, 12), (40, 20)])
def test_both_sides_of_the_tolerance(question, length, refused):
    sides = fairness.both_sides(question, length, students=6, variants=3)
    assert not sides.lost
    assert sides.widest < refused


@pytest.mark.parametrize("question", [q for q in fairness.QUESTIONS if "base" in q or "log" in q])
def test_nobody_loses_by_the_three_figures_that_an_old_sheet_asked_for(question):
    lost = fairness.both_sides(question, 40, students=15, variants=3, sheet_format=1).lost
    # Three figures of a long logarithm are too few to be sure by, so a few go to a person.
    assert all(loss.is_referred for loss in lost)
    assert len(lost) <= 3  # of 15


@pytest.mark.parametrize("number", ["1", "9", "-1"])
def test_a_constant_paper_earns_nothing(number):
    weather, dna = (Dealer(problem).deal("a") for problem in SAMPLE[:2])
    paper = junk(weather, number.strip, min) | typed(b=[[2]], d=[[0.5, 0.5]])
    assert [weather.mark(part, paper).credit for part in "abcd"] == [0] * 4
    for pick in (min, max):
        assert dna.mark("b", junk(dna, number.strip, pick)).carried == 0


def test_a_classmates_answers_carry_little():
    rng, carried, marks = random.Random(0), 0, 0
    for problem in SAMPLE[:3]:
        dealer = Dealer(problem)
        for k in range(30):
            exercise, paper = dealer.deal(f"{k}"), honest(dealer.deal(f"{k + 1}"), Habits(rng))
            carried += sum(
                q.marks * exercise.mark(p, paper).carried for p, q in exercise.parts.items()
            )
            marks += sum(question.marks for question in problem.question)
    assert carried / marks < 0.05


def test_rounding_after_each_operation():
    model = ht.HMM([0.5, 0.5], [[0.8, 0.2], [0.9, 0.1]], [[0.6, 0.4], [0.9, 0.1]], symbols="ab")
    rows = [[0.3, 0.45], [0.243, 0.054], [0.116, 0.0437]]
    assert check_table(model, "aaa", "viterbi", rows).correct
    rows[2][0] = 0.112
    assert check_table(model, "aaa", "viterbi", rows).first_wrong == (2, 0)


def test_the_last_probability_may_be_one_minus_the_rest():
    model = ht.HMM([0.8, 0.2], [[0.5, 0.5]] * 2, [[0.7, 0.3], [0.1, 0.9]])  # γ = 0.9655, 0.03448
    assert check_table(model, [0], "posterior", ["0.966", "1-0.966"]).correct
    assert check_table(model, [0], "posterior", ["0.966", "0.031"]).credit == 0.5
    assert check_table(model, [0], "posterior", ["0.9", "1-0.9"]).credit == 0


def test_a_slip_in_the_likelihood_costs_only_the_likelihood():
    asks = ("forward", "backward", "likelihood", "posterior", "log-likelihood")
    exercise = dealt(CLINIC, *(f'ask = "{ask}"' for ask in asks))
    alpha = [[0.3, 0.04], [0.0904, 0.0342], [0.0077, 0.0286]]
    beta = [[0.106, 0.112], [0.25, 0.4], [1, 1]]
    gamma = [[alpha[n][j] * beta[n][j] / 0.05 for j in (0, 1)] for n in range(3)]
    paper = typed(a=alpha, b=beta, c=[[0.05]], d=gamma, e=[["ln 0.05"]])
    assert [exercise.mark(part, paper).credit for part in "abcde"] == [1, 1, 0, 1, 1]
    assert exercise.mark("e", typed(c=[[1]], e=[[0]])).credit == 0


def test_a_slip_in_the_filter_costs_one_column():
    rows = [[0.882, 0.118], [0.5, 0.5], [0.055 / 0.325, 0.27 / 0.325]]
    verdict = check_table(ht.examples.clinic, "normal cold dizzy", "filtered", rows)
    assert [cell.outcome for cell in verdict.cells.values()][1::2] == ["right", "wrong", "carried"]


def test_later_parts_carry_on_from_the_posterior():
    asks = ('ask = "posterior"', 'ask = "update"\ntable = "emission"', 'ask = "best-states"')
    exercise = dealt(CLINIC, *asks)
    gamma = [[0.877, 0.123], [0.323, 0.677], [0.212, 0.788]]  # the second should be 0.623
    b = [[row[j] / sum(r[j] for r in gamma) for row in gamma] for j in (0, 1)]
    paper = typed(a=gamma, b=b, c=[["healthy"], ["fever"], ["fever"]])
    assert [exercise.mark(part, paper).credit for part in "abc"] == [5 / 6, 1, 1]


@pytest.mark.parametrize(
    ("answer", "correct"),
    [("1048576", True), ("4^10", True), ("1.05e6", True), ("1045000", False), ("1048575", False)],
)
def test_a_count_is_exact_or_rightly_rounded(answer, correct):
    exercise = dealt("", 'ask = "formula"\ntext = "?"\nequals = "4^10"')
    assert exercise.answer("a") == [["1048576"]]
    assert exercise.mark("a", {"a:0,0": answer}).correct is correct
    assert check_value("4^10", answer).correct is correct


def test_following_only_ones_own_row_is_named():
    verdict = check_table(
        ht.examples.clinic, "normal dizzy", "forward", [[0.3, 0.04], [0.021, 0.0144]]
    )
    assert verdict.suspects == ("own-row-only",)


def test_an_early_maximum_is_named():
    model = ht.HMM([0.6, 0.4], [[0.9, 0.1], [0.2, 0.8]], [[0.5, 0.5], [0.7, 0.3]])
    rows = [[0.3, 0.28], [0.3 * 0.9 * 0.5, 0.3 * 0.1 * 0.3]]
    assert check_table(model, [0, 1], "viterbi", rows).suspects == ("early-maximum",)
