"""What a function may return for each algorithm, and reading that as arrays."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array

TABLES = ("initial", "transition", "emission")
_ROWS = "(one row for each time)"


class Form(NamedTuple):
    """`name` is what `returns=` calls it, and `parts` are the quantities in it."""

    algorithm: str
    name: str
    words: str
    parts: tuple[str, ...]


FORMS = (
    Form("sample", "sample", "(states, observations), as indices", ("states", "observations")),
    Form("forward", "table", f"the table α {_ROWS}", ("forward",)),
    Form("forward", "likelihood", "the likelihood", ("likelihood",)),
    Form("backward", "table", f"the table β {_ROWS}", ("backward",)),
    Form("posterior", "table", f"the table γ {_ROWS}", ("posterior",)),
    Form("viterbi", "path", "the best path as state indices", ("best-path",)),
    Form("viterbi", "table", f"the table δ {_ROWS}", ("viterbi",)),
    Form("em", "model", "the new (initial, transition, emission)", TABLES),
    Form(
        "scaled",
        "table",
        f"the scaled table α {_ROWS} and the scale factors",
        ("filtered", "scale-factors"),
    ),
    Form("scaled", "likelihood", "ln L", ("log-likelihood",)),
)
RETURNS = {
    form.algorithm: ", or ".join(one.words for one in FORMS if one.algorithm == form.algorithm)
    for form in FORMS
}


def forms_of(algorithm: str, returns: str | None = None) -> list[Form]:
    """Those that are allowed, with the usual one first."""
    if not isinstance(algorithm, str) or algorithm not in RETURNS:
        raise InputError(f"{algorithm!r} is not one of {', '.join(RETURNS)}.")
    forms = [form for form in FORMS if form.algorithm == algorithm]
    allowed = [form for form in forms if returns in (None, form.name)]
    if not allowed:
        names = " or ".join(repr(form.name) for form in forms)
        raise InputError(f"For {algorithm!r}, returns is {names}, and not {returns!r}.")
    return allowed


def chosen_form(forms: list[Form], returned: Any) -> Form:
    """The one that the function seems to aim at."""
    values = as_floats(returned)
    by_dimensions = {0: "likelihood", 2: "table"}
    name = None if values is None else by_dimensions.get(values.ndim)
    return next((form for form in forms if form.name == name), forms[0])


def as_floats(returned: Any) -> Array | None:
    """Numbers in any kind of list or array. None if it is anything else."""
    if _is_deeper(returned, 3):  # numpy would fill the memory with a list that holds itself
        return None
    with suppress(TypeError, ValueError, OverflowError):
        values = np.array(returned)
        if values.dtype.kind not in "USc":  # numpy would read text, and drop an imaginary part
            return values.astype(float)
    return None


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, list | tuple):
        return False
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in value)


def described(array: Array) -> str:
    """Its size, in words."""

    def counted(count: int, thing: str) -> str:
        return f"{count} {thing}{'s' * (count != 1)}"

    if array.ndim == 0:
        return "a single number"
    if array.ndim == 1:
        return f"an array of length {len(array)}"
    if array.ndim == 2:
        rows, columns = array.shape
        return f"a table with {counted(rows, 'row')} and {counted(columns, 'column')}"
    return f"an array with {array.ndim} dimensions, of the shape {array.shape}"


def split(form: Form, returned: Any) -> list[Any]:
    """One thing for each of the form's parts, if the function returned as many."""
    is_a_sequence = isinstance(returned, tuple | list)
    return list(returned) if len(form.parts) > 1 and is_a_sequence else [returned]
