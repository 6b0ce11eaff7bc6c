"""A simulated student, in plain loops that share nothing with the marker."""

import itertools
import math
from decimal import ROUND_HALF_UP, Context
from fractions import Fraction

import hmmteach as ht

ON_EDGES = ["transposed-transition", "missing-emission", "previous-symbol", "source-emission"]
AT_START = ["missing-initial", "extra-transition", "missing-first-emission"]
MISTAKES = {
    "forward": [*ON_EDGES, *AT_START, "max-for-sum", "normalised-columns"],
    "viterbi": [*ON_EDGES, *AT_START, "sum-for-max", "normalised-columns"],
    "backward": [*ON_EDGES, "max-for-sum", "normalised-columns"],
}


def exactly(x):
    return x


def to_figures(figures=3, rounding=ROUND_HALF_UP):
    context = Context(figures, rounding)
    return lambda x: Fraction(context.divide(x.numerator, x.denominator))


three = to_figures()


def random_problem(rng, length=None, end=False):
    J, K = rng.choice([2, 2, 3]), rng.choice([2, 3, 4])

    def row(size):
        return [rng.randint(1, 9) for _ in range(size)]

    model = ht.HMM(
        row(J),
        [row(J) for _ in range(J)],
        [row(K) for _ in range(J)],
        end=row(J) if end else None,
        states="xyz"[:J],
        row_sums="normalise",
    )
    return model, [rng.randrange(K) for _ in range(length or rng.randint(3, 6))]


def table(model, o, algorithm, mistake=None, write=three, slip=None):
    """Each column is written down by `write`, and the next one is worked from what was written."""
    pi, a, b, states = model.initial, model.transition, model.emission, range(model.J)
    if mistake == "transposed-transition":
        a = a.T
    best = (algorithm == "viterbi") != (mistake in ("max-for-sum", "sum-for-max"))
    total = max if best else sum

    def edge(n, i, j):
        symbol = o[n - 1] if mistake == "previous-symbol" else o[n]
        emitter = i if mistake == "source-emission" else j
        return a[i, j] * (1 if mistake == "missing-emission" else b[emitter, symbol])

    if mistake == "missing-initial":
        pi = [1] * model.J
    if mistake == "extra-transition":
        pi = [sum(pi[i] * a[i, j] for i in states) for j in states]
    rows, times = {}, range(len(o))
    for n in reversed(times) if algorithm == "backward" else times:
        if algorithm == "backward" and n == len(o) - 1:
            column = list(model.stopping)
        elif algorithm == "backward":
            column = [total(edge(n + 1, i, j) * rows[n + 1][j] for j in states) for i in states]
        elif n == 0:
            column = [pi[j] * b[j, o[0]] ** (mistake != "missing-first-emission") for j in states]
        else:
            column = [total(rows[n - 1][i] * edge(n, i, j) for i in states) for j in states]
        if mistake == "normalised-columns":
            column = [x / sum(column) for x in column]
        if slip and slip[0] == n:
            column[slip[1]] *= slip[2]
        rows[n] = [write(x) for x in column]
    return [rows[n] for n in times]


def one_step(model, o, mistake=None, write=three):
    """L, γ, ξ and the new π, A and B, with every number written down as it is found."""
    alpha, beta = (table(model, o, name, write=write) for name in ("forward", "backward"))
    states, N = range(model.J), len(o) - 1
    L = write(sum(x * y for x, y in zip(alpha[N], beta[N], strict=True)))
    over = 1 if mistake == "unnormalised-posterior" else L
    gamma = [[write(alpha[n][j] * beta[n][j] / over) for j in states] for n in range(N + 1)]

    def pair(n, i, j):
        if mistake == "independent-pairs":
            return gamma[n][i] * gamma[n + 1][j]
        edge = model.transition[i, j] * model.emission[j, o[n + 1]]
        return alpha[n][i] * edge * beta[n + 1][j] / over

    def visits(j, times):
        return sum(gamma[n][j] for n in times)

    xi = [[[write(pair(n, i, j)) for j in states] for i in states] for n in range(N)]
    leaving = range(N + (mistake == "last-visit-counted" or model.end is not None))
    emitting = range(N + (mistake != "last-visit-dropped"))
    return {
        "likelihood": L,
        "posterior": gamma,
        "pairs": xi,
        "initial": gamma[0],
        "transition": [
            [write(sum(x[i][j] for x in xi) / visits(i, leaving)) for j in states] for i in states
        ],
        "emission": [
            [
                write(Fraction(visits(j, [n for n in emitting if o[n] == k])) / visits(j, emitting))
                for k in range(model.K)
            ]
            for j in states
        ],
    }


def every_path(model, o):
    def probability(x):
        moves = math.prod(model.transition[i, j] for i, j in itertools.pairwise(x))
        emissions = math.prod(model.emission[j, k] for j, k in zip(x, o, strict=True))
        return model.initial[x[0]] * moves * emissions * model.stopping[x[-1]]

    return {x: probability(x) for x in itertools.product(range(model.J), repeat=len(o))}


def differ(first, second, by=0.03):
    pairs = zip(itertools.chain(*first), itertools.chain(*second), strict=True)
    return any(abs(x - y) > by * max(x, y) for x, y in pairs)
