"""Where the table lies in a data file: its separator, its header, and its first and last rows."""

import re
from collections.abc import Collection

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import MISSING, Label
from hmmteach.inputs.delimited import tidy
from hmmteach.inputs.grid import COMMENT_MARK, Grid, with_gaps_filled
from hmmteach.inputs.headers import SAMPLE, filled, is_only_headings, is_text, words_among_values
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.readings import Choices
from hmmteach.inputs.separators import SEPARATORS, possible_separators, split_start

TOTAL_OR_DATA = "The last row could be a total, or data."
_TOTAL = re.compile(r"(?i)\W*((grand )?totals?|sum|summe|gesamt|somme|mean|average|avg)\b")
_SUBTOTAL = re.compile(r"(?i)(totals?|summe)\b")
_REMARK = re.compile(r"[^\W\d]:|\w+ \w+ \w+ \w")  # "Source: …", or four words
_LAST_ROWS = 30  # among which totals and remarks are looked for
_SUMMARY_ROWS = 6  # such as "Total", "SD", "Min" and "Max"
_ALONE_AND_EMPTY = re.compile(r'""(?<![^\n]"")(?=\n)')  # pandas's missing value in a single column


class Table:
    """The rows of data in a text, all of one width, and a heading for each column.

    `lines` holds the number of each row's line, and `empty_lines` those of the empty rows among
    them. `notes` say what was set aside.
    """

    def __init__(
        self, text: str, symbols: tuple[Label, ...], wanted: Collection[str], choices: Choices
    ) -> None:
        self.choices = choices
        self.notes: list[str] = []
        possible = possible_separators(_start_of(text), symbols, wanted)
        doubt = "Where several numbers or words stand on a line, they could be one value."
        self.separator = choices.choose("separator", possible, doubt)
        self.start = split_start(_start_of(text), self.separator, symbols, wanted)
        if self.separator == "space" and "  " in _start_of(text):  # spaces may align its columns
            text = with_gaps_filled(text, self.start.headers[0], len(self.start.headings))
            self.start = split_start(_start_of(text), self.separator, symbols, wanted)
        self.width, self.kind = self.start.width, self.start.kind

        doubt = "A line at the top could be a heading, or data."
        header = choices.choose("header", self.start.headers, doubt)
        self.headings = self._headings(header, _start_of(text))
        if '"' in text:
            text = _ALONE_AND_EMPTY.sub(MISSING, text)
        self.grid = Grid(text, SEPARATORS[self.separator])
        self.lines, self.empty_lines = self._rows(header)
        self._check_is_rectangular()
        self.lines = self._without_subtotals(text)

    def _headings(self, header: int, text: str) -> list[str]:
        """A heading for each column, which is empty where there is none."""
        if header and header not in self.start.rows:
            raise InputError(f"header={header} is not one of the first lines that hold text.")
        body = self.start.below(header)
        if not body:
            raise InputError("the file is empty, or holds only headings.")
        if not header:
            return [""] * self.width
        row = list(map(tidy, self.start.rows[header]))
        self.notes.append(f"The heading is read as: {', '.join(filled(row))[:60]}")
        unheaded = [cell for other in body for cell in other[len(row) : self.width]]
        if len(row) <= self.width and not any(unheaded):
            return row + [""] * (self.width - len(row))
        if len(row) == self.width - 1 and self._has_row_names(body, text.split("\n")[header]):
            return ["", *row]
        if len(row) == 1:  # it is only a title
            return [""] * self.width
        raise InputError(
            f"line {header} has {len(row)} headings, but the rows below it have {self.width} "
            "cells. Give each column a heading. If the line is a title, add header=0."
        )

    def _has_row_names(self, body: list[list[str]], first_line: str) -> bool:
        """Whether the first column names the rows, as R writes it: in quotes, or as 1, 2, 3, …"""
        if first_line.startswith('"'):
            return True
        # The extra cell could also be a part of a value, as in 12,5 or in "light rain".
        has_words = any("word" in map(self.kind, row) for row in body)
        if self.separator == "," or (self.separator == "space" and has_words):
            return False
        names = "".join(row[0] for row in body[:3])
        return "123".startswith(names) or "012".startswith(names)

    def _rows(self, header: int) -> tuple[Array, Array]:
        """The lines of the data, and the empty lines among them that could be rows."""
        is_empty = self.grid.empty_lines()
        first = self._first_line(header, is_empty)
        lines = np.flatnonzero(~is_empty[first:]) + first
        if self.width > 1 and "word" in map(self.kind, self.headings):
            lines = self.grid.without_copies(lines, header)  # files were joined end to end
        last = self._last_line(lines[-_LAST_ROWS:].tolist()) if len(lines) else 0
        lines, left_out = np.split(lines, [np.searchsorted(lines, last, "right")])
        if not len(lines):
            raise InputError("the file is empty, or holds only headings.")
        for line in left_out[:10]:
            self.notes.append(f"A last row is left out: {' '.join(self.grid.row(line))[:60]}")
        empty = np.flatnonzero(is_empty[first:last]) + first
        is_comment = self.grid.first_bytes[empty] == ord(COMMENT_MARK)
        return lines, empty[(self.grid.widths[empty] == self.width) & ~is_comment]

    def _first_line(self, header: int, is_empty: Array) -> int:
        """The first line below the titles, the header, and any row of units."""
        top = header
        for line in [line for line in self.start.rows if line > header]:
            row = self.start.rows[line]
            is_a_title = not header and is_text(row, self.width, self.kind)
            if not is_a_title and not is_only_headings(row, self.start.below(line), self.kind):
                break
            self.notes.append(f"A first row is left out: {' '.join(row)[:60]}")
            top = line
        if header:  # an empty row under the header could be a missing observation
            return top + 1
        return top + 1 + int(is_empty[top + 1 :].argmin())

    def _last_line(self, lines: list[int]) -> int:
        """The last of these lines that is not a total or a remark."""
        rows = [self.grid.row(line) for line in lines]
        while len(rows) > 1 and self._is_a_footer(rows[-1], rows[:-1]):
            rows.pop()
        possible = [lines[len(rows) - 1]]
        for place in range(max(1, len(rows) - _SUMMARY_ROWS), len(rows)):
            if self._is_a_footer(rows[place], rows[:place]):  # and the next ones may be too
                possible.append(lines[place - 1])
                return self.choices.choose("last_line", possible, TOTAL_OR_DATA)
        while len(rows) > 1 and self._has_an_odd_label(rows[-1], rows[:-1]):
            rows.pop()
            possible.append(lines[len(rows) - 1])
        return self.choices.choose("last_line", possible, TOTAL_OR_DATA)

    def _is_a_footer(self, row: list[str], above: list[list[str]]) -> bool:
        """Whether the row is a remark, or has a label such as "Total" that is no value itself."""
        if self.width == 1:
            return False
        label = filled(row)[0]
        labels = [filled(other)[0] for other in above]
        has_no_values = len(filled(row)) == 1 or is_text(row, self.width, self.kind)
        is_a_remark = _REMARK.search(" ".join(row)) and not any(map(_REMARK.search, labels))
        if has_no_values and is_a_remark and self.kind(label) == "word":
            return True
        names = words_among_values(row, above, self.kind)
        may_be_a_grade = label.lower() == "average" and len(set(labels)) < len(labels)
        if label not in labels and not may_be_a_grade:  # as it is among "good" and "bad"
            names.append(label)
        return any(map(_TOTAL.match, names))

    def _has_an_odd_label(self, row: list[str], above: list[list[str]]) -> bool:
        """Whether the row has a word among values, or lacks the label that all the others have."""
        if self.width == 1:
            return False
        margin = min(other.index(filled(other)[0]) for other in above)  # of empty columns
        labels = ["".join(other[margin : margin + 1]) for other in [*above, row]]
        lacks_its_label = all(labels[:-1]) and not labels[-1]
        return lacks_its_label or bool(words_among_values(row, above, self.kind))

    def _check_is_rectangular(self) -> None:
        is_uneven = self.grid.widths[self.lines] != self.width
        if is_uneven.any():
            line = self.lines[is_uneven.argmax()]
            message = (
                f"the rows have {self.width} cells, but line {line} has {self.grid.widths[line]}. "
                "Give every row a cell for each column, and put quotes around a cell that holds "
                "the separator."
            )
            if self.separator == "space" and not any(self.headings):
                message += ' If the values run on from line to line, add separator="wrapped".'
            raise InputError(message)

    def _without_subtotals(self, text: str) -> Array:
        """The lines, less any whose label speaks of a total. It asks, since they may be data."""
        if self.width == 1 or not self.grid.has_words(self.lines[0]):
            return self.lines
        if not any(word in text for word in ("otal", "OTAL", "umme", "UMME")):  # which is quick
            return self.lines
        labels = self.grid.cells(self.lines, [0]).split("\n")
        is_total = np.array([bool(_SUBTOTAL.search(label)) for label in labels])
        if not is_total.any() or is_total.all():
            return self.lines
        doubt = f"Line {self.lines[is_total][0]} could be a total, or data."
        if self.choices.choose("totals", ["skip", "data"], doubt) == "skip":
            return np.asarray(self.lines[~is_total])
        return self.lines


def _start_of(text: str) -> str:
    """Enough lines to show the layout, however many empty ones come first."""
    start = re.match(rf"(?:\s*+.+\n){{0,{SAMPLE}}}", text)
    return start[0] if start else ""
