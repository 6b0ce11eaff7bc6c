"""Training on several features: what the data mean, missing values, and collapsing states."""

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import examples as ex
from tests.core.several import MODELS, NAMES, Waits, drawn
from tests.needs import needs

GEYSER = {"waiting": ex.geyser_waiting, "duration": ex.geyser_duration}
FULL = MODELS["full"]
X = FULL.observe(drawn(FULL, 120)).values
KINDS = {"full": None, "diagonal": "diagonal", "counts": "poisson"}
KINDS["mixed"] = ["poisson", "categorical", Waits]


def quick_fit(data, emission=None):
    return ht.fit(data, 2, emission, starts=2, iterations=20)


@pytest.mark.parametrize(
    ("emission", "best", "free"), [(None, -1183.68, 23), ("diagonal", -1184.42, 20)]
)
def test_old_faithful_reaches_hmmlearns_best(emission, best, free):
    result = ht.fit(GEYSER, 3, emission)
    assert result.log_likelihoods[-1] == pytest.approx(best, abs=0.006)
    assert result.model.emission.means.shape == (3, 2)
    assert result.model.emission.features == ("waiting", "duration")
    assert result.free_parameters == free


@pytest.mark.parametrize("name", MODELS)
def test_fit_does_as_well_as_a_start_at_the_truth(name):
    rows = drawn(MODELS[name], 300, gaps=0.15)
    result = ht.fit([rows[:100], rows[100:]], 2, KINDS[name], starts=6)
    from_truth = ht.baum_welch(MODELS[name], [rows[:100], rows[100:]])
    assert result.log_likelihoods[-1] >= from_truth.log_likelihoods[-1] - 1e-3
    assert np.diff(from_truth.log_likelihoods).min() > -1e-9
    assert ht.viterbi_training(MODELS[name], rows).converged
    assert len(ht.baum_welch(MODELS[name], rows, 3, restarts=1).runs) == 2


def test_with_missing_values_em_reaches_what_an_optimiser_finds():
    needs("scipy")
    from scipy import optimize, stats

    x = FULL.observe(drawn(FULL, 80, gaps=0.3)).values
    present = ~np.isnan(x)
    groups = [(has, x[(present == has).all(axis=1)][:, has]) for has in np.unique(present, axis=0)]

    def unpacked(numbers):
        root = np.zeros((3, 3))
        root[np.tril_indices(3)] = numbers[3:]
        return numbers[:3], root @ root.T

    def loss(numbers):
        mean, matrix = unpacked(numbers)
        normal = stats.multivariate_normal
        return -sum(
            np.sum(normal.logpdf(rows, mean[has], matrix[np.ix_(has, has)]))
            for has, rows in groups
            if has.any()
        )

    best = optimize.minimize(loss, [1, 11, -1, 2, 0, 2, 0, 0, 2])
    for model in (ht.fit([x], 1).model, ht.from_paths([(["s"] * 80, x)])):
        assert ht.log_likelihood(model, x) == pytest.approx(-best.fun, abs=1e-6)
        assert model.emission.covariances[0] == pytest.approx(unpacked(best.x)[1], abs=1e-3)


@pytest.mark.parametrize("units", [(1, 1), (1e-9, 1e7)])
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("slope", [0, 0.7], ids=["a value", "a line"])
def test_a_collapsing_state_stops_at_a_floor_that_ignores_units(units, gaps, slope):
    x = np.random.default_rng(0).normal(size=(80, 2))
    x[40:, 0] += 8
    x[40:, 1] = 5 + slope * x[40:, 0]
    if gaps:
        x[::9, 0] = np.nan
    means = np.array([[0, 0], [8, 5 + 8 * slope]]) * units
    start = FULL.replace(emission=ht.MultivariateGaussian(means, [np.diag(units) ** 2] * 2))
    result = ht.baum_welch(start, x * units, 300)
    assert result.converged
    assert "A state has collapsed onto " + ("a line" if slope else "the value") in result.notes[0]
    matrix = result.model.emission.covariances[1] / np.outer(units, units)
    assert 1e-6 < np.linalg.eigvalsh(matrix)[0] ** 0.5 < 2e-5
    assert ht.MultivariateGaussian(means, result.model.emission.covariances)


def test_narrow_states_far_apart_are_not_floored():
    x = np.random.default_rng(0).normal(size=(200, 2)) * 1e-4 + np.repeat([[0], [1]], 100, axis=0)
    for emission in (None, "diagonal"):
        result = quick_fit([x], emission)
        assert result.model.emission.sds[0] == pytest.approx(x[:100].std(axis=0))
        assert not result.collapsed


@pytest.mark.parametrize("emission", [None, "diagonal"])
def test_a_large_offset_changes_nothing(emission):
    plain, shifted = (ht.fit([x], 2, emission, starts=3) for x in (X, X + np.array([1.7e9, 0, 0])))
    assert shifted.converged
    assert shifted.log_likelihoods[-1] == pytest.approx(plain.log_likelihoods[-1])


def test_a_state_that_is_never_visited_keeps_its_parameters():
    for model in MODELS.values():
        stuck = model.replace(initial=[1, 0], transition=np.eye(2))
        trained = ht.baum_welch(stuck, drawn(model, 50), 2).model
        assert trained.emitter[1:] == model.emitter[1:] and trained.emitter != model.emitter


@pytest.mark.parametrize("shape", [(300, 13), (2, 50), (2, 2)])
@pytest.mark.parametrize("emission", [None, "gaussian", "poisson", "categorical"])
def test_a_bare_array_is_a_question(shape, emission):
    for function in (ht.fit, ht.compare_states):
        with pytest.raises(ht.InputError, match=r"pass \[array\].*pass list\(array\)"):
            function(np.ones(shape), 2, emission)


def test_what_is_not_in_doubt_is_not_asked():
    def shape(data, emission=None):
        batch = quick_fit(data, emission).data
        return len(batch), len(batch.observed.features)

    assert shape([X]) == shape(X, "diagonal") == shape([X.tolist()]) == (1, 3)
    assert shape(FULL.observe(X)) == shape(ht.sample(FULL, 50, seed=0).observations) == (1, 3)
    assert shape(X.reshape(4, 30, 3)) == (4, 3)
    assert shape(list(X)) == (120, 0)
    assert shape(X[:, :1]) == shape(X[:, :1].T) == shape([X[:, 0]], "diagonal") == (1, 0)
    assert shape(X[:4].tolist()) == (4, 0)
    assert shape(X.reshape(-1, 5).tolist()) == (72, 0)
    with pytest.raises(ht.InputError, match=r"pass \[rows\]"):
        quick_fit(X[:5].tolist())


def test_frames_in_a_list_are_sequences_whatever_the_order_of_their_columns():
    needs("pandas")
    import pandas as pd

    frame = pd.DataFrame(X, columns=NAMES)
    result = quick_fit([frame[:60], frame[60:][NAMES[::-1]]])
    assert np.array_equal(result.data.observed.values, X) and len(result.data) == 2
    assert ht.compare_states(frame, [1, 2]).best["BIC"] == 2
    dates = pd.date_range("2020", periods=len(X))
    for column in (dates, dates.tz_localize("UTC"), dates.astype(str), dates - dates[0], "Ann"):
        with pytest.raises(ht.InputError, match=r"Column 'extra': .*Leave that column out"):
            quick_fit(frame.assign(extra=column))


def test_counts_in_several_columns_are_recognised():
    result = ht.fit([drawn(MODELS["counts"], 300)], 2, starts=4)
    assert result.model.emission.rates.shape == (2, 3)


@pytest.mark.parametrize(
    ("extra", "emission", "message"),
    [
        (np.full(120, 7.5), None, "Column 'd' is always 7.5"),
        (np.full(120, 7.5), "diagonal", "Column 'd' is always 7.5"),
        (np.full(120, np.nan), None, "Column 'd' has no values"),
        (X[:, 1] * 1.8 + 32, None, "Column 'd' can be worked out from 'b' by"),
        (1e-9 * (X[:, 0] - X[:, 2]), None, "from 'a' and 'c' by"),
        (X[:, 0] ** 2, ["gaussian"] * 3, "3 kinds, for 4 columns"),
        (X[:, 0] ** 2, dict.fromkeys(NAMES, "gaussian"), "no kind for the column 'd'"),
        (X[:, 0] ** 2, {"e": "gaussian"}, "emission names 'e'"),
        (X[:, 0] ** 2, "poisson", "Column 'a'.*not a count"),
    ],
)
def test_a_column_that_cannot_be_fitted_is_named(extra, emission, message):
    with pytest.raises(ht.InputError, match=message):
        quick_fit({**dict(zip(NAMES, X.T, strict=True)), "d": extra}, emission)


def test_columns_that_are_only_nearly_collinear_are_fitted():
    assert not quick_fit([np.column_stack([X, (X[:, 1] * 1.8 + 32).round(3)])]).collapsed
    assert quick_fit([np.vstack([X, [1e30] * 3])]).collapsed  # an outlier is no linear formula


@pytest.mark.parametrize("name", MODELS)
def test_from_paths_fits_each_state_to_its_own_observations(name):
    sample = ht.sample(MODELS[name], 200, seed=0)
    model = ht.from_paths([sample], emission=KINDS[name])
    first = np.array([row[0] for row in sample.observations])[np.array(sample.path) == "y"]
    assert model.emitter.sizes[1] == pytest.approx(first.mean())
    chain = ht.from_paths([(sample.path, sample.path)]).as_floats()
    assert model.transition == pytest.approx(chain.transition)


def test_from_paths_with_a_family_of_single_values():
    model = ht.from_paths([("a a b b", [1, 3, 10, 20])], emission="poisson")
    assert model.emission.rates.tolist() == [2, 15]
    with pytest.raises(ht.InputError, match="too few"):
        ht.from_paths([(["a"] * 118 + ["b"] * 2, X)])
