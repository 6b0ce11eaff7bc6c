"""What each state of a model emits, as a picture: on its own, over data, or beside a trellis.

Single numbers get curves, and two Gaussian features a scatter with ellipses. Any other features
get a small chart each.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hmmteach.core import HMM, Emitter
from hmmteach.families import Family, Gaussian
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.views.drawing.chart import LEGEND_LINE_HEIGHT, SMALL, TITLE_SIZE, Chart
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Group, Line, Scene, Shape, Text
from hmmteach.views.html.parameters import entry_key, feature_headings
from hmmteach.views.learning.density_panels import Curves, Ellipses, Panel, SymbolBars

MOST_IN_LEGEND = 8  # states
MOST_PANELS = 24  # features that are drawn
MOST_PANELS_IN_INSET = 6
SMALL_PANEL_WIDTH = 118  # at the least
SMALL_PANEL_HEIGHT = 104
SCATTER_HEIGHT = 240  # at the least
WIDEST_SCATTER = 420


def has_curves(model: HMM) -> bool:
    """Whether the model emits numbers or features, so that the pictures here can be drawn."""
    return not model.symbols


def has_ellipses(emitter: Emitter) -> bool:
    """Whether it emits just two features, which are both Gaussian."""
    if len(emitter.features) != 2:
        return False
    return all(type(emitter.marginal(name)) is Gaussian for name in emitter.features)


class _Placed(NamedTuple):
    """A panel's chart, and how far its top left corner is from that of the whole picture."""

    chart: Chart
    dx: float = 0
    dy: float = 0


class Distributions:
    """The picture of what the states emit, on axes that keep still while a model changes."""

    def __init__(
        self, models: Sequence[HMM], observed: Observed | None = None, *, is_inset: bool = False
    ) -> None:
        """Fix the axes by any data and by the models that will be drawn.

        An inset, which stands beside a trellis, has fewer panels and leaves out outliers.
        """
        emitter = models[0].emitter
        if observed is None:
            gap = [None] * len(emitter.features) or None
            observed = emitter.observe([gap])[:0]
        self.is_scatter = has_ellipses(emitter)
        # Each panel, with the feature that it shows. None stands for all that the model emits.
        self.panels: list[tuple[Label | None, Panel]] = []
        if self.is_scatter:
            emitters = [model.emitter for model in models]
            self.panels.append((None, Ellipses(emitters, observed, is_inset)))
        elif not emitter.features:
            self.panels.append((None, _panel_of_one(emitter, observed, is_inset)))
        else:
            most = MOST_PANELS_IN_INSET if is_inset else MOST_PANELS
            for f, name in enumerate(emitter.features[:most]):
                panel = _panel_of_one(emitter.marginal(name), observed.column(f), is_inset)
                self.panels.append((name, panel))
        self.is_grid = bool(emitter.features) and not self.is_scatter
        self.observed = observed

    def scene(
        self,
        model: HMM,
        gamma: Array | None = None,
        *,
        width: float,
        height: float,
        title: str = "",
        legend: bool = True,
    ) -> Scene:
        """Draw the model. With γ[n, j], each state is scaled by its share, or colours its data.

        A scatter or a grid takes the height that it needs.
        """
        scene, _ = self._drawn(model, gamma, width, height, title, legend)
        return scene

    def _drawn(
        self, model: HMM, gamma: Array | None, width: float, height: float, title: str, legend: bool
    ) -> tuple[Scene, list[_Placed]]:
        """The picture, and where each of its charts stands."""
        title = title or self._title(model.emitter, gamma)
        names = [shortened(state, 12) for state in model.states]
        if not legend or model.J > MOST_IN_LEGEND:
            names = []
        description = "Each state's distribution."
        if len(self.observed):
            kind = "scatter" if self.is_scatter else "histogram"
            description = f"Each state's distribution, over a {kind} of the data."
        if self.is_grid:
            return self._grid(model, gamma, width, title, names, description)

        if self.is_scatter:
            width, height = min(width, WIDEST_SCATTER), max(SCATTER_HEIGHT, 1.4 * height)
        [(_, panel)] = self.panels
        chart = panel.chart(model.emitter, gamma, width, height, is_small=False)
        chart.title = title
        if not legend:
            chart.legend = []
        chart.legend += [(name, _line_of(j)) for j, name in enumerate(names)]
        scene = chart.scene(description)
        return scene, [_Placed(chart, dy=scene.height - chart.height)]

    def _title(self, emitter: Emitter, gamma: Array | None) -> str:
        if self.is_scatter:
            return "Each state's 95% ellipse"
        if len(self.panels) < len(emitter.features):
            return f"The first {len(self.panels)} of {len(emitter.features):,} features"
        if self.is_grid:
            return "Each feature alone"
        noun = "Density" if emitter.is_density else "Probability"
        return noun if gamma is None else f"{noun} × the state's share of the data"

    def _grid(
        self,
        model: HMM,
        gamma: Array | None,
        width: float,
        title: str,
        names: Sequence[str],
        description: str,
    ) -> tuple[Scene, list[_Placed]]:
        """A small chart for each feature, in rows, under one title and one legend."""
        shapes, top = _heading(title, names, width)
        columns = min(len(self.panels), int(width // SMALL_PANEL_WIDTH))
        panel_width = width / columns
        headings = feature_headings(model.emitter.features)
        placed = []
        for place, (name, panel) in enumerate(self.panels):
            assert name is not None
            emitter = model.emitter.marginal(name)
            chart = panel.chart(emitter, gamma, panel_width, SMALL_PANEL_HEIGHT, is_small=True)
            chart.title = shortened(headings[place], int(panel_width // 10))
            chart.legend = []
            row, column = divmod(place, columns)
            dx, dy = column * panel_width, top + row * SMALL_PANEL_HEIGHT
            placed.append(_Placed(chart, dx, dy))
            shapes.append(Group(chart.scene("").shapes, dx, dy))
        return Scene(width, placed[-1].dy + SMALL_PANEL_HEIGHT, shapes, description), placed


class DensityInset(Distributions):
    """The picture beside a trellis's caption, which shows where o_n lies for each state."""

    def __init__(self, model: HMM, observed: Observed) -> None:
        super().__init__([model], observed, is_inset=True)
        self.model = model
        self.backdrop, self.placed = self._drawn(model, None, 360, 170, "", legend=True)

    def with_marks(self, labels: Mapping[int, str]) -> Scene:
        """The picture, with a mark for each cell (n, j) that the player lights up in its turn.

        `labels` has the observation at each n that needs marks, as HTML.
        """
        backdrop = self.backdrop
        marks = [mark for n, label in labels.items() for mark in self._marks(n, label)]
        shapes = [*backdrop.shapes, *marks]
        return Scene(backdrop.width, backdrop.height, shapes, backdrop.description)

    def _marks(self, n: int, label: str) -> Iterator[Group]:
        """For each state, a group with its marks in every panel that has a value at n."""
        by_state: list[list[Shape]] = [[] for _ in self.model.states]
        for (name, panel), (chart, dx, dy) in zip(self.panels, self.placed, strict=True):
            if panel.observed[n : n + 1].missing[0]:
                continue
            emitter = self.model.emitter if name is None else self.model.emitter.marginal(name)
            for j, shapes in enumerate(
                panel.marks(chart, emitter, n, "" if self.is_grid else label)
            ):
                by_state[j].append(Group(shapes, dx, dy))
        for j, groups in enumerate(by_state):
            yield Group(groups, key=entry_key("density", n, j))


def _panel_of_one(emitter: Emitter, observed: Observed, is_inset: bool) -> Panel:
    """The panel for an emitter of single values."""
    if isinstance(emitter, Family):
        return Curves(emitter, observed, is_inset)
    return SymbolBars(observed, is_inset)


def _line_of(j: int) -> Line:
    """What stands for state j in a legend."""
    return Line([(0, 0), (18, 0)], state_colour(j), 2)


def _heading(title: str, names: Sequence[str], width: float) -> tuple[list[Shape], float]:
    """The title and the states' names, on as many lines as they need; and their height."""
    left, y = 12, 11
    shapes: list[Shape] = [Text(left, y, title, TITLE_SIZE, "muted", "start")]
    x = left + text_width(title, TITLE_SIZE) + 16
    for j, name in enumerate(names):
        entry_width = 24 + text_width(name, SMALL)
        if x + entry_width > width:
            x, y = left, y + LEGEND_LINE_HEIGHT
        shapes.append(Group([_line_of(j), Text(24, 0, name, SMALL, anchor="start")], x, y))
        x += entry_width + 14
    return shapes, y + 11
