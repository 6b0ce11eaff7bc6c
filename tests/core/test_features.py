"""Emitters of several features, against path enumeration, scipy and hmmlearn."""

import copy
import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.fast import backends
from hmmteach.inputs.features import MAX_FEATURES
from hmmteach.modelfile import from_toml, to_toml
from tests.core.several import COVARIANCES, DOOR, MEANS, MODELS, NAMES, SDS, drawn, model_of
from tests.needs import needs

each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
FULL = MODELS["full"]


def density(name, j, row):
    """By scipy, over the values that are there."""
    from scipy import stats

    has = [f for f, value in enumerate(row) if value is not None]
    if name in ("full", "diagonal") and has:
        matrix = COVARIANCES[j] if name == "full" else np.diag(SDS[j] ** 2)
        marginal = stats.multivariate_normal(MEANS[j, has], matrix[np.ix_(has, has)])
        return marginal.pdf([row[f] for f in has])
    if name == "counts":
        each = [stats.poisson(rates[j]).pmf for rates in ([1, 6], [9, 3], [2, 4])]
    else:
        each = [stats.poisson([1, 6][j]).pmf, DOOR[j].get, stats.expon(0, [1 / 3, 1][j]).pdf]
    return math.prod(each[f](row[f]) for f in has)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("gaps", [0, 0.4])
def test_the_algorithms_agree_with_a_sum_over_every_path(name, gaps):
    needs("scipy")
    model = MODELS[name]
    o = drawn(model, 7, gaps)
    b = np.array([[density(name, j, row) for j in range(2)] for row in o])
    paths = np.array(list(itertools.product([0, 1], repeat=7)))
    moves = model.transition[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    joint = model.initial[paths[:, 0]] * moves * b[range(7), paths].prod(axis=1)
    assert ht.log_likelihood(model, o) == pytest.approx(math.log(joint.sum()), rel=1e-12)
    assert list(ht.forward_steps(model, o))[-1].values.sum() == pytest.approx(
        joint.sum(), rel=1e-9, abs=0
    )
    assert np.array_equal(ht.viterbi(model, o).indices, paths[joint.argmax()])
    for beliefs in (ht.posterior, ht.smoothed):
        assert np.asarray(beliefs(model, o))[:, 1] == pytest.approx(joint @ paths / joint.sum())
    assert np.asarray(ht.filtered(model, o))[-1] == pytest.approx(ht.posterior(model, o)[-1])
    known = model.observe(o, known={2: "y"})
    assert ht.likelihood(model, known) == pytest.approx(joint @ paths[:, 2], rel=1e-9, abs=0)


@each_model
@pytest.mark.parametrize("gaps", [0, 0.01])
def test_both_backends_agree(model, gaps, monkeypatch):
    needs("numba")
    o = model.observe(drawn(model, 500, gaps) * 70)

    def answers(has_numba):
        chooser = backends.Backends()
        chooser.has_numba, chooser.numpy_symbols = has_numba, math.inf
        monkeypatch.setattr(ht.fast, "_backends", chooser)
        trained = next(ht.em_steps(model, [o[:9], o[9:]])).model.emitter.matrix
        short = ht.log_likelihood(model, o[:3])
        path = ht.viterbi(model, o).indices
        return ht.log_likelihood(model, o), short, ht.posterior(model, o), path, trained

    for one, other in zip(answers(True), answers(False), strict=True):
        assert np.allclose(one, other, rtol=1e-8, atol=1e-9)


@each_model
def test_many_sequences_at_once(model):
    sequences = [drawn(model, length, 0.1, seed=length) for length in (1, 3, 3, 8)]
    for given_as in (sequences, list(map(model.observe, sequences))):
        logs = [ht.log_likelihood(model, o) for o in sequences]
        assert ht.log_likelihood_each(model, given_as) == pytest.approx(logs)
        assert ht.posterior_each(model, given_as)[3] == pytest.approx(
            ht.posterior(model, sequences[3])
        )
        assert ht.viterbi_each(model, given_as)[1].observed.features == tuple(NAMES)
        assert ht.baum_welch(model, given_as, 0).log_likelihoods[0] == pytest.approx(sum(logs))


@each_model
def test_a_model_is_a_value_that_a_file_holds_exactly(model):
    trained = ht.baum_welch(model, drawn(model, 200), 2).model
    assert trained != model
    for same in (from_toml(to_toml(trained)), pickle.loads(pickle.dumps(trained))):
        assert same == trained == copy.deepcopy(trained)
        assert hash(same) == hash(trained)
        assert np.array_equal(same.emitter.matrix, trained.emitter.matrix)
    assert len(set(model.emitter.column_names)) == model.emitter.matrix.shape[1]
    with pytest.raises(AttributeError, match="cannot be changed"):
        model.emission.features = ()


def test_a_typed_model_file():
    head = 'states = ["x", "y"]\ninitial = [0.4, 0.6]\ntransition = [[0.9, 0.1], [0.2, 0.8]]\n'
    typed = """
        [emission]
        family = "independent"
        parts.n = { family = "poisson", rates = { y = 6, x = "1/2" } }
        parts.door = { x = { open = "1/10", shut = 0.9 }, y = { open = 0.7, shut = 0.3 } }
    """
    expected = ht.Independent({"n": ht.Poisson([0.5, 6]), "door": DOOR})
    assert from_toml(head + typed) == model_of(expected)
    with pytest.raises(ht.InputError, match=r"MultivariateGaussian emission: .*covariances"):
        from_toml(head + 'emission = { family = "multivariate", means = [[0, 1], [2, 3]] }')


@each_model
def test_observations_read_back_from_their_text(model):
    observed = model.observe([*drawn(model, 6, 0.3), None])
    texts = list(map(str, observed.labels))
    assert texts[-1] == "(?, ?, ?)"
    for written in (texts, " ".join(texts), [*texts[:-1], "?"]):
        assert np.array_equal(model.observe(written).values, observed.values, equal_nan=True)


def test_samples_have_the_right_moments():
    sample = ht.sample(FULL, 40_000, seed=1)
    x = np.array(sample.observations)[np.array(sample.path) == "y"]
    assert x.mean(axis=0) == pytest.approx(MEANS[1], abs=0.1)
    assert np.cov(x.T) == pytest.approx(COVARIANCES[1], abs=0.25)


def test_parameters_by_state_and_feature():
    assert MODELS["counts"].emission.rates.tolist() == [[1, 9, 2], [6, 3, 4]]
    assert FULL.emission.marginal("b") == ht.Gaussian(MEANS[:, 1], SDS[:, 1])
    mixed = MODELS["mixed"].emission
    assert list(mixed.named_parameters) == ["rates a", "emission b", "rates c"]
    with pytest.raises(AttributeError, match="marginal"):
        _ = mixed.rates
    backwards = {"y": MEANS[1], "x": MEANS[0]}, {"x": SDS[0], "y": SDS[1]}
    assert model_of(ht.DiagonalGaussian(*backwards, NAMES)) == MODELS["diagonal"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ht.MultivariateGaussian([[0, 0]], [[[1, 1], [1, 1]]]), "not positive definite"),
        (lambda: ht.MultivariateGaussian([[0, 0]], [[[1, 0.5], [0, 1]]]), "not symmetric"),
        (lambda: ht.MultivariateGaussian([[0, 0]], [[[1, 0], [0, 0]]]), "the variance 0"),
        (lambda: ht.MultivariateGaussian([[0, 0]], [[1, 0], [0, 1]]), r"need \(1, 2, 2\)"),
        (lambda: ht.DiagonalGaussian([0, 1], [1, 1]), "a row for each state"),
        (lambda: ht.DiagonalGaussian([[0, 1], [1]], [[1, 1], [1, 1]]), "rows of one length"),
        (lambda: ht.DiagonalGaussian([[0, None]], [[1, 1]]), "must be numbers"),
        (lambda: ht.DiagonalGaussian([[0, 1]], [[1, 0]]), "more than 0"),
        (lambda: ht.DiagonalGaussian([[0, 1]], [[1, 1]], ["a", "a"]), "more than once"),
        (lambda: ht.DiagonalGaussian({"x": [0, 1]}, [[1, 1]]), "name the same states"),
        (lambda: ht.Independent([ht.Poisson([1]), ht.Poisson([1, 2])]), "Feature 1 has 2 states"),
        (lambda: ht.Independent({"n": ht.Poisson}), "Feature 'n': give a table"),
        (lambda: ht.Independent({"n": [[0.5, 0.6]]}), "Feature 'n'"),
        (lambda: ht.Independent([]), "0 features"),
    ],
)
def test_bad_parameters_are_explained(make, message):
    with pytest.raises(ht.InputError, match=message):
        make()


def test_the_limit_on_features():
    ht.DiagonalGaussian(*np.ones((2, 1, MAX_FEATURES)))
    with pytest.raises(ht.InputError, match=f"from 1 to {MAX_FEATURES}"):
        ht.DiagonalGaussian(*np.ones((2, 1, MAX_FEATURES + 1)))
    with pytest.raises(ht.InputError, match="20,000,000 values"):
        ht.sample(FULL, 7_000_000)


@each_model
def test_a_frames_columns_are_matched_by_name(model):
    needs("pandas")
    import pandas as pd

    rows = drawn(model, 20, 0.1)
    frame = pd.DataFrame(rows, pd.date_range("2020", periods=20), NAMES)
    expected = ht.log_likelihood(model, rows)
    others = [frame, frame[["c", "a", "b"]], frame.reset_index(), frame.convert_dtypes()]
    others += [dict(frame[["b", "c", "a"]]), frame.to_numpy(), pd.DataFrame(rows)]
    assert ht.log_likelihood_each(model, others) == pytest.approx([expected] * len(others))
    assert model.observe(frame).index is frame.index
    assert model.observe_all([frame[:5], frame[5:]])[1].index.equals(frame.index[5:])
    with pytest.raises(ht.InputError, match="no column 'b'"):
        ht.log_likelihood(model, frame.rename(columns={"b": "B"}))


def test_columns_that_are_named_by_numbers_are_matched_too():
    x = FULL.observe(drawn(FULL, 9)).values
    turned = model_of(ht.DiagonalGaussian(MEANS[:, ::-1], SDS[:, ::-1], [2, 1, 0]))
    expected = ht.log_likelihood(MODELS["diagonal"], x)
    assert ht.log_likelihood(turned, dict(enumerate(x.T))) == pytest.approx(expected)
    assert ht.log_likelihood(turned, x[:, ::-1]) == pytest.approx(expected)


def test_checked_observations_are_matched_by_name_too():
    rows = drawn(FULL, 9)
    turned = model_of(ht.DiagonalGaussian(MEANS[:, ::-1], SDS[:, ::-1], NAMES[::-1]))
    both = [FULL.observe(rows), turned.observe([row[::-1] for row in rows])]
    expected = ht.log_likelihood(MODELS["diagonal"], rows)
    assert ht.log_likelihood_each(turned, both) == pytest.approx([expected] * 2)
    with pytest.raises(ht.InputError, match="no names to match"):
        ht.log_likelihood_each(model_of(ht.DiagonalGaussian(MEANS, SDS)), both)
    with pytest.raises(ht.InputError, match="emits single values"):
        ht.log_likelihood(ht.examples.nile, both[0])


@pytest.mark.parametrize(
    ("name", "o", "message"),
    [
        ("full", np.ones((5, 2)), "3 features.*has 2"),
        ("full", [1.0, 2.0, 3.0], "a row for each time"),
        ("full", [(1, 2, 3), (1, 2)], "position 1.*2 values"),
        ("full", np.array([[1, np.nan, 3], [1, np.inf, 3]]), "Column 'b': Position 1"),
        ("full", {"a": [1], "b": [1, 2], "c": [1]}, "Column 'b' has 2 values"),
        ("full", [], "empty"),
        ("full", np.ones((0, 3)), "empty"),
        ("counts", {"a": [1], "b": [0.5], "c": [1]}, "Column 'b': 0.5 .* not a count"),
        ("mixed", [(1, "ajar", 2)], "Column 'b': 'ajar'"),
    ],
)
def test_bad_observations_are_explained(name, o, message):
    with pytest.raises(ht.InputError, match=message):
        ht.log_likelihood(MODELS[name], o)


def test_an_index_without_pandas():
    observed = ht.examples.nile.observe([1000, 900, 800], index=range(1871, 1874))
    assert observed[1:].index.tolist() == [1872, 1873]
    with pytest.raises(ht.InputError, match="each of the 3"):
        ht.examples.nile.observe([1000, 900, 800], index=[1871])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(-60, 60), min_size=3, max_size=3), st.sampled_from([0, 0.3]))
def test_units_play_no_part(powers, gaps):
    units = 10.0 ** np.array(powers)
    x = FULL.observe(drawn(FULL, 40, gaps)).values
    scaled = ht.MultivariateGaussian(MEANS * units, COVARIANCES * np.outer(units, units), NAMES)
    expected = ht.baum_welch(FULL, x, 3).model
    found = ht.baum_welch(model_of(scaled), x * units, 3).model
    assert found.transition == pytest.approx(expected.transition)
    unscaled = found.emission.covariances / np.outer(units, units)
    assert unscaled == pytest.approx(expected.emission.covariances)


@pytest.mark.parametrize("kind", ["full", "diag", "tied", "spherical", "poisson"])
@pytest.mark.parametrize("columns", [1, 3])
def test_conversion_and_an_em_step_against_hmmlearn(kind, columns):
    needs("hmmlearn")
    from hmmlearn import hmm

    x = np.array(drawn(MODELS["counts" if kind == "poisson" else "full"], 200))[:, :columns]
    options = {"n_iter": 2, "random_state": 0}
    peer = (
        hmm.PoissonHMM(2, **options) if kind == "poisson" else hmm.GaussianHMM(2, kind, **options)
    )
    model = ht.from_hmmlearn(peer.fit(x))
    assert bool(model.emitter.features) == (columns > 1)
    assert ht.log_likelihood(model, x) == pytest.approx(peer.score(x), rel=1e-10)
    back = ht.to_hmmlearn(model).set_params(n_iter=1)
    assert back.score(x) == pytest.approx(peer.score(x), rel=1e-10)
    stepped = next(ht.em_steps(model, x)).model
    assert ht.from_hmmlearn(back.fit(x)).emitter.matrix == pytest.approx(stepped.emitter.matrix)


def test_hmmlearn_has_no_mixed_features():
    needs("hmmlearn")
    with pytest.raises(ht.InputError, match="no Poisson and Categorical and Waits"):
        ht.to_hmmlearn(MODELS["mixed"])
