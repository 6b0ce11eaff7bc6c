"""Inputs on which HMM programs are known to go wrong."""

import math

import numpy as np
import pytest
from pytest import approx

import hmmteach as ht
from hmmteach import examples

IDENTITY, UNIFORM, NOISY = [[1, 0], [0, 1]], [[0.5, 0.5]] * 2, [[0.9, 0.1], [0.1, 0.9]]


def test_a_state_that_falls_far_behind_can_still_win():
    coins = ht.HMM([0.5, 0.5], IDENTITY, NOISY)
    assert ht.log_likelihood(coins, "0" * 400 + "1" * 500) == approx(-974.407, abs=5e-4)
    assert ht.posterior(coins, "0" * 9 + "1" * 10) == approx(np.tile([0.1, 0.9], (19, 1)))
    trap = ht.HMM([1, 0], [[0.5, 0.5], [0, 1]], [[0.5, 0.5], [1, 0]])
    assert ht.log_likelihood(trap, "0" * 600 + "1") == approx(-832.470, abs=5e-4)


def test_an_unreachable_state_that_would_fit_better():
    model = ht.HMM([1, 0], IDENTITY, NOISY)
    assert ht.posterior(model, "1" * 400) == approx(np.tile([1, 0], (400, 1)))
    assert ht.baum_welch(model, ["1" * 400], 2).model.emission == approx(
        np.array([[0, 1], [0.1, 0.9]])
    )


def test_zeros_stay_zero():
    model = ht.HMM([1, 0, 0], [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]], [[0.5, 0.5]] * 3)
    assert ht.posterior(model, "010") == approx(
        np.array([[1, 0, 0], [0.5, 0.5, 0], [0.25, 0.5, 0.25]])
    )
    for options in ({}, {"pseudocounts": 1}, {"restarts": 2}):
        trained = ht.baum_welch(model, ["010"], 3, **options).model
        assert not trained.transition[model.transition == 0].any()


def test_a_tiny_likelihood_is_never_zero():
    model = ht.HMM(np.array([0.5, 0.5]), UNIFORM, [[0.25] * 4] * 2, symbols="ACGT")
    assert ht.log_likelihood(model, "ACGT" * 150) == approx(-831.7766, abs=5e-5)
    assert f"{ht.likelihood(model, 'ACGT' * 150):.3e}" == "5.808e-362"
    *_, last = ht.forward_steps(model, "ACGT" * 150)
    assert last.log_values == approx([-831.7766 - math.log(2)] * 2, abs=5e-5)


def test_an_impossible_sequence_names_its_place():
    model = ht.HMM([1, 0], IDENTITY, IDENTITY)
    assert ht.log_likelihood(model, "01") == -math.inf
    for function in (ht.viterbi, ht.posterior, ht.baum_welch, ht.filtered, ht.viterbi_training):
        with pytest.raises(ht.ImpossibleError, match="position 1"):
            function(model, "010")
    for function in (ht.baum_welch, ht.viterbi_training):
        with pytest.raises(ht.ImpossibleError, match=r"Sequence 1 .* position 2"):
            function(model, ["00", "001"])
    with pytest.raises(ht.ImpossibleError, match="may end after position 1"):
        ht.viterbi(examples.splice_site, "CG")


def test_an_unvisited_state_keeps_its_rows():
    step = next(ht.em_steps(ht.HMM([1, 0], [[1, 0], [0.5, 0.5]], UNIFORM), ["010"]))
    assert step.model.emission == approx(np.array([[2 / 3, 1 / 3], [0.5, 0.5]]))
    assert step.model.transition[1] == approx([0.5, 0.5])
    assert "State 1 is never left" in step.notes[0]


def test_pseudocounts_may_lower_the_likelihood():
    model = ht.HMM([0.5, 0.5], UNIFORM, [[0.9, 0.1]] * 2)
    result = ht.baum_welch(model, ["0" * 9 + "1"], pseudocounts={"emission": 1})
    assert result.log_likelihoods[:2] == approx([-3.2508, -3.7109], abs=5e-5)


def test_identical_states_are_pointed_out_and_restarts_part_them():
    model = ht.HMM([0.5, 0.5], UNIFORM, UNIFORM)
    stalled = ht.baum_welch(model, ["0001"])
    assert stalled.converged
    assert "identical" in stalled.notes[0] and "restarts" in stalled.notes[0]
    restarted = ht.baum_welch(model, ["0001"], 30, restarts=3, seed=1)
    assert restarted.log_likelihoods[-1] > stalled.log_likelihoods[-1] + 0.1
    assert restarted.model == ht.baum_welch(model, ["0001"], 30, restarts=3, seed=1).model


def test_the_likeliest_states_can_be_an_impossible_path():
    model = ht.HMM([0.4, 0.3, 0.3], [[1, 0, 0], [0, 0, 1], [0, 0, 1]], [[1]] * 3)
    best, states = ht.viterbi(model, "00"), ht.posterior_decoding(model, "00")
    assert (list(best.path), best.log_probability) == ([0, 0], approx(math.log(0.4)))
    assert (list(states.path), states.is_possible) == ([0, 2], False)


def test_tied_paths_are_the_same_in_every_kind_of_number():
    model, diary = examples.ice_cream, examples.ice_cream_diary
    first, second = ht.best_paths(ht.viterbi_steps(model, diary))
    assert np.flatnonzero(np.array(first) != second).tolist() == [26]
    assert list(ht.best_paths(ht.viterbi_steps(model.as_floats(), diary))) == [first, second]
    assert tuple(ht.viterbi(model, diary).indices) == first
