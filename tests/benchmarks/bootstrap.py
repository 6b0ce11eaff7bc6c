"""The bootstrap: its speed beside a loop over hmmlearn, and how often its intervals hold the truth.

python -m tests.benchmarks.bootstrap speed [--numpy]
python -m tests.benchmarks.bootstrap coverage [DATA_SETS [REFITS [PART_OF_A_NAME]]]
python -m tests.benchmarks.bootstrap bands [DATA_SETS]

`--numpy` does without numba, as the live site does. `bands` counts how often the plots of the
pseudo-residuals accuse a right model. Times are CPU times.
"""

import logging
import random
import sys
import time
from collections import defaultdict
from statistics import NormalDist

import numpy as np
from hmmlearn.base import ConvergenceMonitor

import hmmteach as ht
from hmmteach import fast
from hmmteach.doubt import refits
from hmmteach.doubt.bands import bands_of
from hmmteach.doubt.matching import matched
from hmmteach.doubt.simulating import simulated_like

LEVEL = 0.9
COUNTS = ht.examples.earthquakes_counts


def fits():
    return {
        "earthquakes, 2 states": ht.fit([COUNTS], 2, "poisson"),
        "earthquakes, 3 states": ht.fit([COUNTS], 3, "poisson"),
        "geyser, 2 states": ht.fit([ht.examples.geyser_waiting], 2, "gaussian"),
        "casino": ht.baum_welch(ht.examples.casino, ht.examples.casino_rolls, 2000),
    }


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def by_hmmlearn(start, column, tolerance, implementation):
    peer = ht.to_hmmlearn(start)
    peer.init_params, peer.n_iter, peer.implementation = "", refits.ITERATIONS, implementation
    peer.monitor_ = ConvergenceMonitor(tolerance, refits.ITERATIONS, False)
    return peer.fit(column)


def as_accurate(fit, start):
    """The loosest of hmmlearn's tolerances that leaves it at most twice as far from the maximum."""
    rng = random.Random(0)
    data = [simulated_like(fit.data, fit.model, rng)[0] for _ in range(20)]
    ours = [refits.at_maximum(start, one, fit.rules, refits.ITERATIONS) for one in data]
    ours = np.array([fast.log_likelihood(*pair) for pair in zip(ours, data, strict=True)])
    best = np.array([ht.baum_welch(start, one, 5000).log_likelihoods[-1] for one in data])
    columns = [one.observed.values[:, None] for one in data]
    if start.emitter.discrete:
        columns = [column.astype(int) for column in columns]
    for tolerance in (1e-2, 1e-3, 1e-4, 1e-5):
        theirs = [by_hmmlearn(start, one, tolerance, "scaling").score(one) for one in columns]
        if np.median(best - theirs) < 2 * np.median(best - ours):
            break
    return tolerance


def speed(*options):
    """Both start each refit from the same model. "log" is hmmlearn's default implementation."""
    if "--numpy" in options:
        fast._backends.has_numba = False
    for name, fit in fits().items():
        ht.bootstrap(fit, 50)  # which loads the kernels
        _, ours = timed(ht.bootstrap, fit, 200)
        start = refits.start_of_refits(fit)
        tolerance, peer = as_accurate(fit, start), ht.to_hmmlearn(fit.model)

        def loop(implementation, start=start, N=fit.length, peer=peer, tolerance=tolerance):
            for seed in range(200):
                by_hmmlearn(start, peer.sample(N, random_state=seed)[0], tolerance, implementation)

        print(f"{name}: 200 refits take {ours:.2f} s")
        for implementation in ("log", "scaling"):
            _, theirs = timed(loop, implementation)
            ratio = theirs / ours
            print(
                f"  hmmlearn ({implementation}, {tolerance:g}): {theirs:.2f} s, {ratio:.1f} times"
            )


def kinds_of_interval(boot, name):
    """Ours, and the usual others from the same refits."""
    values, estimate, normal = boot.values(name), boot.estimate(name), NormalDist()
    z = normal.inv_cdf((1 + LEVEL) / 2)
    low, high = np.quantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0, method="weibull")
    corrected = np.empty((2, *estimate.shape))
    for place in np.ndindex(estimate.shape):
        column = values[:, *place]
        bias = normal.inv_cdf(np.clip(np.mean(column < estimate[place]), 0.01, 0.99))
        shares = [normal.cdf(2 * bias - z), normal.cdf(2 * bias + z)]
        corrected[:, *place] = np.quantile(column, shares, method="weibull")
    return {
        "ours": boot.interval(name, LEVEL),
        "percentile": (low, high),
        "basic": (2 * estimate - high, 2 * estimate - low),
        "normal": (estimate - z * values.std(axis=0), estimate + z * values.std(axis=0)),
        "bias-corrected": corrected,
    }


def truths():
    """Each true model, with the length of its data."""
    two, three = (ht.fit([COUNTS], J, "poisson", initial="stationary").model for J in (2, 3))
    flows = ht.HMM([2 / 3, 1 / 3], [[0.9, 0.1], [0.2, 0.8]], ht.Gaussian([0, 3], [1, 1.5]))
    moves = [[0.98, 0.014, 0.006], [0.03, 0.97, 0], [0.5, 0, 0.5]]
    spikes = ht.HMM([1, 0, 0], moves, ht.Gaussian([10, 14, 30], [1.5] * 3)).as_floats()
    return {
        "a rare state, 500 values": (spikes, 500),
        "2 Poisson states, 107 counts": (two, 107),
        "3 Poisson states, 107 counts": (three, 107),
        "2 Poisson states, 1,000 counts": (two, 1000),
        "2 Gaussian states, 200 values": (flows.as_floats(), 200),
    }


def coverage(data_sets="80", count="99", only=""):
    for case, (truth, length) in truths().items():
        if only not in case:
            continue
        held = defaultdict(lambda: defaultdict(list))
        rng, left_out = random.Random(0), 0
        for seed in range(int(data_sets)):
            data, x = simulated_like(truth.observe_all([np.ones(length)]), truth, rng)
            if "rare" in case and not np.bincount(x, minlength=truth.J).all():
                continue  # nobody would fit a state that these data do not show
            fit = ht.baum_welch(truth, data, 2000, tolerance=1e-5)
            if fit.collapsed:
                continue
            fit = ht.baum_welch(matched(fit.model, data, x, fit), data, 0)
            boot = ht.bootstrap(fit, int(count), seed)
            left_out += int(count) - len(boot.models)
            for name in boot.names:
                if name == "initial":
                    continue
                true = refits.value_in(truth, name)
                for kind, (low, high) in kinds_of_interval(boot, name).items():
                    is_held = (low <= true) & (true <= high)
                    held[name][kind].append(is_held[true != 0])  # a true 0 is given, and not fitted
        print(f"{case}: how often a {LEVEL:.0%} interval holds the truth ({left_out} left out)")
        for name, kinds in held.items():
            shares = ", ".join(f"{kind} {np.mean(one):.0%}" for kind, one in kinds.items())
            print(f"  {name}: {shares}; our worst entry {np.mean(kinds['ours'], axis=0).min():.0%}")


def bands(data_sets="200"):
    for case, (truth, length) in truths().items():
        if length > 200:
            continue
        accused = []
        for seed in range(int(data_sets)):
            z = ht.residuals(truth, ht.sample(truth, length, seed=seed).observations)
            [both] = bands_of(z.model, z.observed, z.kind, z.values, seed)
            accused.append([band.outside.any() for band in both])
        quantiles, correlations = np.mean(accused, axis=0)
        print(f"{case}: Q-Q plot {quantiles:.1%}, autocorrelation {correlations:.1%}")


if __name__ == "__main__":
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    name, *arguments = sys.argv[1:] or ["speed"]
    {"speed": speed, "coverage": coverage, "bands": bands}[name](*arguments)
