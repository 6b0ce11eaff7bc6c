"""Pictures for finding genes: reading frames, the use of codons, and the lengths of regions."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hmmteach.bio.comparison import open_reading_frames
from hmmteach.bio.genes import Prediction
from hmmteach.bio.sequences import (
    BASES,
    CODONS,
    Region,
    bases,
    genetic_code,
    reverse_complement,
    translate,
)
from hmmteach.errors import InputError
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Scene, Shape, Text

WIDTH = 820
MAX_FRAME_BASES = 60
FRAMES_LEFT = 110  # the room for the names of the rows
HISTOGRAM_BARS = 30


def reading_frames(dna: str) -> Scene:
    """The six ways to cut a short stretch of DNA into codons. Each open reading frame is tinted.

    Parameters
    ----------
    dna : str
        Up to 60 bases.

    Returns
    -------
    view
        Both strands, each with the translation of its three frames.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.reading_frames("ATGAAATAGC")
    The six reading frames of ATGAAATAGC, with 1 open from a start to a stop.
    """
    dna = "".join((BASES + "N")[base] for base in bases(dna))
    if len(dna) > MAX_FRAME_BASES:
        raise InputError(
            f"There is room for {MAX_FRAME_BASES} bases, not {len(dna):,}. Show a stretch."
        )
    base_width = min(24, 900 / len(dna))
    open_frames = open_reading_frames(dna, min_length=6)
    shapes = [
        *_strand_with_frames(dna, 1, open_frames, base_width),
        *_strand_with_frames(dna, -1, open_frames, base_width),
    ]
    about = f"The six reading frames of {dna}, with {len(open_frames)} open from a start to a stop."
    return Scene(FRAMES_LEFT + len(dna) * base_width + 4, 246, shapes, about)


def _strand_with_frames(
    dna: str, strand: int, open_frames: Sequence[Region], base_width: float
) -> list[Shape]:
    """The forward strand (1) under its three frames, or the reverse strand (−1) above its own."""
    is_forward = strand == 1
    y = 112 if is_forward else 136
    colour = state_colour(0 if is_forward else 1)
    as_read = dna if is_forward else reverse_complement(dna)
    left_to_right = as_read if is_forward else as_read[::-1]
    name = "forward →" if is_forward else "← reverse"

    shapes: list[Shape] = [Text(0, y, name, 13, colour, "start", bold=True)]
    for n, base in enumerate(left_to_right):
        shapes.append(Text(FRAMES_LEFT + (n + 0.5) * base_width, y, base, 15, bold=True))
    frame_ys = [y - strand * (32 + 30 * frame) for frame in range(3)]
    for frame, frame_y in enumerate(frame_ys, start=1):
        shapes.append(Text(0, frame_y, f"frame {frame}", 12, "muted", "start"))

    # Each codon is known by its leftmost position.
    own_frames = [region for region in open_frames if region.strand == strand]
    open_codons = {at for region in own_frames for at in range(region.start, region.end, 3)}
    starts = {region.start if is_forward else region.end - 3 for region in own_frames}
    for n in range(len(dna) - 2):  # n counts along the strand as it is read, and `at` from the left
        at = n if is_forward else len(dna) - 3 - n
        label = "start" if at in starts else translate(as_read[n : n + 3]).replace("*", "stop")
        x, frame_y = FRAMES_LEFT + at * base_width, frame_ys[n % 3]
        box = Box(x + 1.5, frame_y - 12, 3 * base_width - 3, 24, "wash", "line", radius=5)
        if at in open_codons:
            box = box._replace(fill=colour, opacity=0.25)
        shapes += [box, Text(x + 1.5 * base_width, frame_y, label, 13, bold=len(label) > 1)]
    return shapes


def codon_usage(prediction: Prediction) -> Scene:
    """What the gene finder counted: each triplet's frequency as a codon, over that anywhere.

    Parameters
    ----------
    prediction : Prediction
        The result of `bio.find_genes`.

    Returns
    -------
    view
        A bar for each of the 64 triplets, grouped by amino acid.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.codon_usage(bio.find_genes(bio.chlamydia()[:10_000]))
    How much commoner each of the 64 triplets is as a codon than anywhere.
    """
    odds = prediction.usage.codon_odds
    # Each codon's amino acid, or "*" for a stop. Like `odds`, they are in the order of CODONS.
    meanings = list(genetic_code(prediction.code).meanings.values())
    # Amino acids take two colours in turn, so that the codons of each stand out as a group.
    colours = {
        meaning: state_colour(6 if index % 2 else 0)
        for index, meaning in enumerate(sorted(set(meanings)))
    }
    colours["*"] = "bad"
    chart = Chart(
        (-0.7, 63.7),
        (0, max(2, odds.max() * 1.1)),
        width=WIDTH,
        height=260,
        title="A triplet's frequency as a codon / its frequency anywhere",
        x_ticks={},
    )
    chart.bottom -= 22  # room for the two rows of labels
    by_meaning = sorted(zip(meanings, CODONS, odds, strict=True))
    for place, (meaning, codon, ratio) in enumerate(by_meaning):
        colour = colours[meaning]
        chart.bars([place], [ratio], colour)
        x = chart.x(place)
        chart.shapes.append(Text(x, chart.bottom + 17, codon, 10, colour, upright=False))
        chart.shapes.append(Text(x, chart.bottom + 40, meaning, 10, colour, bold=True))
    chart.line(chart.x_limits, [1, 1], "ink", width=1, dashed=True)
    return chart.scene("How much commoner each of the 64 triplets is as a codon than anywhere.")


def lengths(
    regions: Mapping[str, Iterable[Region]], longest: int = 3_000, geometric: bool = False
) -> Scene:
    """Histograms of the lengths of regions, such as genes or islands.

    Parameters
    ----------
    regions : dict
        Lists of `bio.Region` by name. None may be empty.
    longest : int, default 3000
        The end of the axis, in bases. The legend says how many regions are longer.
    geometric : bool, default False
        Add the counts that a Markov chain would give, with P(length > k) = (1 − 1/m)^k, where m
        is the mean length in the first list.

    Returns
    -------
    view
        The chart.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.lengths({"genes": bio.chlamydia_genes()}, geometric=True)
    Histograms of the lengths of genes.
    """
    sizes = {name: np.array([region.length for region in each]) for name, each in regions.items()}
    if not sizes or not all(map(len, sizes.values())):
        raise InputError("Give lists of regions by name, each with at least one region.")
    edges = np.linspace(0, longest, HISTOGRAM_BARS + 1)
    bin_width = edges[1]
    counts = {name: np.histogram(each, edges)[0] for name, each in sizes.items()}
    first = next(iter(sizes.values()))
    share_longer = (1 - 1 / first.mean()) ** edges  # than each edge, if the lengths are geometric
    expected = len(first) * (share_longer[:-1] - share_longer[1:])  # the count in each bin

    top = max(1, *(each.max() for each in counts.values()))
    if geometric:
        top = max(top, expected[0])
    chart = Chart(
        (0, longest), (0, top * 1.05), width=WIDTH, x_label="length in bases", y_label="count"
    )
    bar_width = 0.9 * bin_width / len(counts)
    for index, (name, each) in enumerate(counts.items()):
        centres = edges[:-1] + 0.05 * bin_width + (index + 0.5) * bar_width
        longer = np.count_nonzero(sizes[name] > longest)
        label = f"{name} (and {longer:,} beyond the axis)" if longer else name
        chart.bars(centres, each, state_colour(index), label, bar_width)
    if geometric:
        chart.line(edges[1:] - bin_width / 2, expected, "ink", "geometric, same mean", dashed=True)
    return chart.scene(f"Histograms of the lengths of {', '.join(counts)}.")
