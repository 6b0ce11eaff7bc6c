"""What a function takes from the notebook around it: other functions, and data."""

import dis
import inspect
import math
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from hmmteach.homework.checking.functions.trial import Function
from hmmteach.inputs.listing import with_and


def notebook_shell() -> Any:
    """The IPython shell that is running, or None. This never imports IPython, which is slow."""
    if "IPython" not in sys.modules:
        return None
    return sys.modules["IPython"].get_ipython()


def with_helpers(function: Function) -> dict[str, Function]:
    """The function under the name "", and every other function of the student's that it uses.

    That includes the helpers of its helpers.
    """
    if not inspect.isfunction(function):
        return {}
    by_name: dict[str, Function] = {"": function}
    found: list[Function] = [function]  # the loop adds to it, and goes on through what it added
    for caller in found:
        for name, value in _globals_used(caller).items():
            is_the_students = inspect.isfunction(value) and value.__module__ == function.__module__
            if is_the_students and value not in found:
                by_name[name] = value
                found.append(value)
    return by_name


def notes_on_outside_data(function: Function) -> Iterator[str]:
    """A sentence for the function, and for each of its helpers, if it uses a global variable."""
    for user_name, user in with_helpers(function).items():
        variables = [f"`{name}`" for name, value in _globals_used(user).items() if _is_data(value)]
        if not variables:
            continue
        subject = f"`{user_name}`" if user_name else "Your function"
        place = "the notebook" if user.__module__ == "__main__" else "its file"
        if len(variables) == 1:
            yield f"{subject} uses {variables[0]} from {place}, which is not one of its inputs."
        else:
            listed = with_and(variables)
            yield f"{subject} uses {listed} from {place}, which are not among its inputs."


def _is_data(value: object) -> bool:
    """Whether it is anything but a function, a module, or a name for infinity."""
    is_infinity = isinstance(value, float) and math.isinf(value)
    return not (callable(value) or inspect.ismodule(value) or is_infinity)


def _globals_used(function: Function) -> dict[str, Any]:
    """The global variables that the function reads, with their values."""
    variables = function.__globals__
    return {name: variables[name] for name in _global_names(function.__code__) if name in variables}


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a comprehension, or a function inside this one
            yield from _global_names(constant)
