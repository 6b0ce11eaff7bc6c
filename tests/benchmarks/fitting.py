"""Fitting beside hmmlearn, and tagging beside NLTK.

python -m tests.benchmarks.fitting [TAGGED.tsv.gz]

hmmlearn gets as many starts as it needs to reach the highest maximum for 99 seeds in 100.

The file has a word and its tag on each line, and an empty line after each sentence. Every tenth
sentence is tested on, and the rest are trained on.
"""

import gzip
import itertools
import logging
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from hmmlearn import hmm
from nltk.probability import LidstoneProbDist
from nltk.tag.hmm import HiddenMarkovModelTrainer

import hmmteach as ht
from tests.benchmarks.maxima import MARGIN

SEEDS = range(70_000, 70_100)
PEER_RUNS = 40  # single starts of hmmlearn, from which its chance of success is estimated


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def cases():
    """For each name: the data, the number of states, and the kind of emission."""
    ex = ht.examples
    moves = np.full((3, 3), 0.02) + 0.94 * np.eye(3)
    clear = ht.HMM(np.full(3, 1 / 3), moves, ht.Gaussian([0, 5, 10], [1, 1, 1]))
    is_long = (np.array(ex.geyser_duration) >= 3).astype(int)
    return {
        "Old Faithful, long or short": (is_long, 2, "categorical"),
        "Old Faithful, both features": (
            np.c_[ex.geyser_waiting, ex.geyser_duration],
            3,
            "gaussian",
        ),
        "earthquakes, 2 states": (ex.earthquakes_counts, 2, "poisson"),
        "earthquakes, 3 states": (ex.earthquakes_counts, 3, "poisson"),
        "the Nile": (ex.nile_flows, 2, "gaussian"),
        "20,000 well separated": (ht.sample(clear, 20_000, seed=0).observations, 3, "gaussian"),
    }


def ours(x, J, emission, seed):
    return ht.fit([x], J, emission, seed=seed).log_likelihoods[-1]


def theirs(x, J, emission, seed):
    x = np.reshape(x, (len(x), -1))
    kinds = {"categorical": hmm.CategoricalHMM, "poisson": hmm.PoissonHMM}
    kind = kinds.get(emission, partial(hmm.GaussianHMM, covariance_type="full"))
    peer = kind(J, n_iter=500, tol=1e-3, random_state=seed, implementation="scaling")
    try:
        return peer.fit(x).score(x)
    except ValueError:  # a state was left with nothing
        return -np.inf


def scores_and_seconds(fit, case, seeds):
    """The ln L for each seed, and the mean time of one fit."""
    start = time.process_time()
    while (
        time.process_time() < start + 1
    ):  # numba loads only after some work, and that is not timed
        fit(*case, 0)
    scores, seconds = timed(lambda: np.array([fit(*case, seed) for seed in seeds]))
    return scores, seconds / len(seeds)


def fitting():
    for name, case in cases().items():
        scores, seconds = scores_and_seconds(ours, case, SEEDS)
        peer_scores, peer_seconds = scores_and_seconds(theirs, case, SEEDS[:PEER_RUNS])
        target = max(*scores, *peer_scores) - MARGIN
        # If every run misses, half a success is assumed, which favours hmmlearn.
        misses = min(sum(peer_scores < target), PEER_RUNS - 0.5) / PEER_RUNS
        starts = next(k for k in itertools.count(1) if misses**k <= 0.01)
        print(
            f"{name}: best for {sum(scores >= target)} of {len(SEEDS)} seeds, in {seconds:.3f} s. "
            f"hmmlearn needs {starts} starts and {starts * peer_seconds:.3f} s, "
            f"{starts * peer_seconds / seconds:.1f} times as long.",
            flush=True,
        )


def tagging(path):
    blocks = gzip.decompress(Path(path).read_bytes()).decode().strip().split("\n\n")
    sentences = [[tuple(line.split("\t")) for line in block.splitlines()] for block in blocks]
    train, test = [s for n, s in enumerate(sentences) if n % 10], sentences[::10]
    pairs = [([tag for _, tag in s], [word for word, _ in s]) for s in train]
    texts, right = [[word for word, _ in s] for s in test], [tag for s in test for _, tag in s]

    def loop():
        tagger = ht.from_paths(pairs, unknown="<unk>")
        return [tag for words in texts for tag in ht.viterbi(tagger, words).path]

    def batch():
        best = ht.viterbi_each(ht.from_paths(pairs, unknown="<unk>"), texts)
        return [tag for decoding in best for tag in decoding.path]

    def nltk():
        trainer = HiddenMarkovModelTrainer()
        tagger = trainer.train_supervised(train, lambda seen, n: LidstoneProbDist(seen, 0.1, n))
        return [tag for words in texts for _, tag in tagger.tag(words)]

    for name, work in {"viterbi_each": batch, "viterbi in a loop": loop, "NLTK": nltk}.items():
        tags, seconds = timed(work)
        print(f"{name}: {np.mean(np.array(tags) == right):.1%} right, in {seconds:.3f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    for path in sys.argv[1:]:
        tagging(path)
    fitting()
