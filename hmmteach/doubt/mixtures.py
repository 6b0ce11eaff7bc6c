"""The distribution of an observation when its state is uncertain: Σ_j weight_j · b_j."""

import re
import reprlib
from numbers import Real

import numpy as np

from hmmteach.core import Emitter
from hmmteach.errors import InputError
from hmmteach.families import Family
from hmmteach.families.tails import Faces, Tails
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed, observe

# A symbol that is a number as people write one. "007" and "01" are names.
_NUMBER = re.compile(r"[-+−]?(0|[1-9][0-9]{0,15})(\.[0-9]+)?")
_SLACK = 1e-13  # in a logarithm: a tail of exactly 1/6 must count as 1/6, however it was rounded


def has_numbers(emitter: Emitter) -> bool:
    """Are the values that it emits numbers? The faces of a die are, and mere labels are not."""
    return all(_NUMBER.fullmatch(str(symbol)) for symbol in emitter.symbols)


def numbers_in(observed: Observed) -> Array:
    """Observations of single values as numbers, with NaN where one is missing."""
    if not observed.symbols:
        return observed.values
    faces = observe((), [str(symbol) for symbol in observed.symbols]).values
    return np.asarray(np.append(faces, np.nan)[observed.values])


def tails_of(emitter: Emitter, largest: float = 0) -> Tails:
    """The tails and the means of an emitter of single values, which reach `largest` at least."""
    if isinstance(emitter, Family):
        return emitter.tails(largest)
    if not has_numbers(emitter):
        raise InputError(
            "These symbols are labels with no size or order, so they have no mean, interval or "
            "range. Ask for the probability of each symbol."
        )
    every_symbol = Observed(emitter.symbols, np.arange(len(emitter.symbols)))
    return Faces(numbers_in(every_symbol), emitter.matrix)


def single_features(emitter: Emitter, observed: Observed) -> list[tuple[Emitter, Observed]]:
    """The emitter and the observations of each feature. Single values count as one feature."""
    if not emitter.features:
        return [(emitter, observed)]
    return [(emitter.marginal(name), observed.column(f)) for f, name in enumerate(emitter.features)]


def mixed_tails(tails: Tails, log_weights: Array, x: Array) -> tuple[Array, Array]:
    """The logarithms of P(Y ≤ x[m]) and of P(Y > x[m]), where the states have weights [m, j]."""
    at_most, above = tails.log_tails(x)
    with np.errstate(over="ignore"):
        return (
            np.logaddexp.reduce(log_weights + at_most, axis=1),
            np.logaddexp.reduce(log_weights + above, axis=1),
        )


def central_interval(tails: Tails, log_weights: Array, level: float) -> tuple[Array, Array]:
    """For each row of weights [m, j], the values beyond which each tail has (1 − level) / 2.

    If single values have probabilities, a tail may have less than that, but never more.
    """
    log_tail = np.log((1 - level) / 2)
    count = len(log_weights)
    twice = np.vstack([log_weights, log_weights])  # the low ends, and then the high ends

    # Floats are in the same order as their bits are when those are read as whole numbers. So 64
    # halvings find the first float that is far enough, in any units, and they find a count exactly.
    enough = np.full(2 * count, np.finfo(float).max).view(np.int64)
    too_low = -enough
    for _ in range(64):
        middle = too_low // 2 + enough // 2 + (too_low % 2 + enough % 2) // 2
        at_most, above = mixed_tails(tails, twice, _floats(middle))
        is_enough = np.append(
            at_most[:count] >= log_tail - _SLACK, above[count:] <= log_tail + _SLACK
        )
        enough = np.where(is_enough, middle, enough)
        too_low = np.where(is_enough, too_low, middle)
    ends = _floats(enough)
    return ends[:count], ends[count:]


def _floats(places: Array) -> Array:
    """The floats that lie so many places above 0, or below it."""
    return np.asarray(np.sign(places) * abs(places).view(float))


def check_level(level: object) -> None:
    """The level of an interval is a probability."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise InputError(
            f"level must be a number between 0 and 1, such as 0.95, not {reprlib.repr(level)}."
        )
