"""Every result against its definition, written out here as a sum over paths."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from pytest import approx

import hmmteach as ht
from tests.strategies import possible_problems, problems


def joint(model, o, ending=True):
    """Each path's probability together with the observations."""
    weights = {}
    for x in itertools.product(range(model.J), repeat=len(o)):
        weight = model.initial[x[0]] * math.prod(
            model.emission[j, k] for j, k in zip(x, o, strict=True)
        )
        weight *= math.prod(model.transition[i, j] for i, j in itertools.pairwise(x))
        weights[x] = weight * (model.end[x[-1]] if ending and model.end is not None else 1)
    return weights


def total(weights, condition):
    return sum((weight for x, weight in weights.items() if condition(x)), Fraction(0))


@given(problems())
def test_alpha_and_delta(problem):
    model, o = problem
    sweeps = zip(ht.forward_steps(model, o), ht.viterbi_steps(model, o), strict=True)
    for n, (alpha, delta) in enumerate(sweeps):
        prefixes = joint(model, o[: n + 1], ending=False)
        for j in range(model.J):
            into = [weight for x, weight in prefixes.items() if x[-1] == j]
            assert (alpha.n, alpha.values[j], delta.values[j]) == (n, sum(into), max(into))
        assert list(alpha.terms.sum(axis=0)) == list(alpha.values)
    assert n == len(o) - 1


@given(problems())
def test_beta(problem):
    model, o = problem
    steps = list(ht.backward_steps(model, o))
    assert [step.n for step in steps] == list(reversed(range(len(o))))
    for step in steps[1:]:
        for j, row in enumerate(model.transition):
            onward = model.replace(initial=row, row_sums="as typed")
            assert step.values[j] == sum(joint(onward, o[step.n + 1 :]).values())


@given(problems())
def test_likelihood_and_single_paths(problem):
    model, o = problem
    weights = joint(model, o)
    L = sum(weights.values())
    assert ht.likelihood(model, o) == L
    assert ht.log_likelihood(model, o) == approx(math.log(L) if L else -math.inf)
    assert dict(ht.enumerate_paths(model, o)) == weights
    assert ht.path_probability(model, o, max(weights)) == weights[max(weights)]


@given(possible_problems())
def test_posteriors(problem):
    model, o = problem
    weights, gamma, xi = joint(model, o), ht.smoothed(model, o), ht.smoothed_pairs(model, o)
    L = sum(weights.values())
    for n, j in np.ndindex(len(o), model.J):
        assert gamma[n, j] == total(weights, lambda x, n=n, j=j: x[n] == j) / L
    for n, i, j in np.ndindex(len(o) - 1, model.J, model.J):
        assert xi[n, i, j] == total(weights, lambda x, n=n, ij=(i, j): x[n : n + 2] == ij) / L
    assert ht.posterior(model, o) == approx(gamma.astype(float))
    assert list(ht.posterior_decoding(model, o).path) == list(gamma.argmax(axis=1))


@given(possible_problems(longest=3, end=False))
def test_filtering_and_prediction(problem):
    model, o = problem
    seen = sum(joint(model, o).values())
    for ahead in (0, 1, 2):
        futures = itertools.product(model.symbols, repeat=ahead)
        joints = [joint(model, [*o, *future]) for future in futures]
        expected = [
            sum(total(w, lambda x, j=j: x[-1] == j) for w in joints) / seen for j in range(model.J)
        ]
        assert list(ht.predicted(model, o, ahead)[-1]) == expected


@given(possible_problems())
def test_best_paths_and_the_tie_rule(problem):
    model, o = problem
    weights = joint(model, o)
    best = sorted(
        (x for x in weights if weights[x] == max(weights.values())), key=lambda x: x[::-1]
    )
    for variant in (model, model.as_floats()):
        assert list(ht.best_paths(ht.viterbi_steps(variant, o))) == best
    decoded = ht.viterbi(model, o)
    assert tuple(decoded.path) == best[0]
    assert decoded.log_probability == approx(math.log(weights[best[0]]))


@given(possible_problems(longest=4))
def test_em_divides_the_path_weighted_counts(problem):
    model, o = problem
    moves, emitted = np.zeros((model.J, model.J + 1), object), np.zeros((model.J, model.K), object)
    for x, weight in joint(model, o).items():
        for i, j in itertools.pairwise((*x, model.J) if model.end is not None else x):
            moves[i, j] += weight
        for j, k in zip(x, o, strict=True):
            emitted[j, k] += weight
    new = next(ht.em_steps(model, [o], exact=True)).model
    for j in range(model.J):
        row = moves[j, :-1] / moves[j].sum() if moves[j].sum() else model.transition[j]
        assert list(new.transition[j]) == list(row)
        row = emitted[j] / emitted[j].sum() if emitted[j].sum() else model.emission[j]
        assert list(new.emission[j]) == list(row)
    in_floats = next(ht.em_steps(model, [o])).model
    for name, table in new.as_floats().parameters.items():
        assert in_floats.parameters[name] == approx(table)


@given(problems(longest=3))
def test_a_missing_observation_is_summed_out(problem):
    model, o = problem
    summed = sum(ht.likelihood(model, [*o, k, o[0]]) for k in model.symbols)
    assert ht.likelihood(model, [*o, None, o[0]]) == summed


def test_sympy_entries_stay_symbolic():
    p, q = sympy.symbols("p q")
    model = ht.HMM([0.3, 0.7], [[1 - p, p], [q, 1 - q]], [[0.9, 0.1], [0.25, 0.75]])
    assert sympy.expand(ht.likelihood(model, "011") - sum(joint(model, [0, 1, 1]).values())) == 0
    with pytest.raises(ht.InputError, match="sympy symbols"):
        ht.viterbi(model, "011")
