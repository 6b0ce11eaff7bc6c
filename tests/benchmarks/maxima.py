"""How often does a default `fit` end short of EM that starts at the true model?

python -m tests.benchmarks.maxima [FIRST_SEED [COUNT]] [--wide] [--hmmlearn]

Each seed gives one simulated case. `fit` was tuned on seeds below 70,000.
`fit` fails if its ln L is more than MARGIN below that of the
run from the truth. A case is left out if that run collapses, since its ln L is then inflated.
--wide draws from a wider range of lengths, separations and emissions.
--hmmlearn also times hmmlearn, and counts its failures after each number of starts. Give it a
COUNT of about 100.
"""

import argparse
import logging
import time
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

import hmmteach as ht

MARGIN = 0.1
SHAPES = ["persistent", "alternating", "cyclic", "rare", "left-to-right"]
FAMILIES = ["categorical", "poisson", "gaussian", "own", "features"]
PEER_STARTS = 24


class Exponential(ht.Family):
    def log_density(self, x):
        return np.log(self.rates) - self.rates * x

    def fit(self, x, gamma):
        return Exponential(rates=gamma.sum(axis=0) / (gamma * x).sum(axis=0))

    def draw(self, rng, states):
        return rng.exponential(1 / self.rates[states])


class Case(NamedTuple):
    shape: str
    family: str
    truth: ht.HMM
    sequences: list[np.ndarray]
    emission: Any

    def __str__(self):
        size = f"{len(self.sequences)} × {len(self.sequences[0])}"
        return f"{self.shape}, {self.family}, {self.truth.J} states, {size}"


def chain(shape, J, length, rng, wide):
    """π and A."""
    initial, same = np.full(J, 1 / J), np.eye(J)
    others = rng.dirichlet(np.ones(J), J) * (1 - same)
    others /= others.sum(axis=1, keepdims=True)
    following = np.roll(same, 1, axis=1)
    usual = rng.uniform(0.7 if wide else 0.8, 0.99, (J, 1))
    if shape == "persistent":
        return initial, usual * same + (1 - usual) * others
    if shape == "alternating":
        return initial, usual * others + (1 - usual) * same
    if shape == "cyclic":
        slips = same if wide else rng.dirichlet(np.ones(J), J)
        return initial, usual * following + (1 - usual) * slips
    if shape == "rare":
        moves = usual * same + (1 - usual) * others
        moves[:, -1] = rng.uniform(0.005, 0.02)
        moves[-1] = [*np.full(J - 1, 1 / (J - 1)), rng.uniform(0, 3)]
        return initial, moves / moves.sum(axis=1, keepdims=True)
    leave = min(0.5, J / length * rng.uniform(1, 2))
    moves = (1 - leave) * same + leave * following
    moves[-1] = same[-1]
    return same[0], moves


def emission_of(family, J, rng, wide):
    """The true emission, and what to tell `fit`."""
    gaps = rng.uniform(1, 5, J) if wide else rng.uniform(1.5, 3.5, J)
    levels = rng.permutation(gaps.cumsum())  # in standard deviations, roughly
    if family == "categorical":
        K = rng.integers(2, 21) if wide else rng.integers(J, 9)
        favourites = np.eye(K)[rng.permutation(max(J, K))[:J] % K]
        share = rng.uniform(0, 0.8)
        return share * favourites + (1 - share) * rng.dirichlet(np.full(K, 0.5), J), family
    if family == "poisson":
        return ht.Poisson((levels / 2 + rng.uniform(0, 2)) ** 2), family
    if family == "own":
        return Exponential(rates=np.exp(-0.6 * levels)), Exponential
    if family == "gaussian":
        if rng.random() < 0.2:  # the states differ only in spread
            return ht.Gaussian(np.zeros(J), np.exp(0.4 * levels)), family
        return ht.Gaussian(levels, rng.uniform(0.5, 1.5, J)), family
    if wide and rng.random() < 0.3:  # independent features, each of its own kind
        kinds = rng.choice(["categorical", "poisson", "gaussian"], 2).tolist()
        return ht.Independent([emission_of(kind, J, rng, wide)[0] for kind in kinds]), kinds
    F = rng.integers(2, 11 if wide else 7)
    means = rng.normal(0, 1.5, (J, F))
    if rng.random() < 0.5:  # the states differ in only one feature
        means = np.outer(levels, np.eye(F)[rng.integers(F)])
    units = 10 ** rng.uniform(-3, 3, F)
    if rng.random() < 0.5:
        return ht.DiagonalGaussian(means * units, np.tile(units, (J, 1))), "diagonal"
    mixing = rng.normal(0, 0.5 / np.sqrt(F), (J, F, F))
    covariances = (0.7 * np.eye(F) + mixing @ mixing.mT) * np.outer(units, units)
    return ht.MultivariateGaussian(means * units, covariances), "gaussian"


def simulated(seed, wide=False):
    rng = np.random.default_rng([seed, wide])
    shape, family, J = SHAPES[seed % 5], FAMILIES[seed // 5 % 5], 2 + seed // 25 % 4
    sizes = [(1, 150), (1, 400), (1, 2000), (5, 100), (30, 25)]
    if wide:
        sizes = [(1, 100), (1, 300), (1, 1000), (1, 5000), (3, 250), (100, 12)]
    count, length = sizes[rng.integers(len(sizes))]
    emission, name = emission_of(family, J, rng, wide)
    truth = ht.HMM(*chain(shape, J, length, rng, wide), emission)
    seeds = rng.integers(2**31, size=count).tolist()
    sequences = [np.array(ht.sample(truth, length, seed=s).observations) for s in seeds]
    if family == "features" and rng.random() < 0.3:
        sequences = [sequence.astype(float) for sequence in sequences]
        for sequence in sequences:
            sequence[rng.random(sequence.shape) < 0.05] = np.nan
    return Case(shape, family, truth, sequences, name)


def peer_trial(case, target):
    """How many starts hmmlearn needs to reach the target, and the mean seconds of one."""
    from hmmlearn import hmm

    kinds = {"categorical": hmm.CategoricalHMM, "poisson": hmm.PoissonHMM}
    kind = kinds.get(case.family, hmm.GaussianHMM)
    x = np.concatenate(case.sequences)[:, np.newaxis]
    lengths = [len(sequence) for sequence in case.sequences]
    start = time.process_time()
    for seed in range(1, PEER_STARTS + 1):
        peer = kind(case.truth.J, n_iter=500, tol=1e-3, random_state=seed, implementation="scaling")
        try:
            score = peer.fit(x, lengths).score(x, lengths)
        except ValueError:  # a state was left with nothing
            score = -np.inf
        if score > target - MARGIN:
            return seed, (time.process_time() - start) / seed
    return np.inf, (time.process_time() - start) / PEER_STARTS


def main(seeds, wide, with_peer):
    tally, peer_trials = Counter(), []
    for seed in seeds:
        case = simulated(seed, wide)
        if with_peer and case.family in ("own", "features"):
            continue
        reference = ht.baum_welch(case.truth, case.sequences, 1000, tolerance=1e-6)
        if reference.collapsed:
            continue
        target = reference.log_likelihoods[-1]
        start = time.process_time()
        result = ht.fit(case.sequences, case.truth.J, case.emission)
        tally["seconds"] += time.process_time() - start
        short = np.inf if result.collapsed else target - result.log_likelihoods[-1]
        tally.update(cases=1, failures=int(short > MARGIN), unconverged=int(not result.converged))
        if short > MARGIN:
            print(f"seed {seed}: {case}: short by {short:.2f}", flush=True)
        if with_peer:
            peer_trials.append(peer_trial(case, target))
    print(", ".join(f"{name}: {number:.4g}" for name, number in tally.items()))
    if with_peer:
        needed, seconds = np.transpose(peer_trials)
        for k in (1, 4, 8, 16, PEER_STARTS):
            print(f"hmmlearn, {k} starts: {sum(needed > k)} failures, {k * sum(seconds):.0f} s")


if __name__ == "__main__":
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    parser = argparse.ArgumentParser()
    parser.add_argument("first", type=int, nargs="?", default=70_000)
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--hmmlearn", action="store_true")
    given = parser.parse_args()
    main(range(given.first, given.first + given.count), given.wide, given.hmmlearn)
