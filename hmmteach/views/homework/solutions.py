"""The right answer to a question: its key, and its worked solution."""

from markupsafe import Markup

from hmmteach.homework.checking.boxes import Place
from hmmteach.homework.checking.tolerance import Accepted
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.questions.claims import ClaimQuestion
from hmmteach.notation import using
from hmmteach.views.blocks import LINE_BREAK, Content, Formula, Paragraph, Section, Stack
from hmmteach.views.display import blocks_of
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.markup import tag


def key(exercise: Exercise, part: str) -> Content:
    """The answer, with the interval that each box accepts, and the rule."""
    accepted = exercise.accepted(part) or Accepted("")
    rows = exercise.answer(part)
    answer = grids.written(rows)
    is_one_box = len(rows) == len(rows[0]) == 1
    gap = " " if is_one_box else LINE_BREAK

    def answer_with_interval(place: Place) -> Content:
        ends = accepted.intervals[place].written() if place in accepted.intervals else ""
        return Stack(answer(place), gap, _interval(ends)) if ends else answer(place)

    boxes = grids.grid(exercise.sheet.forms[part], exercise.sheet, answer_with_interval)
    return Stack(boxes, rule(accepted.rule))


def _interval(ends: str) -> Markup:
    """Such as "(0.1 to 0.2)". Where a table is short of room, it breaks only after the "to"."""
    start, _, end = ends.rpartition(" ")
    halves = tag("<span data-unbroken>({}</span> <span data-unbroken>{})</span>", start, end)
    return tag('<small class="hmm-interval">{}</small>', halves)


def rule(sentence: str) -> Content:
    """The sentence that says which answers are accepted, if there is one."""
    return Paragraph(sentence, css="hmm-muted") if sentence else ""


def solution(exercise: Exercise, part: str) -> Content:
    """The tables on the way, the formula, its arithmetic, the key, and what the author wrote."""
    question = exercise.parts[part]
    formula, arithmetic = exercise.working(part)
    *steps, _answer = exercise.worked(part)
    by_the_author = exercise.solution(part)
    with using(exercise.notation):
        parts: list[Content] = [
            grids.grid(step.form, exercise.sheet, grids.written(step.rows)) for step in steps
        ]
        parts.append(formulas(formula))
        parts.append(Section(grids.lines(arithmetic), css="hmm-lines"))
        # The key to a written explanation would only repeat the author's solution.
        if not (question.ask == "written" and by_the_author):
            parts.append(key(exercise, part))
        parts.append(sheets.markdown(by_the_author))
        if isinstance(question, ClaimQuestion):
            parts.append(blocks_of(question.verdict()))
    return Stack(*parts)


def formulas(tex: str) -> Content:
    """Formulas that stand side by side where there is room, and else one under another."""
    if not tex:
        return ""
    each = (Formula(formula.strip(), display=True) for formula in tex.split(r", \qquad"))
    return Section(*each, css="hmm-formulas")
