"""Charts of what a genome is made of: its share of G and C, and its pairs of bases."""

from collections.abc import Mapping

import numpy as np

from hmmteach.bio.composition import gc_content, pair_ratios
from hmmteach.bio.sequences import BASES
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.notation.numerals import fixed
from hmmteach.views.blocks import SideBySide, Table
from hmmteach.views.display import Output
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.drawing.timeline import Timeline
from hmmteach.views.widgets.panel import LiveView, Slider

WIDTH = 820
_WINDOWS = (20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000)


class gc_windows(LiveView):
    """The share of G and C along a sequence, with a slider for the width of the window.

    Parameters
    ----------
    dna : str
        The sequence.
    window : int, default 1000
        The number of bases in the window at first.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.gc_windows(bio.lambda_phage(), window=500).still()
    Share of G and C in a window of 500 bases, along 48,502 bases.
    """

    def __init__(self, dna: str, window: int = 1_000) -> None:
        self.dna = dna
        self.window = Slider("Window", window, options=list({*_WINDOWS, window}))
        super().__init__(self.draw, [self.window])

    def draw(self) -> Scene:
        """The chart for the window that the slider gives."""
        shares = gc_content(self.dna, self.window.value)
        window = f"in a window of {self.window.value:,} bases"
        ticks = {share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)}

        def curve(axis: TimeAxis) -> Chart:
            chart = axis.chart((0, 1), height=220, title="Share of G and C", y_ticks=ticks)
            chart.line(axis.times, shares[axis.part], label=window, width=1.5)
            return chart

        description = f"Share of G and C {window}, along {len(shares):,} bases."
        return Timeline(len(shares), None, [curve], description)


def base_pairs(genomes: Mapping[str, str]) -> Scene:
    """How often each base follows each other, against what independent bases would give.

    The bar for the pair xy has the height P(xy) / (P(x) P(y)).

    Parameters
    ----------
    genomes : dict
        DNA sequences by name.

    Returns
    -------
    view
        A chart of the 16 pairs, with a bar for each genome.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.base_pairs({"lambda": bio.lambda_phage()})
    The observed over the expected count of each of the 16 pairs of bases.
    """
    pairs = [first + second for first in BASES for second in BASES]
    ratios = {name: pair_ratios(dna).ravel() for name, dna in genomes.items()}
    chart = Chart(
        (-0.6, 15.6),
        (0, max(1.5, *(row.max() for row in ratios.values()))),
        width=WIDTH,
        title="Neighbouring bases: observed / expected",
        x_ticks=dict(enumerate(pairs)),
    )
    bar_width = 0.8 / len(ratios)  # the bars of one pair share 0.8 of the room between two ticks
    for index, (name, row) in enumerate(ratios.items()):
        centres = np.arange(len(pairs)) - 0.4 + (index + 0.5) * bar_width
        chart.bars(centres, row, state_colour(index), name, bar_width)
    chart.line(chart.x_limits, [1, 1], "ink", width=1, dashed=True)
    return chart.scene("The observed over the expected count of each of the 16 pairs of bases.")


def cpg_tables(model: HMM) -> Output:
    """The two blocks of the CpG model's A that stay inside an island, or outside.

    Parameters
    ----------
    model : HMM
        A model with the eight states of `bio.cpg_model`.

    Returns
    -------
    view
        Two tables of 4 × 4 transition probabilities.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.cpg_tables(bio.cpg_model())
    Inside an island...Outside...
    """
    if model.J != 8:
        raise InputError(f"This needs the eight states of bio.cpg_model(), not {model.J}.")
    a = model.as_floats().transition

    def moves_among(states: range, caption: str) -> Table:
        rows = ([model.states[i], *(fixed(a[i, j]) for j in states)] for i in states)
        return Table(["from \\ to", *(model.states[j] for j in states)], rows, caption)

    inside = moves_among(range(4), "Inside an island")
    outside = moves_among(range(4, 8), "Outside")
    return Output(SideBySide(inside, outside))
