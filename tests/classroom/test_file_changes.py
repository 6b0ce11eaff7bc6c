"""A decision about a student holds for the files that they had, and for no others."""

import itertools
import json
import random
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.classroom.desk import assigned, decide, graded, notices, read, rows, totals, write
from tests.classroom.platforms import Moodle, Person
from tests.homework.simulated import run

RELEASED = Path(__file__).parents[1] / "released" / "0.2.0" / "overrides"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Course:
    """Three students in a Swedish Moodle."""

    def __init__(self):
        self.work = assigned(count=3)
        self.people = [Person(700 + k, "Test", f"Student{k}", f"s000{k}") for k in (1, 2, 3)]
        self.moodle = Moodle(self.people, "Swedish")
        for person in self.people:
            person.email = f"{person.student_id}@example.org"

    def file(self, worksheet, limit="q/(p+q)"):
        """It earns 10, or 6 with another limit."""
        work = self.work[worksheet]
        return json.dumps(work | {"answers": work["answers"] | {"limit": {"a:0,0": limit}}})

    def grade(self, *sources):
        sources = sources or [self.moodle.download("in.zip")]
        run("grade", "hw", *sources, "--gradebook", self.moodle.export("export.csv"))
        assert uploaded() == {row["id"] for row in rows("marks") if row["total"]}
        return totals()


@pytest.fixture
def course():
    return Course()


def uploaded():
    return {row["ID-nummer"] for row in rows("upload")}


def keeping(student):
    """The rows that the notices about them offer."""
    reasons = " ".join(row["reason"] for row in rows("attention") if row["id"] == student)
    return [f"{student},,{mark},," for mark in re.findall("“(keep .*?)”", reasons)]


def add(*lines):
    write("hw/overrides.csv", "\n".join([read("hw/overrides.csv"), *lines]))


def mistyped_id(course):
    """The first student answers the worksheet of the second, who hands in nothing."""
    course.people[0].files = {"hw-s0002.json": course.file(1, "p")}
    course.grade()
    decide("s0001,,,,hw-s0002.json", "s0002,,0,Nothing was handed in.,")
    assert course.grade() == ["6", "0", ""]


def test_a_name_and_a_zero_do_not_pass_to_the_files_that_come_later(course):
    mistyped_id(course)
    course.people[0].files = {"hw-s0001.json": course.file(0, "p")}
    course.people[1].files = {"hw-s0002.json": course.file(1)}
    for _ in range(2):
        assert course.grade() == ["", "", ""]
    assert "now has that name comes from Test Student2 (s0002)" in notices("s0001")["outdated"]
    assert "hw-s0001.json is new" in notices("s0001")["outdated"]
    assert "0 for the total" in notices("s0002")["outdated"]
    assert "hw-s0002.json is new" in notices("s0002")["outdated"]
    decide()
    assert course.grade() == ["6", "10", ""]


def test_nor_do_they_in_a_folder_that_shows_no_senders(course):
    write("in/hw-s0002.json", course.file(1, "p"))
    decide("s0001,,,,hw-s0002.json", "s0002,,0,,")
    assert course.grade("in") == ["6", "0", ""]
    write("in/hw-s0002.json", course.file(1))
    assert course.grade("in") == ["", "", ""]


def test_a_name_stays_with_its_file_when_a_classmate_uses_it_too(course):
    mistyped_id(course)
    course.people[1].files = {"hw-s0002.json": course.file(1)}
    assert course.grade() == ["6", "", ""]


def test_the_same_file_from_another_sender_holds_both(course):
    mistyped_id(course)
    course.people[1].files, course.people[0].files = course.people[0].files, {}
    assert course.grade() == ["", "", ""]
    assert "hw-s0002.json now comes from Test Student2" in notices("s0001")["outdated"]


def test_a_total_waits_when_its_file_turns_out_to_be_a_classmates(course):
    course.people[0].files = {"work.pdf": "%PDF"}
    decide("s0001,,7,,")
    assert course.grade()[0] == "7"
    course.people[1].files, course.people[0].files = course.people[0].files, {}
    assert course.grade()[0] == ""


@pytest.mark.parametrize("runs_between", [0, 1])
def test_a_file_added_after_one_was_named_is_not_passed_over(course, runs_between):
    files = course.people[0].files = {
        "a.json": course.file(0, "q"),
        "a (1).json": course.file(0, "p"),
    }
    course.grade()
    decide("s0001,,,,a (1).json")
    for _ in range(runs_between):
        assert course.grade()[0] == "6"
    files["a (2).json"] = course.file(0)
    assert course.grade()[0] == ""
    assert "a (2).json is new" in notices("s0001")["outdated"]
    keep = keeping("s0001")
    decide("s0001,,,,a (2).json")
    assert course.grade()[0] == "10"
    decide("s0001,,,,a (1).json", *keep)
    assert course.grade()[0] == "6"


DECISIONS = {
    "total": (["s0001,,7,,"], "7"),
    "zero": (["s0001,,0,Too late.,"], "0"),
    "each question": (["s0001,Q1a,5,,", "s0001,Q2a,3,,"], "8"),
}


@pytest.mark.parametrize(("lines", "total"), DECISIONS.values(), ids=DECISIONS)
def test_marks_for_a_scan_wait_when_it_is_replaced_until_they_are_kept(course, lines, total):
    files = course.people[0].files = {"work.pdf": "%PDF 1"}
    decide(*lines)
    assert course.grade()[0] == total
    files["work.pdf"] = "%PDF 2"
    assert course.grade()[0] == ""
    assert "work.pdf was replaced" in notices("s0001")["outdated"]
    decide(*lines[:-1], lines[-1].rsplit(",", 2)[0] + ",Another comment.,")
    assert course.grade()[0] == ""
    add(*keeping("s0001"))
    assert course.grade()[0] == total
    decide(*lines)
    assert course.grade()[0] == total


def test_keeping_is_for_the_files_that_the_notice_was_about(course):
    decide("s0001,,0,,")
    course.grade()
    course.people[0].files = {"a.json": course.file(0, "p")}
    course.grade()
    add(*keeping("s0001"))
    course.people[0].files = {"a.json": course.file(0)}
    assert course.grade()[0] == ""
    add(*keeping("s0001"))
    for _ in range(2):
        assert (course.grade()[0], "outdated" in notices("s0001")) == ("0", False)


def test_a_named_file_that_was_replaced_or_removed_stops_nobody_else(course):
    course.people[1].files = {"b.json": course.file(1)}
    course.people[0].files = {"a.json": course.file(0, "p")}
    decide("s0001,,,,a.json")
    assert course.grade() == ["6", "10", ""]
    course.people[0].files = {}
    assert course.grade() == ["", "10", ""]
    assert keeping("s0001") == []
    course.people[0].files = {"a.json": course.file(0)}
    assert course.grade() == ["", "10", ""]
    add(*keeping("s0001"))
    assert course.grade() == ["10", "10", ""]


def test_an_excused_student_who_hands_in_is_asked_about(course):
    decide("s0001,,EX,,")
    course.grade()
    course.people[0].files = {"a.json": course.file(0)}
    course.grade()
    assert rows("marks")[0]["status"] == "held"
    add(*keeping("s0001"))
    course.grade()
    assert (rows("marks")[0]["status"], notices("s0001")) == ("excused", {})


def test_a_zero_waits_for_a_file_that_only_may_be_theirs(course):
    decide("s0001,,0,,")
    course.grade()
    write("in/Somebody Else_999_assignsubmission_file/a.json", course.file(0))
    assert course.grade("in")[0] == ""


@pytest.mark.parametrize("mark", ["s0001,,3,,", "s0001,Q2a,1,,"])
def test_naming_a_new_file_does_not_confirm_the_mark_in_another_row(course, mark):
    files = course.people[0].files = {"a.json": course.file(0, "p")}
    decide("s0001,,,,a.json", mark)
    assert course.grade()[0] != ""
    files["b.json"] = course.file(0)
    course.grade()
    decide("s0001,,,,b.json", mark)
    assert course.grade()[0] == ""


def test_a_file_that_came_by_email_can_be_named_at_once(course):
    course.people[0].files = {"hw-s0001.json": "{"}
    course.grade()
    decide("s0001,,,,hw-s0001.json")
    assert course.grade("in.zip", write("mail/hw-s0001.json", course.file(0)))[0] == "10"


def test_a_copy_of_a_file_or_its_absence_is_no_change(course):
    course.people[0].files = {"a.json": course.file(0), "work.pdf": "%PDF"}
    decide("s0001,,7,,")
    for names in (["a.json", "work.pdf"], ["a.json", "copy.json"], [], ["a.json", "work.pdf"]):
        course.people[0].files = {n: "%PDF" if "pdf" in n else course.file(0) for n in names}
        assert course.grade()[0] == "7"


@pytest.mark.parametrize("form", ["_", "_/", "unzipped", "flat", "saved again", "other computer"])
def test_the_same_files_in_another_form_hold_nobody(course, form, monkeypatch):
    course.people[0].files = {"hw-s0002.json": course.file(1, "p")}
    course.people[2].files = {"s0003.pdf": "%PDF" * 600_000}
    named = "Test Student1_701_assignsubmission_file/hw-s0002.json"
    decide(f"s0001,,,,{named}", "s0002,,0,,", "s0003,,7,,")
    assert course.grade() == ["6", "0", "7"]
    source = "in"
    if form == "unzipped":
        with zipfile.ZipFile("in.zip") as archive:
            archive.extractall("in/download")
    elif form == "flat":
        for person in course.people:
            for name, text in person.files.items():
                write(f"in/{name}", text)
    elif form == "saved again":
        text = json.dumps(json.loads(course.file(1, "p")), indent=2)
        course.people[0].files = {"hw-s0002.json": text.replace("\n", "\r\n")}
        source = course.moodle.download("other.zip")
    elif form == "other computer":
        shutil.copytree("hw", "elsewhere/hw")
        monkeypatch.chdir("elsewhere")
        source = course.moodle.download("other.zip")
    else:
        source = course.moodle.download("other.zip", form)
    assert course.grade(source) == ["6", "0", "7"]
    assert course.grade() == ["6", "0", "7"]


def test_the_second_releases_decisions_are_for_the_files_of_the_first_run_since():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    write("in/s0003/work.pdf", "%PDF 1")
    graded()
    assert totals()[2:] == ["7.5", "0"]
    write("in/s0003/work.pdf", "%PDF 2")
    write("in/s0004/work.pdf", "%PDF 3")
    graded()
    assert totals()[2:] == ["", ""]


def test_a_row_that_keeps_belongs_in_the_overrides():
    assigned()
    write("hw/by-hand.csv", "student,mark\ns0001,keep 3f2a9c\n")
    assert "row 2: move this row to overrides.csv" in graded(fails=True)


class Term:
    """Random events, and a record of when each happened that owes nothing to the history."""

    def __init__(self, course, seed):
        self.course, self.rng, self.clock = course, random.Random(seed), itertools.count(1)
        self.arrived = {}  # when, by the student and the file's name
        self.decided = {}  # the row and when it was written or confirmed, by the student and kind
        self.keeps = []
        self.grade()

    def add_a_file(self, person):
        now, own = next(self.clock), self.course.people.index(person)
        worksheet = self.rng.choice([own, own, (own + 1) % 3])
        name = f"hw-s000{worksheet + 1}{self.rng.choice(['.json', ' (1).json', '.pdf'])}"
        person.files[name] = self.course.file(worksheet, f"{now}*p")
        self.arrived[person.student_id, name] = now

    def resubmit(self, person):
        person.files = {}
        self.add_a_file(person)

    def name_a_file(self, person):
        """One that the last run listed; or, just before a run, any, by its name alone."""
        student = person.student_id
        for name in sorted(person.files, key=lambda _: self.rng.random()):
            is_unique = sum(name in other.files for other in self.course.people) == 1
            if name.endswith(".pdf"):
                continue
            if self.arrived[student, name] < self.last_run:
                folder = f"Test {person.last}_{person.number}_assignsubmission_file"
                self.decide(student, "file", f"{student},,,,{folder}/{name}")
            elif is_unique:
                self.decide(student, "file", f"{student},,,,{name}")
                self.grade()
            return

    def give_a_zero(self, person):
        self.decide(person.student_id, "zero", f"{person.student_id},,0,,")

    def decide(self, student, kind, row):
        self.decided[student, kind] = row, next(self.clock)

    def confirm(self, person):
        """What they confirm is what the last run showed them."""
        student = person.student_id
        for row in rows("attention"):
            if row["id"] == student and (offered := re.search("“(keep .*)”", row["reason"])):
                kind = "zero" if "for the total" in row["reason"] else "file"
                if "now has that name comes from" not in row["reason"]:
                    self.keeps.append(f"{student},,{offered[1]},,")
                    line, written = self.decided[student, kind]
                    self.decided[student, kind] = line, max(written, self.last_run)

    def grade(self, _person=None):
        decide(*(row for row, _ in self.decided.values()), *self.keeps)
        marks = self.course.grade()
        self.last_run = next(self.clock)
        for person in self.course.people:
            student = person.student_id
            newest = max((self.arrived[student, name] for name in person.files), default=0)
            times = [when for (who, _), (_, when) in self.decided.items() if who == student]
            if student in uploaded():
                assert all(when > newest for when in times), (student, self.decided)
        return marks


@pytest.mark.parametrize("seed", range(12))
def test_no_uploaded_total_rests_on_a_decision_older_than_the_students_files(course, seed):
    term = Term(course, seed)
    events = [term.add_a_file, term.resubmit, term.name_a_file, term.give_a_zero]
    events += [term.confirm, term.grade]
    for event in term.rng.choices(events, [3, 2, 4, 1, 5, 4], k=45):
        event(term.rng.choice(course.people))
    marks = term.grade()
    assert course.grade(course.moodle.download("other.zip", "_/")) == marks
