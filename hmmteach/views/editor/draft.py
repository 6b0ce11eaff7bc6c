"""A model and its observations exactly as they are typed in the editor, finished or not.

A box of the editor is named by its place, such as "observations", "states:0" or "transition:0:1".
A `noun` is "states" or "symbols".
"""

import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import msgspec
import numpy as np

from hmmteach import modelfile
from hmmteach.core import HMM, Chain, Emitter
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label, labels
from hmmteach.inputs.numbers import Array, Number, exact, simplest_fraction
from hmmteach.inputs.observations import Observed, observe
from hmmteach.notation import get_notation
from hmmteach.training.entries import rescaled
from hmmteach.views.widgets.inputs import written_out

Rows: TypeAlias = list[list[str]]
# For each row or column after a change, the index that it had before, or None if it is new.
Sources: TypeAlias = Sequence[int | None]

MAX_STATES = 24  # that emit; there may be as many silent ones again
MAX_SYMBOLS = 64


class Draft(msgspec.Struct):
    """The text of every box of the editor. Its fields are also the format of its file.

    Attributes
    ----------
    states
        The names of all the states, silent ones included.
    symbols
        The names of the columns of B: its symbols, or the parameters of its family.
    tables
        The rows of "initial", "transition" and "emission". π is one row. With `has_end`, each row
        of A ends with the state's end probability. B has a row for every state. That of a silent
        state is not shown, and is used only if the state is made to emit.
    observations
        The text of the observations.
    spelt_in
        The symbols in which the observations are written: the last valid value of `symbols`.
    whole_labels
        For each noun, the names that stand for whole numbers, and not for words.
    floats, as_typed
        Whether the model is in floats, and whether its rows need not sum to 1.
    family
        The name of the family, such as "Poisson". It is unset if B is a table of probabilities.
    unknown
        The symbol that stands for any other.
    silent
        The indices of the silent states. While it is unset, the editor offers no silent states.
    features
        For several features, the file of a model of one state that emits them. It gives their
        names and their kinds, which the editor cannot change.
    """

    states: list[str]
    symbols: list[str]
    tables: dict[str, Rows]
    observations: str
    spelt_in: list[str]
    whole_labels: dict[str, list[str]]
    has_end: bool = False
    floats: bool = False
    as_typed: bool = False
    format: int = 1
    # An unset field is left out of the JSON. So adding such a field does not change the digest of
    # a draft that lacks it, by which that draft's files are found.
    family: str | msgspec.UnsetType = msgspec.UNSET
    unknown: str | msgspec.UnsetType = msgspec.UNSET
    silent: list[int] | msgspec.UnsetType = msgspec.UNSET
    features: str | msgspec.UnsetType = msgspec.UNSET

    @classmethod
    def of(cls, model: HMM, observations: str) -> "Draft":
        """The draft of a model's own parameters, with its silent states in place."""
        if model.kind == "symbolic":
            raise InputError("The editor takes numbers, and this model holds sympy expressions.")
        chain, emitter = model.chain, model.emitter
        _check_size(model.J, model.K, len(chain.silent))
        _check_features(emitter)
        has_end = _needs_end_column(chain)
        # `moves` has the end probabilities as its last column, and π as its last row.
        leaving = chain.moves[:-1] if has_end else chain.transition
        draft = cls(
            states=list(map(str, chain.states)),
            symbols=list(map(str, emitter.column_names)),
            tables={
                "initial": _written_rows(chain.initial[np.newaxis]),
                "transition": _written_rows(leaving),
                "emission": _written_rows(emitter.matrix),
            },
            observations=observations,
            spelt_in=list(map(str, model.symbols)),
            whole_labels={
                "states": _whole_numbers_among(chain.states),
                "symbols": _whole_numbers_among(model.symbols),
            },
            has_end=has_end,
            floats=model.kind == "float",
            as_typed=model.row_sums == "as typed",
            family=msgspec.UNSET if emitter.probability_tables else emitter.title,
        )
        if emitter.features:
            draft.symbols = list(map(str, emitter.column_headings))
            draft.features = modelfile.to_toml(HMM([1], [[1]], emitter[:1]))
        if model.symbols.unknown is not None:
            draft.unknown = str(model.symbols.unknown)
        if chain.silent:
            draft.silent = sorted(chain.silent)
            for j in draft.silent:
                draft.tables["emission"].insert(j, draft._new_emission_row())
        return draft

    # What it holds

    @property
    def emits_symbols(self) -> bool:
        """Whether B is a table of probabilities, whose columns can be added and renamed."""
        return self.family is msgspec.UNSET

    @property
    def of_features(self) -> Emitter | None:
        """An emitter of its several features, whose `with_matrix` takes the numbers of B."""
        return _emitter_in(self.features) if self.features else None

    @property
    def offers_silent_states(self) -> bool:
        """Whether each state has a box to tick, which makes it silent."""
        return self.silent is not msgspec.UNSET

    @property
    def silent_indices(self) -> list[int]:
        """The indices of the states that emit nothing."""
        return self.silent or []

    @property
    def emitting_indices(self) -> list[int]:
        """The indices of the states that emit."""
        return [j for j in range(len(self.states)) if j not in self.silent_indices]

    def names(self, noun: str) -> list[str]:
        """The names of the states or of the symbols, as they are typed."""
        return self.states if noun == "states" else self.symbols

    def labels(self, noun: str) -> list[Label]:
        """The same as a model's labels: without spaces around them, and some as numbers."""
        texts = (name.strip() or name for name in self.names(noun))  # a space can be a symbol
        return [int(text) if text in self.whole_labels[noun] else text for text in texts]

    def headings(self, table: str) -> tuple[list[str], list[str]]:
        """The headings of a table's rows, and those of its columns."""
        if table == "initial":
            return ["start"], self.states
        if table == "transition":
            return self.states, [*self.states, "end"] if self.has_end else self.states
        if self.emits_symbols or self.features:
            return self.states, self.symbols
        return self.states, [name.removesuffix("s") for name in self.symbols]  # "rate", for "rates"

    def shown_rows(self, table: str) -> list[int]:
        """The indices of the rows of a table that have boxes."""
        if table == "emission":
            return self.emitting_indices
        return list(range(len(self.tables[table])))

    def is_probability(self, table: str) -> bool:
        """Whether the table's rows must sum to 1."""
        return table != "emission" or self.emits_symbols

    def text_at(self, place: str) -> str | None:
        """The text of a box, or None if there is no such box."""
        name, *index = place.split(":")
        if name == "observations":
            return self.observations
        with suppress(IndexError):
            if name in self.tables:
                return self.tables[name][int(index[0])][int(index[1])]
            return self.names(name)[int(index[0])]
        return None

    # Changing it

    def type(self, place: str, text: str) -> None:
        """Put text in a box."""
        name, *index = place.split(":")
        if name == "observations":
            self.observations = text
        elif name in self.tables:
            self.tables[name][int(index[0])][int(index[1])] = text
        else:
            self.names(name)[int(index[0])] = text
            self._respell_observations()

    def _respell_observations(self) -> None:
        """If the symbols have been renamed, rename them in the observations too."""
        with suppress(InputError):
            new = labels("symbols", self.labels("symbols"))
            old = self.spelt_in
            self.spelt_in = list(map(str, new))
            if old != self.spelt_in and len(old) == len(new):
                # Read the text by the old names, and write the same indices by the new ones.
                codes = observe(tuple(old), self.observations).values
                self.observations = written_out(Observed(new, codes))

    def set_family(self, name: str) -> None:
        """Start B afresh as a "table", or as "Poisson" or "Gaussian" with states that differ."""
        if name == (self.family or "table"):
            return
        J = len(self.states)
        first_columns = {
            "table": {"a": ["1/2"] * J, "b": ["1/2"] * J},
            "Poisson": {"rates": [str(2 + 5 * j) for j in range(J)]},
            "Gaussian": {"means": [str(3 * j) for j in range(J)], "sds": ["1"] * J},
        }
        columns = first_columns[name]
        self.family = msgspec.UNSET if name == "table" else name
        self.symbols = list(columns)
        self.tables["emission"] = [list(row) for row in zip(*columns.values(), strict=True)]
        self.unknown = self.features = msgspec.UNSET
        self.spelt_in = []
        self.whole_labels["symbols"] = []

    def set_end(self, wanted: bool) -> None:
        """Add or remove the column of end probabilities."""
        if wanted != self.has_end:
            rows = self.tables["transition"]
            self.tables["transition"] = [[*row, "0"] if wanted else row[:-1] for row in rows]
            self.has_end = wanted

    def offer_silent_states(self, wanted: bool) -> None:
        """Show or hide the boxes that make a state silent. Hiding them makes every state emit."""
        if wanted:
            self.silent = self.silent_indices  # an empty list, if it was unset
        else:
            _check_size(len(self.states), len(self.symbols))
            self.silent = msgspec.UNSET

    def toggle_silent(self, j: int) -> None:
        """Make state j silent if it emits, and make it emit if it is silent."""
        silent = sorted(set(self.silent_indices) ^ {j})
        _check_size(len(self.states) - len(silent), len(self.symbols), len(silent))
        self.silent = silent

    def add(self, noun: str) -> None:
        """Add a state or a symbol at the end, with a name like those of the others."""
        names = self.names(noun)
        are_numbered = all(name.isdecimal() and len(name) < 9 for name in names)
        if are_numbered:
            new = str(max(map(int, names)) + 1)
            if self.whole_labels[noun]:
                self.whole_labels[noun].append(new)
        else:
            new = _unused_name(noun, names)
        self.arrange(noun, [*names, new], [*range(len(names)), None])

    def remove(self, noun: str, index: int) -> None:
        """Remove a state or a symbol, unless it is the only one."""
        names = self.names(noun)
        if kept := [i for i in range(len(names)) if i != index]:
            self.arrange(noun, [names[i] for i in kept], kept)

    def arrange(self, noun: str, names: Sequence[str], sources: Sources) -> None:
        """Add, remove, rename or reorder states or symbols, and move their entries with them."""
        if noun == "symbols":
            self._arrange_symbols(names, sources)
        else:
            self._arrange_states(names, sources)

    def _arrange_symbols(self, names: Sequence[str], sources: Sources) -> None:
        _check_size(len(self.emitting_indices), len(names))
        self.tables["emission"] = [_picked(row, sources) for row in self.tables["emission"]]
        if list(sources) != list(range(len(self.symbols))):
            self.spelt_in = []  # these are other symbols, not new names for the same ones
        self.symbols = list(names)
        self._respell_observations()

    def _arrange_states(self, names: Sequence[str], sources: Sources) -> None:
        """`arrange` for states. A new state emits, and at first it moves only to itself."""
        silent = [j for j, old in enumerate(sources) if old in self.silent_indices]
        _check_size(len(names) - len(silent), len(self.symbols), len(silent))
        columns = list(sources)
        if self.has_end:
            columns.append(len(self.states))  # the end column stays last

        transition, emission = [], []
        for j, old in enumerate(sources):
            if old is None:
                transition.append(["1" if k == j else "0" for k in range(len(columns))])
                emission.append(self._new_emission_row())
            else:
                transition.append(_picked(self.tables["transition"][old], columns))
                emission.append(list(self.tables["emission"][old]))
        initial = [_picked(self.tables["initial"][0], sources)]
        self.tables = {"initial": initial, "transition": transition, "emission": emission}
        self.states = list(names)
        if self.offers_silent_states:
            self.silent = silent

    def _new_emission_row(self) -> list[str]:
        """Equal probabilities, or a copy of the last state's parameters."""
        if self.emits_symbols:
            K = len(self.symbols)
            return [written(Fraction(1, K))] * K
        return list(self.tables["emission"][-1])

    def normalise(self) -> None:
        """Divide each row of probabilities by its sum."""
        for name, rows in self.tables.items():
            if self.is_probability(name):
                for i in self.shown_rows(name):
                    rows[i] = self._normalised(rows[i])

    def _normalised(self, row: list[str]) -> list[str]:
        """The row divided by its sum. One that is right, or cannot be divided, stays as it is."""
        try:
            values = [value_of(text) for text in row]
        except InputError:
            return row
        total = sum(values)
        if min(values) < 0 or total == 0 or abs(total - 1) <= 1e-12:
            return row
        return [written(float(x) if self.floats else x) for x in rescaled(values)]


def letter(table: str) -> str:
    """What the notation in use calls a table: π, A or B in the lecture's."""
    return get_notation().text({"initial": r"\pi", "transition": "A", "emission": "B"}[table])


def value_of(text: str) -> Fraction:
    """The number in a box. An empty box is 0, as in a spreadsheet."""
    value: Fraction = exact(text.strip() or 0)
    return value


def written(value: Number) -> str:
    """The usual way to type a number, with every digit that it needs: 0.25, 1/3 or 1e-05."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if abs(value) > 1e-290 else _in_full(value)
    # A model reads the float 0.123456789 as a fraction that nobody would recognise.
    if value.denominator > 10**6 and simplest_fraction(float(value)) == value:
        return written(float(value))
    if 10**6 % value.denominator == 0:  # it has at most six decimal places
        return _in_full(float(value))
    return str(value)


def _in_full(value: float) -> str:
    """A float with no power of ten."""
    return np.format_float_positional(value, trim="-")


@lru_cache(maxsize=16)  # every keystroke needs it
def _emitter_in(model_file: str) -> Emitter:
    return modelfile.from_toml(model_file).emitter


def _written_rows(table: Array) -> Rows:
    return [[written(value) for value in row] for row in table.tolist()]


def _whole_numbers_among(given: Sequence[Label]) -> list[str]:
    return [str(label) for label in given if isinstance(label, int)]


def _needs_end_column(chain: Chain) -> bool:
    """Whether there are end probabilities, other than the 1 that an end state gets by itself."""
    if chain.end is None:
        return False
    ends = chain.ends
    implied = [1 if j in ends else 0 for j in range(len(chain.states))]
    return not ends or chain.end.tolist() != implied


def _picked(row: list[str], sources: Sources) -> list[str]:
    """A row's entries in their new order, with 0 in each new column."""
    return ["0" if old is None else row[old] for old in sources]


def _unused_name(noun: str, names: list[str]) -> str:
    """A name such as "state3" that is not yet taken."""
    candidates: Iterable[str] = (f"{noun[:-1]}{n}" for n in itertools.count(len(names) + 1))
    if noun == "symbols" and all(len(name) == 1 for name in names):
        # One-letter symbols stay one letter long, so that observations can still run together.
        candidates = itertools.chain("XYZWVU", candidates)
    taken = {name.strip().lower() for name in names}
    return next(name for name in candidates if name.lower() not in taken)


def _check_features(emitter: Emitter) -> None:
    """Refuse features that need too many columns, or whose values could not be read from text."""
    for feature in emitter.features:
        for symbol in map(str, emitter.marginal(feature).symbols):
            if set(symbol) & set("();") or symbol != symbol.strip():
                raise InputError(
                    f"The editor cannot write the symbol {symbol!r} of feature {feature!r}. Such a "
                    "symbol must have no round bracket, no semicolon, and no space at either end."
                )
    count = len(emitter.column_names)
    if count > MAX_SYMBOLS:
        raise InputError(
            f"The editor takes up to {MAX_SYMBOLS} emission parameters for each state, and this "
            f"model has {count:,}. Change it with model.replace(emission=…), or in a model file."
        )


def _check_size(J: int, K: int, silent: int = 0) -> None:
    """Refuse too many states that emit (J), symbols (K), or silent states."""
    advice = "Build a larger model with hmmteach.HMM, or in a model file."
    if J > MAX_STATES or K > MAX_SYMBOLS:
        raise InputError(
            f"The editor takes up to {MAX_STATES} states and {MAX_SYMBOLS} symbols, not {J:,} and "
            f"{K:,}. {advice}"
        )
    if silent > MAX_STATES:
        raise InputError(
            f"The editor takes up to {MAX_STATES} silent states, not {silent:,}. {advice}"
        )
