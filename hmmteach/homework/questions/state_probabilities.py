"""What the questions on the filter and on γ share: a probability for each time and state."""

import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows
from hmmteach.homework.checking.own_numbers import Own
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.alphabet import state_indices
from hmmteach.notation import get_notation


class StateProbabilities(NumericQuestion, frozen=True, kw_only=True):
    """A distribution over the states at each time. `n` and `state` each narrow it to one."""

    n: int | None = None
    state: str | int | None = None
    conditional = True
    takes_data = True
    is_distribution = True

    def asked_cells(self, case: Case) -> tuple[slice, slice]:
        """The times and the states that are asked for, as an index into a table [n, j]."""
        times = slice(None)
        if self.n is not None:
            case.check_time(self.n)
            times = slice(self.n, self.n + 1)
        elif case.is_data:
            raise InputError("this needs an n, since the sequence is too long for a table.")
        states = slice(None)
        if self.state is not None:
            [j] = state_indices(case.model.states, [self.state])
            states = slice(j, j + 1)
        return times, states

    def form_of_asked_cells(self, case: Case, prompt: str, name: str) -> QuestionForm:
        """A box for each cell that is asked for."""
        times, states = self.asked_cells(case)
        if case.is_data:
            first = get_notation().first
            prompt += f" Take $n = {self.n}$, where the first observation has time {first}."
            return QuestionForm(prompt, name, columns=case.states[states])
        return QuestionForm(prompt, name, case.times[times], case.states[states], timed=True)

    def own(self, case: Case, rows: TypedRows) -> Own:
        table = np.full((len(case.times), len(case.states)), None, object)
        table[self.asked_cells(case)] = self.own_numbers(rows)
        return {(self.ask, case.work.index): table}
