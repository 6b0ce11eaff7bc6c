"""A Gaussian with scattered missing values, against the textbook's formulas in 160 digits."""

import mpmath
import numpy as np
import pytest

import hmmteach as ht
from hmmteach.families import gaps, joint


def textbook(mean, covariance, x, weights):
    """The log densities, and the mean and covariance matrix after one M step."""
    exact = np.vectorize(mpmath.mpf, otypes=[object])
    mean, covariance, shares = exact(mean), exact(covariance), exact(weights)
    shares, logs, first, second = shares / shares.sum(), [], 0, 0
    for row, share in zip(x, shares, strict=True):
        has = ~np.isnan(row)
        block, d = mpmath.matrix(covariance[has][:, has].tolist()), exact(row[has]) - mean[has]
        inverse = np.array((block**-1).tolist())
        logs.append(-(d @ inverse @ d + mpmath.log(mpmath.det(2 * mpmath.pi * block))) / 2)
        slopes = covariance[:, has] @ inverse
        filled = mean + slopes @ d
        first += filled * share
        second += (np.outer(filled, filled) + covariance - slopes @ covariance[has]) * share
    return [np.array(each, float) for each in (logs, first, second - np.outer(first, first))]


@pytest.mark.parametrize("cells", [1, 300, 2**16])
@pytest.mark.parametrize(
    ("flatness", "distance", "error"), [(1, 0, 1e-12), (1, 1e7, 1e-12), (3e-5, 0, 1e-5)]
)
def test_densities_and_an_m_step_in_any_units(cells, flatness, distance, error, monkeypatch):
    monkeypatch.setattr(gaps, "CELLS_AT_ONCE", cells)
    monkeypatch.setattr(joint, "CELLS_AT_ONCE", cells)
    rng, F = np.random.default_rng(0), 4
    units = np.array([1e-40, 1, 1e30, 1e-3])
    root = units[:, None] * np.linalg.qr(rng.normal(size=(F, F)))[0] * [1, 1, 1, flatness]
    x = rng.normal(size=(120, F)) @ root.T
    x[:70, 1] = np.nan  # a pattern that fills more than one piece
    x[80:][rng.random((40, F)) < 0.4] = np.nan
    x = x[~np.isnan(x).all(axis=1)]
    means = np.array([np.zeros(F), root[:, 0] * (0.1 + distance)])
    family = ht.MultivariateGaussian(means, [root @ root.T, 2 * root @ root.T])
    gamma = rng.random((len(x), 2))
    new = family.refitted(family.count(x, gamma))
    for j in range(2):
        with mpmath.workdps(160):
            logs, mean, matrix = textbook(means[j], family.covariances[j], x, gamma[:, j])
        sds = matrix.diagonal() ** 0.5
        assert family.log_density(x)[:, j] == pytest.approx(logs, rel=error, abs=error)
        assert abs((new.means[j] - mean) / sds).max() < 1e-9
        assert abs((new.covariances[j] - matrix) / np.outer(sds, sds)).max() < 1e-9


@pytest.mark.parametrize("distance", [0, 0.9, 1.1, 1e9, 1e100])
def test_an_m_step_is_as_accurate_from_any_start(distance):
    x = np.random.default_rng(0).normal(size=(500, 2))
    family = ht.MultivariateGaussian([[distance, 0]], [np.eye(2)])
    new = family.refitted(family.count(x, np.ones((500, 1))))
    assert new.means[0] == pytest.approx(x.mean(axis=0), abs=1e-14)
    assert new.covariances[0] == pytest.approx(np.cov(x.T, ddof=0), abs=1e-14)


def test_a_row_with_no_values_has_a_density_of_exactly_one():
    family = ht.MultivariateGaussian([[1, 2]], [[[3, 1], [1, 0.7]]])
    assert family.log_density(np.array([[np.nan, np.nan], [1, np.nan]]))[0] == 0
