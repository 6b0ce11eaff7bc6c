"""One part of the lecture's exercise: boxes for an attempt, and then the checked solution."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from markupsafe import Markup

from hmmteach.course import ANSWERS
from hmmteach.errors import InputError
from hmmteach.homework import check_value
from hmmteach.inputs.files import PathLike
from hmmteach.symbolic import channel
from hmmteach.symbolic.proofs.checking import check_proof
from hmmteach.symbolic.proofs.proof import Proof
from hmmteach.views.blocks import Content, FoldedPart, Paragraph, Stack
from hmmteach.views.display import blocks_of
from hmmteach.views.keeping.form import AnswerForm, action_button, form_row, text_box
from hmmteach.views.proofs.cards import mark, plain_card
from hmmteach.views.widgets.panel import Canvas, Panel


class ChannelPart(NamedTuple):
    """One part of the exercise. Two fields are functions, so that sympy is loaded on demand."""

    letters: str  # those that an answer may use, in words
    labels: list[list[str]]  # rows of boxes
    answers: Callable[[], list[Any]]  # one for each box
    solution: Callable[[], list[object]]  # results to show
    hint: str  # shown after a wrong attempt


def _checked_proof(text: str) -> Proof:
    return check_proof(text, notation="koski", may_use=["d-separation"])


PARTS = {
    "a": ChannelPart(
        letters="p0 and p1",
        labels=[["b₀(0)", "b₀(1)"], ["b₁(0)", "b₁(1)"]],
        answers=lambda: list(channel.emission_matrix()),
        solution=lambda: [channel.check_emissions()],
        hint="For each bit sent, work out what arrives when the noise is −1, 0 and +1. "
        "More than one value of the noise can give the same bit, and each row adds up to 1.",
    ),
    "b": ChannelPart(
        letters="p, q and f",
        labels=[["prediction"]],
        answers=lambda: [channel.prediction()],
        solution=lambda: [_checked_proof(channel.PREDICTION_PROOF), channel.check_prediction()],
        hint="There are two ways to reach a 1: be at 0 and change, or be at 1 and stay. "
        "Try your formula at f = 0 and at f = 1.",
    ),
    "filter": ChannelPart(
        letters="r, p0 and p1",
        labels=[["new filter"]],
        answers=lambda: [channel.filter_update(1)],
        solution=lambda: [_checked_proof(channel.FILTER_PROOF), channel.check_filter()],
        hint="Either a 1 was sent and a 1 arrived, or a 0 was sent and a 1 arrived. "
        "Find the probability of each, and then the share of the first.",
    ),
}


def channel_exercise(part: str, answers: PathLike = ANSWERS) -> "ChannelExercise":
    """Boxes for one part of the binary channel's exercise. The solution opens after an attempt.

    Parameters
    ----------
    part : {"a", "b", "filter"}
        The emission matrix, the prediction formula, or the filter's update when a 1 arrives.
    answers : path, default "answers.json"
        The file in which the attempt is kept.

    Returns
    -------
    ChannelExercise
        A live view.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.channel_exercise("b").labels
    ['prediction']
    """
    if part not in PARTS:
        raise InputError(f"There is no part {part!r}: choose from {', '.join(PARTS)}.")
    return ChannelExercise(PARTS[part], f"channel/{part}", answers)


class ChannelExercise(Panel):
    """The live view of `channel_exercise`."""

    def __init__(self, part: ChannelPart, record: str, answers: PathLike) -> None:
        super().__init__()
        self.part = part
        self.labels = list(itertools.chain(*part.labels))
        self.feedback = Canvas(announce=True)
        self.solution = Canvas()
        self.is_attempted = False
        opening = dict.fromkeys(self.labels, "")
        actions = {
            "check": self._mark,
            "reveal": self._reveal,
            "changed": lambda: self.feedback.show(""),
        }
        self.form = AnswerForm(self, self._boxes(), opening, record, answers, actions)
        self.children = [self.form, self.problem, self.feedback, self.solution]

    def _boxes(self) -> Markup:
        """The HTML of the form."""
        placeholder = f"a formula in {self.part.letters}"
        rows = []
        for labels in self.part.labels:
            rows.append(form_row(*(text_box(label, f"{label} =", placeholder) for label in labels)))
        buttons = action_button("check", "Check"), action_button("reveal", "Show the solution")
        return Markup().join(rows) + form_row(*buttons)

    def _mark(self) -> None:
        """Show a mark for each box, and the hint if any is wrong."""
        lines = []
        is_any_wrong = False
        for label, answer in zip(self.labels, self.part.answers(), strict=True):
            [cell] = check_value(answer, self.form.texts[label]).cells.values()
            if cell.outcome in ("blank", "unreadable"):
                lines.append(
                    Paragraph(mark(None), f" {label}. {cell.note or 'Nothing typed yet.'}")
                )
                continue
            self.is_attempted = True
            lines.append(Paragraph(mark(cell.earns), f" {label}. {cell.note}"))
            if not cell.earns:
                is_any_wrong = True
        if is_any_wrong:
            lines.append(Paragraph(f"Hint. {self.part.hint}"))
        self.feedback.show(plain_card(*lines))

    def _reveal(self) -> None:
        """Show the solution, but only to someone who has tried."""
        self._mark()
        if self.is_attempted:
            self.solution.show(self._solution())
        else:
            self.feedback.show(plain_card(Paragraph("Type an answer of your own first.")))

    def _solution(self) -> Content:
        return Stack(*map(blocks_of, self.part.solution()))

    def blocks(self) -> Content:
        return FoldedPart("The solution, once you have tried it on paper", self._solution())
