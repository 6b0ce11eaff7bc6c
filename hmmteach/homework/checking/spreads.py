"""The variances, covariances and standard deviations among the fitted parameters of a state."""

from decimal import Decimal
from typing import Any, NamedTuple

from hmmteach.core import Emitter
from hmmteach.families.meanings import column_meanings
from hmmteach.inputs.numbers import Array


class Spread(NamedTuple):
    """One such column of an emitter's `matrix`."""

    column: int
    features: tuple[int, int]  # for a variance or an sd, the same one twice
    means: list[int]  # the columns of their two means
    is_sd: bool

    def covariance(self, number: Any) -> Any:
        """The variance or covariance that a number in this column stands for. It takes arrays."""
        return number * number if self.is_sd else number

    def of(self, covariances: Array) -> Array:
        """The numbers in this column that stand for these variances or covariances."""
        return covariances ** Decimal("0.5") if self.is_sd else covariances


def spreads_of(emitter: Emitter) -> list[Spread]:
    """Each such column that has means to go with it."""
    meanings = list(column_meanings(emitter).values())
    mean_columns = {}  # by feature
    spreads = []
    for k, meaning in enumerate(meanings):
        features = meaning.features or (0,)
        f, g = features[0], features[-1]
        if meaning.is_probability:
            continue
        if meaning.parameter == "means":
            mean_columns[f] = k
        elif meaning.parameter in ("sds", "covariances") and f in mean_columns:
            means = [mean_columns[f], mean_columns[g]]
            spreads.append(Spread(k, (f, g), means, is_sd=meaning.parameter == "sds"))
    return spreads
