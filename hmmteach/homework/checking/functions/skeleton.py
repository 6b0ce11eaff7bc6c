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


def noting_gaps(trial: Trial, function: Function) -> Trial:
    """A failed trial, put down to the gaps in the function or in its helpers, if there are any."""
    unfinished = next(filter(_has_gaps, with_helpers(function).values()), None)
    if inspect.isfunction(function) and _does_nothing(function):
        unfinished = function
    if unfinished is None or trial.fault == "stopped":
        return trial
    subject = "This" if unfinished is function else f"`{unfinished.__name__}`, which this calls,"
    return replace(trial, fault="skeleton", error=f"{subject} {UNWRITTEN}", mistake=None)


def _does_nothing(function: Function) -> bool:
    code = function.__code__
    idle = ("RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST")
    is_idle = all(step.opname in idle for step in dis.get_instructions(code))
    return is_idle and {*code.co_consts} <= {None, ..., function.__doc__}


def _has_gaps(function: Function) -> bool:
    """Does it hold a `...` that is not an index?"""
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):  # its source is not to be had
        return ... in function.__code__.co_consts
    indices = {x for node in nodes if isinstance(node, ast.Subscript) for x in ast.walk(node.slice)}
    return any(isinstance(x, ast.Constant) and x.value is ... for x in {*nodes} - indices)
