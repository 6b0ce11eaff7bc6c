"""The formulae that an author writes in a problem set, such as `a[hot,cold] / L[1]` or `1 - a12`.

A *reference* is a name with labels in square brackets. It stands for an entry of the model, or for
a number that is worked out from the model and the observations.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hmmteach.core import Algorithm
from hmmteach.errors import InputError
from hmmteach.families.meanings import column_meanings
from hmmteach.homework.checking.formulas import Key
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.expressions import read
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import exact
from hmmteach.inputs.observations import path_indices
from hmmteach.notation.numerals import figures, typed

if TYPE_CHECKING:
    from hmmteach.homework.questions.case import Case

# The table of the model that each name refers to.
_TABLE_OF = {
    "a": "transition",
    "b": "emission",
    "π": "initial",
    "pi": "initial",
    "end": "end",
    "prior": "prior",
    "rates": "rates",
    "means": "means",
    "sds": "sds",
    "covariances": "covariances",
}
_TRELLIS_OF: dict[str, Algorithm] = {"alpha": "forward", "beta": "backward", "delta": "viterbi"}
# For each name of a number that is worked out, the kind of question that asks for that number.
_ASK_OF = {
    **_TRELLIS_OF,
    "gamma": "posterior",
    "filter": "filtered",
    "L": "likelihood",
    "P": "path-probability",
}
_NAMES = "|".join([*_TABLE_OF, *_ASK_OF])
_REFERENCE = re.compile(rf"(?<![A-Za-z])(?P<name>{_NAMES})\[(?P<labels>[^][]*)\]")
_SHORT_NAME = re.compile(r"(a|b|pi|π)_?\d")
IN_DOUBLE_BRACES = re.compile(r"\{\{(?P<formula>[^{}]+)\}\}")  # a text shows its value


def filled_in(case: "Case", text: str) -> str:
    """The text, with the value of each {{formula}} in its place."""
    if "{{" not in text:
        return text

    def value(found: re.Match[str]) -> str:
        with naming(found[0]):
            key = case.key(found["formula"])
            # A number that is worked out is rounded. A given one is exact, if that is short.
            return figures(key.value) if key.worked else typed(key.value)

    return IN_DOUBLE_BRACES.sub(value, text)


def read_key(case: "Case", text: str, letters: Collection[str], labels: Mapping[str, str]) -> Key:
    """Read a formula, and find the value of each reference and short name in it.

    Parameters
    ----------
    case : Case
        It gives the values.
    text : str
        The formula.
    letters : collection of str
        Short names that stay letters, and are not given the model's value.
    labels : mapping
        The labels that i and j stand for in a reference such as `a[i,j]`.
    """
    known: dict[str, Fraction] = {}
    intervals = {}  # for each number that a student must work out, the values that are accepted

    def as_new_letter(reference: re.Match[str]) -> str:
        """The reader of formulae knows only letters, so each reference becomes ω0, ω1, …."""
        letter = f"ω{len(known)}"
        written = [label.strip() for label in reference["labels"].split(",")]
        with naming(reference[0]):
            value = _value_of(case, reference["name"], [labels.get(x, x) for x in written])
        if isinstance(value, Decimal):  # it is worked out, whereas an entry is an exact fraction
            columns = max(len(case.model_work.observed), 1)
            intervals[letter] = Precision().interval(value, columns)
        known[letter] = Fraction(value)
        return f" {letter} "

    if case.tables:
        text = _REFERENCE.sub(as_new_letter, text)
    expression = read(text)
    has_a_meaning = {*case.parameters, *known, *letters}
    for letter in expression.letters - has_a_meaning:
        if letter in case.entries:  # it is a short name, such as a12
            known[letter] = case.entries[letter]
    return Key(expression, known | dict(case.parameters), intervals)


def asks_named_in(formula: str) -> set[str]:
    """The kinds of question from whose answers a student may work this formula out."""
    names = {reference["name"] for reference in _REFERENCE.finditer(formula)}
    asks = {_ASK_OF.get(name, "model") for name in names}
    if "path-probability" in asks:  # the path may be the best one
        asks.add("best-probability")
    if asks & {"posterior", "filtered", "likelihood"}:  # these come from the two trellises
        asks |= {"forward", "backward"}
    if asks or _SHORT_NAME.search(formula):
        asks.add("model")
    return asks


# Short names


def entries_by_short_name(tables: Mapping[str, Any]) -> dict[str, Fraction]:
    """The entries of π, A and B, by names such as π1, a12 and b21."""
    states = _subscripts(tables.get("states", ()))
    symbols = _subscripts(tables.get("symbols", ()))
    entries = {}
    for j, entry in zip(states, tables.get("initial", ()), strict=False):
        entries[f"π{j}"] = Fraction(entry)
    for letter, columns in (("a", states), ("b", symbols)):
        table = tables.get(_TABLE_OF[letter])
        if not isinstance(table, list):
            continue
        for i, row in zip(states, table, strict=False):
            for j, entry in zip(columns, row, strict=False):
                entries[f"{letter}{i}{j}"] = Fraction(entry)
    return entries


def _subscripts(labels: Sequence[str]) -> Sequence[str]:
    """The digit for each label: 1, 2, 3, …, unless the labels are digits themselves."""
    are_digits = all(len(label) == 1 and label.isdecimal() for label in labels)
    return labels if are_digits else "123456789"


# References


def _value_of(case: "Case", name: str, labels: list[str]) -> Any:
    """The number that `name[labels]` stands for."""
    features = case.model.emitter.features
    if name == "b" and len(labels) == 1 + max(1, len(features)) and not case.model.symbols:
        return _probability_of_numbers(case, *labels)
    if features and name in ("rates", "means", "sds", "covariances"):
        return _parameter_of_features(case, name, labels)
    if name in _TABLE_OF:
        return _entry_of_the_model(case, name, labels)
    first_sequence = case.on(1)
    if name == "P":
        return _probability_of_path(first_sequence, labels)
    labels_needed = 1 if name == "L" else 2
    if not labels[0].isdecimal() or len(labels) != labels_needed or case.is_data:
        raise InputError("write L[sequence] or gamma[time, state], in a problem worked by hand.")
    if name == "L":
        return case.on(int(labels[0])).work.L
    time, state = labels
    return _cell(first_sequence, name, int(time) - case.first, state)


def _probability_of_numbers(case: "Case", state: str, *values: str) -> Any:
    """b_j(x) in a model that emits numbers or several features, where no table lists it."""
    [j] = state_indices(case.states, [state])
    observation = values if case.model.emitter.features else values[0]
    return Working.of(case.model, [observation]).b(0)[j]


def _parameter_of_features(case: "Case", name: str, labels: list[str]) -> Fraction:
    """Such as means[hot,wind] or covariances[hot,wind,rain]."""
    emitter = case.model.emitter
    state, *features = labels
    [j] = state_indices(case.states, [state])
    names = list(map(str, emitter.features))
    if set(features) <= set(names):
        wanted = (name, tuple(sorted(map(names.index, features))))
        for k, meaning in enumerate(column_meanings(emitter).values()):
            if (meaning.parameter, meaning.features) == wanted:
                return Fraction(exact(float(emitter.matrix[j, k])))
    raise InputError(
        "the model has no such parameter. Write means[state, feature] or covariances[state, "
        f"feature, feature], where a feature is one of {', '.join(names)}."
    )


def _entry_of_the_model(case: "Case", name: str, labels: list[str]) -> Fraction:
    """An entry of a table as the author gave it, such as a[hot,cold] or rates[hot]."""
    tables = case.tables
    if isinstance(tables["emission"], dict):  # it holds a row for each of its parameters
        tables = {**tables, **tables["emission"]}
    table: Any = tables.get(_TABLE_OF[name])
    axes = {"a": ["states", "states"], "b": ["states", "symbols"]}.get(name, ["states"])
    if not isinstance(table, list) or len(labels) != len(axes):
        raise InputError("the model has no such entry, as it has a[from, to].")
    found: Any = table
    for axis, label in zip(axes, labels, strict=True):
        if not found:  # a silent state's row of B is empty
            return Fraction(0)
        [index] = state_indices(tuple(case.tables[axis]), [label])
        found = found[index]
    return Fraction(found)


def _probability_of_path(case: "Case", path: list[str]) -> Any:
    """The joint probability of this path and the observations."""
    along_routes = case.along_routes(path)
    if along_routes.is_along_routes and along_routes.path is not None:
        return along_routes.work.path_probability(along_routes.path)
    work = case.work
    return work.path_probability(path_indices(work.given.states, path, len(work.observed)))


def _cell(case: "Case", name: str, n: int, state: str) -> Any:
    """One cell of α, β, δ, γ or the filter."""
    case.check_time(n)
    work = case.work
    if name in _TRELLIS_OF:
        column = work.table(_TRELLIS_OF[name])[n]
    else:
        work.unaided.check_possible()
        column = work.gamma[n] if name == "gamma" else work.belief(n)
    [j] = state_indices(work.given.states, [state])
    return column[j]
