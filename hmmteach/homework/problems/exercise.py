"""One variant of one problem: what is shown, how it is marked, and how it is solved."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import msgspec
import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.tolerance import Accepted, read_tolerance
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.problems.marking import Marking
from hmmteach.homework.problems.problemset import TABLES, Problem, Table
from hmmteach.homework.questions.inference import StationaryQuestion, TrellisQuestion
from hmmteach.homework.questions.learning import CountQuestion, ModelQuestion
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import Case, Question
from hmmteach.homework.questions.routes import fractions
from hmmteach.homework.questions.sheet import Form, Sheet
from hmmteach.inputs.files import naming
from hmmteach.modelfile import from_table
from hmmteach.notation import Notation, get_notation, using
from hmmteach.notation.numerals import typed as written

Story: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]  # observations, and any path

_STARTS = "The chain starts in its stationary distribution."
_ONLY_FROM_B = {"emissions", "model:emission", "path-probability:observations"}


class Variant(msgspec.Struct, frozen=True, omit_defaults=True):
    """Everything that was left to chance. An assignment stores it, so marking draws nothing."""

    parameters: dict[str, str] = {}
    model: dict[str, Any] = {}  # with the keys of a model file
    observations: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    sequences: tuple[Story, ...] = ()  # in place of those two, where there are several


class Exercise:
    def __init__(self, problem: Problem, variant: Variant, model: HMM | None = None) -> None:
        """`model` saves reading the variant's again, where it has just been drawn."""
        self.problem, self.variant, self.parts = problem, variant, problem.parts
        self.notation: Notation = get_notation(problem.shown_in)
        self._model = model
        self._marking = Marking(self, {})

    @cached_property
    def case(self) -> Case:
        problem, variant, tables = self.problem, self.variant, self.variant.model
        written_in = get_notation(problem.notation or "koski")
        bases = (
            getattr(question, "base", None) for question in problem.question if question.decodes
        )
        case = Case(
            parameters={name: Fraction(value) for name, value in variant.parameters.items()},
            first=written_in.first,
            is_drawn=problem.length is not None,
            tolerance=None if problem.tolerance is None else read_tolerance(problem.tolerance),
            sheet_format=problem.sheet_format,
            decoded_in=next(filter(None, bases), None),
            has_reciprocal_scale=written_in.has_reciprocal_scale
            or self.notation.has_reciprocal_scale,
        )
        if not tables:
            return case
        model = self._model or _dealt_model(tables)
        stories = variant.sequences or [(variant.observations, variant.path)]
        return case.with_model(model, tables, stories, problem.data)

    @contextmanager
    def working_on(self, part: str) -> Iterator[tuple[Question, Case]]:
        """The part's question and what it is about, with the sheet's notation in force."""
        with using(self.notation), localcontext(FINE), naming(f"part ({part})"):
            yield self.parts[part], self.parts[part].about(self.case)

    # What is shown

    @property
    def data(self) -> str | None:
        """The text of the file that is handed out: letters on one line, or else one to a line."""
        if not self.problem.data:
            return None
        symbols = self.variant.model.get("symbols", self.variant.observations[:0])
        are_letters = symbols and all(len(symbol) == 1 for symbol in symbols)
        return ("" if are_letters else "\n").join(self.variant.observations) + "\n"

    @cached_property
    def sheet(self) -> Sheet:
        problem, variant, forms = self.problem, self.variant, {}
        for part in self.parts:
            with self.working_on(part) as (question, case):
                forms[part] = question.posed(case)
        model = {name: _as_shown(variant.model[name]) for name in self._shown_tables()}
        if model:
            labels = {"states", "symbols", "silent"} & variant.model.keys()
            model |= {name: variant.model[name] for name in sorted(labels)}
        stories = enumerate(variant.sequences, start=1)
        return Sheet(
            problem.id,
            problem.title or problem.id,
            self._text(),
            forms,
            problem.level,
            model,
            () if problem.data else variant.observations,
            variant.path,
            tuple((f"Sequence {k}", *story) for k, story in stories),
            self.data or "",
            self.notation.settings if problem.has_own_notation else None,
        )

    @cached_property
    def start_part(self) -> str | None:
        """The part that asks for the stationary distribution, if the chain starts in that."""
        given = self.problem.model
        if isinstance(given, dict) and given.get("initial") == "stationary":
            for part, question in self.parts.items():
                if isinstance(question, StationaryQuestion) and question.symbol is None:
                    return part
        return None

    def _text(self) -> str:
        text = self.case.fill(self.problem.text)
        if self.start_part and "initial" not in self._shown_tables() and _STARTS not in text:
            return f"{text}\n\n{_STARTS}".strip()
        return text

    def _shown_tables(self) -> list[str]:
        model = self.variant.model
        if self.problem.show is not None:
            shown = [*self.problem.show, *["prior"] * ("initial" in self.problem.show)]
        elif self.problem.leaves_out("transition"):
            shown = []
        else:
            asked = [q.table for q in self.parts.values() if isinstance(q, ModelQuestion)]
            if self.start_part:
                asked.append("initial")
            shown = [name for name in TABLES if name not in asked]
        return [name for name in shown if model.get(name, "states") != "states"]

    # Marking

    def mark(self, part: str, typed: Mapping[str, str]) -> Verdict:
        """Judge one part from all the problem's boxes, since it may carry on from another."""
        if self._marking.typed != typed:
            self._marking = Marking(self, typed)
        return self._marking.verdict(part)

    # Solving

    def accepted(self, part: str) -> Accepted | None:
        """The rule by which the part is marked, and the interval of each box that has one."""
        with self.working_on(part) as (question, case):
            return question.accepted(case)

    def answer(self, part: str) -> list[list[str]]:
        with self.working_on(part) as (question, case):
            return question.answer(case)

    def hints(self, part: str) -> list[str]:
        """Markdown, from the gentlest on."""
        with self.working_on(part) as (question, case):
            return question.staged_hints(case)

    def worked(self, part: str) -> list[tuple[Form, list[list[str]]]]:
        """Each table on the way to the answer, and then the answer."""
        with self.working_on(part) as (question, case):
            tables: list[tuple[Form, list[list[str]]]] = []
            steps = question.rests_on(case) if question.worked and not case.is_data else []
            for k in question.sequences(case) if steps and len(case.chain.observed) else [None]:
                number = k if k is None else k + 1
                about = case.on(number)
                each = (self._as_asked(step, number) for step in steps)
                tables += [(step.posed(about), step.answer(about)) for step in each]
            return [*tables, (question.posed(case), question.answer(case))]

    def _as_asked(self, step: Question, sequence: int | None) -> Question:
        """A step of a solution, in logarithms if another part asks for that table so."""
        asked = (q for q in self.parts.values() if isinstance(q, TrellisQuestion) and q.base)
        base = next(({"base": q.base} for q in asked if q.ask == step.ask), {})
        return msgspec.structs.replace(step, sequence=sequence, **base)

    def working(self, part: str) -> tuple[str, str]:
        """The general formula as TeX, and lines of its arithmetic. Either may be empty."""
        with self.working_on(part) as (question, case):
            if not question.worked:
                return "", ""
            lines = "" if case.is_data else question.arithmetic(case)
            if (
                lines
                and "transition" in case.chain.stated
                and isinstance(question, TrellisQuestion)
            ):
                how = "best of" if question.decodes else "sum over"
                lines = f"Each move here is the {how} its routes through silent states.\n" + lines
            return question.formula(case), lines

    def solution(self, part: str) -> str:
        """What the author wrote, as Markdown."""
        with self.working_on(part) as (question, case):
            return case.fill(question.solution)

    # Is it fit to hand out?

    def blind_spots(self, most: int | None = None) -> list[tuple[str, str]]:
        """Each part with each usual mistake that it fails to catch, or the first `most` of them."""
        found: list[tuple[str, str]] = []
        # Most draws fail on a path or on a few numbers, which are usually asked for last.
        for part in reversed(self.parts):
            with self.working_on(part) as (question, case):
                for mistake in question.blind_spots(case):
                    found.append((part, mistake))
                    if len(found) == most:
                        return found
        return found

    def check_posable(self) -> None:
        """Raise unless every part has an answer, and every text can be filled in."""
        for part in self.parts:
            with self.working_on(part) as (question, case):
                _check_table_is_given(self.problem, question)
                if not question.form(case).rows:
                    raise InputError("this needs at least two observations.")
                question.check_posable(case)
                for text in (question.text, *question.hints, question.solution):
                    case.fill(text)
        self.case.fill(self.problem.text)

    def check_solvable(self) -> None:
        """Work every answer, which takes longer, so that a fault shows before the class sees it."""
        problem = self.problem
        # A parameter is also given by a table that shows it, or by having only one value.
        shown = [name for name, values in problem.parameters.items() if len(values) == 1]
        shown += problem.parameters if isinstance(problem.model, str) else []
        if isinstance(problem.model, dict):
            tables = {name.lower(): table for name, table in problem.model.items()}
            shown += [str(tables.get(name)).translate(_NO_BRACES) for name in self._shown_tables()]
        texts = [problem.preface, problem.text, *(question.text for question in problem.question)]
        told = "\n".join([*texts, *(f"{{{{ {text} }}}}" for text in shown)])
        with naming(f"problem {problem.id!r}"):
            for part in self.parts:
                with self.working_on(part) as (question, case):
                    question.check_solvable(replace(case, told=told))


def _check_table_is_given(problem: Problem, question: Question) -> None:
    """A table that was left out holds arbitrary numbers, on which no key may rest."""
    table = _table_needed(question)
    if table and problem.leaves_out(table):
        raise InputError(
            f"this needs the model's {table}, which is not given. Give its numbers, or write "
            f'{table} = "random".'
        )


def _table_needed(question: Question) -> Table | None:
    """The table without which the question has no answer. A model with A has the others too."""
    if isinstance(question, CountQuestion):
        return "transition" if question.along == "best-path" else None
    if isinstance(question, NumericQuestion) and not _ONLY_FROM_B.isdisjoint(question.topics()):
        return "emission"
    is_from_model = question.follows_from(ModelQuestion(table="transition"), is_earlier=True)
    return "transition" if is_from_model or isinstance(question, ModelQuestion) else None


_NO_BRACES = str.maketrans("{}", "  ")


_alike: dict[str, HMM] = {}  # a model with each set of labels


def _dealt_model(tables: Mapping[str, Any]) -> HMM:
    """Its numbers were checked when it was dealt, and a class differs in nothing else."""
    if tables.get("silent") or "prior" in tables or not isinstance(tables["emission"], list):
        return from_table(tables)
    labels = repr({key: key in TABLES or value for key, value in tables.items()})
    if labels not in _alike:
        _alike[labels] = from_table(tables)
    numbers = {key: fractions(np.array(tables[key], object)) for key in tables if key in TABLES}
    return _alike[labels].with_valid_tables(numbers)


def _as_shown(table: object) -> object:
    if isinstance(table, dict):
        return {name: x if isinstance(x, str) else _as_shown(x) for name, x in table.items()}
    return list(map(_as_shown, table)) if isinstance(table, list) else _entry_shown(str(table))


@lru_cache(maxsize=4096)
def _entry_shown(fraction: str) -> str:
    return written(Fraction(fraction))
