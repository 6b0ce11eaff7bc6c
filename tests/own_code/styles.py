"""Each task, written in other honest ways."""

ARGUMENTS = "initial, transition, emission, observations"
_LOG = """
import math

def ln(p):
    return math.log(p) if p > 0 else -math.inf
"""
_PATHS = """
from itertools import product

def joint(start, a, b, seen, path):
    p = start[path[0]] * b[path[0]][seen[0]]
    for n in range(1, len(path)):
        p *= a[path[n - 1]][path[n]] * b[path[n]][seen[n]]
    return p
"""
_STYLES = {
    "sample": {
        "states first": """
def sample(initial, transition, emission, length, rng):
    J, K = emission.shape
    x = [rng.choice(J, p=initial)]
    while len(x) < length:
        x.append(rng.choice(J, p=transition[x[-1]]))
    return np.array(x), np.array([rng.choice(K, p=emission[j]) for j in x])
""",
        "random module": """
import random

def sample(initial, transition, emission, length, rng):
    chance, row, pairs = random.Random(int(rng.integers(2**30))), initial, []
    for _ in range(length):
        [state] = chance.choices(range(len(row)), row)
        pairs.append((state, *chance.choices(range(len(emission[0])), emission[state])))
        row = transition[state]
    return tuple(zip(*pairs))
""",
        "cumulative sums": """
def sample(initial, transition, emission, length, rng):
    drawn = np.zeros((2, length))
    for n in range(length):
        state = np.searchsorted(np.cumsum(transition[state] if n else initial), rng.random())
        drawn[:, n] = state, np.searchsorted(np.cumsum(emission[state]), rng.random())
    return drawn
""",
    },
    "forward": {
        "matrices": """
def forward(...):
    alpha = [initial * emission[:, observations[0]]]
    for k in observations[1:]:
        alpha.append(alpha[-1] @ transition * emission[:, k])
    return np.array(alpha)
""",
        "lists and while": """
def forward(...):
    states = range(len(initial))
    rows = [[initial[j] * emission[j][observations[0]] for j in states]]
    n = 1
    while n < len(observations):
        row = []
        for j in states:
            total = 0
            for i in states:
                total += rows[n - 1][i] * transition[i][j]
            row.append(total * emission[j][observations[n]])
        print(n, row)
        rows.append(row)
        n += 1
    return rows
""",
        "logarithms": _LOG
        + """
def forward(...):
    states = range(len(initial))
    logs = [[ln(initial[j]) + ln(emission[j, observations[0]]) for j in states]]
    for k in observations[1:]:
        into = [[logs[-1][i] + ln(transition[i, j]) for i in states] for j in states]
        logs.append([np.logaddexp.reduce(into[j]) + ln(emission[j, k]) for j in states])
    return np.exp(logs)
""",
        "every path": _PATHS
        + """
def forward(...):
    alpha = np.zeros((len(observations), len(initial)))
    for n in range(len(observations)):
        for path in list(product(range(len(initial)), repeat=n + 1)):
            alpha[n, path[-1]] += joint(..., path)
    return alpha
""",
        "recursion": """
def forward(...):
    def cell(n, j):
        into = sum(cell(n - 1, i) * transition[i, j] for i in states) if n else initial[j]
        return into * emission[j, observations[n]]

    states = range(len(initial))
    return tuple(tuple(cell(n, j) for j in states) for n in range(len(observations)))
""",
        "a class": """
from dataclasses import dataclass
from functools import partial
import numpy

FIRST = 0

@dataclass
class Chain:
    moves: numpy.ndarray

    def step(self, row):
        return numpy.einsum("i,ij->j", row, self.moves)

emitted = lambda b, k: b.T[k]

def sweep(..., first):
    rows = {first: initial * emitted(emission, observations[first])}
    for n in range(1, len(observations)):
        rows[n] = Chain(transition).step(rows[n - 1]) * emitted(emission, observations[n])
    return list(rows.values())

forward = partial(sweep, first=FIRST)
""",
    },
    "backward": {
        "matrices": """
def backward(...):
    beta = np.ones((len(observations), len(initial)))
    for n in range(len(observations) - 2, -1, -1):
        beta[n] = transition @ (emission[:, observations[n + 1]] * beta[n + 1])
    return beta
""",
        "lists": """
from math import *

def backward(...):
    states = range(len(initial))
    rows = [[1] * len(initial)]
    for k in reversed(observations[1:]):
        later = rows[0]
        row = [fsum(transition[i][j] * emission[j][k] * later[j] for j in states) for i in states]
        rows.insert(0, row)
    return rows
""",
        "every path": _PATHS
        + """
def backward(...):
    def rest(n, i):
        seen = observations[n + 1 :]
        paths = product(range(len(initial)), repeat=len(seen))
        return sum(joint(transition[i], transition, emission, seen, x) for x in paths)

    rows = [[rest(n, i) for i in range(len(initial))] for n in range(len(observations) - 1)]
    return [*rows, [1] * len(initial)]
""",
        "fractions": """
from fractions import Fraction

def backward(...):
    exact = np.vectorize(Fraction)
    a, b, rows = exact(transition), exact(emission), [[Fraction(1)] * len(initial)]
    for k in observations[:0:-1]:
        rows.append(a @ (b[:, k] * rows[-1]))
    return rows[::-1]
""",
    },
    "posterior": {
        "each column's sum": """
def posterior(...):
    both = forward(...) * backward(...)
    return both / both.sum(axis=1, keepdims=True)
""",
        "lists": """
def posterior(...):
    alpha, beta = forward(...), backward(...)
    L = sum(alpha[0][j] * beta[0][j] for j in range(len(initial)))
    return [[x * y / L for x, y in zip(past, future)] for past, future in zip(alpha, beta)]
""",
        "every path": _PATHS
        + """
def posterior(...):
    gamma = np.zeros((len(observations), len(initial)))
    for path in product(range(len(initial)), repeat=len(observations)):
        for n, j in enumerate(path):
            gamma[n, j] += joint(..., path)
    return gamma / gamma[0].sum()
""",
    },
    "viterbi_table": {
        "matrices": """
def viterbi_table(...):
    delta = [initial * emission[:, observations[0]]]
    for k in observations[1:]:
        delta.append((delta[-1][:, None] * transition).max(axis=0) * emission[:, k])
    return delta
""",
        "logarithms": _LOG
        + """
def viterbi_table(...):
    states = range(len(initial))
    logs = [[ln(initial[j]) + ln(emission[j, observations[0]]) for j in states]]
    for k in observations[1:]:
        best = [max(logs[-1][i] + ln(transition[i, j]) for i in states) for j in states]
        logs.append([best[j] + ln(emission[j, k]) for j in states])
    return [[math.exp(x) for x in row] for row in logs]
""",
        "every path": _PATHS
        + """
def viterbi_table(...):
    delta = np.zeros((len(observations), len(initial)))
    for n in range(len(observations)):
        for path in product(range(len(initial)), repeat=n + 1):
            delta[n, path[-1]] = max(delta[n, path[-1]], joint(..., path))
    return delta
""",
    },
    "viterbi": {
        "pointers": """
def viterbi(...):
    delta, psi = initial * emission[:, observations[0]], []
    for k in observations[1:]:
        terms = delta[:, None] * transition
        psi.append(terms.argmax(axis=0))
        delta = terms.max(axis=0) * emission[:, k]
    path = [delta.argmax()]
    while psi:
        path.append(psi.pop()[path[-1]])
    return path[::-1]
""",
        "survivors in logarithms": _LOG
        + """
def viterbi(...):
    states = range(len(initial))
    best = [(ln(initial[j]) + ln(emission[j][observations[0]]), [j]) for j in states]
    for k in observations[1:]:
        best = [
            max((p + ln(transition[x[-1]][j]) + ln(emission[j][k]), [*x, j]) for p, x in best)
            for j in states
        ]
    return max(best)[1]
""",
        "every path": _PATHS
        + """
def viterbi(...):
    paths = product(range(len(initial)), repeat=len(observations))
    return max(paths, key=lambda path: joint(..., path))
""",
    },
    "em_step": {
        "loops": """
def em_step(...):
    alpha, beta = forward(...), backward(...)
    J, K = emission.shape
    L = sum(alpha[-1])
    gamma = alpha * beta / L
    a, b = np.zeros((J, J)), np.zeros((J, K))
    for i in range(J):
        for n in range(len(observations) - 1):
            for j in range(J):
                onward = emission[j, observations[n + 1]] * beta[n + 1, j]
                a[i, j] += alpha[n, i] * transition[i, j] * onward / L / sum(gamma[:-1, i])
        for k in range(K):
            b[i, k] = sum(gamma[observations == k, i]) / sum(gamma[:, i])
    return [gamma[0].tolist(), a.tolist(), b.tolist()]
""",
        "matrices": """
def em_step(...):
    alpha, beta = forward(...), backward(...)
    gamma = over_totals(alpha * beta)
    moves = transition * (alpha[:-1].T @ (emission.T[observations[1:]] * beta[1:]))
    emitted = gamma.T @ np.eye(emission.shape[1])[observations]
    return gamma[0], over_totals(moves), over_totals(emitted)
""",
        "every path": _PATHS
        + """
def em_step(...):
    e, c, d = np.zeros_like(initial), np.zeros_like(transition), np.zeros_like(emission)
    for path in product(range(len(initial)), repeat=len(observations)):
        p = joint(..., path)
        e[path[0]] += p
        for n, j in enumerate(path):
            d[j, observations[n]] += p
            if n > 0:
                c[path[n - 1], j] += p
    return e / e.sum(), over_totals(c), over_totals(d)
""",
    },
    "scaled_forward": {
        "lists": """
def scaled_forward(...):
    states, belief, rows, sums = range(len(initial)), initial, [], []
    for k in observations:
        row = [belief[j] * emission[j][k] for j in states]
        sums.append(sum(row))
        rows.append([x / sums[-1] for x in row])
        belief = [sum(rows[-1][i] * transition[i][j] for i in states) for j in states]
    return rows, sums
""",
        "logarithms": """
def scaled_forward(...):
    logs = [np.log(initial) + np.log(emission[:, observations[0]])]
    for k in observations[1:]:
        into = np.logaddexp.reduce(logs[-1][:, None] + np.log(transition))
        logs.append(into + np.log(emission[:, k]))
    totals = np.logaddexp.reduce(logs, axis=1)
    return np.exp(logs - totals[:, None]), np.exp(np.diff(totals, prepend=0))
""",
    },
    "scaled_posterior": {
        "loops": """
def scaled_posterior(...):
    alpha, c = scaled_forward(...)
    J = len(initial)
    beta = [[1] * J for _ in observations]
    for n in range(len(observations) - 1, 0, -1):
        for i in range(J):
            terms = [transition[i, j] * emission[j, observations[n]] * beta[n][j] for j in range(J)]
            beta[n - 1][i] = sum(terms) / c[n]
    return (alpha * beta).tolist()
""",
        "its own scale": """
def scaled_posterior(...):
    gamma, beta = scaled_forward(...)[0], np.ones(len(initial))
    for n in reversed(range(len(observations))):
        gamma[n] = gamma[n] * beta / (gamma[n] @ beta)
        beta = transition @ (emission[:, observations[n]] * beta)
        beta = beta / beta.max()
    return gamma
""",
    },
}
# In the sources above, `...` stands for the four arguments.
STYLES = {
    task: {name: source.replace("(...", f"({ARGUMENTS}") for name, source in styles.items()}
    for task, styles in _STYLES.items()
}
