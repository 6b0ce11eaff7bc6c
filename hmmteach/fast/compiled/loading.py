"""Getting a kernel's machine code: from memory, from numba's cache on disk, or by compiling it."""

import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

from hmmteach.core import TIE_TOLERANCE

F = TypeVar("F", bound=Callable[..., Any])
Kernel: TypeAlias = Callable[..., Any]

NOTICE = "Compiling a fast routine for long inputs. It takes a few seconds, the first time only…"

may_compile = ContextVar("may_compile", default=True)

# Kernels allocate nothing, so they need no reference counts, and they cannot divide by zero.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba notices a change only in the file that defines a kernel. So the name under which a kernel
# is cached has a checksum of everything that goes into its code.
_SOURCES = b"".join(
    Path(__file__).with_name(f"{name}.py").read_bytes()
    for name in ("vector", "formats", "lanes", "columns", "kernels", "loading")
)
_CHECKSUM = zlib.crc32(_SOURCES + repr(TIE_TOLERANCE).encode())


class _MachineCode(NamedTuple):
    # Calling this skips numba's choice by argument types, which takes longer than a short input.
    entry_point: Kernel
    dispatcher: Any  # owns the code, and so must be kept alive


_loaded: dict[tuple[Kernel, str], _MachineCode] = {}
_tried: set[tuple[Kernel, str]] = set()  # the cache on disk has been searched for these
_lock = threading.Lock()


class NotCompiledError(Exception):
    """A kernel would have to be compiled, and `may_compile` says that the caller will not wait."""


class NumbaError(Exception):
    """numba could neither fetch a kernel nor compile it."""


def inlined(function: F) -> F:
    """Mark a function as a piece of a kernel, which is compiled into each kernel that calls it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def run(kernel: Kernel, version: str, *arguments: Any) -> Any:
    """Call a kernel. Arguments of different types must come with different names for `version`."""
    code = _loaded.get((kernel, version))
    if code is None:
        code = _load_once(kernel, version, arguments)
    return code.entry_point(*arguments)


def _load_once(kernel: Kernel, version: str, arguments: tuple[Any, ...]) -> _MachineCode:
    """Load a kernel and remember it. Only one thread loads at a time."""
    key = (kernel, version)
    will_wait = may_compile.get()
    if key in _tried and not will_wait:
        raise NotCompiledError
    if not _lock.acquire(blocking=will_wait):
        raise NotCompiledError
    try:
        if key not in _loaded:  # another thread may have loaded it while this one waited
            _tried.add(key)
            _loaded[key] = _load(kernel, version, arguments)
        return _loaded[key]
    except NotCompiledError:
        raise
    except Exception as error:
        raise NumbaError(error) from error
    finally:
        _lock.release()


def _load(kernel: Kernel, version: str, arguments: tuple[Any, ...]) -> _MachineCode:
    """Fetch a kernel for the types of these arguments from the cache on disk, or compile it."""
    # Each version gets a name, and so a cache file, of its own. Processes that compile at the same
    # time can corrupt a file that they share.
    renamed = FunctionType(kernel.__code__, kernel.__globals__)
    renamed.__qualname__ = f"{kernel.__name__}_{version}_{_CHECKSUM:08x}"
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(renamed)
    with suppress(RuntimeError):  # there is nowhere to write, so each process compiles
        dispatcher.enable_caching()
    signature = tuple(map(_numba_type, arguments))
    with ExitStack() as stack:
        listener = _CacheMissListener(dispatcher, stack)
        stack.enter_context(event.install_listener("numba:compile", listener))
        try:
            dispatcher.compile(signature)
        except OSError:  # a full disk stops the code from being saved, not from being used
            if not dispatcher.signatures:
                raise
    return _MachineCode(dispatcher.overloads[signature].entry_point, dispatcher)


def _numba_type(argument: object) -> Any:
    """The type of an argument. Whether an array is read-only must not change the signature."""
    numba_type = numba.typeof(argument)
    if isinstance(numba_type, numba.types.Array):
        return numba_type.copy(readonly=False)
    return numba_type


class _CacheMissListener(event.Listener):
    """Hears that numba is about to compile a kernel. It forbids that, or shows the notice."""

    def __init__(self, dispatcher: Any, stack: ExitStack) -> None:
        self.dispatcher = dispatcher
        self.stack = stack

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] is not self.dispatcher:
            return
        if not may_compile.get():
            raise NotCompiledError
        self.stack.enter_context(_notice())

    def on_end(self, compiling: Any) -> None:
        pass


@contextmanager
def _notice() -> Iterator[None]:
    """Say what the wait is for, in a notebook or a terminal, and take the words away after it."""
    with ExitStack() as stack:
        if "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
            from IPython.display import display

            shown = display({"text/plain": NOTICE}, raw=True, display_id=True)
            stack.callback(shown.update, {"text/plain": ""}, raw=True)
        elif sys.stderr is not None and sys.stderr.isatty():
            from tqdm import tqdm

            stack.enter_context(tqdm(desc=NOTICE, bar_format="{desc}", leave=False))
        yield
