"""What stands between the cells of a data file. A comma or a space may also be within a value."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial

from hmmteach.inputs import columns
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.delimited import numbered, parsed_rows
from hmmteach.inputs.grid import UNIT_SEPARATOR
from hmmteach.inputs.headers import (
    KindOf,
    NumberedRows,
    is_a_title,
    is_text,
    possible_headers,
    squashed,
    width_of,
)

# The first is the least likely to be a part of a cell.
SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " ", "none": UNIT_SEPARATOR}


@dataclass(frozen=True)
class Start:
    """The first lines of a file, split at one separator."""

    separator: str  # its name in SEPARATORS
    rows: NumberedRows
    kind: KindOf
    width: int
    headers: list[int]  # the lines that may be the header, the likeliest first

    @property
    def headings(self) -> list[str]:
        """The cells of the likeliest header."""
        return self.rows.get(self.headers[0], [])

    def below(self, line: int) -> list[list[str]]:
        """The rows after this line."""
        return [row for number, row in self.rows.items() if number > line]

    @property
    def body(self) -> list[list[str]]:
        """The rows below the likeliest header, without titles and remarks."""
        rows = self.below(self.headers[0])
        return [row for row in rows if not is_text(row, self.width, self.kind)]


def split_start(
    text: str, separator: str, symbols: tuple[Label, ...], wanted: Collection[str]
) -> Start:
    """Split the first lines of a file. `wanted` holds the headings that were asked for."""
    parsed = parsed_rows(text, SEPARATORS[separator])
    rows = numbered([cell.strip() for cell in row] for row in parsed)
    last_rows = list(rows.values())[1:][-3:]
    is_wrapped = len(rows) < 3 or any(len(row[0]) > 1 for row in last_rows)
    kind = cache(partial(columns.kind_among, symbols, is_wrapped))
    width = width_of(rows.values(), kind) if rows else 1
    return Start(separator, rows, kind, width, possible_headers(rows, wanted, kind))


def possible_separators(
    text: str, symbols: tuple[Label, ...], wanted: Collection[str]
) -> list[str]:
    """The first separator that makes a table, or a later one that leaves it within the values."""
    in_symbols = "".join(map(str, symbols))
    used = [name for name, mark in SEPARATORS.items() if mark in text and mark not in in_symbols]
    starts = (split_start(text, name, symbols, wanted) for name in [*used, "none"])
    tables = (start for start in starts if start.width > 1 or start.separator == "none")
    split = next(tables)
    if split.separator in (",", "space") or symbols:
        for joined in tables:
            if _joins_into_values(split, joined, symbols):
                return [start.separator for start in _likely(split, joined, symbols, wanted)]
    return [split.separator]


def _joins_into_values(split: Start, joined: Start, symbols: tuple[Label, ...]) -> bool:
    """Whether cells such as "1,5", "1 120" or "light rain" could each be one value."""
    mark = SEPARATORS[split.separator]
    cells = [cell for row in joined.body for cell in row if mark in cell]
    if symbols:
        return bool(cells) and all(columns.are_symbols(cell, symbols) for cell in cells)
    if not any("value" in map(split.kind, row) for row in split.body):
        return mark == " "
    return bool(cells) and all(map(columns.is_number, cells))


def _likely(
    split: Start, joined: Start, symbols: tuple[Label, ...], wanted: Collection[str]
) -> list[Start]:
    """Is 1900,12 two cells, or one value? The headings may say, or else the first column."""
    headed = [start for start in (split, joined) if len(start.headings) == start.width]
    for start in headed:
        if any(squashed(heading) in wanted for heading in start.headings):
            return [start]
    for start in headed:
        words = [cell for cell in start.headings if start.kind(cell) == "word"]
        if len(words) > 1 and not is_a_title(start.headers[0], start.rows):
            return [start]

    first_column = [row[0] for row in split.body]
    steps = columns.steps(first_column)
    has_one_heading = len(joined.headings) == 1 and joined.headings[0].isidentifier()
    if steps == {1}:  # it numbers the rows, unless these are 0,5 and 1,5 and 2,5 under a heading
        if columns.are_years(first_column) or (len(first_column) > 2 and not has_one_heading):
            return [split]
    elif symbols:  # they run along the lines
        return [joined]
    may_be_times = bool(steps) and min(steps) > 0
    if has_one_heading and not may_be_times and "value" in map(split.kind, first_column):
        return [joined]
    return [split, joined]
