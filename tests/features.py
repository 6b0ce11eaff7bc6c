"""Models of several features, of every kind, with data in which single values are missing."""

import numpy as np

import hmmteach as ht

START, MOVES = [0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]]
MEANS = [[55, 4.3], [80, 2.1]]
NAMES = ["wait", "duration"]


def two_states(emission):
    return ht.HMM(START, MOVES, emission, states=["long", "short"])


def of_many(count):
    rng = np.random.default_rng(count)
    roots = rng.normal(size=(2, count, count)) / count**0.5
    covariances = roots @ roots.mT + np.eye(count)
    return two_states(ht.MultivariateGaussian(rng.normal(size=(2, count)), covariances))


MODELS = {
    "full": two_states(
        ht.MultivariateGaussian(MEANS, [[[64, -1.5], [-1.5, 0.25]], [[49, 1], [1, 0.16]]], NAMES)
    ),
    "diagonal": two_states(ht.DiagonalGaussian(MEANS, [[8, 0.5], [7, 0.4]], NAMES)),
    "counts": two_states(ht.Independent([ht.Poisson([1, 5]), ht.Poisson([7, 2])])),
    "mixed": two_states(
        ht.Independent(
            {
                "calls": ht.Poisson([1, 6]),
                "door": [{"shut": 0.9, "open": 0.1}, {"shut": 0.3, "open": 0.7}],
                "noise": ht.Gaussian([30, 45], [4, 8]),
            }
        )
    ),
    "one": two_states(ht.DiagonalGaussian([[0], [3]], [[1], [1]], ["height"])),
    "thirteen": of_many(13),
}


def with_gaps(model, length):
    """A sample that lacks its first feature at 1, everything at 3, and its last feature at 4."""
    rows = [list(row) for row in ht.sample(model, length, seed=1).observations]
    rows[1][0] = rows[4][-1] = None
    rows[3] = [None] * len(rows[3])
    return model.observe(rows)
