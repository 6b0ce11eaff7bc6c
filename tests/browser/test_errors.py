"""What a student sees of an error, in JupyterLab and on the live site."""

import pytest
from playwright.sync_api import expect

from hmmteach.course import shipped
from tests.browser.lab import Lab
from tests.browser.live import open_live, serving, visiting, write_live
from tests.needs import needs

LESSON = "05-binary-channel.ipynb"
RUN = """async ([words, replacement]) => {
    const { content, sessionContext } = jupyterapp.shell.currentWidget;
    const code = content.widgets.filter(({ model }) => model.type === "code");
    const cell = code.findLast(({ model }) => model.sharedModel.getSource().includes(words));
    if (replacement) cell.model.sharedModel.setSource(replacement);
    content.activeCellIndex = content.widgets.indexOf(cell);
    await cell.constructor.execute(cell, sessionContext);
    await content.scrollToCell(cell);
}"""


@pytest.fixture(params=["lab", "live"])
def page(request, browser, tmp_path):
    """A lesson whose kernel has run nothing."""
    if request.param == "lab":
        yield request.getfixturevalue("lab").open(LESSON, run=False)
        return
    needs("npm")
    write_live(tmp_path, {name: path.read_bytes() for name, path in shipped().items()})
    with serving(tmp_path) as server, visiting(browser, server) as context:
        page = open_live(context, server.url, LESSON)
        Lab.restart(page)
        yield page


def test_a_slip_gets_a_sentence_and_a_bug_gets_its_traceback(page):
    shown = page.locator(".jp-Cell.jp-mod-active .jp-OutputArea-output")
    advice = "This cell needs “views”, so first run the cell above that starts with “"
    page.evaluate(RUN, ["views.exercises", None])
    expect(shown).to_contain_text(advice)
    assert "\n" not in shown.inner_text().strip()
    page.evaluate(RUN, ["views.exercises", "views.exercises('just edited')"])
    expect(shown).to_contain_text(advice)

    missing = "import hmmteach; hmmteach.read_observations('river.csv', 'flow')"
    page.evaluate(RUN, ["views.exercises", missing])
    expect(shown).to_have_text("river.csv: No such file or directory.")
    page.evaluate(RUN, ["river.csv", "nothing_defines_this"])
    expect(shown).to_contain_text("Traceback")
