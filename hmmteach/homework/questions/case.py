"""The numbers that a question is asked about."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.by_program import ByProgram
from hmmteach.homework.checking.formulas import Key
from hmmteach.homework.checking.tolerance import Tolerance
from hmmteach.homework.checking.working import Own, Working, overlaid
from hmmteach.homework.questions import author_formulas
from hmmteach.homework.questions.routes import THEN, Routes, fractions
from hmmteach.homework.questions.sheet import SHEET_FORMAT
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.notation.numerals import Base


class SequenceWithPath(NamedTuple):
    """A sequence of observations and its path, as a sheet shows them. Either may be empty."""

    observations: tuple[str, ...] = ()
    path: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Case:
    """One variant of a problem, made ready to compute with.

    A `Variant` is text that can be stored. Its `Case` has the same model, sequences and parameters
    as numbers, together with the problem's settings that affect the marking.
    """

    working: Working | None = None  # None if the problem has no model
    paths: Sequence[Array | None] = (None,)  # the indices of the states, for each sequence
    parameters: Mapping[str, Fraction] = field(default_factory=dict)
    tables: Mapping[str, Any] = field(default_factory=dict)  # the model, as its author gave it
    first: int = 0  # the time that the author gives to the first observation
    is_drawn: bool = False  # the observations are random, so another draw could suit better
    tolerance: Tolerance | None = None  # the set's or the problem's own, in place of the rule
    sheet_format: int = SHEET_FORMAT  # the format in which it was handed out
    decoded_in: Base | None = None  # the logarithms in which any part asks for Viterbi's work
    has_reciprocal_scale: bool = False  # in the notation that it is written in, or shown in
    told: str = ""  # all that the student is told: the texts and the shown tables, as written
    written: Sequence[Sequence[str]] = ()  # each path, with any silent states
    folded: "Case | None" = None  # what it was before `unfolded` put the silent states back

    def with_model(
        self,
        model: HMM,
        tables: Mapping[str, Any],
        shown: Sequence[SequenceWithPath],
        is_data: bool,
    ) -> "Case":
        """The same case, with a model and the sequences that the sheet shows."""
        silent = tables.get("silent", ())
        written = [THEN.join(x).split(THEN) if x and silent else x for _, x in shown]
        case = replace(self, tables=tables, written=written)
        sequences = [model.observe(o) if o else _no_observations(model) for o, _ in shown]
        emitting = ([s for s in x if s not in silent] for x in written)
        paths = [state_indices(model.states, x) if x else None for x in emitting]
        if case.is_plain_chain:
            paths = [_path_of_a_plain_chain(observed) for observed in sequences]
        # What the student is shown and the model has lost: a prior, or the moves that are direct.
        stated = {}
        if "prior" in tables and not case.routes:
            stated = {"prior": fractions(tables["prior"])}
        elif (routes := case.routes) and routes.between.any() and "prior" not in tables:
            stated = routes.folded(routes.begins | routes.ends)
        working = (ByProgram if is_data else Working)(model, sequences, stated)
        return replace(case, working=working, paths=paths)

    # What the problem gives

    @property
    def chain(self) -> Working:
        """The working, for a question that needs a model but no observations."""
        if self.working is None:
            raise InputError("this needs a model.")
        return self.working

    @property
    def work(self) -> Working:
        """The working, for a question that needs a model and observations."""
        if self.working is None or not len(self.working.observed):
            raise InputError("this needs a model, and observations or a length.")
        return self.working

    @property
    def is_data(self) -> bool:
        """Whether the observations are handed out as a file, to be worked by a program."""
        return isinstance(self.working, ByProgram)

    @property
    def is_plain_chain(self) -> bool:
        """Whether the model is a Markov chain whose states are observed directly."""
        return bool(self.tables.get("emission") == "states")

    @property
    def has_observations(self) -> bool:
        return len(self.chain.observed) > 0

    @property
    def has_end(self) -> bool:
        """Whether the model has end probabilities."""
        return self.chain.given.end is not None

    def gives_table(self, name: str) -> bool:
        """Whether the model has this table of probabilities. A Poisson model, say, has no B."""
        return name in self.chain.given.parameters

    @property
    def path(self) -> Array | None:
        """The path of the sequence that this case is about, if the problem gives one."""
        return self.paths[self.working.index if self.working else 0]

    @property
    def states(self) -> tuple[str, ...]:
        return tuple(map(str, self.chain.given.states))

    @property
    def symbols(self) -> tuple[str, ...]:
        if not self.chain.given.symbols:
            raise InputError("this needs a model that emits symbols, and not numbers.")
        return tuple(map(str, self.chain.given.symbols))

    @property
    def times(self) -> tuple[str, ...]:
        """The labels "0", "1", … of the rows of a trellis."""
        return tuple(map(str, range(len(self.work.observed))))

    def check_time(self, n: int, moves: int = 0) -> None:
        """Raise unless n is the index of an observation, with so many moves after it."""
        last = len(self.work.observed) - 1 - moves
        if not 0 <= n <= last:
            what = "a move starts at" if moves else "the times are"
            bounds = f"{what} {self.first} to {last + self.first}"
            raise InputError(f"n is {n + self.first}, but {bounds}.")

    # The same case, changed in one way

    def on(self, sequence: int | None) -> "Case":
        """The same case, about one of its sequences. They are numbered from 1."""
        if sequence is None:
            return self
        count = len(self.work.sequences)
        if not 1 <= sequence <= count:
            raise InputError(f"sequence is {sequence}, but the problem has {count}.")
        return replace(self, working=self.work.on(sequence - 1))

    def carrying_on(self, own: Own) -> "Case":
        """The same case, with the student's earlier answers in place of the true numbers."""
        if not own:
            return self
        return replace(self, working=self.chain.carrying_on(own))

    @cached_property
    def unaided(self) -> "Case":
        """The same case, without any of the student's earlier answers."""
        if self.working is None or not self.working.own:
            return self
        return replace(self, working=self.working.unaided)

    def carried_cases(self) -> Iterator["Case"]:
        """For each way to carry on from the student's answers, the case as they then have it."""
        if self.working is None:
            return
        for way in self.working.carried_ways():
            tables = dict(self.tables)
            for (name, table), own in way.own.items():
                if name == "model" and not self.routes:
                    given = np.array(tables[str(table)], object)
                    tables[str(table)] = overlaid(given, own).astype(str).tolist()
            yield replace(self, working=way, tables=tables)

    @cached_property
    def unobserved(self) -> "Case":
        """The same case, before anything has been observed."""
        work = self.chain
        working = Working(work.given, [_no_observations(work.given)], work.stated)
        return replace(self, working=working, paths=(None,))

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

    # The author's formulae

    @cached_property
    def entries(self) -> dict[str, Fraction]:
        """The model's entries by their short names, such as a12, b21 and π1."""
        return author_formulas.entries_by_short_name(self.tables)

    def key(self, text: str, letters: Collection[str] = (), **labels: str) -> Key:
        """Read an author's formula. The `letters` stay letters, and `labels` fill i and j in."""
        return author_formulas.read_key(self, text, letters, labels)

    def fill(self, text: str) -> str:
        """The text, with the value of each {{formula}} in its place."""
        return author_formulas.filled_in(self, text)


def _no_observations(model: HMM) -> Observed:
    return Observed(model.symbols, np.empty(0, int))


def _path_of_a_plain_chain(observed: Observed) -> Array | None:
    """A plain chain's observations are its path, provided that none is missing."""
    if len(observed) == 0 or observed.missing.any():
        return None
    return observed.values
