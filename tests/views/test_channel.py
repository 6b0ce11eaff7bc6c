import itertools
import subprocess
import sys

import numpy as np
import pytest

from hmmteach import InputError, views
from tests.keeping import fill, press


def test_the_noise_sliders_never_leave_the_valid_region():
    simulator = views.binary_channel()
    p0, p1 = simulator.sliders["p0"], simulator.sliders["p1"]
    for slider, value in [(p0, 0.93), (p1, 0.1 + 0.2), (p1, 1), (p0, 0.57), (p0, 1)]:
        slider.value = value
        assert slider.value == value and p0.value + p1.value <= 1 + 1e-12
        assert not simulator.problem.html


def test_every_corner_of_the_region_can_be_drawn():
    for p, q, a, noise in itertools.product((0, 1), (0, 1), (0, 1), [(0, 0), (0, 1), (1, 0)]):
        assert "nan" not in views.binary_channel(p, q, a, *noise, length=6).canvas.html


def test_what_the_notebook_says_of_special_settings():
    clean = views.binary_channel(p0=1, p1=0).run
    assert clean.sent == clean.received == tuple(clean.filtered) == tuple(clean.smoothed)
    useless = views.binary_channel(p0=0).run
    assert np.allclose([useless.filtered, useless.smoothed], useless.predicted)
    forgetful = views.binary_channel(p=0.5, q=0.5).run
    assert np.allclose(forgetful.predicted, 0.5)
    assert np.allclose(forgetful.filtered, forgetful.smoothed)
    one_sided = views.binary_channel(p1=0).run
    assert np.allclose(one_sided.filtered[np.array(one_sided.received) == 1], 1)


def test_the_noise_does_not_change_what_is_sent_but_sending_again_does():
    simulator = views.binary_channel()
    first, picture = simulator.run, simulator.canvas.html
    simulator.sliders["p0"].value = 0.3
    assert simulator.run.sent == first.sent and simulator.canvas.html != picture
    simulator.again.click()
    assert simulator.run.sent != first.sent


def test_the_forecast_tends_to_the_stationary_probability():
    forecast = views.channel_forecast(p=0.1, q=0.3, f=1)
    assert "from 1.00 towards 0.250" in forecast.canvas.html
    for slider in forecast.sliders:
        slider.value = 0.5
    assert "from 0.50 towards 0.500" in forecast.canvas.html and not forecast.problem.html


@pytest.mark.parametrize(
    ("part", "answers"),
    [
        ("a", ["1 - p1", "p₁", "1 - (p0 + p1)", "p1 + p0"]),
        ("b", ["p - (p - (1 - q)) f"]),
        ("filter", ["r(p0 + p1) / (p1 + r p0)"]),
    ],
)
def test_the_solution_waits_for_an_attempt(part, answers, tmp_path):
    exercise = views.channel_exercise(part, tmp_path / "answers.json")
    press(exercise, "reveal")
    assert "of your own first" in exercise.feedback.html and not exercise.solution.html
    for typed, mark in [(["1/2"] * 4, "✗"), (answers, "✓")]:
        fill(exercise, dict(zip(exercise.labels, typed, strict=False)))
        press(exercise)
        assert exercise.feedback.html.count(mark) == len(answers)
    press(exercise, "reveal")
    assert "✓" in exercise.solution.html and "✗" not in exercise.solution.html
    assert "<code>" not in exercise.solution.html
    again = views.channel_exercise(part, tmp_path / "answers.json")
    assert list(again.form.texts.values()) == answers
    fill(exercise, {exercise.labels[-1]: "1 + 1"})
    assert "✓" not in exercise.feedback.html


def test_equal_curves_get_equal_counts():
    for p1 in (0.1, 0.2, 0.37):
        assert views.binary_channel(p0=0, p1=p1).still().description.count("0 wrong, 50 tied") == 3


def test_a_limit_is_shown_only_where_there_is_one():
    assert "limit 0" not in views.channel_forecast(1, 1).canvas.html
    assert "limit 0.500" in views.channel_forecast(1, 1, 0.5).canvas.html
    assert "limit 0.950" in views.channel_forecast(0, 0).canvas.html


def test_the_pictures_and_boxes_open_without_sympy_or_z3():
    code = (
        "import sys; from hmmteach import views\n"
        "views.binary_channel(), views.channel_forecast(), views.channel_exercise('b')\n"
        "views.independence(4), views.find_the_error()\n"
        "assert not {'sympy', 'z3'} & {*sys.modules}"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: views.binary_channel(p0=0.9, p1=0.2),
        lambda: views.binary_channel(length=301),
        lambda: views.binary_channel(show=["viterbi"]),
        lambda: views.channel_forecast(p=2),
        lambda: views.channel_exercise("c"),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
