"""A slider for one of the channel's probabilities."""

from typing import Any

import ipywidgets

from hmmteach.core.errors import InputError
from hmmteach.core.numbers import exact, is_symbolic


def probability_slider(label: str, value: Any, meaning: str, least: float = 0) -> Any:
    if is_symbolic(number := exact(value)) or not least <= float(number) <= 1:
        raise InputError(f"{label} is {value}, but its slider runs from {least} to 1.")
    return ipywidgets.FloatSlider(
        float(number),
        min=least,
        max=1,
        step=0.01,
        description=label,
        tooltip=meaning,
        style={"description_width": "22px"},
        layout={"width": "240px"},
    )


def setting(slider: Any) -> float:
    """The browser sends 0.30000000000000004 for 0.3."""
    return round(float(slider.value), 10)
