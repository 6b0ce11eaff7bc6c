"""Tables as people save or paste them: their rows of cells, from text or a workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.inputs.headers import HEADER_WITHIN, NumberedRows, split_header, squashed

MAX_BYTES = 20_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 2_000
MARKS = "\t;,|"  # the possible separators; the first is the least likely to be part of a cell
MAX_SHEET_CELLS = 5_000_000
_LIMITS = f"the limits are {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."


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


def without_decimal_zero(cell: str) -> str:
    """Turn "123.0", which is how some programs write a whole number, into "123"."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def split_rows(
    text: str, fits: Callable[[str], bool], marks: str = MARKS
) -> tuple[str, NumberedRows]:
    """The separator, and the cells of each row that is not empty.

    The separator is the one of `marks` that leaves the most text in cells that `fits` accepts:
    known headings, numbers or symbols. A space among the marks stands for any run of spaces.
    """
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # a first line that is meant for Excel

    def score(mark: str) -> tuple[int, int]:
        """The characters in cells that fit; and, to break a tie, the rows that the mark splits."""
        characters = rows_split = 0
        for cells in islice(filter(any, parsed_rows(text, mark)), HEADER_WITHIN):
            fitting = "".join(cell for cell in cells if cell and fits(cell.strip()))
            characters += len([letter for letter in fitting if letter not in marks + " "])
            if len(cells) > 1 and mark != " ":
                rows_split += 1
        return characters, rows_split

    separator = max(marks, key=score)
    return separator, numbered(parsed_rows(text, separator, strict=True))


def numbered(rows: Iterable[list[str]]) -> NumberedRows:
    """The rows that are not empty, by their numbers."""
    return {number: row for number, row in enumerate(rows, start=1) if any(map(str.strip, row))}


def parsed_rows(text: str, mark: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each row. If `strict`, a quote that swallows the rows below it is refused."""
    csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet holds whole essays
    lines = io.StringIO(text, newline="").readlines()
    if mark == " ":
        lines = [" ".join(line.split()) + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    start = 0
    try:
        for number, row in enumerate(reader, start=1):
            source = lines[start : reader.line_num]
            holds_a_line_break = len(source) > 1 or (row and row[-1].endswith(("\r", "\n")))
            if strict and holds_a_line_break and not _closes_its_quotes(source, mark):
                raise InputError(f"row {number} opens a quote that is never closed.")
            yield row
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be read: {error}.") from None


def _closes_its_quotes(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def read_table(path: PathLike, headings: Collection[str]) -> FileTable:
    """A CSV file or workbook that has a header, in which some of these headings are expected."""
    text = "" if is_workbook(path) else read_text(path, MAX_BYTES)
    with naming(path):
        if is_workbook(path):
            delimiter, rows = ",", numbered(workbook_rows(path))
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


def is_workbook(path: PathLike) -> bool:
    """Whether the file is a spreadsheet's own, and not text."""
    return Path(path).suffix.lower() == ".xlsx"


def sheet_names(path: PathLike) -> list[str]:
    """The names of the sheets of an .xlsx file."""
    import openpyxl

    with closing(openpyxl.load_workbook(Path(path), read_only=True)) as book:
        return list(book.sheetnames)


def workbook_rows(path: PathLike, name: str | None = None) -> list[list[str]]:
    """The rows of this sheet of an .xlsx file, or its first, as text up to their last cells."""
    import openpyxl

    try:
        with closing(openpyxl.load_workbook(Path(path), read_only=True, data_only=True)) as book:
            if name is not None and name not in book.sheetnames:
                raise InputError(f"it has no sheet {name!r}, only {book.sheetnames}")
            sheet = book.worksheets[0] if name is None else book[name]
            sheet.reset_dimensions()  # some programs record a wrong size for the sheet
            rows: list[list[str]] = []
            width = 1
            for values in sheet.iter_rows(values_only=True):
                cells = ["" if value is None else str(value) for value in values]
                while cells and not cells[-1]:
                    cells.pop()
                rows.append(cells)
                width = max(width, len(cells))
                if cells and len(rows) * width > MAX_SHEET_CELLS:
                    raise InputError(f"the limit is {MAX_SHEET_CELLS:,} cells")
            return rows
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
