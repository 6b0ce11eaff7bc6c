"""Observations from the command line: the symbols themselves, or a file of them."""

import csv
import difflib
import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence

import click

from hmmteach import bio
from hmmteach.core.errors import InputError
from hmmteach.core.files import naming, read_text
from hmmteach.core.observations import Observed, observe
from hmmteach.core.validation import Label

MAX_BYTES = 100_000_000
Symbols = tuple[Label, ...]


def given_sequences(symbols: Symbols, given: str) -> list[Observed]:
    if not os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises on a long sequence)
        if re.search(r"[/\\]|\w\.[a-z]{2,5}$", given) and not _readable(symbols, given):
            raise InputError(f"There is no file {given}.")
        return [observe(symbols, given)]
    if bio.is_sequence_file(given):
        sequences = []
        for record in bio.read_sequences(given):
            with naming(f"{given}, record {record.name}"):
                sequences.append(observe(symbols, record.sequence))
        return sequences
    text = read_text(given, MAX_BYTES)
    with naming(given):
        return [observe(symbols, _symbols_in(symbols, text))]


def _readable(symbols: Symbols, text: str) -> bool:
    try:
        observe(symbols, text)
    except InputError:
        return False
    return True


def _symbols_in(symbols: Symbols, text: str) -> str:
    """One sequence, wrapped over lines or down a column, below any title and header."""
    rows, header = _rows(symbols, text), list[str]()
    while (
        len(rows) > 1 and len(header) < 2 and _is_heading(symbols, rows[first := next(iter(rows))])
    ):
        header = [cell for cell in rows.pop(first) if cell]
        click.echo(f"Line {first} is read as a heading: {', '.join(header)[:60]}", err=True)
    spaced = {n: cells if len(cells) > 1 else cells[0].split() for n, cells in rows.items()}
    columns = list(itertools.zip_longest(*spaced.values(), fillvalue=""))
    if len(columns) > 1 and len(rows) > 1 and (len(header) > 1 or any(map(_counts_up, columns))):
        rows = {n: [cell] for n, cell in zip(rows, _best_column(symbols, columns), strict=True)}
    for number, cells in rows.items():
        if not any(cells):
            raise InputError(f"line {number} has no observation. For a missing one, write ?.")
    whole = ",".join(itertools.chain(*rows.values()))
    if not _readable(symbols, whole):
        for number, cells in rows.items():
            with naming(f"line {number}"):
                observe(symbols, ",".join(cells))
    return whole


def _rows(symbols: Symbols, text: str) -> dict[int, list[str]]:
    """The cells of each line, by its number. A spreadsheet's #N/A or #REF! is no comment."""
    last = text.rstrip("\r\n").rpartition("\n")[2]
    separator = next((mark for mark in "\t;," if mark in last), ",")
    rows = {}
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            cells = (
                next(csv.reader([line], delimiter=separator))
                if '"' in line
                else line.split(separator)
            )
        except csv.Error as error:
            raise InputError(f"line {number}: {error}.") from None
        cells = [cell.strip() for cell in cells]
        if any(cells) and ("#" in symbols or not re.match(r"#(?![A-Z/0]+[!?]|N/A)", line)):
            rows[number] = cells
    return rows


def _is_heading(symbols: Symbols, cells: Sequence[str]) -> bool:
    """Words that are nothing like the symbols, as opposed to symbols with a slip among them."""
    names = {str(symbol).lower() for symbol in symbols}
    words = re.findall(r"[^\s,;]+", ",".join(cells).lower())
    if _readable(symbols, ",".join(cells)):
        return words in (["dna"], ["rna"])  # which IUPAC's letters happen to spell
    if not words or words[0][0].isdigit() or names & {cell.lower() for cell in cells}:
        return False
    if all(len(name) == 1 for name in names):
        letters = "".join(words)
        return sum(letter in names for letter in letters) <= len(letters) / 2
    alike = sum(bool(difflib.get_close_matches(word, names, cutoff=0.75)) for word in words)
    return alike < len(words) / 2


def _counts_up(column: Sequence[str]) -> bool:
    return len(column) > 2 and any(
        all(cell == str(number) for number, cell in enumerate(column, start)) for start in (0, 1)
    )


def _best_column(symbols: Symbols, columns: Sequence[Sequence[str]]) -> Sequence[str]:
    """The one that holds mostly symbols."""

    def holds_symbols(column: Sequence[str]) -> bool:
        counts = Counter(column)
        return 2 * sum(n for cell, n in counts.items() if _readable(symbols, cell)) > len(column)

    fitting = [column for column in columns if not _counts_up(column) and holds_symbols(column)]
    if len(fitting) > 1:
        raise InputError(f"{len(fitting)} columns could be the observations. Keep one of them.")
    if not fitting:
        raise InputError(
            f"no column holds the model's symbols: {', '.join(map(str, symbols[:40]))}."
        )
    return fitting[0]
