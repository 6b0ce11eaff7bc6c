"""A bootstrap: a table of intervals for each parameter, with a chart of them beside it."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from hmmteach.doubt.refits import Bootstrap
from hmmteach.views.blocks import (
    Content,
    FoldedPart,
    Note,
    Paragraph,
    Section,
    Stack,
    Table,
)
from hmmteach.views.display import layout, picture
from hmmteach.views.doubt.shared import in_a_row, to_suit
from hmmteach.views.drawing.chart import Chart, limits_around
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.scene import Scene, stacked

MOST_ROWS = 36  # of one table
MOST_TABLES = 30
MOST_OPEN = 8  # tables; any others are folded
ROW_HEIGHT = 25  # as in style.css


class Row(NamedTuple):
    """One entry of a parameter."""

    label: str
    estimate: float
    low: float
    high: float
    remark: str  # why its interval is not an ordinary one


class Group(NamedTuple):
    """Entries that have the same units, and so share a table and a chart."""

    title: str
    rows: list[Row]
    is_probability: bool


@layout.register
def bootstrap_blocks(bootstrap: Bootstrap) -> Content:
    """The notes come first, since they say how far to trust the tables."""
    notes = [Note(note) for note in bootstrap.notes]
    if len(bootstrap.models) < 2:
        return Stack(Note("There are too few refits for any interval.", "bad"), *notes)
    heading = Markup(
        "<b>95% intervals from {:,} refits</b> to data that were simulated from the fitted model. "
        "They assume that this kind of model is right."
    ).format(len(bootstrap.models))
    groups = list(itertools.islice(_groups(bootstrap), MOST_TABLES + 1))
    shown = [
        in_a_row(Section(_table(group), css="hmm-intervals"), _chart(group))
        for group in groups[:MOST_TABLES]
    ]
    parts: list[Content] = [Paragraph(heading), *notes, *shown[:MOST_OPEN]]
    if len(shown) > MOST_OPEN:
        parts.append(FoldedPart("More parameters", Stack(*shown[MOST_OPEN:])))
    if len(groups) > MOST_TABLES or any(len(group.rows) > MOST_ROWS for group in groups):
        parts.append(Paragraph("Not every entry is shown. .interval(name, level) gives them all."))
    return Stack(*parts)


@picture.register
def _bootstrap_picture(bootstrap: Bootstrap) -> Scene | None:
    groups = itertools.islice(_groups(bootstrap), MOST_OPEN)
    charts = [_chart(group, group.title) for group in groups]
    return stacked(*charts) if charts else None


def _groups(bootstrap: Bootstrap) -> Iterator[Group]:
    """Only what was estimated is shown. Covariances come last, since they are many."""
    for name in sorted(bootstrap.names, key=lambda name: bootstrap.estimate(name).ndim > 2):
        parameter = bootstrap.parameters[name]
        if name == "initial" and parameter is bootstrap.parameters.get("stationary"):
            continue
        low, high = bootstrap.interval(name, 0.95)
        remarks = np.where(parameter.is_on_boundary, "rough", "")
        remarks = np.where(parameter.is_unmeasured, "unknown", remarks)
        groups: dict[str, list[Row]] = {}
        for place in map(tuple, np.argwhere(parameter.is_free).tolist()):
            if len(place) == 3 and place[1] > place[2]:
                continue  # a covariance is the same both ways round
            title, label = _title_and_label(bootstrap, name, place)
            row = Row(label, parameter.estimate[place], low[place], high[place], remarks[place])
            groups.setdefault(title, []).append(row)
        for title, rows in groups.items():
            yield Group(title, rows, parameter.is_probability)


def _title_and_label(bootstrap: Bootstrap, name: str, place: tuple[int, ...]) -> tuple[str, str]:
    """The group and the row of the entry at this place in a parameter's array."""
    model = bootstrap.fit.model
    j, *others = place
    states = model.chain.states if name in model.chain.tables else model.states
    state = shortened(states[j], 14)
    if name == "transition":
        return name, f"{state} → {shortened(states[others[0]], 14)}"
    if columns := bootstrap.parameters[name].symbols:
        return name, f"{state} emits {shortened(columns[others[0]], 14)}"
    if others:
        features = (shortened(model.emitter.features[f]) for f in others)
        return f"{name}: {', '.join(features)}", state
    return name, state


def _table(group: Group) -> Table:
    widths = [row.high - row.low for row in group.rows if row.high > row.low]
    # Every row has the same digits, so that the columns line up.
    width = max(min(widths), max(widths) / 100) if widths else 0
    if group.is_probability:
        width = min(max(width, 1e-4), 0.099)  # from three to five decimal places
    rows = []
    for row in group.rows[:MOST_ROWS]:
        numbers = [to_suit(value, width) for value in (row.estimate, row.low, row.high)]
        if np.isnan(row.low):
            numbers[1:] = Markup("?"), Markup("?")
        rows.append([row.label, *numbers, Markup("<small>{}</small>").format(row.remark)])
    return Table(["state", "estimate", "low", "high", ""], rows, group.title)


def _chart(group: Group, title: str = "") -> Scene:
    """A dot for each estimate, on a bar for its interval. A doubtful interval is grey."""
    rows = group.rows[:MOST_ROWS]
    ends = [value for row in rows for value in (row.estimate, row.low, row.high)]
    chart = Chart(
        (0.0, 1.0) if group.is_probability else limits_around(ends),
        (-len(rows) + 0.5, 0.5),
        width=360,
        height=24 + ROW_HEIGHT * (2 + len(rows)),
        title=title,
        y_ticks={-place: row.label for place, row in enumerate(rows)},
    )
    chart.top = 2 * ROW_HEIGHT  # the table has a caption and a heading above its rows
    for place, row in enumerate(rows):
        colour = "muted" if row.remark else "accent"
        if not np.isnan(row.low):
            chart.intervals([-place], [row.low], [row.high], colour, horizontal=True)
        chart.dots([row.estimate], [-place], colour, radius=4, hollow=bool(row.remark))
    return chart.scene(f"The estimates and the intervals of {group.title}.")
