"""The verdict on a student's own function, with the input on which it failed."""

from typing import Any

import numpy as np
from markupsafe import Markup

from hmmteach.homework.checking.functions import Trial
from hmmteach.views.display import html
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.homework import sheets
from hmmteach.views.homework.feedback import explanation
from hmmteach.views.html.tables import folded, note, paragraph, side_by_side, with_code

UNFOLDED_LINES = 10  # of prints


@html.register
def _(trial: Trial) -> Markup:
    if trial.fault == "skeleton":
        return note(with_code(trial.message))
    if trial.helper_trial is not None:
        own = folded("The verdict on the function that you checked", sheets.joined(_failed(trial)))
        lead = note(with_code(f"✗ {trial.on_the_helper}"), "bad")
        return sheets.joined([lead, *_failed(trial.helper_trial), own])
    return sheets.joined(_passed(trial) if trial.correct else _failed(trial))


def _passed(trial: Trial) -> list[Markup]:
    inputs = f" on all {trial.passed:,} inputs" * (trial.passed > 1)
    words = f"✓ Your function agrees with the course's{inputs}. It returns {trial.wanted}."
    parts = [note(with_code(f"{words} {trial.remark}".strip()), "good")]
    if trial.printed:
        parts += [_prints("What it printed on one of the inputs", trial.printed)]
        parts += [folded("That input", _input(trial))]
    return parts


def _failed(trial: Trial) -> list[Markup]:
    passed = ""
    if trial.passed:
        passed = f"It was right on {trial.passed:,} earlier input{'s' * (trial.passed > 1)}."
    words = ["Your function fails on the input below.", passed, trial.remark]
    parts = [
        sheets.style_tag(),
        note(with_code(f"✗ {trial.error or trial.detail}"), "bad"),
        explanation((trial.mistake,) if trial.mistake else ()),
        *(paragraph(with_code(sentence)) for sentence in trial.notes),
        paragraph(with_code(" ".join(filter(None, words)))),
        _input(trial),
    ]
    if not trial.error and trial.expected is not None:
        parts.append(_results(trial))
    if trial.printed:
        parts.append(_prints("What it printed on this input", trial.printed))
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


def _prints(caption: str, printed: str) -> Markup:
    lines = Markup("<pre>{}</pre>").format(printed)
    if len(printed.splitlines()) > UNFOLDED_LINES:
        return folded(caption, lines)
    return paragraph(Markup("<b>{}</b>").format(caption)) + lines


def _results(trial: Trial) -> Markup:
    is_several = isinstance(trial.expected, tuple)
    returned, expected = (x if is_several else [x] for x in (trial.returned, trial.expected))
    return side_by_side(
        _shown("It returned", returned), _shown(f"It should return {trial.wanted}", expected)
    )


def _shown(caption: str, parts: list[Any]) -> Markup:
    """Lists are shown as arrays, so that the two results are laid out alike."""
    # numpy counts decimal places down to 0.0001, so 10 of them give the 7 figures that pass.
    with np.printoptions(precision=10, threshold=60):
        text = "\n".join(str(np.array(part)) for part in parts)
    return Markup("<div><p><b>{}</b></p><pre>{}</pre></div>").format(caption, text)
