"""The key: for the teacher, a page with each student's numbers and answers."""

from hmmteach.homework.classroom.assignment import Assignment, Paper
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.views.blocks import Content, Note
from hmmteach.views.classroom.pages import page
from hmmteach.views.homework import sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.homework.solutions import key


def key_index(assignment: Assignment) -> str:
    """The page that links to each student's key."""
    link = '<li><a href="key/{}.html">{}</a></li>'
    links = joined(tag(link, paper.stem, paper.student) for paper in assignment.papers)
    return page(f"{assignment.problems.title}: key", tag("<ul>{}</ul>", links))


def key_page(assignment: Assignment, paper: Paper) -> str:
    """One student's problems, with the right answer under each question."""
    exercises = assignment.exercises(paper)
    return page(
        f"{assignment.problems.title}: key",
        Note(f"For teachers only. These are the numbers and the answers of {paper.student}."),
        *(_problem(exercise, number) for number, exercise in enumerate(exercises, start=1)),
    )


def _problem(exercise: Exercise, number: int) -> Content:
    questions = (
        sheets.question(part, form, right_answer(exercise, part))
        for part, form in exercise.sheet.forms.items()
    )
    return sheets.problem(exercise.sheet, number, questions)


def right_answer(exercise: Exercise, part: str) -> Content:
    """What the key shows for one part. A question for a person has only its model solution."""
    if exercise.parts[part].ask == "written":
        return sheets.markdown(exercise.solution(part))
    return key(exercise, part)
