"""A long table as whole columns, with no step of Python for each cell."""

import re
from collections.abc import Sequence

import numpy as np

from hmmteach.inputs.delimited import parsed_rows
from hmmteach.inputs.numbers import Array

UNIT_SEPARATOR = "\x1f"  # ASCII's own separator, which no cell holds
COMMENT_MARK = "\x1e"  # all that is left of a comment. Like a space, it leaves its line empty.
_NEWLINE, _QUOTE, _SPACE, _UNIT = b'\n" \x1f'


class Grid:
    """The cells of a text that ends with a line break. Its lines are numbered from 1."""

    def __init__(self, text: str, separator: str) -> None:
        # Line 0 is empty. Byte n of `before` is the one that comes before byte n of the text.
        before = np.frombuffer(_unquoted("\n\n" + text, separator), np.uint8)
        self._bytes = before[1:]
        starts = np.flatnonzero(before <= _UNIT)  # one quick pass, which also finds tabs
        marks = before[starts]
        is_a_start = (marks == _NEWLINE) | (marks == _UNIT)
        if not is_a_start.all():
            starts, marks = starts[is_a_start], marks[is_a_start]
        self._starts = starts  # of each cell
        self._first_cells = np.flatnonzero(marks == _NEWLINE)
        self.widths = np.diff(self._first_cells)  # of each line
        self._line_starts = self._starts[self._first_cells]
        self.first_bytes = self._bytes[self._line_starts[:-1]]

    def row(self, line: int) -> list[str]:
        """The cells of one line."""
        text = self._bytes[self._line_starts[line] : self._line_starts[line + 1]].tobytes().decode()
        return [cell.strip() for cell in text.split(UNIT_SEPARATOR)]

    def empty_lines(self) -> Array:
        """For each line, whether it holds nothing but spaces and separators."""
        if (self.first_bytes[1:] > _SPACE).all():  # then there is no need to look further
            return np.asarray(self.first_bytes <= _SPACE)
        return np.asarray(np.maximum.reduceat(self._bytes, self._line_starts[:-1]) <= _SPACE)

    def has_words(self, first_line: int) -> bool:
        """False if from this line on there are only numbers, with marks such as NA and 1E5."""
        return bool(self._bytes[self._line_starts[first_line] :].max() > ord("N"))

    def without_copies(self, lines: Array, original: int) -> Array:
        """Those of the lines that are not the same as the original."""
        sought = self._bytes[self._line_starts[original] : self._line_starts[original + 1]]
        alike = np.flatnonzero(self.first_bytes[lines] == sought[0])
        for k, byte in enumerate(sought):
            alike = alike[self._bytes[self._line_starts[lines[alike]] + k] == byte]
        return np.delete(lines, alike) if len(alike) else lines

    def cells(self, lines: Array, columns: Sequence[int]) -> str:
        """These columns of these lines, as a text with a cell on each line. Give both in order."""
        cells = np.add.outer(self._first_cells[lines], columns).ravel()
        first, stop = cells[0], cells[-1] + 1
        chosen = self._bytes[self._starts[first] : self._starts[stop]]
        if stop - first > len(cells):  # other cells lie between them
            is_wanted = np.zeros(stop, bool)
            is_wanted[cells] = True
            chosen = chosen[is_wanted[first:].repeat(np.diff(self._starts[first : stop + 1]))]
        return str(chosen[:-1].data, "utf-8").replace(UNIT_SEPARATOR, "\n")


def _unquoted(text: str, separator: str) -> bytes:
    """The text with UNIT_SEPARATOR between its cells, and so with no need of quotes."""
    plain = text.replace(separator, UNIT_SEPARATOR).encode()
    data = np.frombuffer(plain, np.uint8)
    is_simple = True
    if separator == " ":  # then a run of spaces is one separator, and so is a tab
        is_space, is_blank = data == _UNIT, data <= _SPACE
        is_padding = (is_space[1:] & is_blank[:-1]) | (is_space[:-1] & is_blank[1:])
        is_simple = not is_padding.any() and "\t" not in text
    if '"' in text:
        quotes = np.flatnonzero(data == _QUOTE)
        is_quoted = np.logical_xor.accumulate(data == _QUOTE)
        outside = np.append(data[quotes[::2] - 1], data[quotes[1::2] + 1])
        wrap_whole_cells = ((outside == _UNIT) | (outside == _NEWLINE)).all()
        is_simple = is_simple and wrap_whole_cells and not (is_quoted & (data == _NEWLINE)).any()
        data = np.where(is_quoted & (data == _UNIT), np.uint8(ord(separator)), data)
        plain = data.tobytes().translate(None, b'"')
    if is_simple:
        return plain
    rows = parsed_rows(text[2:], separator, strict=True)  # which is slower, and reads any CSV
    lines = (UNIT_SEPARATOR.join(row).replace("\n", " ") for row in rows)
    return "\n".join(["", "", *lines, ""]).encode()


def with_gaps_filled(text: str, header: int, headings: int) -> str:
    """The text with a ? in each gap below the header, if spaces have aligned its columns."""
    every_line = text.split("\n")
    lines = every_line[header:]
    counts = {len(line.split()) for line in lines} - {0}
    if len(counts) < 2:
        return text
    in_use = {n for line in lines for n, letter in enumerate(line) if letter.strip()}
    outline = "".join("x" if n in in_use else " " for n in range(max(in_use) + 1))
    columns = [slice(*run.span()) for run in re.finditer("x+", outline)]
    if len(columns) != max(counts) or (header and len(columns) != headings):
        return text

    def with_its_gaps(line: str) -> str:
        return " ".join(line[column].strip() or "?" for column in columns) if line.strip() else line

    return "\n".join([*every_line[:header], *map(with_its_gaps, lines)])
