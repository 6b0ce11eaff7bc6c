"""Making sure that a problem gives the student all that its answers depend on."""

from collections.abc import Sequence

from hmmteach.errors import InputError
from hmmteach.homework.problems.problemset import Problem, TableName
from hmmteach.homework.questions.counting import CountQuestion
from hmmteach.homework.questions.model_tables import ModelQuestion
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import Question

_TOPICS_THAT_NEED_ONLY_B = {"emissions", "model:emission", "path-probability:observations"}


def check_table_is_given(problem: Problem, question: Question) -> None:
    """Raise if the answer rests on a table that was left out, whose numbers are arbitrary."""
    table = _table_needed(question)
    if table and problem.leaves_out(table):
        raise InputError(
            f"this needs the model's {table}, which is not given. Give its numbers, or write "
            f'{table} = "random".'
        )


def _table_needed(question: Question) -> TableName | None:
    """The table without which the question has no answer. A model with A has the others too."""
    if isinstance(question, CountQuestion):
        return "transition" if question.along == "best-path" else None
    if isinstance(question, NumericQuestion) and _TOPICS_THAT_NEED_ONLY_B & set(question.topics()):
        return "emission"
    is_from_model = question.follows_from(ModelQuestion(table="transition"), is_earlier=True)
    if is_from_model or isinstance(question, ModelQuestion):
        return "transition"
    return None


def all_that_is_told(problem: Problem, shown_tables: Sequence[str]) -> str:
    """The problem's texts, as one text that is searched for the letters of a formula's key.

    A text gives a parameter's value by `{{p}}`. Wherever the student learns a value in another way,
    the same double braces are added here.
    """
    # The student knows a parameter that has only one value, or that is in a table on the sheet.
    known = [name for name, values in problem.parameters.items() if len(values) == 1]
    if isinstance(problem.model, str):  # a model that is given by name shows its parameters
        known += problem.parameters
    elif problem.model is not None:
        tables = {name.lower(): table for name, table in problem.model.items()}
        for name in shown_tables:  # a table's own braces would end the double ones too soon
            known.append(str(tables.get(name)).replace("{", " ").replace("}", " "))
    texts = [problem.preface, problem.text, *(question.text for question in problem.question)]
    texts += ["{{ " + text + " }}" for text in known]
    return "\n".join(texts)
