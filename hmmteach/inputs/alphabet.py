"""The labels of states and symbols, and their codes, however people write them."""

import itertools
import math
import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from functools import cached_property, lru_cache
from typing import Any, Self, TypeAlias

import numpy as np

from hmmteach.errors import InputError, Times
from hmmteach.inputs.numbers import Array, read_only

Label: TypeAlias = str | int

MAX_STATES = 5_000
MAX_SYMBOLS = 60_000
MISSING = "?"
_MOST_LISTED = 40  # labels, in a message
_SEPARATORS = " \t\r\n,;"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_BASES = ("ACGT", "ACGU")
_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
# IUPAC's letters for an uncertain base or residue, which count as missing in these alphabets.
_UNCERTAIN = {
    "ACGT": "NXRYSWKMBDHV",
    "ACGU": "NXRYSWKMBDHV",
    _AMINO_ACIDS: "XBZJUO",
}


def labels(name: str, given: Iterable[Label]) -> tuple[Label, ...]:
    """Check a model's "states" or "symbols", which must be distinct names or whole numbers.

    A string gives one label for each character.
    """
    if isinstance(given, Alphabet):
        return given
    is_one_number = isinstance(given, np.ndarray) and given.ndim == 0
    is_listed = isinstance(given, Iterable) and not is_one_number
    if not is_listed or isinstance(given, set | frozenset | bytes | bytearray):
        raise InputError(f"{name} must be labels in order, such as a list, not {given!r}.")
    items = tuple(given)
    types = set(map(type, items))  # checking these is quicker than checking every item
    if any(issubclass(each, np.generic) for each in types):
        return labels(name, [x.item() if isinstance(x, np.generic) else x for x in items])
    limit = MAX_STATES if name == "states" else MAX_SYMBOLS
    if len(items) > limit:
        raise InputError(f"The model has {len(items):,} {name}; the limit is {limit:,}.")
    if not all(issubclass(each, str | int) for each in types) or "" in items:
        label = next(x for x in items if not isinstance(x, str | int) or x == "")
        raise InputError(f"{name} holds {label!r}; a label is a name or a whole number.")
    if len(set(map(str, items))) < len(items):
        [(repeated, _)] = Counter(map(str, items)).most_common(1)
        raise InputError(f"{name} holds {repeated!r} more than once.")
    return items


def labels_of(sequences: Iterable[Any], name: str) -> tuple[Label, ...]:
    """The labels that these sequences use: the numbers in order, and then the names in order."""
    found: set[Any] = set()
    try:
        for items in sequences:
            found.update(items.tolist() if isinstance(items, np.ndarray) else items)
    except TypeError:
        raise InputError(f"The {name} must be names or whole numbers, not lists.") from None

    names = set()
    others = []
    for item in found:
        if isinstance(item, str):
            names.add(item.strip() or item)  # a space on its own is a label
        elif not is_missing(item):
            is_whole_float = isinstance(item, float | np.floating) and item % 1 == 0
            others.append(int(item) if is_whole_float else item)
    numbers = sorted(labels(name, others))

    # Among words a question mark is a word. Among letters and numbers it is a missing observation.
    if all(len(text) == 1 for text in names):
        names.discard(MISSING)
        if name == "symbols":
            names = _plain_bases(names)
    if not (names or numbers):
        raise InputError(f"The data hold no {name}.")
    return labels(name, (*numbers, *sorted(names)))


def _plain_bases(letters: set[str]) -> set[str]:
    """Just A, C, G and T (or U), if these letters are bases in mixed case or with N among them."""
    capitals = set(map(str.upper, letters))
    for bases in _BASES:
        are_bases = set(bases) <= capitals <= set(bases + _UNCERTAIN[bases])
        if are_bases and len(letters) > len(bases):
            return set(bases)
    return letters


def words(text: str) -> list[str]:
    """The words of a text: "a, b , 1,000" gives "a", "b", "," and "1,000"."""
    if not text.strip():
        return []
    return re.split(r"(?<=\w)[,;]\s+|\s+", text.strip())


class Alphabet(tuple[Label, ...]):
    """Labels in order. A label's code is its index, and a missing observation's is `len(self)`.

    Any other item is *foreign*. It is read as the label `unknown` if there is one, or else refused.
    """

    noun = "symbols"
    may_be_missing = True
    unknown: Label | None

    def __new__(cls, items: Iterable[Label] = (), unknown: Label | None = None) -> Self:
        """An alphabet is given back as it is, so that it keeps the tables that it has made."""
        if type(items) is cls and items.unknown == unknown:
            return items
        new = super().__new__(cls, items)
        if unknown is not None and unknown not in new:
            raise InputError(f"unknown is {unknown!r}, which is not one of the model's symbols.")
        new.unknown = unknown
        return new

    @cached_property
    def codes(self) -> dict[object, int]:
        """Each way of writing a label, with its code. An exact spelling overrules a loose one."""
        texts = [str(label) for label in self]
        codes: dict[object, int] = {}
        if self.may_be_missing:
            codes |= dict.fromkeys([None, MISSING], len(self))
            codes |= self._biological_codes()
        for code, text in enumerate(texts):
            if _WHOLE_NUMBER.fullmatch(text):
                codes[int(text)] = code
        case_is_irrelevant = len(set(map(str.lower, texts))) == len(texts)
        if case_is_irrelevant:
            for change_case in (str.lower, str.upper, str.capitalize):
                codes.update(zip(map(change_case, texts), itertools.count()))
        codes.update(zip(texts, itertools.count()))
        codes.update(zip(self, itertools.count()))
        return codes

    def _biological_codes(self) -> dict[object, int]:
        """For bases and amino acids: an uncertain letter is missing, and T is the same as U."""
        if len(self) > len(_AMINO_ACIDS) or self.noun != "symbols" or not self.is_of_letters:
            return {}
        capitals = [str(label).upper() for label in self]
        letters = "".join(sorted(capitals))
        uncertain = _UNCERTAIN.get(letters, "")
        codes: dict[object, int] = dict.fromkeys(uncertain + uncertain.lower(), len(self))
        if letters in _BASES:
            t_or_u = letters[-1]
            codes |= dict.fromkeys("TtUu", "".join(capitals).index(t_or_u))
        return codes

    def encode(self, given: Any) -> Array:
        """The code of each item of a string, list or array."""
        if isinstance(given, np.ndarray) and given.shape[1:] == (1,):
            given = given[:, 0]
        largest = _largest_natural(given)
        if largest < self._count_own_codes:  # an array of integers that are codes already
            return read_only(given.astype(self._code_type))

        is_sequence = isinstance(given, Iterable) and not isinstance(given, Set | Mapping)
        if not is_sequence or getattr(given, "ndim", 1) != 1:
            raise InputError(
                f"Expected a string or a list of {self.noun}, not {reprlib.repr(given)}."
            )
        if isinstance(given, str) and str(self[0]).isdigit() and self.is_of_letters:
            given = _listed_numbers(given) or given

        # Genomes and integer arrays are looked up all at once; anything else, an item at a time.
        codes: Array
        if isinstance(given, str) and self._letter_table and given.isascii():
            codes = np.frombuffer(given.encode().translate(*self._letter_table), np.uint8)
        elif largest < 2**16:  # few enough values for a table with the code of each
            values = range(int(largest) + 1)
            code_of_value = map(self.codes.get, values, itertools.repeat(self._foreign_code))
            codes = np.fromiter(code_of_value, self._code_type).take(given)
        else:
            given = self._items(given)
            codes = self._encode_items(given)
        return read_only(self._checked(codes, given))

    def holds_several(self, text: str) -> bool:
        """Whether a text is a sequence, as opposed to one label or a misspelling of one."""
        return text not in self.codes and len(self._items(text)) > 1

    @cached_property
    def is_of_letters(self) -> bool:
        """Whether every label is one character, so that they may be written without separators."""
        return all(len(str(label)) == 1 for label in self if label != self.unknown)

    @property
    def _foreign_code(self) -> int:
        """The code, while a sequence is being read, of an item that is not in the alphabet."""
        return len(self) + 1

    @cached_property
    def _code_type(self) -> type[np.unsignedinteger[Any]]:
        return np.uint8 if self._foreign_code < 255 else np.uint16

    def _encode_items(self, items: list[Any]) -> Array:
        try:
            return np.fromiter(map(self.codes.__getitem__, items), self._code_type, len(items))
        except (KeyError, TypeError):
            return np.fromiter(map(self._loose_code, items), self._code_type, len(items))

    def _loose_code(self, item: object) -> int:
        """The code of an item that may have stray spaces or capitals, or be missing or foreign."""
        if isinstance(item, str):
            for spelling in (item, item.strip(), item.strip().lower()):
                if spelling in self.codes:
                    return self.codes[spelling]
            return self._foreign_code
        if is_missing(item):
            return self.codes.get(None, self._foreign_code)
        if isinstance(item, Iterable):
            return self._foreign_code + 1  # a list may not even be read as the unknown symbol
        return self.codes.get(item, self._foreign_code)

    def _checked(self, codes: Array, given: Any) -> Array:
        """The codes, with each foreign item read as the unknown symbol, or else refused."""
        if not len(codes):
            raise InputError(f"The sequence of {self.noun} is empty.")
        position = int(codes.argmax())  # foreign codes are the largest, so this finds one if any
        foreign = self._foreign_code
        if codes[position] < foreign:
            return codes
        if self.unknown is None or codes[position] > foreign:  # see `_loose_code` for the latter
            raise self._foreign_error(self._items(given)[position], position)
        return np.where(codes == foreign, self.codes[self.unknown], codes).astype(self._code_type)

    def _foreign_error(self, item: object, position: int) -> InputError:
        listed = ", ".join(map(str, self[:_MOST_LISTED]))
        listed += ", …" if len(self) > _MOST_LISTED else "."
        message = (
            f"{reprlib.repr(item)} at position {Times.named(position)} is not one of the "
            f"model's {self.noun}: {listed}"
        )
        if self.noun == "symbols" and isinstance(item, str) and not self._letter_table:
            message += ' For unseen words, use from_paths(…, unknown="<unk>").'
        return InputError(message)

    def _items(self, given: Any) -> list[Any]:
        """A sequence as a list. A text is split into its labels."""
        if isinstance(given, bytes):
            given = given.decode("latin-1")
        if not isinstance(given, str):
            return list(given.tolist() if isinstance(given, np.ndarray) else given)
        is_prose = self.unknown is not None and not self.is_of_letters
        return words(given) if is_prose else self._item_pattern.findall(given)

    @cached_property
    def _item_pattern(self) -> re.Pattern[str]:
        """Matches one item of a text: a letter, or else a word or a label of several words."""
        texts = [str(label) for label in self]
        if self.is_of_letters:
            separators = "".join(mark for mark in _SEPARATORS if mark not in texts)
            return re.compile(f"[^{separators}]" if separators else "(?s).")
        # Labels of several words come first, from the longest. Each must end where a word does.
        has_separator = re.compile(f"[{_SEPARATORS}]").search
        phrases = sorted(filter(has_separator, texts), key=len, reverse=True)
        choices = [rf"{re.escape(phrase)}(?![^{_SEPARATORS}])" for phrase in phrases]
        return re.compile("|".join([*choices, f"[^{_SEPARATORS}]+"]), re.IGNORECASE)

    @cached_property
    def _letter_table(self) -> tuple[bytes, bytes] | None:
        """For `bytes.translate`: each byte's code, and the bytes to delete. Only for letters."""
        if len(self) > 250 or not self.is_of_letters:  # every code must fit in a byte
            return None
        table = bytes(self.codes.get(chr(byte), self._foreign_code) for byte in range(256))
        separators = "".join(mark for mark in _SEPARATORS if mark not in self.codes)
        return table, separators.encode()

    @cached_property
    def _count_own_codes(self) -> int:
        """How many of 0, 1, 2, … are labels with those very codes, and so need no looking up."""
        count = 0
        while self.codes.get(count) == count:
            count += 1
        return count


class States(Alphabet):
    """The alphabet of a path, in which nothing can be missing."""

    noun = "states"
    may_be_missing = False


class KnownStates(Alphabet):
    """The alphabet of a path that is known only in part."""

    noun = "states"


def alphabet_of(symbols: tuple[Label, ...]) -> Alphabet:
    """The symbols as an `Alphabet`."""
    return symbols if isinstance(symbols, Alphabet) else _cached_alphabet(Alphabet, symbols)


def state_indices(states: tuple[Label, ...], path: Any) -> Array:
    """The index of each state on a path, which is written in the same ways as observations."""
    return _cached_alphabet(States, states).encode(path)


def known_indices(states: tuple[Label, ...], path: Any) -> Array:
    """The index of each state on a path, or −1 where the state is not known."""
    x = _cached_alphabet(KnownStates, states).encode(path).astype(np.int32)
    return np.where(x == len(states), -1, x)


def state_labels(states: tuple[Label, ...], x: Array) -> Array:
    """The label of each state index in x."""
    names = _label_array(states)
    return x if names is None else read_only(names[x])


@lru_cache(maxsize=64)
def _label_array(states: tuple[Label, ...]) -> Array | None:
    """The labels as an array, or None if each state's label is its index."""
    if states == tuple(range(len(states))):
        return None
    are_mixed = len(set(map(type, states))) != 1  # numpy would turn the numbers into strings
    return np.array(states, object if are_mixed else None)


@lru_cache(maxsize=64)
def _cached_alphabet(alphabet_type: type[Alphabet], items: tuple[Label, ...]) -> Alphabet:
    return alphabet_type(items)


def is_missing(item: object) -> bool:
    """Whether it is None, NaN, pandas's NA, or a masked entry of an array."""
    if isinstance(item, float | np.floating):
        return math.isnan(item)
    return type(item).__name__ in ("NoneType", "NAType", "MaskedConstant")


def _listed_numbers(text: str) -> list[str] | None:
    """The items of a list of digits such as "1, 0, 10", where 10 is a mistake and not 1 then 0.

    It gives None for any other text, such as "1010 0110".
    """
    if len(text) >= 100_000:  # nobody typed this, and splitting it would be slow
        return None
    items = re.findall(f"[^{_SEPARATORS}]+", text)
    singles = [item for item in items if len(item) == 1]
    are_mostly_single = len(items) / 2 < len(singles) < len(items)
    return items if are_mostly_single and all(map(str.isdigit, items)) else None


def _largest_natural(given: Any) -> float:
    """The largest value in a flat array of 0, 1, 2, …; or ∞ for anything else."""
    if not isinstance(given, np.ndarray) or given.dtype.kind not in "iu":
        return math.inf
    if given.ndim != 1 or not given.size or not given.dtype.isnative:
        return math.inf
    # Read without its sign, a negative number is huge. So one pass finds it too.
    unsigned = given.view(given.dtype.char.upper())
    # On a short array, argmax() is quicker than max().
    largest = unsigned.item(unsigned.argmax()) if given.size < 2000 else int(unsigned.max())
    is_negative = given.dtype.kind == "i" and largest >= 1 << (8 * given.itemsize - 1)
    return math.inf if is_negative else largest
