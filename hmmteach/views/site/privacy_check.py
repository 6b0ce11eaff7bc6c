"""Refusing an export that could show something private, before any of it is written."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.privacy.guard import Guard, shown
from hmmteach.privacy.reasons import GRADED_SET, PRACTICE_ANSWERS, Reason
from hmmteach.views.site.files_used import FilesUsed, authors_files

NAMED = 8  # files with the same fault and the same remedy. More are counted.

_FOR_PRACTICE = "If it is never graded, put the line `practice = true` at the top of the set."


class PrivacyCheck:
    """Gathers all that is wrong with an export, so that one refusal names it all.

    Attributes
    ----------
    without_solutions
        The problem sets of which the pages show only the questions.
    own_answers
        The author's answers, which a view read and does not show. They are never copied.
    """

    def __init__(self, guard: Guard, live: bool) -> None:
        self.guard = guard
        self.live = live
        self.without_solutions: set[Path] = set()
        self.own_answers: set[Path] = set()
        self._faults: dict[str, list[str]] = defaultdict(list)  # by their remedy

    def check_given(self, path: Path, data: bytes) -> None:
        """Check a notebook or another file that was named. `data` is what would be published."""
        reason = self.guard.reason(path, data)
        if reason and (reason.is_sure or not self.guard.is_allowed(path)):
            remedy = (
                f"Leave such files out of the export. {self._way_forward(reason, reason.is_sure)}"
            )
            self._faults[remedy].append(f"{shown(path)} {reason}.")

    def check_run(self, path: Path, cells: list[NotebookNode], used: FilesUsed) -> None:
        """Check a notebook that has run: each file that it read, and each output that it made."""
        faults_before = self._fault_count()
        by_the_author = set(authors_files(used.read_by_the_author))
        for file in authors_files(used.needed | used.read_by_views | used.read_by_the_author):
            if file.resolve() != path.resolve() and os.access(file, os.R_OK):
                self._check_read(path, file, file in by_the_author)
        if self._fault_count() == faults_before:  # or the outputs would only repeat the fault
            self._check_outputs(path, cells)

    def _check_read(self, notebook: Path, file: Path, is_by_the_author: bool) -> None:
        """Check one file that a notebook read, in the author's own code or through a view."""
        with naming(file):
            reason = self.guard.reason(file)
        if reason is None:
            return
        is_forbidden = self.live and reason.is_sure  # even with --allow
        # A view shows no saved answers, and a graded set's questions but not its solutions.
        if reason == PRACTICE_ANSWERS and not is_by_the_author:
            self.own_answers.add(file)
        elif reason == GRADED_SET and not is_by_the_author and not self.live:
            self.without_solutions.add(file)
        elif is_forbidden or not self.guard.is_allowed(file):
            otherwise = self._way_forward(reason, is_forbidden)
            remedy = f"Take that cell out, or leave the notebook out. {otherwise}"
            self._faults[remedy].append(f"{shown(notebook)} uses {shown(file)}, which {reason}.")

    def _check_outputs(self, path: Path, cells: list[NotebookNode]) -> None:
        """Record a fault for each cell whose output looks private."""
        if self.guard.is_allowed(path):
            return
        remedy = (
            "Take that cell out. If you are sure that anyone may read its output, "
            "name the notebook with --allow."
        )
        for number, cell in enumerate(cells, start=1):
            for text in _texts_shown(cell):
                reason = self.guard.reason_in_text(text, is_output=True)
                if reason:
                    fault = f"In {shown(path)}, the output of cell {number} {reason}."
                    self._faults[remedy].append(fault)
                    break

    def _way_forward(self, reason: Reason, is_forbidden: bool) -> str:
        """A sentence on how the file could still be used. `is_forbidden` means not by --allow."""
        if reason == GRADED_SET and is_forbidden:
            return _FOR_PRACTICE
        if is_forbidden:
            return "A private file is never published."
        if reason.is_sure:
            return "If you are sure that the page shows nothing of the file, name it with --allow."
        return "If you are sure that anyone may read the file, name it with --allow."

    def _fault_count(self) -> int:
        return sum(map(len, self._faults.values()))

    def refuse_if_private(self) -> None:
        """Raise a `PrivateError` that lists every fault so far, if there is any."""
        if not self._faults:
            return
        lines = ["Nothing was exported, because the site could show something private."]
        for remedy, faults in self._faults.items():
            lines += ["", *faults[:NAMED]]
            if len(faults) > NAMED:
                lines.append(f"There are {len(faults) - NAMED} more like these.")
            lines.append(f"  {remedy}")
        raise PrivateError("\n".join(lines))


class PrivateError(InputError):
    """An export was refused for what it could show."""


def _texts_shown(cell: NotebookNode) -> Iterator[str]:
    """Each text in a cell's outputs that a page could show."""
    outputs = cell.get("outputs", [])
    yield "".join(output.get("text", "") for output in outputs)  # a stream arrives in pieces
    for output in outputs:
        yield output.get("evalue", "")  # of an error that the cell is tagged to raise
        for kind, text in output.get("data", {}).items():
            if kind.startswith("text/") or kind == "image/svg+xml":
                yield str(text)
