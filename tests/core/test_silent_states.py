"""Models with silent states, against every route listed by a walk that shares no code with them."""

import itertools
import pickle
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.bio import textbook_profile
from hmmteach.core.routes import best_route
from hmmteach.core.silent_cells import silent_alpha, silent_beta, silent_delta
from hmmteach.modelfile import from_toml, to_toml
from hmmteach.training.bound import lower_bound
from hmmteach.training.entries import with_entry
from hmmteach.training.landscape import Landscape

TWO_ROUTES = ht.HMM(
    transition={
        "begin": {"D1": 0.3, "D2": 0.3, "Y": 0.4},
        "D1": {"X": 1},
        "D2": {"X": 1},
        "X": {"end": 1},
        "Y": {"end": 1},
    },
    emission={"X": {"a": 1}, "Y": {"a": 1}},
    silent=["begin", "D1", "D2", "end"],
)
SHARED_ROW = ht.HMM(
    transition={
        "begin": {"A": 0.5, "B": 0.5},
        "A": {"D": 1},
        "B": {"D": 1},
        "D": {"X": 0.7, "Y": 0.3},
        "X": {"end": 1},
        "Y": {"end": 1},
    },
    emission={"A": {"a": 1}, "B": {"b": 1}, "X": {"x": 1}, "Y": {"y": 1}},
    silent=["begin", "D", "end"],
)


@st.composite
def problems(draw):
    """A model whose silent states have no loop and come in any order, and observations for it."""
    emitting, silent = ["x", "y"], ["d", "e", "f"][: draw(st.integers(1, 3))]
    last = draw(st.sampled_from([[], ["end"]]))

    def row(targets):
        weights = st.lists(st.integers(0, 4), min_size=len(targets), max_size=len(targets))
        return dict(zip(targets, draw(weights.filter(any)), strict=True))

    transition = {state: row(emitting + silent + last) for state in emitting}
    transition |= {s: row(emitting + silent[k + 1 :] + last) for k, s in enumerate(silent)}
    model = ht.HMM(
        initial=row(emitting + silent),
        transition=transition,
        emission={state: row("ab") for state in emitting},
        states=draw(st.permutations(emitting + silent + last)),
        symbols="ab",
        silent=silent + last,
        row_sums="normalise",
    )
    o = draw(st.text("ab", min_size=1, max_size=3))
    assume(listed(model, o))
    return model, o


def listed(model, o):
    """Each possible route, as labels, with its probability."""
    chain, found = model.chain, {}

    def walk(route, row, stop, probability, n):
        if n == len(o) and chain.end is None:
            found[route] = probability
            return
        if n == len(o) and stop:
            found[route] = probability * stop
        for j, state in enumerate(chain.states):
            weight, after = row[j], n
            if state not in model.silent:
                if n == len(o):
                    continue
                weight *= model.emission[model.states.index(state), model.symbols.index(o[n])]
                after += 1
            if weight:
                end = 0 if chain.end is None else chain.end[j]
                walk((*route, state), chain.transition[j], end, probability * weight, after)

    walk((), chain.initial, 0, F(1), 0)
    return found


def labelled_route(model, o):
    return model.chain.labels(best_route(model, ht.backtrack(ht.viterbi_steps(model, o))))


def test_the_best_single_route_beats_a_larger_sum():
    [step] = ht.viterbi_steps(TWO_ROUTES, "a")
    assert dict(zip(TWO_ROUTES.states, step.values, strict=True)) == {"X": F(3, 10), "Y": F(2, 5)}
    assert labelled_route(TWO_ROUTES, "a") == ("begin", "Y", "end")
    assert ht.path_probability(TWO_ROUTES, "a", "D2 X") == F(3, 10)
    assert ht.path_probability(TWO_ROUTES, "a", ["X"]) == F(3, 5)  # which names no route
    with pytest.raises(ht.InputError, match="0 states that emit, for 1"):
        ht.path_probability(TWO_ROUTES, "a", "begin D1")


def test_a_shared_silent_row_stays_shared():
    for train in (ht.baum_welch, ht.viterbi_training):
        trained = train(SHARED_ROW, ["ax", "by"])
        assert ht.likelihood(trained.model, "ay") == pytest.approx(0.25)
        assert trained.free_parameters == 2 and not trained.notes


@given(problems())
def test_likelihood_viterbi_and_the_list_of_routes(problem):
    model, o = problem
    routes = listed(model, o)
    assert ht.likelihood(model, o) == sum(routes.values())
    assert {r: p for r, p in ht.enumerate_paths(model, o, routes=True) if p} == routes
    for kind in (model, model.as_floats()):
        assert routes[labelled_route(kind, o)] == max(routes.values())
    assert labelled_route(model, o) == labelled_route(model.as_floats(), o)
    for route, probability in routes.items():
        if set(route) & set(model.silent):
            assert ht.path_probability(model, o, route) == probability


@given(problems())
def test_em_counts_the_books_own_moves(problem):
    model, o = problem
    routes, states = listed(model, o), model.chain.states
    moves = Counter()
    for route, probability in routes.items():
        for move in itertools.pairwise(("start", *route)):
            moves[move] += probability / sum(routes.values())
    step = next(ht.em_steps(model, [o], exact=True))
    assert step.counts.initial.tolist() == [moves["start", j] for j in states]
    assert step.counts.transition.tolist() == [[moves[i, j] for j in states] for i in states]
    for i, row in zip(states, step.model.chain.transition, strict=True):
        total = sum(moves[i, j] for j in states)
        assert not total or row.tolist() == [moves[i, j] / total for j in states]
    in_floats = next(ht.em_steps(model, [o]))
    for name, table in step.model.as_floats().parameters.items():
        assert in_floats.model.parameters[name] == pytest.approx(table, abs=1e-12)
    gain = ht.log_likelihood(step.model, o) - in_floats.log_likelihood
    assert gain + 1e-9 >= lower_bound(in_floats) >= -1e-9


@given(problems())
def test_the_silent_rows_of_the_trellis(problem):
    """α · β of a silent cell is the sum over the routes through it, and δ is their best start."""
    model, o = problem
    assume(model.end is not None)
    routes, b = listed(model, o), model.b(o)
    alphas = [None, *(step.column for step in ht.forward_steps(model, o))]
    deltas = [None, *(step.column for step in ht.viterbi_steps(model, o))]
    betas = reversed(list(ht.backward_steps(model, o)))
    onward = [*(b[step.n] * step.column for step in betas), None]
    for n in range(len(o) + 1):
        joint = silent_alpha(model, alphas[n]) * silent_beta(model, onward[n])
        best = silent_delta(model, deltas[n]) * silent_beta(model, onward[n])
        for k, s in enumerate(model.chain.labels(model.chain.between)):
            by_start = Counter()
            for route, probability in routes.items():
                for place, state in enumerate(route):
                    if state == s and sum(x in model.states for x in route[:place]) == n:
                        by_start[route[:place]] += probability
            assert joint.array[k] == by_start.total()
            assert best.array[k] == max(by_start.values(), default=0)


@given(problems())
def test_files_copies_and_pickles_keep_them(problem):
    model, _ = problem
    for kind in (model, model.as_floats()):
        assert from_toml(to_toml(kind)) == kind == pickle.loads(pickle.dumps(kind))
        assert kind.replace(emission=kind.emission) == kind != kind.folded
    assert model.as_floats().as_fractions() == model


def test_a_loop_of_silent_states_is_counted_each_time_round():
    a = {"d": {"e": 0.5, "x": 0.5}, "e": {"d": 0.5, "y": 0.5}, "x": {"x": 1}, "y": {"y": 1}}
    model = ht.HMM({"d": 1}, a, "states", silent=["d", "e"])
    # Given x, the number of times round the loop is geometric with ratio 1/4, so its mean is 1/3.
    counts = next(ht.em_steps(model, ["x"], exact=True)).counts.transition
    assert counts[:2].tolist() == [[0, F(1, 3), 1, 0], [F(1, 3), 0, 0, 0]]
    assert labelled_route(model, "y") == ("d", "e", "y")
    with pytest.raises(ht.InputError, match="form a loop"):
        list(ht.enumerate_paths(model, "x", routes=True))
    closed = a | {"d": {"d": 0.3, "e": 0.7}, "e": {"d": 0.1, "e": 0.9}}
    with pytest.raises(ht.InputError, match="never leaves"):
        ht.HMM(np.array([1.0, 0, 0, 0]), closed, "states", silent=["d", "e"])


def test_a_profile_has_the_books_number_of_parameters():
    """Two columns: 5 rows of three moves and 3 of two, and 5 rows of four symbols."""
    profile = textbook_profile(["AC", "AG", "-C"], pseudocount=1).model
    assert ht.baum_welch(profile, ["AC"], 0).free_parameters == (5 * 2 + 3 * 1) + 5 * 3


@pytest.mark.parametrize("fixed", ["initial", "end"])
def test_begin_and_end_states_are_fixed_as_initial_and_end_are(fixed):
    ice_cream = ht.examples.ice_cream
    a = [[0, 0.5, 0.5, 0], [0, 0.8, 0.1, 0.1], [0, 0.1, 0.8, 0.1], [0, 0, 0, 0]]
    states = ["begin", *ice_cream.states, "end"]
    spelt_out = ht.HMM(
        None, a, ice_cream.emission, states=states, symbols="123", silent=["begin", "end"]
    )
    one, other = (
        ht.baum_welch(model, ht.examples.ice_cream_diary, 3, fixed=[fixed], pseudocounts=1)
        for model in (ice_cream, spelt_out)
    )
    assert other.free_parameters == one.free_parameters and not other.notes
    for name, table in one.model.parameters.items():
        assert other.model.folded.parameters[name] == pytest.approx(table)
    assert getattr(other.model, fixed) == pytest.approx(getattr(ice_cream.as_floats(), fixed))


def test_restarts_sliders_and_the_landscape_keep_them():
    assert ht.baum_welch(SHARED_ROW, ["ax", "by"], restarts=2).runs[2].model.silent
    D, X = (SHARED_ROW.chain.states.index(state) for state in "DX")
    slid = with_entry(SHARED_ROW, ("transition", (D, X)), 0.2)
    assert ht.likelihood(slid, "ay") == F(2, 5)
    data = SHARED_ROW.observe_all(["ax", "by"])
    land = Landscape(SHARED_ROW, data, ("transition", (0, 1)), ("transition", (D, X)))
    logs = land.log_likelihoods(np.array([0.5, 0.1]), np.array([0.5, 0.2]))
    assert np.exp(logs) == pytest.approx([1 / 16, 0.1 * 0.2 * 0.9 * 0.8])


def test_replace_with_tables_of_the_emitting_states_alone():
    changed = TWO_ROUTES.replace(initial=[1, 0])
    assert not changed.silent and ht.viterbi(changed, "a").path.tolist() == ["X"]
    with pytest.raises(ht.InputError, match=r"sums to 0\.9"):
        TWO_ROUTES.replace(initial=[0.9, 0])
    assert TWO_ROUTES.replace(states="bdexyz").silent == tuple("bdez")


def test_a_symbolic_model():
    p = sympy.Symbol("p")
    a = {"b": {"d": p, "x": 1 - p}, "d": {"x": 0.5, "y": 0.5}, "x": {"x": 1}, "y": {"y": 1}}
    model = ht.HMM(None, a, "states", silent=["b", "d"])
    assert sympy.expand(ht.likelihood(model, "x")) == 1 - p / 2
    assert next(ht.viterbi_steps(model, "x")).values[0].subs(p, F(4, 5)) == sympy.Rational(2, 5)


def test_a_delete_state_that_training_cuts_off_is_no_begin_state():
    trained = ht.viterbi_training(TWO_ROUTES, ["a"]).model
    assert trained.chain.labels(trained.chain.begins) == ("begin",)
    assert from_toml(to_toml(trained)) == trained


@pytest.mark.parametrize(
    ("name", "is_refused"),
    [("D2", True), ("d_10", True), ("Db", True), ("delete 2", True), ("dead", False), (7, False)],
)
def test_a_delete_state_with_no_row_is_not_taken_for_a_second_end(name, is_refused):
    tables = {"transition": {"x": {name: 0.5, "end": 0.5}}, "emission": {"x": {"a": 1}}}
    given = {"initial": {"x": 1}, **tables, "silent": [name, "end"]}
    assert ht.likelihood(ht.HMM(**given, end={name: 1}), "a") == 1
    if is_refused:
        with pytest.raises(ht.InputError, match=f"{name!r} leads to no other state"):
            ht.HMM(**given)
    else:
        assert ht.likelihood(ht.HMM(**given), "a") == 1


def test_one_state_as_both_begin_and_end_is_pointed_out():
    with pytest.raises(ht.InputError, match="write it as two states"):
        ht.HMM(transition={0: {1: 1}, 1: {1: 0.9, 0: 0.1}}, emission={1: {"A": 1}}, silent=[0])


def test_pseudocounts_for_initial_and_end_reach_the_begin_and_end_states():
    rest = {"X": 0.25, "Y": 0.25, "end": 0.5}
    model = ht.HMM(
        transition={"begin": {"X": 0.5, "Y": 0.5}, "X": rest, "Y": rest},
        emission={"X": {"x": 1}, "Y": {"y": 1}},
        silent=["begin", "end"],
    )

    def trained(**pseudocounts):
        exact = next(ht.em_steps(model, "xx", pseudocounts=pseudocounts, exact=True)).model
        # Baum-Welch raises if its objective falls, as it would with the wrong log prior.
        floats = ht.baum_welch(model, "xx", pseudocounts=pseudocounts).model
        assert np.allclose(floats.chain.moves, exact.chain.moves.astype(float))
        return exact.initial[0], exact.end[0]

    assert trained(initial=1) == (F(2, 3), F(1, 2))
    assert trained(end=2) == (1, F(3, 4))
    assert trained(transition=1) == (F(2, 3), F(2, 5))
    assert trained(initial=2, transition=1, end=3) == (F(3, 5), F(4, 7))


def test_new_names_for_the_states_may_come_from_an_iterator():
    emitting = TWO_ROUTES.replace(states=map(str.lower, TWO_ROUTES.states))
    assert emitting.states == tuple(map(str.lower, TWO_ROUTES.states))
    every = TWO_ROUTES.replace(states=map(str.upper, TWO_ROUTES.chain.states))
    assert every.silent == tuple(map(str.upper, TWO_ROUTES.silent))


def test_states_that_take_different_routes_are_not_called_identical():
    moves = {"x": {"d": 1}, "y": {"z": 1}, "d": {"z": 1}, "z": {"z": 1}}
    emission = {"x": {"a": 1}, "y": {"a": 1}, "z": {"b": 1}}
    model = ht.HMM({"x": 0.5, "y": 0.5}, moves, emission, silent=["d"])
    assert not ht.baum_welch(model, ["abb"], 1).notes
    assert "identical" in ht.baum_welch(model.folded, ["abb"], 1).notes[0]
