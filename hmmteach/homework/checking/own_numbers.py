"""A student's own numbers, from which the later parts of a problem may carry on."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from hmmteach.homework.checking.decimals import antilog, each
from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import Base

# Each answer that a student wrote, under its name and the index of its sequence, as in
# ("forward", 0). A table of the model is under a key such as ("model", "transition"), in the shape
# that `HMM.parameters` gives it. A box that is empty holds None.
Own: TypeAlias = Mapping[tuple[str, int | str], Array]


def overlaid(worked: Array, own: Array | None) -> Array:
    """The `worked` numbers, with the student's own number in each place where there is one."""
    if own is None:
        return worked
    own = own.reshape(worked.shape)
    is_empty = each(lambda number: number is None, own).astype(bool)
    return np.where(is_empty, worked, own)


def as_probability(typed: Decimal | None, base: Base | None) -> Decimal | None:
    """The probability that a box stands for, or None if no work can carry on from it."""
    if typed is None or typed > 10**6:  # such as `UNDEFINED`, or one that would overflow later
        return None
    if base is None and typed < 0:
        return None
    return antilog(typed, base)


def prediction_name(then: int, now: int) -> str:
    """The name under which a student's own prediction for time `then`, made at `now`, is kept."""
    return f"predicted {then}|{now}"


def silent_cells_name(algorithm: str) -> str:
    """The name under which a student's own silent cells of this trellis are kept."""
    return f"silent cells of {algorithm}"


def path_name(x: Array) -> str:
    """The name under which a student's own probability of this path is kept."""
    return f"path {x.tolist()}"
