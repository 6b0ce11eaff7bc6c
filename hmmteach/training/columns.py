"""Data with several features: recognising them, and the emitters that could suit their columns."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hmmteach.core import Emitter
from hmmteach.errors import InputError
from hmmteach.families import Gaussian, Independent, MultivariateGaussian
from hmmteach.families.gaussian import SMALLEST_SD, smallest_sd
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.features import Columns, has_features
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed, Row
from hmmteach.inputs.splitting import MOST_FEATURES

COUNTED_ROWS = 12  # so many values do not keep equal steps by chance


def holds_features(given: Any, expects_features: bool, expects_labels: bool) -> bool:
    """Whether a sequence, or a list of them, has several features. It raises if that is unclear.

    The kind of emission that was asked for may show what to expect.
    """
    if isinstance(given, Observed | Mapping) or hasattr(given, "columns"):
        return has_features(given)
    if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray):
        return False
    if not getattr(given, "ndim", 1) or not len(given):
        return False
    first = given[0]
    if isinstance(first, Row) or has_features(first):  # `sample` gives each observation as a Row
        return True
    if isinstance(given, np.ndarray) and given.ndim == 2 and min(given.shape) > 1:
        if expects_features:
            return True
        raise _question(len(given), len(first), "[array]", "list(array)")
    if expects_labels or not _is_tall_table(given):
        return False
    # A list is a list of sequences. But zip(a, b) and array.tolist() give many short rows.
    are_numbers = all(isinstance(x, int | float | np.number) for x in first)
    if are_numbers and len(first) <= MOST_FEATURES < len(given) and not expects_features:
        raise _question(len(given), len(first), "[rows]", "list(np.array(rows))")
    return expects_features


def _is_tall_table(given: Any) -> bool:
    """Is it a list of lists of one length, with more rows than columns?"""
    first = given[0]
    if not isinstance(first, list | tuple) or not 1 < len(first) < len(given):
        return False
    return all(isinstance(row, list | tuple) and len(row) == len(first) for row in given)


def _question(rows: int, columns: int, as_features: str, as_sequences: str) -> InputError:
    return InputError(
        f"These {rows:,} rows of {columns:,} values can be read in two ways. For one sequence of "
        f"{rows:,} observations with {columns:,} features each, pass {as_features} or a DataFrame. "
        f"For {rows:,} sequences of {columns:,} observations each, pass {as_sequences}."
    )


def kind_of_each(features: tuple[Label, ...], emission: Any) -> list[Any]:
    """What was asked for each feature: by a list, by a dict, or once for them all."""
    if isinstance(emission, Mapping):
        kinds = {str(name): kind for name, kind in emission.items()}
        strangers = kinds.keys() - set(map(str, features))
        if strangers:
            listed = reprlib.repr(list(features))
            raise InputError(f"emission names {min(strangers)!r}, but the columns are {listed}.")
        unnamed = [name for name in features if str(name) not in kinds]
        if unnamed:
            raise InputError(
                f"emission has no kind for the column {unnamed[0]!r}. Give it one, or leave that "
                "column out of the data."
            )
        return [kinds[str(name)] for name in features]
    if not isinstance(emission, list | tuple):
        return [emission] * len(features)
    if len(emission) != len(features):
        raise InputError(f"emission lists {len(emission)} kinds, for {len(features)} columns.")
    return list(emission)


def columns_by_feature(sequences: list[Any], features: tuple[Label, ...]) -> list[list[Any]]:
    """For each feature, its column in each of the sequences."""
    tables = [Columns(sequence) for sequence in sequences]
    columns = [[table.column(place) for place in table.places_of(features)] for table in tables]
    return [list(of_feature) for of_feature in zip(*columns, strict=True)]


def check_can_be_fitted(emitter: Emitter, values: Array) -> None:
    """Refuse a column with no values, one of times, or one on which a Gaussian would collapse."""
    for f, name in enumerate(emitter.features):
        column = values[:, f]
        low, high = np.fmin.reduce(column), np.fmax.reduce(column)
        if np.isnan(low):
            raise InputError(f"Column {name!r} has no values. Leave it out.")
        if _counts_the_rows(column):
            raise InputError(
                f"Column {name!r} changes by the same amount in every row, so it looks like the "
                "time, and not like a feature. Leave it out, or make it the index."
            )
        is_gaussian = not isinstance(emitter, Independent) or type(emitter.parts[f]) is Gaussian
        if is_gaussian and low == high:
            raise InputError(
                f"Column {name!r} is always {low:g}, so it cannot tell the states apart, and a "
                "Gaussian cannot be fitted to it. Leave it out."
            )
    if isinstance(emitter, MultivariateGaussian):
        _check_not_collinear(emitter.features, values)


def _counts_the_rows(column: Array) -> bool:
    """Whether its first values rise or fall in equal steps, as years do."""
    steps = np.diff(column[:COUNTED_ROWS])
    is_long_enough = len(column) >= COUNTED_ROWS
    return bool(is_long_enough and steps[0] != 0 and np.allclose(steps, steps[0], 1e-9, 0))


def _check_not_collinear(features: tuple[Label, ...], values: Array) -> None:
    """No column may be a sum of multiples of those before it, to within the floor under its sd."""
    if len(values) <= len(features):
        raise InputError(
            f"{len(values)} observations are too few for the covariances of {len(features)} "
            'features. Each row must be one time. If it is, pass emission="diagonal".'
        )
    x = values[~np.isnan(values).any(axis=1)]
    if len(x) <= len(features) or not np.ptp(x, axis=0).all():
        return  # the complete rows cannot show it, and a state that collapses gets its warning
    # Each column is scaled to a spread of 1. A column of ones goes first, for
    # the constant in a formula. Shrinking an outlier's row keeps it from drowning the others.
    spreads = np.array([smallest_sd(column) for column in x.T]) / SMALLEST_SD
    x = np.column_stack([np.ones(len(x)), (x - np.median(x, axis=0)) / spreads])
    x /= abs(x).max(axis=1, keepdims=True)
    # R[k, k] is the length of what the earlier columns leave unexplained of column k.
    R = np.asarray(np.linalg.qr(x, mode="r"))
    is_explained = abs(R.diagonal()) <= SMALLEST_SD * abs(R[0, 0])
    if is_explained[1:].any():
        k = int(is_explained[1:].argmax()) + 1
        slopes = np.linalg.solve(R[:k, :k], R[:k, k])[1:]
        others = " and ".join(repr(features[f]) for f in np.flatnonzero(abs(slopes) > 1e-4))
        raise InputError(
            f"Column {features[k - 1]!r} can be worked out from {others} by a linear formula, so "
            'full covariances cannot be fitted. Leave it out, or pass emission="diagonal".'
        )
