"""The parameters of a model that a slider can change.

They are the model's own, with its silent states in place. So a move out of a silent state is one
parameter, however many states lead to that one.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.families.meanings import column_meanings
from hmmteach.inputs.numbers import Array
from hmmteach.notation import Notation
from hmmteach.training.entries import Entry, with_entry
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.html.parameters import entry_key
from hmmteach.views.learning.shown_states import ShownChain

MAX_LISTED = 2_000  # items in the menu


class MenuItem(NamedTuple):
    """One parameter, with its title in the menu."""

    title: str
    entry: Entry


def menu_items(model: HMM, notation: Notation) -> dict[str, MenuItem]:
    """The parameters in the menu's order, by their `entry_key`. A symbolic model has none."""
    if model.kind == "symbolic":
        return {}
    items = {}
    for item in itertools.islice(_all_items(model, notation), MAX_LISTED):
        name, index = item.entry
        items[entry_key(name, *index)] = item
    return items


def _all_items(model: HMM, notation: Notation) -> Iterator[MenuItem]:
    """The entries of A, B, π and the end probabilities, as far as a book would print them."""
    chain = ShownChain(model)
    names = [shortened(state.label) for state in chain.states]
    rows = [state.in_chain for state in chain.rows]
    columns = [state.in_chain for state in chain.columns]

    a = notation.text("A")
    for i, j in itertools.product(rows, columns):
        yield MenuItem(f"{a}: {names[i]} → {names[j]}", ("transition", (i, j)))
    yield from _emission_items(model, notation.text("B"))
    if chain.has_start:
        pi = notation.text(r"\pi")
        for j in rows:
            yield MenuItem(f"{pi}: start in {names[j]}", ("initial", (j,)))
    if chain.has_end:
        for j in rows:
            yield MenuItem(f"end after {names[j]}", ("end", (j,)))


def _emission_items(model: HMM, b: str) -> Iterator[MenuItem]:
    """The probabilities of B row by row, or a family's parameters column by column."""
    states = [shortened(state) for state in model.states]
    emitter = model.emitter
    if "emission" in model.parameters:
        symbols = [shortened(symbol) for symbol in emitter.column_headings]
        for j, k in itertools.product(range(len(states)), range(len(symbols))):
            yield MenuItem(f"{b}: {states[j]} emits {symbols[k]}", ("emission", (j, k)))
        return
    joining_word = "in" if emitter.features else "of"  # "mean waiting in long"; "mean of long"
    for name, heading in zip(emitter.column_names, emitter.column_headings, strict=True):
        for j, state in enumerate(states):
            yield MenuItem(f"{b}: {heading} {joining_word} {state}", (str(name), (j,)))


def value_of(model: HMM, entry: Entry) -> float:
    """The present value of one parameter."""
    name, index = entry
    return float(_table_named(model, name)[index])


def slider_range(model: HMM, entry: Entry) -> tuple[float, float, float]:
    """A slider's least value, greatest value and step. A model can have every value between."""
    low, high, step = _wide_range(model, entry)
    return _last_allowed(model, entry, low, step), _last_allowed(model, entry, high, -step), step


def _last_allowed(model: HMM, entry: Entry, end: float, step: float) -> float:
    """The first value that a model can have, in steps from `end` towards the present value."""
    present = value_of(model, entry)
    while (present - end) * step > 0:
        try:
            with_entry(model, entry, end)
        except InputError:  # such as a variance that is too small for its covariances
            end = float(f"{end + step:.12g}")
        else:
            return end
    return present


def _wide_range(model: HMM, entry: Entry) -> tuple[float, float, float]:
    """The same, before any ends that no model can have are cut off.

    A probability runs from 0 to 1. Any other parameter reaches about twice the largest that a state
    has, in round steps. It goes below 0 only if some state's value is 0 or less, and is no rate.
    A covariance runs as far as its state's two variances allow.
    """
    name, (j, *_) = entry
    if name in model.parameters:
        return 0, 1, 0.01
    meaning = column_meanings(model.emitter)[name]
    if meaning.is_probability:
        return 0, 1, 0.01
    values = _table_named(model, name)
    if len(set(meaning.features)) == 2:
        limit = math.prod(model.emission.sds[j, list(meaning.features)].tolist())
        step = 10.0 ** math.floor(math.log10(limit / 20))
        top = round(math.ceil(limit / step) * step, 12)
        return -top, top, step
    reach = 2 * float(abs(values).max()) or 1
    step = 10.0 ** math.floor(math.log10(reach / 50))
    top = round(math.ceil(reach / step) * step, 12)
    stays_positive = values.min() > 0 or meaning.parameter == "rates"
    return (0.0 if stays_positive else -top), top, step


def _table_named(model: HMM, name: str) -> Array:
    """A table of probabilities, or else the emission's column of that name, such as "rates"."""
    if name in model.parameters:
        return model.parameters[name]
    return model.emitter.matrix[:, model.emitter.column_names.index(name)]
