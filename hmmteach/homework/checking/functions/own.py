"""Keeping a function that passed its check in the work folder, and using it in a later lesson."""

import linecache
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from hmmteach.core import HMM
from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.homework.checking.functions.cells import source_of
from hmmteach.homework.checking.functions.comparing import compare
from hmmteach.homework.checking.functions.examples import Example, examples
from hmmteach.homework.checking.functions.forms import ReturnForm, as_floats, table_form
from hmmteach.homework.checking.functions.growth import lists_paths
from hmmteach.homework.checking.functions.running import run, watched
from hmmteach.homework.checking.functions.trial import Function
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.safe_write import Folder
from hmmteach.privacy.signs import OWN_FUNCTION_HEADING

FOLDER = Path("my-functions")
LESSONS = {"forward": 3, "backward": 4}  # the functions that are kept, and the lesson of each
MOST_PATHS = 5_000  # that a function which lists every path is given


class _Unusable(Exception):
    """The student's function cannot be used. The message says why."""


class OwnFunction:
    """The student's forward or backward, or the course's if `function` is None.

    In whatever style the student wrote it, this returns an array and hides what it prints.
    """

    def __init__(self, algorithm: str, function: Function | None) -> None:
        self.__name__ = algorithm
        self._function = function
        self._lists_paths = function is not None and lists_paths(function)

    @property
    def is_own(self) -> bool:
        """Whether it is the student's, and not the course's."""
        return self._function is not None

    def __call__(self, initial: Any, transition: Any, emission: Any, observations: Any) -> Array:
        tables = [np.array(table, float) for table in (initial, transition, emission)]
        symbols = np.array(observations, int)
        if self._function is not None:
            try:
                return self._students_table(self._function, tables, symbols)
            except _Unusable as reason:
                print(f"{reason} So the course's `{self.__name__}` is used here.")
        model = HMM(*tables, row_sums="as typed")
        return Example(model, symbols).truth(self.__name__)

    def _students_table(self, function: Function, tables: list[Array], symbols: Array) -> Array:
        J = len(tables[0])
        if self._lists_paths and J ** len(symbols) > MOST_PATHS:
            raise _Unusable(f"Your function would take too long on {len(symbols):,} observations.")
        call = run(function, [*tables, symbols], table_form(self.__name__).words)
        table = None if call.fault else as_floats(call.returned)
        if table is None:
            raise _Unusable(call.error or "Your function gave no table for this input.")
        return table

    def __repr__(self) -> str:
        whose = "your own" if self.is_own else "the course’s"
        return f"<{whose} {self.__name__}>"


def own_function(algorithm: str) -> OwnFunction:
    """Your own function from an earlier lesson, or else the course's. It prints which.

    `check_function` keeps a function that passes in `my-functions/`, in the work folder. This
    checks that file again, and gives the course's function if the file is missing or fails. If
    your function later cannot manage an input, as one that lists every path cannot manage a
    genome, the course's is used for that input, and a line says so.

    Parameters
    ----------
    algorithm : {"forward", "backward"}
        The function to fetch.

    Returns
    -------
    callable
        It takes `(initial, transition, emission, observations)`, and returns the table α or β as a
        numpy array [n, j].

    Examples
    --------
    >>> from hmmteach.homework import own_function
    >>> forward = own_function("forward")
    Using the course's `forward`. To use your own, pass its check in lesson 3, ...
    >>> forward([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5], [0.2, 0.8]], [0]).round(3)
    array([[0.25, 0.1 ]])
    """
    if not isinstance(algorithm, str) or algorithm not in LESSONS:
        raise InputError(f"The lessons keep {' and '.join(LESSONS)}, and not {algorithm!r}.")
    path = FOLDER / f"{algorithm}.py"
    if os.environ.get(EXPORTING) or not path.is_file():
        print(
            f"Using the course's `{algorithm}`. To use your own, pass its check in lesson "
            f"{LESSONS[algorithm]}, and then run this cell again."
        )
        return OwnFunction(algorithm, None)
    try:
        with naming(path):
            function = _load_and_check(path.read_bytes(), algorithm, file_name=str(path))
    except _Unusable as reason:
        print(f"Using the course's `{algorithm}`, because {path.as_posix()} fails. {reason}")
        return OwnFunction(algorithm, None)
    print(f"Using your own `{algorithm}`, from {path.as_posix()}.")
    return OwnFunction(algorithm, function)


def remember(function: Function, form: ReturnForm) -> str:
    """Keep a function that passed, if a later lesson can use it. Return a sentence to show."""
    algorithm = form.algorithm
    if algorithm not in LESSONS or form.name != "table" or os.environ.get(EXPORTING):
        return ""
    source = source_of(function, algorithm)
    # One that is built on the kept function must not replace it.
    if source is None or re.search(rf"own_function\([^)]*{algorithm}", source):
        return ""

    data = f"{OWN_FUNCTION_HEADING}\n\n{source}".encode()
    try:
        _load_and_check(data, algorithm, file_name="its copy")
    except _Unusable as reason:
        fact = _without_line_numbers(str(reason))
        return f"It is not kept for later lessons, because it fails outside this notebook. {fact}."

    path = FOLDER / f"{algorithm}.py"
    try:
        with naming(FOLDER), Folder(FOLDER, "hmmteach-functions", prune=False) as folder:
            folder.write(path.name, data)
    except InputError as error:
        return f"It could not be kept for later lessons: {error}"
    message = f"Later lessons will use it. It is kept in {path.as_posix()}."
    for _, moved_to in folder.kept:  # an earlier file that was moved aside, and not replaced
        message += f" The file that was there is now {moved_to.name}."
    return message


def _without_line_numbers(message: str) -> str:
    """The message up to where it names a line of the copy, which the student cannot see."""
    return re.split(r", at line \d| It was still repeating| \(its copy", message)[0].rstrip(".")


def _load_and_check(source: bytes, algorithm: str, file_name: str) -> Function:
    """Run some source, and return the function that it defines if that passes the check now."""
    try:
        code = compile(source, file_name, "exec")
    except (SyntaxError, ValueError) as unreadable:
        raise _Unusable(f"Python cannot read it: {unreadable}.") from None
    linecache.checkcache(file_name)  # or a message could quote a line of an earlier version

    variables: dict[str, Any] = {"__name__": "__main__"}
    error = watched(exec, [code, variables]).error
    if error:
        raise _Unusable(error)
    function: Function | None = variables.get(algorithm)
    if not callable(function):
        raise _Unusable(f"It does not define `{algorithm}`.")

    for example in examples(algorithm):
        trial = compare(function, table_form(algorithm), example)
        if not trial.correct:
            raise _Unusable(trial.error or "It gives a wrong number.")
    return function
