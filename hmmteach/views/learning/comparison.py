"""How fits with different numbers of states look as the last line of a notebook's cell."""

from markupsafe import Markup

from hmmteach.notation.numerals import fixed
from hmmteach.training.comparing import StateComparison
from hmmteach.views.blocks import Content, Paragraph, Stack, Table
from hmmteach.views.display import layout, picture
from hmmteach.views.drawing.chart import Chart, limits_around
from hmmteach.views.drawing.scene import Scene, beside, dot
from hmmteach.views.learning.wording import in_notation


def _scores(comparison: StateComparison) -> dict[str, list[float]]:
    """Each way to judge a fit, with the score of every candidate."""
    fits = comparison.candidates
    return {
        "training": [fit.training.log_likelihoods[-1] for fit in fits],
        "AIC": [fit.training.aic for fit in fits],
        "BIC": [fit.training.bic for fit in fits],
        "held out": [fit.held_out for fit in fits],
    }


@layout.register
def comparison_blocks(comparison: StateComparison) -> Content:
    """The scores as charts and as a table, in which the best by each criterion is bold."""
    best = comparison.best
    scores = _scores(comparison)
    rows = []
    for index, fit in enumerate(comparison.candidates):
        row: list[object] = [fit.states, fit.training.free_parameters]
        for name, values in scores.items():
            score = fixed(values[index], 1)
            row.append(Markup("<b>{}</b>").format(score) if best.get(name) == fit.states else score)
        rows.append(row)
    ln_L = in_notation("ln {L}")
    header = ["states", "parameters", ln_L, "AIC", "BIC", "held-out " + ln_L]
    conclusion = in_notation(
        "More states fit the same data better, so ln {L} cannot choose. The number that AIC "
        "prefers is <b>{}</b>, and BIC <b>{}</b>. The {:,} observations held out are best "
        "predicted with <b>{}</b>.",
        best["AIC"],
        best["BIC"],
        comparison.held_out_length,
        best["held out"],
    )
    return Stack(_charts(comparison), Table(header, rows), Paragraph(conclusion))


@picture.register
def _charts(comparison: StateComparison) -> Scene:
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
            if point:  # a score of −∞ has none
                chart.shapes.append(dot(*point, 7, None, colour))
    return chart.scene("")
