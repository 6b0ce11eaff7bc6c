"""Practice, with feedback and hints."""

from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup, escape

from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.practice import Practice, asked
from hmmteach.homework.problems.problemset import MAX_BYTES
from hmmteach.homework.questions.sheet import Sheet, box
from hmmteach.homework.questions.trellises import SilentCellsQuestion, TrellisQuestion
from hmmteach.inputs.delimited import mark_text
from hmmteach.inputs.files import PathLike, read_text
from hmmteach.notation import NotationLike, get_notation, using
from hmmteach.privacy.sets import set_reason
from hmmteach.privacy.signs import FOR_PRACTICE
from hmmteach.views.blocks import (
    Content,
    FoldedPart,
    Note,
    OwnHtml,
    Section,
    Stack,
    bold,
    style_block,
)
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.answer_widget import AnswerWidget, button, ticked
from hmmteach.views.homework.feedback import feedback
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.homework.solutions import solution
from hmmteach.views.html.rendering import html_of
from hmmteach.views.keeping.boxes import Message


class exercises(AnswerWidget):
    """A problem set to practise on, with feedback, hints and worked solutions.

    Each problem has a tab. "Check" marks a part and names the mistake behind a wrong answer, and
    "Try another" gives new numbers. What you type is saved at every keystroke.

    Parameters
    ----------
    problems : str or path
        The path of a set's TOML file, or a set's name, such as "03-forward". A name is looked for
        in the folder `exercises`, and then among the sets that come with the course.
    answers : str or path, default "answers.json"
        The file in which your answers are saved.
    notation : str or Notation, optional
        The book whose letters the questions are shown in, such as "rabiner". It never changes
        what is asked. By default it is the set's own, or else the one in use.

    Examples
    --------
    >>> from hmmteach import views
    >>> practice = views.exercises("03-forward")
    >>> any(practice.done())
    False
    """

    def __init__(
        self,
        problems: PathLike,
        answers: PathLike = "answers.json",
        *,
        notation: NotationLike = None,
    ) -> None:
        self.practice = Practice(problems, answers, notation)
        path = self.practice.path
        # A set is public if there is no reason to keep it private, such as that it is graded.
        self._is_public = set_reason(read_text(path, MAX_BYTES), path.name) is None
        self.dealt: dict[str, Exercise] = {}  # each variant that has been open, by its key
        # How many hints are given, by key and part. One more than there are means the solution.
        self.hints: Counter[tuple[str, str]] = Counter()
        self.earned: dict[tuple[str, str], float] = {}  # by key and part, as last checked
        self._ticked: set[str] = set()  # the keys whose ticks are on show
        titles = [problem.title or problem.id for problem in self.practice.problems.problem]
        super().__init__(self.practice.file, titles, get_notation(self.practice.problems.notation))

    def opened(self) -> tuple[str, Sheet]:
        exercise = self.practice.current(self.index)
        key = self.practice.key(exercise)
        self.dealt[key] = exercise
        self.children = [self.problem, self.boxes]  # which closes any player
        return key, exercise.sheet

    def done(self) -> list[bool]:
        return self.practice.solved()

    def asked(self, key: str) -> list[str]:
        return asked(self.dealt[key].problem)

    # Ticks and marks

    def tell_what_is_saved(self, key: str) -> None:
        """Also take away any tick or mark that the new typing has made untrue."""
        # Typing never gives a tick, because that would give the answer away. Only Check does.
        if key in self._ticked and not self._is_solved(key):
            self.boxes.send({"problem": key, "patches": self._ticks()})
        checked_parts = [part for its_key, part in self.earned if its_key == key]
        if checked_parts:
            typed = self.file.read().answers.get(key, {})
            for part in checked_parts:
                if self._marks(key, part, typed) != self.earned[key, part]:
                    del self.earned[key, part]
        super().tell_what_is_saved(key)

    def _is_solved(self, key: str) -> bool:
        return any(one.key == key and one.solved for one in self.practice.attempts(self.index))

    def _marks(self, key: str, part: str, typed: Mapping[str, str]) -> float:
        exercise = self.dealt[key]
        return exercise.mark(part, typed).credit * exercise.parts[part].marks

    def status(self) -> str:
        """The marks of the parts that were checked, counting each problem's current variant."""
        if not self.earned:
            return ""
        problems = self.practice.problems.problem
        # Only a problem that has been open can have marks, so the others need not be dealt.
        opened = {problems.index(exercise.problem) for exercise in self.dealt.values()}
        current_keys = {self.practice.key(self.practice.current(index)) for index in opened}
        earned = [marks for (key, _), marks in self.earned.items() if key in current_keys]
        if not earned:
            return ""
        total = sum(question.marks for problem in problems for question in problem.question)
        marks = f"{mark_text(sum(earned))} of the set's {mark_text(total)} marks"
        return f"The parts that you have checked since you ran this cell earn {marks}."

    def _ticks(self) -> dict[str, Markup]:
        """The pieces of the page that show ticks, by their CSS selectors."""
        return {"nav": self.tabs(), ".hmm-variants": self._variant_buttons()}

    def _variant_buttons(self) -> Markup:
        """A button for each variant so far, and "Try another". It notes which have ticks."""
        attempts = self.practice.attempts(self.index)
        self._ticked = {attempt.key for attempt in attempts if attempt.solved}
        if not self.practice.dealers[self.index].varies:
            return Markup()
        buttons = []
        if len(attempts) > 1:
            current = self.practice.current(self.index).variant
            for k, attempt in enumerate(attempts, start=1):
                label = ticked(f"Variant {k}", attempt.solved)
                is_current = attempt.exercise.variant == current
                buttons.append(button("variant", label, attempt.number, is_current))
        buttons.append(button("another", "Try another"))
        return joined(buttons)

    # Buttons and hints

    def under_question(self, key: str, part: str) -> Content:
        """The buttons, a place for the feedback, and the hints so far."""
        return tag(
            '<div class="hmm-actions">{}{}</div><div class="hmm-said" aria-live="polite"></div>'
            '<div class="hmm-help" aria-live="polite">{}</div>',
            button("check", "Check"),
            button("hint", self._hint_label(key, part)),
            self._help(key, part),
        )

    def under_problem(self) -> Content:
        """The buttons for the variants, and the text of the set."""
        variants = Section(self._variant_buttons(), css="hmm-variants")
        return Stack(variants, sheets.markdown(self.practice.problems.text))

    def _hint_label(self, key: str, part: str) -> str:
        """What the hint button will do when it is next clicked."""
        given = self.hints[key, part]
        count = len(self.dealt[key].hints(part))
        if given < count:
            return f"Hint {given + 1} of {count}" if count > 1 else "Hint"
        return "Show the solution" if given == count else "Hide the solution"

    def _help(self, key: str, part: str) -> Markup:
        """The hints that have been asked for; or after the last of them, the solution."""
        exercise = self.dealt[key]
        given = self.hints[key, part]
        hints = exercise.hints(part)
        if given <= len(hints):
            return joined(Section(sheets.markdown(hint), css="hmm-hint") for hint in hints[:given])
        parts = [bold("Solution"), solution(exercise, part)]
        if _algorithm_to_watch(exercise, part):
            parts.append(button("watch", "Step through it"))
        return html_of(Section(*parts, css="hmm-hint"))

    def on_check(self, message: Message) -> None:
        """Mark one part, and show the feedback."""
        key = message["problem"]
        part = message["part"]
        typed = message["boxes"]
        verdict = self.dealt[key].mark(part, typed)
        self.earned[key, part] = self._marks(key, part, typed)
        cells = {
            box(part, place): [cell.outcome, grids.SIGNS[cell.outcome]]
            for place, cell in verdict.cells.items()
        }
        with using(self.dealt[key].notation):
            said = tag('<div class="hmm-feedback">{}</div>', feedback(verdict))
        patches = {
            f'[data-part="{part}"] .hmm-said': said,
            **self._ticks(),
            ".hmm-standing": escape(self.status()),
        }
        self.boxes.send({"problem": key, "checked": typed, "cells": cells, "patches": patches})
        if verdict.mistake and not verdict.may_fit_by_chance:
            self.practice.note_mistake(verdict.mistake, key, part)

    def on_hint(self, message: Message) -> None:
        """Show one more hint, or then the solution, or then hide it all again."""
        key = message["problem"]
        part = message["part"]
        shows_solution = self.hints[key, part] > len(self.dealt[key].hints(part))
        self.hints[key, part] = 0 if shows_solution else self.hints[key, part] + 1
        patches = {
            f'[data-part="{part}"] .hmm-help': self._help(key, part),
            f'[data-part="{part}"] [data-act="hint"]': self._hint_label(key, part),
        }
        self.boxes.send({"problem": key, "patches": patches})

    def on_watch(self, message: Message) -> None:
        """Open a player under the problem, on the problem's own numbers."""
        # The players are slow to import, and most practice never opens one.
        from hmmteach.views.player.widget import AnimationPanel
        from hmmteach.views.trellis.algorithms import ANIMATIONS

        key = message["problem"]
        part = message["part"]
        exercise = self.dealt[key]
        work = exercise.case.on(exercise.parts[part].sequence).work
        algorithm = _algorithm_to_watch(exercise, part) or "forward"
        animation = ANIMATIONS[algorithm](work.given, work.observed)
        self.children = [self.problem, self.boxes, AnimationPanel(animation)]
        self.boxes.send({"problem": key, "reveal": True})

    def on_another(self, _: Message) -> None:
        """Give the open problem new numbers."""
        self.practice.another(self.index)
        self.draw()

    def on_variant(self, message: Message) -> None:
        """Go back to the variant whose button was clicked."""
        self.practice.go_to(self.index, int(message["index"]))
        self.draw()

    def blocks(self) -> Content:
        """The questions, for an exported page. Only a public set has its solutions, folded away."""
        parts: list[Content] = [style_block(sheets.style())]
        if self._is_public:
            parts.append(OwnHtml(Markup(FOR_PRACTICE)))
        else:
            parts.append(Note("The solutions to these problems are not published."))
        with using(self.notation):
            for index in range(len(self.titles)):
                exercise = self.practice.exercise(index)
                solutions = {}
                if self._is_public:
                    solutions = {
                        part: FoldedPart("Solution", solution(exercise, part))
                        for part in exercise.parts
                    }
                parts.append(sheets.blank_problem(exercise.sheet, index + 1, solutions))
        return Stack(*parts)


def _algorithm_to_watch(exercise: Exercise, part: str) -> str | None:
    """The player that shows how a part is worked, if there is one."""
    question = exercise.parts[part]
    if not question.worked or not exercise.sheet.observations:
        return None
    if question.conditional and question.uses == ("forward", "backward"):
        return "posterior"
    if isinstance(question, TrellisQuestion | SilentCellsQuestion):
        return question.algorithm
    return question.uses[0] if question.uses else None  # such as "forward", on which it rests
