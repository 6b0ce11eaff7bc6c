"""Running a notebook for an export, in a kernel of its own."""

import os
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.views.site.files_used import FilesUsed

_WATCHER = Path(__file__).with_name("watcher.py")


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook's file. Any other file raises an InputError."""
    try:
        notebook: NotebookNode = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError("this is not a Jupyter notebook.") from None
    return notebook


def run_for_export(notebook: NotebookNode, path: Path) -> FilesUsed:
    """Fill in the notebook's outputs, with each view's offline form, and say which files it used.

    The notebook's file at `path` is not changed.
    """
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    # The watcher runs in a namespace of its own, so that it cannot disturb the notebook's names.
    watcher = _WATCHER.read_text(encoding="utf-8") + "sys.addaudithook(watch)"
    start_watching = new_code_cell(f"exec({watcher!r}, _hmmteach := {{}})")
    report = new_code_cell("_hmmteach['report']()")
    _execute(NotebookNode(notebook | {"cells": [start_watching, *notebook.cells, report]}), path)

    # The last cell has displayed a list of paths for each field of FilesUsed.
    [lists] = (output.data["application/json"] for output in report.outputs if "data" in output)
    used = FilesUsed(**{field: set(map(Path, paths)) for field, paths in lists.items()})
    sources = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    used.add_named_in_code(sources, path.parent.resolve())
    return used


def _execute(notebook: NotebookNode, path: Path) -> None:
    """Run all the cells in the notebook's folder. A failure raises an InputError."""
    client = NotebookClient(
        notebook,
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
