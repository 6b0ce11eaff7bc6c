"""Reading a pasted table: from a spreadsheet, or as CSV, Markdown, LaTeX, Python or MATLAB."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.inputs.delimited import split_rows
from hmmteach.inputs.headers import NO_HEADER, count_above_data, possible_headers
from hmmteach.inputs.numbers import exact

MAX_CHARACTERS = 200_000
_TOTALS = {"total", "totals", "sum", "row sum", "σ", "∑"}
# A line that holds no data: a Markdown rule, Excel's "sep=" line, or a comment.
_NOT_A_ROW = re.compile(r"[\s|:+=]*-{3}[-\s|:+=]*|\s*sep=.\s*|\s*#.*")
_LATEX = re.compile(r"\\(begin|end)\{\w+\}(\{[lcr| ]+\})?|\\(hline|toprule|midrule|bottomrule)")
_ITEM = re.compile(r'"[^"]*"|[^\s,/\[\]]+(?:\s*/\s*[\d.]+)?')  # in a Python or MATLAB list
_FRACTION_START = re.compile(r"[-−+]?\d*[.,/]\d")  # as in 0.7, 0,7 or 7/10


class Pasted(NamedTuple):
    """The numbers of a table, as they were typed, and its headings if it had them."""

    rows: list[list[str]]
    row_names: list[str] | None = None
    column_names: list[str] | None = None

    def transposed(self) -> "Pasted":
        rows = [list(column) for column in zip(*self.rows, strict=True)]
        return Pasted(rows, self.column_names, self.row_names)


def read_pasted(text: str, known: Collection[str] = (), expected: int = 0) -> Pasted:
    """The numbers, as typed, and any headings. `known` holds the names of the model's states.

    In a table of the `expected` width, a blank first or last column is one of zeros, not a margin.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"That is more than {MAX_CHARACTERS:,} characters: paste just one table.")
    rows = _trimmed(_split(text), expected)
    if not any(_is_number(cell) for row in rows for cell in row):
        raise InputError("There are no numbers in what was pasted.")
    table = _with_headings_apart(_names_first(rows), known)
    _check_rectangular(table)
    table = _without_total_row(table, known)
    return _without_total_row(table.transposed(), known).transposed()  # the same for a column


def _with_headings_apart(rows: list[list[str]], known: Collection[str]) -> Pasted:
    """Take off the first row and the first column, where they hold names and not numbers."""
    header = None
    if len(rows) > 1 and _has_header(rows, known):
        header, rows = rows[0], rows[1:]
    width = max(map(len, rows))
    first_column = [row[0] for row in rows]
    # A header may leave room above the rows' names: it is one cell short, or has a corner cell.
    leaves_room = header is not None and (len(header) == width - 1 or _has_corner(header))
    if width == 1 or not (leaves_room or _are_names(first_column)):
        return Pasted(rows, None, header)
    if header and len(header) >= width:
        header = header[1:]  # without its corner cell
    return Pasted([row[1:] for row in rows], first_column, header)


def _check_rectangular(table: Pasted) -> None:
    width = max(map(len, table.rows))
    for number, row in enumerate(table.rows, start=1):
        if len(row) != width:
            raise InputError(
                f"Pasted row {number} has {len(row)} numbers, but another has {width}."
            )
    if table.column_names and len(table.column_names) != width:
        raise InputError(
            f"The pasted table has {len(table.column_names)} headings for {width} columns."
        )


def _split(text: str) -> list[list[str]]:
    """The cells of each line. It is empty if the text has no digit."""
    text = _as_plain_table(text.lstrip("\ufeff"))
    lines = [line for line in text.splitlines() if line.strip() and not _NOT_A_ROW.fullmatch(line)]
    numeric = [line for line in lines if re.search(r"\d", line)]
    if not numeric:
        return []
    # "1 / 2" and "50 %" are one number each, even where spaces separate the cells.
    lines = [re.sub(r" */ *", "/", line).replace(" %", "%") for line in lines]
    with_clear_separators = [line for line in numeric if re.search(r"[\t;|]", line)]
    if len(with_clear_separators) > len(numeric) / 2:
        separators = "\t;|"
    elif _commas_separate(lines):
        separators = ","
    else:
        separators = " "
    _, cells = split_rows("\n".join(lines), _is_number, separators)
    return [[cell.strip() for cell in row] for row in cells.values()]


def _as_plain_table(text: str) -> str:
    """Rewrite a LaTeX table, or a list in square brackets, as lines of cells parted by tabs."""
    text = re.sub(r"\[(\d+,|,\d+)\]", "", text)  # R prints [1,] and [,1] around a matrix
    if "\\\\" in text or "\\begin" in text:
        text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", _LATEX.sub("", text))
        return text.replace("$", "").replace("\\\\", "\n").replace("&", "\t")
    if listed := re.fullmatch(r"[\w\s=.(]*\[(.*)\][\s,)]*", text, re.DOTALL):  # A = array([…])
        rows = re.split(r"\][\s,]*\[|;", listed[1].replace("'", '"'))
        return "\n".join("\t".join(_ITEM.findall(row)) for row in rows)
    return text


def _commas_separate(lines: Sequence[str]) -> bool:
    """Whether the commas separate cells, and are not decimal commas as in "0,7 0,3"."""
    if all(re.fullmatch(r"\s*\d+,\d+\s*", line) for line in lines):
        if any(re.fullmatch(r"\s*0,([2-9]|\d\d+)\s*", line) for line in lines):
            return False  # 0,7 is far likelier to be a probability than the two numbers 0 and 7
        raise InputError(
            f"{lines[-1].strip()!r} could be one number or two. "
            "Separate numbers with spaces or semicolons."
        )
    # A space between numbers, or between a name and a number, shows that spaces separate the cells.
    spaced = any(re.search(r"\d,\d+%?\s+[\d.]|^[^,]+\s\d+,\d+%?\s*$", line) for line in lines)
    return any("," in line for line in lines) and not spaced


def _trimmed(rows: list[list[str]], expected: int) -> list[list[str]]:
    """The rows without empty ones, empty margins, or lines of words above and below the table.

    A table that is `expected` cells wide, and has no names, keeps its blank outer columns.
    """
    rows = [row for row in rows if any(row)]
    numeric = [i for i, row in enumerate(rows) if _is_row_of_numbers(row)]
    if not numeric:
        return rows
    rows = rows[: numeric[-1] + 1]
    width = max(len(rows[i]) for i in numeric)
    first = min(count_above_data(rows), numeric[0])
    header = _header_of(rows)
    if header is not None and header < first and not _is_title(rows[header]):
        first = header
    rows = rows[first:]

    if all(len(row) == expected and not _are_names(row) for row in rows):
        return rows
    filled_columns = [j for j in range(width) if any(row[j] for row in rows if j < len(row))]
    return [row[filled_columns[0] : filled_columns[-1] + 1] for row in rows]


def _header_of(rows: Sequence[list[str]]) -> int | None:
    """The position of the row of headings, if there is one."""
    number = possible_headers(dict(enumerate(rows, start=1)))[0]
    return None if number == NO_HEADER else number - 1


def _names_first(rows: list[list[str]]) -> list[list[str]]:
    """In a table with a header, put the rows' names first, and drop any other column of words.

    The names are the first column of words that are all different.
    """
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or not _are_names(rows[0]):
        return rows
    names = None
    numbers = []
    for column in zip(*rows, strict=True):
        cells = column[1:]
        if not _are_names(cells) or any(map(_is_number, cells)):
            numbers.append(column)
        elif names is None and len(set(cells)) == len(cells):
            names = column
    if names is None or not numbers:
        return rows
    return [list(row) for row in zip(names, *numbers, strict=True)]


def _is_row_of_numbers(row: Sequence[str]) -> bool:
    """Whether a row is mostly numbers, apart from its name. "Table 2 of the notes" is not."""
    numbers = [cell for cell in row if _is_number(cell)]
    words = [cell for cell in row[1:] if cell and not _is_number(cell)]
    return len(numbers) > 0 and len(numbers) >= len(words)


def _is_title(row: Sequence[str]) -> bool:
    words = [cell for cell in row if cell]
    return len(words) == 1 and not _is_number(words[0])


def _has_header(rows: Sequence[list[str]], known: Collection[str]) -> bool:
    """Whether the first row holds the columns' names. `known` holds the names of the states."""
    top, *below = rows
    corner, *rest = top
    is_above_fractions = any(_is_number(cell) and not cell.isdecimal() for cell in below[0])
    # The corner says nothing, unless it is the only cell. Some of the names may be numbers.
    if _are_names(rest or top) and (_header_of(rows) == 0 or is_above_fractions):
        return True

    # Symbols are often numbered, as the faces of a die are, and then they look like a row.
    numbers = top if _is_number(corner) else rest
    are_whole = all(cell.isdecimal() for cell in numbers)
    if not are_whole or len(numbers) < 2 or len(set(numbers)) < len(numbers):
        return False
    if corner in known and not _is_number(corner):  # this is that state's row
        return False
    leaves_room_for_names = not corner or len(below[0]) > len(top)
    if leaves_room_for_names:
        return _counts_up(numbers) or _are_names([row[0] for row in below])
    has_a_row_per_state = len(below) == len(known)
    if sorted(numbers) == ["0", "1"]:  # this is also a row of probabilities
        return not _is_number(corner) and has_a_row_per_state and below[0][0] in known
    return is_above_fractions or (_counts_up(numbers) and has_a_row_per_state)


def _has_corner(header: Sequence[str]) -> bool:
    """Whether the header's first cell names no column: it is empty, or a word before 1, 2, 3…."""
    return not header[0] or (not _is_number(header[0]) and _counts_up(header[1:]))


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2… or 1, 2, 3…, and at least two."""
    numbers = [str(n) for n in range(len(cells) + 1)]
    return len(cells) > 1 and list(cells) in (numbers[:-1], numbers[1:])


def _are_names(cells: Sequence[str]) -> bool:
    """Whether the cells hold some words, and no fractions. A slip such as 0.7x is not a word."""
    words = [cell for cell in cells if cell and not cell.isdecimal()]
    return bool(words) and not any(_FRACTION_START.match(w) or _is_number(w) for w in words)


def _is_number(cell: str) -> bool:
    try:
        exact(cell, arithmetic=False)
    except InputError:
        return False
    return True


def _without_total_row(table: Pasted, known: Collection[str]) -> Pasted:
    """Drop a last row that is called "total" or the like, unless a state has that name."""
    rows, names, columns = table
    if names and len(names) > 1 and names[-1].lower() in _TOTALS and names[-1] not in known:
        return Pasted(rows[:-1], names[:-1], columns)
    return table
