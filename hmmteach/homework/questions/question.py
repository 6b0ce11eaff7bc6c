"""What one variant of a problem gives, and what every kind of question can do with it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.by_program import ByProgram
from hmmteach.homework.checking.formulas import Key
from hmmteach.homework.checking.tolerance import Accepted, Precision, Tolerance, read_tolerance
from hmmteach.homework.checking.verdict import Rows, Verdict
from hmmteach.homework.checking.working import Own, Working, overlaid
from hmmteach.homework.questions.routes import THEN, Routes, fractions
from hmmteach.homework.questions.sheet import SHEET_FORMAT, Form
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed, path_indices
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import Base, figures, typed

_TABLES = {"a": "transition", "b": "emission", "π": "initial", "pi": "initial"}
_TABLES |= {name: name for name in ("end", "prior", "rates", "means", "sds")}
_CELLS = {"alpha": "forward", "beta": "backward", "delta": "viterbi", "gamma": "", "filter": ""}
MODEL_PARTS = ("model", "channel-emission", "emissions")
_REFERENCE = re.compile(rf"(?<![A-Za-z])({'|'.join([*_TABLES, *_CELLS, 'L', 'P'])})\[([^][]*)\]")


@dataclass(frozen=True, eq=False)
class Case:
    """One variant: any model, with its sequences and their paths, and the parameters."""

    working: Working | None = None
    paths: Sequence[Array | None] = (None,)  # one for each sequence
    parameters: Mapping[str, Fraction] = field(default_factory=dict)
    tables: Mapping[str, Any] = field(default_factory=dict)  # the model, as its author gave it
    first: int = 0  # the time that the author gives to the first observation
    is_drawn: bool = False  # the observations are, and so another draw could suit better
    tolerance: Tolerance | None = None  # the set's or the problem's own, in place of the rule
    sheet_format: int = SHEET_FORMAT  # that it was handed out in
    decoded_in: Base | None = None  # the logarithms in which any part asks for Viterbi's work
    has_reciprocal_scale: bool = False  # in the notation that it is written in, or shown in
    told: str = ""  # the text and the shown tables, as the author wrote them
    written: Sequence[Sequence[str]] = ()  # each path, with any silent states
    folded: "Case | None" = None  # what it was before `unfolded` put the silent states back

    def with_model(
        self,
        model: HMM,
        tables: Mapping[str, Any],
        stories: Sequence[tuple[Sequence[str], Sequence[str]]],
        is_data: bool,
    ) -> "Case":
        """Each story is a sequence of observations and its path. Either may be empty."""
        silent = tables.get("silent", ())
        written = [THEN.join(x).split(THEN) if x and silent else x for _, x in stories]
        case = replace(self, tables=tables, written=written)
        sequences = [model.observe(o) if o else _nothing(model) for o, _ in stories]
        emitting = ([s for s in x if s not in silent] for x in written)
        paths = [state_indices(model.states, x) if x else None for x in emitting]
        if tables["emission"] == "states":  # a plain chain shows its path
            paths = [o.values if len(o) and not o.missing.any() else None for o in sequences]
        # What the student is shown and the model has lost: a prior, or the moves that are direct.
        stated = {}
        if "prior" in tables and not case.routes:
            stated = {"prior": fractions(tables["prior"])}
        elif (routes := case.routes) and routes.between.any() and "prior" not in tables:
            stated = routes.folded(routes.begins | routes.ends)
        working = (ByProgram if is_data else Working)(model, sequences, stated)
        return replace(case, working=working, paths=paths)

    @property
    def chain(self) -> Working:
        """For a question that needs no observations."""
        if self.working is None:
            raise InputError("this needs a model.")
        return self.working

    @property
    def work(self) -> Working:
        if self.working is None or not len(self.working.observed):
            raise InputError("this needs a model, and observations or a length.")
        return self.working

    @property
    def is_data(self) -> bool:
        return isinstance(self.working, ByProgram)

    @property
    def path(self) -> Array | None:
        return self.paths[self.working.index if self.working else 0]

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(map(str, self.chain.given.states))

    @property
    def symbols(self) -> tuple[str, ...]:
        if self.chain.given.family:
            raise InputError("this needs a model that emits symbols, and not numbers.")
        return tuple(map(str, self.chain.given.symbols))

    @property
    def times(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.work.observed))))

    @property
    def has_end(self) -> bool:
        return self.chain.given.end is not None

    def on(self, sequence: int | None) -> "Case":
        """About one of the sequences, which are numbered from 1."""
        if sequence is None:
            return self
        if not 0 < sequence <= (count := len(self.work.sequences)):
            raise InputError(f"sequence is {sequence}, but the problem has {count}.")
        return replace(self, working=self.work.on(sequence - 1))

    def carrying_on(self, own: Own) -> "Case":
        """With these earlier answers of the student's."""
        return replace(self, working=self.chain.carrying_on(own)) if own else self

    @cached_property
    def unaided(self) -> "Case":
        if self.working is None or not self.working.own:
            return self
        return replace(self, working=self.working.unaided)

    def carried_cases(self) -> Iterator["Case"]:
        """For each way to carry on from the student's answers, the variant as they then have it."""
        for way in self.working.carried_ways() if self.working else ():
            tables = dict(self.tables)
            for (name, table), own in way.own.items():
                if name == "model" and not self.routes:
                    given = np.array(tables[str(table)], object)
                    tables[str(table)] = overlaid(given, own).astype(str).tolist()
            yield replace(self, working=way, tables=tables)

    @cached_property
    def unobserved(self) -> "Case":
        """Before anything has been seen."""
        work = self.chain
        working = Working(work.given, [_nothing(work.given)], work.stated)
        return replace(self, working=working, paths=(None,))

    def check_time(self, n: int, moves: int = 0) -> None:
        """Refuse an index n that is not followed by so many moves."""
        last = len(self.work.observed) - 1 - moves
        if not 0 <= n <= last:
            what = "a move starts at" if moves else "the times are"
            bounds = f"{what} {self.first} to {last + self.first}"
            raise InputError(f"n is {n + self.first}, but {bounds}.")

    # Silent states

    @cached_property
    def routes(self) -> Routes | None:
        return Routes(self.tables) if self.tables.get("silent") else None

    @cached_property
    def decoded(self) -> "Case":
        """For Viterbi, to which a move is the best of its silent routes, and not their sum."""
        if not self.routes:
            return self
        work, best = self.chain, self.routes.folded(self.routes.is_silent, best=True)
        tables = {name: best[name] for name in best.keys() & work.given.parameters.keys()}
        model = work.given.with_valid_tables(tables)
        return replace(self, working=type(work)(model, work.sequences, work.stated).on(work.index))

    def unfolded(self, path: Any = None) -> "Case":
        """With the silent states put back, if this path, or else the problem's, names one."""
        if not (routes := self.routes):
            return self
        work = self.chain
        written = self.written if path is None else [path] * len(work.sequences)
        if not any(x and routes.is_silent[state_indices(routes.states, x)].any() for x in written):
            return self
        paths, sequences = [routes.whole(x) for x in written], list(work.sequences)
        for k in range(len(paths)) if path is None else [work.index]:
            sequences[k] = routes.along(paths[k], sequences[k])
        working = Working(routes.model, sequences).on(work.index)
        return replace(self, working=working, paths=paths, folded=self)

    # The model's numbers in a formula

    @cached_property
    def entries(self) -> dict[str, Fraction]:
        """a12, b21 and π1. They count from 1, unless the labels are digits themselves."""
        if not self.tables:
            return {}
        states, symbols = (_subscripts(self.tables.get(axis, ())) for axis in ("states", "symbols"))
        starts = zip(states, self.tables.get("initial", ()), strict=False)
        found = {f"π{j}": entry for j, entry in starts}
        for letter, columns in (("a", states), ("b", symbols)):
            table = self.tables[_TABLES[letter]]
            for i, row in zip(states, table if isinstance(table, list) else (), strict=False):
                found |= {f"{letter}{i}{j}": x for j, x in zip(columns, row, strict=False)}
        return {letter: Fraction(entry) for letter, entry in found.items()}

    def key(self, text: str, letters: Collection[str] = (), **labels: str) -> Key:
        """Read an author's formula. The `letters` stay letters, and `labels` fill i and j in."""
        known: dict[str, Fraction] = {}
        worked = {}

        def stand_in(found: re.Match[str]) -> str:
            letter, names = f"ω{len(known)}", (name.strip() for name in found[2].split(","))
            with naming(found[0]):
                value = self._look_up(found[1], [labels.get(name, name) for name in names])
            if isinstance(value, Decimal):
                worked[letter] = Precision().interval(value, max(len(self.chain.observed), 1))
            known[letter] = Fraction(value)
            return f" {letter} "

        expression = read(_REFERENCE.sub(stand_in, text) if self.tables else text)
        if others := expression.letters - {*self.parameters, *known, *letters}:
            known |= {letter: self.entries[letter] for letter in others & self.entries.keys()}
        return Key(expression, known | dict(self.parameters), worked)

    def _look_up(self, name: str, labels: list[str]) -> Any:
        if name in _TABLES:
            family = self.chain.given.family
            if family and name == "b" and len(labels) == 2:
                j = state_indices(self.states, labels[:1])[0]
                return Working.of(self.chain.given, labels[1:]).b(0)[j]
            table = {**self.tables, **(self.tables["emission"] if family else {})}.get(
                _TABLES[name]
            )
            axes = {"a": ("states", "states"), "b": ("states", "symbols")}.get(name, ("states",))
            if not isinstance(table, list) or len(labels) != len(axes):
                raise InputError("the model has no such entry, as it has a[from, to].")
            for axis, label in zip(axes, labels, strict=True):
                table = table and table[state_indices(tuple(self.tables[axis]), [label])[0]]
            return Fraction(table or 0)  # type: ignore[arg-type]
        work = self.work.on(0)
        if name == "P":
            if (case := self.on(1).unfolded(labels)).folded and case.path is not None:
                return case.work.path_probability(case.path)
            x = path_indices(work.given.states, labels, len(work.observed))
            return work.path_probability(x)
        if not labels[0].isdecimal() or len(labels) != 1 + (name != "L") or self.is_data:
            raise InputError(
                "write L[sequence] or gamma[time, state], in a problem worked by hand."
            )
        if name == "L":
            return self.on(int(labels[0])).work.L
        self.check_time(n := int(labels[0]) - self.first)
        if not _CELLS[name]:
            work.unaided.check_possible()
        if name == "gamma":
            column = work.gamma[n]
        elif name == "filter":
            column = work.belief(n)
        elif name == "delta":
            column = self.decoded.work.on(0).carrying_on(work.own).table("viterbi")[n]
        else:
            column = work.table(_CELLS[name])[n]  # type: ignore[arg-type]
        return column[state_indices(work.given.states, labels[1:])[0]]

    def fill(self, text: str) -> str:
        """Put the value of each {{formula}} in its place."""

        def value(found: re.Match[str]) -> str:
            with naming(found[0]):
                key = self.key(found[1])
                return figures(key.value) if key.worked else typed(key.value)

        return re.sub(r"\{\{([^{}]+)\}\}", value, text) if "{{" in text else text


def asks_named_in(formula: str) -> set[str]:
    """The kinds of question whose answers an author's formula holds."""
    asks = {"gamma": "posterior", "filter": "filtered", "L": "likelihood", "P": "path-probability"}
    names = {found[1] for found in _REFERENCE.finditer(formula)}
    found = {asks.get(name) or _CELLS.get(name) or "model" for name in names}
    if "path-probability" in found:  # the path may be the best one
        found.add("best-probability")
    if found & {"posterior", "filtered", "likelihood"}:  # which come from these
        found |= {"forward", "backward"}
    if found or re.search(r"(a|b|pi|π)_?\d", formula):
        found.add("model")
    return found


def _nothing(model: HMM) -> Observed:
    return Observed(model.symbols, np.empty(0, int))


def _subscripts(labels: Sequence[str]) -> Sequence[str]:
    digits = all(len(label) == 1 and label.isdecimal() for label in labels)
    return labels if digits else "123456789"


class Question(
    msgspec.Struct,
    tag_field="ask",
    tag=lambda name: re.sub(r"(?<!^)(?=[A-Z])", "-", name.removesuffix("Question")).lower(),
    forbid_unknown_fields=True,
    frozen=True,
    kw_only=True,
):
    """The keys that every question has. The name of each subclass is its `ask`.

    Its standard texts are written in the lecture's notation, and are translated.
    """

    text: str = ""  # in place of the standard wording
    marks: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1
    hints: tuple[str, ...] = ()
    solution: str = ""
    worked: bool = True  # false leaves out the standard hints and working, for another method
    sequence: int | None = None  # of several, counting from 1

    # The keys that may be put right after it is handed out, since they leave the question as it is.
    corrections: ClassVar[frozenset[str]] = frozenset(
        {"text", "marks", "hints", "solution", "worked", "method"}
        | {"equals", "right", "why", "tolerance"}
    )
    idea: ClassVar[str] = ""  # the standard hints: first in words,
    rule: ClassVar[str] = ""  # then as a formula
    uses: ClassVar[tuple[str, ...]] = ()  # the other parts, by `ask`, that it may carry on from
    rests_on_model: ClassVar[bool] = False  # and from their own π, A and B, if those are asked for
    conditional: ClassVar[bool] = False  # on the observations, which must then be possible
    takes_data: ClassVar[bool] = True  # it can be asked of a sequence in a file
    decodes: ClassVar[bool] = False  # it is about the best path

    @property
    def ask(self) -> str:
        return str(self.__struct_config__.tag)

    def about(self, case: Case) -> Case:
        """The variant as this question sees it. Its other methods are given that."""
        return (case.decoded if self.decodes else case).on(self.sequence)

    def form(self, case: Case) -> Form:
        raise NotImplementedError

    def check(self, case: Case, rows: Rows) -> Verdict:
        raise NotImplementedError

    def answer(self, case: Case) -> list[list[str]]:
        raise NotImplementedError

    def accepted(self, case: Case) -> Accepted | None:
        """What is accepted besides the answer itself, if anything."""
        return None

    def instruction(self, case: Case) -> str:
        """How to write the answer. It follows the wording, whoever wrote that."""
        return ""

    def follows_from(self, other: "Question", is_earlier: bool) -> bool:
        """May it carry on from the student's answer to that other part?"""
        if other.ask in MODEL_PARTS:
            return self.rests_on_model
        return other.ask in self.uses and (other.ask != self.ask or is_earlier)

    def own(self, case: Case, rows: Rows) -> Own:
        """The student's numbers, for another part to carry on from."""
        return {}

    def blind_spots(self, case: Case) -> Iterator[str]:
        """The usual mistakes that could still earn full marks in this variant."""
        return iter(())

    def rests_on(self, case: Case) -> list["Question"]:
        """The earlier steps of its worked solution."""
        return []

    def first_hint(self) -> str:
        return self.idea

    def formula(self, case: Case) -> str:
        return get_notation().tex(self.rule)

    def arithmetic(self, case: Case) -> str:
        """The formula with the numbers in, where no table shows them."""
        return ""

    def staged_hints(self, case: Case) -> list[str]:
        formula, idea = self.formula(case), get_notation().prose(self.first_hint())
        standard = [idea, formula and f"$${formula}$$"] if self.worked else []
        return [stage for stage in (*map(case.fill, self.hints), *standard) if stage]

    def check_posable(self, case: Case) -> None:
        """Raise if this draw has no answer. It is asked of every draw, so it must be quick."""
        if case.is_data and not self.takes_data:
            raise InputError(f"{self.ask} is worked by hand, so it cannot be asked about data.")
        if self.conditional and not case.is_drawn:
            for sequence in self.sequences(case):
                case.work.on(sequence).check_possible()

    def check_solvable(self, case: Case) -> None:
        """Raise if the author has made a slip. It is asked once, before anything is handed out."""
        self.answer(case)
        for text in (*self.hints, self.solution):
            case.fill(text)

    def sequences(self, case: Case) -> list[int]:
        """The indices of those that it is about."""
        return [case.work.index]

    def asked(self) -> dict[str, object]:
        """Its `ask`, and every key that cannot change once it has been handed out."""
        keys = msgspec.to_builtins(self).items()
        return {key: value for key, value in keys if key not in self.corrections}

    def posed(self, case: Case) -> Form:
        form, notation = self.form(case), get_notation()
        prompt, index = notation.prose(form.prompt), 0
        if len(case.paths) > 1 and form.name and self.sequences(case)[1:] == []:
            prompt = f"Sequence {(index := case.work.index) + 1}: {prompt}"
        prompt = case.fill(self.text) or prompt
        if instruction := self.instruction(case):
            # The author's wording may end in a list or a table.
            prompt += f"\n\n{instruction}" if "\n" in prompt else f" {instruction}"
        return msgspec.structs.replace(
            form, prompt=prompt, name=notation.tex(form.name), marks=self.marks, sequence=index
        )


class Approximate(Question, frozen=True, kw_only=True):
    """A question whose answer may be rounded."""

    tolerance: str | float | None = None  # in place of the set's, or of the rule
    rests_on_model = True

    def precision(self, case: Case) -> Precision:
        stated = case.tolerance if self.tolerance is None else read_tolerance(self.tolerance)
        return Precision(stated=stated, old_sheet=case.sheet_format == 1)
