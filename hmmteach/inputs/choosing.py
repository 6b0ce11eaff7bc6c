"""Which column of a table holds the observations, and which only label its rows."""

from functools import partial
from typing import Any

from hmmteach.errors import InputError
from hmmteach.inputs import columns
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.headers import SAMPLE, filled, squashed
from hmmteach.inputs.layout import Table
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.readings import MOST_SHOWN

MOST_LISTED = 40  # columns or symbols, in a message
FEWEST_COUNTED = 5  # fewer observations may count up by chance


def sample_of(table: Table) -> list[list[str]]:
    """The first cells of each column; or, if all of those are missing, some later ones."""

    def cells_of(lines: Array) -> list[list[str]]:
        by_column = zip(*map(table.grid.row, lines), strict=True)
        return [list(cells) if any(map(columns.as_word, cells)) else [] for cells in by_column]

    early = cells_of(table.lines[:SAMPLE])
    if all(early):
        return early
    later = cells_of(table.lines[:: len(table.lines) // 1000 + 1])
    return [first or filled(rest) for first, rest in zip(early, later, strict=True)]


def position_of(table: Table, name: Any) -> int:
    """The position of the column with this heading, or else of the one with this number."""
    exactly = [k for k, heading in enumerate(table.headings) if heading == str(name)]
    loosely = [k for k, h in enumerate(table.headings) if h and squashed(h) == squashed(str(name))]
    by_number = [k for k in range(table.width) if str(k + 1) == str(name)]
    found = (by_number or exactly) if isinstance(name, int) else (exactly or loosely or by_number)
    if len(found) != 1:
        how_many = "more than one column" if found else "no column"
        every = ", ".join(repr(name_of(table, k)) for k in range(table.width)[:MOST_LISTED])
        raise InputError(f"there is {how_many} {name!r}. The columns are {every}.")
    return found[0]


def name_of(table: Table, k: int) -> str | int:
    """The column's heading if that names no other, or else its number."""
    heading = table.headings[k]
    return heading if squashed(heading) and table.headings.count(heading) == 1 else k + 1


def choose_column(
    table: Table, sample: list[list[str]], index: list[int], symbols: tuple[Label, ...]
) -> Any:
    """The name of the one column that can hold the observations. If there are several, it asks."""
    used = [k for k in range(table.width) if (sample[k] or table.headings[k]) and k not in index]
    if len(used) > 1 and not table.headings[used[0]] and all(table.headings[k] for k in used[1:]):
        used = used[1:]  # pandas and R leave the heading of the rows' names empty
    possible = _possible_columns(sample, used, symbols) if len(used) > 1 else used
    if not possible:
        listed = ", ".join(map(str, symbols[:MOST_LISTED]))
        what = f"the model's symbols: {listed}" if symbols else "data"
        raise InputError(f"no column holds {what}.")
    names = [name_of(table, k) for k in possible]
    listed = ", ".join(map(repr, names[:MOST_LISTED]))
    doubt = f"{len(names)} columns could be the observations: {listed}."
    options: list[Any] = names[: MOST_SHOWN - 1]
    are_numbers = all(columns.mostly(columns.is_number, sample[k]) for k in possible)
    if 1 < len(names) <= MOST_LISTED and are_numbers and not symbols:
        options.append(names)  # as the features of one sequence
    return table.choices.choose("column", options, doubt)


def _possible_columns(
    sample: list[list[str]], used: list[int], symbols: tuple[Label, ...]
) -> list[int]:
    """The columns of values. So are those of words, if the values could be times or names."""
    first = used[0]
    with_data = [k for k in used if sample[k] and not _labels_the_rows(sample[k], k == first)]
    is_value = partial(columns.are_symbols, symbols=symbols) if symbols else columns.is_number
    if not with_data:  # the observations may count up too, by chance
        with_data = [k for k in used[1:] if sample[k] and columns.mostly(is_value, sample[k])]
    values = [k for k in with_data if columns.mostly(is_value, sample[k])]
    if symbols or not all(k == first or _only_rises(sample[k]) for k in values):
        return values
    return with_data


def _labels_the_rows(cells: list[str], is_first: bool) -> bool:
    """Whether they are dates, or count up by one, or are a first column of different words."""
    if columns.mostly(columns.is_date, cells):
        return True
    if columns.mostly(columns.is_number, cells):
        present = list(filter(columns.as_word, cells))
        is_no_chance = is_first or len(present) >= FEWEST_COUNTED or columns.are_years(present)
        return is_no_chance and columns.steps(cells) == {1}
    are_words = not columns.mostly(lambda cell: cell[0].isdigit(), cells)
    return is_first and are_words and len(set(cells)) == len(cells)


def _only_rises(cells: list[str]) -> bool:
    steps = columns.steps(cells)
    return len(filled(cells)) > 2 and bool(steps) and min(steps) >= 0
