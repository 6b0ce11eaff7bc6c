"""The whole-sequence functions beside hmmlearn (both modes) and dynamax (float64, jitted).

    python -m tests.benchmarks.engine [--beliefs] [--only REGEX] [--memory] [--seconds S]

Each side gets the same model and observations through its public functions, on one core, and only
a peer whose answer is right is compared. `--only` picks cells by "input: task", such as
"dense.*viterbi". Times are the least CPU time of several interleaved runs, after warming up.
dynamax maps over a batch with vmap, and is given unequal sequences already padded. Memory is the
peak that a call adds, by tracemalloc, which sees numpy's arrays: all that is allocated in bulk.

`--beliefs` times `ht.likelihood`, `filtered`, `predicted`, `smoothed`, `smoothed_pairs` and
`sample_paths` in place of the four usual tasks. hmmlearn has no public function for filtering,
prediction or pairs, so those call its compiled passes directly; it cannot sample paths. Neither
peer gives ξ for each n, so it is made from their forward and backward passes. Sampled paths count
as right if they are possible, and visit each state about as often as the posterior says.
"""

import argparse
import bisect
import contextlib
import logging
import math
import os
import re
import statistics
import sys
import time
import tracemalloc
import warnings
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from hmmlearn import _hmmc
from hmmlearn.hmm import CategoricalHMM, GaussianHMM, PoissonHMM
from scipy.special import softmax
from tabulate import tabulate

import hmmteach as ht
from hmmteach.core import held_path_probability
from hmmteach.fast import backends

TASKS = ("likelihood", "posterior", "viterbi", "EM step")
PATHS = {"1 path": 1, "100 paths": 100}
BELIEFS = ("L", "filtered", "predicted", "smoothed", "smoothed_pairs", *PATHS)
PEERS_DO_THE_SAME_FOR = {"L": "likelihood", "smoothed": "posterior"}
MOST_CELLS = 10**7  # ξ and sampled paths are timed on as much of the input as makes so many


class Problem(NamedTuple):
    model: ht.HMM
    data: np.ndarray | list  # one sequence, an array [sequence, n], or a list of arrays
    text: str | None = None  # the same observations, if they are to be given as letters

    @property
    def is_batch(self):
        return isinstance(self.data, list) or self.data.ndim > 1 + bool(self.model.emitter.features)


def drawn(J, K, N, edges=None, *, count=None, stay=0.0, from_first=False, seed=0):
    """A random model with the given edges, and observations that it generated."""
    rng, (i, j) = np.random.default_rng(seed), np.indices((J, J))
    a = rng.exponential(size=(J, J)) * (True if edges is None else edges(j - i))
    a = (1 - stay) * a / a.sum(axis=1, keepdims=True) + stay * np.eye(J)
    initial = np.eye(J)[0] if from_first else rng.dirichlet(np.ones(J))
    b = rng.dirichlet(np.ones(K), J)
    moves, x = a.cumsum(axis=1)[:, :-1].tolist(), [rng.choice(J, p=initial)]
    for draw in rng.random(N * (count or 1) - 1).tolist():
        x.append(bisect.bisect(moves[x[-1]], draw))
    codes, x, totals = np.empty(len(x), int), np.array(x), b.cumsum(axis=1)[:, :-1]
    for state in range(J):
        codes[x == state] = totals[state].searchsorted(rng.random((x == state).sum()))
    return Problem(ht.HMM(initial, a, b), codes.reshape(count, N) if count else codes)


def unequal(J, K, N, count):
    """Lengths from 1 to 2N − 1."""
    model, rows, _ = drawn(J, K, 2 * N - 1, count=count)
    lengths = np.random.default_rng(0).integers(1, 2 * N, count)
    return Problem(model, [row[:length] for row, length in zip(rows, lengths, strict=True)])


def dna():
    model, codes, _ = drawn(2, 4, 10**6, stay=0.999)
    return Problem(model.replace(symbols="ACGT"), codes, "".join(np.array([*"ACGT"])[codes]))


def late_em():
    """Training has driven many parameters to 1e-100 and beyond."""
    model, codes, _ = drawn(8, 6, 10**5)
    rng = np.random.default_rng(1)
    tables = {
        name: table
        * 10.0 ** -(rng.integers(20, 300, table.shape) * (rng.random(table.shape) < 0.3))
        for name, table in model.parameters.items()
    }
    return Problem(model.replace(**tables, row_sums="normalise"), codes)


def left_to_right(J, K, N):
    return drawn(J, K, N, lambda d: (d == 0) | (d == 1), stay=1 - 2 * J / N, from_first=True)


INPUTS = {
    "dense J=2 K=4 N=1e6": partial(drawn, 2, 4, 10**6),
    "dense J=8 K=4 N=1e6": partial(drawn, 8, 4, 10**6),
    "dense J=32 K=20 N=1e5": partial(drawn, 32, 20, 10**5),
    "dense J=128 K=20 N=2e4": partial(drawn, 128, 20, 20_000),
    "sparse J=300 three diagonals N=5000": partial(drawn, 300, 20, 5_000, lambda d: abs(d) <= 1),
    "sparse J=200 left to right N=2e4": partial(left_to_right, 200, 20, 20_000),
    "other J=4 left to right N=1e5": partial(left_to_right, 4, 4, 10**5),
    "other J=10 left to right N=1e5": partial(left_to_right, 10, 4, 10**5),
    "other J=2 DNA string N=1e6": dna,
    "other J=8 late EM N=1e5": late_em,
    "between J=2 K=6 N=1000": partial(drawn, 2, 6, 1_000),
    "between J=3 K=5 N=1e4": partial(drawn, 3, 5, 10**4),
    "between J=5 K=9 N=3e5": partial(drawn, 5, 9, 300_000),
    "between J=12 K=7 N=5e4": partial(drawn, 12, 7, 50_000),
    "between J=21 K=300 N=3000": partial(drawn, 21, 300, 3_000),
    "between J=57 K=11 N=3e4": partial(drawn, 57, 11, 30_000),
    "short J=2 K=6 N=100": partial(drawn, 2, 6, 100),
    "short J=5 K=4 N=100": partial(drawn, 5, 4, 100),
    "batch J=3 K=6 5,000 of 25": partial(drawn, 3, 6, 25, count=5_000),
    "batch J=3 K=6 5,000 of 1 to 49": partial(unequal, 3, 6, 25, 5_000),
    "batch J=17 K=5,000 2,000 of 21": partial(drawn, 17, 5_000, 21, count=2_000),
    "batch J=17 K=5,000 2,000 of 1 to 41": partial(unequal, 17, 5_000, 21, 2_000),
    "batch J=4 K=6 2,000 of 200": partial(drawn, 4, 6, 200, count=2_000),
}


def ours(task, problem):
    model, given = problem.model, problem.text or problem.data
    if task == "EM step":
        return lambda: next(ht.em_steps(model, given)).model.transition
    if task in PATHS:
        return lambda: ht.sample_paths(model, given, PATHS[task], seed=0)
    name = {"likelihood": "log_likelihood", "L": "likelihood"}.get(task, task)
    if problem.is_batch:
        name += "_each"
    function = getattr(ht, name)
    if name == "viterbi":
        return lambda: function(model, given).path
    return lambda: function(model, given)


def encoded(problem):
    """The codes, worked out afresh from any text, in the quickest way that a peer's user could."""
    if problem.text is None:
        return problem.data
    table = bytes.maketrans(b"ACGT", bytes(range(4)))
    return np.frombuffer(problem.text.encode().translate(table), np.uint8)


def hmmlearn(implementation, task, problem):
    if task in PATHS:
        return None
    task = PEERS_DO_THE_SAME_FOR.get(task, task)
    model, family = problem.model, problem.model.emission
    options = {"n_iter": 1, "implementation": implementation, "init_params": ""}

    def build():
        if isinstance(family, ht.MultivariateGaussian):
            peer = GaussianHMM(model.J, "full", **options)
            peer.means_, peer.covars_ = family.means, family.covariances
        elif isinstance(family, ht.DiagonalGaussian):
            peer = GaussianHMM(model.J, "diag", **options)
            peer.means_, peer.covars_ = family.means, family.sds**2
        elif isinstance(family, ht.Gaussian):
            peer = GaussianHMM(model.J, **options)
            peer.means_, peer.covars_ = family.means[:, None], family.sds[:, None] ** 2
        elif isinstance(family, ht.Poisson):
            peer = PoissonHMM(model.J, **options)
            peer.lambdas_ = family.rates[:, None]
        else:
            peer = CategoricalHMM(model.J, n_features=model.K, **options)
            peer.emissionprob_ = model.emission
        peer.startprob_, peer.transmat_ = model.initial, model.transition
        return peer

    peer, columns = build(), len(model.emitter.features) or 1
    if task in BELIEFS:
        passes = hmmlearn_log_passes if implementation == "log" else hmmlearn_scaling_passes
        return lambda: passes(task, peer, encoded(problem).reshape(-1, columns))
    method = {
        "likelihood": peer.score,
        "posterior": peer.predict_proba,
        "viterbi": peer.predict,
        "EM step": lambda *data: build().fit(*data).transmat_,
    }[task]
    if problem.is_batch:  # which hmmlearn wants joined
        lengths, joined = list(map(len, problem.data)), np.concatenate(problem.data)
        return lambda: method(joined.reshape(-1, 1), lengths)
    return lambda: method(encoded(problem).reshape(-1, columns))


def hmmlearn_log_passes(task, peer, o):
    pi, a, b = peer.startprob_, peer.transmat_, peer._compute_log_likelihood(o)
    log_likelihood, alpha = _hmmc.forward_log(pi, a, b)
    if task == "smoothed_pairs":
        arriving = b + _hmmc.backward_log(pi, a, b) - log_likelihood
        return np.exp(alpha[:-1, :, None] + np.log(a) + arriving[1:, None])
    filtered = softmax(alpha, axis=1)
    return filtered @ a if task == "predicted" else filtered


def hmmlearn_scaling_passes(task, peer, o):
    pi, a, b = peer.startprob_, peer.transmat_, peer._compute_likelihood(o)
    _, filtered, scales = _hmmc.forward_scaling(pi, a, b)
    if task == "smoothed_pairs":
        arriving = b * _hmmc.backward_scaling(pi, a, b, scales)
        return np.einsum("ni,ij,nj->nij", filtered[:-1], a, arriving[1:])
    return filtered @ a if task == "predicted" else filtered


@cache
def dynamax_function(task, emission, is_batch, is_padded):
    import jax

    jax.config.update("jax_enable_x64", True)
    from dynamax import hidden_markov_model as hmm
    from jax.scipy import stats

    def logs(b, o):
        if emission is ht.MultivariateGaussian:
            return jax.vmap(stats.multivariate_normal.logpdf, (None, 0, 0), 1)(o, *b)
        if emission is ht.DiagonalGaussian:
            return stats.norm.logpdf(o[:, None], *b).sum(axis=-1)
        if emission is ht.Gaussian:
            return stats.norm.logpdf(o[:, None], *b)
        if emission is ht.Poisson:
            return stats.poisson.logpmf(o[:, None], *b)
        table = jax.numpy.log(b[0]).T[o]
        return jax.numpy.where(o[:, None] < 0, 0, table) if is_padded else table

    def counts(pi, a, b, o):
        both = hmm.hmm_two_filter_smoother(pi, a, logs(b, o))
        gamma = both.smoothed_probs
        if o.ndim == 2:  # of several features
            is_full = emission is ht.MultivariateGaussian
            squares = jax.numpy.einsum("nj,nf,ng->jfg", gamma, o, o) if is_full else gamma.T @ o**2
            return both.trans_probs, gamma[0], gamma.T @ o, squares
        if emission is np.ndarray:
            return both.trans_probs, gamma[0], gamma.T @ jax.nn.one_hot(o, b[0].shape[1])
        return both.trans_probs, gamma[0], gamma.T @ o[:, None] ** np.arange(len(b) + 1)

    def pairs(pi, a, b, o):
        both = hmm.hmm_smoother(pi, a, logs(b, o))
        later = both.predicted_probs[1:]
        ratio = jax.numpy.where(later > 0, both.smoothed_probs[1:] / later, 0)
        return both.filtered_probs[:-1, :, None] * a * ratio[:, None]

    def paths(pi, a, b, o):
        keys = jax.random.split(jax.random.key(0), PATHS[task])
        return jax.vmap(lambda key: hmm.hmm_posterior_sample(key, pi, a, logs(b, o))[1])(keys)

    function = {
        "filtered": lambda pi, a, b, o: hmm.hmm_filter(pi, a, logs(b, o)).filtered_probs,
        "predicted": lambda pi, a, b, o: hmm.hmm_filter(pi, a, logs(b, o)).filtered_probs @ a,
        "smoothed_pairs": pairs,
        **dict.fromkeys(PATHS, paths),
        "likelihood": lambda pi, a, b, o: hmm.hmm_filter(pi, a, logs(b, o)).marginal_loglik,
        "posterior": lambda pi, a, b, o: hmm.hmm_smoother(pi, a, logs(b, o)).smoothed_probs,
        "viterbi": lambda pi, a, b, o: hmm.hmm_posterior_mode(pi, a, logs(b, o)),
        "EM step": counts,
    }[task]
    mapped = jax.vmap(function, (None, None, None, 0)) if is_batch else function

    def em_step(*arguments):
        totals = [c.sum(axis=0) if is_batch else c for c in mapped(*arguments)]
        return [c / c.sum(axis=-1, keepdims=True) for c in totals]

    return jax.jit(em_step if task == "EM step" else mapped)


def dynamax(task, problem):
    task = PEERS_DO_THE_SAME_FOR.get(task, task)
    model, is_padded = problem.model, isinstance(problem.data, list)
    function = dynamax_function(task, type(model.emission), problem.is_batch, is_padded)
    b = (model.emission,) if model.symbols else tuple(model.emission.parameters.values())
    if is_padded:
        N = max(map(len, problem.data))
        rows = [np.pad(row, (0, N - len(row)), constant_values=-1) for row in problem.data]
        problem = problem._replace(data=np.array(rows))
    call = partial(function, model.initial, model.transition, b)
    if task == "EM step":
        return lambda: np.asarray(call(encoded(problem))[0])
    return lambda: np.asarray(call(encoded(problem)))


PEERS = {
    "hmmlearn log": partial(hmmlearn, "log"),
    "hmmlearn scaling": partial(hmmlearn, "scaling"),
    "dynamax": dynamax,
}
SIDES = {"hmmteach": ours} | PEERS


def agrees(task, problem, answer, reference):
    model, sequences = problem.model, problem.data if problem.is_batch else [problem.data]
    if task in ("likelihood", "L"):
        return np.isclose(np.sum(answer), reference, 1e-8, 1e-5)
    if task in PATHS:  # the reference is the posterior
        b = model.b(problem.data)
        shares = np.bincount(answer.ravel(), minlength=model.J) / answer.size
        is_possible = held_path_probability(model, b, answer[0]) > -math.inf
        return is_possible and np.allclose(shares, reference.mean(axis=0), atol=0.3)
    if task in BELIEFS:
        return np.allclose(answer, reference, 1e-8, 1e-5)
    if task == "EM step":  # a state that is never left keeps its row here, and not elsewhere
        rows = np.sum(reference, axis=-1) > 0.5
        return np.allclose(answer[rows], reference[rows], 1e-8, 1e-5)
    if problem.is_batch and len(answer) == len(sequences):
        pairs = zip(answer, sequences, strict=True)
        answer = np.concatenate([getattr(each, "indices", each)[: len(o)] for each, o in pairs])
    if task == "posterior":
        return np.allclose(answer, reference, 1e-8, 1e-5)

    def score(x):  # tied paths are equally right
        paths = np.split(x, np.cumsum(list(map(len, sequences)))[:-1])
        return sum(map(partial(held_path_probability, model), map(model.b, sequences), paths))

    return np.array_equal(answer, reference) or np.isclose(score(answer), score(reference), 1e-10)


def timed(call):
    start = time.process_time()
    answer = call()
    return time.process_time() - start, answer


def best_times(task, problem, sides, seconds):
    """For each side that agrees with hmmlearn's logarithms, which cannot underflow. Ours must."""
    times = {}
    if task in PATHS:
        reference = hmmlearn("log", "posterior", problem)()
    else:
        times["hmmlearn log"], reference = timed(sides["hmmlearn log"])
    for name in ("hmmlearn scaling", "dynamax", "hmmteach"):
        if sides[name] is None:
            continue
        if name != "hmmlearn scaling":
            sides[name]()
        with contextlib.suppress(ValueError):
            taken, answer = timed(sides[name])
            if task == "L" and name == "hmmteach":
                answer = float(Decimal(answer).ln())
            # Padding bends a path's end and adds moves, but mending that would be no quicker.
            excused = name == "dynamax" and isinstance(problem.data, list)
            if excused or agrees(task, problem, answer, reference):
                times[name] = taken
    assert "hmmteach" in times, f"hmmteach's {task} is wrong"
    if len(times) == 1:
        return times
    for _ in range(3):
        fastest_peer = min(taken for name, taken in times.items() if name in PEERS)
        for name in [name for name, taken in times.items() if taken < 1.5 * fastest_peer + 0.005]:
            deadline = time.perf_counter() + seconds / 3
            while time.perf_counter() < deadline:
                times[name] = min(times[name], timed(sides[name])[0])
    return times


def shortened(task, problem):
    """The problem, with no more observations than give a result of MOST_CELLS."""
    cells_each = {"smoothed_pairs": problem.model.J**2, **PATHS}.get(task)
    if cells_each is None:
        return problem
    length = MOST_CELLS // cells_each
    if task == "100 paths":  # or dynamax takes minutes
        length //= problem.model.J
    text = problem.text[:length] if problem.text else None
    return Problem(problem.model, problem.data[:length], text)


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main(inputs, description):
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--beliefs", action="store_true", help="time filtering, sampling and so on")
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--memory", action="store_true", help="also compare peak memory")
    parser.add_argument("--seconds", type=float, default=0.15, help="to time each side of a cell")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    if hasattr(os, "sched_setaffinity"):  # before jax counts the cores
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    backends.PATIENCE = 0  # as after any long call
    rows, ratios = [], {}
    for name, make in inputs.items():
        if options.beliefs and name.startswith("batch"):
            continue  # these functions take one sequence
        all_tasks = BELIEFS if options.beliefs else TASKS
        tasks = [task for task in all_tasks if re.search(options.only, f"{name}: {task}")]
        whole = make() if tasks else None
        for task in tasks:
            problem = shortened(task, whole)
            if task == "EM step" and problem.is_batch and problem.model.K > 1000:
                continue  # dynamax's one-hot table would take gigabytes
            sides = {side: make_call(task, problem) for side, make_call in SIDES.items()}
            times = best_times(task, problem, sides, options.seconds)
            row = {"input": name, "task": task}
            for side in SIDES:
                lacking = "none" if sides[side] is None else "wrong"
                row[f"{side}, ms"] = f"{1e3 * times[side]:.3f}" if side in times else lacking
            right_peers = [times[peer] for peer in PEERS if peer in times]
            if right_peers:
                ratio = min(right_peers) / times["hmmteach"]
                ratios.setdefault(name.split()[0], []).append(ratio)
                row["speed-up"] = f"{ratio:.1f}×"
            if options.memory:
                fresh = problem._replace(model=problem.model.replace())  # with no tables yet
                row["hmmteach, MB"] = f"{peak_bytes(ours(task, fresh)) / 1e6:.2f}"
                if options.beliefs:
                    row["the result, MB"] = f"{np.asarray(sides['hmmteach']()).nbytes / 1e6:.2f}"
                else:
                    peer = "hmmlearn scaling" if "hmmlearn scaling" in times else "hmmlearn log"
                    row["hmmlearn, MB"] = f"{peak_bytes(sides[peer]) / 1e6:.2f}"
            rows.append(row)
            print(*row.values(), sep=" | ", file=sys.stderr)  # since a whole run takes minutes
    print(tabulate(rows, "keys", "github", disable_numparse=True), end="\n\n")
    for group, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"- {group}: at least {min(values):.1f}×, geometric mean {mean:.1f}×")


if __name__ == "__main__":
    main(INPUTS, __doc__)
