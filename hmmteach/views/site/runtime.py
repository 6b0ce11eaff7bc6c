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
    recipe = b"".join((HERE / n).read_bytes() for n in ("wheels.txt", "compile.mjs", "runtime.py"))
    root = Path(
        os.environ.get("HMMTEACH_CACHE") or platformdirs.user_cache_dir("hmmteach")
    ).resolve()
    if not (cache := root / f"live-{digest(recipe)}").is_dir():
        npm = _program("npm")
        print(f"Preparing Python for the browser, once, in {cache}", file=sys.stderr)
        root.mkdir(parents=True, exist_ok=True)
        # It gets its name only when it is whole, so a failed or a second build spoils nothing.
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            _fetch(draft, npm)
            _make_packs(draft, Path(scratch, "trees"))
            _build_jupyterlite(draft, Path(scratch, "builder"))
            if not cache.is_dir():
                draft.rename(cache)
    return cache


def download(*wanted: str, into: Path) -> None:
    """Wheels for Pyodide. An environment that uv made has no pip of its own."""
    pip = [sys.executable, "-m"] if find_spec("pip") else [_program("uv"), "tool", "run"]
    options = ["--no-deps", "--only-binary=:all:", *WHEEL_TAGS, f"--dest={into}"]
    _run("Fetching the wheels", *pip, "pip", "download", *options, *wanted)


def _fetch(cache: Path, npm: str) -> None:
    download("-r", str(HERE / "wheels.txt"), into=cache / "wheels")
    _run("Fetching Pyodide", npm, "pack", PYODIDE, "--pack-destination", cache)
    [archive] = cache.glob("*.tgz")
    _unpack_flat(archive, cache / "pyodide")
    archive.unlink()


def _unpack_flat(archive: Path, folder: Path) -> None:
    """Only ordinary files, by their last names: `tarfile` has no safe filter before 3.11.4."""
    folder.mkdir()
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                (folder / Path(member.name).name).write_bytes(file.read())


def _make_packs(cache: Path, trees: Path) -> None:
    """A pack for each wheel, and the standard library, all without their source."""
    with zipfile.ZipFile(wheel(cache, "jupyterlite_pyodide_kernel")) as kernel:
        for name in kernel.namelist():
            if name.endswith(".whl") and Path(name).name.startswith(KERNEL_WHEELS):
                (cache / "wheels" / Path(name).name).write_bytes(kernel.read(name))
    for path in [*(cache / "wheels").glob("*.whl"), cache / "pyodide" / "python_stdlib.zip"]:
        name = path.stem.partition("-")[0].lower()
        if name not in (*BUILDERS, "jupyterlab_widgets", "jupyterlite_pyodide_kernel"):
            with zipfile.ZipFile(path) as archive:
                wanted = [member for member in archive.namelist() if not _NEVER_RUN.search(member)]
                archive.extractall(trees / name, wanted)
    _compile(cache, trees, "sourceless")
    (cache / "packs").mkdir()
    imports: dict[str, str] = {}
    for tree in trees.iterdir():
        files = {name: data for name, data in read_tree(tree).items() if not name.endswith(".py")}
        if tree.name == "python_stdlib":
            with zipfile.ZipFile(cache / "stdlib.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                for name, data in files.items():
                    archive.writestr(name, data)
        else:
            (cache / "packs" / tree.name).write_bytes(pack(files))
            tops = {name.partition("/")[0].removesuffix(".pyc") for name in files}
            imports |= {top: tree.name for top in sorted(tops) if top.isidentifier()}
    (cache / "imports.json").write_text(json.dumps(imports, sort_keys=True), encoding="utf-8")


def _build_jupyterlite(cache: Path, builder: Path) -> None:
    """JupyterLite's own builder runs from its wheel, so that nobody has to install it."""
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
    (project := builder / "project").mkdir()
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
            (path := folder / name.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files.read(str(name)))
    return folder


def compiled_with_source(cache: Path, files: Mapping[str, bytes]) -> bytes:
    """A pack that keeps its source, as hmmteach's must: the lessons display it."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in files.items():
            (path := Path(scratch, "tree", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        _compile(cache, Path(scratch), "with-source")
        return pack(read_tree(Path(scratch, "tree")))


def _compile(cache: Path, trees: Path, how: str) -> None:
    """Only the browser's own Python writes its bytecode, so Node runs that."""
    _run("Compiling", _program("node"), HERE / "compile.mjs", cache / "pyodide", trees, how)


def pack(files: Mapping[str, bytes]) -> bytes:
    """A line of JSON with each file's name and size, and then their contents, all gzipped."""
    index = json.dumps([(name, len(data)) for name, data in files.items()])
    return gzip.compress(b"".join([index.encode(), b"\n", *files.values()]), 6, mtime=0)


def read_tree(folder: Path) -> dict[str, bytes]:
    paths = filter(Path.is_file, sorted(folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def wheel(cache: Path, name: str) -> Path:
    return next((cache / "wheels").glob(f"{name}-*.whl"))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        source = "pip or uv" if name == "uv" else "Node.js 20 or later (nodejs.org), with its npm"
        raise InputError(f"--live needs {source}, and {name} was not found.")
    return path


def _run(
    task: str, *command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}
) -> None:
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True)
    if done.returncode:
        last = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()[-5:]
        hint = " The first --live export needs a network." if task.startswith("Fetching") else ""
        raise InputError("\n  ".join([f"{task} failed.{hint}", *last]))
