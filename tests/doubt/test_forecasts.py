"""Forecasts, against published means, listed paths and scipy."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.doubt.forecasts import MAX_AHEAD
from tests.needs import needs
from tests.strategies import possible_problems

A = [[0.9, 0.1], [0.3, 0.7]]


def test_the_published_means_of_the_earthquakes():
    counts = ht.examples.earthquakes_counts
    model = ht.fit([counts], 3, "poisson", initial="stationary").model
    means = [ht.forecast(model, counts, ahead).mean for ahead in (1, 2, 10)]
    assert means == pytest.approx([13.68, 14.13, 16.36], abs=0.006)


@given(possible_problems(longest=3), st.integers(1, 2))
def test_probabilities_are_those_of_the_listed_paths(problem, ahead):
    model, o = problem
    weights = np.zeros(model.K, object)
    for x in itertools.product(range(model.J), repeat=len(o) + ahead):
        weight = model.initial[x[0]]
        weight *= math.prod(model.transition[i, j] for i, j in itertools.pairwise(x))
        weight *= math.prod(model.emission[j, k] for j, k in zip(x, o, strict=False))
        weights += weight * model.emission[x[-1]]
    if not weights.any():
        with pytest.raises(ht.InputError, match="No path goes on"):
            ht.forecast(model, o, ahead)
        return
    later, right = ht.forecast(model, o, ahead), (weights / weights.sum()).astype(float)
    assert later.probability(list(model.symbols)) == pytest.approx(right)
    assert later.mean == pytest.approx(right @ np.arange(model.K))
    low, high = later.interval(0.8)
    assert right[:low].sum() < 0.1 <= right[: low + 1].sum() + 1e-12
    assert right[high + 1 :].sum() - 1e-12 <= 0.1 < right[high:].sum()


@pytest.mark.parametrize("scale", [1e-40, 1, 1e40])
def test_a_gaussian_mixture_in_any_units(scale):
    needs("scipy")
    from scipy.stats import norm

    means, sds = scale * np.array([-2, 5]), scale * np.array([1, 3])
    later = ht.forecast(ht.HMM([0.5, 0.5], A, ht.Gaussian(means, sds)), [scale, None], 2)
    low, high = later.interval(0.9)
    assert later.states @ norm.cdf(low, means, sds) == pytest.approx(0.05)
    assert later.states @ norm.sf(high, means, sds) == pytest.approx(0.05)
    assert later.probability(low, high) == pytest.approx(0.9)
    far = later.states @ norm.sf(60 * scale, means, sds)
    assert later.probability(60 * scale, math.inf) == pytest.approx(far, rel=1e-9, abs=0)
    assert later.density(0) == pytest.approx(
        later.states @ norm.pdf(0, means, sds), rel=1e-9, abs=0
    )
    with pytest.raises(ht.InputError, match=r"\.density"):
        later.probability(0)


def test_counts():
    needs("scipy")
    from scipy.stats import poisson

    later = ht.forecast(ht.HMM([1], [[1]], ht.Poisson([7.5])), [3])
    assert later.interval(0.9) == poisson.interval(0.9, 7.5)
    assert later.probability(5) == pytest.approx(poisson.pmf(5, 7.5))
    assert later.probability(5, 5) == pytest.approx(later.probability(5))
    assert later.probability(-math.inf, math.inf) == pytest.approx(1)
    for wrong in (2.5, -1, None, "many"):
        with pytest.raises(ht.InputError):
            later.probability(wrong)
    with pytest.raises(ht.InputError, match="no density"):
        later.density(5)


def test_faces_have_a_mean_and_labels_have_none():
    die = ht.HMM([1], [[1]], [["1/6"] * 6], symbols="615243")
    assert ht.forecast(die, "6").mean == pytest.approx(3.5)
    assert ht.forecast(die, "6").interval(2 / 3) == (1, 5)
    later = ht.forecast(ht.examples.clinic, "normal cold")
    assert 0 < later.probability("dizzy") < 1
    bits = ht.forecast(ht.HMM([1], [[1]], [[0.5, 0.5]], symbols=["01", "10"]), ["01"])
    for ask in (lambda: later.mean, later.interval, lambda: bits.mean):
        with pytest.raises(ht.InputError, match="labels"):
            ask()


def test_a_missing_last_observation_is_a_step_that_has_passed():
    casino = ht.examples.casino
    assert ht.forecast(casino, "66?").mean == pytest.approx(ht.forecast(casino, "66", 2).mean)


def test_far_ahead():
    casino = ht.examples.casino
    assert ht.forecast(casino, "66", MAX_AHEAD).states == pytest.approx([2 / 3, 1 / 3])
    flip = ht.HMM([1, 0], [[0, 1], [1, 0]], "states")
    assert ht.forecast(flip, [0], MAX_AHEAD - 1).probability(1) == 1
    ending = ht.HMM([0.5, 0.5], [[0.5, 0], [0, 0.6]], [[1], [1]], end=[0.5, 0.4])
    assert ht.forecast(ending, [0], 10**12).states == pytest.approx([0, 1])
    for wrong in (0, -1, 1.5, True, MAX_AHEAD + 1):
        with pytest.raises(ht.InputError, match="ahead"):
            ht.forecast(casino, "66", wrong)


@pytest.mark.parametrize("level", [0, 1, 95, "0.9", None, math.nan])
def test_a_level_is_a_probability(level):
    with pytest.raises(ht.InputError, match="between 0 and 1"):
        ht.forecast(ht.examples.casino, "6").interval(level)


def test_several_features():
    covariances = [[[1, 0.5], [0.5, 4]], [[1, 0], [0, 1]]]
    both = ht.MultivariateGaussian([[0, 10], [5, 20]], covariances, features=["a", "b"])
    later = ht.forecast(ht.HMM([0.5, 0.5], A, both), [(None, 10.0)])
    assert later.states == pytest.approx(A[0])
    assert later.mean == pytest.approx([0.5, 11])
    low, high = later.interval(0.9)
    assert later.marginal("b").probability(low[1], high[1]) == pytest.approx(0.9)
    assert later.marginal(1).mean == pytest.approx(11)
    assert later.density((0, 10)) == pytest.approx(0.9 / (2 * math.pi * math.sqrt(3.75)))
    assert later.density([(0, 10), (1, 1)]).shape == (2,)


def test_a_feature_of_labels():
    door = [{"shut": 0.9, "open": 0.1}, {"shut": 0.3, "open": 0.7}]
    both = ht.Independent({"calls": ht.Poisson([1, 8]), "door": door})
    later = ht.forecast(ht.HMM([1, 0], A, both), [(0, "shut")])
    assert later.marginal("door").probability("open") == pytest.approx(0.16)
    joint = 0.9 * math.exp(-1) * 0.1 + 0.1 * math.exp(-8) * 0.7
    assert later.probability((0, "open")) == pytest.approx(joint)
    with pytest.raises(ht.InputError, match="'door' has labels"):
        _ = later.mean
