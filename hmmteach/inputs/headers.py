"""Finding the header of a table: of observations, of students, or pasted into the editor.

A header is a row that does not belong to the columns below it, as "year" does not belong among
numbers. What stands above it is a title.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from statistics import mode
from typing import Literal, TypeAlias

from hmmteach.inputs.observations import MISSING_WORDS

HEADER_WITHIN = 30  # the header is looked for in this many rows, since a title may come first
NO_HEADER = 0  # in place of a row's number
_COMPARED = 20  # a row is compared with so many others
SAMPLE = HEADER_WITHIN + _COMPARED  # the rows that show what a table is like
SHEET_ERROR = r"#[A-Z/0]+[!?]|#N/A"  # as in #REF!
_NO_VALUES = (*MISSING_WORDS, "inf", "none", "missing")
_LIKE_A_NUMBER = re.compile(r"\W*\d(?!.*[^\W\d_]{3})")  # a digit first, and no word after it

NumberedRows: TypeAlias = dict[int, list[str]]  # by row number, without the empty ones
Kind: TypeAlias = Literal["blank", "number", "symbol", "word"]
KindOf: TypeAlias = Callable[[str], Kind]
# What a row above the data may be, from the least to the most like a header.
_DATA, _DOUBTFUL, _HEADINGS, _ONLY_HEADINGS = range(4)


def squashed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def kind_of(cell: str) -> Kind:
    """What a cell looks like. A date, a price and a slip such as "4x" all look like numbers."""
    if cell.strip("-–—. ").lower() in _NO_VALUES or re.match(SHEET_ERROR, cell):
        return "blank"
    return "number" if _LIKE_A_NUMBER.match(cell) else "word"


def width_of(rows: Collection[list[str]], kind: KindOf = kind_of) -> int:
    """The usual number of cells in a row. Rows of words, which may be titles, count less."""
    with_values = [row for row in rows if {"number", "symbol"} & set(map(kind, row))]
    return mode(map(len, reversed([*rows, *with_values])))


def is_title(row: list[str], width: int, kind: KindOf) -> bool:
    """Whether a row is mostly words, and does not have the table's width."""
    words = [cell for cell in row if kind(cell) == "word"]
    return len(row) != width and len(words) > len(row) / 2


def stands_out(row: list[str], others: Iterable[list[str]], kind: KindOf = kind_of) -> list[bool]:
    """For each cell, whether it is text in a column where the other rows have values."""
    compared = list(islice(others, _COMPARED))
    found = []
    for k, cell in enumerate(row):
        kinds = [kind(other[k]) for other in compared if k < len(other)]
        usual = mode([each for each in reversed(kinds) if each != "blank"] or ["word"])
        found.append(usual != "word" and kind(cell) not in (usual, "blank", "number"))
    return found


def possible_headers(
    rows: NumberedRows,
    known: Collection[str] = (),
    kind: KindOf = kind_of,
    sentences: Collection[int] = (),
) -> list[int]:
    """The number of each row that may be the header, the likeliest first; or NO_HEADER.

    `known` holds the headings that are expected, as `squashed` writes them. The rows that are
    `sentences` are likelier to be titles.
    """
    named = {
        number: len([cell for cell in row if squashed(cell) in known])
        for number, row in islice(rows.items(), HEADER_WITHIN)
    }
    listed = list(islice(rows.values(), SAMPLE))
    if not listed:
        return [NO_HEADER]
    if max(named.values()) > 1:
        return [max(named, key=lambda number: (named[number], _count_filled(rows[number])))]

    width = width_of(listed, kind)
    roles = {}
    for position, number in enumerate(named):
        role = _role(rows[number], listed[position + 1 :], kind)
        if role == _DATA and is_title(rows[number], width, kind):  # such as "Rolls of 3 May"
            role = _DOUBTFUL
        if role != _DATA or named[number]:
            roles[number] = role
        if role == _DATA:
            break
    if not roles:
        return [NO_HEADER]

    def score(number: int) -> tuple[bool, int, int, int, bool]:
        row = rows[number]
        fits = len(row) in (width, width - 1)  # R writes no heading above the names of the rows
        is_set_apart = roles[number] == _HEADINGS and (
            number in sentences or number + 1 not in rows
        )
        return fits, named[number], _count_filled(row[1:]), roles[number], not is_set_apart

    best = max(map(score, roles))
    equals = [number for number in roles if score(number) == best]
    if roles[equals[0]] == _ONLY_HEADINGS:  # the others are titles, but "about 12" may be data
        lone = [number for number in equals if listed.count(rows[number]) == 1]
        return [n for n in lone if not re.search(r"\b\d", rows[n][-1])][-1:] or equals[:1]
    if roles[equals[0]] == _HEADINGS or len(rows) == 1:  # the next is data, if its label fits
        for number in equals[1:2]:
            if stands_out(rows[number], (rows[n] for n in rows if n > number), kind)[0]:
                return equals[:2]
        return equals[:1]
    return [*equals[:2], NO_HEADER]


def _role(row: list[str], below: Sequence[list[str]], kind: KindOf) -> int:
    """What a row may be, to judge by the rows below it."""
    is_odd = stands_out(row, below, kind)
    is_value = [
        bool(cell.strip()) and kind(cell) != "word" and not odd
        for cell, odd in zip(row, is_odd, strict=True)
    ]
    others = (other for other in below if other != row or len(row) == 1)
    comes_again = any(x and x == y for other in others for x, y in zip(row, other, strict=False))

    # pandas heads the columns that have no name with 0, 1, 2, …
    positions = [str(k) for k in range(len(row))]
    if row == positions and below and (len(row) > 1 or not comes_again):
        return _DOUBTFUL
    if row[1:] == positions[:-1] and len(row) > 1 and not is_value[0]:
        is_corner = is_odd[0] or (not row[0] and any(other[0] for other in below))
        return _HEADINGS if is_corner else _DOUBTFUL

    if not any(is_odd):
        return _DATA if any(is_value) or comes_again else _DOUBTFUL
    if any(is_value):
        return _DATA if is_value[0] else _DOUBTFUL
    return _ONLY_HEADINGS if all(is_odd) else _HEADINGS


def _count_filled(row: Iterable[str]) -> int:
    return len([cell for cell in row if cell])


def split_header(rows: NumberedRows, known: Collection[str]) -> tuple[list[str], NumberedRows]:
    """The header of a table that must have one, and the rows below it."""
    header = possible_headers(rows, known)[0] or min(rows, default=NO_HEADER)
    return rows.get(header, []), {number: row for number, row in rows.items() if number > header}
