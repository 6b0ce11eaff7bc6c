import json
import random
import uuid

import pytest
from playwright.sync_api import expect

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.problems.practice import Practice
from tests.homework.simulated import boxes, roster, run


def practise(lab, file, **options):
    return lab.run(
        f"from hmmteach import views\nviews.exercises('03-forward', {file!r})", **options
    )


def field(page, name):
    return page.locator(f'[data-box="{name}"]')


def fill(page, typed):
    for name, text in typed.items():
        if field(page, name).evaluate("field => field.tagName") == "SELECT":
            field(page, name).select_option(text)
        else:
            field(page, name).fill(text)


def saved(page, path, text):
    for _ in range(300):
        if path.exists() and text in path.read_text(encoding="utf-8"):
            return json.loads(path.read_text(encoding="utf-8"))
        page.wait_for_timeout(100)
    raise AssertionError(f"{text} was never saved")


def test_a_mistake_is_named_and_hints_end_in_the_solution(lab):
    page = practise(lab, f"{uuid.uuid4().hex}.json")
    exercise = Practice("03-forward").exercise(0)
    rows = exercise.parts["a"].answer(exercise.case, "missing-initial")
    field(page, "a:0,0").click()
    for text in (x for row in rows for x in row):
        page.keyboard.type(text)
        page.keyboard.press("Enter")
    question = page.locator('[data-part="a"]')
    expect(question).to_contain_text("Left out π")
    expect(question.locator("svg")).to_be_visible()
    expect(question.locator('[data-outcome="carried"]')).to_have_count(2)

    for label in ("Hint 1 of 2", "Hint 2 of 2", "Show the solution"):
        expect(question).not_to_contain_text("Solution")
        question.get_by_role("button", name=label).click()
    expect(question).to_contain_text(exercise.answer("a")[1][0])
    question.get_by_role("button", name="Step through it").click()
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_visible()

    fill(page, boxes(exercise))
    question.get_by_role("button", name="Check").click()
    expect(page.get_by_role("button", name="1. Two columns ✓")).to_be_visible()
    page.get_by_role("button", name="Try another").click()
    expect(field(page, "a:0,0")).to_have_value("")
    page.get_by_role("button", name="Variant 1 ✓").click()
    expect(field(page, "a:0,0")).to_have_value(exercise.answer("a")[0][0])
    assert not page.errors


def test_stray_keys_on_a_button_leave_the_notebook_alone(lab):
    page = practise(lab, f"{uuid.uuid4().hex}.json")
    page.get_by_role("button", name="Check").first.click()
    expect(page.locator('[data-part="a"]')).to_contain_text("Not answered")
    page.keyboard.type("xdd")
    page.keyboard.press("Enter")
    field(page, "a:0,0").fill("1/4", timeout=5000)
    expect(page.locator('[data-part="a"]')).to_contain_text("Read as 1/4")


def test_answers_survive_two_notebooks_and_a_restart(lab):
    file = f"{uuid.uuid4().hex}.json"
    first, second = practise(lab, file), practise(lab, file)
    fill(first, {"a:0,0": "3/50"})
    expect(first.locator('[data-part="a"]')).to_contain_text("Read as 3/50 = 0.06")
    fill(second, {"a:0,1": "0.777"})
    [typed] = saved(second, lab.folder / file, "0.777")["answers"].values()
    assert typed == {"a:0,0": "3/50", "a:0,1": "0.777"}
    expect(field(second, "a:0,0")).to_have_value("3/50")

    lab.restart(first)
    expect(first.get_by_text("Python has stopped or restarted")).to_be_visible()
    lab.run_all(first)
    expect(field(first, "a:0,1")).to_have_value("0.777")


def test_typing_that_the_kernel_never_got_waits_for_the_next(lab):
    file = f"{uuid.uuid4().hex}.json"
    page = practise(lab, file)
    page.evaluate("""() => void jupyterapp.shell.currentWidget.sessionContext.session.kernel
        .requestExecute({ code: "import time; time.sleep(60)" })""")
    field(page, "a:0,0").click()
    page.keyboard.type("0.4242")
    lab.restart(page)
    lab.run_all(page)
    expect(field(page, "a:0,0")).to_have_value("0.4242")


def test_a_later_part_loses_its_verdict_when_an_earlier_one_changes(lab):
    page = practise(lab, f"{uuid.uuid4().hex}.json")
    exercise = Practice("03-forward").exercise(0)
    rows = exercise.parts["a"].answer(exercise.case, "missing-initial")
    slip = {f"a:{r},{c}": x for r, row in enumerate(rows) for c, x in enumerate(row)}
    fill(page, slip | {"b:0,0": "+".join(rows[-1])})
    page.keyboard.press("Enter")
    expect(page.get_by_text("earns full marks")).to_be_visible()
    fill(page, {"a:1,0": exercise.answer("a")[1][0]})
    expect(page.get_by_text("earns full marks")).to_have_count(0)
    expect(page.locator('[data-outcome="carried"]')).to_have_count(0)


@pytest.mark.parametrize(
    ("name", "app"), [("browser", "lab"), ("browser", "notebook"), ("firefox", "lab")]
)
def test_key_by_key_out_of_order_and_across_a_restart(lab, request, name, app):
    file, rng = f"{uuid.uuid4().hex}.json", random.Random(name + app)
    page = practise(lab, file, browser=request.getfixturevalue(name), app=app)
    right = list(boxes(Practice("03-forward").exercise(0)).items())
    rng.shuffle(right)
    for count, (box, text) in enumerate(right):
        field(page, box).scroll_into_view_if_needed()
        edges = field(page, box).bounding_box()
        page.mouse.click(edges["x"] + edges["width"] + 6, edges["y"] + edges["height"] / 2)
        expect(field(page, box)).to_be_focused()
        page.keyboard.type("00m", delay=rng.choice([0, 40]))
        page.keyboard.press("Control+z")
        expect(field(page, box)).not_to_have_value("00m")
        page.keyboard.press("Control+a")
        page.keyboard.type(text, delay=rng.choice([0, 40]))
        if count == 2:
            saved(page, lab.folder / file, f'"{box}": "{text}"')
            lab.restart(page)
            lab.run_all(page)
            expect(page.get_by_text("Python has stopped or restarted")).to_be_hidden()
    for check in page.get_by_role("button", name="Check").all():
        check.click()
    expect(page.locator('[data-outcome="right"]')).to_have_count(len(right))
    [typed] = saved(page, lab.folder / file, right[-1][1])["answers"].values()
    assert typed == dict(right)
    assert page.locator(".jp-CodeCell").count() >= 1
    assert not page.locator(".jp-Dialog").count()


def test_a_worksheet_from_assign_to_marks(lab, tmp_path):
    (tmp_path / "roster.csv").write_text(roster(1), encoding="utf-8")
    run("assign", "sample-assignment", tmp_path / "roster.csv", "-o", tmp_path / "hw")
    assignment = load_assignment(tmp_path / "hw")
    [paper] = assignment.papers
    name = f"{paper.stem}.ipynb"
    (lab.folder / name).write_bytes((tmp_path / "hw/worksheets" / name).read_bytes())

    page = lab.open(name)
    fill(page, {"b:0,0": "0.3*"})
    expect(page.locator(".hmm-standing")).to_contain_text("Cannot be read: 1b.")
    expect(page.locator('[data-act="check"], [data-act="hint"]')).to_have_count(0)
    for index, exercise in enumerate(assignment.exercises(paper)):
        page.locator(f'[data-index="{index}"]').click()
        expect(page.locator(".hmm-problem h2")).to_contain_text(exercise.sheet.title)
        fill(page, boxes(exercise))
    expect(page.locator(".hmm-standing")).to_contain_text("Every answer is filled in")

    run("grade", tmp_path / "hw", lab.folder / f"{paper.stem}-answers.html")
    assert "marked,20,20" in (tmp_path / "hw/marks/marks.csv").read_text(encoding="utf-8")
