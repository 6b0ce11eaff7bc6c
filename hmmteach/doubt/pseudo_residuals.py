"""`residuals`: how far out in its own predicted distribution each observation lies."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from hmmteach.core import HMM
from hmmteach.displayable import Zoomable
from hmmteach.doubt.bands import Bands, bands_of
from hmmteach.doubt.mixtures import (
    has_numbers,
    single_features,
)
from hmmteach.doubt.scores import Kind, Scores, autocorrelation, scores_of
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts, checked_model
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observations, Observed

MAX_CELLS = 2 * 10**7  # observations times states


@dataclass(frozen=True, eq=False, repr=False)
class Residuals(NDArrayOperatorsMixin, Zoomable):
    """Pseudo-residuals on the normal scale. They can be used as an array.

    Attributes
    ----------
    model : HMM
        The model, in floats.
    observed : Observed
        The checked observations.
    kind : "ordinary" or "forecast"
        Whether each is given all the other observations, or the earlier ones.
    values : array [n], or [n, feature]
        They are NaN where an observation is missing, and for a feature of mere labels.
    low, high : arrays of that shape
        The ends of a count's segment, Φ⁻¹(P(Y < o)) and Φ⁻¹(P(Y ≤ o)). For a measurement, both
        are its value.
    """

    model: HMM
    observed: Observed
    kind: Kind
    values: Array
    low: Array
    high: Array

    def autocorrelation(self, lags: int = 20) -> Array:
        """The correlation of residuals that are 0, 1, …, `lags` steps apart.

        Parameters
        ----------
        lags : int, default 20
            The largest distance. A short sequence stops at its length less 1.

        Returns
        -------
        array [lag], or [lag, feature]
        """
        check_counts(lags=lags)
        return autocorrelation(self.values, min(lags, len(self) - 1))

    @cached_property
    def bands(self) -> list[Bands | None]:
        """For each feature, where a right model's Q-Q plot and autocorrelation would lie."""
        return bands_of(self.model, self.observed, self.kind, self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Arithmetic gives plain arrays. Nothing can be written into the residuals themselves."""
        if any(isinstance(out, Residuals) for out in options.get("out", ())):
            return NotImplemented
        arrays = [one.values if isinstance(one, Residuals) else one for one in inputs]
        return getattr(ufunc, method)(*arrays, **options)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __getattr__(self, name: str) -> Any:
        """An array's own attributes, such as `shape`, `mean` and `round`."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"Residuals have no attribute {name!r}.")
        return getattr(self.values, name)

    def __repr__(self) -> str:
        return f"<{self.kind} pseudo-residuals: {self.values.round(3)}>"


def residuals(model: HMM, observations: Observations, kind: Kind = "ordinary") -> Residuals:
    """Pseudo-residuals: each observation as a standard normal score, if the model is right.

    z_n = Φ⁻¹(u_n), where u_n = P(Y_n < o_n) + P(Y_n = o_n) / 2, given the other observations. So 0
    is an observation in the middle of what the model expects, and one beyond ±3 is a surprise. For
    counts, z_n is only nearly normal, and less so if the counts are small.

    Parameters
    ----------
    model : HMM
        A model of counts, measurements, or symbols that are numbers. The work is done in floats.
    observations : str, list or array
        One sequence. Its length times the number of states may be at most 20,000,000.
    kind : "ordinary" or "forecast", default "ordinary"
        An ordinary residual is given all the other observations, which suits a search for
        outliers. Neighbours are then correlated even if the model is right. A forecast residual is
        given only the earlier observations, and then they are not.

    Returns
    -------
    Residuals
        Use it as an array [n], or [n, feature], with NaN where an observation is missing. `.low`
        and `.high` are the ends of each count's segment, and `.autocorrelation(lags)` gives that.
        It draws the residuals in time, a Q-Q plot and their autocorrelation.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    Examples
    --------
    >>> import hmmteach as ht
    >>> one_state = ht.HMM([1], [[1]], ht.Gaussian(means=[10], sds=[2]))
    >>> ht.residuals(one_state, [10, 13, None, 4]).round(2).tolist()
    [0.0, 1.5, nan, -3.0]
    """
    observed = checked_model(model).observe(observations)
    if not isinstance(kind, str) or kind not in ("ordinary", "forecast"):
        raise InputError(f'kind must be "ordinary" or "forecast", not {reprlib.repr(kind)}.')
    if len(observed) * model.J > MAX_CELLS:
        raise InputError(
            f"{len(observed):,} observations times {model.J:,} states is more than the limit of "
            f"{MAX_CELLS:,}. Take the observations in pieces."
        )
    floats = model.as_floats()
    if not any(has_numbers(emitter) for emitter, _ in single_features(floats.emitter, observed)):
        raise InputError(
            "A pseudo-residual says how high or low an observation is, but these symbols are "
            "labels with no order. Compare models of them by their held-out likelihood instead."
        )
    scores = scores_of(floats, Batch.of([observed]), kind)
    if not floats.emitter.features:
        scores = Scores(*(table[:, 0] for table in scores))
    return Residuals(floats, observed, kind, *map(read_only, scores))
