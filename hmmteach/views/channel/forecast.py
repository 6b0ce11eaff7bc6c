"""A prediction many steps ahead, as it fades into the stationary distribution."""

from hmmteach.symbolic import channel
from hmmteach.views.channel.sliders import probability_slider
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.widgets.canvas import Canvas
from hmmteach.views.widgets.panel import Panel, row

STEPS = range(21)


def channel_forecast(p: float = 0.1, q: float = 0.2, f: float = 0.95) -> "Forecast":
    """The belief that X_{n+k} = 1, starting from the filter's value f."""
    return Forecast(p, q, f)


class Forecast(Panel):
    def __init__(self, p: float, q: float, f: float) -> None:
        super().__init__()
        self.formula, self.limit = channel.forecast(), channel.stationary()
        self.sliders = {  # with p = q = 0 the chain never moves, and there is no one limit
            channel.p: probability_slider("p", p, "the chance of 0 → 1", least=0.01),
            channel.q: probability_slider("q", q, "the chance of 1 → 0", least=0.01),
            channel.f: probability_slider("f", f, "the filter's belief now"),
        }
        self.picture = Canvas()
        self.children = [row(*self.sliders.values()), self.problem, self.picture]
        self.watch(lambda: self.picture.show(self.still()), *self.sliders.values())
        self.picture.show(self.still())

    def still(self) -> Scene:
        values = {symbol: slider.setting for symbol, slider in self.sliders.items()}
        limit = float(self.limit.xreplace(values))
        beliefs = [float(self.formula.xreplace(values | {channel.k: k})) for k in STEPS]
        chart = Chart(
            (0, STEPS[-1]),
            (0, 1),
            x_label="steps ahead k",
            y_label="belief that the bit is 1",
            y_ticks={0: "0", 0.5: "0.5", 1: "1"},
        )
        chart.line([0, STEPS[-1]], [limit] * 2, "muted", f"limit {limit:.3f}", 1.5, dashed=True)
        chart.line(STEPS, beliefs, width=1)
        chart.dots(STEPS, beliefs, label="prediction")
        return chart.scene(f"The prediction goes from {beliefs[0]:.2f} towards {limit:.3f}.")
