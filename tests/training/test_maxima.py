"""`fit` finds the highest maximum that can be trusted, and no inflated likelihood is ranked."""

import math

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import views
from hmmteach.training import racing
from tests.benchmarks.maxima import MARGIN, Exponential, simulated
from tests.needs import needs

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
    stopped = ht.fit([ex.earthquakes_counts], 3, "poisson", iterations=4)
    assert len(stopped.log_likelihoods) == 5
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
    assert "<b>" not in shown(comparison).rpartition("</style>")[2]
    nothing = ht.compare_states(rainfall(), [2, 3])
    assert nothing.best == {} and "Too few fits" in shown(nothing)


def test_a_collapse_of_the_held_out_fit_alone():
    rng = np.random.default_rng(0)
    x = np.r_[np.zeros(3), rng.normal(30, 1, 72), rng.normal(0, 1, 25)]
    comparison = ht.compare_states(x, [1, 2])
    assert comparison.best == {"AIC": 2, "BIC": 2, "held out": 1}
    assert "2 states, the held-out fit" in comparison.notes[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_geysers_rounded_durations_do_not_win(seed):
    comparison = ht.compare_states(ex.geyser_duration, [2, 3, 4], seed=seed)
    for J in comparison.best.values():
        assert comparison.candidates[J - 2].training.model.emission.sds.min() > 0.05
    ranked = sum(not candidate.training.collapsed for candidate in comparison.candidates)
    likelihoods = views.figure(comparison).axes[0].lines[0].get_ydata()
    assert np.isfinite(likelihoods).sum() == ranked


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


@pytest.mark.parametrize("seed", range(25, 50))  # three states, of each shape in each family
def test_fit_reaches_a_run_from_the_truth(seed):
    case = simulated(seed)
    from_truth = ht.baum_welch(case.truth, case.sequences, 300)
    result = ht.fit(case.sequences, 3, case.emission)
    assert not result.collapsed
    if not from_truth.collapsed:
        assert result.log_likelihoods[-1] > from_truth.log_likelihoods[-1] - MARGIN


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("emission", "best"), [(None, -1183.68), ("diagonal", -1184.42)])
def test_both_of_the_geysers_features(emission, best, seed):
    both = np.column_stack([ex.geyser_waiting, ex.geyser_duration])
    result = ht.fit([both], 3, emission, seed=seed)
    assert result.log_likelihoods[-1] == pytest.approx(best, abs=0.01)
    assert (np.diff(result.model.emission.means[:, 0]) > 0).all()


@pytest.mark.parametrize("length", [400, 50_000])
def test_states_that_differ_in_one_of_many_features(length):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(length, 8))
    x[:, 5] += 4 * (np.arange(length) % 3)
    x[rng.random(x.shape) < 0.02] = np.nan
    units = np.array([1e9, 1, 1e3, 1, 1, 1e-6, 1, 1])
    result = ht.fit([x * units], 3, "diagonal", starts=5)
    assert result.model.emission.means[:, 5] * 1e6 == pytest.approx([0, 4, 8], abs=0.3)
    assert result.length == length


def test_the_result_keeps_all_the_data_and_their_index():
    pd = needs("pandas")
    x = pd.Series(np.random.default_rng(0).normal(size=45_000), range(1000, 46_000))
    for given in (x, [x[:20], x[20:]]):
        result = ht.fit(given, 1)
        assert result.length == len(x) and result.data[-1].index[-1] == 45_999


def test_a_symbol_that_only_the_held_out_part_has():
    comparison = ht.compare_states("ab" * 20 + "c", [1, 2])
    assert all(math.isfinite(candidate.held_out) for candidate in comparison.candidates)


def test_a_feature_may_collapse_alone():
    x = np.column_stack([np.random.default_rng(1).normal(size=400), rainfall()])
    assert set(ht.compare_states([x], [1, 2]).best.values()) == {1}


def test_whole_numbers_in_several_columns_are_not_narrow_gaussians():
    result = ht.fit([np.column_stack([IS_LONG[1:], IS_LONG[:-1]]).astype(int)], 2)
    assert 'emission="categorical"' in result.notes[-1]


def test_a_family_with_no_floor_collapses_in_good_order():
    result = ht.fit(rainfall(), 2, Exponential)
    assert result.bic == math.inf and "near 0" in result.notes[0]


def test_a_wrong_family_is_not_taken_for_a_collapse():
    rng = np.random.default_rng(0)

    class Wrong(Exponential):
        def fit(self, x, gamma):
            return Wrong(rates=super().fit(x, gamma).rates * rng.uniform(1, 2))

    with pytest.raises(ArithmeticError, match=r"Wrong\.fit"):
        ht.fit(ex.nile_flows, 2, Wrong)


@pytest.mark.parametrize(("count", "has_collapsed"), [(5, True), (7, False)])
def test_a_few_points_near_a_line(count, has_collapsed):
    rng = np.random.default_rng(0)
    along = np.linspace(20, 23, count)
    groups = rng.normal(size=(50, 2)), np.column_stack([along, along + rng.normal(0, 0.01, count)])
    family = ht.MultivariateGaussian([g.mean(0) for g in groups], [np.cov(g.T) for g in groups])
    model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], family)
    assert bool(ht.baum_welch(model, [np.vstack(groups)], 0).collapsed) == has_collapsed
