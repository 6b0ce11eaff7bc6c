"""Practice, with feedback and hints; and how far a student has come."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from hmmteach.course import EXERCISES
from hmmteach.errors import InputError
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.problems.answers import AnswerFile
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.practice import Practice, asked
from hmmteach.homework.problems.problemset import MAX_BYTES
from hmmteach.homework.questions.sheet import Sheet, box
from hmmteach.inputs.delimited import mark_text
from hmmteach.inputs.files import PathLike, read_text
from hmmteach.notation import NotationLike, get_notation, using
from hmmteach.privacy.sets import set_reason
from hmmteach.privacy.signs import FOR_PRACTICE
from hmmteach.views.export import EXPORTING
from hmmteach.views.homework import sheets
from hmmteach.views.homework.answer_widget import AnswerWidget, button
from hmmteach.views.homework.feedback import feedback, solution
from hmmteach.views.html.tables import folded, note
from hmmteach.views.widgets import panel

COMMONEST = 5  # mistakes that the progress view explains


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

    def keep(self, key: str, boxes: dict[str, str]) -> None:
        self.file.enter(key, boxes, asked(self.dealt[key].problem))
        # Typing takes a tick away, but only Check gives one: it would give the answer away.
        if key in self._ticked:
            self.boxes.send({"problem": key, "patches": self._ticks()})
        if checked := [part for one, part in self.earned if one == key]:
            typed = self.file.read().answers.get(key, {})
            for part in checked:
                if self._marks(key, part, typed) != self.earned[key, part]:
                    del self.earned[key, part]

    def _marks(self, key: str, part: str, typed: Mapping[str, str]) -> float:
        return self.dealt[key].mark(part, typed).credit * self.dealt[key].parts[part].marks

    def status(self) -> str:
        """With the marks of the parts that were checked, in the variants that are open."""
        problems = self.practice.problems.problem
        opened = (self.practice.current(problems.index(e.problem)) for e in self.dealt.values())
        keys = set(map(self.practice.key, opened)) if self.earned else set()
        if not (earned := [marks for (key, _), marks in self.earned.items() if key in keys]):
            return super().status()
        total = mark_text(sum(question.marks for p in problems for question in p.question))
        so_far = (
            f"The parts checked so far earn {mark_text(sum(earned))} of the set's {total} marks."
        )
        return f"{so_far} {super().status()}"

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

    def on_check(self, message: Mapping[str, Any]) -> None:
        key, part = message["problem"], message["part"]
        verdict = self.dealt[key].mark(part, message["boxes"])
        cells = {
            box(part, p): [c.outcome, sheets.SIGNS[c.outcome]] for p, c in verdict.cells.items()
        }
        with using(self.dealt[key].notation):
            said = sheets.tag('<div class="hmm-feedback">{}</div>', feedback(verdict))
        self.earned[key, part] = self._marks(key, part, message["boxes"])
        status = {".hmm-saved": escape(self.status())}
        patches = {f'[data-part="{part}"] .hmm-said': said} | self._ticks() | status
        self.boxes.send(
            {"problem": key, "checked": message["boxes"], "cells": cells, "patches": patches}
        )
        if verdict.mistake and not verdict.may_fit_by_chance:
            self.practice.note_mistake(verdict.mistake, key, part)

    def on_hint(self, message: Mapping[str, Any]) -> None:
        key, part = message["problem"], message["part"]
        self.hints[key, part] = (self.hints[key, part] + 1) % (len(self.dealt[key].hints(part)) + 2)
        patches = {
            f'[data-part="{part}"] .hmm-help': self._help(key, part),
            f'[data-part="{part}"] [data-act="hint"]': self._next(key, part),
        }
        self.boxes.send({"problem": key, "patches": patches})

    def on_watch(self, message: Mapping[str, Any]) -> None:
        from hmmteach.views.player.widget import AnimationPanel
        from hmmteach.views.trellis.algorithms import ANIMATIONS

        key, part = message["problem"], message["part"]
        about = self.dealt[key].parts[part].about(self.dealt[key].case)
        work = (about.folded or about).work
        animation = ANIMATIONS[self._animation(key, part) or "forward"](work.given, work.observed)
        self.children = [self.problem, self.boxes, AnimationPanel(animation)]
        self.boxes.send({"problem": key, "reveal": True})

    def on_another(self, _: Mapping[str, Any]) -> None:
        self.practice.another(self.index)
        self.draw()

    def on_variant(self, message: Mapping[str, Any]) -> None:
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


class progress(panel.LiveView):
    """The problems of the course that you have solved, and the mistakes that you make most."""

    def __init__(self, answers: PathLike = "answers.json") -> None:
        self.file = AnswerFile(answers)
        super().__init__(self.draw, [panel.button("Refresh", self.redraw)])

    def draw(self) -> Markup:
        if os.environ.get(EXPORTING):  # or every set that it read would count as the notebook's
            return self.offline()
        saved, rows, ticks, titles = self.file.read(), [], [], dict[str, str]()
        paths = (
            path for folder in (EXERCISES, Path("exercises")) for path in folder.glob("*.toml")
        )
        for name in sorted({path.stem for path in paths}):
            if not name[0].isdigit() and not any(k.startswith(f"{name}/") for k in saved.answers):
                continue  # a lecturer's example, and not a lesson's
            try:
                practice = Practice(name, self.file.path)
                solved = practice.solved()
            except InputError as error:
                rows.append(note(str(error), "bad"))
                continue
            problems = practice.problems.problem
            titles |= {problem.id: problem.title or problem.id for problem in problems}
            ticks += solved
            chips = (
                sheets.tag(
                    '<span class="hmm-chip" data-solved="{}">{}{}</span> ',
                    int(done),
                    "✓ " * done,
                    titles[problem.id],
                )
                for problem, done in zip(problems, solved, strict=True)
            )
            rows.append(
                sheets.tag(
                    "<div><b>{}</b><br><small>{} of {}</small></div><div>{}</div>",
                    practice.problems.title,
                    sum(solved),
                    len(solved),
                    sheets.joined(chips),
                )
            )
        return sheets.style_tag() + sheets.tag(
            '<p><b>You have solved {} of {} problems.</b></p><div class="hmm-progress">{}</div>{}',
            sum(ticks),
            len(ticks),
            sheets.joined(rows),
            sheets.joined(self._mistakes(saved.mistakes, titles)),
        )

    def _mistakes(self, made: Mapping[str, Any], titles: dict[str, str]) -> Iterator[Markup]:
        counts = Counter({mistake: len(at) for mistake, at in made.items() if mistake in MISTAKES})
        if counts:
            yield Markup("<p><b>The mistakes that you make most</b></p>")
        for mistake, count in counts.most_common(COMMONEST):
            ids = (place.split("/")[-3] for place in sorted(made[mistake]))
            yield sheets.tag(
                '<div class="hmm-mistake"><b>{}.</b> '
                '<span class="hmm-muted">{}, in: {}</span>{}</div>',
                sheets.headline(MISTAKES[mistake]),
                "Once" if count == 1 else f"{count} times",
                "; ".join(dict.fromkeys(titles.get(one, one) for one in ids)),
                sheets.markdown(MISTAKES[mistake].advice),
            )

    def offline(self) -> Markup:
        """A published page is not the place for its author's own answers."""
        return note(
            "In the live notebook, this lists what you have solved, and your usual mistakes."
        )
