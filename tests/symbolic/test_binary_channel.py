from fractions import Fraction

import numpy as np
import pytest
import sympy

import hmmteach as ht
from hmmteach.symbolic import channel
from hmmteach.symbolic.channel import f, formulas, k, p, p0, p1, q, r

VALUES = {"p": 0.1, "q": 0.3, "a": 0.4, "p0": 0.55, "p1": 0.15}
GIVEN = {
    sympy.Symbol(name): sympy.Rational(v) for name, v in channel.checked_parameters(VALUES).items()
}


def test_the_derived_formulas_are_the_lectures():
    assert channel.emission_matrix() == sympy.Matrix([[1 - p1, p1], [1 - p0 - p1, p0 + p1]])
    assert sympy.expand(channel.prediction() - (p - (p - (1 - q)) * f)) == 0
    assert sympy.cancel(channel.stationary() - p / (p + q)) == 0


def test_B_follows_the_noise_rule(monkeypatch):
    monkeypatch.setattr(channel, "output", lambda x, v: int(x + v >= 2))
    assert channel.emission_matrix() == sympy.Matrix([[1, 0], [1 - p1, p1]])


@pytest.mark.parametrize(
    ("check", "name", "wrong"),
    [
        (channel.check_emissions, "emission_matrix", lambda B=channel.emission_matrix(): B.T),  # noqa: B008
        (channel.check_prediction, "prediction", lambda: p - (p - q) * f),
        (channel.check_filter, "filter_update", lambda y: r),
        (channel.check_forecast, "stationary", lambda: q / (p + q)),
    ],
)
def test_each_check_passes_and_can_fail(check, name, wrong, monkeypatch):
    assert check().holds
    monkeypatch.setattr(formulas, name, wrong)
    assert not check().holds


def test_the_forecasts_induction_step_can_fail(monkeypatch):
    right = channel.forecast()
    monkeypatch.setattr(formulas, "forecast", lambda: right + k * (k - 1) * (k - 2) * (k - 3))
    assert [check.agrees for check in channel.check_forecast().checks] == [True] * 4 + [False]


def test_the_loop_of_formulas_is_the_cores_filter_and_prediction():
    model, bits, belief = channel.model(**VALUES), [1, 0, 0, 1, 1], GIVEN[channel.a]
    assert model.kind == "exact" and model.emission[1, 1] == Fraction(7, 10)
    for n, y in enumerate(bits):
        now = channel.filter_update(y).subs(GIVEN | {r: belief})
        belief = channel.prediction().subs(GIVEN | {f: now})
        assert now == ht.filtered(model, bits)[n, 1]
        assert belief == ht.predicted(model, bits)[n, 1]
        assert channel.forecast().subs(GIVEN | {f: now, k: 6}) == ht.predicted(model, bits, 6)[n, 1]


def test_a_simulation_has_the_models_frequencies():
    run = channel.simulate(10_000, **VALUES)
    x, y = np.array(run.sent), np.array(run.received)
    assert x.mean() == pytest.approx(0.25, abs=0.03)
    assert [y[x == 0].mean(), y[x == 1].mean()] == pytest.approx([0.15, 0.7], abs=0.03)
    errors = [np.mean((b - x) ** 2) for b in (run.smoothed, run.filtered, run.predicted)]
    assert errors == sorted(errors)
    assert run.predicted[0] == 0.4
    assert run.predicted[1:] == pytest.approx(0.1 + 0.6 * run.filtered[:-1])


@pytest.mark.parametrize("bad", [{"p": 1.2}, {"p0": 0.7, "p1": 0.4}, {"b": 0.5}, {"q": "x"}])
def test_parameters_outside_the_valid_region_are_refused(bad):
    with pytest.raises(ht.InputError):
        channel.model(**bad)
