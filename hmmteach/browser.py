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
from types import SimpleNamespace
from typing import Any

from hmmteach.errors import InputError

IN_BROWSER = sys.platform == "emscripten"
PUBLISHED = Path("/published")  # the site's files, as its author left them
STORED = Path("/drive")  # the work folder, which the browser keeps
_INSTALLED_ONLY = "Use the installed course for that: “Download my work” takes your files there."


def in_background(job: Callable[[], object]) -> None:
    """Start work that only saves time later. With no threads to hide it in, leave it undone."""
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

    async def pip(_: list[str]) -> str:
        return f"print('Nothing can be installed in the browser. {_INSTALLED_ONLY}')"

    shell.Completer.use_jedi = False  # 5 MB, and IPython completes names without it
    piplite: Any = SimpleNamespace(piplite=SimpleNamespace(), __path__=[])
    piplite.cli = SimpleNamespace(get_transformed_code=pip)
    sys.modules |= {"piplite": piplite} | {
        f"piplite.{n}": getattr(piplite, n) for n in ("piplite", "cli")
    }
    # Each look into the work folder is a round trip to the page, so imports look there last.
    sys.path.sort(key=lambda entry: entry == "")
    sys.dont_write_bytecode = True
    time.sleep = _sleep  # type: ignore[assignment]


def _sleep(seconds: float) -> None:
    """Pyodide's own waits in the event loop. Stop would end the loop's task, and not the cell."""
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
    from hmmteach import course

    files = {p.relative_to(PUBLISHED).as_posix(): p for p in PUBLISHED.rglob("*") if p.is_file()}
    reply: dict[str, object]
    try:
        if request == "download":
            reply = _download(files)
        elif request != "deliver":
            reply = _about_a_zip(request, base64.b64decode(data), files)
        elif (STORED / course.RECORD).exists():
            reply = {"notes": course.deliver(STORED, files)}
        else:
            # The site's files already show through in the stored folder, which is slow to read,
            # so a first visit only keeps the record. With nothing stored, Python works at home.
            reply = {"notes": course.deliver(Path.home(), files)}
            if STORED.is_dir():
                (STORED / course.RECORD).write_bytes((Path.home() / course.RECORD).read_bytes())
    except InputError as error:
        reply = {"error": str(error)}
    print(json.dumps(reply))


def _about_a_zip(request: str, data: bytes, published: dict[str, Path]) -> dict[str, object]:
    from hmmteach.inputs.listing import listed
    from hmmteach.unzipping import when_saved
    from hmmteach.work_zip import differences, load_work

    if request == "compare":
        names = differences(data, STORED, published)
        return {"differs": listed(names) if names else "", "made": when_saved(data)}
    return {"notes": load_work(data, STORED, published, keep_ours=request == "load the rest")}


def _download(published: dict[str, Path]) -> dict[str, object]:
    from hmmteach.work_zip import gather_work

    work = gather_work(STORED, published)
    notes = [
        f"{name} is not in the zip, because it {why}. You can download it from your list of files."
        for name, why in sorted(work.held_back.items())
    ]
    notes += [f"{name} is not in the zip, because it {why}." for name, why in work.left_out.items()]
    return {"zip": base64.b64encode(work.zipped()).decode(), "notes": notes}
