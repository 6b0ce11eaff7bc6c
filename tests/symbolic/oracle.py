"""Random claims, each with its own brute-force meaning, which shares no code with the checker.

A value is an array over every assignment: axis n is X_n, and axis TIMES + n is Y_n.
"""

import itertools
from collections.abc import Callable
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

TIMES = 6


class OutOfReach(Exception):
    """The claim mentions a time that the table does not hold."""


class Joint:
    def __init__(self, table):
        self.table, self.marginal = table, cache(self._marginal)

    @classmethod
    def of(cls, initial, transition, emission):
        def along(values, *axes):
            shape = [1] * (2 * TIMES)
            for axis, size in zip(axes, np.shape(values), strict=True):
                shape[axis] = size
            return np.reshape(np.array(values, float), shape)

        factors = [along(initial, 0)]
        factors += [along(transition, n, n + 1) for n in range(TIMES - 1)]
        factors += [along(emission, n, TIMES + n) for n in range(TIMES)]
        return cls(reduce(np.multiply, factors))

    @classmethod
    def random(cls, J, K, seed=0):
        def rows(count, size):
            weights = chance.uniform(0.1, 1, (count, size)) + 2 * np.eye(count, size)
            return weights / weights.sum(axis=1, keepdims=True)

        chance = np.random.default_rng(seed)
        return cls.of(rows(1, J)[0], rows(J, J), rows(J, K))

    def _marginal(self, axes):
        return self.table.sum(tuple({*range(2 * TIMES)} - axes), keepdims=True)


class Term(NamedTuple):
    text: str
    value: Callable  # of a Joint and the letters' values


def axis(kind, time):
    if not 0 <= time < TIMES:
        raise OutOfReach
    return time + TIMES * (kind == "Y")


def at(index, letters):
    return letters.get(index[0], 0) + index[1]


def written(index):
    letter, offset = index
    return f"{letter}{offset:+}".removesuffix("+0") if letter else str(offset)


def listed(spans):
    return ", ".join(f"{kind}[{written(a)}..{written(b)}]" for kind, a, b in spans)


def axes(spans, letters):
    return frozenset(
        axis(kind, n) for kind, a, b in spans for n in range(at(a, letters), at(b, letters) + 1)
    )


def P(of, given=()):
    return Term(
        f"P({listed(of)}{' | ' * bool(given)}{listed(given)})",
        lambda joint, k: joint.marginal(axes([*of, *given], k)) / joint.marginal(axes(given, k)),
    )


def times(a, b):
    return Term(f"({a.text}) * ({b.text})", lambda *args: a.value(*args) * b.value(*args))


def over(a, b):
    return Term(f"({a.text}) / ({b.text})", lambda *args: a.value(*args) / b.value(*args))


def total(spans, body):
    def value(joint, letters):
        everywhere = np.broadcast_to(body.value(joint, letters), joint.table.shape)
        return everywhere.sum(tuple(axes(spans, letters)), keepdims=True)

    return Term(f"sum_{{{listed(spans)}}} ({body.text})", value)


def product(first, last, body):
    def value(joint, letters):
        steps = range(at(first, letters), at(last, letters) + 1)
        factors = (body.value(joint, letters | {"i": i}) for i in steps)
        return reduce(np.multiply, factors, np.ones([1] * 2 * TIMES))

    return Term(f"prod_{{i={written(first)}}}^{{{written(last)}}} ({body.text})", value)


RANGES = {
    "0 <= n <= m <= N": lambda n, m, N: n <= m <= N,
    "1 <= n < m <= N": lambda n, m, N: 1 <= n < m <= N,
    "1 <= n <= N, 1 <= m <= N": lambda n, m, N: 1 <= n <= N and 1 <= m <= N,
    "1 <= n < N, m = n+1": lambda n, m, N: 1 <= n < N and m == n + 1,
    "0 <= m < n, n != 2, n <= N <= 3": lambda n, m, N: m < n <= N <= 3 and n != 2,
}


def cases(where):
    values = itertools.product(range(TIMES), repeat=3)
    return [dict(zip("nmN", v, strict=True)) for v in values if RANGES[where](*v)]


def random_claim(chance, shape, literal=False):
    """Two sides. Each shape is a pattern that is often true, and often just misses."""

    def index():
        if literal or chance.random() < 0.25:
            return "", chance.choice([0, 1, 2, 3] if literal else [0, 0, 0, 1, 2])
        return chance.choice("nnmmN"), chance.choice([0, 0, 0, 1, 1, -1])

    def span(kinds="XY"):
        first = index()
        return chance.choice(kinds), first, first if chance.random() < 0.4 else index()

    def spans(least=1):
        return [span() for _ in range(chance.randint(least, 2))]

    def moving():
        here = "i", chance.choice([0, 0, 0, -1, 1])
        ends = chance.choice([(here, here), (here, here), (("", 0), here), (here, ("N", 0))])
        return chance.choice("XY"), *ends

    a, b, c = spans(), spans(), [span("X"), *spans(0)]
    if shape == "dropped":
        return P(a, b + c), P(a, c)
    if shape == "split":
        return P(a + b, c), times(P(a, c), P(b, chance.choice([c, c[:1], a + c])))
    if shape == "quotient":
        return over(P(a + b + c), P(b + c)), over(times(P(c, a), P(a)), P(c))
    if shape == "sum":
        body = chance.choice([P(a + b, c), times(P(a, b + c), P(b, c)), times(P(a, b), P(b, c))])
        return total(b, body), P(a, c)
    if shape == "two sums":
        return total(b, times(P(b), total(c, times(P(c, b), P(a, c))))), P(a)
    first, last, kind = index(), index(), chance.choice("XY")
    if shape == "product":
        given = [moving() for _ in range(chance.randint(0, 2))]
        before = (first[0], first[1] - 1) if first[0] or first[1] else first
        whole = chance.choice(
            [[("X", first, last)], [(kind, ("", 0), before)], [("X", before, before)]]
        )
        return product(first, last, P([(kind, ("i", 0), ("i", 0))], given)), P(
            [(kind, first, last)], whole
        )
    body, middle = P([moving()], [moving()][: chance.randint(0, 1)]), index()
    halves = product(first, middle, body), product((middle[0], middle[1] + 1), last, body)
    return product(first, last, body), times(*halves)


SHAPES = ("dropped", "split", "quotient", "sum", "two sums", "product", "two products")
