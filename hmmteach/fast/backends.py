"""Chooses which backend answers: `vectorised` (numpy) or `compiled` (numba).

The rule: numpy answers until its calls add up to 60,000 symbols, and from then on numba does.
"""

import importlib.util
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from hmmteach.browser import in_background
from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.fast import memory, vectorised
from hmmteach.inputs.batch import Batch

PATIENCE = 60_000  # symbols: numpy takes about as long over these as numba takes to load
CALL_COST = 20  # symbols: what a call to numpy costs, however short its input is
SURELY_FITS = 2**25  # bytes: for less than this, free memory is not even looked up


class Task(NamedTuple):
    """A function that both backends have, and the memory that it needs."""

    name: str
    floats_each: float = 0  # that either backend keeps for each observation
    numpy_trellises: int = 0  # that numpy needs besides


class Backends:
    """What this process knows about the two backends, and the choice that follows from it."""

    def __init__(self) -> None:
        self.compiled: Any = None  # the module, once it has been worth importing
        self.has_numba = True  # until it turns out otherwise
        self.numpy_symbols = 0.0  # the work that numpy has done since numba was last waited for
        self.precompiled: set[object] = set()  # the kinds of model whose kernels were asked for
        self.compiling: set[object] = set()  # those on which a thread is still working

    def answer(self, task: Task, model: HMM, batch: Batch, *arguments: object) -> Any:
        """Call the task's function with the model, the batch and any further arguments."""
        if self.compiled is not None:
            # Small calls use the kernels that are at hand, but never wait for one to be compiled.
            answer = self._by_numba(task, model, batch, arguments, wait=False)
            if answer is not None:
                return answer
        if self._is_worth_waiting(model, batch):
            answer = self._by_numba(task, model, batch, arguments, wait=True)
            if answer is not None:
                return answer
        # A trellis has J floats for each observation, and about two more for its indices.
        floats_each = task.floats_each + task.numpy_trellises * (model.J + 2)
        function = getattr(vectorised, task.name)
        return _within_memory(function, model, batch, arguments, task, floats_each)

    def precompile(self, model: HMM, batch: Batch) -> None:
        """Load the kernels for training in another thread, once for each kind of model."""
        kind = (model.J, type(model.emitter), batch.observed.known is None)

        def load_kernels() -> None:
            self.compiling.add(kind)
            try:
                self._by_numba(Task("precompile"), model, batch, (), wait=True)
            finally:
                self.compiling.discard(kind)

        if kind not in self.precompiled:
            self.precompiled.add(kind)
            in_background(load_kernels)

    def _is_worth_waiting(self, model: HMM, batch: Batch) -> bool:
        """Count this call's work for numpy, and say whether it is time to wait for numba."""
        # With 10 states a symbol takes numpy twice as long as with very few.
        symbols = (len(batch.observed) + CALL_COST) * (1 + model.J**2 / 100)
        self.numpy_symbols += symbols
        # While a thread is compiling, small calls go on with numpy, however many they are.
        work = symbols if self.compiling else self.numpy_symbols
        if work <= PATIENCE:
            return False
        self.numpy_symbols = 0
        return True

    def _by_numba(
        self, task: Task, model: HMM, batch: Batch, arguments: tuple[object, ...], wait: bool
    ) -> Any:
        """The answer, or None if it is left to numpy."""
        compiled = self.compiled or self._import_compiled()
        if compiled is None:
            return None
        loading = compiled.loading
        token = loading.may_compile.set(wait)
        try:
            function = getattr(compiled, task.name)
            return _within_memory(function, model, batch, arguments, task, task.floats_each)
        except (loading.NotCompiledError, compiled.OutOfRangeError):
            return None
        except loading.NumbaError as error:
            self._give_up_numba(error)
            return None
        finally:
            loading.may_compile.reset(token)

    def _import_compiled(self) -> Any:
        """The module `compiled`, or None if numba cannot be used."""
        if self.has_numba:
            try:
                self.compiled = importlib.import_module("hmmteach.fast.compiled")
            except Exception as error:  # a broken numba or llvmlite can raise anything
                self._give_up_numba(error)
        return self.compiled

    def _give_up_numba(self, error: Exception) -> None:
        """Leave everything to numpy from now on. Warn, unless numba is simply not installed."""
        self.compiled = None
        self.has_numba = False
        if importlib.util.find_spec("numba") is not None:
            message = "numba failed, so long inputs will take longer, with the same answers: %.300s"
            logging.getLogger("hmmteach").warning(message, error)


def _within_memory(
    function: Callable[..., Any],
    model: HMM,
    batch: Batch,
    arguments: tuple[object, ...],
    task: Task,
    floats_each: float,
) -> Any:
    """Call a backend's function, unless so many floats for each observation would not fit."""
    N = len(batch.observed.values)
    needed = 8 * N * floats_each  # bytes
    try:
        if needed < SURELY_FITS or needed < memory.free_memory():
            return function(model, batch, *arguments)
    except MemoryError:
        pass  # leaving the handler frees what was taken
    # The message gives the size of the table alone, which is the same for both backends.
    gigabytes = 8 * N * max(model.J, task.floats_each) / 1e9
    raise InputError(
        f"A table of {N:,} observations and {model.J:,} states needs {gigabytes:,.1f} GB of "
        "memory, and room to work in, which is more than is free. Take the observations in pieces."
    )
