"""Calling a student's function once: what it returned and printed, or why it returned nothing."""

import inspect
import linecache
import re
import traceback
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from hmmteach.homework.checking.functions.forms import TABLES, described
from hmmteach.homework.checking.functions.printing import Prints
from hmmteach.homework.checking.functions.skeleton import UNWRITTEN
from hmmteach.homework.checking.functions.trial import Fault, Function
from hmmteach.homework.checking.functions.watch import Stopped, Watch

# Only for the errors whose message leaves no doubt of the cause.
_ADVICE = {
    r"NameError: name '\w+' is not defined": (
        "Check the spelling, and that you have run the cell that defines it."
    ),
    r"TypeError: Cannot interpret '\d+' as a data type.*\b(zeros|ones|empty)\([^(]": (
        "A shape is one argument, with brackets of its own, as in np.zeros((rows, columns))."
    ),
    r"TypeError: '(numpy.ndarray|list)' object is not callable": (
        "Round brackets call a function. An array or a list is indexed with square brackets."
    ),
    # Other functions of `math` raise the same error, so the line must hold none of them.
    r"ValueError: (math domain error|expected a positive input)"
    r"(?!.*\b(sqrt|pow|a?(sin|cos|tan)h?|log1p|l?gamma|fmod)\().*\blog(2|10)?\(": (
        "A logarithm in that line was given 0 or a negative number, which `math.log` refuses. "
        "A probability can be 0, so write `math.log(p) if p > 0 else -math.inf`."
    ),
}


class Run(NamedTuple):
    """`error` explains the `fault`. `lines` is how many lines of the student's code ran."""

    returned: Any
    printed: str
    lines: int
    fault: Fault | None = None
    error: str | None = None


def run(function: Function, arguments: Sequence[Any], wanted: str) -> Run:
    """Call it on copies of the arguments. `wanted` says what it should return."""
    given = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
    names = [*TABLES, "observations"] if len(given) == 4 else [*TABLES, "length", "rng"]
    length = len(given[3]) if len(given) == 4 else int(given[3])
    outcome = watched(function, given, len(given[0]) ** 2 * length)
    if outcome.fault == "exception" and not takes(function, given):
        return outcome._replace(error=f"Your function must take ({', '.join(names)}).")
    if outcome.fault:
        return outcome
    if outcome.returned is None:
        error = (
            f"Your function returned nothing. It should return {wanted}. Either it ends without "
            "a `return`, or the value after `return` is None, as that of `a_list.reverse()` is."
        )
        return outcome._replace(fault="no return", error=error)
    if isinstance(outcome.returned, Iterator):
        error = (
            "Your function returned an iterator, as `reversed` and `map` do, and not a list. "
            "Put `list(...)` around it."
        )
        return outcome._replace(fault="shape", error=error)
    for name, before, after in zip(names, arguments, given, strict=True):
        if isinstance(before, np.ndarray) and not np.array_equal(before, after):
            error = (
                f"Your function changed the array `{name}` that it was given, so its next call "
                f"would get other numbers. Work on `{name}.copy()`. A plain `=` makes no copy."
            )
            return outcome._replace(fault="changed input", error=error)
    return outcome


def watched(function: Function, arguments: Sequence[Any] = (), terms: int = 0) -> Run:
    """Call any of the student's code, so that it can neither raise, nor hang, nor print."""
    prints, watch = Prints(), Watch(function, terms)
    returned, error = None, None
    fault: Fault | None = None
    try:
        with np.errstate(all="ignore"), prints.capturing(), watch:
            returned = function(*arguments)
    except NotImplementedError:
        fault, error = "skeleton", f"This {UNWRITTEN}"
    except (Exception, SystemExit, Stopped) as raised:
        fault, error = "exception", _raised(raised, watch)
    if watch.stopped_at:  # even if the student's code caught the exception
        fault = "stopped"
        error = (
            f"Your function was stopped after {watch.seconds:.0f} seconds. It was still repeating "
            f"{_place(*watch.stopped_at)} Either this never ends, or it does far more work than "
            "this input needs."
        )
        if prints.is_full:  # an f-string takes time even when `print` does nothing
            error += (
                " It also printed more than can be shown, and making that text takes time. "
                "Remove the lines that print, and try again."
            )
    return Run(returned, prints.start(), watch.lines, fault, error)


def takes(function: Function, arguments: Sequence[Any]) -> bool:
    """Can it be called with so many arguments?"""
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # a compiled function need not say what it takes
        pass
    return True


def _raised(error: BaseException, watch: Watch) -> str:
    own = [place for place in traceback.walk_tb(error.__traceback__) if watch.is_own(place[0])]
    said = f"{type(error).__name__}: {str(error).strip('. ')}".removesuffix(": ")
    said += f", at {_place(*own[-1])}" if own else "."
    advice = [text for pattern, text in _ADVICE.items() if re.match(pattern, said)]
    return " ".join([f"Your function raised {said}", *advice])


def _place(frame: FrameType, number: int) -> str:
    """A line, and then a sentence on the variables in it."""
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    if not line:
        return f"line {number}."
    names = dict.fromkeys(re.findall(r"(?<![\w.])\w+", line.partition("#")[0]))
    facts = [_fact(name, frame.f_locals.get(name)) for name in names]
    there = f" In that line, {', '.join(filter(None, facts))}." if any(facts) else ""
    return f"line {number}, “{line}”.{there}"


def _fact(name: str, value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{name} is {described(value)}"
    if isinstance(value, list | tuple):
        return f"{name} is a {type(value).__name__} of length {len(value)}"
    if isinstance(value, float) or (isinstance(value, int | np.integer) and abs(int(value)) < 1e15):
        return f"{name} = {value:.6g}" if isinstance(value, float) else f"{name} = {value}"
    return ""
