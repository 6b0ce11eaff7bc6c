"""A question that is answered in words."""

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import Cell, TypedRows, is_blank
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm


class WrittenQuestion(Question, frozen=True, kw_only=True):
    """An explanation, which a person marks. Its `solution` is the model answer."""

    def form(self, case: Case) -> QuestionForm:
        if not self.text:
            raise InputError("a written answer needs a text, which asks for it.")
        return QuestionForm(takes="text")

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        text = rows[0][0]
        if is_blank(text):
            return Verdict({(0, 0): Cell("", "", "blank")}, 0)
        return Verdict({(0, 0): Cell(str(text), "", "unjudged")}, 0, needs_person=True)

    def answer(self, case: Case) -> list[list[str]]:
        return [["(A person marks this.)"]]
