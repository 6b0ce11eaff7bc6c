"""Both backends give the answers of the core's own steps."""

import itertools
import math
import operator
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from hypothesis import given

import hmmteach as ht
from hmmteach import core
from hmmteach.families import Weighted
from hmmteach.fast import compiled, vectorised
from hmmteach.fast.compiled import sweep
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.observations import Observed
from tests.strategies import problems

SHAPES = ["dense", "scattered", "banded", "left to right", "triangular", "hub", "identity"]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ht.ImpossibleError as error:
        return error


def each_sequence(work, model, sequences):
    """An impossible sequence is named by its index."""
    results = []
    for index, observed in enumerate(sequences):
        try:
            results.append(work(model, observed))
        except ht.ImpossibleError as error:
            raise error.among(index, len(sequences)) from None
    return results


def best_path(model, observed):
    x = np.array(ht.backtrack(ht.viterbi_steps(model, observed)))
    return x, core.held_path_probability(model, model.b(observed), x)


def by_the_core(model, sequences):
    def viterbi():
        paths, logs = zip(*each_sequence(best_path, model, sequences), strict=True)
        return np.concatenate(paths), logs

    return {
        "log_likelihoods": [core.stored_likelihood(model, observed) for observed in sequences],
        "posterior": outcome(lambda: np.vstack(each_sequence(core.smoothed, model, sequences))),
        "viterbi": outcome(viterbi),
        "expectation": outcome(core.e_step, model, sequences),
    }


def by_value(weighted):
    """A family's weights, with those of equal values added."""
    values, rows = np.unique(weighted.x, return_inverse=True)
    totals = np.zeros((len(values), weighted.gamma.shape[1]))
    np.add.at(totals, rows, weighted.gamma)
    return np.column_stack([values, totals])


def assert_like_the_core(model, sequences, backends=(compiled, vectorised), rtol=1e-7):
    """Small numbers must agree to as many digits as large ones: the M step divides them."""
    close = partial(np.testing.assert_allclose, rtol=rtol, atol=1e-290 if model.symbols else 1e-190)
    logs_close = partial(np.testing.assert_allclose, rtol=1e-11, atol=1e-11)
    for (name, right), backend in itertools.product(
        by_the_core(model, sequences).items(), backends
    ):
        ours = outcome(getattr(backend, name), model, Batch.of(sequences))
        if isinstance(right, Exception) or isinstance(ours, Exception):
            assert repr(ours) == repr(right)
        elif name == "log_likelihoods":
            logs_close(ours, right)
        elif name == "posterior":
            close(ours, right)
        elif name == "viterbi":
            np.testing.assert_array_equal(ours[0], right[0])
            logs_close(ours[1], right[1])
        else:
            logs_close(ours[1], right[1])
            for pair in zip(ours[0], right[0], strict=True):
                close(*(by_value(c) if isinstance(c, Weighted) else c for c in pair))
    for backend in backends:
        assert_one_sequence_like_the_core(model, sequences[0], backend, close)


def assert_one_sequence_like_the_core(model, observed, backend, close):
    """The functions that take no batch."""
    batch = one(observed)
    beliefs = outcome(backend.filtered, model, batch)
    right = outcome(core.filtered, model, observed)
    if isinstance(right, Exception):
        assert repr(beliefs) == repr(right)
    else:
        close_beliefs = partial(close, atol=1e-180 if model.symbols else 1e-20)
        close_beliefs(beliefs, right)
        for moves in (model.transition, model.transition @ model.transition):
            close_beliefs(backend.predicted(model, batch, None, moves), right @ moves)

    xi = outcome(backend.posterior_pairs, model, batch)
    paths = outcome(backend.sampled_paths, model, batch, np.arange(model.J), 3, 0)
    right = outcome(core.smoothed_pairs, model, observed)
    if isinstance(right, Exception):
        assert repr(xi) == repr(paths) == repr(right)
        return
    close(xi, right)
    for x, right_x in zip(paths.T, sampled_by_the_core(model, observed, 3, 0), strict=True):
        assert x.tolist() == right_x


def sampled_by_the_core(model, observed, count, seed):
    """Backward sampling as the book has it, with the engine's order of random numbers."""
    steps = core.forward.forward_recursion(model, model.b(observed).in_proportion())
    alpha = core.stacked(model, steps).array
    uniforms = np.random.default_rng(seed).random((len(alpha), count))
    for path in range(count):
        x, onward = [], model.last_beta.array
        for column, uniform in zip(alpha[::-1], uniforms[:, path], strict=True):
            logs = column + onward
            cumulative = np.exp(logs - logs.max()).cumsum()
            x.append(int(cumulative.searchsorted(uniform * cumulative[-1], side="right")))
            onward = model.a.array[:, x[-1]]
        yield x[::-1]


def one(observed):
    return Batch.of([observed])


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
    J, K = rng.choice([1, 2, 3, 4, 5, 8, 16, 17, 35]), rng.choice([1, 2, 4, 7])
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
    assert_like_the_core(model.as_floats(), [model.observe(observations)])


@pytest.mark.parametrize("seed", range(200))
def test_seeded_extreme_models(seed, monkeypatch):
    if seed % 2:  # segments of a few columns, so that every seam is crossed
        monkeypatch.setattr(sweep, "SEGMENT_CELLS", 32)
        monkeypatch.setattr(vectorised, "MANY_TERMS", 32)
        monkeypatch.setattr(vectorised.edges, "MANY_TERMS", 32)
    assert_like_the_core(*seeded_problem(seed))


class Laplace(ht.Family):
    def log_density(self, x):
        return -abs(x - self.centres) - math.log(2)

    def fit(self, x, gamma):
        return Laplace(centres=x[abs(x - x.T).dot(gamma).argmin(axis=0), 0])


@pytest.mark.parametrize("seed", range(120))
def test_seeded_families_and_known_states(seed, monkeypatch):
    """With outliers of a thousand sds, densities far above 1, and missing values."""
    rng = np.random.default_rng(seed)
    if rng.random() < 0.5:
        monkeypatch.setattr(sweep, "SEGMENT_CELLS", 64)
    model, sequences = seeded_problem(seed)
    J, unit = model.J, rng.choice([1e-4, 1])
    if family := [
        ht.Gaussian(rng.normal(0, rng.choice([1, 40]), J) * unit, rng.uniform(0.5, 2, J) * unit),
        ht.Poisson(rng.uniform(0.1, 9, J)),
        Laplace(centres=rng.normal(0, 3, J) * unit),
        None,
    ][seed % 4]:
        model = ht.HMM(model.initial, model.transition, family, end=model.end)
        for s, N in enumerate(map(len, sequences)):
            x = rng.poisson(3, N) + 1.0 if family.discrete else rng.normal(0, 2, N) * unit
            x[rng.random(N) < rng.choice([0, 0.02])] = 1000 * (1 if family.discrete else unit)
            x[rng.random(N) < rng.choice([0, 0.1])] = np.nan
            sequences[s] = model.observe(x)
    if not family or rng.random() < 0.3:
        path = outcome(best_path, model, sequences[0])
        states = [0] * len(sequences[0]) if isinstance(path, Exception) else path[0].tolist()
        known = {n: state for n, state in enumerate(states) if rng.random() < 0.2}
        sequences[0] = model.observe(sequences[0], known=known)
    assert_like_the_core(model, sequences, rtol=1e-6)


@pytest.mark.parametrize("backend", [compiled, vectorised])
def test_a_state_far_from_all_the_data_has_no_counts_at_all(backend):
    model = ht.HMM([0.5, 0.5], NOISY, ht.Gaussian([0, 1000], [1, 1]))
    counts, _ = backend.expectation(model, one(model.observe([0.1, -1, 2, 0.5])))
    assert counts.transition.tolist() == [[pytest.approx(3), 0], [0, 0]]
    assert not counts.emission.gamma[:, 1].any()


@pytest.mark.parametrize("backend", [compiled, vectorised])
def test_a_wild_outlier_leaves_the_rest_of_the_path_alone(backend):
    model = ht.HMM([0.5, 0.5], NOISY, ht.Gaussian([0, 5], [1, 1]))
    batch = one(model.observe([0, 1e9, 0, 0, 5, 5]))
    assert backend.viterbi(model, batch)[0].tolist() == [0, 1, 0, 0, 1, 1]
    assert backend.posterior(model, batch)[:, 1] == pytest.approx([0, 1, 0, 0, 1, 1], abs=1e-3)


IDENTITY, NOISY = np.eye(2), np.array([[0.9, 0.1], [0.1, 0.9]])


@pytest.mark.parametrize(
    ("tables", "text", "expected"),
    [
        (([0.5, 0.5], IDENTITY, NOISY), "0" * 400 + "1" * 500, -974.407),
        (([1, 0], np.array([[0.5, 0.5], [0, 1]]), [[0.5, 0.5], [1, 0]]), "0" * 600 + "1", -832.470),
        (([1, 0], IDENTITY, NOISY), "1" * 400, 400 * math.log(0.1)),
        (([0.5, 0.5], IDENTITY, NOISY), "0" * 9 + "1" * 10, math.log(0.5 * 0.09**9)),
        (([1, 0], IDENTITY, IDENTITY), "01", -math.inf),
    ],
)
def test_inputs_on_which_scaling_alone_is_wrong(tables, text, expected):
    model = ht.HMM(*tables)
    sequences = [model.observe(text)]
    for backend in (compiled, vectorised):
        assert backend.log_likelihoods(model, one(*sequences)) == pytest.approx(
            [expected], abs=1e-3
        )
    assert_like_the_core(model, sequences)


def chain(J, rng, **changes):
    """Left to right: each state that is left behind falls ever further below the others."""
    a = 0.97 * np.eye(J) + 0.03 * np.eye(J, k=1)
    b = rng.dirichlet(np.ones(4) / 2, J)
    return ht.HMM(np.eye(J)[0], a, b, row_sums="normalise").replace(**changes)


def uniformly(model, N, rng):
    return Observed(model.symbols, rng.integers(model.K, size=N, dtype=np.uint8))


@pytest.mark.parametrize("J", [2, 3, 6, 20])
@pytest.mark.parametrize("suits_the_model", [True, False])
def test_long_left_to_right(J, suits_the_model, monkeypatch):
    monkeypatch.setattr(sweep, "SEGMENT_CELLS", 2000)
    rng = np.random.default_rng(J)
    model = chain(J, rng)
    x = np.sort(rng.integers(J, size=1500))[:: 1 if suits_the_model else -1]
    codes = (rng.random((len(x), 1)) > model.emission.cumsum(axis=1)[x, :-1]).sum(axis=1)
    assert_like_the_core(model, [model.observe(codes)])


def test_left_to_right_training_stays_in_plain_floats():
    model = chain(5, np.random.default_rng(0))
    compiled.expectation(model, one(model.observe(ht.sample(model, 5000, seed=0).observations)))
    assert ("tables", "scaled") in model.cache
    assert ("tables", "wide") not in model.cache


def test_a_path_that_both_sweeps_lose_sight_of():
    """The third state is hopeless at each end, and wins in the middle."""
    b = np.array([[0.5, 0.5], [0.6, 0.4], [0.01, 0.99]])
    model = ht.HMM(np.ones(3) / 3, np.eye(3), b)
    observed = model.observe("0" * 300 + "1" * 4000 + "0" * 300)
    assert compiled.posterior(model, one(observed))[:, 2].min() == pytest.approx(1)
    assert_like_the_core(model, [observed])


def test_a_state_that_cannot_be_reached_has_no_counts_at_all():
    rng = np.random.default_rng(0)
    model = chain(4, rng, initial=np.eye(4)[1])
    observed = uniformly(model, 200_000, rng)
    counts, _ = compiled.expectation(model, one(observed))
    assert not compiled.posterior(model, one(observed))[:, 0].any()
    assert not counts.transition[0].any()
    assert not counts.emission[0].any()


def test_every_iteration_of_a_long_training():
    """Parameters fall through 1e-300 to 0 on the way."""
    rng = np.random.default_rng(3)
    model = ht.HMM(rng.random(6), rng.random((6, 6)), rng.random((6, 5)), row_sums="normalise")
    sequences, smallest = [uniformly(model, 25, rng)], 1
    for step in itertools.islice(ht.em_steps(model, sequences), 150):
        assert_like_the_core(step.model, sequences)
        smallest = min(smallest, *(t[t > 0].min() for t in step.model.parameters.values()))
    assert smallest < 1e-250


@pytest.mark.parametrize("J", [2, 7, 40])
@pytest.mark.parametrize("scale", [1, 1e-30])
def test_rows_used_as_typed(J, scale):
    rng = np.random.default_rng(J)
    tables = (rng.uniform(0.8, 1, shape) * scale for shape in (J, (J, J), (J, 3)))
    model = ht.HMM(*tables, row_sums="as typed")
    assert_like_the_core(model, [uniformly(model, 900, rng)])


@pytest.mark.parametrize(("J", "K"), [(3, 300), (270, 2)])
def test_more_symbols_or_states_than_a_byte_holds(J, K):
    rng = np.random.default_rng(0)
    a = rng.random((J, J)) * topology("banded", J, rng)
    model = ht.HMM(np.eye(J)[-1], a, rng.random((J, K)), row_sums="normalise")
    assert_like_the_core(model, [model.observe([*rng.integers(K, size=30).tolist(), None, K - 1])])


@pytest.mark.parametrize("hubs", [1, 2, 6])
@pytest.mark.parametrize("tiny", [1, 1e-200])
def test_bands_with_states_that_all_lead_into_and_out_of(hubs, tiny):
    rng, J = np.random.default_rng(hubs), 101
    edges, chosen = topology("banded", J, rng), rng.choice(J, hubs, replace=False)
    edges[chosen], edges[:, chosen - 1] = True, rng.random((J, hubs)) < 0.8
    a = rng.random((J, J)) * edges * np.where(rng.random((J, J)) < 0.3, tiny, 1) + np.eye(J)
    model = ht.HMM(np.eye(J)[0], a, rng.random((J, 4)), row_sums="normalise")
    assert_like_the_core(model, [uniformly(model, N, rng) for N in (60, 5)])


@pytest.mark.parametrize("J", [2, 4, 8, 19])
@pytest.mark.parametrize("backend", [compiled, vectorised])
def test_when_every_path_ties_the_first_state_wins(J, backend):
    model = ht.HMM(np.ones(J), np.ones((J, J)), np.ones((J, 3)), row_sums="normalise")
    x, _ = backend.viterbi(model, one(uniformly(model, 100_000, np.random.default_rng(0))))
    assert not x.any()


@pytest.mark.parametrize("backend", [compiled, vectorised])
def test_the_last_symbol_can_overturn_the_whole_best_path(backend):
    model = ht.HMM([0.5, 0.5], IDENTITY, [[1, 0], [0.9, 0.1]])
    x, [log_probability] = backend.viterbi(model, one(model.observe("0" * 200_000 + "1")))
    assert x.all()
    assert log_probability == pytest.approx(math.log(0.5 * 0.1) + 200_000 * math.log(0.9))


@pytest.mark.parametrize("backend", [compiled, vectorised])
def test_the_error_names_a_late_position_in_a_late_sequence(backend):
    model = ht.HMM([1, 0], IDENTITY, IDENTITY)
    texts = ["0" * 40] * 3000 + ["0" * 100_000 + "10", "1"]
    with pytest.raises(ht.ImpossibleError) as error:
        backend.expectation(model, Batch.of([model.observe(text) for text in texts]))
    assert (error.value.sequence, error.value.position) == (3000, 100_000)


def test_codes_put_together_by_hand():
    model = ht.HMM([0.5, 0.5], NOISY, NOISY)
    assert_like_the_core(model, [Observed(model.symbols, np.array([0, 9, 1, 9, 2])[::2])])
    for wrong in (np.array([0, -1]), np.array([0, 2**16]), np.array([3], np.uint8)):
        with pytest.raises(ht.InputError, match="codes from 0 to 2"):
            compiled.log_likelihoods(model, one(Observed(model.symbols, wrong)))


def test_threads_share_a_model():
    rng = np.random.default_rng(0)
    model = chain(12, rng)
    jobs = [
        partial(function, model, one(uniformly(model, 20_000, rng)))
        for function in (compiled.posterior, lambda *job: compiled.viterbi(*job)[0]) * 6
    ]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(operator.call, jobs))
    for job, answer in zip(jobs, answers, strict=True):
        np.testing.assert_array_equal(answer, job())


@pytest.mark.parametrize(
    ("name", "bytes_per_symbol"),
    [("log_likelihoods", 0), ("expectation", 0), ("viterbi", 8), ("posterior", 16)],
)
def test_ten_million_symbols_take_little_more_memory_than_the_answer(name, bytes_per_symbol):
    model, function = ht.HMM([0.5, 0.5], NOISY, NOISY), getattr(compiled, name)
    observed = uniformly(model, 10**7, np.random.default_rng(0))
    function(model, one(observed[:9]))
    tracemalloc.start()
    function(model, one(observed))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < bytes_per_symbol * 10**7 + 2e6
