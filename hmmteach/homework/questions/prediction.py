"""Questions on where the chain will be: some steps ahead, or in the long run."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows
from hmmteach.homework.checking.own_numbers import Own, prediction_name
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.filtering import FilteredQuestion, columns_remembered
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation


class PredictedQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The distribution of a later state or symbol.

    It is predicted from the observations up to time n; or, where there are none, from the start.
    """

    ahead: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    of: Literal["state", "symbol"] = "state"
    n: int | None = None
    uses = ("forward", "filtered", "predicted")
    takes_data = True
    is_distribution = True
    is_normalised = True

    def about(self, case: Case) -> Case:
        is_from_prior = self.n == -1 and case.model_work.prior is not None
        return case.unobserved if is_from_prior else super().about(case)

    def now(self, case: Case) -> int:
        """The time from which it predicts. A prior is about time −1."""
        if not case.has_observations:
            return 0 if case.model_work.prior is None else -1
        if self.n is None:
            return len(case.work.observed) - 1
        case.check_time(self.n)
        return self.n

    def form(self, case: Case) -> QuestionForm:
        now = self.now(case)
        then = now + self.ahead
        if self.of == "state":
            variable = f"X_{{{then}}}"
            columns = case.states
            name = rf"\hat\pi_j({then}|{now})"
        else:
            variable = f"Y_{{{then}}}"
            columns = case.symbols
            seen = "Y_0" if now == 0 else rf"Y_0, \ldots, Y_{{{now}}}"
            name = rf"P({variable} = k \mid {seen})"
        if not case.has_observations:
            prompt = f"Find the distribution of ${variable}$."
            return QuestionForm(prompt, f"P({variable})", columns=columns)
        prompt = f"Predict ${variable}$ from the observations: find ${name}$."
        return QuestionForm(prompt, name, columns=columns)

    def values(self, case: Case, work: Working) -> Array:
        distribution = work.predicted(self.now(case), self.ahead)
        if self.of == "symbol":
            distribution = work.emitted(distribution)
        return distribution[np.newaxis]

    def columns_worked(self, case: Case) -> list[float]:
        return [columns_remembered(case, self.now(case) + 1) + self.ahead]

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        """Of the other predictions, it carries on only from those that are steps on its way."""
        if not isinstance(other, PredictedQuestion):
            return super().follows_from(other, is_earlier)
        if other.of == "symbol":
            return False
        if self.of == "symbol":
            return other.ahead <= self.ahead
        return other.ahead < self.ahead

    def own(self, case: Case, rows: TypedRows) -> Own:
        now = self.now(case)
        name = prediction_name(now + self.ahead, now)
        return {(name, case.model_work.index): self.own_numbers(rows)}

    def topics(self) -> list[str]:
        topics = [self.ask, f"{self.ask}:{self.of}"]
        if self.ahead > 1:
            topics.append(f"{self.ask}:far")
        return topics

    def check_posable(self, case: Case) -> None:
        if case.has_observations:
            case.work.check_possible()

    def first_hint(self) -> str:
        hint = "Find where the chain is now, given what you know. Then let it move, unobserved."
        if self.of == "symbol":
            hint += " Then let each state emit, in proportion to its probability."
        return hint

    def formula(self, case: Case) -> str:
        if self.of == "state" and case.has_observations:
            return formula("predict")
        tex = r"P(X_{n+1} = j) = \sum_i P(X_n = i) \cdot a_{ij}"
        if self.of == "symbol":
            tex += r", \qquad P(Y_n = k) = \sum_j P(X_n = j) \cdot b_j(k)"
        return get_notation().tex(tex)

    def rests_on(self, case: Case) -> list[Question]:
        steps: list[Question] = []
        if case.has_observations:
            steps.append(FilteredQuestion())
        if self.of == "symbol":
            steps.append(PredictedQuestion(of="state", ahead=self.ahead, n=self.n))
        return steps


class StationaryQuestion(NumericQuestion, frozen=True, kw_only=True):
    """Where the chain settles; or, with a `symbol` that is seen for ever, where the filter does."""

    symbol: str | int | None = None
    is_distribution = True
    is_normalised = True
    idea = (
        "Look for the distribution that one more step leaves as it is. Its probabilities also sum "
        "to 1, which gives the last equation."
    )

    def form(self, case: Case) -> QuestionForm:
        if case.has_end:
            raise InputError("a chain that ends has no stationary distribution.")
        if self.symbol is None:
            prompt = "Find the stationary distribution of the chain."
        else:
            prompt = f"Every observation is {self.symbol}. What does the filter tend to?"
        return QuestionForm(prompt, "s_j", columns=case.states)

    def values(self, case: Case, work: Working) -> Array:
        k = None if self.symbol is None else state_indices(case.symbols, [self.symbol])[0]
        return work.fixed_point(k)[np.newaxis]

    def columns_worked(self, case: Case) -> list[float]:
        return [1]

    def own(self, case: Case, rows: TypedRows) -> Own:
        """The answer serves as π. Later parts ask for it only if the chain starts in it."""
        return {("model", "initial"): self.own_numbers(rows)}

    def topics(self) -> list[str]:
        if self.symbol is None:
            return [self.ask]
        return [self.ask, f"{self.ask}:symbol"]

    def formula(self, case: Case) -> str:
        relation = "=" if self.symbol is None else r"\propto b_j(k)"
        return get_notation().tex(rf"s_j {relation} \sum_i s_i \cdot a_{{ij}}")
