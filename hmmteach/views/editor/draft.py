"""A model and its observations exactly as typed, finished or not, and what is wrong with them."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeAlias

import msgspec
import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.families import family_named
from hmmteach.inputs.alphabet import Label, labels
from hmmteach.inputs.numbers import Number, exact, simplest_fraction
from hmmteach.inputs.observations import Observed, observe
from hmmteach.inputs.probabilities import SUM_TOLERANCE
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import figures
from hmmteach.training.landscape import rescaled
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.widgets.inputs import written_out

Rows: TypeAlias = list[list[str]]
Sources: TypeAlias = Sequence[int | None]  # for each new row or column, the old one that it keeps

MAX_STATES, MAX_SYMBOLS = 24, 64
MAX_OBSERVATIONS = 200_000


def letter(table: str) -> str:
    return get_notation().text({"initial": r"\pi", "transition": "A", "emission": "B"}[table])


class Draft(msgspec.Struct):
    """Every row of every table should sum to 1: π is one row, and a row of A ends with its end."""

    states: list[str]
    symbols: list[str]
    tables: dict[str, Rows]
    observations: str
    spelt_in: list[str]  # the symbols as they were when they last made sense
    whole_labels: dict[str, list[str]]  # the states and symbols that are numbers, not names
    has_end: bool = False
    floats: bool = False
    as_typed: bool = False
    format: int = 1
    # Absent from most drafts, and so from the digest that names their files.
    family: str | msgspec.UnsetType = msgspec.UNSET  # with one, `symbols` are its parameters
    unknown: str | msgspec.UnsetType = msgspec.UNSET  # the symbol that stands for any other

    @classmethod
    def of(cls, model: HMM, observations: str) -> "Draft":
        if model.kind == "symbolic":
            raise InputError("The editor takes numbers, and this model holds sympy expressions.")
        _check_size(model.J, model.K)
        leaving = [model.transition] if model.end is None else [model.transition, model.end]
        parameters = model.family.parameters if model.family else {}
        tables = {
            "initial": model.initial[np.newaxis],
            "transition": np.column_stack(leaving),
            "emission": np.column_stack([*parameters.values()]) if parameters else model.emission,
        }
        named = {"states": model.states, "symbols": model.symbols}
        return cls(
            list(map(str, model.states)),
            list(map(str, parameters or model.symbols)),
            {name: [list(map(written, row)) for row in t.tolist()] for name, t in tables.items()},
            observations,
            list(map(str, model.symbols)),
            {noun: [str(x) for x in given if isinstance(x, int)] for noun, given in named.items()},
            has_end=model.end is not None,
            floats=model.kind == "float",
            as_typed=model.row_sums == "as typed",
            family=type(model.family).__name__ if model.family else msgspec.UNSET,
            unknown=msgspec.UNSET if (other := model.symbols.unknown) is None else str(other),
        )

    def names(self, noun: str) -> list[str]:
        return self.states if noun == "states" else self.symbols

    def labels(self, noun: str) -> list[Label]:
        texts = (name.strip() or name for name in self.names(noun))  # a space can be a symbol
        return [int(text) if text in self.whole_labels[noun] else text for text in texts]

    def headings(self, table: str) -> tuple[list[str], list[str]]:
        """Of its rows and of its columns."""
        if table == "initial":
            return ["start"], self.states
        moves = [*self.states, *["end"] * self.has_end]
        emitted = [name.removesuffix("s") for name in self.symbols] if self.family else self.symbols
        return self.states, moves if table == "transition" else emitted

    @property
    def emits_symbols(self) -> bool:
        return not self.family

    def is_probability(self, table: str) -> bool:
        return table != "emission" or not self.family

    def set_family(self, name: str) -> None:
        """Start afresh with a table, or with a family whose states differ."""
        if name == (self.family or "table"):
            return
        starts: dict[str, dict[str, Callable[[int], str]]] = {
            "table": {"a": lambda j: "1/2", "b": lambda j: "1/2"},
            "Poisson": {"rates": lambda j: str(2 + 5 * j)},
            "Gaussian": {"means": lambda j: str(3 * j), "sds": lambda j: "1"},
        }
        columns = starts[name]
        self.family, self.unknown = msgspec.UNSET if name == "table" else name, msgspec.UNSET
        self.symbols, self.spelt_in, self.whole_labels["symbols"] = list(columns), [], []
        self.tables["emission"] = [
            [f(j) for f in columns.values()] for j in range(len(self.states))
        ]

    def text_at(self, place: str) -> str | None:
        """What `type` would replace, or None if there is no such place."""
        name, *index = place.split(":")
        if name == "observations":
            return self.observations
        with suppress(IndexError):
            if name in self.tables:
                return self.tables[name][int(index[0])][int(index[1])]
            return self.names(name)[int(index[0])]
        return None

    def type(self, place: str, text: str) -> None:
        """A place is "observations", "states:0" or "transition:0:1"."""
        name, *index = place.split(":")
        if name == "observations":
            self.observations = text
        elif name in self.tables:
            self.tables[name][int(index[0])][int(index[1])] = text
        else:
            self.names(name)[int(index[0])] = text
            self.respell()

    def respell(self) -> None:
        """When symbols are renamed, rename them in the observations too."""
        with suppress(InputError):
            new = labels("symbols", self.labels("symbols"))
            old, self.spelt_in = self.spelt_in, list(map(str, new))
            if old != self.spelt_in and len(old) == len(new):
                codes = observe(tuple(old), self.observations).values
                self.observations = written_out(Observed(new, codes))

    def arrange(self, noun: str, names: Sequence[str], sources: Sources) -> None:
        """Add, remove, rename or reorder. A new state stays where it is, and emits evenly."""
        tables, J, K = self.tables, len(self.states), len(self.symbols)

        def picked(row: list[str], extra: Sources = ()) -> list[str]:
            return ["0" if old is None else row[old] for old in (*sources, *extra)]

        if noun == "symbols":
            _check_size(J, len(names))
            tables["emission"] = list(map(picked, tables["emission"]))
            self.symbols = list(names)
            if list(sources) != list(range(K)):
                self.spelt_in = []  # these are other symbols, not new names for the same ones
            return self.respell()
        _check_size(len(names), K)
        tables["initial"] = [picked(tables["initial"][0])]
        tables["transition"] = [
            [str(int(i == j)) for j in range(len(names) + self.has_end)]
            if old is None
            else picked(tables["transition"][old], [J] * self.has_end)
            for i, old in enumerate(sources)
        ]
        even = tables["emission"][-1] if self.family else [written(Fraction(1, K))] * K
        tables["emission"] = [[*(even if i is None else tables["emission"][i])] for i in sources]
        self.states = list(names)
        return None

    def add(self, noun: str) -> None:
        names = self.names(noun)
        if all(name.isdecimal() and len(name) < 9 for name in names):
            new = str(max(map(int, names)) + 1)
            self.whole_labels[noun] += [new] * bool(self.whole_labels[noun])
        else:
            # One-letter symbols stay one letter long, so that observations can still run together.
            letters = "XYZWVU" if noun == "symbols" and all(len(n) == 1 for n in names) else ""
            numbered = (f"{noun[:-1]}{n}" for n in itertools.count(len(names) + 1))
            taken = {name.strip().lower() for name in names}
            new = next(n for n in itertools.chain(letters, numbered) if n.lower() not in taken)
        self.arrange(noun, [*names, new], [*range(len(names)), None])

    def remove(self, noun: str, index: int) -> None:
        names = self.names(noun)
        if kept := [i for i in range(len(names)) if i != index]:
            self.arrange(noun, [names[i] for i in kept], kept)

    def set_end(self, wanted: bool) -> None:
        if wanted != self.has_end:
            rows = self.tables["transition"]
            self.tables["transition"] = [[*row, "0"] if wanted else row[:-1] for row in rows]
            self.has_end = wanted

    def normalise(self) -> None:
        """Divide each row by its sum, leaving alone any that is right or cannot be read."""
        for row in (
            row for name in self.tables if self.is_probability(name) for row in self.tables[name]
        ):
            with suppress(InputError):
                values = list(map(value_of, row))
                if min(values) >= 0 and (total := sum(values)) and abs(total - 1) > 1e-12:
                    row[:] = (written(float(x) if self.floats else x) for x in rescaled(values))


def value_of(text: str) -> Fraction:
    """An empty box is 0, as in a spreadsheet."""
    value: Fraction = exact(text.strip() or 0)
    return value


def written(value: Number) -> str:
    """The usual way to type a number, with every digit that it needs."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if abs(value) > 1e-290 else _in_full(value)
    short = 10**6 % value.denominator == 0
    # A model reads the float 0.123456789 as a fraction that nobody would recognise.
    was_a_float = value.denominator > 10**6 and simplest_fraction(float(value)) == value
    return written(float(value)) if was_a_float else _in_full(float(value)) if short else str(value)


def _in_full(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def _check_size(J: int, K: int) -> None:
    if J > MAX_STATES or K > MAX_SYMBOLS:
        raise InputError(
            f"The editor takes up to {MAX_STATES} states and {MAX_SYMBOLS} symbols, not {J:,} and "
            f"{K:,}. Build a larger model with hmmteach.HMM, or in a model file."
        )


class Review:
    """Each fault in a draft, at its place; and the model and observations, if they can be read."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.problems: dict[str, str] = {}  # by place; a whole row's is such as "emission:1"
        self.sums: dict[str, Fraction] = {}  # of each row that can be read
        self._check_names("states")
        self._check_names("symbols")
        tables = {name: self._read(name) for name in draft.tables}
        self.model: HMM | None = None
        try:
            self.model = None if self.problems else self._model(tables)
        except InputError as error:  # such as a family's own objection to a parameter
            self.problems["emission"] = str(error)
        self.observed = self._observed()

    def _check_names(self, noun: str) -> None:
        names = list(map(str, self.draft.labels(noun)))
        for index, name in enumerate(names):
            if not name:
                self.problems[f"{noun}:{index}"] = f"{noun[:-1].title()} {index + 1} needs a name."
            elif name in names[:index]:
                self.problems[f"{noun}:{index}"] = f"Two {noun} are called {shortened(name)!r}."

    def _read(self, name: str) -> list[list[Fraction]]:
        row_names, column_names = self.draft.headings(name)
        rows, off, is_probability = [], [], self.draft.is_probability(name)
        for i, texts in enumerate(self.draft.tables[name]):
            row_name = letter(name) + f", row {shortened(row_names[i])!r}" * (name != "initial")
            row = []
            for j, text in enumerate(texts):
                place = f"{name}:{i}:{j}"
                entry = f"{row_name}, column {shortened(column_names[j])!r}"
                try:
                    row.append(value := value_of(text))
                except InputError as error:
                    self.problems[place] = f"{entry}: {error}."
                    continue
                if is_probability and (value < 0 or (self.draft.as_typed and value > 1)):
                    self.problems[place] = f"{entry}: a probability lies between 0 and 1."
            rows.append(row)
            if is_probability and len(row) == len(texts):
                self.sums[f"{name}:{i}"] = total = sum(row, Fraction())
                if not _is_one(total) and not self.draft.as_typed:
                    off.append((f"{name}:{i}", f"{row_name} sums to {sum_text(total)}, not 1."))
        hint = " The columns do sum to 1, so it looks transposed." * _looks_transposed(rows)
        self.problems |= {place: text + hint for place, text in off}
        return rows

    def _model(self, tables: dict[str, list[list[Fraction]]]) -> HMM:
        draft, J = self.draft, len(self.draft.states)
        emission: Any = tables["emission"]
        symbols = None if draft.family else draft.labels("symbols")
        if draft.family:
            columns = zip(draft.symbols, zip(*emission, strict=True), strict=True)
            emission = family_named(draft.family)(
                **{name: list(values) for name, values in columns}
            )
        model = HMM(
            tables["initial"][0],
            [row[:J] for row in tables["transition"]],
            emission,
            end=[row[J] for row in tables["transition"]] if draft.has_end else None,
            states=draft.labels("states"),
            symbols=symbols,
            unknown=next((x for x in symbols or () if str(x) == draft.unknown), None),
            row_sums="as typed" if draft.as_typed else "check",
        )
        return model.as_floats() if draft.floats else model

    def _observed(self) -> Observed | None:
        if any(place.startswith("symbols") for place in self.problems):
            return None
        try:
            text, symbols = self.draft.observations, self.draft.labels("symbols")
            unfinished = () if self.draft.family else tuple(symbols)
            if not self.model and self.draft.unknown:
                return None
            observed = self.model.observe(text) if self.model else observe(unfinished, text)
            check_length(observed)
        except InputError as error:
            self.problems["observations"] = str(error)
            return None
        return observed


def check_length(observed: Observed) -> None:
    if len(observed) > MAX_OBSERVATIONS:
        raise InputError(
            f"The editor takes up to {MAX_OBSERVATIONS:,} observations, not {len(observed):,}."
        )


def sum_text(total: Fraction) -> str:
    """With enough digits that a sum which is not 1 never reads as 1."""
    return "1" if _is_one(total) else figures(total, 8 if abs(total - 1) < 0.001 else 4)


def _is_one(total: Fraction | int) -> bool:
    return abs(Fraction(total) - 1) <= SUM_TOLERANCE


def _looks_transposed(rows: Sequence[Sequence[Fraction]]) -> bool:
    whole = len(rows) > 1 and len(set(map(len, rows))) == 1
    return whole and all(_is_one(sum(column)) for column in zip(*rows, strict=True))
