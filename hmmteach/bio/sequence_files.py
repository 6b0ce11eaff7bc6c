"""Reading FASTA, A2M, GenBank, Stockholm and Clustal files."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from hmmteach.bio.genbank import genbank_record
from hmmteach.bio.sequences import Alignment, Record, tidy
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import checked_path
from hmmteach.inputs.files import PathLike, decode, naming

MAX_BYTES = 300_000_000  # once unzipped; the longest human chromosome fits
MAX_CELLS = 50_000_000  # of an alignment
# How each format begins. The name of the group that matches is the name of the format.
_OPENING = re.compile(
    r"^[ \t]*(?:(?P<FASTA>>)|(?P<GenBank>LOCUS\s)|(?P<Stockholm>#\sSTOCKHOLM)"
    r"|(?P<Clustal>CLUSTAL|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign) .*multiple sequence alignment))",
    re.MULTILINE,
)
_FILE_NAME = re.compile(r"\.(fa|fna|fasta|gb|gbk|gbff|gz|txt)$")
_NOT_SEQUENCES = ("ss_pred", "ss_conf", "ss_dssp", "sa_dssp")  # HH-suite's notes on structure

Sequences: TypeAlias = str | Record | Iterable[str | Record]


def is_sequence_file(path: PathLike) -> bool:
    r"""Whether a file begins as a FASTA, GenBank, Stockholm or Clustal file does.

    Parameters
    ----------
    path : str or Path
        The file, which may be gzipped. Its name plays no part.

    Returns
    -------
    bool
        True if a line in its first 10,000 bytes opens one of those formats.

    Examples
    --------
    >>> from pathlib import Path
    >>> from hmmteach import bio
    >>> _ = Path("sample.txt").write_text(">first\nGATTACA")
    >>> bio.is_sequence_file("sample.txt")
    True
    """
    with naming(path):
        head = _unzipped(path, 10_000)
    # Every opening is ASCII, to which UTF-16 only adds zeros, so the encoding does not matter.
    ascii_head = re.sub(rb"[\x80-\xff]+", b" ", head.replace(b"\0", b""))
    return bool(_OPENING.search(ascii_head.decode()))


def read_sequences(path: PathLike) -> list[Record]:
    r"""Read every sequence in a file.

    Parameters
    ----------
    path : str or Path
        A FASTA or GenBank file, or any alignment that `read_alignment` reads. The content decides
        the format, and whether the file is gzipped. It may hold 300 MB once unzipped.

    Returns
    -------
    list of Record
        Each has a `name`, a `sequence` and, from GenBank, `genes`. The sequence is in capitals,
        without gaps or a closing '*'.

    Examples
    --------
    >>> from pathlib import Path
    >>> from hmmteach import bio
    >>> _ = Path("contigs.fa").write_text(">first any description\nacgt\n>second\nGATTACA\n")
    >>> [(record.name, record.sequence) for record in bio.read_sequences("contigs.fa")]
    [('first', 'ACGT'), ('second', 'GATTACA')]
    """
    with naming(path):
        return [replace(record, sequence=tidy(record.sequence)) for record in _records(_text(path))]


def as_records(given: Sequences) -> list[Record]:
    """Tidy records with distinct names, from letters, FASTA text, records, or a list of these."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if all(isinstance(item, str) and len(item) == 1 for item in items):
        items = ["".join(map(str, items))]  # a list of letters, or a Biopython Seq
    records: list[Record] = []
    for item in items:
        if isinstance(item, Record):
            records.append(item)
        elif isinstance(item, str) and item.lstrip().startswith(">"):
            records += _records(item)
        elif isinstance(item, Path) or _FILE_NAME.search(str(item)[-10:]):
            raise InputError(f"{str(item)!r} is a file's name: read it with bio.read_sequences.")
        else:
            records.append(Record(f"sequence{len(records) + 1}", item))
    named: dict[str, Record] = {}
    for number, record in enumerate(records, start=1):
        name = record.name
        while name in named:  # as in ">contig 1" and ">contig 2"
            name += f"_{number}"
        named[name] = Record(name, tidy(record.sequence), record.genes)
    return list(named.values())


def read_alignment(path: PathLike) -> Alignment:
    r"""Read the alignment in a file.

    Parameters
    ----------
    path : str or Path
        A Stockholm, Clustal, A2M or aligned FASTA file, which may be gzipped. FASTA rows of
        unequal length are read as A2M without its dots (that is, A3M): lower case is an insertion.

    Returns
    -------
    Alignment
        The `names` and the `rows`, in capitals, with '-' for a gap.

    Examples
    --------
    >>> from pathlib import Path
    >>> from hmmteach import bio
    >>> _ = Path("family.a2m").write_text(">cat\nAC-T\n>dog\nACggGT\n")
    >>> bio.read_alignment("family.a2m").rows
    ('AC---T', 'ACGGGT')
    """
    with naming(path):
        text = _text(path)
        if len(re.findall(r"^[ \t]*(?:#\sSTOCKHOLM|CLUSTAL\s)", text, re.MULTILINE)) > 1:
            raise InputError("the file holds several alignments. Save the one you want on its own.")
        records = _records(text)
        names = [record.name for record in records]
        rows = [record.sequence for record in records]
        if len(set(map(len, rows))) > 1:
            rows = _with_dots(rows)
        _check_widths(names, rows, "Align the sequences first.")
    return Alignment(tuple(names), tuple(re.sub("[.~]", "-", row.upper()) for row in rows))


def _with_dots(rows: list[str]) -> list[str]:
    """Put back the dots that an A2M file may leave out, so that its rows have equal length.

    A2M writes insertions in lower case: ["AC", "AggC"] becomes ["A..C", "AggC"]. Rows that are
    not A2M are returned as they are.
    """
    # Each row becomes: an insertion, a match column, an insertion, a match column, and so on.
    split_rows = [re.split("([A-Z-])", row) for row in rows]
    if len(set(map(len, split_rows))) > 1 or len(split_rows[0]) == 1:
        return rows
    widths = [max(map(len, column)) for column in zip(*split_rows, strict=True)]
    if len(rows) * sum(widths) > MAX_CELLS:
        raise InputError(f"the alignment has over {MAX_CELLS:,} letters and gaps, the limit.")
    padded = ["".join(map(str.ljust, parts, widths)) for parts in split_rows]
    return [row.replace(" ", ".") for row in padded]


def _check_widths(names: list[str], rows: list[str], advice: str) -> None:
    """Refuse rows of unequal length. The message ends with the advice."""
    for name, row in zip(names, rows, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(
                f"{name} has {len(row)} columns, but {names[0]} has {len(rows[0])}. {advice}"
            )


def _unzipped(path: PathLike, count: int) -> bytes:
    """The first `count` bytes of a file, unzipped if it is a gzip file."""
    with Path(checked_path(path)).open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):  # how every gzip file begins
            return file.read(count)
        try:
            return gzip.GzipFile(fileobj=file).read(count)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("the gzip file is damaged or cut short. Download it again.") from None


def _text(path: PathLike) -> str:
    data = _unzipped(path, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"the file holds more than the limit of {MAX_BYTES / 1e6:g} MB.")
    return decode(data)


def _records(text: str) -> list[Record]:
    """The records of a file in any of the formats, with their gaps and letter case as written."""
    # Reading through StringIO turns every kind of line ending into "\n".
    text = io.StringIO(text.replace("\N{NO-BREAK SPACE}", " "), newline=None).read()
    opening = _find_opening(text)
    file_format = str(opening.lastgroup)
    text = text[opening.start() :].strip()
    if file_format in ("GenBank", "Stockholm") and not text.endswith("//"):
        raise InputError("the closing '//' line is missing, so the file may be cut short.")
    if file_format == "FASTA":
        records = list(_fasta(text))
    else:
        records = []
        with naming(f"this cannot be read as {file_format}"):
            for entry in _entries(text):
                if file_format == "GenBank":
                    records.append(genbank_record(entry))
                else:
                    records += _interleaved(entry)
    if not records:
        raise InputError("the file holds no sequence.")
    for record in records:
        if not record.sequence:
            raise InputError(f"the record {record.name!r} has no sequence.")
    return records


def _find_opening(text: str) -> re.Match[str]:
    """Find where the first record begins. A title may stand above it, but a sequence may not."""
    # FASTQ is tested first, because its lines of qualities may start with ">".
    if re.match(r"\s*@.*\n[A-Za-z]+\n\+", text):
        raise InputError("this is FASTQ, which is not read. Convert it to FASTA.")
    opening = _OPENING.search(text)
    if not opening:
        raise InputError(
            "this is not FASTA, GenBank, Stockholm or Clustal: no line starts with '>', 'LOCUS', "
            "'# STOCKHOLM' or 'CLUSTAL'. Above a bare sequence, add a line such as '>my sequence'."
        )
    if stray := re.search(r"^[A-Za-z]{20,}\s*$", text[: opening.start()], re.MULTILINE):
        line = text.count("\n", 0, stray.start()) + 1
        raise InputError(f"line {line} holds a sequence, but no '>name' line is above it.")
    return opening


def _entries(text: str) -> list[str]:
    """The parts of a file between its '//' lines."""
    parts = re.split(r"\n[ \t]*//[ \t]*$", text, flags=re.MULTILINE)
    return [part.strip() for part in parts if part.strip()]


def _fasta(text: str) -> Iterator[Record]:
    """The records of a FASTA text that begins with '>'. Comments start with ';' or '#'."""
    for number, entry in enumerate(re.split(r"\n[ \t]*>", text[1:]), start=1):
        title, _, lines = entry.partition("\n")
        words = title.split()
        name = words[0] if words else f"sequence{number}"
        if name not in _NOT_SEQUENCES:
            without_comments = re.sub(r"\n[ \t]*[;#].*", "", "\n" + lines)
            yield Record(name, "".join(without_comments.split()))


def _interleaved(entry: str) -> list[Record]:
    """The rows of a Stockholm or Clustal alignment.

    Below a heading come blocks of lines. Each line holds a name, and the next letters of that row.
    """
    pieces: dict[str, list[str]] = {}
    for line in map(str.strip, entry.split("\n")[1:]):
        if line.startswith("#") or not line.strip("*:. \t"):  # remarks, and marks of conservation
            continue
        row = re.fullmatch(r"(?P<name>\S+)\s+(?P<letters>[A-Za-z.~*-]+)(?:\s+\d+)?", line)
        if not row:
            raise InputError(f"the line {line[:60]!r} is not a name and then its letters.")
        pieces.setdefault(row["name"], []).append(row["letters"])
    names = list(pieces)
    rows = ["".join(letters) for letters in pieces.values()]
    _check_widths(names, rows, "The file may be cut short, or two rows may share a name.")
    return list(map(Record, names, rows))
