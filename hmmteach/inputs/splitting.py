"""Telling one sequence from several, and splitting text into items when there is no alphabet."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import is_missing, words
from hmmteach.inputs.observations import Observed, is_number, plain

LONGEST_LABEL = 15  # strings that are longer than this on average are sequences, and not labels
MOST_FEATURES = 4  # a tall array of numbers with so few columns may hold one feature in each


def split_all(given: Any, are_labels: bool = False) -> list[Any]:
    """One sequence or several, as a list that has the items of each."""
    if isinstance(given, str) and re.fullmatch(r".*\.(csv|tsv|txt|xlsx|fa|fasta|gz)", given):
        raise InputError(f"{given!r} is a file's name: read it with ht.read_observations.")
    if is_one_sequence(given):
        return split_alike([given])
    items = outer_items(given, are_numbers=not are_labels)
    if any(map(is_nested, items)) or _strings_are_sequences(items, are_labels):
        return split_alike(items)
    return [items]


def split_alike(sequences: Iterable[Any]) -> list[Any]:
    """The items of each sequence. If any string has separators, all hold words; if not, letters."""
    texts = [given.strip() for given in sequences if isinstance(given, str)]
    if any(" " in text for text in texts):
        split = words
    elif any(re.search("[,;\t]", text) for text in texts):
        split = _separated_items
    else:
        split = _letters_or_lines
    return [split(given) if isinstance(given, str) else _items_of(given) for given in sequences]


def _separated_items(text: str) -> Any:
    return re.findall(r"[^,;\s]+", text)


def _letters_or_lines(text: str) -> Any:
    """The letters of a text; or its lines, if it is a column of words."""
    lines = text.split()
    # Words down a column repeat, as the wrapped lines of a long sequence of letters do not.
    is_column = len(set(lines)) < len(lines) and max(map(len, lines)) <= LONGEST_LABEL
    return lines if is_column else "".join(lines)


def _items_of(given: Any) -> Any:
    """The items of a sequence that is not a string."""
    if isinstance(given, list | tuple | Observed):
        return given
    given = plain(given)
    if isinstance(given, np.ndarray) and given.ndim:
        return given[:, 0] if given.shape[1:] == (1,) else given
    if not isinstance(given, Iterable) or isinstance(given, Set | Mapping | np.ndarray):
        raise InputError(f"Expected a string or a list, not {reprlib.repr(given)}.")
    return list(given)


def is_one_sequence(given: Any) -> bool:
    """Whether it cannot be several sequences, as a string or a column of numbers cannot."""
    dtype = getattr(given, "dtype", None)
    holds_numbers_or_times = getattr(dtype, "kind", "O") in "biufmMc"  # numpy's letters for them
    if holds_numbers_or_times:
        return given.shape[1:] in ((), (1,))
    if hasattr(given, "columns") or isinstance(given, str | Observed | bytes):
        return True
    is_column = getattr(given, "shape", ())[1:] == (1,)
    return is_column or not isinstance(given, Iterable)


def is_nested(item: object) -> bool:
    """Whether an item of a list is itself a list, or something like one."""
    if isinstance(item, str) or is_missing(item):
        return False
    return isinstance(item, Iterable | Observed)


def outer_items(given: Any, are_numbers: bool) -> Any:
    """The items of a list or the rows of an array, which may be observations or sequences.

    hmmlearn writes one sequence of numbers as [[x], [y]]. That becomes [x, y].
    """
    if isinstance(given, np.ndarray) and given.ndim == 2:
        rows, columns = given.shape
        if are_numbers and columns <= MOST_FEATURES < rows and given.dtype.kind in "iuf":
            raise InputError(
                f"An array of {rows:,} × {columns} could hold {columns} features, but this model "
                f"emits one number at a time. Choose a column, as in array[:, 0]; or for {rows:,} "
                "short sequences, pass list(array)."
            )
        return given
    items = as_list(plain(given))
    if are_numbers and len(items) > 1 and all(type(x) is list and len(x) == 1 for x in items):
        return [x for [x] in items]
    return items


def as_list(sequences: Any) -> list[Any]:
    """Several sequences as a list. What has no order, or is one string, is refused."""
    if isinstance(sequences, Iterable) and not isinstance(sequences, str | Set | Mapping):
        return list(sequences)
    message = f"Expected a list of sequences, not {reprlib.repr(sequences)}."
    if isinstance(sequences, Mapping):
        message += " Pass its .values()."
    raise InputError(message)


def _strings_are_sequences(items: list[Any], are_labels: bool) -> bool:
    """Whether each string is a sequence, like "GATTACA", and not one observation, like "hot".

    With `are_labels`, a string such as "12" is never a measurement. If nothing decides, it raises.
    """
    if not items or not all(isinstance(item, str) for item in items):
        return False
    if len(items) == 1:
        return True
    mean_length = sum(map(len, items)) / len(items)
    if mean_length == 1:
        return False

    first_items = items[:200]
    are_long = mean_length > LONGEST_LABEL
    are_digits = all(map(str.isdigit, first_items))
    numbers = list(filter(is_number, first_items))
    are_measurements = not are_labels and len(numbers) > len(first_items) / 2
    if are_measurements and not (are_digits and are_long):  # a long run of digits is a sequence
        return False
    are_dna = mean_length > 3 and set("".join(first_items).upper()) <= set("ACGTUN")
    if are_long or are_dna:
        return True
    some_repeat = len({item.strip().lower() for item in items}) < len(items)
    if some_repeat:  # as observations do, and whole sequences hardly ever
        return False
    if are_digits or any(" " in item.strip() for item in items):
        return True
    raise ambiguity_error(items, "letters")


def ambiguity_error(items: list[Any], parts: str) -> InputError:
    """The error for strings that could be one sequence, or each a sequence of these `parts`."""
    return InputError(
        f"{reprlib.repr(items)} could be one sequence or {len(items)} sequences of {parts}. "
        "Put each sequence in a list of its own: [[…]] or [[…], […]]."
    )
