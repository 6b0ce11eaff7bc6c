"""One window on a long sequence: posterior, Viterbi path and annotation over a shared axis."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from hmmteach.bio.sequences import Region
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label, state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations
from hmmteach.notation import get_notation, using
from hmmteach.scoring import posterior, viterbi
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Area, Box, Group, Line, Point, Scene, Shape, Text
from hmmteach.views.drawing.thinning import BIN_WIDTH, Bins
from hmmteach.views.drawing.time_axis import RIGHT_MARGIN, TimeAxis

Groups: TypeAlias = Mapping[str, Iterable[Label]]

MAX_GROUPS = 8
WIDTH = 840
LEFT, RIGHT = 130, 826  # the two ends of every track
TRACK_WIDTH = RIGHT - LEFT
OVERVIEW_BOTTOM = 26
TRACKS_TOP = OVERVIEW_BOTTOM + 18
POSTERIOR_HEIGHT = 52
PATH_HEIGHT = 13
LETTERS_HEIGHT = 18
_STRAND_COLOURS = {1: state_colour(0), -1: state_colour(1), 0: "muted"}


class Tracks:
    """The numbers behind the tracks, for the whole sequence. Each group of states has a track.

    Attributes
    ----------
    names : list of str
        The name of each group.
    path : array [n]
        The index of the Viterbi path's state at each position.
    on_path : array [group, n]
        Whether that state is in the group.
    posterior : array [group, n]
        The probability that the state at n is in the group.
    """

    def __init__(
        self,
        model: HMM,
        observations: Observations,
        groups: Groups | None = None,
        annotation: Mapping[str, Sequence[Region]] | None = None,
    ) -> None:
        self.model = model.as_floats()
        self.observed = model.observe(observations)
        self.annotation = annotation or {}
        self.notation = get_notation()
        groups = groups or {str(state): [state] for state in model.states}
        if len(groups) > MAX_GROUPS:
            raise InputError(
                f"The view has room for {MAX_GROUPS} tracks, not {len(groups)}. Gather the states "
                'that matter, as in groups={"island": ["C+", "G+"]}.'
            )
        self.names = list(groups)
        is_member = np.zeros((len(groups), model.J), bool)  # [group, state]
        for group, states in enumerate(groups.values()):
            is_member[group, state_indices(model.states, states)] = True
        self.path = viterbi(self.model, self.observed).indices
        self.on_path = is_member.take(self.path, axis=1)
        self.posterior = (is_member @ posterior(self.model, self.observed).T).astype(np.float32)

    def __len__(self) -> int:
        return len(self.observed)


class Viewport:
    """The positions from start to end − 1, spread over the pixels from LEFT to RIGHT."""

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.length = end - start

    def __contains__(self, n: int) -> bool:
        return self.start <= n < self.end

    def x(self, n: float) -> float:
        """The pixel at which position n begins, or the nearer end if it is out of view."""
        share = (n - self.start) / self.length
        return LEFT + min(max(share, 0), 1) * TRACK_WIDTH

    def bars(self, values: Array, bottom: float, height: float, colour: str) -> list[Shape]:
        """A bar for each bin: pale up to its highest value, and strong up to its lowest.

        `values` has a number from 0 to 1 for each position of the whole sequence.
        """
        in_view = values[self.start : self.end]
        bins = Bins.across(self.length, TRACK_WIDTH)
        edges = LEFT + bins.edges / self.length * TRACK_WIDTH
        return [
            Area(_outline(edges, bottom - height * bins.highs(in_view), bottom), colour, 0.45),
            Area(_outline(edges, bottom - height * bins.lows(in_view), bottom), colour, 0.7),
        ]


def _outline(edges: Array, tops: Array, bottom: float) -> list[Point]:
    """The outline of bars that stand side by side."""
    # Each edge has two points, at the heights of the bars on its left and on its right.
    xs = np.repeat(edges, 2)
    ys = np.concatenate([[bottom], np.repeat(tops.round(1), 2), [bottom]])
    is_corner = np.ones(len(ys), bool)  # a point within a level stretch adds only bytes
    is_corner[1:-1] = (ys[1:-1] != ys[:-2]) | (ys[1:-1] != ys[2:])
    return list(zip(xs[is_corner].tolist(), ys[is_corner].tolist(), strict=True))


def overview(tracks: Tracks) -> list[Shape]:
    """The first track along the whole sequence."""
    bars = Viewport(0, len(tracks)).bars(
        tracks.posterior[0], OVERVIEW_BOTTOM - 2, 20, state_colour(0)
    )
    background = Box(LEFT, 4, TRACK_WIDTH, 20, "wash")
    return [_row_name("whole sequence", 14), background, *bars]


def track_scene(
    tracks: Tracks, window: Viewport, overview_shapes: Sequence[Shape], mark: int | None = None
) -> Scene:
    """Everything in the window, under the overview. A dashed line shows the position `mark`."""
    shapes = [*overview_shapes, *_window_on_overview(window, len(tracks))]
    y = float(TRACKS_TOP + 4)
    for index in range(len(tracks.names)):
        shapes.append(Group(_group_track(tracks, index, window), dy=y))
        y += POSTERIOR_HEIGHT + PATH_HEIGHT + 16
    for name, regions in tracks.annotation.items():
        has_strands = any(region.strand for region in regions)
        height = 32 if has_strands else 16
        shapes.append(Group(_annotation_track(name, regions, window, height), dy=y))
        y += height + 8
    tracks_bottom = y
    if letters := _letters(tracks, window):
        shapes.append(Group(letters, dy=y + 6))
        y += LETTERS_HEIGHT
    if mark is not None and mark in window:
        x = window.x(mark + 0.5)
        shapes.append(Line([(x, TRACKS_TOP), (x, tracks_bottom)], "ink", 1.5, dashed=True))
    shapes += _axis(window, tracks, y)
    first, last = tracks.notation.shown(window.start), tracks.notation.shown(window.end - 1)
    description = (
        f"The posterior and the Viterbi path of {', '.join(tracks.names)}, "
        f"from position {first:,} to {last:,}."
    )
    return Scene(WIDTH, y + 26, shapes, description)


def _window_on_overview(window: Viewport, length: int) -> list[Shape]:
    """A frame round the part that is in view, and a funnel from it down to the tracks."""
    whole = Viewport(0, length)
    left, right = whole.x(window.start), whole.x(window.end)
    upper_edge = [(left, OVERVIEW_BOTTOM), (right, OVERVIEW_BOTTOM)]
    funnel = Area([*upper_edge, (RIGHT, TRACKS_TOP), (LEFT, TRACKS_TOP)], "line", 0.35)
    width = max(3, right - left)  # so that a narrow window can still be seen
    frame = Box((left + right - width) / 2, 2, width, 24, None, "ink", radius=2, stroke_width=1.5)
    return [funnel, frame]


def _axis(window: Viewport, tracks: Tracks, y: float) -> list[Shape]:
    index = tracks.observed.index
    shapes: list[Shape] = [Line([(LEFT, y), (RIGHT, y)], "muted")]
    if index is None:
        shapes.append(_row_name(f"position {tracks.notation.text('n')}", y + 15))
    with using(tracks.notation):
        axis = TimeAxis(range(window.start, window.end), index, RIGHT + RIGHT_MARGIN, LEFT)
    for time, label in axis.ticks().items():
        x = window.x(time - tracks.notation.first + 0.5)  # the middle of that position
        shapes += [Line([(x, y), (x, y + 4)], "muted"), Text(x, y + 15, label, 12, "muted")]
    return shapes


def _row_name(text: str, y: float, colour: str = "muted", bold: bool = False) -> Text:
    return Text(LEFT - 18, y, shortened(text, 15), 13 if bold else 12, colour, "end", bold)


def _group_track(tracks: Tracks, index: int, window: Viewport) -> list[Shape]:
    """The posterior of one group of states, above a strip that shows where the path is in it."""
    colour = state_colour(index)
    bottom = POSTERIOR_HEIGHT + 4 + PATH_HEIGHT
    return [
        _row_name(tracks.names[index], 18, colour, bold=True),
        _row_name("posterior", 35),
        Text(LEFT - 4, 5, "1", 10, "muted", "end"),
        Text(LEFT - 4, POSTERIOR_HEIGHT - 5, "0", 10, "muted", "end"),
        Box(LEFT, 0, TRACK_WIDTH, POSTERIOR_HEIGHT, "wash"),
        *window.bars(tracks.posterior[index], POSTERIOR_HEIGHT, POSTERIOR_HEIGHT, colour),
        _row_name("Viterbi", bottom - PATH_HEIGHT / 2),
        Box(LEFT, bottom - PATH_HEIGHT, TRACK_WIDTH, PATH_HEIGHT, "wash"),
        *window.bars(tracks.on_path[index], bottom, PATH_HEIGHT, colour),
    ]


def _annotation_track(
    name: str, regions: Sequence[Region], window: Viewport, height: float
) -> list[Shape]:
    shapes: list[Shape] = [
        _row_name(name, height / 2, "ink"),
        Box(LEFT, 0, TRACK_WIDTH, height, "wash"),
    ]
    in_view = [one for one in regions if one.end > window.start and one.start < window.end]
    in_view.sort(key=lambda region: region.start)
    for strand in _STRAND_COLOURS:
        if on_strand := [region for region in in_view if region.strand == strand]:
            shapes += _lane(on_strand, strand, window)
    return shapes


def _lane(regions: Sequence[Region], strand: int, window: Viewport) -> list[Shape]:
    """The regions of one strand, from left to right, as arrows. The reverse lane is the lower."""
    y = 24 if strand < 0 else 8
    outline: list[Point | None] = []
    names = []
    drawn_up_to = -1.0
    for region in regions:
        left = window.x(region.start)
        right = max(window.x(region.end), left + BIN_WIDTH)
        is_hidden = right < drawn_up_to + 0.5 and right - left < 3  # by the one before it
        if is_hidden:
            continue
        drawn_up_to = right
        tail, tip = (right, left) if strand < 0 else (left, right)
        is_tip_in_view = region.start >= window.start if strand < 0 else region.end <= window.end
        head_length = min(6, (right - left) / 2) if is_tip_in_view else 0
        neck = tip - strand * head_length
        # A five-sided arrow. None ends it, so that one Area can hold them all.
        outline += [(tail, y - 7), (neck, y - 7), (tip, y), (neck, y + 7), (tail, y + 7), None]
        if region.name and text_width(region.name, 10) + 10 < right - left:
            names.append(Text((left + right) / 2, y, region.name, 10, "paper"))
    return [Area(outline, _STRAND_COLOURS[strand]), *names]


def _letters(tracks: Tracks, window: Viewport) -> list[Shape]:
    """The symbols, once there is room for them."""
    room = TRACK_WIDTH / window.length  # pixels for each position
    if room < 9:
        return []
    labels = [str(label) for label in tracks.observed[window.start : window.end].labels]
    if max(text_width(label, 11) for label in labels) > room + 1:
        return []
    shapes: list[Shape] = [_row_name("observed", 0)]
    for n, label in enumerate(labels, window.start):
        shapes.append(Text(window.x(n + 0.5), 0, label, 11))
    return shapes
