"""The rows of a picture along the sequence: its data, a path of states, and probabilities."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.views.drawing.chart import SMALL, Chart, limits_around
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Scene, Text
from hmmteach.views.drawing.thinning import BIN_WIDTH
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.drawing.timeline import Row, Timeline
from hmmteach.views.results.strips import MOST_POSITIONS, Strips, symbol_text

MOST_PANELS = 6  # features that are drawn
MOST_NAMED_SYMBOLS = 6  # on the y axis of a feature
MOST_NAMED_LANES = 24  # more lanes than this share the same height
LANE_HEIGHT = 15
MARGINS = 54  # above and below a chart


def paths_picture(
    observed: Observed, states: Sequence[object], paths: Mapping[str, Array]
) -> Scene:
    """The observations and each named path of state indices. Numbers are coloured by the first."""
    if observed.symbols and len(observed) <= MOST_POSITIONS:
        lists = {name: path.tolist() for name, path in paths.items()}
        written = Strips(observed.labels, states, lists, observed.index)
        if written.shown == len(observed):
            return written.scene()
    first, *_ = paths.values()
    rows = data_rows(observed, first, "The data, by state")
    rows += [lanes_row(path, states, name) for name, path in paths.items()]
    description = f"{len(observed):,} observations, and their states."
    for name, path in paths.items():
        description += f" {name}: the state changes {np.count_nonzero(np.diff(path)):,} times."
    timeline = Timeline(len(observed), observed.index, rows, description)
    if observed.symbols:  # which can be read only after zooming in
        timeline.zooms = True
    return timeline


def data_rows(observed: Observed, path: Array, title: str) -> list[Row]:
    """The observations: symbols where there is room, or numbers with a chart for each feature."""
    if observed.symbols:
        return [symbols_row(observed)]
    if not observed.features:
        return [partial(series_chart, observed, path, title, 180)]
    rows: list[Row] = []
    for f, name in enumerate(observed.features[:MOST_PANELS]):
        heading = shortened(name)
        if len(observed.features) > MOST_PANELS:
            heading += f" (feature {f + 1} of {len(observed.features):,})"
        rows.append(partial(series_chart, observed.column(f), path, heading, 140))
    return rows


def series_chart(column: Observed, path: Array, title: str, height: float, axis: TimeAxis) -> Chart:
    """One feature along the axis, with each value in the colour of its state on the path."""
    column, path = column[axis.part], path[axis.part]
    values = np.where(column.missing, np.nan, column.values)
    heights = limits_around([np.fmin.reduce(values), np.fmax.reduce(values)])
    names: dict[float, str] | None = None
    if column.symbols:  # a feature that is a symbol has a level for each
        heights = (-0.5, len(column.symbols) - 0.5)
        names = _some_names(column.symbols, MOST_NAMED_SYMBOLS)
    chart = axis.chart(heights, height=height, title=title, y_ticks=names)
    chart.line(axis.times, values, "line", width=1)
    radius = 2.5 if axis.room > 3 else 1.5
    visits = np.bincount(path)
    for j in np.argsort(-visits, kind="stable").tolist():  # so that rare states lie on top
        if visits[j]:
            is_in_state = path == j
            chart.dots(axis.times[is_in_state], values[is_in_state], state_colour(j), radius=radius)
    return chart


def symbols_row(observed: Observed) -> Row:
    """The symbols, once the window is narrow enough. Long ones read from the bottom up."""
    return partial(_symbols_chart, observed)


def _symbols_chart(observed: Observed, axis: TimeAxis) -> Chart | None:
    if axis.room < SMALL:
        return None
    texts = [symbol_text(label) for label in observed[axis.part].labels]
    widest = max(text_width(text, SMALL) for text in texts)
    is_upright = widest + 2 < axis.room
    height = MARGINS + (SMALL if is_upright else widest) + 8
    chart = axis.chart((0, 1), height=height, title="observed", y_ticks={})
    for time, text in zip(axis.times.tolist(), texts, strict=True):
        chart.shapes.append(Text(chart.x(time), chart.y(0.5), text, SMALL, upright=is_upright))
    return chart


def lanes_row(path: Array, states: Sequence[object], title: str) -> Row:
    """A lane for each state on the path, so that no state can be drawn over another."""
    on_path = np.flatnonzero(np.bincount(path))

    def lanes(axis: TimeAxis) -> Chart:
        shown = on_path
        if len(on_path) > MOST_NAMED_LANES:  # with fewer lanes, more of them have their names
            shown = np.flatnonzero(np.bincount(path[axis.part]))
        visited = shown[::-1].tolist()  # the first state's lane is on top
        names = _some_names([states[j] for j in visited], MOST_NAMED_LANES)
        height = MARGINS + LANE_HEIGHT * min(len(visited), MOST_NAMED_LANES)
        chart = axis.chart((-0.5, len(visited) - 0.5), height=height, title=title, y_ticks=names)
        changes = np.flatnonzero(np.diff(path[axis.part], prepend=-1, append=-1))
        if np.diff(changes).min() * axis.room < BIN_WIDTH:
            chart.title += " (short runs widened)"
        for lane, j in enumerate(visited):
            chart.spans(axis.first, path[axis.part] == j, (lane - 0.4, lane + 0.4), state_colour(j))
        return chart

    return lanes


def _some_names(labels: Sequence[object], most: int) -> dict[float, str]:
    """Ticks for levels 0, 1, 2 and so on. If there are more than `most`, only some are named."""
    step = math.ceil(len(labels) / most)
    return {level: shortened(labels[level], 14) for level in range(0, len(labels), step)}
