"""Two pictures of EM: γ along the sequence, and ln L as it climbs."""

import itertools
from collections.abc import Iterator, Sequence

from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import decimal, fixed
from hmmteach.views.drawing.chart import SMALL, Chart, limits_around, ticks
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Area, Box, Line, Point, Scene, Shape, Text, dot
from hmmteach.views.drawing.thinning import Bins
from hmmteach.views.drawing.time_axis import RIGHT_MARGIN, TimeAxis
from hmmteach.views.learning.em_run import EMRun
from hmmteach.views.learning.wording import in_notation

HEIGHT = 176
TITLE_HEIGHT = 28
AXIS_HEIGHT = 32
GAIN_BARS_HEIGHT = 38
MAX_DOTTED = 31  # values of ln L that each get a dot


class StateLanes:
    """The picture of γ. Each state has a lane, with a height from 0 to 1 at every n."""

    def __init__(self, run: EMRun, width: float, least_left: float = 0) -> None:
        self.run = run
        self.width = width
        self.names = [shortened(label, 12) for label in run.models[0].states]
        self.left = max(least_left, *(text_width(name, 13) + 22 for name in self.names))
        self.lane_height = max(28, (HEIGHT - TITLE_HEIGHT - AXIS_HEIGHT) / len(self.names))
        self.position_width = (width - self.left) / run.length
        self.bins = Bins.across(run.length, width - self.left)

    def x(self, n: float) -> float:
        """The middle of position n."""
        return self.left + (n + 0.5) * self.position_width

    def y(self, j: int, value: float) -> float:
        """The y, in pixels, of a probability in lane j."""
        lane_bottom = TITLE_HEIGHT + (j + 1) * self.lane_height - 5
        return lane_bottom - value * (self.lane_height - 8)

    def bars(self, j: int, positions: Sequence[int], values: Sequence[float]) -> Line:
        """A bar at each of some positions in lane j."""
        points: list[Point | None] = []
        for n, value in zip(positions, values, strict=True):
            points += [(self.x(n), self.y(j, 0) + 1), (self.x(n), self.y(j, value)), None]
        width = min(7, max(1, self.position_width / 2))
        return Line(points, "ink", round(width, 1))

    def scene(self, t: int, earlier: Sequence[int], earlier_name: str) -> Scene:
        """γ after t iterations, with a thin line for γ after each `earlier` number of them."""
        title = in_notation("{gamma}: how likely each state is")
        shapes: list[Shape] = [Text(self.left, 13, title, 13, anchor="start", bold=True)]
        if earlier:
            x = self.width - text_width(earlier_name, SMALL)
            shapes.append(Line([(x - 24, 13), (x - 6, 13)], "muted", 1, dashed=len(earlier) == 1))
            shapes.append(Text(x, 13, earlier_name, SMALL, "muted", "start"))

        gamma = self.run.gamma(t)
        earlier_gammas = [self.run.gamma(iterations) for iterations in earlier]
        for j in range(len(self.names)):
            shapes += self._lane(j, gamma, earlier_gammas)
        bottom = TITLE_HEIGHT + len(self.names) * self.lane_height
        description = f"Each state's probability at {self.run.length:,} positions."
        return Scene(self.width, bottom + AXIS_HEIGHT, [*shapes, *self._axis(bottom)], description)

    def _lane(self, j: int, gamma: Array, earlier_gammas: Sequence[Array]) -> Iterator[Shape]:
        top, bottom = self.y(j, 1), self.y(j, 0)
        colour = state_colour(j)
        curve = self._curve(j, gamma)
        yield Box(self.left, top, self.width - self.left, bottom - top, "wash")
        yield Text(self.left - 17, (top + bottom) / 2, self.names[j], 13, colour, "end")
        yield Text(self.left - 4, top + 4, "1", 10, "muted", "end")
        yield Text(self.left - 4, bottom - 4, "0", 10, "muted", "end")
        yield Area([*curve, (self.width, bottom), (self.left, bottom)], colour, 0.25)
        for earlier in earlier_gammas:
            yield Line(self._curve(j, earlier), "muted", 0.8, 0.7, dashed=len(earlier_gammas) == 1)
        yield Line(curve, colour, 2 if self.position_width > 4 else 1.2)

    def _curve(self, j: int, gamma: Array) -> list[Point]:
        """γ(j) along its lane, continued level to both sides."""
        kept = self.bins.extremes(gamma[:, j])
        values = gamma[kept, j].tolist()
        pairs = zip(kept.tolist(), values, strict=True)
        points = [(self.x(n), self.y(j, value)) for n, value in pairs]
        return [(self.left, self.y(j, values[0])), *points, (self.width, self.y(j, values[-1]))]

    def _axis(self, y: float) -> Iterator[Shape]:
        """What stands under the lanes: the symbols if they fit, and then the positions."""
        if self.position_width >= 8 and self.run.drawn[0].symbols:
            for n, label in enumerate(self._symbols()):
                yield Text(self.x(n), y + 6, label, SMALL)
            y += 16
        if len(self.run.drawn) == 1:
            yield from self._positions(y)
        else:
            yield from self._boundaries(y)

    def _symbols(self) -> list[str]:
        """Each observation, cut to as many letters as fit; or none, if that would confuse two."""
        labels = [str(label) for observed in self.run.drawn for label in observed.labels]
        if max(text_width(label, SMALL) for label in labels) <= self.position_width:
            return labels
        letters = max(1, int(self.position_width / (0.7 * SMALL)))
        short = [label[:letters] for label in labels]
        return short if len(set(short)) == len(set(labels)) else []

    def _positions(self, y: float) -> Iterator[Shape]:
        """Round values of n, or of the data's own index, along a single sequence."""
        index = self.run.drawn[0].index
        if index is None:
            yield Text(self.left - 17, y + 6, in_notation("{n}"), 11, "muted", "end")
        axis = TimeAxis(range(self.run.length), index, self.width + RIGHT_MARGIN, self.left)
        for time, label in axis.ticks().items():
            yield Text(self.x(time - axis.first), y + 6, label, 11, "muted")

    def _boundaries(self, y: float) -> Iterator[Shape]:
        """A line between each sequence and the next, and how many sequences there are."""
        drawn = self.run.drawn
        for start in itertools.accumulate(map(len, drawn[:-1])):
            x = self.x(start - 0.5)
            yield Line([(x, TITLE_HEIGHT), (x, y)], "ink")
        words = f"{len(self.run.sequences):,} sequences, end to end"
        if len(drawn) < len(self.run.sequences):
            words = f"the first {len(drawn)} of {words}"
        yield Text(self.left, y + 8, words, 11, "muted", "start")


def likelihood_axes(
    curves: Sequence[Sequence[float]], width: float, height: float, first: int = 0
) -> Chart:
    """Empty axes for ln L against the iteration, with room for each curve from index `first` on."""
    values: list[float] = []
    for curve in curves:
        values += curve[first:] if len(curve) > first else curve
    heights = limits_around(values, 0.1)
    iterations = max(map(len, curves)) - 1
    title = in_notation("ln {L} by iteration")
    y_ticks = ticks(*heights, 5)
    return Chart((0, iterations), heights, y_ticks=y_ticks, width=width, height=height, title=title)


def progress_scene(run: EMRun, t: int, is_m_step: bool, width: float) -> Scene:
    """The curve of ln L, solid as far as step t has got. An M step also shows its gain."""
    values = run.log_likelihoods
    reached = t + 1 if is_m_step else t
    is_result = t == len(run.steps)
    chart = likelihood_axes([values], width, HEIGHT if is_result else HEIGHT - GAIN_BARS_HEIGHT)
    chart.line(range(len(values)), values, "muted", width=1, dashed=True)
    chart.line(range(reached + 1), values[: reached + 1])
    if len(values) <= MAX_DOTTED:
        chart.dots(range(len(values)), values, "muted", radius=2.5, hollow=True)
        chart.dots(range(reached + 1), values[: reached + 1])
    chart.shapes.append(dot(chart.x(reached), chart.y(values[reached]), 6, None, "ink"))
    description = f"The log-likelihood goes from {fixed(values[0])} to {fixed(values[-1])}."
    shapes = chart.scene(description).shapes
    if is_m_step:
        gain, bound = run.gain(t), run.bound(t)
        longest_bar = width - 185  # the rest is for its name and its value
        scale = longest_bar / (max(gain, bound) or 1)
        shapes += _gain_bar("real gain", gain, scale, HEIGHT - 28, opacity=1)
        shapes += _gain_bar("lower bound", bound, scale, HEIGHT - 11, opacity=0.2)
    return Scene(width, HEIGHT, shapes, description)


def _gain_bar(name: str, gain: float, scale: float, y: float, opacity: float) -> list[Shape]:
    """A bar with its name in front and its value behind. A loss has no length."""
    length = gain * scale if gain > 0 else 0
    return [
        Text(84, y, name, SMALL, anchor="end"),
        Box(90, y - 5, length, 10, "accent", "accent", opacity=opacity),
        Text(96 + length, y, decimal(gain, 3), SMALL, anchor="start"),
    ]
