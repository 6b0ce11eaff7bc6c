"""The work folder: upgrades, and carrying work between two computers."""

import io
import json
import zipfile
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from hmmteach.cli import main
from hmmteach.course import deliver, shipped, unrun
from hmmteach.errors import InputError
from hmmteach.work_zip import gather_work, load_work

RELEASED = Path(__file__).parent / "released" / "work-folder.zip"


def lab(*arguments):
    return CliRunner().invoke(main, ["lab", "--copy-only", *map(str, arguments)])


def run_and_save(path, typed=""):
    """What JupyterLab leaves in the file."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info |= {"version": "3.12.1", "file_extension": ".py"}
    cell = next(cell for cell in notebook.cells if cell.cell_type == "code")
    cell |= {"execution_count": 1, "outputs": [nbformat.v4.new_output("stream", text="42")]}
    cell.metadata.scrolled = True
    cell.source += typed
    nbformat.write(notebook, path)
    return path.read_bytes()


def answers(folder, **problems):
    (folder / "answers.json").write_text(json.dumps({"format": 1, "answers": problems}))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def test_an_upgrade_brings_new_notebooks_and_keeps_edits(tmp_path):
    def release(version, *names):
        for name in names:
            (tmp_path / name).write_text(f"{name} {version}")
        return deliver(work, {name: tmp_path / name for name in names})

    def contents():
        return {path.name: path.read_text() for path in work.glob("*.ipynb")}

    work = tmp_path / "work"
    release(1, "edited.ipynb", "untouched.ipynb", "deleted.ipynb")
    (work / "edited.ipynb").write_text("mine")
    (work / "deleted.ipynb").unlink()
    assert release(1, "edited.ipynb", "untouched.ipynb", "deleted.ipynb") == []
    assert (contents()["edited.ipynb"], contents()["deleted.ipynb"]) == ("mine", "deleted.ipynb 1")

    [message] = release(2, "edited.ipynb", "untouched.ipynb", "added.ipynb")
    assert "edited-new.ipynb" in message
    (work / "edited-new.ipynb").write_text("mine too")
    assert release(2, "edited.ipynb", "untouched.ipynb", "added.ipynb") == []
    release(3, "edited.ipynb", "untouched.ipynb")
    assert contents() == {
        "edited.ipynb": "mine",
        "edited-new.ipynb": "mine too",
        "edited-new2.ipynb": "edited.ipynb 3",
        "untouched.ipynb": "untouched.ipynb 3",
    }


@pytest.fixture
def released(tmp_path):
    """Part of a work folder that version 0.1.0 wrote."""
    zipfile.ZipFile(RELEASED).extractall(tmp_path / "work")
    return tmp_path / "work"


def test_a_returning_student_keeps_edits_and_gets_the_new_course(released):
    edited = run_and_save(released / "03-forward.ipynb", "  # my note")
    run_and_save(released / "12-your-own-model.ipynb")
    course = shipped() | {"03-forward.ipynb": shipped()["06-viterbi.ipynb"]}  # surely a change
    assert len(deliver(released, course)) == 1
    assert deliver(released, course) == []
    assert (released / "03-forward.ipynb").read_bytes() == edited
    course["03-forward-new.ipynb"] = course.pop("03-forward.ipynb")
    for name, source in course.items():
        assert (released / name).read_bytes() == source.read_bytes(), name


def test_a_retired_file_goes_only_if_it_was_never_edited(released):
    run_and_save(released / "03-forward.ipynb", "  # my note")
    run_and_save(released / "06-viterbi.ipynb")
    with (released / "exercises" / "06-viterbi.toml").open("a") as file:
        file.write("# mine")
    (released / "copy.ipynb").write_bytes((released / "12-your-own-model.ipynb").read_bytes())
    deliver(released, {"renamed.ipynb": shipped()["06-viterbi.ipynb"]})
    left = {path.name for pattern in ("*.ipynb", "*/*.toml") for path in released.glob(pattern)}
    assert left == {"03-forward.ipynb", "06-viterbi.toml", "copy.ipynb", "renamed.ipynb"}


def test_outputs_stay_while_the_lesson_is_the_same(tmp_path):
    lab(tmp_path)
    ran = run_and_save(tmp_path / "03-forward.ipynb")
    lab(tmp_path)
    assert (tmp_path / "03-forward.ipynb").read_bytes() == ran


def test_work_travels_and_replaces_nothing(tmp_path):
    home, school, file = tmp_path / "home", tmp_path / "school", tmp_path / "work.zip"
    lab(home), lab(school)
    first = run_and_save(home / "03-forward.ipynb", "  # at home")
    second = run_and_save(home / "06-viterbi.ipynb", "  # at home")
    other = run_and_save(school / "06-viterbi.ipynb", "  # at school")
    run_and_save(home / "00-start.ipynb")
    answers(home, one={"a": "0.1"}), answers(school, one={"b": "0.2"}, two={"a": "0.3"})

    assert lab(home, "--save", file).exit_code == 0
    assert zipfile.ZipFile(file).namelist() == [
        "03-forward.ipynb",
        "06-viterbi.ipynb",
        "answers.json",
    ]
    assert "06-viterbi (yours 1).ipynb" in lab(school, "--load", file).output
    assert "yours" not in lab(school, "--load", file).output
    assert (school / "03-forward.ipynb").read_bytes() == unrun(first)
    assert (school / "06-viterbi.ipynb").read_bytes() == unrun(second)
    assert [path.read_bytes() for path in school.glob("*yours*")] == [other]
    merged = json.loads((school / "answers.json").read_text())["answers"]
    assert merged == {"one": {"a": "0.1", "b": "0.2"}, "two": {"a": "0.3"}}


def test_loading_an_older_zip_loses_nothing(tmp_path):
    for text in ("new", "old"):
        saved = json.dumps({"answers": {"one": {"a": text}}})
        load_work(zipped({"notes.txt": text, "answers.json": saved}), tmp_path, {})
    assert (tmp_path / "notes (yours 1).txt").read_text() == "new"
    assert "new" in (tmp_path / "answers (yours 1).json").read_text()
    assert "old" in (tmp_path / "answers.json").read_text()


@pytest.mark.parametrize("name", ["../outside.txt", "/outside.txt", "C:outside.txt", r"..\up.txt"])
def test_a_zip_cannot_write_outside_the_folder(tmp_path, name):
    with pytest.raises(InputError, match="outside the work folder"):
        load_work(zipped({"first.txt": "", name: "text"}), tmp_path / "work", {})
    assert list(tmp_path.iterdir()) == []


def test_a_cut_off_download_is_named(tmp_path):
    answers(tmp_path, one={"a": "0.1"})
    (tmp_path / "work.zip").write_bytes(gather_work(tmp_path, {}).zipped()[:-30])
    assert "work.zip: this is not a zip of" in lab(tmp_path, "--load", tmp_path / "work.zip").stderr
