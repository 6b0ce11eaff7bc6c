"""One narrow interval around the true value, and the words that state it."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.homework import check_function, check_table
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.problemset import parse_problems
from hmmteach.notation import formula as general_formula
from hmmteach.notation import using
from hmmteach.views.homework.feedback import feedback
from hmmteach.views.homework.solutions import key
from hmmteach.views.html.rendering import html_of
from tests import strategies
from tests.homework import by_hand
from tests.homework.test_functions import scaled
from tests.homework.test_problems import CLINIC, dealt, typed
from tests.homework.test_questions import UMBRELLA, formula, marked

A, B = [[0.303, 0.697], [0.831, 0.169]], [[0.533, 0.065, 0.402], [0.342, 0.334, 0.324]]
SPLICE = f"""model = "splice_site"
observations = "CTTCATGTGAAAGCAGACGTAAGTCA"
path = {[ht.examples.splice_site.states[j] for j in [0] * 18 + [1] + [2] * 7]}"""


def passing(model, o, factors):
    codes = [model.symbols.index(symbol) for symbol in o]
    L = sum(by_hand.table(model, codes, "forward", write=by_hand.exactly)[-1])
    return [f for f in factors if check_table(model, o, "likelihood", L * Fraction(f))]


def test_a_long_sequence_has_a_narrow_interval():
    model = ht.HMM([0.5, 0.5], A, B, symbols="xyz")
    factors = [0.02, 0.8, 0.88, 0.94, 0.97, 1, 1.03, 1.06, 1.12, 1.25, 50]
    assert passing(model, "xzyyzzyzyy", factors) == [0.97, 1, 1.03]
    assert passing(model, "xzyyzzyzyy" * 5, factors) == [0.94, 0.97, 1, 1.03, 1.06]


@given(strategies.possible_problems(longest=4))
def test_what_is_accepted_has_no_gap(problem):
    model, codes = problem
    factors = [1 + k / 200 for k in range(-12, 13)]
    L = sum(by_hand.every_path(model, codes).values())
    accepted = [f for f in factors if check_table(model, codes, "likelihood", L * Fraction(f))]
    assert accepted == [f for f in factors if accepted[0] <= f <= accepted[-1]]
    assert 0.94 < accepted[0] <= 0.99 and 1.01 <= accepted[-1] < 1.06


@pytest.mark.parametrize("sheet_format", [1, 2])
def test_eddys_splice_path(sheet_format):
    exercise = dealt(SPLICE, "ask = 'path-probability'\nbase = 'e'", sheet_format=sheet_format)
    assert ("two decimal places" in exercise.sheet.forms["a"].prompt) == (sheet_format == 2)
    factors = [0.25] * 18 + [0.9] * 23 + [0.1, 0.1, 0.95] + [0.4] * 5 + [0.1] * 2
    assert round(sum(map(math.log, factors)), 2) == -41.22
    each_rounded = sum(round(math.log(x), 2) for x in factors)
    for answer in (-41.22, -41.2):
        assert marked(exercise, [[answer]]).correct
    for answer in (-41.71, -40.73):
        assert marked(exercise, [[answer]]).wrong
    # Three figures, as an old sheet asked for, can drift so far. Two decimal places cannot.
    drifted = marked(exercise, [[-40.7]])
    assert (drifted.credit, drifted.needs_person) == (0, sheet_format == 1)
    # Each term to two decimal places gives a probability that is 20% out.
    rough = marked(exercise, [[each_rounded]])
    assert (rough.correct, rough.needs_person) == (sheet_format == 1, sheet_format == 2)
    assert ("Keep three decimal" in exercise.sheet.forms["a"].prompt) == (sheet_format == 2)
    assert marked(exercise, [[-41.0]]).correct == (sheet_format == 1)
    # Running sums of three figures can drift this far, and no further.
    assert marked(exercise, [[-42.0]]).needs_person == (sheet_format == 1)
    assert marked(exercise, [[-44.0]]).wrong


def test_an_instruction_follows_the_authors_own_wording():
    exercise = dealt(CLINIC, "ask = 'log-likelihood'\ntext = 'How likely?'")
    assert exercise.sheet.forms["a"].prompt == "How likely? Give logarithms to two decimal places."


def test_where_three_figures_lead_too_far_the_sheet_asks_for_four():
    rolls = "1" * 60
    setting = f"model = 'casino'\nobservations = '{rolls}'"
    assert "four significant" in dealt(setting, "ask = 'likelihood'").sheet.forms["a"].prompt
    assert "four" not in dealt(CLINIC, "ask = 'likelihood'").sheet.forms["a"].prompt


def test_where_two_decimal_places_lead_too_far_the_sheet_asks_for_three():
    question = "ask = 'path-probability'\nbase = 'e'"
    states = ht.examples.casino.states
    setting = f"model = 'casino'\nobservations = '{'6' * 60}'\npath = {[states[0]] * 60}"
    exercise = dealt(setting, question)
    assert "Keep three decimal places" in exercise.sheet.forms["a"].prompt
    logarithms = [math.log(p) for p in [0.5] + [1 / 6] * 60 + [0.95] * 59]
    assert marked(exercise, [[round(sum(round(x, 3) for x in logarithms), 2)]]).correct
    assert not marked(exercise, [[sum(logarithms) + math.log(1.25)]]).correct
    assert "Keep" not in dealt(CLINIC, "ask = 'log-likelihood'").sheet.forms["a"].prompt


def test_the_key_shows_the_interval_and_the_feedback_only_the_rule():
    exercise = dealt(CLINIC, "ask = 'likelihood'")  # L = 0.03628
    shown, said = (
        html_of(key(exercise, "a")).striptags(),
        feedback(marked(exercise, [[0.05]])).striptags(),
    )
    assert "0.03628 (0.03534 to 0.03722)" in shown
    assert "within 2.6% of the true value" in shown
    assert "within 2.6% of the true value" in said and "0.03" not in said
    inside, outside = (0.03534, 0.03722), (0.03533, 0.03723)
    assert all(marked(exercise, [[x]]).correct for x in inside)
    assert not any(marked(exercise, [[x]]).correct for x in outside)


@pytest.mark.parametrize(
    ("tolerance", "inside", "outside"),
    [
        ("'10%'", 0.0398, 0.04),
        (0.1, 0.0398, 0.04),
        ("'±0.002'", 0.038, 0.0384),
        (0, 0.03628, 0.0363),
    ],
)
@pytest.mark.parametrize("where", ["set", "problem", "question"])
def test_an_authors_own_tolerance(where, tolerance, inside, outside):
    line = {"set": "", "problem": "", "question": "", where: f"tolerance = {tolerance}"}
    text = "{set}\n[[problem]]\nid = 'p'\n{problem}\n" + CLINIC
    text += "\n[[problem.question]]\nask = 'likelihood'\n{question}"
    exercise = Dealer(parse_problems(text.format(**line), "set").problem[0]).deal("")
    assert marked(exercise, [[inside]]).correct
    assert not marked(exercise, [[outside]]).correct
    assert ("must be within" if tolerance else "exact") in exercise.sheet.forms["a"].prompt


def test_a_tolerance_from_python_and_for_a_logarithm():
    problem = ht.examples.clinic, "normal cold dizzy", "likelihood"  # ln L = −3.3165
    assert check_table(*problem, 0.04, tolerance="11%")
    assert check_table(*problem, -3.41, base="e", tolerance=0.1)
    assert not check_table(*problem, -3.42, base="e", tolerance=0.1)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("ask = 'likelihood'\ntolerance = 2", 'as in "2%"'),
        ("ask = 'likelihood'\ntolerance = -0.1", 'as in "2%"'),
        ("ask = 'likelihood'\ntolerance = 'loose'", "tolerance 'loose' cannot be read"),
        ("ask = 'best-path'\ntolerance = '2%'", "only a question that asks for numbers"),
    ],
)
def test_a_tolerance_that_makes_no_sense_is_refused(question, message):
    with pytest.raises(ht.InputError, match=message):
        dealt(CLINIC, question)


def test_the_tolerance_of_a_problem_leaves_a_count_exact():
    exercise = dealt("tolerance = '5%'", formula("20^2"), formula("20^2", more="tolerance = '5%'"))
    assert [marked(exercise, [[401]], part).correct for part in "ab"] == [False, True]


def test_small_errors_cannot_add_up_for_ever():
    model, o = ht.HMM([0.5, 0.5], A, B), [0, 2, 1, 1] * 10
    rows = by_hand.table(model, o, "forward", write=lambda x: x * Fraction(1012, 1000))
    assert not check_table(model, o, "forward", rows).correct


# Formulae


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("0.5+0.383*0.4^k", True),
        ("0.5 + 0.153*0.4^(k-1)", True),
        ("0.883*0.4^k + (1-0.4^k)/2", True),
        ("1/2 + (621/703 - 1/2) (2/5)^k", True),
        ("0.5+0.383*0.4^(k+1)", False),
        ("0.5+0.41*0.4^k", False),
        ("0.5+0.383*0.45^k", False),
        ("0.5+0.383*0.4^k + 0.001 k", False),
        ("0.5", False),
    ],
)
def test_a_formula_may_hold_rounded_numbers(answer, correct):
    setting = 'notation = "russell-norvig"\nobservations = "umbrella umbrella"'
    question = formula("1/2+(filter[2,rain]-1/2)*0.4^k", "After $k$ days?")
    exercise = dealt(setting + UMBRELLA.replace("PRIOR", "[0.5, 0.5]"), question)
    assert marked(exercise, [[answer]]).correct is correct
    assert exercise.answer("a") == [["1/2 + (0.8834 − 1/2) · 0.4^k"]]
    assert marked(exercise, exercise.answer("a")).correct


@pytest.mark.parametrize(
    ("equals", "answer", "correct"),
    [
        ("p/3", "0.333p", True),
        ("p/3", "0.32p", False),
        ("1000 p + q", "1000.0 p", False),
        ("1/(1-0.99)", "99", False),
        ("ln(1.26e-18)", "-41.22", True),
        ("ln(1.26e-18)", "-41.5", False),
        ("(1 - 3/64)^50", "0.953^50", True),
        ("(1 - 3/64)^50", "0.95^50", False),
    ],
)
def test_nearness_alone_does_not_make_a_formula_right(equals, answer, correct):
    assert marked(dealt("", formula(equals, "$p$, $q$?")), [[answer]]).correct is correct


def test_a_formula_that_rounding_spoils_says_so():
    question = formula("ln(1 + exp(-5))")  # 0.00672, but ln 1.01 is 0.00995
    new, old = (dealt("", question, sheet_format=k) for k in (2, 1))
    assert "Round only at the end" in new.sheet.forms["a"].prompt
    assert [marked(sheet, [["ln 1.01"]]).correct for sheet in (new, old)] == [False, True]


# Rabiner's scale factors

SUMS = [0.34, 0.1246 / 0.34, 0.03628 / 0.1246]


@pytest.mark.parametrize("sheet_format", [1, 2])
@pytest.mark.parametrize("power", [1, -1])
def test_either_scale_factor_is_right_in_rabiners_notation(power, sheet_format):
    asks = "ask = 'scale-factors'", "ask = 'likelihood'"
    exercise = dealt(f"notation = 'rabiner'\n{CLINIC}", *asks, sheet_format=sheet_format)
    assert (r"\frac{1}" in exercise.sheet.forms["a"].prompt) == (sheet_format == 2)
    assert exercise.answer("a")[0] == ["2.941" if sheet_format == 2 else "0.34"]
    assert marked(exercise, [[c**power] for c in SUMS]).correct
    slipped = typed(a=[[c**power] for c in (0.43, *SUMS[1:])], b=[[0.03628 * 43 / 34]])
    assert [exercise.mark(part, slipped).credit for part in "ab"] == [2 / 3, 1]


def test_a_reciprocal_is_named_in_other_notations():
    exercise = dealt(CLINIC, "ask = 'scale-factors'")
    assert marked(exercise, [[1 / c] for c in SUMS]).mistake == "reciprocal-scale"


def test_a_function_may_return_rabiners_scale_factors():
    def rabiners(*given):
        alpha, sums = scaled(*given)
        return alpha, 1 / sums

    assert check_function(rabiners, "scaled").mistake == "reciprocal-scale"
    with using("rabiner"):
        assert check_function(rabiners, "scaled") and check_function(scaled, "scaled")
        assert not check_function(lambda *x: (scaled(*x)[0], 2 / scaled(*x)[1]), "scaled")
        assert general_formula("forward step", scaled=True).endswith(r"\cdot c_{t}")


@given(st.text("0123456789.+-*/^()ek", max_size=16))
def test_any_text_gets_a_verdict_against_a_formula(text):
    exercise = dealt("", formula("1/3 + 0.4^k", "$k$?"))
    assert marked(exercise, [[text]]).credit in (0, 1)


@pytest.mark.parametrize(
    ("equals", "inside", "outside"),
    [
        ("1-1/150", ["149/150", 0.993, 0.994], [1, 0.99, 0.984, 0.995]),
        ("1-1/20000", [1, 0.99995], [0.999]),
        ("1-1/30", [0.967, 0.966], [1, 0.95]),
    ],
)
def test_a_number_just_below_one(equals, inside, outside):
    exercise = dealt("", formula(equals))
    assert all(marked(exercise, [[answer]]).correct for answer in inside)
    assert not any(marked(exercise, [[answer]]).correct for answer in outside)


def test_a_probability_lies_between_zero_and_one():
    setting = "model = 'casino'\nobservations = '6666666666'"
    exercise = dealt(setting, "ask = 'posterior'\nn = 4\nstate = 'loaded'")  # 0.99
    assert marked(exercise, [[1]]).correct
    assert not marked(exercise, [[1.03]]).correct
    setting = "model = 'splice_site'\nobservations = 'CTTCATGTGAAAGCAGACGTAAGTCA'"
    exercise = dealt(setting, "ask = 'posterior'\nn = 11\nstate = 'site'")  # under 0.001
    assert marked(exercise, [[0]]).correct
    assert not marked(exercise, [[-0.0001]]).correct


@pytest.mark.parametrize("question", ["ask = 'likelihood'", formula("1/30")])
@pytest.mark.parametrize(("tolerance", "is_found"), [("±0.05", True), ("±0.005", False)])
def test_a_tolerance_that_lets_zero_pass_is_found(question, tolerance, is_found):
    exercise = dealt(CLINIC, f"{question}\ntolerance = '{tolerance}'")
    assert (("a", "zero") in exercise.blind_spots()) == is_found


def test_the_key_of_a_count_says_that_it_may_be_rounded():
    shown = html_of(key(dealt("", formula("5^100")), "a")).striptags()
    assert "rounded to three figures" in shown and " to 7" not in shown


@pytest.mark.parametrize(
    ("equals", "inside", "outside"),
    [
        ("-120 + ln(1+exp(-0.5))", [-119.53, -119.526], [-120, -120.5, -120.25]),
        ("2*329.46+2*9", [676.92], [670.92, 677]),
    ],
)
def test_a_large_sum_is_asked_for_to_two_decimal_places(equals, inside, outside):
    exercise = dealt("", formula(equals))
    assert "two decimal places" in exercise.sheet.forms["a"].prompt
    assert all(marked(exercise, [[answer]]).correct for answer in inside)
    assert not any(marked(exercise, [[answer]]).correct for answer in outside)


def test_a_small_sum_keeps_three_figures():
    assert marked(dealt("", formula("100/3 + 1")), [[34.3]]).correct


def test_means_far_from_zero_are_judged_by_the_spread():
    x = np.array([36.6, 37.4, 38.2, 39.1])
    setting = f"""observations = {x.tolist()}
    [problem.model]
    states = ["well", "ill"]
    initial = [0.5, 0.5]
    transition = [[0.5, 0.5], [0.5, 0.5]]
    emission = {{ family = "gaussian", means = [37, 38], sds = [0.5, 1] }}"""
    exercise = dealt(setting, "ask = 'update'\ntable = 'emission'")
    assert "within 0.05 of the true value" in exercise.sheet.forms["a"].prompt
    densities = np.exp(-(((x[:, None] - [37, 38]) / [0.5, 1]) ** 2) / 2) / [0.5, 1]
    gamma = (densities / densities.sum(axis=1, keepdims=True)).round(3)
    means = x @ gamma / gamma.sum(axis=0)
    sds = np.sqrt((gamma * (x[:, None] - means) ** 2).sum(axis=0) / gamma.sum(axis=0))
    assert marked(exercise, np.c_[means, sds].round(2)).correct
    assert marked(exercise, [[37.8, 0.93], [37.8, 0.93]]).credit <= 0.25


def test_a_filter_is_as_narrow_after_sixty_symbols_as_after_six():
    setting = f"model = 'casino'\nobservations = '{'123456' * 9}666666'"
    exercise = dealt(setting, "ask = 'predicted'\nof = 'symbol'")
    assert "within 4%" in exercise.accepted("a").rule
    assert marked(exercise, [[0.1] * 5 + [0.5]]).credit == 0


def test_certainty_passes_only_for_what_is_very_near_to_it():
    setting = 'model = "splice_site"\nobservations = "CAGT"'
    exercise = dealt(setting, "ask = 'posterior'\nn = 2\nstate = 'site'")
    assert exercise.answer("a") == [["0.9794"]]
    assert marked(exercise, [[0.99]]).correct and marked(exercise, [[1]]).wrong


def test_a_table_with_a_digit_too_few_goes_to_a_person():
    exercise = dealt(CLINIC, "ask = 'viterbi'\nbase = 2")
    coarse = [[round(float(x) + 0.1, 1) for x in row] for row in exercise.answer("a")]
    assert marked(exercise, coarse).needs_person
    assert not marked(exercise, [[x + 0.5 for x in row] for row in coarse]).needs_person


WEARING = ht.HMM(
    [1, 0, 0],
    [[0.8, 0.2, 0], [0, 0.8, 0.2], [0, 0, 1]],
    [[0.7, 0.3, 0], [0.3, 0.5, 0.2], [0.1, 0.2, 0.7]],
)
WEARING_DELTA = [
    [0.7, 0, 0],
    [0.168, 0.07, 0],
    [0.09408, 0.0168, 0.0014],
    [0.02258, 0.009408, 0.000672],
]


@pytest.mark.parametrize("places", [2, 3, 4])
def test_a_right_table_to_a_few_decimal_places_goes_to_a_person(places):
    rows = [[f"{x:.{places}f}" for x in row] for row in WEARING_DELTA]
    assert check_table(WEARING, [0, 1, 0, 1], "viterbi", rows).needs_person

    rows[-1][0] = "0.05"
    assert not check_table(WEARING, [0, 1, 0, 1], "viterbi", rows).needs_person


@pytest.mark.parametrize(
    ("typed", "is_referred"), [("0.04", True), ("0.03", False), ("0.040", False), ("0", False)]
)
def test_one_number_goes_to_a_person_only_if_it_is_rightly_rounded(typed, is_referred):
    verdict = check_table(ht.examples.clinic, "normal cold dizzy", "likelihood", typed)  # 0.0363
    assert (verdict.credit, verdict.needs_person) == (0, is_referred)


def test_a_start_in_an_impossible_state_costs_no_less_than_a_slip():
    def credit(rows):
        return check_table(WEARING, [0, 1, 0, 1], "viterbi", rows).credit

    b = np.array(WEARING.emission, float).T[[0, 1, 0, 1]]
    without_start = [b[0]]
    for emitted in b[1:]:
        terms = without_start[-1][:, np.newaxis] * np.array(WEARING.transition, float)
        without_start.append(terms.max(axis=0) * emitted)
    slipped = [*WEARING_DELTA[:-1], [0.0262, *WEARING_DELTA[-1][1:]]]
    assert 0.5 < credit(without_start) <= credit(slipped) < 1

    assert credit([[0.7, 0.9, 0.9], *WEARING_DELTA[1:]]) > credit(slipped)
    assert credit([[0.7, "n/a", "N/A"], *WEARING_DELTA[1:]]) == 1
    assert credit([["n/a", 0, 0], *WEARING_DELTA[1:]]) < 1


def test_a_drift_in_one_box_goes_to_a_person_only_in_a_table_of_two_figures():
    def is_referred(last):
        rows = [[0.3, 0.04], [0.09, 0.034], last]  # and then 0.007696 and 0.02858
        return check_table(ht.examples.clinic, "normal cold dizzy", "forward", rows).needs_person

    assert is_referred(["0.0074", "0.028"])
    assert not is_referred(["0.0074", "0.0286"])
