"""The x axis of a chart along a sequence, marked with positions or with the data's own index.

The observations always stand at equal distances, as the model sees them. So x is the position in
every case, and years, dates or text only label it.
"""

import itertools
from typing import Any

import numpy as np

from hmmteach.inputs.numbers import Array
from hmmteach.notation import get_notation
from hmmteach.views.drawing.chart import SMALL, Chart, Limits, Ticks, ticks
from hmmteach.views.drawing.lettering import shortened, text_width

WIDTH = 720
RIGHT_MARGIN = 10
USUAL_LEFT_MARGIN = 60
TICK_SPACING = 70  # pixels from one tick to the next, at the least
# Round distances between two dates, from short to long. Each has numpy's unit, and its multiples.
_DATE_STEPS = {
    "s": (1, 5, 15, 30),
    "m": (1, 5, 15, 30),
    "h": (1, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100),
}


class TimeAxis:
    """The positions in `window`, counted from 0. It may go on past the data, as a forecast does.

    Plot `values[axis.part]` against `axis.times`, in a chart from `axis.chart`. Charts of the
    same `width` and `left` margin line up, and only the lowest needs to be `labelled`.
    """

    def __init__(
        self,
        window: range,
        index: Any = None,
        width: float = WIDTH,
        left: float | None = None,
        labelled: bool = True,
    ) -> None:
        self.window = window
        self.index = _continued(index, window.stop)
        self.width, self.left = width, left
        self.labelled = labelled
        self.notation = get_notation()
        self.part = slice(window.start, window.stop)
        self.first = self.notation.shown(window.start)
        self.times = np.arange(self.first, self.first + len(window))
        self.limits = (self.first - 0.5, self.first + len(window) - 0.5)
        self.room = (width - RIGHT_MARGIN - (left or USUAL_LEFT_MARGIN)) / len(window)  # for each n

    def label(self, n: int) -> str:
        """What people call position n. Past the end of the index it is "+1", "+2" and so on."""
        if self.index is None:
            return f"{self.notation.shown(n):,}"
        if n >= len(self.index):
            return f"+{n - len(self.index) + 1:,}"
        return index_label(self.index[n])

    def chart(
        self, y: Limits, *, height: float = 200, title: str = "", y_ticks: Ticks | None = None
    ) -> Chart:
        """An empty chart over this axis. `height` includes a title and one line of ticks."""
        name = self._name() if self.labelled else ""
        x_ticks = self.ticks()
        chart = Chart(
            self.limits,
            y,
            width=self.width,
            height=height + 20 if name else height,
            title=title,
            x_label=name,
            x_ticks=x_ticks if self.labelled else dict.fromkeys(x_ticks, ""),
            y_ticks=y_ticks,
            left=self.left,
        )
        chart.right = self.width - RIGHT_MARGIN
        if self.labelled and self.index is None:  # matplotlib can then choose ticks of its own
            chart.given_x_ticks = None
            chart.has_whole_x = True
        return chart

    def _name(self) -> str:
        if self.index is None:
            return "position " + self.notation.html("n")
        return shortened(getattr(self.index, "name", None) or "", 40)

    def ticks(self) -> dict[float, str]:
        """As many ticks as there is room for, with no label over another or past an edge."""
        for most in range(max(1, int(self.room * len(self.window) // TICK_SPACING)), 0, -1):
            labels = {n: text for n, text in self._round_ticks(most).items() if self._fits(n, text)}
            widest = max((text_width(text, SMALL) for text in labels.values()), default=0)
            gaps = [(b - a) * self.room for a, b in itertools.pairwise(labels)]
            if labels and all(gap > widest + 8 for gap in gaps):
                return {self.notation.shown(n): text for n, text in labels.items()}
        middle = self.window[len(self.window) // 2]  # there is room for only one label
        return {self.notation.shown(middle): shortened(self.label(middle))}

    def _fits(self, n: int, label: str) -> bool:
        x = self.width - RIGHT_MARGIN - (self.window.stop - n - 0.5) * self.room
        return text_width(label, SMALL) / 2 <= min(x, self.width - x)

    def _round_ticks(self, most: int) -> dict[int, str]:
        """About `most` positions with their labels: at round years or dates, if there are any."""
        start = self.window.start
        values = self._rising_values()
        if values is not None and values.dtype.kind == "M":
            dated = _date_ticks(values, most)
            if len(dated) > 1:
                return {start + n: text for n, text in dated.items()}
        elif values is not None and float(values[0]) < float(values[-1]):
            low, high = float(values[0]), float(values[-1])
            slack = 1e-9 * (high - low)  # so that 0.1 × 3 finds 0.3
            round_values = np.array(list(ticks(low, high, most))) - slack
            found = np.searchsorted(values, round_values).clip(max=len(values) - 1)
            return {n: self.label(n) for n in (start + found).tolist()}
        times = ticks(*self.limits, most, whole=True)
        positions = [self.notation.index(int(time)) for time in times]
        return {n: shortened(self.label(n)) for n in positions}

    def _rising_values(self) -> Array | None:
        """The index within the window, if that is made of numbers or dates which never fall."""
        if self.index is None or self.window.stop > len(self.index):
            return None
        part = self.index[self.part]
        if part.dtype.kind not in "iufM":
            return None
        if getattr(part, "tz", None):
            part = part.tz_localize(None)  # the time on the local clock
        values = np.asarray(part)
        if values.dtype.kind not in "iufM" or not np.isfinite(values).all():
            return None
        is_rising = (values[:-1] <= values[1:]).all()
        return values if is_rising else None


def _date_ticks(dates: Array, most: int) -> dict[int, str]:
    """The first position of each round year, month, day or time."""
    for unit, multiples in _DATE_STEPS.items():
        kind = f"datetime64[{unit}]"
        first, last = dates[[0, -1]].astype(kind).astype(np.int64).tolist()  # counted from 1970
        offset = 1970 if unit == "Y" else 0
        for step in multiples:
            if last - first > most * step:
                continue
            round_dates = np.arange(first - (first + offset) % step, last + 1, step).astype(kind)
            found = np.searchsorted(dates, round_dates[round_dates >= dates[0]])
            shown_unit: Any = "m" if unit == "h" else unit  # an hour is written with its minutes
            texts = np.datetime_as_string(dates[found], shown_unit)
            return {int(n): text.replace("T", " ") for n, text in zip(found, texts, strict=True)}
    return {}


def _continued(index: Any, length: int) -> Any:
    """An index of whole numbers or dates at equal steps goes on for as long as is needed."""
    if index is None or length <= len(index):
        return index
    values = np.asarray(index)
    if values.dtype.kind in "iu":
        values = values.astype(np.int64)
    elif values.dtype.kind == "M":
        months = values.astype("datetime64[M]")
        if (months == values).all():  # months and years differ in their number of days
            values = months
    else:
        return index
    steps = np.unique(np.diff(values))
    if len(steps) != 1:
        return index
    longer = values[0] + steps[0] * np.arange(length)
    return longer.astype(np.asarray(index).dtype) if values.dtype.kind == "M" else longer


def index_label(value: object) -> str:
    """One entry of the data's index. A date at midnight has no time, and a year has no comma."""
    if isinstance(value, tuple):
        return ", ".join(map(index_label, value))
    if isinstance(value, np.datetime64):
        return "NaT" if np.isnat(value) else np.datetime_as_string(value, "auto").replace("T", " ")
    if isinstance(value, float):
        return f"{value:.15g}"
    return shortened(str(value).removesuffix(" 00:00:00"), 40)
