"""Telling the observations in a data file from its headings, totals and other columns."""

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import MISSING, Label
from hmmteach.inputs.delimited import squashed, tidy, without_decimal_zero
from hmmteach.inputs.observations import MISSING_WORDS, is_number, observe

_SUMMARY_NAMES = ("total", "totals", "grandtotal", "sum", "mean", "average")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# The ways to write 1234.5: a mark for thousands, and the decimal marks that go with it.
_NUMBER_STYLES = ((" ", ",."), ("'", ",."), (",", "."), (".", ","))


def _in_thousands(group_marks: str, decimal_marks: str) -> re.Pattern[str]:
    """The pattern of a number such as 1,234.5, with these marks."""
    return re.compile(rf"[-−+]?\d{{1,3}}(?:[{group_marks}]\d{{3}})+(?:[{decimal_marks}]\d+)?")


_IN_THOUSANDS = _in_thousands(" ,.'", ",.")


class Recogniser:
    """Knows what the observations look like: these symbols, or numbers if there are no symbols."""

    def __init__(self, symbols: tuple[Label, ...]) -> None:
        self.symbols = symbols
        self.characters = set("".join(map(str, symbols)))  # all that occur in the symbols
        self._names = {str(symbol).lower() for symbol in symbols}
        self.reads = cache(self._reads)  # a file has the same few cells many times

    def _reads(self, text: str) -> bool:
        """Whether the text can be read as observations."""
        if not self.symbols:
            return is_number(text) or bool(_IN_THOUSANDS.fullmatch(tidy(text)))
        try:
            observe(self.symbols, text)
        except InputError:
            return False
        return True

    def mostly_reads(self, cells: Iterable[str]) -> bool:
        """Whether most of the first 200 cells that hold something are observations."""
        present = list(islice((cell for cell in map(self.cleaned, cells) if cell != MISSING), 200))
        readable = [cell for cell in present if self.reads(cell)]
        return len(readable) > len(present) / 2

    def cleaned(self, cell: str) -> str:
        """A tidy cell, with MISSING for any way of writing a missing value."""
        if cell in self._names or (not self.symbols and _PLAIN_NUMBER.fullmatch(cell)):
            return cell  # nearly all cells are like this, and tidying is slow
        cell = tidy(cell)
        if cell.lower() in self._names:
            return cell
        if cell.lower() in MISSING_WORDS:
            return MISSING
        return without_decimal_zero(cell)  # pandas writes 6 as 6.0 if a value is missing

    def is_data(self, row: list[str], below: Sequence[list[str]]) -> bool:
        """Whether a row holds observations, perhaps with a typing mistake, and not headings."""
        words = re.findall(r"[^\s,;]+", "\n".join(row).lower())
        if not words or not self.symbols:
            has_number = any(re.fullmatch(r"[-+−.]?\d\S*", cell) for cell in row)
            return has_number or all(self.cleaned(cell) == MISSING for cell in row)
        if words[0][0].isdigit():
            return True
        if all(len(name) == 1 for name in self._names):
            return self._is_data_of_letters(row, words, below)
        if any(self.reads(cell) for cell in row if cell):
            return True
        near_misses = [w for w in words if difflib.get_close_matches(w, self._names, cutoff=0.75)]
        return len(near_misses) >= len(words) / 2

    def _is_data_of_letters(
        self, row: list[str], words: list[str], below: Sequence[list[str]]
    ) -> bool:
        """`is_data` for symbols of one letter each, in which a heading may happen to be spelled."""
        # "data" can be read as DNA, but a word above lines of one letter each is a heading.
        if len(words[0]) > 1 and len(below) > 1 and all(len(later[0]) == 1 for later in below[1:]):
            return False
        if self.reads("\n".join(row).lower()):
            return words not in (["dna"], ["rna"])  # D, R and N are letters for uncertain bases
        letters = "".join(words)
        known = [letter for letter in letters if letter in self._names]
        if len(known) > len(letters) / 2:  # data with a typing mistake
            return True
        return len(row) > 1 and any(cell.lower() in self._names for cell in row)

    def is_footer(self, last_row: list[str], first_row: list[str]) -> bool:
        """Whether a table's last row is a total, or a remark such as the source of the data."""
        name, *rest = last_row
        if name[:1].isdigit() or self.reads(name):
            return False
        rows_begin_with_numbers = first_row[0][:1].isdigit()
        is_remark = not rest or (rows_begin_with_numbers and not any(rest))
        return is_remark or squashed(name) in _SUMMARY_NAMES


def counts_up(column: Sequence[str]) -> bool:
    """Whether a column only numbers the rows, as 1, 2, 3… do. A few other cells are tolerated."""
    cells = [tidy(cell).removesuffix(".0") for cell in column[:1000]]
    # In such a column, each number differs from its position by the same amount.
    offsets = [int(cell) - n for n, cell in enumerate(cells) if re.fullmatch("[0-9]{1,9}", cell)]
    return len(offsets) >= max(3, 0.75 * len(cells)) and len(set(offsets)) == 1


def without_thousands_marks(cells: list[str]) -> list[str]:
    """Turn "1,234.5" or "1.234,5" into "1234.5", if the whole column shows which style it has."""
    if not any(map(_IN_THOUSANDS.fullmatch, cells)):
        return cells
    for group_mark, decimal_marks in _NUMBER_STYLES:
        if _surely_marks_thousands(group_mark, decimal_marks, cells):
            ungrouped = (cell.replace(group_mark, "") for cell in cells)
            return [re.sub(f"[{decimal_marks}]", ".", cell) for cell in ungrouped]
    return cells


def _surely_marks_thousands(mark: str, decimal_marks: str, cells: list[str]) -> bool:
    """Whether the mark parts thousands wherever it occurs, and cannot be the decimal mark."""
    marked = [cell for cell in cells if mark in cell]
    if not marked or not all(map(_in_thousands(mark, decimal_marks).fullmatch, marked)):
        return False
    if mark not in ",.":
        return True
    # "1,234" could be a decimal. It is not if some cell is like "1,234,567" or like "5.25".
    other_decimal_mark = re.compile(rf"[{decimal_marks}](?!\d{{3}}$)")
    return any(cell.count(mark) > 1 or other_decimal_mark.search(cell) for cell in cells)
