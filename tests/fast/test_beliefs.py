"""The public beliefs, sampled paths and best routes, by either backend, against listed paths."""

import math
import tracemalloc
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

import hmmteach as ht
from hmmteach import core, fast
from hmmteach.fast import backends
from tests.core import test_silent_states as silent
from tests.strategies import problems

CASINO = ht.examples.casino
BELIEFS = [ht.filtered, ht.predicted, ht.smoothed, ht.smoothed_pairs]
keeps_its_backend = settings(suppress_health_check=list(HealthCheck))


def use(backend, monkeypatch):
    monkeypatch.setattr(fast, "_backends", backends.Backends())
    monkeypatch.setattr(backends, "PATIENCE", {"numpy": math.inf, "numba": 0}[backend])


@pytest.fixture(params=["numpy", "numba"])
def backend(request, monkeypatch):
    use(request.param, monkeypatch)
    yield
    assert fast._backends.has_numba  # or else numpy has answered in its place


def outcome(function, *arguments):
    try:
        return np.asarray(function(*arguments), float)
    except ht.InputError as error:
        return repr(error)


def assert_floats_agree_with_fractions(model, o):
    calls = [(function, ()) for function in (ht.likelihood, *BELIEFS)]
    for function, rest in [*calls, (ht.predicted, (0,)), (ht.predicted, (5,))]:
        right = outcome(function, model, o, *rest)
        ours = outcome(function, model.as_floats(), o, *rest)
        if isinstance(right, str):
            assert ours == right
        else:
            assert ours.shape == right.shape
            np.testing.assert_allclose(ours, right, rtol=1e-11)


@keeps_its_backend
@given(problems())
def test_floats_agree_with_fractions(backend, problem):
    assert_floats_agree_with_fractions(*problem)


@keeps_its_backend
@given(silent.problems())
def test_silent_states_against_listed_routes(backend, problem):
    model, o = problem
    assert_floats_agree_with_fractions(model, o)
    routes = silent.listed(model, o)
    assert ht.likelihood(model.as_floats(), o) == pytest.approx(float(sum(routes.values())))

    for best in (ht.viterbi(model, o), ht.viterbi_each(model, [o, o])[1]):
        assert routes[best.route] == max(routes.values())
        assert best.log_probability == pytest.approx(math.log(routes[best.route]))
        assert best.path.tolist() == [state for state in best.route if state in model.states]
        assert tuple(best.indices) == ht.backtrack(ht.viterbi_steps(model, o))

    decoded = ht.posterior_decoding(model, o)
    summed = ht.path_probability(model, o, decoded.path)
    assert math.exp(decoded.log_probability) == pytest.approx(float(summed))

    for algorithm in ("forward", "backward", "viterbi"):
        steps = sorted(getattr(ht, f"{algorithm}_steps")(model, o), key=lambda step: step.n)
        window = fast.log_columns(model, model.observe(o), algorithm, 0, len(o))
        np.testing.assert_allclose(window, [step.log_values for step in steps], atol=1e-12)


def test_the_best_route_beats_two_routes_that_add_up_to_more(backend):
    best = ht.viterbi(silent.TWO_ROUTES, "a")
    assert (best.path.tolist(), best.route) == (["Y"], ("begin", "Y", "end"))
    assert math.exp(best.log_probability) == pytest.approx(0.4)
    assert ht.posterior_decoding(silent.TWO_ROUTES, "a").path.tolist() == ["X"]


def test_sampled_paths_follow_the_listed_ones(backend):
    model = ht.HMM(
        [1, 2, 0],
        [[3, 1, 1], [0, 2, 1], [1, 1, 4]],
        [[1, 3], [2, 1], [1, 1]],
        end=[1, 0, 3],
        states=["one", 2, "three"],
        row_sums="normalise",
    )
    o = model.observe([0, None, 1, 1], known={2: "three"})
    drawn = Counter(map(tuple, ht.sample_paths(model, o, 40_000, seed=0)))
    for path, joint in ht.enumerate_paths(model, o):
        assert drawn[path] / 40_000 == pytest.approx(joint / ht.likelihood(model, o), abs=0.01)
        assert joint or not drawn[path]


@pytest.mark.parametrize(("length", "count"), [(40_000, 1), (300, 7), (20, 9_000)])
def test_a_seed_gives_the_same_paths_in_both_backends(length, count, monkeypatch):
    o, paths = np.random.default_rng(0).integers(1, 7, length), []
    for name in ("numpy", "numba"):
        use(name, monkeypatch)
        paths.append(ht.sample_paths(CASINO, o, count, seed=3))
    assert paths[0].shape == (count, length)
    np.testing.assert_array_equal(*paths)


def test_looking_far_ahead_in_a_model_that_ends(backend):
    """A^ahead is far below the smallest float."""
    model = ht.HMM([0.5, 0.5], [[0.4, 0.1], [0.2, 0.3]], [[1], [1]], end=[0.5, 0.5]).as_floats()
    np.testing.assert_allclose(ht.predicted(model, [0, 0], 10**6), [[2 / 3, 1 / 3]] * 2)


def test_the_only_state_that_goes_on_is_below_the_smallest_float(backend):
    transition = [[0.5, 0], [0, 0]]
    model = ht.HMM([0.5, 0.5], transition, ht.Gaussian([0, 100], [1, 1]), end=[0.5, 1])
    assert ht.filtered(model, [100]).tolist() == [[0, 1]]
    assert ht.predicted(model, [100]).tolist() == [[1, 0]]


def test_an_outlier_leaves_later_beliefs_alone(backend):
    model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], ht.Gaussian([0, 1], [1, 1]))
    o = [0.2, 1e9, 0.4, math.nan, -1]
    for function in BELIEFS:
        right = getattr(core, function.__name__)(model, o)
        np.testing.assert_allclose(function(model, o), right, atol=1e-12)


def test_a_likelihood_beyond_the_range_of_a_float(backend):
    L = ht.likelihood(CASINO.as_floats(), "6" * 5_000)
    assert isinstance(L, Decimal)
    assert float(L.ln()) == pytest.approx(ht.log_likelihood(CASINO, "6" * 5_000))


@pytest.mark.parametrize("function", [ht.likelihood, *BELIEFS])
def test_a_long_input_in_fractions_is_told_the_quick_way(function):
    with pytest.raises(ht.InputError, match=r"model\.as_floats\(\)"):
        function(CASINO, "6" * 100_000)


@pytest.mark.parametrize("J", [2, 3, 5])
@pytest.mark.parametrize("function", [*BELIEFS, ht.sample_paths])
def test_little_more_memory_is_needed_than_the_result(function, J, monkeypatch):
    use("numba", monkeypatch)
    rng = np.random.default_rng(J)
    model = ht.HMM(rng.random(J), rng.random((J, J)), rng.random((J, 4)), row_sums="normalise")
    o = model.observe(rng.integers(4, size=500_000))
    function(model, o)
    tracemalloc.start()
    result = function(model, o)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + 1e6


def test_a_very_far_prediction_is_the_stationary_distribution():
    assert ht.predicted(CASINO.as_floats(), "6", 10**18)[0] == pytest.approx([2 / 3, 1 / 3])
