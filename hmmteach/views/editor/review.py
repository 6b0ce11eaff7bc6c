"""What is wrong with a draft, and the model and observations that it gives once nothing is."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.families import family_named
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.observations import Observed, observe
from hmmteach.inputs.rows import SUM_TOLERANCE
from hmmteach.notation.numerals import figures
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.editor.draft import Draft, letter, value_of

MAX_OBSERVATIONS = 200_000

_Numbers: TypeAlias = list[list[Fraction]]


class Review:
    """The result of checking a draft.

    Attributes
    ----------
    problems : dict
        A sentence for each fault, by its place. That of a whole row is such as "emission:1".
    sums : dict
        The sum of each row of probabilities that can be read, by its place.
    end_rows : set
        The places of the rows of A that belong to end states. These need not sum to 1.
    model : HMM or None
        The model, if nothing is wrong with its boxes.
    observed : Observed or None
        The observations, if they can be read.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.problems: dict[str, str] = {}
        self.sums: dict[str, Fraction] = {}
        self.end_rows: set[str] = set()
        self._check_names("states")
        self._check_names("symbols")
        if not draft.emitting_indices:
            self.problems["emission"] = "Every state is silent, so the model emits nothing."
        tables = {name: self._read_table(name) for name in draft.tables}
        self.model = None if self.problems else self._checked_model(tables)
        self.observed = self._checked_observations()

    @property
    def first_problem(self) -> str:
        """The sentence for the first fault. There must be one."""
        return next(iter(self.problems.values()))

    def _check_names(self, noun: str) -> None:
        names = list(map(str, self.draft.labels(noun)))
        for index, name in enumerate(names):
            if not name:
                self.problems[f"{noun}:{index}"] = f"{noun[:-1].title()} {index + 1} needs a name."
            elif name in names[:index]:
                self.problems[f"{noun}:{index}"] = f"Two {noun} are called {shortened(name)!r}."

    def _read_table(self, name: str) -> _Numbers:
        """The numbers in the rows that are shown, with a problem for each that is wrong."""
        rows = {i: self._read_row(name, i) for i in self.draft.shown_rows(name)}
        if self.draft.is_probability(name):
            self._check_sums(name, rows)
        return list(rows.values())

    def _read_row(self, name: str, i: int) -> list[Fraction]:
        """The numbers of one row. A box that cannot be read is left out."""
        is_probability = self.draft.is_probability(name)
        row = []
        for j, text in enumerate(self.draft.tables[name][i]):
            try:
                value = value_of(text)
            except InputError as error:
                self._blame_box(name, i, j, str(error))
                continue
            row.append(value)
            # Where the sums are checked, an entry above 1 is reported by its row's sum.
            if is_probability and (value < 0 or (self.draft.as_typed and value > 1)):
                self._blame_box(name, i, j, "a probability lies between 0 and 1")
        return row

    def _blame_box(self, name: str, i: int, j: int, fault: str) -> None:
        _, column_names = self.draft.headings(name)
        column = shortened(column_names[j])
        self.problems[f"{name}:{i}:{j}"] = f"{self._row_name(name, i)}, column {column!r}: {fault}."

    def _row_name(self, name: str, i: int) -> str:
        if name == "initial":
            return letter(name)
        return f"{letter(name)}, row {shortened(self.draft.states[i])!r}"

    def _check_sums(self, name: str, rows: dict[int, list[Fraction]]) -> None:
        for i, row in rows.items():
            if len(row) < len(self.draft.tables[name][i]):
                continue  # one of its boxes could not be read
            place = f"{name}:{i}"
            total = self.sums[place] = sum(row, Fraction())
            if name == "transition" and self._is_end_state(i, row):
                self.end_rows.add(place)
            elif not _is_one(total) and not self.draft.as_typed:
                problem = f"{self._row_name(name, i)} sums to {sum_text(total)}, not 1."
                if _looks_transposed(list(rows.values())):
                    problem += " The columns do sum to 1, so it looks transposed."
                self.problems[place] = problem

    def _is_end_state(self, i: int, row: list[Fraction]) -> bool:
        """Whether state i is silent and leads nowhere, so that a path ends on reaching it."""
        return i in self.draft.silent_indices and not any(row[:i] + row[i + 1 :])

    def _checked_model(self, tables: dict[str, _Numbers]) -> HMM | None:
        """The model, unless it has a fault that no single box or row shows."""
        for i, row in zip(self.draft.emitting_indices, tables["emission"], strict=True):
            try:
                self._emission([row])
            except InputError as error:  # such as a negative rate
                self.problems[f"emission:{i}"] = f"{self._row_name('emission', i)}: {error}"
        if self.problems:
            return None
        try:
            emission = self._emission(tables["emission"])
            return self._model(tables["initial"][0], tables["transition"], emission)
        except InputError as error:  # such as silent states that a path can never leave
            self.problems["transition"] = str(error)
            return None

    def _emission(self, rows: _Numbers) -> Any:
        """The table B, or the family whose parameters are the columns."""
        if self.draft.emits_symbols:
            return rows
        if (features := self.draft.of_features) is not None:
            return features.with_matrix(np.array(rows, float))
        parameters = {name: [row[k] for row in rows] for k, name in enumerate(self.draft.symbols)}
        return family_named(str(self.draft.family))(**parameters)

    def _model(self, initial: list[Fraction], leaving: _Numbers, emission: Any) -> HMM:
        """`leaving` is A, with the end probabilities as one more column if the draft has them."""
        draft = self.draft
        states = draft.labels("states")
        symbols = self._symbols()
        J = len(states)
        model = HMM(
            initial,
            [row[:J] for row in leaving],
            emission,
            end=[row[J] for row in leaving] if draft.has_end else None,
            states=states,
            symbols=symbols or None,
            silent=[states[j] for j in draft.silent_indices],
            unknown=next((symbol for symbol in symbols if str(symbol) == draft.unknown), None),
            row_sums="as typed" if draft.as_typed else "check",
        )
        return model.as_floats() if draft.floats else model

    def _symbols(self) -> tuple[Label, ...]:
        """The model's symbols. One that emits numbers has none."""
        return tuple(self.draft.labels("symbols")) if self.draft.emits_symbols else ()

    def _checked_observations(self) -> Observed | None:
        """The observations. They are checked even while the model is unfinished, if possible."""
        if any(place.startswith("symbols") for place in self.problems):
            return None
        if not self.model and self.draft.unknown:  # only a model knows of the unknown symbol
            return None
        text = self.draft.observations
        reader = self.model or self.draft.of_features
        try:
            observed = observe(self._symbols(), text) if reader is None else reader.observe(text)
            check_length(observed)
        except InputError as error:
            self.problems["observations"] = str(error)
            return None
        return observed


def check_length(observed: Observed) -> None:
    """Refuse more observations than the editor can show."""
    if len(observed) > MAX_OBSERVATIONS:
        raise InputError(
            f"The editor takes up to {MAX_OBSERVATIONS:,} observations, not {len(observed):,}."
        )


def sum_text(total: Fraction) -> str:
    """A row's sum, with enough digits that a sum which is not 1 never reads as 1."""
    if _is_one(total):
        return "1"
    return figures(total, 8 if abs(total - 1) < 0.001 else 4)


def _is_one(total: Fraction | int) -> bool:
    return abs(Fraction(total) - 1) <= SUM_TOLERANCE


def _looks_transposed(rows: Sequence[Sequence[Fraction]]) -> bool:
    """Whether there are several full rows, and every column sums to 1."""
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return False
    return all(_is_one(sum(column)) for column in zip(*rows, strict=True))
