"""The wheel holds the whole course and nothing else, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ("hmmteach", "notebooks", "exercises")
UV = os.environ.get("UV") or shutil.which("uv")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    if not UV:
        pytest.skip("needs uv")
    tree = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        shutil.copytree(ROOT / name, tree / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, tree)
    (tree / "notebooks" / "answers.json").write_text("left by someone working in the checkout")
    subprocess.run([UV, "build", "--quiet", "--wheel"], cwd=tree, check=True)
    [path] = (tree / "dist").glob("*.whl")
    return path


def test_its_contents(wheel):
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *SOURCES]
    tracked = subprocess.check_output(listing, cwd=ROOT, text=True).split()
    expected = {f"hmmteach/{name.removeprefix('hmmteach/')}" for name in tracked}
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name for name in names if not name.startswith("hmmteach-")} == expected
    shared = {name.partition(".data/data/")[2] for name in names}
    assert "etc/ipython/startup/hmmteach-errors.py" in shared
    assert "share/jupyter/labextensions/hmmteach/entry.js" in shared


def test_it_delivers_the_course(wheel, tmp_path):
    subprocess.run(
        [UV, "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site", wheel],
        check=True,
    )
    script = """
import hmmteach
from hmmteach import bio
from hmmteach.cli import main
print(hmmteach.__file__, len(bio.lambda_phage()))
main(["lab", "--copy-only"])"""
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=env, text=True
    )
    assert printed.startswith(f"{tmp_path / 'site' / 'hmmteach' / '__init__.py'} 48502")
    for name, folder in (("notebooks", "."), ("exercises", "exercises")):
        for source in (ROOT / name).glob("[!.]*"):
            assert (
                tmp_path / "hmm-course" / folder / source.name
            ).read_bytes() == source.read_bytes()
