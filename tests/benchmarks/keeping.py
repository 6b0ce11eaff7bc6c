"""From a keystroke until it is safe, beside a plain ipywidgets box that Python writes to a file.

Also how soon Stop works on the live site, and what looking for it costs a loop of plain Python.

    python -m tests.benchmarks.keeping
"""

import statistics
import tempfile
import time

from tests.browser.lab import chromium, running_lab
from tests.browser.live import notebook, open_live, serving, write_live
from tests.browser.test_keeping import run_cells

OURS = "from hmmteach import views\nviews.exercises('03-forward')"
PLAIN = """import ipywidgets, pathlib
box, label = ipywidgets.Text(), ipywidgets.Label()
def save(change):
    pathlib.Path("plain.txt").write_text(change.new)
    label.value = change.new
box.observe(save, "value")
ipywidgets.VBox([box, label])"""
LOOP = """import timeit
min(timeit.repeat("for k in range(5_000_000): k * k", number=1, repeat=7))"""
TIME_KEYS = """async () => {
    const one = (selector) => document.querySelector(selector);
    const until = async (isSo) => { while (!isSo()) await new Promise((go) => setTimeout(go)); };
    const press = (box, text) => {
        box.value = text;
        box.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const times = [];
    for (let k = 0; k < 21; k++) {
        const text = `0.${k}1`, start = performance.now();
        press(one("[data-box]"), text);
        await until(() => Object.values(localStorage).some((item) => item.includes(`"${text}"`)));
        const kept = performance.now();
        await until(() => one(".hmm-keeping").dataset.state === "saved");
        const saved = performance.now();
        press(one(".widget-text input"), text);
        await until(() => one("div.widget-label").textContent === text);
        times.push([kept - start, saved - start, performance.now() - saved]);
    }
    return times;
}"""


def report_keys(place, page):
    page.locator(".widget-text input").wait_for()
    page.locator('.hmm-keeping[data-state="saved"]').wait_for()
    kept, saved, plain = map(statistics.median, zip(*page.evaluate(TIME_KEYS), strict=True))
    print(f"{place}: kept {kept:.1f} ms, in the file {saved:.0f} ms; plain box {plain:.0f} ms")


def loop_seconds(page):
    run_cells(page, 2)
    return float(page.locator(".jp-OutputArea").nth(2).locator("pre").inner_text())


def stop_seconds(page):
    run_cells(page, 3)
    page.wait_for_timeout(3000)
    start = time.perf_counter()
    page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
    page.wait_for_function("document.body.innerText.includes('KeyboardInterrupt')")
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        with running_lab(browser, f"{scratch}/lab") as lab:
            report_keys("JupyterLab", lab.run(OURS, PLAIN, size=(1280, 1600)))
            lab.close_pages()
        write_live(scratch, {"a.ipynb": notebook(OURS, PLAIN, LOOP, "while True: pass")})
        with serving(scratch) as server:
            tall = {"viewport": {"width": 1280, "height": 2400}}
            page = open_live(browser.new_context(**tall), server.url, "a.ipynb")
            run_cells(page, 1)
            report_keys("Live site", page)
            with_stop = loop_seconds(page)
            print(f"Stop takes {stop_seconds(page):.2f} s")
            unstoppable = browser.new_context(service_workers="block", **tall)
            without = loop_seconds(open_live(unstoppable, server.url, "a.ipynb"))
            print(f"A loop takes {with_stop:.2f} s, and {without:.2f} s where Stop cannot work")


if __name__ == "__main__":
    main()
