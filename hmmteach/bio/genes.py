"""Finding a bacterium's genes with a model that is trained on the genome itself."""

import bisect
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

import numpy as np

from hmmteach.bio.genemodel import (
    LEFTMOST,
    RIGHTMOST,
    PlaceInGene,
    Usage,
    first_guess,
    gene_model,
    states,
)
from hmmteach.bio.sequence_files import Sequences, as_records
from hmmteach.bio.sequences import (
    AMINO_ACIDS,
    BACKGROUND,
    BACTERIAL,
    CODONS,
    Gene,
    Record,
    bases,
    protein,
)
from hmmteach.bio.triplets import (
    BREAK,
    CODON,
    MIRROR,
    SPACER,
    SYMBOLS,
    UNCERTAIN,
    looked_up,
    triplets,
)
from hmmteach.core import HMM
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import check_counts
from hmmteach.inputs.files import PathLike, naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.inputs.safe_write import write_new
from hmmteach.progress import with_progress
from hmmteach.scoring import log_likelihood, viterbi

MAX_BASES = 20_000_000
MIN_LENGTH = 90
TRUSTED_LENGTH = 300  # chance seldom makes a gene this long, so these are the ones to learn from
SAMPLE_BASES = 200_000  # more would take longer to train on, and teach little more
# A gene of TRUSTED_LENGTH must score BAR bits, and each halving of the length adds to that.
BAR, BAR_PER_HALVING = 12, 8
# The other codes of bacteria and their viruses. In 4 TGA is W, and in 15 TAG is Q. Code 25, where
# TGA is G, has the stops of code 4.
OTHER_CODES = (4, 15)
CODE_SAMPLE_BASES = 40_000
# Another code must raise ln L by this much, and by more for each base, because a code with fewer
# stops also fits random DNA better.
CODE_BAR, CODE_BAR_PER_BASE = 10, 1e-3
# `_decode` marks each base at which a codon of a gene begins. Every other base is marked 0.
_LEFTMOST_CODON, _INNER_CODON, _RIGHTMOST_CODON = 1, 2, 3
# Read as bytes along one frame, a gene's marks are 1 2 2 … 2 3. It may lack the 1 or the 3.
_GENE_MARKS = re.compile(b"[\1\2]\2*\3?")


class Prediction(list[Gene], Displayable):
    """The genes that `find_genes` found: a list of `Gene`, in order of position.

    A gene's place includes its stop codon. A gene that meets the edge of a record, or a run of 10
    uncertain bases, is `partial`: it keeps its whole codons, and lacks its start, its stop or both.

    Parameters
    ----------
    genes : list of Gene
        The genes, with positions in `triplets`. They are kept with positions in their own records.
    records : list of Record
        The sequences that were searched.
    model : HMM
        The trained model.
    triplets : Observed
        What the model observed, along all the records in turn.
    usage : Usage
        How common each triplet is at each place in a gene, as training found it.
    code : int
        NCBI's number for the genetic code.

    Examples
    --------
    >>> from hmmteach import bio
    >>> genes = bio.find_genes(bio.chlamydia()[:30_000])
    >>> genes[2].start, genes[2].end, genes.code
    (1793, 2096, 11)
    >>> genes.gff3().splitlines()[0]
    '##gff-version 3'
    """

    def __init__(
        self,
        genes: Iterable[Gene],
        records: Sequence[Record],
        model: HMM,
        triplets: Observed,
        usage: Usage,
        code: int,
    ) -> None:
        self.records = records
        self.model = model
        self.triplets = triplets
        self.usage = usage
        self.code = code
        spaced_lengths = (len(record.sequence) + SPACER for record in records)
        self._offsets = [0, *itertools.accumulate(spaced_lengths)]  # of each record in `triplets`
        for number, gene in enumerate(genes, start=1):
            index = bisect.bisect(self._offsets, gene.start) - 1
            offset = self._offsets[index]
            in_record = replace(
                gene,
                start=gene.start - offset,
                end=gene.end - offset,
                name=f"gene{number}",
                record=records[index].name,
                code=code,
            )
            self.append(in_record)

    def __repr__(self) -> str:
        return f"<Prediction of {len(self):,} genes>"

    @property
    def strands(self) -> dict[str, list[str]]:
        """The model's states that lie in a gene, for each strand."""
        labels = list(map(str, self.model.states))
        return {
            "forward gene": [label for label in labels if "+" in label],
            "reverse gene": [label for label in labels if "−" in label],
        }

    def triplets_of(self, name: str) -> Observed:
        """What the model observed along the record with this name."""
        for record, offset in zip(self.records, self._offsets, strict=False):
            if record.name == name:
                return self.triplets[offset : offset + len(record.sequence)]
        raise InputError(f"No record is named {name!r}. The first is {self.records[0].name!r}.")

    def proteins(self) -> list[str]:
        """The protein that each gene makes."""
        sequences = {record.name: record.sequence for record in self.records}
        return [protein(sequences[gene.record], gene) for gene in self]

    def gff3(self) -> str:
        """The genes as GFF3 text, which counts from 1 and includes both ends.

        Each gene is one CDS line. A partial gene, or a code other than 11, has NCBI's attributes.
        """
        lines = ["##gff-version 3"]
        for record in self.records:
            lines.append(f"##sequence-region {_gff3_name(record.name)} 1 {len(record.sequence)}")
        lines += [_gff3_line(gene, self.code) for gene in self]
        return "\n".join(lines) + "\n"

    def write_gff3(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Save the genes as a GFF3 file.

        Parameters
        ----------
        path : str or Path
            The file to write.
        overwrite : bool, default False
            Whether a different file of that name may be replaced.
        """
        write_new(path, self.gff3(), overwrite)


def _gff3_line(gene: Gene, code: int) -> str:
    first, last = gene.start + 1, gene.end
    if gene.strand < 0:
        sign, has_left, has_right = "-", gene.has_stop, gene.has_start
    else:
        sign, has_left, has_right = "+", gene.has_start, gene.has_stop
    attributes = [f"ID={gene.name}"]
    if gene.partial:
        attributes.append("partial=true")
    if not has_left:
        attributes.append(f"start_range=.,{first}")
    if not has_right:
        attributes.append(f"end_range={last},.")
    if code != BACTERIAL:
        attributes.append(f"transl_table={code}")
    source = f"{_gff3_name(gene.record)}\thmmteach\tCDS"
    return f"{source}\t{first}\t{last}\t{gene.bits:.1f}\t{sign}\t0\t{';'.join(attributes)}"


def _gff3_name(name: str) -> str:
    """A record's name, with the characters that GFF3 forbids escaped."""
    return quote(name, safe=":^*$@!+?|")


def find_genes(
    dna: Sequences, *, rounds: int = 1, overlaps: bool = True, code: int | None = None
) -> Prediction:
    """Find the protein-coding genes of one bacterial or archaeal genome.

    The model is trained on the genome itself. Each round of training decodes a sample of the
    genome with the model so far, and counts the codons of the long genes that it finds.

    Parameters
    ----------
    dna : str, Record, or a list of these
        The genome, as bases or FASTA text, with at most 20,000,000 bases. All records train one
        model, and no gene spans two. A repeated name gets its record's number, as in contig_2.
    rounds : int, default 1
        The number of rounds of training.
    overlaps : bool, default True
        Whether two genes may overlap.
    code : int, optional
        NCBI's number for the genetic code. By default the genome decides among 11, 4, 15 and 25.

    Returns
    -------
    Prediction
        A list of `Gene` in order of position, which also has the trained `model`.

    Examples
    --------
    >>> from hmmteach import bio
    >>> genes = bio.find_genes(bio.chlamydia()[:30_000])
    >>> genes[2].start, genes[2].end, genes[2].strand
    (1793, 2096, 1)
    """
    check_counts(rounds=rounds)
    records = as_records(dna)
    size = sum(len(record.sequence) for record in records)
    if size > MAX_BASES:
        raise InputError(f"The genome has {size:,} bases; the limit is {MAX_BASES:,}.")
    encoded = []
    for record in records:
        with naming(record.name):
            encoded.append(bases(record.sequence))
    observed = triplets(encoded)
    chosen = code or _likeliest_code(observed)

    sample = _sample(observed, SAMPLE_BASES)
    usage = guess = first_guess(sample.values, chosen)
    for _ in with_progress(range(rounds), "Training", rounds):
        # The overlap states cost most of the time, and would add few codons to the counts.
        genes = _decode(gene_model(usage, overlaps=False), sample, overlaps=False)
        usage = guess.updated(*_counts(sample.values, genes))

    model = gene_model(usage, overlaps)
    genes = [gene for gene in _decode(model, observed, overlaps) if _is_convincing(gene)]
    # Codes 4 and 25 have the same stops, so only the genes' own codons can tell them apart.
    if chosen == 4 and not code and _tga_is_glycine(observed.values, genes):
        chosen = 25
    return Prediction(genes, records, model, observed, usage, chosen)


def _sample(observed: Observed, size: int) -> Observed:
    """About `size` triplets of a long genome: 20 evenly spaced pieces, with breaks between them."""
    if len(observed) <= size:
        return observed
    pieces = [piece[: size // 20] for piece in np.array_split(observed.values, 20)]
    each_with_breaks_after = np.pad(pieces, [(0, 0), (0, SPACER)], constant_values=BREAK)
    return Observed(SYMBOLS, each_with_breaks_after.ravel())


def _likeliest_code(observed: Observed) -> int:
    """The genetic code whose untrained model fits the genome best.

    Under a wrong code, either false stops cut the genes up, or the true stops are missed.
    """
    sample = _sample(observed, CODE_SAMPLE_BASES)
    bar = CODE_BAR + CODE_BAR_PER_BASE * len(sample)

    def evidence(code: int) -> float:
        model = gene_model(first_guess(sample.values, code), overlaps=False)
        handicap = 0 if code == BACTERIAL else bar
        return log_likelihood(model, sample) - handicap

    return max((BACTERIAL, *OTHER_CODES), key=evidence)


def _tga_is_glycine(o: Array, genes: Iterable[Gene]) -> bool:
    """Whether reading TGA as G, and not as W, brings the ratio of W to G nearer the usual one."""
    _, codon_counts, _ = _counts(o, genes)
    seen = dict(zip(CODONS, np.bincount(CODON, codon_counts) + 1, strict=True))
    w = seen["TGG"]
    g = sum(seen["GG" + base] for base in "ACGT")
    usual = BACKGROUND[AMINO_ACIDS.index("W")] / BACKGROUND[AMINO_ACIDS.index("G")]
    as_w, as_g = (w + seen["TGA"]) / g, w / (g + seen["TGA"])
    return abs(math.log(as_g / usual)) < abs(math.log(as_w / usual))


def _decode(model: HMM, observed: Observed, overlaps: bool) -> list[Gene]:
    """The genes on the Viterbi path, in order of position. `overlaps` is as for `gene_model`."""
    path = viterbi(model, observed).indices.astype(np.uint8)
    all_states = states(overlaps)
    with np.errstate(divide="ignore"):
        # The log-odds as [state, triplet], against state 0, which is the one between genes.
        bits = np.log2(model.emission / model.emission[0])
    genes: list[Gene] = []
    for strand in (1, -1):
        places = {
            _LEFTMOST_CODON: LEFTMOST[strand],
            _INNER_CODON: PlaceInGene(strand, "codon"),
            _RIGHTMOST_CODON: RIGHTMOST[strand],
        }
        mark_of_state = np.zeros(len(all_states), np.uint8)
        bits_of_mark = {}
        for mark, place in places.items():
            mark_of_state[[place in state for state in all_states]] = mark
            # A gene is scored as if it stood alone, even where it overlaps another.
            bits_of_mark[mark] = bits[all_states.index(frozenset({place}))]
        marks = looked_up(mark_of_state, path)
        genes += _marked_genes(marks, observed.values, strand, bits_of_mark)
    return sorted(genes, key=lambda gene: gene.start)


def _marked_genes(marks: Array, o: Array, strand: int, bits: dict[int, Array]) -> Iterator[Gene]:
    """The genes of one strand, each cut to its whole, known codons.

    `marks` says what kind of codon begins at each base, and `bits[mark][triplet]` is its score.
    """
    for frame in range(3):
        for run in _GENE_MARKS.finditer(marks[frame::3].tobytes()):
            # These are the positions of the gene's leftmost and rightmost codons.
            left = frame + 3 * run.start()
            right = frame + 3 * (run.end() - 1)
            while left < right and o.item(left) >= UNCERTAIN:
                left += 3
            while left < right and o.item(right) >= UNCERTAIN:
                right -= 3
            has_left = marks.item(left) == _LEFTMOST_CODON
            has_right = marks.item(right) == _RIGHTMOST_CODON

            score = bits[_INNER_CODON].take(o[left + 3 : right : 3]).sum().item()
            score += bits[_LEFTMOST_CODON if has_left else _INNER_CODON].item(o.item(left))
            score += bits[_RIGHTMOST_CODON if has_right else _INNER_CODON].item(o.item(right))
            has_start = has_left if strand == 1 else has_right
            has_stop = has_right if strand == 1 else has_left
            yield Gene(left, right + 3, strand, has_start=has_start, has_stop=has_stop, bits=score)


def _counts(o: Array, genes: Iterable[Gene]) -> tuple[Array, Array, Array]:
    """How often each triplet is the start, an inner codon and the stop of a long gene."""
    start, codon, stop = np.zeros((3, len(SYMBOLS)))
    for gene in genes:
        if gene.length < TRUSTED_LENGTH:
            continue
        codons = o[gene.start : gene.end : 3]
        if gene.strand == -1:
            codons = MIRROR[codons[::-1]]
        codon += np.bincount(codons[1:-1], minlength=len(SYMBOLS))
        if gene.has_start:
            start[codons[0]] += 1
        if gene.has_stop:
            stop[codons[-1]] += 1
    return start[:UNCERTAIN], codon[:UNCERTAIN], stop[:UNCERTAIN]


def _is_convincing(gene: Gene) -> bool:
    """Whether a gene on the path is long enough, and scores enough for its length, to report.

    In a Markov chain the shortest genes are the likeliest, but in nature they are rare, so a short
    gene needs a higher score. A partial gene needs none, since it is short only because it was cut.
    """
    bar = BAR + BAR_PER_HALVING * math.log2(TRUSTED_LENGTH / gene.length)
    return gene.length >= MIN_LENGTH and (gene.bits > bar or gene.partial)
