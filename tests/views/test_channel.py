import itertools

import numpy as np
import pytest

from hmmteach import InputError, views


def test_the_noise_sliders_never_leave_the_valid_region():
    simulator = views.binary_channel()
    p0, p1 = simulator.sliders["p0"], simulator.sliders["p1"]
    for slider, value in [(p0, 0.93), (p1, 0.1 + 0.2), (p1, 1), (p0, 0.57), (p0, 1)]:
        slider.value = value
        assert slider.value == value and p0.value + p1.value <= 1 + 1e-12
        assert not simulator.problem.html


def test_every_corner_of_the_region_can_be_drawn():
    for p, q, a, noise in itertools.product((0, 1), (0, 1), (0, 1), [(0, 0), (0, 1), (1, 0)]):
        assert "nan" not in views.binary_channel(p, q, a, *noise, length=6).picture.html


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
    first, picture = simulator.run, simulator.picture.html
    simulator.sliders["p0"].value = 0.3
    assert simulator.run.sent == first.sent and simulator.picture.html != picture
    simulator.again.click()
    assert simulator.run.sent != first.sent


def test_the_forecast_tends_to_the_stationary_probability():
    forecast = views.channel_forecast(p=0.1, q=0.3, f=1)
    assert "from 1.00 towards 0.250" in forecast.picture.html
    for slider in forecast.sliders.values():
        slider.value = 0.5
    assert "from 0.50 towards 0.500" in forecast.picture.html and not forecast.problem.html


@pytest.mark.parametrize(
    ("part", "answers"),
    [
        ("a", ["1 - p1", "p₁", "1 - (p0 + p1)", "p1 + p0"]),
        ("b", ["p - (p - (1 - q)) f"]),
        ("filter", ["r(p0 + p1) / (p1 + r p0)"]),
    ],
)
def test_the_solution_waits_for_an_attempt(part, answers):
    exercise = views.channel_exercise(part)
    exercise.check.click()
    assert exercise.reveal.disabled and not exercise.solution.html
    for typed, mark in [(["1/2"] * 4, "✗"), (answers, "✓")]:
        for box, text in zip(exercise.boxes.values(), typed, strict=False):
            box.value = text
        exercise.check.click()
        assert exercise.feedback.html.count(mark) == len(answers) and not exercise.reveal.disabled
    exercise.reveal.click()
    assert "✓" in exercise.solution.html and "✗" not in exercise.solution.html
    assert "<code>" not in exercise.solution.html


@pytest.mark.parametrize(
    "call",
    [
        lambda: views.binary_channel(p0=0.9, p1=0.2),
        lambda: views.binary_channel(length=301),
        lambda: views.binary_channel(show=["viterbi"]),
        lambda: views.channel_forecast(p=0),
        lambda: views.channel_exercise("c"),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
