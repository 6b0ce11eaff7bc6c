"""Questions that score a given path or sequence: its probability, and its log-odds."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows, without_path_marks
from hmmteach.homework.checking.decimals import log, written
from hmmteach.homework.checking.own_numbers import Own, path_name
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.example_models import example_named
from hmmteach.homework.questions.likelihood import LikelihoodQuestion
from hmmteach.homework.questions.numeric import NumericQuestion, log_of
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.trellises import ForwardQuestion
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import path_indices
from hmmteach.modelfile import from_table
from hmmteach.notation import formula
from hmmteach.notation.cells import typeset
from hmmteach.notation.numerals import log_name, typed

_IDEAS = {
    "both": "Tell the story in order: start, emit, move, emit, and so on. Multiply the factors.",
    "path": "Start, move, move, and so on. Nothing is emitted, so $B$ plays no part.",
    "observations": "Once the states are given, each symbol depends on its own alone.",
}
_UNITS = {2: "in bits", "e": "in nats", 10: "to base 10"}
_TABLE_NAMES = {"initial": r"$\pi$", "transition": "$A$", "emission": "$B$", "end": "the end"}


class PathProbabilityQuestion(NumericQuestion, frozen=True, kw_only=True):
    """P(x, o), P(x) or P(o | x), for one path x."""

    path: str | tuple[str | int, ...] | None = None  # in place of the problem's
    of: Literal["both", "path", "observations"] = "both"  # the last is given the path
    base: Literal[2, "e", 10] | None = None

    def about(self, case: Case) -> Case:
        return super().about(case).along_routes(self.plain_path(case))

    def plain_path(self, case: Case) -> Any:
        """The key `path`, without any arrows or brackets."""
        return without_path_marks(self.path, case.model.chain.states)

    def indices(self, case: Case) -> Array:
        """The path, as the index of each state."""
        if self.path is not None and not case.is_along_routes:
            states = case.model.states
            if self.of == "path":  # it need not be as long as the observations
                return state_indices(states, self.plain_path(case))
            return path_indices(states, self.plain_path(case), len(case.work.observed))
        if case.path is None:
            raise InputError("this needs a path, in the question or in its problem.")
        return case.path

    def form(self, case: Case) -> QuestionForm:
        states = ", ".join(case.states[j] for j in self.indices(case))
        which = "this path" if self.path is None else f"the path {states}"
        what, name = {
            "both": (f"joint probability of {which} and the observations", "P(x, o)"),
            "path": (f"probability of {which}, whatever is observed", "P(x)"),
            "observations": (f"probability of the observations, given {which}", r"P(o \mid x)"),
        }[self.of]
        name = log_of(name, self.base)
        prompt = f"What is the {what}?"
        if self.base:
            prompt += f" Give ${name}$."
        return QuestionForm(prompt, name)

    def values(self, case: Case, work: Working) -> Array:
        x = self.indices(case)
        if self.of == "both":
            probability = work.path_probability(x)
        elif self.of == "path":
            probability = work.path_moves(x).prod()
        else:
            probability = work.path_emissions(x).prod()
        return np.array([[log(probability, self.base)]])

    def own(self, case: Case, rows: TypedRows) -> Own:
        if self.of != "both" or case.is_along_routes:
            return {}
        return {(path_name(self.indices(case)), case.work.index): self.own_numbers(rows)}

    def columns_worked(self, case: Case) -> list[float]:
        return [len(self.indices(case))]

    def topics(self) -> list[str]:
        return [self.ask if self.of == "both" else f"{self.ask}:{self.of}"]

    def first_hint(self) -> str:
        return _IDEAS[self.of]

    def formula(self, case: Case) -> str:
        is_standard = self.of == "both" and not case.is_along_routes
        return formula("path", end=case.has_end, base=self.base) if is_standard else ""

    def arithmetic(self, case: Case) -> str:
        """The product of the factors, or the sum of their logarithms, with its result."""
        operator = " + " if self.base else " · "
        working = operator.join(self._terms(case, operator)).replace("+ -", "- ")
        [[result]] = self.answer(case)
        return typeset(working if working == result else f"{working} = {result}")

    def _terms(self, case: Case, operator: str) -> list[str]:
        """What each time contributes, as it is written; and then any factor for the end."""

        def shown(factors: Array) -> list[str]:
            return [written(log(factor, self.base), is_log=bool(self.base)) for factor in factors]

        x = self.indices(case)
        if self.of == "observations":
            return shown(case.model_work.path_emissions(x))
        *terms, stop = shown(case.model_work.path_moves(x))
        if self.of == "both":
            emissions = shown(case.model_work.path_emissions(x))
            terms = [f"({move}{operator}{b})" for move, b in zip(terms, emissions, strict=True)]
        if case.has_end:
            terms.append(stop)
        return terms


class LogOddsQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The log-odds against a background: of the problem's path if it has one, else of all paths."""

    # The probability of each symbol, uniform unless given; or another model, or an example's name.
    background: tuple[float | str, ...] | dict[str, Any] | str | None = None
    base: Literal[2, "e", 10] = 2
    uses = ("forward", "likelihood", "path-probability")
    conditional = True
    takes_data = True
    covers_every_sequence = True
    is_sum_of_logs = True
    idea = "Divide the probability under the model by that under the background, and take the log."

    def about(self, case: Case) -> Case:
        return super().about(case).along_routes()

    def background_model(self, case: Case) -> HMM:
        """The background as a model, in whichever way the author gave it."""
        case = case.original or case
        with naming("background"):
            if isinstance(self.background, dict):
                return _model_with_defaults(self.background, case)
            if isinstance(self.background, str):
                return example_named(self.background)
            K = len(self.background or case.symbols)
            probabilities = self.background or [f"1/{K}"] * K
            # A model of one state emits each symbol independently.
            return HMM([1], [[1]], [probabilities], symbols=case.model.symbols)

    def form(self, case: Case) -> QuestionForm:
        model = self.background_model(case)
        if isinstance(self.background, dict | str):
            rival = f"another model, with {_in_words(model)}"
        elif self.background:
            rival = (
                f"a background where the symbols have probabilities {_listed(model.emission[0])}"
            )
        else:
            rival = "a background where each symbol is equally likely"
        what = "the observations" if self.scored_path(case, case.work) is None else "this path"
        prompt = f"What is the log-odds score of {what}, {_UNITS[self.base]}, against {rival}?"
        return self.box_for_each_sequence(case, prompt, "S")

    def scored_path(self, case: Case, work: Working) -> Array | None:
        """The path that is scored, or None if the score is over all paths."""
        return None if case.is_plain_chain else case.paths[work.index]

    def probabilities(self, case: Case, work: Working) -> tuple[Any, Any]:
        """The probability under the model, and that under the background."""
        x = self.scored_path(case, work)
        # Along routes, a sequence has a gap at each silent state. The background gets no gaps.
        observed = (case.original or case).work.sequences[work.index]
        # The background is worked as the model is: by hand or by program, and rounded alike.
        background = type(case.work).of(self.background_model(case), observed.labels)
        under_background = background.rounded_by(work.rounding).likelihood()
        under_model = work.L if x is None else work.path_probability(x)
        return under_model, under_background

    def values(self, case: Case, work: Working) -> Array:
        def score(way: Working) -> Any:
            under_model, under_background = self.probabilities(case, way)
            return way.log(under_model / under_background, self.base)

        return self.value_for_each_sequence(case, work, score)

    def precision(self, case: Case) -> Precision:
        # Each symbol brings three terms: a move, an emission, and a factor of the background.
        return replace(super().precision(case), terms=3)

    def formula(self, case: Case) -> str:
        odds = r"\frac{P(\text{under the model})}{P(\text{under the background})}"
        return "S = " + log_of(odds, self.base)

    def arithmetic(self, case: Case) -> str:
        lines = []
        for k, [score] in zip(self.sequences(case), self.answer(case), strict=True):
            top, bottom = map(written, self.probabilities(case, case.work.on(k)))
            lines.append(log_name(self.base) + typeset(f" ({top} / {bottom}) = {score}"))
        return Markup("\n").join(lines)

    def rests_on(self, case: Case) -> list[Question]:
        if self.scored_path(case, case.work) is None:
            return [ForwardQuestion(), LikelihoodQuestion()]
        return [PathProbabilityQuestion()]


def _model_with_defaults(tables: dict[str, Any], case: Case) -> HMM:
    """The model with these tables. It takes any labels that it lacks from the problem's model."""
    model = case.model
    defaults: dict[str, Any] = {
        "states": case.states,
        "symbols": model.symbols or None,
        "row_sums": model.row_sums,
    }
    if case.is_plain_chain:  # two chains may differ in A alone
        defaults["emission"] = "states"
        if "prior" not in tables:
            defaults["initial"] = model.initial
    return from_table(defaults | tables)


def _listed(values: Array) -> str:
    return ", ".join(map(typed, values.tolist()))


def _in_words(model: HMM) -> str:
    """A model's numbers within a sentence, such as "π: (0.5, 0.5); the rows of A: (…), (…)"."""
    phrases = []
    tables = model.folded.parameters
    for name, table in tables.items():
        is_of_a_plain_chain = name == "emission" and np.array_equal(table, np.eye(len(table)))
        if is_of_a_plain_chain:
            continue
        if table.ndim == 1:
            phrases.append(f"{_TABLE_NAMES[name]}: ({_listed(table)})")
        else:
            rows = ", ".join(f"({_listed(row)})" for row in table)
            phrases.append(f"the rows of {_TABLE_NAMES[name]}: {rows}")
    if "emission" not in tables:
        phrases.append(repr(model.emission))  # such as Poisson(rates=[1.0, 4.0])
    return "; ".join(phrases)
