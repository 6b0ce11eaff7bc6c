"""In JupyterLab, work is kept whatever Python is doing, and the page says truly where it is."""

import json
import shutil
import uuid
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from hmmteach.homework.problems.practice import Practice
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from tests.homework.simulated import boxes

SETUP = "from hmmteach import examples as ex, views"
NOTEBOOK = "jupyterapp.shell.currentWidget"
ENDLESS = "import time\nwhile True: time.sleep(0.05)"
# Each kind of box: the cell that shows it, and where it is.
KINDS = {
    "answer": ("views.exercises('03-forward', {file!r})", '[data-box="a:0,0"]'),
    "proof": ("views.prove(3, answers={file!r})", ".hmm-form textarea"),
    "editor": ("views.edit(ex.clinic, 'cold')  # {file}", '[name="transition:0:0"]'),
}


@pytest.fixture
def file():
    return f"{uuid.uuid4().hex}.json"


def run_cells(page, *numbers):
    """Start these cells, without waiting for them to end."""
    page.evaluate(
        """numbers => {
            const { content, sessionContext } = jupyterapp.shell.currentWidget;
            for (const cell of numbers.map((k) => content.widgets[k])) {
                cell.constructor.execute(cell, sessionContext).catch(() => {});
            }
        }""",
        list(numbers),
    )


def standing(page, state):
    return page.locator(f'.hmm-keeping[data-state="{state}"]')


def eventually(page, condition):
    for _ in range(300):
        with suppress(json.JSONDecodeError):  # a notebook is empty while Jupyter writes it
            if condition():
                return
        page.wait_for_timeout(100)
    raise AssertionError("It never happened.")


@pytest.mark.parametrize("kind", KINDS)
def test_typing_during_an_endless_cell_outlives_the_kernel_and_the_page(lab, file, kind):
    cell, selector = KINDS[kind]
    page = lab.run(SETUP, cell.format(file=file), ENDLESS, run=False)
    run_cells(page, 0, 1)
    box = page.locator(selector)
    expect(standing(page, "saved")).to_be_visible()
    run_cells(page, 2)
    page.wait_for_timeout(500)
    box.fill("")
    box.press_sequentially("0.5797")
    expect(standing(page, "waiting")).to_contain_text("is not in its file yet")
    assert standing(page, "waiting").bounding_box()["width"] > 500
    assert not (lab.folder / file).exists()

    lab.reopen(page)
    run_cells(page, 0, 1)
    expect(box).to_have_value("0.5797")
    expect(standing(page, "saved")).to_be_visible()
    page.evaluate("localStorage.clear()")
    lab.reopen(page)
    run_cells(page, 0, 1)
    expect(box).to_have_value("0.5797")
    assert not page.errors


def test_a_file_that_cannot_be_written_is_never_called_saved(lab, file):
    page = lab.run(SETUP, KINDS["answer"][0].format(file=file))
    box = page.locator(KINDS["answer"][1])
    expect(standing(page, "saved")).to_be_visible()
    (lab.folder / file).write_text("{")
    box.press_sequentially("0.25")
    expect(page.locator('[data-part="a"] .hmm-keeping')).to_contain_text("Not saved.")
    expect(standing(page, "failed")).to_contain_text("has been left as it is")
    (lab.folder / file).unlink()
    box.press_sequentially("7")
    expect(standing(page, "saved")).to_be_visible()
    assert '"0.257"' in (lab.folder / file).read_text()


def test_a_tick_is_true_after_a_reload(lab, file):
    page = lab.run(SETUP, KINDS["answer"][0].format(file=file))
    exercise, tab = Practice("03-forward").exercise(0), page.locator(".hmm-desk nav button").first
    for name, text in boxes(exercise).items():
        page.locator(f'[data-box="{name}"]').fill(text)
    page.locator('[data-act="check"]').last.click()
    expect(tab).to_contain_text("✓")

    def reload():
        expect(standing(page, "saved")).to_be_visible()
        lab.command(page, "docmanager:save")
        page.reload()
        expect(standing(page, "saved")).to_be_visible()

    reload()
    expect(tab).to_contain_text("✓")
    page.locator(KINDS["answer"][1]).fill("0.999")
    expect(tab).not_to_contain_text("✓")
    reload()
    expect(page.locator(KINDS["answer"][1])).to_have_value("0.999")
    expect(tab).not_to_contain_text("✓")


@pytest.mark.parametrize("kind", ["answer", "proof"])
def test_check_at_once_after_the_last_key_gives_a_verdict(lab, file, kind):
    cell, selector = KINDS[kind]
    page = lab.run(SETUP, cell.format(file=file))
    page.locator(selector).evaluate("""box => {
        box.value += "0.5";
        box.dispatchEvent(new Event("input", { bubbles: true }));
        document.querySelector('[data-act="check"]').click();
    }""")
    verdict = page.locator(".hmm-feedback, .hmm-headline").first
    expect(verdict).to_be_visible()
    expect(standing(page, "saved")).to_be_visible()
    expect(verdict).to_be_visible()


def test_a_proved_proposition_counts_in_progress(lab, file):
    page = lab.run(SETUP, f"views.prove(3, answers={file!r})", f"views.progress({file!r})")
    expect(page.get_by_text("proved 0 of 2 propositions")).to_be_visible()
    page.locator(".hmm-form textarea").fill(PROPOSITIONS[3].proof)
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_text("proved 1 of 2 propositions")).to_be_visible()


def type_code(page, text):
    page.locator(".jp-CodeCell .cm-line").first.click()
    page.keyboard.press("End")
    page.keyboard.type(text)


def notebook_file(lab, page):
    return lab.folder / page.evaluate("jupyterapp.shell.currentWidget.context.path")


@pytest.mark.parametrize("app", ["lab", "notebook"])
def test_code_is_saved_as_it_is_typed(lab, app):
    page = lab.run(SETUP, run=False, app=app)
    type_code(page, "  # mine")
    eventually(page, lambda: "# mine" in notebook_file(lab, page).read_text())


def test_other_notebooks_and_a_choice_of_no_autosave_are_left_alone(lab):
    (lab.folder / "elsewhere").mkdir()
    plain = notebook_file(lab, lab.run("1 + 1", run=False))
    shutil.copy(plain, lab.folder / "elsewhere")
    other, ours = lab.open(f"elsewhere/{plain.name}", run=False), lab.run(SETUP, run=False)
    type_code(other, "  # mine")
    lab.command(ours, "docmanager:toggle-autosave")
    try:
        ours.wait_for_function("!jupyterapp.commands.isToggled('docmanager:toggle-autosave')")
        type_code(ours, "  # mine")
        ours.wait_for_timeout(2000)
    finally:
        lab.command(ours, "docmanager:toggle-autosave")
    for page in (other, ours):
        assert "# mine" not in notebook_file(lab, page).read_text()


def test_one_notebook_in_two_tabs_keeps_the_edits_of_both(lab):
    first = lab.run(SETUP, run=False)
    path = notebook_file(lab, first)
    second = lab.open(path.name, run=False)
    for page, text in [(first, " # one"), (second, " # two"), (first, " # three")]:
        before = sources_in(path)[0]
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator(".jp-CodeCell .cm-line").first).to_have_text(before)
        type_code(page, text)
        page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")
        eventually(page, lambda text=text: text in path.read_text())
    assert "# one # two # three" in path.read_text()


def test_a_stuck_cell_says_how_to_get_out(lab):
    page = lab.run(SETUP, ENDLESS, run=False)
    run_cells(page, 1)
    note = page.locator(".hmm-stuck")
    page.wait_for_timeout(3000)
    expect(note).to_have_count(0)
    note.get_by_role("button", name="Stop").click()
    expect(page.locator(".jp-OutputArea")).to_contain_text(["", "KeyboardInterrupt"])
    expect(note).to_have_count(0)


@pytest.mark.parametrize("way_out", ["Stop", "Restart Python"])
def test_the_way_out_is_offered_after_a_reload_too(lab, way_out):
    page = lab.run(SETUP, ENDLESS, "6 * 7", run=False)
    run_cells(page, 1)
    page.wait_for_timeout(1000)
    page.reload()
    page.locator(".hmm-stuck").get_by_role("button", name=way_out).click()
    expect(page.locator(".hmm-stuck")).to_have_count(0)
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'idle'"
    )
    run_cells(page, 2)
    expect(page.locator(".jp-OutputArea").last).to_contain_text("42")


def test_an_endless_loop_that_prints_can_be_stopped(lab):
    page = lab.run(SETUP, "while True: print(0)", "print('0\\n' * 1998 + 'end')", run=False)
    run_cells(page, 0, 1)
    flood, long = (page.locator(".jp-OutputArea").nth(k) for k in (1, 2))
    expect(flood).to_contain_text("the rest is left out")
    lab.command(page, "notebook:interrupt-kernel")
    expect(flood).to_contain_text("KeyboardInterrupt")
    run_cells(page, 2)
    expect(long).to_contain_text("end")
    expect(long).not_to_contain_text("left out")


def test_code_typed_with_no_server_is_saved_when_it_is_back(lab):
    page = lab.run(SETUP, run=False)
    page.route("**/api/contents/**", lambda route: route.abort())
    type_code(page, "  # mine")
    page.wait_for_timeout(1500)
    expect(page.get_by_text("File Save Error")).to_have_count(0)
    page.unroute("**/api/contents/**")
    eventually(page, lambda: "# mine" in notebook_file(lab, page).read_text())


@pytest.mark.parametrize("has_changed", [False, True])
def test_code_that_was_never_saved_comes_back_and_replaces_nothing_newer(lab, has_changed):
    page = lab.run(SETUP, "1", "2", run=False)
    path = notebook_file(lab, page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/api/contents/**", lambda route: route.abort())
    type_code(page, "  # mine")
    page.evaluate("""() => {
        const { sharedModel } = jupyterapp.shell.currentWidget.model;
        sharedModel.deleteCell(1);
        sharedModel.insertCell(2, { cell_type: "code", source: "3" });
    }""")
    address = page.url
    page.goto("about:blank")
    page.unroute("**/api/contents/**")
    if has_changed:
        path.write_text(path.read_text().replace('"2"', '"2 + 2"'))
    page.goto(address)
    eventually(page, lambda: "# mine" in path.read_text())
    cells = sources_in(path)
    if has_changed:
        assert cells[0].endswith(f"{SETUP}  # mine\n\n    3") and cells[1:] == [SETUP, "1", "2 + 2"]
    else:
        assert cells == [f"{SETUP}  # mine", "2", "3"]
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.includes('unsaved'))")


def sources_in(path):
    return ["".join(cell["source"]) for cell in json.loads(path.read_text())["cells"]]


def edit(page, change):
    page.evaluate(f"(({{ sharedModel: book }}) => {{ {change} }})({NOTEBOOK}.model)")


def test_coming_back_to_a_tab_keeps_the_cursor_where_it_was(lab):
    first = lab.run(SETUP, "1", "2", run=False)
    path = notebook_file(lab, first)
    first.locator(".jp-CodeCell .cm-line").last.click()
    edit(lab.open(path.name, run=False), "book.deleteCell(1)")
    eventually(first, lambda: sources_in(path) == [SETUP, "2"])
    first.evaluate("dispatchEvent(new Event('focus'))")
    expect(first.locator(".jp-CodeCell")).to_have_count(2)
    first.keyboard.type("3")
    eventually(first, lambda: sources_in(path) == [SETUP, "23"])
    expect(first.locator(".hmm-deleted")).to_have_count(0)


def test_edits_are_merged_with_a_file_that_has_changed(lab):
    first = lab.run(SETUP, "a", "b", "c", "d", "e", run=False)
    path = notebook_file(lab, first)
    second = lab.open(path.name, run=False)
    edit(
        second,
        "book.cells[1].setSource('a2'); book.cells[3].setSource('c2'); book.deleteCell(4);"
        "book.addCell({ cell_type: 'code', source: 'new2' })",
    )
    eventually(first, lambda: "new2" in sources_in(path))
    edit(
        first,
        "book.cells[2].setSource('b1'); book.cells[3].setSource('c1'); book.deleteCell(5);"
        "book.insertCell(3, { cell_type: 'code', source: 'new1' })",
    )
    eventually(first, lambda: "new1" in sources_in(path))
    quoted, *cells = sources_in(path)
    assert cells == [SETUP, "a2", "b1", "new1", "c2", "new2"]
    assert quoted.endswith("delete this cell.\n\n    c1")
    expect(first.locator(".jp-Dialog")).to_have_count(0)
    expect(first.locator(".hmm-recovered")).to_contain_text("in a new cell at the top")


def test_reloading_from_disk_drops_no_typing(lab):
    page = lab.run(SETUP, run=False)
    path = notebook_file(lab, page)
    edit(page, f"book.cells[0].setSource('hmmteach, mine'); {NOTEBOOK}.context.revert()")
    eventually(page, lambda: len(sources_in(path)) == 2)
    assert sources_in(path)[0].endswith("    hmmteach, mine") and sources_in(path)[1] == SETUP


def test_a_cell_that_a_stray_key_deleted_can_be_put_back_after_a_reload(lab):
    page = lab.run(SETUP, "my_work = 1", "last", run=False)
    path = notebook_file(lab, page)
    page.locator(".jp-InputPrompt").nth(1).click()
    page.keyboard.type("next")
    expect(page.locator(".hmm-deleted")).to_contain_text("It starts with “my_work = 1”")
    eventually(page, lambda: sources_in(path) == [SETUP, "last"])
    page.wait_for_function(f"!{NOTEBOOK}.model.dirty")
    page.reload()
    page.get_by_role("button", name="Put back").click()
    eventually(page, lambda: sources_in(path) == [SETUP, "my_work = 1", "last"])
    expect(page.locator(".hmm-deleted")).to_have_count(0)


@pytest.mark.parametrize("keys", ["xv", "ddz", "m", "M", "bdd"])
def test_nothing_is_offered_back_if_no_text_was_lost(lab, keys):
    page = lab.run(SETUP, "my_work = 1", "last", run=False)
    page.locator(".jp-InputPrompt").nth(1).click()
    for key in keys:
        page.keyboard.press("Shift+M" if key == "M" else key)
        page.wait_for_timeout(200)
    assert "my_work = 1" in page.evaluate(f"{NOTEBOOK}.model.toString()")
    expect(page.locator(".hmm-deleted")).to_have_count(0)


@pytest.mark.parametrize(
    "button", [".jp-Notebook-footer", '.jp-Toolbar [data-command="notebook:insert-cell-below"]']
)
def test_a_note_typed_into_an_added_cell_is_saved_in_any_notebook_of_the_folder(lab, button):
    page = lab.run("1", run=False)
    page.locator(button).first.click()
    page.wait_for_timeout(300)
    page.keyboard.type("next")
    eventually(page, lambda: sources_in(notebook_file(lab, page)) == ["1", "next"])


def test_typing_from_an_earlier_visit_is_set_aside_if_its_box_has_changed(lab, file):
    cell, selector = KINDS["answer"]
    page = lab.run(SETUP, cell.format(file=file), ENDLESS, run=False)
    run_cells(page, 0, 1)
    page.locator(selector).fill("0.111")
    eventually(page, (lab.folder / file).exists)
    run_cells(page, 2)
    page.wait_for_timeout(500)
    page.locator(selector).fill("0.222")
    lab.reopen(page)
    (lab.folder / file).write_text((lab.folder / file).read_text().replace("0.111", "0.333"))
    run_cells(page, 0, 1)
    expect(standing(page, "saved")).to_contain_text("unsaved-typing.txt")
    expect(page.locator(selector)).to_have_value("0.333")
    assert (lab.folder / "unsaved-typing.txt").read_text().endswith(":\n0.222\n\n")
    (lab.folder / "unsaved-typing.txt").unlink()
