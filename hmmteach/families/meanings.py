"""What each column of an emitter's `matrix` stands for, for showing and marking them."""

import itertools
from typing import NamedTuple

from hmmteach.core import Emitter, Table
from hmmteach.families.multivariate import MultivariateGaussian
from hmmteach.inputs.alphabet import Label


class Meaning(NamedTuple):
    """One column: a parameter of some kind of emitter, and the features that it is about."""

    kind: type[Emitter]  # for an independent feature, that of the feature alone
    parameter: Label  # such as "means"; in a table it is the symbol
    features: tuple[int, ...] = ()  # their positions: one, or two for a covariance

    @property
    def is_probability(self) -> bool:
        """Whether it sums to 1 with the other columns about the same feature."""
        return self.kind is Table


def column_meanings(emitter: Emitter) -> dict[Label, Meaning]:
    """The meaning of each column, in order, under its name in `column_names`."""
    positions = range(len(emitter.features))
    if isinstance(emitter, MultivariateGaussian):
        pairs = itertools.combinations_with_replacement(positions, 2)
        meanings = [Meaning(type(emitter), "means", (f,)) for f in positions]
        meanings += [Meaning(type(emitter), "covariances", pair) for pair in pairs]
    elif emitter.features:
        meanings = []
        for f, feature in enumerate(emitter.features):
            part = emitter.marginal(feature)
            meanings += [Meaning(type(part), name, (f,)) for name in part.column_names]
    else:
        meanings = [Meaning(type(emitter), name) for name in emitter.column_names]
    return dict(zip(emitter.column_names, meanings, strict=True))
