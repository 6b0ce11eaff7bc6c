"""Reading one record of a GenBank file, with its coding sequences (CDS)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hmmteach.bio.sequences import BACTERIAL, Gene, Record
from hmmteach.errors import InputError

# Several pieces, as in "join(1..90,200..290)" or "complement(join(1..90,200..290))".
_JOINED = re.compile(r"(?P<reverse>complement\()?(?:join|order)\((?P<pieces>.*)\)(?(reverse)\))")
# One piece, as in "1..90", "complement(<1..90)" or "J00194.1:100..202". A "<" or ">" says that the
# gene goes on beyond that end.
_PIECE = re.compile(
    r"(?P<reverse>complement\()?(?P<other_record>[\w.]+:)?(?P<cut_left><?)(?P<first>\d+)"
    r"(?:\.\.(?P<cut_right>>?)(?P<last>\d+))?(?(reverse)\))"
)


class _Piece(NamedTuple):
    """One unbroken stretch of a CDS, with positions as in `Region`."""

    start: int
    end: int
    strand: int
    lacks_beginning: bool
    lacks_end: bool
    is_in_other_record: bool


def genbank_record(entry: str) -> Record:
    """Read the text from a 'LOCUS' line up to the next '//' line."""
    head, _, origin = entry.partition("\nORIGIN")
    locus = re.match(r"LOCUS\s+(?P<name>\S+)(?:.*?\s(?P<length>\d+) (?:bp|aa))?", head)
    if not locus:
        raise InputError(f"a record begins with {head[:20]!r}, and not with 'LOCUS'.")
    ids = dict(re.findall(r"\n(VERSION|ACCESSION) +(\w\S*)", head))
    name = ids.get("VERSION") or ids.get("ACCESSION") or locus["name"]

    letters = origin.partition("\n")[2].translate(str.maketrans("", "", "0123456789 \t\n"))
    stated = locus["length"]
    if letters and stated and int(stated) != len(letters):
        raise InputError(f"{name}: expected sequence length {stated}, found {len(letters)}.")

    genes: list[Gene] = []
    # A feature's key is indented by 5 spaces, and its other lines by 21.
    for feature in re.split(r"\n(?= {0,8}\S)", head.partition("\nFEATURES")[2]):
        if cds := re.match(r"\s+CDS\s(.*)", feature, re.DOTALL):
            genes += _genes(cds[1], name)
    return Record(name, letters, tuple(genes))


def _genes(cds: str, record: str) -> Iterator[Gene]:
    """One `Gene` for each piece of a CDS, in the order in which the pieces are translated."""
    location, *lines = re.split(r"\n\s*/(?=\w)", cds)
    # The lines are reversed so that, of two qualifiers with one name, the first is kept.
    qualifiers = dict(re.findall(r'^(\w+)="?([^"\n]*)', "\n".join(reversed(lines)), re.MULTILINE))
    name = (qualifiers.get("gene") or qualifiers.get("locus_tag", "")).strip()
    codon_start = qualifiers.get("codon_start", "1").strip()
    code = qualifiers.get("transl_table", str(BACTERIAL)).strip()
    if codon_start not in ("1", "2", "3") or not code.isdecimal():
        raise InputError(f"{record}: the CDS {name!r} has a wrong /codon_start or /transl_table.")
    pieces = _pieces("".join(location.split()))
    if pieces is None:
        raise InputError(f"{record}: the place of the CDS {name!r} cannot be read.")

    phase = int(codon_start) - 1
    for index, piece in enumerate(pieces):
        if not piece.is_in_other_record:
            yield Gene(
                piece.start,
                piece.end,
                piece.strand,
                name,
                record,
                has_start=index == 0 and phase == 0 and not piece.lacks_beginning,
                has_stop=index == len(pieces) - 1 and not piece.lacks_end,
                phase=phase,
                code=int(code),
            )
        phase = (phase - (piece.end - piece.start)) % 3  # a codon may span two pieces


def _pieces(location: str) -> list[_Piece] | None:
    """The pieces of a location in the order of translation, or None if it cannot be read."""
    joined = _JOINED.fullmatch(location)
    texts = (joined["pieces"] if joined else location).split(",")
    outer_strand = 1
    if joined and joined["reverse"]:
        outer_strand = -1
        texts.reverse()

    pieces = []
    for text in texts:
        found = _PIECE.fullmatch(text)
        if not found:
            return None
        start, end = int(found["first"]) - 1, int(found["last"] or found["first"])
        if not 0 <= start < end:
            return None
        strand = -outer_strand if found["reverse"] else outer_strand
        cut_left, cut_right = bool(found["cut_left"]), bool(found["cut_right"])
        pieces.append(
            _Piece(
                start,
                end,
                strand,
                lacks_beginning=cut_left if strand == 1 else cut_right,
                lacks_end=cut_right if strand == 1 else cut_left,
                is_in_other_record=bool(found["other_record"]),
            )
        )
    return pieces
