"""Observations from the command line: the symbols themselves, or a file of them."""

import difflib
import os
import re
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


def _cells(line: str) -> list[str]:
    cells = [cell.strip().strip('"') for cell in re.split("[,;\t]", line)]
    return [cell for cell in cells if cell]


def _symbols_in(symbols: Symbols, text: str) -> str:
    """One sequence, wrapped over lines or down a column, below any title and header."""
    lines = [(number, _cells(line)) for number, line in enumerate(text.splitlines(), start=1)]
    lines = [
        (n, cells) for n, cells in lines if cells and (cells[0] in symbols or cells[0][0] != "#")
    ]
    header: Sequence[str] = ()
    while len(lines) > 1 and _is_heading(symbols, lines[0][1]):
        number, header = lines.pop(0)
        click.echo(f"Line {number} is read as a heading: {', '.join(header)[:60]}", err=True)
    rows = [cells if len(cells) > 1 else cells[0].split() for _, cells in lines]
    if len(rows) > 1 and len(rows[0]) > 1 and len({len(row) for row in rows}) == 1:
        columns = list(zip(*rows, strict=True))
        if len(header) == len(columns) or any(map(_counts_up, columns)):
            return _only_column(symbols, columns)
    whole = "\n".join(",".join(cells) for _, cells in lines)
    if not _readable(symbols, whole):
        for number, cells in lines:
            with naming(f"line {number}"):
                observe(symbols, ",".join(cells))
    return whole


def _is_heading(symbols: Symbols, cells: Sequence[str]) -> bool:
    """Words that are nothing like the symbols, as opposed to symbols with a slip among them."""
    names = {str(symbol).lower() for symbol in symbols}
    words = re.findall(r"[^\s,]+", ",".join(cells).lower())
    if all(len(name) == 1 for name in names):
        letters = "".join(words)
        if _readable(symbols, letters):
            return letters in ("dna", "rna")  # which IUPAC's letters happen to spell
        return (
            letters[0] not in "0123456789" and sum(c in names for c in letters) <= len(letters) / 2
        )
    alike = sum(bool(difflib.get_close_matches(word, names, cutoff=0.75)) for word in words)
    return not _readable(symbols, ",".join(cells)) and alike < len(words) / 2


def _counts_up(column: Sequence[str]) -> bool:
    return len(column) > 2 and any(
        all(cell == str(number) for number, cell in enumerate(column, start)) for start in (0, 1)
    )


def _only_column(symbols: Symbols, columns: Sequence[Sequence[str]]) -> str:
    texts = [",".join(column) for column in columns if not _counts_up(column)]
    fitting = [text for text in texts if _readable(symbols, text)]
    if len(fitting) > 1:
        raise InputError(
            f"{len(fitting)} columns could be the observations. Keep only one of them."
        )
    return (fitting or texts or [",".join(columns[-1])])[-1]
