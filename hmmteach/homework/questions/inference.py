"""Questions on the trellises, and on what they give: the probability of the symbols and states."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal, TypeAlias

import msgspec
import numpy as np
from markupsafe import Markup

from hmmteach.core import Algorithm
from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import each, written
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.numbers import check_numbers
from hmmteach.homework.checking.trellis import check_trellis, trellis_grid
from hmmteach.homework.checking.verdict import Rows, Verdict, number_entries, values_in
from hmmteach.homework.checking.working import Own, Working
from hmmteach.homework.questions.numeric import NumericQuestion, log_of
from hmmteach.homework.questions.question import Case, Question
from hmmteach.homework.questions.sheet import Form
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation
from hmmteach.notation.formulas import typeset, typeset_cell

Method: TypeAlias = Literal["forward", "scaled"]

MEMORY = 0.3  # of a filter, in columns, when it is divided by the smallest entry of A
SHORTEST_MEMORY = 6  # columns


class TrellisQuestion(NumericQuestion, frozen=True, kw_only=True):
    base: Literal[2, "e", 10] | None = None
    algorithm: ClassVar[Algorithm]
    cell: ClassVar[str]

    def form(self, case: Case) -> Form:
        name, title = log_of(self.cell, self.base), self.algorithm.replace("v", "V")
        return Form(f"Fill in the {title} table, ${name}$.", name, case.times, case.states, True)

    def instruction(self, case: Case) -> str:
        sentences = [super().instruction(case)]
        if self.base and not case.work.table(self.algorithm).all():
            sentences.append("Write -inf for the logarithm of 0.")
        return " ".join(filter(None, sentences))

    def numbers(self, case: Case) -> Grid:
        return trellis_grid(case.work, self.algorithm, self.precision(case))

    def check(self, case: Case, rows: Rows) -> Verdict:
        return check_trellis(self.numbers(case), self.algorithm, number_entries(rows))

    def formula(self, case: Case) -> str:
        stages = (f"{self.algorithm} {stage}" for stage in ("start", "step"))
        return r", \qquad ".join(formula(s, end=case.has_end, base=self.base) for s in stages)

    def arithmetic(self, case: Case) -> str:
        work, table = case.work, self.answer(case)
        times = work.times(self.algorithm)[self.algorithm == "backward" :]
        times = times[:4]  # by then the pattern is plain
        lines: list[str] = [
            typeset_cell(work.given, work.observed, self.algorithm, table, n, j, base=self.base)
            for n in times
            for j in range(work.given.J)
        ]
        if len(times) < len(work.observed) - (self.algorithm == "backward"):
            lines.append("The other columns are worked in the same way.")
        if not work.table(self.algorithm)[times[:-1]].all():
            lines.insert(0, "A term that comes from a cell of probability 0 is left out.")
        return Markup("\n").join(lines)


class ForwardQuestion(TrellisQuestion, frozen=True, kw_only=True):
    algorithm, cell = "forward", r"\alpha_n(j)"
    idea = (
        "Work from left to right. A cell gathers one term from each cell of the column before: "
        "be there, move here, then emit this column's symbol."
    )


class BackwardQuestion(TrellisQuestion, frozen=True, kw_only=True):
    algorithm, cell = "backward", r"\beta_n(i)"
    idea = (
        "Work from right to left. A cell gathers one term from each cell of the column after: "
        "move there, emit that column's symbol, then go on from there."
    )


class EmissionsQuestion(NumericQuestion, frozen=True, kw_only=True):
    idea = "Put each observation into each state's distribution. The chain plays no part yet."

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return other.ask != self.ask and super().follows_from(other, is_earlier)

    def columns_worked(self, case: Case) -> list[float]:
        return [1 if case.work.given.family else 0] * len(case.times)

    def form(self, case: Case) -> Form:
        prompt = "Find $b_j(o_n)$ for each state and each observation."
        return Form(prompt, "b_j(o_n)", case.times, case.states, True)

    def values(self, case: Case, work: Working) -> Array:
        return np.array([work.b(n) for n in work.times("forward")], object)


class LikelihoodQuestion(NumericQuestion, frozen=True, kw_only=True):
    method: Literal["forward", "backward", "scaled"] = "forward"  # of the hints and the solution
    uses = ("forward", "backward", "scale-factors")
    for_each = takes_data = True

    def form(self, case: Case) -> Form:
        family = case.work.given.family
        noun = "probability density" if family and not family.discrete else "probability"
        return self.one_number(case, f"What is the {noun} $L$ of the observations?", "L")

    def values(self, case: Case, work: Working) -> Array:
        return self.each(case, work, lambda way: way.likelihood())

    def first_hint(self) -> str:
        return {
            "forward": "The chain is in exactly one state at the last time, so add up the ways "
            "to finish.",
            "backward": r"The chain starts in exactly one state. It emits there, and $\beta$ "
            "accounts for the rest.",
            "scaled": "Before a column is scaled, its sum is the probability of one symbol, given "
            "those before it.",
        }[self.method]

    def formula(self, case: Case) -> str:
        scaled = get_notation().tex(r"L = c_0 \cdots c_N")
        if self.method == "scaled" and not case.has_end:
            return scaled
        sweep = self.method.replace("scaled", "forward")
        return formula(f"{sweep} close", end=case.has_end, scaled=self.method == "scaled")

    def rests_on(self, case: Case) -> list[Question]:
        if self.method == "scaled":
            return [FilteredQuestion(), ScaleFactorsQuestion()]
        return [BackwardQuestion() if self.method == "backward" else ForwardQuestion()]


class LogLikelihoodQuestion(LikelihoodQuestion, frozen=True, kw_only=True):
    base: Literal[2, "e", 10] = "e"
    uses = ("forward", "backward", "scale-factors", "likelihood")  # type: ignore[assignment]
    conditional = is_sum_of_logs = True

    def form(self, case: Case) -> Form:
        name = log_of("L", self.base)
        prompt = f"What is ${name}$, the log-likelihood of the observations?"
        return self.one_number(case, prompt, name)

    def values(self, case: Case, work: Working) -> Array:
        return self.each(case, work, lambda way: way.log(way.L, self.base))

    def first_hint(self) -> str:
        return super().first_hint() + " The logarithm of a product is a sum of logarithms."

    def formula(self, case: Case) -> str:
        if case.is_data or (self.method == "scaled" and not case.has_end):
            sum_of_logs = rf"{log_of('L', self.base)} = \sum_n {log_of('c_n', self.base)}"
            return "" if case.has_end else get_notation().tex(sum_of_logs)
        return super().formula(case)

    def rests_on(self, case: Case) -> list[Question]:
        return [*super().rests_on(case), *[LikelihoodQuestion()] * (self.method != "scaled")]


class OverStates(NumericQuestion, frozen=True, kw_only=True):
    """A distribution over the states at each time, or just the `n` and the `state` named."""

    n: int | None = None
    state: str | int | None = None
    conditional = takes_data = is_distribution = True

    def own(self, case: Case, rows: Rows) -> Own:
        table = np.full((len(case.times), len(case.states)), None, object)
        table[self.part(case)] = self.own_numbers(rows)
        return {(self.ask, case.work.index): table}

    def part(self, case: Case) -> tuple[slice, slice]:
        """The times and the states that are asked for."""
        if self.n is not None:
            case.check_time(self.n)
        elif case.is_data:
            raise InputError("this needs an n, since the sequence is too long for a table.")
        j = None if self.state is None else state_indices(case.work.given.states, [self.state])[0]
        times, states = (slice(None) if k is None else slice(k, k + 1) for k in (self.n, j))
        return times, states

    def grid(self, case: Case, prompt: str, name: str) -> Form:
        times, states = self.part(case)
        if case.is_data:
            first = get_notation().first
            when = f" Take $n = {self.n}$, where the first observation has time {first}."
            return Form(prompt + when, name, ("",), case.states[states])
        return Form(prompt, name, case.times[times], case.states[states], True)


_SCALED = (
    r"u_j = \left[ \sum_i \hat\pi_i(n-1|n-1) \cdot a_{ij} \right] \cdot b_j(o_n), \qquad "
    r"c_n = \sum_j u_j, \qquad \hat\pi_j(n|n) = u_j \,/\, c_n"
)


def _remembered(case: Case, columns: int) -> float:
    """How many columns' errors reach a filter. The rarer a move is, the longer it remembers."""
    rarest = float(case.chain.given.transition.min())
    if rarest == 0:
        return columns
    return min(columns, max(SHORTEST_MEMORY, MEMORY / rarest))


def _scaled_arithmetic(case: Case) -> str:
    lines = []
    for n, column in enumerate(case.work.scaled):
        name = get_notation().html(f"c_{{{n}}}")
        terms = " + ".join(map(written, column))
        lines.append(name + typeset(f" = {terms} = {written(column.sum())}"))
    return Markup("\n").join(lines)


class FilteredQuestion(OverStates, frozen=True, kw_only=True):
    method: Method = "forward"
    uses = ("forward", "filtered")
    is_normalised = True

    def form(self, case: Case) -> Form:
        prompt = r"Find the filtered probabilities $P(X_n = j \mid Y_0, \ldots, Y_n)$."
        return self.grid(case, prompt, r"\hat\pi_j(n|n)")

    def values(self, case: Case, work: Working) -> Array:
        return work.filtered()[self.part(case)]

    def columns_worked(self, case: Case) -> list[float]:
        times = range(len(case.work.observed))[self.part(case)[0]]
        return [_remembered(case, n + 1) for n in times]

    def first_hint(self) -> str:
        if self.method == "scaled":
            return "Move the last belief on by $A$, weigh it by the new symbol, and normalise."
        return r"Each column of $\alpha$ is proportional to the answer."

    def formula(self, case: Case) -> str:
        return get_notation().tex(_SCALED) if self.method == "scaled" else formula("filter")

    def arithmetic(self, case: Case) -> str:
        return _scaled_arithmetic(case) if self.method == "scaled" else ""

    def rests_on(self, case: Case) -> list[Question]:
        return [ScaleFactorsQuestion() if self.method == "scaled" else ForwardQuestion()]


class ScaleFactorsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The sum of each column; or in Rabiner's notation, 1 over that sum."""

    method: Method = "scaled"
    uses = ("forward", "filtered")
    conditional = True
    idea = "Advance the normalised column by one step. What does the new column sum to?"

    def asks_reciprocals(self, case: Case) -> bool:
        return get_notation().has_reciprocal_scale and case.sheet_format > 1

    def form(self, case: Case) -> Form:
        # The braces keep the letter itself from being translated into its reciprocal.
        name = "{c}_n" if get_notation().has_reciprocal_scale else "c_n"
        value = r"P(Y_n = o_n \mid Y_0, \ldots, Y_{n-1})"
        if self.asks_reciprocals(case):
            value = rf"\frac{{1}}{{{value}}}"
        return Form(f"Find each scale factor, ${name} = {value}$.", name, case.times, timed=True)

    def values(self, case: Case, work: Working) -> Array:
        sums = work.scale_factors()[:, np.newaxis]
        return np.asarray(1 / sums) if self.asks_reciprocals(case) else sums

    def columns_worked(self, case: Case) -> list[float]:
        return [_remembered(case, n + 1) for n in range(len(case.times))]

    def is_other_way_up(self, case: Case, rows: Rows) -> bool:
        """Where Rabiner's notation meets the course's, the student may follow either."""
        if not case.has_reciprocal_scale:
            return False
        truth = self.values(case, case.work.unaided)
        typed = values_in(number_entries(rows))
        return 2 * sum(
            (x - 1) * (truth[p] - 1) < 0 for p, x in typed.items() if x.is_finite()
        ) > len(typed)

    def check(self, case: Case, rows: Rows) -> Verdict:
        as_asked = super().check(case, rows)
        if as_asked.correct or not case.has_reciprocal_scale:
            return as_asked
        grid = self.numbers(case)
        inverted = replace(grid, values=lambda work: 1 / grid.values(work))
        verdict = check_numbers(inverted, number_entries(rows), self.mistakes(case))
        other_way = replace(verdict, rows=range(len(rows)))
        if other_way.credit == as_asked.credit:  # then only the explanation is at stake
            return other_way if self.is_other_way_up(case, rows) else as_asked
        return max(as_asked, other_way, key=lambda verdict: verdict.credit)

    def own(self, case: Case, rows: Rows) -> Own:
        factors = self.own_numbers(rows)
        if self.asks_reciprocals(case) != self.is_other_way_up(case, rows):
            factors = each(lambda c: 1 / c if c else None, factors)
        return {(self.ask, case.work.index): factors}

    def formula(self, case: Case) -> str:
        return get_notation().tex(_SCALED) if self.method == "scaled" else formula("scale")

    def arithmetic(self, case: Case) -> str:
        return _scaled_arithmetic(case) if self.method == "scaled" else ""

    def rests_on(self, case: Case) -> list[Question]:
        return [FilteredQuestion() if self.method == "scaled" else ForwardQuestion()]


class PredictedQuestion(NumericQuestion, frozen=True, kw_only=True):
    """From the observations up to time n; or, where there are none, from the start."""

    ahead: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    of: Literal["state", "symbol"] = "state"
    n: int | None = None
    uses = ("forward", "filtered", "predicted")
    takes_data = is_distribution = is_normalised = True

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        if isinstance(other, PredictedQuestion):  # only from a step on the way
            is_nearer = other.ahead < self.ahead or (other.ahead, self.of) == (self.ahead, "symbol")
            return other.of == "state" and is_nearer
        return super().follows_from(other, is_earlier)

    def own(self, case: Case, rows: Rows) -> Own:
        now = self.now(case)
        return {(f"predicted {now + self.ahead}|{now}", case.chain.index): self.own_numbers(rows)}

    def columns_worked(self, case: Case) -> list[float]:
        return [_remembered(case, max(self.now(case) + 1, 0)) + self.ahead]

    def about(self, case: Case) -> Case:
        is_from_prior = self.n == -1 and case.chain.prior is not None
        return case.unobserved if is_from_prior else super().about(case)

    def now(self, case: Case) -> int:
        if not len(case.chain.observed):
            return 0 if case.chain.prior is None else -1
        case.check_time(n := len(case.work.observed) - 1 if self.n is None else self.n)
        return n

    def form(self, case: Case) -> Form:
        now, letter = self.now(case), "X" if self.of == "state" else "Y"
        what = f"{letter}_{{{now + self.ahead}}}"
        columns = case.states if self.of == "state" else case.symbols
        if not len(case.chain.observed):
            return Form(f"Find the distribution of ${what}$.", f"P({what})", ("",), columns)
        name = rf"\hat\pi_j({now + self.ahead}|{now})"
        if self.of == "symbol":
            seen = rf"Y_0, \ldots, Y_{{{now}}}" if now else "Y_0"
            name = rf"P({what} = k \mid {seen})"
        return Form(f"Predict ${what}$ from the observations: find ${name}$.", name, ("",), columns)

    def values(self, case: Case, work: Working) -> Array:
        belief = work.predicted(self.now(case), self.ahead)
        return (belief if self.of == "state" else work.emitted(belief))[np.newaxis]

    def topics(self) -> list[str]:
        topics = [self.ask, f"{self.ask}:{self.of}"]
        return [*topics, f"{self.ask}:far"] if self.ahead > 1 else topics

    def check_posable(self, case: Case) -> None:
        if len(case.chain.observed):
            case.work.check_possible()

    def first_hint(self) -> str:
        then = " Then let each state emit, in proportion to its probability."
        idea = "Find where the chain is now, given what you know. Then let it move, unobserved."
        return idea + then * (self.of == "symbol")

    def formula(self, case: Case) -> str:
        if self.of == "state" and len(case.chain.observed):
            return formula("predict")
        move = r"P(X_{n+1} = j) = \sum_i P(X_n = i) \cdot a_{ij}"
        emit = r", \qquad P(Y_n = k) = \sum_j P(X_n = j) \cdot b_j(k)"
        return get_notation().tex(move + emit * (self.of == "symbol"))

    def rests_on(self, case: Case) -> list[Question]:
        steps: list[Question] = [FilteredQuestion()] if len(case.chain.observed) else []
        return steps + [PredictedQuestion(ahead=self.ahead, n=self.n)] * (self.of == "symbol")


class StationaryQuestion(NumericQuestion, frozen=True, kw_only=True):
    """Where the chain settles; or, with a `symbol` that is seen for ever, where the filter does."""

    symbol: str | int | None = None
    is_distribution = is_normalised = True
    idea = (
        "Look for the distribution that one more step leaves as it is. Its probabilities also sum "
        "to 1, which gives the last equation."
    )

    def form(self, case: Case) -> Form:
        if case.has_end:
            raise InputError("a chain that ends has no stationary distribution.")
        prompt = "Find the stationary distribution of the chain."
        if self.symbol is not None:
            prompt = f"Every observation is {self.symbol}. What does the filter tend to?"
        return Form(prompt, "s_j", ("",), case.states)

    def values(self, case: Case, work: Working) -> Array:
        k = None if self.symbol is None else state_indices(case.symbols, [self.symbol])[0]
        return work.fixed_point(k)[np.newaxis]

    def columns_worked(self, case: Case) -> list[float]:
        return [1]

    def own(self, case: Case, rows: Rows) -> Own:
        """Later parts carry on from it only where the chain starts there."""
        return {("model", "initial"): self.own_numbers(rows)}

    def topics(self) -> list[str]:
        return [self.ask, *[f"{self.ask}:symbol"] * (self.symbol is not None)]

    def formula(self, case: Case) -> str:
        sign = "=" if self.symbol is None else r"\propto b_j(k)"
        return get_notation().tex(rf"s_j {sign} \sum_i s_i \cdot a_{{ij}}")


class PosteriorQuestion(OverStates, frozen=True, kw_only=True):
    method: Literal["tables", "pairs"] = "tables"
    uses = ("forward", "backward", "likelihood", "filtered")
    is_smoothed = True

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return is_earlier if other.ask == "pairs" else super().follows_from(other, is_earlier)

    def form(self, case: Case) -> Form:
        prompt = r"Find the posterior $\gamma_n(j) = P(X_n = j \mid Y_0, \ldots, Y_N)$."
        return self.grid(case, prompt, r"\gamma_n(j)")

    def values(self, case: Case, work: Working) -> Array:
        return work.posterior()[self.part(case)]

    def first_hint(self) -> str:
        if self.method == "pairs":
            return "The chain came to this state from exactly one state, so add over those."
        return r"$\alpha$ accounts for the symbols up to time $n$, and $\beta$ for those after it."

    def formula(self, case: Case) -> str:
        by_pairs = get_notation().tex(r"\gamma_{n+1}(j) = \sum_i \xi_n(i,j)")
        return by_pairs if self.method == "pairs" else formula("posterior gamma")

    def rests_on(self, case: Case) -> list[Question]:
        if self.method == "pairs":
            return [PairsQuestion(n=None if self.n is None else max(self.n - 1, 0))]
        return [ForwardQuestion(), BackwardQuestion(), LikelihoodQuestion()]


class PairsQuestion(NumericQuestion, frozen=True, kw_only=True):
    n: int | None = None
    uses = ("forward", "backward", "likelihood", "filtered")
    conditional = is_distribution = is_smoothed = True
    idea = "Reach $i$ at time $n$, cross the edge to $j$, and finish from there."

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return is_earlier if other.ask == "posterior" else super().follows_from(other, is_earlier)

    def form(self, case: Case) -> Form:
        if self.n is None:
            moves = tuple(f"{i} → {j}" for i in case.states for j in case.states)
            prompt = r"Find $\xi_n(i,j)$, the posterior probability of each move."
            return Form(prompt, r"\xi_n(i,j)", case.times[:-1], moves, True)
        case.check_time(self.n, moves=1)
        name = rf"\xi_{{{self.n}}}(i,j)"
        prompt = f"Find ${name}$, with a row for each $i$ and a column for each $j$."
        return Form(prompt, name, case.states, case.states)

    def values(self, case: Case, work: Working) -> Array:
        xi = work.pairs()
        return xi.reshape(-1, work.given.J**2) if self.n is None else np.asarray(xi[self.n])

    def own(self, case: Case, rows: Rows) -> Own:
        if self.n is None:
            return super().own(case, rows)
        table = np.full((len(case.times) - 1, len(case.states) ** 2), None, object)
        table[self.n] = self.own_numbers(rows).ravel()
        return {(self.ask, case.work.index): table}

    def formula(self, case: Case) -> str:
        return formula("posterior xi")

    def rests_on(self, case: Case) -> list[Question]:
        return PosteriorQuestion().rests_on(case)
