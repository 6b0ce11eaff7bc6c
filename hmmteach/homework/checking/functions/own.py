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
from hmmteach.homework.checking.functions.comparing import compared
from hmmteach.homework.checking.functions.examples import Example, examples
from hmmteach.homework.checking.functions.forms import Form, as_floats, forms_of
from hmmteach.homework.checking.functions.growth import lists_paths
from hmmteach.homework.checking.functions.running import run, watched
from hmmteach.homework.checking.functions.trial import Function
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.safe_write import Folder
from hmmteach.privacy.signs import OWN_FUNCTION_HEADING

FOLDER = Path("my-functions")
LESSONS = {"forward": 3, "backward": 4}  # the functions that later lessons use
MOST_PATHS = 5_000  # for a function that lists them


class OwnFunction:
    """A sweep that gives an array, in whatever style the student wrote it, and prints nothing."""

    def __init__(self, algorithm: str, function: Function | None) -> None:
        [self._form] = forms_of(algorithm, "table")
        self.__name__, self._function = algorithm, function
        self._lists_paths = function is not None and lists_paths(function)

    @property
    def is_own(self) -> bool:
        """Is it the student's, and not the course's?"""
        return self._function is not None

    def __call__(self, initial: Any, transition: Any, emission: Any, observations: Any) -> Array:
        tables = [np.array(table, float) for table in (initial, transition, emission)]
        symbols = np.array(observations, int)
        if self._function is not None:
            if self._lists_paths and len(tables[0]) ** len(symbols) > MOST_PATHS:
                why = f"Your function would take too long on {len(symbols):,} observations."
            else:
                outcome = run(self._function, [*tables, symbols], self._form.words)
                if not outcome.fault and (table := as_floats(outcome.returned)) is not None:
                    return table
                why = outcome.error or "Your function gave no table for this input."
            print(f"{why} So the course's `{self.__name__}` is used here.")
        model = HMM(*tables, row_sums="as typed")
        return Example(model, symbols).truth(self.__name__)

    def __repr__(self) -> str:
        return f"<{'your own' if self.is_own else 'the course’s'} {self.__name__}>"


def own_function(algorithm: str) -> OwnFunction:
    """Your own function from an earlier lesson, or else the course's. It prints which.

    Parameters
    ----------
    algorithm
        "forward" or "backward".

    Returns
    -------
    callable
        It takes (initial, transition, emission, observations), and gives an array as [n, j].
    """
    if algorithm not in list(LESSONS):
        raise InputError(f"The lessons keep {' and '.join(LESSONS)}, and not {algorithm!r}.")
    path, function = FOLDER / f"{algorithm}.py", None
    if os.environ.get(EXPORTING) or not path.is_file():
        said = (
            f"Using the course's `{algorithm}`. To use your own, pass its check in lesson "
            f"{LESSONS[algorithm]}, and then run this cell again."
        )
    else:
        with naming(path):
            function, why = _loaded(path.read_bytes(), algorithm, str(path))
        said = f"Using your own `{algorithm}`, from {path.as_posix()}."
        if function is None:
            said = f"Using the course's `{algorithm}`, because {path.as_posix()} fails. {why}"
    print(said)
    return OwnFunction(algorithm, function)


def remember(function: Function, form: Form) -> str:
    """Keep a function that passed, if a later lesson can use it. Gives a sentence to show."""
    algorithm = form.algorithm
    if algorithm not in LESSONS or form.name != "table" or os.environ.get(EXPORTING):
        return ""
    source = source_of(function, algorithm)
    # One that is built on the kept function must not replace it.
    if source is None or re.search(rf"own_function\([^)]*{algorithm}", source):
        return ""
    path, data = FOLDER / f"{algorithm}.py", f"{OWN_FUNCTION_HEADING}\n\n{source}".encode()
    alone, why = _loaded(data, algorithm, "its copy")
    if alone is None:
        # The student cannot see the copy, so its line numbers and the advice on them are no help.
        fact = re.split(r", at line \d| It was still repeating| \(its copy", why)[0].rstrip(".")
        return f"It is not kept for later lessons, because it fails outside this notebook. {fact}."
    try:
        with naming(FOLDER), Folder(FOLDER, "hmmteach-functions", prune=False) as folder:
            folder.write(path.name, data)
    except InputError as error:
        return f"It could not be kept for later lessons: {error}"
    aside = "".join(f" The file that was there is now {other.name}." for _, other in folder.kept)
    return f"Later lessons will use it. It is kept in {path.as_posix()}.{aside}"


def _loaded(source: bytes, algorithm: str, file: str) -> tuple[Function | None, str]:
    """The function that some source defines, if it passes the check now. If not, why not."""
    names: dict[str, Any] = {"__name__": "__main__"}
    try:
        code = compile(source, file, "exec")
    except (SyntaxError, ValueError) as unreadable:
        return None, f"Python cannot read it: {unreadable}."
    linecache.checkcache(file)  # or a message could quote a line of an earlier version
    if error := watched(exec, [code, names]).error:
        return None, error
    if not callable(function := names.get(algorithm)):
        return None, f"It does not define `{algorithm}`."
    for example in examples(algorithm):
        if not (trial := compared(function, forms_of(algorithm, "table"), example)[0]):
            return None, trial.error or "It gives a wrong number."
    return function, ""
