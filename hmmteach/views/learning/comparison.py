"""How fits with different numbers of states look as the last line of a notebook's cell."""

import math

from markupsafe import Markup

from hmmteach.notation.numerals import fixed
from hmmteach.training.comparing import StateComparison
from hmmteach.views.blocks import Content, Note, Paragraph, Stack, Table
from hmmteach.views.display import layout, picture
from hmmteach.views.drawing.chart import Chart, limits_around
from hmmteach.views.drawing.scene import Scene, beside, dot
from hmmteach.views.learning.wording import in_notation


def _scores(comparison: StateComparison) -> dict[str, list[float]]:
    """Each way to judge a fit, with the score of every candidate. A collapsed one has none."""
    fits = comparison.candidates
    return {
        "training": [
            math.nan if fit.training.collapsed else fit.training.log_likelihoods[-1] for fit in fits
        ],
        "AIC": [fit.training.aic for fit in fits],
        "BIC": [fit.training.bic for fit in fits],
        "held out": [fit.held_out for fit in fits],
    }


@layout.register
def comparison_blocks(comparison: StateComparison) -> Content:
    """The scores as charts and as a table, in which the best by each criterion is bold."""
    best = comparison.best if comparison.has_choice else {}
    scores = _scores(comparison)
    rows = []
    for index, fit in enumerate(comparison.candidates):
        row: list[object] = [fit.states, fit.training.free_parameters]
        for name, values in scores.items():
            score = fixed(values[index], 1) if math.isfinite(values[index]) else "–"
            row.append(Markup("<b>{}</b>").format(score) if best.get(name) == fit.states else score)
        rows.append(row)
    ln_L = in_notation("ln {L}")
    header = ["states", "parameters", ln_L, "AIC", "BIC", "held-out " + ln_L]
    table, notes = Table(header, rows), map(Note, comparison.notes)
    charts = _charts(comparison)
    if charts is None:
        return Stack(table, *notes)
    return Stack(charts, table, Paragraph(_conclusion(comparison)), *notes)


def _conclusion(comparison: StateComparison) -> Markup:
    """What each criterion prefers."""
    best = comparison.best
    has_collapsed = any(fit.training.collapsed for fit in comparison.candidates)
    text = in_notation(
        "More states fit the same data better, so ln {L} cannot choose. {} number that AIC "
        "prefers is <b>{}</b>, and BIC <b>{}</b>.",
        "Among the fits that are ranked, the" if has_collapsed else "The",
        best["AIC"],
        best["BIC"],
    )
    if "held out" in best:
        text += Markup(" The {:,} observations held out are best predicted with <b>{}</b>.").format(
            comparison.held_out_length, best["held out"]
        )
    return text


@picture.register
def _charts(comparison: StateComparison) -> Scene | None:
    if not comparison.has_choice:
        return None
    scene = beside(
        _chart(comparison, in_notation("ln {L} of the data fitted"), {"training": "muted"}),
        _chart(comparison, "Lower is better", {"AIC": "s0", "BIC": "s1"}),
        _chart(comparison, in_notation("ln {L} of data held out"), {"held out": "s2"}),
        gap=12,
    )
    scene.description = " ".join(f"{name} prefers {J}." for name, J in comparison.best.items())
    return scene


def _chart(comparison: StateComparison, title: str, colours: dict[str, str]) -> Scene:
    """The scores that `colours` names, against the number of states, with a ring on each best."""
    states = [fit.states for fit in comparison.candidates]
    scores = _scores(comparison)
    has_legend = len(colours) > 1
    tick_step = 1 + len(states) // 9  # so that there are at most nine ticks
    chart = Chart(
        (states[0] - 0.3, states[-1] + 0.3),
        limits_around((score for name in colours for score in scores[name]), 0.12),
        width=320 if has_legend else 250,
        height=210,
        title=title,
        x_label="states",
        x_ticks={J: str(J) for J in states[::tick_step]},
    )
    for name, colour in colours.items():
        chart.line(states, scores[name], colour, name if has_legend else "")
        chart.dots(states, scores[name], colour)
        if name in comparison.best:
            J = comparison.best[name]
            [point] = chart.points([J], [scores[name][states.index(J)]])
            if point:
                chart.shapes.append(dot(*point, 7, None, colour))
    return chart.scene("")
