"""The verdict on a student's own function, with the input on which it failed."""

from typing import Any

import numpy as np
from markupsafe import Markup

from hmmteach.homework.checking.functions import Trial
from hmmteach.views.display import html
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.homework import sheets
from hmmteach.views.homework.feedback import explanation
from hmmteach.views.html.tables import folded, note, paragraph, side_by_side


@html.register
def _(trial: Trial) -> Markup:
    if trial.fault == "skeleton":
        return note(trial.message)
    return sheets.joined(_passed(trial) if trial.correct else _failed(trial))


def _passed(trial: Trial) -> list[Markup]:
    inputs = f" on all {trial.passed:,} inputs" * (trial.passed > 1)
    words = f"✓ Your function agrees with the course's{inputs}. It returns {trial.wanted}."
    parts = [note(f"{words} {trial.remark}".strip(), "good")]
    if trial.printed:
        parts += [_shown("On one of the inputs, it printed", trial.printed)]
        parts += [folded("That input", _input(trial))]
    return parts


def _failed(trial: Trial) -> list[Markup]:
    words = ["Your function fails on the input below.", trial.remark]
    if trial.passed:
        words.append(f"It passed the {trial.passed} before it.")
    parts = [
        sheets.style_tag(),
        note(f"✗ {trial.error or trial.detail}", "bad"),
        explanation((trial.mistake,) if trial.mistake else ()),
        paragraph(" ".join(filter(None, words))),
        _input(trial),
    ]
    if not trial.error and trial.expected is not None:
        wanted = _shown(f"It should return {trial.wanted}", trial.expected)
        parts.append(side_by_side(_shown("It returned", trial.returned), wanted))
    if trial.printed:
        parts.append(_shown("On this input, it printed", trial.printed))
    return parts


def _input(trial: Trial) -> Markup:
    """As lines of Python, to copy into a cell."""
    tables = trial.model.parameters if trial.model else {}
    lines = [f"{name} = np.array({x.astype(float).tolist()})" for name, x in tables.items()]
    if trial.algorithm == "sample":
        lines.append(f"length = {trial.length}")
    else:
        lines.append(f"observations = np.array({list(trial.observations)})")
    return Markup("<pre>{}</pre>").format("\n".join(shortened(line, 700) for line in lines))


def _shown(caption: str, value: Any) -> Markup:
    with np.printoptions(precision=6, threshold=60, legacy="1.25"):  # a list shows no np.float64
        text = "\n".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return Markup("<div><b>{}</b><pre>{}</pre></div>").format(caption, shortened(text, 4_100))
