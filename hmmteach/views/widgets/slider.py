"""A slider for a probability."""

from typing import Any

import ipywidgets

from hmmteach.views.widgets.panel import FIT


class ProbabilitySlider(ipywidgets.FloatSlider):  # type: ignore[misc]
    """Read `setting`, not `value`.

    The browser rounds a value to the nearest notch and sends it back, which would turn 0.9998
    into 1 with nobody touching it. So the notch stands for the number that was put there.
    """

    def __init__(self, description: str, setting: float = 0, **options: Any) -> None:
        self._put = setting
        options = {"style": FIT, "layout": {"width": "240px"}} | options
        super().__init__(round(setting, 2), max=1, step=0.01, description=description, **options)

    def put(self, setting: float) -> None:
        self._put = setting
        self.value = round(setting, 2)

    @property
    def setting(self) -> float:
        notch = round(float(self.value), 2)  # the browser sends 0.30000000000000004 for 0.3
        return self._put if notch == round(self._put, 2) else notch
