"""The numbers that one student is given for one problem, in the form in which they are stored."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from hmmteach.core import HMM
from hmmteach.homework.problems.problemset import TABLES
from hmmteach.homework.questions.case import SequenceWithPath, fractions
from hmmteach.modelfile import from_table


class Variant(msgspec.Struct, frozen=True, omit_defaults=True):
    """Everything that was left to chance. An assignment stores it, so marking draws nothing.

    Saved answers are found by a fingerprint of its JSON, so that must never change.
    """

    parameters: dict[str, str] = {}
    model: dict[str, Any] = {}  # with the keys of a model file
    observations: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    sequences: tuple[SequenceWithPath, ...] = ()  # in place of those two, where there are several

    def all_sequences(self) -> tuple[SequenceWithPath, ...]:
        """Its sequences, whether it has one or several."""
        return self.sequences or (SequenceWithPath(self.observations, self.path),)


# For each set of labels and settings, the first model that was read with them.
_first_models: dict[str, HMM] = {}


def stored_model(tables: Mapping[str, Any]) -> HMM:
    """The model of a stored variant.

    Reading a model is slow, because it is checked. A class's models were checked when they were
    drawn, and differ only in their numbers. So the first is read, and the others are copies of it.
    """
    # Only the constructor reads the short forms: a begin state or a prior for π, and words for B.
    if tables.get("silent") or "prior" in tables or not isinstance(tables["emission"], list):
        return from_table(tables)
    numbers = {key: fractions(np.array(tables[key], object)) for key in TABLES if key in tables}
    settings = {key: value for key, value in tables.items() if key not in numbers}
    all_but_the_numbers = repr([settings, list(numbers)])
    if all_but_the_numbers not in _first_models:
        _first_models[all_but_the_numbers] = from_table(tables)
    return _first_models[all_but_the_numbers].with_valid_tables(numbers)
