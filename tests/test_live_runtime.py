"""Building the live site's cache: with the short paths of Windows, and on Python 3.11.2."""

import io
import shutil
import tarfile
from pathlib import PureWindowsPath

from hmmteach.views.site import runtime
from tests.needs import needs

LONGEST_ON_WINDOWS = 259
USER = "a-very-long-user-name.and-the-domain-of-a-university.000"
WINDOWS_CACHE = PureWindowsPath("C:/Users", USER, "AppData/Local/hmmteach/hmmteach/Cache")


def test_every_path_of_a_first_build_fits_on_windows(tmp_path, monkeypatch):
    needs("npm")
    built, paths = runtime.prepared(), set()
    build_jupyterlite = runtime._build_jupyterlite

    def fetch(cache, _):
        for name in ("wheels", "pyodide"):
            shutil.copytree(built / name, cache / name)

    def build_and_look(*folders):
        build_jupyterlite(*folders)
        paths.update(tmp_path.rglob("*"))  # before the scratch folder is removed

    monkeypatch.setenv("HMMTEACH_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "_fetch", fetch)
    monkeypatch.setattr(runtime, "_compile", lambda *_: None)  # slow, and only adds a "c" to ".py"
    monkeypatch.setattr(runtime, "_build_jupyterlite", build_and_look)
    cache = runtime.prepared()

    assert len(paths) > 1000
    on_windows = (WINDOWS_CACHE / p.relative_to(tmp_path) for p in paths | {*cache.rglob("*")})
    assert [path for path in on_windows if len(str(path)) >= LONGEST_ON_WINDOWS] == []


def test_pyodide_unpacks_without_a_filter_and_only_into_its_folder(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "pyodide.tgz", "w:gz") as tar:
        for name in ("package/pyodide.mjs", "../outside"):
            member = tarfile.TarInfo(name)
            member.size = 4
            tar.addfile(member, io.BytesIO(b"text"))
        link = tarfile.TarInfo("package/link")
        link.type, link.linkname = tarfile.SYMTYPE, "pyodide.mjs"
        tar.addfile(link)
    monkeypatch.delattr(tarfile.TarFile, "extractall")  # whose `filter` came in 3.11.4
    runtime._unpack_flat(tmp_path / "pyodide.tgz", tmp_path / "pyodide")
    assert runtime.read_tree(tmp_path / "pyodide") == {"outside": b"text", "pyodide.mjs": b"text"}
