"""Values printed in the sources that hmmteach/core/examples.py cites."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

import hmmteach as ht
from hmmteach import examples


def table(steps):
    return np.array([step.values for step in sorted(steps, key=lambda step: step.n)], float)


def to_places(values, places):
    return approx(np.array(values), abs=0.505 * 10**-places)


@pytest.fixture(params=["exact", "float"])
def kind(request):
    return lambda model: model.as_floats() if request.param == "float" else model


@pytest.mark.parametrize("initial", [[0.5, 0.5], [1, 0], ["2/3", "1/3"]])
def test_casino(initial):
    path = ht.viterbi(examples.casino.replace(initial=initial), examples.casino_rolls).path
    assert path[0] == "fair"
    assert [len(list(run)) for _, run in itertools.groupby(path)] == [
        48,
        18,
        12,
        34,
        67,
        13,
        78,
        19,
        11,
    ]


def test_gc_content():
    best = ht.viterbi(examples.gc_content, examples.gc_content_dna)
    assert list(best.path) == ["high"] * 3 + ["low"] * 6
    assert math.exp(best.log_probability) == to_places(4.25e-8, 10)


def test_clinic(kind):
    model, visits = kind(examples.clinic), examples.clinic_visits
    delta = [[0.3, 0.04], [0.084, 0.027], [0.00588, 0.01512]]
    assert table(ht.viterbi_steps(model, visits)) == to_places(delta, 5)
    assert list(ht.viterbi(model, visits).path) == ["healthy", "healthy", "fever"]


def test_umbrella(kind):
    model, days = kind(examples.umbrella), examples.umbrella_days
    alpha = [[0.45, 0.1], [0.3105, 0.041], [0.023, 0.0975], [0.0408, 0.015], [0.0298, 0.0046]]
    beta = [[0.0661, 0.0455], [0.0906, 0.1503], [0.4593, 0.2437], [0.69, 0.41], [1, 1]]
    assert table(ht.forward_steps(model, days)) == to_places(alpha, 4)
    assert table(ht.backward_steps(model, days)) == to_places(beta, 4)
    rain = ht.filtered(model, days)[:, 0].astype(float)
    assert rain == to_places([0.8182, 0.8834, 0.1907, 0.7308, 0.8673], 4)
    assert ht.posterior(model, days)[:, 0] == to_places([0.8673, 0.8204, 0.3075, 0.8204, 0.8673], 4)
    assert ht.log_likelihood(model, days) == to_places(-3.3725, 4)
    best = ht.viterbi(model, days)
    assert list(best.path) == ["rain", "rain", "dry", "rain", "rain"]
    assert best.log_probability == to_places(-4.459, 4)


def test_weather(kind):
    model, moods = kind(examples.weather), examples.weather_moods
    assert table(ht.forward_steps(model, moods))[-1] == to_places([0.008057214, 0.003879677], 7)
    assert ht.backtrack(ht.viterbi_steps(model, moods)) == (0, 0, 1, 1, 1, 0)
    assert list(table(ht.viterbi_steps(model, moods)).argmax(axis=1)) == [0, 0, 0, 1, 1, 0]


def test_splice_site(kind):
    model, dna = kind(examples.splice_site), examples.splice_site_dna
    best = ht.viterbi(model, dna)
    assert list(best.path) == ["exon"] * 18 + ["site"] + ["intron"] * 7
    assert best.log_probability / math.log(10) == to_places(-17.9014785649, 10)
    assert float(ht.likelihood(model, dna)) == to_places(2.71585e-18, 23)
    site = ht.posterior(model, dna)[:, 1]
    assert site[[18, 22]] == to_places([0.46, 0.28], 2)
    assert np.count_nonzero(site) == 14


@pytest.mark.parametrize("exact", [False, True])
def test_ice_cream_after_one_iteration(exact):
    model, diary = examples.ice_cream, examples.ice_cream_diary
    assert float(ht.likelihood(model, diary)) == to_places(9.1276e-19, 23)
    new = next(ht.em_steps(model, [diary], exact=exact)).model.as_floats()
    assert new.emission == to_places([[0.6765, 0.2188, 0.1047], [0.0584, 0.4251, 0.5165]], 4)
    assert new.end == to_places([0.0153, 0.0423], 4)


def test_ice_cream_after_ten_iterations():
    start = examples.ice_cream.replace(initial=[0.3, 0.7])
    once = ht.baum_welch(start, [examples.ice_cream_diary], iterations=1).model
    assert once.initial == to_places([0.0597, 0.9403], 4)
    assert once.transition == to_places([[0.8797, 0.1049], [0.0921, 0.8658]], 4)
    model = ht.baum_welch(start, [examples.ice_cream_diary], iterations=10).model
    assert model.initial == to_places([0, 1], 4)
    assert model.transition == to_places([[0.9337, 0.0663], [0.0718, 0.865]], 4)
    assert model.emission == to_places([[0.6407, 0.1481, 0.2112], [0.00015, 0.5341, 0.4657]], 4)
    assert model.end == to_places([0, 0.0632], 4)
