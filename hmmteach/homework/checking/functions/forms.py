"""What a function may return for each algorithm, and reading that as arrays."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array

TABLES = ("initial", "transition", "emission")
_ROWS = "(one row for each time)"


class ReturnForm(NamedTuple):
    """One form in which a function for an algorithm may return its result."""

    algorithm: str
    name: str  # by which `returns=` asks for it
    words: str  # how a message describes it
    parts: tuple[str, ...]  # the quantities that it holds, in order


FORMS = (
    ReturnForm(
        "sample", "sample", "(states, observations), as indices", ("states", "observations")
    ),
    ReturnForm("forward", "table", f"the table α {_ROWS}", ("forward",)),
    ReturnForm("forward", "likelihood", "the likelihood", ("likelihood",)),
    ReturnForm("backward", "table", f"the table β {_ROWS}", ("backward",)),
    ReturnForm("posterior", "table", f"the table γ {_ROWS}", ("posterior",)),
    ReturnForm("viterbi", "path", "the best path as state indices", ("best-path",)),
    ReturnForm("viterbi", "table", f"the table δ {_ROWS}", ("viterbi",)),
    ReturnForm("em", "model", "the new (initial, transition, emission)", TABLES),
    ReturnForm(
        "scaled",
        "table",
        f"the scaled table α {_ROWS} and the scale factors",
        ("filtered", "scale-factors"),
    ),
    ReturnForm("scaled", "likelihood", "ln L", ("log-likelihood",)),
)
ALGORITHMS = tuple(dict.fromkeys(form.algorithm for form in FORMS))


def forms_of(algorithm: str, returns: str | None = None) -> list[ReturnForm]:
    """The forms that an algorithm allows, with the usual one first; or only the one named."""
    if not isinstance(algorithm, str) or algorithm not in ALGORITHMS:
        raise InputError(f"{algorithm!r} is not one of {', '.join(ALGORITHMS)}.")
    forms = [form for form in FORMS if form.algorithm == algorithm]
    if returns is None:
        return forms
    named = [form for form in forms if form.name == returns]
    if not named:
        names = " or ".join(repr(form.name) for form in forms)
        raise InputError(f"For {algorithm!r}, returns is {names}, and not {returns!r}.")
    return named


def table_form(algorithm: str) -> ReturnForm:
    """The form in which the lessons' own function returns the algorithm's table."""
    [form] = forms_of(algorithm, "table")
    return form


def in_words(forms: Iterable[ReturnForm]) -> str:
    """A choice of forms, as in "the table α (one row for each time), or the likelihood"."""
    return ", or ".join(form.words for form in forms)


RETURNS = {algorithm: in_words(forms_of(algorithm)) for algorithm in ALGORITHMS}


def chosen_form(forms: list[ReturnForm], returned: Any) -> ReturnForm:
    """The form that fits the dimensions of what was returned, or else the first form."""
    values = as_floats(returned)
    if values is not None:
        name_by_dimensions = {0: "likelihood", 2: "table"}
        name = name_by_dimensions.get(values.ndim)
        for form in forms:
            if form.name == name:
                return form
    return forms[0]


def split(form: ReturnForm, returned: Any) -> list[Any]:
    """The things that were returned. A right function returns one for each of the form's parts."""
    if len(form.parts) > 1 and isinstance(returned, tuple | list):
        return list(returned)
    return [returned]


def as_floats(returned: Any) -> Array | None:
    """An array of the numbers in any kind of list or array, or None if it is anything else."""
    if _is_nested_deeper(returned, 3):  # numpy would fill the memory with a list that holds itself
        return None
    try:
        values = np.array(returned)
        if values.dtype.kind in "USc":  # numpy would read text, and drop an imaginary part
            return None
        return values.astype(float)
    except (TypeError, ValueError, OverflowError):
        return None


def _is_nested_deeper(value: Any, levels: int) -> bool:
    """Whether lists lie inside lists to more than so many levels. [[1]] has two."""
    if not isinstance(value, list | tuple):
        return False
    return levels == 0 or any(_is_nested_deeper(item, levels - 1) for item in value)


def size_in_words(array: Array) -> str:
    """The size of an array, as in "a table with 1 row and 2 columns"."""
    if array.ndim == 0:
        return "a single number"
    if array.ndim == 1:
        return f"an array of length {len(array)}"
    if array.ndim == 2:
        height, width = array.shape
        rows = "1 row" if height == 1 else f"{height} rows"
        columns = "1 column" if width == 1 else f"{width} columns"
        return f"a table with {rows} and {columns}"
    return f"an array with {array.ndim} dimensions, of the shape {array.shape}"
