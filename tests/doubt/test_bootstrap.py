"""The bootstrap, against intervals that have a formula, and in the cases where it says nothing."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hmmteach as ht
from hmmteach.doubt import refits
from hmmteach.doubt.matching import best_assignment, matched, renumbered
from hmmteach.doubt.simulating import fewest_visits, simulated_like

A = [[0.9, 0.1], [0.2, 0.8]]
FLOWS = ht.HMM([0.5, 0.5], A, ht.Gaussian([0, 4], [1, 1]))


def trained(model, length=150, **options):
    return ht.baum_welch(model, [ht.sample(model, length, seed=0).observations], 500, **options)


@pytest.fixture(scope="module")
def fit():
    return trained(FLOWS)


@given(
    st.integers(1, 6).flatmap(
        lambda J: arrays(float, (J, J), elements=st.integers(0, 9), fill=st.nothing())
    )
)
def test_the_assignment_is_the_best_of_all(gains):
    rows = range(len(gains))
    order = best_assignment(gains)
    assert sorted(order) == list(rows)
    assert gains[rows, order].sum() == max(
        gains[rows, list(other)].sum() for other in itertools.permutations(rows)
    )


@pytest.mark.parametrize(
    "options",
    [{}, {"initial": "stationary"}, {"pseudocounts": 1}, {"fixed": ["emission", "initial"]}],
)
@pytest.mark.parametrize("model", [FLOWS, ht.examples.casino], ids=["Gaussian", "table"])
def test_leaping_ends_where_plain_em_does(model, options):
    slow = trained(model, 600, **options)
    start = ht.baum_welch(model, slow.data, 0, **options).model
    quick = refits.at_maximum(start, slow.data, slow.rules, 100)
    assert quick.transition == pytest.approx(slow.model.transition, abs=2e-3)
    assert quick.emitter.matrix == pytest.approx(slow.model.emitter.matrix, abs=2e-3)


def test_silent_states_and_fixed_moves_stay_as_they_were():
    model = ht.HMM(
        transition={
            "begin": {"a": 0.3, "b": 0.7},
            "a": {"a": 0.7, "b": 0.2, "end": 0.1},
            "b": {"a": 0.2, "b": 0.75, "end": 0.05},
        },
        emission={"a": {"x": 0.8, "y": 0.2}, "b": {"x": 0.1, "y": 0.9}},
        silent=["begin", "end"],
    )
    data = [ht.sample(model, seed=seed).observations for seed in range(30)]
    boot = ht.bootstrap(ht.baum_welch(model, data, 300, fixed=["initial", "end"]), 10)
    is_free = boot.parameters["transition"].is_free
    assert is_free.sum() == 4
    assert np.ptp(boot.values("transition"), axis=0)[~is_free].max() < 1e-9
    assert "a → b" in boot._repr_mimebundle_()["text/html"]


def test_one_state_has_the_textbook_interval():
    result = trained(ht.HMM([1], [[1]], ht.Gaussian([50], [10])), 400)
    [mean], [sd] = result.model.emission.means, result.model.emission.sds
    [low], [high] = ht.bootstrap(result, 500).interval("means", 0.9)
    assert (low, high) == pytest.approx((mean - 1.645 * sd / 20, mean + 1.645 * sd / 20), abs=0.12)


def test_states_are_matched_even_if_only_their_spreads_differ():
    model = ht.HMM(
        np.ones(3),
        20 * np.eye(3) + 1,
        ht.Gaussian([0, 0, 0], [1e-6, 1e-5, 1e-4]),
        row_sums="normalise",
    )
    result = trained(model, 300)
    data, x = simulated_like(result.data, result.model, random.Random(0))
    for order in itertools.permutations(range(3)):
        assert matched(renumbered(result.model, np.array(order)), data, x, result) == result.model


def test_states_that_a_fixed_table_tells_apart_are_not_renumbered():
    result = trained(FLOWS, fixed="transition")
    data, x = simulated_like(result.data, result.model, random.Random(0))
    assert matched(result.model, data, 1 - x, result) == result.model
    low, high = ht.bootstrap(result, 5).interval("transition")
    assert low.tolist() == high.tolist() == A


def test_units_play_no_part(fit):
    model = fit.model.replace(emission=ht.Gaussian([7e-6, 11e-6], [1e-6, 1e-6]))
    small = ht.baum_welch(model, [1e-6 * (7 + fit.data.observed.values)], 500)
    ours, theirs = (ht.bootstrap(one, 20).interval("sds", 0.8) for one in (fit, small))
    np.testing.assert_allclose(ours, 1e6 * np.array(theirs), rtol=1e-3)


def test_the_data_have_the_same_lengths_gaps_and_known_positions():
    casino = ht.examples.casino
    data = casino.observe_all(["66?1", casino.observe("?123456", known={2: "loaded"})])
    simulated, x = simulated_like(data, casino.as_floats(), random.Random(0))
    assert simulated.bounds.tolist() == [0, 4, 11]
    assert simulated.observed.missing.tolist() == data.observed.missing.tolist()
    assert simulated.observed.known.tolist() == [-1] * 6 + [x[6]] + [-1] * 4


def test_a_model_that_ends_draws_its_own_lengths():
    model = ht.HMM([1], [[0.8]], [[0.5, 0.5]], end=[0.2])
    data = [ht.sample(model, seed=seed).observations for seed in range(100)]
    boot = ht.bootstrap(ht.baum_welch(model, data), 100)
    assert boot.values("end").std() == pytest.approx(0.2 * 0.8**0.5 / 10, rel=0.25)
    assert "stationary" not in boot.names


def test_a_stationary_start_is_kept():
    boot = ht.bootstrap(trained(FLOWS, initial="stationary"), 20)
    np.testing.assert_allclose(boot.values("initial"), boot.values("stationary"))
    low, high = boot.interval("initial", 0.8)
    assert (0 < low).all() and (high < 1).all()


def test_one_sequence_says_nothing_of_its_start(fit):
    boot = ht.bootstrap(fit, 40)
    assert np.array(boot.interval("initial")).tolist() == [[0, 0], [1, 1]]
    assert boot.notes == (
        'One sequence has only one start, so "initial" has the interval from 0 to 1.',
    )


def test_a_move_that_was_never_seen_is_not_ruled_out():
    boot = ht.bootstrap(ht.fit([ht.examples.nile_flows], 2, "gaussian"), 40)
    low, high = boot.interval("transition")
    assert low[0, 1] == pytest.approx(0, abs=1e-6) and high[0, 1] > 0.04  # 0 of 71 moves
    assert np.array(boot.interval("stationary")).tolist() == [[0, 0], [1, 1]]
    assert any("boundary" in note for note in boot.notes)


def test_a_zero_that_was_given_is_sure():
    model = FLOWS.replace(initial=[1, 0], transition=[[0.97, 0.03], [0, 1]])
    boot = ht.bootstrap(trained(model), 10)
    low, high = boot.interval("transition")
    assert low[1].tolist() == high[1].tolist() == [0, 1] and low[0, 1] < high[0, 1]
    assert np.array(boot.interval("initial")).tolist() == [[1, 0], [1, 0]]


def test_data_sets_that_lack_a_state_are_drawn_again(monkeypatch):
    model = ht.HMM([1, 0], [[0.9, 0.1], [0, 1]], ht.Poisson([5, 30]))
    result = ht.baum_welch(model, [4, 5, 6, 5, 7, 3, 5, 6, 30, 28])
    boot = ht.bootstrap(result, 200)
    assert boot.redrawn / 200 == pytest.approx([1 / 8, (7 / 8) ** 9], abs=0.08)
    assert not boot.lacking.any() and "the state 1. They were drawn again" in boot.notes[0]
    monkeypatch.setattr(refits, "MOST_DRAWS", 1)
    boot = ht.bootstrap(result, 40)
    assert boot.lacking[1] > 0 and "the state 1. A refit may use" in boot.notes[0]


def test_a_rare_state_does_not_widen_the_intervals_of_a_common_one():
    x = np.repeat([0, 2, 0, 1, 0, 2, 0, 1, 0], [100, 3, 100, 300, 100, 3, 100, 300, 100])
    means = np.array([10, 14, 30])
    start = ht.HMM([1 / 3] * 3, 0.7 * np.eye(3) + 0.1, ht.Gaussian(means, [1.5] * 3))
    result = ht.baum_welch(start, [np.random.default_rng(1).normal(means[x], 1.5)], 200)
    boot = ht.bootstrap(result, 100)
    low, high = boot.interval("means")
    assert high[1] - low[1] < 0.8  # the textbook's width for 600 values is 0.24
    assert boot.interval("transition")[1][1, 2] < 0.06 and "1 → 2" in boot.notes[-1]


@pytest.mark.parametrize(("visits", "fewest"), [(0, 0), (1, 1), (3, 1), (4, 2)])
def test_the_visits_that_a_simulated_state_needs(visits, fewest):
    data = FLOWS.observe_all([[-5] * 9 + [9] * visits + [None] * 5])
    assert fewest_visits(FLOWS.as_floats(), data).tolist() == [2, fewest]


@pytest.mark.parametrize("visits", [9, 10])
def test_a_state_with_few_observations_is_named(visits):
    result = ht.baum_welch(FLOWS, [np.r_[np.linspace(-1, 1, 30), np.linspace(8, 9, visits)]])
    notes = " ".join(ht.bootstrap(result, 2).notes)
    assert ("fewer than 10 observations of the state 1." in notes) == (visits < 10)


def test_a_rate_of_zero_has_no_interval():
    boot = ht.bootstrap(trained(ht.HMM([0.5, 0.5], A, ht.Poisson([0, 9]))), 10)
    assert np.isnan(boot.interval("rates")).tolist() == [[True, False]] * 2


def test_bad_refits_are_counted_and_left_out(fit, monkeypatch):
    rare = ht.baum_welch(FLOWS, [0.1, -1, 0.4, 1.2, 6, 9, 7.5, -0.3, 0.8, -0.6, 0], 500)
    boot = ht.bootstrap(rare, 60)
    assert boot.collapsed > 0 and len(boot.models) + boot.collapsed + boot.not_converged == 60
    assert boot.values("sds").min() > 1e-3 and boot.first_collapse in boot.notes[0]
    assert "state " in boot.first_collapse.lower()
    monkeypatch.setattr(refits, "ITERATIONS", 1)
    boot = ht.bootstrap(fit, 5)
    assert (boot.not_converged, boot.models) == (5, ())
    with pytest.raises(ht.InputError, match="5 of the 5 refits did not converge"):
        boot.interval("means")


def test_an_interrupt_keeps_what_is_done(fit, monkeypatch):
    whole, at_maximum, calls = ht.bootstrap(fit, 10), refits.at_maximum, itertools.count()

    def interrupted(*arguments):
        if next(calls) == 4:
            raise KeyboardInterrupt
        return at_maximum(*arguments)

    monkeypatch.setattr(refits, "at_maximum", interrupted)
    boot = ht.bootstrap(fit, 10)
    assert boot.interrupted and boot.models == whole.models[:4]
    assert "interrupted" in boot.notes[0]


def test_too_few_refits_and_an_unfinished_fit_are_named(fit):
    assert "at least 39" in ht.bootstrap(fit, 38).notes[0]
    assert "at least 39" not in ht.bootstrap(fit, 39).notes[0]
    unfinished = ht.baum_welch(ht.examples.earthquakes, ht.examples.earthquakes_counts, 1)
    assert any("not at a maximum" in note for note in ht.bootstrap(unfinished, 2).notes)


def test_every_kind_of_emission():
    class Exponential(ht.Family):
        def log_density(self, x):
            return np.log(self.rates) - self.rates * x

        def fit(self, x, gamma):
            return Exponential(rates=gamma.sum(axis=0) / (gamma * x).sum(axis=0))

    table = [{"a": 0.9, "b": 0.1}, {"a": 0.2, "b": 0.8}]
    kinds = {
        "rates": Exponential(rates=[0.1, 5]),
        "covariances": ht.MultivariateGaussian([[0, 0], [4, 4]], [np.eye(2)] * 2),
        "sds": ht.DiagonalGaussian([[0, 0], [4, 4]], np.ones((2, 2))),
        "emission door": ht.Independent({"n": ht.Poisson([1, 9]), "door": table}),
        "emission": table,
    }
    for name, emission in kinds.items():
        boot = ht.bootstrap(trained(ht.HMM([0.5, 0.5], A, emission)), 20)
        low, high = boot.interval(name, 0.9)
        assert (low < boot.estimate(name)).all() and (boot.estimate(name) < high).all(), name


def test_refusals(fit):
    with pytest.raises(ht.InputError, match="whole result"):
        ht.bootstrap(fit.model)
    for count in (1, 2.5, refits.MAX_COUNT + 1):
        with pytest.raises(ht.InputError, match="count"):
            ht.bootstrap(fit, count)
    with pytest.raises(ht.InputError, match="choose from 'means', 'sds', 'transition'"):
        ht.bootstrap(fit, 2).interval("rates")
    with pytest.raises(ht.InputError, match="collapsed"):
        ht.bootstrap(ht.baum_welch(FLOWS, [0, 0, 0, 0, 3, 5, 4, 6, 2.5]))
