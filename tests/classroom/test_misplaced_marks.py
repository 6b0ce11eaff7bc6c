"""Marks in a file that `grade` does not read are never passed over in silence."""

from pathlib import Path

import openpyxl
import pytest

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.classroom.by_hand import Ledger
from tests.classroom.desk import HEADER, SET, assigned, decide, graded, rows, totals, write
from tests.homework.simulated import roster, run


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unread():
    graded()
    return [row["reason"] for row in rows("attention") if row["kind"] == "not read"]


def hand_in():
    write("in/s0001.json", assigned(count=1)[0])


def download(code=None):
    code = code or Ledger.of(Path("hw"), load_assignment("hw")).assignment
    return f"{HEADER},answer,version #{code} abc\ns0001,Q2a,1,,,,\n"


@pytest.mark.parametrize("name", ["overrides (1).csv", "my-marks.csv", "overrides.xlsx"])
def test_another_name(name):
    hand_in()
    if name.endswith(".csv"):
        write(f"hw/{name}", f"{HEADER}\ns0001,Q2a,1,,")
    else:
        book = openpyxl.Workbook()
        book.active.append(HEADER.split(","))
        book.active.append(["s0001", "Q2a", 1])
        book.save(f"hw/{name}")
    [reason] = unread()
    assert "save it as overrides.csv" in reason
    assert totals() == ["10"]


@pytest.mark.parametrize("place", ["hw/marks", "."])
def test_another_folder(place):
    hand_in()
    write(f"{place}/by-hand-1.csv", download())
    [reason] = unread()
    assert "Move it into hw" in reason

    write("hw/by-hand-1.csv", download())
    assert not unread()
    assert totals() == ["7"]


def test_other_tables_get_no_notice():
    hand_in()
    write("hw/roster.csv", roster(1))
    write("hw/~$overrides.xlsx", "a spreadsheet's lock")
    write("hw/overrides (1).csv", HEADER)
    write("by-hand-1.csv", download(code="another"))
    assert not unread()


def test_a_name_that_two_students_have_is_refused_with_their_ids():
    run("assign", write("hw.toml", SET), write("roster.csv", "id,name\n1,Test Twin\n2,Test Twin"))
    write("in/notes.txt", "nothing")
    decide("Test Twin,,5,,")
    assert "Use an id: 1, 2." in graded(fails=True)
