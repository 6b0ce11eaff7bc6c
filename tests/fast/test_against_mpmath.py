"""Families through the core and both backends, against a sum over every path in 60 digits."""

import itertools

import mpmath
import numpy as np
import pytest

import hmmteach as ht
from hmmteach import core
from hmmteach.fast import compiled, vectorised


def awkward_problem(seed):
    """Any scale, with zero rates, zero moves, an end, outliers, gaps and known states."""
    rng, N, unit = np.random.default_rng(seed), 1 + seed % 4, 10.0 ** (seed * 37 % 120 - 60)
    if seed % 2:
        family = ht.Gaussian(rng.normal(0, 2, 3) * unit, rng.uniform(0.5, 2, 3) * unit)
        x = rng.normal(0, 2, N + 1) * unit * rng.choice([1, 1, 1, 1e3], N + 1)
    else:
        family = ht.Poisson(rng.permutation([0, 2.5, 40]))
        x = rng.choice([0.0, 0, 3, 35, 20_000], N + 1)
    x[rng.random(N + 1) < 0.2] = np.nan
    moves = rng.random((3, 3)) * (rng.random((3, 3)) < 0.7) + 0.1 * np.eye(3)
    end = rng.random(3) if seed % 3 == 0 else None
    model = ht.HMM(rng.random(3), moves, family, end=end, row_sums="normalise")
    return model, model.observe(x, known={N: 1} if seed % 5 == 0 else None)


def joint(model, observed, path):
    p = mpmath.mpf(model.initial[path[0]]) * (1 if model.end is None else model.end[path[-1]])
    for i, j in itertools.pairwise(path):
        p *= model.transition[i, j]
    for n, (j, x) in enumerate(zip(path, observed.values.tolist(), strict=True)):
        if observed.known is not None and observed.known[n] not in (-1, j):
            return 0
        if x == x and model.emitter.discrete:
            rate = mpmath.mpf(model.emitter.rates[j])
            p *= rate ** int(x) * mpmath.exp(-rate) / mpmath.factorial(int(x))
        elif x == x:
            p *= mpmath.npdf(x, model.emitter.means[j], model.emitter.sds[j])
    return p


@pytest.mark.parametrize("seed", range(40))
def test_every_route_sums_the_paths(seed):
    model, observed = awkward_problem(seed)
    batch, paths = model.observe_all(observed), list(itertools.product(*[range(3)] * len(observed)))
    with mpmath.workdps(60):
        weights = [joint(model, observed, path) for path in paths]
        if not (L := mpmath.fsum(weights)):
            assert ht.log_likelihood(model, observed) == -np.inf
            return
        shares, log_L = np.array([float(w / L) for w in weights]), float(mpmath.log(L))
    gamma = np.einsum("p,pnj->nj", shares, np.eye(3)[np.array(paths)])
    states = np.eye(3)[np.array(paths)]
    xi = np.einsum("p,pni,pnj->nij", shares, states[:, :-1], states[:, 1:])
    np.testing.assert_allclose(core.smoothed(model, observed), gamma, atol=1e-8)
    found = [ht.backtrack(ht.viterbi_steps(model, observed))]
    for backend in (vectorised, compiled):
        assert backend.log_likelihoods(model, batch)[0] == pytest.approx(
            log_L, rel=1e-10, abs=1e-10
        )
        np.testing.assert_allclose(backend.posterior(model, batch), gamma, atol=1e-8)
        np.testing.assert_allclose(backend.posterior_pairs(model, batch), xi, atol=1e-8)
        found.append(tuple(backend.viterbi(model, batch)[0]))
    assert [shares[paths.index(path)] for path in found] == pytest.approx([shares.max()] * 3)
