"""Pseudo-residuals, against their definition, and their bands by simulation."""

import copy
import math
import pickle
from statistics import NormalDist

import mpmath
import numpy as np
import pytest
from hypothesis import given

import hmmteach as ht
from hmmteach.doubt import bands, pseudo_residuals
from tests.needs import needs
from tests.strategies import possible_problems

A = [[0.9, 0.1], [0.3, 0.7]]
FLOWS = ht.HMM([0.5, 0.5], A, ht.Gaussian([0, 2], [1, 1.5]))
COUNTS = ht.HMM([0.5, 0.5], A, ht.Poisson([0.5, 4]))


def score(u):
    return NormalDist().inv_cdf(u) if 0 < u < 1 else math.copysign(math.inf, u - 0.5)


@given(possible_problems())
def test_ordinary_residuals_are_ratios_of_exact_likelihoods(problem):
    model, o = problem
    z = ht.residuals(model, o)
    for n, k in enumerate(o):
        each = [ht.likelihood(model, [*o[:n], other, *o[n + 1 :]]) for other in model.symbols]
        below, at_most = sum(each[:k]) / sum(each), sum(each[: k + 1]) / sum(each)
        right = [score(below), score((below + at_most) / 2), score(at_most)]
        assert [z.low[n], z[n], z.high[n]] == pytest.approx(right, abs=1e-9)


@given(possible_problems(end=False))
def test_forecast_residuals_are_those_of_the_forecasts(problem):
    model, o = problem
    z = ht.residuals(model, o, "forecast")
    for n in range(1, len(o)):
        p = ht.forecast(model, o[:n]).probability(list(model.symbols))
        assert z[n] == pytest.approx(score(p[: o[n]].sum() + p[o[n]] / 2), abs=1e-9)


@pytest.mark.parametrize("model", [FLOWS, COUNTS], ids=["Gaussian", "Poisson"])
def test_against_scipy_with_gaps_and_known_states(model):
    needs("scipy")
    from scipy.stats import norm, poisson

    o = np.array(ht.sample(model, 60, seed=1).observations, float)
    o[[0, 7, 8]] = np.nan
    known = {3: 1, 20: 0}
    z = ht.residuals(model, model.observe(o, known))
    assert np.isnan(z).nonzero()[0].tolist() == [0, 7, 8]
    for n in (1, 3, 9, 59):
        without = np.where(np.arange(60) == n, np.nan, o)
        weights = ht.posterior(model, model.observe(without, known))[n]
        if model is FLOWS:
            u = norm.cdf(o[n], [0, 2], [1, 1.5])
        else:
            u = poisson.cdf(o[n], [0.5, 4]) - poisson.pmf(o[n], [0.5, 4]) / 2
        assert z[n] == pytest.approx(norm.ppf(weights @ u))


def test_an_outlier_is_measured_and_spoils_no_other_residual():
    o = list(ht.sample(FLOWS, 80, seed=0).observations)
    near, far = (ht.residuals(FLOWS, [*o[:40], x, *o[40:]]) for x in (-100, -1e12))
    assert far[40] == pytest.approx(-1e12 / 1.5)
    assert np.delete(far, 40) == pytest.approx(np.delete(near, 40), abs=1e-9)


@pytest.mark.parametrize(("rate", "count"), [(10, 200), (10, 5000), (10, 10**7), (2000, 0)])
def test_a_count_far_in_a_tail(rate, count):
    z = ht.residuals(ht.HMM([1], [[1]], ht.Poisson([rate])), [count])
    terms = [
        mpmath.exp(k * mpmath.log(rate) - rate - mpmath.loggamma(k + 1))
        for k in range(count, count + 30)
    ]
    tail = sum(terms) - terms[0] / 2 if count else terms[0] / 2
    assert (z[0] > 0) == (count > rate)
    assert float(mpmath.log(mpmath.ncdf(-abs(z[0])))) == pytest.approx(float(mpmath.log(tail)))


def test_under_the_true_model():
    o = ht.sample(FLOWS, 20_000, seed=0).observations
    ordinary, forecast = ht.residuals(FLOWS, o), ht.residuals(FLOWS, o, "forecast")
    for z in (ordinary, forecast):
        assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.02)
        assert np.mean(abs(z) > 1.96) == pytest.approx(0.05, abs=0.005)
    assert abs(forecast.autocorrelation(5)[1:]).max() < 0.02
    assert ordinary.autocorrelation(5)[1] < -0.1


@pytest.mark.parametrize("model", [FLOWS, ht.examples.casino], ids=["Gaussian", "die"])
def test_the_bands_seldom_accuse_a_right_model(model):
    accused = np.zeros(2)
    for seed in range(60):
        z = ht.residuals(model, ht.sample(model, 60, seed=seed).observations)
        [both] = bands.bands_of(z.model, z.observed, z.kind, z.values, seed)
        accused += [band.outside.any() for band in both]
    assert accused.max() <= 7


def test_the_bands_accuse_one_state_for_the_earthquakes():
    counts = ht.examples.earthquakes_counts
    [one] = ht.residuals(ht.fit([counts], 1, "poisson").model, counts).bands
    [three] = ht.residuals(ht.fit([counts], 3, "poisson").model, counts).bands
    assert [band.outside.any() for band in (*one, *three)] == [True, True, False, False]


def test_short_and_long_series(monkeypatch):
    o = ht.sample(FLOWS, 50, seed=0).observations
    assert ht.residuals(FLOWS, o[: bands.FEWEST - 1]).bands == [None]
    assert ht.residuals(FLOWS, o[: bands.FEWEST]).bands != [None]
    monkeypatch.setattr(bands, "LONGEST", 30)
    assert len(ht.residuals(FLOWS, o).bands[0].quantiles.xs) == 30
    monkeypatch.setattr(pseudo_residuals, "MAX_CELLS", 98)
    assert len(ht.residuals(FLOWS, o[:49])) == 49
    with pytest.raises(ht.InputError, match="limit of 98"):
        ht.residuals(FLOWS, o)


def test_they_are_an_array():
    z = ht.residuals(COUNTS, [0, 3, 1])
    assert np.asarray(z).shape == z.shape == (len(z),)
    assert list(z) == z[:].tolist() == (z + 0).tolist()
    assert (z.low < z).all() and (z < z.high).all()
    assert pickle.loads(pickle.dumps(z)).tolist() == copy.copy(z).tolist()


def test_each_feature_has_a_column():
    door = [{"shut": 0.9, "open": 0.1}]
    parts = {"a": ht.Gaussian([1], [2]), "door": door, "b": ht.Gaussian([0], [1])}
    model = ht.HMM([1], [[1]], ht.Independent(parts))
    z = ht.residuals(model, [(3, "shut", None), (0, "open", 2)])
    np.testing.assert_allclose(z, [[1, np.nan, np.nan], [-0.5, np.nan, 2]])


def test_refusals():
    with pytest.raises(ht.InputError, match="labels with no order"):
        ht.residuals(ht.examples.clinic, "normal cold")
    with pytest.raises(ht.InputError, match='"ordinary" or "forecast"'):
        ht.residuals(FLOWS, [1], "usual")
    with pytest.raises(ht.ImpossibleError):
        ht.residuals(ht.HMM([1], [[1]], ht.Poisson([0])), [0, 1])
