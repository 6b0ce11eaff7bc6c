import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import check_function
from hmmteach.homework.checking.functions import RETURNS, try_function


def sample(pi, a, b, length, rng):
    states, observations = [], []
    for n in range(length):
        states.append(rng.choice(len(pi), p=a[states[-1]] if n else pi))
        observations.append(rng.choice(b.shape[1], p=b[states[-1]]))
    return states, observations


def scaled(pi, a, b, o):
    alpha, c = np.zeros((len(o), len(pi))), np.zeros(len(o))
    for n, k in enumerate(o):
        column = (alpha[n - 1] @ a if n else pi) * b[:, k]
        c[n] = column.sum()
        alpha[n] = column / c[n]
    return alpha, c


def posterior(pi, a, b, o):
    joint = forward(pi, a, b, o) * backward(pi, a, b, o)
    return joint / joint[-1].sum()


def forward(pi, a, b, o):
    rows = [pi * b[:, o[0]]]
    for k in o[1:]:
        rows.append(rows[-1] @ a * b[:, k])
    return np.array(rows)


def backward(pi, a, b, o):
    rows = [np.ones(len(pi))]
    for k in o[:0:-1]:
        rows.insert(0, a @ (b[:, k] * rows[0]))
    return np.array(rows)


def viterbi(pi, a, b, o, backtrack=True):
    delta, psi = [pi * b[:, o[0]]], []
    for k in o[1:]:
        terms = delta[-1][:, None] * a
        psi.append(len(pi) - 1 - terms[::-1].argmax(0))  # ties go the other way from the core's
        delta.append(terms.max(0) * b[:, k])
    path = [delta[-1].argmax()]
    for pointers in reversed(psi):
        path.insert(0, pointers[path[0]])
    return path if backtrack else np.argmax(delta, 1)


def em(pi, a, b, o, last=-1):
    alpha, beta = forward(pi, a, b, o), backward(pi, a, b, o)
    gamma = alpha * beta / alpha[-1].sum()
    moves = a * (alpha[:-1].T @ (b[:, o[1:]].T * beta[1:])) / alpha[-1].sum()
    emitted = gamma.T @ np.eye(b.shape[1])[o]
    return gamma[0], moves / gamma[:last].sum(0)[:, None], emitted / gamma.sum(0)[:, None]


@pytest.mark.parametrize("function", [forward, backward, posterior, viterbi, em, scaled])
def test_right_functions_pass(function):
    trial = check_function(function, function.__name__)
    assert trial.correct
    assert trial.passed > 90


def test_a_likelihood_will_do_for_forward():
    assert check_function(lambda *given: forward(*given)[-1].sum(), "forward").correct


@pytest.mark.parametrize(
    ("function", "algorithm", "length", "mistake"),
    [
        (lambda pi, a, b, o: forward(pi, a.T, b, o), "forward", 2, "transposed-transition"),
        (lambda pi, a, b, o: forward(pi**0, a, b, o)[-1].sum(), "forward", 1, "missing-initial"),
        (lambda *given: viterbi(*given, backtrack=False), "viterbi", 2, "column-maxima"),
        (lambda *given: em(*given, last=None), "em", 2, "last-visit-counted"),
        (
            lambda *given: forward(*given) * backward(*given),
            "posterior",
            1,
            "unnormalised-posterior",
        ),
        (lambda pi, a, b, o: scaled(pi, a.T, b, o), "scaled", 2, "transposed-transition"),
        (lambda *given: np.log10(scaled(*given)[1]).sum(), "scaled", 1, "wrong-base"),
        (lambda *given: np.log(forward(*given)), "forward", 1, "other-form"),
        (lambda pi, a, b, o: forward(pi, a, b, np.arange(len(o))), "forward", 1, "time-for-symbol"),
        (lambda pi, a, b, o: forward(pi, a, b.T, o), "forward", 1, "transposed-emission"),
        (lambda *given: (*em(*given)[:2], given[2] * 0 + 0.5), "em", 2, None),
        (lambda *given: forward(*given) * 1.001, "forward", 1, None),
        (lambda *given: forward(*given) * np.nan, "forward", 1, None),
    ],
)
def test_the_smallest_failing_input_is_found(function, algorithm, length, mistake):
    trial = check_function(function, algorithm)
    assert (trial.correct, len(trial.observations), trial.mistake) == (False, length, mistake)


@pytest.mark.parametrize("algorithm", RETURNS)
@pytest.mark.parametrize("returned", [None, "text", [[1], [2, 3]], (1, 2, 3), [7], {}])
def test_anything_may_be_returned(algorithm, returned):
    assert not check_function(lambda *_: returned, algorithm).correct


def test_an_exception_is_reported_with_its_line():
    def broken(pi, a, b, o):
        return b[o[0], 5]

    error = check_function(broken, "forward").error
    assert "IndexError" in error
    assert "b[o[0], 5]" in error


def test_a_sampler_is_judged_by_its_frequencies():
    assert check_function(sample, "sample").correct
    turned = check_function(lambda pi, a, *rest: sample(pi, a.T, *rest), "sample")
    assert (turned.first_wrong[0], turned.mistake) == ("transition", "transposed-transition")
    moved = check_function(lambda pi, a, *rest: sample(pi @ a, a, *rest), "sample")
    assert moved.mistake == "extra-transition"
    assert "the same" in check_function(lambda *_: ([0] * _[3], [1] * _[3]), "sample").message


def test_the_first_wrong_cell_comes_with_its_terms():
    def by_maximum(pi, a, b, o):
        rows = [pi * b[:, o[0]]]
        for k in o[1:]:
            rows.append((rows[-1][:, None] * a).max(0) * b[:, k])
        return rows

    trial = try_function(by_maximum, "forward", ht.examples.clinic, "normal cold dizzy")
    assert (trial.first_wrong, trial.mistake, trial.error) == ((1, 0), "max-for-sum", None)
    assert "is 0.084, and should be 0.0904" in trial.detail
    assert "[ 0.3 · 0.7 + 0.04 · 0.4 ] · 0.4" in trial.detail


def empty(pi, a, b, o):
    """To do."""


def gaps(pi, a, b, o):
    alpha = np.zeros((len(o), len(pi)))
    alpha[0] = ...
    return alpha


def more_gaps(pi, a, b, o):
    alpha = np.zeros((len(o), len(pi)))
    alpha[:, 0] += ...


def unwritten(pi, a, b, o):
    raise NotImplementedError


def no_return(pi, a, b, o):
    forward(pi, a, b, o)


def in_place(pi, a, b, o):
    pi *= b[:, o[0]]
    return pi.sum()


@pytest.mark.parametrize(
    ("function", "fault", "words"),
    [
        *((function, "skeleton", "skeleton") for function in (empty, gaps, more_gaps, unwritten)),
        (lambda pi, a, b, o: np.zeros((len(o), len(pi))), "wrong", "is 0, and should be"),
        (lambda *given: gaps(*given).sum(), "skeleton", "`gaps`, which this calls"),
        (no_return, "no return", "`return`"),
        (in_place, "changed input", "`initial`"),
        (lambda *given: forward(*given).T, "shape", "transposed"),
        (lambda *given: forward(*given)[-1], "shape", "only one time"),
        (lambda model, o: 0, "exception", "must take (initial, transition"),
    ],
)
def test_what_is_not_a_wrong_number_is_explained(function, fault, words):
    trial = check_function(function, "forward")
    assert (trial.fault, words in trial.message) == (fault, True), trial


def test_underflow_is_named():
    rolls = ht.sample(ht.examples.casino, 1000, seed=1).observations
    for function in (forward, backward, posterior, viterbi, em):
        trial = try_function(function, function.__name__, ht.examples.casino, rolls)
        assert trial.fault == "underflow", trial
    assert (
        check_function(lambda *given: np.log(forward(*given)[-1].sum()), "scaled").fault
        == "underflow"
    )
    assert check_function(scaled, "scaled", ht.examples.casino, rolls).correct


def test_scaling_after_the_sweep_is_underflow_but_a_late_slip_is_not():
    def afterwards(*given):
        sums = (alpha := forward(*given)).sum(axis=1)
        return alpha / sums[:, np.newaxis], sums / np.append(1, sums[:-1])

    def late_slip(*given):
        alpha, factors = map(np.array, scaled(*given))
        alpha[2000:] *= 1.01
        return alpha, factors

    assert check_function(afterwards, "scaled", returns="table").fault == "underflow"
    assert check_function(late_slip, "scaled", returns="table").fault == "wrong"


def test_a_path_that_is_an_iterator_is_told_to_become_a_list():
    trial = check_function(lambda *given: iter(viterbi(*given)), "viterbi")
    assert trial.fault == "shape" and "list(...)" in trial.message


def test_a_missing_observation_is_a_symbol_that_every_state_emits():
    assert try_function(forward, "forward", ht.examples.clinic, "normal ? dizzy").correct
