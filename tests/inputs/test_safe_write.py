import itertools
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from hmmteach import InputError
from hmmteach.homework.problems.answers import AnswerFile
from hmmteach.inputs.safe_write import Folder, write_export, write_new
from tests.mishaps import MISHAPS, files_in, locking, struck


@pytest.mark.parametrize("write", [write_new, write_export])
def test_an_edit_is_never_replaced_unasked(tmp_path, write):
    write(path := tmp_path / "a.tex", "one")
    write(path, "one")
    path.write_bytes(edited := b"mine" + path.read_bytes())
    with pytest.raises(InputError, match="already exists"):
        write(path, "two")
    assert path.read_bytes() == edited
    write(path, "two", overwrite=True)
    assert path.read_text().startswith("two")


@pytest.mark.parametrize(
    ("way", "left"),
    [
        (Folder.write, {"a.txt": "3", "a (yours 1).txt": "mine"}),
        (Folder.offer, {"a.txt": "mine", "a-new.txt": "3"}),
    ],
)
def test_a_folder_updates_its_own_files_and_keeps_a_persons(tmp_path, way, left):
    for version in "1233":
        with Folder(tmp_path, "job") as folder:
            way(folder, "a.txt", version)
            if version == "1":
                way(folder, "stale.txt", version)
        if version == "2":
            (tmp_path / "a.txt").write_text("mine")
    assert {path.name: path.read_text() for path in tmp_path.glob("*.txt")} == left


def test_many_writers_lose_no_answer_where_there_is_no_flock(tmp_path, monkeypatch):
    monkeypatch.delattr("fcntl.flock", raising=False)
    monkeypatch.setattr("hmmteach.inputs.locking.PATIENCE", 60)
    with ThreadPoolExecutor(4) as pool:
        file = AnswerFile(tmp_path / "answers.json")
        list(pool.map(lambda k: file.enter("p", {f"a:{k},0": "1"}), range(60)))
    assert len(file.read().answers["p"]) == 60


def test_the_lock_of_a_program_that_died_is_taken_over(tmp_path, monkeypatch):
    monkeypatch.setattr("hmmteach.inputs.locking.PATIENCE", 0.01)
    (tmp_path / ".answers.json.busy").mkdir()
    AnswerFile(tmp_path / "answers.json").enter("p", {"a:0,0": "1"})
    assert [path.name for path in tmp_path.iterdir()] == ["answers.json"]


def publish(root, version, names=("same", "a", "sub/b")):
    with Folder(root / "out", "job") as folder:
        folder.write("seed", version, essential=True)
        for name in (*names, f"only-{version}"):
            folder.write(name, "same" if name == "same" else version)
        folder.also_write(root / ".memory", version)
    return folder


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("edited", [None, "a", "seed"])
def test_a_mishap_at_any_moment_never_mixes_two_runs(tmp_path, mishap, edited):
    publish(tmp_path / "clean", "3")
    for moment in itertools.count(1):
        root = tmp_path / str(moment)
        publish(root, "1")
        if edited:
            (root / "out" / edited).write_text("mine")
        before = files_in(root)
        if not struck(lambda root=root: publish(root, "2"), mishap, moment):
            break
        if mishap == "kill":
            shown = files_in(root / "out", hidden=False)
            assert not {b"1", b"2"} <= set(shown.values())
            assert "seed" in shown
            assert (root / ".memory").exists()
        else:
            assert files_in(root) == before

        publish(root, "3")
        after = files_in(root)
        yours = {after.pop(name) for name in list(after) if "yours" in name}
        assert yours == ({b"mine"} if edited else set())
        assert after == files_in(tmp_path / "clean")
    assert moment > 15


@pytest.mark.parametrize("name", ["a", "b", "only-1", "seed", ".memory", ".job.json"])
def test_a_locked_file_is_named_and_nothing_changes(tmp_path, name):
    publish(tmp_path, "1")
    before = files_in(tmp_path)
    with locking(name), pytest.raises(InputError, match=f"{name} is open in another program"):
        publish(tmp_path, "2")
    assert files_in(tmp_path) == before


def test_a_locked_file_that_need_not_change_stops_nothing(tmp_path):
    publish(tmp_path, "1")
    with locking("same"):
        publish(tmp_path, "2")
    assert (tmp_path / "out" / "a").read_text() == "2"


def test_a_first_run_that_fails_leaves_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), Folder(tmp_path / "new" / "out", "job") as folder:
        folder.write("sub/a", "1")
        folder.write("b", str(1 / 0))
    assert list(tmp_path.iterdir()) == []


def test_a_folder_in_the_way_is_left_alone(tmp_path):
    publish(tmp_path, "1")
    (tmp_path / "out" / "only-2").mkdir()
    (tmp_path / "out" / "only-2" / "notes").write_text("mine")
    before = files_in(tmp_path)
    with pytest.raises(InputError, match="only-2"):
        publish(tmp_path, "2")
    assert files_in(tmp_path) == before


def test_a_run_that_finished_meanwhile_is_not_taken_for_a_person(tmp_path):
    with Folder(tmp_path / "out", "job") as slow:
        publish(tmp_path, "1")
        slow.write("a", "2")
    assert files_in(tmp_path / "out", hidden=False) == {"a": b"2"}


def test_a_private_file_becomes_private_again(tmp_path):
    for _ in range(2):
        with Folder(tmp_path, "job") as folder:
            folder.write("key", "1", private=True)
        assert os.name == "nt" or (tmp_path / "key").stat().st_mode & 0o077 == 0
        (tmp_path / "key").chmod(0o644)
