"""Every picture of the distributions that emit numbers."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.families import Family
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.views.drawing.chart import Chart, Limits
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Group, Line, Scene, Shape, Text, beside, dot
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.html.parameters import entry_key
from hmmteach.views.results.timelines import series_chart

MOST_COUNTS = 80  # along the axis, that each get a dot and a bar of their own
MOST_IN_LEGEND = 8


def has_curves(model: HMM) -> bool:
    """Whether the model emits numbers, so that the pictures here can be drawn for it."""
    return not model.symbols


def _present(values: Array) -> Array:
    """The values that are not missing."""
    return np.asarray(values[~np.isnan(values)])


def _samples(family: Family, per_state: int) -> Array:
    """Some numbers from every state. They are the same each time, so a picture keeps still."""
    states = np.repeat(np.arange(len(family)), per_state)
    return family.draw(np.random.default_rng(0), states)


def extent(family: Family, values: Array) -> Limits:
    """A range that holds the values, and nearly all that any state emits."""
    numbers = np.append(_samples(family, 400), _present(values))
    low, high = float(numbers.min()), float(numbers.max())
    if family.discrete:
        return int(low) - 1, int(high) + 1
    room = 0.04 * (high - low) or 1.0
    if low >= 0:  # the family may not allow a negative number
        return max(0.0, low - room), high + room
    return low - room, high + room


def density_chart(
    model: HMM,
    values: Array | None = None,
    weights: Array | None = None,
    *,
    width: float = 480,
    height: float = 200,
    x: Limits | None = None,
    histogram: bool = True,
) -> Chart:
    """Draw b_j(x) for each state, times any `weights[j]`, over a histogram of any values.

    `x` gives the ends of the axis. By default it holds the values, even with no `histogram`.
    """
    family = model.emission
    values = np.zeros(0) if values is None else _present(values)
    low, high = x or extent(family, values)
    xs = _points_along(family, low, high)
    curves = np.exp(family.log_table(xs))
    if weights is not None:
        curves = curves * weights

    has_histogram = histogram and len(values) > 0
    edges = _bar_edges(family, low, high, len(values))
    bars = np.zeros(0)
    if has_histogram:  # whose area is 1, like that of a density
        bars = np.histogram(values, edges)[0] / len(values) / (edges[1] - edges[0])

    top = 1.06 * max(curves.max(), bars.max(initial=0)) or 1
    title = "Probability" if family.discrete else "Density"
    chart = Chart((low, high), (0, top), width=width, height=height, title=title)
    if has_histogram:
        sides = np.repeat(edges.clip(low, high), 2)[1:-1].tolist()  # the left and right of each bar
        chart.area(sides, [0] * len(sides), np.repeat(bars, 2), "muted", "the data", 0.2)
    for j, state in enumerate(model.states):
        label = shortened(state, 12) if model.J <= MOST_IN_LEGEND else ""
        chart.line(xs, curves[:, j], state_colour(j), label)
        if family.discrete and high - low <= MOST_COUNTS:
            chart.dots(xs, curves[:, j], state_colour(j), radius=2)
    return chart


def _points_along(family: Family, low: float, high: float) -> Array:
    """The values of x at which the curves are computed."""
    # Samples put points under a peak that is too narrow for an even grid to find.
    samples = _samples(family, 30)
    xs = np.union1d(np.linspace(low, high, 160), samples[(samples > low) & (samples < high)])
    if family.discrete:
        return np.unique(xs.round().clip(0))
    return xs


def _bar_edges(family: Family, low: float, high: float, count: int) -> Array:
    """The edges of the bars in a histogram of `count` values. For counts they lie at halves."""
    if family.discrete:
        bar_width = 1 + (high - low) // MOST_COUNTS
        return np.arange(low + 0.5, high - 1 + bar_width, bar_width)
    bars = min(40, 5 + int(count**0.5 * 1.5))
    return np.linspace(low, high, bars + 1)


class DensityInset:
    """The picture beside a trellis's caption, in which b_j(o_n) is read off state j's curve."""

    def __init__(self, model: HMM, values: Array) -> None:
        """Draw the curves wide enough for the values, but not for an outlier among them."""
        self.values = values
        low, high = extent(model.emission, np.zeros(0))
        # An outlier lies further outside that range than the range is wide.
        near = values[abs(values - (low + high) / 2) < 1.5 * (high - low)]
        self.chart = density_chart(model, near, width=360, height=170, histogram=len(near) >= 30)

    def scene(self, labels: Mapping[int, str], b: Array, noun: str) -> Scene:
        """The curves, with a mark for each cell (n, j) that the player lights up in its turn.

        `labels` has the observation at each n that needs marks, as HTML. `b[n, j]` is b_j(o_n).
        """
        curves = self.chart.scene(f"Each state's {noun}, for every value.")
        legend_height = curves.height - self.chart.height
        marks = []
        for n, label in labels.items():
            for j, height in enumerate(b[n]):
                shapes = self._mark(self.values[n], height, state_colour(j), label)
                marks.append(Group(shapes, dy=legend_height, key=entry_key("density", n, j)))
        return Scene(curves.width, curves.height, [*curves.shapes, *marks], curves.description)

    def _mark(self, value: float, height: float, colour: str, label: str) -> list[Shape]:
        """A dashed line from the value up to a curve, and from there across to the axis."""
        chart = self.chart
        low, high = chart.x_limits
        words = Markup(f"{label} is off the scale")
        if value < low:
            return [Text(chart.x(low) + 8, chart.bottom - 12, words, 12, "ink", "start")]
        if value > high:
            return [Text(chart.x(high) - 8, chart.bottom - 12, words, 12, "ink", "end")]
        x = chart.x(value)
        y = max(chart.top, chart.y(height))
        return [
            Line([(x, chart.bottom), (x, y), (chart.left, y)], colour, 1.5, dashed=True),
            dot(x, y, 5, colour, "paper"),
        ]


class FittedData:
    """The top row of EM's animation: the data, and the states' curves over their histogram."""

    HEIGHT = 130

    def __init__(self, start: HMM, values: Array) -> None:
        """Fix the range of the curves by the model at the start, so that the axis keeps still."""
        self.values = values
        self.extent = extent(start.emission, values)

    def scene(
        self, model: HMM, gamma: Array, left: float, data_width: float, curves_width: float
    ) -> Scene:
        """Colour each value by its likeliest state, and scale each curve by its state's share."""
        likeliest = gamma.argmax(axis=1)
        # The picture of γ, just below, has the labels of the axis.
        axis = TimeAxis(range(len(gamma)), None, data_width, left, labelled=False)
        title = "The data, by likeliest state"
        series = series_chart(Observed((), self.values), likeliest, title, self.HEIGHT, axis)
        series.x_ticks = {}

        shares = gamma.mean(axis=0)
        curves = density_chart(
            model, self.values, shares, width=curves_width, height=self.HEIGHT, x=self.extent
        )
        curves.title = "Each state, by its share"
        curves.legend = []
        return beside(
            series.scene("The data."),
            curves.scene("Each state's curve over their histogram."),
            gap=10,
        )
