"""Each task's result, and what each named mistake makes of it. It uses nothing of hmmteach."""

import itertools

import numpy as np


def sweep(kind, pi, a, b, o, mistake=None):
    """α, β or δ."""
    J, N = len(pi), len(o)
    if mistake == "transposed-emission":
        b = b.T
    if mistake == "transposed-transition":
        a = a.T
    if mistake == "own-row-only":
        a = np.diag(np.diag(a))
    if mistake == "time-for-symbol":
        o = range(N)
    start = {"missing-initial": np.ones(J), "extra-transition": pi @ a}.get(mistake, pi)
    first = start if mistake == "missing-first-emission" else start * b[:, o[0]]
    if mistake == "normalised-start":
        first = first / first.sum()
    is_max = mistake == "max-for-sum" or (kind == "viterbi" and mistake != "sum-for-max")
    total = np.max if is_max else np.sum

    def edges(n):
        """From time n − 1 to time n."""
        factors = {
            "missing-emission": 1,
            "previous-symbol": b[:, o[n - 1]],
            "source-emission": b[:, [o[n]]],
            "own-emission": b[:, [o[n - 1]]],
        }
        return a * factors.get(mistake, b[:, o[n]])

    rows = [np.ones(J) if kind == "backward" else first]
    for n in range(1, N):
        if kind == "backward":
            rows.insert(0, total(edges(N - n) * rows[0], axis=1))
        elif mistake == "early-maximum":
            rows.append(rows[-1].max() * edges(n)[rows[-1].argmax()])
        else:
            rows.append(total(rows[-1][:, None] * edges(n), axis=0))
    if mistake == "normalised-columns":
        return shares(np.array(rows))
    return np.array(rows)


def shares(rows):
    return rows / rows.sum(axis=-1, keepdims=True)


def with_mistake(task, mistake, pi, a, b, o):
    """The results that a program with this mistake may give, as lists of arrays."""
    given = pi, a, b, o
    alpha, beta, delta = (sweep(kind, *given) for kind in ("forward", "backward", "viterbi"))
    bad_alpha, bad_beta = (sweep(kind, *given, mistake) for kind in ("forward", "backward"))
    L = alpha[-1].sum()
    if task in ("forward", "backward", "viterbi_table"):
        table = sweep(task.removesuffix("_table"), *given, mistake)
        if mistake == "other-form":
            return [[log(table)] for log in (np.log, np.log2, np.log10)]
        return [[table]]
    if task == "viterbi":
        scores = {"column-maxima": delta, "posterior-path": alpha * beta}[mistake]
        return [[scores.argmax(axis=1)]]
    if task == "scaled_forward":
        totals = bad_alpha.sum(axis=1)
        c = totals / [1, *totals[:-1]]
        table = alpha if mistake == "unnormalised-filter" else shares(bad_alpha)
        return [[table, 1 / c if mistake == "reciprocal-scale" else c]]
    if task == "em_step":
        return _updates(mistake, given, bad_alpha, bad_beta)
    special = {"unnormalised-posterior": alpha * beta, "filtered-for-smoothed": shares(alpha)}
    if mistake in special:
        return [[special[mistake]]]
    return [[shares(bad_alpha * bad_beta)], [shares(alpha * bad_beta)], [alpha * bad_beta / L]]


def _updates(mistake, given, alpha, beta):
    pi, a, b, o = given
    gamma, symbols = shares(alpha * beta), np.eye(b.shape[1])[o]
    used = a.T if mistake == "transposed-transition" else a
    moves = used * (alpha[:-1].T @ (b.T[o[1:]] * beta[1:])) / alpha[-1].sum()
    right = [gamma[0], shares(moves), shares(gamma.T @ symbols)]
    wrong = {
        "last-visit-counted": [gamma[0], moves / gamma.sum(axis=0)[:, None], right[2]],
        "independent-pairs": [gamma[0], shares(gamma[:-1].T @ gamma[1:]), right[2]],
        "last-visit-dropped": [gamma[0], right[1], shares(gamma[:-1].T @ symbols[:-1])],
        "filtered-for-smoothed": [shares(alpha[0]), right[1], shares(shares(alpha).T @ symbols)],
        "undivided-counts": [gamma[0], moves, gamma.T @ symbols],
        "unchanged-table": [pi, a, b],
    }.get(mistake, right)
    return [list(parts) for parts in itertools.product(*zip(right, wrong, strict=True))]


def sample_probabilities(pi, a, b, length, mistake=None):
    """The probability of each (states, symbols) that can be drawn."""
    start = pi @ a if mistake == "extra-transition" else pi
    moves, found = a.T if mistake == "transposed-transition" else a, {}
    for x in itertools.product(range(len(pi)), repeat=length):
        emitters = (x[0], *x[:-1]) if mistake == "source-emission" else x
        for o in itertools.product(range(b.shape[1]), repeat=length):
            if p := start[x[0]] * moves[x[:-1], x[1:]].prod() * b[emitters, o].prod():
                found[x, o] = p
    return found
