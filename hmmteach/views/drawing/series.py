"""What a chart plots: curves, filled ranges, bars and dots, each with all of its numbers.

`views.figure` gives the numbers themselves to matplotlib. Every other renderer asks for shapes in
pixels, and gets no more points than a screen can show.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from hmmteach.inputs.numbers import Array
from hmmteach.views.drawing.scene import Area, Box, Line, Point, Series, dot

Limits: TypeAlias = tuple[float, float]  # the values at the two ends of an axis
Values = TypeVar("Values", float, Array)


class Bins:
    """At most `most` runs, of nearly equal size, that cover the positions from `start` to `end`."""

    def __init__(self, end: int, most: int, start: int = 0) -> None:
        self.edges = np.unique(np.linspace(start, end, most + 1).astype(int))
        self.starts = self.edges[:-1]
        self.sizes = np.diff(self.edges)

    def means(self, values: Array, axis: int = 0) -> Array:
        """The mean over each run. Along that axis, `values` begins at position 0."""
        inside = np.moveaxis(values, axis, -1)[..., : self.edges[-1]]
        sums = np.add.reduceat(inside, self.starts, axis=-1, dtype=float)
        return np.moveaxis(sums / self.sizes, -1, axis)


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


class Thinning(NamedTuple):
    """How a long series is cut down to about `most` points. It always keeps its last x."""

    most: int | None  # None keeps every point
    averaged: bool = False  # whether a point that is kept shows the mean of those that it replaces

    def apply(self, xs: Array, ys: Array) -> tuple[Array, Array]:
        """The points to draw."""
        count = len(xs)
        if self.most is None or count <= self.most:
            return xs, ys
        if self.averaged:
            bins = Bins(count, self.most)
            means = bins.means(ys)
            return np.append(xs[bins.starts], xs[-1]), np.append(means, means[-1])
        kept = np.append(np.arange(0, count - 1, math.ceil(count / self.most)), count - 1)
        return xs[kept], ys[kept]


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
    thinning: Thinning

    def in_pixels(self) -> list[Line]:
        points = self.plot_area.points(*self.thinning.apply(self.xs, self.ys))
        return [Line(points, self.colour, self.width, dashed=self.dashed)]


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
    thinning: Thinning

    def in_pixels(self) -> list[Area]:
        upper = self.plot_area.points(*self.thinning.apply(self.xs, self.highs))
        lower = self.plot_area.points(*self.thinning.apply(self.xs, self.lows))
        return [Area(upper + lower[::-1], self.colour, self.opacity)]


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
    """A dot at each point whose y is finite. `radius` is in pixels."""

    plot_area: PlotArea
    xs: Array
    ys: Array
    colour: str
    label: str
    radius: float
    hollow: bool
    thinning: Thinning

    def dot_at(self, x: float, y: float) -> Box:
        """One such dot, at a place in pixels."""
        if self.hollow:
            return dot(x, y, self.radius, fill="paper", stroke=self.colour)
        return dot(x, y, self.radius, fill=self.colour)

    def in_pixels(self) -> list[Box]:
        points = self.plot_area.points(*self.thinning.apply(self.xs, self.ys))
        return [self.dot_at(*point) for point in points if point is not None]
