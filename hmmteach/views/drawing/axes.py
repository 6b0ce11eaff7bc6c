"""A scene as a matplotlib Figure, in which each chart is a real Axes with its data."""

import io
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, BboxTransform, Transform

from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.figure import POINTS_PER_INCH, Picture, path_through
from hmmteach.views.drawing.lettering import runs
from hmmteach.views.drawing.palette import print_colour
from hmmteach.views.drawing.scene import (
    Area,
    Box,
    Group,
    Leaf,
    Line,
    Scene,
    Series,
    Shape,
    Text,
    leaves,
    ungrouped,
)
from hmmteach.views.drawing.series import MOST_DRAWN, Bars, Curve, Dots, FilledRange, Spans
from hmmteach.views.drawing.thinning import BIN_WIDTH, Bins

_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class ShownFigure(Figure):
    """A figure that a notebook shows. It shows a plain one only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


class PlacedChart(NamedTuple):
    """A chart that was found in a scene, and how far from the scene's corner its marks are."""

    chart: Chart
    marks: Iterable[Shape]  # its series and decorations
    dx: float
    dy: float

    def rectangle_in(self, scene: Scene) -> tuple[float, float, float, float]:
        """Its (left, bottom, width, height) as shares of the scene, with y running up."""
        area = self.chart.plot_area
        return (
            (area.left + self.dx) / scene.width,
            1 - (area.bottom + self.dy) / scene.height,
            (area.right - area.left) / scene.width,
            (area.bottom - area.top) / scene.height,
        )


def to_figure(scene: Scene, ax: Axes | None = None) -> Figure:
    """Draw the scene in a new figure, or in `ax`. Return that figure."""
    charts, other_shapes = _separate_charts(scene.shapes)
    drawing = Scene(scene.width, scene.height, other_shapes, "")
    is_one_chart = len(charts) == 1 and not any(leaves(other_shapes))
    if ax is None:
        return _new_figure(drawing, charts, is_one_chart)
    if is_one_chart:
        _plot(ax, charts[0])
    else:
        _fill_with_drawing(ax, drawing)
        for placed in charts:
            _plot(ax.inset_axes(placed.rectangle_in(scene)), placed)
    figure: Any = ax.figure.figure  # the whole figure, even if ax is in a subfigure
    return figure  # type: ignore[no-any-return]


def _new_figure(drawing: Scene, charts: list[PlacedChart], is_one_chart: bool) -> Figure:
    size = (drawing.width / POINTS_PER_INCH, drawing.height / POINTS_PER_INCH)
    figure = ShownFigure(size, layout="constrained" if is_one_chart else None)
    if is_one_chart:
        _plot(figure.subplots(), charts[0])
    elif not charts:
        _fill_with_drawing(figure.add_axes((0, 0, 1, 1)), drawing)
    else:
        # The drawing gets no Axes, so that figure.axes lists just the charts.
        figure.add_artist(Picture(drawing, figure.bbox))
        for placed in charts:
            _plot(figure.add_axes(placed.rectangle_in(drawing)), placed)
    return figure


def _fill_with_drawing(ax: Axes, drawing: Scene) -> None:
    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="equal")
    ax.set_axis_off()
    ax.add_artist(Picture(drawing, ax.bbox))


def _separate_charts(
    shapes: Iterable[Shape], dx: float = 0, dy: float = 0
) -> tuple[list[PlacedChart], list[Shape]]:
    """The charts among the shapes, at any depth; and the shapes without those charts."""
    charts: list[PlacedChart] = []
    others: list[Shape] = []
    for shape in shapes:
        if not isinstance(shape, Group):
            others.append(shape)
            continue
        x, y = dx + shape.dx, dy + shape.dy
        if shape.chart:
            marks = shape.shapes[-1]
            assert isinstance(marks, Group)
            charts.append(PlacedChart(shape.chart, marks.shapes, x, y + marks.dy))
        else:
            inner_charts, inner_others = _separate_charts(shape.shapes, x, y)
            charts += inner_charts
            others.append(shape._replace(shapes=inner_others))
    return charts, others


def _plot(ax: Axes, placed: PlacedChart) -> None:
    # Decorations are in pixels. Through this they stay with the data if the limits are changed.
    area = placed.chart.plot_area
    in_pixels = Bbox([(area.left, area.bottom), (area.right, area.top)])
    in_data = Bbox(np.transpose([area.x_limits, area.y_limits]))
    pixels_on_axes = BboxTransform(in_pixels, in_data) + ax.transData

    for mark, dx, dy in ungrouped(placed.marks):
        if isinstance(mark, Series):
            _plot_series(ax, mark)
        else:
            _add_decoration(ax, mark, Affine2D().translate(dx, dy) + pixels_on_axes)
    _label_axes(ax, placed.chart)


def _plot_series(ax: Axes, series: Series) -> None:
    match series:
        case Curve():
            pen = _pen(Line([], series.colour, series.width, dashed=series.dashed))
            ax.plot(series.xs, series.ys, label=_mathtext(series.label), **pen)
        case Dots():
            shown = np.isfinite(series.xs) & np.isfinite(series.ys)
            marker = _marker(series.dot_at(0, 0))
            ax.plot(series.xs[shown], series.ys[shown], label=_mathtext(series.label), **marker)
        case FilledRange():
            brush = _brush(Area([], series.colour, series.opacity))
            label = _mathtext(series.label)
            if series.is_thinned:
                brush = _with_edge(brush)
            ax.fill_between(series.xs, series.lows, series.highs, label=label, **brush)
        case Spans():
            _plot_spans(ax, series)
        case Bars():
            brush = _brush(Area([], series.colour, series.opacity))
            lengths = series.heights - series.base
            label = _mathtext(series.label)
            ax.bar(series.xs, lengths, series.width, series.base, label=label, **brush)


def _plot_spans(ax: Axes, spans: Spans) -> None:
    length = len(spans.holds)
    lefts, rights = spans.sides(Bins(length, length)).T
    brush = _brush(Area([], spans.colour, spans.opacity))
    if length * BIN_WIDTH > spans.plot_area.right - spans.plot_area.left:
        brush = _with_edge(brush)
    bottom, top = spans.heights
    blocks = list(zip(lefts, rights - lefts, strict=True))
    ax.broken_barh(blocks, (bottom, top - bottom), label=_mathtext(spans.label), **brush)


def _with_edge(brush: dict[str, Any]) -> dict[str, Any]:
    """An edge keeps a shape in sight where it is far narrower than a pixel."""
    # Snapped to whole pixels, such a shape would have no width at all.
    return {**brush, "edgecolor": brush["facecolor"], "linewidth": BIN_WIDTH, "snap": False}


def _add_decoration(ax: Axes, shape: Leaf, transform: Transform) -> None:
    """None of these is a Line2D, so that `ax.lines` holds only data."""
    match shape:
        case Line():
            path = path_through(shape.points)
            ax.add_artist(PathPatch(path, transform=transform, fill=False, zorder=2, **_pen(shape)))
        case Area():
            path = path_through(shape.points)
            ax.add_artist(PathPatch(path, transform=transform, **_brush(shape)))
        case Box() if shape.is_dot:  # as a marker, it stays round in an Axes of any shape
            x, y = shape.x + shape.radius, shape.y + shape.radius
            size = shape.width**2
            ax.scatter(x, y, size, transform=transform, clip_on=False, zorder=2, **_brush(shape))
        case Box():
            corner = (shape.x, shape.y)
            ax.add_artist(
                Rectangle(corner, shape.width, shape.height, transform=transform, **_brush(shape))
            )
        case Text():
            ax.text(
                shape.x,
                shape.y,
                _mathtext(shape.text),
                transform=transform,
                size=shape.size,
                color=print_colour(shape.fill),
                horizontalalignment=_ALIGNMENTS[shape.anchor],
                verticalalignment="center",
                weight="bold" if shape.bold else None,
                rotation=0 if shape.upright else 90,
            )


def _label_axes(ax: Axes, chart: Chart) -> None:
    """Give the Axes the chart's limits, labels, ticks, grid and legend."""
    ax.set(xlim=chart.x_limits, ylim=chart.y_limits, axisbelow=True)
    ax.set(xlabel=_mathtext(chart.x_label), ylabel=_mathtext(chart.y_label))
    ax.set_title(_mathtext(chart.title), x=0, ha="left", fontweight="bold")
    for axis, ticks in ((ax.xaxis, chart.given_x_ticks), (ax.yaxis, chart.given_y_ticks)):
        if ticks is not None:
            axis.set_ticks(list(ticks), [_mathtext(label) for label in ticks.values()])
    if chart.given_x_ticks is None and chart.has_whole_x:
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color=print_colour("line"), alpha=0.5)
    if chart.legend:
        samples = [_legend_sample(sample) for _, sample in chart.legend]
        labels = [_mathtext(label) for label, _ in chart.legend]
        place: dict[str, Any] = {}
        if any(isinstance(shape, Curve) and len(shape.xs) > MOST_DRAWN for shape in chart.shapes):
            # Inside the axes it could cover an episode, and the search for a free place is slow.
            place = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": len(labels)}
        ax.legend(samples, labels, fontsize="small", framealpha=0.9, **place)


def _legend_sample(sample: Shape) -> Line2D | Patch:
    shape, _, _ = next(leaves([sample]))
    match shape:
        case Line():
            return Line2D([], [], **_pen(shape))
        case Box() if shape.is_dot:
            return Line2D([], [], **_marker(shape))
        case Box() | Area():
            return Patch(**_brush(shape))
        case Text():
            return Patch(visible=False)


def _colour(name: str | None, opacity: float = 1) -> Any:
    return to_rgba(print_colour(name), min(1, opacity)) if name else "none"


def _pen(line: Line) -> dict[str, Any]:
    """A line's style, as matplotlib's options."""
    return {
        "color": print_colour(line.stroke),
        "alpha": line.opacity,
        "linewidth": line.width,
        "linestyle": "--" if line.dashed else "-",
    }


def _brush(shape: Box | Area) -> dict[str, Any]:
    """A filled shape's style, as matplotlib's options."""
    edge = shape.stroke if isinstance(shape, Box) else None
    return {"facecolor": _colour(shape.fill, shape.opacity), "edgecolor": _colour(edge)}


def _marker(dot: Box) -> dict[str, Any]:
    """A dot's style, as matplotlib's options."""
    return {
        "linestyle": "",
        "marker": "o",
        "markersize": dot.width,
        "markerfacecolor": _colour(dot.fill, dot.opacity),
        "markeredgecolor": _colour(dot.stroke),
        "clip_on": False,
    }


def _mathtext(text: str) -> str:
    """Text as matplotlib reads it, where only a formula can have subscripts and superscripts."""
    pieces = []
    for run in runs(text):
        if run.script:
            safe = re.sub(r"[\\^~]", "", run.text)
            safe = re.sub(r"[#$%_{} ]", r"\\\g<0>", safe)
            sign = "^" if run.script == "sup" else "_"
            pieces.append(r"$\mathregular{{}" + sign + "{" + safe + "}}$")
        else:
            pieces.append(run.text.replace("$", r"\$"))
    return "".join(pieces)
