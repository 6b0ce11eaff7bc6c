"""Questions on paths: the probability and the score of one, and finding the best."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from markupsafe import Markup

from hmmteach import examples, scoring
from hmmteach.core import (
    HMM,
    TIE_TOLERANCE,
    advance,
    backtrack,
    held_path_probability,
    viterbi_steps,
)
from hmmteach.errors import InputError
from hmmteach.homework.checking import paths
from hmmteach.homework.checking.decimals import decimals, each, log, written
from hmmteach.homework.checking.mistakes import Mistake, mistakes_in
from hmmteach.homework.checking.tolerance import Accepted, Precision
from hmmteach.homework.checking.verdict import Entry, Rows, Verdict, choice_entry, is_blank
from hmmteach.homework.checking.working import Own, Working, path_name
from hmmteach.homework.questions.inference import (
    ForwardQuestion,
    LikelihoodQuestion,
    PosteriorQuestion,
    TrellisQuestion,
)
from hmmteach.homework.questions.numeric import NumericQuestion, log_of
from hmmteach.homework.questions.question import Case, Question
from hmmteach.homework.questions.routes import Routes
from hmmteach.homework.questions.sheet import Form
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import path_indices
from hmmteach.modelfile import from_table
from hmmteach.notation import formula
from hmmteach.notation.formulas import typeset
from hmmteach.notation.numerals import log_name, typed

Labels: TypeAlias = str | tuple[str | int, ...]

EXAMPLES = {name: model for name, model in vars(examples).items() if isinstance(model, HMM)}
_NEAR_TIES = "A rival is accepted too, if it is so close that rounding could put it first."
_NO_PATH = "A dash marks a cell that no path reaches. Any pointer is accepted there, or none."


class PathProbabilityQuestion(NumericQuestion, frozen=True, kw_only=True):
    path: Labels | None = None  # in place of the problem's
    of: Literal["both", "path", "observations"] = "both"  # the last is given the path
    base: Literal[2, "e", 10] | None = None

    def about(self, case: Case) -> Case:
        return super().about(case).unfolded(self.path)

    def indices(self, case: Case) -> Array:
        if self.path is not None and not case.folded:
            states = case.chain.given.states
            if self.of == "path":
                return state_indices(states, self.path)
            return path_indices(states, self.path, len(case.work.observed))
        if case.path is None:
            raise InputError("this needs a path, in the question or in its problem.")
        return case.path

    def form(self, case: Case) -> Form:
        path = ", ".join(case.states[j] for j in self.indices(case))
        which = "this path" if self.path is None else f"the path {path}"
        what, name = {
            "both": (f"joint probability of {which} and the observations", "P(x, o)"),
            "path": (f"probability of {which}, whatever is observed", "P(x)"),
            "observations": (f"probability of the observations, given {which}", r"P(o \mid x)"),
        }[self.of]
        name = log_of(name, self.base)
        return Form(f"What is the {what}?" + f" Give ${name}$." * bool(self.base), name)

    def factors(self, case: Case, work: Working) -> Array:
        x = self.indices(case)
        return work.path_moves(x) if self.of == "path" else work.path_emissions(x)

    def values(self, case: Case, work: Working) -> Array:
        if self.of == "both":
            probability = work.path_probability(self.indices(case))
        else:
            probability = self.factors(case, work).prod()
        return np.array([[log(probability, self.base)]])

    def own(self, case: Case, rows: Rows) -> Own:
        if self.of != "both" or case.folded:
            return {}
        return {(path_name(self.indices(case)), case.work.index): self.own_numbers(rows)}

    def columns_worked(self, case: Case) -> list[float]:
        return [len(self.indices(case))]

    def topics(self) -> list[str]:
        return [self.ask if self.of == "both" else f"{self.ask}:{self.of}"]

    def first_hint(self) -> str:
        return {
            "both": "Tell the story in order: start, emit, move, emit, and so on. Multiply the "
            "factors.",
            "path": "Start, move, move, and so on. Nothing is emitted, so $B$ plays no part.",
            "observations": "Once the states are given, each symbol depends on its own alone.",
        }[self.of]

    def formula(self, case: Case) -> str:
        is_standard = self.of == "both" and not case.folded
        return formula("path", end=case.has_end, base=self.base) if is_standard else ""

    def arithmetic(self, case: Case) -> str:
        def shown(factors: Array) -> list[str]:
            return [written(log(factor, self.base), bool(self.base)) for factor in factors]

        work, x = case.chain, self.indices(case)
        sign, moves = " + " if self.base else " · ", shown(work.path_moves(x))
        ending = [moves[-1]] * (case.has_end and self.of != "observations")
        steps = moves[:-1] if self.of == "path" else shown(work.path_emissions(x))
        if self.of == "both":
            steps = [f"({a}{sign}{b})" for a, b in zip(moves, steps, strict=False)]
        working = sign.join(steps + ending).replace("+ -", "- ")
        [[result]] = self.answer(case)
        return typeset(working if working == result else f"{working} = {result}")


class LogOddsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """Along the problem's path if it has one, and else over all paths."""

    # The probability of each symbol, uniform unless given; or another model, or an example's name.
    background: tuple[float | str, ...] | dict[str, Any] | str | None = None
    base: Literal[2, "e", 10] = 2
    uses = ("forward", "likelihood", "path-probability")
    conditional = takes_data = for_each = is_sum_of_logs = True
    idea = "Divide the probability under the model by that under the background, and take the log."

    def about(self, case: Case) -> Case:
        return super().about(case).unfolded()

    def null(self, case: Case) -> HMM:
        case = case.folded or case
        with naming("background"):
            if isinstance(self.background, dict):
                given = case.chain.given
                kept: dict[str, Any] = {"states": case.states, "symbols": given.symbols or None}
                if case.tables.get("emission") == "states":  # chains may differ in A alone
                    kept |= {"emission": "states"}
                    kept |= {} if "prior" in self.background else {"initial": given.initial}
                return from_table(kept | {"row_sums": given.row_sums} | self.background)
            if isinstance(self.background, str):
                return example(self.background)
            q = self.background or [f"1/{len(case.symbols)}"] * len(case.symbols)
            return HMM([1], [[1]], [q], symbols=case.chain.given.symbols)

    def form(self, case: Case) -> Form:
        null, rival = self.null(case), "a background where each symbol is equally likely"
        if isinstance(self.background, dict | str):
            rival = "another model, with " + "; ".join(_described(null))
        elif self.background:
            rival = f"a background where the symbols have probabilities {_row(null.emission[0])}"
        what = "this path" if self.path(case, case.work) is not None else "the observations"
        unit = {2: "in bits", "e": "in nats", 10: "to base 10"}[self.base]
        prompt = f"What is the log-odds score of {what}, {unit}, against {rival}?"
        return self.one_number(case, prompt, "S")

    def path(self, case: Case, work: Working) -> Array | None:
        return None if case.tables.get("emission") == "states" else case.paths[work.index]

    def odds(self, case: Case, way: Working) -> tuple[Any, Any]:
        """The probability under the model, and that under the background."""
        x, seen = self.path(case, way), (case.folded or case).work.sequences[way.index]
        rival = type(case.work).of(self.null(case), seen.labels).rounded_as(way).likelihood()
        return way.L if x is None else way.path_probability(x), rival

    def values(self, case: Case, work: Working) -> Array:
        def score(way: Working) -> Any:
            ours, rival = self.odds(case, way)
            return way.log(ours / rival, self.base)

        return self.each(case, work, score)

    def precision(self, case: Case) -> Precision:
        """Each symbol brings a move, an emission, and a factor of the background."""
        return replace(super().precision(case), terms=3)

    def formula(self, case: Case) -> str:
        odds = r"\frac{P(\text{under the model})}{P(\text{under the background})}"
        return "S = " + log_of(odds, self.base)

    def arithmetic(self, case: Case) -> str:
        lines = []
        for k, [score] in zip(self.sequences(case), self.answer(case), strict=True):
            ours, rival = map(written, self.odds(case, case.work.on(k)))
            lines.append(log_name(self.base) + typeset(f" ({ours} / {rival}) = {score}"))
        return Markup("\n").join(lines)

    def rests_on(self, case: Case) -> list[Question]:
        if self.path(case, case.work) is None:
            return [ForwardQuestion(), LikelihoodQuestion()]
        return [PathProbabilityQuestion()]


def example(name: str) -> HMM:
    if (key := name.strip().lower().replace("-", "_")) not in EXAMPLES:
        raise InputError(f"{name!r} is not one of {', '.join(EXAMPLES)}, binary_channel.")
    return EXAMPLES[key]


def _row(values: Array) -> str:
    return ", ".join(map(typed, values.tolist()))


def _described(model: HMM) -> Iterator[str]:
    names = {"initial": r"$\pi$", "transition": "$A$", "emission": "$B$", "end": "the end"}
    for name, table in model.parameters.items():
        if name != "emission" or not np.array_equal(table, np.eye(model.J)):
            rows = ", ".join(f"({_row(row)})" for row in np.atleast_2d(table))
            yield f"{'the rows of ' * (table.ndim == 2)}{names[name]}: {rows}"
    if model.family:
        yield repr(model.family)


class ViterbiQuestion(TrellisQuestion, frozen=True, kw_only=True):
    algorithm, cell, decodes = "viterbi", r"\delta_n(j)", True
    idea = "The terms are those of the forward algorithm, but each cell keeps only its largest."


class SilentCellsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The rest of a trellis: the rows of the silent states, other than the begin and the end."""

    of: Literal["forward", "viterbi"] = "forward"
    base: Literal[2, "e", 10] | None = None
    uses = ("forward", "viterbi")
    idea = "A silent state emits nothing, so its terms come from cells of its **own** column."

    @property
    def algorithm(self) -> str:
        return self.of

    @property
    def trellis(self) -> TrellisQuestion:
        return (ViterbiQuestion if self.of == "viterbi" else ForwardQuestion)(base=self.base)

    def about(self, case: Case) -> Case:
        return self.trellis.about(case).on(self.sequence)

    def form(self, case: Case) -> Form:
        if not case.routes or not case.routes.between.any():
            raise InputError("the model has no silent states between its begin and its end.")
        name, seen = log_of(self.trellis.cell, self.base), range(len(case.times) + 1)
        prompt = f"Find ${name}$ for the silent states, after each number of symbols."
        states = tuple(np.array(case.routes.states)[case.routes.between].tolist())
        return Form(prompt, name, states, tuple(f"after {n}" for n in seen))

    def values(self, case: Case, work: Working) -> Array:
        routes, is_best = cast(Routes, case.routes), self.of == "viterbi"
        moves = decimals(routes.moves(routes.is_silent, is_best)[:, :-1][:, routes.between])
        onwards = work.model.hold(moves[:-1][~routes.is_silent])
        terms = (advance(work.model.hold(column), onwards) for column in work.table(self.of))
        cells = np.array([moves[-1], *((x.max() if is_best else x.sum()).array for x in terms)])
        return each(lambda cell: log(cell, self.base), cells.T)

    def instruction(self, case: Case) -> str:
        zero = " Write -inf for the logarithm of 0." if self.base else ""
        return (super().instruction(case) + zero).strip()

    def mistakes(self, case: Case, usual: bool = False) -> list[Mistake]:
        """The trellis itself is where its usual mistakes must show."""
        return [] if usual else self.trellis.mistakes(case)

    def rests_on(self, case: Case) -> list[Question]:
        return [self.trellis]


class BestProbabilityQuestion(NumericQuestion, frozen=True, kw_only=True):
    base: Literal[2, "e", 10] | None = None
    uses = ("viterbi",)
    takes_data = for_each = decodes = True
    idea = "The last column of Viterbi's table holds the best path that ends in each state."

    def form(self, case: Case) -> Form:
        name = log_of("P^*", self.base)
        prompt = "What is the joint probability of the best path and the observations?"
        return self.one_number(case, prompt + f" Give ${name}$." * bool(self.base), name)

    def values(self, case: Case, work: Working) -> Array:
        return self.each(case, work, lambda way: log(way.best_probability(), self.base))

    def formula(self, case: Case) -> str:
        return formula("viterbi close", end=case.has_end, base=self.base)

    def rests_on(self, case: Case) -> list[Question]:
        return [ViterbiQuestion(base=self.base)]


class PointersQuestion(Question, frozen=True, kw_only=True):
    uses = ("viterbi",)
    takes_data = False
    decodes = rests_on_model = True
    idea = "Each cell remembers which cell of the column before gave it its largest term."

    def form(self, case: Case) -> Form:
        prompt = r"Fill in the pointers, $\psi_n(j)$. In a tie, either will do."
        return Form(prompt, r"\psi_n(j)", case.times[1:], case.states, True, "choice", case.states)

    def check(self, case: Case, rows: Rows) -> Verdict:
        return paths.check_pointers(case.work, rows, _decoding_precision(case))

    def own(self, case: Case, rows: Rows) -> Own:
        psi = [[choice_entry(typed, case.states).value for typed in row] for row in rows]
        return {(self.ask, case.work.index): np.array(psi, object)}

    def accepted(self, case: Case) -> Accepted:
        if self.unreached(case).any():
            return Accepted(f"{_NO_PATH} {_NEAR_TIES}")
        return Accepted(_NEAR_TIES)

    def unreached(self, case: Case) -> Array:
        """For each box, whether it may stay empty. A whole table may not."""
        is_zero = case.work.unaided.table("viterbi")[1:] == 0
        return np.asarray(is_zero & ~is_zero.all())

    def answer(self, case: Case) -> list[list[str]]:
        steps = list(viterbi_steps(case.work.given, case.work.observed))[1:]
        rows = [[case.states[min(tied, default=0)] for tied in step.survivors] for step in steps]
        for n, j in np.argwhere(self.unreached(case)):
            rows[n][j] = ""
        return rows

    def formula(self, case: Case) -> str:
        return formula("viterbi pointer")

    def rests_on(self, case: Case) -> list[Question]:
        return [ViterbiQuestion()]


def _decoding_precision(case: Case) -> Precision:
    return Precision(case.decoded_in, old_sheet=case.sheet_format == 1)


def _one_state_a_time(case: Case, prompt: str, name: str) -> Form:
    return Form(prompt, name, case.times, timed=True, takes="choice", choices=case.states)


def best_path(work: Working, is_data: bool = False) -> Array:
    if is_data:
        return scoring.viterbi(work.given, work.observed).indices
    return np.array(backtrack(viterbi_steps(work.given, work.observed)))


class BestPathQuestion(Question, frozen=True, kw_only=True):
    uses = ("viterbi", "pointers")
    conditional = decodes = rests_on_model = True
    idea = "Find the best state in the last column of Viterbi's table, and work backwards from it."

    def form(self, case: Case) -> Form:
        prompt = "Which path is the most probable?"
        if case.routes and case.routes.between.any():
            prompt += " Leave out its silent states."
        if case.is_data:
            return Form(f"{prompt} Paste all its states, in order.", takes="text")
        return _one_state_a_time(case, prompt, "j^*_n")

    def check(self, case: Case, rows: Rows) -> Verdict:
        if case.is_data:
            return _check_pasted_path(case.work, rows[0][0])
        return paths.check_best_path(case.work, [row[0] for row in rows], _decoding_precision(case))

    def accepted(self, case: Case) -> Accepted | None:
        return None if case.is_data else Accepted(_NEAR_TIES)

    def answer(self, case: Case) -> list[list[str]]:
        states = np.array(case.states)[best_path(case.work, case.is_data)].tolist()
        gap = " " * any(len(state) > 1 for state in case.states)
        return [[gap.join(states)]] if case.is_data else [[state] for state in states]

    def blind_spots(self, case: Case) -> Iterator[str]:
        for mistake in [] if case.is_data else mistakes_in([self.ask], case.work, usual=True):
            x = [tied[0] for tied in paths.mistaken_states(case.work, mistake)]
            if paths.is_nearly_best(case.work, x, _decoding_precision(case)):
                yield mistake.name

    def formula(self, case: Case) -> str:
        return formula("viterbi back")

    def rests_on(self, case: Case) -> list[Question]:
        return [ViterbiQuestion(), *[PointersQuestion()] * (len(case.times) > 1)]


def _check_pasted_path(work: Working, text: str) -> Verdict:
    """Right if it is as probable as the best one, so every tied path counts."""
    entry, right, model = Entry(text), False, work.given.as_floats()
    suspects: list[str] = []
    try:
        if not is_blank(text):
            plain = text.translate(str.maketrans("[]()'\",", "       "))  # as Python prints a list
            entry = Entry(text, path_indices(model.states, plain, len(work.observed)))
    except InputError as error:
        entry = Entry(text, None, f"Cannot be read: {error}")
    if entry.value is not None:
        best = scoring.viterbi(model, work.observed).log_probability
        ours = held_path_probability(model, model.b(work.observed), entry.value)
        right = bool(ours >= best - 1000 * TIE_TOLERANCE * (1 + abs(best)))
        for mistake in [] if right else mistakes_in(["data:best-path"], work):
            with suppress(ArithmeticError):
                scores = work.making(mistake.working).scores()  # type: ignore[attr-defined]
                suspects += [mistake.name] * np.array_equal(scores.argmax(axis=1), entry.value)
    cells = {(0, 0): entry.judged(right)}
    return Verdict(cells, float(right), suspects=(*suspects,), kind="path", may_fit_by_chance=True)


class BestStatesQuestion(Question, frozen=True, kw_only=True):
    uses = ("forward", "backward", "posterior")
    conditional = rests_on_model = True
    takes_data = False
    idea = "Treat each time on its own, given all the observations."

    def form(self, case: Case) -> Form:
        prompt = "Which state is the most probable at each time?"
        return _one_state_a_time(case, prompt, r"\hat x_n")

    def check(self, case: Case, rows: Rows) -> Verdict:
        return paths.check_best_states(case.work, [row[0] for row in rows])

    def accepted(self, case: Case) -> Accepted:
        return Accepted(_NEAR_TIES)

    def answer(self, case: Case) -> list[list[str]]:
        columns = case.work.both.joint.array
        return [[case.states[paths.largest(column)[0]]] for column in columns]

    def blind_spots(self, case: Case) -> Iterator[str]:
        if all(j in paths.best_states(case.work, n) for n, j in enumerate(best_path(case.work))):
            yield from (mistake.name for mistake in mistakes_in([self.ask], case.work, usual=True))

    def formula(self, case: Case) -> str:
        return formula("posterior close")

    def rests_on(self, case: Case) -> list[Question]:
        return [*PosteriorQuestion().rests_on(case), PosteriorQuestion()]
