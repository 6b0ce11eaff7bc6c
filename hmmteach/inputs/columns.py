"""A table's column as numbers, words or symbols. It comes as a text, with a cell on each line."""

import difflib
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import MISSING, Label, alphabet_of
from hmmteach.inputs.dates import dates_in_text
from hmmteach.inputs.delimited import tidy, without_decimal_zero
from hmmteach.inputs.headers import SAMPLE, YEAR, Kind, kind_of
from hmmteach.inputs.numbers import Array, exact, read_only
from hmmteach.inputs.observations import MAX_VALUE, MISSING_WORDS, Observed, observe

T = TypeVar("T")

_CURRENCY = re.compile(r" ?[$£¥\u20a0-\u20bf] ?")  # that range has €, ₹, ₽ and others
_UNIT = re.compile(r"(?<=\d)( ?°[CF]?| [^\W\d][\w/]{0,5})$")  # as in 21.5 °C or 3 mm
_NUMBER = re.compile(
    r"[-−+]?(?=[.,]?\d)(\d{1,3}([ ,.'’]\d{3})+|\d*)([.,]\d*)?"
    r"([eE][-+]?\d+| ?[×x*·] ?10\S+|/\d+)? ?%?"
)
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SPACED_THOUSANDS = re.compile(r"[-−+]?\d{1,3}([ '’]\d{3})+(\.\d*)?")
_MISSING_IN_A_LIST = re.compile(r",(?![-\d])(?:NA|NaN|nan|\?)?(?=[,\]])")
_OTHER_MARK = {".": ",", ",": "."}


class CellError(Exception):
    """A cell that cannot be read: (the words to follow its line's number, its position)."""


def is_number(cell: str) -> bool:
    """Whether the cell is one number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_CURRENCY.sub("", tidy(cell))))


def is_date(cell: str) -> bool:
    """Whether the cell begins as a date or a time of day does."""
    return bool(re.match(r"\d+[-/.]\w+[-/.]\d|\d{4}[-/Q]\d|\d+:\d\d", cell))


def are_years(cells: Iterable[str]) -> bool:
    """Whether every cell is a year from 1500 to 2099."""
    return all(re.fullmatch(YEAR, cell) for cell in cells)


def mostly(fits: Callable[[str], bool], cells: Iterable[str]) -> bool:
    """Whether at least half of the different cells fit, apart from the missing ones."""
    different = set(filter(as_word, cells))
    return 2 * sum(map(fits, different)) >= len(different)


def are_symbols(cell: str, symbols: tuple[Label, ...]) -> bool:
    """Whether the cell is one of the symbols, or several."""
    try:
        observe(symbols, without_decimal_zero(cell))
    except InputError:
        return False
    return True


def kind_among(symbols: tuple[Label, ...], is_wrapped: bool, cell: str) -> Kind:
    """What a cell looks like. A symbol with a typing mistake must not be taken for a heading."""
    if not symbols or kind_of(cell) == "value" or not cell:
        return kind_of(cell)
    names = [str(symbol).lower() for symbol in symbols]
    text = cell[:200].lower()
    if alphabet_of(symbols).is_of_letters and len(text) > 1:
        # "DNA" and "data" can be read as bases, since D and N are letters for uncertain ones.
        mostly_fits = sum(letter in names for letter in text) > len(text.replace(" ", "")) / 2
        fits = is_wrapped and text not in ("dna", "rna")
        fits = fits and (mostly_fits or are_symbols(cell, symbols))
    else:
        words = re.findall(r"[^\s,;]+", text)
        near = (difflib.get_close_matches(word, names, cutoff=0.75) for word in words)
        fits = are_symbols(cell, symbols) or sum(map(bool, near)) > len(words) / 2
    return "value" if fits else kind_of(cell)


def first_cells(column: str) -> list[str]:
    """The first cells that are not missing."""
    cells = (match[0].strip() for match in re.finditer(".+", column))
    return list(islice(filter(as_word, cells), SAMPLE))


def with_missing(column: str, marks: Iterable[object]) -> str:
    """The column with a ? for each cell that is one of these marks. −999.0 is the mark −999."""
    for mark in marks:
        column = re.sub(rf"(?m)^ *{re.escape(str(mark))}([.,]0+)? *$", MISSING, column)
    return column


def without_unit(column: str) -> str:
    """The column without a unit, if the same one follows a number in each of the first cells."""
    cells = first_cells(column)
    unit = _UNIT.search(cells[0]) if cells else None
    if unit and all(is_number(c.removesuffix(unit[0])) and c.endswith(unit[0]) for c in cells):
        return re.sub(rf"(?m){re.escape(unit[0])} *$", "", column)
    return column


def holds_numbers(column: str) -> bool:
    """Whether the column is meant as numbers. A line such as "3 4 5" is a mistake, not a word."""

    def is_meant(cell: str) -> bool:
        has_only_figures = not _CURRENCY.sub("", cell).strip("0123456789 \t.,;|-()")
        return is_number(cell) or (has_only_figures and not is_date(cell))

    return mostly(is_meant, first_cells(without_unit(column)))


def steps(cells: Sequence[str]) -> set[float]:
    """By how much the numbers change from row to row. It is empty unless all are plain numbers."""
    rows = [n for n, cell in enumerate(cells) if as_word(cell)]
    numbers = [cells[n].replace(",", ".") for n in rows]
    if not all(map(_PLAIN_NUMBER.fullmatch, numbers)):
        return set()
    changes = np.diff(np.array(numbers, float).clip(-MAX_VALUE, MAX_VALUE))
    return set((changes / np.diff(rows)).tolist())


def decimal_marks(column: str, count: int, usual: str) -> list[str]:
    """The marks that can be the decimal mark in every cell. The other must mark thousands.

    The cells are those of `count` columns, row after row.
    """
    present = [mark for mark in ".," if mark in column]
    if len(present) != 1:
        return [mark for mark in present if _marks_thousands(_OTHER_MARK[mark], column)] or ["."]
    [mark] = present
    if not _marks_thousands(mark, column):
        return [mark]
    if re.search(rf"[{mark}]\d{{3}}[{mark}]", column):
        return [_OTHER_MARK[mark]]
    # Three decimals throughout are common. But 1.120 beside 963 may well be 1120.
    cells = column.split("\n")
    marked = [cells[k::count] for k in range(count) if mark in "".join(cells[k::count])]
    is_uniform = all(mark in cell or not as_word(cell.strip()) for cell in chain(*marked))
    return [mark] if mark == usual and is_uniform else [".", ","]


def _marks_thousands(mark: str, column: str) -> bool:
    """Whether the mark always has one to three digits before it, and three after it."""
    m, other = re.escape(mark), re.escape(_OTHER_MARK[mark])
    misplaced = (
        rf"{m}((?!\d{{3}}(?![\deE]))|(?<=\d{{4}}.)|(?<!\d.)|(?<=0.)(?<!\d..)|(?<={other}\d{{3}}.))"
    )
    return not re.search(misplaced, column)


def as_numbers(column: str, decimal: str) -> Array:
    """The column as floats, with NaN for a missing one."""
    import msgspec

    text = column
    if _OTHER_MARK[decimal] in text and _marks_thousands(_OTHER_MARK[decimal], text):
        text = text.replace(_OTHER_MARK[decimal], "")
    if _OTHER_MARK[decimal] not in text:
        # Plain numbers are also JSON, which msgspec reads exactly and several times as fast.
        listed = text.replace(decimal, ".").replace("\n", ",")
        with suppress(msgspec.DecodeError):
            return np.fromiter(msgspec.json.decode(f"[{listed}]", type=list[float]), float)
        if '"' not in listed:  # without `strict`, msgspec reads the text "nan" as a float
            listed = _MISSING_IN_A_LIST.sub(',"nan"', f",{listed}]")[1:]
            with suppress(msgspec.DecodeError):
                numbers = msgspec.json.decode(f"[{listed}", type=list[float], strict=False)
                return np.fromiter(numbers, float)
    return np.fromiter(each_cell(text, lambda cell: _as_number(cell, decimal)), float)


def _as_number(cell: str, decimal: str) -> float:
    if cell.lower() in MISSING_WORDS:
        return math.nan
    if not is_number(cell):
        raise InputError(f"{cell[:40]!r} is not a number.{_about_gaps(cell)}")
    if _OTHER_MARK[decimal] in cell:
        raise InputError(f"{cell[:40]!r} is not a number with the decimal mark {decimal!r}.")
    text = _CURRENCY.sub("", cell).replace(decimal, ".")
    if _SPACED_THOUSANDS.fullmatch(text):
        text = re.sub("[ '’]", "", text)
    return float(text if _PLAIN_NUMBER.fullmatch(text) else exact(text, arithmetic=False))


def _about_gaps(cell: str) -> str:
    if any(map(str.isdigit, cell)) and not cell.startswith("#"):
        return " Write it as in 1234.5 or -45.1."
    return f' If it marks a missing value, add missing="{cell[:40]}".'


def as_word(cell: str) -> str | None:
    """The cell, or None if it stands for a missing value."""
    return None if cell.lower() in MISSING_WORDS else cell


def as_words(column: str) -> Observed:
    """The column as a sequence whose symbols are its own words."""
    words: dict[str, int] = {}  # numbered as they are met

    def number(cell: str) -> int:
        return words.setdefault(cell, len(words)) if as_word(cell) else -1

    numbers = np.fromiter(each_cell(column, number), np.intp)
    symbols = tuple(sorted(words))
    codes = np.append(np.argsort([words[word] for word in symbols]), len(symbols))  # −1 is the last
    return Observed(symbols, read_only(codes.astype(np.uint32)[numbers]))


def as_index(column: str) -> Array:
    """Plain numbers as numbers, and dates as dates. Any other text stays text."""
    cells = list(map(str.strip, column.split("\n")))
    dates = dates_in_text(cells)
    if dates is not None:
        return read_only(dates)
    if not all(map(_PLAIN_NUMBER.fullmatch, cells)):
        return read_only(np.array(cells, object))
    are_whole = not re.search(r"[.eE]|\d{19}", column)
    return read_only(np.array(cells, np.int64 if are_whole else float))


def as_symbols(column: str, symbols: tuple[Label, ...], may_wrap: bool) -> Observed:
    """The column as a sequence of these symbols. If it `may_wrap`, a cell can hold several."""
    names = {str(symbol).lower() for symbol in symbols}
    gap = may_wrap and not names & {",", ";"} and re.search("[,;] ?[,;]", column)
    if gap:
        reason = " has an empty cell. For a missing observation, write ?."
        raise CellError(reason, column.count("\n", 0, gap.start()))

    def codes(cell: str) -> bytes:
        if cell.lower() not in names:  # pandas writes 6 as 6.0 if a value is missing
            cell = without_decimal_zero(as_word(cell) or MISSING)
        return observe(symbols, cell if may_wrap else [cell]).values.tobytes()

    code_type = observe(symbols, symbols[:1]).values.dtype
    return Observed(symbols, np.frombuffer(b"".join(each_cell(column, codes)), code_type))


def each_cell(column: str, read: Callable[[str], T]) -> Iterator[T]:
    """What `read` makes of each cell. It is called only once for cells that are the same."""
    lines = f"{column}\n".encode()

    @cache
    def read_once(line: bytes) -> T:
        try:
            return read(tidy(line.decode()))
        except InputError as cause:
            raise CellError(f": {cause}", list(io.BytesIO(lines)).index(line)) from None

    return map(read_once, io.BytesIO(lines))  # which is quicker than a list of all the cells
