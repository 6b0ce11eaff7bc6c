"""The compiled twin gives the readable twin's answers."""

import math

import numpy as np
import pytest
from hypothesis import given

import hmmteach as ht
from hmmteach.core import compiled, readable
from hmmteach.core.compiled import sweep
from hmmteach.core.observations import Observed, observe
from tests.strategies import problems

SHAPES = ["dense", "scattered", "banded", "left to right", "triangular", "hub", "identity"]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ht.ImpossibleError as error:
        return error


def assert_twins(model, sequences):
    """Small numbers must agree to as many digits as large ones: the M step divides them."""
    close = {"rtol": 1e-7, "atol": 1e-290}
    assert compiled.log_likelihood(model, sequences) == pytest.approx(
        readable.log_likelihood(model, sequences), rel=1e-11, abs=1e-11
    )
    for name, data in [
        ("posterior", sequences[0]),
        ("viterbi", sequences[0]),
        ("expectation", sequences),
    ]:
        fast, slow = (outcome(getattr(twin, name), model, data) for twin in (compiled, readable))
        if isinstance(slow, Exception) or isinstance(fast, Exception):
            assert repr(fast) == repr(slow)
        elif name == "posterior":
            np.testing.assert_allclose(fast, slow, **close)
        else:
            assert fast[1] == pytest.approx(slow[1], rel=1e-11, abs=1e-11)
            if name == "viterbi":
                np.testing.assert_array_equal(fast[0], slow[0])
            else:
                for ours, theirs in zip(fast[0], slow[0], strict=True):
                    np.testing.assert_allclose(ours, theirs, **close)


def topology(shape, J, rng):
    i, j = np.indices((J, J))
    return {
        "dense": i >= 0,
        "scattered": (rng.random((J, J)) < 2 / J) | (j == rng.permutation(J)[:, None]),
        "banded": abs(i - j) <= 1,
        "left to right": (j == i) | (j == i + 1),
        "triangular": j >= i,
        "hub": (i == 0) | (j == 0) | (j == i + 1),
        "identity": i == j,
    }[shape]


def seeded_problem(seed):
    """Any shape and size of block, with weights that are ordinary, tiny, tied or zero."""
    rng = np.random.default_rng(seed)
    J, K = rng.choice([1, 2, 3, 4, 5, 8, 9, 16, 17, 35]), rng.choice([1, 2, 4, 7])
    style = rng.choice(["ordinary", "tied", "small", "tiny", "a few tiny"])

    def weights(*shape):
        if style == "tied":
            return rng.integers(1, 3, shape).astype(float)
        digits = {"ordinary": 1, "small": 30}.get(style, 300) * rng.random(shape)
        return 10.0 ** -(digits * (rng.random(shape) < (0.15 if style == "a few tiny" else 1)))

    def with_zeros(table):
        keep = (rng.random(table.shape) < 0.6) | (table == table.max(axis=-1, keepdims=True))
        return table * keep if rng.random() < 0.4 else table

    model = ht.HMM(
        with_zeros(weights(J)),
        weights(J, J) * topology(rng.choice(SHAPES), J, rng),
        with_zeros(weights(J, K)),
        end=with_zeros(weights(J)) / 10 if rng.random() < 0.4 else None,
        row_sums="normalise",
    )
    lengths = rng.choice([1, 2, 7, 40, 150], rng.integers(1, 4))
    codes = [rng.integers(K + (rng.random() < 0.3), size=n, dtype=np.uint8) for n in lengths]
    return model, [Observed(model.symbols, o) for o in codes]


@given(problems(longest=8))
def test_small_models(problem):
    model, observations = problem
    assert_twins(model.as_floats(), [observe(model.symbols, observations)])


@pytest.mark.parametrize("seed", range(300))
def test_seeded_extreme_models(seed, monkeypatch):
    if seed % 2:  # segments of a few columns, so that every seam is crossed
        monkeypatch.setattr(sweep, "SEGMENT_CELLS", 32)
    assert_twins(*seeded_problem(seed))


IDENTITY, NOISY = np.eye(2), np.array([[0.9, 0.1], [0.1, 0.9]])


@pytest.mark.parametrize(
    ("tables", "text", "expected"),
    [
        (([0.5, 0.5], IDENTITY, NOISY), "0" * 400 + "1" * 500, -974.407),
        (([1, 0], np.array([[0.5, 0.5], [0, 1]]), [[0.5, 0.5], [1, 0]]), "0" * 600 + "1", -832.470),
        (([1, 0], IDENTITY, NOISY), "1" * 400, 400 * math.log(0.1)),
        (([1, 0], IDENTITY, IDENTITY), "01", -math.inf),
    ],
)
def test_inputs_on_which_scaling_alone_is_wrong(tables, text, expected):
    model = ht.HMM(*tables)
    sequences = [observe(model.symbols, text)]
    assert compiled.log_likelihood(model, sequences) == pytest.approx(expected, abs=1e-3)
    assert_twins(model, sequences)
