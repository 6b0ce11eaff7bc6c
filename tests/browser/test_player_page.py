"""The player as a page of its own: on a projector, on a phone, and measured by the browser."""

import re

import numpy as np
import pytest
from markupsafe import Markup
from playwright.sync_api import expect

import hmmteach as ht
from hmmteach import bio, examples, views
from hmmteach.inputs.numbers import exact
from hmmteach.notation import ALGORITHMS
from hmmteach.views.drawing.svg import svg
from hmmteach.views.html.style import document
from tests.browser.test_player import at, player_of, press

# The texts that leave their picture, overlap another, or spill from the box that they stand in.
CLASHES = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll("rect[stroke]")].map((b) => b.getBoundingClientRect());
    const texts = [...svg.querySelectorAll("text")].map((text) => {
        const { left, right, top, bottom } = text.getBoundingClientRect();
        const [middle, half] = [(top + bottom) / 2, 0.4 * text.getAttribute("font-size")];
        return { left, right, top: middle - half, bottom: middle + half, words: text.textContent };
    }).filter((text) => text.words.trim());
    const meet = (a, b) => a.left < b.right - 0.5 && b.left < a.right - 0.5
        && a.top < b.bottom && b.top < a.bottom;
    const spills = (a, box) => a.left < box.left - 0.5 || a.right > box.right + 0.5;
    return texts.filter((a, k) => spills(a, frame) || a.bottom > frame.bottom
        || texts.slice(0, k).some((b) => meet(a, b))
        || boxes.some((box) => meet(a, box) && spills(a, box))).map((text) => text.words);
})"""
# What must not move during a talk, and whether anything is cut off.
LAYOUT = """(root) => {
    const part = (name) => root.querySelector(`[data-part=${name}]`);
    const whole = (node) => node.scrollHeight <= node.clientHeight + 1
        && node.scrollWidth <= node.clientWidth + 1;
    const { top, bottom, height } = part("aside").getBoundingClientRect();
    return {
        size: parseFloat(getComputedStyle(root).fontSize),
        places: [part("stage").offsetTop, part("next").getBoundingClientRect().top, top],
        tables: height > 0 && bottom <= innerHeight,
        whole: [root, ...root.querySelectorAll(".hmm-working, .hmm-aside .hmm-table")].every(whole),
    };
}"""


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    yield page
    page.close()


def opened(page, view, folder):
    view.save(folder / "player.html")
    page.goto((folder / "player.html").as_uri())
    page.evaluate("document.fonts.ready")
    return player_of(page)


def presented(page, player):
    press(player, "Full screen")
    expect(player).to_have_attribute("data-layout", re.compile("."))
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


@pytest.mark.parametrize("J", [1, 2, 5, 8])
def test_no_text_overlaps_or_spills(page, J):
    rng, stills = np.random.default_rng(J), []
    weights = [rng.integers(1, 9, shape).tolist() for shape in (J, (J, J), (J, 2))]
    states = [f"WWW a very long name {j}" for j in range(J)]
    model = ht.HMM(*weights, states=states, symbols=["x", "a wide symbol"], row_sums="normalise")
    for algorithm in ALGORITHMS:
        animation = getattr(views, algorithm)(model, ["x", "a wide symbol"] * 7).player.animation
        stills += [animation.still(len(animation) * 2 // 3, name) for name in animation.readings]
    page.set_content(document("Stills", Markup().join(map(svg, stills))))
    assert page.evaluate(CLASHES) == []


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
@pytest.mark.parametrize("algorithm", ["forward", "viterbi"])
def test_a_talk_is_readable_whole_and_still(page, algorithm, size, tmp_path):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    player = opened(page, getattr(views, algorithm)(examples.splice_site, "CTTGAAGT"), tmp_path)
    presented(page, player)
    first = player.evaluate(LAYOUT)
    assert first["tables"] and first["whole"] and first["size"] >= size[1] / 42
    for key in ["PageDown"] * 33 + ["Home", "q"] + ["PageDown"] * 12:
        page.keyboard.press(key)
        assert player.evaluate(LAYOUT) == first


def test_a_quiz_brings_back_the_tables_of_a_large_model(page, tmp_path):
    model = ht.HMM([1] * 7, [[1] * 7] * 7, [[1] * 12] * 7, row_sums="normalise")
    presented(page, player := opened(page, views.forward(model, [0, 1]), tmp_path))
    assert not player.evaluate(LAYOUT)["tables"]
    page.keyboard.press("q")
    assert player.evaluate(LAYOUT)["tables"]


def test_a_page_reads_a_quiz_answer_as_python_does(page, tmp_path):
    player = opened(page, views.forward(examples.casino, "1"), tmp_path)
    right = ["0.5*1/6", "1/12", "0,0833", "8.33×10^-2", "8.33%", "(1 − 0.5) x (1/3 - 1/6)"]
    for typed in [*right, "0.083", "-1/12", "1e-999", "1/2+1/6"]:
        for key in ("Home", "q"):
            player.press(key)
        player.get_by_label("Your value").fill(typed)
        page.keyboard.press("Enter")
        assert (abs(exact(typed) * 12 - 1) < 0.001) == (typed in right)
        expect(player).to_contain_text("✓ Right" if typed in right else "Not quite")
        player.press("q")


def test_a_packed_page_keeps_the_maths_font(page, tmp_path):
    opened(page, views.forward(examples.casino, examples.casino_rolls), tmp_path)
    assert "application/gzip" in (tmp_path / "player.html").read_text("utf-8")
    page.wait_for_function("[...document.fonts].some((font) => font.status === 'loaded')")


def test_touch_and_a_refused_full_screen(touch, tmp_path):
    touch.add_init_script("delete Element.prototype.requestFullscreen")  # as on an iPhone
    player = opened(touch, views.posterior(examples.nile, examples.nile_flows[:9]), tmp_path)
    for _ in range(4):
        player.get_by_role("button", name="Next", exact=True).tap()
    at(player, 4)
    assert touch.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for part in ("gutter", "rule"):
        whole = "node => node.scrollWidth <= node.clientWidth + 1"
        assert player.locator(f"[data-part={part}]").evaluate(whole)
    expect(player.locator(".hmm-inset .hmm-lit")).to_have_count(2)
    for button in player.locator(".hmm-bar button:visible").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 40
    player.get_by_role("button", name="Full screen").tap()
    expect(touch.locator("dialog .hmm-player")).to_be_visible()
    assert player.bounding_box() == {"x": 0, "y": 0} | touch.viewport_size
    player.get_by_role("button", name="γ_0(high)").tap()
    expect(player.locator("[data-part=caption]")).to_contain_text("the past")
    player.get_by_role("button", name="Full screen").tap()
    expect(touch.locator("dialog")).to_have_count(0)
    at(player, 4)


def test_left_and_right_keep_to_a_row_where_columns_differ_in_length(page, tmp_path):
    model = bio.textbook_profile(["AC", "A-", "-C"]).model
    view = views.forward(model, "AC")
    player = opened(page, view, tmp_path)
    player.get_by_role("slider").press("End")
    player.locator("[data-link]").last.focus()
    last_row = player.locator("[data-link]").last.bounding_box()
    page.keyboard.press("ArrowLeft")
    left = page.locator(":focus").bounding_box()
    assert left["x"] < last_row["x"] and left["y"] == pytest.approx(last_row["y"], abs=2)
    page.keyboard.press("ArrowRight")
    assert page.locator(":focus").bounding_box()["x"] == pytest.approx(last_row["x"], abs=2)
