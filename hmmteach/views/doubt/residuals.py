"""Pseudo-residuals: in time, as a Q-Q plot, and their autocorrelation."""

from functools import partial

import numpy as np
from markupsafe import Markup

from hmmteach.doubt.bands import FEWEST, LONGEST, Band, Bands
from hmmteach.doubt.pseudo_residuals import Residuals
from hmmteach.views.blocks import Content, Note, Paragraph, Stack
from hmmteach.views.display import layout, picture
from hmmteach.views.doubt.shared import MOST_FEATURES, in_a_row
from hmmteach.views.drawing.chart import Chart, limits_around
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.scene import Scene, beside, stacked
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.drawing.timeline import Timeline

USUAL = 1.96  # 95% of standard normal values lie within this of 0
SHORTEST_SEGMENT = 0.5  # a shorter one is hidden by its dot
ROOM_FOR_SEGMENTS = 4  # pixels for each observation

_GIVEN = {"ordinary": "all the other observations", "forecast": "the earlier observations"}


@layout.register
def residual_blocks(residuals: Residuals) -> Content:
    """The residuals in time; and for each feature, the two checks and what they show."""
    heading = Markup(
        "<b>{} pseudo-residuals:</b> each observation, given {}. If the model is right, about "
        "95% of them lie between the dashed lines."
    ).format(residuals.kind.capitalize(), _GIVEN[residuals.kind])
    parts: list[Content] = [Paragraph(heading), _in_time(residuals)]
    every_bands = residuals.bands[:MOST_FEATURES]
    for name, bands in zip(_names(residuals), every_bands, strict=True):
        start = Markup("<b>{}.</b> ").format(name) if name else ""
        if bands:
            parts += [in_a_row(*_checks(bands, name)), Paragraph(start, _verdict(bands))]
        else:
            parts.append(Paragraph(start, f"A Q-Q plot needs at least {FEWEST} numbers."))
    if any(every_bands):
        parts.append(Note(_about_bands(residuals)))
    if len(residuals.observed.features) > MOST_FEATURES:
        parts.append(Note(f"These are the first {MOST_FEATURES} features."))
    return Stack(*parts)


@picture.register
def _residual_picture(residuals: Residuals) -> Scene:
    named = zip(_names(residuals), residuals.bands, strict=False)
    checks = [beside(*_checks(bands, name)) for name, bands in named if bands]
    return stacked(_in_time(residuals), *checks)


def _names(residuals: Residuals) -> list[str]:
    """Of the features that are shown. Single values have an empty name."""
    return [shortened(name) for name in residuals.observed.features[:MOST_FEATURES]] or [""]


def _in_time(residuals: Residuals) -> Timeline:
    rows = [partial(_row, residuals, f, name) for f, name in enumerate(_names(residuals))]
    description = "The pseudo-residuals in the order of the observations."
    return Timeline(len(residuals), residuals.observed.index, rows, description)


def _row(residuals: Residuals, f: int, name: str, axis: TimeAxis) -> Chart:
    """A dot for each residual, on its segment if it has one and there is room."""
    tables = residuals.values, residuals.low, residuals.high
    z, low, high = (table.reshape(len(table), -1)[axis.part, f] for table in tables)
    finite = z[np.isfinite(z)]
    limits = limits_around([finite.min(initial=-3), finite.max(initial=3)])
    chart = axis.chart(limits, height=190, title=name or "Residuals in time")
    for line in (-USUAL, USUAL):
        chart.line(axis.limits, [line, line], "muted", width=1, dashed=True)
    has_long_segments = (high > low + SHORTEST_SEGMENT).any()
    if axis.room >= ROOM_FOR_SEGMENTS and has_long_segments:
        gaps = np.full(len(z), np.nan)
        ends = np.column_stack([low.clip(*limits), high.clip(*limits), gaps]).ravel()
        chart.line(axis.times.repeat(3), ends, "muted", "range of a count", width=1)
    chart.dots(axis.times, z.clip(*limits), radius=2.5 if axis.room >= 2 else 1.5)
    return chart


def _checks(bands: Bands, name: str) -> list[Scene]:
    start = f"{shortened(name, 14)}: " if name else ""
    quantiles, correlations = bands
    qq = _band_chart(quantiles, f"{start}Q-Q plot", "normal quantile", "sorted residual")
    qq.line(quantiles.xs[[0, -1]], quantiles.xs[[0, -1]], "muted", width=1, dashed=True)
    lags = _band_chart(correlations, f"{start}Autocorrelation", "lag", "")
    lags.line(lags.x_limits, [0, 0], "muted", width=1)
    for chart, band in ((qq, quantiles), (lags, correlations)):
        real = band.real.clip(*chart.y_limits)  # an infinite residual goes on the edge
        chart.dots(band.xs[~band.outside], real[~band.outside], radius=2.5)
        if band.outside.any():
            chart.dots(band.xs[band.outside], real[band.outside], "bad", hollow=True)
    return [
        qq.scene("The sorted residuals against the quantiles of the normal distribution."),
        lags.scene("The autocorrelation of the residuals at each lag."),
    ]


def _band_chart(band: Band, title: str, x_label: str, y_label: str) -> Chart:
    are_lags = band.xs.dtype.kind == "i"
    x_limits = (0, int(band.xs[-1]) + 1) if are_lags else limits_around(band.xs)
    on_reference_line = [0] if are_lags else band.xs
    chart = Chart(
        x_limits,
        limits_around([*band.real, *band.low, *band.high, *on_reference_line]),
        width=345,
        height=250,
        title=title,
        x_label=x_label,
        y_label=y_label,
    )
    chart.area(band.xs, band.low, band.high, label="95% band", opacity=0.18)
    return chart


def _verdict(bands: Bands) -> str:
    sentences = []
    if bands.quantiles.outside.any():
        sentences.append(
            "The Q-Q plot leaves its band, so the data may have outliers, or another shape than "
            "the model gives them."
        )
    if bands.correlations.outside.any():
        sentences.append(
            "The autocorrelation leaves its band, so the model may miss some dependence in time."
        )
    return (
        " ".join(sentences)
        or "Both plots stay inside their bands, so they show no fault in the model."
    )


def _about_bands(residuals: Residuals) -> str:
    text = (
        "The bands come from series that were simulated from this model. If the model is right, "
        "each plot stays completely inside its band about 19 times in 20. A model that was fitted "
        "to these same data passes more easily."
    )
    if residuals.kind == "ordinary":
        text += (
            " Ordinary residuals are correlated even in a right model, so the band of the "
            "autocorrelation need not be centred on 0."
        )
    if len(residuals) > LONGEST:
        text += f" These plots use only the first {LONGEST:,} observations."
    return text
