"""What makes a model a value: its parts, changed copies, equality and pickling."""

from collections.abc import Callable, Hashable, Mapping, Sized
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from hmmteach.core.arithmetic import Arithmetic, arithmetic_of
from hmmteach.core.chain import OUTSIDE, Chain
from hmmteach.core.emissions import Emitter
from hmmteach.core.folding import Folding
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Alphabet, Label, labels
from hmmteach.inputs.labelled import labels_in
from hmmteach.inputs.numbers import Array, exact, read_only
from hmmteach.inputs.probabilities import TABLES, Kind, in_floats
from hmmteach.inputs.rows import RowSums

T = TypeVar("T")

_ARGUMENTS = ("states", "symbols", *TABLES, "row_sums")
_RARER_ARGUMENTS = ("prior", "silent", "unknown")


@dataclass(frozen=True, eq=False, repr=False)
class ModelValue:
    """The half of `HMM` that the lecture has no use for."""

    # What the recursions read. A move includes its routes through any silent states.
    states: tuple[Label, ...]  # those that emit, which are the values that X_n can take
    symbols: Alphabet  # none, if the model emits numbers
    initial: Array  # π[j]    = P(X_0 = j)
    transition: Array  # a[i, j] = P(X_{n+1} = j | X_n = i)
    emission: Any  # b[j, k] = P(Y_n = k | X_n = j), or a family such as Poisson
    end: Array | None  # end[j]  = P(the sequence stops | X_n = j); the lecture has none

    # What those are made from
    chain: Chain
    emitter: Emitter
    row_sums: RowSums
    arithmetic: Arithmetic
    cache: dict[Hashable, Any]  # see `cached`

    @classmethod
    def from_parts(
        cls,
        chain: Chain,
        emitter: Emitter,
        row_sums: RowSums = "check",
        arithmetic: Arithmetic | None = None,
    ) -> Self:
        """A model of parts that are known to fit, with no checks: they would slow EM down."""
        model = cls.__new__(cls)
        model._set_parts(chain, emitter, row_sums, arithmetic or arithmetic_of(chain.initial))
        return model

    def _set_parts(
        self, chain: Chain, emitter: Emitter, row_sums: RowSums, arithmetic: Arithmetic
    ) -> None:
        cache: dict[Hashable, Any] = {}
        emitting = chain
        if chain.silent:  # the property `all_routes` will find this folding in the cache
            cache["all routes"] = Folding(chain)
            emitting = cache["all routes"].folded
        ModelValue.__init__(
            self,
            states=emitting.states,
            symbols=emitter.symbols,
            initial=emitting.initial,
            transition=emitting.transition,
            emission=emitter.as_given,
            end=emitting.end,
            chain=chain,
            emitter=emitter,
            row_sums=row_sums,
            arithmetic=arithmetic,
            cache=cache,
        )

    def cached(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Something that depends on the model alone, worked out only the first time."""
        if key not in self.cache:
            self.cache[key] = work_out()
        result: T = self.cache[key]
        return result

    @property
    def parameters(self) -> dict[str, Array]:
        """The tables of probabilities as they were given, by name: π, A, and any B and end.

        Silent states have their rows and columns in π, A and end.
        """
        chain = self.chain
        tables = {"initial": chain.initial, "transition": chain.transition}
        tables |= self.emitter.probability_tables
        if chain.end is not None:
            tables["end"] = chain.end
        return tables

    @property
    def kind(self) -> Kind:
        """The kind of number in the tables: "exact", "float" or "symbolic"."""
        return self.arithmetic.kind

    @property
    def all_routes(self) -> Folding:
        """The sum of the routes through silent states, from each state to each other."""
        return self.cached("all routes", lambda: Folding(self.chain))

    @property
    def best_routes(self) -> Folding:
        """The best route through silent states, from each state to each other."""
        return self.cached("best routes", lambda: Folding(self.chain, best=True))

    @property
    def folded(self) -> Self:
        """The model with no silent states in which each move is the sum of its routes."""
        if not self.chain.silent:
            return self
        return self.cached("folded", lambda: self._folded_by(self.all_routes))

    @property
    def folded_for_viterbi(self) -> Self:
        """The model with no silent states in which each move is the best of its routes."""
        if not self.chain.silent:
            return self
        return self.cached("folded for Viterbi", lambda: self._folded_by(self.best_routes))

    def _folded_by(self, folding: Folding) -> Self:
        # Its rows need not sum to 1: it lacks the other routes, or the chance of emitting nothing.
        return self.from_parts(folding.folded, self.emitter, "as typed", self.arithmetic)

    def replace(self, **changes: Any) -> Self:
        """A copy with some of the constructor's arguments changed.

        Parameters
        ----------
        **changes
            Any arguments of `HMM`. The copy is checked as a new model is. Silent states stay,
            unless a change is written for the emitting states alone: a list of that length, or a
            `transition` that names no silent state. Then the copy is made from `model.folded`.

        Returns
        -------
        HMM

        Examples
        --------
        >>> import hmmteach as ht
        >>> ht.examples.casino.replace(initial=[1, 0]).initial.tolist()
        [Fraction(1, 1), Fraction(0, 1)]
        """
        not_arguments = sorted(changes.keys() - {*_ARGUMENTS, *_RARER_ARGUMENTS})
        if not_arguments:
            raise InputError(
                f"A model has no {not_arguments[0]!r} to replace, only {', '.join(_ARGUMENTS)}."
            )
        has_new_names = changes.get("states") is not None
        if has_new_names:
            changes["states"] = labels("states", changes["states"])  # an iterator has no length
        if self.chain.silent and self._are_for_emitting_states(changes):
            return self._checked_as_folded().replace(**changes)
        kept = self._arguments()
        if "emission" in changes and _brings_its_own_symbols(changes["emission"]):
            kept["symbols"] = None
        if "prior" in changes:
            del kept["initial"]
        if has_new_names:  # the states in the same places stay silent
            names = changes["states"]
            kept["silent"] = [name for j, name in enumerate(names) if j in self.chain.silent]
        return type(self)(**kept | changes)

    def _are_for_emitting_states(self, changes: Mapping[str, Any]) -> bool:
        """Are the changes written for the emitting states alone, as `model.transition` is?"""
        if "silent" in changes:
            return False
        named, _ = labels_in({"transition": changes.get("transition")})
        if named:
            silent = self.chain.labels(self.chain.silent)
            return set(map(str, silent)).isdisjoint(map(str, named))
        for name in ("states", "initial", "prior", "transition", "end"):
            given = changes.get(name)
            is_list = isinstance(given, Sized) and not isinstance(given, Mapping)
            if is_list and len(changes[name]) == len(self.chain.emitting):
                return True
        return False

    def _checked_as_folded(self) -> Self:
        """`folded` with this model's `row_sums`, unless its π rightly sums to less than 1."""
        may_emit_nothing = self.all_routes.moves[OUTSIDE, OUTSIDE] != 0
        row_sums = "as typed" if may_emit_nothing else self.row_sums
        return self.from_parts(self.folded.chain, self.emitter, row_sums)

    def with_valid_tables(
        self, tables: Mapping[str, Any], arithmetic: Arithmetic | None = None
    ) -> Self:
        """`replace` with no checks. Arrays are as in `parameters`; "emission" may be an emitter."""
        old = self.chain
        end = tables.get("end", old.end)
        chain = Chain(
            states=old.states,
            initial=read_only(tables.get("initial", old.initial)),
            transition=read_only(tables.get("transition", old.transition)),
            end=None if end is None else read_only(end),
            silent=old.silent,
        )
        emitter = tables.get("emission", self.emitter)
        if isinstance(emitter, np.ndarray):
            emitter = self.emitter.with_matrix(emitter)
        return self.from_parts(chain, emitter, self.row_sums, arithmetic)

    def as_floats(self) -> Self:
        """The same model in floats, which is quick for observations of any length.

        Examples
        --------
        >>> import hmmteach as ht
        >>> ht.examples.casino.as_floats().transition
        array([[0.95, 0.05],
               [0.1 , 0.9 ]])
        """
        if self.kind == "float":
            return self
        return self.cached("floats", lambda: self.with_valid_tables(in_floats(self.parameters)))

    def remember_floats(self, tables: Mapping[str, Array]) -> None:
        """Give `as_floats` its tables, for a caller that has them already."""
        self.cache["floats"] = self.with_valid_tables(tables)

    def as_fractions(self) -> Self:
        """The same model with each float as the simplest fraction that rounds to it.

        Examples
        --------
        >>> import hmmteach as ht
        >>> ht.examples.casino.as_floats().as_fractions().transition[0, 1]
        Fraction(1, 20)
        """
        if self.kind == "exact":
            return self
        convert = np.frompyfunc(exact, 1, 1)
        return self.replace(**{name: convert(table) for name, table in self.parameters.items()})

    def _arguments(self) -> dict[str, Any]:
        """What the constructor needs to make this model."""
        arguments = {
            "states": self.chain.states,
            "symbols": self.emitter.symbols or None,
            "initial": self.chain.initial,
            "transition": self.chain.transition,
            "emission": self.emitter.as_given,
            "end": self.chain.end,
            "row_sums": self.row_sums,
        }
        if self.chain.silent:
            arguments["silent"] = self.chain.labels(self.chain.silent)
        return arguments

    def _identity(self) -> Hashable:
        """What equal models share."""
        moves = tuple(tuple(table.flat) for table in self.chain.tables.values())
        return self.chain.states, self.chain.silent, self.kind, moves, self.emitter.identity

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModelValue) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._arguments().items())
        return f"{type(self).__name__}({arguments})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, since a copied array would be writeable again.
        return partial(type(self), **self._arguments()), ()


def _brings_its_own_symbols(emission: Any) -> bool:
    """A family has none, and emission="states" has the names of the states."""
    return hasattr(emission, "log_density") or isinstance(emission, str)
