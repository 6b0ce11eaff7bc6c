"""Each kind's distribution function and mean, against scipy and mpmath."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.families.normal import FAR, log_normal_tails, normal_score
from tests.needs import needs


def family_of(frozen, is_count=False):
    """A user's family of one state, which gives only its density."""

    class Own(ht.Family):
        discrete = is_count

        def log_density(self, x):
            return frozen.logpmf(x) if is_count else frozen.logpdf(x)

        def fit(self, x, gamma):
            return self

    return Own(unused=[1])


@pytest.fixture
def stats():
    needs("scipy")
    import scipy.stats

    return scipy.stats


@given(st.floats(-1e6, 1e6) | st.floats(-40, 40) | st.sampled_from([FAR - 1e-9, FAR + 1e-9, 0]))
def test_the_normal_tails_and_their_inverse(z):
    below, above = log_normal_tails(np.array([z], float))
    assert below[0] == pytest.approx(float(mpmath.log(mpmath.ncdf(z))), rel=1e-11, abs=1e-15)
    assert normal_score(below, above)[0] == pytest.approx(z, rel=1e-11, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("norm", (1e6, 0.01)),
        ("norm", (-3e-15, 1e-15)),
        ("gamma", (0.3, 0, 50)),
        ("laplace", (1000, 0.1)),
        ("uniform", (2, 7)),
        ("beta", (0.6, 3)),
        ("t", (3, 5)),
        ("lognorm", (2,)),
        ("pareto", (2.5,)),
    ],
)
def test_a_density_alone_gives_the_tails_and_the_mean(stats, name, arguments):
    frozen = getattr(stats, name)(*arguments)
    tails = family_of(frozen).tails()
    x = frozen.ppf([1e-5, 0.01, 0.3, 0.5, 0.9, 1 - 1e-7])
    at_most, above = tails.log_tails(x)
    assert at_most[:, 0] == pytest.approx(frozen.logcdf(x), abs=1e-4)
    assert above[:, 0] == pytest.approx(frozen.logsf(x), abs=1e-4)
    assert tails.means[0] == pytest.approx(frozen.mean(), abs=1e-4 * frozen.std())


def test_far_tails_from_a_density_alone(stats):
    x = np.array([10.0, 100, 1000, 1e5])
    _, above = family_of(stats.norm()).tails().log_tails(x)
    assert above[:, 0] == pytest.approx(stats.norm.logsf(x), rel=2e-5)


@pytest.mark.parametrize("rate", [0, 1e-9, 0.5, 20, 900, 3e4, 1e7, 1e12])
def test_poisson_tails_at_any_rate(stats, rate):
    tails = ht.Poisson(rates=[rate]).tails()
    x = np.floor(rate + np.sqrt(rate) * np.array([-4, -1, 0, 0.5, 4]))
    at_most, above = np.exp(tails.log_tails(x))
    assert at_most[:, 0] == pytest.approx(stats.poisson.cdf(x, rate), rel=1e-5)
    assert above[:, 0] == pytest.approx(stats.poisson.sf(x, rate), rel=1e-5)
    assert tails.means[0] == pytest.approx(rate, rel=1e-9)


def test_counts_with_a_heavy_tail(stats):
    frozen = stats.nbinom(0.5, 1e-5)
    tails = family_of(frozen, is_count=True).tails()
    x = np.array([0, 7, 5000, 10**6.0])
    assert tails.log_tails(x)[1][:, 0] == pytest.approx(frozen.logsf(x), abs=1e-5)
    assert tails.means[0] == pytest.approx(frozen.mean(), rel=1e-5)


def test_a_narrow_family_is_sampled_with_its_own_spread(stats):
    drawn = family_of(stats.norm(1000, 0.01)).draw(np.random.default_rng(0), np.zeros(4000, int))
    assert stats.kstest(drawn, stats.norm(1000, 0.01).cdf).pvalue > 0.01


def test_no_mean_is_made_up(stats):
    model = ht.HMM([1], [[1]], family_of(stats.cauchy()))
    later = ht.forecast(model, [0.0])
    assert later.interval(0.5) == pytest.approx((-1, 1), abs=1e-5)
    with pytest.raises(ht.InputError, match="too heavy"):
        _ = later.mean
    assert "The mean" not in later._repr_mimebundle_()["text/html"]


def test_a_formula_that_is_no_density_is_refused():
    class Flat(ht.Family):
        def log_density(self, x):
            return np.cos(x - self.angles) - 5

        def fit(self, x, gamma):
            return self

    with pytest.raises(ht.InputError, match="does not sum to 1"):
        Flat(angles=[0]).tails()


def test_a_subclass_of_gaussian_with_another_density_has_its_own_tails():
    class Laplace(ht.Gaussian):
        def log_density(self, x):
            return -abs(x - self.means) / self.sds - np.log(2 * self.sds)

    _, above = Laplace([0], [1]).tails().log_tails(np.array([3.0]))
    assert above[0, 0] == pytest.approx(-3 - np.log(2), abs=1e-6)
