from pathlib import Path

import pytest
from playwright.sync_api import expect

from hmmteach.homework.problems.answers import parse_answers
from tests.homework.simulated import run

SETUP = "from hmmteach import views\nfrom hmmteach.symbolic import *"


def test_clicking_a_state_blocks_the_path(lab):
    page = lab.run(SETUP, "views.independence()")
    verdict = page.locator(".hmm-headline")
    expect(verdict).to_contain_text("An open route")
    page.get_by_role("button", name="X 2, not chosen").click()
    expect(verdict).to_contain_text("blocked, at X₂")
    page.keyboard.press("Enter")  # the same variable still has the focus
    expect(verdict).to_contain_text("An open route")
    page.locator(".jp-OutputArea select").select_option("Proposition 1")
    expect(verdict).to_contain_text("True here")
    assert not page.errors


def test_a_student_types_a_proof_and_learns_which_line_fails(lab):
    page = lab.run(SETUP, "views.checker()")
    box, verdict = page.locator(".hmm-form textarea"), page.locator(".hmm-headline")
    start = "P(Y_0, …, Y_n | X_n)\n= P(Y[0..n], X[n]) / P(X[n])\n= "
    for ending, expected in [
        ("P(Y[0..n] | X[0..n])", "Line 3 is the first that fails"),
        ("P(Y[0..n] | Z)", "could not be read"),
        ("P(Y[0..n-1] | X[n]) P(Y[n] | X[n])", "Each line is true"),
    ]:
        box.fill(start + ending)
        page.get_by_role("button", name="Check", exact=True).click()
        expect(verdict).to_contain_text(expected)


def test_a_proof_typed_out_of_order_is_marked_and_outlives_the_kernel(lab):
    page = lab.run(SETUP, "views.prove(5)")
    box, verdict = page.locator(".hmm-form textarea"), page.locator(".hmm-headline")
    first = "sum_{Y[0..n-1]} P(Y[0..N] | X[n]) # total probability"
    middle = "\n= sum_{Y[0..n-1]} P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n]) # Prop 4"
    last = "\n= P(Y[n] | X[n]) P(Y[n+1..N] | X[n]) # sum rule"
    box.press("Control+End")
    box.press_sequentially(first + last, delay=10)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(verdict).to_contain_text("Line 3 is not justified yet")
    box.press("Control+End")
    for _ in last:
        box.press("ArrowLeft")
    box.press_sequentially(middle, delay=10)
    expect(verdict).to_have_count(0)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(verdict).to_contain_text("Proved")
    lab.restart(page)
    lab.run_all(page)
    expect(page.get_by_text("Python has stopped or restarted")).to_be_hidden()
    expect(verdict).to_contain_text("Proved")
    expect(box).to_have_value(f"P(Y[n..N] | X[n])\n= {first}{middle}{last}")


def test_long_formulas_wrap_inside_a_narrow_window(lab):
    page = lab.run(SETUP, "proposition(6)", size=(800, 900))
    expect(page.locator(".hmm-step")).to_have_count(10)
    overflow = "flows => flows.map(flow => flow.scrollWidth - flow.clientWidth)"
    assert max(page.locator(".hmm-flow").evaluate_all(overflow)) <= 1


def test_the_channels_solution_opens_after_an_attempt(lab):
    page = lab.run(SETUP, 'views.channel_exercise("b")')
    reveal = page.get_by_role("button", name="Show the solution")
    reveal.click()
    expect(page.get_by_text("Type an answer of your own first.")).to_be_visible()
    box = page.get_by_placeholder("a formula in p, q and f")
    box.press_sequentially("p(1-f)", delay=20)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".hmm-card")).to_contain_text("two ways to reach a 1")
    box.press("End")
    box.press("Space")
    expect(page.locator(".hmm-card")).to_have_count(0)  # the marks were for another answer
    box.press_sequentially(" + (1-q)f", delay=20)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".hmm-card")).to_contain_text("✓ prediction")
    expect(page.locator(".hmm-card")).not_to_contain_text("Hint")
    reveal.click()
    expect(page.locator(".hmm-headline").last).to_contain_text("The prediction formula")


def test_one_noise_slider_pushes_the_other_down(lab):
    page = lab.run(SETUP, "views.binary_channel()")
    readouts = page.locator(".hmm-slider input[type=text]")
    readouts.nth(3).fill("1")
    readouts.nth(3).press("Enter")
    expect(readouts.nth(4)).to_have_value("0")
    expect(page.locator(".hmm-scene")).to_contain_text("changed 0 of 50 bits")


# The menu of rules

ONE_PROOF = """format = 1
title = "One proof"
[[problem]]
id = "p"
[[problem.question]]
ask = "proof"
proposition = 5
"""
LINES = [
    "P(Y[n..N] | X[n])",
    "= sum_{Y[0..n-1]} P(Y[0..N] | X[n])",
    "= sum_{Y[0..n-1]} P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n])",
    "= P(Y[n] | X[n]) P(Y[n+1..N] | X[n])",
]
PICKED = (
    f"{LINES[0]}\n{LINES[1]}  # total probability\n"
    f"{LINES[2]}  # Proposition 4: it falls into two parts\n{LINES[3]}  # total probability"
)


def assigned(folder):
    """The worksheet's path, without its suffix."""
    Path(folder, "one.toml").write_text(ONE_PROOF, encoding="utf-8")
    Path(folder, "roster.csv").write_text("id,name\ns1,Test A\n", encoding="utf-8")
    run("assign", folder / "one.toml", folder / "roster.csv", "-o", folder / "one")
    return folder / "one/worksheets/one-s1"


def prove_by_keyboard(page):
    """Each reason is picked: by its first letters, with the arrows, and to complete a word."""
    box, keys = page.locator(":is(.hmm-form, .hmm-text) textarea"), page.keyboard
    box.fill(f"{LINES[0]}\n{LINES[1]}\n")
    keys.press("Tab")
    keys.type("tot")
    keys.press("Shift+Tab")
    keys.press("Control+End")
    keys.type(f"{LINES[2]} # it falls into two parts")
    keys.press("Tab")
    keys.press("End")
    keys.press("ArrowUp")
    keys.press("Shift+Tab")
    keys.type(f"\n{LINES[3]} # tot")
    keys.press("Tab")
    for _ in range(5):
        keys.press("ArrowDown")
    expect(box).to_have_value(PICKED)


@pytest.mark.parametrize(
    ("view", "said"),
    [("views.prove(5, answers='picked.json')", "Proved"), ("views.exercises('one')", "Correct")],
)
def test_reasons_are_picked_by_keyboard_in_a_notebook(lab, view, said):
    (lab.folder / "one.toml").write_text(ONE_PROOF, encoding="utf-8")
    page = lab.run(SETUP, view)
    prove_by_keyboard(page)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".hmm-headline, .hmm-feedback")).to_contain_text(said)
    assert not page.errors


def test_a_picked_reason_is_saved_from_a_graded_notebook(lab, tmp_path):
    notebook = assigned(tmp_path).with_suffix(".ipynb")
    (lab.folder / notebook.name).write_bytes(notebook.read_bytes())
    page = lab.open(notebook.name)
    page.locator(".hmm-text textarea").fill(f"{LINES[0]}\n{LINES[1]}")
    page.get_by_label("Rule for the line").select_option("total probability")
    saved = lab.folder / "one-s1-answers.html"
    expect(page.locator(".hmm-standing")).to_contain_text("Every answer is filled in")
    for _ in range(100):
        if "# total probability" not in saved.read_text("utf-8"):
            page.wait_for_timeout(100)
    answers = parse_answers(saved.read_text("utf-8")).answers
    assert answers == {"p": {"a:0,0": f"{LINES[0]}\n{LINES[1]}  # total probability"}}


@pytest.mark.parametrize("which", ["browser", "firefox"])
def test_reasons_are_picked_by_keyboard_on_a_plain_page_and_kept(which, request, tmp_path):
    page = request.getfixturevalue(which).new_page()
    page.goto(assigned(tmp_path).with_suffix(".html").as_uri())
    prove_by_keyboard(page)
    page.reload()
    expect(page.locator("textarea")).to_have_value(PICKED)
    page.close()


def test_the_page_that_is_handed_in_has_the_reason_and_no_menu(touch, tmp_path):
    touch.goto(assigned(tmp_path).with_suffix(".html").as_uri())
    touch.locator("textarea").fill(PICKED)
    with touch.expect_download() as download:
        touch.get_by_role("button", name="Download").click()
    handed_in = download.value.path().read_text("utf-8")
    assert "total probability" in handed_in and "<select" not in handed_in


def test_a_reason_is_changed_by_touch(touch, tmp_path):
    touch.goto(assigned(tmp_path).with_suffix(".html").as_uri())
    box, menu = touch.locator("textarea"), touch.get_by_label("Rule for the line")
    box.tap()
    box.fill(PICKED.replace("Proposition 4", "Bayes' rule"))
    box.evaluate("box => box.selectionStart = box.selectionEnd = box.value.indexOf('falls')")
    menu.tap()
    expect(menu).to_have_value("Bayes' rule")
    menu.select_option("Proposition 4")
    expect(box).to_have_value(PICKED)
    expect(box).to_be_focused()
    assert menu.bounding_box()["height"] >= 44
    assert touch.evaluate("document.documentElement.scrollWidth <= innerWidth")
