"""From the link to the first live picture, beside a plain JupyterLite build of the same wheels.

The plain build is given every help that needs no code: its wheels are in Pyodide's lock file, so
there is no %pip, and its first cell is run the moment that the kernel exists. It cannot fetch a
package when hmmteach imports it, so it is also timed without sympy and z3, and so with no proofs.

    python -m tests.benchmarks.live [ROUNDS]
"""

import hashlib
import json
import shutil
import statistics
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import nbformat

from hmmteach.views.site import lite, runtime
from tests.browser.lab import _playwright
from tests.browser.live import serving, write_live
from tests.needs import needs

CELL = (
    'import hmmteach as ht\nfrom hmmteach import views\nviews.forward(ht.examples.casino, "66163")'
)
KERNEL = {"name": "python", "display_name": "Python", "language": "python"}
NOTEBOOK = nbformat.v4.new_notebook(
    cells=[nbformat.v4.new_code_cell(CELL)], metadata={"kernelspec": KERNEL}
)
PUBLISHED = {"lesson.ipynb": nbformat.writes(NOTEBOOK).encode()}
PROOFS = {"sympy", "mpmath", "z3-solver"}
RUN_FIRST_CELL = """async () => {
    const panel = () => window.jupyterapp?.shell.currentWidget;
    while (!panel()?.sessionContext?.session?.kernel) await new Promise((go) => setTimeout(go, 10));
    await panel().context.ready;
    const [cell] = panel().content.widgets;
    cell.constructor.execute(cell, panel().sessionContext);
}"""


def write_plain(folder, without=frozenset()):
    cache, home = runtime.prepared(), folder / "live" / "static" / "pyodide"
    shutil.copytree(cache / "lite", folder / "live")
    shutil.copytree(cache / "pyodide", home)
    shutil.copytree(cache / "wheels", home, dirs_exist_ok=True)
    shutil.copy(next((folder / "live").rglob("piplite-*.whl")), home)
    runtime.download("micropip", "jedi", "parso", into=home)  # which the kernel insists on
    with zipfile.ZipFile(linux := next(home.glob("markupsafe-*"))) as wheel:
        markupsafe = {
            name: wheel.read(name) for name in wheel.namelist() if not name.endswith(".so")
        }
    linux.unlink()
    metadata = {"hmmteach-0.dist-info/METADATA": b"Name: hmmteach\nVersion: 0\n"}
    for name, files in {"markupsafe": markupsafe, "hmmteach": lite.package() | metadata}.items():
        with zipfile.ZipFile(
            home / f"{name}-0-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED
        ) as wheel:
            for member, data in files.items():
                wheel.writestr(member, data)

    packages = {}
    for path in home.glob("*.whl"):
        name, version = path.name.lower().split("-")[:2]
        if not name.startswith(("jupyterl", "doit")):
            packages[name.replace("_", "-")] = {
                "name": name.replace("_", "-"),
                "version": version,
                "file_name": path.name,
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
                "imports": [name],
                "depends": [],
                "install_dir": "site",
                "package_type": "package",
            }
    packages["hmmteach"]["depends"] = sorted(packages.keys() - {"hmmteach", *without})
    lock = json.loads((home / "pyodide-lock.json").read_bytes()) | {"packages": packages}
    (home / "pyodide-lock.json").write_text(json.dumps(lock))

    config = json.loads((folder / "live" / "jupyter-lite.json").read_bytes())
    kernel = {
        "pyodideUrl": "./static/pyodide/pyodide.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": ["hmmteach", *packages["hmmteach"]["depends"]]},
    }
    config["jupyter-config-data"] |= {
        "exposeAppInBrowser": True,
        "contentsAllJsonFile": "all.json",
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    files = lite.jupyter_contents(PUBLISHED) | {"jupyter-lite.json": json.dumps(config).encode()}
    for name, data in files.items():
        (path := folder / "live" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def visits(folder, is_plain):
    """Seconds and megabytes of a first and a second visit, with the browser restarted between."""
    with tempfile.TemporaryDirectory() as profile, serving(folder) as server:
        for _ in range(2):
            launch = _playwright().chromium.launch_persistent_context
            with launch(profile, executable_path=needs("chromium")) as context:
                page = context.pages[0]
                server.sent.clear()
                start = time.perf_counter()
                page.goto(f"{server.url}live/notebooks/index.html?path=lesson.ipynb")
                if is_plain:
                    page.evaluate(RUN_FIRST_CELL)
                page.wait_for_function(
                    "document.querySelector('.hmm-player .hmm-scene')", timeout=120_000
                )
                yield time.perf_counter() - start
                yield sum(size for _, size in server.sent) / 1e6


def main(rounds):
    with tempfile.TemporaryDirectory() as scratch:
        sites = {name: Path(scratch, name) for name in ("hmmteach", "plain", "plain, no proofs")}
        write_live(sites["hmmteach"], PUBLISHED)
        write_plain(sites["plain"])
        write_plain(sites["plain, no proofs"], without=PROOFS)
        runs = {name: [] for name in sites}
        for _ in range(rounds):
            for name, folder in sites.items():
                runs[name].append(list(visits(folder, name != "hmmteach")))
    rows = {
        name: list(map(statistics.median, zip(*run, strict=True))) for name, run in runs.items()
    }
    ours = rows["hmmteach"]
    for name, (first, fetched, second, again) in rows.items():
        print(
            f"{name:17} first visit {first:4.1f} s ({first / ours[0]:.1f}x), {fetched:4.1f} MB; "
            f"second {second:4.1f} s ({second / ours[2]:.1f}x), {again:.1f} MB"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
