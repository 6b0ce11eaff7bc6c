"""Turning observations, however they are given, into positions in the model's alphabet."""

import itertools
import math
import re
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from hmmteach.core.errors import InputError
from hmmteach.core.numbers import Array, read_only
from hmmteach.core.validation import Label

MISSING = "?"
_SEPARATORS = " \t\r\n,;"
# IUPAC's letters for an uncertain base or residue, which count as missing in these alphabets.
_UNCERTAIN = {
    "ACGT": "NRYSWKMBDHV",
    "ACGU": "NRYSWKMBDHV",
    "ACDEFGHIKLMNPQRSTVWY": "XBZJUO",
}


@dataclass(frozen=True, eq=False)
class Observed:
    """A checked sequence. `codes[n]` is the index of o_n in `symbols`, or K if o_n is missing."""

    symbols: tuple[Label, ...]
    codes: Array

    @property
    def labels(self) -> list[Label]:
        alphabet = (*self.symbols, MISSING)
        return [alphabet[code] for code in self.codes.tolist()]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, part: slice) -> "Observed":
        return Observed(self.symbols, self.codes[part])


Observations: TypeAlias = str | Iterable[Label | None] | Observed


def observe(symbols: tuple[Label, ...], observations: Observations) -> Observed:
    """Check the observations against an alphabet. Symbols are labels, never indices."""
    if isinstance(observations, Observed):
        if observations.symbols == symbols and len(observations):
            return observations
        observations = observations.labels
    return Observed(symbols, _encode(symbols, observations, "symbols"))


def state_indices(states: tuple[Label, ...], path: Iterable[Label]) -> Array:
    """The index of each state on a path, which is written in the same ways as observations."""
    return _encode(states, path, "states")


def observe_all(symbols: tuple[Label, ...], sequences: Any) -> list[Observed]:
    """Check a list of sequences, or one sequence on its own."""
    if isinstance(sequences, str | Observed) or not isinstance(sequences, Iterable):
        return [observe(symbols, sequences)]
    array = sequences if isinstance(sequences, np.ndarray) else None
    if array is not None and array.dtype.kind in "iuf" and array.shape[1:] in ((), (1,)):
        return [observe(symbols, sequences)]
    items, known = list(sequences), _lookup(symbols, "symbols")
    if not any(_is_sequence(item, known) for item in items):
        if len(items) > 1 and all(isinstance(item, str) and len(item) == 1 for item in items):
            raise InputError(
                f"{reprlib.repr(items)} could be one sequence or {len(items)} sequences of one "
                "symbol. Put each sequence in a list of its own: [[…]] or [[…], […]]."
            )
        return [observe(symbols, items)]
    checked: list[Observed] = []
    try:
        for item in items:
            checked.append(observe(symbols, item))
    except InputError as error:
        raise InputError(f"Sequence {len(checked)}: {error}") from None
    return checked


def _is_sequence(item: object, known: dict[object, int]) -> bool:
    return item not in known if isinstance(item, str) else isinstance(item, Iterable | Observed)


@lru_cache(maxsize=64)
def _lookup(labels: tuple[Label, ...], noun: str) -> dict[object, int]:
    """Each way of writing a label, with its code. Later entries overrule earlier ones."""
    texts = [str(label) for label in labels]
    spellings: dict[str, int] = {}
    if noun == "symbols":
        uncertain = _UNCERTAIN.get("".join(sorted(text.upper() for text in texts)), "")
        spellings = dict.fromkeys(MISSING + uncertain + uncertain.lower(), len(labels))
    if len({text.lower() for text in texts}) == len(texts):
        for case in (str.lower, str.upper, str.capitalize):
            spellings |= {case(text): code for code, text in enumerate(texts)}
    spellings |= {text: code for code, text in enumerate(texts)}
    whole = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
    known: dict[object, int] = {int(text): code for code, text in enumerate(texts) if whole(text)}
    known.update(spellings.items())
    return known | {None: len(labels)} if noun == "symbols" else known


@lru_cache(maxsize=64)
def _letter_table(labels: tuple[Label, ...], noun: str) -> tuple[bytes, bytes] | None:
    """Arguments for `bytes.translate`, where every label is a single character."""
    if len(labels) > 250 or any(len(str(label)) > 1 for label in labels):
        return None
    known = _lookup(labels, noun)
    table = bytes(known.get(chr(byte), len(labels) + 1) for byte in range(256))
    return table, "".join(mark for mark in _SEPARATORS if mark not in known).encode()


def _split(labels: tuple[Label, ...], text: str) -> list[str]:
    """Single-character labels may run together; longer ones need separators between them."""
    texts = [str(label) for label in labels]
    if all(len(label) == 1 for label in texts):
        return [letter for letter in text if letter not in _SEPARATORS or letter in texts]
    phrases = sorted((t for t in texts if set(t) & set(_SEPARATORS)), key=len, reverse=True)
    choices = [rf"{re.escape(phrase)}(?![^{_SEPARATORS}])" for phrase in phrases]
    return re.findall("|".join([*choices, f"[^{_SEPARATORS}]+"]), text, re.IGNORECASE)


def _encode(labels: tuple[Label, ...], given: Any, noun: str) -> Array:
    known, unknown = _lookup(labels, noun), len(labels) + 1
    dtype = np.uint8 if unknown < 256 else np.uint16
    if isinstance(given, np.ndarray) and given.shape[1:] == (1,):
        given = given[:, 0]
    if (largest := _largest(given)) < _own_codes(labels, noun):
        return read_only(given.astype(dtype))
    if not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        raise InputError(f"Expected a string or a list of {noun}, not {reprlib.repr(given)}.")

    codes: Array
    # Genomes and integer arrays are looked up all at once; anything else, an item at a time.
    if isinstance(given, str) and given.isascii() and (table := _letter_table(labels, noun)):
        codes = np.frombuffer(given.encode().translate(*table), np.uint8)
    elif isinstance(given, np.ndarray) and largest < 2**16:
        by_value = [known.get(value, unknown) for value in range(int(largest) + 1)]
        codes = np.array(by_value, dtype).take(given)
    else:
        given = _items(labels, given)
        try:
            codes = np.fromiter(map(known.__getitem__, given), dtype, len(given))
        except (KeyError, TypeError):
            codes = np.array([_code(item, known, unknown) for item in given], dtype)

    if not len(codes):
        raise InputError(f"The sequence of {noun} is empty.")
    if codes[position := int(codes.argmax())] == unknown:
        item = _items(labels, given)[position]
        alphabet = ", ".join(map(str, labels[:40])) + (", …" if len(labels) > 40 else "")
        raise InputError(
            f"{reprlib.repr(item)} at position {position} (counting from 0) is not one of the "
            f"model's {noun}: {alphabet}."
        )
    return read_only(codes)


def _largest(given: Any) -> float:
    """The largest value in an array of natural numbers; ∞ for anything else."""
    if not isinstance(given, np.ndarray) or given.dtype.kind not in "iu":
        return math.inf
    if given.ndim != 1 or not given.size or not given.dtype.isnative:
        return math.inf
    largest = int(np.maximum.reduce(given.view(given.dtype.char.upper())))  # negatives wrap to huge
    return math.inf if largest >> (8 * given.itemsize - 1) and given.dtype.kind == "i" else largest


@lru_cache(maxsize=64)
def _own_codes(labels: tuple[Label, ...], noun: str) -> int:
    """How many of 0, 1, 2, … are labels with those very codes, and so need no looking up."""
    known = _lookup(labels, noun)
    return next(n for n in itertools.count() if known.get(n) != n)


def _items(labels: tuple[Label, ...], given: Any) -> list[Any]:
    if isinstance(given, bytes):
        given = given.decode("latin-1")
    if isinstance(given, str):
        return _split(labels, given)
    return list(given.tolist() if isinstance(given, np.ndarray) else given)


def _code(item: object, known: dict[object, int], unknown: int) -> int:
    if isinstance(item, str):
        return known.get(item, known.get(item.strip().lower(), unknown))
    return unknown if isinstance(item, Iterable) else known.get(item, unknown)
