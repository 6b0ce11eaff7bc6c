"""Telling that a function still has the gaps of the lesson's skeleton."""

import ast
import dis
import inspect
import textwrap
from dataclasses import replace

from hmmteach.homework.checking.functions.surroundings import with_helpers
from hmmteach.homework.checking.functions.trial import Function, Trial

UNWRITTEN = (
    "is still the skeleton. Put your own code in place of each `...`, run that cell again, "
    "and then this one."
)
_IDLE_INSTRUCTIONS = ("RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST")


def noting_gaps(trial: Trial, function: Function) -> Trial:
    """Blame a failed trial on the gaps in the function or in its helpers, if there are any."""
    unfinished = _first_unfinished(function)
    if unfinished is None or trial.fault == "stopped":
        return trial
    subject = "This" if unfinished is function else f"`{unfinished.__name__}`, which this calls,"
    return replace(trial, fault="skeleton", error=f"{subject} {UNWRITTEN}", mistake=None)


def _first_unfinished(function: Function) -> Function | None:
    """The function itself if it is still to be written, or else the first such helper."""
    if inspect.isfunction(function) and _does_nothing(function):
        return function
    for candidate in with_helpers(function).values():
        if _has_gaps(candidate):
            return candidate
    return None


def _does_nothing(function: Function) -> bool:
    """Whether its body holds no more than a docstring, `pass`, `...` or a bare `return`."""
    code = function.__code__
    is_idle = all(step.opname in _IDLE_INSTRUCTIONS for step in dis.get_instructions(code))
    return is_idle and set(code.co_consts) <= {None, Ellipsis, function.__doc__}


def _has_gaps(function: Function) -> bool:
    """Whether it holds a `...` that is not part of an index, as it is in `table[..., 0]`."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):  # its source cannot be found
        return Ellipsis in function.__code__.co_consts
    ellipses = set()
    in_an_index: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node.value is Ellipsis:
            ellipses.add(node)
        if isinstance(node, ast.Subscript):
            in_an_index.update(ast.walk(node.slice))
    return not in_an_index.issuperset(ellipses)
