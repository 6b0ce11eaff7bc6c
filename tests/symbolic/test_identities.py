"""Each identity holds of the core as it is, and fails once the core is given a fault."""

import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
import sympy
from hypothesis import given, settings

import hmmteach as ht
from hmmteach import examples
from hmmteach.core import advance, arithmetic, em
from hmmteach.symbolic import identities
from hmmteach.symbolic.identities.weighted_fits import _is_maximum
from tests.core.test_silent_states import problems
from tests.strategies import possible_problems

SYMBOLIC = [
    identities.forward,
    identities.backward,
    identities.likelihood,
    identities.weighted_counts,
    identities.maximisation,
]
ALL = [*SYMBOLIC, identities.viterbi, identities.quasi_likelihood]


def estimate_as(monkeypatch, new):
    def steps(model, *_, **__):
        return iter([SimpleNamespace(model=new(model))])

    monkeypatch.setattr("hmmteach.symbolic.identities.quasi.em_steps", steps)


@pytest.mark.parametrize("identity", ALL)
def test_it_holds(identity):
    assert identity().holds


@pytest.mark.parametrize(
    ("identity", "family"),
    [(identities.poisson_fit, ht.Poisson), (identities.gaussian_fit, ht.Gaussian)],
)
def test_a_familys_m_step_holds_until_it_ignores_the_weights(identity, family, monkeypatch):
    assert identity().holds
    fit = family.fit
    monkeypatch.setattr(family, "fit", lambda self, x, gamma: fit(self, x, gamma * 0 + 1))
    assert not identity().holds


def test_a_maximum_must_be_level_and_concave():
    x = sympy.Symbol("x", real=True)
    assert _is_maximum(-((x - 1) ** 2), x, 1)
    assert not _is_maximum(-((x - 1) ** 2), x, 2) and not _is_maximum((x - 1) ** 2, x, 1)


@pytest.mark.parametrize("identity", SYMBOLIC)
def test_it_holds_with_three_states(identity):
    assert identity(J=3).holds


def test_every_cell_is_checked():
    assert len(identities.forward(N=4).checks) == len(identities.backward(N=4).checks) == 10
    assert len(identities.likelihood(N=4).checks) == 5
    assert len(identities.weighted_counts("abc").checks) == 2 + 4 + 6


@settings(max_examples=25)
@given(possible_problems(longest=4))
def test_the_exact_identities_hold_of_any_model(problem):
    assert identities.viterbi(*problem).holds
    quasi = identities.quasi_likelihood(*problem)
    assert quasi.holds and quasi.gain >= quasi.gain_on_rows - 1e-12 >= quasi.bound - 2e-12 >= -1e-11


@settings(max_examples=25)
@given(problems())
def test_the_exact_identities_hold_with_silent_states(problem):
    model, o = problem
    assert identities.viterbi(model, o).holds
    assert identities.quasi_likelihood(model, o).holds


@pytest.mark.parametrize("identity", ALL)
def test_a_transposed_transition_matrix_is_caught(identity, monkeypatch):
    for module in ("forward", "backward", "viterbi"):
        monkeypatch.setattr(f"hmmteach.core.{module}.advance", lambda x, a: advance(x, a.T))
    estimate_as(monkeypatch, lambda model: model)  # its rows would be refused
    assert not identity().holds


def test_a_sum_in_place_of_the_maximum_is_caught(monkeypatch):
    summing = replace(arithmetic.EXACT, max=arithmetic.EXACT.sum, reaches=lambda a, b: a <= b)
    monkeypatch.setitem(arithmetic._BY_KIND, "exact", summing)
    fresh = examples.clinic.replace()  # a model keeps the arithmetic that it first used
    failed = [check.label for check in identities.viterbi(fresh).checks if not check.agrees]
    assert failed[0] == r"\delta_{1}(1)" and "backtracked" in failed[-1]


@pytest.mark.parametrize("identity", [identities.weighted_counts, identities.maximisation])
def test_counting_the_last_visit_as_a_departure_is_caught(identity, monkeypatch):
    def faulty(model, counted, rules, right=em.ratios):
        ratios = right(model, counted, rules)
        visits = ratios["emission"].denominator
        return ratios | {"transition": ratios["transition"]._replace(denominator=visits)}

    monkeypatch.setattr(em, "ratios", faulty)
    assert [check.label[0] for check in identity().checks if not check.agrees] == ["a"] * 4


@pytest.mark.parametrize("identity", [identities.weighted_counts, identities.maximisation])
def test_treating_neighbouring_states_as_independent_is_caught(identity, monkeypatch):
    def faulty(model, o, gamma, xi, right=em.expected_counts):
        pairs = gamma[:-1].T @ gamma[1:]
        return right(model, o, gamma, xi)._replace(transition=pairs)

    monkeypatch.setattr(em, "expected_counts", faulty)
    assert not identity("ab").holds


def test_the_symbolic_step_is_the_one_that_em_steps_takes():
    step = identities.reestimates.symbolic_em_step("ab", 2)
    general = step.general
    model = next(ht.em_steps(general.hmm, ["ab"], exact=True)).model
    rows = [model.initial, *model.transition, *model.emission]
    for entries, values in zip(general.rows, rows, strict=True):
        for entry, value in zip(entries, values, strict=True):
            assert general.equal(step.reestimates[entry], general.convert(value))


def test_a_step_that_lowers_Q_is_caught(monkeypatch):
    worse = ht.examples.clinic.replace(initial=[0.01, 0.99])
    estimate_as(monkeypatch, lambda _: worse)
    assert not identities.quasi_likelihood().holds


def test_the_table_against_floats():
    model, o = ht.examples.clinic, ht.examples.clinic_visits
    quasi, trained = identities.quasi_likelihood(), ht.baum_welch(model, [o], iterations=1).model
    assert len(quasi.rows) == 8 and float(quasi.L) == pytest.approx(0.03628)
    assert quasi.gain == pytest.approx(ht.log_likelihood(trained, o) - ht.log_likelihood(model, o))
    Q = [sum(row.u * math.log(row[column]) for row in quasi.rows) for column in (1, 2)]
    assert quasi.bound == pytest.approx((Q[1] - Q[0]) / quasi.L)


def test_the_inequality_when_one_model_forbids_paths():
    free, o = ht.examples.clinic, ht.examples.clinic_visits
    strict = free.replace(transition=[[0.7, 0.3], [0, 1]])
    narrower, wider = (
        identities.quasi_likelihood(a, o, b) for a, b in [(free, strict), (strict, free)]
    )
    assert narrower.holds and narrower.Q_star == narrower.bound == -math.inf
    assert wider.holds and len(wider.rows) == 4 and wider.gain > wider.gain_on_rows


@pytest.mark.parametrize(
    "call",
    [
        lambda: identities.forward(N=7),
        lambda: identities.backward(N=10**9),
        lambda: identities.likelihood(J=0),
        lambda: identities.maximisation("ababab"),
        lambda: identities.weighted_counts("a b"),
        lambda: identities.viterbi(ht.examples.casino, "6" * 15),
        lambda: identities.quasi_likelihood(ht.examples.casino, "6" * 11),
        lambda: identities.quasi_likelihood(other=ht.examples.casino),
        lambda: identities.viterbi(ht.examples.casino),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ht.InputError):
        call()
