import re
import shutil
from pathlib import Path

import pytest

import hmmteach as ht
from hmmteach import views
from hmmteach.course import EXERCISES
from hmmteach.homework import MISTAKES, check_function, check_path, check_table, check_value
from hmmteach.homework.problems.practice import Practice
from hmmteach.views.display import drawn
from hmmteach.views.homework.sheets import markdown
from hmmteach.views.html.rendering import html_of
from tests.homework.simulated import boxes
from tests.keeping import enter

RELEASED = Path(__file__).parents[1] / "released" / "classroom"
CLINIC = ht.examples.clinic, "normal cold dizzy"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listening(name):
    desk, sent = views.exercises(name), []
    desk.boxes.send = lambda message: len(message) > 1 and sent.append(message)
    return desk, sent


def test_feedback_shows_the_cell_and_the_mistake_but_not_the_answer():
    rows = [["0.3", "0.04"], ["0.084", "0.027"], ["0.00588", "0.0151"]]
    page = drawn(check_table(*CLINIC, "forward", rows))
    assert "<i>α</i><sub>1</sub>(healthy)" in page
    assert "<svg" in page
    assert "maximum instead of the sum" in page
    assert not any(right in page for right in ("0.0904", "0.0342"))


def test_other_verdicts():
    assert "Another path" in drawn(check_path(*CLINIC, ["fever"] * 3))
    assert "Read as 3/50" in drawn(check_value(0.06, "3/50"))
    assert "<b>x" not in drawn(check_value(1, "<b>x"))
    page = drawn(check_function(lambda *_: "<b>x", "forward"))
    assert "observations = np.array" in page
    assert "<b>x" not in page


def test_labels_stay_text():
    model = ht.examples.clinic.replace(states=["</script>", "<i>&"])
    page = drawn(check_table(model, "cold", "forward", [["<u>", 1]]))
    assert not any(tag in page for tag in ("</script>", "<i>&", "<u>"))


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_each_explanation_is_typeset(mistake):
    assert not re.search(
        r"[$\\]|<code>", re.sub('data-tex=".*?"', "", markdown(mistake.advice).html)
    )


@pytest.mark.parametrize("name", [path.stem for path in sorted(EXERCISES.glob("*.toml"))])
def test_every_hint_and_solution_can_be_shown(name):
    desk, sent = listening(name)
    for index in range(len(desk.titles)):
        desk.receive({"act": "open", "index": index})
        key, sheet = desk.opened()
        assert "Solution" not in desk.boxes.html
        for part in sheet.forms:
            message = {"problem": key, "part": part, "boxes": {}}
            desk.receive(message | {"act": "check"})
            assert "Not answered" in str(sent[-1])
            while "Hide the solution" not in str(sent[-1]):
                desk.receive(message | {"act": "hint"})
                assert not desk.problem.html
                shown = re.sub(
                    '<style>.*?</style>|data-tex=".*?"',
                    "",
                    "".join(sent[-1]["patches"].values()),
                    flags=re.S,
                )
                assert not re.search(r"[$\\]|\{\{|<code>", shown)
            if "Step through it" in str(sent[-1]):
                desk.receive(message | {"act": "watch"})
                assert len(desk.children) == 3
    offline = desk.offline()
    assert offline.count("<section") == len(desk.titles)
    assert not re.search("<(input|button|select)", offline)


def test_a_damaged_answers_file_is_reported_and_kept(tmp_path):
    desk, _ = listening("03-forward")
    key, _ = desk.opened()
    (tmp_path / "answers.json").write_text("{", encoding="utf-8")
    enter(desk, key, {"a:0,0": "1"})
    assert "left as it is" in desk.boxes.receipt["failure"]
    assert "left as it is" in views.exercises("03-forward").problem.html
    assert (tmp_path / "answers.json").read_text(encoding="utf-8") == "{"


def test_an_unknown_set_lists_the_known_ones():
    with pytest.raises(ht.InputError, match="03-forward"):
        views.exercises("forward")


def test_long_working_is_shown_on_the_trellis_by_its_value():
    rows = [["0.3", "0.04"], ["(.3*.7+.04*.3)*.1", "0.0342"]]
    verdict = check_table(ht.examples.clinic, "normal cold", "forward", rows)
    assert ">0.0222<" in drawn(verdict).partition("<svg")[2]


def own_set(name="hw1.toml", old="", new=""):
    text = (RELEASED / "hw1.toml").read_text(encoding="utf-8")
    Path(name).write_text(text.replace(old, new), encoding="utf-8")
    return name


def solve(desk):
    key, _ = desk.opened()
    enter(desk, key, boxes(desk.dealt[key]))


def typed_on_opening(name):
    practice = Practice(name)
    return practice.file.read().answers.get(practice.key(practice.current(0)), {})


def test_a_solved_variant_keeps_its_tick_and_can_be_reopened():
    desk, _ = listening(own_set())
    solve(desk)
    first = typed_on_opening("hw1")
    for _ in range(2):
        desk.receive({"act": "another"})
    assert (typed_on_opening("hw1"), desk.done()[0]) == ({}, True)
    desk.receive({"act": "variant", "index": 0})
    assert typed_on_opening("hw1") == first
    assert re.findall(r"Variant \d ?✓?", desk.boxes.html) == [
        "Variant 1 ✓",
        "Variant 2",
        "Variant 3",
    ]


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("n = 1", "n = 2", False),
        ("[[0.8, 0.2]", "[[0.7, 0.3]", False),
        ("on three days.", "on 3 days, of which 2 are dry.", False),
        ("A friend tells", "Someone tells", True),
    ],
)
@pytest.mark.parametrize("name", ["hw1.toml", "renamed.toml"])
def test_an_answer_follows_its_problem_but_never_meets_other_numbers(old, new, kept, name):
    solve(listening(own_set())[0])
    assert bool(typed_on_opening(own_set(name, old, new))) is kept
    solve(listening(name)[0])
    assert Practice(name).solved()[0]
    assert Practice(own_set()).solved()[0]


@pytest.mark.parametrize("name", ["hw1.toml", "renamed.toml"])
def test_practice_answers_from_the_release(name):
    shutil.copy(RELEASED / "practice.json", "answers.json")
    practice = Practice(own_set(name))
    assert practice.solved() == [True, True, False, False]
    assert practice.file.read().answers[practice.key(practice.current(1))] == {"a:0,0": "0.125"}


def test_progress_shows_what_is_solved_and_the_mistakes_that_recur():
    desk, _ = listening("03-forward")
    for _ in range(2):
        key, _ = desk.opened()
        rows = desk.dealt[key].parts["a"].answer(desk.dealt[key].case, "missing-initial")
        wrong = {f"a:{r},{c}": x for r, row in enumerate(rows) for c, x in enumerate(row)}
        for _ in range(3):
            desk.receive({"act": "check", "problem": key, "part": "a", "boxes": wrong})
        solve(desk)
        desk.receive({"act": "another"})
    view = views.progress()
    shown = html_of(view.result).striptags()
    assert "You have solved 1 of" in shown
    assert f"✓ {desk.titles[0]}" in shown
    assert f"{MISTAKES['missing-initial'].title}. 2 times, in: {desk.titles[0]}" in shown
    assert "solved 1" not in view.offline()


def test_the_marks_so_far_are_those_of_checked_answers_that_still_stand():
    desk, _ = listening(own_set())
    solve(desk)
    key, _ = desk.opened()
    for part in "ac":
        desk.receive(
            {"act": "check", "problem": key, "part": part, "boxes": typed_on_opening("hw1")}
        )
    assert "earn 6 of the set's 20 marks" in desk.status()
    enter(desk, key, {"a:0,0": "0.999"})
    assert "earn 3 of" in desk.status()
    desk.receive({"act": "another"})
    assert "earn" not in desk.status()
