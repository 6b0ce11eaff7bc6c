"""What the questions share that ask for a table of a model, and the simplest of them."""

from typing import Literal

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows
from hmmteach.homework.checking.own_numbers import Own
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case, fractions
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.numbers import Array

LETTERS = {"initial": r"\pi", "transition": "A", "emission": "B", "end": r"\mathrm{end}"}


class TableQuestion(NumericQuestion, frozen=True, kw_only=True):
    """A question whose answer is one table of a model: π, A, B or the end probabilities."""

    table: Literal["initial", "transition", "emission", "end"]

    def asks_for_parameters(self, case: Case) -> bool:
        """Whether the answer is a distribution's parameters, such as rates, not probabilities."""
        return self.table == "emission" and not case.gives_table("emission")

    def model_of_the_table(self, case: Case) -> HMM:
        """The model whose states give the table its rows and columns."""
        return case.model

    def form_of_the_table(self, case: Case, prompt: str, name: str) -> QuestionForm:
        """A box for each entry. The table's `name` takes the place of NAME in the prompt."""
        if self.table == "end" and not case.has_end:
            raise InputError("the model has no end probabilities.")
        what = f"${name}$"
        if self.asks_for_parameters(case):
            what = "the parameters of each state's distribution"
            name = ""
        prompt = prompt.replace("NAME", what)
        if self.table == "emission":
            emitter = case.model.emitter
            names = emitter.column_headings if emitter.features else emitter.column_names
            columns = tuple(map(str, names))
            return QuestionForm(prompt, name, case.states, columns)
        states = tuple(map(str, self.model_of_the_table(case).chain.states))
        if self.table == "transition":
            return QuestionForm(prompt, name, states, states)
        return QuestionForm(prompt, name, columns=states)

    def topics(self) -> list[str]:
        return [self.ask, f"{self.ask}:{self.table}"]


class ModelQuestion(TableQuestion, frozen=True, kw_only=True):
    """Write a table down. It is left off the sheet, so the problem's text must describe it."""

    takes_data = True
    rests_on_model = False
    idea = "Take one state at a time. Its row says what happens next, or what it emits."

    def form(self, case: Case) -> QuestionForm:
        if self.table not in case.tables:
            raise InputError(f"the model has no {self.table}.")
        prompt = "Write down NAME."
        if self.table == "transition":
            prompt += " A row is the state that is left."
        return self.form_of_the_table(case, prompt, LETTERS[self.table])

    def values(self, case: Case, work: Working) -> Array:
        if self.table == "emission":
            return work.model.emitter.matrix
        if case.model.silent:
            # The key follows the author, who may have let an end state lead to itself.
            return np.asarray(fractions(np.atleast_2d(case.tables[self.table])))
        return np.atleast_2d(work.model.parameters[self.table])

    def columns_worked(self, case: Case) -> list[float]:
        return [0] * len(self.form(case).rows)

    def own(self, case: Case, rows: TypedRows) -> Own:
        if self.asks_for_parameters(case):
            return {}
        return {("model", self.table): self.own_numbers(rows)}
