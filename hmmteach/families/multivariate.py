"""The Gaussian of several measurements, with a full covariance matrix for each state."""

import sys
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from hmmteach.families import covariances as matrices
from hmmteach.families.diagonal import DiagonalGaussian
from hmmteach.families.distribution import Weighted
from hmmteach.families.gaps import Gaps, grouped_gaps
from hmmteach.families.gaussian import Gaussian
from hmmteach.families.joint import Joint
from hmmteach.families.parameters import checked_by_feature
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array, read_only

_MOST_PASSES = 20  # over the data in an M step. One is usual, and each gains about 15 digits.


class MultivariateGaussian(Joint):
    """An emission of several measurements, which may be correlated within a state.

    b_j(x) = exp(−dᵀ Σ_j⁻¹ d / 2) / √det(2π Σ_j), where d = x − mean_j. If some values of x are
    missing, it is the density of the others. A model that has it computes in floats.

    On repeated values, or on values that lie along a line, the likelihood has no maximum. So in
    training, the spread in every direction stops at the floor that `Gaussian` has for each
    feature, and `.notes` says so.

    Parameters
    ----------
    means : [j, f]
        The mean of each feature in each state. It may be a dict of rows by the states' labels.
    covariances : [j, f, f]
        Σ_j for each state: symmetric and positive definite, with the variances on its diagonal.
    features : names in order, optional
        A DataFrame's columns are matched to these. By default they are 0, 1, 2, …, and columns are
        taken in their order. There may be up to 200.

    Attributes
    ----------
    sds : [j, f]
        The square roots of the variances.

    Examples
    --------
    >>> import hmmteach as ht
    >>> rising, falling = [[1, 0.9], [0.9, 1]], [[1, -0.9], [-0.9, 1]]
    >>> pair = ht.MultivariateGaussian(means=[[0, 0], [0, 0]], covariances=[rising, falling])
    >>> model = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], pair)
    >>> ht.viterbi(model, [(1, 1.2), (-2, -1.7), (1, -1), (None, 2)]).path.tolist()
    [0, 0, 1, 1]
    """

    means: Array
    covariances: Array

    def __init__(
        self, means: Any, covariances: Any, features: Iterable[Label] | None = None
    ) -> None:
        given = checked_by_feature(self.title, features, means=means, covariances=covariances)
        checked = matrices.checked(given["covariances"], states=given["_labels"])
        self._set(given | {"covariances": checked})

    @classmethod
    def blank(cls, features: tuple[Label, ...]) -> Self:
        """One with no parameters yet, which can `observe` data and make a `first_guess`."""
        return cls._of(features=features)

    def _with_arrays(self, means: Array, covariances: Array) -> Self:
        return self._of(
            means=read_only(means), covariances=read_only(covariances), features=self.features
        )

    @property
    def sds(self) -> Array:
        """The standard deviation of each feature in each state."""
        return read_only(matrices.sds(self.covariances))

    def _marginal(self, f: int) -> Gaussian:
        return Gaussian(self.means[:, f], self.sds[:, f])

    def __len__(self) -> int:
        return len(self.means)

    def __getitem__(self, states: Array | slice) -> Self:
        return self._with_arrays(self.means[states], self.covariances[states])

    def __repr__(self) -> str:
        return self._described(self.named_parameters)

    # b_j(o_n)

    @cached_property
    def whitening(self) -> tuple[Array, Array]:
        """W as [j, f, f] and h as [j], such that ln b_j(x) = h_j − |W_j · (x − mean_j)|² / 2."""
        return matrices.whitening(self.covariances)

    def log_density(self, x: Array) -> Array:
        """For each observation, that of the features which it has."""
        whiteners, heights = self.whitening
        logs = np.empty((len(self), len(x)))  # as [j, m], since long rows are quicker

        def as_if_complete(d: Array) -> Array:
            z = whiteners @ d
            return np.asarray(heights[:, np.newaxis] - np.einsum("jfm,jfm->jm", z, z) / 2)

        with np.errstate(over="ignore"):  # which gives b = 0
            complete, groups = self._grouped(x)
            for rows in complete:
                logs[:, rows] = as_if_complete(_deviations(x[rows], self.means))
            for gaps in groups:
                for piece in self._pieces(len(gaps.rows)):
                    rows = gaps.rows[piece]
                    d = gaps.filled(_deviations(x[rows], self.means), piece)
                    logs[:, rows] = as_if_complete(d)
                # p(the others) = p(all) / p(the gaps, given the others)
                logs[:, gaps.rows] -= gaps.heights()
                if gaps.k == len(self.features):
                    logs[:, gaps.rows] = 0  # exactly
        return logs.T

    def _grouped(self, x: Array) -> tuple[Iterable[Array | slice], Iterable[Gaps]]:
        """The rows of x that have no gaps, in pieces, and then the other rows, in groups."""
        missing = np.isnan(x)
        if not np.count_nonzero(missing):
            return self._pieces(len(x)), ()
        has_gaps = missing.any(axis=1)
        complete = np.flatnonzero(~has_gaps)
        pieces = [complete[piece] for piece in self._pieces(len(complete))]
        return pieces, grouped_gaps(missing, np.flatnonzero(has_gaps), self.whitening[0])

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """An observation from each of these states, as [m, f]."""
        x = rng.standard_normal((len(states), len(self.features)))
        for j, root in enumerate(np.linalg.cholesky(self.covariances)):
            in_j = states == j
            x[in_j] = self.means[j] + x[in_j] @ root.T
        return x

    # Refitting

    def count(self, values: Array, gamma: Array) -> Weighted:
        """The observations themselves, each with its weights. One with no values is left out."""
        if np.isnan(values[:, 0]).any():
            has_a_value = ~np.isnan(values).all(axis=1)
            values, gamma = values[has_a_value], gamma[has_a_value]
        return super().count(values, gamma)

    def refitted(self, counts: Weighted) -> Self:
        """Each state's weighted mean and covariance matrix, with a floor under the latter."""
        totals = np.ones(len(counts.x)).dot(counts.gamma)
        used = totals > sys.float_info.min
        if not used.all():  # a state with no weight keeps its parameters
            if not used.any():
                return self
            return self._with_states(used, self[used].refitted(counts.of_states(used)))
        means, covariances = self._moments(counts, totals)
        if not matrices.may_be_narrow(covariances, counts.x):
            return self._with_arrays(means, covariances)
        new = self._with_arrays(means, matrices.floored(covariances, counts.x))
        # Floats hold few digits of a nearly flat Gaussian, so its best fit may come out a little
        # worse than the last. Such a state stays as it was, and then ln L cannot fall.
        gains = [
            self[j : j + 1].gain(new[j : j + 1], counts.of_states([j])) for j in range(len(self))
        ]
        is_better = np.array(gains) > 0
        return self._with_states(is_better, new[is_better])

    def _with_states(self, states: Array, other: Self) -> Self:
        """A copy in which these states have the parameters of the other's states."""
        means, covariances = self.means.copy(), self.covariances.copy()
        means[states], covariances[states] = other.means, other.covariances
        return self._with_arrays(means, covariances)

    def _moments(self, counts: Weighted, totals: Array) -> tuple[Array, Array]:
        """The weighted means and covariances, or with missing values, what EM expects of them."""
        means = self.means
        for _ in range(_MOST_PASSES):
            centres = means
            shifts, squares = self._moments_about(centres, counts, totals)
            means = centres + shifts
            covariances = squares - shifts[:, :, np.newaxis] * shifts[:, np.newaxis]
            # That subtraction loses digits only if a mean has moved by more than its sd.
            if ((means - centres) ** 2 <= covariances.diagonal(axis1=1, axis2=2).clip(0)).all():
                break
        return means, (covariances + covariances.mT) / 2

    def _moments_about(
        self, centres: Array, counts: Weighted, totals: Array
    ) -> tuple[Array, Array]:
        """The weighted means of d and of d · dᵀ, for d = x − centre_j.

        A gap holds what state j expects there, given the other features, and its variance is added.
        This is EM for the missing values (Ghahramani and Jordan, 1994).
        """
        x, gamma = counts.x, counts.gamma
        shifts, squares = np.zeros(self.means.shape), np.zeros(self.covariances.shape)

        def add(d: Array, rows: Array | slice) -> None:
            shares = np.ascontiguousarray(gamma[rows].T) / totals[:, np.newaxis]
            shifts[:] += (d @ shares[:, :, np.newaxis])[:, :, 0]
            squares[:] += (d * shares[:, np.newaxis]) @ d.mT

        complete, groups = self._grouped(x)
        for rows in complete:
            add(_deviations(x[rows], centres), rows)
        for gaps in groups:
            for piece in self._pieces(len(gaps.rows)):
                rows = gaps.rows[piece]
                d = gaps.filled(_deviations(x[rows], self.means), piece)
                if centres is not self.means:  # the values that are there must keep their digits
                    moved = d + (self.means - centres)[:, :, np.newaxis]
                    d = np.where(np.isnan(x[rows].T), moved, _deviations(x[rows], centres))
                add(d, rows)
            gaps.add_covariances(squares, gamma[gaps.rows] / totals)
        return shifts, squares

    # Its parameters

    @property
    def named_parameters(self) -> dict[str, Array]:
        """Its means and its covariances."""
        return {"means": self.means, "covariances": self.covariances}

    @property
    def column_names(self) -> tuple[Label, ...]:
        """The means, and then each variance or covariance once."""
        names = self.features
        spreads = [
            f"var {names[f]}" if f == g else f"cov {names[f]}, {names[g]}"
            for f, g in zip(*matrices.upper_triangle(len(names)), strict=True)
        ]
        return (*(f"mean {name}" for name in names), *spreads)

    @property
    def matrix(self) -> Array:
        """In the order of its `column_names`."""
        f, g = matrices.upper_triangle(len(self.features))
        return np.concatenate([self.means, self.covariances[:, f, g]], axis=1)

    def with_matrix(self, matrix: Array) -> Self:
        """A covariance matrix that is not positive definite is refused."""
        F = len(self.features)
        f, g = matrices.upper_triangle(F)
        covariances = np.empty((len(matrix), F, F))
        covariances[:, f, g] = covariances[:, g, f] = matrix[:, F:]
        return type(self)(matrix[:, :F], covariances, self.features)

    @property
    def column_scales(self) -> Array:
        """A feature's largest sd for its mean, and a product of two for a covariance."""
        sds = self.sds.max(axis=0)
        f, g = matrices.upper_triangle(len(sds))
        return np.concatenate([sds, sds[f] * sds[g]])

    @property
    def as_written(self) -> dict[str, Any]:
        """Its name under "family", and then its arguments."""
        return {"family": "multivariate", "features": self.features, **self.named_parameters}

    # What training needs besides

    @property
    def free_parameters(self) -> int:
        """The means, and each variance or covariance once."""
        return self.matrix.size

    def random_counts(self, rng: np.random.Generator) -> Weighted:
        """Enough of them that no state collapses, however many features there are."""
        draw_some = super().random_counts
        return reduce(Weighted.__add__, (draw_some(rng) for _ in self.features))

    @property
    def sizes(self) -> Array:
        """The means of its first feature."""
        return self.means[:, 0]

    def first_guess(self, values: Array, gamma: Array, rng: np.random.Generator) -> Self:
        """A fit of each feature alone, and from there, one M step."""
        blank = DiagonalGaussian.blank(self.features, [Gaussian.blank()] * len(self.features))
        alone = blank.first_guess(values, gamma, rng)
        sds = np.maximum(alone.sds, matrices.SMALLEST_ROOT)
        start = self._with_arrays(alone.means, sds[:, np.newaxis] ** 2 * np.eye(len(self.features)))
        return start.refitted(start.count(values, gamma))

    def warnings(self, values: Array) -> tuple[str, ...]:
        """One for each value or line on which a state sits, as narrow as it may be."""
        if not len(values) or not matrices.may_be_narrow(self.covariances, values):
            return ()  # quick, and nearly always so
        floors = matrices.floors(self.covariances, values)
        places = []
        for j in np.flatnonzero(matrices.narrowest(self.covariances, floors) <= 2):
            flat = np.flatnonzero(self.sds[j] <= 2 * floors[j])
            if len(flat):
                value, feature = self.means[j, flat[0]], self.features[flat[0]]
                places.append(f"the value {value:g} of the feature {feature!r}")
            else:
                places.append("a line or a plane through its observations")
        return tuple(
            f"A state has collapsed onto {place}, so the likelihood is inflated: only a floor "
            "under its sd keeps it finite. Try fewer states, or check those observations."
            for place in dict.fromkeys(places)
        )


def _deviations(x: Array, centres: Array) -> Array:
    """x[m, f] − centres[j, f] as [j, f, m]."""
    return np.asarray(np.ascontiguousarray(x.T) - centres[:, :, np.newaxis])
