"""What a function takes from the notebook around it: other functions, and data."""

import dis
import inspect
import math
from collections.abc import Iterator
from types import CodeType
from typing import Any

from hmmteach.homework.checking.functions.trial import Function


def with_helpers(function: Function) -> dict[str, Function]:
    """It, and then the student's other functions that it names, or that those name."""
    found: dict[str, Function] = {"": function} if inspect.isfunction(function) else {}
    waiting = list(found.values())
    for known in waiting:
        for name, other in _globals_used(known).items():
            is_own = inspect.isfunction(other) and other.__module__ == function.__module__
            if is_own and other not in waiting:
                found[name] = other
                waiting.append(other)
    return found


def notes_on_outside_data(function: Function) -> Iterator[str]:
    """A sentence for it, and for each helper, that uses a global variable."""
    for name, known in with_helpers(function).items():
        names = [f"`{name}`" for name, value in _globals_used(known).items() if _is_data(value)]
        if not names:
            continue
        subject = f"`{name}`" if name else "Your function"
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        place = "the notebook" if known.__module__ == "__main__" else "its file"
        which = "is not one of" if len(names) == 1 else "are not among"
        yield f"{subject} uses {listed} from {place}, which {which} its inputs."


def _is_data(value: object) -> bool:
    is_a_name_for_infinity = isinstance(value, float) and math.isinf(value)
    return not (callable(value) or inspect.ismodule(value) or is_a_name_for_infinity)


def _globals_used(function: Function) -> dict[str, Any]:
    known = function.__globals__
    return {name: known[name] for name in _global_names(function.__code__) if name in known}


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):  # a comprehension, or a function inside this one
            yield from _global_names(inner)
