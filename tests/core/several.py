"""Models of several features, for the tests of them."""

import numpy as np

import hmmteach as ht

NAMES = ["a", "b", "c"]
MEANS = np.array([[0.0, 10, -3], [2, 12, 1]])
SDS = np.array([[1.0, 2, 0.5], [1.5, 1, 3]])
CORRELATIONS = np.array(
    [[[1, 0.8, 0.3], [0.8, 1, 0.1], [0.3, 0.1, 1]], [[1, -0.5, 0], [-0.5, 1, 0.6], [0, 0.6, 1]]]
)
COVARIANCES = CORRELATIONS * SDS[:, :, None] * SDS[:, None, :]


class Waits(ht.Family):
    def log_density(self, x):
        return np.log(self.rates) - self.rates * x

    def fit(self, x, gamma):
        return Waits(rates=gamma.sum(axis=0) / (gamma * x).sum(axis=0))

    def draw(self, rng, states):
        return rng.exponential(1 / self.rates[states])


def model_of(emission):
    return ht.HMM([0.4, 0.6], [[0.9, 0.1], [0.2, 0.8]], emission, states=["x", "y"])


DOOR = [{"open": 0.1, "shut": 0.9}, {"open": 0.7, "shut": 0.3}]
MODELS = {
    "full": model_of(ht.MultivariateGaussian(MEANS, COVARIANCES, NAMES)),
    "diagonal": model_of(ht.DiagonalGaussian(MEANS, SDS, NAMES)),
    "counts": model_of(ht.Independent(list(map(ht.Poisson, ([1, 6], [9, 3], [2, 4]))), NAMES)),
    "mixed": model_of(
        ht.Independent({"a": ht.Poisson([1, 6]), "b": DOOR, "c": Waits(rates=[3, 1])})
    ),
}


def drawn(model, length, gaps=0.0, seed=0):
    """Rows of observations, with this share of the single values missing."""
    rng = np.random.default_rng(seed)
    rows = ht.sample(model, length, seed=seed).observations
    return [tuple(None if rng.random() < gaps else value for value in row) for row in rows]
