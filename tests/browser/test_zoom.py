"""Zooming in on a long path, in JupyterLab."""

import re

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings

CELLS = (
    "import numpy as np\nimport hmmteach as ht\ncounts = np.full(50_000, 15)\ncounts[25_000] = 90",
    "ht.viterbi(ht.examples.earthquakes, counts)",
    "ht.viterbi(ht.examples.earthquakes, counts[:50])",
)


def shown_after(picture, act):
    """How many positions are on show once an action has changed the picture."""
    before = picture.get_attribute("aria-label")
    act()
    expect(picture).not_to_have_attribute("aria-label", before)
    found = re.search(r"shows ([\d,]+) of", picture.get_attribute("aria-label"))
    return int(found[1].replace(",", ""))


def test_by_mouse_and_keyboard_and_then_without_a_kernel(lab):
    page = lab.run(*CELLS)
    picture = page.locator(".hmm-zoom svg")
    expect(page.get_by_text("whose logarithm is")).to_have_count(2)
    expect(picture).to_have_count(1)  # the short path is a plain picture
    box = picture.bounding_box()
    x, y = box["x"] + 300, box["y"] + 90

    def drag():
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 130, y, steps=3)
        page.mouse.up()

    shown = shown_after(picture, drag)
    assert 9_000 < shown < 11_000
    while shown > 16:
        shown = shown_after(picture, lambda: page.keyboard.press("+"))

    lab.reopen(page)
    expect(page.locator(".hmm-still img")).to_be_visible()
    expect(page.locator(".hmm-still img")).to_have_attribute("alt", re.compile("50,000 obs"))
    expect(page.get_by_text("whose logarithm is")).to_have_count(2)


def test_the_zoom_is_accessible(lab):
    page = lab.run(*CELLS[:2])
    expect(page.locator(".hmm-zoom svg")).to_be_visible()
    assert serious_findings(page, ".hmm") == []


def test_by_touch_on_a_phone(lab):
    page = lab.run(*CELLS[:2], size=(390, 800))
    picture = page.locator(".hmm-zoom svg")
    expect(picture).to_have_attribute("viewBox", re.compile(r"0 0 [23]\d\d\."))
    picture.scroll_into_view_if_needed()
    box = picture.bounding_box()
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})

    def touch(*stages):
        for stage, xs in enumerate(stages):
            points = [{"x": box["x"] + x, "y": box["y"] + 90, "id": k} for k, x in enumerate(xs)]
            kind = "touchMove" if stage else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    assert shown_after(picture, lambda: touch([130, 170], [110, 190], [90, 210])) == 16_667
    assert shown_after(picture, lambda: touch([100], [130], [160])) < 6_000
    assert page.errors == []
