"""The model editor in real JupyterLab."""

import random
from fractions import Fraction

import numpy as np
from playwright.sync_api import expect

import hmmteach as ht
from tests.browser.accessibility import serious_findings

SETUP = "from hmmteach import examples as ex, views"


def paste(page, box, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    box.press("ControlOrMeta+a")
    box.press("ControlOrMeta+v")


def press(editor, name):
    editor.get_by_role("button", name=name, exact=True).click()


def test_typing_pasting_and_saving_while_a_view_follows(lab):
    page = lab.run(SETUP, "(editor := views.edit(ex.clinic, 'cold'))", "views.forward(editor)")
    editor, tables = page.locator(".hmm-editor"), page.locator(".hmm-aside")
    expect(tables).to_contain_text("0.7")

    editor.get_by_label("A: healthy, healthy").fill("")
    page.keyboard.type("1/7")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("oops")
    expect(editor).to_contain_text("'oops' is not a number")
    expect(editor).to_contain_text("0.4429 ≠ 1")
    expect(tables).to_be_hidden()
    expect(page.get_by_text("In the editor: A, row")).to_be_visible()
    assert serious_findings(page, ".hmm-editor") == []
    editor.get_by_label("A: fever, healthy").fill("0,4")
    press(editor, "Normalise rows")
    expect(tables).to_contain_text("10/31")
    for key in ("x", "d", "d", "Shift+Enter"):  # in the notebook, these would replace the editor
        editor.get_by_role("button", name="Redo").press(key)

    table = "\tcold\tsneeze\r\nhealthy\t25%\t75%\r\nfever\t5/6\t1/6\r\n"
    paste(page, editor.get_by_label("B: healthy, normal"), table)
    expect(tables).to_contain_text("sneeze")
    paste(page, editor.get_by_label("π: start, fever"), "0,4")
    expect(editor.get_by_label("π: start, fever")).to_have_value("0,4")

    (file := lab.folder / "my-model.toml").write_text("# mine", encoding="utf-8")
    press(editor, "Save")
    expect(editor).to_contain_text("already exists")
    assert file.read_text(encoding="utf-8") == "# mine"
    press(editor, "Replace it")
    expect(editor).to_contain_text("Saved")
    saved = ht.load(file)
    assert (saved.transition[0, 0], saved.emission[1, 1]) == (Fraction(10, 31), Fraction(1, 6))
    assert page.errors == []


def test_no_keystroke_is_lost(lab):
    slow = "import time\neditor.inputs.observe(lambda _: time.sleep(0.1))"
    page = lab.run(SETUP, "(editor := views.edit(ex.casino, '6'))", slow)
    editor, rolls = page.locator(".hmm-editor"), "123456" * 8
    name, observations = editor.get_by_label("Name of state 1"), editor.get_by_role("textbox").last
    observations.press("Home")
    page.keyboard.type(rolls, delay=15)
    name.press("Home")
    page.keyboard.type("<b>$un$", delay=15)
    expect(editor).to_have_attribute("aria-busy", "false")
    expect(observations).to_have_value(rolls + "6")
    expect(editor.locator("svg")).to_contain_text("<b>$un$fair")

    lab.command(page, "notebook:run-all-cells")
    expect(editor).to_contain_text("Your last edits were restored")
    expect(observations).to_have_value(rolls + "6")
    expect(name).to_have_value("<b>$un$fair")
    press(editor, "Start again from the cell's model")
    expect(observations).to_have_value("6")
    observations.press("End")
    observations.press("5")
    observations.press("ControlOrMeta+z")
    expect(observations).to_have_value("6")


def retype(page, box, text, rng):
    box.press("ControlOrMeta+a")
    for key in text:
        page.keyboard.type(key)
        page.wait_for_timeout(rng.choice([0, 0, 30, 250]))


def shown_numbers(page):
    rows = page.locator("table", has_text="(healthy)").last.locator("tbody tr")
    return [
        [text_to_number(c) for c in row.locator("td").all_inner_texts()[1:]] for row in rows.all()
    ]


def text_to_number(text):
    return float(text.replace("×10", "e").replace("−", "-"))


def test_slow_typing_in_any_order_agrees_with_the_core_after_a_restart(lab):
    rng = random.Random(3)
    page = lab.run(
        SETUP,
        "(editor := views.edit(ex.clinic, 'normal dizzy'))",
        "views.solution(editor, 'forward', 'decimals')",
    )
    editor = page.locator(".hmm-editor")
    typed = {
        "π: start, healthy": "1/20",
        "π: start, fever": "95%",
        "A: fever, healthy": "0,10",
        "A: fever, fever": "1-0.1",
        "B: healthy, normal": "1/3",
        "B: healthy, cold": "17/30",
    }
    for label in rng.sample(list(typed), len(typed)):
        retype(page, editor.get_by_label(label), typed[label], rng)
    observations = editor.get_by_role("textbox").last
    observations.press("Home")
    for key in ["ArrowRight"] * len("normal,") + list(" cold, cold,"):
        page.keyboard.press(key, delay=rng.choice([0, 200]))
    model = ht.examples.clinic.replace(
        initial=[0.05, 0.95],
        transition=[[0.7, 0.3], [0.1, 0.9]],
        emission=[["1/3", "17/30", 0.1], [0.1, 0.3, 0.6]],
    )
    alpha = [
        step.values.astype(float) for step in ht.forward_steps(model, "normal cold cold dizzy")
    ]

    def check():
        expect(editor).not_to_have_attribute("aria-busy", "true")
        for label, text in typed.items():
            expect(editor.get_by_label(label)).to_have_value(text)
        expect(observations).to_have_value("normal, cold, cold, dizzy")
        expect(page.locator("table", has_text="(healthy)").locator("tbody tr")).to_have_count(4)
        expect(page.locator("table", has_text="(healthy)")).to_be_visible()
        assert np.allclose(shown_numbers(page), alpha, rtol=1e-3, atol=0)

    check()
    for name in ["Undo"] * 3 + ["Redo"] * 3:
        press(editor, name)
    check()
    lab.restart(page)
    lab.run_all(page)
    expect(editor).to_contain_text("Your last edits were restored")
    check()
    assert page.errors == []


def test_two_editors_of_one_model_each_come_back_with_their_own_edits(lab):
    cell = "views.edit(ex.clinic, 'dizzy cold')"
    page = lab.run("from hmmteach import examples as ex, views", cell, cell, size=(1280, 1800))
    names = page.get_by_label("Name of state 2")
    expect(names).to_have_count(2)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    names.first.fill("flu")
    expect(page.get_by_label("A: flu, flu")).to_have_count(1)
    lab.restart(page)
    lab.run_all(page)
    expect(page.locator(".jupyter-widgets-disconnected")).to_have_count(0)
    expect(names).to_have_count(2)
    assert names.evaluate_all("boxes => boxes.map(box => box.value)") == ["flu", "fever"]


def test_ticking_a_state_silent(lab):
    page = lab.run(SETUP, "views.edit(ex.clinic, 'cold')")
    editor = page.locator(".hmm-editor")
    press(editor, "Add a state")
    editor.get_by_label("Silent states").click()
    editor.get_by_label("fever is silent").click()
    expect(editor).to_contain_text("emits nothing")
    expect(editor.get_by_label("fever is silent")).to_be_checked()
    editor.get_by_label("B: healthy, cold").press("ArrowDown")
    expect(editor.get_by_label("B: state3, cold")).to_be_focused()
    assert serious_findings(page, ".hmm-editor") == []
    editor.get_by_label("File").fill("silent.toml")
    press(editor, "Save")
    expect(editor).to_contain_text("Saved")
    assert ht.load(lab.folder / "silent.toml").silent == ("fever",)
    assert page.errors == []
