"""One notebook, run and turned into the body of a page."""

import base64
import html
import mimetypes
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from markupsafe import Markup
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.views.html.maths import prose
from hmmteach.views.site.files_used import FilesUsed

_WIDGET = "application/vnd.jupyter.widget-view+json"
_IMAGES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
_WATCHER = Path(__file__).with_name("watcher.py")


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError("this is not a Jupyter notebook.") from None
    return notebook


def run_for_export(notebook: NotebookNode, path: Path) -> FilesUsed:
    """Fill in the outputs, in memory, with each view's offline form. Gives the files it used."""
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    watcher = _WATCHER.read_text(encoding="utf-8") + "sys.addaudithook(watch)"
    first = new_code_cell(f"exec({watcher!r}, _hmmteach := {{}})")
    last = new_code_cell("_hmmteach['report']()")
    client = NotebookClient(
        NotebookNode(notebook | {"cells": [first, *notebook.cells, last]}),
        kernel_name="python3",
        resources={"metadata": {"path": path.parent}},
        store_widget_state=False,
    )
    options: dict[str, Any] = {"env": os.environ | {EXPORTING: "1", "JPY_SESSION_NAME": str(path)}}
    if hasattr(client.kernel_manager_class, "transport_encryption"):  # jupyter-client 8.10
        options["transport_encryption"] = "auto"
    try:
        client.execute(**options)
    except CellExecutionError:
        # Only the output names an error that was raised while a result was being displayed.
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        error = [output for output in outputs if output.output_type == "error"][-1]
        raise InputError(f"a cell failed with {error.ename}: {error.evalue}") from None
    except RuntimeError as error:  # which is what a kernel that dies or never starts gives
        raise InputError(f"Python stopped while it ran this notebook ({error}).") from None
    [report] = (output.data["application/json"] for output in last.outputs if "data" in output)
    used = FilesUsed(**{field: set(map(Path, paths)) for field, paths in report.items()})
    sources = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    used.add_named(sources, path.parent.resolve())
    return used


def title_of(notebook: NotebookNode, otherwise: str) -> str:
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# +(.+)$", "\n".join(texts), re.MULTILINE)
    return heading[1] if heading else otherwise


def body_of(cells: Iterable[NotebookNode], folder: Path, pictures: set[Path]) -> Markup:
    """`pictures` gains the files that are put inside the page."""
    parts = []
    for cell in cells:
        hidden = cell.metadata.get("jupyter", {})
        if cell.cell_type == "markdown":
            text = str(prose(cell.source, raw_html=True))
            text = _with_images(text, cell, folder, pictures)
            parts.append(_folded(text, "Show the text", hidden.get("source_hidden")))
        elif cell.cell_type == "code" and cell.source.strip():
            code = highlight(cell.source, PythonLexer(), HtmlFormatter())
            parts.append(_folded(code, "Show the code", hidden.get("source_hidden")))
            shown = [f'<div class="hmm-output">{o}</div>' for o in map(_output, cell.outputs) if o]
            is_hidden = hidden.get("outputs_hidden") or cell.metadata.get("collapsed")
            parts.append(_folded("".join(shown), "Show the result", is_hidden))
    return Markup("\n".join(parts))


def _folded(content: str, label: str, is_hidden: object) -> str:
    if not (is_hidden and content):
        return content
    return f'<details class="hmm-hidden"><summary>{label}</summary>{content}</details>'


def _with_images(text: str, cell: NotebookNode, folder: Path, pictures: set[Path]) -> str:
    """Put attached and neighbouring pictures inside the page."""

    def source(found: re.Match[str]) -> str:
        name = unquote(html.unescape(found[2]))
        for kind, data in (
            cell.get("attachments", {}).get(name.removeprefix("attachment:"), {}).items()
        ):
            return f'{found[1]}"data:{kind};base64,{data}"'
        if (kind := mimetypes.guess_type(name)[0]) in _IMAGES and (folder / name).is_file():
            pictures.add((folder / name).absolute())
            data = base64.b64encode((folder / name).read_bytes()).decode()
            return f'{found[1]}"data:{kind};base64,{data}"'
        return found[0]

    return re.sub(r'(<img [^>]*?src=)"(?!data:)([^"]+)"', source, text)


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if _WIDGET in data:  # a control that needs Python
        return ""
    if "text/html" in data:
        return str(data["text/html"])
    for kind in (kind for kind in _IMAGES if kind in data):
        encoded = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
        description = html.escape(data.get("text/plain", ""))
        return f'<img src="data:{kind};base64,{encoded}" alt="{description}">'
    for kind in (kind for kind in ("text/markdown", "text/latex") if kind in data):
        return str(prose(data[kind]))
    if output.output_type == "error":
        return f"<pre>{html.escape(f'{output.ename}: {output.evalue}')}</pre>"
    text = output.get("text") or data.get("text/plain", "")
    return f"<pre>{html.escape(text)}</pre>" if text.strip() else ""
