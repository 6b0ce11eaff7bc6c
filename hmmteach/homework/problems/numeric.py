"""Questions answered from the trellis: its tables, and the probabilities that they give."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, ClassVar

import msgspec
import numpy as np

from hmmteach.core.errors import InputError
from hmmteach.core.numbers import Array
from hmmteach.core.observations import state_indices
from hmmteach.core.trellis import Algorithm
from hmmteach.homework.checking import quantities
from hmmteach.homework.checking.trellises import check_trellis
from hmmteach.homework.checking.verdict import Rows, Verdict
from hmmteach.homework.checking.working import TRELLIS_MISTAKES, Working
from hmmteach.homework.problems.question import Case, Question
from hmmteach.homework.problems.sheet import Form

Time = Annotated[int, msgspec.Meta(ge=0)]


class Numeric(Question, frozen=True, kw_only=True):
    """A grid of numbers that the core computes."""

    def values(self, case: Case, work: Working) -> Array:
        raise NotImplementedError

    def mistakes(self, case: Case) -> tuple[str, ...]:
        return ()

    def check(self, case: Case, rows: Rows) -> Verdict:
        form = self.form(case)
        labels = ([int(n) for n in form.rows] if form.timed else form.rows), form.columns
        return quantities.check_quantity(
            case.work, lambda work: self.values(case, work), self.mistakes(case), rows, labels
        )

    def answer(self, case: Case, mistake: str | None = None) -> list[list[str]]:
        return [list(map(repr, row)) for row in self.values(case, case.work.making(mistake))]

    def blind_spots(self, case: Case) -> Iterator[str]:
        truth = self.values(case, case.work)
        for mistake in self.mistakes(case):
            with suppress(ArithmeticError):
                mistaken = self.values(case, case.work.making(mistake))
                if all(x.admits(y) for x, y in zip(truth.flat, mistaken.flat, strict=True)):
                    yield mistake


def about_the_end(case: Case, mistakes: tuple[str, ...]) -> tuple[str, ...]:
    """These, and forgetting the end if there is one to forget."""
    others = tuple(mistake for mistake in mistakes if mistake != "missing-end")
    return others if case.work.model.end is None else (*others, "missing-end")


class Trellis(Numeric, frozen=True, kw_only=True):
    algorithm: ClassVar[Algorithm]
    letter: ClassVar[str]

    def form(self, case: Case) -> Form:
        name = rf"\{self.letter}_n(j)"
        title = "Viterbi" if self.algorithm == "viterbi" else self.algorithm
        return Form(f"Fill in the {title} table, ${name}$.", name, case.times, case.states, True)

    def values(self, case: Case, work: Working) -> Array:
        return work.table(self.algorithm)

    def mistakes(self, case: Case) -> tuple[str, ...]:
        mistakes = TRELLIS_MISTAKES[self.algorithm]
        return about_the_end(case, mistakes) if self.algorithm == "backward" else mistakes

    def check(self, case: Case, rows: Rows) -> Verdict:
        return check_trellis(case.work, self.algorithm, rows)


class Forward(Trellis, frozen=True, kw_only=True):
    algorithm, letter = "forward", "alpha"
    idea = (
        "Work from left to right. A cell gathers one term from each cell of the column before: "
        "be there, move here, then emit this column's symbol."
    )
    rule = (
        r"\alpha_0(j) = \pi_j\, b_j(o_0), \qquad "
        r"\alpha_n(j) = b_j(o_n) \sum_i \alpha_{n-1}(i)\, a_{ij}"
    )


class Backward(Trellis, frozen=True, kw_only=True):
    algorithm, letter = "backward", "beta"
    idea = (
        "Work from right to left. A cell gathers one term from each cell of the column after: "
        "move there, emit that column's symbol, then go on from there."
    )

    def formula(self, case: Case) -> str:
        last = "1" if case.work.model.end is None else r"\text{end}_i"
        step = r"\beta_n(i) = \sum_j a_{ij}\, b_j(o_{n+1})\, \beta_{n+1}(j)"
        return rf"\beta_N(i) = {last}, \qquad {step}"


class Viterbi(Trellis, frozen=True, kw_only=True):
    algorithm, letter = "viterbi", "delta"
    idea = "The terms are those of the forward algorithm, but each cell keeps only its largest."
    rule = (
        r"\delta_0(j) = \pi_j\, b_j(o_0), \qquad "
        r"\delta_n(j) = b_j(o_n) \max_i \delta_{n-1}(i)\, a_{ij}"
    )


class Likelihood(Numeric, frozen=True, kw_only=True):
    uses = ("forward", "backward")
    idea = "The chain is in exactly one state at the last time, so add up the ways to finish."

    def form(self, case: Case) -> Form:
        return Form("What is the probability $L$ of the observations?", "L")

    def values(self, case: Case, work: Working) -> Array:
        return quantities.likelihood(work)

    def mistakes(self, case: Case) -> tuple[str, ...]:
        usual = (m for m in TRELLIS_MISTAKES["forward"] if m != "normalised-columns")
        return about_the_end(case, tuple(usual))

    def formula(self, case: Case) -> str:
        return r"L = \sum_j \alpha_N(j)" + r"\, \text{end}_j" * (case.work.model.end is not None)

    def rests_on(self, case: Case) -> list[Question]:
        return [Forward()]


class BestProbability(Numeric, frozen=True, kw_only=True):
    uses = ("viterbi",)
    idea = "The last column of Viterbi's table holds the best path that ends in each state."

    def form(self, case: Case) -> Form:
        return Form("What is the joint probability of the best path and the observations?", "P^*")

    def values(self, case: Case, work: Working) -> Array:
        return quantities.best_probability(work)

    def mistakes(self, case: Case) -> tuple[str, ...]:
        return about_the_end(case, ("sum-for-max", "missing-initial", "missing-emission"))

    def formula(self, case: Case) -> str:
        return r"P^* = \max_j \delta_N(j)" + r"\, \text{end}_j" * (case.work.model.end is not None)

    def rests_on(self, case: Case) -> list[Question]:
        return [Viterbi()]


class OverStates(Numeric, frozen=True, kw_only=True):
    """A distribution over the states at each time, or just the `n` and the `state` named."""

    n: Time | None = None
    state: str | int | None = None
    conditional = True

    def part(self, case: Case) -> tuple[slice, slice]:
        if self.n is not None and self.n >= len(case.times):
            raise InputError(f"n is {self.n}, but the last time is {case.times[-1]}.")
        j = None if self.state is None else state_indices(case.work.model.states, [self.state])[0]
        return tuple(slice(None) if k is None else slice(k, k + 1) for k in (self.n, j))  # type: ignore[return-value]

    def grid(self, case: Case, prompt: str, name: str) -> Form:
        times, states = self.part(case)
        return Form(prompt, name, case.times[times], case.states[states], True)


class Filtered(OverStates, frozen=True, kw_only=True):
    uses = ("forward",)
    idea = r"Each column of $\alpha$ is proportional to the answer."
    rule = r"P(X_n = j \mid Y_0, \ldots, Y_n) = \frac{\alpha_n(j)}{\sum_i \alpha_n(i)}"

    def form(self, case: Case) -> Form:
        prompt = r"Find the filtered probabilities $P(X_n = j \mid Y_0, \ldots, Y_n)$."
        return self.grid(case, prompt, r"\hat\pi_j(n|n)")

    def values(self, case: Case, work: Working) -> Array:
        return quantities.filtered(work)[self.part(case)]

    def mistakes(self, case: Case) -> tuple[str, ...]:
        return ("unnormalised-filter", "transposed-transition", "missing-initial")

    def rests_on(self, case: Case) -> list[Question]:
        return [Forward()]


class Posterior(OverStates, frozen=True, kw_only=True):
    uses = ("forward", "backward")
    idea = r"$\alpha$ accounts for the symbols up to time $n$, and $\beta$ for those after it."
    rule = r"\gamma_n(j) = \frac{\alpha_n(j)\, \beta_n(j)}{L}"

    def form(self, case: Case) -> Form:
        prompt = r"Find the posterior $\gamma_n(j) = P(X_n = j \mid Y_0, \ldots, Y_N)$."
        return self.grid(case, prompt, r"\gamma_n(j)")

    def values(self, case: Case, work: Working) -> Array:
        return quantities.posterior(work)[self.part(case)]

    def mistakes(self, case: Case) -> tuple[str, ...]:
        return quantities.POSTERIOR_MISTAKES

    def rests_on(self, case: Case) -> list[Question]:
        return [Forward(), Backward(), Likelihood()]


class Pairs(Numeric, frozen=True, kw_only=True):
    n: Time | None = None
    uses = ("forward", "backward")
    conditional = True
    idea = "Reach $i$ at time $n$, cross the edge to $j$, and finish from there."
    rule = r"\xi_n(i,j) = \frac{\alpha_n(i)\, a_{ij}\, b_j(o_{n+1})\, \beta_{n+1}(j)}{L}"

    def form(self, case: Case) -> Form:
        if self.n is None:
            moves = tuple(f"{i} → {j}" for i in case.states for j in case.states)
            prompt = r"Find $\xi_n(i,j)$, the posterior probability of each move."
            return Form(prompt, r"\xi_n(i,j)", case.times[:-1], moves, True)
        if self.n >= len(case.times) - 1:
            raise InputError(f"n is {self.n}, but a move must start before time {case.times[-1]}.")
        name = rf"\xi_{{{self.n}}}(i,j)"
        prompt = f"Find ${name}$, with a row for each $i$ and a column for each $j$."
        return Form(prompt, name, case.states, case.states)

    def values(self, case: Case, work: Working) -> Array:
        xi = quantities.pairs(work)
        return xi.reshape(-1, work.model.J**2) if self.n is None else np.asarray(xi[self.n])

    def mistakes(self, case: Case) -> tuple[str, ...]:
        return quantities.PAIR_MISTAKES

    def rests_on(self, case: Case) -> list[Question]:
        return [Forward(), Backward(), Likelihood()]
