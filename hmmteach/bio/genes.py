"""Finding a bacterium's genes with a model that is trained on the genome itself."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hmmteach.bio.files import Sequences, as_records
from hmmteach.bio.genemodel import LAST, Usage, first_guess, gene_model, label, states
from hmmteach.bio.letters import bases
from hmmteach.bio.prediction import Gene, Prediction
from hmmteach.bio.triplets import BREAK, MIRROR, SYMBOLS, UNCERTAIN, triplets
from hmmteach.core.errors import InputError
from hmmteach.core.files import naming
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array
from hmmteach.core.observations import Observed
from hmmteach.core.progress import with_progress
from hmmteach.core.scoring import viterbi
from hmmteach.core.training import check_counts

MAX_BASES = 20_000_000
MIN_LENGTH = 90
TRUSTED_LENGTH = 300  # chance seldom makes a gene this long, so these are the ones to learn from
SAMPLE_BASES = 200_000  # more would take longer to train on, and teach little more
# The bits that a gene of TRUSTED_LENGTH must show, and how many more with each halving of length.
BAR, BAR_PER_HALVING = 14, 5


def find_genes(dna: Sequences, *, rounds: int = 2, overlaps: bool = True) -> Prediction:
    """The protein-coding genes of one genome, given as a string or as several records.

    Each round of training decodes with the model so far, and counts the codons of the genes found.
    """
    check_counts(rounds=rounds)
    records = as_records(dna)
    if (size := sum(len(record.sequence) for record in records)) > MAX_BASES:
        raise InputError(f"The genome has {size:,} bases; the limit is {MAX_BASES:,}.")
    encoded = []
    for record in records:
        with naming(record.name):
            encoded.append(bases(record.sequence))
    observed = triplets(encoded)
    sample = _sample(observed)
    usage = guess = first_guess(sample.codes)
    for _ in with_progress(range(rounds), "Training", rounds):
        genes = _decode(gene_model(usage, overlaps), sample, overlaps)
        usage = _counted(guess, sample.codes, genes)
    model = gene_model(usage, overlaps)
    genes = _decode(model, observed, overlaps)
    return Prediction(filter(_is_convincing, genes), records, model, observed, usage)


def _sample(observed: Observed) -> Observed:
    """Evenly spaced pieces of a long genome."""
    if len(observed) <= SAMPLE_BASES:
        return observed
    pieces = [piece[: SAMPLE_BASES // 20] for piece in np.array_split(observed.codes, 20)]
    return Observed(SYMBOLS, np.insert(pieces, 0, BREAK, axis=1).ravel())


def _decode(model: HMM, observed: Observed, overlaps: bool) -> list[Gene]:
    """The genes on the Viterbi path whose stop codon is in the sequence."""
    x, o = viterbi(model, observed).indices, observed.codes
    places = [*states(overlaps), frozenset()]
    ends = np.flatnonzero(np.array([any(n in LAST.values() for _, n in s) for s in places])[x])
    breaks = np.concatenate([[-1], np.flatnonzero(o == BREAK), [len(o)]])
    with np.errstate(divide="ignore", invalid="ignore"):
        bits = np.log2(model.emission / model.emission[0])  # against the state between genes
    genes = []
    for strand in (1, -1):
        row = {
            name: bits[model.states.index(label(frozenset({(strand, name)})))]
            for name in ("start", "codon", "stop")
        }
        starts, stops = (
            ends[np.array([(strand, name) in state for state in places])[x[ends]]]
            for name in ("start", "stop")
        )
        for start, stop, whole in _paired(starts, stops, breaks, strand):
            read = o[min(start, stop) : max(start, stop) + 1 : 3][::strand]
            score = row["codon"][read[1:-1]].sum() + row["stop"][read[-1]]
            score += row["start"][read[0]] if whole else 0
            left, right = sorted((start, stop))
            genes.append(Gene(left, right + 3, strand, bits=float(score), partial=not whole))
    return sorted(genes, key=lambda gene: gene.start)


def _paired(
    starts: Array, stops: Array, breaks: Array, strand: int
) -> Iterator[tuple[int, int, bool]]:
    """Each stop with the nearest start upstream in its frame, or failing that with the edge."""
    for frame in range(3):
        mine, theirs = stops[stops % 3 == frame], starts[starts % 3 == frame]
        theirs = np.concatenate([[breaks[0]], theirs, [breaks[-1]]])
        upstream = int(strand == 1)
        nearest = theirs[np.searchsorted(theirs, mine) - upstream]
        edges = breaks[np.searchsorted(breaks, mine) - upstream]
        for stop, start, edge in zip(mine.tolist(), nearest.tolist(), edges.tolist(), strict=True):
            if (start - edge) * strand > 0:
                yield start, stop, True
            else:
                room = stop - edge - 1 if strand == 1 else edge - stop - 3
                yield stop - strand * (room // 3 * 3), stop, False


def _counted(guess: Usage, o: Array, genes: Iterable[Gene]) -> Usage:
    start, codon, stop = np.zeros((3, len(SYMBOLS)))
    for gene in genes:
        if gene.length >= TRUSTED_LENGTH:
            read = o[gene.start : gene.end : 3]
            read = read if gene.strand == 1 else MIRROR[read[::-1]]
            start[read[0]] += not gene.partial
            codon += np.bincount(read[1:-1], minlength=len(SYMBOLS))
            stop[read[-1]] += 1
    return guess.updated(start[:UNCERTAIN], codon[:UNCERTAIN], stop[:UNCERTAIN])


def _is_convincing(gene: Gene) -> bool:
    """A Markov chain makes the shortest genes the likeliest. Nature doesn't, so they need more."""
    bar = BAR + BAR_PER_HALVING * math.log2(TRUSTED_LENGTH / gene.length)
    return gene.length >= MIN_LENGTH and gene.bits > bar
