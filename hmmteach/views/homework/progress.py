"""How far a student has come, and which mistakes they make most."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hmmteach.course import ANSWERS, EXERCISES, EXPORTING
from hmmteach.errors import InputError
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.problems.answers import AnswerFile, Answers
from hmmteach.homework.problems.practice import Practice
from hmmteach.inputs.files import PathLike
from hmmteach.views.blocks import (
    LINE_BREAK,
    Content,
    Note,
    Paragraph,
    Phrase,
    Section,
    Stack,
    bold,
    small,
    style_block,
)
from hmmteach.views.homework import sheets
from hmmteach.views.homework.feedback import headline
from hmmteach.views.keeping.form import AnswerForm, action_button
from hmmteach.views.widgets.panel import LiveView

COMMONEST = 5  # mistakes that the view explains
SET_IN_LESSONS = (3, 5)  # the propositions that a student is asked to prove


class progress(LiveView):
    """The problems that you have solved, your proofs, and the mistakes that you make most.

    Parameters
    ----------
    answers : str or path, default "answers.json"
        The file in which your answers are saved.

    Examples
    --------
    >>> from hmmteach import views
    >>> "You have solved 0 of" in views.progress().canvas.html
    True
    """

    def __init__(self, answers: PathLike = ANSWERS) -> None:
        self.file = AnswerFile(answers)
        super().__init__(self.draw)
        # As a form, it also brings in what was typed in a lesson that closed before it was saved.
        actions = {"refresh": self.redraw, "changed": self.redraw}
        refresh = action_button("refresh", "Refresh")
        self.form = AnswerForm(self, refresh, opening={}, record="", path=answers, actions=actions)
        self.children = [self.form, *self.children]

    def draw(self) -> Content:
        """Read the answers again, and lay out a row for each set, and then the mistakes."""
        if os.environ.get(EXPORTING):  # or every set that it read would count as the notebook's
            return self.blocks()
        saved = self.file.read()
        rows: list[Content] = []
        solved: list[bool] = []  # for each problem of every set
        titles: dict[str, str] = {}  # by the problem's id
        for name in _sets(saved):
            try:
                practice = Practice(name, self.file.path)
                solved_here = practice.solved()
            except InputError as error:
                rows.append(Note(str(error), "bad"))
                continue
            titles_here = {one.id: one.title or one.id for one in practice.problems.problem}
            rows.append(_row(practice.problems.title, list(titles_here.values()), solved_here))
            titles |= titles_here
            solved += solved_here

        propositions = _proved(saved)
        proved = list(propositions.values())
        rows.append(_row("Proofs", [f"Proposition {number}" for number in propositions], proved))
        summary = (
            f"You have solved {solved.count(True)} of {len(solved)} problems, "
            f"and proved {proved.count(True)} of {len(proved)} propositions."
        )
        return Stack(
            style_block(sheets.style()),
            Paragraph(bold(summary)),
            Section(*rows, css="hmm-progress"),
            *_commonest_mistakes(saved.mistakes, titles),
        )

    def blocks(self) -> Content:
        """Only a note, since a published page is not the place for its author's own answers."""
        return Note(
            "In the live notebook, this lists what you have solved, and your usual mistakes."
        )


def _commonest_mistakes(made: Mapping[str, Any], titles: dict[str, str]) -> Iterator[Content]:
    """A card for each, with the problems in which it was made.

    `made` lists the questions for each mistake, as SET/PROBLEM/FINGERPRINT/PART. `titles` gives
    each problem's title by its id.
    """
    counts = Counter({name: len(questions) for name, questions in made.items() if name in MISTAKES})
    if counts:
        yield Paragraph(bold("The mistakes that you make most"))
    for name, count in counts.most_common(COMMONEST):
        problem_ids = [question.split("/")[-3] for question in sorted(made[name])]
        where = "; ".join(dict.fromkeys(titles.get(one, one) for one in problem_ids))  # each once
        how_often = "Once" if count == 1 else f"{count} times"
        yield Section(
            bold(headline(MISTAKES[name]), "."),
            " ",
            Phrase(f"{how_often}, in: {where}", css="hmm-muted"),
            sheets.markdown(MISTAKES[name].advice),
            css="hmm-mistake",
        )


def _sets(saved: Answers) -> Iterator[str]:
    """The lessons' sets, whose names start with a number, and any other that has answers."""
    paths = [*EXERCISES.glob("*.toml"), *Path("exercises").glob("*.toml")]
    for name in sorted({path.stem for path in paths}):
        if name[0].isdigit() or any(key.startswith(f"{name}/") for key in saved.answers):
            yield name


def _proved(saved: Answers) -> dict[int, bool]:
    """Whether each is proved: the lessons' propositions, and any other that was begun."""
    proved = dict.fromkeys(SET_IN_LESSONS, False)
    if any(key.startswith("proof/") for key in saved.answers):
        from hmmteach.views.proofs.checker import saved_propositions  # which loads the solver

        proved |= saved_propositions(saved)
    return dict(sorted(proved.items()))


def _row(title: str, names: Sequence[str], solved: Sequence[bool]) -> Stack:
    """A set's title and score, and then a chip for each of its problems."""
    chips: list[Content] = []
    for name, is_solved in zip(names, solved, strict=True):
        label = f"✓ {name}" if is_solved else name
        attributes = {"data-solved": "1" if is_solved else "0"}
        chips += [Phrase(label, css="hmm-chip", attributes=attributes), " "]
    score = f"{solved.count(True)} of {len(solved)}"
    return Stack(Section(bold(title), LINE_BREAK, small(score)), Section(*chips))
