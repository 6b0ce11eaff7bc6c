"""The live site's links, its renamed notebooks, and the files and zips that a person brings."""

import zipfile

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from hmmteach.work_zip import Work
from tests.browser.lab import PHONE
from tests.browser.live import RUN_CELLS, notebook, open_live, ready, serving, visiting, write_live
from tests.browser.test_live import PRACTICE, SOURCES, answer, type_a_note
from tests.needs import needs

LINKS = new_markdown_cell("[Onward](<b é.ipynb>) [Back](a.ipynb)")
READ = "{p.name: p.read_bytes() for p in sorted(Path().glob('river*'))}"
FILES = {
    "a.ipynb": notebook(LINKS, "1"),
    "b é.ipynb": notebook(LINKS, "2"),
    "practice.ipynb": notebook(PRACTICE),
    "week1/data.ipynb": notebook(f"from pathlib import Path\n{READ}"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    needs("npm")
    write_live(folder := tmp_path_factory.mktemp("site"), FILES)
    with serving(folder) as server:
        yield server


@pytest.fixture
def context(browser, site):
    with visiting(browser, site) as context:
        yield context


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, button, name, data):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": data})


def says(page, words):
    expect(page.get_by_role("alert").filter(has_text=words)).to_be_visible()


def test_a_renamed_notebook_keeps_its_links_and_can_be_found_again(context, site):
    page = open_live(context, site.url, "a.ipynb")
    type_a_note(page, "  # mine")
    page.locator("#jp-title").click()
    page.locator(".jp-Dialog input").fill("my copy.ipynb")
    page.keyboard.press("Enter")
    expect(page.locator("#jp-title")).to_have_text("my copy")
    expect(page).to_have_url(f"{site.url}live/notebooks/index.html?path=my%20copy.ipynb")

    page.get_by_role("link", name="Onward").click()
    page.wait_for_url("**/index.html?path=b*")
    ready(page).get_by_role("link", name="Back").click()
    says(page, "You renamed your copy of this notebook to my copy.ipynb")
    press(page, "Open my copy")
    page.wait_for_url("**/index.html?path=my*")
    assert "1  # mine" in ready(page).evaluate(SOURCES)


def test_a_load_that_sets_the_open_notebook_aside_is_no_rename(context, site):
    page = open_live(context, site.url, "a.ipynb")
    type_a_note(page, "  # mine")
    choose(page, "Load", "work.zip", Work({"a.ipynb": notebook("'loaded'")}).zipped())
    press(page, "Use the work in the zip")
    says(page, "kept as a (yours 1).ipynb")
    assert ready(page).evaluate(SOURCES) == ["'loaded'"]
    expect(page.get_by_text("You renamed")).to_have_count(0)


def test_a_middle_click_or_a_ctrl_click_opens_a_new_tab(context, site):
    page = open_live(context, site.url, "a.ipynb")
    type_a_note(page, "  # mine")  # Jupyter gives an edited notebook another kind of address
    for link, how, source in [
        ("Onward", {"button": "middle"}, "2"),
        ("Back", {"modifiers": ["ControlOrMeta"]}, "1  # mine"),
    ]:
        address = page.url
        with context.expect_page() as opened:
            page.get_by_role("link", name=link).click(**how)
        assert source in ready(opened.value).evaluate(SOURCES)
        assert page.url == address
        page.close()
        page = opened.value


def test_a_lesson_that_was_opened_in_the_background_starts_when_it_is_seen(firefox, site):
    with visiting(firefox, site) as context:  # since no tab of a headless Chromium is hidden
        page = open_live(context, site.url, "a.ipynb")
        page.evaluate("window.isTheSamePage = true")
        with context.expect_page() as opened:
            page.get_by_role("link", name="Onward").click(modifiers=["ControlOrMeta"])
        opened.value.locator(".jp-Dialog, [data-does=run]:enabled").first.wait_for(state="attached")
        opened.value.bring_to_front()
        expect(ready(opened.value).locator(".jp-OutputArea-output")).to_have_text("2")
        page.bring_to_front()
        assert ready(page).evaluate("window.isTheSamePage")


def test_an_upload_arrives_whole_and_replaces_a_file_only_when_told_to(browser, site):
    first, second, third = "débit\r\n1\r\n".encode("cp1252"), "débit\n2\n".encode(), b"\0\xff"
    with visiting(browser, site, **PHONE) as context:
        page = open_live(context, site.url, "week1/data.ipynb")
        for button in page.locator(".hmm-live button:visible").all():
            expect(button).to_be_in_viewport(ratio=1)

        def upload(data, *choices, name="river.csv"):
            choose(page, "Upload", name, data)
            for choice in choices:
                press(page, choice)

        def python_reads(files):
            page.evaluate(RUN_CELLS)
            expect(page.locator(".jp-OutputArea-output")).to_have_text(str(files))

        upload(first, "OK")
        upload(second, "Cancel")
        python_reads({"river.csv": first})
        upload(second, "Keep both", "OK")
        python_reads({"river-2.csv": second, "river.csv": first})
        upload(third, "Replace it", "OK")
        upload(b'{"a":1}', "OK", name="river5%.json")
        python_reads({"river-2.csv": second, "river.csv": third, "river5_.json": b'{"a":1}'})

        upload(notebook("'uploaded'"), "Replace it", "OK", name="data.ipynb")
        assert page.evaluate(SOURCES) == ["'uploaded'"]


def test_a_zip_that_was_packed_again_brings_its_answers(browser, context, site, tmp_path):
    page = open_live(context, site.url, "practice.ipynb")
    answer(page, "0.125")
    with page.expect_download() as download:
        press(page, "Download my work")
    with zipfile.ZipFile(tmp_path / "again.zip", "w") as again:
        again.writestr(
            "mine/answers.json", zipfile.ZipFile(download.value.path()).read("answers.json")
        )
        again.writestr("__MACOSX/mine/._answers.json", "")
    page.close()

    with visiting(browser, site) as elsewhere:
        page = open_live(elsewhere, site.url, "practice.ipynb")
        for words in ("Loaded answers.json.", "Nothing new was loaded"):
            choose(page, "Load", "again.zip", (tmp_path / "again.zip").read_bytes())
            says(page, words)
            expect(ready(page).locator("[data-box]").first).to_have_value("0.125")
