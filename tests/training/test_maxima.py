"""`fit` finds the highest maximum that can be trusted, and no inflated likelihood is ranked."""

import math

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import views
from hmmteach.training import racing

ex = ht.examples
IS_LONG = np.array(ex.geyser_duration) >= 3


def shown(result):
    return result._repr_mimebundle_()["text/html"]


def rainfall(days=400):
    weather = ht.HMM([0.5, 0.5], [[0.8, 0.2], [0.35, 0.65]], "states")
    is_wet = ht.sample(weather, days, seed=0).observations
    return np.where(is_wet, np.random.default_rng(0).gamma(0.8, 7, days).round(1), 0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "eruptions", [IS_LONG, IS_LONG.astype(int), np.where(IS_LONG, "long", "short").tolist()]
)
def test_old_faithful_alternates(eruptions, seed):
    for J, best in {2: -126.71, 3: -125.92}.items():  # from hmmlearn's restarts
        assert ht.fit(eruptions, J, seed=seed).log_likelihoods[-1] == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize(
    ("J", "rates", "log_likelihood", "bic"),
    [(2, [15.472, 26.125], -342.3183, 703.3), (3, [13.146, 19.721, 29.714], -329.4603, 701.0)],
)
def test_the_earthquakes_with_a_stationary_start(J, rates, log_likelihood, bic):
    result = ht.fit([ex.earthquakes_counts], J, "poisson", initial="stationary")
    assert result.converged and result.rules.stationary and result.free_parameters == J * J
    assert result.model.emission.rates == pytest.approx(rates, abs=2e-3)
    assert result.log_likelihoods[-1] == pytest.approx(log_likelihood, abs=1e-3)
    assert result.bic == pytest.approx(bic, abs=0.05)
    assert result.model.initial == pytest.approx(ht.stationary(result.model))


def test_bic_prefers_three_states_with_a_stationary_start():
    counts = ex.earthquakes_counts
    assert ht.compare_states(counts, [2, 3], "poisson", initial="stationary").best["BIC"] == 3


def test_a_fit_says_whether_it_has_converged():
    stopped = ht.fit([ex.earthquakes_counts], 3, "poisson", iterations=10)
    assert len(stopped.log_likelihoods) == 11
    assert not stopped.converged and "not converged" in stopped.notes[0]
    finished = ht.fit([ex.earthquakes_counts], 3, "poisson")
    assert finished.converged and not finished.notes


def test_an_interrupt_returns_the_best_model_so_far(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(racing.Race, "finish", interrupt)
    result = ht.fit(ex.nile_flows, 2, "gaussian")
    assert result.stopped == "interrupted"
    assert result.log_likelihoods[-1] == pytest.approx(-629.80, abs=0.01)
    with pytest.raises(KeyboardInterrupt):
        ht.compare_states(ex.nile_flows, 2, "gaussian")


def test_rainfall_has_no_aic_or_bic():
    result = ht.fit(rainfall(), 2)
    assert result.aic == result.bic == math.inf
    assert "onto the value 0" in result.notes[0] and "labels" in result.notes[1]
    assert "no AIC or BIC" in shown(result)


def test_collapsed_fits_are_not_ranked():
    comparison = ht.compare_states(rainfall())
    assert set(comparison.best.values()) == {1}
    assert [bool(c.collapsed) for c in comparison.candidates] == [False, True, True, True]
    assert "Too few fits" in shown(comparison) and "labels" in " ".join(comparison.notes)
    drawn = [line.get_ydata() for ax in views.figure(comparison).axes for line in ax.lines]
    assert drawn and all(np.isfinite(ys).sum() <= 1 for ys in drawn)
    nothing = ht.compare_states(rainfall(), [2, 3])
    assert nothing.best == {} and "Too few fits" in shown(nothing)


def test_a_collapse_of_the_held_out_fit_alone():
    rng = np.random.default_rng(0)
    x = np.r_[np.zeros(3), rng.normal(30, 1, 72), rng.normal(0, 1, 25)]
    comparison = ht.compare_states(x, [1, 2])
    assert comparison.best == {"AIC": 2, "BIC": 2, "held out": 1}
    assert "held-out fit with 2 states" in comparison.notes[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_geysers_rounded_durations_do_not_win(seed):
    comparison = ht.compare_states(ex.geyser_duration, [2, 3, 4], seed=seed)
    for J in comparison.best.values():
        assert comparison.candidates[J - 2].training.model.emission.sds.min() > 0.05


def collapsed(narrow, wide):
    """Of the model that has one state for each of these two sets of values."""
    family = ht.Gaussian([np.mean(narrow), np.mean(wide)], [np.std(narrow), np.std(wide)])
    model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], family)
    return ht.baum_welch(model, [np.r_[narrow, wide]], 0).collapsed


@pytest.mark.parametrize(
    ("narrow", "ratio", "has_collapsed"),
    [
        ([1, 2, 3], 11, True),
        ([1, 2, 3], 9, False),
        ([1, 2, 3, 4, 5], 1000, False),
        ([1, 2, 3, 4, 5] + [3] * 5, 11, True),
        ([1] * 9 + [2], 2, True),  # an sd of 0.3, so the density at 1 is 1.26
        ([1] * 8 + [2] * 2, 2, False),  # an sd of 0.4, and a density of 0.88
    ],
)
def test_where_a_collapse_begins(narrow, ratio, has_collapsed):
    wide = np.linspace(-1, 1, 41)
    wide = 1e5 + wide / wide.std() * np.std(narrow) * ratio
    assert bool(collapsed(narrow, wide)) == has_collapsed
