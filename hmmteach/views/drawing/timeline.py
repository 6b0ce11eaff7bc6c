"""Charts one under another along a sequence, which can be drawn again for any part of it."""

import reprlib
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from hmmteach.displayable import Zoomable
from hmmteach.errors import InputError
from hmmteach.inputs.dates import as_date, rising_dates
from hmmteach.notation import get_notation, using
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.scene import PHONE_WIDTH, Scene, stacked
from hmmteach.views.drawing.time_axis import WIDTH, TimeAxis, index_label

# Draws one chart over the axis. It gives None if it has nothing to show at that scale.
Row: TypeAlias = Callable[[TimeAxis], Chart | None]

LONG = 320  # positions. Beyond this, they are too close together to be told apart.
OVERLAP = 12  # of two charts' margins, since the upper one has no labels under it


class Timeline(Scene, Zoomable):
    """The picture of a whole sequence. In a notebook, the reader can zoom in on one that `zooms`.

    `index` is the data's own, or None. The last of the `rows` must always give a chart.
    """

    def __init__(self, length: int, index: Any, rows: Sequence[Row], description: str) -> None:
        self.length = length
        self.index = index
        self.rows = rows
        self.zooms = length > LONG
        self.notation = get_notation()
        whole = as_one_scene(self.charts(range(length)), description)
        super().__init__(whole.width, whole.height, whole.shapes, description)

    def charts(self, window: range, width: float = WIDTH) -> list[Chart]:
        """The charts of the positions in the window, which all have the same margins."""
        # A first drawing finds the margin that the widest label needs.
        left = max(chart.left for chart in self._charts(window, width, left=None))
        return self._charts(window, width, left)

    def _charts(self, window: range, width: float, left: float | None) -> list[Chart]:
        *upper_rows, last_row = self.rows
        with using(self.notation):
            bare_axis = TimeAxis(window, self.index, width, left, labelled=False)
            charts = [row(bare_axis) for row in upper_rows]
            charts.append(last_row(TimeAxis(window, self.index, width, left)))
        return [chart for chart in charts if chart]

    def for_a_phone(self) -> Scene:
        return as_one_scene(self.charts(range(self.length), PHONE_WIDTH), self.description)

    def window(self, start: Any, stop: Any) -> Scene:
        """The picture from `start` to just before `stop`.

        Each is a position, counted from 0. If the data have dates, it may also be a date.
        """
        window = range(self._position(start), self._position(stop))
        if not 0 <= window.start < window.stop <= self.length:
            extent = f"positions run from 0 to {self.length - 1:,}"
            if self.index is not None:
                first, last = index_label(self.index[0]), index_label(self.index[-1])
                extent += f", which is {first} to {last}"
            raise InputError(f"The window is ({start}, {stop}), but {extent}.")
        return as_one_scene(self.charts(window), self.words_for(window))

    def _position(self, end: Any) -> int:
        """An end of a window. A date gives the first position that is not earlier."""
        if isinstance(end, int | np.integer):
            return int(end)
        date, dates = as_date(end), rising_dates(self.index)
        if date is not None and dates is not None:
            return int(np.searchsorted(dates, date))
        advice = 'or a date such as "2011-05-01"'
        if dates is None:
            advice = "since these data have no dates in rising order"
        raise InputError(
            f"The window cannot start or stop at {reprlib.repr(end)}. Give a position from 0 to "
            f"{self.length:,}, {advice}."
        )

    def words_for(self, window: range) -> str:
        """A sentence that says which part of the sequence is in the window."""
        with using(self.notation):
            axis = TimeAxis(window, self.index)
        ends = f"{axis.label(window[0])} to {axis.label(window[-1])}"
        part = "all" if len(window) == self.length else f"{len(window):,} of"
        return f"The picture shows {part} {self.length:,} positions, from {ends}."


def needs_zoom(content: object) -> TypeGuard[Timeline]:
    """Whether it is a timeline whose observations cannot be told apart in the whole picture."""
    return isinstance(content, Timeline) and content.zooms


def as_one_scene(charts: Sequence[Chart], description: str) -> Scene:
    """The charts, one under another."""
    scene = stacked(*(chart.scene("") for chart in charts), gap=-OVERLAP)
    scene.description = description
    return scene
