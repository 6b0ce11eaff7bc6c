import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from hmmteach import views
from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.problems.answers import MAX_BYTES
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.views.classroom.marks_folder import grade
from tests.classroom.desk import SET, read, rows, totals, write
from tests.homework.simulated import answers, run, zipped
from tests.homework.simulated import roster as class_of
from tests.mishaps import MISHAPS, files_in, locking, struck

RELEASED = Path(__file__).parents[1] / "released" / "classroom"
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


def notices():
    return {(row["kind"], row["id"]) for row in rows("attention") if row["kind"] != "missing"}


def assigned(roster=ROSTER, problems=SET):
    run("assign", write("hw.toml", problems), write("roster.csv", roster), "--seed", SEED)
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


def test_answers_that_fit_another_variant_go_to_a_person():
    work = assigned()
    copied = work[0] | {"worksheet": work[1]["worksheet"], "variants": {"walk": 0}}
    run("grade", "hw", write("hw-s2.json", copied))
    assert (totals()[1], notices()) == ("", {("another's variant", "s2")})
    assert "variant of Test Alpha (s1)" in read("hw/marks/attention.csv")
    write("hw/overrides.csv", "student,file\ns2,hw-s2.json\n")
    run("grade", "hw", "hw-s2.json")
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


def test_an_unreadable_answer_goes_to_a_person():
    work = assigned()
    work[0]["answers"]["limit"]["a:0,0"] = "9^9^9^9"
    run("grade", "hw", write("a.json", work[0]))
    assert (totals()[0], notices()) == ("", {("unreadable", "s1")})
    assert [rows("marks")[0][name] for name in ("status", "Q1a", "Q2a")] == ["held", "6", ""]
    assert "9^9^9^9" in read("hw/marks/by-hand.html")
    write("hw/overrides.csv", "student,question,mark\ns1,Q2a,1\n")
    run("grade", "hw", "a.json")
    assert (totals()[0], notices()) == ("7", set())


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
        assert not any(tag in read(page) for tag in ("<script>x", "<img", "cmd<i>"))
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
    expected = ["25.00", "25", "22.5"]
    assert [row["Homework 1 (12)"].replace(",", ".") for row in filled] == expected
    assert filled[2]["Homework 1 (12)"] == ("22,5" if semicolons else "22.5")
    assert list(filled[0]) == [*CANVAS.split(",")[:5], "Homework 1 (12)"]
    assert notices() == {("gradebook", "s4" if roster == ROSTER else "704")}
    assert read("book.csv") == book


def test_scaled_marks_are_said_to_be_so():
    work = assigned()
    out_of = f"{load_assignment('hw').out_of:g}"
    command = "grade", "hw", write("a.json", work[0]), "--gradebook", "book.csv"
    write("book.csv", CANVAS)
    assert f"scaled. The feedback gives marks out of {out_of}." in run(*command)
    write("book.csv", CANVAS.replace("20.00", out_of))
    assert "scaled" not in run(*command)


def test_an_unclear_column_is_asked_for():
    work = assigned()
    command = "grade", "hw", write("a.json", work[0]), "--gradebook", "book.csv"
    write("book.csv", CANVAS.replace("Homework 1", "Lab"))
    assert "Quiz (11), Lab (12)" in run(*command, fails=True)
    write("book.csv", CANVAS.replace("Homework 1 (12)", "Notes"))
    assert "has: Quiz (11)." in run(*command, fails=True)
    write("book.csv", CANVAS.replace("Homework 1", "Lab"))
    run(*command, "--column", "lab")
    assert rows("upload")[1]["Lab (12)"] == "20"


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
        f"\n{participant}{40 + k},{name},t{k}@example.org,-,,100.00,Yes,-,-,{'- see me' * (k == 1)}"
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
    assert [row[4] for row in filled] == ["100", "100", "100"]
    assert [row[-1] for row in filled[:2]] == ["Marks by question: Q1a 6/6; Q2a 4/4.", "- see me"]
    assert filled[0][-2] == "-"
    assert zipfile.ZipFile("hw/marks/feedback.zip").namelist() == [
        name.replace("a.json", "feedback.html") for name in files
    ]
    write("book.csv", book.replace("100.00", "n/a"))
    assert run("grade", "hw", "in.zip", "--gradebook", "book.csv", fails=True)


def sample():
    return (RELEASED / "hw1.toml").read_text(encoding="utf-8")


def graded(work, book, *options, fails=False):
    files = [write(f"in/{k}.json", one) for k, one in enumerate(work)]
    return run("grade", "hw", *files, "--gradebook", write("book.csv", book), *options, fails=fails)


@pytest.mark.parametrize(
    ("title", "heading"),
    [("Pre-lab 1", "Lab 1"), ("HMMs: homework 1", "Homework 1"), ("Lab 1.1", "Lab 11")],
)
def test_a_column_is_never_guessed_from_part_of_a_title(title, heading):
    work = assigned(problems=SET.replace("Homework 1", title))
    book = f"Student,ID,SIS User ID,SIS Login ID,Section,{heading} (501)\nTest Alpha,701,s1,ta,A,\n"
    assert "--column" in graded(work[:1], book, fails=True)


def test_a_set_saved_under_another_number_is_asked_about():
    run("assign", write("hw2.toml", SET), write("roster.csv", ROSTER))
    command = "grade", "hw2", write("x.json", ""), "--gradebook", write("book.csv", CANVAS)
    assert "--column" in run(*command, fails=True)


def test_only_a_grade_that_we_gave_is_replaced():
    work = assigned()
    assert "has 7.00 for them" in graded(work[:3], CANVAS)
    assert [row["ID"] for row in rows("upload")] == ["", "701", "702"]
    write("hw/overrides.csv", "student,question,mark\ns1,Q1a,1\ns2,Q1a,1\n")
    graded(work[:2], CANVAS.replace("4.00,,", "4.00,20.00,").replace("3.00,,", "3.00,19.00,"))
    assert [list(row.values())[1::4] for row in rows("upload")[1:]] == [["701", "10"]]
    assert notices() == {("replaced", "s1"), ("gradebook", "s2")}


@pytest.mark.parametrize(
    "heading",
    [
        *("Homework 1 (out of 100)", "Homework 1 /100", "Homework 1 [100 pts]", "Homework 1 (%)"),
        *("Homework 1 (max 100)", "Homework 1 [Total Pts: 100 Score] |4711", "Grade/100.00"),
    ],
)
def test_a_maximum_in_the_heading_is_heeded(heading):
    graded(assigned()[:1], f"id,name,Quiz,{heading}\ns1,Test Alpha,3,\ns2,Test Béta,4,\n")
    assert rows("upload") == [{"id": "s1", "name": "Test Alpha", heading: "100"}]


@pytest.mark.parametrize(
    "book",
    [
        "id,name,Homework 1\n2777,Test Twin,\n",
        "Student,ID,Section,Homework 1 (1)\nTest Twin,2777,A,\n",
        "Student,ID,Section,Homework 1 (1)\nTest Twin,2777,A,\nTest B,1002,A,\nTest C,1003,A,\n",
    ],
)
def test_a_name_never_outranks_an_id(book):
    work = assigned("id,name\n1001,Test Twin\n1002,Test B\n1003,Test C\n")
    assert "Test Twin (2777), matches no one" in graded(work[:1], book)
    assert rows("upload") == []


def test_names_join_two_lists_of_one_class_that_share_no_id():
    book = "Student,ID,Section,Homework 1 (1)\n" + "".join(
        f'"{name}, Test",{k},A,\n' for k, name in enumerate(["Gamma", "Béta", "Alpha"], start=701)
    )
    graded(assigned()[:1], book)
    assert [list(row.values()) for row in rows("upload")] == [["Alpha, Test", "703", "A", "10"]]


@pytest.mark.parametrize(("ids", "kind"), [("s1 s2", "unmatched"), ("1 2", "someone else's")])
def test_a_namesakes_file_is_not_credited_to_the_other(ids, kind):
    work = assigned("id,name\n" + "".join(f"{one},Test Twin\n" for one in ids.split()))
    run("grade", "hw", zipped("in.zip", {"twintest_1_1_a.json": work[1]}))
    assert totals() == ["", ""]
    assert [found for found, _ in notices()] == [kind]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("n = 1", "n = 2", "Q1d"),
        ("Y[0..1]) =", "Y[0..3]) =", "Q4a"),
        ('table = "transition"', 'table = "emission"', "Q3a"),
        ('average?"\nequals = "1/(1-s)"', 'average, less one?"\nequals = "s/(1-s)"', "its key,"),
        ("length = 4", "length = 5", "Q2"),
        ('"q/(p+q)"', '"1/2"', "the box for Q4b"),
    ],
)
def test_what_was_handed_out_cannot_change(old, new, named):
    work = assigned(problems=sample())
    before = read("hw/assignment.json")
    write("hw.toml", sample().replace(old, new))
    assert f"{named} has changed" in run("assign", "hw.toml", "roster.csv", fails=True)
    assert read("hw/assignment.json") == before
    assert "marked as handed out" in run("grade", "hw", write("a.json", work[0]))
    assert totals()[0] == "20"


def test_a_typo_is_mended_after_handing_out():
    work = assigned(problems=SET.replace("The limit", "The lmiit"))
    write("hw.toml", SET)
    assert "Corrected the wording of Q2a." in run("assign", "hw.toml", "roster.csv")
    assert "The limit" in read("hw/class.html")
    assert work[0]["worksheet"]["code"] in read("hw/worksheets/hw-s1.html")
    run("grade", "hw", write("a.json", work[0]))
    assert (totals()[0], notices()) == ("10", set())


def test_changed_marks_apply_to_all_and_outdate_a_persons_mark():
    work = assigned()
    write("hw/overrides.csv", "student,question,mark,comment,file\ns2,Q2a,4,,\n")
    run("grade", "hw", zipped("in.zip", {"a.json": work[0], "b.json": work[1]}))
    write("hw.toml", SET.replace("marks = 4", "marks = 8"))
    assert "Corrected the marks of Q2a." in run("assign", "hw.toml", "roster.csv")
    run("grade", "hw", "in.zip")
    assert (totals()[:2], notices()) == (["14", ""], {("outdated", "s2")})


def test_a_faulty_correction_is_told_its_fault():
    assigned()
    write("hw.toml", SET.replace("q/(p+q)", "tanh(q)"))
    assert "equals uses tanh" in run("assign", "hw.toml", "roster.csv", fails=True)


@pytest.mark.parametrize(
    ("name", "found"), [("hw1", True), ("hw01", True), ("hw2", False), ("resit1", False)]
)
def test_the_end_of_a_title_finds_a_column_if_the_files_name_agrees(name, found):
    problems = SET.replace("Homework 1", "Markov models: homework 1")
    run("assign", write(f"{name}.toml", problems), write("book.csv", CANVAS))
    said = run("grade", name, write("a.json", "{}"), "--gradebook", "book.csv", fails=not found)
    assert ("Filled in “Homework 1 (12)”" in said) == found


def test_an_assignment_that_was_moved_before_section_is_not_uploaded():
    book = "Student,ID,SIS User ID,Quiz (11),Section,Homework 1 (12)\nTest Alpha,701,s1,4,A,\n"
    run("grade", "hw", write("a.json", assigned()[0]), "--gradebook", write("book.csv", book))
    assert list(rows("upload")[0].values()) == ["Test Alpha", "701", "s1", "A", "10"]


def test_a_year_in_a_heading_is_no_maximum():
    work, heading = assigned(), "Homework 1 (2027)"
    book = write("book.csv", f"id,name,{heading}\ns1,Test Alpha,\n")
    run("grade", "hw", write("a.json", work[0]), "--gradebook", book, "--column", heading)
    assert rows("upload")[0][heading] == "10"


def test_a_corrected_key_is_used():
    right = assigned(problems=SET.replace("q/(p+q)", "p/(p+q)"))[0]
    right["answers"]["limit"]["a:0,0"] = "q/(p+q)"
    write("hw.toml", SET)
    assert "to the key of Q2a" in run("grade", "hw", write("a.json", right))
    assert totals()[0] == "10"
    run("assign", "hw.toml", "roster.csv")
    assert "correct" not in run("grade", "hw", "a.json")
    assert totals()[0] == "10"


@pytest.mark.parametrize(
    ("later", "total", "said"),
    [
        (None, "10", "was not found. Used the last run's corrections"),
        (SET + "[", "10", "Used the last run's corrections"),
        (SET.replace("q/(p+q)", "p/(p+q)"), "6", "no longer has the last run's corrections"),
    ],
    ids=["moved", "faulty", "undone"],
)
def test_a_correction_stays_until_it_is_undone(later, total, said):
    right = assigned(problems=SET.replace("q/(p+q)", "p/(p+q)"))[0]
    right["answers"]["limit"]["a:0,0"] = "q/(p+q)"
    write("hw.toml", SET)
    run("grade", "hw", write("a.json", right))
    Path("hw.toml").unlink()
    if later:
        write("hw.toml", later)
    assert said in " ".join(run("grade", "hw", "a.json").split())
    run("grade", "hw", "a.json")
    assert totals()[0] == total


@pytest.mark.parametrize("is_assigned_again", [False, True])
@pytest.mark.parametrize(("question", "is_held"), [("Q2a", True), ("", True), ("Q1a", False)])
def test_a_mark_given_by_a_wrong_key_is_held(question, is_held, is_assigned_again):
    work = assigned(problems=SET.replace("q/(p+q)", "p/(p+q)"))[0]
    write("hw/overrides.csv", f"student,question,mark,comment,file\ns1,{question},1,,\n")
    run("grade", "hw", write("a.json", work))
    write("hw.toml", SET)
    if is_assigned_again:
        run("assign", "hw.toml", "roster.csv")
    for _ in range(2):
        run("grade", "hw", "a.json")
        assert (("outdated", "s1") in notices(), totals()[0] == "") == (is_held, is_held)
        assert ("changed", "s1") not in notices()
    write("hw/overrides.csv", f"student,question,mark,comment,file\ns1,{question},1,,a.json\n")
    run("grade", "hw", "a.json")
    assert totals()[0] != ""


def test_a_student_whose_file_came_by_email_is_named_for_feedback():
    work = assigned(CANVAS)
    download = zipped("in.zip", {"alphatest_701_1_a.json": work[0]})
    assert "no page for" not in run("grade", "hw", download)
    assert "no page for" in run("grade", "hw", download, write("b.json", work[1]))


def test_a_teachers_grade_is_kept_even_if_an_older_run_gave_the_same():
    work, header = assigned()[0], "id,name,Homework 1\n"
    command = "grade", "hw", write("a.json", work), "--gradebook", "book.csv"
    for there, mark, uploaded in [("", 8, "8"), ("", 9, "9"), ("9", 7, "7"), ("9", 6, "6")]:
        write("book.csv", f"{header}s1,Test Alpha,{there}\n")
        write("hw/overrides.csv", f"student,mark\ns1,{mark}\n")
        run(*command)
        assert rows("upload")[0]["Homework 1"] == uploaded
        assert (("replaced", "s1") in notices()) == bool(there)
    write("book.csv", f"{header}s1,Test Alpha,8\n")
    run(*command)
    assert not rows("upload") and ("gradebook", "s1") in notices()


def test_answers_that_changed_since_the_last_run_are_pointed_out():
    work = assigned()[0]
    assert "changed" not in run("grade", "hw", write("a.json", work))
    assert "changed" not in run("grade", "hw", "a.json")
    work["answers"]["limit"]["a:0,0"] = "p"
    write("hw.toml", SET.replace("q/(p+q)", "p/(p+q)"))  # a correction must not hide it
    assert "changed: Test Alpha" in run("grade", "hw", write("a.json", work))


EMAILS = "ID number,Name,Email address\ns1,Test Alpha,a@example.org\ns2,Test Béta,b@example.org\n"
TEST_STUDENT = '"Student, Test",999,,0a1b2c3d,A,,,\n'


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        (EMAILS, EMAILS + ",Test Late,c@example.org\n", "s1 s2 c@example.org"),
        (ROSTER, CANVAS + TEST_STUDENT, "s1 s2 s3 s4"),
        (ROSTER.replace("\ns", "\n70"), CANVAS, "701 702 703 704"),
        (ROSTER.replace("\ns", "\nu"), CANVAS, "u1 u2 u3 u4"),
        (CANVAS + TEST_STUDENT, ROSTER + "s5,Test Alpha\n", "701 702 703 704 s5"),
    ],
)
def test_a_second_roster_deals_nobody_a_second_worksheet(first, second, ids):
    work = assigned(first)
    run("assign", "hw.toml", write("second.csv", second))
    assert [paper.student.id for paper in load_assignment("hw").papers] == ids.split()
    run("grade", "hw", zipped("in.zip", {"alphatest_701_1_a.json": work[0]}))
    assert totals()[0] == "10"


def test_a_second_roster_that_leaves_a_student_in_doubt_is_refused():
    assigned("id,name\ns1,Test Twin\n")
    write("second.csv", "Student,ID,Section\nTest Twin,2777,A\n")
    assert "Test Twin (2777) is Test Twin (s1)" in run(
        "assign", "hw.toml", "second.csv", fails=True
    )


@pytest.mark.parametrize("runs_between", [0, 1])
def test_a_zero_for_nothing_does_not_outlive_a_late_file(runs_between):
    work = assigned()
    run("grade", "hw", write("in/a.json", work[0]))
    write("hw/overrides.csv", "student,mark\ns2,0\ns1,0\n")
    for _ in range(runs_between):
        run("grade", "hw", "in")
        assert totals()[:2] == ["0", "0"]
    write("in/b.json", work[1])
    for _ in range(2):
        run("grade", "hw", "in")
        assert (totals()[:2], notices()) == (["0", ""], {("outdated", "s2")})
    write("hw/overrides.csv", "student,mark,file\ns2,0,b.json\n")
    run("grade", "hw", "in")
    assert (totals()[:2], notices()) == (["10", "0"], set())


def test_a_mark_for_one_answer_does_not_pass_to_another():
    [work, *_] = assigned()
    write("hw/overrides.csv", "student,question,mark\ns1,Q2a,1\n")
    for problem, total in ((None, "7"), ("walk", "6"), ("limit", "")):
        if problem:
            work["answers"][problem]["a:0,0" if problem == "limit" else "a:2,1"] = "0.999"
        run("grade", "hw", write("a.json", work))
        assert totals()[0] == total


def test_the_seed_and_the_key_are_for_their_owner_alone():
    run("grade", "hw", write("a.json", assigned()[0]), "--solutions")
    for name in ("assignment.json", "key.html", "key/hw-s1.html", "marks/feedback/hw-s1.html"):
        assert os.name == "nt" or Path("hw", name).stat().st_mode & 0o077 == 0


def test_identical_papers_are_pointed_out_and_honest_slips_are_not():
    assigned(class_of(30), sample())
    assignment, rng = load_assignment("hw"), random.Random(0)
    work = [answers(assignment, paper, rng) for paper in assignment.papers]
    for k, one in enumerate(work):
        write(f"in/{k}.json", one | {"answers": work[max(k, 2)]["answers"]})
    run("grade", "hw", "in")
    kinds = "another's variant", "identical"
    assert sum(kind == "by hand" for kind, _ in notices()) <= 10  # though most make a mistake
    found = {(kind, who) for kind, who in notices() if kind != "by hand"}  # which accuses nobody
    assert found == {(kind, who) for kind in kinds for who in ("s0001", "s0002")}


def test_small_marks_add_up_and_an_excused_student_is_in_no_mean():
    question = '[[problem.question]]\nask = "formula"\ntext = "?"\nequals = "2"\nmarks = 0.125\n'
    work = assigned(problems='[[problem]]\nid = "p"\n' + question * 8)
    work[1]["answers"]["p"] = dict.fromkeys(work[1]["answers"]["p"], "3")
    write("hw/overrides.csv", "student,mark\ns2,EX\n")
    run("grade", "hw", write("a.json", work[0]), write("b.json", work[1]))
    assert (totals()[:2], rows("marks")[0]["Q1a"]) == (["1", ""], "0.125")
    assert read("hw/marks/report.html").count("<td>100%</td>") == 8


@pytest.mark.parametrize(
    "name", ["hw1_2027_01_ada.json", "hw1_2027_11_ada.json", "ada_12_3_x.json"]
)
def test_a_name_that_only_looks_like_canvass(name):
    run("grade", "hw", write(name, assigned()[0]))
    assert (totals()[0], notices()) == ("10", set())


@pytest.mark.parametrize("word", ["Participant", "Teilnehmerin"])
def test_moodles_anonymous_download(word):
    work = assigned()
    work[1]["answers"]["walk"]["a:2,1"] = "0.999"
    files = {f"{word}_{52 - k}_assignsubmission_file/a.json": work[k] for k in range(3)}
    book = "Identifier,Status,Grade,Maximum Grade,Last modified (grade)\n" + "".join(
        f"Participant {n},Submitted,,10.00,-\n" for n in range(49, 53)
    )
    run("grade", "hw", zipped("in.zip", files), "--gradebook", write("book.csv", book))
    assert (totals(), notices()) == (["10", "9", "10", ""], set())
    uploaded = [(row["Identifier"][-2:], row["Grade"]) for row in rows("upload")]
    assert uploaded == [("52", "10"), ("51", "9"), ("50", "10")]


def test_canvass_anonymous_download():
    work = assigned()
    files = {"LATE_anon_x7Kq2_11_a.json": work[0]} | {
        f"anon_{code}_12_a.json": work[1] for code in ("aaaaa", "bbbbb")
    }
    run("grade", "hw", zipped("in.zip", files))
    assert (totals()[:2], notices()) == (["10", ""], {("late", "s1"), ("unmatched", "")})
    with zipfile.ZipFile("hw/marks/feedback.zip") as archive:
        assert archive.namelist() == ["LATE_anon_x7Kq2_11_feedback.html"]
        assert "Test Alpha" in archive.read(archive.namelist()[0]).decode()


def test_names_in_any_script_name_the_files():
    assigned("name\n张伟\nПример Один\nनमूना\n")
    stems = [paper.stem for paper in load_assignment("hw").papers]
    assert stems == ["hw-张伟", "hw-Пример-Один", "hw-नमूना"]


def test_the_page_for_the_class_lists_nobody_and_gives_nothing_away():
    work = assigned(CANVAS.replace(",s", ",sis-number-").replace(",70", ",7654321"))
    for secret in (
        "PRIVATE",
        "Alpha",
        "sis-number",
        "7654321",
        work[0]["answers"]["walk"]["a:2,0"],
    ):
        assert secret not in read("hw/class.html")


def test_a_notation_reaches_every_page():
    run("assign", write("hw.toml", SET), write("roster.csv", ROSTER), "--notation", "rabiner")
    assignment = load_assignment("hw")
    work = answers(assignment, assignment.papers[0])
    work["answers"]["walk"]["a:2,1"] = "0.999"
    run("assign", "hw.toml", "roster.csv")
    run("grade", "hw", write("a.json", work), "--solutions")
    for name in ("worksheets/hw-s1.html", "key/hw-s1.html", "marks/feedback/hw-s1.html"):
        assert "<i>t</i> = 3" in read(f"hw/{name}")
        assert "<i>n</i>" not in read(f"hw/{name}")
    assert "<sub>3</sub>(y)" in read("hw/marks/feedback/hw-s1.html")
    assert "notation has" in run(
        "assign", "hw.toml", "roster.csv", "--notation", "durbin", fails=True
    )


def test_what_the_release_wrote_is_marked_extended_and_opened():
    Path("hw").mkdir()
    shutil.copy(RELEASED / "assignment.json", "hw")
    before = load_assignment("hw").papers
    run("assign", RELEASED / "hw1.toml", write("roster.csv", ROSTER), "-o", "hw")
    assert load_assignment("hw").papers[:2] == before
    run("grade", "hw", *RELEASED.glob("hw1-s?.json"))
    assert (totals(), notices()) == (["20", "20", "", ""], set())

    shutil.copy(RELEASED / "hw1-s1.json", ".")
    call = nbformat.read(RELEASED / "hw1-s1.ipynb.txt", 4).cells[1].source.splitlines()[-1]
    assert "Every answer is filled in" in eval(call, {"views": views}).boxes.html


def test_a_problem_keeps_a_notation_of_its_own():
    assigned(problems=SET.replace("length = 3", 'length = 3\nnotation = "rabiner"'))
    assert "<i>t</i> = 3" in read("hw/worksheets/hw-s1.html")


def test_a_notation_file_is_not_needed_for_marking():
    write("ours.toml", 'based_on = "rabiner"')
    work = assigned(problems='notation = "ours.toml"' + SET)
    Path("ours.toml").unlink()
    run("grade", "hw", write("a.json", work[0]))
    assert "<i>t</i> = 3" in read("hw/marks/feedback/hw-s1.html")


def test_written_answers_wait_on_one_page_and_data_is_handed_out():
    more = SET.partition("[[problem.question]]")[0].replace(
        "length = 3", "length = 500\ndata = true"
    )
    more += '[[problem.question]]\nask = "log-likelihood"\n'
    more += '[[problem.question]]\nask = "written"\ntext = "Why?"\nsolution = "MODEL-ANSWER"\n'
    work = assigned(problems=more)
    for k in range(2):
        work[k]["answers"]["walk"]["b:0,0"] = f"Because <{k}>."
    files = write("a.json", work[0]), write("b.json", work[1])
    assert "To mark by hand: 2" in run("grade", "hw", *files)
    page = read("hw/marks/by-hand.html")
    assert all(text in page for text in ("&lt;0&gt;", "&lt;1&gt;", "MODEL-ANSWER"))
    write("hw/by-hand.csv", "student,question,mark\ns1,Q1b,0.5\n")
    run("grade", "hw", *files)
    assert totals()[:2] == ["1.5", ""]
    [data] = Path("hw/worksheets").glob("hw-s1-*.txt")
    assert tuple(read(data).strip()) == load_assignment("hw").papers[0].variants[0].observations


def test_a_class_marked_on_several_cores_gets_the_same_files(monkeypatch):
    work = assigned(class_of(60))
    work[40]["answers"]["limit"]["a:0,0"] = "9^9^9^9"
    work[41]["answers"] = work[3]["answers"]
    work[42]["answers"]["walk"]["a:2,1"] = "0.999"
    zipped("in.zip", {f"{k}.json": one for k, one in enumerate(work)})
    write("hw/overrides.csv", "student,mark\ns0050,0\n")
    command = [sys.executable, "-m", "hmmteach", "grade", "hw", "in.zip", "-o", "several"]
    subprocess.run(command, check=True, capture_output=True)
    monkeypatch.setattr("hmmteach.homework.classroom.parallel.MOST_PROCESSES", 1)
    run("grade", "hw", "in.zip")
    assert {kind for kind, _ in notices()} == {
        "unreadable",
        "another's variant",
        "identical",
        "outdated",
    }
    assert read("several/.graded.json") == read("hw/marks/.graded.json")


# All or nothing


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize(
    "command",
    [
        ("grade", "hw", "a.json", "--gradebook", "book.csv"),
        ("assign", "hw.toml", "late.csv"),
        ("exam", "hw.toml", "late.csv", "-o", "hw/exam"),
    ],
    ids=lambda command: command[0],
)
def test_a_run_is_all_or_nothing(command, mishap):
    write("a.json", assigned("id,name\ns1,Test Alpha\n")[0])
    write("book.csv", "id,name,Homework 1\ns1,Test Alpha,\n")
    write("late.csv", "id,name\ns1,Test Alpha\n")
    run(*command)
    write("late.csv", "id,name\ns1,Test Alpha\ns2,Test Late\n")
    write("hw/by-hand.csv", "student,question,mark\ns1,Q2a,1\n")
    shutil.copytree("hw", "old")
    run(*command)
    shutil.copytree("hw", "new")
    old, new = files_in("old", hidden=False), files_in("new", hidden=False)
    assert old != new

    for moment in itertools.count(1):
        shutil.rmtree("hw")
        shutil.copytree("old", "hw")
        if not struck(lambda: run(*command), mishap, moment):
            break
        if mishap != "kill":
            assert files_in("hw") in (files_in("old"), files_in("new"))
            continue
        left = files_in("hw", hidden=False).items()
        assert left <= old.items() or left <= new.items()
        assert "in the way" not in run(*command)
        assert files_in("hw") == files_in("new")
    assert moment > 10


@pytest.mark.parametrize("name", ["marks.csv", "upload.csv", ".history.json"])
def test_a_file_that_excel_has_open_is_named_in_one_sentence(name):
    work = assigned()
    graded(work[:1], CANVAS)
    before = files_in("hw")
    with locking(name):
        [line] = graded(work[:2], CANVAS, fails=True).splitlines()
    assert f"{name} is open in another program" in line
    assert files_in("hw") == before


def test_an_edited_upload_does_not_outlive_its_marks():
    work = assigned()
    graded(work[:1], CANVAS)
    write("hw/marks/upload.csv", "as Excel saved it")
    assert "upload (yours 1).csv" in run("grade", "hw", write("b.json", work[1]))
    assert not Path("hw/marks/upload.csv").exists()


def test_a_marker_who_can_only_read_the_assignment(monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    write("a.json", assigned()[0])
    before = files_in("hw")
    monkeypatch.setattr(Path, "touch", refuse)
    run("grade", "hw", "a.json", "-o", "mine")
    assert "marked,10" in read("mine/marks.csv")
    assert files_in("hw") == before


# Marks by hand. tests/browser/test_by_hand.py has those that are typed into the page.

WRITTEN = SET + '[[problem.question]]\nask = "written"\ntext = "Why?"\nmarks = 2\n'


def written_answers(count, roster=ROSTER):
    work = assigned(roster, WRITTEN)
    for k, one in enumerate(work[:count]):
        one["answers"]["limit"]["b:0,0"] = "Because."
        write(f"in/{k}.json", one)
    return work


def test_the_summary_says_who_waits_and_for_what_in_a_few_lines():
    work = written_answers(26, class_of(30))
    write("in/s0027.json", "{")
    work[27]["answers"]["limit"]["b:0,0"] = ""
    write("in/27.json", work[27])
    said = run("grade", "hw", "in")
    for text in (said, read("hw/marks/report.html")):
        assert "Marked 27 of 30 students, apart from the answers that need a person." in text
        assert "Finished: 1. Waiting for a person: 27." in text
        assert "To mark by hand: 26 answers from 26 students (26 to Q2b)." in text
        assert "To decide: Test Student27 (s0027)." in text
        assert "Nothing came from Test Student29 (s0029); Test Student30 (s0030)." in text
    assert len(said.splitlines()) < 10
    assert read("hw/marks/report.html").count("for a person to mark") == 1
    assert len(rows("attention")) == 29


def test_a_common_notice_does_not_hide_a_rare_one():
    work = assigned(class_of(30))
    files = {f"student{k + 1}test_LATE_{700 + k}_1_a.json": work[k] for k in range(29)}
    said = run("grade", "hw", zipped("in.zip", files | {"student30test_800_1_a.json": "{"}))
    assert "and 26 more: The file was handed in late" in said
    assert "corrupt: Test Student30" in said


def test_grading_is_a_plain_call_that_prints_nothing(capsys):
    written_answers(1)
    done = grade(Path("hw"), [Path("in")])
    assert [result.to_mark for result in done.grading.results] == [["Q2b"], [], [], []]
    assert capsys.readouterr().out == ""


def test_a_file_of_marks_written_without_the_page_is_taken_as_it_stands():
    written_answers(2)
    for mark, total in [("1", "11"), ("2", "12"), ("1", "11"), ("", ""), ("1", "11")]:
        write("hw/by-hand.csv", f"student,question,mark\ns1,Q2b,{mark}\n")
        run("grade", "hw", "in")
        assert totals()[:2] == [total, ""]
    write("hw/by-hand.csv", "student,question,mark\ns1,Q2b,3\n")
    assert "row 2: the mark is 3" in run("grade", "hw", "in", fails=True)


def test_files_of_marks_that_come_and_go():
    written_answers(1)
    write("hw/by-hand.csv", "student,question,mark\ns1,Q2b,1\n")
    write("hw/by-hand-backup.csv", "student,question,mark\ns1,Q2b,2\n")
    run("grade", "hw", "in")
    assert (totals()[0], notices()) == ("11", {("not read", "")})
    for path in Path("hw").glob("by-hand*.csv"):
        path.unlink()
    run("grade", "hw", "in")
    assert (totals()[0], notices()) == ("11", {("kept", "")})
    write("hw/.by-hand.json", "{")
    assert ".by-hand.json records the marks" in run("grade", "hw", "in", fails=True)


def test_two_marks_for_one_answer_wait_for_a_decision():
    written_answers(1)
    write("hw/by-hand.csv", "student,question,mark\ns1,Q2a,1\ns1,Q2a,2\ns1,Q2b,1\ns1,Q2b,1.0\n")
    run("grade", "hw", "in")
    assert (totals()[0], notices()) == ("", {("disputed", "s1")})
    write("hw/overrides.csv", "student,question,mark\ns1,Q2a,3\n")
    run("grade", "hw", "in")
    assert (totals()[0], notices()) == ("10", set())


def test_the_page_says_why_an_answer_is_there_and_shows_the_other_parts(monkeypatch):
    def referring(exercise, part, typed, mark=Exercise.mark):
        verdict = mark(exercise, part, typed)
        if part == "b":
            return replace(verdict, needs_person=True, remarks=("It may follow from **(a)**.",))
        return verdict

    monkeypatch.setattr(Exercise, "mark", referring)
    problems = SET.replace('hints = ["PRIVATE-HINT"]', '[[problem.question]]\nask = "likelihood"')
    [work, *_] = assigned(problems=problems)
    work["answers"]["walk"] |= {"a:0,0": "0.98765", "b:0,0": "0.12345"}
    run("grade", "hw", write("a.json", work))
    page = read("hw/marks/by-hand.html")
    assert "It may follow from <strong>(a)</strong>." in page
    others = page.split("Their other parts")[1].split("</details>")[0]
    assert "0.98765" in others
    assert "0.12345" not in others


def test_feedback_on_a_mark_by_hand_keeps_what_the_marker_found():
    [work, *_] = written_answers(1)
    work["answers"]["walk"] |= {"a:0,0": "0.98765", "a:2,1": "about a half"}
    write("hw/by-hand.csv", "student,question,mark\ns1,Q1a,2\ns1,Q2b,1\n")
    run("grade", "hw", write("a.json", work))
    page = read("hw/marks/feedback/hw-s1.html")
    assert "The first wrong cell is" in page
    assert "You typed “about a half”" in page
    assert page.count("The automatic check found") == 1
    assert "Only a person" not in page


def test_marks_that_the_second_release_wrote_open_whole():
    shutil.copytree(RELEASED.parent / "0.2.0" / "by-hand", ".", dirs_exist_ok=True)
    before = files_in("hw")
    command = "grade", "hw", "in", "--gradebook", "book.csv"
    assert "in the way" not in run(*command)
    after = files_in("hw")
    for name in ("by-hand.csv", "overrides.csv", "marks/marks.csv", "marks/upload.csv"):
        assert after[name] == before[name]
    assert json.loads(after[".history.json"]).items() >= json.loads(before[".history.json"]).items()
    assert "- say &#34;why&#34;, α" in read("hw/marks/feedback/hw-001.html")

    # The history knows which grade came from here, and which answer the override was for.
    write("book.csv", read("book.csv").replace("Alpha,", "Alpha,4.5"))
    write("hw/by-hand.csv", read("hw/by-hand.csv").replace("2,5", "1"))
    write("in/hw-002.json", read("in/hw-002.json").replace("Underflow", "Overflow"))
    run(*command)
    assert rows("upload")[0]["Homework 1"] == "3"
    assert notices() == {
        ("replaced", "001"),
        ("changed", "002"),
        ("outdated", "002"),
        ("by hand", "003"),
    }
