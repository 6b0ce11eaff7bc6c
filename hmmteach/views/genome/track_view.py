"""The zoomable track view, which opens the trellis wherever it is clicked."""

import itertools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import ipywidgets

from hmmteach.bio.genes import Prediction
from hmmteach.bio.sequences import Region
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observations
from hmmteach.notation import NotationLike, using
from hmmteach.views.blocks import Note, Phrase
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.genome.track_scene import (
    LEFT,
    OVERVIEW_BOTTOM,
    RIGHT,
    Groups,
    Tracks,
    Viewport,
    overview,
    track_scene,
)
from hmmteach.views.player.widget import Player
from hmmteach.views.trellis import algorithms
from hmmteach.views.widgets.panel import FIT, row
from hmmteach.views.widgets.zoom import Zoom

Annotation: TypeAlias = Mapping[str, Iterable[Region]] | Iterable[Region]

TRELLIS_REACH = 8  # columns of the trellis on each side of the chosen one
_HINT = (
    "Drag across the tracks to zoom in. Click to open the trellis there. Where a bar covers "
    "several positions, it is pale up to their highest value, and strong up to their lowest."
)
_ALGORITHMS = ("viterbi", "forward", "posterior")


class tracks(Zoom):
    """The posterior, the Viterbi path and any annotation, along a sequence of any length.

    Drag across the tracks to zoom in, and click to open the trellis at that position.

    Parameters
    ----------
    model : HMM or Prediction
        A model, or the result of `bio.find_genes`, which needs no observations.
    observations : sequence, optional
        The model's observations. They need 8 bytes for each state at each position.
    groups : dict, optional
        The states that each track adds up, by the track's name. There is room for 8 tracks. By
        default each state has a track, or for predicted genes each strand.
    annotation : list of Region, or dict of such lists by name, optional
        Regions to draw below the tracks.
    window : (start, end), optional
        The first position shown, and one past the last, counted from 0. By default, everything.
    at : int, optional
        Open the trellis at this position, counted from 0.
    record : str, optional
        Which of a prediction's records to show. By default, the longest.
    notation : str or dict, optional
        A book's letters. The axis and the box "Trellis at" count from its first time.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.tracks(ex.casino, ex.casino_rolls, window=(100, 200)).still()
    The posterior and the Viterbi path of fair, loaded, from position 100 to 199.
    """

    def __init__(
        self,
        model: HMM | Prediction,
        observations: Observations | None = None,
        *,
        groups: Groups | None = None,
        annotation: Annotation = (),
        window: tuple[int, int] | None = None,
        at: int | None = None,
        record: str | None = None,
        notation: NotationLike = None,
    ) -> None:
        super().__init__()
        with using(notation) as self.notation:
            self.data = _tracks(model, observations, groups, annotation, record)
        self.length = len(self.data)
        self.sides = (LEFT, RIGHT)
        self.overview = overview(self.data)
        self.mark = at  # the position at which the trellis is open
        self.player: Player | None = None
        self._make_controls()

        start, end = window or (0, len(self.data))
        if max(start, 0) >= min(end, len(self.data)):
            raise InputError(
                f"window is {window}, but positions run from 0 to {len(self.data) - 1:,}."
            )
        self.show(start, end)
        if at is not None:
            self.open_trellis(at)
        self.watch(self._open_chosen_trellis, self.position, self.algorithm)

    def _make_controls(self) -> None:
        self.surface.add_class("hmm-tracks")
        self.caption.show(Phrase(_HINT, css="hmm-muted"))
        self.position = ipywidgets.IntText(
            self.notation.shown(self.mark or 0),
            description="Trellis at",
            style=FIT,
            layout={"width": "170px", "margin": "2px 2px 2px 16px"},
        )
        self.algorithm = ipywidgets.Dropdown(
            options=[(name.capitalize(), name) for name in _ALGORITHMS], layout={"width": "auto"}
        )
        controls = row(*self.buttons, self.position, self.algorithm)
        self.children = [controls, self.surface, self.problem, self.caption]

    def draw(self) -> None:
        self.surface.show(self.still())

    def focus_of_zoom(self) -> float:
        """The position at which the trellis is open, if that is in view."""
        if self.mark is not None and self.mark in self.window:
            return self.mark
        return super().focus_of_zoom()

    def _open_chosen_trellis(self) -> None:
        self.open_trellis(self.notation.index(self.position.value))

    def open_trellis(self, n: int) -> None:
        """Show the trellis around position n, counted from 0."""
        data, shown = self.data, self.notation.shown
        if not 0 <= n < len(data):
            limits = f"{shown(0)} to {shown(len(data) - 1):,}"
            raise InputError(f"There is no position {shown(n):,}: they run from {limits}.")
        columns = range(max(0, n - TRELLIS_REACH), min(len(data), n + TRELLIS_REACH + 1))
        with using(self.notation):
            animation = algorithms.window(
                self.algorithm.value, data.model, data.observed, columns, at=n, path=data.path
            )
            if self.player is None:
                self.player = Player(animation, animation.opening)
                self.children = [*self.children, self.player]
            else:
                self.player.show(animation, animation.opening)
        text = (
            f"The trellis from {self.notation.text('n')} = {shown(columns[0]):,} to "
            f"{shown(columns[-1]):,}. Its numbers are those of the whole sequence."
        )
        if animation.hidden:
            text += f" The last row holds the other {animation.hidden:,} states together."
        self.caption.show(Note(text))
        self.mark = n
        if n in self.window:
            self.draw()
        else:
            self.centre_on(n)

    def still(self) -> Scene:
        """The tracks as they are now."""
        window = Viewport(self.window.start, self.window.stop)
        return track_scene(self.data, window, self.overview, self.mark)

    def positions_across(self, y: float) -> range:
        return range(self.length) if y < OVERVIEW_BOTTOM else self.window

    def click(self, n: float, y: float) -> None:
        if y < OVERVIEW_BOTTOM:
            self.centre_on(n)
        else:
            self._choose(min(int(n), self.window.stop - 1))

    def _choose(self, n: int) -> None:
        """Open the trellis at n by way of the box, which reports only a change of its value."""
        if self.position.value == self.notation.shown(n):
            self.open_trellis(n)
        else:
            self.position.value = self.notation.shown(n)


def _tracks(
    model: HMM | Prediction,
    observations: Observations | None,
    groups: Groups | None,
    annotation: Annotation,
    record: str | None,
) -> Tracks:
    """The data that the arguments of `tracks` describe."""
    named_regions = _named_regions(annotation)
    if isinstance(model, HMM) and observations is not None:
        return Tracks(model, observations, groups, named_regions)
    if isinstance(model, Prediction) and observations is None:
        return _gene_tracks(model, groups, named_regions, record)
    raise InputError("Give a model and its observations, or just the result of find_genes.")


def _named_regions(annotation: Annotation) -> dict[str, list[Region]]:
    if isinstance(annotation, Mapping):
        named = {name: list(regions) for name, regions in annotation.items()}
    else:
        regions = list(annotation)
        named = {"annotation": regions} if regions else {}
    if not all(isinstance(region, Region) for region in itertools.chain(*named.values())):
        raise InputError(
            "An annotation is a list of bio.Region(start, end), or such lists by name."
        )
    return named


def _gene_tracks(
    genes: Prediction, groups: Groups | None, others: dict[str, list[Region]], record: str | None
) -> Tracks:
    """One record of a prediction, with the predicted genes above any other annotation."""
    record = record or max(genes.records, key=lambda each: len(each.sequence)).name
    named: dict[str, list[Region]] = {"predicted": list(genes), **others}
    if len(genes.records) > 1:
        for name, regions in named.items():
            named[name] = [region for region in regions if region.record in (record, "")]
    return Tracks(genes.model, genes.triplets_of(record), groups or genes.strands, named)
