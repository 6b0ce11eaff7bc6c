"""The stationary distribution, and training with it as the start."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given

import hmmteach as ht
from hmmteach import examples as ex
from tests.needs import needs
from tests.strategies import models


def chain(transition, **options):
    J = len(transition)
    return ht.HMM([1] + [0] * (J - 1), transition, [[1]] * J, **options)


@given(models(end=False))
def test_it_is_the_only_solution_or_it_is_refused(model):
    solutions = (sympy.Matrix(model.transition).T - sympy.eye(model.J)).nullspace()
    if len(solutions) > 1:
        with pytest.raises(ht.InputError, match="many stationary distributions"):
            ht.stationary(model)
        return
    expected = list(solutions[0] / sum(solutions[0]))
    assert ht.stationary(model, exact=True).tolist() == expected
    assert all(isinstance(share, Fraction) for share in ht.stationary(model, exact=True))
    assert ht.stationary(model).dtype == float
    assert ht.stationary(model) == pytest.approx(np.array(expected, float), abs=1e-15)


def test_a_cycle_has_one_although_it_never_settles():
    cycle = chain(np.roll(np.eye(40), 1, axis=1))
    assert ht.stationary(cycle) == pytest.approx(np.full(40, 1 / 40))


def test_states_that_are_almost_never_left_keep_their_digits():
    sticky = chain(np.array([[1, 1e-30], [3e-30, 1]]))
    assert ht.stationary(sticky) == pytest.approx([0.75, 0.25], rel=1e-14)


def test_a_symbolic_chain_gives_the_formula():
    p, q = sympy.symbols("p q")
    assert ht.stationary(chain([[1 - p, p], [q, 1 - q]])).tolist() == [q / (p + q), p / (p + q)]


def test_the_refusals_name_the_cause():
    with pytest.raises(ht.InputError, match=r"never leaves the states \['a'\].*\['b'\]"):
        ht.stationary(chain([[1, 0], [0, 1]], states="ab"))
    with pytest.raises(ht.InputError, match="sequences end"):
        ht.stationary(ex.splice_site)


def test_it_draws_itself_but_what_is_made_from_it_is_plain():
    s = ht.stationary(ex.casino, exact=True)
    assert "loaded" in s._repr_mimebundle_()["text/html"]
    assert s[::-1]._repr_mimebundle_() == {}
    assert type(s @ ex.casino.transition) is np.ndarray
    assert ex.casino.replace(initial=s).initial.tolist() == [Fraction(2, 3), Fraction(1, 3)]


def test_the_earthquakes_reach_the_published_maximum():
    """Zucchini and MacDonald, Hidden Markov Models for Time Series, chapter 3."""
    result = ht.baum_welch(ex.earthquakes, ex.earthquakes_counts, 500, initial="stationary")
    assert result.converged
    assert result.log_likelihoods[-1] == pytest.approx(-342.3183, abs=1e-4)
    assert result.model.emission.rates == pytest.approx([15.472, 26.125], abs=1e-3)
    assert (result.free_parameters, round(result.bic, 1)) == (4, 703.3)


@pytest.mark.parametrize(("count", "length"), [(1, 30), (60, 2), (25, 6)])
@pytest.mark.parametrize("seed", range(3))
def test_direct_maximisation_finds_nothing_better(seed, count, length):
    """With many short sequences the starts say much about A, so the usual M step is wrong."""
    minimize = needs("scipy.optimize").minimize
    softmax = needs("scipy.special").softmax

    rng = np.random.default_rng(seed)
    truth = ht.HMM([0.8, 0.1, 0.1], rng.dirichlet(np.ones(3), 3), ht.Poisson([1, 8, 20]))
    data = [ht.sample(truth, length, seed=100 * seed + s).observations for s in range(count)]
    result = ht.baum_welch(truth, data, 3000, fixed="emission", initial="stationary")

    def minus_log_likelihood(logits):
        A = softmax(logits.reshape(3, 3), axis=1)
        s = np.linalg.solve((np.eye(3) - A + 1).T, np.ones(3)).clip(0)
        return -ht.log_likelihood_each(truth.replace(initial=s, transition=A), data).sum()

    best = minimize(minus_log_likelihood, np.log(result.model.transition + 1e-4).ravel())
    assert result.log_likelihoods[-1] > -best.fun - 1e-4
    assert result.model.initial @ result.model.transition == pytest.approx(result.model.initial)
    assert np.diff(result.log_likelihoods).min() > -1e-9


def test_sequences_that_never_change_state_still_give_the_shares():
    data = [[0] * 20] * 3 + [[50] * 20]
    result = ht.baum_welch(ex.earthquakes, data, 500, initial="stationary")
    assert result.model.initial == pytest.approx([0.75, 0.25], abs=0.01)


def test_zeros_and_fixed_transitions_stay():
    start = chain([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]]).replace(
        emission=ht.Poisson([10, 20, 30])
    )
    counts = ex.earthquakes_counts
    trained = ht.baum_welch(start, counts, initial="stationary", pseudocounts=1, restarts=2).model
    assert ((trained.transition == 0) == (start.transition == 0)).all()
    fixed = ht.baum_welch(start, counts, fixed="transition", initial="stationary").model
    assert fixed.initial == pytest.approx(np.full(3, 1 / 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"initial": "steady"}, 'must be "free" or "stationary"'),
        ({"initial": [0.5, 0.5]}, 'must be "free" or "stationary"'),
        ({"initial": "stationary", "fixed": "initial"}, "cannot be fixed"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(ht.InputError, match=message):
        ht.baum_welch(ex.casino, "1266", **options)
