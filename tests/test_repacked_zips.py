"""Loading a zip that was unpacked and packed again, and saying truly what arrived."""

import json
import shutil
import time
import unicodedata
import zipfile

import pytest

from hmmteach.course import shipped
from hmmteach.errors import InputError
from hmmteach.unzipping import when_saved
from hmmteach.work_zip import Work, differences, load_work
from tests.test_course import lab, run_and_save, zipped

ANSWERS = json.dumps({"format": 1, "answers": {"one": {"a": "0.1"}}})
WORK = {"answers.json": ANSWERS, "data/river.csv": "1", ".hmmteach-drafts/a.json": "{}"}
OF_A_MAC = {"__MACOSX/._mine": "", "__MACOSX/mine/._answers.json": "", "mine/.DS_Store": ""}


def inside(prefix, files=WORK):
    return {prefix + name: text for name, text in files.items()}


def files_in(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and p.name != ".hmmteach-loaded.json")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize(
    "members",
    [
        inside("mine/"),
        inside("mine/") | {"mine/": "", ".DS_Store": ""} | OF_A_MAC,
        inside("mine/") | {"desktop.ini": "", "mine/data/Thumbs.db": ""},
        {name.replace("/", "\\"): text for name, text in inside("mine/", WORK | {"": ""}).items()},
        inside("Downloads/hmm-work (1)/hmm-work/"),
        inside("./"),
    ],
    ids=["folder", "macOS", "Windows", "PowerShell", "several folders", "tar"],
)
def test_the_work_arrives_without_its_outer_folder(tmp_path, members):
    said = load_work(zipped(members), tmp_path, {})
    assert files_in(tmp_path) == WORK
    assert said == ["Loaded answers.json, data/river.csv."]


@pytest.mark.parametrize(
    ("name", "arrives_as"),
    [
        ("mine/03-forward.ipynb", "03-forward.ipynb"),
        ("mine/exercises/03-forward.toml", "exercises/03-forward.toml"),
        ("mine/.hmmteach-drafts/a.json", ".hmmteach-drafts/a.json"),
        ("hmm-work 2/data/river.csv", "data/river.csv"),
        ("hmm-work/week1/03-forward.ipynb", "week1/03-forward.ipynb"),
        ("hmm-workshop/river.csv", "hmm-workshop/river.csv"),
        ("data/river.csv", "data/river.csv"),
        ("exercises/03-forward.toml", "exercises/03-forward.toml"),
        (".hmmteach-drafts/a.json", ".hmmteach-drafts/a.json"),
    ],
)
def test_only_a_work_folder_is_taken_for_an_outer_folder(tmp_path, name, arrives_as):
    load_work(zipped({name: "mine"}), tmp_path, shipped())
    assert files_in(tmp_path) == {arrives_as: "mine"}


def test_a_zip_as_it_was_saved_keeps_its_folders(tmp_path):
    said = load_work(Work({"week1/answers.json": ANSWERS.encode()}).zipped(), tmp_path, {})
    assert said == ["Loaded week1/answers.json."]


def test_a_name_with_an_accent_comes_whole_from_a_mac(tmp_path):
    written = unicodedata.normalize("NFD", "débit.csv").encode()
    stand_in = "x" * len(written)  # since zipfile would mark the true name as UTF-8
    load_work(zipped({stand_in: "1"}).replace(stand_in.encode(), written), tmp_path, {})
    assert files_in(tmp_path) == {"débit.csv": "1"}


def test_a_zip_of_a_whole_work_folder_brings_only_the_work(tmp_path):
    home, school = tmp_path / "home", tmp_path / "school"
    lab(home), lab(school)
    (home / "answers.json").write_text(ANSWERS)
    run_and_save(home / "06-viterbi.ipynb")
    edited = run_and_save(school / "06-viterbi.ipynb", "  # at school")
    file = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "home")
    assert "Loaded answers.json.\n" in lab(school, "--load", file).output
    assert (school / "06-viterbi.ipynb").read_bytes() == edited


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({}, "Nothing was loaded"),
        (OF_A_MAC, "Nothing was loaded"),
        ({"answers.json": ANSWERS}, "Nothing new was loaded"),
        ({"answers.json": '{"answers": {}}'}, "Nothing new was loaded"),
        ({"answers.json": ANSWERS[:-5]}, "is damaged"),
    ],
)
def test_a_load_that_brings_nothing_says_so(tmp_path, members, words):
    (tmp_path / "answers.json").write_text(ANSWERS)
    said = " ".join(load_work(zipped(members), tmp_path, {}))
    assert words in said and "Loaded" not in said
    assert list(map(json.loads, files_in(tmp_path).values())) == [json.loads(ANSWERS)]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        (inside("mine/") | {"notes.txt": ""}, "will not show the answers in mine/answers.json"),
        ({"hmm-work.zip": zipped(WORK)}, "hmm-work.zip was not opened"),
    ],
)
def test_work_that_no_lesson_will_find_is_pointed_out(tmp_path, members, words):
    assert words in load_work(zipped(members), tmp_path, {})[-1]


def test_damage_inside_a_zip_is_named(tmp_path):
    data = bytearray(Work({"a": b"text" * 100}).zipped())
    data[zipfile.sizeFileHeader + len("a")] = 0xFF  # the start of what is compressed
    with pytest.raises(InputError, match="not a zip of saved work"):
        load_work(bytes(data), tmp_path, {})


def test_a_person_can_keep_their_own_work_where_a_zip_differs(tmp_path):
    load_work(zipped(WORK), tmp_path, {})
    more = json.dumps({"format": 1, "answers": {"two": {"a": "0.2"}}})
    assert differences(zipped(WORK | {"answers.json": more, "new.csv": "3"}), tmp_path, {}) == []

    answers = json.dumps({"format": 1, "answers": {"one": {"a": "0.9", "b": "0.8"}}})
    other = zipped({"answers.json": answers, "data/river.csv": "2", "new.csv": "3"})
    assert differences(other, tmp_path, {}) == ["answers.json", "data/river.csv"]
    assert load_work(other, tmp_path, {}, keep_ours=True) == ["Loaded answers.json, new.csv."]
    files = files_in(tmp_path)
    assert json.loads(files.pop("answers.json"))["answers"] == {"one": {"a": "0.1", "b": "0.8"}}
    assert files == {"data/river.csv": "1", ".hmmteach-drafts/a.json": "{}", "new.csv": "3"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_is_never_set_aside_under_a_name_that_the_zip_brings(tmp_path, order):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "notes (yours 2).txt").write_text("mine too")
    members = [(f"notes{end}.txt", f"zip{end}") for end in ("", " (yours 1)", " (yours 2)")]
    load_work(zipped(dict(members[::order])), tmp_path, {})
    files = files_in(tmp_path)
    assert files.items() >= dict(members).items()
    assert (files["notes (yours 3).txt"], files["notes (yours 2) (yours 1).txt"]) == (
        "mine",
        "mine too",
    )


def test_only_a_zip_as_it_was_saved_says_when_it_was_made():
    before = time.strftime("%Y-%m-%d at %H:%M")
    made = when_saved(Work({"notes.txt": b"1"}).zipped())
    assert before <= made <= time.strftime("%Y-%m-%d at %H:%M")
    assert when_saved(zipped(WORK)) == ""
