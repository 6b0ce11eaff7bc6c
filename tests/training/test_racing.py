"""The race of `fit` ends early only if its starts agree, and its leaps keep the record true."""

import itertools

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import fast
from hmmteach.core import Rules
from hmmteach.training.leaping import with_leaps
from hmmteach.training.racing import Race
from tests.benchmarks.maxima import simulated

BEST = ht.baum_welch(ht.examples.nile, ht.examples.nile_flows)
# EM cannot tell these two states apart.
STUCK = ht.HMM([0.5, 0.5], np.full((2, 2), 0.5), ht.Gaussian([900, 900], [150, 150]))


@pytest.mark.parametrize(
    ("starts", "count", "used"),
    [
        ("+++", 20, 3),
        ("+--++", 20, 5),
        ("++", 2, None),
        ("+" * 10, 60, 10),
        ("+" * 9, 60, None),
        ("+------++", 20, 9),
        ("+-------++", 20, None),
    ],
)
def test_how_many_starts_must_agree(starts, count, used):
    race = Race(BEST.data, BEST.rules, 1000)
    models = iter([BEST.model if start == "+" else STUCK for start in starts + "-"])
    race.begin(models, count)
    assert race.is_decided == (used is not None)
    if race.is_decided:
        assert len(list(models)) == len(starts) + 1 - used
    assert race.leaders[0].log_likelihoods[-1] == pytest.approx(-629.80, abs=0.01)


def test_starts_that_agree_on_a_collapse_decide_nothing():
    x = np.r_[np.zeros(20), np.linspace(5, 9, 20)]
    start = ht.baum_welch(STUCK.replace(emission=ht.Gaussian([0, 7], [0.1, 1])), [x])
    race = Race(start.data, start.rules, 1000)
    race.begin([start.model] * 4, 4)
    assert start.collapsed and not race.is_decided


@pytest.mark.parametrize("seed", range(25, 50, 4))  # each family, and each shape
def test_leaps_never_fall_and_their_scores_are_true(seed):
    case = simulated(seed)
    data = case.truth.observe_all(case.sequences)
    steps = list(itertools.islice(with_leaps(case.truth.as_floats(), data, Rules()), 20))
    scores = [step.log_likelihood for step in steps]
    assert (np.diff(scores) > -1e-8).all()
    assert scores == pytest.approx([fast.log_likelihood(step.before, data) for step in steps])


@pytest.mark.parametrize("seed", range(2))
def test_one_state_in_disguise_does_not_beat_a_collapse(seed):
    rng = np.random.default_rng(3)
    chance = np.where(np.arange(800) // 20 % 2, 0.8, 0.1)
    rain = (rng.gamma(0.8, 6, 800) * (rng.random(800) < chance)).round(1)
    result = ht.fit(rain, 2, seed=seed)
    assert result.bic == np.inf and "onto the value 0" in result.notes[0]


def test_states_that_all_emit_alike_get_a_note():
    assert "emit alike" in " ".join(ht.fit([3] * 30, 2, "poisson").notes)


def test_lengths_are_not_taken_for_names():
    with pytest.raises(ht.InputError, match="lengths"):
        ht.fit(ht.examples.nile_flows, [40, 60])
    assert ht.fit(ht.examples.nile_flows, [40, 61], "gaussian").model.states == (40, 61)


def test_a_comparison_prints_its_choice():
    assert "'BIC': 2" in repr(ht.compare_states(ht.examples.nile_flows, 2, "gaussian"))
