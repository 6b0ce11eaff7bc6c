"""A student's worksheet as a Jupyter notebook."""

import json

import msgspec

from hmmteach.homework.problems.answers import Worksheet

INSTRUCTIONS = """\
1. Run the cell below (click it, then press Shift+Enter) to open the problems.
2. Type your answers. They are saved as you type, and you are told only whether each can be read.
3. Hand in **`{file}`**, which appears beside this notebook. The notebook itself holds no answers.
   If Jupyter runs on another computer, right-click that file in the list and choose Download.
"""


def worksheet_notebook(worksheet: Worksheet) -> str:
    """The text of the .ipynb file: a cell of instructions, and a cell that shows the problems.

    The JSON is written directly, since nbformat would take longer than all the rest of `assign`.
    """
    student = _as_markdown(worksheet.student)
    introduction = f"# {worksheet.title}\n\nFor {student}.\n\n{worksheet.text}\n\n"
    text_cell = {
        "cell_type": "markdown",
        "metadata": {},
        "source": introduction + INSTRUCTIONS.format(file=worksheet.file),
        "id": "cell-0",
    }
    data = msgspec.json.encode(worksheet).decode()
    code_cell: dict[str, object] = {
        "cell_type": "code",
        "metadata": {"editable": False, "deletable": False, "jupyter": {"source_hidden": True}},
        "source": f"from hmmteach import views  # Run this cell.\n\nviews.worksheet({data!r})",
        "outputs": [],
        "execution_count": None,
        "id": "cell-1",
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": [text_cell, code_cell],
    }
    return json.dumps(notebook, indent=1) + "\n"


def _as_markdown(name: str) -> str:
    """Escape a name's punctuation, which Markdown might read: "O'Hara" gives "O&#39;Hara"."""
    return "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in name)
