"""Many sequences at once, and a window on a long trellis, by either backend."""

import math

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import core, fast
from hmmteach.fast import backends
from hmmteach.scoring import log_likelihood_each, posterior_each, viterbi_each
from tests.needs import needs

TABLES = [0.6, 0.4], [[0.9, 0.1], [0.3, 0.7]]
DICE = ht.HMM(*TABLES, [[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]], states="FL", symbols=[1, 2, 3])
WORDS = DICE.replace(symbols=["a", "b", "ab"])
NILE = ht.HMM(*TABLES, ht.Gaussian([0, 2], [1, 0.1]))
QUAKES = ht.HMM(*TABLES, ht.Poisson([1, 5]))


@pytest.fixture(autouse=True, params=["numpy", "numba"])
def backend(request, monkeypatch):
    monkeypatch.setattr(fast, "_backends", backends.Backends())
    monkeypatch.setattr(backends, "PATIENCE", {"numpy": math.inf, "numba": 0}[request.param])


@pytest.mark.parametrize(
    ("model", "sequences"),
    [
        (DICE, ["1231", "3", "33?1"]),
        (DICE, ["1 2 3", "31"]),
        (DICE, [[1, 2], (3, None, 3), [2]]),
        (DICE, np.array([[1, 2, 3], [3, 3, 1]])),
        (DICE, np.array([[1], [3]])),
        (DICE, np.ma.masked_equal([[1, 0, 3], [3, 3, 1]], 0)),
        (DICE, [np.array([1, 2]), np.array([3, 3, 1], np.uint8), np.array([np.nan, 2])]),
        (DICE, [DICE.observe("123", known={1: "L"}), DICE.observe("33")]),
        (DICE, ["12", [3, 3], np.array([1])]),
        (WORDS, ["a", "b", "a ab"]),
        (WORDS, [["a", "b"], ["ab"]]),
        (NILE, [[0.5, math.nan, 2], [1000], [math.nan]]),
        (NILE, np.array([[0.5, 2.1], [2, 2]])),
        (QUAKES, [[0, 7, 70_000], [None, 1]]),
        (QUAKES, [[3, 4, None, 5] * 20, [4]]),
    ],
)
def test_each_gives_what_the_core_gives_for_one(model, sequences):
    paths, gammas = viterbi_each(model, sequences), posterior_each(model, sequences)
    logs = log_likelihood_each(model, sequences)
    for given, log, gamma, best in zip(sequences, logs, gammas, paths, strict=True):
        *_, last = ht.forward_steps(model.as_floats(), given)
        assert log == pytest.approx(np.logaddexp.reduce(last.log_values))
        assert gamma == pytest.approx(core.smoothed(model.as_floats(), given))
        assert tuple(best.indices) == ht.backtrack(ht.viterbi_steps(model, given))
        alone = ht.viterbi(model, given)
        assert list(best.path) == list(alone.path)
        assert best.observed.labels == alone.observed.labels
        assert best.log_probability == pytest.approx(alone.log_probability)
    assert list(paths[-1].path) == list(paths[1:][-1].path) == list(best.path)


@pytest.mark.parametrize("each", [log_likelihood_each, posterior_each, viterbi_each])
def test_bad_input_names_its_sequence(each):
    assert len(each(DICE, [])) == 0
    for sequences, words in [
        (["12", "14"], "Sequence 1: '4' at position 1"),
        (np.array([[1, 2], [0, 1]]), "Sequence 1: 0 at position 0"),
        ([[1], []], "Sequence 1: .* empty"),
        ([1, 2], "Sequence 0: Expected"),
        ("123", "list of sequences"),
        (None, "list of sequences"),
    ]:
        with pytest.raises(ht.InputError, match=words):
            each(DICE, sequences)


def test_pandas():
    pd = needs("pandas")
    table = pd.DataFrame({"year": [1, 1, 2], "count": [3, None, 7]})
    logs = log_likelihood_each(QUAKES, [part["count"] for _, part in table.groupby("year")])
    assert logs == pytest.approx([ht.log_likelihood(QUAKES, [count]) for count in (3, 7)])
    with pytest.raises(ht.InputError, match="rows or its columns"):
        log_likelihood_each(QUAKES, table)


def test_an_impossible_sequence_spoils_no_other():
    model, sequences = ht.HMM([1, 0], np.eye(2), np.eye(2)), ["00", "001", "0"]
    assert log_likelihood_each(model, sequences).tolist() == [0, -math.inf, 0]
    for each in (posterior_each, viterbi_each):
        with pytest.raises(ht.ImpossibleError, match=r"Sequence 1 .* position 2"):
            each(model, sequences)


def test_the_only_path_lies_further_below_the_best_density_than_any_exponent_reaches():
    model = ht.HMM([1, 0], np.eye(2), ht.Gaussian([0, 1e9], [1, 1]))
    assert ht.log_likelihood(model, [0, 1e9]) == pytest.approx(-5e17)
    assert ht.posterior(model, [0, 1e9]).tolist() == [[1, 0], [1, 0]]


def test_a_density_that_is_no_number_is_named():
    class Broken(ht.Gaussian):
        def log_density(self, x):
            return np.where(x > 1, np.nan, super().log_density(x))

    with pytest.raises(ht.InputError, match=r"Broken.log_density gave NaN"):
        ht.log_likelihood(NILE.replace(emission=Broken([0, 1], [1, 1])), [0, 3])


@pytest.mark.parametrize("algorithm", ["forward", "backward", "viterbi"])
@pytest.mark.parametrize(
    "model", [DICE.replace(end=[0.1, 0.2], row_sums="normalise"), NILE, QUAKES]
)
def test_a_window_holds_the_whole_trellis_own_numbers(model, algorithm):
    observed = model.observe(np.random.default_rng(0).integers(1, 4, 1200))
    steps = getattr(ht, f"{algorithm}_steps")(model.as_floats(), observed)
    whole = np.array([step.log_values for step in sorted(steps, key=lambda step: step.n)])
    for start, stop in [(0, 1), (0, 17), (700, 717), (1190, 1200), (1199, 1200)]:
        window = fast.log_columns(model, observed, algorithm, start, stop)
        np.testing.assert_allclose(window, whole[start:stop], rtol=1e-12, atol=1e-12)
