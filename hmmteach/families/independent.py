"""Several features that are independent once the state is known, each of any kind."""

import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from hmmteach.core import HMM, Emitter, Table
from hmmteach.errors import InputAttributeError, InputError
from hmmteach.families.base import Family
from hmmteach.families.distribution import Weighted
from hmmteach.families.joint import Joint
from hmmteach.families.parameters import shared_state_labels
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.features import feature_names, observe_features
from hmmteach.inputs.labelled import labels_in
from hmmteach.inputs.numbers import Array, read_only
from hmmteach.inputs.observations import Observations, Observed, single_values


class Independent(Joint):
    """An emission of several features, each of its own kind: b_j(x) = Π_f b_jf(x_f).

    Once the state is known, the features are independent. A missing value has the factor 1. A
    model that has this emission computes in floats.

    Parameters
    ----------
    parts : dict by feature, or list
        For each feature, what a model of that feature alone would have as its emission: a family,
        such as `Poisson`, `Gaussian` or your own, or a table of probabilities. A table's rows may
        be dicts by symbol. There may be up to 200 features.
    features : names in order, optional
        For a list of parts. By default they are 0, 1, 2, …

    Attributes
    ----------
    means, sds, rates : [j, f]
        Any parameter that all the parts have. `marginal(feature)` gives one part.

    Examples
    --------
    >>> import hmmteach as ht
    >>> both = ht.Independent(
    ...     {
    ...         "calls": ht.Poisson(rates=[1, 8]),
    ...         "door": [{"shut": 0.9, "open": 0.1}, {"shut": 0.3, "open": 0.7}],
    ...     }
    ... )
    >>> office = ht.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], both, states=["quiet", "busy"])
    >>> ht.viterbi(office, [(0, "shut"), (9, None), (7, "open")]).path.tolist()
    ['quiet', 'busy', 'busy']
    """

    parts: tuple[Emitter, ...]

    def __init__(self, parts: Any, features: Iterable[Label] | None = None) -> None:
        if isinstance(parts, Mapping) and features is None:
            features, parts = list(parts), list(parts.values())
        if not isinstance(parts, list | tuple):
            raise InputError(
                "Independent takes a dict of emissions by feature, or a list of them and any "
                f"features=[…]; not {reprlib.repr(parts)}."
            )
        names = feature_names(range(len(parts)) if features is None else features)
        if len(names) != len(parts):
            raise InputError(f"Independent has {len(parts)} parts, but {len(names)} features.")
        states = shared_state_labels(
            {
                name: labels_in({"emission": part})[0]
                for name, part in zip(names, parts, strict=True)
            }
        )
        checked = [_part(name, part, states) for name, part in zip(names, parts, strict=True)]
        for name, part in zip(names, checked, strict=True):
            if len(part.matrix) != len(checked[0].matrix):
                raise InputError(
                    f"Feature {name!r} has {len(part.matrix)} states, but feature {names[0]!r} "
                    f"has {len(checked[0].matrix)}."
                )
        self._set({"parts": tuple(checked), "features": names, "_labels": states})

    @classmethod
    def blank(cls, features: tuple[Label, ...], parts: Iterable[Emitter]) -> Self:
        """One whose parts need no parameters yet. It can `observe`, and make a `first_guess`."""
        return cls._of(parts=tuple(parts), features=features)

    def _with_parts(self, parts: Iterable[Emitter]) -> Self:
        return self._of(parts=tuple(parts), features=self.features)

    def _marginal(self, f: int) -> Emitter:
        return self.parts[f]

    def _named_parts(self) -> Iterator[tuple[Label, Emitter]]:
        return zip(self.features, self.parts, strict=True)

    def _with_columns(self, values: Array) -> Iterator[tuple[Emitter, Array]]:
        """Each part with its column of the values, as that part would have observed it."""
        for part, column in zip(self.parts, values.T, strict=True):
            yield part, single_values(column, part.symbols)

    def __len__(self) -> int:
        return len(self.parts[0].matrix)

    def __getitem__(self, states: Array | slice) -> Self:
        return self._with_parts(part[states] for part in self.parts)

    def __getattr__(self, name: str) -> Array:
        """A parameter that every part has, as [j, f]."""
        if not name.startswith("_") and name in self._shared_parameters():
            return read_only(np.column_stack([part.named_parameters[name] for part in self.parts]))
        raise InputAttributeError(
            f"Not every feature of this {self.title} has {name}. Take one with .marginal(feature)."
        )

    def __repr__(self) -> str:
        parts = {name: _as_typed(part) for name, part in self._named_parts()}
        return f"Independent({parts!r})"

    # b_j(o_n), and refitting

    @property
    def feature_symbols(self) -> tuple[tuple[Label, ...], ...]:
        """The symbols of each part, if any part is a table."""
        symbols = tuple(part.symbols for part in self.parts)
        return symbols if any(symbols) else ()

    @property
    def is_density(self) -> bool:
        """It is, if any feature is a measurement."""
        return any(part.is_density for part in self.parts)

    def observe(self, observations: Observations) -> Observed:
        """Each part checks its own column."""
        return observe_features(observations, self.features, [p.observe for p in self.parts])

    def log_density(self, x: Array) -> Array:
        """Σ_f ln b_jf(x_f)."""
        logs = np.zeros((len(self), len(x)))  # as [j, m], since long rows are quicker
        for part, column in self._with_columns(x):
            if part.discrete and not part.symbols:  # each different count is worked out only once
                counts, codes = Observed((), column).listed
                logs += part.log_table(counts).T.take(codes, axis=1)
            else:
                logs += part.log_table(column).T
        return logs.T

    def refitted(self, counts: Weighted) -> Self:
        """Each part is refitted to its own column, with the same weights."""
        return self._with_parts(
            part.refitted(part.count(column, counts.gamma))
            for part, column in self._with_columns(counts.x)
        )

    def draw(self, rng: np.random.Generator, states: Array) -> Array:
        """An observation from each of these states, as [m, f]. A symbol is given by its index."""
        columns = []
        for part in self.parts:
            if isinstance(part, Family):
                columns.append(part.draw(rng, states))
            else:
                columns.append(part.observe(part.sample(states.tolist(), rng.random)).values)
        return np.array(columns, float).T

    # Its parameters

    @property
    def named_parameters(self) -> dict[str, Array]:
        """Those that all the parts have are [j, f]. Any other is named as in "rates calls"."""
        named = {name: getattr(self, name) for name in self._shared_parameters()}
        for feature, part in self._named_parts():
            for name, values in part.named_parameters.items():
                if name not in named:
                    named[f"{name} {feature}"] = values
        return named

    def _shared_parameters(self) -> list[str]:
        """The names of the parameters that every part has. A table has none."""
        each = [getattr(part, "parameters", {}) for part in self.parts]
        return [name for name in each[0] if all(name in other for other in each)]

    @property
    def column_names(self) -> tuple[Label, ...]:
        """Such as "rates calls", and for a symbol, "door = open"."""
        named = self._named_parts()
        return tuple(_column(f, part, name) for f, part in named for name in part.column_names)

    @property
    def column_headings(self) -> tuple[Label, ...]:
        """The same in the singular."""
        named = self._named_parts()
        return tuple(_column(f, part, name) for f, part in named for name in part.column_headings)

    @property
    def matrix(self) -> Array:
        """The matrices of its parts, side by side."""
        return np.hstack([part.matrix for part in self.parts])

    def with_matrix(self, matrix: Array) -> Self:
        """Each part takes its own columns."""
        stops = np.cumsum([len(part.column_names) for part in self.parts])
        pieces = np.split(np.array(matrix, float), stops[:-1], axis=1)
        return self._with_parts(
            _part(name, part.with_matrix(piece))
            for (name, part), piece in zip(self._named_parts(), pieces, strict=True)
        )

    @property
    def column_scales(self) -> Array:
        """Those of its parts."""
        return np.concatenate([part.column_scales for part in self.parts])

    @property
    def as_written(self) -> dict[str, Any]:
        """A list of the parts, each as a model file has it."""
        parts = [_as_written(part) for part in self.parts]
        return {"family": "independent", "features": self.features, "parts": parts}

    @property
    def identity(self) -> Hashable:
        """That of each part, with its name."""
        return type(self), self.features, tuple(part.identity for part in self.parts)

    # What training needs besides

    @property
    def free_parameters(self) -> int:
        """Those of all its parts."""
        return sum(part.free_parameters for part in self.parts)

    @property
    def sizes(self) -> Array:
        """Those of its first feature."""
        return self.parts[0].sizes

    def first_guess(self, values: Array, gamma: Array, rng: np.random.Generator) -> Self:
        """Each part's own, from the values that it has."""
        parts = []
        for f, (part, column) in enumerate(self._with_columns(values)):
            present = ~np.isnan(values[:, f])
            if not present.any():
                raise InputError(f"Column {self.features[f]!r} has no values to fit.")
            # A state may have none of these values, and then it gets a little of them all.
            weights = gamma[present]
            weights[:, ~weights.any(axis=0)] = 1
            parts.append(part.first_guess(column[present], weights, rng))
        return self._with_parts(parts)

    def loosened(self, room: float) -> Self:
        """Each part is loosened."""
        return self._with_parts(part.loosened(room) for part in self.parts)

    def warnings(self, values: Array) -> tuple[str, ...]:
        """Those of each part, after the name of its feature."""
        return tuple(
            f"Feature {name!r}: {warning}"
            for name, (part, column) in zip(self.features, self._with_columns(values), strict=True)
            for warning in part.warnings(column)
        )


def _part(feature: Label, given: Any, states: Sequence[Any] = ()) -> Emitter:
    """A family or a table as an emitter of floats. If it names its states, they get this order."""
    try:
        if isinstance(given, Joint | str | type):
            raise InputError(
                "give a table, or a family of single values with its parameters, such as "
                f"ht.Poisson(rates=[1, 8]); not {reprlib.repr(given)}."
            )
        if isinstance(given, Family):
            return given.for_states(states) if states else given
        if isinstance(given, Table):
            return checked_table(given.matrix.astype(float), given.symbols)
        return checked_table(given, states=states or None)
    except InputError as error:
        raise InputError(f"Feature {feature!r}: {error}") from None


def checked_table(
    table: Any, symbols: Any = None, unknown: Any = None, states: Any = None
) -> Emitter:
    """A feature's table is read and checked as a model's is, so this makes a model that has it."""
    if not hasattr(table, "__len__") or not len(table):
        raise InputError(f"expected a family or a table, not {reprlib.repr(table)}.")
    J = len(states or table)
    moves = np.full((J, J), 1 / J)  # these floats turn the table into floats too
    return HMM(moves[0], moves, table, states=states, symbols=symbols, unknown=unknown).emitter


def _column(feature: Label, part: Emitter, name: Label) -> str:
    return f"{feature} = {name}" if part.symbols else f"{name} {feature}"


def _as_typed(part: Emitter) -> Any:
    """A family itself, or a table as rows by symbol."""
    if not part.symbols:
        return part
    return [dict(zip(part.symbols, row, strict=True)) for row in part.matrix.tolist()]


def _as_written(part: Emitter) -> Any:
    """In a model file a table needs its own symbols."""
    if not part.symbols:
        return part.as_written
    written: dict[str, Any] = {
        "family": "categorical",
        "symbols": part.symbols,
        "table": part.matrix,
    }
    if part.symbols.unknown is not None:
        written["unknown"] = part.symbols.unknown
    return written
