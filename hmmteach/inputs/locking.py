"""Holding a file while it is read, changed and written, so that two programs lose no change."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module
from pathlib import Path

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike, naming

PATIENCE = 3  # seconds, after which a lock is taken to be that of a program that died


def locked(path: PathLike) -> AbstractContextManager[None]:
    """Lock a file for a `with` block. Another program that locks it waits until the block ends."""
    lock = _by_the_browser if sys.platform == "emscripten" else _by_a_folder
    return lock(Path(path))


@contextmanager
def _by_a_folder(path: Path) -> Iterator[None]:
    """Lock by making a hidden folder, which is atomic even on network drives with no flock."""
    lock = path.with_name(f".{path.name}.busy")
    deadline = time.monotonic() + PATIENCE
    with naming(path.name):
        while time.monotonic() < deadline:
            try:
                lock.mkdir()
                break
            except FileExistsError:
                time.sleep(0.002)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()


@contextmanager
def _by_the_browser(path: Path) -> Iterator[None]:
    """Lock through the browser, because on the live site no operation on a file is atomic."""
    page = import_module("hmmteach_page")  # from views/site/asking.js
    name = str(path.resolve())
    if not page.lock(name):
        raise InputError(f"{path.name}: the browser's storage does not answer. Reload the page.")
    try:
        yield
    finally:
        page.unlock(name)
