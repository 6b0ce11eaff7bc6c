"""Practice, with feedback and hints."""

from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup, escape

from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.practice import Practice, asked
from hmmteach.homework.problems.problemset import MAX_BYTES
from hmmteach.homework.questions.sheet import Sheet, box
from hmmteach.inputs.delimited import mark_text
from hmmteach.inputs.files import PathLike, read_text
from hmmteach.notation import NotationLike, get_notation, using
from hmmteach.privacy.sets import set_reason
from hmmteach.privacy.signs import FOR_PRACTICE
from hmmteach.views.homework import sheets
from hmmteach.views.homework.answer_widget import AnswerWidget, button
from hmmteach.views.homework.feedback import feedback, solution
from hmmteach.views.html.tables import folded, note
from hmmteach.views.keeping.boxes import Message


class exercises(AnswerWidget):
    """A problem set to practise on, by its name or its path. Answers are kept in `answers`."""

    def __init__(
        self,
        problems: PathLike,
        answers: PathLike = "answers.json",
        *,
        notation: NotationLike = None,
    ) -> None:
        self.practice = Practice(problems, answers, notation)
        path = self.practice.path
        self._is_public = set_reason(read_text(path, MAX_BYTES), path.name) is None
        self.dealt: dict[str, Exercise] = {}
        self.hints: Counter[tuple[str, str]] = Counter()  # how many have been given
        self.earned: dict[tuple[str, str], float] = {}  # by key and part, as last checked
        self._ticked: set[str] = set()  # the keys whose ticks are on show
        titles = [problem.title or problem.id for problem in self.practice.problems.problem]
        super().__init__(self.practice.file, titles, get_notation(self.practice.problems.notation))

    def opened(self) -> tuple[str, Sheet]:
        exercise = self.practice.current(self.index)
        self.dealt[key := self.practice.key(exercise)] = exercise
        self.children = [self.problem, self.boxes]
        return key, exercise.sheet

    def done(self) -> list[bool]:
        return self.practice.solved()

    def asked(self, key: str) -> list[str]:
        return asked(self.dealt[key].problem)

    def tell_what_is_saved(self, key: str) -> None:
        # Typing takes a tick away, but only Check gives one: it would give the answer away.
        if key in self._ticked and not self._is_solved(key):
            self.boxes.send({"problem": key, "patches": self._ticks()})
        if checked := [part for one, part in self.earned if one == key]:
            typed = self.file.read().answers.get(key, {})
            for part in checked:
                if self._marks(key, part, typed) != self.earned[key, part]:
                    del self.earned[key, part]
        super().tell_what_is_saved(key)

    def _is_solved(self, key: str) -> bool:
        return any(one.key == key and one.solved for one in self.practice.attempts(self.index))

    def _marks(self, key: str, part: str, typed: Mapping[str, str]) -> float:
        return self.dealt[key].mark(part, typed).credit * self.dealt[key].parts[part].marks

    def status(self) -> str:
        """With the marks of the parts that were checked, in the variants that are open."""
        problems = self.practice.problems.problem
        opened = (self.practice.current(problems.index(e.problem)) for e in self.dealt.values())
        keys = set(map(self.practice.key, opened)) if self.earned else set()
        if not (earned := [marks for (key, _), marks in self.earned.items() if key in keys]):
            return ""
        total = mark_text(sum(question.marks for p in problems for question in p.question))
        marks = f"{mark_text(sum(earned))} of the set's {total} marks"
        return f"The parts that you have checked since you ran this cell earn {marks}."

    def _ticks(self) -> dict[str, Markup]:
        return {"nav": self.tabs(), ".hmm-variants": self._variants()}

    def _variants(self) -> Markup:
        attempts, now = self.practice.attempts(self.index), self.practice.current(self.index)
        self._ticked = {attempt.key for attempt in attempts if attempt.solved}
        if not self.practice.dealers[self.index].varies:
            return Markup()
        earlier = sheets.joined(
            button(
                "variant",
                f"Variant {k}{' ✓' * a.solved}",
                a.number,
                a.exercise.variant == now.variant,
            )
            for k, a in enumerate(attempts, start=1)
        )
        return earlier * (len(attempts) > 1) + button("another", "Try another")

    def under_question(self, key: str, part: str) -> Markup:
        return Markup(
            '<div class="hmm-actions">{}{}</div><div class="hmm-said" aria-live="polite"></div>'
            '<div class="hmm-help" aria-live="polite">{}</div>'
        ).format(
            button("check", "Check"), button("hint", self._next(key, part)), self._help(key, part)
        )

    def under_problem(self) -> Markup:
        variants = sheets.tag('<div class="hmm-variants">{}</div>', self._variants())
        return variants + sheets.markdown(self.practice.problems.text)

    def _next(self, key: str, part: str) -> str:
        given, count = self.hints[key, part], len(self.dealt[key].hints(part))
        if given < count:
            return f"Hint {given + 1} of {count}" if count > 1 else "Hint"
        return "Show the solution" if given == count else "Hide the solution"

    def _help(self, key: str, part: str) -> Markup:
        given, stages = self.hints[key, part], self.dealt[key].hints(part)
        parts = [
            Markup('<div class="hmm-hint">{}</div>').format(sheets.markdown(s)) for s in stages
        ]
        if given <= len(stages):
            return sheets.joined(parts[:given])
        watch = button("watch", "Step through it") if self._animation(key, part) else ""
        worked = solution(self.dealt[key], part)
        return Markup('<div class="hmm-hint"><b>Solution</b>{}{}</div>').format(worked, watch)

    def _animation(self, key: str, part: str) -> str | None:
        question = self.dealt[key].parts[part]
        if not question.worked or not self.dealt[key].sheet.observations:
            return None
        if question.conditional and question.uses == ("forward", "backward"):
            return "posterior"
        return getattr(question, "algorithm", None) or next(iter(question.uses), None)

    def on_check(self, message: Message) -> None:
        key, part = message["problem"], message["part"]
        verdict = self.dealt[key].mark(part, message["boxes"])
        cells = {
            box(part, p): [c.outcome, sheets.SIGNS[c.outcome]] for p, c in verdict.cells.items()
        }
        with using(self.dealt[key].notation):
            said = sheets.tag('<div class="hmm-feedback">{}</div>', feedback(verdict))
        self.earned[key, part] = self._marks(key, part, message["boxes"])
        status = {".hmm-standing": escape(self.status())}
        patches = {f'[data-part="{part}"] .hmm-said': said} | self._ticks() | status
        self.boxes.send(
            {"problem": key, "checked": message["boxes"], "cells": cells, "patches": patches}
        )
        if verdict.mistake and not verdict.may_fit_by_chance:
            self.practice.note_mistake(verdict.mistake, key, part)

    def on_hint(self, message: Message) -> None:
        key, part = message["problem"], message["part"]
        self.hints[key, part] = (self.hints[key, part] + 1) % (len(self.dealt[key].hints(part)) + 2)
        patches = {
            f'[data-part="{part}"] .hmm-help': self._help(key, part),
            f'[data-part="{part}"] [data-act="hint"]': self._next(key, part),
        }
        self.boxes.send({"problem": key, "patches": patches})

    def on_watch(self, message: Message) -> None:
        from hmmteach.views.player.widget import AnimationPanel
        from hmmteach.views.trellis.algorithms import ANIMATIONS

        key, part = message["problem"], message["part"]
        about = self.dealt[key].parts[part].about(self.dealt[key].case)
        work = (about.folded or about).work
        animation = ANIMATIONS[self._animation(key, part) or "forward"](work.given, work.observed)
        self.children = [self.problem, self.boxes, AnimationPanel(animation)]
        self.boxes.send({"problem": key, "reveal": True})

    def on_another(self, _: Message) -> None:
        self.practice.another(self.index)
        self.draw()

    def on_variant(self, message: Message) -> None:
        self.practice.go_to(self.index, int(message["index"]))
        self.draw()

    def offline(self) -> Markup:
        """The questions. Only a set that is public has its solutions, folded away."""
        parts = [sheets.style_tag()]
        if self._is_public:
            parts.append(Markup(FOR_PRACTICE))
        else:
            parts.append(note("The solutions to these problems are not published."))
        with using(self.notation):
            for index in range(len(self.titles)):
                exercise = self.practice.exercise(index)
                solved = exercise.parts if self._is_public else ()
                hidden = {part: folded("Solution", solution(exercise, part)) for part in solved}
                parts.append(sheets.blank_problem(exercise.sheet, index + 1, hidden))
        return sheets.joined(parts)
