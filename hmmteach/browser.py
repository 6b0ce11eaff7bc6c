"""What is special to Python inside a web page (Pyodide), where the live site runs the course.

It has no threads, no file locks, 32-bit integers, and none of numba, matplotlib or Pillow.
`start` and `answer` are called by the page's scripts, in views/site/.
"""

import base64
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from hmmteach.errors import InputError

IN_BROWSER = sys.platform == "emscripten"
PUBLISHED = Path("/published")  # the site's files, as its author left them
STORED = Path("/drive")  # the work folder, which the browser keeps
_INSTALLED_ONLY = "Use the installed course for that: “Download my work” takes your files there."


def in_background(job: Callable[[], object]) -> None:
    """Start, in a thread, work that only saves time later. A browser has no threads, so skip it."""
    if not IN_BROWSER:
        import threading

        threading.Thread(target=job).start()


def missing_module(error: ModuleNotFoundError) -> str:
    """A sentence to show in place of the traceback."""
    if not IN_BROWSER:
        return f"This needs {error.name}, which is not installed."
    return f"This needs {error.name}, which is not available in the browser. {_INSTALLED_ONLY}"


def start(shell: Any) -> None:
    """Fit JupyterLite's kernel to a site that has no installer."""
    shell.Completer.use_jedi = False  # it is 5 MB, and IPython completes names without it
    _replace_installer()
    # Each look into the work folder is a round trip to the page, so imports look there last.
    sys.path.sort(key=lambda entry: entry == "")
    sys.dont_write_bytecode = True
    time.sleep = _sleep  # type: ignore[assignment]


def _replace_installer() -> None:
    """The kernel imports piplite to run `%pip`. Give it modules that only say why it cannot."""

    async def code_for_pip(_arguments: list[str]) -> str:
        return f"print('Nothing can be installed in the browser. {_INSTALLED_ONLY}')"

    package: Any = ModuleType("piplite")
    package.__path__ = []
    package.piplite = ModuleType("piplite.piplite")
    package.cli = ModuleType("piplite.cli")
    package.cli.get_transformed_code = code_for_pip
    for module in (package, package.piplite, package.cli):
        sys.modules[module.__name__] = module


def _sleep(seconds: float) -> None:
    """Wait in a way that Stop can end.

    Pyodide's `time.sleep` waits in the event loop, where Stop would end a task and not the cell.
    """
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def answer(request: str, data: str = "") -> None:
    """Print the reply to one of the page's requests.

    Parameters
    ----------
    request
        "deliver" or "download"; or, about a zip, "compare", "load" or "load the rest".
    data
        The zip, in base64.
    """
    files = {p.relative_to(PUBLISHED).as_posix(): p for p in PUBLISHED.rglob("*") if p.is_file()}
    try:
        if request == "deliver":
            reply = _deliver(files)
        elif request == "download":
            reply = _download(files)
        else:
            reply = _about_a_zip(request, base64.b64decode(data), files)
    except InputError as error:
        reply = {"error": str(error)}
    print(json.dumps(reply))


def _deliver(published: dict[str, Path]) -> dict[str, object]:
    """Bring the work folder up to date with the site's files."""
    from hmmteach import course

    if (STORED / course.RECORD).exists():
        return {"notes": course.deliver(STORED, published)}
    # This is a first visit. The site's files can already be seen in the stored folder, which is
    # slow to read, so they are delivered to the home folder and only the record is stored. If the
    # browser stores nothing, the home folder is where Python works.
    notes = course.deliver(Path.home(), published)
    if STORED.is_dir():
        (STORED / course.RECORD).write_bytes((Path.home() / course.RECORD).read_bytes())
    return {"notes": notes}


def _about_a_zip(request: str, data: bytes, published: dict[str, Path]) -> dict[str, object]:
    """Compare a zip of work with the work folder, or load it, as the request says."""
    from hmmteach.inputs.listing import listed
    from hmmteach.unzipping import when_saved
    from hmmteach.work_zip import differences, load_work

    if request == "compare":
        names = differences(data, STORED, published)
        return {"differs": listed(names) if names else "", "made": when_saved(data)}
    return {"notes": load_work(data, STORED, published, keep_ours=request == "load the rest")}


def _download(published: dict[str, Path]) -> dict[str, object]:
    """The person's work as a zip in base64, with a note for each file that is not in it."""
    from hmmteach.work_zip import gather_work

    work = gather_work(STORED, published)
    notes = [
        f"{name} is not in the zip, because it {why}. You can download it from your list of files."
        for name, why in sorted(work.held_back.items())
    ]
    notes += [f"{name} is not in the zip, because it {why}." for name, why in work.left_out.items()]
    return {"zip": base64.b64encode(work.zipped()).decode(), "notes": notes}
