"""Notes which files a notebook opens. Its kernel runs this source before the first cell."""

import os
import sys
from pathlib import Path
from types import FrameType
from typing import Any

was_there: dict[str, bool] = {}  # each file, and whether it was read before it was ever written
read_by_views: set[str] = set()
read_by_the_author: set[str] = set()


def watch(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook, which Python calls for each file that it opens or renames.

    The arguments of "open" are (path, mode, flags), and those of "os.rename" start with (old, new).
    """
    if event == "os.rename":
        was_there.setdefault(_absolute(arguments[1]), False)  # the file under its new name
        return
    if event != "open" or isinstance(arguments[0], int):  # a number stands for an open file
        return
    path = _absolute(arguments[0])
    if path.endswith(".pyc"):  # `report` gives the modules
        return
    flags = arguments[2]
    can_be_read = os.path.isfile(path) and not flags & (os.O_WRONLY | os.O_TRUNC)  # noqa: PTH113
    was_there.setdefault(path, can_be_read and not flags & os.O_RDWR)
    if can_be_read:
        readers = read_by_views if _is_for_a_view(sys._getframe(1)) else read_by_the_author
        readers.add(path)


def _absolute(path: Any) -> str:
    return str(Path(os.fsdecode(path)).absolute())


def _is_for_a_view(frame: FrameType | None) -> bool:
    """Did a view ask for the file, with none of the author's code in between?"""
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("hmmteach.views."):
            return True
        package = module.partition(".")[0]
        if package != "hmmteach" and package not in sys.stdlib_module_names:
            return False
        frame = frame.f_back
    return False


def report() -> None:
    """Display the fields of a `FilesUsed`."""
    from IPython.display import publish_display_data

    modules = [getattr(one, "__dict__", {}).get("__file__") for one in list(sys.modules.values())]
    needed = [path for path, is_needed in list(was_there.items()) if is_needed]
    lists = {
        "needed": needed + [path for path in modules if isinstance(path, str)],
        "opened": list(was_there),
        "read_by_views": list(read_by_views),
        "read_by_the_author": list(read_by_the_author),
    }
    publish_display_data({"application/json": lists})
