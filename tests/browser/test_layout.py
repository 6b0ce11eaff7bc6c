"""Big problems stay inside their page, on a phone and on paper, as the browser measures it."""

import json
import random
from pathlib import Path

import pytest

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.views.homework import sheets
from hmmteach.views.html.style import document
from tests.classroom.big_problems import BIG
from tests.homework.simulated import answers, roster, run

PAGES = ["worksheets/big-s0001.html", "key/big-s0001.html", "marks/feedback/big-s0001.html"]
# A heading is hidden if something else is drawn at its left edge, or nothing is.
# A path runs down the page, so there the times are the headings of the rows.
HIDDEN_HEADINGS = """() => [...document.querySelectorAll(".hmm-problem .hmm-table")].filter((t) => {
    const isPath = t.querySelector("tbody > tr:only-child select");
    const heading = t.querySelector(isPath ? "thead th + th" : "tbody th");
    heading.scrollIntoView({ block: "center" });
    t.scrollLeft = t.scrollWidth;
    const { left, top, height } = heading.getBoundingClientRect();
    return !heading.contains(document.elementFromPoint(left + 1, top + height / 2));
}).length"""
RIGHT_EDGE = "all => Math.max(...all.map((one) => one.getBoundingClientRect().right))"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    here = tmp_path_factory.mktemp("big")
    (here / "big.toml").write_text(BIG, encoding="utf-8")
    (here / "roster.csv").write_text(roster(1), encoding="utf-8")
    run("assign", here / "big.toml", here / "roster.csv", "-o", here / "hw")
    assignment = load_assignment(here / "hw")
    handed_in = answers(assignment, assignment.papers[0], random.Random(0))
    handed_in["answers"]["tagging"]["a:1,1"] = "0.9"  # so that the feedback draws a trellis
    (here / "mine.json").write_text(json.dumps(handed_in), encoding="utf-8")
    run("grade", here / "hw", here / "mine.json", "--solutions")
    return here / "hw"


@pytest.mark.parametrize("name", PAGES)
def test_on_a_phone_tables_scroll_under_their_headings_and_the_page_does_not(browser, folder, name):
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.goto(Path(folder, name).as_uri())
        page.locator("details").evaluate_all("all => all.forEach((one) => (one.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        card = page.locator(".hmm-given").evaluate_all(RIGHT_EDGE)
        assert page.locator(".hmm-given .hmm-table").evaluate_all(RIGHT_EDGE) < card
        assert page.evaluate(HIDDEN_HEADINGS) == 0


@pytest.mark.parametrize("name", PAGES)
def test_a_long_trellis_is_printed_whole(browser, folder, name):
    with browser.new_page(viewport={"width": 720, "height": 1000}) as page:  # A4, less margins
        page.goto(Path(folder, name).as_uri())
        page.emulate_media(media="print")
        cells = page.locator(':is([data-id="bits"], [data-id="long"]) .hmm-grid td')
        assert 100 < cells.evaluate_all(RIGHT_EDGE) <= 720


def test_a_full_stop_stays_on_the_line_of_its_formula(browser):
    text = sheets.markdown(r"This comes of using $a_{ji}$ for $a_{ij}$. The row is left.").html
    lone_stops = """() => {
        const p = document.querySelector("p"), formula = p.querySelectorAll(".math")[1];
        const stop = new Range(), widths = Array.from({ length: 300 }, (_, k) => 100 + k);
        stop.setStart(formula.nextSibling, 0);
        stop.setEnd(formula.nextSibling, 1);
        return widths.filter((width) => {
            p.style.width = `${width}px`;
            return stop.getBoundingClientRect().left < formula.getBoundingClientRect().right - 1;
        });
    }"""
    with browser.new_page() as page:
        page.set_content(document("Stops", text, sheets.style_tag()))
        assert page.evaluate(lone_stops) == []
