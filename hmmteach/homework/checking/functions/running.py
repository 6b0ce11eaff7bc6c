"""Calling a student's function once: what it returned and printed, or why it returned nothing."""

import inspect
import linecache
import re
import traceback
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from hmmteach.homework.checking.functions.forms import TABLES, size_in_words
from hmmteach.homework.checking.functions.printing import Prints
from hmmteach.homework.checking.functions.skeleton import UNWRITTEN
from hmmteach.homework.checking.functions.trial import Fault, Function
from hmmteach.homework.checking.functions.watch import Stopped, Watch

# The pattern of a message, and the advice for it. Each of these messages has only one cause.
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


class CallResult(NamedTuple):
    """What came of one call of the student's code."""

    returned: Any
    printed: str
    lines: int  # how many lines of the student's code ran
    fault: Fault | None = None
    error: str | None = None  # the sentences that explain the fault


def run(function: Function, arguments: Sequence[Any], wanted: str) -> CallResult:
    """Call a function on copies of its arguments, and look for faults that need no right answer.

    `wanted` says in words what the function should return.
    """
    copies = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
    if len(arguments) == 4:
        names = [*TABLES, "observations"]
        length = len(arguments[3])
    else:  # it is a sampler
        names = [*TABLES, "length", "rng"]
        length = int(arguments[3])
    J = len(arguments[0])
    call = watched(function, copies, terms=J**2 * length)

    if call.fault == "exception" and not can_take(function, copies):
        return call._replace(error=f"Your function must take ({', '.join(names)}).")
    if call.fault:
        return call
    if call.returned is None:
        error = (
            f"Your function returned nothing. It should return {wanted}. Either it ends without "
            "a `return`, or the value after `return` is None, as that of `a_list.reverse()` is."
        )
        return call._replace(fault="no return", error=error)
    if isinstance(call.returned, Iterator):
        error = (
            "Your function returned an iterator, as `reversed` and `map` do, and not a list. "
            "Put `list(...)` around it."
        )
        return call._replace(fault="shape", error=error)
    for name, before, after in zip(names, arguments, copies, strict=True):
        if isinstance(before, np.ndarray) and not np.array_equal(before, after):
            error = (
                f"Your function changed the array `{name}` that it was given, so its next call "
                f"would get other numbers. Work on `{name}.copy()`. A plain `=` makes no copy."
            )
            return call._replace(fault="changed input", error=error)
    return call


def watched(function: Function, arguments: Sequence[Any] = (), terms: int = 0) -> CallResult:
    """Call any of the student's code, so that it can neither raise, nor hang, nor print.

    `terms` is the size of its input, as J²N. A larger input is given more time.
    """
    prints = Prints()
    watch = Watch(function, terms)
    returned = None
    fault: Fault | None = None
    error = None
    try:
        with np.errstate(all="ignore"), prints.capturing(), watch:
            returned = function(*arguments)
    except NotImplementedError:
        fault = "skeleton"
        error = f"This {UNWRITTEN}"
    except (Exception, SystemExit, Stopped) as raised:
        fault = "exception"
        error = _on_the_exception(raised, watch)
    if watch.stopped_at:  # even if the student's code caught the exception
        fault = "stopped"
        error = (
            f"Your function was stopped after {watch.seconds:.0f} seconds. It was still repeating "
            f"{_on_the_line(*watch.stopped_at)} Either this never ends, or it does far more work "
            "than this input needs."
        )
        if prints.is_full:  # an f-string takes time even when `print` does nothing
            error += (
                " It also printed more than can be shown, and making that text takes time. "
                "Remove the lines that print, and try again."
            )
    return CallResult(returned, prints.start(), watch.lines, fault, error)


def can_take(function: Function, arguments: Sequence[Any]) -> bool:
    """Whether the function can be called with so many arguments."""
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # a compiled function need not say what it takes
        pass
    return True


def _on_the_exception(error: BaseException, watch: Watch) -> str:
    """The sentences on an exception: what it was, the student's last line, and any advice."""
    report = f"{type(error).__name__}: {str(error).strip('. ')}".removesuffix(": ")
    calls = traceback.walk_tb(error.__traceback__)
    own_lines = [(frame, number) for frame, number in calls if watch.is_own(frame)]
    if own_lines:
        report += f", at {_on_the_line(*own_lines[-1])}"
    else:
        report += "."
    advice = [text for pattern, text in _ADVICE.items() if re.match(pattern, report)]
    return " ".join([f"Your function raised {report}", *advice])


def _on_the_line(frame: FrameType, number: int) -> str:
    """A line and the values in it, as in "line 3, “x = a[n]”. In that line, n = 2."."""
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    if not line:
        return f"line {number}."
    code, _, _ = line.partition("#")
    names = dict.fromkeys(re.findall(r"(?<![\w.])\w+", code))  # each once, and no attributes
    facts = [_on_the_variable(name, frame.f_locals.get(name)) for name in names]
    text = f"line {number}, “{line}”."
    if any(facts):
        text += f" In that line, {', '.join(filter(None, facts))}."
    return text


def _on_the_variable(name: str, value: object) -> str:
    """The value of a number or the size of an array, in words. Anything else gives nothing."""
    if isinstance(value, np.ndarray):
        return f"{name} is {size_in_words(value)}"
    if isinstance(value, list | tuple):
        return f"{name} is a {type(value).__name__} of length {len(value)}"
    if isinstance(value, float):
        return f"{name} = {value:.6g}"
    if isinstance(value, int | np.integer) and abs(int(value)) < 1e15:
        return f"{name} = {value}"
    return ""
