"""What `lab --save` puts in a zip, and who can read what `lab --load` brings."""

import os
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from tests.needs import needs
from tests.privacy.lecturer import (
    RELEASED,
    ROSTER,
    files_in,
    hand_in,
    hmmteach,
    notebook,
    papers,
    succeeds,
    write,
)

ZIP = Path("../work.zip")
OLD_ZIP = RELEASED / "0.2.0" / "privacy" / "work.zip"


def save(*options):
    said = succeeds("lab", ".", "--save", ZIP, *options).output
    return set(zipfile.ZipFile(ZIP).namelist()), said


def is_for_its_owner(path):
    return Path(path).stat().st_mode & 0o077 == 0


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_a_lecturers_zip_has_nothing_private_and_names_every_file(home):
    notebook("talk.ipynb", "6 * 7")
    for name in ("tools/__init__.py", ".env"):
        write(name, "# mine")
    Path("linked").symlink_to("hw1")
    shutil.copy("results/marks.csv", "numbers.txt")
    inside, said = save()
    assert inside == {"genes.csv", "hw1/class.html", "talk.ipynb", "tools/__init__.py"}
    put_in, _, left_out = said.partition("Left out")
    for name in [*files_in(home), "linked"]:
        assert name in (put_in if name in inside else left_out)


def test_a_lecturer_can_take_an_assignment_along(home):
    inside, _ = save("--allow", "hw1", "--allow", "hw1.toml")
    assert {"hw1/assignment.json", "hw1/overrides.csv", "hw1.toml"} <= inside
    assert "roster.csv" not in inside
    assert is_for_its_owner(ZIP)


def go_on_teaching():
    """What each command says, and then all that is in its folders."""
    write("roster.csv", f"{ROSTER}s1004,Andrey Markov\n")
    commands = ["grade hw1 handed-in -o results", "assign hw1.toml roster.csv", "exam hw1"]
    said = [succeeds(*command.split()).output for command in commands]
    return said, {folder: files_in(folder) for folder in ("hw1", "results", "hw1-exam")}


def test_an_assignment_goes_on_after_a_move_as_it_would_have_without_it(home, tmp_path):
    Path("hw1/by-hand.csv").unlink()  # whose mark still counts
    write("hw1/overrides.csv", "student,question,mark,comment,file\ns1002,,0.5,,\n")
    succeeds("grade", "hw1", "handed-in", "-o", "results")
    hand_in(papers()[1], "A second try, after the override.")
    folders = ["hw1", "results", "hw1-exam", "handed-in"]
    before = [files_in(folder) for folder in folders]

    save(*(f"--allow={name}" for name in [*folders, "hw1.toml"]))
    succeeds("lab", tmp_path / "elsewhere", "--copy-only", "--load", ZIP)
    with chdir(tmp_path / "elsewhere"):
        assert [files_in(folder) for folder in folders] == before
        assert all(map(is_for_its_owner, Path().glob("*/.*.json")))
        said, files = go_on_teaching()
    assert (said, files) == go_on_teaching()
    assert b"kept" in files["results"]["attention.csv"]
    assert b"outdated" in files["results"]["attention.csv"]
    assert "yours" not in "".join(said)


def test_a_record_goes_in_only_when_allowed_and_no_other_hidden_file_does(home):
    succeeds("assign", "hw1.toml", "roster.csv", "-o", ".")
    for name in ("hw1/.env", "hw1/.old/.history.json"):
        write(name, "mine")
    inside, _ = save("--allow", "hw1/.history.json", "--allow", "hw1/.env", "--allow", "hw1/.old")
    assert {name for name in inside if Path(name).name.startswith(".")} == {"hw1/.history.json"}


def test_loading_keeps_the_record_that_was_here(home):
    save("--allow", "hw1")
    write("hw1/by-hand.csv", "student,question,mark,comment,file\ns1002,Q1a,1,,\n")
    succeeds("grade", "hw1", "handed-in", "-o", "results")
    newer = Path("hw1/.by-hand.json").read_bytes()
    assert ".by-hand (yours 1).json" in succeeds("lab", ".", "--copy-only", "--load", ZIP).output
    assert Path("hw1/.by-hand (yours 1).json").read_bytes() == newer


def test_a_students_own_worksheet_is_work_but_a_classs_is_not(taught, empty):
    own = {"answers.json", "hw1-s1001.ipynb", "hw1-s1001.json"}
    write("answers.json", '{"format": 1, "answers": {}}')
    shutil.copy(taught / "hw1/worksheets/hw1-s1001.ipynb", empty)
    shutil.copy(taught / "handed-in/hw1-s1001.json", empty)
    inside, said = save()
    assert inside == own and "Left out" not in said

    ZIP.unlink()
    shutil.copy(taught / "handed-in/hw1-s1002.json", empty)
    assert save()[0] == {"answers.json"}


def test_one_submission_beside_its_assignment_is_not_the_lecturers_work(home):
    shutil.move("handed-in/hw1-s1001.json", "by-email.json")
    shutil.rmtree("handed-in"), shutil.rmtree("hw1/worksheets")
    assert "by-email.json" not in save()[0]


def test_a_large_class_is_counted(empty):
    for number in range(30):
        write(f"submissions/{number}.txt", "An essay.")
    assert "30 files in submissions/" in save()[1]
    ZIP.unlink()
    save("--allow", "submissions")
    assert "30 files in submissions/" in succeeds("lab", ".", "--copy-only", "--load", ZIP).output


@pytest.mark.parametrize("has_record", [True, False])
def test_an_exported_site_is_left_out_in_one_line(empty, has_record):
    needs("npm")
    succeeds("export", notebook("a.ipynb", "6 * 7"), notebook("b.ipynb"), "--live", "-o", "site")
    succeeds("solve", "casino", "66", "-o", "site/player.html")
    mine = {"site/CNAME", "site/b.html", "site/live/files/b.ipynb", "talks/live/notes.txt"}
    for name in mine:
        write(name, Path(name).read_text("utf-8") + "\n" if Path(name).exists() else "mine")
    if not has_record:
        Path("site/live/.hmmteach-site.json").unlink()
        mine.add("site/live/files/a.ipynb")  # which nothing now shows to be unedited
    inside, said = save()
    assert inside == mine | {"a.ipynb", "b.ipynb", "site/player.html"}
    [line] = said.partition("Left out")[2].splitlines()[1:-1]
    assert "the export in site/" in line


def test_a_site_from_0_2_0_is_left_out_too(empty):
    zipfile.ZipFile(OLD_ZIP.with_name("site.zip")).extractall("site")
    assert save()[0] == set()


def test_a_file_that_is_no_zip_of_work_is_never_replaced(empty):
    write(ZIP, "earlier")
    said = hmmteach("lab", ".", "--save", ZIP).stderr
    assert "already exists" in said and "--" not in said
    assert ZIP.read_text() == "earlier"


def test_saving_again_keeps_an_earlier_zip_only_if_it_holds_something_else(empty):
    for text in ("first", "first", "second", "third"):
        write("notes.txt", text)
        said = succeeds("lab", ".", "--save", "work.zip").output
    assert "kept as work (earlier 2).zip" in said
    assert said.count("is an earlier zip") == 1 and "work (earlier 1).zip" in said
    archives = {path.name: zipfile.ZipFile(path) for path in Path().glob("*.zip")}
    assert {name: list(map(one.read, one.namelist())) for name, one in archives.items()} == {
        "work (earlier 1).zip": [b"first"],
        "work (earlier 2).zip": [b"second"],
        "work.zip": [b"third"],
    }


ANSWERS = {"answers.json": b'{"format": 1, "answers": {}}'}


@pytest.mark.parametrize(
    ("members", "goes_in"),
    [
        ({"river.csv": b"flow\n1\n", "slides.pdf": b"%PDF"}, True),
        (ANSWERS | {"a.json": "handed-in/hw1-s1001.json"}, True),
        ({"a.json": "handed-in/hw1-s1001.json", "b.json": "handed-in/hw1-s1002.json"}, False),
        (ANSWERS | {"z.json": "hw1/assignment.json"}, False),
        (ANSWERS | {"z.csv": "results/marks.csv"}, False),
        ({"solutions.pdf": b"%PDF"}, False),
        ({"submissions/1.txt": b"An essay."}, False),
    ],
)
def test_a_persons_own_zip_goes_in_unless_it_holds_a_private_file(taught, empty, members, goes_in):
    with zipfile.ZipFile("mine.zip", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data if type(data) is bytes else (taught / data).read_bytes())
    inside, said = save()
    assert inside == ({"mine.zip"} if goes_in else set())
    assert goes_in or "an archive that holds" in said


@pytest.mark.parametrize("was_loaded_before", [False, True])
def test_a_zip_from_0_2_0_loads_whole_and_private(empty, was_loaded_before):
    archive = zipfile.ZipFile(OLD_ZIP)
    if was_loaded_before:
        archive.extractall()
        write("roster.csv", "id,name\n1,Grace Hopper\n")
    succeeds("lab", ".", "--copy-only", "--load", OLD_ZIP)
    for name in archive.namelist():
        assert Path(name).read_bytes() == archive.read(name)
    public = {name for name in archive.namelist() if not is_for_its_owner(name)}
    assert public == {"counts.csv", "hw1/class.html", "preview.ipynb", "talk.ipynb"}
    assert not was_loaded_before or is_for_its_owner("roster (yours 1).csv")
    assert save()[0] == public
