"""EM on a map of the likelihood: where several starts lead, and the bound that drives each step."""

import itertools
import math
from collections.abc import Iterable, Iterator

import contourpy
import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM, EMStep
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation, using
from hmmteach.notation.inline import as_text
from hmmteach.notation.numerals import decimal, fixed
from hmmteach.progress import with_progress
from hmmteach.training.bound import lower_bound, lower_bounds
from hmmteach.training.entries import Entry
from hmmteach.training.landscape import Landscape, Point
from hmmteach.views.blocks import Table
from hmmteach.views.drawing.chart import Chart, limits_around, ticks
from hmmteach.views.drawing.scene import Area, Box, Line, Scene, Shape, Text, beside, dot
from hmmteach.views.html.rendering import html_of
from hmmteach.views.learning.em_columns import ParameterSheet, ProbabilityColumn
from hmmteach.views.learning.em_run import check_iterations
from hmmteach.views.learning.wording import in_notation, iterations_in_words, written_probability
from hmmteach.views.player.animation import Animation, Frame, Page
from hmmteach.views.player.caption import Caption, sentence

MAX_RESTARTS = 12
MAX_TERMS = 16_000  # observations × states², each computed at every point of the map
# The values along each axis. They are closer together near 0 and 1, where ln changes fastest.
AXIS = (np.sin(np.linspace(0, np.pi / 2, 41)) ** 2).clip(1e-6, 1 - 1e-6)
HEIGHT = 380
YOUR_COLOUR = "s1"  # of the run that the captions follow
BOUND_COLOUR = "s2"
SHORTEST_VISIBLE_STEP = 5e-4


def named_entries(model: HMM) -> dict[Entry, Markup]:
    """Every probability of the model, with its name. Any of them can be an axis."""
    names = {}
    for column, state in ParameterSheet(model).entries():
        if isinstance(column, ProbabilityColumn):
            names[column.table, column.index(state)] = column.name(state)
    return names


class Contours:
    """The contours of some heights over the map, as points on a chart."""

    def __init__(self, chart: Chart, heights: Array) -> None:
        """`heights[i, j]` is the value at x = AXIS[j], y = AXIS[i]. Infinite ones are left out."""
        self.chart = chart
        self.generator = contourpy.contour_generator(
            AXIS,
            AXIS,
            np.ma.masked_invalid(heights),
            line_type="Separate",
            fill_type="OuterOffset",
        )

    def line(self, level: float) -> list[Point | None]:
        """The contour at this level."""
        return self._on_chart(self.generator.lines(level))

    def above(self, level: float) -> list[Point | None]:
        """The outline of everything above this level."""
        rings = []
        # A region's points are those of its outer ring and then of its holes, cut at `offsets`.
        for points, offsets in zip(*self.generator.filled(level, np.inf), strict=True):
            rings += np.split(points, offsets[1:-1])
        return self._on_chart(rings)

    def _on_chart(self, strokes: Iterable[object]) -> list[Point | None]:
        """Arrays of (x, y) as the points of one shape, with the pen lifted after each."""
        points: list[Point | None] = []
        for stroke in strokes:
            xs, ys = np.asarray(stroke).T.tolist()
            points += [*self.chart.points(xs, ys), None]
        return points


class Surface:
    """The map and the random restarts, which stay the same while your own start moves."""

    def __init__(
        self, landscape: Landscape, iterations: int = 15, restarts: int = 5, seed: int = 0
    ) -> None:
        check_iterations(iterations)
        if restarts not in range(MAX_RESTARTS + 1):
            raise InputError(f"restarts is {restarts!r}, but it runs from 0 to {MAX_RESTARTS}.")
        _check_length(landscape)
        self.landscape = landscape
        self.iterations = iterations
        names = named_entries(landscape.model)
        self.axis_names = [names[entry] for entry in landscape.entries]
        self.both_names = " and ".join(map(as_text, self.axis_names))

        xs, ys = (values.ravel() for values in np.meshgrid(AXIS, AXIS))
        # Two entries of one row cannot sum to more than 1, so half of such a map is empty.
        largest_sum = 1 + 1e-9 if landscape.one_row else 2
        self.is_a_model = xs + ys <= largest_sum
        self.tables = landscape.tables(xs, ys)  # of the model at every point
        log_likelihoods = np.where(self.is_a_model, landscape.log_likelihoods(xs, ys), -np.inf)
        self.shading = list(self._shading(log_likelihoods))

        starts = np.random.default_rng(seed).uniform(0.04, 0.96, (restarts, 2))
        if landscape.one_row:  # y takes its share of what x leaves
            starts[:, 1] *= 1 - starts[:, 0]
        self.restarts = [self.run((x, y)) for x, y in with_progress(starts, "Restarts", restarts)]

    def run(self, start: Point) -> list[EMStep]:
        """EM from this start. It takes one more step, which the last frame's bound points to."""
        if len(start) != 2 or not all(0 <= value <= 1 for value in start):
            raise InputError(f"start is {start!r}, but it must be two probabilities.")
        if self.landscape.one_row and sum(start) > 1 + 1e-9:
            raise InputError(f"{self.both_names} share a row, so their sum is 1 at most.")
        return list(itertools.islice(self.landscape.climb(start), self.iterations + 1))

    def chart(self) -> Chart:
        """The empty axes of the map."""
        marks = ticks(0, 1, 5)
        return Chart(
            (0.0, 1.0),
            (0.0, 1.0),
            width=420,
            height=HEIGHT,
            x_ticks=marks,
            y_ticks=marks,
            title=in_notation("ln {L}: stronger colour is higher"),
            x_label=self.axis_names[0],
            y_label=self.axis_names[1],
        )

    def contours(self, heights: Array) -> Contours:
        """The contours of a height for each point of the map, given as a flat array."""
        heights = np.where(self.is_a_model, heights, -np.inf)
        return Contours(self.chart(), heights.reshape(len(AXIS), -1))

    def _shading(self, log_likelihoods: Array) -> Iterator[Shape]:
        """Ten layers of colour. They are closest near the top, where the runs differ."""
        finite = log_likelihoods[np.isfinite(log_likelihoods)]
        if finite.size == 0 or np.ptp(finite) <= 1e-9:
            return
        contours = self.contours(log_likelihoods)
        top = finite.max()
        # How far each level lies below the top. The lowest 15% of the map stays unshaded.
        depths = (top - np.quantile(finite, 0.15)) * np.linspace(1, 0.1, 10) ** 2.2
        for level in top - np.unique(depths[depths > 1e-9]):
            yield Area(contours.above(level), "accent", 0.055)
            yield Line(contours.line(level), "accent", 0.7, 0.45)


def _check_length(landscape: Landscape) -> None:
    J = landscape.model.J
    length = sum(map(len, landscape.sequences))
    if length * J**2 > MAX_TERMS:
        raise InputError(
            f"The map takes up to {MAX_TERMS // J**2:,} observations for a model of "
            f"{J} states, and these are {length:,}."
        )


class SurfaceAnimation(Animation):
    """Frame t shows every run after t iterations. `runs[0]` is yours, and the rest are restarts."""

    title = "The likelihood surface"
    units = ("iteration",)

    def __init__(self, surface: Surface, start: Point) -> None:
        self.surface = surface
        self.landscape = surface.landscape
        self.notation = get_notation()
        self.groups = [(surface.iterations + 1, 1)]
        self.runs = [surface.run(start), *surface.restarts]
        # As [run, t, axis].
        self.points = np.array([self._points_of(run) for run in self.runs])

    def _points_of(self, run: list[EMStep]) -> list[Point]:
        return [self.landscape.point(step.before) for step in run]

    def page(self, step: int, reading: str) -> Page:
        with using(self.notation):
            cut = _cut_through_map(self.landscape, self.runs[0][step])
            scene = beside(self._map(step), cut, gap=24)
            frame = Frame(self._caption(step), formula("bound"))
            return Page(scene, {step: frame}, table=self._table(step))

    def _table(self, t: int) -> Markup:
        """Where each run started, where it is now, and its ln L."""
        names = self.surface.axis_names
        at_first = [name + " at first" for name in names]
        now = [name + " now" for name in names]
        rows = []
        for index, (points, run) in enumerate(zip(self.points, self.runs, strict=True)):
            coordinates = map(written_probability, [*points[0], *points[t]])
            rows.append(
                ["yours" if index == 0 else index, *coordinates, fixed(run[t].log_likelihood)]
            )
        return html_of(Table(["run", *at_first, *now, in_notation("ln {L}")], rows))

    def _caption(self, t: int) -> Caption:
        step = self.runs[0][t]
        text = in_notation(
            "<b>{}</b> your run is at {model} = ({}, {}), where ln {L} = {}. ",
            f"After {iterations_in_words(t)}" if t > 0 else "At the start",
            *map(written_probability, self.landscape.point(step.before)),
            fixed(step.log_likelihood),
        )
        if _is_moving(self.landscape, step):
            text += in_notation(
                "The bound touches ln {L} there, and promises a gain everywhere inside the dashed "
                "loop. It promises most, {}, at {model}* = ({}, {}), so EM goes there next.",
                decimal(max(0, lower_bound(step)), 2),
                *map(written_probability, self.landscape.point(step.model)),
            )
        else:
            text += "The bound now peaks where it touches, so EM has all but stopped."
        caption = sentence(text)
        others = sorted((run[t].log_likelihood for run in self.runs[1:]), reverse=True)
        if others:
            different = dict.fromkeys(fixed(value, 1) for value in others)
            listed = ", ".join(different)
            caption += sentence(in_notation("The other runs are at ln {L} = {}.", listed))
        return caption

    def _map(self, t: int) -> Scene:
        """The map with each run so far, and the loop inside which the bound promises a gain."""
        surface = self.surface
        chart = surface.chart()
        width, height = chart.right - chart.left, chart.bottom - chart.top
        chart.shapes += [
            Box(chart.left, chart.top, width, height, "paper", "line"),
            *surface.shading,
        ]
        promised_gains = surface.contours(lower_bounds(self.runs[0][t], surface.tables))
        chart.shapes.append(Line(promised_gains.line(0), BOUND_COLOUR, 2, dashed=True))

        yours, *others = self.points[:, : t + 1]
        for points in reversed(others):
            _draw_run(chart, points, "ink", 1.2)
        _draw_run(chart, yours, YOUR_COLOUR, 2.5)

        # The letter stands above your point and to its right, unless the map's edge is near.
        x, y = chart.x(yours[t, 0]), chart.y(yours[t, 1])
        x += 14 if x < 300 else -14
        y += -12 if y > 60 else 14
        chart.shapes.append(Text(x, y, in_notation("{model}"), 16, YOUR_COLOUR, bold=True))
        return chart.scene(
            f"A map of the log-likelihood over {surface.both_names}, "
            f"with the paths of {len(self.runs)} runs of EM."
        )


def _draw_run(chart: Chart, points: Array, colour: str, width: float) -> None:
    """Join the points of a run, with a ring at its start and a large dot where it has got to."""
    xs, ys = points.T
    chart.line(xs, ys, colour, width=width)
    chart.dots(xs, ys, colour, radius=width + 0.6)
    chart.dots(xs[:1], ys[:1], colour, radius=4, hollow=True)
    chart.dots(xs[-1:], ys[-1:], colour, radius=3 + width)


def _is_moving(landscape: Landscape, step: EMStep) -> bool:
    """Whether the step is long enough to see."""
    length = math.dist(landscape.point(step.before), landscape.point(step.model))
    return length > SHORTEST_VISIBLE_STEP


def _line_through(landscape: Landscape, step: EMStep) -> tuple[Array, Array, Array]:
    """Points on the line through λ and λ*: their distances from λ in steps, their x and their y.

    λ is at distance 0 and λ* at 1. A point that gives no valid model is left out.
    """
    here = np.array(landscape.point(step.before))
    if _is_moving(landscape, step):
        direction = np.array(landscape.point(step.model)) - here
    else:  # any short step towards the inside of the map will do
        # (⅓, ⅓) is inside every map, and the 0.01 gives a direction even at that point.
        direction = (1 / 3 - here) / 10 + [0.01, 0]
    distances = np.linspace(-1.5, 3, 91)
    xs, ys = here[:, np.newaxis] + direction[:, np.newaxis] * distances
    largest = xs + ys if landscape.one_row else np.maximum(xs, ys)
    is_a_model = (np.minimum(xs, ys) >= 0) & (largest <= 1)
    return distances[is_a_model], xs[is_a_model], ys[is_a_model]


def _cut_through_map(landscape: Landscape, step: EMStep) -> Scene:
    """Draw ln L and its lower bound along the line through λ and λ*."""
    distances, xs, ys = _line_through(landscape, step)
    log_likelihoods = landscape.log_likelihoods(xs, ys)
    bounds = step.log_likelihood + lower_bounds(step, landscape.tables(xs, ys))

    top = max(log_likelihoods.max(), step.log_likelihood)
    if _is_moving(landscape, step):
        depth = top - step.log_likelihood  # as much room below λ as above it
        marks = {0.0: in_notation("{model}"), 1.0: in_notation("{model}*")}
        x_label = in_notation("on the line through {model} and {model}*")
    else:
        depth = np.ptp(log_likelihoods[np.isfinite(log_likelihoods)])
        marks = {0.0: in_notation("{model} = {model}*")}
        x_label = in_notation("EM has settled")
    heights = limits_around([step.log_likelihood - depth, top], 0.08)
    chart = Chart((-1.5, 3.0), heights, width=410, height=HEIGHT, x_ticks=marks, x_label=x_label)

    def above_the_axis(curve: Array) -> Array:
        return np.where(curve >= heights[0], curve, -np.inf)

    chart.line(distances, above_the_axis(log_likelihoods), "accent", in_notation("ln {L}"), 2.5)
    chart.line(distances, above_the_axis(bounds), BOUND_COLOUR, "lower bound", 2.5, dashed=True)
    for distance in marks:
        nearest = int(abs(distances - distance).argmin())
        x = chart.x(distance)
        on_curve = chart.y(log_likelihoods[nearest])
        chart.shapes += [
            Line([(x, chart.bottom), (x, on_curve)], "muted", opacity=0.6),
            dot(x, chart.y(bounds[nearest]), 4.5, BOUND_COLOUR),
            dot(x, on_curve, 4.5, YOUR_COLOUR if distance == 0 else "accent"),
        ]
    return chart.scene("A cut through the map: the bound lies under the curve, and touches it.")
