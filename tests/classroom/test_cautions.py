"""What `assign` tells a lecturer before the worksheets go out."""

from hmmteach.homework.classroom.cautions import cautions
from hmmteach.homework.problems.exercise import Exercise
from tests.benchmarks.copying import a_class
from tests.classroom.desk import SET, write
from tests.homework.simulated import roster, run

SYMMETRIC = """
[[problem]]
id = "p{}"
text = "Start at time 0."
observations = "a b b"
[problem.model]
states = "xy"
symbols = "ab"
initial = [0.3, 0.7]
transition = [[0.8, 0.2], [0.2, 0.8]]
emission = [[0.9, 0.1], [0.4, 0.6]]
[[problem.question]]
ask = "forward"
"""


def test_each_kind_of_note_takes_one_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("hw.toml", "".join(map(SYMMETRIC.format, range(3))))
    said = run("assign", "hw.toml", write("roster.csv", roster(2)), "--notation", "rabiner")
    times, same, mistakes = [line for line in said.splitlines() if line.startswith("Note")]
    assert "In Q1, Q2 and Q3, times are written from 0, and are shown from 1." in times
    assert same == "Note: Q1, Q2 and Q3 are the same for every student."
    assert "transposed-transition in Q1a, Q2a and Q3a" in mistakes
    assert "Warning" not in said


def test_a_sound_problem_that_varies_gets_no_note():
    assert list(cautions(a_class(SET, 2))) == ["Note: Q2 is the same for every student."]


def test_a_tolerance_that_accepts_zero_is_the_first_warning(monkeypatch):
    assignment = a_class("practice = true" + SET, 2)
    monkeypatch.setattr(Exercise, "blind_spots", lambda _: [("a", "own-row-only"), ("a", "zero")])
    first, *others = cautions(assignment)
    assert first == (
        "Warning: In Q1a and Q2a, the tolerance is so wide that an answer of 0 earns full marks."
    )
    assert "practice = true" in others[0]
    assert "own-row-only" in others[-1]
    assert not any("zero" in line for line in others)


def test_a_gamma_without_its_tables_gets_a_note():
    def notes(*asks):
        questions = "".join(f"[[problem.question]]\nask = '{ask}'\n" for ask in asks)
        return "".join(cautions(a_class(SYMMETRIC.format(1) + questions, 2)))

    assert "In Q1, a slip in α or β cannot be seen" in notes("posterior")
    assert "cannot be seen" not in notes("backward", "posterior")


def test_zeros_that_take_no_pseudocount_get_a_note_if_they_are_not_shown():
    counted = SYMMETRIC.format(1).replace("[0.9, 0.1]", "[1, 0]")
    counted = counted.replace('"forward"', '"count"\ntable = "emission"\npseudocount = 1')
    shown = counted.replace("observations", 'path = "x y y"\nobservations')
    hidden = shown.replace("observations", "show = []\nobservations")
    assert "In Q1a, no pseudocount is added" in "".join(cautions(a_class(hidden, 2)))
    assert "no pseudocount" not in "".join(cautions(a_class(shown, 2)))
