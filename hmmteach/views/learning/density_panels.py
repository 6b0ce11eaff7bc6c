"""The kinds of chart that show what the states emit: curves, bars of symbols, and ellipses.

A panel keeps the data and the axes, so that it can be drawn for one model after another.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from hmmteach.core import Emitter
from hmmteach.families import Family
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.views.drawing.chart import SMALL, Chart, Limits, limits_around
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Line, Point, Shape, Text, dot
from hmmteach.views.html.parameters import feature_headings

MOST_COUNTS = 80  # along the axis, that each get a dot and a bar of their own
FEWEST_IN_HISTOGRAM = 30  # values, beside a trellis
ELLIPSE_SDS = math.sqrt(-2 * math.log(0.05))  # an ellipse this large holds 95% of a 2-D Gaussian
RUG_LENGTH = 7  # of a stroke on an axis, in pixels
LOWEST_BAR = 1.5  # that can be seen, in pixels


class Panel(ABC):
    """One chart of each state's distribution, over any data."""

    observed: Observed

    @abstractmethod
    def chart(
        self, emitter: Emitter, gamma: Array | None, width: float, height: float, is_small: bool
    ) -> Chart:
        """Draw these states. Any γ[n, j] says which state each observation is from."""

    @abstractmethod
    def marks(self, chart: Chart, emitter: Emitter, n: int, label: str) -> list[list[Shape]]:
        """For each state, the shapes that show where o_n lies. `label` is o_n as HTML."""


class Curves(Panel):
    """b_j(x) for counts or measurements, over their histogram."""

    def __init__(self, family: Family, observed: Observed, is_inset: bool) -> None:
        """The axis holds the values. An inset leaves out any outlier, and a histogram of few."""
        self.observed = observed
        self.values = observed.values[~observed.missing]
        if is_inset:
            self.values = self.values[_is_near(self.values, extent(family, np.zeros(0)))]
        self.limits = extent(family, self.values)
        self.has_histogram = _are_enough(len(self.values), is_inset)

    def chart(
        self, emitter: Emitter, gamma: Array | None, width: float, height: float, is_small: bool
    ) -> Chart:
        assert isinstance(emitter, Family)
        low, high = self.limits
        xs = _points_along(emitter, low, high)
        curves = np.exp(emitter.log_table(xs)) * _shares(gamma, self.observed)

        edges = _bar_edges(emitter, low, high, len(self.values))
        bars = np.zeros(0)
        if self.has_histogram:  # whose area is 1, like that of a density
            bars = np.histogram(self.values, edges)[0] / len(self.values) / (edges[1] - edges[0])

        top = 1.06 * max(curves.max(), bars.max(initial=0)) or 1
        y_ticks: dict[float, str] | None = {} if is_small else None
        chart = Chart(self.limits, (0, top), width=width, height=height, y_ticks=y_ticks)
        if self.has_histogram:
            sides = np.repeat(edges.clip(low, high), 2)[1:-1]  # the left and right of each bar
            chart.area(sides, sides * 0, np.repeat(bars, 2), "muted", "the data", 0.2)
            # An outlier among many values has a bar too low to be seen, so it gets a stroke.
            is_hidden = (bars > 0) & (chart.bottom - chart.plot_area.y(bars) < LOWEST_BAR)
            middles = ((edges[:-1] + edges[1:]) / 2).clip(low, high)
            _draw_rug(chart, middles[is_hidden], np.zeros(0), "muted")
        for j, curve in enumerate(curves.T):
            chart.line(xs, curve, state_colour(j), width=1.5 if is_small else 2)
            if emitter.discrete and high - low <= MOST_COUNTS and not is_small:
                chart.dots(xs, curve, state_colour(j), radius=2)
        return chart

    def marks(self, chart: Chart, emitter: Emitter, n: int, label: str) -> list[list[Shape]]:
        value = self.observed.values[n]
        [heights] = np.exp(emitter.log_table(self.observed.values[n : n + 1]))
        return [_read_off(chart, value, b, state_colour(j), label) for j, b in enumerate(heights)]


class SymbolBars(Panel):
    """A feature that is a symbol: each state's bar for it, in front of its share of the data."""

    def __init__(self, observed: Observed, is_inset: bool) -> None:
        self.observed = observed
        self.has_histogram = _are_enough(np.count_nonzero(~observed.missing), is_inset)

    def chart(
        self, emitter: Emitter, gamma: Array | None, width: float, height: float, is_small: bool
    ) -> Chart:
        J, K = emitter.matrix.shape
        heights = emitter.matrix.astype(float) * np.reshape(_shares(gamma, self.observed), (-1, 1))
        seen = self.observed.values[~self.observed.missing]
        frequencies = np.bincount(seen, minlength=K) / max(1, len(seen))
        top = 1.06 * max(heights.max(), frequencies.max()) or 1

        names = [shortened(symbol, 8) for symbol in emitter.symbols]
        step = math.ceil(K * (max(text_width(name, SMALL) for name in names) + 4) / (width - 30))
        chart = Chart(
            (-0.5, K - 0.5),
            (0, top),
            width=width,
            height=height,
            x_ticks={k: names[k] for k in range(0, K, step)},  # as many as there is room for
            y_ticks={} if is_small else None,
        )
        if self.has_histogram:
            chart.bars(range(K), frequencies, "muted", "the data", 0.9, opacity=0.2)
        for j in range(J):
            chart.bars(np.arange(K) + _offset(j, J), heights[j], state_colour(j), width=0.8 / J)
        return chart

    def marks(self, chart: Chart, emitter: Emitter, n: int, label: str) -> list[list[Shape]]:
        k = self.observed.values[n]
        heights = emitter.matrix[:, k].astype(float)
        places = [k + _offset(j, len(heights)) for j in range(len(heights))]
        return [
            _read_off(chart, places[j], b, state_colour(j), label) for j, b in enumerate(heights)
        ]


class Ellipses(Panel):
    """Two Gaussian features: a scatter of the data, with an ellipse for each state."""

    def __init__(self, emitters: Sequence[Emitter], observed: Observed, is_inset: bool) -> None:
        """The axes hold every emitter's ellipses, and the data. An inset omits outliers."""
        self.observed = observed
        self.limits = []
        for f, feature in enumerate(observed.features):
            ends = np.concatenate([_reach(emitter.marginal(feature)) for emitter in emitters])
            values = observed.values[:, f]
            if is_inset:
                values = values[_is_near(values, (ends.min(), ends.max()))]
            both = np.append(ends, values)
            self.limits.append(limits_around([np.nanmin(both), np.nanmax(both)], 0.04))

    def chart(
        self, emitter: Emitter, gamma: Array | None, width: float, height: float, is_small: bool
    ) -> Chart:
        across, up = feature_headings(self.observed.features)
        chart = Chart(
            *self.limits,
            width=width,
            height=height,
            x_label=across,
            y_label=shortened(up, 18),
        )
        values = self.observed.values
        if gamma is None:
            self._draw_data(chart, values, "muted")
        else:
            likeliest = gamma.argmax(axis=1)
            for j in np.argsort(-np.bincount(likeliest)).tolist():  # so rare states lie on top
                self._draw_data(chart, values[likeliest == j], state_colour(j))
        for j, (centre, covariance) in enumerate(zip(*_moments(emitter), strict=True)):
            chart.ellipse(centre, covariance, state_colour(j), ELLIPSE_SDS)
            chart.dots(centre[:1], centre[1:], state_colour(j), radius=4, hollow=True)
        return chart

    def _draw_data(self, chart: Chart, values: Array, colour: str) -> None:
        """A dot for each whole observation. One with a single value is a stroke on that axis."""
        xs, ys = values[self._is_on_scale(values)].T
        chart.dots(xs, ys, colour, radius=2.5 if len(self.observed) < 100 else 1.5)
        _draw_rug(chart, xs[np.isnan(ys) & ~np.isnan(xs)], ys[np.isnan(xs) & ~np.isnan(ys)], colour)

    def _is_on_scale(self, values: Array) -> Array:
        """For each observation, whether the values that it has lie within the axes."""
        lows, highs = np.transpose(self.limits)
        return np.asarray(~((values < lows) | (values > highs)).any(axis=-1))

    def marks(self, chart: Chart, emitter: Emitter, n: int, label: str) -> list[list[Shape]]:
        """A dashed line from the state's mean to o_n. With one value missing, o_n is a line."""
        means, _ = _moments(emitter)
        value = self.observed.values[n]
        if not self._is_on_scale(value):
            words = Markup(f"{label} is off the scale")
            return [[Text(chart.left + 8, chart.top + 6, words, SMALL, anchor="start")]] * len(
                means
            )
        x, y = chart.x(value[0]), chart.y(value[1])
        marks = []
        for j, centre in enumerate(means):
            colour = state_colour(j)
            shapes: list[Shape]
            if math.isnan(y):
                shapes = [Line([(x, chart.bottom), (x, chart.top)], colour, 1.5, dashed=True)]
            elif math.isnan(x):
                shapes = [Line([(chart.left, y), (chart.right, y)], colour, 1.5, dashed=True)]
            else:
                start = (chart.x(centre[0]), chart.y(centre[1]))
                link = Line([start, (x, y)], colour, 1.5, dashed=True)
                shapes = [link, dot(x, y, 5, colour, "paper")]
            marks.append(shapes)
        return marks


def _draw_rug(chart: Chart, xs: Array, ys: Array, colour: str) -> None:
    """A short stroke on the x axis at each of `xs`, and on the y axis at each of `ys`."""
    strokes: list[Point | None] = []
    for x in np.unique(chart.plot_area.x(xs).round()).tolist():
        strokes += [(x, chart.bottom), (x, chart.bottom - RUG_LENGTH), None]
    for y in np.unique(chart.plot_area.y(ys).round()).tolist():
        strokes += [(chart.left, y), (chart.left + RUG_LENGTH, y), None]
    if strokes:
        chart.shapes.append(Line(strokes, colour))


def _moments(emitter: Emitter) -> tuple[Array, Array]:
    """The means[j, f] and the covariances[j, f, f] of an emitter whose features are Gaussian."""
    alone = [emitter.marginal(feature).named_parameters for feature in emitter.features]
    means = np.column_stack([parameters["means"] for parameters in alone])
    if "covariances" in emitter.named_parameters:
        return means, emitter.named_parameters["covariances"]
    sds = np.column_stack([parameters["sds"] for parameters in alone])
    return means, np.array([np.diag(row**2) for row in sds])


def _reach(gaussian: Emitter) -> Array:
    """The ends of each state's ellipse, along the feature that has this distribution."""
    means, sds = gaussian.matrix.T
    return np.append(means - ELLIPSE_SDS * sds, means + ELLIPSE_SDS * sds)


def _is_near(values: Array, usual: Limits) -> Array:
    """Which values are no outliers: one lies further outside the usual range than that is wide."""
    low, high = usual
    return np.asarray(abs(values - (low + high) / 2) < 1.5 * (high - low))


def _are_enough(count: int | np.integer, is_inset: bool) -> bool:
    """Whether so many values get a histogram."""
    return bool(count >= (FEWEST_IN_HISTOGRAM if is_inset else 1))


def _shares(gamma: Array | None, observed: Observed) -> Array | float:
    """Each state's share of the values that are not missing. With no γ, each state counts whole."""
    if gamma is None:
        return 1
    visits = gamma[~observed.missing].sum(axis=0)
    return np.asarray(visits / (visits.sum() or 1))


def _offset(j: int, J: int) -> float:
    """Where state j's bar stands, from the middle of its symbol."""
    return 0.8 * ((j + 0.5) / J - 0.5)


def _read_off(chart: Chart, value: float, height: float, colour: str, label: str) -> list[Shape]:
    """A dashed line from the value up to a curve, and from there across to the axis."""
    low, high = chart.x_limits
    words = Markup(f"{label} is off the scale" if label else "off the scale")
    if value < low:
        return [Text(chart.x(low) + 8, chart.bottom - 12, words, SMALL, "ink", "start")]
    if value > high:
        return [Text(chart.x(high) - 8, chart.bottom - 12, words, SMALL, "ink", "end")]
    x = chart.x(value)
    y = max(chart.top, chart.y(height))
    return [
        Line([(x, chart.bottom), (x, y), (chart.left, y)], colour, 1.5, dashed=True),
        dot(x, y, 5, colour, "paper"),
    ]


def _samples(family: Family, per_state: int) -> Array:
    """Some numbers from every state. They are the same each time, so a picture keeps still."""
    states = np.repeat(np.arange(len(family)), per_state)
    return family.draw(np.random.default_rng(0), states)


def extent(family: Family, values: Array) -> Limits:
    """A range that holds the values, and nearly all that any state emits."""
    numbers = np.append(_samples(family, 400), values)
    low, high = float(numbers.min()), float(numbers.max())
    if family.discrete:
        return int(low) - 1, int(high) + 1
    room = 0.04 * (high - low) or 1.0
    if low >= 0:  # the family may not allow a negative number
        return max(0.0, low - room), high + room
    return low - room, high + room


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
