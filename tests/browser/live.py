"""Serves an exported site as a bare web server would, and drives its live notebooks.

`python -m tests.browser.live NOTEBOOK...` runs them there, and prints each slow or failed cell.
"""

import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from hmmteach.course import shipped
from hmmteach.views.site.lite import live_files
from hmmteach.views.site.runtime import prepared
from tests.browser.lab import KERNEL, PATIENCE_MS, chromium

PREFIX = "/some/course/"
RUN_CELLS = """async () => {
    const { content, sessionContext } = jupyterapp.shell.currentWidget;
    const results = [];
    for (const cell of content.widgets.filter(({ model }) => model.type === "code")) {
        const start = performance.now();
        await cell.constructor.execute(cell, sessionContext);
        const faults = cell.model.outputs.toJSON().flatMap((output) =>
            output.traceback ?? (output.name === "stderr" ? output.text : []));
        const seconds = (performance.now() - start) / 1000;
        results.push({ source: cell.model.sharedModel.getSource(), seconds, faults });
    }
    return results;
}"""


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def translate_path(self, path):
        return super().translate_path(path.replace(PREFIX, "/", 1) if PREFIX in path else "/none")

    def copyfile(self, source, outputfile):
        self.server.sent.append((self.path, Path(source.name).stat().st_size))
        super().copyfile(source, outputfile)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """The server has `url`, under a path of its own, and `sent`: each file's path and size."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.url, server.sent = f"http://127.0.0.1:{server.server_port}{PREFIX}", []
        server.handle_error = lambda *_: None  # a page that is closed drops its connections
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()


def write_live(folder, published):
    """The live half of a site alone, without running any notebook first."""
    for name, data in live_files(prepared(), published).items():
        (path := Path(folder, "live", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def notebook(*cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    for number, cell in enumerate(cells):
        cell.id = str(number)
    return nbformat.writes(new_notebook(cells=cells, metadata=KERNEL)).encode()


@contextmanager
def visiting(browser, server, **device):
    """A browser with nothing stored, which fails the test if it asks another host for anything."""
    context, urls = browser.new_context(**device), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", lambda request: urls.append(request.url))
    yield context
    context.close()
    host = server.url.split("/")[2]
    assert [url for url in urls if url.startswith("http") and url.split("/")[2] != host] == []


def open_live(context, url, name):
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(f"{url}live/notebooks/index.html?path={name}")
    return ready(page)


def ready(page):
    page.locator("[data-does=run]:enabled").wait_for()
    return page


def main(paths):
    published = {name: path.read_bytes() for name, path in shipped().items()}
    published |= {path.name: path.read_bytes() for path in paths}
    with tempfile.TemporaryDirectory() as site, serving(site) as server, chromium() as browser:
        write_live(site, published)
        context = browser.new_context()
        for path in paths:
            page = open_live(context, server.url, path.name)
            cells = page.evaluate(RUN_CELLS)
            print(f"{path.name}: {sum(cell['seconds'] for cell in cells):.1f} s", flush=True)
            for cell in cells:
                if cell["faults"] or cell["seconds"] > 3:
                    print(f"  {cell['seconds']:.1f} s: {cell['source'][-150:]!r}")
                    print(*cell["faults"][-3:], sep="\n")
            page.close()


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
