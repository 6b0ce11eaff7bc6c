"""One part of the lecture's exercise: boxes for an attempt, and then the checked solution."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from markupsafe import Markup

from hmmteach.course import ANSWERS
from hmmteach.errors import InputError
from hmmteach.homework import check_value
from hmmteach.inputs.files import PathLike
from hmmteach.symbolic import channel, check_proof
from hmmteach.views.display import drawn
from hmmteach.views.html.tables import folded, paragraph
from hmmteach.views.keeping.form import AnswerForm, action_button, form_row, text_box
from hmmteach.views.proofs.cards import mark, plain_card
from hmmteach.views.widgets.panel import Canvas, Panel


class Part(NamedTuple):
    """The answers and the solution load sympy, so they wait for an attempt."""

    letters: str
    labels: list[list[str]]  # rows of boxes
    answers: Callable[[], list[Any]]
    solution: Callable[[], list[object]]
    hint: str  # shown after a wrong attempt


def _proved(text: str) -> object:
    return check_proof(text, notation="koski", may_use=["d-separation"])


PARTS = {
    "a": Part(
        "p0 and p1",
        [["b₀(0)", "b₀(1)"], ["b₁(0)", "b₁(1)"]],
        lambda: [*channel.emission_matrix()],
        lambda: [channel.check_emissions()],
        "For each bit sent, work out what arrives when the noise is −1, 0 and +1. "
        "More than one value of the noise can give the same bit, and each row adds up to 1.",
    ),
    "b": Part(
        "p, q and f",
        [["prediction"]],
        lambda: [channel.prediction()],
        lambda: [_proved(channel.PREDICTION_PROOF), channel.check_prediction()],
        "There are two ways to reach a 1: be at 0 and change, or be at 1 and stay. "
        "Try your formula at f = 0 and at f = 1.",
    ),
    "filter": Part(
        "r, p0 and p1",
        [["new filter"]],
        lambda: [channel.filter_update(1)],
        lambda: [_proved(channel.FILTER_PROOF), channel.check_filter()],
        "Either a 1 was sent and a 1 arrived, or a 0 was sent and a 1 arrived. "
        "Find the probability of each, and then the share of the first.",
    ),
}


def channel_exercise(part: str, answers: PathLike = ANSWERS) -> "ChannelExercise":
    """Part "a", "b" or "filter". The solution opens after a first attempt, which is saved."""
    if part not in PARTS:
        raise InputError(f"There is no part {part!r}: choose from {', '.join(PARTS)}.")
    return ChannelExercise(PARTS[part], f"channel/{part}", answers)


class ChannelExercise(Panel):
    def __init__(self, part: Part, record: str, answers: PathLike) -> None:
        super().__init__()
        self.part, self.labels = part, list(itertools.chain(*part.labels))
        self.feedback, self.solution = Canvas(announce=True), Canvas()
        opening = dict.fromkeys(self.labels, "")
        self.is_attempted = False
        actions = {
            "check": self._mark,
            "reveal": self._reveal,
            "changed": lambda: self.feedback.show(""),
        }
        self.form = AnswerForm(self, self._boxes(), opening, record, answers, actions)
        self.children = [self.form, self.problem, self.feedback, self.solution]

    def _boxes(self) -> Markup:
        placeholder = f"a formula in {self.part.letters}"
        rows = [
            form_row(*(text_box(label, f"{label} =", placeholder) for label in labels))
            for labels in self.part.labels
        ]
        buttons = action_button("check", "Check"), action_button("reveal", "Show the solution")
        return Markup().join(rows) + form_row(*buttons)

    def _mark(self) -> None:
        lines, wrong = [], False
        for label, answer in zip(self.labels, self.part.answers(), strict=True):
            [cell] = check_value(answer, self.form.texts[label]).cells.values()
            attempted = cell.outcome not in ("blank", "unreadable")
            words = cell.note or ("" if attempted else "Nothing typed yet.")
            lines.append(paragraph(mark(cell.earns if attempted else None), f" {label}. {words}"))
            self.is_attempted |= attempted
            wrong |= attempted and not cell.earns
        if wrong:
            lines.append(paragraph(f"Hint. {self.part.hint}"))
        self.feedback.show(plain_card(*lines))

    def _reveal(self) -> None:
        self._mark()
        if self.is_attempted:
            self.solution.show(self._solution())
        else:
            self.feedback.show(plain_card(paragraph("Type an answer of your own first.")))

    def _solution(self) -> Markup:
        return Markup().join(map(drawn, self.part.solution()))

    def offline(self) -> Markup:
        return folded("The solution, once you have tried it on paper", self._solution())
