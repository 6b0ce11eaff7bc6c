"""One variant of one problem: what is shown, how it is marked, and how it is solved."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.tolerance import Accepted, read_tolerance
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.problems.author_checks import all_that_is_told, check_table_is_given
from hmmteach.homework.problems.draw_model import NAME_KEYS, is_word
from hmmteach.homework.problems.marking import Marking
from hmmteach.homework.problems.problemset import TABLES, Problem
from hmmteach.homework.problems.variant import Variant, stored_model
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.model_tables import ModelQuestion
from hmmteach.homework.questions.prediction import StationaryQuestion
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm, Sheet
from hmmteach.homework.questions.trellises import TrellisQuestion
from hmmteach.inputs.alphabet import MISSING
from hmmteach.inputs.features import are_numbered
from hmmteach.inputs.files import naming
from hmmteach.inputs.observations import Observed
from hmmteach.notation import Notation, get_notation, numerals, using

_STATIONARY_START = "The chain starts in its stationary distribution."


class WorkedTable(NamedTuple):
    """One table of a worked solution: its boxes, and what goes in them."""

    form: QuestionForm
    rows: list[list[str]]


class Exercise:
    """A problem with the numbers of one variant.

    Parameters
    ----------
    problem : Problem
        What is asked.
    variant : Variant
        The numbers.
    model : HMM, optional
        The variant's model, if it has just been drawn. That saves reading it again.
    """

    def __init__(self, problem: Problem, variant: Variant, model: HMM | None = None) -> None:
        self.problem = problem
        self.variant = variant
        self.parts = problem.parts
        self.notation: Notation = get_notation(problem.shown_in)
        self._model = model
        self._marking = Marking(self, {})  # of the boxes that were marked last

    @cached_property
    def case(self) -> Case:
        """The variant as numbers, which is what the questions work with."""
        problem = self.problem
        written_in = get_notation(problem.notation or "koski")
        case = Case(
            parameters={name: Fraction(value) for name, value in self.variant.parameters.items()},
            first=written_in.first,
            is_drawn=problem.length is not None,
            tolerance=None if problem.tolerance is None else read_tolerance(problem.tolerance),
            sheet_format=problem.sheet_format,
            decoded_in=self._base_of_decoding(),
            has_reciprocal_scale=written_in.has_reciprocal_scale
            or self.notation.has_reciprocal_scale,
        )
        tables = self.variant.model
        if not tables:
            return case
        model = self._model or stored_model(tables)
        return case.with_model(model, tables, self.variant.all_sequences(), problem.data)

    def _base_of_decoding(self) -> numerals.Base | None:
        """The base of the first part that asks for Viterbi's work in logarithms, if any does."""
        for question in self.problem.question:
            base: numerals.Base | None = getattr(question, "base", None)
            if question.decodes and base:
                return base
        return None

    @contextmanager
    def working_on(self, part: str) -> Iterator[tuple[Question, Case]]:
        """The part's question and what it is about, with the sheet's notation in force."""
        question = self.parts[part]
        with using(self.notation), localcontext(FINE), naming(f"part ({part})"):
            yield question, question.about(self.case)

    # What is shown

    @cached_property
    def sheet(self) -> Sheet:
        """All that the student sees."""
        problem = self.problem
        forms = {}
        for part in self.parts:
            with self.working_on(part) as (question, case):
                forms[part] = question.posed(case)
        named_sequences = tuple(
            (f"Sequence {k}", observations, path)
            for k, (observations, path) in enumerate(self.variant.sequences, start=1)
        )
        return Sheet(
            id=problem.id,
            title=problem.title or problem.id,
            text=self._text(),
            forms=forms,
            level=problem.level,
            model=self._shown_model(),
            observations=() if problem.data else self.variant.observations,
            path=self.variant.path,
            sequences=named_sequences,
            data=self.data or "",
            notation=self.notation.settings if problem.has_own_notation else None,
        )

    @property
    def data(self) -> str | None:
        """The text of the file that is handed out: letters on one line, or else one to a line.

        Several features are the columns of a CSV file.
        """
        if not self.problem.data:
            return None
        if self.case.model.emitter.features:
            return _as_csv(self.case.work.observed)
        symbols = self.variant.model.get("symbols", ())
        are_letters = len(symbols) > 0 and all(len(symbol) == 1 for symbol in symbols)
        separator = "" if are_letters else "\n"
        return separator.join(self.variant.observations) + "\n"

    @cached_property
    def start_part(self) -> str | None:
        """The part that asks for the stationary distribution, if the chain starts in that."""
        given = self.problem.model
        if isinstance(given, dict) and is_word(given.get("initial"), "stationary"):
            for part, question in self.parts.items():
                if isinstance(question, StationaryQuestion) and question.symbol is None:
                    return part
        return None

    def _text(self) -> str:
        """The author's text. Where π is not shown, it must say how the chain starts."""
        text = self.case.fill(self.problem.text)
        hides_the_start = self.start_part and "initial" not in self._shown_tables()
        if hides_the_start and _STATIONARY_START not in text:
            return f"{text}\n\n{_STATIONARY_START}".strip()
        return text

    def _shown_model(self) -> dict[str, object]:
        """The tables that the sheet shows, with their labels if there are any tables."""
        model = self.variant.model
        shown = {name: _as_shown(model[name]) for name in self._shown_tables()}
        if shown:
            shown |= {key: model[key] for key in ("silent", "states", "symbols") if key in model}
        return shown

    def _shown_tables(self) -> list[str]:
        """The names of the tables that the sheet shows."""
        wanted: list[str]
        if self.problem.show is not None:
            wanted = list(self.problem.show)
            if "initial" in wanted:  # a prior may stand in its place
                wanted.append("prior")
        elif self.problem.leaves_out("transition"):  # its tables are only placeholders
            wanted = []
        else:
            asked = [q.table for q in self.parts.values() if isinstance(q, ModelQuestion)]
            if self.start_part:
                asked.append("initial")
            wanted = [name for name in TABLES if name not in asked]
        # A plain chain's emission is the word "states", and not a table.
        model = self.variant.model
        return [name for name in wanted if name in model and model[name] != "states"]

    # Marking

    def mark(self, part: str, typed: Mapping[str, str]) -> Verdict:
        """Judge one part from all the problem's boxes, since it may carry on from another."""
        if self._marking.typed != typed:
            self._marking = Marking(self, typed)
        return self._marking.verdict(part)

    def accepted(self, part: str) -> Accepted | None:
        """The rule by which the part is marked, and the interval of each box that has one."""
        with self.working_on(part) as (question, case):
            return question.accepted(case)

    # Solving

    def answer(self, part: str) -> list[list[str]]:
        """The right answer, as it could be typed in the boxes."""
        with self.working_on(part) as (question, case):
            return question.answer(case)

    def hints(self, part: str) -> list[str]:
        """Markdown, from the gentlest on."""
        with self.working_on(part) as (question, case):
            return question.staged_hints(case)

    def worked(self, part: str) -> list[WorkedTable]:
        """Each table on the way to the answer, and then the answer."""
        with self.working_on(part) as (question, case):
            tables = []
            if question.worked and not case.is_data:
                tables = self._steps_towards(question, case)
            return [*tables, WorkedTable(question.posed(case), question.answer(case))]

    def _steps_towards(self, question: Question, case: Case) -> list[WorkedTable]:
        """The tables that the question rests on, for each sequence that it is about."""
        steps = [self._in_the_asked_base(step) for step in question.rests_on(case)]
        # The sequences are numbered from 1. None leaves the case as it is.
        numbers: list[int | None] = [None]
        if steps and case.has_observations:
            numbers = [k + 1 for k in question.sequences(case)]
        tables = []
        for number in numbers:
            about = case.on(number)
            for step in steps:
                on_sequence = msgspec.structs.replace(step, sequence=number)
                tables.append(WorkedTable(on_sequence.posed(about), on_sequence.answer(about)))
        return tables

    def _in_the_asked_base(self, step: Question) -> Question:
        """A step of a solution, in logarithms if another part asks for that trellis so."""
        for question in self.parts.values():
            if isinstance(question, TrellisQuestion) and question.base and question.ask == step.ask:
                return msgspec.structs.replace(step, base=question.base)
        return step

    def working(self, part: str) -> tuple[str, str]:
        """The general formula as TeX, and lines of its arithmetic. Either may be empty."""
        with self.working_on(part) as (question, case):
            if not question.worked:
                return "", ""
            lines = "" if case.is_data else question.arithmetic(case)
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
                check_table_is_given(self.problem, question)
                if not question.form(case).rows:
                    raise InputError("this needs at least two observations.")
                question.check_posable(case)
                for text in (question.text, *question.hints, question.solution):
                    case.fill(text)
        self.case.fill(self.problem.text)

    def check_solvable(self) -> None:
        """Work every answer, which takes longer, so that a fault shows before the class sees it."""
        told = all_that_is_told(self.problem, self._shown_tables())
        with naming(f"problem {self.problem.id!r}"):
            for part in self.parts:
                with self.working_on(part) as (question, case):
                    question.check_solvable(replace(case, told=told))


def _as_csv(observed: Observed) -> str:
    """A line for each observation, under any names of the features. NA is a missing value."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    if not are_numbered(observed.features):
        writer.writerow(observed.features)
    for row in observed.labels:
        writer.writerow("NA" if value == MISSING else value for value in row)
    return file.getvalue()


def _as_shown(table: object) -> object:
    """A stored table, with each fraction written as a sheet shows it: "3/10" becomes "0.3"."""
    if isinstance(table, dict):  # the name of a distribution, and a row for each parameter
        return {name: x if name in NAME_KEYS else _as_shown(x) for name, x in table.items()}
    if isinstance(table, list):
        return [_as_shown(item) for item in table]
    return _entry_as_shown(str(table))


@lru_cache(maxsize=4096)  # a class shares most of its entries
def _entry_as_shown(fraction: str) -> str:
    return numerals.typed(Fraction(fraction))
