"""The zoomable track view, which opens the trellis wherever it is clicked."""

import itertools
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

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
    OVERVIEW_BOTTOM,
    Groups,
    Tracks,
    Viewport,
    overview,
    track_scene,
)
from hmmteach.views.html.style import asset, stylesheet
from hmmteach.views.player.widget import Player
from hmmteach.views.trellis import algorithms
from hmmteach.views.widgets.panel import FIT, Canvas, Panel, button, row

Annotation: TypeAlias = Mapping[str, Iterable[Region]] | Iterable[Region]

NARROWEST = 16  # positions in the window
ZOOM = 3
TRELLIS_REACH = 8  # columns of the trellis on each side of the chosen one
SHORTEST_DRAG = 4  # pixels; a shorter one is a click
_MOVES = {
    "left": "← Left",
    "right": "Right →",
    "in": "Zoom in",
    "out": "Zoom out",
    "whole": "Whole",
}
_HINT = "Drag across the tracks to zoom in. Click to open the trellis there."
_ALGORITHMS = ("viterbi", "forward", "posterior")


class TrackCanvas(Canvas):
    """A canvas that reports drags, clicks, keys and pinches."""

    _esm = asset("widgets/keys.js") + asset("genome/tracks.js")
    _css = stylesheet() + asset("genome/genome.css")


class tracks(Panel):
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
        self.surface.on_msg(self._on_message)
        self.watch(self._open_chosen_trellis, self.position, self.algorithm)

    def _make_controls(self) -> None:
        self.surface = TrackCanvas()
        self.caption = Canvas(announce=True)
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
        buttons = [button(text, partial(self.move, move)) for move, text in _MOVES.items()]
        controls = row(*buttons, self.position, self.algorithm)
        self.children = [controls, self.surface, self.problem, self.caption]

    def show(self, start: float, end: float) -> None:
        """Move the window to these positions, as far as it stays on the sequence.

        A window of fewer than NARROWEST positions is widened about its centre.
        """
        length = min(max(round(end - start), NARROWEST), len(self.data))
        first = min(max(round((start + end - length) / 2), 0), len(self.data) - length)
        self.window = Viewport(first, first + length)
        self.surface.show(self.still())

    def _centre_on(self, n: float) -> None:
        self.show(n - self.window.length / 2, n + self.window.length / 2)

    def move(self, how: str, around: float | None = None) -> None:
        """Go "left" or "right", zoom "in" or "out", or show the "whole".

        A zoom keeps the position `around` in its place. By default that is the mark if it is in
        view, or else the centre.
        """
        window = self.window
        if how == "whole":
            self.show(0, len(self.data))
        elif how == "left":
            self._centre_on(window.start)
        elif how == "right":
            self._centre_on(window.end)
        else:
            if around is None:
                around = self.mark if self.mark and self.mark in window else window.centre
            scale = 1 / ZOOM if how == "in" else ZOOM
            before, after = around - window.start, window.end - around
            self.show(around - before * scale, around + after * scale)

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
        self._centre_on(self.window.centre if n in self.window else n)

    def still(self) -> Scene:
        """The tracks as they are now."""
        return track_scene(self.data, self.window, self.overview, self.mark)

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        with self.reporting():
            self.respond(**message)

    def respond(self, x: float | None = None, y: float = 0, to: float = 0, move: str = "") -> None:
        """Act on what the page reports, in the pixels of the picture.

        A key gives a `move`, and a pinch gives its `x` too. A drag goes from (x, y) across `to`
        another x, and a click is a drag that goes nowhere.
        """
        if x is None:
            self.move(move)
            return
        is_on_overview = y < OVERVIEW_BOTTOM
        under_pointer = Viewport(0, len(self.data)) if is_on_overview else self.window
        n = under_pointer.position(x)
        if move:
            self.move(move, around=self.window.position(x))
        elif abs(to - x) > SHORTEST_DRAG:
            self.show(*sorted((n, under_pointer.position(to))))
        elif is_on_overview:
            self._centre_on(n)
        else:
            self._choose(min(int(n), self.window.end - 1))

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
