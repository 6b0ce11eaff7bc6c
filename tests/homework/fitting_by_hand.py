"""Students who work a problem of two features by hand. They share no code with the marker."""

import json
import math

import numpy as np

from tests.homework.test_problems import dealt, typed

CHAIN = """model.states = ["dry", "wet"]
model.initial = [0.6, 0.4]
model.transition = [[0.8, 0.2], [0.3, 0.7]]
"""
A = np.array([[0.8, 0.2], [0.3, 0.7]])
FITS = [f'ask = "{ask}"\ntable = "emission"' for ask in ("update", "count")]
KINDS = ("full", "diagonal", "mixed")


def three_figures(x):
    return np.vectorize(lambda value: float(f"{value:.3g}"))(x)


def exactly(x):
    return np.asarray(x, float)


class Paper:
    """A random problem. In a mixed one, the second feature is a count."""

    def __init__(self, kind, seed, gaps=(), questions=None):
        rng = np.random.default_rng(seed)
        self.kind = kind
        sds = rng.integers(2, 7, (2, 2))
        self.means = rng.choice([0, 10, 20, 50, 100], 2) + np.array([[0, 3], [4, 0]])
        self.covariances = np.array([np.diag(row**2) for row in sds], float)
        if kind == "full":
            shared = (sds.prod(axis=1) * rng.uniform(-0.7, 0.7, 2)).round()
            self.covariances[:, 0, 1] = self.covariances[:, 1, 0] = shared
        self.path = np.array([0, 0, 0, 0, 1, 1, 1])
        draw = rng.multivariate_normal
        self.x = np.round([draw(self.means[j], self.covariances[j]) for j in self.path])
        if kind == "mixed":
            self.means[:, 1] = 2, 5
            self.x[:, 1] = rng.poisson(self.means[self.path, 1])
        for gap in gaps:
            self.x[gap] = np.nan

        first = f"means = {self.means[:, 0].tolist()}, sds = {sds[:, 0].tolist()}"
        emission = {
            "full": f'"multivariate", means = {self.means.tolist()}, '
            f"covariances = {self.covariances.tolist()}",
            "diagonal": f'"diagonal", means = {self.means.tolist()}, sds = {sds.tolist()}',
            "mixed": f'"independent", parts = [{{family = "gaussian", {first}}}, '
            '{family = "poisson", rates = [2, 5]}]',
        }[kind]
        rows = [["?" if np.isnan(value) else int(value) for value in row] for row in self.x]
        setting = f"{CHAIN}model.emission = {{family = {emission}}}\n"
        setting += f"observations = {json.dumps(rows)}\npath = {['dry'] * 4 + ['wet'] * 3}"
        self.exercise = dealt(
            setting, *questions or ['ask = "forward"', 'ask = "posterior"', *FITS]
        )

    def b(self, r=exactly, combine=np.prod, correlated=True):
        return np.array([[self._b(x, j, r, combine, correlated) for j in (0, 1)] for x in self.x])

    def _b(self, x, j, r, combine, correlated):
        d, ((a, c), (_, b)) = x - self.means[j], self.covariances[j]
        if c and correlated and not np.isnan(x).any():
            u, v = d
            determinant = r(a * b - c * c)
            square = r(r(r(b * u * u) - r(2 * c * u * v) + r(a * v * v)) / determinant)
            return r(r(np.exp(-square / 2)) / r(2 * np.pi * r(determinant**0.5)))
        factors = []
        for f in np.flatnonzero(~np.isnan(x)):
            if self.kind == "mixed" and f == 1:
                rate, count = int(self.means[j, 1]), int(x[1])
                factors.append(r(r(np.exp(-rate)) * rate**count / math.factorial(count)))
            else:
                variance = (a, b)[f]
                height = r(np.exp(-r(d[f] ** 2 / (2 * variance))))
                factors.append(r(height / r((2 * np.pi * variance) ** 0.5)))
        return r(combine(factors)) if factors else 1

    def alpha_and_gamma(self, b, r=exactly):
        alpha, beta = [r([0.6, 0.4] * b[0])], [np.ones(2)]
        for forwards, backwards in zip(b[1:], b[:0:-1], strict=True):
            alpha.append(r(r(alpha[-1] @ A) * forwards))
            beta.insert(0, r(A @ r(backwards * beta[0])))
        joint = r(np.multiply(alpha, beta))
        return np.array(alpha), r(joint / r(joint.sum(axis=1, keepdims=True)))

    def fitted(self, gamma, r=exactly, method="distances"):
        return [self._fitted(gamma[:, j], j, r, method) for j in (0, 1)]

    def _fitted(self, weights, j, r, method):
        x, old, covariance = self.x.copy(), self.means[j], self.covariances[j]
        doubt = np.zeros(x.shape)
        if self.kind == "full":
            for n, f in np.argwhere(np.isnan(x) & ~np.isnan(x[:, ::-1])):
                slope = r(covariance[0, 1] / covariance[1 - f, 1 - f])
                x[n, f] = r(old[f] + slope * (x[n, 1 - f] - old[1 - f]))
                if method != "no doubt":
                    doubt[n, f] = r(covariance[f, f] - slope * covariance[0, 1])

        def average(terms, less=0):
            has = ~np.isnan(terms)
            return r(r(r(weights * terms)[has].sum()) / r(weights[has].sum() - less))

        means = np.array([average(column) for column in x.T])

        def spread(f, g):
            extra = doubt[:, f] * (f == g)
            if method == "squares":
                return average(r(x[:, f] * x[:, g]) + extra) - r(means[f] * means[g])
            d = x - (old if method == "old mean" else means)
            return average(r(d[:, f] * d[:, g]) + extra, less=method == "n - 1")

        variances = np.array([spread(0, 0), spread(1, 1)])
        sds = np.maximum(variances, 0) ** 0.5
        if method == "exchanged":
            variances, sds = sds, variances
        if self.kind == "full":
            return r([*means, variances[0], spread(0, 1), variances[1]])
        return r([means[0], sds[0], means[1], sds[1]][: 3 if self.kind == "mixed" else 4])

    def verdicts(self, b=None, r=exactly, method="distances"):
        """Those of a student who has these densities, and fits by this method."""
        alpha, gamma = self.alpha_and_gamma(self.b(r) if b is None else b, r)
        counted = self.fitted(np.eye(2)[self.path], r, method)
        updated = self.fitted(gamma, r, "distances" if method == "n - 1" else method)
        answers = typed(a=alpha, b=gamma, c=updated, d=counted)
        return {part: self.exercise.mark(part, answers) for part in "abcd"}
