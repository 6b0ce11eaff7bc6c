"""Writing an algorithm yourself, in JupyterLab and on the live site."""

import shutil
import zipfile

import nbformat
from playwright.sync_api import expect

from hmmteach.course import NOTEBOOKS
from tests.browser.live import RUN_CELLS, notebook, open_live, visiting
from tests.own_code.measuring import ways
from tests.own_code.tasks import tasks

START = (
    "import numpy as np\nimport hmmteach as ht\nfrom hmmteach import views\n"
    "from hmmteach.homework import check_function, own_function"
)
LISTS, CHECK = ways("forward")["lists and while"], tasks()["forward"].check
FIRST = (
    START,
    LISTS.replace("n += 1", "pass"),
    CHECK,
    "views.forward(ht.examples.casino, '66163', function=forward)",
    ways("viterbi")["survivors in logarithms"].replace("-math.inf", "-100"),
    tasks()["viterbi"].check,
    ways("forward")["every path"],
    CHECK,
    LISTS,
    CHECK,
    ways("viterbi")["survivors in logarithms"].replace("-math.inf", "-1e6"),
    tasks()["viterbi"].check,
    tasks()["viterbi_table"].solution.replace("max(", "sum(") + tasks()["viterbi"].solution,
    tasks()["viterbi"].check,
)


def later():
    """Lesson 7's own cells, with a wrong step and then the right one; and lesson 8's genome."""

    def fetching(name):
        cells = nbformat.read(NOTEBOOKS / name, 4).cells
        return [cell.source for cell in cells if "own_function" in cell.source]

    step = tasks()["em_step"]
    return (
        *fetching("07-baum-welch.ipynb"),
        step.solution.replace("+= gamma[n]", "+= 1"),
        step.check,
        step.solution,
        step.check,
        *fetching("08-underflow-and-scaling.ipynb"),
    )


def outputs(page):
    """Run every cell, and give the output of each."""
    assert [cell for cell in page.evaluate(RUN_CELLS) if cell["faults"]] == []
    # JupyterLab draws only the cells that are in view.
    page.set_viewport_size({"width": 1024, "height": 6000})
    return page.locator(".jp-CodeCell .jp-Cell-outputArea")


def check_the_first(page):
    said = outputs(page)
    for stopped in (said.nth(2), said.nth(3)):
        expect(stopped).to_contain_text("“while n < len(observations):”. In that line, n = 1")
    expect(said.nth(2)).to_contain_text("observations = np.array([")
    expect(said.nth(5)).to_contain_text("This input has a probability of 0")
    expect(said.nth(7)).to_contain_text("✓ Your function agrees")
    expect(said.nth(9)).to_contain_text("Later lessons will use it")
    assert said.nth(9).inner_text().count("np.float64") == 4  # two lines of two numbers
    expect(said.nth(11)).to_contain_text("can take the place of −∞")
    expect(said.nth(13)).to_contain_text("viterbi_table fails its own check")


def check_the_later(page):
    said = outputs(page)
    expect(said.nth(1)).to_contain_text("Using your own `forward`")
    expect(said.nth(1)).to_contain_text("Using the course's `backward`")
    expect(said.nth(3)).to_contain_text("an expected count of")
    expect(said.nth(3).locator(".hmm-mistake")).to_have_count(0)
    expect(said.nth(5)).to_contain_text("✓ Your function agrees")
    own = "Using your own `forward`, from my-functions/forward.py."
    expect(said.nth(7)).to_have_text(f"{own} L = 0.0", use_inner_text=True)


def test_in_jupyterlab(lab):
    try:
        check_the_first(lab.run(*FIRST, run=False))
        check_the_later(lab.run(*later(), run=False))
    finally:
        shutil.rmtree(lab.folder / "my-functions", ignore_errors=True)  # other tests share it


def test_on_the_live_site(browser, small):
    small.publish({"a.ipynb": notebook(*FIRST), "b.ipynb": notebook(*later())})
    with visiting(browser, small) as context:
        check_the_first(first := open_live(context, small.url, "a.ipynb"))
        first.close()
        check_the_later(page := open_live(context, small.url, "b.ipynb"))
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my work").click()
        assert "my-functions/forward.py" in zipfile.ZipFile(download.value.path()).namelist()
