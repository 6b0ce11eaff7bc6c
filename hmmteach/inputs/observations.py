"""Observations, as people have them: labels become codes, and numbers become floats."""

import math
import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hmmteach.errors import InputError, Times
from hmmteach.inputs.alphabet import (
    MISSING,
    Label,
    alphabet_of,
    is_missing,
    known_indices,
    state_indices,
)
from hmmteach.inputs.numbers import Array, exact, read_only
from hmmteach.inputs.spelling import UNCLEAR_COMMA

MAX_VALUE = 1e100  # so that a square stays a float
MISSING_WORDS = (MISSING, "", "na", "n/a", "#n/a", "nan", "<na>", "null")
_TWO_BYTE_CODES = 2**16 - 1


class ValueList(NamedTuple):
    """A list of values, and the place of each observation in it: o_n is values[codes[n]]."""

    values: Array
    codes: Array


class Row(tuple[Any, ...]):
    """One observation of several features. As text it is "(79, 3.6)", which can be read back."""

    __slots__ = ()

    def __str__(self) -> str:
        texts = [str(value) for value in self]
        separator = "; " if any("," in text for text in texts) else ", "
        return f"({separator.join(texts)})"


@dataclass(frozen=True, eq=False)
class Observed:
    """A checked sequence.

    `values[n]` is the index of o_n in `symbols`, or `len(symbols)` if o_n is missing. With no
    symbols it is the number o_n itself, or NaN. `known[n]` is the index in `states` of a state that
    is known in advance, or else −1.

    With several `features`, `values[n, f]` is the number that feature f has at n, or NaN. If that
    feature is a label, the number is its index in `feature_symbols[f]`.
    """

    symbols: tuple[Label, ...]
    values: Array
    known: Array | None = None
    states: tuple[Label, ...] = ()
    features: tuple[Label, ...] = ()  # a name for each column of `values`, if it has columns
    index: Any = None  # the data's own, such as dates; None if it is only 0, 1, 2, …
    feature_symbols: tuple[tuple[Label, ...], ...] = ()  # for each feature, if any has symbols

    @property
    def labels(self) -> list[Any]:
        """The observations as a person would write them, with "?" for a missing one.

        With several features, each observation is a tuple.
        """
        if self.features:
            columns = [self.column(f).labels for f in range(len(self.features))]
            return list(map(Row, zip(*columns, strict=True)))
        if not self.symbols:
            return [_as_written(number) for number in self.values.tolist()]
        alphabet = (*self.symbols, MISSING)
        return [alphabet[code] for code in self.values.tolist()]

    @property
    def missing(self) -> Array:
        """For each n, whether o_n is missing. With several features, all of them must be."""
        if self.features:
            return np.asarray(np.isnan(self.values).all(axis=1))
        if self.symbols:
            return np.asarray(self.values == len(self.symbols))
        return np.asarray(np.isnan(self.values))

    @cached_property
    def distinct(self) -> ValueList:
        """The different values that were observed, in order."""
        return ValueList(*np.unique(self.values, return_inverse=True))

    @cached_property
    def listed(self) -> ValueList:
        """For counts: a short list with every value observed, and perhaps some others.

        It is quicker to find than `distinct`, and its codes take fewer bytes.
        """
        values = self.values
        low = np.fmin.reduce(values)
        high = np.fmax.reduce(values)
        are_close_together = high < _TWO_BYTE_CODES and high - low < len(values) / 2
        if not are_close_together:
            counts, codes = self.distinct
            code_type = np.uint16 if len(counts) <= _TWO_BYTE_CODES else np.uint32
            return ValueList(counts, codes.astype(code_type))
        # List every count from low to high, which needs no sorting. A count's code is then
        # count − low, and the code after the last stands for a missing one.
        counts = np.arange(low, high + 1)
        missing = self.missing
        if np.count_nonzero(missing):
            counts = np.append(counts, np.nan)
            values = np.where(missing, high + 1, values)
        return ValueList(counts, values.astype(np.uint16) - np.uint16(low))

    def column(self, f: int) -> "Observed":
        """The feature in this position alone."""
        symbols = self.feature_symbols[f] if self.feature_symbols else ()
        values = single_values(self.values[:, f], symbols)
        return Observed(symbols, values, self.known, self.states, index=self.index)

    def allowed(self, J: int) -> Array:
        """[n, j] is 0 where the state is known to be another than j, and otherwise 1."""
        if self.known is None:
            return np.ones((len(self), J), np.uint8)
        known = self.known[:, np.newaxis]
        return np.asarray((known < 0) | (known == np.arange(J)), np.uint8)

    def __repr__(self) -> str:
        first = ", ".join(map(str, self[:5].labels)) + (", …" if len(self) > 5 else "")
        features = f" of {reprlib.repr(list(self.features))}" if self.features else ""
        parts = ".values and .index" if self.index is not None else ".values"
        return f"<{len(self):,} observations{features}: {first}; see {parts}>"

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice) -> "Observed":
        known = None if self.known is None else self.known[part]
        index = None if self.index is None else self.index[part]
        values = self.values[part]
        return Observed(
            self.symbols, values, known, self.states, self.features, index, self.feature_symbols
        )


Observations: TypeAlias = str | Iterable[Any] | Observed


def single_values(column: Array, symbols: tuple[Label, ...]) -> Array:
    """One feature's column of `values`, as a sequence with these symbols has its own."""
    if not symbols:
        return column
    return np.where(np.isnan(column), len(symbols), column).astype(np.uint16)


def _as_written(number: float) -> float | str:
    """3.0 becomes 3, and NaN becomes "?"."""
    if math.isnan(number):
        return MISSING
    if abs(number) < 1e15 and number % 1 == 0:
        return int(number)
    return number


def observe(symbols: tuple[Label, ...], given: Observations, counts: bool = False) -> Observed:
    """Check observations against an alphabet. With no symbols they are numbers, or `counts`."""
    if type(given) is Observed:
        observed = _with_symbols(given, symbols)
    elif symbols:
        return Observed(symbols, alphabet_of(symbols).encode(plain(given)), index=index_of(given))
    else:
        items = plain(given)
        observed = Observed(symbols, _numbers(items), index=index_of(given))
        if counts and type(items) is np.ndarray and items.dtype.kind in "iu" and items.min() >= 0:
            return observed  # integers need no closer check
    if counts:
        _check_are_counts(observed.values)
    return observed


def index_of(given: Any) -> Any:
    """The index of a pandas column or frame, which is not copied. None if it is only 0, 1, 2, …"""
    if not hasattr(given, "iloc") or not len(given):
        return None
    index = given.index
    if index.dtype.kind not in "iu" or index.hasnans or index[0] != 0:
        return index
    counts_up = index[-1] == len(index) - 1 and index.is_monotonic_increasing and index.is_unique
    return None if counts_up else index


def with_index(observed: Observed, index: Any) -> Observed:
    """Attach a name for each time, such as its year."""
    if index is None:
        return observed
    if not hasattr(index, "is_unique") or hasattr(index, "iloc"):  # a pandas Index stays one
        index = read_only(np.array(index))
    if index.shape != (len(observed),):
        raise InputError(
            f"index must be a list with an entry for each of the {len(observed):,} observations; "
            f"it has the shape {index.shape}."
        )
    return replace(observed, index=index)


def _with_symbols(observed: Observed, symbols: tuple[Label, ...]) -> Observed:
    """A checked sequence, read again if it was checked against other symbols or is empty."""
    if len(observed.features) > 1:
        raise InputError(
            f"The observations have {len(observed.features)} features, but the model emits single "
            "values. Choose one column."
        )
    if observed.features:
        observed = observed.column(0)
    has_same_symbols = observed.symbols is symbols or observed.symbols == symbols
    if has_same_symbols and len(observed):
        return observed
    return replace(observed, symbols=symbols, values=observe(symbols, observed.labels).values)


def _check_are_counts(values: Array) -> None:
    is_wrong = (np.floor(values) < values) | (values < 0)  # NaN is neither
    if is_wrong.any():
        n = int(is_wrong.argmax())
        raise InputError(
            f"{values[n]:g} at position {Times.named(n)} is not a count: 0, 1, 2, … "
            "For measurements, use a Gaussian emission."
        )


def path_indices(states: tuple[Label, ...], path: Iterable[Label], length: int) -> Array:
    """The index of each state on a path that goes with so many observations."""
    x = state_indices(states, plain(path))
    if len(x) != length:
        raise InputError(f"The path has {len(x)} states, for {length} observations.")
    return x


def with_known(observed: Observed, states: tuple[Label, ...], known: Any) -> Observed:
    """Attach states known in advance: as {n: state}, or a path with None or ? where unknown."""
    if known is None:
        if observed.known is None or observed.states == states:
            return observed
        # Its known states are numbered for another model, so they are read again by their labels.
        old_labels = np.array([*(observed.states or states), None], object)
        known = old_labels[observed.known]  # −1 picks the None at the end
    N = len(observed.values)
    if isinstance(known, Mapping):
        x = _known_by_position(states, known, N)
    else:
        x = _known_on_path(states, known)
    if len(x) != N:
        raise InputError(f"known has {len(x)} entries, for {N} observations.")
    return replace(observed, known=read_only(x), states=states)


def _known_on_path(states: tuple[Label, ...], path: Any) -> Array:
    """The index of each state of a path, or −1 where it is not known."""
    try:
        return known_indices(states, plain(path))
    except InputError as error:
        raise InputError(f"known: {error}") from None


def _known_by_position(states: tuple[Label, ...], known: Mapping[Any, Any], N: int) -> Array:
    """As `_known_on_path`, from {n: state}, for N observations. n = −1 is the last of them."""
    for n in known:
        if not isinstance(n, int | np.integer) or not -N <= n < N:
            raise InputError(f"known has position {n!r}, but they run from 0 to {N - 1}.")
    by_position = {n % N: state for n, state in known.items()}
    x = np.full(N, -1, np.int32)
    try:
        x[list(by_position)] = known_indices(states, list(by_position.values()))
    except InputError:
        # Reading the whole path is slower, but then an error names the right position.
        return _known_on_path(states, [by_position.get(n) for n in range(N)])
    return x


def is_number(item: object) -> bool:
    """Whether it is meant as a number. "1,200" is, though it is unclear which number."""
    try:
        _number(item, 0)
    except InputError as error:
        return UNCLEAR_COMMA in str(error)
    return True


def plain(given: Any) -> Any:
    """A pandas column or a masked array as an ordinary array, with None or NaN for what is missing.

    Anything else is returned as it is.
    """
    if type(given) is np.ndarray:
        return given
    if hasattr(given, "iloc"):
        if given.ndim == 2 and given.shape[1] != 1:
            raise InputError(
                f"The table has {given.shape[1]} columns, but single values are needed here. "
                f"Choose one, as in table[{next(iter(given), '')!r}]."
            )
        return _with_gaps(given.to_numpy(), given.isna().to_numpy())
    if hasattr(given, "mask") and isinstance(given, np.ndarray):
        return _with_gaps(np.ma.getdata(given), np.ma.getmaskarray(given))
    return given


def _with_gaps(values: Array, is_absent: Array) -> Array:
    """The values, with NaN or None where they are absent."""
    are_times = values.dtype.kind in "mM"  # these stay as they are, to be refused by their type
    if are_times or not is_absent.any():
        return values
    if values.dtype.kind in "iuf":
        return np.where(is_absent, np.nan, values)
    return np.where(is_absent, None, values)  # type: ignore[call-overload,no-any-return]


def _numbers(given: Any) -> Array:
    """A text, list or array of numbers as a flat array of floats, with NaN for a missing one."""
    if isinstance(given, str):
        given = _split_numbers(given)
    if not isinstance(given, Iterable) or isinstance(given, Set | Mapping | bytes):
        raise InputError(f"Expected a list of numbers, not {reprlib.repr(given)}.")
    items = given if isinstance(given, np.ndarray | list | tuple) else list(given)
    if isinstance(items, np.ndarray) and items.dtype.kind in "mMc":  # times, dates or complex
        raise InputError(f"The observations are {items.dtype}, and not plain numbers.")
    try:
        values = np.array(items, float)
    except (TypeError, ValueError, OverflowError):
        values = np.array([_number(item, n) for n, item in enumerate(items)], float)
    if values.shape[1:] not in ((), (1,)) or not values.ndim:
        raise InputError(
            f"The observations have the shape {values.shape}, but each must be one number."
        )
    values = values.reshape(-1)
    if not values.size:
        raise InputError("The sequence of numbers is empty.")
    were_integers = isinstance(items, np.ndarray) and items.dtype.kind in "iu"
    if not were_integers:
        _check_sizes(values)
    return read_only(values)


def _check_sizes(values: Array) -> None:
    if max(np.fmax.reduce(values), -np.fmin.reduce(values)) > MAX_VALUE:
        n = int((np.abs(values) > MAX_VALUE).argmax())
        raise InputError(
            f"Position {Times.named(n)} holds {values[n]:g}; the limit is ±{MAX_VALUE:g}. "
            "Write NaN for a missing value."
        )


def _split_numbers(text: str) -> list[str]:
    """The numbers in a text. A comma with no space after it may be a decimal comma."""
    if not text.strip():
        return []
    items = re.split(r"\s*;\s*|,?\s+", text.strip().rstrip(",;"))
    if len(items) == 1 and items[0].count(",") == 1 and "." not in text:
        raise InputError(f"{items[0]!r} could be one number or two: use a point, or a space.")
    # In "1,2,3" the commas separate the numbers, and in "1,5 2,5" they are decimal commas.
    commas_separate = len(items) == 1 or any(item.count(",") > 1 for item in items)
    return ",".join(items).split(",") if commas_separate else items


def _number(item: Any, n: int) -> float:
    """The item at position n as a float, or NaN if it is missing."""
    if is_missing(item) or (isinstance(item, str) and item.strip().lower() in MISSING_WORDS):
        return math.nan
    try:
        return float(exact(item, arithmetic=False))
    except (InputError, TypeError, OverflowError) as error:
        raise InputError(f"At position {Times.named(n)}, {error}.") from None
