"""What a key and a worked solution say, in every notation."""

import re

import pytest

from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.notation import BOOKS, get_notation, using
from hmmteach.views.homework import grids
from hmmteach.views.homework.feedback import explanation
from hmmteach.views.homework.solutions import formulas, key, solution
from hmmteach.views.html.rendering import html_of
from tests.homework.simulated import boxes
from tests.homework.test_books import posed
from tests.homework.test_problems import PROBLEMS

RAW = re.compile(r"[\\$^_]|&lt;")
CLINIC = 'model = "clinic"\nobservations = "normal cold dizzy"'
LEFT_TO_RIGHT = """observations = "{}"
[problem.model]
states = ["first", "<b>"]
symbols = "ab"
initial = [1, 0]
transition = [[0.5, 0.5], [0, 1]]
emission = [[1, 0], [0, 1]]"""


def outside_formulas(page):
    return re.sub(r"(?s)<math.*?</math>|<[^>]*>", "", str(page))


def lines(exercise):
    return exercise.working("a")[1].splitlines()


@pytest.fixture(scope="module")
def shipped():
    return [Dealer(problem).deal("") for problem in PROBLEMS.values()]


@pytest.mark.parametrize("book", BOOKS)
def test_no_tex_is_left_in_the_working(book, shipped):
    for dealt in shipped:
        exercise = Exercise(dealt.problem, dealt.variant)
        exercise.notation = get_notation(book)
        for part in exercise.parts:
            formula, arithmetic = exercise.working(part)
            shown = html_of(formulas(formula)) + html_of(grids.lines(arithmetic))
            assert not RAW.search(outside_formulas(shown)), (exercise.problem.id, part)
    with using(book):
        for name in MISTAKES:
            assert not RAW.search(outside_formulas(html_of(explanation((name,))))), name


def test_indices_and_powers_are_typeset():
    scaled = posed("rabiner", CLINIC, "ask = 'scale-factors'")
    assert lines(scaled)[0] == "<i>c</i><sub>1</sub><sup>−1</sup> = 0.3 + 0.04 = 0.34"
    viterbi = posed("russell-norvig", CLINIC, "ask = 'viterbi'")
    assert lines(viterbi)[2].startswith("<i>m</i><sub>1:2</sub>(healthy) = max")
    in_bits = posed("durbin", CLINIC, "ask = 'forward'\nbase = 2")
    assert "[ 2<sup>−1.737 − 0.5146</sup> + 2<sup>−4.644 − 1.322</sup> ]" in lines(in_bits)[2]


@pytest.mark.parametrize(
    ("base", "working"),
    [("", "= 1 · 0.5 · 1 = 0.5"), ("base = 2", "= 0 − 1 + 0 = −1")],
)
def test_terms_from_cells_of_zero_are_left_out(base, working):
    exercise = posed("koski", LEFT_TO_RIGHT.format("ab"), f"ask = 'forward'\n{base}")
    first, *_, last = lines(exercise)
    assert "left out" in first
    assert last.endswith(working)
    assert "(&lt;b&gt;)" in html_of(solution(exercise, "a"))
    assert "left out" not in html_of(
        solution(posed("koski", CLINIC, f"ask = 'forward'\n{base}"), "a")
    )


def test_a_paths_logarithm_is_worked_as_a_sum():
    setting = LEFT_TO_RIGHT.format("ab")
    exercise = posed("koski", setting, "ask='path-probability'\npath=['first', '<b>']\nbase=2")
    formula, arithmetic = exercise.working("a")
    assert formula.startswith(r"\log_{2} P(x, o) = \log_{2} \pi_{x_0} + ")
    assert arithmetic == "(0 + 0) + (−1 + 0) = −1"


def test_a_score_shows_both_of_its_probabilities():
    exercise = posed("koski", LEFT_TO_RIGHT.format("aab"), "ask = 'log-odds'")
    assert lines(exercise) == ["log<sub>2</sub> (0.25 / 0.125) = 1"]


def test_a_pointer_that_no_path_reaches_is_a_dash():
    exercise = posed("koski", LEFT_TO_RIGHT.format("aab"), "ask = 'pointers'")
    assert exercise.answer("a") == [["first", ""], ["", "first"]]
    assert exercise.mark("a", boxes(exercise)).correct
    page = html_of(key(exercise, "a"))
    assert page.count(">–<") == 2
    assert "A dash marks" in page
    assert "dash" not in html_of(key(posed("koski", CLINIC, "ask = 'pointers'"), "a"))


def test_pointers_that_no_path_reaches_at_all_still_have_an_answer():
    exercise = posed("koski", LEFT_TO_RIGHT.format("ba"), "ask = 'pointers'")
    assert exercise.mark("a", boxes(exercise)).correct


def test_a_stationary_start_is_shown_in_fractions():
    setting = """observations = [13, 26]
    [problem.model]
    states = ["quiet", "active"]
    initial = "stationary"
    transition = [[0.9, 0.1], [0.2, 0.8]]
    emission = {family = "poisson", rates = [15, 26]}"""
    exercise = posed("koski", setting, "ask = 'forward'")
    assert exercise.sheet.model["initial"] == ["2/3", "1/3"]
    assert "(active) = 1/3 · " in lines(exercise)[1]
