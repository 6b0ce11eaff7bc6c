"""On the live site, work is never lost and nothing hangs for good."""

import json
import zipfile

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from hmmteach.homework.problems.practice import Practice
from tests.browser.live import notebook, open_live, ready, visiting
from tests.browser.test_keeping import edit, eventually, run_cells, standing

PRACTICE = "from hmmteach import views\nviews.exercises({!r})"
FORWARD = PRACTICE.format("03-forward")
ENDLESS = "n = 0\nwhile n < 3:\n    pass"
READ = """(name => jupyterapp.serviceManager.contents.get(name, { content: true, format: "text" })
    .then((file) => file.content, () => ""))"""
LAST_CELL = "[...jupyterapp.shell.currentWidget.model.cells].at(-1)"


def stored(page, name="answers.json"):
    return page.evaluate(READ, name)


def typed_answers(page):
    answers = json.loads(stored(page))["answers"]
    return sorted(text for boxes in answers.values() for text in boxes.values())


def download(page):
    with page.expect_download() as zipped:
        page.get_by_role("button", name="Download my work").click()
    return zipfile.ZipFile(zipped.value.path())


def test_two_tabs_merge(browser, small):
    other = PRACTICE.format("06-viterbi")
    small.publish({"a.ipynb": notebook(FORWARD), "b.ipynb": notebook(other)})
    with visiting(browser, small) as context:
        pages = [open_live(context, small.url, name) for name in ("a.ipynb", "b.ipynb")]
        typed = []
        for place in range(3):
            for number, page in enumerate(pages):
                typed.append(f"0.579{place}{number}")
                page.locator("input[data-box]").nth(place).press_sequentially(typed[-1])
        for page in pages:
            expect(standing(page, "saved")).to_be_visible()
        assert typed_answers(pages[0]) == typed
        assert stored(pages[0], "unsaved-typing.txt") == ""


def test_two_pythons_that_write_at_once_lose_nothing(browser, small):
    cell = (
        "from hmmteach.homework.problems.answers import AnswerFile\n"
        "for k in range(25): AnswerFile('answers.json').enter('{0}', {{str(k): '{0}'}})\n'done'"
    )
    small.publish({f"{name}.ipynb": notebook("1", cell.format(name)) for name in "ab"})
    with visiting(browser, small) as context:
        pages = [open_live(context, small.url, f"{name}.ipynb") for name in "ab"]
        for page in pages:
            run_cells(page, 1)
        for page in pages:
            expect(page.locator(".jp-OutputArea-output").last).to_have_text("'done'")
        assert typed_answers(pages[0]) == ["a"] * 25 + ["b"] * 25


def test_a_request_that_the_drive_cannot_meet_is_an_error_and_not_a_hang(browser, small):
    cell = """import os
from pathlib import Path
Path("folder/inner").mkdir(parents=True)
Path("folder/inner/a.txt").write_text("é")
os.rename("folder", "moved")
try:
    Path("100%.txt").write_text("x")
except OSError:
    print(Path("moved/inner/a.txt").read_text(), Path("folder").exists())"""
    small.publish({"a.ipynb": notebook(cell)})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        expect(page.locator(".jp-OutputArea-output")).to_have_text("é False")


@pytest.mark.parametrize(
    ("choice", "used"),
    [("Use the work in the zip", "0.3"), ("Keep the work in this browser", "0.30")],
)
def test_loading_a_zip_that_differs_asks_which_to_use(browser, small, tmp_path, choice, used):
    practice = Practice("03-forward", tmp_path / "answers.json")
    key = practice.key(practice.current(0))
    practice.file.enter(key, {"a:0,0": "0.3", "a:0,1": "0.04"})
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as zipped:
        zipped.write(tmp_path / "answers.json", "answers.json")
    small.publish({"a.ipynb": notebook(FORWARD)})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        page.locator('[data-box="a:1,0"]').press_sequentially("0.7")
        page.locator('[data-box="a:0,0"]').press_sequentially("0.30")
        page.locator("[data-does=choose-zip]").set_input_files(tmp_path / "work.zip")
        page.get_by_role("button", name=choice).click()
        expect(page.get_by_role("alert").filter(has_text="Loaded answers.json")).to_be_visible()
        expect(ready(page).locator('[data-box="a:0,1"]')).to_have_value("0.04")
        assert typed_answers(page) == ["0.04", used, "0.7"]
        files = download(page)
        assert any(b'"0.30"' in files.read(name) for name in files.namelist())


@pytest.mark.parametrize("way_out", ["Stop", "Restart Python"])
def test_what_waits_behind_a_stuck_cell_is_done_afterwards(browser, small, way_out):
    small.publish({"a.ipynb": notebook(FORWARD, ENDLESS, "1")})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        expect(standing(page, "saved")).to_be_visible()
        run_cells(page, 1, 2)
        page.locator("[data-box]").first.press_sequentially("0.666")
        page.locator('[data-act="check"]').first.click()
        page.get_by_role("button", name="Download my work").click()
        expect(page.get_by_text("will begin when the running cell ends")).to_be_visible()
        with page.expect_download() as zipped:
            page.locator(".hmm-stuck").get_by_role("button", name=way_out).click()
        assert b'"0.666"' in zipfile.ZipFile(zipped.value.path()).read("answers.json")
        if way_out == "Stop":
            expect(page.locator(".hmm-feedback")).to_be_visible()
            expect(standing(page, "saved")).to_be_visible()
        expect(page.locator(".hmm-live-messages [role=alert]")).to_have_count(0)


def test_an_edit_in_another_tab_arrives_and_leaves_the_views_alive(browser, small):
    small.publish({"a.ipynb": notebook(FORWARD, "1")})
    with visiting(browser, small) as context:
        first, second = (open_live(context, small.url, "a.ipynb") for _ in range(2))
        second.evaluate(f"{LAST_CELL}.sharedModel.setSource('2')")
        eventually(second, lambda: '"2"' in stored(second, "a.ipynb"))
        first.evaluate("dispatchEvent(new Event('focus'))")
        first.wait_for_function(f"{LAST_CELL}.sharedModel.getSource() === '2'")
        first.locator("[data-box]").first.press_sequentially("0.25")
        expect(standing(first, "saved")).to_be_visible()
        assert typed_answers(first) == ["0.25"]


def test_a_download_that_fails_is_a_sentence_and_can_be_tried_again(browser, small, tmp_path):
    small.publish({"a.ipynb": notebook("1", "import mpmath\nmpmath.mpf(2)")})
    [pack] = (tmp_path / "site").rglob("mpmath-*.bin")
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        output, away = page.locator(".jp-OutputArea").nth(1), pack.rename(tmp_path / "away")
        run_cells(page, 1)
        expect(output).to_contain_text("could not be downloaded")
        expect(output).not_to_contain_text("Traceback")
        away.rename(pack)
        run_cells(page, 1)
        expect(output).to_contain_text("mpf('2.0')")


def test_an_answer_typed_during_a_slow_cell_outlives_a_link(browser, small):
    link = new_markdown_cell("[On](b.ipynb)")
    small.publish({"a.ipynb": notebook(FORWARD, ENDLESS, link), "b.ipynb": notebook("1")})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        expect(standing(page, "saved")).to_be_visible()
        run_cells(page, 1)
        page.locator("[data-box]").first.press_sequentially("0.5797")
        page.get_by_role("link", name="On", exact=True).click()
        page.wait_for_url("**/*b.ipynb")
        assert b'"0.5797"' in download(ready(page)).read("answers.json")
        again = open_live(context, small.url, "a.ipynb")
        expect(again.locator("[data-box]").first).to_have_value("0.5797")


@pytest.mark.parametrize("engine", ["browser", "firefox"])
def test_stop_ends_a_cell_and_keeps_the_variables(request, small, engine):
    sleeping = "import time\ntime.sleep(1000)"
    printing = "while True: print(0)"
    slow = "end = time.time() + 2\nwhile time.time() < end: pass\nx"
    small.publish({"a.ipynb": notebook("(x := 42)", ENDLESS, sleeping, printing, slow)})
    with visiting(request.getfixturevalue(engine), small) as context:
        page = open_live(context, small.url, "a.ipynb")
        outputs = page.locator(".jp-OutputArea")
        for cell in (1, 2, 3):
            run_cells(page, cell)
            page.wait_for_timeout(500)
            page.locator('[data-command="notebook:interrupt-kernel"]').first.click()
            expect(outputs.nth(cell)).to_contain_text("KeyboardInterrupt")
        run_cells(page, 4)  # which an earlier press must not stop
        expect(outputs.nth(4)).to_contain_text("42")


def test_the_buttons_come_back_after_a_restart(browser, small):
    # Stop cannot reach a loop inside compiled code.
    small.publish({"a.ipynb": notebook("import itertools\nsum(itertools.repeat(0))")})
    with visiting(browser, small) as context:
        page = context.new_page()
        page.goto(f"{small.url}live/notebooks/index.html?path=a.ipynb")
        page.locator(".hmm-stuck").get_by_role("button", name="Restart Python").click()
        expect(page.locator(".hmm-stuck")).to_have_count(0)
        assert download(page).namelist() == []
        expect(page.locator(".hmm-live-messages [role=alert]")).to_have_count(0)


def test_the_browser_is_asked_to_keep_the_work(browser, small):
    small.publish({"a.ipynb": notebook(FORWARD)})
    with visiting(browser, small) as context:
        context.add_init_script("StorageManager.prototype.persist = () => (window.asked = true)")
        page = open_live(context, small.url, "a.ipynb")
        assert not page.evaluate("window.asked")
        page.locator("[data-box]").first.press("1")
        assert page.evaluate("window.asked")
        expect(page.locator(".hmm-live-messages [role=alert]")).to_have_count(0)


def test_inside_another_sites_frame_the_page_says_so(browser, small, tmp_path):
    small.publish({"a.ipynb": notebook("1")})
    address = f"{small.url}live/notebooks/index.html?path=a.ipynb"
    (tmp_path / "site" / "host.html").write_text(f'<iframe width=900 height=600 src="{address}">')
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(small.url.replace("127.0.0.1", "localhost") + "host.html")
        said = page.frame_locator("iframe").get_by_role("alert").filter(has_text="another site")
        with context.expect_page() as opened:
            said.get_by_role("button", name="Open in a new tab").click()
        expect(ready(opened.value).locator(".hmm-live-messages [role=alert]")).to_have_count(0)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_rename_asks_before_it_replaces_work(browser, small, is_edited):
    small.publish({"a.ipynb": notebook("1"), "notes.txt": b"the site's"})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        save = """name => jupyterapp.serviceManager.contents.save(
            name, { type: "file", format: "text", content: `in ${name}` })"""
        for name in ["old.txt", "notes.txt"] if is_edited else ["old.txt"]:
            page.evaluate(save, name)
        page.goto(f"{small.url}live/tree/index.html")
        page.locator(".jp-DirListing-item", has_text="old.txt").click()
        page.keyboard.press("F2")
        page.locator(".jp-DirListing-editor").fill("notes.txt")
        page.keyboard.press("Enter")
        if is_edited:
            expect(page.locator(".jp-Dialog")).to_contain_text("already exists")
            assert stored(page, "notes.txt") == "in notes.txt"
            page.get_by_role("button", name="Overwrite").click()
        eventually(page, lambda: stored(page, "notes.txt") == "in old.txt")


def test_a_notebook_cannot_lose_its_ending(browser, small):
    small.publish({"a.ipynb": notebook("1")})
    with visiting(browser, small) as context:
        page = context.new_page()
        page.goto(f"{small.url}live/tree/index.html")
        page.locator(".jp-DirListing-item", has_text="a.ipynb").click()
        page.keyboard.press("F2")
        page.locator(".jp-DirListing-editor").fill("my notes")
        page.keyboard.press("Enter")
        expect(page.locator(".jp-Dialog")).to_contain_text("must end in .ipynb")


@pytest.mark.parametrize("app", ["edit", "lab"])
def test_a_text_file_is_stored_as_it_is_typed(browser, small, app):
    small.publish({"a.ipynb": notebook("1"), "notes.txt": b""})
    with visiting(browser, small) as context:
        page = context.new_page()
        page.goto(f"{small.url}live/{app}/index.html?path=notes.txt")
        page.locator(".jp-FileEditor .cm-content").click()
        page.keyboard.type("my own notes")
        page.wait_for_timeout(1000)
        page.close()
        assert (
            download(open_live(context, small.url, "a.ipynb")).read("notes.txt") == b"my own notes"
        )


def test_two_tabs_that_edit_one_notebook_at_once_merge(browser, small):
    small.publish({"a.ipynb": notebook("1", "2")})
    with visiting(browser, small) as context:
        first, second = (open_live(context, small.url, "a.ipynb") for _ in range(2))
        edit(second, "book.cells[1].setSource('second')")
        eventually(second, lambda: "second" in stored(second, "a.ipynb"))
        edit(first, "book.cells[0].setSource('first')")
        eventually(first, lambda: "first" in stored(first, "a.ipynb"))
        assert "second" in stored(first, "a.ipynb")
        expect(first.locator(".jp-Dialog")).to_have_count(0)


@pytest.mark.parametrize("has_come_back", [True, False])
def test_a_text_file_in_two_tabs_loses_neither_text(browser, small, has_come_back):
    small.publish({"a.ipynb": notebook("1"), "notes.txt": b""})
    with visiting(browser, small) as context:
        first, second = context.new_page(), context.new_page()
        for page in (first, second):
            page.goto(f"{small.url}live/edit/index.html?path=notes.txt")
            page.locator(".jp-FileEditor .cm-content").click()
        first.keyboard.type("one")
        eventually(first, lambda: stored(first, "notes.txt") == "one")
        if has_come_back:
            second.evaluate("dispatchEvent(new Event('focus'))")
            expect(second.locator(".cm-content")).to_have_text("one")
            second.keyboard.press("End")
        second.keyboard.type(" and two", delay=100)
        texts = ["one and two", ""] if has_come_back else [" and two", "one"]
        names = ["notes.txt", "notes (yours 1).txt"]
        eventually(first, lambda: [stored(first, name) for name in names] == texts)
        expect(second.locator(".hmm-two-versions")).to_have_count(0 if has_come_back else 1)


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_busy_tab_loses_no_answer_that_another_tab_was_given(browser, small, is_saved):
    small.publish({"a.ipynb": notebook(FORWARD, ENDLESS)})
    with visiting(browser, small) as context:
        first, second = (open_live(context, small.url, "a.ipynb") for _ in range(2))
        expect(standing(second, "saved")).to_be_visible()
        for page in [second] if is_saved else [first, second]:
            run_cells(page, 1)
        first.locator("[data-box]").first.press_sequentially("0.123")
        expect(standing(first, "saved" if is_saved else "waiting")).to_be_visible()
        second.locator("[data-box]").first.press("7")
        second.locator('[data-command="notebook:interrupt-kernel"]').first.click()
        expect(standing(second, "saved")).to_contain_text("unsaved-typing.txt")
        assert typed_answers(first) == ["7"] and "0.123" in stored(first, "unsaved-typing.txt")


def test_a_download_names_the_notebook_whose_typing_it_lacks(browser, small):
    editor = "from hmmteach import examples, views\nviews.edit(examples.clinic, 'cold')"
    small.publish({"a.ipynb": notebook(editor, ENDLESS), "b.ipynb": notebook("1")})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        expect(standing(page, "saved")).to_be_visible()
        run_cells(page, 1)
        page.locator('[name="states:0"]').fill("well")
        page.close()
        other = open_live(context, small.url, "b.ipynb")
        download(other)
        expect(other.get_by_text("Your last typing in a.ipynb")).to_be_visible()
