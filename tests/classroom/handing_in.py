"""A student who answers in the notebook that `assign` wrote."""

from pathlib import Path

import nbformat

from hmmteach import views
from tests.keeping import enter

RELEASED = Path(__file__).parents[1] / "released" / "0.2.0" / "platforms"
PROBLEMS = RELEASED / "hw.toml"  # four boxes of 2 marks in "walk", and one in "limit"


def opened(notebook):
    call = nbformat.read(notebook, 4).cells[1].source.splitlines()[-1]
    return eval(call, {"views": views})


def handed_in(paper, typed):
    """The name and the text of the file that the notebook saves."""
    widget = opened(f"hw/worksheets/{paper.stem}.ipynb")
    for index, sheet in enumerate(widget.sheet.sheets):
        widget.receive({"act": "open", "index": index})
        enter(widget, sheet.id, typed.get(sheet.id, {}))
    return widget.file.path.name, widget.file.path.read_text(encoding="utf-8")
