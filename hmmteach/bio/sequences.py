"""DNA and proteins: their letters, the stretches marked on them, and the codes between them."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, overload

import numpy as np

from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import observe

DATA = Path(__file__).parent / "data"
BASES = "ACGT"
UNKNOWN_BASE = len(BASES)  # the code of a base that is uncertain, such as N
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
CODONS = tuple(map("".join, itertools.product(BASES, repeat=3)))
# The standard code, in the order of CODONS. A star is a stop codon.
MEANINGS = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
# How common each amino acid is in proteins at large: HMMER's null model, to four places.
BACKGROUND = np.array([
    0.0788, 0.0152, 0.0535, 0.0668, 0.0397, 0.0695, 0.0229, 0.0590, 0.0594, 0.0964,
    0.0238, 0.0414, 0.0483, 0.0396, 0.0541, 0.0683, 0.0541, 0.0673, 0.0114, 0.0305,
])  # fmt: skip
LONG_GAP = 10  # this many uncertain bases in a row count as a hole in the sequence

_COMPLEMENT = str.maketrans("ACGTRYKMBVDH", "TGCAYRMKVBHD")
_NO_GAPS = str.maketrans("", "", "-.~ \t\r\n")
BACTERIAL = 11  # NCBI's number for the genetic code of most bacteria and archaea


@dataclass(frozen=True)
class Region:
    """A stretch of a sequence, such as a gene or a CpG island.

    Positions count from 0 along the forward strand, so the stretch is `dna[start:end]`.

    Attributes
    ----------
    start, end : int
        Its first position, and the position just after its last.
    strand : int, default 0
        +1 for the forward strand, −1 for the reverse strand, or 0 if it has no strand.
    name : str, default ""
        Its own name.
    record : str, default ""
        The name of the sequence that it lies on.

    Examples
    --------
    >>> from hmmteach import bio
    >>> region = bio.Region(2, 5)
    >>> "GATTACA"[region.start : region.end], region.length
    ('TTA', 3)
    """

    start: int
    end: int
    strand: int = 0
    name: str = ""
    record: str = ""

    @property
    def length(self) -> int:
        """The number of letters in the stretch."""
        return self.end - self.start


@dataclass(frozen=True)
class Gene(Region):
    """A coding sequence with its stop codon, or a part of one.

    Attributes
    ----------
    start, end, strand, name, record
        Its place and its name, as in `Region`. The strand is +1 or −1.
    has_start, has_stop : bool, default True
        Whether it begins with its start codon, and whether it ends with its stop codon.
    phase : int, default 0
        The number of bases before its first whole codon.
    code : int, default 11
        NCBI's number for its genetic code.
    bits : float, default 0
        For a predicted gene, the log-odds of its codons against DNA between genes.

    Examples
    --------
    >>> from hmmteach import bio
    >>> gene = bio.Gene(0, 6, strand=1, has_stop=False)
    >>> gene.partial, bio.protein("ATGAAA", gene)
    (True, 'MK')
    """

    has_start: bool = True
    has_stop: bool = True
    phase: int = 0
    code: int = BACTERIAL
    bits: float = 0.0

    @property
    def partial(self) -> bool:
        """Whether the gene lacks its start codon, its stop codon or both."""
        return not (self.has_start and self.has_stop)


@dataclass(frozen=True)
class Record:
    """One sequence of a file, with the coding sequences that the file annotates.

    Attributes
    ----------
    name : str
        The first word of a FASTA title, or the accession of a GenBank record.
    sequence : str
        Its letters.
    genes : tuple of Gene, default ()
        From a GenBank file, one `Gene` for each piece of each CDS.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.Record("contig1", "GATTACA").sequence
    'GATTACA'
    """

    name: str
    sequence: str = field(repr=False)
    genes: tuple[Region, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Alignment(Sequence[str], Displayable):
    """Sequences that are aligned in columns. It behaves as the list of its rows.

    Attributes
    ----------
    names : tuple of str
        The name of each row.
    rows : tuple of str
        The rows, which have equal length. A gap is '-'.

    Examples
    --------
    >>> from hmmteach import bio
    >>> alignment = bio.Alignment(("cat", "dog", "rat"), ("AC-T", "ACGT", "A--T"))
    >>> alignment[0], alignment[1:].names
    ('AC-T', ('dog', 'rat'))
    """

    names: tuple[str, ...]
    rows: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Alignment of {len(self):,} rows>"

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    @overload
    def __getitem__(self, part: int) -> str: ...
    @overload
    def __getitem__(self, part: slice) -> "Alignment": ...
    def __getitem__(self, part: int | slice) -> "str | Alignment":
        if isinstance(part, slice):
            return Alignment(self.names[part], self.rows[part])
        return self.rows[part]


def tidy(sequence: str) -> str:
    """The sequence in capitals, without gaps, white space or the '*' that closes a protein."""
    if not isinstance(sequence, str):
        raise InputError(f"A sequence is a string of letters, not a {type(sequence).__name__}.")
    return sequence.upper().translate(_NO_GAPS).removesuffix("*")


def bases(dna: str) -> Array:
    """The codes of the bases: 0, 1, 2, 3 for A, C, G, T (or U), and otherwise UNKNOWN_BASE."""
    return observe(tuple(BASES), tidy(dna)).values


def is_dna(letters: str, share: float = 0.9) -> bool:
    """Whether at least this share of the capital letters are A, C, G, T, U or N.

    X is not counted, because it masks letters in both DNA and proteins.
    """
    counted = len(letters) - letters.count("X")
    nucleotides = sum(letters.count(base) for base in "ACGTUN")
    return counted > 0 and nucleotides >= share * counted


def reverse_complement(dna: str) -> str:
    """The other strand of the DNA, read in its own direction.

    Parameters
    ----------
    dna : str
        The bases, in either case. U is read as T, and gaps and white space are dropped.

    Returns
    -------
    str
        The complementary bases in reverse order, in capitals.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.reverse_complement("GATTACA")
    'TGTAATC'
    """
    return tidy(dna).replace("U", "T").translate(_COMPLEMENT)[::-1]


class GeneticCode(NamedTuple):
    """What each codon means to one kind of organism."""

    meanings: dict[str, str]  # each codon's amino acid, or * for a stop
    starts: list[str]  # the codons that may begin a gene


@cache
def genetic_code(number: int) -> GeneticCode:
    """The genetic code with this NCBI number, as in GenBank's /transl_table."""
    codes = _genetic_codes()
    if number not in codes:
        known = ", ".join(map(str, codes))
        raise InputError(f"The genetic codes that can be used are {known}, not {number!r}.")
    return codes[number]


def _genetic_codes() -> dict[int, GeneticCode]:
    """Read the table of codes, which lists how each differs from the standard one, as TGA=W."""
    standard = dict(zip(CODONS, MEANINGS, strict=True))
    _heading, *lines = (DATA / "genetic_codes.tsv").read_text(encoding="utf-8").splitlines()
    codes = {}
    for line in lines:
        number, starts, *changes = line.split("\t")
        changed = dict(re.findall(r"(\w+)=(.)", "".join(changes)))
        codes[int(number)] = GeneticCode(standard | changed, starts.split())
    return codes


def translate(dna: str, code: int = BACTERIAL) -> str:
    """Translate each whole codon of the DNA, from its first base on.

    Parameters
    ----------
    dna : str
        The bases. One or two that are left over at the end are ignored.
    code : int, default 11
        NCBI's number for the genetic code. Codes 27, 28 and 31 are refused.

    Returns
    -------
    str
        One amino acid for each codon: '*' for a stop, and X where a base is uncertain.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.translate("ATGAANTGA"), bio.translate("ATGAANTGA", code=4)
    ('MX*', 'MXW')
    """
    meanings = genetic_code(code).meanings
    codons = re.findall("...", tidy(dna).replace("U", "T"))
    return "".join(meanings.get(codon, "X") for codon in codons)


def protein(dna: str, gene: Region) -> str:
    """The protein that a coding sequence makes.

    Any start codon of the gene's code gives M, unless the gene lacks its start. The stop codon
    gives nothing. A gene from GenBank follows its /codon_start and /transl_table, and a piece of a
    joined CDS gives its own whole codons. /transl_except is not read, so selenocysteine is '*'.

    Parameters
    ----------
    dna : str
        The forward strand of the whole sequence.
    gene : Gene or Region
        Where the gene lies. A plain `Region` is taken as a whole gene in code 11.

    Returns
    -------
    str
        The amino acids.

    Examples
    --------
    >>> from hmmteach import bio
    >>> bio.protein("CCGTGAAATAACC", bio.Region(2, 11, strand=1))
    'MK'
    """
    if not isinstance(gene, Region):
        raise InputError(f"The gene must be a bio.Region(start, end, strand), not {gene!r:.40}.")
    if not isinstance(gene, Gene):
        gene = Gene(gene.start, gene.end, gene.strand)
    if not 0 <= gene.start < gene.end <= len(dna):
        raise InputError(f"The gene is at {gene.start}:{gene.end}, in {len(dna):,} bases.")
    coding = dna[gene.start : gene.end].upper().replace("U", "T")
    if gene.strand < 0:
        coding = reverse_complement(coding)
    coding = coding[gene.phase :]
    if gene.has_start and coding[:3] in genetic_code(gene.code).starts:
        coding = "ATG" + coding[3:]
    return translate(coding, gene.code).removesuffix("*")


def runs(marked: Array, min_length: int = 1) -> list[Region]:
    """Find each unbroken run of True, as in `runs(decoding.path == "GC-rich")`.

    Parameters
    ----------
    marked : array of bool, shape (positions,)
        Whether each position is of interest.
    min_length : int, default 1
        Shorter runs are left out.

    Returns
    -------
    list of Region
        The runs, from left to right.

    Examples
    --------
    >>> from hmmteach import bio
    >>> [(run.start, run.end) for run in bio.runs([True, True, False, True])]
    [(0, 2), (3, 4)]
    """
    if np.ndim(marked) != 1 or np.asarray(marked).dtype.kind in "US":
        raise InputError('runs takes a row of True and False, such as decoding.path == "GC-rich".')
    # With False on both sides, the changes come in pairs: a run starts, and then it ends.
    changes = np.flatnonzero(np.diff(np.asarray(marked, bool), prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    is_long = ends - starts >= min_length
    return list(map(Region, starts[is_long].tolist(), ends[is_long].tolist()))


def normalised(weights: Array) -> Array:
    """Each row divided by its sum."""
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
