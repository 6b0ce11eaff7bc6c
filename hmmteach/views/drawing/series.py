"""What a chart plots: curves, filled ranges, spans, bars and dots, each with all of its numbers.

`views.figure` gives the numbers themselves to matplotlib. Every other renderer asks for shapes in
pixels, and gets no more than a screen can show: see `thinning`.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from hmmteach.inputs.numbers import Array
from hmmteach.views.drawing.scene import Area, Box, Line, Point, Series, dot
from hmmteach.views.drawing.thinning import BIN_WIDTH, Bins, covering_strokes

Limits: TypeAlias = tuple[float, float]  # the values at the two ends of an axis
Values = TypeVar("Values", float, Array)

MOST_DRAWN = 1_500  # points of a curve, which is a low and a high for each pixel across a chart
MOST_DOTS = 600  # that are drawn one by one


class PlotArea(NamedTuple):
    """The rectangle between a chart's axes, in the units of its data and in pixels."""

    x_limits: Limits
    y_limits: Limits
    left: float
    right: float
    top: float
    bottom: float

    def x(self, value: Values) -> Values:
        low, high = self.x_limits
        return self.left + (value - low) / (high - low) * (self.right - self.left)

    def y(self, value: Values) -> Values:
        low, high = self.y_limits
        return self.bottom - (value - low) / (high - low) * (self.bottom - self.top)

    def points(self, xs: Array, ys: Array) -> list[Point | None]:
        """The place of each pair in pixels, or None where its y is not finite."""
        pairs = zip(self.x(xs).tolist(), self.y(ys).tolist(), strict=True)
        return [(x, y) if math.isfinite(y) else None for x, y in pairs]


@dataclass(frozen=True, eq=False)
class Curve(Series):
    """A line through the points. It has a gap wherever y is not finite."""

    plot_area: PlotArea
    xs: Array
    ys: Array
    colour: str
    label: str
    width: float
    dashed: bool
    most_drawn: int

    def in_pixels(self) -> list[Line]:
        xs, ys = self.xs, self.ys
        if len(xs) > self.most_drawn:
            kept = Bins(len(xs), self.most_drawn // 2).extremes(ys)
            xs, ys = xs[kept], ys[kept]
        return [Line(self.plot_area.points(xs, ys), self.colour, self.width, dashed=self.dashed)]


@dataclass(frozen=True, eq=False)
class FilledRange(Series):
    """The area between a low and a high curve."""

    plot_area: PlotArea
    xs: Array
    lows: Array
    highs: Array
    colour: str
    label: str
    opacity: float

    @property
    def is_thinned(self) -> bool:
        return len(self.xs) > MOST_DRAWN

    def in_pixels(self) -> list[Area]:
        area = self.plot_area
        xs, lows, highs = self.xs, self.lows, self.highs
        if self.is_thinned:  # each bin is level, from its left edge to its right
            bins = Bins.across(len(xs), area.x(xs[-1]) - area.x(xs[0]))
            xs = np.repeat(xs.take(bins.edges, mode="clip"), 2)[1:-1]
            lows, highs = np.repeat(bins.lows(lows), 2), np.repeat(bins.highs(highs), 2)
        outline = area.points(xs, highs) + area.points(xs, lows)[::-1]
        return [Area(outline, self.colour, self.opacity)]


@dataclass(frozen=True, eq=False)
class Spans(Series):
    """A block between two heights, wherever something holds, such as that the path is in a state.

    `holds[n]` is about the stretch of x from `first` + n − ½ to `first` + n + ½.
    """

    plot_area: PlotArea
    first: float
    holds: Array
    heights: Limits
    colour: str
    label: str
    opacity: float

    def sides(self, bins: Bins) -> Array:
        """The left and the right x of each run of bins in which it holds at least once."""
        changes = np.flatnonzero(np.diff(bins.highs(self.holds), prepend=False, append=False))
        sides = self.first - 0.5 + bins.edges[changes]
        return np.asarray(sides.clip(*self.plot_area.x_limits).reshape(-1, 2))

    def in_pixels(self) -> list[Area]:
        area = self.plot_area
        bins = Bins.across(len(self.holds), area.x(len(self.holds)) - area.x(0))
        bottom, top = map(area.y, self.heights)
        top = min(top, bottom - BIN_WIDTH)
        corners: list[Point | None] = []
        for left, right in area.x(self.sides(bins)).tolist():
            right = max(right, left + BIN_WIDTH)
            corners += [(left, top), (right, top), (right, bottom), (left, bottom), None]
        return [Area(corners, self.colour, self.opacity)] if corners else []


@dataclass(frozen=True, eq=False)
class Bars(Series):
    """A bar centred on each x. `width` is in the units of x."""

    plot_area: PlotArea
    xs: Array
    heights: Array
    colour: str
    label: str
    width: float
    opacity: float

    @property
    def base(self) -> float:
        """The y on which the bars stand: 0, or the nearest value to it that the axis has."""
        low, high = self.plot_area.y_limits
        return min(max(0, low), high)

    def in_pixels(self) -> list[Box]:
        area = self.plot_area
        base = area.y(self.base)
        boxes = []
        for x, height in zip(self.xs.tolist(), self.heights.tolist(), strict=True):
            left, right = area.x(x - self.width / 2), area.x(x + self.width / 2)
            top, bottom = sorted((area.y(height), base))
            boxes.append(
                Box(left, top, right - left, bottom - top, self.colour, opacity=self.opacity)
            )
        return boxes


@dataclass(frozen=True, eq=False)
class Dots(Series):
    """A dot at each point whose x and y are finite. `radius` is in pixels."""

    plot_area: PlotArea
    xs: Array
    ys: Array
    colour: str
    label: str
    radius: float
    hollow: bool

    def dot_at(self, x: float, y: float) -> Box:
        """One such dot, at a place in pixels."""
        if self.hollow:
            return dot(x, y, self.radius, fill="paper", stroke=self.colour)
        return dot(x, y, self.radius, fill=self.colour)

    def in_pixels(self) -> list[Box] | list[Line]:
        is_finite = np.isfinite(self.xs) & np.isfinite(self.ys)
        xs, ys = self.plot_area.x(self.xs[is_finite]), self.plot_area.y(self.ys[is_finite])
        if len(xs) <= MOST_DOTS:
            return list(map(self.dot_at, xs.tolist(), ys.tolist()))
        points: list[Point | None] = []
        for x, y, end_x, end_y in covering_strokes(xs, ys, 2 * self.radius).tolist():
            points += [(x - 0.1, y), (end_x + 0.1, end_y), None]  # matplotlib needs some length
        return [Line(points, self.colour, 2 * self.radius, rounded=True)]
