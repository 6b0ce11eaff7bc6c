"""A forecast: a fan after the last stretch of the data, and the distribution at its end."""

import numpy as np
from markupsafe import Markup

from hmmteach.core import log_floats
from hmmteach.doubt.forecasts import Forecast, states_ahead
from hmmteach.doubt.mixtures import central_interval, has_numbers, numbers_in
from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import decimal
from hmmteach.views.blocks import Content, Note, Paragraph, Stack
from hmmteach.views.display import layout, picture
from hmmteach.views.doubt.shared import MOST_FEATURES, in_a_row, to_suit
from hmmteach.views.drawing.chart import SMALL, Chart, limits_around
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Scene, beside, stacked
from hmmteach.views.drawing.time_axis import TimeAxis

LEVEL = 0.95
OPACITIES = {0.5: 0.66, 0.8: 0.46, LEVEL: 0.28}  # of each band of the fan, by its level
WIDTH = 370  # of each chart, so that it can still be read when it shrinks to fit a phone
HEIGHT = 260
MOST_STEPS = 100  # of the fan
SHORTEST_PAST = 20  # observations before it
MOST_BARS = 60
MOST_SYMBOLS = 8  # the likeliest ones, that are drawn as curves if they are mere labels


@layout.register
def forecast_blocks(forecast: Forecast) -> Content:
    """For each feature, a sentence, the fan and the distribution."""
    parts: list[Content] = []
    beliefs = _beliefs(forecast)
    for one in _shown_features(forecast):
        parts += [Paragraph(_in_words(one)), in_a_row(*_charts(one, beliefs))]
    if len(forecast.emitter.features) > MOST_FEATURES:
        parts.append(Note(f"These are the first {MOST_FEATURES} features. Use .marginal(feature)."))
    if forecast.ahead > MOST_STEPS:
        parts.append(Note(f"The chart in time shows only the first {MOST_STEPS} steps."))
    if forecast.model.end is not None:
        parts.append(Note("This is the forecast given that the sequence lasts that long."))
    parts.append(Paragraph("The forecast takes the model's parameters as known."))
    return Stack(*parts)


@picture.register
def _forecast_picture(forecast: Forecast) -> Scene:
    beliefs = _beliefs(forecast)
    return stacked(*(beside(*_charts(one, beliefs)) for one in _shown_features(forecast)))


def _beliefs(forecast: Forecast) -> Array:
    """The belief about the state at each step of the fan, as [step, j]."""
    steps = range(1, min(forecast.ahead, MOST_STEPS) + 1)
    return states_ahead(forecast.model, forecast.observed, steps)


def _shown_features(forecast: Forecast) -> list[Forecast]:
    names = forecast.emitter.features[:MOST_FEATURES]
    return [forecast.marginal(name) for name in names] or [forecast]


def _when(forecast: Forecast) -> str:
    """Such as "3 steps ahead (2009)"."""
    when = "1 step ahead" if forecast.ahead == 1 else f"{forecast.ahead:,} steps ahead"
    index = forecast.observed.index
    if index is None or forecast.ahead > MOST_STEPS:
        return when
    n = len(index) + forecast.ahead - 1
    axis = TimeAxis(range(n + 1), index)
    return f"{when} ({axis.label(n)})" if n < len(axis.index) else when


def _in_words(forecast: Forecast) -> Markup:
    name = "" if forecast.feature is None else f"{shortened(forecast.feature)}, "
    heading = Markup("<b>{}{}.</b> ").format(name, _when(forecast))
    if not has_numbers(forecast.emitter):
        probabilities = forecast.states @ forecast.emitter.matrix
        likeliest = shortened(forecast.emitter.symbols[probabilities.argmax()])
        text = Markup("The likeliest symbol is <b>{}</b>, with the probability {}.")
        return heading + text.format(likeliest, decimal(probabilities.max(), 3))
    low, high = forecast.interval(LEVEL)
    if not np.isnan(forecast.tails.means).any():
        heading += Markup("The mean is <b>{}</b>. ").format(
            to_suit(forecast.mean, (high - low) / 10)
        )
    if forecast.tails.discrete:
        chance, ends = "at least 95%", [decimal(end, 15) for end in (low, high)]
    else:
        chance, ends = "95%", [to_suit(end, (high - low) / 10) for end in (low, high)]
    text = Markup("With a probability of {}, the observation is from <b>{}</b> to <b>{}</b>.")
    return heading + text.format(chance, *ends)


def _charts(forecast: Forecast, beliefs: Array) -> list[Scene]:
    if has_numbers(forecast.emitter):
        in_time = _fan(forecast, beliefs)
    else:
        in_time = _symbol_curves(forecast, beliefs)
    at_the_end = _symbol_bars(forecast) if forecast.emitter.symbols else _distribution(forecast)
    return [
        in_time.scene("The forecast for each step after the data."),
        at_the_end.scene(_in_words(forecast).striptags()),
    ]


def _fan(forecast: Forecast, beliefs: Array) -> Chart:
    observed, tails = forecast.observed, forecast.tails
    if forecast.feature is not None:
        observed = observed.column(observed.features.index(forecast.feature))
    N, steps = len(observed), len(beliefs)
    start = max(0, N - max(SHORTEST_PAST, 2 * steps))
    past = numbers_in(observed[start:])
    bands = {level: central_interval(tails, log_floats(beliefs), level) for level in OPACITIES}

    axis = TimeAxis(range(start, N + steps), observed.index, WIDTH)
    title = "Forecast" if forecast.feature is None else shortened(forecast.feature)
    chart = axis.chart(limits_around([*past, *np.ravel(bands[LEVEL])]), height=HEIGHT, title=title)
    before, after = np.split(axis.times, [len(past)])
    sides = np.add.outer(after, [-0.5, 0.5]).ravel()  # each step has a width, so one step shows
    inner_low = inner_high = bands[0.5][0].repeat(2)
    for level, ends in bands.items():  # each band is drawn only outside the last, to keep its shade
        low, high = np.repeat(ends, 2, axis=1)
        chart.area(sides, low, inner_low, opacity=OPACITIES[level])
        chart.area(sides, inner_high, high, label=f"{level:.0%}", opacity=OPACITIES[level])
        inner_low, inner_high = low, high
    chart.line(before, past, "muted", width=1)
    chart.dots(before, past, "ink", radius=2)
    if not np.isnan(tails.means).any():
        means = beliefs @ tails.means
        chart.line(after, means, "ink", "mean")
        chart.dots(after[-1:], means[-1:], "ink")
    return chart


def _likeliest_symbols(probabilities: Array, most: int) -> Array:
    """Their indices, in the order of the alphabet."""
    return np.sort(np.argsort(-probabilities, kind="stable")[:most])


def _symbol_curves(forecast: Forecast, beliefs: Array) -> Chart:
    """Labels have no fan, so this draws the probability of each symbol at each step."""
    N, emitter = len(forecast.observed), forecast.emitter
    probabilities = beliefs @ emitter.matrix  # [step, k]
    axis = TimeAxis(range(N, N + len(beliefs)), forecast.observed.index, WIDTH)
    chart = axis.chart((0, 1), height=HEIGHT, title="Probability")
    for place, k in enumerate(_likeliest_symbols(probabilities.mean(axis=0), MOST_SYMBOLS)):
        colour = state_colour(place)
        chart.line(axis.times, probabilities[:, k], colour, shortened(emitter.symbols[k], 14))
        chart.dots(axis.times, probabilities[:, k], colour, radius=2.5)
    return chart


def _symbol_bars(forecast: Forecast) -> Chart:
    symbols = forecast.emitter.symbols
    probabilities = forecast.states @ forecast.emitter.matrix
    names = [shortened(symbol, 10) for symbol in symbols]
    most = int((WIDTH - 80) // (max(text_width(name, SMALL) for name in names) + 10))
    shown = _likeliest_symbols(probabilities, most)
    title = "Probability"
    if len(shown) < len(symbols):
        title += f" of the {len(shown)} likeliest symbols"
    chart = Chart(
        (-0.6, len(shown) - 0.4),
        (0, 1.1 * probabilities.max()),
        width=WIDTH,
        height=HEIGHT,
        title=title,
        x_label=_when(forecast),
        x_ticks={place: names[k] for place, k in enumerate(shown)},
    )
    chart.bars(range(len(shown)), probabilities[shown], width=0.6)
    return chart


def _distribution(forecast: Forecast) -> Chart:
    """The probabilities of counts or the density of a measurement, and the 95% interval."""
    first, last = forecast.interval(0.998)
    low, high = forecast.interval(LEVEL)
    means = forecast.tails.means
    # The means put a point on each peak, which may be too narrow for the even points to find.
    x = np.union1d(np.linspace(first, last, 400), means[(first < means) & (means < last)])
    x = np.union1d(x, [low, high])
    is_count = forecast.tails.discrete
    if is_count:
        x = np.unique(x.round())
        first, last = first - 1, last + 1  # which leaves room for the outer bars
    is_density = forecast.emitter.is_density
    b = forecast.density(x) if is_density else forecast.probability(x)
    chart = Chart(
        (first, last),
        (0, 1.1 * b.max()),
        width=WIDTH,
        height=HEIGHT,
        title="Density" if is_density else "Probability",
        x_label=_when(forecast),
    )
    inside = (low <= x) & (x <= high)
    if is_count and last - first <= MOST_BARS:
        chart.bars(x[inside], b[inside], label="95% interval")
        chart.bars(x[~inside], b[~inside], "muted", opacity=0.5)
    else:
        chart.area(x[inside], np.zeros(inside.sum()), b[inside], label="95% interval")
        chart.line(x, b)
    return chart
