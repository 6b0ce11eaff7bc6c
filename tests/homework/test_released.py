"""What earlier releases dealt and handed out is still there, and is marked by what it asked."""

import json
import shutil
from pathlib import Path

import pytest

import hmmteach as ht
from hmmteach.homework.classroom.assigning import assign
from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.classroom.students import Student
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.practice import Practice
from tests.homework.test_problems import PROBLEMS, typed

RELEASED = Path(__file__).parents[1] / "released"
VARIANTS = json.loads((RELEASED / "problems/variants.json").read_bytes())
MARKING = RELEASED / "0.2.0/marking"
STUDENTS = [Student("s1", "Test Alpha", ("s1",)), Student("s2", "Test Beta", ("s2",))]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_that_was_released_can_still_be_drawn(name):
    moved = (problem for problem in PROBLEMS.values() if name.endswith(f"/{problem.id}"))
    dealer = Dealer(PROBLEMS.get(name) or next(moved))
    for k, code in enumerate(VARIANTS[name].split()):
        seed = f"practice/{k}"
        drawn = dealer.drawn(seed) if dealer.varies else [dealer.deal(seed).variant]
        assert code in map(fingerprint, drawn)


@pytest.mark.parametrize("name", ["03-forward", "04-backward-and-posterior", "07-baum-welch"])
def test_practice_keeps_the_numbers_that_were_answered(name, tmp_path):
    file = shutil.copy(MARKING / "practice.json", tmp_path / "answers.json")
    saved = {key for key in json.loads(file.read_bytes())["answers"] if key.startswith(name)}
    for _ in range(2):  # and still after moving on to new numbers
        practice = Practice(name, file)
        begun = [k for k, solved in enumerate(practice.solved()) if solved]
        solved = {a.key for k in begun for a in practice.attempts(k) if a.solved}
        assert solved == saved
        practice.another(begun[-1])


def test_practice_opens_on_the_variant_that_was_open(tmp_path):
    file = shutil.copy(MARKING / "practice.json", tmp_path / "answers.json")
    practice = Practice("07-baum-welch", file)
    index = [problem.id for problem in practice.problems.problem].index("whole-step")
    assert practice.key(practice.current(index)) == list(practice.file.read().answers)[-1]


def marks(assignment, paper):
    splice, clinic = assignment.exercises(paper)
    first_time = typed(a=[[0.877, 0.123]], b=[[0.34], [0.366], [0.291]])
    return [
        splice.mark("a", typed(a=[[-41.0]])).credit,
        splice.mark("a", typed(a=[[-41.71]])).credit,
        *(clinic.mark(part, first_time).credit for part in "ab"),
    ]


@pytest.mark.parametrize("notation", [None, "rabiner"])
def test_a_sheet_is_marked_by_what_it_asked_for(notation):
    """It was handed out with --notation rabiner, which then made n = 1 the first time."""
    old = load_assignment(MARKING)
    again = assign(MARKING / "hw.toml", STUDENTS, earlier=old, notation=notation)
    assert again.papers[0] == old.papers[0]
    for assignment, paper in ((old, old.papers[0]), (again, again.papers[1])):
        assert marks(assignment, paper) == [1, 0, 1, 1]
        assert "two decimal" not in str(assignment.worksheet(paper))
    new = assign(MARKING / "hw.toml", STUDENTS, notation="rabiner")
    assert marks(new, new.papers[0]) == [0, 0, 0, 1]


def test_a_notations_file_is_kept_apart_from_the_one_that_is_shown(tmp_path):
    text = (
        (MARKING / "hw.toml").read_text("utf-8").replace("title", "notation = 'ours.toml'\ntitle")
    )
    (tmp_path / "hw.toml").write_text(text, "utf-8")
    (tmp_path / "ours.toml").write_text("first = 1", "utf-8")
    made = assign(tmp_path / "hw.toml", STUDENTS, notation="koski")
    (tmp_path / "assignment.json").write_bytes(made.encoded())
    (tmp_path / "ours.toml").unlink()
    stored = load_assignment(tmp_path)
    assert stored.exercises(stored.papers[0])[1].sheet.forms["a"].rows == ("0",)


@pytest.mark.parametrize(("tolerance", "is_allowed"), [("50%", True), ("0.1%", False)])
def test_a_tolerance_can_be_widened_but_not_narrowed(tolerance, is_allowed, tmp_path):
    text = (MARKING / "hw.toml").read_text("utf-8")
    (tmp_path / "hw.toml").write_text(f"tolerance = '{tolerance}'\n{text}", "utf-8")
    old = load_assignment(MARKING)
    if is_allowed:
        wider = assign(tmp_path / "hw.toml", STUDENTS, earlier=old)
        assert marks(wider, wider.papers[0]) == [1, 1, 1, 1]
    else:
        with pytest.raises(ht.InputError, match="tolerance of Q1a"):
            assign(tmp_path / "hw.toml", STUDENTS, earlier=old)
