"""Every kind of emission offers the same methods, and a new kind needs nothing else."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach.inputs.observations import Observed
from hmmteach.modelfile import from_toml, to_toml

KINDS = {
    "table": (ex.casino.as_floats(), ex.casino_rolls[:40]),
    "poisson": (ex.earthquakes, ex.earthquakes_counts[:40]),
    "gaussian": (ex.nile, ex.nile_flows[:40]),
}
each_kind = pytest.mark.parametrize(("model", "o"), KINDS.values(), ids=KINDS)


@each_kind
def test_the_parameters_are_named_columns(model, o):
    emitter = model.emitter
    assert emitter.matrix.shape == (model.J, len(emitter.column_names))
    assert len(emitter.column_headings) == len(emitter.column_names)
    swapped = model.replace(emission=emitter.with_matrix(emitter.matrix[::-1]).as_given)
    assert np.array_equal(swapped.b(o)[:].plain(), model.b(o)[:].plain()[:, ::-1])
    assert from_toml(to_toml(swapped)) == swapped != model


@each_kind
def test_the_three_ways_to_count_agree(model, o):
    emitter, values = model.emitter, model.observe([*o, None]).values
    x = np.arange(len(values)) % 2
    distinct, places = np.unique(values, return_inverse=True)
    totals = np.zeros((len(distinct), 2))
    np.add.at(totals, (places, x), 1)
    expected = emitter.refitted(emitter.count(values, np.eye(2)[x])).matrix
    assert emitter.refitted(emitter.count_totals(distinct, totals)).matrix == pytest.approx(
        expected
    )
    assert emitter.refitted(emitter.count_along(values, x)).matrix == pytest.approx(expected)
    assert emitter.log_table(values)[-1].tolist() == [0, 0]


@dataclass(frozen=True, eq=False)
class ObservedPairs(Observed):
    @property
    def missing(self):
        return np.isnan(self.values[:, 0])


class Pairs(ht.Family):
    """Two features, each with variance 1. It reads its own data, as rows."""

    def observe(self, observations):
        values = getattr(observations, "values", observations)
        return ObservedPairs((), np.asarray(values, float))

    def log_density(self, x):
        squares = (x[:, :1] - self.lefts) ** 2 + (x[:, 1:] - self.rights) ** 2
        return -squares / 2 - math.log(2 * math.pi)

    def fit(self, x, gamma):
        lefts, rights = x.T @ gamma / gamma.sum(axis=0)
        return Pairs(lefts=lefts, rights=rights)

    def log_table(self, values):
        return self.log_density(values)

    def count(self, values, gamma):
        return ht.families.Weighted(values, gamma)

    def refitted(self, counts):
        return self.fit(counts.x, counts.gamma)


@pytest.mark.parametrize("length", [4, 100_000], ids=["by numpy", "by numba"])
def test_an_emitter_of_two_features_runs_through_the_algorithms(length):
    truth = Pairs(lefts=[0, 4], rights=[5, 1])
    model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], Pairs(lefts=[1, 3], rights=[4, 2]))
    x = np.arange(length) // 2 % 2
    noise = np.random.default_rng(0).normal(size=(length, 2))
    o = model.observe(truth.matrix[x] + noise / 4)

    assert np.array_equal(ht.viterbi(model, o).indices, x)
    assert np.array_equal(ht.posterior(model, o).argmax(axis=1), x)
    trained = ht.baum_welch(model, [o], 5)
    assert trained.model.emitter.matrix == pytest.approx(truth.matrix, abs=0.5)

    b = np.exp(model.emitter.log_density(o.values[:4]))
    total = sum(
        0.5 * model.transition[path[:-1], path[1:]].prod() * b[range(4), path].prod()
        for path in itertools.product([0, 1], repeat=4)
    )
    assert ht.likelihood(model, o[:4]) == pytest.approx(total)
    assert list(ht.forward_steps(model, o[:4]))[-1].values.sum() == pytest.approx(total)
