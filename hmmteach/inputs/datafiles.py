"""One sequence of observations from a file: as columns of a table, or wrapped over lines."""

import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs import columns
from hmmteach.inputs.alphabet import Label, alphabet_of
from hmmteach.inputs.arguments import checked_path
from hmmteach.inputs.choosing import choose_column, name_of, position_of, sample_of
from hmmteach.inputs.delimited import MAX_BYTES, is_workbook, workbook_rows
from hmmteach.inputs.features import feature_names
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.inputs.grid import COMMENT_MARK
from hmmteach.inputs.headers import SHEET_ERROR, squashed
from hmmteach.inputs.layout import TOTAL_OR_DATA, Table
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observed, observe
from hmmteach.inputs.readings import Choices, Result, the_only_result
from hmmteach.inputs.separators import SEPARATORS

_COMMENT = re.compile(rf"\n(?!{SHEET_ERROR}|#[,;\t])#.*")  # but not #N/A, nor a heading that is #
_NO_BREAK_SPACE = re.compile(r"[\u00a0\u202f\u2009](?<=\d.)(?=\d{3}(?!\d))")  # in 1 120
_KEPT_QUOTE = "\ue000"  # stands for a " that is a part of a cell, while the cells are split
_ALLOWED: dict[str, Sequence[str]] = {
    "separator": list(SEPARATORS),
    "decimal": [".", ","],
    "empty_lines": ["missing", "skip"],
}


def read_observations(
    path: PathLike,
    column: str | int | Sequence[str | int] | None = None,
    *,
    index: str | int | None = None,
    separator: Literal[",", ";", "|", "tab", "space", "none"] | None = None,
    header: int | None = None,
    decimal: Literal[".", ","] | None = None,
    last_line: int | None = None,
    empty_lines: Literal["missing", "skip"] | None = None,
) -> Any:
    r"""Read one sequence of observations from a table, in a text file or an .xlsx file.

    Most files need no argument but the column. If a file can be read in more than one way, the
    error shows what each way gives, and the arguments that choose it.

    Parameters
    ----------
    path : str or Path
        The file, of at most 20 MB.
    column : str, int or list, optional
        The column's heading, or its number counting from 1. A list of columns gives the features
        of one sequence.
    index : str or int, optional
        A column, such as the dates, by which results and pictures name each position.
    separator : {",", ";", "|", "tab", "space", "none"}, optional
        What stands between the cells of a row.
    header : int, optional
        The line that holds the headings, counting from 1. It is 0 if there are none.
    decimal : {".", ","}, optional
        The decimal mark. The other of the two may mark thousands.
    last_line : int, optional
        The last line of data, counting from 1.
    empty_lines : {"missing", "skip"}, optional
        Whether an empty row among the data is a missing observation.

    Returns
    -------
    ndarray, list or Observed
        Numbers come as a float array, with NaN where one is missing. Words come as a list, with
        None where one is missing. With `index` or a list of columns, the result is a sequence
        that every function takes, and that has `.values`, `.features` and `.index`.

    Examples
    --------
    >>> from pathlib import Path
    >>> import hmmteach as ht
    >>> _ = Path("quakes.csv").write_text("year,count\n1900,13\n1901,\n1902,8\n")
    >>> ht.read_observations("quakes.csv", column="count").tolist()
    [13.0, nan, 8.0]
    >>> ht.read_observations("quakes.csv", index="year").index.tolist()
    [1900, 1901, 1902]
    """
    if isinstance(column, Iterable) and not isinstance(column, str):
        column = list(column)
    choices = Choices(column=column, index=index, separator=separator, header=header)
    choices.update(decimal=decimal, last_line=last_line, empty_lines=empty_lines)
    observed = read_observed(checked_path(path), (), choices, say=lambda _: None)
    if index is not None or isinstance(column, list):
        return observed
    if observed.symbols:
        return np.array([*observed.symbols, None], object)[observed.values].tolist()
    return observed.values.copy()


def read_observed(
    path: PathLike, symbols: tuple[Label, ...], choices: Choices, say: Callable[[str], None]
) -> Observed:
    """Read a file as a sequence of these symbols, or of numbers or words if there are none.

    `choices` are the arguments of `read_observations`. `say` is told what was set aside.
    """
    _check(choices)
    text = _text(path, "".join(map(str, symbols)))
    if is_workbook(path):
        choices = Choices(choices, sheet=True, separator="tab" if "\t" in text else "none")
    with naming(path):
        result = the_only_result(partial(_read, text, symbols), choices)
    for note in result.notes:
        say(note)
    return result.observed


def _check(choices: Choices) -> None:
    if isinstance(choices.get("column"), list) and not choices["column"]:
        raise InputError("the list of columns is empty.")
    for name, value in choices.items():
        if value is not None and name in _ALLOWED and value not in _ALLOWED[name]:
            raise InputError(f"{name} must be one of {_ALLOWED[name]}, not {value!r}.")
        is_a_line = value is None or (type(value) is int and value >= 0)
        if name in ("header", "last_line") and not is_a_line:
            raise InputError(f"{name} must be the number of a line, not {value!r}.")


def _text(path: PathLike, in_symbols: str) -> str:
    """The file as lines of text. A comment leaves a mark, so that lines keep their numbers."""
    if is_workbook(path):
        with naming(path):
            rows = workbook_rows(path)
        width = max(map(len, rows), default=0)
        lines = ("\t".join(map(_as_saved, row + [""] * (width - len(row)))) for row in rows)
        text = "\n".join(lines)
    else:
        text = read_text(path, MAX_BYTES)
        if "\r" in text:
            text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    if text.startswith("sep="):  # a first line that is meant for Excel
        text = text[len("sep=;") :]
    if "#" in text and "#" not in in_symbols:
        are_labels = len(re.findall(r"\n#\w+[,;\t]", text)) > text.count("\n") / 2  # as in #1,12
        if not are_labels:
            text = _COMMENT.sub("\n" + COMMENT_MARK, "\n" + text)[1:]
    if '"' in in_symbols:
        text = text.replace('"', _KEPT_QUOTE)
    if not text.isascii():
        text = _NO_BREAK_SPACE.sub("", text)
    return text if text.endswith("\n") else text + "\n"


def _as_saved(cell: str) -> str:
    """A workbook's cell on one line, and a date without the time that openpyxl gives it."""
    return " ".join(cell.split()).removesuffix(" 00:00:00").replace('"', _KEPT_QUOTE)


def _read(text: str, symbols: tuple[Label, ...], choices: Choices) -> Result:
    """One reading of the file, from its text to its observations."""
    given = [*_as_list(choices.get("column")), *_as_list(choices.get("index"))]
    # A number may be that of a column, so it shows no row to be the header.
    wanted = {squashed(str(name)) for name in given if not str(name).isdecimal()} - {""}
    table = Table(text, symbols, wanted, choices)
    if len(table.lines) == 1 and not any(table.headings) and not given:  # it runs along the line
        along = range(max(k + 1 for k, cell in enumerate(table.grid.row(table.lines[0])) if cell))
        return Result(_observed(table, table.lines, along, symbols, may_wrap=True), table.notes)

    sample = sample_of(table)
    index = [position_of(table, name) for name in _as_list(choices.get("index"))]
    column = choices.get("column")
    if column is None:
        column = choose_column(table, sample, index, symbols)
    chosen = [position_of(table, name) for name in _as_list(column)]
    if len(set(chosen)) < len(chosen):
        raise InputError("a column is named twice.")
    others = [cells for k, cells in enumerate(sample) if cells and k not in chosen]
    if others and not given:
        table.notes.append(f"The observations are read from column {chosen[0] + 1}.")

    is_wrapped = bool(symbols) and any(map(alphabet_of(symbols).holds_several, sample[chosen[0]]))
    lines = _with_empty_lines(table, others, is_wrapped)
    if len(chosen) > 1:
        observed = _features(table, lines, {k: sample[k] for k in chosen})
    else:
        observed = _observed(table, lines, chosen, symbols, may_wrap=not others)
    _ask_about_a_total(table, lines, chosen, observed)
    if index:
        observed = replace(observed, index=columns.as_index(table.grid.cells(lines, index[:1])))
    return Result(observed, table.notes)


def _ask_about_a_total(table: Table, lines: Array, chosen: list[int], observed: Observed) -> None:
    """A last row with no time of its own may be a total, if its number fits that."""
    labels = [cell for k, cell in enumerate(table.grid.row(lines[-1])) if k not in chosen]
    if labels and table.kind(labels[0]) == "value":
        return
    if _ends_with_a_total(observed.column(0) if observed.features else observed):
        table.choices.choose("last_line", [int(lines[-1]), int(lines[-2])], TOTAL_OR_DATA)


def _as_list(given: Any) -> list[Any]:
    if isinstance(given, list):
        return list(given)
    return [] if given is None else [given]


def _with_empty_lines(table: Table, others: list[list[str]], is_wrapped: bool) -> Array:
    """The lines of the observations. An empty row may be a missing one, if no row has a label."""
    empty = table.empty_lines
    are_labelled = any(
        columns.steps(cells) == {1} or not columns.mostly(columns.is_number, cells)
        for cells in others
    )
    is_clear = not len(empty) or are_labelled or is_wrapped
    possible = ["skip"] if is_clear else ["missing", "skip"]
    doubt = f"Line {min(empty[:1], default=0)} is empty, which could be a missing observation."
    if table.choices.choose("empty_lines", possible, doubt) == "skip":
        return table.lines
    return np.sort(np.append(table.lines, empty))


def _observed(
    table: Table,
    lines: Array,
    chosen: Sequence[int],
    symbols: tuple[Label, ...] = (),
    may_wrap: bool = False,
) -> Observed:
    """The cells of these columns as one sequence, row after row. An error names the line."""
    cells = table.grid.cells(lines, chosen).replace(_KEPT_QUOTE, '"')
    try:
        if symbols:
            return columns.as_symbols(cells, symbols, may_wrap)
        if not columns.holds_numbers(cells):
            return columns.as_words(cells)
        usual = "," if table.separator == ";" else "."
        marks = columns.decimal_marks(cells, len(chosen) if len(lines) > 1 else 1, usual)
        if table.choices.get("sheet") and "," not in cells:  # openpyxl gives numbers with a point
            marks = ["."]
        doubt = "A point or a comma in the numbers could be a decimal mark, or mark thousands."
        return observe((), columns.as_numbers(cells, table.choices.choose("decimal", marks, doubt)))
    except columns.CellError as error:
        reason, position = error.args
    n = position // len(chosen)
    if n == 0 and len(lines) > 1 and not any(table.headings):
        reason += f" If this line is the header, add header={lines[0]}."
    elif n == len(lines) - 1 and n > 0:
        reason += f" If this line is not data, add last_line={lines[-2]}."
    raise InputError(f"line {lines[n]}{reason}")


def _features(table: Table, lines: Array, chosen: dict[int, list[str]]) -> Observed:
    """These columns, which come with their first cells, as the features of one sequence."""
    numeric = [k for k in sorted(chosen) if columns.holds_numbers("\n".join(chosen[k]))]
    values, symbols = {}, {}
    if numeric:  # they are read together, since they have one decimal mark
        rows = _observed(table, lines, numeric).values.reshape(len(lines), -1)
        values = dict(zip(numeric, rows.T, strict=True))
    for k in set(chosen) - set(numeric):
        words = _observed(table, lines, [k])
        values[k], symbols[k] = np.where(words.missing, np.nan, words.values), words.symbols
    return Observed(
        symbols=(),
        values=read_only(np.array([values[k] for k in chosen]).T),
        features=feature_names(name_of(table, k) for k in chosen),
        feature_symbols=tuple(symbols.get(k, ()) for k in chosen) if symbols else (),
    )


def _ends_with_a_total(observed: Observed) -> bool:
    """Whether the last number is the sum of three or more before it, or their mean."""
    above, last = observed.values[:-1], observed.values[-1]
    if observed.symbols or len(above) < 3 or last in above:
        return False
    total, count = np.nansum(above), np.count_nonzero(~np.isnan(above))
    return math.isclose(total, last) or (last % 1 != 0 and math.isclose(total, last * count))
