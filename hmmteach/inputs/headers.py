"""Finding the header of a table: of observations, of students, or pasted into the editor.

A header is a row with a heading that is expected. Or it is a row that does not belong to the
columns below it, as "year" does not belong among numbers. What stands above it is a title.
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
YEAR = r"1[5-9]\d\d|20\d\d"
_NO_VALUES = (*MISSING_WORDS, "inf", "none", "missing")
_LIKE_A_NUMBER = re.compile(r"\W*\d(?!.*[^\W\d_]{3})")  # a digit first, and no word after it

NumberedRows: TypeAlias = dict[int, list[str]]  # by row number, without the empty ones
Kind: TypeAlias = Literal["blank", "value", "word"]
KindOf: TypeAlias = Callable[[str], Kind]


def squashed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def kind_of(cell: str) -> Kind:
    """What a cell looks like. A number, a date, a price and a slip such as "4x" are all values."""
    if cell.strip("-–—. ").lower() in _NO_VALUES or re.match(SHEET_ERROR, cell):
        return "blank"
    return "value" if _LIKE_A_NUMBER.match(cell) else "word"


def filled(row: Iterable[str]) -> list[str]:
    """The cells that are not empty."""
    return [cell for cell in row if cell]


def width_of(rows: Collection[list[str]], kind: KindOf) -> int:
    """The usual number of cells in a row. Rows with values count twice, as they are no titles."""
    with_values = [row for row in rows if "value" in map(kind, row)]
    return mode(len(row) for row in reversed([*rows, *with_values]))


def words_among_values(row: list[str], others: Iterable[list[str]], kind: KindOf) -> list[str]:
    """The words of this row that stand in columns where the other rows have mostly values."""
    compared = list(islice(others, _COMPARED))
    found = []
    for k, cell in enumerate(row):
        kinds = [kind(other[k]) for other in compared if k < len(other)]
        if kind(cell) == "word" and kinds.count("value") >= max(1, kinds.count("word")):
            found.append(cell)
    return found


def is_only_headings(row: list[str], below: Iterable[list[str]], kind: KindOf) -> bool:
    """Whether every cell of a row of several is a word above values. Then it is surely no data."""
    return len(row) > 1 and words_among_values(row, below, kind) == filled(row)


def is_text(row: list[str], width: int, kind: KindOf) -> bool:
    """Whether a row is mostly words, and does not have the table's width."""
    words = [cell for cell in row if kind(cell) == "word"]
    return len(row) != width and len(words) > len(row) / 2


def possible_headers(
    rows: NumberedRows, known: Collection[str] = (), kind: KindOf = kind_of
) -> list[int]:
    """The number of each row that may be the header, the likeliest first; or NO_HEADER.

    `known` holds the headings that are expected, as `squashed` writes them.
    """
    start = dict(islice(rows.items(), SAMPLE))
    if not start:
        return [NO_HEADER]
    width = width_of(start.values(), kind)
    named = _with_known_headings(start, known, width)
    if named:
        return named

    above = list(start)[: count_above_data(list(start.values()), kind)]
    data = {number: row for number, row in start.items() if number not in above}
    first, *others = data.values()
    if _is_from_pandas(first, others, kind):
        return [min(data)]
    # R and pandas give no heading to the names of the rows, so a header may lack one.
    wide_enough = [n for n in above if len(filled(rows[n])) >= width - 1 and len(rows[n]) <= width]
    if not wide_enough:
        return [*_unlike_the_rest(data, kind), NO_HEADER]

    most = max(len(filled(rows[n])) for n in wide_enough)
    *earlier, last = [n for n in wide_enough if len(filled(rows[n])) == most]
    if most < width:  # it may be only a title
        return [*_unlike_the_rest(data, kind), last]
    if is_only_headings(rows[last], data.values(), kind):
        return [last]
    # The last of them could be data with a mistake in it, as in "Jan,closed".
    rivals = [n for n in earlier if not is_a_title(n, rows)]
    if not rivals and "value" in map(kind, rows[last]):
        rivals = [NO_HEADER]
    return [last, *rivals]


def _with_known_headings(rows: NumberedRows, known: Collection[str], width: int) -> list[int]:
    """The different rows with the most known headings. Of those, a fitting and full one wins."""
    scores: dict[int, tuple[int, bool, int]] = {}
    for number, row in islice(rows.items(), HEADER_WITHIN):
        count = len([cell for cell in row if squashed(cell) in known])
        is_a_copy = any(rows[earlier] == row for earlier in scores)
        if count and not is_a_copy:
            scores[number] = (count, len(row) in (width, width - 1), len(filled(row)))
    return [number for number, score in scores.items() if score == max(scores.values())]


def count_above_data(rows: Sequence[list[str]], kind: KindOf = kind_of) -> int:
    """How many of the first rows do not belong to the columns: the titles and the header."""
    width = width_of(rows, kind)
    count = 0
    for place, row in enumerate(rows[:-1][:HEADER_WITHIN]):
        below = rows[place + 1 :]
        kinds = [kind(cell) for cell in filled(row)]
        if _is_from_pandas(row, below, kind):
            break
        stands_out = bool(words_among_values(row, below, kind)) and kinds[0] != "value"
        if stands_out or is_text(row, width, kind):
            count = place + 1
        elif width == 1 or kinds != ["word"]:  # one word is a title if a header comes after it
            break
    return count


def _is_from_pandas(row: list[str], below: Sequence[list[str]], kind: KindOf) -> bool:
    """Whether it is like ",0" or "year,0,1": pandas numbers the columns that have no names."""
    corner, *rest = row
    if not rest or not below or not _count_from_0(rest):
        return False
    if corner:
        return bool(words_among_values([corner], below, kind))
    return all(other[0] for other in below)


def _count_from_0(cells: list[str]) -> bool:
    return cells == [str(k) for k in range(len(cells))]


def _unlike_the_rest(data: NumberedRows, kind: KindOf) -> list[int]:
    """Those of the first two rows that may be a header, the likelier first."""
    found = []
    rows = list(data.values())
    for place, number in enumerate(islice(data, 2)):
        if not _may_be_headings(rows[place], rows[place + 1 :], kind):
            break
        found.append(number)
    return sorted(found, key=lambda number: is_a_title(number, data))


def _may_be_headings(row: list[str], below: Sequence[list[str]], kind: KindOf) -> bool:
    """Whether a row that suits its columns could still head them. Headings do not come again."""
    if not below:
        return "value" not in map(kind, row)
    if row == ["0"]:  # as pandas heads a single column that has no name
        return True
    for other in below:
        if any(x and x == y for x, y in zip(row, other, strict=False)):
            return False
    kinds = set(map(kind, filled(row)))
    years = [cell for cell in row if re.fullmatch(YEAR, cell)]
    are_years = len(years) > 1 and years == sorted(set(years))
    return kinds == {"word"} or _count_from_0(row) or are_years


def is_a_title(number: int, rows: NumberedRows) -> bool:
    """Whether this row is set apart by an empty one, or has only a phrase or a first cell."""
    first, *rest = filled(rows[number])
    is_alone = not rest and (" " in first or len(rows[number]) > 1)
    return is_alone or number + 1 not in rows


def split_header(rows: NumberedRows, known: Collection[str]) -> tuple[list[str], NumberedRows]:
    """The header of a table that must have one, and the rows below it."""
    header = possible_headers(rows, known)[0] or min(rows, default=NO_HEADER)
    return rows.get(header, []), {number: row for number, row in rows.items() if number > header}
