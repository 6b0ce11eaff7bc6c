"""Under EM's player: a long sequence and its γ, in a picture that the reader can zoom in on."""

from functools import partial

import ipywidgets

from hmmteach.inputs.numbers import Array
from hmmteach.notation import using
from hmmteach.views.drawing.chart import Chart, ticks
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.drawing.timeline import LONG, Timeline
from hmmteach.views.learning.em_animation import EMAnimation
from hmmteach.views.learning.em_run import EMRun
from hmmteach.views.player.widget import Player
from hmmteach.views.results.timelines import data_rows
from hmmteach.views.widgets.panel import row
from hmmteach.views.widgets.zoom import TimelineZoom


class DataZoom(ipywidgets.VBox):  # type: ignore[misc]
    """It follows the player's step. It draws nothing until it is opened, since that takes time."""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player = player
        self.zoom: TimelineZoom | None = None
        self.is_open = ipywidgets.Checkbox(description="Zoom in on the data", indent=False)
        self.controls = row(self.is_open)
        self.is_open.observe(self._update, "value")
        player.observe(self._update, ["step", "data"])
        self._update()

    def _update(self, _change: object = None) -> None:
        animation = self.player.animation
        if not isinstance(animation, EMAnimation) or not _has_more_to_show(animation.run):
            self.children = []
            return
        if not self.is_open.value:
            self.children = [self.controls]
            return
        t = min(self.player.step // 2, len(animation.run.steps))  # a new run may be shorter
        with using(animation.notation):
            timeline = _timeline(animation.run, t)
        if self.zoom is None:
            self.zoom = TimelineZoom(timeline)
        else:
            self.zoom.change_to(timeline)
        self.children = [self.controls, self.zoom]


def _has_more_to_show(run: EMRun) -> bool:
    """The player has room for neither a long sequence nor a chart of each feature."""
    return run.length > LONG or bool(run.drawn[0].features)


def _timeline(run: EMRun, t: int) -> Timeline:
    """The data, and each state's probability after t iterations."""
    gamma = run.gamma(t)
    observed = run.joined  # several sequences lie end to end, as in the player
    rows = data_rows(observed, gamma.argmax(axis=1), "The data, by likeliest state")
    for j, state in enumerate(run.models[0].states):
        rows.append(partial(_probability_chart, gamma[:, j], state, state_colour(j)))
    return Timeline(run.length, observed.index, rows, "Each state's probability.")


def _probability_chart(values: Array, state: object, colour: str, axis: TimeAxis) -> Chart:
    chart = axis.chart((0, 1), height=95, title=f"P({shortened(state)})", y_ticks=ticks(0, 1, 1))
    chart.line(axis.times, values[axis.part], colour)
    return chart
