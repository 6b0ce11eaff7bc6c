"""A chart: axes, a title and a legend around the series that it plots."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

import numpy as np

from hmmteach.inputs.numbers import Array
from hmmteach.views.drawing.lettering import text_width
from hmmteach.views.drawing.scene import Box, Group, Line, Point, Scene, Shape, Text
from hmmteach.views.drawing.series import (
    MOST_DRAWN,
    Bars,
    Curve,
    Dots,
    FilledRange,
    PlotArea,
    Spans,
)
from hmmteach.views.drawing.series import Limits as Limits

Ticks: TypeAlias = Mapping[float, str]

SMALL = 12  # the size of labels
TITLE_SIZE = 13
LEGEND_LINE_HEIGHT = 18
CAP_LENGTH = 8  # of the stroke across each end of an interval


def ticks(low: float, high: float, most: int = 6, whole: bool = False) -> dict[float, str]:
    """About `most` round values from low to high, with their labels. `whole` allows no fractions.

    For example, ticks(0, 1, 2) is {0.0: "0.0", 0.5: "0.5", 1.0: "1.0"}.
    """
    step = _round_step((high - low) / max(1, most))
    if whole:
        step = max(step, 1)
    slack = 1e-9  # so that an error of rounding loses no tick at either end
    multiples = range(math.ceil(low / step - slack), math.floor(high / step + slack) + 1)
    if len(multiples) < 2 and most < 12:  # one tick gives no scale
        return ticks(low, high, most + 1, whole)
    decimals = max(0, -math.floor(math.log10(step) + slack))
    is_tiny = max(abs(low), abs(high)) < 1e-5  # its zeros would be too many to count
    form = ".12g" if is_tiny or step >= 1e9 else f",.{decimals}f"
    return {k * step: format(k * step, form).replace("-", "−") for k in multiples}


def _apart(marks: Ticks, pixels_per_unit: float) -> Ticks:
    """Every tick, or every second or third one if long labels would otherwise touch."""
    if len(marks) < 2:
        return marks
    first, second, *_ = marks
    widest = max(text_width(label, SMALL) for label in marks.values())
    every = math.ceil((widest + 8) / abs((second - first) * pixels_per_unit))
    return dict(list(marks.items())[::every])


def _round_step(at_least: float) -> float:
    """The smallest step that is large enough, among 1, 2 and 5 times a power of ten."""
    power: float = 10.0 ** math.floor(math.log10(at_least))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= at_least * 0.999)


def limits_around(values: Iterable[float], margin: float = 0.06) -> Limits:
    """Limits that hold the finite values, with a `margin` of their range on each side."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    are_all_equal = high - low <= 1e-9 * abs(high) + 1e-300  # but for rounding
    room = 0.5 if are_all_equal else (high - low) * margin
    return low - room, high + room


class Chart:
    """Plot data with `line`, `area`, `dots` and the like, and then call `scene`.

    Give those methods all of the data. The chart keeps it for `views.figure`, and a picture shows
    as much as it has pixels for, which always includes the extremes.
    Data is not clipped to the axes.

    A decoration, such as a label beside a point, is added to `shapes`. It is in pixels, which
    `x`, `y` and `points` give.

    Whole-number limits for x give whole-number ticks. Give stacked charts the same `left`
    margin, so that they line up. It grows if a label needs more.
    """

    def __init__(
        self,
        x: Limits,
        y: Limits,
        *,
        width: float = 720,
        height: float = 240,
        title: str = "",
        x_label: str = "",
        y_label: str = "",
        x_ticks: Ticks | None = None,
        y_ticks: Ticks | None = None,
        left: float | None = None,
    ) -> None:
        self.x_limits = x if x[1] > x[0] else (x[0], x[0] + 1)
        self.y_limits = y
        self.width, self.height = width, height
        self.title = title
        self.x_label, self.y_label = x_label, y_label
        self.given_x_ticks, self.given_y_ticks = x_ticks, y_ticks  # None lets matplotlib choose
        self.has_whole_x = all(isinstance(limit, int) for limit in x)

        # The labels of the y axis settle the left margin, and that the room for the x axis.
        if y_ticks is None:
            y_ticks = ticks(*y, most=max(2, int(height // 50)))
        widest_label = max((text_width(label, SMALL) for label in y_ticks.values()), default=0)
        self.left = max(left, widest_label + 8) if left else widest_label + (34 if y_label else 12)
        if x_ticks is None:
            x_ticks = ticks(*self.x_limits, int((width - self.left) // 90), self.has_whole_x)
            x_ticks = _apart(x_ticks, (width - self.left) / (self.x_limits[1] - self.x_limits[0]))
        last_label = x_ticks[max(x_ticks)] if x_ticks else ""
        self.right = width - max(10, text_width(last_label, SMALL) / 2 + 2)
        self.top = 30.0
        self.bottom = height - (44 if x_label else 24)
        self.x_ticks, self.y_ticks = x_ticks, y_ticks

        self.shapes: list[Shape] = []  # the series and the decorations, in drawing order
        self.legend: list[tuple[str, Shape]] = []  # each sample is drawn from (0, 0) to (18, 0)

    @property
    def plot_area(self) -> PlotArea:
        return PlotArea(self.x_limits, self.y_limits, self.left, self.right, self.top, self.bottom)

    def x(self, value: float) -> float:
        """Where a value of x lies, in pixels."""
        return self.plot_area.x(value)

    def y(self, value: float) -> float:
        """Where a value of y lies, in pixels."""
        return self.plot_area.y(value)

    def points(self, xs: Iterable[float], ys: Iterable[float]) -> list[Point | None]:
        """Where each pair lies in pixels, or None where its y is not finite."""
        return self.plot_area.points(_floats(xs), _floats(ys))

    def line(
        self,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str = "accent",
        label: str = "",
        width: float = 2,
        dashed: bool = False,
        *,
        most_drawn: int = MOST_DRAWN,
    ) -> None:
        """Plot a curve, with a gap where y is not finite. About `most_drawn` points show."""
        data = _floats(xs), _floats(ys)
        self.shapes.append(Curve(self.plot_area, *data, colour, label, width, dashed, most_drawn))
        self._add_to_legend(label, Line([(0, 0), (18, 0)], colour, width, dashed=dashed))

    def ellipse(
        self, centre: Array, covariance: Array, colour: str = "accent", sds: float = 2
    ) -> None:
        """Plot the points that lie `sds` standard deviations from the centre of a 2-D Gaussian.

        It reaches sds · √covariance[0, 0] to each side, and sds · √covariance[1, 1] up and down.
        """
        variances, directions = np.linalg.eigh(covariance)
        angles = np.linspace(0, math.tau, 91)
        circle = sds * np.array([np.cos(angles), np.sin(angles)])
        across, up = (directions * np.sqrt(variances.clip(0))) @ circle
        self.line(centre[0] + across, centre[1] + up, colour)

    def intervals(
        self,
        places: Iterable[float],
        lows: Iterable[float],
        highs: Iterable[float],
        colour: str = "accent",
        label: str = "",
        width: float = 2,
        *,
        horizontal: bool = False,
    ) -> None:
        """Plot a capped bar from each low to its high. A place is an x, or a y if `horizontal`."""
        pixels_per_unit = self.y(0) - self.y(1) if horizontal else self.x(1) - self.x(0)
        reach = CAP_LENGTH / 2 / pixels_per_unit
        gap = (math.nan, math.nan)
        points = []
        for place, low, high in zip(places, lows, highs, strict=True):
            points += [(place, low), (place, high), gap]
            for end in (low, high):
                points += [(place - reach, end), (place + reach, end), gap]
        across, along = np.reshape(points, (-1, 2)).T
        xs, ys = (along, across) if horizontal else (across, along)
        self.line(xs, ys, colour, label, width, most_drawn=len(points))

    def area(
        self,
        xs: Iterable[float],
        lows: Iterable[float],
        highs: Iterable[float],
        colour: str = "accent",
        label: str = "",
        opacity: float = 0.3,
    ) -> None:
        """Fill the range between two curves."""
        data = _floats(xs), _floats(lows), _floats(highs)
        self.shapes.append(FilledRange(self.plot_area, *data, colour, label, opacity))
        self._add_to_legend(label, Box(0, -6, 18, 12, colour, opacity=opacity))

    def spans(
        self,
        first: float,
        holds: Array,
        heights: Limits,
        colour: str = "accent",
        label: str = "",
        opacity: float = 1,
    ) -> None:
        """Fill between two heights around x = `first` + n, for each n at which `holds` is true."""
        holds = holds.astype(bool)
        self.shapes.append(Spans(self.plot_area, first, holds, heights, colour, label, opacity))
        self._add_to_legend(label, Box(0, -6, 18, 12, colour, opacity=opacity))

    def bars(
        self,
        xs: Iterable[float],
        heights: Iterable[float],
        colour: str = "accent",
        label: str = "",
        width: float = 0.8,
        opacity: float = 0.8,
    ) -> None:
        """Plot a bar centred on each x. `width` is in the units of x."""
        self.shapes.append(
            Bars(self.plot_area, _floats(xs), _floats(heights), colour, label, width, opacity)
        )
        self._add_to_legend(label, Box(0, -6, 18, 12, colour, opacity=opacity))

    def dots(
        self,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str = "accent",
        label: str = "",
        radius: float = 3,
        hollow: bool = False,
    ) -> None:
        """Plot a dot at each point whose x and y are finite. However many, none is left out."""
        dots = Dots(self.plot_area, _floats(xs), _floats(ys), colour, label, radius, hollow)
        self.shapes.append(dots)
        self._add_to_legend(label, dots.dot_at(9, 0))

    def _add_to_legend(self, label: str, sample: Shape) -> None:
        if label:
            self.legend.append((label, sample))

    def scene(self, description: str) -> Scene:
        """The whole chart. `description` says what it shows, for those who cannot see it."""
        heading, extra_height = self._heading()
        axes = Group(list(self._axes()), dy=extra_height)
        marks = Group(list(self.shapes), dy=extra_height)
        whole = Group([*heading, axes, marks], chart=self)
        return Scene(self.width, self.height + extra_height, [whole], description)

    def _heading(self) -> tuple[list[Shape], float]:
        """The title, then the legend on as many lines as it needs; and the height that adds."""
        title_width = text_width(self.title, TITLE_SIZE, bold=True)
        size: float = TITLE_SIZE
        if title_width > self.width:
            size = math.floor(TITLE_SIZE * self.width / title_width)
        x = self._start_within(self.left, title_width)
        title = Text(x, 13, self.title, size, anchor="start", bold=True)
        shapes: list[Shape] = [title]
        if self.title:
            x += title_width + 16
        extra_height = 0
        for label, sample in self.legend:
            entry_width = 24 + text_width(label, SMALL)
            if x + entry_width > self.width:
                x = self._start_within(self.left, entry_width)
                extra_height += LEGEND_LINE_HEIGHT
            entry = [sample, Text(24, 0, label, SMALL, anchor="start")]
            shapes.append(Group(entry, x, title.y + extra_height))
            x += entry_width + 14
        return shapes, extra_height

    def _start_within(self, start: float, length: float) -> float:
        """Where some text starts, if it is moved as little as possible to lie inside the chart."""
        return max(0, min(start, self.width - length))

    def _label_under(self, x: float, y: float, label: str) -> Text:
        half = text_width(label, SMALL) / 2
        return Text(self._start_within(x - half, 2 * half) + half, y, label, SMALL, "muted")

    def _axes(self) -> Iterator[Shape]:
        area = self.plot_area
        for value, label in self.y_ticks.items():
            y = area.y(value)
            yield Line([(self.left, y), (self.right, y)], "line", opacity=0.5)
            yield Text(self.left - 7, y, label, SMALL, "muted", "end")
        yield Line([(self.left, self.bottom), (self.right, self.bottom)], "muted")
        for value, label in self.x_ticks.items():
            x = area.x(value)
            yield Line([(x, self.bottom), (x, self.bottom + 4)], "muted")
            yield self._label_under(x, self.bottom + 14, label)
        if self.x_label:
            yield self._label_under((self.left + self.right) / 2, self.height - 11, self.x_label)
        if self.y_label:
            middle = (self.top + self.bottom) / 2
            yield Text(10, middle, self.y_label, SMALL, "muted", upright=False)


def _floats(values: Iterable[float]) -> Array:
    """A copy of the values, so that a chart does not change when its caller's array does."""
    if isinstance(values, np.ndarray):
        return values.astype(float)
    return np.fromiter(values, float)
