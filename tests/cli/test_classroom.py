import csv
import io
import json
import zipfile
from pathlib import Path

import nbformat
import pytest

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.problems.answers import MAX_BYTES
from tests.homework.simulated import answers, run, zipped

SET = """
title = "Homework 1"
[[problem]]
id = "walk"
length = 3
[problem.model]
states = "xy"
symbols = "ab"
initial = "random"
transition = "random"
emission = "random"
[[problem.question]]
ask = "forward"
marks = 6
hints = ["PRIVATE-HINT"]
[[problem]]
id = "limit"
[[problem.question]]
ask = "formula"
text = "The limit?"
equals = "q/(p+q)"
solution = "PRIVATE-SOLUTION"
marks = 4
"""
SEED = "PRIVATE-SEED"
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Homework 1 (12),Current Score\n"
    ",,,,,Manual Posting,,\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\n"
    '"Alpha, Test",701,s1,ta,A,4.00,,80\n'
    '"Béta, Test",702,s2,tb,A,3.00,,60\n'
    '"Gamma, Test",703,s3,tc,A,,7.00,\n'
    '"Delta, Test",704,s4,td,A,,EX,\n'
)
ROSTER = "id,name\ns1,Test Alpha\ns2,Test Béta\ns3,Test Gamma\ns4,Test Delta\n"


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    text = json.dumps(content) if isinstance(content, dict) else content
    Path(name).write_text(text, encoding="utf-8")
    return name


def read(name):
    return Path(name).read_text(encoding="utf-8-sig")


def rows(name, delimiter=","):
    return list(csv.DictReader(io.StringIO(read(f"hw/marks/{name}.csv")), delimiter=delimiter))


def totals():
    return [row["total"] for row in rows("marks")]


def notices():
    return {(row["kind"], row["id"]) for row in rows("attention") if row["kind"] != "missing"}


def assigned(roster=ROSTER):
    run("assign", write("hw.toml", SET), write("roster.csv", roster), "--seed", SEED)
    assignment = load_assignment("hw")
    return [answers(assignment, paper) for paper in assignment.papers]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_worksheets_hold_no_answers_and_no_seed():
    work = assigned()
    nbformat.validate(nbformat.read("hw/worksheets/hw-s1.ipynb", 4))
    last = work[0]["answers"]["walk"]["a:2,0"]
    assert last in read("hw/key/hw-s1.html")
    handed_out = read("hw/worksheets/hw-s1.ipynb") + read("hw/worksheets/hw-s1.html")
    for secret in ("PRIVATE", "q/(p", last, "Béta"):
        assert secret not in handed_out


def test_variants_depend_only_on_the_seed_and_the_id():
    assigned()
    write("other.csv", "Name;ID\nTest New;s9\nTest Gamma;S3\n")
    for seed, same in ((SEED, True), ("another", False)):
        run("assign", "hw.toml", "other.csv", "--seed", seed, "-o", seed)
        variants = load_assignment(seed).papers[1].variants
        assert (variants == load_assignment("hw").papers[2].variants) is same


def test_assigning_again_adds_students_and_changes_nothing_else():
    assigned()
    before = read("hw/worksheets/hw-s1.ipynb")
    write("hw/overrides.csv", "student,mark\ns1,3\n")
    write("hw/worksheets/hw-s2.html", "edited")
    run("assign", "hw.toml", write("late.csv", "id,name\ns5,Test Late\n"))
    assert len(load_assignment("hw").papers) == 5
    assert read("hw/worksheets/hw-s2 (yours 1).html") == "edited"
    assert "handed out" in run("assign", "hw.toml", "roster.csv", "--seed", "new", fails=True)
    assert read("hw/worksheets/hw-s1.ipynb") == before
    assert read("hw/overrides.csv") == "student,mark\ns1,3\n"


def test_marks_feedback_and_report():
    work = assigned()
    work[1]["answers"]["walk"]["a:2,1"] = "0.999"
    assignment = load_assignment("hw")
    exercise = assignment.exercises(assignment.papers[2])[0]
    wrong = exercise.parts["a"].answer(exercise.case, "missing-initial")
    work[2]["answers"]["walk"] = {f"a:{n},{j}": wrong[n][j] for n in range(3) for j in range(2)}
    for k in range(3):
        write(f"in/answers {k}.json", work[k])
    assert "Marked 3 of 4" in run("grade", "hw", "in")
    assert totals() == ["10", "9", "8", ""]
    assert [row["status"] for row in rows("marks")][2:] == ["marked", "missing"]
    page, right = read("hw/marks/feedback/hw-s3.html"), exercise.answer("a")[2][0]
    assert "Left out π" in page
    assert f">{right}<" not in page
    assert "Left out π" in read("hw/marks/report.html")
    run("grade", "hw", "in", "--solutions")
    assert f">{right}<" in read("hw/marks/feedback/hw-s3.html")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("", "empty"),
        ('{"format": 1, "answers": {"walk": ', "corrupt"),
        ('{"format": 1, "answers": {"walk": {"a:0,0": [1]}}}', "corrupt"),
        ('{"format": 9}', "corrupt"),
        (b"\xff\xfe{\x00", "corrupt"),
        pytest.param('{"x":' + "[" * 100_000, "corrupt", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "oversized", id="large"),
        ('{"format": 1, "answers": {"p": {"a:0,0": "1"}}}', "wrong file"),
        (lambda work: work[0], "someone else's"),
        (
            lambda work: work[0] | {"worksheet": work[0]["worksheet"] | {"student": "s2"}},
            "someone else's",
        ),
        (lambda work: work[1] | {"answers": {}}, "empty"),
        (lambda work: work[1] | {"answers": {"other": {"a:0,0": "1"}}}, "empty"),
        (
            lambda work: work[1] | {"worksheet": work[1]["worksheet"] | {"code": "0"}},
            "other worksheet",
        ),
    ],
)
def test_a_bad_file_is_listed_and_is_no_zero(content, kind):
    work = assigned()
    bad = content(work) if callable(content) else content
    zipped("in.zip", {"alphatest_701_1_a.json": work[0], "betatest_702_2_b.json": bad})
    run("grade", "hw", "in.zip")
    assert totals() == ["10", "", "", ""]
    assert notices() == {(kind, "s2")}
    assert rows("marks")[1]["status"] == "held"


def test_copied_answers_are_marked_against_the_assigned_variant():
    work = assigned()
    copied = work[0] | {"worksheet": work[1]["worksheet"], "variants": {"walk": 0}}
    run("grade", "hw", write("hw-s2.json", copied))
    assert float(totals()[1]) < 7


def test_duplicates_strays_and_what_overrides_make_of_them():
    work = assigned()
    older = work[1] | {"answers": {"limit": {"a:0,0": "q/(q+p)"}}}
    files = {
        "alphatest_LATE_701_1_a.json": work[0],
        "alphatest_LATE_701_2_a-1.json": work[0],
        "alphatest_LATE_701_3_a.ipynb": "{}",
        "btatest_702_4_old.json": older,
        "btatest_702_5_new.json": work[1],
        "nobody_999_6_c.json": work[2],
        "__MACOSX/._junk": "",
    }
    run("grade", "hw", zipped("in.zip", files))
    assert totals() == ["10", "", "", ""]
    assert notices() == {
        *(("duplicate", "s1"), ("late", "s1"), ("wrong file", "s1")),
        *(("duplicate", "s2"), ("unmatched", "")),
    }
    decided = (
        "Student;Question;Mark;Comment;File\n"
        "s1;2A;1,5;See me;\n"
        "Test Béta;;;;btatest_702_5_new.json\n"
        "s3;;;;nobody_999_6_c.json\n"
        "s4;;EX;;\n"
    )
    write("hw/overrides.csv", decided)
    for _ in range(2):
        run("grade", "hw", "in.zip")
        assert totals() == ["7.5", "10", "10", ""]
    assert rows("marks")[3]["status"] == "excused"
    assert "See me" in read("hw/marks/feedback/hw-s1.html")
    assert read("hw/overrides.csv") == decided


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s9,,1", "row 2: 's9' is not"),
        ("s1,Q3a,1", "not one of Q1a, Q2a"),
        ("s1,Q1a,7", "from 0 to 6"),
        ("s1,Q1a,3/6", "Give a decimal"),
        ("s1,Q1a,1\ns1,1a,2", "row 3: an earlier row"),
    ],
)
def test_a_faulty_override_stops_before_anything_is_written(row, message):
    work = assigned()
    write("hw/overrides.csv", f"student,question,mark\n{row}\n")
    assert message in run("grade", "hw", write("a.json", work[0]), fails=True)
    assert not Path("hw/marks").exists()


def test_an_unreadable_answer_is_pointed_out():
    work = assigned()
    work[0]["answers"]["limit"]["a:0,0"] = "9^9^9^9"
    run("grade", "hw", write("a.json", work[0]))
    assert (totals()[0], notices()) == ("6", {("unreadable", "s1")})


def test_a_damaged_member_of_a_zip_stops_nobody_else():
    work = assigned()
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("hw-s1.json", json.dumps(work[0]) + " MARKER")
        archive.writestr("hw-s2.json", json.dumps(work[1]))
    Path("in.zip").write_bytes(Path("in.zip").read_bytes().replace(b"MARKER", b"BROKEN"))
    run("grade", "hw", "in.zip")
    assert (totals()[:2], notices()) == (["", "10"], {("corrupt", "s1")})


def test_text_stays_text_and_files_stay_inside(tmp_path):
    work = assigned('id,name\n../up,=1+1\nCON,<script>x</script>\ncon.,"@A, B"\n')
    work[0]["answers"]["walk"]["a:0,0"] = "<img src=x>"
    files = {"../outside.json": work[0], "sub/b.json": work[1], "=cmd<i>.json": "no"}
    run("grade", "hw", zipped("in.zip", files))
    assert [row["name"] for row in rows("marks")] == ["'=1+1", "<script>x</script>", "'@A, B"]
    assert "'=cmd<i>.json" in read("hw/marks/attention.csv")
    for page in Path("hw").rglob("*.html"):
        assert not any(tag in read(page) for tag in ("<script", "<img", "cmd<i>"))
    assert "<script" not in nbformat.read("hw/worksheets/hw-CON.ipynb", 4).cells[0].source
    assert len(list(Path("hw/worksheets").glob("*.ipynb"))) == 3
    assert {path.name for path in tmp_path.iterdir()} == {"hw", "hw.toml", "in.zip", "roster.csv"}
    assert not (tmp_path.parent / "outside.json").exists()


def test_regrading_keeps_edited_files_and_drops_stale_ones():
    work = assigned()
    run("grade", "hw", write("a.json", work[0]))
    write("hw/marks/marks.csv", "my notes")
    assert "marks (yours 1).csv" in run("grade", "hw", write("b.json", work[1]))
    assert read("hw/marks/marks (yours 1).csv") == "my notes"
    assert [path.name for path in Path("hw/marks/feedback").iterdir()] == ["hw-s2.html"]


@pytest.mark.parametrize("roster", [ROSTER, CANVAS], ids=["plain", "canvas"])
@pytest.mark.parametrize("semicolons", [False, True])
def test_a_canvas_gradebook_is_filled_in(roster, semicolons):
    work = assigned(roster)
    work[1]["answers"]["walk"]["a:2,1"] = "0.999"
    files = {f"renamed_{701 + k}_5_x.json": work[k] for k in (0, 1, 3)}
    book = CANVAS.replace("20.00", "25.00")
    if semicolons:
        book = book.replace(",", ";").replace("; ", ", ").replace(".00", ",00")
    run("grade", "hw", zipped("in.zip", files), "--gradebook", write("book.csv", book))
    filled = rows("upload", ";" if semicolons else ",")
    expected = ["", "25.00", "25", "22.5", "7.00", "EX"]
    assert [row["Homework 1 (12)"].replace(",", ".") for row in filled] == expected
    assert filled[3]["Homework 1 (12)"] == ("22,5" if semicolons else "22.5")
    assert list(filled[0]) == CANVAS.partition("\n")[0].split(",")
    assert read("book.csv") == book


def test_an_unclear_column_is_asked_for():
    work = assigned()
    command = "grade", "hw", write("a.json", work[0]), "--gradebook", "book.csv"
    write("book.csv", CANVAS.replace("Homework 1", "Lab"))
    assert "Quiz (11), Lab (12)" in run(*command, fails=True)
    write("book.csv", CANVAS.replace("Homework 1 (12)", "Notes"))
    assert "fill: Quiz (11)." in run(*command, fails=True)
    write("book.csv", CANVAS.replace("Homework 1", "Lab"))
    run(*command, "--column", "lab")
    assert rows("upload")[2]["Lab (12)"] == "20"


@pytest.mark.parametrize(
    ("header", "participant"),
    [
        (
            "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
            "Last modified (submission),Last modified (grade),Feedback comments",
            "Participant ",
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,"
            "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
            "Teilnehmer/in",
        ),
    ],
    ids=["English", "German"],
)
@pytest.mark.parametrize("as_roster", [False, True])
def test_a_moodle_worksheet_in_any_language(header, participant, as_roster):
    names = ["Test Alpha", "Test Béta", "Test Gamma", "Test Delta"]
    book = header + "".join(
        f"\n{participant}{40 + k},{name},t{k}@example.org,-,,100.00,Yes,-,-,{'Mine' * (k == 1)}"
        for k, name in enumerate(names)
    )
    work = assigned(book if as_roster else ROSTER)
    files = {
        "Test Alpha_40_assignsubmission_file/a.json": work[0],
        "Test B_41_assignsubmission_file_/a.json": work[1],
        "Test Gamma_42_assignsubmission_file_a.json": work[2],
    }
    run("grade", "hw", zipped("in.zip", files), "--gradebook", write("book.csv", book))
    filled = [list(row.values()) for row in rows("upload")]
    assert [row[4] for row in filled] == ["100", "100", "100", ""]
    assert [row[-1] for row in filled[:2]] == ["Marks by question: Q1a 6/6; Q2a 4/4.", "Mine"]
    assert filled[0][-2] == "-"
    write("book.csv", book.replace("100.00", "n/a"))
    assert run("grade", "hw", "in.zip", "--gradebook", "book.csv", fails=True)


def test_namesakes_are_told_apart_or_left_unmatched():
    work = assigned("id,name\ns1,Test Twin\ns2,Test Twin\n")
    files = {"twintest_1_1_a.json": work[1], "twintest_2_2_a.json": "broken"}
    run("grade", "hw", zipped("in.zip", files))
    assert (totals(), notices()) == (["", "10"], {("unmatched", "")})
