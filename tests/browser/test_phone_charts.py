"""The pictures of a fit and of its doubt, in JupyterLab on a phone and on a laptop."""

from playwright.sync_api import expect

CELLS = (
    "import hmmteach as ht\nimport hmmteach.views\ncounts = ht.examples.earthquakes_counts\n"
    'fit = ht.fit([counts], ["quiet", "middle", "active"], "poisson")\nfit',
    "ht.forecast(fit.model, counts, 10)",
    "ht.residuals(fit.model, counts)",
    'geyser = {"waiting": ht.examples.geyser_waiting, "duration": ht.examples.geyser_duration}\n'
    "pairs = ht.fit(geyser, 3)\npairs",
    "ht.views.densities(pairs.model, geyser)",
    "ht.views.densities(fit.model, counts)",
    "ht.bootstrap(fit, 40)",
)
HIDDEN = """(all) => all.filter((svg) => {
    const output = svg.closest(".jp-OutputArea-output").getBoundingClientRect();
    return svg.getBoundingClientRect().right > output.right + 1;
}).map((svg) => svg.ariaLabel)"""
MIDDLES = "(all) => all.map((one) => one.getBoundingClientRect()).map((b) => b.y + b.height / 2)"


def test_every_chart_is_whole_on_a_phone_and_intervals_line_up_with_their_table(lab):
    page = lab.run(*CELLS, size=(390, 12_000))
    expect(page.get_by_text("95% intervals from")).to_be_visible()
    assert page.locator(".hmm-scene").evaluate_all(HIDDEN) == []
    expect(page.locator(".hmm-narrow:visible")).to_have_count(5)

    page.set_viewport_size({"width": 1280, "height": 12_000})
    expect(page.locator(".hmm-narrow:visible")).to_have_count(0)
    moves = page.locator(".hmm-row:has(> .hmm-intervals)").nth(1)
    rows = moves.locator("tbody th").evaluate_all(MIDDLES)
    labels = moves.locator("svg text", has_text="→").evaluate_all(MIDDLES)
    assert max(abs(row - label) for row, label in zip(rows, labels, strict=True)) < 4


def test_the_em_player_scrolls_and_can_be_read_on_a_phone(lab):
    code = "ht.views.baum_welch(ht.examples.earthquakes, [ht.examples.earthquakes_counts])"
    page = lab.run("import hmmteach as ht\nimport hmmteach.views", code, size=(390, 800))
    picture = page.locator(".hmm-window > svg")
    expect(picture).to_be_visible()
    share = picture.evaluate("svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width")
    assert share > 0.75
