"""A notebook that has been run, as the HTML of a page to read."""

import base64
import html
import mimetypes
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from hmmteach.views.html.maths import prose

_WIDGET = "application/vnd.jupyter.widget-view+json"
_IMAGES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")


def title_of(notebook: NotebookNode, otherwise: str) -> str:
    """The notebook's first top-level heading, or `otherwise` if it has none."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# +(.+)$", "\n".join(texts), re.MULTILINE)
    return heading[1] if heading else otherwise


def body_of(cells: Iterable[NotebookNode], folder: Path, pictures: set[Path]) -> Markup:
    """The cells as HTML. Pictures from `folder` are put inside it, and are added to `pictures`."""
    parts = []
    for cell in cells:
        view = cell.metadata.get("jupyter", {})  # what the author has collapsed
        if cell.cell_type == "markdown":
            text = str(prose(cell.source, raw_html=True))
            text = _with_images(text, cell, folder, pictures)
            parts.append(_folded_if(view.get("source_hidden"), text, "Show the text"))
        elif cell.cell_type == "code" and cell.source.strip():
            code = highlight(cell.source, PythonLexer(), HtmlFormatter())
            parts.append(_folded_if(view.get("source_hidden"), code, "Show the code"))
            outputs = filter(None, map(_output_html, cell.outputs))
            result = "".join(f'<div class="hmm-output">{output}</div>' for output in outputs)
            is_hidden = view.get("outputs_hidden") or cell.metadata.get("collapsed")
            parts.append(_folded_if(is_hidden, result, "Show the result"))
    return Markup("\n".join(parts))


def _folded_if(is_hidden: object, content: str, label: str) -> str:
    """The content, folded away behind the label if `is_hidden` is true."""
    if is_hidden and content:
        return f'<details class="hmm-hidden"><summary>{label}</summary>{content}</details>'
    return content


def _with_images(text: str, cell: NotebookNode, folder: Path, pictures: set[Path]) -> str:
    """Put the pictures that are attached to the cell, or lie in the folder, inside the HTML."""

    def embedded(image: re.Match[str]) -> str:
        name = unquote(html.unescape(image["address"]))
        attachment = cell.get("attachments", {}).get(name.removeprefix("attachment:"))
        kind = mimetypes.guess_type(name)[0]
        if attachment:
            kind, data = next(iter(attachment.items()))
        elif kind in _IMAGES and (folder / name).is_file():
            pictures.add((folder / name).absolute())
            data = base64.b64encode((folder / name).read_bytes()).decode()
        else:
            return image[0]
        return f'{image["start"]}"data:{kind};base64,{data}"'

    return re.sub(r'(?P<start><img [^>]*?src=)"(?!data:)(?P<address>[^"]+)"', embedded, text)


def _output_html(output: NotebookNode) -> str:
    """One output of a cell, in the richest of its forms that a page can show."""
    data = output.get("data", {})
    if _WIDGET in data:  # a control that needs Python
        return ""
    if "text/html" in data:
        return str(data["text/html"])
    for kind in _IMAGES:
        if kind in data:
            return _image_html(kind, data[kind], description=data.get("text/plain", ""))
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return str(prose(data[kind]))
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}"
    else:
        text = output.get("text") or data.get("text/plain", "")
    return f"<pre>{html.escape(text)}</pre>" if text.strip() else ""


def _image_html(kind: str, data: str, description: str) -> str:
    """An image from a notebook, which keeps an SVG as text and any other kind in base64."""
    encoded = base64.b64encode(data.encode()).decode() if "svg" in kind else data
    return f'<img src="data:{kind};base64,{encoded}" alt="{html.escape(description)}">'
