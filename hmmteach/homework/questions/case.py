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
from hmmteach.homework.checking.follow_through import carried_ways
from hmmteach.homework.checking.formulas import Key
from hmmteach.homework.checking.own_numbers import Own, overlaid
from hmmteach.homework.checking.routes import along_routes
from hmmteach.homework.checking.tolerance import Tolerance
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions import author_formulas
from hmmteach.homework.questions.sheet import SHEET_FORMAT, by_state
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.notation.numerals import Base

fractions = np.frompyfunc(Fraction, 1, 1)  # reads a stored table, whose entries are texts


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
    paths: Sequence[Array | None] = (None,)  # for each sequence, indices into `states`
    parameters: Mapping[str, Fraction] = field(default_factory=dict)
    tables: Mapping[str, Any] = field(default_factory=dict)  # the model, as the variant stores it
    first: int = 0  # the time that the author gives to the first observation
    is_drawn: bool = False  # the observations are random, so another draw could suit better
    tolerance: Tolerance | None = None  # the set's or the problem's own, in place of the rule
    sheet_format: int = SHEET_FORMAT  # the format in which it was handed out
    decoded_in: Base | None = None  # the logarithms in which any part asks for Viterbi's work
    has_reciprocal_scale: bool = False  # in the notation that it is written in, or shown in
    told: str = ""  # all that the student is told: the texts and the shown tables, as written
    named_paths: Sequence[Sequence[str]] = ()  # each path by its labels, with any silent states
    original: "Case | None" = None  # the case that `along_routes` or `folded` made this one from

    def with_model(
        self,
        model: HMM,
        tables: Mapping[str, Any],
        shown: Sequence[SequenceWithPath],
        is_data: bool,
    ) -> "Case":
        """The same case, with a model and the sequences that the sheet shows."""
        sequences = [
            model.observe(observations) if observations else _no_observations(model)
            for observations, _ in shown
        ]
        named_paths = [by_state(path) if model.silent else path for _, path in shown]
        if tables["emission"] == "states":  # a plain chain, which emits its own states
            paths = [_path_of_a_plain_chain(observed) for observed in sequences]
        else:
            paths = [_emitting_path(model, labels) for labels in named_paths]
        # A prior may lie on silent states, for which a prediction has no box. It then serves as π.
        prior = fractions(tables["prior"]) if "prior" in tables and not model.silent else None
        kind = ByProgram if is_data else Working
        working = kind(model, sequences, prior)
        return replace(self, working=working, paths=paths, tables=tables, named_paths=named_paths)

    # What the problem gives

    @property
    def model_work(self) -> Working:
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
    def model(self) -> HMM:
        """The true model."""
        return self.model_work.given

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
        return len(self.model_work.observed) > 0

    @property
    def has_end(self) -> bool:
        """Whether the model has end probabilities."""
        return self.model.end is not None

    def gives_table(self, name: str) -> bool:
        """Whether the model has this table of probabilities. A Poisson model, say, has no B."""
        return name in self.model.parameters

    @property
    def path(self) -> Array | None:
        """The path of the sequence that this case is about, if the problem gives one."""
        return self.paths[self.working.index if self.working else 0]

    @property
    def states(self) -> tuple[str, ...]:
        """The labels of the states that emit."""
        return tuple(map(str, self.model.states))

    @property
    def symbols(self) -> tuple[str, ...]:
        if not self.model.symbols:
            raise InputError("this needs a model that emits symbols, and not numbers.")
        return tuple(map(str, self.model.symbols))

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
        if self.original is not None:  # its states are not those of the tables on the sheet
            own = {key: table for key, table in own.items() if self._can_use(key, table)}
        if not own:
            return self
        return replace(self, working=self.model_work.carrying_on(own))

    def _can_use(self, key: tuple[str, int | str], own: Array) -> bool:
        """Whether it can carry on from this answer. A table of the model must be the right size."""
        name, table = key
        return name != "model" or own.size == self.model.parameters[str(table)].size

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
        for way in carried_ways(self.working):
            tables = dict(self.tables)
            for (name, table), own in way.own.items():
                if name == "model":
                    tables[str(table)] = _with_own_entries(tables[str(table)], own)
            yield replace(self, working=way, tables=tables)

    @cached_property
    def unobserved(self) -> "Case":
        """The same case, before anything has been observed."""
        work = self.model_work
        working = Working(work.given, [_no_observations(work.given)], work.prior)
        return replace(self, working=working, paths=(None,))

    # Silent states

    def along_routes(self, path: Any = None) -> "Case":
        """The case for scoring or counting along paths that name silent states.

        In it, `states` and `paths` include the silent states. A `path` takes the place of the
        problem's own. If no path names a silent state, this case serves as it is.
        """
        if not self.model.silent:
            return self
        work = self.model_work
        routes = dict(enumerate(self.named_paths)) if path is None else {work.index: path}
        routes = {k: labels for k, labels in routes.items() if labels}  # by index of the sequence
        if not any(self._names_a_silent_state(labels) for labels in routes.values()):
            return self
        working, found = along_routes(work, routes)
        paths = [found.get(k) for k in range(len(work.sequences))]
        return replace(self, working=working, paths=paths, original=self)

    def _names_a_silent_state(self, path: Any) -> bool:
        chain = self.model.chain
        return any(j in chain.silent for j in state_indices(chain.states, path))

    @property
    def is_along_routes(self) -> bool:
        """Whether its paths hold silent states too."""
        return self.model_work.is_along_routes

    def folded(self) -> "Case":
        """The same case, with the silent states folded into the moves between the others."""
        if not self.model.silent:
            return self
        work = self.model_work
        working = type(work)(self.model.folded, work.sequences).on(work.index)
        return replace(self, working=working, original=self)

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


def _emitting_path(model: HMM, labels: Sequence[str]) -> Array | None:
    """The indices of a path's states that emit, or None if there is no path."""
    if not labels:
        return None
    silent = set(map(str, model.silent))
    return state_indices(model.states, [label for label in labels if label not in silent])


def _with_own_entries(stored: Any, own: Array) -> Any:
    """A stored table, with the student's own number wherever they wrote one."""
    if not isinstance(stored, list):  # a plain chain's emission is only a word
        return stored
    # A silent state's row of B is stored as [], and the student has no boxes for it.
    written = [k for k, row in enumerate(stored) if row != []]
    theirs = overlaid(np.array([stored[k] for k in written], object), own)
    table = list(stored)
    for k, row in zip(written, theirs.astype(str).tolist(), strict=True):
        table[k] = row
    return table
