"""Reading the arguments of a new model. Each message names the table and the way out."""

import reprlib
from collections.abc import Iterable, Sequence, Sized
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Alphabet, Label, labels
from hmmteach.inputs.arguments import is_family
from hmmteach.inputs.labelled import check_one_order, in_order, labels_in
from hmmteach.inputs.numbers import Array, exact, is_symbolic, read_only
from hmmteach.inputs.rows import RowSums, Tables, checked_rows, entry_name, is_not_one
from hmmteach.inputs.silent import begin_state, silent_indices, with_silent_rows, with_stand_ins

Kind: TypeAlias = Literal["exact", "float", "symbolic"]

TABLES = ("initial", "transition", "emission", "end")


class CheckedModel(NamedTuple):
    """The arguments of `HMM`, as arrays. All but `emission` have rows for the silent states."""

    states: tuple[Label, ...]
    silent: tuple[int, ...]  # indices in `states`
    symbols: Alphabet
    initial: Array
    transition: Array
    emission: Any  # a table, or a family
    end: Array | None
    row_sums: RowSums


def checked(
    given: dict[str, Any],
    states: Iterable[Label] | None,
    symbols: Iterable[Label] | None,
    row_sums: RowSums,
    prior: Any = None,
    silent: Iterable[Label] = (),
    unknown: Label | None = None,
) -> CheckedModel:
    """Check the arguments of `HMM`. `given` holds its four tables, with None for one left out."""
    if row_sums not in get_args(RowSums):
        raise InputError(f'row_sums is "check", "normalise" or "as typed", not {row_sums!r}.')
    if prior is not None and given["initial"] is not None:
        raise InputError("Give initial, or a prior for the time before it, but not both.")
    given = {name: table for name, table in given.items() if table is not None}
    if prior is not None:
        given["initial"] = prior  # it gets the same checks

    states = _states(given, states)
    silent_at = silent_indices(states, silent)
    emitting = tuple(label for j, label in enumerate(states) if j not in silent_at)
    family = None
    if is_family(given["emission"]):
        family = _checked_family(given.pop("emission"), emitting, symbols)
        symbols = ()

    tables, symbols = _laid_out(given, states, symbols, silent_at)
    _check_shapes(tables, len(states), len(symbols))
    tables = _one_kind({name: _numbers(name, table, states) for name, table in tables.items()})
    if silent_at:
        tables = with_stand_ins(tables, states, silent_at)
    tables = checked_rows(tables, states, row_sums)
    if row_sums == "normalise":
        row_sums = "check"  # the rows now sum to 1, so a copy of the model needs no rescaling

    if prior is not None:  # it is for the time before the first observation, so take one step
        tables["initial"] = tables["initial"] @ tables["transition"]
        if is_not_one(tables["initial"].sum(keepdims=True)).any():
            row_sums = "as typed"  # π rightly lacks the chance that the sequence is empty
    if family is not None:
        tables = in_floats(tables)
    elif silent_at:  # take the stand-ins out again
        tables["emission"] = np.delete(tables["emission"], silent_at, axis=0)
    if unknown is None:
        unknown = getattr(symbols, "unknown", None)
    tables = {name: read_only(table) for name, table in tables.items()}
    return CheckedModel(
        states=states,
        silent=tuple(silent_at),
        symbols=Alphabet(symbols, unknown),
        initial=tables["initial"],
        transition=tables["transition"],
        emission=tables.get("emission", family),
        end=tables.get("end"),
        row_sums=row_sums,
    )


def _states(given: dict[str, Any], states: Iterable[Label] | None) -> tuple[Label, ...]:
    """The states that were listed, or else those that the tables name, or else 0, 1, 2, …

    An `emission` from which no model can be made is refused first.
    """
    if "transition" not in given or "emission" not in given:
        raise InputError(
            "A model needs initial, transition and emission. For a plain Markov chain, whose "
            'states are seen, set emission="states".'
        )
    emission = given["emission"]
    if isinstance(emission, type):
        raise InputError(f"Give {emission.__name__} its parameters, one value per state.")
    if is_family(emission) and not getattr(emission, "parameters", None):
        raise InputError(f"{type(emission).__name__} must be a subclass of ht.Family.")
    if states is not None:
        return labels("states", states)
    named, _ = labels_in(given)
    if named:
        tables = dict(given)
        if isinstance(emission, str):  # "states", which has no order of its own
            del tables["emission"]
        check_one_order(tables, named)
        return labels("states", named)
    first = "initial" if "initial" in given else "transition"
    return labels("states", range(len(_table(first, given[first]))))


def _checked_family(family: Any, emitting: tuple[Label, ...], symbols: Any) -> Any:
    """The family with its parameters in the order of the emitting states."""
    if symbols is not None and labels("symbols", symbols):
        raise InputError(f"{type(family).__name__} emits numbers, so leave out the symbols.")
    return family.for_states(emitting)


def _laid_out(
    given: dict[str, Any], states: tuple[Label, ...], symbols: Any, silent: list[int]
) -> tuple[Tables, tuple[Label, ...]]:
    """The tables as arrays, with a row for every state, and the symbols."""
    if isinstance(given.get("emission"), str) and given["emission"].lower() == "states":
        # In a plain Markov chain, each state emits its own label.
        named = [label for j, label in enumerate(states) if j not in silent]
        given["emission"] = np.eye(len(named), dtype=int)
    else:
        _, named = labels_in({"emission": given.get("emission")})
    if symbols is not None:
        symbols = labels("symbols", symbols)
    elif named:
        symbols = labels("symbols", named)

    columns = {"transition": states, "emission": symbols}  # the other two tables are vectors
    rows = {name: in_order(name, t, states, columns.get(name)) for name, t in given.items()}
    if silent and "emission" in rows:
        rows["emission"] = with_silent_rows(rows["emission"], len(states), silent)
    tables = {name: _table(name, table) for name, table in rows.items()}
    if "initial" not in tables:
        tables["initial"] = begin_state(tables["transition"], silent)
    if symbols is None:
        symbols = labels("symbols", range(tables["emission"].shape[1]))
    return tables, symbols


def _table(name: str, given: Any) -> Array:
    """As an array of floats if it was given as numpy floats, and otherwise of what was typed."""
    parts = given if isinstance(given, list | tuple) and given else [given]
    if is_family(parts[0]) or (name == "emission" and isinstance(given, str)):
        raise InputError(
            'emission is a table, "states", or one family for all the states, such as '
            f"ht.Poisson(rates=[10, 30]); not {reprlib.repr(given)}."
        )
    table = np.array(given, dtype=float if _are_float_arrays(parts) else object, order="C")
    if name in ("transition", "emission"):
        _check_row_lengths(name, table)
        axes, expected = 2, "rows of probabilities, one row"
    else:
        if table.ndim == 2 and 1 in table.shape:  # sympy has no flat vectors
            table = table.ravel()
        axes, expected = 1, "probabilities, one"
    if table.ndim != axes or not table.size:
        raise InputError(
            f"{name} must be a list of {expected} per state, not {reprlib.repr(given)}."
        )
    return table


def _are_float_arrays(parts: Sequence[Any]) -> bool:
    """Is each an array of floats, and are they all of one shape?"""
    for part in parts:
        if not getattr(part, "ndim", 0) or np.asarray(part).dtype.kind != "f":
            return False
    return len({np.shape(part) for part in parts}) == 1


def _check_row_lengths(name: str, table: Array) -> None:
    """Refuse rows of different lengths, of which numpy has made a flat array of lists."""
    if table.ndim != 1 or not all(isinstance(row, Sized) for row in table):
        return
    for index, row in enumerate(table):
        if len(row) != len(table[0]):
            raise InputError(
                f"{name}: row {index + 1} has {len(row)} entries, but row 1 has {len(table[0])}."
            )


def _check_shapes(tables: Tables, J: int, K: int) -> None:
    shapes = {"initial": (J,), "transition": (J, J), "emission": (J, K), "end": (J,)}
    for name, table in tables.items():
        if table.shape != shapes[name]:
            found = " × ".join(map(str, table.shape))
            needed = " × ".join(map(str, shapes[name]))
            hint = " It looks transposed." if table.shape[::-1] == shapes[name] else ""
            raise InputError(
                f"{name} has {found} entries, but {J} states and {K} symbols need {needed}.{hint}"
            )


def _numbers(name: str, table: Array, states: tuple[Label, ...]) -> Array:
    """Read each typed entry as an exact number."""
    if table.dtype == object:
        for index, value in np.ndenumerate(table):
            try:
                table[index] = exact(value)
            except InputError as error:
                raise InputError(f"{entry_name(name, index, states)}: {error}.") from None
    return table


def _one_kind(tables: Tables) -> Tables:
    """Any sympy entry makes the whole model symbolic; otherwise any float array makes it float."""
    typed = [table for table in tables.values() if table.dtype == object]
    if any(is_symbolic(value) for table in typed for value in table.flat):
        import sympy

        # Multiplying by sympy's 1 turns a Fraction into a sympy number.
        convert = np.frompyfunc(lambda value: sympy.S.One * exact(value), 1, 1)
        return {name: convert(table) for name, table in tables.items()}
    if len(typed) < len(tables):
        return {name: table.astype(float, copy=False) for name, table in tables.items()}
    return tables


def kind_of(table: Array) -> Kind:
    """The kind of number in one of a model's tables."""
    if table.dtype != object:
        return "float"
    return "symbolic" if is_symbolic(table.flat[0]) else "exact"


def in_floats(tables: Tables) -> Tables:
    """The same tables in floats, unless that would lose a symbol or turn an entry into 0."""
    try:
        floats = {name: table.astype(float) for name, table in tables.items()}
    except TypeError:
        raise InputError("This needs numbers, and the model holds sympy symbols.") from None
    for name, table in floats.items():
        if np.count_nonzero(table) < np.count_nonzero(tables[name]):
            raise InputError(f"{name} has an entry too small for a float, which would be 0.")
    return floats
