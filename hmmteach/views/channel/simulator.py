"""The binary channel with sliders: bits sent and received, the three beliefs, and the forecast."""

import math
from collections.abc import Sequence
from fractions import Fraction

import ipywidgets
import numpy as np
from markupsafe import Markup

from hmmteach import core
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array, exact
from hmmteach.symbolic import channel
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Scene, Shape, Text, stacked
from hmmteach.views.widgets.panel import LiveView, Slider, button

MOST_BITS = 300
LEFT_MARGIN = 78
FORECAST_STEPS = range(21)
TIE_WIDTH = 1e-9  # a belief this near to one half makes no guess
# Each parameter's label and meaning.
SLIDER_TEXTS = {
    "p": ("p", "the chance that a 0 is followed by a 1"),
    "q": ("q", "the chance that a 1 is followed by a 0"),
    "a": ("a", "the chance that the first bit is 1"),
    "p0": ("p₀", "the chance that the noise is 0"),
    "p1": ("p₁", "the chance that the noise is +1"),
}
COLOURS = {"prediction": state_colour(1), "filter": state_colour(0), "smoother": state_colour(2)}


def binary_channel(
    p: float = 0.1,
    q: float = 0.1,
    a: float = 0.5,
    p0: float = 0.6,
    p1: float = 0.2,
    *,
    length: int = 50,
    show: Sequence[str] = tuple(COLOURS),
    seed: int = 0,
) -> "Simulator":
    """Send bits through the noisy channel, and compare prediction, filter and smoother.

    A 1 arrives if the bit sent plus the noise is at least 1. Each curve is a belief that the bit
    sent was 1, and its wrong guesses are counted. A belief of one half is a tie, and no guess.

    Parameters
    ----------
    p, q : float, default 0.1
        The probability that a 0 is followed by a 1, and that a 1 is followed by a 0.
    a : float, default 0.5
        The probability that the first bit is 1.
    p0, p1 : float, default 0.6 and 0.2
        The probability that the noise is 0, and that it is +1. Otherwise it is −1.
    length : int, default 50
        The number of bits, from 2 to 300.
    show : list of str, default all
        Which of "prediction", "filter" and "smoother" start switched on.
    seed : int, default 0
        It fixes the random numbers, which stay the same as the sliders move.

    Returns
    -------
    Simulator
        A live view. Its `run` has the bits `sent` and `received`, and the three beliefs.

    Examples
    --------
    >>> from hmmteach import views
    >>> run = views.binary_channel(p0=1, p1=0).run
    >>> run.sent == run.received
    True
    """
    values = {"p": p, "q": q, "a": a, "p0": p0, "p1": p1}
    channel.checked_parameters(values)
    if length not in range(2, MOST_BITS + 1):
        raise InputError(f"length is {length!r}, but the picture holds 2 to {MOST_BITS} bits.")
    curves = [show] if isinstance(show, str) else list(show)
    unknown = [name for name in curves if name not in COLOURS]
    if unknown:
        raise InputError(f"There is no curve {unknown[0]!r}: choose from {', '.join(COLOURS)}.")
    return Simulator(values, int(length), curves, seed)


class Simulator(LiveView):
    """The live view of `binary_channel`."""

    def __init__(self, values: dict[str, float], length: int, curves: list[str], seed: int) -> None:
        self.length = length
        self.seed = seed
        self.sliders = {
            name: Slider(label, values[name], meaning=meaning)
            for name, (label, meaning) in SLIDER_TEXTS.items()
        }
        self.curves = {
            name: ipywidgets.Checkbox(
                name in curves, description=name, indent=False, layout={"width": "110px"}
            )
            for name in COLOURS
        }
        self.again = button("Send again", self._send_again)
        p, q, a, p0, p1 = self.sliders.values()
        # These come first, so that p₀ + p₁ ≤ 1 is restored before anything is drawn.
        p0.observe(lambda _: _keep_sum_at_most_1(p0, p1), "value")
        p1.observe(lambda _: _keep_sum_at_most_1(p1, p0), "value")
        super().__init__(
            self._scene,
            [ipywidgets.Label("Chain", layout={"width": "44px"}), p, q, a],
            [ipywidgets.Label("Noise", layout={"width": "44px"}), p0, p1],
            [*self.curves.values(), self.again],
        )

    @property
    def run(self) -> channel.Transmission:
        """The bits and beliefs at the sliders' values."""
        values = {name: slider.value for name, slider in self.sliders.items()}
        return channel.simulate(self.length, seed=self.seed, **values)

    def _scene(self) -> Scene:
        ticked = [name for name, box in self.curves.items() if box.value]
        return channel_scene(self.run, ticked)

    def _send_again(self) -> None:
        self.seed += 1
        self.redraw()


def _keep_sum_at_most_1(moved: Slider, other: Slider) -> None:
    """Lower the other slider if need be. Rounding down keeps the sum from being just over 1."""
    room = 1 - exact(moved.value)
    if exact(other.value) > room:
        other.value = math.floor(room * 10**12) / 10**12


def channel_scene(run: channel.Transmission, curves: Sequence[str]) -> Scene:
    """The bits sent and received, above a chart of the named beliefs."""
    count = len(run.sent)
    tick_step = 5 * (1 + count // 80)  # a multiple of 5 that gives at most 16 ticks
    chart = Chart(
        (-0.5, count - 0.5),
        (0, 1),
        width=760,
        height=250,
        left=LEFT_MARGIN,
        x_label="time n",
        y_label="belief that the bit is 1",
        x_ticks={n: str(n) for n in range(0, count, tick_step)},
        y_ticks={0: "0", 0.5: "0.5", 1: "1"},
    )
    bits = _bits_scene(run, chart)
    if not curves:
        return bits

    # Each bit sent is shaded as a step, from half a time before it to half a time after.
    edges = []
    heights = []
    for n, bit in enumerate(run.sent):
        edges += [n - 0.5, n + 0.5]
        heights += [bit, bit]
    chart.area(edges, [0] * len(edges), heights, "muted", "1 was sent", opacity=0.16)

    beliefs = {"prediction": run.predicted, "filter": run.filtered, "smoother": run.smoothed}
    scores = []
    for name in curves:
        score = _score(run, beliefs[name])
        chart.line(
            range(count),
            beliefs[name],
            COLOURS[name],
            f"{name}: {score}",
            dashed=name == "prediction",
        )
        scores.append(f"{name} {score}")
    return stacked(bits, chart.scene(f"Guesses: {'; '.join(scores)}."), gap=2)


def _score(run: channel.Transmission, belief: Array) -> str:
    """How a belief does at guessing the bits sent, such as "3 wrong, 1 tied"."""
    is_tie = abs(belief - 0.5) <= TIE_WIDTH
    guesses = np.where(belief > 0.5, 1, 0)
    wrong = np.count_nonzero(~is_tie & (guesses != run.sent))
    ties = np.count_nonzero(is_tie)
    return f"{wrong} wrong, {ties} tied" if ties else f"{wrong} wrong"


def _bits_scene(run: channel.Transmission, chart: Chart) -> Scene:
    """A row of the bits sent and a row of those received, lined up with the chart's times."""
    changed = [n for n, bit in enumerate(run.received) if bit != run.sent[n]]
    summary = f"The noise changed {len(changed)} of {len(run.sent)} bits."
    shapes: list[Shape] = [
        Text(LEFT_MARGIN, 66, summary + " They are in red.", 12, "muted", "start")
    ]
    shapes += _row_of_bits(Markup("sent <i>X</i>"), run.sent, [], chart, y=14)
    shapes += _row_of_bits(Markup("received <i>Y</i>"), run.received, changed, chart, y=40)
    return Scene(chart.width, 76, shapes, summary)


def _row_of_bits(
    label: Markup, bits: Sequence[int], changed: list[int], chart: Chart, y: float
) -> list[Shape]:
    """A label, and a box for each bit. A box is dark for a 1, and red at the `changed` times."""
    width = chart.x(1) - chart.x(0)
    shapes: list[Shape] = [Text(LEFT_MARGIN - 6, y, label, 12, "muted", "end")]
    for n, bit in enumerate(bits):
        colour = "bad" if n in changed else "muted"
        left = chart.x(n) - width * 0.46
        shapes.append(
            Box(left, y - 10, width * 0.92, 20, colour, radius=2, opacity=1 if bit else 0.14)
        )
        if width > 9:  # there is room for a digit
            shapes.append(
                Text(chart.x(n), y, str(bit), 12, "paper" if bit else colour, bold=n in changed)
            )
    return shapes


def channel_forecast(p: float = 0.1, q: float = 0.2, f: float = 0.95) -> LiveView:
    """Plot the belief that the bit k steps ahead is 1, when nothing more is received.

    It is p / (p + q) + (1 − p − q)^k (f − p / (p + q)). If p = q = 0, it stays at f.

    Parameters
    ----------
    p, q : float, default 0.1 and 0.2
        The probability that a 0 is followed by a 1, and that a 1 is followed by a 0.
    f : float, default 0.95
        The filter's belief that the present bit is 1.

    Returns
    -------
    LiveView
        A live view, with a slider for each of the three.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.channel_forecast(p=0.1, q=0.3, f=1).result.description
    'The prediction goes from 1.00 towards 0.250.'
    """
    sliders = [
        Slider("p", p, meaning="the chance of 0 → 1"),
        Slider("q", q, meaning="the chance of 1 → 0"),
        Slider("f", f, meaning="the filter's belief now"),
    ]
    view = LiveView(lambda: forecast_scene(*(exact(slider.value) for slider in sliders)), sliders)
    view.sliders = sliders
    return view


def forecast_scene(p: Fraction, q: Fraction, f: Fraction) -> Scene:
    """A chart of the prediction against the number of steps ahead, and of its limit."""
    # The present is time 0 of a chain that starts from the belief f. The noise plays no part.
    chain = channel.model(p=p, q=q, a=f, p0=1, p1=0).as_floats()
    nothing_received = [None] * len(FORECAST_STEPS)
    beliefs = core.filtered(chain, nothing_received)[:, 1]  # of the bit 1, at each step
    chart = Chart(
        (0, FORECAST_STEPS[-1]),
        (0, 1),
        x_label="steps ahead k",
        y_label="belief that the bit is 1",
        y_ticks={0: "0", 0.5: "0.5", 1: "1"},
    )
    if p == q == 1 and f != Fraction(1, 2):
        label = "prediction, which has no limit"
        ending = "and alternates for ever"
    else:
        limit = float(p / (p + q) if p + q > 0 else f)
        chart.line(
            [0, FORECAST_STEPS[-1]], [limit, limit], "muted", f"limit {limit:.3f}", 1.5, dashed=True
        )
        label = "prediction"
        ending = f"towards {limit:.3f}"
    chart.line(FORECAST_STEPS, beliefs, width=1)
    chart.dots(FORECAST_STEPS, beliefs, label=label)
    return chart.scene(f"The prediction goes from {beliefs[0]:.2f} {ending}.")
