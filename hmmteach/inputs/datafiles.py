"""One sequence of observations from a file: wrapped over lines, or as a column of a table."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import MISSING, Label
from hmmteach.inputs.arguments import checked_path
from hmmteach.inputs.delimited import (
    MARKS,
    Rows,
    read_table,
    split_header,
    split_rows,
    squashed,
    tidy,
)
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.inputs.observations import MISSING_WORDS, Observed, is_number, observe

MAX_BYTES = 20_000_000
_SUMMARY = ("total", "totals", "grandtotal", "sum", "mean", "average")  # a last row's name
_GROUPED = r"[-−+]?\d{{1,3}}(?:[{}]\d{{3}})+(?:[{}]\d+)?"  # with marks for thousands and decimals
_IN_THOUSANDS = re.compile(_GROUPED.format(" ,.'", ",."))
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # a spreadsheet's #N/A or #REF! is no comment


def read_observations(path: PathLike, column: str | int | None = None) -> Any:
    """A column of a CSV or .xlsx file, by its heading or its number from 1.

    Numbers come as a float array with NaN for the missing, and words as a list with None.
    `column` may be left out where only one holds numbers, apart from one that counts up.
    """
    numbers = _Reader(())
    lines, header = _cells(checked_path(path), numbers, column, say=lambda _: None)
    cells = [cell for line in lines.values() for cell in line.split("\n")]
    if numbers.mostly_reads(cells):
        return _observed(path, numbers, lines).values.copy()
    words = [None if cell == MISSING else cell for cell in cells]
    if not header and column is None and words.count(words[0]) == 1:
        raise InputError(
            f"{path}: is {words[0]!r} a heading? If so, pass column={words[0]!r}; if not, column=1."
        )
    return words


def read_observed(
    path: PathLike, symbols: tuple[Label, ...], column: str | int | None, say: Callable[[str], None]
) -> Observed:
    """The same for a model's symbols, or for numbers if it has none. It says what it assumed."""
    reader = _Reader(symbols)
    return _observed(path, reader, _cells(path, reader, column, say)[0])


class _Reader:
    """What looks like observations, for one alphabet."""

    def __init__(self, symbols: tuple[Label, ...]) -> None:
        self.symbols, self.names = symbols, {str(symbol).lower() for symbol in symbols}
        self.letters = set("".join(map(str, symbols)))
        self.reads = cache(self._reads)

    def _reads(self, text: str) -> bool:
        if not self.symbols:
            return is_number(text) or bool(_IN_THOUSANDS.fullmatch(tidy(text)))
        try:
            observe(self.symbols, text)
        except InputError:
            return False
        return True

    def mostly_reads(self, cells: Iterable[str]) -> bool:
        present = list(islice((cell for cell in map(self.cleaned, cells) if cell != MISSING), 200))
        return 2 * sum(map(self.reads, present)) > len(present)

    def cleaned(self, cell: str) -> str:
        """A cell of a table. pandas writes a missing value as nothing, and then 6 as 6.0."""
        if cell in self.names or (not self.symbols and _PLAIN.fullmatch(cell)):
            return cell  # as nearly all are
        if (cell := tidy(cell)).lower() in self.names:
            return cell
        return MISSING if cell.lower() in MISSING_WORDS else re.sub(r"^(\d+)\.0$", r"\1", cell)

    def is_data(self, cells: list[str], below: Sequence[list[str]]) -> bool:
        """Observations, perhaps with a slip among them, as opposed to the words of a heading."""
        line = "\n".join(cells).lower()
        if not (words := re.findall(r"[^\s,;]+", line)) or not self.symbols:
            has_number = any(re.fullmatch(r"[-+−.]?\d\S*", cell) for cell in cells)
            return has_number or all(self.cleaned(cell) == MISSING for cell in cells)
        if words[0][0].isdigit():
            return True
        if all(len(name) == 1 for name in self.names):
            return self._is_of_letters(cells, words, below)
        alike = [difflib.get_close_matches(word, self.names, cutoff=0.75) for word in words]
        return any(map(self.reads, filter(None, cells))) or sum(map(bool, alike)) >= len(words) / 2

    def _is_of_letters(
        self, cells: list[str], words: list[str], below: Sequence[list[str]]
    ) -> bool:
        # "data" spells DNA and "residue" spells protein, but neither is one letter to a line.
        if len(words[0]) > 1 and len(below) > 1 and all(len(row[0]) == 1 for row in below[1:]):
            return False
        if self.reads("\n".join(cells).lower()):
            return words not in (["dna"], ["rna"])
        letters = "".join(words)
        if sum(letter in self.names for letter in letters) > len(letters) / 2:
            return True
        return len(cells) > 1 and any(cell.lower() in self.names for cell in cells)


def _recurs(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Does a cell of this row come again in its column? Then it is no second row of headings."""
    others = (row for row in below if row != cells and len(row) == len(cells))
    return any(x and x == y for row in others for x, y in zip(cells, row, strict=True))


def _cells(
    path: PathLike, reader: _Reader, column: str | int | None, say: Callable[[str], None]
) -> tuple[dict[int, str], list[str]]:
    """The observations on each line, by its number, and the heading that was found."""
    wanted = [squashed(column)] if isinstance(column, str) else []
    if Path(path).suffix.lower() == ".xlsx":
        table = read_table(path, wanted)
        header, rows = table.header, table.rows
        if reader.is_data(header, list(rows.values())):
            header, rows = [], {0: header} | rows
    else:
        text = read_text(path, MAX_BYTES)
        with naming(path):
            header, rows = _split(text, reader, wanted)
    with naming(path):
        if not rows:
            raise InputError("the file is empty, or holds only headings.")
        if header:
            say(f"The heading is read as: {', '.join(filter(None, header))[:60]}")
        while sum(map(bool, header)) > 1 and len(rows) > 1 and _is_footer(rows, reader):
            say(f"The last row is left out: {' '.join(rows.popitem()[1])[:60]}")
        columns = list(zip_longest(*rows.values(), fillvalue=""))
        is_table = len(rows) > 1 and (sum(map(bool, header)) > 1 or any(map(_counts_up, columns)))
        if column is None and len(columns) > 1 and not is_table:
            return _wrapped(rows, reader), header
        k = _chosen(header, columns, reader, column)
        if column is None and len(columns) > 1:
            say(f"The observations are read from column {k + 1}.")
        cells = list(map(reader.cleaned, columns[k]))
        return dict(zip(rows, cells if reader.symbols else _ungrouped(cells), strict=True)), header


def _is_footer(rows: Rows, reader: _Reader) -> bool:
    """Is a table's last row a total, or a remark such as its source?"""
    first, (name, *rest) = next(iter(rows.values())), next(reversed(rows.values()))
    if name[:1].isdigit() or reader.reads(name):
        return False
    is_remark = not rest or (first[0][:1].isdigit() and not any(rest))
    return is_remark or squashed(name) in _SUMMARY


def _ungrouped(cells: list[str]) -> list[str]:
    """Numbers without marks for thousands, where the column shows which mark that is."""
    marked = any(map(_IN_THOUSANDS.fullmatch, cells))
    for group, point in ((" ", ",."), ("'", ",."), (",", "."), (".", ",")) if marked else ():
        fits = re.compile(_GROUPED.format(group, point)).fullmatch
        grouped = [cell for cell in cells if group in cell]
        could_be_point = group in ",." and not any(
            cell.count(group) > 1 or re.search(rf"[{point}](?!\d{{3}}$)", cell) for cell in cells
        )
        if grouped and all(map(fits, grouped)) and not could_be_point:
            return [re.sub(f"[{point}]", ".", cell.replace(group, "")) for cell in cells]
    return cells


def _split(text: str, reader: _Reader, wanted: list[str]) -> tuple[list[str], Rows]:
    def kept(line: str) -> str:
        if line.strip() == '""':  # how pandas writes a missing value that is alone on its line
            return MISSING
        return "" if "#" not in reader.letters and _COMMENT.match(line) else line

    def fits(cell: str) -> bool:
        is_whole = " " not in cell or (is_parted and not reader.symbols)  # as 1 120 may be
        return squashed(cell) in wanted or (is_whole and reader.reads(cell))

    is_parted = any(mark in text for mark in "\t;|")
    marks = "".join(mark for mark in MARKS + " " if mark not in reader.letters) or "\t"
    text = "\n".join(map(kept, text.splitlines()))
    if '"' in reader.letters:
        text = re.sub(f"[^{marks}\n]+", lambda cell: '"' + cell[0].replace('"', '""') + '"', text)
    separator, rows = split_rows(text, fits, marks)
    rows = {number: [cell.strip() for cell in row] for number, row in rows.items()}
    listed = list(rows.values())
    early = (cell for row in listed[:30] for cell in row if reader.cleaned(cell) != MISSING)
    has_numbers = any(map(reader.reads, early))

    def is_data(row: list[str]) -> bool:
        if any(squashed(cell) in wanted for cell in row):
            return False
        below = listed[(at := listed.index(row)) + 1 :][:200]
        if not at and not row[0] and below and below[0][0] == "0":
            return False  # pandas heads its index with nothing, and a column with no name with 0
        is_headed = at > 0 and sum(map(bool, listed[at - 1])) >= len(row) > 1
        return not below or (is_headed and _recurs(row, below)) or reader.is_data(row, below)

    if reader.symbols or has_numbers:
        header, rows = split_header(rows, wanted, is_data)
    elif wanted or max(map(len, listed), default=0) > 1:
        header, rows = split_header(rows, wanted)
    else:
        header = []
    widths = {len(row) for row in rows.values()}
    one_column = len(header) == 1 or (not header and 1 in widths)
    if separator == "," and not reader.symbols and one_column and widths <= {1, 2}:
        rows = {number: [",".join(row)] for number, row in rows.items()}  # decimal commas
    return header, {number: row for number, row in rows.items() if len(header) < 2 or row != header}


def _wrapped(rows: Rows, reader: _Reader) -> dict[int, str]:
    lines = {number: "\n".join(cells).strip() for number, cells in rows.items()}
    for number, line in lines.items():
        if "\n\n" in line:
            raise InputError(
                f"line {number} has an empty cell. For a missing observation, write ?."
            )
    if not reader.symbols and len(rows) > 1 and any("\n" in line for line in lines.values()):
        raise InputError(
            "several numbers stand on a line, under no heading. Choose a column by its number, "
            "or put one number on each line."
        )
    return lines


def _counts_up(column: Sequence[str]) -> bool:
    """Does it number the rows? A cell that is no whole number does not count against that."""
    cells = [tidy(cell).removesuffix(".0") for cell in column[:1000]]
    starts = [int(cell) - n for n, cell in enumerate(cells) if re.fullmatch("[0-9]{1,9}", cell)]
    return len(starts) >= max(3, 0.75 * len(cells)) and len(set(starts)) == 1


def _chosen(
    header: list[str], columns: Sequence[Sequence[str]], reader: _Reader, column: str | int | None
) -> int:
    """The column that was asked for, or else the only one that holds mostly observations."""

    def named(ks: Sequence[int]) -> str:
        return ", ".join(
            repr(header[k]) if k < len(header) and header[k] else str(k + 1) for k in ks
        )

    every = range(len(columns))
    if column is not None:
        headed = [k for k in every if header[k:] and squashed(header[k]) == squashed(str(column))]
        if len(fitting := headed or [k for k in every if str(k + 1) == str(column)]) != 1:
            how_many = "more than one column" if fitting else "no column"
            raise InputError(f"there is {how_many} {column!r}. The columns are {named(every)}.")
    elif len(fitting := [k for k in every if any(columns[k]) or any(header[k : k + 1])]) > 1:
        others = [k for k in fitting if any(columns[k]) and not _counts_up(columns[k])]
        fitting = [k for k in others if reader.mostly_reads(columns[k])]
        fitting = fitting if fitting or reader.symbols else others  # a column of words
    if len(fitting) > 1:
        raise InputError(
            f"{len(fitting)} columns could be the observations: {named(fitting)}. "
            "Choose one, with --column or column=."
        )
    if not fitting:
        listed = ", ".join(map(str, reader.symbols[:40]))
        raise InputError(
            f"no column holds the model's symbols: {listed}." if listed else "no column holds data."
        )
    return fitting[0]


def _observed(path: PathLike, reader: _Reader, lines: dict[int, str]) -> Observed:
    def read(text: str) -> Observed:
        return observe(reader.symbols, text if reader.symbols else text.split("\n"))

    with naming(path):
        try:
            return read("\n".join(lines.values()))
        except InputError:
            for number, line in lines.items():
                with naming(f"line {number}"):
                    read(line)
            raise
