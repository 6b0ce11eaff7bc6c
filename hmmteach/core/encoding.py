"""Turning labels, however they are written, into their positions in an alphabet."""

import itertools
import math
import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from typing import Any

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


@lru_cache(maxsize=64)
def spellings_of(labels: tuple[Label, ...], noun: str) -> dict[object, int]:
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
    known.update((label, code) for code, label in enumerate(labels))
    return known | {None: len(labels)} if noun == "symbols" else known


@lru_cache(maxsize=64)
def _letter_table(labels: tuple[Label, ...], noun: str) -> tuple[bytes, bytes] | None:
    """Arguments for `bytes.translate`, where every label is a single character."""
    if len(labels) > 250 or any(len(str(label)) > 1 for label in labels):
        return None
    known = spellings_of(labels, noun)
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


def encode(labels: tuple[Label, ...], given: Any, noun: str) -> Array:
    known, unknown = spellings_of(labels, noun), len(labels) + 1
    dtype = np.uint8 if unknown < 256 else np.uint16
    if isinstance(given, np.ndarray) and given.shape[1:] == (1,):
        given = given[:, 0]
    if (largest := _largest(given)) < _own_codes(labels, noun):
        return read_only(given.astype(dtype))
    if (
        not isinstance(given, Iterable)
        or isinstance(given, Set | Mapping)
        or getattr(given, "ndim", 1) != 1
    ):
        raise InputError(f"Expected a string or a list of {noun}, not {reprlib.repr(given)}.")

    if isinstance(given, str) and str(labels[0]).isdigit() and (numbers := _listed_numbers(given)):
        given = numbers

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


def _listed_numbers(text: str) -> list[str] | None:
    """The items of a list such as "1, 0, 10", where 10 is a slip and not two symbols."""
    items = re.findall(f"[^{_SEPARATORS}]+", text) if len(text) < 100_000 else []
    singles = sum(len(item) == 1 for item in items)
    return items if len(items) / 2 < singles < len(items) and all(map(str.isdigit, items)) else None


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
    known = spellings_of(labels, noun)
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
