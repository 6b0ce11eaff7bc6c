"""The verdict on a student's own function, with the input on which it failed."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmteach.homework.checking.functions import Trial
from hmmteach.views.blocks import (
    Content,
    FoldedPart,
    Listing,
    Note,
    Paragraph,
    Section,
    SideBySide,
    Stack,
    bold,
    style_block,
)
from hmmteach.views.display import layout
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.homework import sheets
from hmmteach.views.homework.feedback import explanation
from hmmteach.views.html.phrases import with_code

UNFOLDED_LINES = 10  # if the function printed more lines than this, they are folded away


@layout.register
def _trial_layout(trial: Trial) -> Content:
    if trial.fault == "skeleton":  # the function has not been written yet, so nothing is wrong
        return Note(with_code(trial.message))
    if trial.helper_trial is not None:  # the fault lies in a function that this one calls
        return Stack(
            Note(with_code(f"✗ {trial.on_the_helper}"), "bad"),
            _failed(trial.helper_trial),
            FoldedPart("The verdict on the function that you checked", _failed(trial)),
        )
    return _passed(trial) if trial.correct else _failed(trial)


def _passed(trial: Trial) -> Content:
    inputs = f" on all {trial.passed:,} inputs" if trial.passed > 1 else ""
    words = f"✓ Your function agrees with the course's{inputs}. It returns {trial.wanted}."
    parts: list[Content] = [Note(with_code(f"{words} {trial.remark}".strip()), "good")]
    if trial.printed:
        parts.append(_printed("What it printed on one of the inputs", trial.printed))
        parts.append(FoldedPart("That input", _input(trial)))
    return Stack(*parts)


def _failed(trial: Trial) -> Content:
    sentences = ["Your function fails on the input below."]
    if trial.passed:
        inputs = "input" if trial.passed == 1 else "inputs"
        sentences.append(f"It was right on {trial.passed:,} earlier {inputs}.")
    if trial.remark:
        sentences.append(trial.remark)
    parts: list[Content] = [
        style_block(sheets.style()),
        Note(with_code(f"✗ {trial.error or trial.detail}"), "bad"),
        explanation((trial.mistake,) if trial.mistake else ()),
        *(Paragraph(with_code(sentence)) for sentence in trial.notes),
        Paragraph(with_code(" ".join(sentences))),
        _input(trial),
    ]
    if not trial.error and trial.expected is not None:
        parts.append(_results(trial))
    if trial.printed:
        parts.append(_printed("What it printed on this input", trial.printed))
    return Stack(*parts)


def _input(trial: Trial) -> Listing:
    """The input as lines of Python, to copy into a cell."""
    tables = trial.model.parameters if trial.model else {}
    lines = [f"{name} = np.array({x.astype(float).tolist()})" for name, x in tables.items()]
    if trial.algorithm == "sample":
        lines.append(f"length = {trial.length}")
    else:
        lines.append(f"observations = np.array({list(trial.observations)})")
    return Listing("\n".join(shortened(line, 700) for line in lines))


def _printed(caption: str, printed: str) -> Content:
    if len(printed.splitlines()) > UNFOLDED_LINES:
        return FoldedPart(caption, Listing(printed))
    return Stack(Paragraph(bold(caption)), Listing(printed))


def _results(trial: Trial) -> SideBySide:
    """What the function returned, beside what it should have."""
    returned = trial.returned
    expected = trial.expected
    if not isinstance(expected, tuple):  # there is only one result
        returned = [returned]
        expected = [expected]
    return SideBySide(
        _arrays("It returned", returned), _arrays(f"It should return {trial.wanted}", expected)
    )


def _arrays(caption: str, results: Iterable[Any]) -> Section:
    """Results under a caption. Lists are shown as arrays, so that both sides are laid out alike."""
    # numpy counts decimal places down to 0.0001, so 10 of them give the 7 figures that pass.
    with np.printoptions(precision=10, threshold=60):
        text = "\n".join(str(np.array(result)) for result in results)
    return Section(Paragraph(bold(caption)), Listing(text))
