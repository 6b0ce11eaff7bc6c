"""The site of `hmmteach export --live`, on a bare web server, with no request to any other."""

import json
import zipfile

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from hmmteach.cli import main
from hmmteach.course import EXERCISES, NOTEBOOKS
from tests.browser.accessibility import serious_findings
from tests.browser.lab import PHONE, TABLET, Lab
from tests.browser.live import RUN_CELLS, notebook, open_live, ready, serving, visiting
from tests.needs import needs

LESSONS = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
PRACTICE = "from hmmteach import views\nviews.exercises('03-forward')"
SOURCES = "[...jupyterapp.shell.currentWidget.model.cells].map(c => c.sharedModel.getSource())"


def hmmteach(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def type_a_note(page, text):
    page.locator(".jp-CodeCell .cm-line").first.click()
    page.keyboard.press("End")
    page.keyboard.type(text)
    page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")


def answer(page, text):
    expect(page.locator("[data-box]").first).to_be_visible()
    page.locator("[data-box]").first.click()
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    page.evaluate("""() => { window.stored = ""; setInterval(async () => {
        const options = { content: true, format: "text" };
        stored = (await jupyterapp.serviceManager.contents.get("answers.json", options)).content;
    }, 100) }""")
    page.wait_for_function('text => stored.includes(`"${text}"`)', arg=text)


@pytest.fixture(scope="module")
def course(browser, tmp_path_factory):
    needs("npm")
    hmmteach("export", "--live", "-o", folder := tmp_path_factory.mktemp("site"))
    with serving(folder) as server:
        server.folder = folder
        yield server


@pytest.fixture(scope="module")
def student(browser, course):
    with visiting(browser, course) as context:
        yield context


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_reading_page(course, student, lesson):
    page = student.new_page()
    page.goto(course.url + lesson.replace(".ipynb", ".html"))
    expect(page.locator("[data-hmm-player]:not(:has(.hmm-scene))")).to_have_count(0)
    expect(
        page.locator(".jupyter-widgets, .math code, details[open]:not(.hmm-output *)")
    ).to_have_count(0)
    assert "\\" not in "".join(page.locator("math").all_text_contents())
    for link in page.locator("a[href]:not([href^=http], [href^='#'])").all():
        assert (course.folder / link.get_attribute("href").partition("?")[0]).exists()
    assert serious_findings(page) == []
    page.close()


@pytest.mark.parametrize("device", [PHONE, TABLET], ids=["phone", "tablet"])
def test_the_reading_pages_by_touch(browser, course, device):
    with visiting(browser, course, **device) as context:
        page, too_wide = context.new_page(), []
        for lesson in LESSONS:
            page.goto(course.url + lesson.replace(".ipynb", ".html"))
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            if page.evaluate("document.documentElement.scrollWidth") > device["viewport"]["width"]:
                too_wide.append(lesson)
        assert too_wide == []
        page.get_by_role("link", name="Contents").tap()
        page.get_by_role("link", name="The forward algorithm").tap()
        player = page.locator(".hmm-player").first
        step = int(player.get_attribute("data-step"))
        player.get_by_role("button", name="Next").tap()
        expect(player).to_have_attribute("data-step", str(step + 1))
        (folded := page.locator("main > details").first).locator("summary").first.tap()
        expect(folded).to_have_attribute("open", "")


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs(course, student, lesson):
    page = student.new_page()
    page.goto(course.url + lesson.replace(".ipynb", ".html"))
    page.get_by_role("link", name="Open the live notebook").click()
    cells = ready(page).evaluate(RUN_CELLS)
    assert [(cell["source"], cell["faults"]) for cell in cells if cell["faults"]] == []
    expect(page.locator(".jp-Dialog, .hmm-live-messages [role=alert]")).to_have_count(0)
    expect(page.get_by_text("Error displaying widget")).to_have_count(0)
    page.close()


def test_work_survives_a_closed_tab_and_an_update(browser, small):
    link = new_markdown_cell("[On](later.ipynb)")
    small.publish(
        {
            "a.ipynb": notebook(PRACTICE, link),
            "later.ipynb": notebook("1"),
            "old.ipynb": notebook("1"),
        }
    )
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        answer(page, "0.125")
        type_a_note(page, "  # mine")
        page.get_by_role("link", name="On", exact=True).click()
        page.wait_for_url("**/*later.ipynb")
        Lab.command(ready(page), "docmanager:save")  # run and saved, but not edited
        page.close()

        small.publish(
            {
                "a.ipynb": notebook(PRACTICE, "2"),
                "later.ipynb": notebook("2"),
                "new.ipynb": notebook("2"),
            }
        )
        page = open_live(context, small.url, "a.ipynb")
        expect(page.locator("[data-box]").first).to_have_value("0.125")
        assert "# mine" in page.evaluate(SOURCES)[0]
        expect(page.get_by_role("alert").filter(has_text="a-new.ipynb")).to_be_visible()
        listing = page.evaluate("jupyterapp.serviceManager.contents.get('', {content: true})")
        names = {file["name"] for file in listing["content"] if file["name"].endswith(".ipynb")}
        assert names == {"a.ipynb", "a-new.ipynb", "later.ipynb", "new.ipynb"}
        page.close()
        for name in ("a-new.ipynb", "later.ipynb"):
            assert open_live(context, small.url, name).evaluate(SOURCES)[-1] == "2"


def test_work_goes_to_the_installed_course_and_back(browser, small, tmp_path):
    small.publish({"a.ipynb": notebook(PRACTICE), "unedited.ipynb": notebook("1")})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        answer(page, "0.125")
        type_a_note(page, "  # mine")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my work").click()
        download.value.save_as(tmp_path / "down.zip")
    assert zipfile.ZipFile(tmp_path / "down.zip").namelist() == ["a.ipynb", "answers.json"]

    hmmteach("lab", tmp_path / "work", "--copy-only", "--load", tmp_path / "down.zip")
    assert nbformat.read(tmp_path / "work" / "a.ipynb", 4).metadata.kernelspec.name == "python3"
    answers = tmp_path / "work" / "answers.json"
    answers.write_text(answers.read_text().replace('"0.125"', '"0.375"'))
    hmmteach("lab", tmp_path / "work", "--save", tmp_path / "up.zip")

    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        page.locator(".hmm-live input").set_input_files(tmp_path / "up.zip")
        expect(page.get_by_role("alert").filter(has_text="Loaded a.ipynb")).to_be_visible()
        expect(ready(page).locator("[data-box]").first).to_have_value("0.375")
        assert "# mine" in page.evaluate(SOURCES)[0]


def test_a_download_says_what_it_leaves_out(browser, small):
    roster = "open('people.csv', 'w').write('id,name\\n1,Ada Lovelace\\n')"
    small.publish({"a.ipynb": notebook("open('data.csv', 'w').write('1')", roster)})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        page.evaluate(RUN_CELLS)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my work").click()
        assert zipfile.ZipFile(download.value.path()).namelist() == ["data.csv"]
        expect(page.get_by_role("alert").filter(has_text="people.csv is not in")).to_be_visible()


def test_a_lecturers_notebook_takes_only_what_it_reads(browser, small, tmp_path):
    problems = (EXERCISES / "03-forward.toml").read_bytes()
    (tmp_path / "week1.toml").write_bytes(b"practice = true\n" + problems)
    (tmp_path / "helper.py").write_text("from hmmteach.notation import get_notation")
    (tmp_path / "roster.csv").write_text("id,name")
    (tmp_path / "answers.json").write_text(json.dumps({"format": 1, "answers": {}}))
    cells = (
        "from hmmteach import views\nviews.exercises('week1')",
        "import helper\nhelper.get_notation().name",
    )
    (tmp_path / "week 1 é.ipynb").write_bytes(notebook(*cells))
    printed = hmmteach(
        "export", tmp_path, "--live", "--notation", "rabiner", "-o", tmp_path / "site"
    )
    published = sorted(path.name for path in (tmp_path / "site" / "live" / "files").iterdir())
    assert published == ["helper.py", "week 1 é.ipynb", "week1.toml"]
    assert ", ".join(published) in printed
    with visiting(browser, small) as context:
        page = context.new_page()
        page.goto(small.url)
        page.get_by_role("link", name="week 1 é").click()
        page.get_by_role("link", name="Open the live notebook").click()
        expect(ready(page).locator("[data-box]").first).to_be_visible()
        page.get_by_role("button", name="Run all", exact=True).click()
        expect(page.locator(".jp-OutputArea-output").last).to_contain_text("rabiner")


def test_what_cannot_work_is_said_in_a_sentence(browser, small):
    small.publish({"a.ipynb": notebook("6 * 7", "import matplotlib", "%pip install scipy")})
    with visiting(browser, small, service_workers="block") as context:
        page = open_live(context, small.url, "a.ipynb")
        expect(page.get_by_role("alert").filter(has_text="cannot be stored")).to_be_visible()
        Lab.restart(page)
        [fault] = page.evaluate(RUN_CELLS)[1]["faults"]
        assert fault.startswith("This needs matplotlib, which is not available in the browser.")
        expect(page.locator(".jp-OutputArea-output").last).to_contain_text(
            "Nothing can be installed"
        )


def test_a_cell_and_its_output_have_the_same_number(browser, small):
    small.publish({"a.ipynb": notebook("6 * 7")})
    with visiting(browser, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        with page.expect_download():  # which asks Python for something
            page.get_by_role("button", name="Download my work").click()
        page.evaluate(RUN_CELLS)
        number = page.locator(".jp-OutputPrompt").inner_text()
        expect(page.locator(".jp-CodeCell .jp-InputPrompt")).to_have_text(number)


def test_in_firefox(firefox, small):
    proof = (
        "from hmmteach.symbolic import verify\nverify('P(X[2] | X[0..1]) = P(X[2] | X[1])').holds"
    )
    small.publish({"a.ipynb": notebook(PRACTICE, proof)})
    with visiting(firefox, small) as context:
        page = open_live(context, small.url, "a.ipynb")
        answer(page, "0.125")
        page.reload()
        expect(ready(page).locator("[data-box]").first).to_have_value("0.125")
        page.evaluate(RUN_CELLS)
        expect(page.locator(".jp-OutputArea-output").last).to_have_text("True")
