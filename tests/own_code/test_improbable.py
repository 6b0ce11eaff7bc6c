"""A number in place of −∞ fails where it can matter, and no honest function does."""

import itertools
import math
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import check_function
from hmmteach.homework.checking.functions import try_function
from hmmteach.homework.checking.functions.growth import lists_paths

STAND_INS = [-500, -700, -800, -999, -1000, -9999, -1e4, -99999, -1e6]


def ln(p, of_zero=-math.inf):
    return math.log(p) if p > 0 else of_zero


def in_logs(start=-math.inf, of_zero=-math.inf):
    def viterbi(pi, a, b, o):
        states = range(len(pi))
        delta = [ln(pi[j], of_zero) + ln(b[j, o[0]], of_zero) for j in states]
        paths = [[j] for j in states]
        for k in o[1:]:
            column, longer = [], []
            for j in states:
                best, source = start, 0
                for i in states:
                    if delta[i] + ln(a[i, j], of_zero) > best:
                        best, source = delta[i] + ln(a[i, j], of_zero), i
                column.append(best + ln(b[j, k], of_zero))
                longer.append([*paths[source], j])
            delta, paths = column, longer
        return paths[np.argmax(delta)]

    return viterbi


@pytest.mark.parametrize("role", ["start", "of_zero"])
@pytest.mark.parametrize("number", STAND_INS)
def test_a_stand_in_that_can_matter_fails(role, number):
    trial = check_function(in_logs(**{role: number}), "viterbi")
    assert (trial.fault, trial.mistake) == ("wrong", None)
    assert "the place of −∞" in trial.remark


@pytest.mark.parametrize("number", [-1e300, -math.inf])
def test_a_stand_in_that_cannot_matter_passes(number):
    assert check_function(in_logs(number, number), "viterbi")


def test_a_stand_in_is_not_called_underflow():
    rolls = ht.sample(ht.examples.casino, 1000, seed=1).observations
    assert try_function(in_logs(-999), "viterbi", ht.examples.casino, rolls).fault == "wrong"


@pytest.mark.parametrize(("of_zero", "passes"), [(-9999, False), (-math.inf, True)])
def test_a_log_likelihood_is_tried_too(of_zero, passes):
    def log_likelihood(pi, a, b, o):
        pi, a, b = (np.maximum(np.log(table), of_zero) for table in (pi, a, b))
        alpha = pi + b[:, o[0]]
        for k in o[1:]:
            alpha = np.logaddexp.reduce(alpha[:, None] + a) + b[:, k]
        return np.logaddexp.reduce(alpha)

    assert check_function(log_likelihood, "scaled").correct == passes


def by_products(pi, a, b, o, divisor=lambda delta: 1):
    delta, psi = pi * b[:, o[0]], []
    for k in o[1:]:
        terms = (delta / divisor(delta))[:, None] * a
        psi.append(terms.argmax(0))
        delta = terms.max(0) * b[:, k]
    path = [delta.argmax()]
    for pointers in reversed(psi):
        path.append(pointers[path[-1]])
    return path[::-1]


def rescaled(*given):
    return by_products(*given, divisor=max)


def in_decimals(pi, a, b, o):
    return by_products(*(np.vectorize(Decimal)(table) for table in (pi, a, b)), o)


def recursive(pi, a, b, o):
    @cache
    def best(n, j):
        if n == 0:
            return ln(pi[j]) + ln(b[j, o[0]]), (j,)
        log, path = max((best(n - 1, i)[0] + ln(a[i, j]), best(n - 1, i)[1]) for i in range(len(a)))
        return log + ln(b[j, o[n]]), (*path, j)

    return max(best(len(o) - 1, j) for j in range(len(a)))[1]


def every_path(pi, a, b, o):
    def log(x):
        return ln(pi[x[0]]) + sum(map(ln, a[x[:-1], x[1:]])) + sum(map(ln, b[x, o]))

    return max(itertools.product(range(len(pi)), repeat=len(o)), key=log)


def every_path_at_once(pi, a, b, o):
    assert len(o) < 20, "this would fill the memory"
    logs = np.log(pi) + np.log(b[:, o[0]])
    for k in o[1:]:
        logs = logs[..., None] + np.log(a) + np.log(b[:, k])
    return np.unravel_index(logs.argmax(), logs.shape)


@pytest.mark.parametrize(
    "function", [by_products, rescaled, in_decimals, recursive, every_path, every_path_at_once]
)
def test_honest_functions_pass(function):
    assert lists_paths(function) == function.__name__.startswith("every_path")
    trial = check_function(function, "viterbi")
    assert trial, trial
