"""One sequence of observations from a file: as columns of a table, or wrapped over lines."""

import math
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
from hmmteach.inputs.data_text import KEPT_QUOTE, text_of
from hmmteach.inputs.dates import is_newest_first
from hmmteach.inputs.delimited import is_workbook, sheet_names
from hmmteach.inputs.features import feature_names
from hmmteach.inputs.files import PathLike, naming
from hmmteach.inputs.headers import SAMPLE, squashed
from hmmteach.inputs.layout import TOTAL_OR_DATA, Table
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observed, observe
from hmmteach.inputs.readings import Choices, Result, the_only_result
from hmmteach.inputs.separators import SEPARATORS

_ALLOWED: dict[str, Sequence[str]] = {
    "separator": [*SEPARATORS, "wrapped"],
    "totals": ["skip", "data"],
    "order": ["reversed", "file"],
    "decimal": [".", ","],
    "empty_lines": ["missing", "skip"],
}


def read_observations(
    path: PathLike,
    column: str | int | Sequence[str | int] | None = None,
    *,
    index: str | int | None = None,
    separator: Literal[",", ";", "|", "tab", "space", "none", "wrapped"] | None = None,
    header: int | None = None,
    decimal: Literal[".", ","] | None = None,
    last_line: int | None = None,
    empty_lines: Literal["missing", "skip"] | None = None,
    totals: Literal["skip", "data"] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    sheet: str | None = None,
    order: Literal["reversed", "file"] | None = None,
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
    separator : {",", ";", "|", "tab", "space", "none", "wrapped"}, optional
        What stands between the cells of a row. "wrapped" is for a file that is no table: its values
        have spaces between them, and run on from each line to the next.
    header : int, optional
        The line that holds the headings, counting from 1. It is 0 if there are none.
    decimal : {".", ","}, optional
        The decimal mark. The other of the two may mark thousands.
    last_line : int, optional
        The last line of data, counting from 1.
    empty_lines : {"missing", "skip"}, optional
        Whether an empty row among the data is a missing observation.
    totals : {"skip", "data"}, optional
        What a row among the data is, if it has a label such as "Subtotal".
    missing : str, number or list, optional
        What else the file writes for a missing value, such as "." or -999.
    sheet : str, optional
        The name of a workbook's sheet. By default it is the first.
    order : {"reversed", "file"}, optional
        With "reversed", the last row is the first observation.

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
    choices.update(totals=totals, missing=missing, sheet=sheet, order=order)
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
    text = text_of(path, "".join(map(str, symbols)), _wanted_headings(choices), choices)
    if is_workbook(path):
        choices = Choices(choices, is_workbook=True, separator="tab" if "\t" in text else "none")
    elif choices.get("separator") == "wrapped":
        text = "\n".join([*text.split(), ""])
        choices = Choices(choices, separator="none", header=0, last_line=text.count("\n"))
    with naming(path):
        try:
            result = the_only_result(partial(_read, text, symbols), choices)
        except InputError as error:
            raise InputError(f"{error}{_about_other_sheets(path, choices)}") from None
    for note in result.notes:
        say(note)
    return result.observed


def _named_columns(choices: Choices) -> list[Any]:
    return [*_as_list(choices.get("column")), *_as_list(choices.get("index"))]


def _wanted_headings(choices: Choices) -> set[str]:
    """Those that were asked for. A number is that of a column, unless it is a year in quotes."""
    names = [name for name in _named_columns(choices) if isinstance(name, str)]
    headings = [name for name in names if not name.isdecimal() or columns.are_years([name])]
    return set(map(squashed, headings)) - {""}


def _about_other_sheets(path: PathLike, choices: Choices) -> str:
    """A line to add to an error, if the data may be on another sheet."""
    if not is_workbook(path) or choices.get("sheet") is not None:
        return ""
    first, *others = sheet_names(path)
    if not others:
        return ""
    return f'\nThat is in the sheet "{first}". For the next one, add sheet="{others[0]}".'


def _check(choices: Choices) -> None:
    if isinstance(choices.get("column"), list) and not choices["column"]:
        raise InputError("the list of columns is empty.")
    if len(_as_list(choices.get("index"))) > 1:
        raise InputError("index must be one column. Join a year and a month into one date first.")
    for name, value in choices.items():
        if value is not None and name in _ALLOWED and value not in _ALLOWED[name]:
            raise InputError(f"{name} must be one of {_ALLOWED[name]}, not {value!r}.")
        is_a_line = value is None or (type(value) is int and value >= 0)
        if name in ("header", "last_line") and not is_a_line:
            raise InputError(f"{name} must be the number of a line, not {value!r}.")


def _read(text: str, symbols: tuple[Label, ...], choices: Choices) -> Result:
    """One reading of the file, from its text to its observations."""
    given = _named_columns(choices)
    table = Table(text, symbols, _wanted_headings(choices), choices)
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
    return Result(_in_time_order(table, lines, chosen, index, observed), table.notes)


def _in_time_order(
    table: Table, lines: Array, chosen: list[int], index: list[int], observed: Observed
) -> Observed:
    """Many files have the newest row first. If their index or first column shows that, it asks."""
    times = index[:1] or [k for k in range(table.width) if k not in chosen][:1]
    some_lines = lines[:: len(lines) // SAMPLE + 1]
    possible = ["file"]
    if times and is_newest_first(columns.as_index(table.grid.cells(some_lines, times))):
        possible = ["reversed", "file"]
    doubt = "The dates run backwards, with the newest first."
    order = table.choices.choose("order", possible, doubt)
    return observed[::-1] if order == "reversed" else observed


def _ask_about_a_total(table: Table, lines: Array, chosen: list[int], observed: Observed) -> None:
    """A last row with no time of its own may be a total, if its number fits that."""
    labels = [cell for k, cell in enumerate(table.grid.row(lines[-1])) if k not in chosen]
    if labels and table.kind(labels[0]) == "value":
        return
    if _ends_with_a_total(observed.column(0) if observed.features else observed):
        table.choices.choose("last_line", [int(lines[-1]), int(lines[-2])], TOTAL_OR_DATA)


def _as_list(given: Any) -> list[Any]:
    if isinstance(given, list | tuple):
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
    cells = table.grid.cells(lines, chosen).replace(KEPT_QUOTE, '"')
    cells = columns.with_missing(cells, _as_list(table.choices.get("missing")))
    try:
        if symbols:
            return columns.as_symbols(cells, symbols, may_wrap)
        if not columns.holds_numbers(cells):
            return columns.as_words(cells)
        cells = columns.without_unit(cells)
        usual = "," if table.separator == ";" else "."
        marks = columns.decimal_marks(cells, len(chosen) if len(lines) > 1 else 1, usual)
        if table.choices.get("is_workbook") and "," not in cells:  # its numbers come with a point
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
