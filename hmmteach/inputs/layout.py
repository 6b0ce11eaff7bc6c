"""Where the table lies in a data file: its separator, its header, and its first and last rows."""

import re
from collections.abc import Callable, Collection
from functools import cache, partial
from itertools import compress, islice

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import MISSING, Label
from hmmteach.inputs.columns import are_symbols, is_number, kind_among, steps
from hmmteach.inputs.delimited import numbered, parsed_rows, tidy
from hmmteach.inputs.grid import COMMENT_MARK, UNIT_SEPARATOR, Grid, with_gaps_filled
from hmmteach.inputs.headers import (
    SAMPLE,
    NumberedRows,
    is_title,
    possible_headers,
    stands_out,
    width_of,
)
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.readings import Choices

# The first is the least likely to be a part of a cell.
SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " ", "none": UNIT_SEPARATOR}
TOTAL_OR_DATA = "The last row could be a total, or data."
_TOTALS = re.compile(r"(?i)\W*((grand )?totals?|sum|summe|gesamt|somme|mean|average|avg)\b")
_PHRASE = re.compile(r"[^\W\d]:|\w+ \w+ \w+ \w")  # as in "Source: …"
_YEARS = re.compile(r"1[5-9]\d\d|20\d\d")


class Start:
    """The first lines of a file, split at one separator."""

    def __init__(
        self, lines: list[str], mark: str, symbols: tuple[Label, ...], wanted: Collection[str]
    ) -> None:
        rows = parsed_rows("\n".join(lines), mark)
        self.rows: NumberedRows = numbered([cell.strip() for cell in row] for row in rows)
        is_wrapped = any(len(row[0]) > 1 for row in list(self.rows.values())[1:][-3:])
        self.kind = cache(partial(kind_among, symbols, is_wrapped or len(self.rows) < 3))
        self.width = width_of(self.rows.values(), self.kind) if self.rows else 1
        sentences = [number for number, line in enumerate(lines, start=1) if ", " in line]
        self.headers = possible_headers(self.rows, wanted, self.kind, sentences)
        self.headings = self.rows.get(self.headers[0], [])
        are_numbers = set(map(self.kind, self.headings)) == {"number"}  # 0,1 may be one number
        self.has_headings = len(self.headings) > 1 and not are_numbers
        self.body = [row for number, row in self.rows.items() if number > self.headers[0]]
        self.is_title = partial(is_title, width=self.width, kind=self.kind)


def possible_separators(
    text: str, split: Callable[[str], Start], symbols: tuple[Label, ...], is_column_given: bool
) -> list[str]:
    """The first separator that makes a table; and a later one, if the first can be in a value.

    `text` is the start of the file, and `split` divides it at a separator.
    """
    in_symbols = "".join(map(str, symbols))
    names = [name for name, mark in SEPARATORS.items() if mark in text and mark not in in_symbols]
    starts = ((name, split(SEPARATORS[name])) for name in [*names, "none"])
    tables = ((name, start) for name, start in starts if start.width > 1 or name == "none")
    name, table = next(tables)
    has_headings = table.has_headings
    can_be_in_a_value = name in (",", "space") or (symbols and name != "none")
    if not can_be_in_a_value or (has_headings and name != "space" and ", " not in text):
        return [name]

    for other_name, other in tables:
        joined = [cell for row in other.body for cell in row if SEPARATORS[name] in cell]
        is_value = partial(are_symbols, symbols=symbols) if symbols else is_number
        values = [cell for cell in joined if other.kind(cell) != "word"]
        if values and all(map(is_value, values)):
            better = None if is_column_given else _better(table, other, bool(symbols))
            if better is None:
                return [name, other_name]
            return [name] if better is table else [other_name]
    has_values = any(table.kind(cell) in ("number", "symbol") for r in table.body for cell in r)
    if name != "space" or (has_headings and has_values):
        return [name]
    # The spaces may also be within phrases, such as "light rain".
    whole = split(SEPARATORS["none"])
    return [name] if any(whole.kind(row[0]) == "number" for row in whole.body) else [name, "none"]


def _better(table: Start, joined: Start, has_symbols: bool) -> Start | None:
    """Is 1900,12 two cells of a table, or are they joined as one value? None if it is unclear."""
    first_column = [row[0] for row in table.body if not table.is_title(row)]
    rises = steps(first_column)
    has_headings = table.has_headings
    if rises == {1}:  # it numbers the rows, unless these are 0,5 and 1,5 and 2,5 under a heading
        is_long = len(first_column) > 2 and (has_headings or has_symbols or not joined.headings)
        return table if is_long or _YEARS.fullmatch(first_column[0]) else None
    if has_headings and table.width == len(table.headings):
        return None
    is_a_heading = joined.headings and all(len(cell.split()) <= 3 for cell in joined.headings)
    may_be_times = rises and min(rises) > 0
    return joined if has_symbols or (is_a_heading and not may_be_times) else None


class Table:
    """The rows of data in a text, all of one width, and a heading for each column.

    `lines` holds the number of each row's line. `notes` say what was set aside.
    """

    def __init__(
        self, text: str, symbols: tuple[Label, ...], wanted: Collection[str], choices: Choices
    ) -> None:
        self.choices = choices
        self.notes: list[str] = []
        first_lines = _first_lines(text)
        split = cache(partial(Start, first_lines, symbols=symbols, wanted=wanted))
        has_column = bool(choices.get("column"))
        possible = possible_separators("".join(first_lines), split, symbols, has_column)
        doubt = "Where several numbers or words stand on a line, they could be one value."
        self.separator = SEPARATORS[choices.choose("separator", possible, doubt)]
        self.start = split(self.separator)
        if self.separator == " " and "  " in "".join(first_lines):
            text = _aligned(text, self.start)
            self.start = Start(_first_lines(text), " ", symbols, wanted)

        self.width = self.start.width
        doubt = "The first row could be a heading, or data."
        header = choices.choose("header", self.start.headers, doubt)
        self.headings = self._headings(header, first_lines)
        if '"' in text:  # pandas writes "" for a missing value that is alone on its line
            text = re.sub(r'""(?<![^\n]"")(?=\n)', MISSING, text)
        self.grid = Grid(text, self.separator)
        self._find_rows(header)

    def _headings(self, header: int, first_lines: list[str]) -> list[str]:
        """A heading for each column, which is empty where there is none."""
        if header and header not in self.start.rows:
            raise InputError(f"header={header} is not one of the first lines that hold text.")
        row = list(map(tidy, self.start.rows.get(header, [])))
        body = [other for number, other in self.start.rows.items() if number > header]
        if not body:
            raise InputError("the file is empty, or holds only headings.")
        if header:
            self.notes.append(f"The heading is read as: {', '.join(filter(None, row))[:60]}")
        unheaded = [cell for other in body for cell in other[len(row) : self.width]]
        if len(row) == self.width or not header or set(unheaded) == {""}:
            return row + [""] * (self.width - len(row))
        if len(row) == self.width - 1 and self._has_row_names(header, body, first_lines):
            return ["", *row]
        if len(row) == 1 or (self.separator == " " and len(row) > self.width):
            return [""] * self.width  # it is only a title
        raise InputError(
            f"line {header} has {len(row)} headings, but the rows below it have {self.width} "
            "cells. Give each column a heading. If the line is a title, add header=0."
        )

    def _has_row_names(self, header: int, body: list[list[str]], first_lines: list[str]) -> bool:
        """Whether the first column names the rows, as R writes it and as pandas prints it."""
        names = [row[0] for row in body[:3]]
        count_up = names in (["1", "2", "3"][: len(names)], ["0", "1", "2"][: len(names)])
        top, below = first_lines[header - 1 : header + 1]
        are_quoted = top.startswith('"') and below.startswith('"')
        is_indented = self.separator == " " and top.startswith(" ") and not below.startswith(" ")
        # Commas may be decimal commas, and columns that spaces align may hold "light rain".
        count_up = count_up and self.separator != "," and "  " not in top
        return are_quoted or is_indented or count_up

    def _find_rows(self, header: int) -> None:
        """Set `lines`, and `empty_lines` for the empty ones among them."""
        is_empty = self.grid.empty_lines()
        first = self._first_line(header, is_empty)
        lines = np.flatnonzero(~is_empty[first:]) + first
        if self.width > 1 and "word" in map(self.start.kind, self.headings):
            lines = self.grid.without_copies(lines, header)  # files were joined end to end
        last = self._last_line(lines[-30:].tolist()) if len(lines) else 0
        self.lines = lines[: np.searchsorted(lines, last, "right")]
        if not len(self.lines):
            raise InputError("the file is empty, or holds only headings.")
        for line in lines[len(self.lines) :][:10]:
            self.notes.append(f"A last row is left out: {' '.join(self.grid.row(line))[:60]}")

        is_uneven = self.grid.widths[self.lines] != self.width
        if is_uneven.any():
            line = self.lines[is_uneven.argmax()]
            raise InputError(
                f"the rows have {self.width} cells, but line {line} has {self.grid.widths[line]}. "
                "Give every row a cell for each column, and put quotes around a cell that holds "
                "the separator."
            )
        empty = np.flatnonzero(is_empty[first:last]) + first
        is_comment = self.grid.first_bytes[empty] == ord(COMMENT_MARK)
        self.empty_lines = empty[(self.grid.widths[empty] == self.width) & ~is_comment]

    def _first_line(self, header: int, is_empty: Array) -> int:
        """The first line below the titles, the header, and any row of units."""
        below = {number: row for number, row in self.start.rows.items() if number > header}
        top = header
        for number, row in below.items():
            is_odd = stands_out(row, islice(below.values(), 1, None), self.start.kind)
            is_units = self.width > 1 and sum(is_odd) == len(list(filter(None, row)))
            if not (is_units if header else self.start.is_title(row)):
                break
            self.notes.append(f"A first row is left out: {' '.join(row)[:60]}")
            top = number
        return top + 1 + (0 if header else int(is_empty[top + 1 :].argmin()))

    def _last_line(self, lines: list[int]) -> int:
        """The last of these lines that is not a total or a remark. Their labels tell them apart."""
        rows = [self.grid.row(line) for line in lines]
        possible = [lines[-1]]
        while len(rows) > 1 and self.width > 1:
            *rows, row = rows
            k = min(_margin(other) for other in [*rows, row])
            label, labels = row[k], [other[k] for other in rows]
            odd_cells = list(compress(row, stands_out(row, rows, self.start.kind)))
            if _PHRASE.search(label) and not any(map(_PHRASE.search, labels)):
                odd_cells.append(label)
            is_odd = bool(odd_cells)
            is_a_remark = label in odd_cells and (not any(row[k + 1 :]) or self.start.is_title(row))
            names = [label] if len(set(labels)) == len(labels) else []
            is_a_total = any(map(_TOTALS.match, odd_cells + names))
            if (is_a_remark or is_a_total) and len(possible) == 1:
                possible = [lines[len(rows) - 1]]
            elif is_a_total or is_odd or (not label and all(labels)):
                possible = [possible[0], lines[len(rows) - 1]]
            else:
                break
        return self.choices.choose("last_line", possible, TOTAL_OR_DATA)


def _margin(row: list[str]) -> int:
    """The number of empty cells with which a row begins."""
    return next((k for k, cell in enumerate(row) if cell), 0)


def _first_lines(text: str) -> list[str]:
    """Enough lines to show the layout, however many empty ones come first."""
    start = re.match(rf"(?:\s*+.+\n){{0,{SAMPLE}}}", text)
    return start[0].split("\n") if start else []


def _aligned(text: str, start: Start) -> str:
    """The text with a ? in each gap, if spaces have aligned its columns."""
    lines = text.split("\n")
    top = start.headers[0]
    filled = with_gaps_filled(lines[top:])
    if top and max(len(line.split()) for line in filled) != len(start.headings):
        return text
    return "\n".join(lines[:top] + filled)
