"""How far a student has come, and which mistakes they make most."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from hmmteach.course import ANSWERS, EXERCISES, EXPORTING
from hmmteach.errors import InputError
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.problems.answers import AnswerFile, Answers
from hmmteach.homework.problems.practice import Practice
from hmmteach.inputs.files import PathLike
from hmmteach.views.homework import sheets
from hmmteach.views.html.tables import note
from hmmteach.views.keeping.form import AnswerForm, action_button
from hmmteach.views.widgets.panel import LiveView

COMMONEST = 5  # mistakes that the view explains
SET_IN_LESSONS = (3, 5)  # the propositions that a student is asked to prove


class progress(LiveView):
    """The problems that you have solved, your proofs, and the mistakes that you make most.

    Parameters
    ----------
    answers
        The file in which your answers are saved.
    """

    def __init__(self, answers: PathLike = ANSWERS) -> None:
        self.file = AnswerFile(answers)
        super().__init__(self.draw)
        # As a form, it also brings in what was typed in a lesson that closed before it was saved.
        actions = {"refresh": self.redraw, "changed": self.redraw}
        self.form = AnswerForm(self, action_button("refresh", "Refresh"), {}, "", answers, actions)
        self.children = [self.form, *self.children]

    def draw(self) -> Markup:
        if os.environ.get(EXPORTING):  # or every set that it read would count as the notebook's
            return self.offline()
        saved, rows, ticks, titles = self.file.read(), [], [], dict[str, str]()
        for name in _sets(saved):
            try:
                practice = Practice(name, self.file.path)
                solved = practice.solved()
            except InputError as error:
                rows.append(note(str(error), "bad"))
                continue
            own = {problem.id: problem.title or problem.id for problem in practice.problems.problem}
            titles |= own
            ticks += solved
            rows.append(_row(practice.problems.title, list(own.values()), solved))
        proved = _proved(saved)
        names = [f"Proposition {number}" for number in proved]
        rows.append(_row("Proofs", names, list(proved.values())))
        return sheets.style_tag() + sheets.tag(
            "<p><b>You have solved {} of {} problems, and proved {} of {} propositions.</b></p>"
            '<div class="hmm-progress">{}</div>{}',
            sum(ticks),
            len(ticks),
            sum(proved.values()),
            len(proved),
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


def _sets(saved: Answers) -> Iterator[str]:
    """The lessons' sets, whose names start with a number, and any other that has answers."""
    paths = [*EXERCISES.glob("*.toml"), *Path("exercises").glob("*.toml")]
    for name in sorted({path.stem for path in paths}):
        if name[0].isdigit() or any(key.startswith(f"{name}/") for key in saved.answers):
            yield name


def _proved(saved: Answers) -> dict[int, bool]:
    """For the lessons' propositions, and any other that was begun."""
    proved = dict.fromkeys(SET_IN_LESSONS, False)
    if any(key.startswith("proof/") for key in saved.answers):
        from hmmteach.views.proofs.checker import saved_propositions  # which loads the solver

        proved |= saved_propositions(saved)
    return dict(sorted(proved.items()))


def _row(title: str, names: Sequence[str], solved: Sequence[bool]) -> Markup:
    chip = '<span class="hmm-chip" data-solved="{}">{}</span> '
    chips = (
        sheets.tag(chip, int(done), f"✓ {name}" if done else name)
        for name, done in zip(names, solved, strict=True)
    )
    row = "<div><b>{}</b><br><small>{} of {}</small></div><div>{}</div>"
    return sheets.tag(row, title, sum(solved), len(solved), sheets.joined(chips))
