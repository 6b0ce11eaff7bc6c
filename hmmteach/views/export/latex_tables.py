"""A table as LaTeX. One that is too big for the page is cut into several, and is not shrunk."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

LINE_WIDTH = 483  # points between the margins of A4 paper, which is narrower than US Letter
COLUMN_GAP = 12  # points
MOST_LINES = 40  # that fit on a page under a table's heading


class LatexCell(NamedTuple):
    """What stands in one place of a table, and the room that it takes."""

    lines: Sequence[str] = ()  # LaTeX
    width: float = 0  # in points
    height: float = 1  # in lines of text


LatexRow: TypeAlias = Sequence[LatexCell]  # its first cell is its heading
LatexTable: TypeAlias = Sequence[LatexRow]  # its first row heads the columns


def narrow_tables(table: LatexTable) -> list[LatexTable]:
    """The fewest tables of about equally many columns that each fit the line.

    Each repeats the headings of the rows.
    """
    count = max(map(len, table))
    rows = [_filled_up(row, count) for row in table]
    heading_width, *widths = map(_column_width, zip(*rows, strict=True))
    # Where the headings take most of the line, to repeat them would gain nothing.
    room = max(LINE_WIDTH - heading_width, LINE_WIDTH / 3, *widths)
    tables: list[LatexTable] = []
    for columns in _even_parts(widths, room):
        tables.append([[heading, *cells[columns]] for heading, *cells in rows])
    return tables


def short_tables(table: LatexTable) -> list[LatexTable]:
    """The fewest tables of about equally many rows that each fit a page, under the same head."""
    head, *body = table
    heights = [_row_height(row) for row in body]
    room = max([MOST_LINES, *heights])
    return [[head, *body[rows]] for rows in _even_parts(heights, room)]


def _even_parts(sizes: Sequence[float], room: float) -> list[slice]:
    """Cut the sizes into the fewest runs of about equal length whose sums each fit the room.

    No single size may be more than the room.
    """
    count = max(1, math.floor(sum(sizes) / room))
    while True:
        cuts = (math.ceil(len(sizes) * k / count) for k in range(count + 1))
        parts = [slice(start, stop) for start, stop in pairwise(cuts)]
        if all(sum(sizes[part]) <= room for part in parts):
            return parts
        count += 1


def _filled_up(row: LatexRow, length: int) -> LatexRow:
    return [*row, *[LatexCell()] * (length - len(row))]


def _column_width(column: Sequence[LatexCell]) -> float:
    return COLUMN_GAP + max(cell.width for cell in column)


def _row_height(row: LatexRow) -> float:
    return max((cell.height for cell in row), default=1)


def tabular(table: LatexTable, align: str = "r", ruled: bool = True) -> str:
    """One table. It runs on over several pages if it is too long for one.

    `align` is LaTeX's letter for every column but the first. A head that is empty is left out.
    """
    head, *body = table
    is_long = sum(map(_row_height, body)) > MOST_LINES
    has_tall_rows = any(map(_has_several_lines, body))
    lines = [r"\toprule"] if ruled else []
    if any(cell.width for cell in head):
        lines.append(_row_latex(head))
        if ruled:
            lines.append(r"\midrule")
    if is_long:
        lines.append(r"\endhead")
    between_rows = "\n\\addlinespace\n" if has_tall_rows else "\n"
    lines.append(between_rows.join(map(_row_latex, body)))
    if ruled:
        lines.append(r"\bottomrule")

    kind = "longtable" if is_long else "tabular"
    columns = "l" + align * (len(head) - 1)
    whole = "\n".join([rf"\begin{{{kind}}}{{{columns}}}", *lines, rf"\end{{{kind}}}"])
    return whole if is_long else rf"\fit{{{whole}}}"  # since the widths are only estimates


def _has_several_lines(row: LatexRow) -> bool:
    return any(len(cell.lines) > 1 for cell in row)


def _row_latex(row: LatexRow) -> str:
    """A row takes as many lines of the tabular as its tallest cell has."""
    count = max(1, *(len(cell.lines) for cell in row))
    lines = []
    for k in range(count):
        texts = (cell.lines[k] if k < len(cell.lines) else "" for cell in row)
        end = r" \\" if k == count - 1 else r" \\*"  # no page ends inside a row
        # The braces keep a first [ or * from being read as a part of the line before.
        lines.append("{}" + " & ".join(texts) + end)
    return "\n".join(lines)
