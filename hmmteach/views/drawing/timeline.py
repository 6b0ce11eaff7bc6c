"""Charts one under another along a sequence, which can be drawn again for any part of it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeGuard

from hmmteach.displayable import Zoomable
from hmmteach.errors import InputError
from hmmteach.notation import get_notation, using
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.scene import Scene, stacked
from hmmteach.views.drawing.time_axis import WIDTH, TimeAxis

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

    def window(self, start: int, stop: int) -> Scene:
        """The picture of the positions from `start` to `stop` − 1, counted from 0."""
        if not 0 <= start < stop <= self.length:
            raise InputError(
                f"The window is ({start}, {stop}), but positions run from 0 to {self.length - 1:,}."
            )
        window = range(start, stop)
        return as_one_scene(self.charts(window), self.words_for(window))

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
