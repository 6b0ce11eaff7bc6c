"""Questions on γ and ξ: the probabilities of states and of moves, given all the observations."""

from typing import Literal

import numpy as np

from hmmteach.homework.checking.boxes import TypedRows
from hmmteach.homework.checking.own_numbers import Own
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.likelihood import LikelihoodQuestion
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.state_probabilities import StateProbabilities
from hmmteach.homework.questions.trellises import BackwardQuestion, ForwardQuestion
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation


def forward_backward_steps() -> list[Question]:
    """α, β and L: the first steps of every worked solution that needs γ or ξ."""
    return [ForwardQuestion(), BackwardQuestion(), LikelihoodQuestion()]


class PosteriorQuestion(StateProbabilities, frozen=True, kw_only=True):
    """γ, the probability of each state given all the observations."""

    method: Literal["tables", "pairs"] = "tables"
    uses = ("forward", "backward", "likelihood", "filtered")
    is_smoothed = True

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        if other.ask == "pairs":  # either can be worked from the other, so the order decides
            return is_earlier
        return super().follows_from(other, is_earlier)

    def form(self, case: Case) -> QuestionForm:
        prompt = r"Find the posterior $\gamma_n(j) = P(X_n = j \mid Y_0, \ldots, Y_N)$."
        return self.form_of_asked_cells(case, prompt, r"\gamma_n(j)")

    def values(self, case: Case, work: Working) -> Array:
        return work.posterior()[self.asked_cells(case)]

    def first_hint(self) -> str:
        if self.method == "pairs":
            return "The chain came to this state from exactly one state, so add over those."
        return r"$\alpha$ accounts for the symbols up to time $n$, and $\beta$ for those after it."

    def formula(self, case: Case) -> str:
        if self.method == "pairs":
            return get_notation().tex(r"\gamma_{n+1}(j) = \sum_i \xi_n(i,j)")
        return formula("posterior gamma")

    def rests_on(self, case: Case) -> list[Question]:
        if self.method == "tables":
            return forward_backward_steps()
        if self.n is None:
            return [PairsQuestion()]
        # γ_n comes from the move into time n. At time 0 there is only the move out of it.
        return [PairsQuestion(n=max(self.n - 1, 0))]


class PairsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """ξ, the probability of each move given all the observations: at every time, or at time `n`."""

    n: int | None = None
    uses = ("forward", "backward", "likelihood", "filtered")
    conditional = True
    is_distribution = True
    is_smoothed = True
    idea = "Reach $i$ at time $n$, cross the edge to $j$, and finish from there."

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        if other.ask == "posterior":  # either can be worked from the other, so the order decides
            return is_earlier
        return super().follows_from(other, is_earlier)

    def form(self, case: Case) -> QuestionForm:
        if self.n is None:
            moves = tuple(f"{i} → {j}" for i in case.states for j in case.states)
            prompt = r"Find $\xi_n(i,j)$, the posterior probability of each move."
            return QuestionForm(prompt, r"\xi_n(i,j)", case.times[:-1], moves, timed=True)
        case.check_time(self.n, moves=1)
        name = rf"\xi_{{{self.n}}}(i,j)"
        prompt = f"Find ${name}$, with a row for each $i$ and a column for each $j$."
        return QuestionForm(prompt, name, case.states, case.states)

    def values(self, case: Case, work: Working) -> Array:
        xi = work.pairs()
        if self.n is None:  # a row for each time, and a column for each move
            return xi.reshape(-1, len(case.states) ** 2)
        return np.asarray(xi[self.n])

    def own(self, case: Case, rows: TypedRows) -> Own:
        if self.n is None:
            return super().own(case, rows)
        table = np.full((len(case.times) - 1, len(case.states) ** 2), None, object)
        table[self.n] = self.own_numbers(rows).ravel()
        return {(self.ask, case.work.index): table}

    def formula(self, case: Case) -> str:
        return formula("posterior xi")

    def rests_on(self, case: Case) -> list[Question]:
        return forward_backward_steps()
