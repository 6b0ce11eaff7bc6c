"""The page that tells one student their marks, and what was wrong."""

from markupsafe import Markup

from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.classroom.assignment import Assignment, label
from hmmteach.homework.classroom.decisions import TOTAL
from hmmteach.homework.classroom.overrides import Override
from hmmteach.homework.classroom.results import MarkedProblem, StudentResult, needs_person
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.inputs.delimited import mark_text
from hmmteach.views.blocks import Content, FoldedPart, Note, Stack
from hmmteach.views.classroom.pages import page
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.feedback import feedback, findings
from hmmteach.views.homework.solutions import rule, solution

_BEFORE_THE_TEACHER = Markup(
    '<p class="hmm-muted">The automatic check found this, before a teacher looked:</p>'
)
_OTHER_NUMBERS = (
    "Your file answers a worksheet with other numbers than the one that was assigned to you. "
    "A teacher accepted it, so it is marked with the numbers that you used."
)


def feedback_page(
    assignment: Assignment,
    result: StudentResult,
    marked: list[MarkedProblem],
    solutions: bool = False,
) -> str:
    """A student's feedback. `marked` is empty if a person gave the marks and no file was marked."""
    problems = marked or [MarkedProblem(e, {}) for e in assignment.exercises(result.answered)]
    total = f"{mark_text(result.total or 0)} out of {mark_text(assignment.out_of)}"
    content: list[Content] = [Markup("<p>{}: <b>{}</b></p>").format(result.paper.student, total)]
    if result.answered.variants != result.paper.variants:
        content.append(Note(_OTHER_NUMBERS))
    content.append(_teachers_note(result.override, TOTAL))
    for index, problem in enumerate(problems):
        sheet = problem.exercise.sheet
        questions = (_question(result, index, problem, part, solutions) for part in sheet.forms)
        content.append(sheets.problem(sheet, index + 1, questions))
    return page(f"{assignment.problems.title}: feedback", *content)


def _question(
    result: StudentResult, index: int, problem: MarkedProblem, part: str, solutions: bool
) -> Content:
    """One part of the problem with this index: its mark, the answer, and what is said about it."""
    exercise = problem.exercise
    name = label(index, part)
    content = []
    if problem.verdicts:  # there are none if no file was marked
        given_full_marks = result.override.marks.get(name, 0) >= exercise.parts[part].marks
        content.append(_judged_answer(exercise, part, problem.verdicts[part], given_full_marks))
    content.append(_teachers_note(result.override, name))
    if solutions:
        content.append(FoldedPart("Solution", solution(exercise, part)))
    form = exercise.sheet.forms[part]
    return sheets.question(part, form, Stack(*content), result.marks.get(name))


def _judged_answer(
    exercise: Exercise, part: str, verdict: Verdict, given_full_marks: bool
) -> Content:
    """What the student typed, with the program's findings unless a teacher overruled them."""
    if given_full_marks and not verdict.correct:
        verdict = verdict.unjudged("")  # a teacher found it right, so no box is wrong
    form = exercise.sheet.forms[part]
    content: list[Content] = [grids.grid(form, exercise.sheet, grids.judged(verdict.cells, form))]
    if not needs_person(verdict):
        content.append(feedback(verdict))
        if not verdict.wrong:  # if a box is wrong, the feedback has the rule already
            content.append(rule(verdict.rule))
    elif not given_full_marks:
        found = findings(verdict)
        if found:
            content += [_BEFORE_THE_TEACHER, found]
    return Stack(*content)


def _teachers_note(override: Override, name: str) -> Content:
    """Say that a teacher set this mark, if one did, and give any comment of theirs."""
    sentences = []
    if name in override.marks:
        sentences.append("A teacher set this mark.")
    if override.comments.get(name):
        sentences.append(override.comments[name])
    return Note(" ".join(sentences)) if sentences else ""
