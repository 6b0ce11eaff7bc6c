"""The live half of a site: JupyterLite, with Python, hmmteach and the notebooks in it."""

import gzip
import io
import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import hmmteach
from hmmteach.course import EXERCISES, NOTEBOOKS, unrun
from hmmteach.privacy.guard import Guard
from hmmteach.views.site.runtime import HERE, compiled_with_source, digest, pack, read_tree

# What the first picture of a lesson imports. Every other pack is fetched when it is imported.
FIRST = """anywidget comm hmmteach ipykernel ipython ipywidgets markupsafe msgspec numpy psygnal
published pygments pyodide_kernel traitlets typing_extensions"""
# The scripts and stylesheets that are copied to live/hmmteach/, by their paths from this folder.
_ON_THE_PAGE = """app.js asking.js bar.js buttons.js calls.js getting_about.js live.css live.js
python.js queue.js renaming.js requests.js storage.js text_files.js upload.js ../keeping/journal.js
../jupyter/cells.js ../jupyter/deleted.js ../jupyter/files.js ../jupyter/notebooks.js
../jupyter/notice.css ../jupyter/notice.js ../jupyter/saving.js ../jupyter/shelf.js
../jupyter/stuck.js ../jupyter/unsaved.js"""
_SCRIPTS = {  # and the pages of JupyterLite that start them
    "live.js": ("notebooks", "lab"),
    "renaming.js": ("notebooks", "lab", "tree", "edit"),
    "text_files.js": ("notebooks", "lab", "edit"),
}
_PUBLISHED = "2000-01-01T00:00:00Z"  # the date of every file, so that a build can be repeated
_KERNEL = "@jupyterlite/pyodide-kernel-extension"
# No lesson uses these, and each lengthens the start.
_UNUSED = """@jupyterlab/audio-extension @jupyterlab/video-extension @jupyterlab/vega5-extension
@jupyterlab/mermaid-extension @jupyterlab/celltags-extension @jupyterlab/metadataform-extension
@jupyterlab/toc-extension @jupyterlab/cell-toolbar-extension @jupyter-notebook/console-extension
@jupyter-notebook/help-extension @jupyter-notebook/notebook-extension:tab-icon
@jupyter-notebook/notebook-extension:trusted @jupyter-notebook/notebook-extension:checkpoints"""
_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # live.js saves each edit
    "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
}


def live_files(cache: Path, published: Mapping[str, bytes]) -> dict[str, bytes]:
    """Every file under live/, by its path. `published` is what a student finds in their folder."""
    files = read_tree(cache / "lite")
    config = json.loads(files["jupyter-lite.json"])
    config["jupyter-config-data"] |= _options()
    files["jupyter-lite.json"] = json.dumps(config).encode()
    _start_our_scripts(files)

    ours = _python_files(cache, published, config["jupyter-config-data"]["appVersion"])
    ours |= {Path(name).name: (HERE / name).read_bytes() for name in _ON_THE_PAGE.split()}
    ours |= _kernel_workers(files)
    files |= {f"hmmteach/{name}": data for name, data in ours.items()}
    return files | jupyter_contents(published)


def _start_our_scripts(files: dict[str, bytes]) -> None:
    """Edit JupyterLite's service worker and pages, so that they load our scripts."""
    files["service-worker.js"] = (HERE / "fresh.js").read_bytes() + files["service-worker.js"]
    for script, apps in _SCRIPTS.items():
        tag = f'<script type="module" src="../hmmteach/{script}"></script></head>'.encode()
        for app in apps:
            page = f"{app}/index.html"
            files[page] = files[page].replace(b"</head>", tag)


def _kernel_workers(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """For each of the two workers of JupyterLite's kernel, a script that loads python.js first."""
    scripts = [name for name in files if name.endswith(".js")]
    workers = {}
    for kind in ("comlink", "coincident"):  # for a page without and with cross-origin isolation
        [worker] = (name for name in scripts if f"/static/{kind}.worker." in name)
        workers[f"{kind}.js"] = f'import "./python.js";\nimport "../{worker}";\n'.encode()
    return workers


def _options() -> dict[str, Any]:
    """Our settings for jupyter-lite.json."""
    # The kernel installs whichever of these it is not told are there; python.js brings them.
    present = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
    kernel = {"pyodideUrl": "./hmmteach/python.js", "loadPyodideOptions": {"packages": present}}
    return {
        "exposeAppInBrowser": True,
        "disabledExtensions": _UNUSED.split(),
        "contentsAllJsonFile": "all.json",
        "litePluginSettings": {f"{_KERNEL}:kernel": kernel},
        "settingsOverrides": _SETTINGS,
    }


def _python_files(cache: Path, published: Mapping[str, bytes], version: str) -> dict[str, bytes]:
    """Pyodide, the packs, and site.js, which names them. A digest in a name lets it be cached."""
    packs = read_tree(cache / "packs")
    packs |= {"hmmteach": compiled_with_source(cache, package()), "published": pack(published)}
    pack_paths = {name: f"packs/{name}-{digest(data)}.bin" for name, data in packs.items()}
    pyodide = read_tree(cache / "pyodide")
    runtime_folder = f"pyodide-{digest(cache.name.encode())}/"
    site = {
        "version": version,
        "published": _PUBLISHED,
        "runtime": runtime_folder,
        "lock": {"info": json.loads(pyodide["pyodide-lock.json"])["info"], "packages": {}},
        "packs": pack_paths,
        "first": FIRST.split(),
        "imports": json.loads((cache / "imports.json").read_bytes()),
    }
    return {pack_paths[name]: data for name, data in packs.items()} | {
        "site.js": f"export default {json.dumps(site)};\n".encode(),
        f"{runtime_folder}pyodide.asm.wasm": pyodide["pyodide.asm.wasm"],
        f"{runtime_folder}python_stdlib.zip": (cache / "stdlib.zip").read_bytes(),
        # Many servers do not know that .mjs is JavaScript.
        "pyodide/pyodide.js": pyodide["pyodide.mjs"],
        "pyodide/pyodide.asm.js": pyodide["pyodide.asm.mjs"],
    }


def package() -> dict[str, bytes]:
    """The files of hmmteach, with the course inside it as in the wheel, by their paths.

    In a clone, a lecturer may have put private files among the course's. Those are left out.
    """
    files = read_tree(Path(hmmteach.__file__).parent)
    guard = Guard([NOTEBOOKS, EXERCISES])
    for path in [*sorted(NOTEBOOKS.glob("*.ipynb")), *sorted(EXERCISES.glob("*.toml"))]:
        name = f"{path.parent.name}/{path.name}"
        data = unrun(path.read_bytes())
        if guard.reason(path, data):
            files.pop(name, None)
        else:
            files[name] = data
    return {f"hmmteach/{name}": data for name, data in files.items() if "__pycache__" not in name}


def unpack(packed: bytes) -> dict[str, bytes]:
    """The files that `pack` was given: it writes a line of names and sizes, and then the bytes."""
    stream = io.BytesIO(gzip.decompress(packed))
    return {name: stream.read(size) for name, size in json.loads(stream.readline())}


def jupyter_contents(published: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files under files/, and for each folder the listing that a Jupyter server would give."""
    listings: dict[PurePosixPath, dict[str, Any]] = defaultdict(dict)
    for name, data in published.items():
        file = PurePosixPath(name)
        kind = "notebook" if name.endswith(".ipynb") else "file"
        listings[file.parent][file.name] = _listing_entry(file, kind, len(data))
        for folder in file.parents[:-1]:  # the last is ".", which no listing names
            listings[folder.parent][folder.name] = _listing_entry(folder, "directory", size=0)
    files = {f"files/{name}": data for name, data in published.items()}
    for folder, entries in listings.items():
        listing = json.dumps({"content": list(entries.values())})
        files[str("api/contents" / folder / "all.json")] = listing.encode()
    return files


def _listing_entry(path: PurePosixPath, kind: str, size: int) -> dict[str, Any]:
    """One file or folder, as Jupyter's contents API describes it."""
    return {
        "name": path.name,
        "path": str(path),
        "type": kind,
        "size": size,
        "writable": True,
        "content": None,
        "format": None,
        "mimetype": None,
        "created": _PUBLISHED,
        "last_modified": _PUBLISHED,
    }
