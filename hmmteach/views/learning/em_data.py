"""The top of EM's animation: data that are numbers or features, and what the states emit."""

from functools import cached_property

import numpy as np

from hmmteach.inputs.observations import Observed
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.scene import Scene, beside, stacked
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.html.parameters import feature_headings
from hmmteach.views.learning.densities import Distributions
from hmmteach.views.learning.em_pictures import StateLanes
from hmmteach.views.learning.em_run import EMRun
from hmmteach.views.results.timelines import series_chart

ROW_HEIGHT = 130
GAP = 10
MOST_SERIES = 2  # with more features, only the first is drawn along the sequence


class FittedData:
    """The data along the sequence, in line with the `lanes` of γ, and the states over the data."""

    def __init__(self, run: EMRun, lanes: StateLanes, width: float) -> None:
        self.run = run
        self.lanes = lanes
        self.width = width
        self.distributions = Distributions(run.models, run.joined)

    @cached_property
    def height(self) -> float:
        """It is the same in every frame."""
        return self.scene(0, is_m_step=False).height

    def scene(self, t: int, is_m_step: bool) -> Scene:
        """The data by γ after t iterations. An M step has the states as it leaves them."""
        model = self.run.models[t + 1 if is_m_step else t]
        gamma = self.run.gamma(t)
        series = self._series(t)
        has_many = len(model.emitter.features) > MOST_SERIES
        emitted = self.distributions.scene(
            model,
            gamma,
            width=self.width if has_many else self.width - series.width - GAP,
            height=ROW_HEIGHT,
            title="" if model.emitter.features else "Each state, by its share",
            legend=False,
        )
        return stacked(emitted, series, gap=0) if has_many else beside(series, emitted, gap=GAP)

    def _series(self, t: int) -> Scene:
        """The values along the sequence, each in the colour of its likeliest state."""
        observed = self.run.joined

        # The picture of γ, just below, has the labels of the axis.
        width, left = self.lanes.width + GAP, self.lanes.left
        axis = TimeAxis(range(len(observed)), None, width, left, labelled=False)
        likeliest = self.run.gamma(t).argmax(axis=1)
        scenes = []
        for name, column in _columns(observed):
            chart = series_chart(column, likeliest, f"{name}, by likeliest state", ROW_HEIGHT, axis)
            chart.x_ticks = {}
            scenes.append(chart.scene(f"{name}."))
        return stacked(*scenes, gap=-16)  # a chart with no ticks needs less room under it


def left_margin(run: EMRun) -> float:
    """The room that the labels of the data need. The lanes of γ leave as much, to stay in line."""
    observed = run.joined
    axis, path = TimeAxis(range(len(observed)), labelled=False), np.zeros(len(observed), int)
    return max(series_chart(one, path, "", ROW_HEIGHT, axis).left for _, one in _columns(observed))


def _columns(observed: Observed) -> list[tuple[str, Observed]]:
    """Each series that is drawn, with its name."""
    names = feature_headings(observed.features)
    if len(names) > MOST_SERIES:
        names = [f"{shortened(names[0], 16)} (1 of {len(names)} features)"]
    return [(name, observed.column(f)) for f, name in enumerate(names)] or [("The data", observed)]
