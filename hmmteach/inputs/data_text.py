"""A data file, or a sheet of a workbook, as lines of plain text that keep their numbers."""

import io
import re
from collections.abc import Collection

from hmmteach.inputs.delimited import MAX_BYTES, is_workbook, workbook_rows
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.inputs.grid import COMMENT_MARK
from hmmteach.inputs.headers import SHEET_ERROR, squashed
from hmmteach.inputs.readings import Choices

KEPT_QUOTE = "\ue000"  # stands for a " that is a part of a cell, while the cells are split
_COMMENT = re.compile(rf"\n(?!{SHEET_ERROR}|#[,;\t])#.*")  # but not #N/A, nor a heading that is #
_NO_BREAK_SPACE = re.compile(r"[\u00a0\u202f\u2009](?<=\d.)(?=\d{3}(?!\d))")  # in 1 120


def text_of(path: PathLike, in_symbols: str, wanted: Collection[str], choices: Choices) -> str:
    """The text, which ends with a line break. A character `in_symbols` has no special meaning."""
    if is_workbook(path):
        with naming(path):
            rows = workbook_rows(path, choices.get("sheet"))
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
        text = _without_comments(_with_header_uncommented(text, wanted, choices.get("header")))
    if '"' in in_symbols:
        text = text.replace('"', KEPT_QUOTE)
    if not text.isascii():
        text = _NO_BREAK_SPACE.sub("", text)
    return text if text.endswith("\n") else text + "\n"


def _as_saved(cell: str) -> str:
    """A workbook's cell on one line, and a date without the time that openpyxl gives it."""
    return " ".join(cell.split()).removesuffix(" 00:00:00").replace('"', KEPT_QUOTE)


def _with_header_uncommented(text: str, wanted: Collection[str], header: int | None) -> str:
    """Some programs, numpy among them, write the headings as one of the first comments."""
    start = re.match(r"(?:\s*#.*\n)*\s*.*", text)  # the comments, and the line after them
    assert start is not None
    lines = start[0].split("\n")
    if header is None:
        naming_lines = [n for n, line in enumerate(lines, start=1) if _names_one(line, wanted)]
        header = max(naming_lines, default=0)
    if 0 < header <= len(lines) and _COMMENT.match("\n" + lines[header - 1]):
        lines[header - 1] = lines[header - 1].lstrip("# ")
    return "\n".join(lines) + text[start.end() :]


def _names_one(line: str, wanted: Collection[str]) -> bool:
    cells = [*re.split(r"[,;|\t]", line), *re.split(r"[,;|\s]", line)]
    return any(squashed(cell) in wanted for cell in cells)


def _without_comments(text: str) -> str:
    are_labels = len(re.findall(r"\n#\w+[,;\t]", text)) > text.count("\n") / 2  # as in #1,12
    return text if are_labels else _COMMENT.sub("\n" + COMMENT_MARK, "\n" + text)[1:]
