"""One variant of one problem: what is shown, how it is marked, and how it is solved."""

import re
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
from hmmteach.homework.checking.credit import saves_work
from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.tolerance import Accepted, read_tolerance
from hmmteach.homework.checking.verdict import FEW_BOXES, Verdict
from hmmteach.homework.checking.working import overlaid
from hmmteach.homework.problems.problemset import TABLES, Problem
from hmmteach.homework.questions.inference import FilteredQuestion, TrellisQuestion
from hmmteach.homework.questions.learning import ModelQuestion
from hmmteach.homework.questions.question import MODEL_PARTS, Case, Question
from hmmteach.homework.questions.routes import fractions
from hmmteach.homework.questions.sheet import Form, Sheet
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.modelfile import from_table
from hmmteach.notation import Notation, get_notation, using
from hmmteach.notation.numerals import typed as written

Story: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]  # observations, and any path

# As in 2e^-3 and 2 x 10 -3, which are read in another way than they may be meant.
_POWER_OF_TEN = re.compile(r"(?<=\d)(?:[\s*]*e\s*\^?|\s*[x×*·]\s*10\s+)[({]?([-−+]\d+)[)}]?\s*$")
# What can be found by listing the paths, as well as by a trellis.
_FROM_PATHS = ("likelihood", "log-likelihood", "best-path", "best-probability", "posterior")
_BY_MANY_METHODS = ("posterior", "pairs", "update", "formula")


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
        self._marked: tuple[dict[str, str], dict[str, Verdict]] = {}, {}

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
    def _part(self, part: str) -> Iterator[tuple[Question, Case]]:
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
            with self._part(part) as (question, case):
                forms[part] = question.posed(case)
        model = {name: _as_shown(variant.model[name]) for name in self._shown_tables()}
        if model:
            labels = {"states", "symbols", "silent"} & variant.model.keys()
            model |= {name: variant.model[name] for name in sorted(labels)}
        stories = enumerate(variant.sequences, start=1)
        return Sheet(
            problem.id,
            problem.title or problem.id,
            self.case.fill(problem.text),
            forms,
            problem.level,
            model,
            () if problem.data else variant.observations,
            variant.path,
            tuple((f"Sequence {k}", *story) for k, story in stories),
            self.data or "",
            self.notation.settings if problem.has_own_notation else None,
        )

    def _shown_tables(self) -> list[str]:
        given, model = self.problem.model, self.variant.model
        if self.problem.show is not None:
            shown = [*self.problem.show, *["prior"] * ("initial" in self.problem.show)]
        elif isinstance(given, dict) and "transition" not in map(str.lower, given):
            shown = []
        else:
            asked = [q.table for q in self.parts.values() if isinstance(q, ModelQuestion)]
            if isinstance(given, dict) and given.get("initial") == "stationary":
                asked += ["initial" for q in self.parts.values() if q.ask == "stationary"]
            shown = [name for name in TABLES if name not in asked]
        return [name for name in shown if model.get(name, "states") != "states"]

    # Marking

    def mark(self, part: str, typed: Mapping[str, str]) -> Verdict:
        """Judge one part from all the problem's boxes, since it may carry on from another."""
        if self._marked[0] != typed:
            self._marked = dict(typed), {}
        verdicts = self._marked[1]
        if part not in verdicts:
            verdicts[part] = self._judged(part, typed)
        return verdicts[part]

    def _judged(self, part: str, typed: Mapping[str, str]) -> Verdict:
        earlier = {name: self.mark(name, typed) for name in self._used_by(part)}
        work = [name for name, verdict in earlier.items() if verdict.is_work]
        verdict = self._check(part, typed, carrying_on_from=work)
        if self.parts[part].ask in MODEL_PARTS:  # they work the rest with the model that they wrote
            verdict = replace(verdict, is_work=None if saves_work(verdict) else True)
        if not verdict.wrong or verdict.needs_person:
            return verdict

        doubt = next(self._doubts(part, typed, verdict, earlier), None)
        return verdict.referred(doubt) if doubt else verdict

    def _doubts(
        self, part: str, typed: Mapping[str, str], verdict: Verdict, earlier: Mapping[str, Verdict]
    ) -> Iterator[str]:
        """Each reason why a wrong answer may still deserve its marks."""
        work = [name for name, other in earlier.items() if other.is_work]
        respelt = {box: _POWER_OF_TEN.sub(r"e\1", text) for box, text in typed.items()}
        if respelt != typed and self._check(part, respelt, work).credit > verdict.credit:
            yield (
                "In 2e^-3, e is read as 2.718, and in 2 x 10 -3, the 3 is subtracted. "
                "For a power of 10, write 2e-3."
            )
        for name, other in earlier.items():
            if other.unreadable:
                yield f"This may follow from a box in ({name}) that cannot be read."

        doubtful = [name for name, other in earlier.items() if other.is_work is None]
        if doubtful and self._check(part, typed, work + doubtful).credit > verdict.credit:
            yield (
                f"This follows from the answer to ({doubtful[0]}), which is wrong. It earns "
                "its marks if that answer was real work on this problem, and not a guess."
            )

        # After a slip the books' methods disagree, and the student's may not be known here.
        slipped = self._wrong_paths_before(part, typed, verdict)
        is_short = len(verdict.cells) <= FEW_BOXES
        if verdict.is_unexplained_table or (is_short and self.parts[part].ask in _BY_MANY_METHODS):
            slipped += [name for name in work if earlier[name].wrong]
        for name in slipped:
            yield (
                f"This is not right, but it may follow from the error in ({name}) by a method "
                "that the checker does not know."
            )

    def _wrong_paths_before(
        self, part: str, typed: Mapping[str, str], verdict: Verdict
    ) -> list[str]:
        """Each wrong probability of a path that the student may have added up or compared here."""
        if self.parts[part].ask not in _FROM_PATHS or self.problem.data:
            return []
        found = []
        for name, other in self.parts.items():
            if name < part and other.ask == "path-probability":
                path = self._check(name, typed, carrying_on_from=[])
                has_the_same_mistake = set(path.suspects) & set(verdict.suspects)
                if path.wrong and path.is_work is not False and not has_the_same_mistake:
                    found.append(name)
        return found

    def _used_by(self, part: str) -> list[str]:
        """The other parts that this one may carry on from."""
        if self.problem.data:
            return []
        question = self.parts[part]
        return [
            name
            for name, other in self.parts.items()
            if name != part and question.follows_from(other, is_earlier=name < part)
        ]

    def _check(self, part: str, typed: Mapping[str, str], carrying_on_from: list[str]) -> Verdict:
        question, own = self.parts[part], dict[Any, Array]()
        if isinstance(question, FilteredQuestion) and not self.problem.data:
            carrying_on_from = [*carrying_on_from, part]  # each column follows the one before
        for name in carrying_on_from:
            with self._part(name) as (other, case):
                for key, table in other.own(case, self.sheet.filled(name, typed)).items():
                    if any(x is not None for x in table.flat):
                        own[key] = overlaid(own[key], table) if key in own else table
        with self._part(part) as (question, case):
            return question.check(case.carrying_on(own), self.sheet.filled(part, typed))

    # Solving

    def accepted(self, part: str) -> Accepted | None:
        """The rule by which the part is marked, and the interval of each box that has one."""
        with self._part(part) as (question, case):
            return question.accepted(case)

    def answer(self, part: str) -> list[list[str]]:
        with self._part(part) as (question, case):
            return question.answer(case)

    def hints(self, part: str) -> list[str]:
        """Markdown, from the gentlest on."""
        with self._part(part) as (question, case):
            return question.staged_hints(case)

    def worked(self, part: str) -> list[tuple[Form, list[list[str]]]]:
        """Each table on the way to the answer, and then the answer."""
        with self._part(part) as (question, case):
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
        with self._part(part) as (question, case):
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
        with self._part(part) as (question, case):
            return case.fill(question.solution)

    # Is it fit to hand out?

    def blind_spots(self, most: int | None = None) -> list[tuple[str, str]]:
        """Each part with each usual mistake that it fails to catch, or the first `most` of them."""
        found: list[tuple[str, str]] = []
        # Most draws fail on a path or on a few numbers, which are usually asked for last.
        for part in reversed(self.parts):
            with self._part(part) as (question, case):
                for mistake in question.blind_spots(case):
                    found.append((part, mistake))
                    if len(found) == most:
                        return found
        return found

    def check_posable(self) -> None:
        """Raise unless every part has an answer, and every text can be filled in."""
        for part in self.parts:
            with self._part(part) as (question, case):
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
                with self._part(part) as (question, case):
                    question.check_solvable(replace(case, told=told))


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
