"""What the gene model observes: the triplet that begins at each position of the DNA.

A possible start codon (ATG, GTG or TTG, or on the other strand CAT, CAC or CAA) gets up to three
stars, for how well the bases upstream of it match AGGAGG, which the ribosome binds.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from hmmteach.bio.sequences import CODONS, LONG_GAP, UNKNOWN_BASE, bases, reverse_complement, runs
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observed

START_CODONS = ("ATG", "GTG", "TTG")
_REVERSE_STARTS = tuple(map(reverse_complement, START_CODONS))
_STARRED = (*START_CODONS, *_REVERSE_STARTS)
SYMBOLS = (*CODONS, *(codon + "*" * stars for codon in _STARRED for stars in (1, 2, 3)), "N", "|")
UNCERTAIN = SYMBOLS.index("N")  # a triplet with an uncertain base in it
BREAK = SYMBOLS.index("|")  # between two records, or in a run of SPACER uncertain bases or more
SPACER = LONG_GAP
# MIRROR[k] is symbol k as the other strand reads it, and CODON[k] is its triplet without stars.
MIRROR = np.array([SYMBOLS.index(reverse_complement(s[:3]) + s[3:]) for s in SYMBOLS])
CODON = np.array([CODONS.index(symbol[:3]) for symbol in SYMBOLS[:UNCERTAIN]])

_BINDING_SITE = bases("AGGAGG")
_SITE_OFFSETS = range(10, 17)  # how far before the start codon the site may begin
# _IS_START[strand][k] says whether symbol k is a start codon, without stars, on that strand.
_IS_START = {1: np.isin(SYMBOLS, START_CODONS), -1: np.isin(SYMBOLS, _REVERSE_STARTS)}
# For each codon that can have stars, its symbol with one. Those with two and three come next.
_WITH_ONE_STAR = np.array([SYMBOLS.index(c + "*") if c in _STARRED else 0 for c in CODONS])


def triplets(records: Sequence[Array]) -> Observed:
    """One symbol for each base of the records, with SPACER breaks between one and the next.

    Each record is an array of codes, as `bases` gives it.
    """
    spacer = np.full(SPACER, UNKNOWN_BASE, np.uint8)
    joined = np.concatenate([part for record in records for part in (record, spacer)])
    dna = joined[: 2 - SPACER]  # two bases of the last spacer complete the last two triplets
    codes = dna[:-2] * 16 + dna[1:-1] * 4 + dna[2:]  # each triplet's place in CODONS
    unknown = dna == UNKNOWN_BASE
    codes[unknown[:-2] | unknown[1:-1] | unknown[2:]] = UNCERTAIN
    for strand in (1, -1):
        stars = _stars(dna, strand)
        is_start = looked_up(_IS_START[strand], codes).view(bool)
        starred = np.flatnonzero(is_start & (stars > 0))
        codes[starred] = _WITH_ONE_STAR[codes[starred]] + stars[starred] - 1
    for run in runs(unknown, SPACER):
        codes[run.start : run.end] = BREAK
    return Observed(SYMBOLS, read_only(codes))


def looked_up(table: Array, codes: Array) -> Array:
    """The same as `table[codes]`, where both hold single bytes.

    It is quicker than numpy's indexing, which would first widen every code to eight bytes.
    """
    translated = np.asarray(codes, np.uint8).tobytes().translate(table.tobytes().ljust(256))
    return np.frombuffer(translated, np.uint8)


def _stars(dna: Array, strand: int) -> Array:
    """The stars that a start codon on this strand would get, at each triplet.

    It gets 1, 2 or 3 stars if 3, 4 or more bases in a row match the binding site upstream of it.
    """
    count = len(dna) - 2
    reach = max(_SITE_OFFSETS)
    on_strand = dna if strand == 1 else 3 - dna[::-1].copy()  # 3 − base is its complement
    padded = np.pad(on_strand, reach, constant_values=UNKNOWN_BASE)

    # longest[p] is the most bases in a row that match, if the site begins at padded[p].
    longest = np.zeros(count + reach, np.uint8)
    run = np.zeros_like(longest)  # the matches in a row that end at the site's base k
    for k, base in enumerate(_BINDING_SITE):
        matches = padded[k : k + len(run)] == base
        run = (run + 1) * matches  # a mismatch ends the run; np.where would be much slower
        longest = np.maximum(longest, run)

    # For the triplet at p, take the best of the sites that begin at p − offset.
    best = reduce(np.maximum, [longest[reach - offset :][:count] for offset in _SITE_OFFSETS])
    stars = best.clip(2, 5) - 2
    return np.ascontiguousarray(stars if strand == 1 else stars[::-1])
