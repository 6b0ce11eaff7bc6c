"""The text inside a file, which may be a notebook, a workbook or an archive."""

import gzip
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO

from hmmteach.errors import InputError
from hmmteach.inputs.files import decode
from hmmteach.privacy.tables import ROWS

MAX_BYTES = 2_000_000  # that are looked at, of a file or of each file in an archive
MAX_NOTEBOOK_BYTES = 200_000_000  # since a notebook can only be read whole
MAX_MEMBERS = 2_000
MAX_DEPTH = 2  # of archives inside archives

# The bytes with which these kinds of file begin.
_ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b"
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


def texts_in(file: IO[bytes], name: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each piece of text, after the name of the file that holds it.

    Raises
    ------
    InputError
        If it is an archive or a workbook that cannot be opened.
    """
    start = file.read(MAX_BYTES)
    if start.startswith((_ZIP, _GZIP)) and depth < MAX_DEPTH:
        file.seek(0)
        unpack = _texts_in_zip if start.startswith(_ZIP) else _texts_in_gzip
        try:
            yield from unpack(file, name, depth + 1)
        except Exception as error:  # a damaged or encrypted archive fails in many ways
            raise InputError(str(error)) from None
    elif start.startswith(b"{") and b'"cell_type"' in start:
        for text in _texts_in_notebook(start + file.read(MAX_NOTEBOOK_BYTES)):
            yield name, text
    else:
        yield name, _as_text(start)


def is_binary(start: bytes) -> bool:
    """Do a file's first bytes show that it is not plain text?"""
    return start.startswith(b"%PDF") or (b"\0" in start and not start.startswith(_UTF_16))


def _as_text(data: bytes) -> str:
    """Whatever text can be read from the bytes. A database or a tar file may have some in it."""
    if data.isascii() or is_binary(data):
        # Other bytes are replaced and not dropped, or scattered letters would join up into words.
        return data.decode(errors="replace")
    try:
        return decode(data)
    except InputError:
        return data.decode("utf-16" if data.startswith(_UTF_16) else "utf-8", errors="ignore")


def _texts_in_notebook(data: bytes) -> list[str]:
    """Each cell's source and outputs, and the metadata. A damaged notebook is one text."""
    try:
        notebook = json.loads(data)
        texts = ["".join(cell["source"]) for cell in notebook["cells"]]
        texts += [str(cell["outputs"]) for cell in notebook["cells"] if cell.get("outputs")]
        return [*texts, str(notebook.get("metadata"))]  # which has any saved state of widgets
    except (ValueError, LookupError, TypeError, RecursionError):
        return [_as_text(data[:MAX_BYTES])]


def _texts_in_gzip(file: IO[bytes], name: str, depth: int) -> Iterator[tuple[str, str]]:
    with gzip.open(file) as unpacked:
        start = unpacked.read(MAX_BYTES)
    yield from texts_in(io.BytesIO(start), name.removesuffix(".gz"), depth)


def _texts_in_zip(file: IO[bytes], name: str, depth: int) -> Iterator[tuple[str, str]]:
    """The texts of each file in a zip, or of each sheet if the zip is an Excel workbook."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" in archive.namelist():
            for sheet in _sheets(file):
                yield name, sheet
            return
        for member in archive.infolist()[:MAX_MEMBERS]:
            with archive.open(member) as inner:
                yield from texts_in(inner, member.filename, depth)


def _sheets(file: IO[bytes]) -> Iterator[str]:
    """The top of each sheet of a workbook, with tabs between its cells."""
    import openpyxl

    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size for the sheet
            rows = list(islice(sheet.iter_rows(values_only=True), ROWS))
            width = max(map(len, rows), default=0)
            lines = []
            for row in rows:
                cells = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
                lines.append("\t".join(cells + [""] * (width - len(cells))))
            yield "\n".join(lines)
