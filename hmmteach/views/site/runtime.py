"""Python and JupyterLite for the live site: fetched once, prepared for a quick start, and cached.

A plain JupyterLite spends most of its start in installing wheels and compiling their source. Here
each wheel becomes a *pack* of compiled files, which python.js copies straight into memory.
"""

import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

import platformdirs

from hmmteach.errors import InputError

HERE = Path(__file__).parent
PYODIDE = "pyodide@314.0.8"
WHEEL_TAGS = [
    "--python-version=3.14",
    "--platform=pyemscripten_2026_0_wasm32",
    "--platform=manylinux2014_x86_64",  # for MarkupSafe
]
BUILDERS = ("doit", "jupyterlite_core")
EXTENSIONS = ("anywidget", "jupyterlab_widgets", "jupyterlite_pyodide_kernel")
KERNEL_WHEELS = ("ipykernel", "pyodide_kernel")  # which the kernel's extension carries
_NEVER_RUN = re.compile(
    r"/(tests|benchmarks|include|f2py|labextension|nbextension)/|\.data/|/RECORD$"
    r"|\.(pyi|pxd|a|so\.[\d.]+|map)$|linux-gnu\.so$"
)


def prepared() -> Path:
    """The cached folder of `wheels`, `pyodide`, `packs` and `lite`, made first if it is missing."""
    root = Path(os.environ.get("HMMTEACH_CACHE") or platformdirs.user_cache_dir("hmmteach"))
    # A change to any of these files gives the folder a new name, and so has it built again.
    recipe = b"".join((HERE / n).read_bytes() for n in ("wheels.txt", "compile.mjs", "runtime.py"))
    cache = root.resolve() / f"live-{digest(recipe)}"
    if not cache.is_dir():
        _build(cache)
    return cache


def _build(cache: Path) -> None:
    """Build the folder under another name, so that a failed or a second build spoils nothing."""
    npm = _program("npm")
    print(f"Preparing Python for the browser, once, in {cache}", file=sys.stderr)
    cache.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        _fetch(draft, npm)
        _make_packs(draft, Path(scratch, "trees"))
        _build_jupyterlite(draft, Path(scratch, "builder"))
        if not cache.is_dir():
            draft.rename(cache)


def download(*wanted: str, into: Path) -> None:
    """Download wheels for Pyodide with pip. An environment that uv made has to borrow a pip."""
    pip = [sys.executable, "-m"] if find_spec("pip") else [_program("uv"), "tool", "run"]
    options = ["--no-deps", "--only-binary=:all:", *WHEEL_TAGS, f"--dest={into}"]
    _run("Fetching the wheels", *pip, "pip", "download", *options, *wanted)


def _fetch(cache: Path, npm: str) -> None:
    """Download the pinned wheels into wheels/, and Pyodide into pyodide/."""
    download("-r", str(HERE / "wheels.txt"), into=cache / "wheels")
    _run("Fetching Pyodide", npm, "pack", PYODIDE, "--pack-destination", cache)
    [archive] = cache.glob("*.tgz")
    _unpack_flat(archive, cache / "pyodide")
    archive.unlink()


def _unpack_flat(archive: Path, folder: Path) -> None:
    """Unpack only ordinary files, without their folders, so that none can land elsewhere.

    `tarfile` has no safe filter of its own before Python 3.11.4.
    """
    folder.mkdir()
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                (folder / Path(member.name).name).write_bytes(file.read())


def _make_packs(cache: Path, trees: Path) -> None:
    """Write a pack for each wheel, and a zip of the standard library, all compiled.

    imports.json then says which pack has each module. `trees` is a folder to work in.
    """
    _add_kernel_wheels(cache)
    _unpack_what_runs(cache, trees)
    _compile(cache, trees, "sourceless")
    (cache / "packs").mkdir()
    pack_by_module: dict[str, str] = {}
    for tree in trees.iterdir():
        files = {name: data for name, data in read_tree(tree).items() if not name.endswith(".py")}
        if tree.name == "python_stdlib":
            with zipfile.ZipFile(cache / "stdlib.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                for name, data in files.items():
                    archive.writestr(name, data)
        else:
            (cache / "packs" / tree.name).write_bytes(pack(files))
            top_names = {name.partition("/")[0].removesuffix(".pyc") for name in files}
            pack_by_module |= {name: tree.name for name in top_names if name.isidentifier()}
    imports = json.dumps(pack_by_module, sort_keys=True)
    (cache / "imports.json").write_text(imports, encoding="utf-8")


def _add_kernel_wheels(cache: Path) -> None:
    """Copy the wheels that are inside the kernel's own wheel to the others."""
    with zipfile.ZipFile(wheel(cache, "jupyterlite_pyodide_kernel")) as kernel:
        for name in kernel.namelist():
            if name.endswith(".whl") and Path(name).name.startswith(KERNEL_WHEELS):
                (cache / "wheels" / Path(name).name).write_bytes(kernel.read(name))


def _unpack_what_runs(cache: Path, trees: Path) -> None:
    """Unpack each package that runs in the browser into a folder of its own, without its tests."""
    for path in [*(cache / "wheels").glob("*.whl"), cache / "pyodide" / "python_stdlib.zip"]:
        name = path.stem.partition("-")[0].lower()
        if name not in (*BUILDERS, "jupyterlab_widgets", "jupyterlite_pyodide_kernel"):
            with zipfile.ZipFile(path) as archive:
                wanted = [member for member in archive.namelist() if not _NEVER_RUN.search(member)]
                archive.extractall(trees / name, wanted)


def _build_jupyterlite(cache: Path, builder: Path) -> None:
    """Build lite/ with JupyterLite's builder, run from its wheel so that nobody need install it."""
    for name in BUILDERS:
        shutil.unpack_archive(wheel(cache, name), builder, "zip")
    extensions = [_unpack_extension(wheel(cache, name), builder / name) for name in EXTENSIONS]
    settings = {
        "output_dir": str(cache / "lite"),
        "federated_extensions": [str(folder) for folder in extensions],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
    }
    config = json.dumps({"LiteBuildConfig": settings})
    project = builder / "project"
    project.mkdir()
    (project / "jupyter_lite_config.json").write_text(config, encoding="utf-8")
    command = (sys.executable, "-m", "jupyterlite_core", "build")
    _run("Building JupyterLite", *command, cwd=project, env={"PYTHONPATH": str(builder)})


def _unpack_extension(archive: Path, folder: Path) -> Path:
    """Put a wheel's JupyterLab extension straight into a folder.

    Given the wheel itself, JupyterLite unpacks it to paths that are too long for Windows.
    """
    with zipfile.ZipFile(archive) as files:
        names = [PurePosixPath(name) for name in files.namelist() if not name.endswith("/")]
        shared = [name for name in names if "labextensions" in name.parts]
        [top] = (name.parent for name in shared if name.name == "package.json")
        for name in shared:
            _write(folder / name.relative_to(top), files.read(str(name)))
    return folder


def compiled_with_source(cache: Path, files: Mapping[str, bytes]) -> bytes:
    """Compile the files into a pack that keeps their source too, which the lessons display."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in files.items():
            _write(Path(scratch, "tree", name), data)
        _compile(cache, Path(scratch), "with-source")
        return pack(read_tree(Path(scratch, "tree")))


def _compile(cache: Path, trees: Path, how: str) -> None:
    """Compile the sources under `trees`. Only the browser's own Python can, so Node runs that."""
    _run("Compiling", _program("node"), HERE / "compile.mjs", cache / "pyodide", trees, how)


def pack(files: Mapping[str, bytes]) -> bytes:
    """A line of JSON with each file's name and size, and then their contents, all gzipped."""
    index = json.dumps([(name, len(data)) for name, data in files.items()])
    return gzip.compress(b"".join([index.encode(), b"\n", *files.values()]), 6, mtime=0)


def read_tree(folder: Path) -> dict[str, bytes]:
    """The content of every file under the folder, by its path from there."""
    paths = filter(Path.is_file, sorted(folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def wheel(cache: Path, name: str) -> Path:
    """The downloaded wheel of this package."""
    return next((cache / "wheels").glob(f"{name}-*.whl"))


def digest(data: bytes) -> str:
    """A short hash of the data, for use in a file's name."""
    return hashlib.sha256(data).hexdigest()[:12]


def _write(path: Path, data: bytes) -> None:
    """Write a file, and make its folders first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _program(name: str) -> str:
    """The path of a program that the build needs. If it is missing, the error says what to get."""
    path = shutil.which(name)
    if not path:
        source = "pip or uv" if name == "uv" else "Node.js 20 or later (nodejs.org), with its npm"
        raise InputError(f"--live needs {source}, and {name} was not found.")
    return path


def _run(
    task: str, *command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}
) -> None:
    """Run a command. If it fails, raise an InputError with the task and the end of its output."""
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True)
    if done.returncode:
        last = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()[-5:]
        hint = " The first --live export needs a network." if task.startswith("Fetching") else ""
        raise InputError("\n  ".join([f"{task} failed.{hint}", *last]))
