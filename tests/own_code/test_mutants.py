"""A seeded part of tests/benchmarks/own_code.py, and the slips that were once misjudged."""

import random

import pytest

import hmmteach as ht
from hmmteach.homework import check_function
from tests.own_code import judge
from tests.own_code.measuring import all_mutants, measured, ways
from tests.own_code.tasks import tasks

each_task = pytest.mark.parametrize("name", tasks())
FLOORED = "return math.log(p) if p > 0 else -math.inf"


def edited(name, old, new, style="folded"):
    source = ways(name)[style]
    assert old in source
    return source.replace(old, new)


def checked(name, *edit):
    return tasks()[name].checked(tasks()[name].defined(edited(name, *edit)))


@each_task
def test_every_honest_style_passes(name):
    task = tasks()[name]
    trials = {style: task.checked(task.defined(source)) for style, source in ways(name).items()}
    assert {style: trial for style, trial in trials.items() if not trial} == {}


@each_task
def test_the_check_agrees_with_the_judge_on_some_mutants(name):
    mutants = random.Random(0).sample(list(all_mutants(name, ["folded"])), 25)
    results = {edit: measured(name, source) for _, edit, source in mutants}
    assert {edit: one for edit, one in results.items() if one and not one.is_sound} == {}


def test_the_judge_can_tell_a_false_diagnosis():
    task, source = tasks()["forward"], edited("forward", "sum(terms)", "max(terms)")
    for mistake, is_true in (("max-for-sum", True), ("own-row-only", False)):
        trial = ht.homework.Trial("forward", 0, fault="wrong", mistake=mistake)
        assert judge.diagnoses(task, source, trial) == {mistake: is_true}


@pytest.mark.parametrize(
    "instead",
    [
        "return math.log(p) if p > 0 else 0",
        "return math.log(max(p, 1e-12))",
        "return math.log(p + 1e-100)",
        "return math.log(p) if p > 0 else -100",
        "return math.log(p)",
    ],
)
@pytest.mark.parametrize(
    ("name", "style"),
    [
        ("forward", "logarithms"),
        ("viterbi_table", "logarithms"),
        ("viterbi", "survivors in logarithms"),
    ],
)
def test_a_zero_must_be_handled(name, style, instead):
    trial = checked(name, FLOORED, instead, style)
    assert not trial and "a probability of 0" in trial.remark


def test_a_floor_that_cannot_change_the_path_is_allowed():
    floor = "return math.log(p) if p > 0 else -1e9"
    assert checked("viterbi", FLOORED, floor, "survivors in logarithms")


def test_more_symbols_and_other_lengths_are_tried():
    assert "4 symbols" in checked("forward", "observations[n]", "observations[n] % 3").remark
    assert not checked("sample", "choice(len(emission[state]),", "choice(min(3, len(emission.T)),")
    for length in (3, 4, "min(length, 100)"):
        assert "`length` is" in checked("sample", "range(length)", f"range({length})").message


def test_a_sampler_must_not_use_one_random_number_for_two_draws():
    source = ways("sample")["cumulative sums"].replace("rng.random()", "u")
    source = source.replace("range(length)", "range(length):\n        u = rng.random()\n#")
    assert not tasks()["sample"].checked(tasks()["sample"].defined(source))


def test_a_lesson_asks_for_what_its_skeleton_returns():
    table, path = (tasks()[n].defined(tasks()[n].solution) for n in ("viterbi_table", "viterbi"))
    assert "δ (one row for each time) instead" in tasks()["viterbi"].checked(table).message
    assert "returns the best path" in tasks()["viterbi_table"].checked(path).message
    assert "likelihood instead" in checked("forward", "return alpha", "return sum(alpha[-1])").error
    assert "ln L instead" in checked("scaled_forward", "n alpha, c", "n np.log(c).sum()").error
    assert check_function(table, "viterbi") and check_function(path, "viterbi")
    assert not check_function(lambda *x: (table if len(x[3]) > 1 else path)(*x), "viterbi")
    with pytest.raises(ht.InputError, match="returns is 'path' or 'table'"):
        check_function(path, "viterbi", returns="delta")


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake", "said"),
    [
        ("em_step", "+= gamma[n]", "+= 1", None, "an expected count of"),
        ("scaled_posterior", "transition @", "transition.T @", "transposed-transition", "α · β"),
        ("scaled_posterior", "emission[:, observations[n + 1]] *", "", "missing-emission", "α · β"),
        ("scaled_posterior", "observations[n + 1]", "observations[n]", "previous-symbol", "α · β"),
        ("scaled_posterior", "c[n + 1]", "c[n]", None, "α · β / L"),
        ("scaled_forward", "column / c[n]", "alpha[n] / c[n]", None, "Before it is divided"),
        ("backward", "beta[n, i] = sum(terms)", "pass", None, "is 1, and should be"),
        ("sample", "len(emission[state]), p=", "", None, "Your list of symbols holds 0."),
        ("sample", "return states, observations", "return observations, states", None, "first"),
        ("forward", "(len(observations), J)", "len(observations), J", None, "A shape is one"),
        ("forward", "initial[j]", "initial(j)", None, "square brackets"),
        ("forward", "alpha[n - 1, i]", "alpha[n + 1, i]", None, "n = "),
        ("forward", "return alpha", "return [alpha] * 2", None, "the shape (2, 1, 2)"),
        ("sample", "states.append(state)", "states.append(states)", None, "two lists"),
    ],
)
def test_only_what_is_true_is_said(name, old, new, mistake, said):
    trial = checked(name, old, new)
    assert trial.mistake == mistake and said in trial.message, trial
    guesses = ("divide by", "skeleton", "states first", "square brackets")
    assert [guess for guess in guesses if guess in trial.message and said not in guess] == []


def test_a_wrong_path_on_a_long_input_is_not_called_underflow():
    rolls = ht.sample(ht.examples.casino, 1000, seed=1).observations
    try_function = ht.homework.checking.functions.try_function
    trial = try_function(lambda *x: 1 - x[3] // 5, "viterbi", ht.examples.casino, rolls)
    assert trial.fault == "wrong"
