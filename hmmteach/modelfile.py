"""Models as TOML files, with the keys of `HMM`."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.families import GAUSSIANS, Family, Gaussian, Independent, Poisson, family_named
from hmmteach.families.independent import checked_table
from hmmteach.inputs.arguments import checked_model, checked_path, is_model
from hmmteach.inputs.files import PathLike, naming, parse_toml, read_text
from hmmteach.inputs.numbers import Number, simplest_fraction
from hmmteach.inputs.probabilities import TABLES
from hmmteach.inputs.safe_write import write_new

FORMAT = 1
KEYS = ("states", "symbols", *TABLES, "prior", "silent", "unknown", "row_sums", "numbers")
MAX_BYTES = 50_000_000


def load(path: PathLike) -> HMM:
    """Read a model from a TOML file, as `save` writes it or as a person types it.

    Parameters
    ----------
    path : str or Path
        A file whose keys are the arguments of `HMM`. Its numbers are read as exact fractions,
        unless it has numbers = "float". A family is written as
        emission = { family = "poisson", rates = [10, 30] }, and one of your own must be defined
        before its file is loaded. The families of several features are "multivariate", "diagonal"
        and "independent", with the arguments of their classes.

    Returns
    -------
    HMM

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.save(ht.examples.casino, "casino.toml")
    >>> ht.load("casino.toml").states
    ('fair', 'loaded')
    """
    text = read_text(checked_path(path), MAX_BYTES)
    with naming(path):
        return from_toml(text)


def save(model: HMM, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a model as a TOML file, which `load` reads back as an equal model.

    Parameters
    ----------
    model : HMM
        In fractions or in floats. Its silent states are saved too.
    path : str or Path
        Where to write.
    overwrite : bool, default False
        Replace a different file that is there already. By default that is refused.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.save(ht.examples.casino, "casino.toml")
    >>> ht.load("casino.toml") == ht.examples.casino
    True
    """
    if is_model(path):
        raise InputError("ht.save takes the model first, and then the name of the file.")
    text = to_toml(model)
    write_new(checked_path(path), text, overwrite)


def from_toml(text: str) -> HMM:
    """The model in the text of a model file."""
    return from_table(parse_toml(text))


def from_table(table: Mapping[str, Any]) -> HMM:
    """The model in a parsed TOML table."""
    fields = _lower_case(table)
    version = fields.pop("format", FORMAT)
    if str(version) != str(FORMAT):
        raise InputError(f"the format is {version!r}, not {FORMAT}. Is it from a newer hmmteach?")
    for key in fields:
        if key not in KEYS:
            raise InputError(f"unknown field `{key}`. A model has the keys {', '.join(KEYS)}.")
    numbers = fields.pop("numbers", "exact")
    if numbers not in ("exact", "float"):
        raise InputError(f'numbers is "exact" or "float", not {numbers!r}.')
    if isinstance(fields.get("emission"), Mapping):
        emission = _with_states_named(fields["emission"], fields.get("states"))
        fields["emission"] = _family_or_table(emission)
    if numbers == "float":
        for name in TABLES:
            # Anything but a full table of floats goes on as it is, for HMM to read or refuse.
            if _is_full_of_floats(fields.get(name)):
                fields[name] = np.array(fields[name], float)
    return HMM(**fields)


def _lower_case(table: Mapping[str, Any]) -> dict[str, Any]:
    fields = {key.lower(): value for key, value in table.items()}
    if len(fields) < len(table):
        raise InputError("a key is given twice, in different letter case.")
    return fields


def _is_full_of_floats(table: Any) -> bool:
    if not isinstance(table, list):
        return False
    return all(type(entry) is float for entry in np.array(table, object).flat)


def _with_states_named(emission: Mapping[str, Any], states: Any) -> Mapping[str, Any]:
    """A full Gaussian's parameters by state, so that an error in a matrix can name its state."""
    tables = {name: emission.get(name) for name in ("means", "covariances")}
    if "family" not in emission or not isinstance(states, list):
        return emission
    names = list(dict.fromkeys(map(str, states)))
    by_state = {}
    for name, rows in tables.items():
        if not isinstance(rows, list) or not len(rows) == len(names) == len(states):
            return emission
        by_state[name] = dict(zip(names, rows, strict=True))
    return {**emission, **by_state}


def _family_or_table(emission: Mapping[str, Any]) -> Any:
    """An emission with keys is a family if it names one, and otherwise a table by label."""
    if any(key.lower() == "family" and isinstance(name, str) for key, name in emission.items()):
        return _family(_lower_case(emission))
    if emission.keys() in ({"rates"}, {"means", "sds"}):
        raise InputError('the emission needs family = "poisson" or family = "gaussian".')
    if emission.keys() - {"features"} == {"means", "covariances"}:
        raise InputError('the emission needs family = "multivariate".')
    return emission


def _family(fields: dict[str, Any]) -> Any:
    name = fields.pop("family").strip().lower()
    if name == "independent":
        return _called(Independent, "Independent", fields | _parts(fields))
    family = GAUSSIANS.get(name) or family_named(name)
    if issubclass(family, Family) and family not in (Poisson, Gaussian):
        try:
            inspect.signature(family).bind(**fields)
        except TypeError:
            return family.of(fields)  # its constructor has other names for them
    return _called(family, family.__name__, fields)


def _called(make: Callable[..., Any], title: str, fields: dict[str, Any]) -> Any:
    try:
        inspect.signature(make).bind(**fields)
    except TypeError as error:
        raise InputError(f"{title} emission: {error}.") from None
    return make(**fields)


def _parts(fields: dict[str, Any]) -> dict[str, Any]:
    """The `parts` of an `Independent`, in a list or by feature, with each of them read."""
    parts = fields.get("parts")
    if isinstance(parts, Mapping):
        return {"parts": {feature: _part(part) for feature, part in parts.items()}}
    return {"parts": list(map(_part, parts))} if isinstance(parts, list) else {}


def _part(part: Any) -> Any:
    """As an emission is written; or a table with its own symbols, as the family "categorical"."""
    if not isinstance(part, Mapping):
        return part
    fields = dict(part)
    if fields.pop("family", None) != "categorical":
        return _family_or_table(part)
    if _is_full_of_floats(fields.get("table")):
        fields["table"] = np.array(fields["table"], float)
    return _called(checked_table, "Categorical", fields)


def to_toml(model: HMM) -> str:
    """The text of a model file, with each row of a table on a line of its own."""
    if checked_model(model).kind == "symbolic":
        raise InputError("A model file holds numbers, and this model holds sympy expressions.")
    fields: dict[str, Any] = {"format": FORMAT, "states": model.chain.states}
    if model.silent:
        fields["silent"] = model.silent
    if model.symbols:
        fields["symbols"] = model.symbols
    if model.symbols.unknown is not None:
        fields["unknown"] = model.symbols.unknown
    if model.kind == "float":
        fields["numbers"] = "float"
    if model.row_sums != "check":
        fields["row_sums"] = model.row_sums
    tables = model.chain.tables | {"emission": model.emitter.as_written}
    fields |= {name: tables[name] for name in TABLES if name in tables}
    return "\n".join(_lines(fields)) + "\n"


def _lines(fields: Mapping[str, Any], section: str = "") -> list[str]:
    """A line for each field. A dict is a section, and TOML wants those after the plain keys."""
    lines, sections = [], []
    for name, value in fields.items():
        if isinstance(value, dict):
            sections += ["", f"[{name}]", *_lines(value, name)]
        elif isinstance(value, list):  # of dicts, each a section within this one
            for part in value:
                sections += ["", f"[[{section}.{name}]]", *_lines(part)]
        else:
            lines.append(f"{name} = {_value(value)}")
    return lines + sections


def _value(value: Any) -> str:
    """A table, a row of numbers, a tuple of labels or one label, as TOML."""
    import tomli_w

    if isinstance(value, np.ndarray) and value.ndim > 1:
        rows = "".join(textwrap.indent(f"{_value(row)},\n", "    ") for row in value)
        return f"[\n{rows}]"
    if isinstance(value, np.ndarray):
        return f"[{', '.join(map(_number, value.tolist()))}]"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")


def _number(value: Number) -> str:
    """A short decimal where that reads back as the same fraction, and "1/6" where it does not."""
    if isinstance(value, float):
        return repr(value)
    if value.denominator == 1:
        return str(value)
    if 10**6 % value.denominator == 0 and simplest_fraction(float(value)) == value:
        return repr(float(value))
    if value.denominator.bit_length() > 13_000:  # Python prints at most 4,300 digits
        raise InputError("These fractions are too long to save: save model.as_floats() instead.")
    return f'"{value}"'
