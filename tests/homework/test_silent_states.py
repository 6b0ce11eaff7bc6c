"""Marking a model with silent states, against every route listed by an independent walk."""

import itertools
from collections import Counter
from decimal import localcontext
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings

import hmmteach as ht
from hmmteach.homework import check_path, check_table, check_update
from hmmteach.homework.checking.decimals import FINE, decimals
from hmmteach.homework.checking.routes import along_routes
from hmmteach.homework.checking.working import Working
from tests.core.test_silent_states import SHARED_ROW, TWO_ROUTES, listed, problems

some = settings(max_examples=40, deadline=None)


def emitting(model, route):
    return tuple(state for state in route if state not in model.silent)


def is_close(found, expected):
    return np.allclose(np.array(found, float), np.array(expected, float), rtol=1e-12, atol=0)


@pytest.mark.parametrize("model", [TWO_ROUTES, TWO_ROUTES.as_floats()])
def test_the_best_single_route_beats_a_larger_sum(model):
    for path in (["Y"], "begin Y end", "begin Y", ["Y", "end"]):
        assert check_path(model, "a", path).correct
    for path in (["X"], "D1 X", "begin D2 X end"):
        assert not check_path(model, "a", path).correct
    with pytest.raises(ht.InputError, match="2 states that emit, for 1"):
        check_path(model, "a", "D1 X Y")


def test_viterbi_takes_the_best_route_where_forward_adds_them():
    best, summed = (
        [[{"X": x, "Y": 0.4}[state] for state in TWO_ROUTES.states]] for x in (0.3, 0.6)
    )
    assert check_table(TWO_ROUTES, "a", "viterbi", best).correct
    assert check_table(TWO_ROUTES, "a", "forward", summed).correct
    assert not check_table(TWO_ROUTES, "a", "viterbi", summed).correct
    assert not check_table(TWO_ROUTES, "a", "forward", best).correct


def test_the_right_states_by_a_worse_route_are_wrong():
    moves = {"begin": {"D1": 0.7, "D2": 0.3}, "D1": {"X": 1}, "D2": {"X": 1}, "X": {"X": 1}}
    model = ht.HMM(transition=moves, emission={"X": {"a": 1}}, silent=["begin", "D1", "D2"])
    assert check_path(model, "aa", "D1 X X").correct
    verdict = check_path(model, "aa", "D2 X X")
    assert verdict.credit == 0 and "not its best route" in verdict.remarks[0]


@some
@given(problems())
def test_a_path_is_right_if_its_route_is_a_best_one(problem):
    model, o = problem
    routes = listed(model, o)
    best = [route for route, p in routes.items() if p == max(routes.values())]
    for route in list(routes)[:12] + best:
        if emitting(model, route) != route:
            assert check_path(model, o, route).correct == (route in best)
    for path in itertools.product(model.states, repeat=len(o)):
        assert check_path(model, o, path).correct == any(emitting(model, r) == path for r in best)


@some
@given(problems())
def test_the_working_agrees_with_the_listed_routes(problem):
    model, o = problem
    routes, work = listed(model, o), Working.of(model, o)
    L = sum(routes.values())
    gamma = [
        [sum(p for r, p in routes.items() if emitting(model, r)[n] == j) / L for j in model.states]
        for n in range(len(o))
    ]
    assert check_table(model, o, "likelihood", L, tolerance="0.0001%").correct
    with localcontext(FINE):
        assert is_close(work.posterior(), gamma)
        assert is_close(work.best_probability(), max(routes.values()))
        for route, probability in list(routes.items())[:5]:
            along, paths = along_routes(work, {0: route})
            assert is_close(along.path_probability(paths[0]), probability)


@some
@given(problems())
def test_an_update_is_of_the_books_own_transitions(problem):
    model, o = problem
    routes, chain = listed(model, o), model.chain
    moves = Counter()
    for route, probability in routes.items():
        for move in itertools.pairwise(route):
            moves[move] += probability
    expected = []
    for i, old_row in zip(chain.states, chain.transition, strict=True):
        total = sum(moves[i, j] for j in chain.states)
        expected.append([F(moves[i, j]) / total for j in chain.states] if total else list(old_row))
    with localcontext(FINE):
        assert is_close(Working.of(model, o).estimate("transition", {0: None}, 0), expected)
    assert all(cell.earns for cell in check_update(model, o, "transition", expected).cells.values())


def test_a_shared_silent_row_stays_shared():
    work = Working(SHARED_ROW, [SHARED_ROW.observe("ax"), SHARED_ROW.observe("by")])
    with localcontext(FINE):
        new = work.estimate("transition", {0: None, 1: None}, 0)
    D, X, Y = map(SHARED_ROW.chain.states.index, "DXY")
    assert is_close(new[D, [X, Y]], [0.5, 0.5])


def test_work_carries_on_from_the_students_own_silent_rows():
    states = TWO_ROUTES.chain.states
    begin, D1, Y, end = map(states.index, ("begin", "D1", "Y", "end"))
    own = decimals(TWO_ROUTES.chain.transition)
    own[begin, [D1, Y]] = own[begin, [Y, D1]]
    own[end, end] += 1  # as some books write it
    X = TWO_ROUTES.states.index("X")
    with localcontext(FINE):
        work = Working.of(TWO_ROUTES, "a")
        carried = work.carrying_on({("model", "transition"): own})
        assert is_close([carried.table(a)[0, X] for a in ("forward", "viterbi")], [0.7, 0.4])
        own = own.copy()
        own[D1, D1] += 1  # a path would never leave it, so nothing can be worked from this table
        assert is_close(work.carrying_on({("model", "transition"): own}).likelihood(), 1)


def test_a_route_may_have_a_familys_emissions():
    moves = {"begin": {"D": 0.4, "X": 0.6}, "D": {"X": 1}, "X": {"X": 1}}
    model = ht.HMM(transition=moves, emission=ht.Poisson([2]), silent=["begin", "D"])
    with localcontext(FINE):
        along, paths = along_routes(Working.of(model, [1]), {0: ["D", "X"]})
        assert is_close(along.path_probability(paths[0]), 0.4 * 2 * np.exp(-2))
