"""The different ways in which an author may spell the keys and words of a problem set."""

from collections.abc import Callable, Mapping
from typing import Any

from hmmteach.errors import InputError
from hmmteach.notation.numerals import log_base

_OTHER_NAMES_FOR_N = {"t": "n", "i": "n", "time": "n"}
_KEYS_OF_FIXED_WORDS = ("ask", "level", "table", "of", "method", "along", "unvisited")
_KEYS_OF_LABELS = (
    *("state", "states", "symbol", "symbols"),
    *("observations", "sequences", "path", "paths"),
)


def with_standard_spelling(problem_set: dict[str, Any]) -> dict[str, Any]:
    """A parsed set, with the format's own keys and words in lower case.

    The names of parameters, states and symbols are the author's, and keep their case.
    """
    problem_set = _respelt(problem_set, {})
    _respell_each(problem_set, "problem", _respelt_problem)
    return problem_set


def _respelt_problem(problem: dict[str, Any]) -> dict[str, Any]:
    problem = _respelt(problem, {})
    _respell_each(problem, "question", lambda question: _respelt(question, _OTHER_NAMES_FOR_N))
    return problem


def _respell_each(
    table: dict[str, Any], key: str, respell: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    """Respell the tables that are listed under this key. Anything else is refused later."""
    if isinstance(table.get(key), list):
        table[key] = [respell(item) if isinstance(item, dict) else item for item in table[key]]


def _respelt(given: dict[str, Any], other_names: Mapping[str, str]) -> dict[str, Any]:
    """One table of the file, with its own keys and their values spelt in the standard way."""
    table = {other_names.get(key.lower(), key.lower()): value for key, value in given.items()}
    if len(table) < len(given):
        raise InputError("a key is given twice, in different letter case or by another name.")
    for key in _KEYS_OF_FIXED_WORDS:
        if isinstance(table.get(key), str):
            table[key] = table[key].strip().lower()
    table = _with_labels_as_words(table)
    if isinstance(table.get("model"), dict):
        table["model"] = _with_labels_as_words(table["model"])
    if "base" in table:
        table["base"] = log_base(table["base"])
    return table


def _with_labels_as_words(table: dict[str, Any]) -> dict[str, Any]:
    return {key: _as_words(x) if key in _KEYS_OF_LABELS else x for key, x in table.items()}


def _as_words(labels: Any) -> Any:
    """TOML's true and false become "true" and "false", since here they are names."""
    if isinstance(labels, list):
        return [_as_words(label) for label in labels]
    return str(labels).lower() if isinstance(labels, bool) else labels
