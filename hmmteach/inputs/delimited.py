"""Tables as people save or paste them: finding the separator and the header."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TypeAlias

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike, naming, read_text

MAX_BYTES = 20_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 2_000
MARKS = "\t;,|"  # the possible separators; the first is the least likely to be part of a cell
HEADER_WITHIN = 30  # the header is looked for in this many rows, since a title may come first
_LIMITS = f"the limits are {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."

NumberedRows: TypeAlias = dict[int, list[str]]  # by row number, without the empty ones


@dataclass(frozen=True)
class FileTable:
    """The cells of a file: its header, and the rows below it, each as long as the header."""

    header: list[str]
    rows: NumberedRows
    delimiter: str
    overlong: Collection[int] = ()  # the rows that had extra empty cells at their ends

    def column(self, *names: str) -> int | None:
        """The index of the first of these headings that the table has. Give them `squashed`."""
        headings = [squashed(heading) for heading in self.header]
        for name in names:
            if name in headings:
                return headings.index(name)
        return None


def tidy(cell: str) -> str:
    """A cell without stray spaces, and without the ="…" or ' that keeps it as text in Excel."""
    words = unicodedata.normalize("NFC", cell).split()
    text = re.sub("[\x00-\x1f\u200b]", "", " ".join(words))
    return re.sub(r'^="(.*)"$|^\'(?=[\d=+@-])', r"\1", text)


def squashed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def without_decimal_zero(cell: str) -> str:
    """Turn "123.0", which is how some programs write a whole number, into "123"."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def count_filled(row: Iterable[str]) -> int:
    """The number of cells that are not empty."""
    return len([cell for cell in row if cell])


def split_rows(
    text: str, fits: Callable[[str], bool], marks: str = MARKS
) -> tuple[str, NumberedRows]:
    """The separator, and the cells of each row that is not empty.

    The separator is the one of `marks` that leaves the most text in cells that `fits` accepts:
    known headings, numbers or symbols. A space among the marks stands for any run of spaces.
    """
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # a first line that is meant for Excel
    lines = io.StringIO(text, newline="").readlines()

    def score(mark: str) -> tuple[int, int]:
        """The characters in cells that fit; and, to break a tie, the rows that the mark splits."""
        characters = rows_split = 0
        for _, cells, _ in islice(_parsed_rows(lines, mark), HEADER_WITHIN):
            fitting = "".join(cell for cell in cells if cell and fits(cell.strip()))
            characters += len([letter for letter in fitting if letter not in marks + " "])
            if len(cells) > 1 and mark != " ":
                rows_split += 1
        return characters, rows_split

    separator = max(marks, key=score)
    rows = {}
    for number, cells, source in _parsed_rows(lines, separator):
        holds_a_line_break = len(source) > 1 or cells[-1].endswith(("\r", "\n"))
        if holds_a_line_break and not _closes_its_quotes(source, separator):
            raise InputError(f"row {number} opens a quote that is never closed.")
        rows[number] = cells
    return separator, rows


def _closes_its_quotes(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _parsed_rows(lines: list[str], mark: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """For each row that is not empty: its number, its cells, and the lines that it takes up."""
    csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet holds whole essays
    spaced = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(spaced if mark == " " else lines, delimiter=mark, skipinitialspace=True)
    start = 0
    try:
        for number, row in enumerate(reader, start=1):
            if any(map(str.strip, row)):
                yield number, row, lines[start : reader.line_num]
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be read: {error}.") from None


def split_header(
    rows: NumberedRows,
    known: Collection[str] = (),
    is_data: Callable[[list[str]], bool] | None = None,
) -> tuple[list[str], NumberedRows]:
    """The header, which is empty if there is none, and the rows below it. Titles are dropped.

    The header is the early row with the most `known` headings (as `squashed` writes them), and
    then with the most cells. If `is_data` is given, it is above the first row that holds data.
    """

    def score(number: int) -> tuple[int, int]:
        known_headings = [cell for cell in rows[number] if squashed(cell) in known]
        return len(known_headings), count_filled(rows[number])

    candidates = list(islice(rows, HEADER_WITHIN))
    if is_data:
        candidates = list(takewhile(lambda number: not is_data(rows[number]), candidates))
    if not candidates:
        return [], rows
    if is_data:
        header = max(reversed(candidates), key=score)  # of equal rows, the one nearest the data
        last_above = candidates[-1]
    else:
        header = last_above = max(candidates, key=score)
    return rows[header], {number: row for number, row in rows.items() if number > last_above}


def read_table(path: PathLike, headings: Collection[str]) -> FileTable:
    """A CSV file or workbook that has a header, in which some of these headings are expected."""
    is_workbook = Path(path).suffix.lower() == ".xlsx"
    text = "" if is_workbook else read_text(path, MAX_BYTES)
    with naming(path):
        if is_workbook:
            delimiter, rows = ",", _workbook_rows(path)
        elif text.count("\n") > 50 * MAX_ROWS:  # too many even if cells hold several lines
            raise InputError(_LIMITS)
        else:
            delimiter, rows = split_rows(text, lambda cell: squashed(cell) in headings)
        if len(rows) > MAX_ROWS or any(len(row) > MAX_COLUMNS for row in rows.values()):
            raise InputError(_LIMITS)
        if not rows:
            raise InputError("the file is empty.")
        header, rows = split_header(rows, headings)
        width = len(header)
        body = {}
        for number, row in rows.items():
            if any(map(str.strip, row[width:])):
                raise InputError(
                    f"row {number} has more cells than the header. "
                    f"Put quotes around a cell that holds a {delimiter!r}."
                )
            if row != header:  # files that were joined end to end repeat their header
                body[number] = (row + [""] * width)[:width]
    overlong = {number for number, row in rows.items() if len(row) > width}
    if len(header) == 1:  # one column shows no delimiter, so take the usual one
        delimiter = ","
    return FileTable(header, body, delimiter, overlong)


def _workbook_rows(path: PathLike) -> NumberedRows:
    """The rows of the first sheet of an .xlsx file, as text."""
    import openpyxl

    try:
        with closing(openpyxl.load_workbook(Path(path), read_only=True, data_only=True)) as book:
            sheet = book.worksheets[0]
            sheet.reset_dimensions()  # some programs record a wrong size for the sheet
            values = islice(sheet.iter_rows(values_only=True), 5 * MAX_ROWS)  # many may be empty
            rows = (["" if cell is None else str(cell) for cell in row] for row in values)
            return {n: row for n, row in enumerate(rows, start=1) if any(map(str.strip, row))}
    except Exception as error:  # a damaged workbook fails in a dozen ways
        raise InputError(f"the workbook cannot be read ({error}).") from None


def to_csv(
    rows: Iterable[Sequence[str]], delimiter: str = ",", verbatim: Collection[int] = ()
) -> bytes:
    """A CSV file that Excel opens as UTF-8, with no cell that it would run as a formula.

    The cells in the `verbatim` columns are not changed, because a platform must get them back
    exactly as it gave them.
    """
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [cell if c in verbatim else _not_a_formula(cell) for c, cell in enumerate(row)]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _not_a_formula(cell: str) -> str:
    """Put a ' before a cell that a spreadsheet would run. A signed number needs none."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and not re.fullmatch(r"[+-][\d.,]*", cell) else cell


def mark_text(mark: float) -> str:
    """A mark to two decimal places, or to as many as four if that is exact, as for 0.125."""
    exact = abs(round(mark, 4) - mark) < 1e-9
    return f"{mark:.{4 if exact else 2}f}".rstrip("0").rstrip(".")
