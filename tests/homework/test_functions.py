import numpy as np
import pytest

from hmmteach.homework import check_function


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


@pytest.mark.parametrize("function", [forward, backward, viterbi, em])
def test_right_functions_pass(function):
    trial = check_function(function, function.__name__)
    assert trial.correct
    assert trial.passed > 100


def test_a_likelihood_will_do_for_forward():
    assert check_function(lambda *given: forward(*given)[-1].sum(), "forward").correct


@pytest.mark.parametrize(
    ("function", "algorithm", "length", "mistake"),
    [
        (lambda pi, a, b, o: forward(pi, a.T, b, o), "forward", 2, "transposed-transition"),
        (lambda pi, a, b, o: forward(pi**0, a, b, o)[-1].sum(), "forward", 1, "missing-initial"),
        (lambda *given: viterbi(*given, backtrack=False), "viterbi", 2, "column-maxima"),
        (lambda *given: em(*given, last=None), "em", 2, "last-visit-counted"),
        (lambda *given: forward(*given) * 1.001, "forward", 1, None),
        (lambda *given: forward(*given) * np.nan, "forward", 1, None),
    ],
)
def test_the_smallest_failing_input_is_found(function, algorithm, length, mistake):
    trial = check_function(function, algorithm)
    assert (trial.correct, len(trial.observations), trial.mistake) == (False, length, mistake)


@pytest.mark.parametrize("algorithm", ["forward", "backward", "viterbi", "em"])
@pytest.mark.parametrize("returned", [None, "text", [[1], [2, 3]], (1, 2, 3), [7], {}])
def test_anything_may_be_returned(algorithm, returned):
    assert not check_function(lambda *_: returned, algorithm).correct


def test_an_exception_is_reported_with_its_line():
    def broken(pi, a, b, o):
        return b[o[0], 5]

    error = check_function(broken, "forward").error
    assert "IndexError" in error
    assert "b[o[0], 5]" in error
