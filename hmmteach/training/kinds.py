"""Which kinds of emission could suit some data, and the data as each kind reads them."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hmmteach.core import Emitter, Table
from hmmteach.errors import InputError
from hmmteach.families import Family, Gaussian, Poisson, family_named
from hmmteach.inputs.alphabet import Alphabet, Label, alphabet_of, is_missing, labels_of
from hmmteach.inputs.arguments import is_model
from hmmteach.inputs.batch import Batch, observe_all, observe_each
from hmmteach.inputs.observations import Observed, is_number, observe
from hmmteach.inputs.splitting import split_all

MOST_FACES = 12  # whole numbers with more different values than this are not taken for labels


class Attempt(NamedTuple):
    """One kind of emission to try."""

    emitter: Emitter  # which makes the first guesses
    data: Batch


def attempts_for(given: Any, emission: Any) -> list[Attempt]:
    """The kind of emission that was asked for, or with None, each that could suit the data."""
    if is_model(given) or isinstance(given, int):
        raise InputError("fit takes the data first. To train from a model, use ht.baum_welch.")
    if emission is None:
        attempts = _by_the_data(split_all(given, are_labels=False))
    elif isinstance(emission, str) and emission.strip().lower() == "categorical":
        attempts = [_as_symbols(split_all(given, are_labels=True))]
    else:
        emitter = _emitter_for(emission)
        attempts = [Attempt(emitter, observe_all(emitter.symbols, given, emitter.observe))]
    _check_not_all_missing(attempts[0].data)
    return attempts


def _check_not_all_missing(data: Batch) -> None:
    if data.observed.missing.all():
        raise InputError("Every observation is missing, so there is nothing to fit.")


def _emitter_for(emission: Any) -> Emitter:
    """Given only its class or its name, a family has no parameters yet."""
    if isinstance(emission, Emitter):
        return emission
    if isinstance(emission, type) and issubclass(emission, Family):
        return emission.blank()
    return family_named(emission).blank()


def _by_the_data(sequences: list[Any]) -> list[Attempt]:
    """Any numbers may be measurements. Whole ones may also be counts, or the faces of a die."""
    if not _are_numbers(sequences):
        return [_as_symbols(sequences)]
    try:
        data = _observed((), sequences)
    except InputError as error:
        raise InputError(f'{error} For labels, pass emission="categorical".') from None
    _check_not_all_missing(data)
    attempts = [Attempt(Gaussian.blank(), data)]
    values = data.observed.values[~data.observed.missing]
    are_whole = not (values % 1).any()
    if are_whole and values.min() >= 0:
        attempts.append(Attempt(Poisson.blank(), data))
    if are_whole and len(np.unique(values)) <= MOST_FACES:
        attempts.append(_as_symbols(sequences))
    return attempts


def _are_numbers(sequences: list[Any]) -> bool:
    """Are at least half of the first items numbers? The text "1662" is four symbols."""
    first = sequences[0]
    if isinstance(first, Observed):
        return not first.symbols
    if isinstance(first, str):
        return False
    if isinstance(first, np.ndarray) and first.dtype.kind not in "OUS":  # objects, or text
        return True
    items = [item for sequence in sequences[:200] for item in sequence[:200]]
    present = [item for item in items if not is_missing(item)]
    return 2 * sum(map(is_number, present)) >= len(present)


def _as_symbols(sequences: list[Any]) -> Attempt:
    symbols = _alphabet(sequences)
    uniform = Table(np.full((1, len(symbols)), 1 / len(symbols)), symbols)
    return Attempt(uniform, _observed(symbols, sequences))


def _alphabet(sequences: list[Any]) -> Alphabet:
    """The one with which all the sequences were checked already, or else the symbols in them."""
    alphabets = {getattr(sequence, "symbols", ()) for sequence in sequences}
    if len(alphabets) == 1 and () not in alphabets:
        return alphabet_of(alphabets.pop())
    # A sequence that was checked already gives its whole alphabet, or else the numbers in it.
    listed = ((o.symbols or o.labels) if isinstance(o, Observed) else o for o in sequences)
    return alphabet_of(labels_of(listed, "symbols"))


def _observed(symbols: tuple[Label, ...], sequences: list[Any]) -> Batch:
    if len(sequences) == 1:  # then a message need not name the sequence
        return Batch.of([observe(symbols, sequences[0])])
    return observe_each(symbols, sequences, partial(observe, symbols))
