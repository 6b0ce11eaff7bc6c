"""Judging a gene finder: comparing it with an annotation, and a baseline that needs no model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hmmteach.bio.sequences import Region, bases, reverse_complement, tidy
from hmmteach.displayable import Displayable

# The pattern only looks ahead, because one codon may begin inside another, as in ATGA.
_START_OR_STOP = re.compile("(?=(?P<start>[AGT]TG)|TA[AG]|TGA)")


def open_reading_frames(dna: str, min_length: int = 90) -> list[Region]:
    """For each stop codon on either strand, find the stretch from its earliest start codon.

    The start codons are ATG, GTG and TTG, and the stop codons are TAA, TAG and TGA.

    Parameters
    ----------
    dna : str
        The sequence to search.
    min_length : int, default 90
        The fewest bases that a stretch may have, with its stop codon.

    Returns
    -------
    list of Region
        The stretches, in order of position along the forward strand.

    Examples
    --------
    >>> from hmmteach import bio
    >>> [found] = bio.open_reading_frames("CCATGAAACCCTAACC", min_length=12)
    >>> found.start, found.end, found.strand
    (2, 14, 1)
    """
    size = len(bases(dna))
    found = []
    for start, end in _starts_to_stops(tidy(dna).replace("U", "T"), min_length):
        found.append(Region(start, end, strand=1))
    for start, end in _starts_to_stops(reverse_complement(dna), min_length):
        found.append(Region(size - end, size - start, strand=-1))
    return sorted(found, key=lambda region: region.start)


def _starts_to_stops(strand: str, min_length: int) -> Iterator[tuple[int, int]]:
    """The start and the end of each open reading frame on one strand."""
    earliest_start: dict[int, int] = {}  # in each frame, since that frame's last stop codon
    for codon in _START_OR_STOP.finditer(strand):
        position = codon.start()
        frame = position % 3
        if codon["start"]:
            earliest_start.setdefault(frame, position)
        elif frame in earliest_start:
            start, end = earliest_start.pop(frame), position + 3
            if end - start >= min_length:
                yield start, end


@dataclass(frozen=True)
class Comparison(Displayable):
    """Predicted genes beside annotated ones. See `compare_genes`.

    Attributes
    ----------
    right : tuple of Region
        The genes that are both predicted and annotated.
    extra : tuple of Region
        The genes that are only predicted.
    missed : tuple of Region
        The genes that are only annotated.
    same_start : int
        How many of the right genes also have the annotated start codon.

    Examples
    --------
    >>> from hmmteach import bio
    >>> one, two = bio.Region(0, 90, 1), bio.Region(200, 500, 1)
    >>> comparison = bio.compare_genes([one], [one, two])
    >>> comparison.precision, comparison.recall
    (1.0, 0.5)
    """

    right: tuple[Region, ...]
    extra: tuple[Region, ...]
    missed: tuple[Region, ...]
    same_start: int

    def __repr__(self) -> str:
        counts = (
            f"{len(self.right):,} right, {len(self.extra):,} extra, {len(self.missed):,} missed"
        )
        return f"<Comparison: {counts}, F1 {self.f1:.3f}>"

    @property
    def precision(self) -> float:
        """The share of the predicted genes that are annotated."""
        return len(self.right) / max(1, len(self.right) + len(self.extra))

    @property
    def recall(self) -> float:
        """The share of the annotated genes that are predicted."""
        return len(self.right) / max(1, len(self.right) + len(self.missed))

    @property
    def f1(self) -> float:
        """The harmonic mean of the precision and the recall."""
        return 2 * len(self.right) / max(1, 2 * len(self.right) + len(self.extra + self.missed))


def compare_genes(predicted: Iterable[Region], annotated: Iterable[Region]) -> Comparison:
    """Compare predicted genes with annotated ones. Two are the same if they share a stop codon.

    The names of the genes' records are compared only if either list spans several records.

    Parameters
    ----------
    predicted, annotated : list of Region
        The two lists of genes, each gene with its strand.

    Returns
    -------
    Comparison
        The `right`, `extra` and `missed` genes, with `precision`, `recall` and `f1`.

    Examples
    --------
    >>> from hmmteach import bio
    >>> comparison = bio.compare_genes([bio.Region(30, 300, 1)], [bio.Region(0, 300, 1)])
    >>> comparison, comparison.same_start
    (<Comparison: 1 right, 0 extra, 0 missed, F1 1.000>, 0)
    """
    predicted, annotated = list(predicted), list(annotated)
    by_record = _spans_records(predicted) or _spans_records(annotated)
    found = {_stop_of(gene, by_record): gene for gene in predicted}
    known = {_stop_of(gene, by_record): gene for gene in annotated}
    shared = [stop for stop in found if stop in known]
    return Comparison(
        right=tuple(found[stop] for stop in shared),
        extra=tuple(gene for stop, gene in found.items() if stop not in known),
        missed=tuple(gene for stop, gene in known.items() if stop not in found),
        same_start=len([stop for stop in shared if found[stop].length == known[stop].length]),
    )


def _spans_records(genes: list[Region]) -> bool:
    return len({gene.record for gene in genes}) > 1


def _stop_of(gene: Region, by_record: bool) -> tuple[str, int, int]:
    """The record, the strand and the position at which a gene stops."""
    record = gene.record if by_record else ""
    position = gene.start if gene.strand < 0 else gene.end
    return record, gene.strand, position
