"""How forecasts, bootstraps and pseudo-residuals draw themselves."""

from functools import cache

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import views
from hmmteach.views.display import drawn
from hmmteach.views.doubt.fan import MOST_STEPS

A = [[0.9, 0.1], [0.2, 0.8]]
FLOWS = ht.HMM([0.5, 0.5], A, ht.Gaussian([0, 4], [1, 1]))
COUNTS = ht.HMM([0.5, 0.5], A, ht.Poisson([0, 9]))
TAG = "<b>x</b>$_"


@cache
def awkward():
    """A fit whose states, features, symbols and index all look like markup."""
    parts = {TAG: ht.Gaussian([0, 4], [1, 1]), "door": [{TAG: 0.9, "b": 0.1}, {TAG: 0.2, "b": 0.8}]}
    model = ht.HMM([0.5, 0.5], A, ht.Independent(parts), states=[TAG, "{0}"])
    o = model.observe(ht.sample(model, 60, seed=0).observations, index=[TAG] * 60)
    return ht.baum_welch(model, [o]), o


RESULTS = {
    "forecast": lambda fit, o: ht.forecast(fit.model, o, 3),
    "bootstrap": lambda fit, o: ht.bootstrap(fit, 10),
    "residuals": lambda fit, o: ht.residuals(fit.model, o),
}


@pytest.mark.parametrize("name", RESULTS)
def test_labels_stay_text_and_each_result_saves(name, tmp_path):
    result = RESULTS[name](*awkward())
    page = drawn(result)
    assert "<b>x</b>" not in page and "&lt;b&gt;x" in page
    for suffix in ("svg", "png", "tex"):
        views.save(result, tmp_path / f"result.{suffix}")
        assert (tmp_path / f"result.{suffix}").stat().st_size > 1000


def test_the_fan_has_the_forecasts_and_the_years():
    model = ht.examples.earthquakes
    o = model.observe(ht.examples.earthquakes_counts, index=range(1900, 2007))
    later = ht.forecast(model, o, 3)
    assert "3 steps ahead (2009)" in drawn(later)
    fan = views.figure(later).axes[0]
    [mean] = [line for line in fan.lines if line.get_label() == "mean"]
    assert mean.get_ydata() == pytest.approx([ht.forecast(model, o, k).mean for k in (1, 2, 3)])


def test_a_long_fan_says_where_it_stops():
    assert "only the first" not in drawn(ht.forecast(FLOWS, [1], MOST_STEPS))
    assert "only the first" in drawn(ht.forecast(FLOWS, [1], MOST_STEPS + 1))


def test_a_density_is_not_called_a_probability():
    assert "Probability" not in drawn(ht.forecast(FLOWS, [1]))
    assert "Probability" in drawn(ht.forecast(COUNTS, [1]))


def test_the_table_marks_what_is_not_sure():
    page = drawn(ht.bootstrap(ht.baum_welch(COUNTS, [[0], [9], [8], [0]]), 5))
    assert "<small>unknown</small>" in page and "<td>?</td>" in page
    page = drawn(ht.bootstrap(ht.fit([ht.examples.nile_flows], 2, "gaussian"), 5))
    assert page.count("<small>rough</small>") == 2


@pytest.mark.parametrize("o", [[1], [None] * 12, [1] * 12, [*range(12), 1e100]])
def test_odd_series_are_drawn(o):
    for result in (ht.residuals(FLOWS, o), ht.forecast(FLOWS, o)):
        assert "nan" not in drawn(result)


def test_the_verdict_follows_the_bands():
    o = np.array(ht.sample(FLOWS, 100, seed=0).observations)
    assert "show no fault" in drawn(ht.residuals(FLOWS, o))
    assert "Q-Q plot leaves" in drawn(ht.residuals(FLOWS, 3 * o))
    assert "autocorrelation leaves" in drawn(ht.residuals(FLOWS, np.sort(o)))
