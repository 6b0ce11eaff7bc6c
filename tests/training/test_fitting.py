"""Counts, measurements and text: against published fits, hmmlearn and path enumeration."""

import inspect
import math
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmteach as ht
from tests.needs import needs

ex = ht.examples


class Exponential(ht.Family):
    def log_density(self, x):
        return np.log(self.rates) - self.rates * x

    def fit(self, x, gamma):
        return Exponential(rates=gamma.sum(0) / (gamma * x).sum(0))


WAITS = ht.HMM([0.5, 0.5], [[0.95, 0.05], [0.1, 0.9]], Exponential(rates=[0.2, 5]))


def test_the_earthquakes_as_published():
    trained = ht.baum_welch(ex.earthquakes, ex.earthquakes_counts, 500)
    assert trained.log_likelihoods[0] == pytest.approx(-413.2754, abs=1e-4)
    assert trained.log_likelihoods[-1] == pytest.approx(-341.8787, abs=1e-4)
    assert trained.model.emission.rates == pytest.approx([15.4208, 26.0182], abs=1e-3)


def test_the_nile_as_published():
    trained = ht.baum_welch(ex.nile, ex.nile_flows, 500)
    assert trained.log_likelihoods[-1] == pytest.approx(-629.8045, abs=1e-4)
    assert trained.model.emission.means == pytest.approx([1097.153, 850.757], abs=1e-2)
    assert trained.model.emission.sds == pytest.approx([133.748, 124.446], abs=1e-2)
    assert 1871 + list(ht.viterbi(trained.model, ex.nile_flows).path).index("low") == 1899


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from(["poisson", "gaussian", "table"]))
def test_against_hmmlearn(seed, J, kind):
    needs("hmmlearn")
    rng = np.random.default_rng(seed)
    emission = {
        "poisson": ht.Poisson(rng.uniform(0.5, 20, J)),
        "gaussian": ht.Gaussian(rng.normal(0, 0.3, J), rng.uniform(0.1, 0.3, J)),
        "table": rng.dirichlet(np.ones(4), J),
    }[kind]
    model = ht.HMM(rng.dirichlet(np.ones(J)), rng.dirichlet(np.ones(J), J), emission)
    o, peer = np.array(ht.sample(model, 120, seed=seed).observations), ht.to_hmmlearn(model)
    assert ht.log_likelihood(model, o) == pytest.approx(peer.score(o[:, None]))
    assert ht.viterbi(model, o).log_probability == pytest.approx(peer.decode(o[:, None])[0])
    for gamma in (ht.posterior(model, o), ht.smoothed(model, o)):
        np.testing.assert_allclose(gamma, peer.predict_proba(o[:, None]), atol=1e-9)
    ours = ht.baum_welch(model, o, 1)
    theirs = ht.from_hmmlearn(peer.set_params(n_iter=1).fit(o[:, None]))
    assert ht.log_likelihood(theirs, o) == pytest.approx(ours.log_likelihoods[-1])
    assert (ours.aic, ours.bic) == pytest.approx((peer.aic(o[:, None]), peer.bic(o[:, None])))


@pytest.mark.parametrize("covariance", ["diag", "full", "spherical", "tied"])
def test_each_of_hmmlearns_gaussians(covariance):
    x = np.array(ex.nile_flows, float)[:, None]
    peer = needs("hmmlearn.hmm").GaussianHMM(2, covariance, random_state=0).fit(x)
    assert ht.log_likelihood(ht.from_hmmlearn(peer), x) == pytest.approx(peer.score(x))


def test_an_outlier_of_a_thousand_sds():
    model = ex.nile.replace(emission=ht.Gaussian([0, 1], [1, 1]))
    o = [0.1, 1000, 0.9]
    by_paths = np.logaddexp.reduce([float(p.ln()) for _, p in ht.enumerate_paths(model, o)])
    assert ht.log_likelihood(model, o) == pytest.approx(by_paths, rel=1e-12)
    assert ht.posterior(model, o)[1] == pytest.approx([0, 1], abs=1e-15)
    assert np.isfinite(ht.baum_welch(model, o).log_likelihoods).all()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_collapsing_variance_stops_and_is_reported(offset):
    o = np.array([5.0] * 30 + [*np.random.default_rng(0).normal(9, 1, 30)]) + offset
    trained = ht.baum_welch(
        ex.nile.replace(emission=ht.Gaussian([offset + 4, offset + 9], [1, 1])), o
    )
    assert trained.converged and "collapsed" in trained.notes[0]
    assert trained.model.emission.means == pytest.approx([o[0], o[30:].mean()], abs=1e-5)
    assert ht.fit([7.5] * 10, 2).model.emission.means.tolist() == [7.5, 7.5]


def test_an_empty_state_and_missing_values():
    model = ht.HMM([1, 0], [[1, 0], [0.5, 0.5]], ht.Poisson([1, 9]))
    trained = ht.baum_welch(model, [[2, None, 4], [None]])
    assert trained.model.emission.rates == pytest.approx([3, 9]) and trained.length == 2
    assert ht.baum_welch(model, [[0, 0]]).log_likelihoods[-1] == pytest.approx(0)


@pytest.mark.parametrize("seed", range(4))
def test_fit_finds_the_best_three_states(seed):
    result = ht.fit([ex.earthquakes_counts], states=3, emission="poisson", seed=seed)
    assert result.log_likelihoods[-1] == pytest.approx(-328.5275, abs=1e-3)
    assert result.model.emission.rates == pytest.approx([13.1338, 19.7132, 29.7097], abs=1e-2)
    assert result.bic == pytest.approx(11 * math.log(107) + 2 * 328.5275, abs=1e-2)


@pytest.mark.parametrize(
    ("data", "family"),
    [
        (ex.earthquakes_counts, ht.Poisson),
        (ex.nile_flows, ht.Gaussian),
        (np.array(ex.nile_flows) / 7, ht.Gaussian),
        (ex.casino_rolls, ht.core.Table),
        ([[*map(int, ex.casino_rolls)]], ht.core.Table),
        (["hot", "hot", "cold", None, "hot"], ht.core.Table),
    ],
)
def test_fit_needs_only_data_and_a_number(data, family):
    assert type(ht.fit(data, 2, starts=4).model.emitter) is family


def test_states_that_differ_only_in_spread():
    model = ex.nile.replace(emission=ht.Gaussian([0, 0], [1, 4]))
    fitted = ht.fit(ht.sample(model, 600, seed=1).observations, 2).model
    assert sorted(fitted.emission.sds) == pytest.approx([1, 4], rel=0.15)


def test_a_family_of_ones_own(tmp_path):
    drawn = ht.sample(WAITS, 1500, seed=0)
    fitted = ht.fit(drawn.observations, ["slow", "quick"], Exponential, starts=4).model
    assert fitted.emission.rates == pytest.approx([0.2, 5], rel=0.12)
    ht.save(fitted, tmp_path / "waits.toml")
    assert (
        ht.load(tmp_path / "waits.toml").emission.rates.tolist() == fitted.emission.rates.tolist()
    )


def test_comparing_numbers_of_states():
    o = ht.sample(ex.earthquakes, 300, seed=2).observations
    comparison = ht.compare_states(o, [1, 2, 3], "poisson")
    one, two, _ = comparison.candidates
    assert comparison.best["BIC"] == 2 and two.held_out > one.held_out + 20
    rate = np.mean(o[:225])
    assert one.held_out == pytest.approx(
        sum(x * math.log(rate) - rate - math.lgamma(x + 1) for x in o[225:])
    )


def test_sampled_paths_follow_the_posterior():
    model, o = ex.ice_cream, "213"
    drawn = Counter(map(tuple, ht.sample_paths(model, o, 20_000, seed=0)))
    for path, joint in ht.enumerate_paths(model, o):
        assert drawn[path] / 20_000 == pytest.approx(
            float(joint / ht.likelihood(model, o)), abs=0.01
        )


TAGGED = [
    ("D N V", "the dog barks"),
    ("D N V", "the cat sleeps"),
    ("N V", "dogs sleep"),
    ("D N", "the dog"),
]


def test_counting_finds_its_labels():
    model = ht.from_paths(TAGGED, end=True)
    assert model.states == ("D", "N", "V") and model.symbols[:3] == ("barks", "cat", "dog")
    assert model.transition[1].tolist() == [0, 0, F(3, 4)] and model.emission[1, 2] == F(1, 2)
    assert model.as_floats() == model.replace().as_floats()
    with pytest.raises(ht.InputError, match=r"'fox' at position 1 .*unknown="):
        ht.viterbi(model, "the fox barks")


def test_unseen_words_count_as_those_seen_once():
    model = ht.from_paths(TAGGED, unknown="<unk>")
    assert model.emission[:, -1].tolist() == [0, F(2, 6), F(3, 6)]
    assert list(ht.viterbi(model, "The fox runs").path) == ["D", "N", "V"]
    assert (
        ht.likelihood(model.replace(initial=[1, 0, 0]), "the fox")
        > 0
        < ht.likelihood(model, "barks the")
    )


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["the/D dog/N"], "item 0"),
        ([("AB", "xyz")], "Pair 0"),
        (3, "pairs"),
        ([([], [])], "no symbols"),
    ],
)
def test_bad_pairs(pairs, message):
    with pytest.raises(ht.InputError, match=message):
        ht.from_paths(pairs)


def test_a_fixed_end_near_one_leaves_the_moves_possible():
    model = ht.HMM([1], np.array([[1e-30]]), [[1]], end=np.array([1.0]))
    trained = ht.baum_welch(model, [[0, 0, 0]], 3, fixed={"end"})
    assert trained.log_likelihoods[-1] == pytest.approx(2 * math.log(1e-30))


GOOD = {
    "model": ex.casino,
    "observations": "661",
    "sequences": ["661", "16"],
    "path": ["fair"] * 3,
    "labelled": [("ABA", "xyx")],
    "states": 2,
    "length": 3,
    "steps": [*ht.viterbi_steps(ex.casino, "6")],
}
CALLS = [getattr(ht, name) for name in ht.__all__ if inspect.isfunction(getattr(ht, name))]


@pytest.mark.parametrize(
    "call",
    [c for c in CALLS if c.__name__ not in ("save", "load", "read_observations", "use_notation")],
)
def test_every_wrong_argument_gets_a_message(call):
    parameters = inspect.signature(call).parameters
    needed = {
        name: GOOD.get(name, "x")
        for name, p in parameters.items()
        if p.default is p.empty or name == "length"
    }
    for name in parameters:
        for wrong in (
            3,
            -1,
            2.5,
            "x",
            None,
            [],
            [[]],
            {"a": 1},
            object(),
            ex.casino,
            np.ones((1, 1, 1)),
        ):
            try:
                result = call(**needed | {name: wrong})
                if inspect.isgenerator(result):
                    next(result)
            except ht.InputError:
                pass
            except Exception as error:
                pytest.fail(f"{name}={wrong!r:.30} raises {error!r}")
