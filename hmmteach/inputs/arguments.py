"""Checks on the arguments of the algorithms."""

import os
import reprlib
from typing import Any, TypeVar

import numpy as np

from hmmteach.errors import InputError

T = TypeVar("T")


def is_model(given: object) -> bool:
    """Is it an `HMM`? The core imports this file, so it cannot be asked with isinstance."""
    return hasattr(given, "emitter") and not isinstance(given, type)


def is_family(given: object) -> bool:
    """Is it a family of emissions, such as a `Poisson`? As in `is_model`, a method shows that."""
    return hasattr(given, "log_density")


def checked_model(model: T) -> T:
    """The first argument of every algorithm, which must be a model."""
    if is_model(model):
        return model
    if isinstance(model, int):
        advice = f"To learn a model of {model} states from data, use ht.fit(data, states={model})."
    elif hasattr(model, "model"):
        advice = "Pass its .model."
    elif hasattr(model, "transmat_"):
        advice = "Convert it with ht.from_hmmlearn."
    else:
        advice = "Make one with ht.HMM or ht.load; the observations come after it."
    raise InputError(f"The first argument must be a model, not {reprlib.repr(model)}. {advice}")


def checked_path(path: T) -> T:
    """An argument that must be the name of a file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the name of a file, not {reprlib.repr(path)}.")
    return path


def check_counts(least: int = 0, **counts: Any) -> None:
    """Each of these named arguments must be a whole number, `least` or more."""
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or isinstance(count, bool) or count < least:
            raise InputError(
                f"{name} must be a whole number, {least} or more, not {reprlib.repr(count)}."
            )


def check_seed(seed: Any) -> None:
    """A seed is a whole number, or None for a new result each time."""
    if seed is not None:
        check_counts(seed=seed)
