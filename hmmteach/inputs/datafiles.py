"""One sequence of observations from a file: wrapped over lines, or as a column of a table."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeAlias

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import MISSING, Label
from hmmteach.inputs.arguments import checked_path
from hmmteach.inputs.delimited import (
    HEADER_WITHIN,
    MARKS,
    NumberedRows,
    count_filled,
    read_table,
    split_header,
    split_rows,
    squashed,
)
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.inputs.observations import Observed, observe
from hmmteach.inputs.recognising import Recogniser, counts_up, without_thousands_marks

MAX_BYTES = 20_000_000
_ROWS_COMPARED = 200  # a row is compared with so many below it, to tell whether it is a header
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # a spreadsheet's #N/A or #REF! is not a comment

# The observations on each line of a file, by the line's number. A "\n" parts those of one line.
_Lines: TypeAlias = dict[int, str]


def read_observations(path: PathLike, column: str | int | None = None) -> Any:
    r"""Read one sequence of observations from a column of a CSV or .xlsx file.

    The separator, the heading, decimal commas and marks for thousands are found from the content.
    A title above the table is skipped, and so is a total or a remark below it.

    Parameters
    ----------
    path : str or Path
        The file, of at most 20 MB.
    column : str or int, optional
        The column's heading, or its number counting from 1. It may be left out if only one column
        holds numbers, apart from one that numbers the rows.

    Returns
    -------
    ndarray or list
        Numbers come as a float array, with NaN where one is missing. Words come as a list, with
        None where one is missing.

    Examples
    --------
    >>> from pathlib import Path
    >>> import hmmteach as ht
    >>> _ = Path("quakes.csv").write_text("year,count\n1900,13\n1901,\n1902,8\n")
    >>> ht.read_observations("quakes.csv", column="count").tolist()
    [13.0, nan, 8.0]
    """
    numbers = Recogniser(symbols=())
    header, lines = _header_and_lines(checked_path(path), numbers, column, say=lambda _: None)
    cells = [cell for line in lines.values() for cell in line.split("\n")]
    if numbers.mostly_reads(cells):
        return _observed(path, (), lines).values.copy()
    words = [None if cell == MISSING else cell for cell in cells]
    # Among words, a heading looks like data. A first word that never comes again may be one.
    if not header and column is None and words.count(words[0]) == 1:
        raise InputError(
            f"{path}: is {words[0]!r} a heading? If so, pass column={words[0]!r}; if not, column=1."
        )
    return words


def read_observed(
    path: PathLike, symbols: tuple[Label, ...], column: str | int | None, say: Callable[[str], None]
) -> Observed:
    """Read a file as a sequence of these symbols, or of numbers if there are none.

    `say` is called with a sentence for each thing that was assumed about the file.
    """
    _, lines = _header_and_lines(path, Recogniser(symbols), column, say)
    return _observed(path, symbols, lines)


def _header_and_lines(
    path: PathLike, recogniser: Recogniser, column: str | int | None, say: Callable[[str], None]
) -> tuple[list[str], _Lines]:
    """The file's header, which may be empty, and the text of the observations below it."""
    header, rows = _header_and_rows(path, recogniser, column)
    with naming(path):
        if not rows:
            raise InputError("the file is empty, or holds only headings.")
        if header:
            say(f"The heading is read as: {', '.join(filter(None, header))[:60]}")
        has_several_headings = count_filled(header) > 1
        if has_several_headings:
            _drop_footers(rows, recogniser, say)

        columns = list(zip_longest(*rows.values(), fillvalue=""))
        # In a table the sequence runs down one column. Otherwise it may run along the lines.
        is_table = len(rows) > 1 and (has_several_headings or any(map(counts_up, columns)))
        if column is None and len(columns) > 1 and not is_table:
            return header, _wrapped_lines(rows, recogniser)

        if column is None:
            chosen = _only_data_column(header, columns, recogniser)
            if len(columns) > 1:
                say(f"The observations are read from column {chosen + 1}.")
        else:
            chosen = _requested_column(header, len(columns), column)
        cells = [recogniser.cleaned(cell) for cell in columns[chosen]]
        if not recogniser.symbols:
            cells = without_thousands_marks(cells)
        return header, dict(zip(rows, cells, strict=True))


def _header_and_rows(
    path: PathLike, recogniser: Recogniser, column: str | int | None
) -> tuple[list[str], NumberedRows]:
    """Read a workbook or a text file into cells, and find its header if it has one."""
    wanted = [squashed(column)] if isinstance(column, str) else []
    if Path(path).suffix.lower() == ".xlsx":
        table = read_table(path, wanted)
        if recogniser.is_data(table.header, list(table.rows.values())):  # it has no header
            return [], {0: table.header} | table.rows
        return table.header, table.rows

    text = read_text(path, MAX_BYTES)
    with naming(path):
        separator, rows = _split_text(text, recogniser, wanted)
        header, rows = _find_header(rows, recogniser, wanted)
    if separator == "," and not recogniser.symbols and _has_decimal_commas(header, rows):
        rows = {number: [",".join(row)] for number, row in rows.items()}
    if len(header) > 1:  # files that were joined end to end repeat their header
        rows = {number: row for number, row in rows.items() if row != header}
    return header, rows


def _split_text(text: str, recogniser: Recogniser, wanted: list[str]) -> tuple[str, NumberedRows]:
    """The separator and the rows of cells. `wanted` holds the heading asked for, if any."""
    # "1 120" may be one number, but only in a file that has some other separator than the space.
    spaces_may_group = not recogniser.symbols and any(mark in text for mark in "\t;|")

    def fits(cell: str) -> bool:
        is_one_value = " " not in cell or spaces_may_group
        return squashed(cell) in wanted or (is_one_value and recogniser.reads(cell))

    # A character that occurs in a symbol cannot be a separator, a quote or the mark of a comment.
    marks = "".join(mark for mark in MARKS + " " if mark not in recogniser.characters) or "\t"
    has_comments = "#" not in recogniser.characters
    lines = []
    for line in text.splitlines():
        if line.strip() == '""':  # how pandas writes a missing value that is alone on its line
            lines.append(MISSING)
        elif has_comments and _COMMENT.match(line):
            lines.append("")  # so that the other lines keep their numbers
        else:
            lines.append(line)
    text = "\n".join(lines)
    if '"' in recogniser.characters:  # quote every cell, so that the CSV reader keeps that symbol
        text = re.sub(f"[^{marks}\n]+", lambda cell: '"' + cell[0].replace('"', '""') + '"', text)

    separator, rows = split_rows(text, fits, marks)
    return separator, {number: [cell.strip() for cell in row] for number, row in rows.items()}


def _find_header(
    rows: NumberedRows, recogniser: Recogniser, wanted: list[str]
) -> tuple[list[str], NumberedRows]:
    """The header, which is empty if there is none, and the rows below it."""
    listed = list(rows.values())

    def is_data(row: list[str]) -> bool:
        if any(squashed(cell) in wanted for cell in row):
            return False
        index = listed.index(row)
        below = listed[index + 1 : index + 1 + _ROWS_COMPARED]
        if not below:
            return True
        if index == 0 and not row[0] and below[0][0] == "0":
            return False  # pandas heads its index with nothing, and a column with no name with 0
        is_under_a_full_row = index > 0 and count_filled(listed[index - 1]) >= len(row) > 1
        if is_under_a_full_row and _has_a_repeated_cell(row, below):
            return True  # a second row of headings would not be repeated in its columns
        return recogniser.is_data(row, below)

    early_cells = [cell for row in listed[:HEADER_WITHIN] for cell in row]
    present = (cell for cell in early_cells if recogniser.cleaned(cell) != MISSING)
    if recogniser.symbols or any(map(recogniser.reads, present)):
        return split_header(rows, wanted, is_data)
    # The data are unknown words, which look no different from headings.
    if wanted or any(len(row) > 1 for row in listed):
        return split_header(rows, wanted)
    return [], rows


def _has_a_repeated_cell(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether some cell of this row comes again in its column, in a row that is not a copy."""
    for other in below:
        is_comparable = other != row and len(other) == len(row)
        if is_comparable and any(x and x == y for x, y in zip(row, other, strict=True)):
            return True
    return False


def _has_decimal_commas(header: list[str], rows: NumberedRows) -> bool:
    """Whether rows that were split at commas are really one column of numbers such as 0,5."""
    widths = {len(row) for row in rows.values()}
    is_one_column = len(header) == 1 or (not header and 1 in widths)
    return is_one_column and widths <= {1, 2}


def _drop_footers(rows: NumberedRows, recogniser: Recogniser, say: Callable[[str], None]) -> None:
    """Remove the totals and remarks from the end of a table."""
    first_row = next(iter(rows.values()))
    while len(rows) > 1:
        last_number = next(reversed(rows))
        if not recogniser.is_footer(rows[last_number], first_row):
            return
        say(f"The last row is left out: {' '.join(rows.pop(last_number))[:60]}")


def _wrapped_lines(rows: NumberedRows, recogniser: Recogniser) -> _Lines:
    """The lines of a file in which one sequence runs along each line, and on to the next."""
    lines = {number: "\n".join(cells).strip() for number, cells in rows.items()}
    for number, line in lines.items():
        if "\n\n" in line:
            raise InputError(
                f"line {number} has an empty cell. For a missing observation, write ?."
            )
    if not recogniser.symbols and len(rows) > 1 and any("\n" in line for line in lines.values()):
        raise InputError(
            "several numbers stand on a line, under no heading. Choose a column by its number, "
            "or put one number on each line."
        )
    return lines


def _requested_column(header: list[str], count: int, column: str | int) -> int:
    """The index of the column with this heading, or else of the one with this number."""
    name = str(column)
    found = [k for k, heading in enumerate(header[:count]) if squashed(heading) == squashed(name)]
    if not found:
        found = [k for k in range(count) if str(k + 1) == name]
    if len(found) != 1:
        how_many = "more than one column" if found else "no column"
        every = _column_names(header, range(count))
        raise InputError(f"there is {how_many} {column!r}. The columns are {every}.")
    return found[0]


def _only_data_column(
    header: list[str], columns: Sequence[Sequence[str]], recogniser: Recogniser
) -> int:
    """The index of the only column that is in use, or else that holds mostly observations."""
    found = [k for k, cells in enumerate(columns) if any(cells) or _heading(header, k)]
    if len(found) > 1:
        with_data = [k for k in found if any(columns[k]) and not counts_up(columns[k])]
        found = [k for k in with_data if recogniser.mostly_reads(columns[k])]
        if not found and not recogniser.symbols:
            found = with_data  # there are no numbers, so the observations are words
    if len(found) > 1:
        raise InputError(
            f"{len(found)} columns could be the observations: {_column_names(header, found)}. "
            "Choose one, with --column or column=."
        )
    if not found:
        listed = ", ".join(map(str, recogniser.symbols[:40]))
        raise InputError(
            f"no column holds the model's symbols: {listed}." if listed else "no column holds data."
        )
    return found[0]


def _heading(header: list[str], k: int) -> str:
    return header[k] if k < len(header) else ""


def _column_names(header: list[str], indices: Iterable[int]) -> str:
    """Each column's heading for a message, or its number if it has no heading."""
    return ", ".join(repr(header[k]) if _heading(header, k) else str(k + 1) for k in indices)


def _observed(path: PathLike, symbols: tuple[Label, ...], lines: _Lines) -> Observed:
    """Read all the lines as one sequence. An error names the line."""

    def read(text: str) -> Observed:
        return observe(symbols, text if symbols else text.split("\n"))

    with naming(path):
        try:
            return read("\n".join(lines.values()))
        except InputError:
            # Reading line by line is slow, so it is done only to find the line that is wrong.
            for number, line in lines.items():
                with naming(f"line {number}"):
                    read(line)
            raise
