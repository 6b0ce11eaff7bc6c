"""An editor's undo and redo, which reach back into the drafts that earlier runs saved."""

import copy
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hmmteach.views.editor.draft import Draft
from hmmteach.views.editor.draft_files import DraftFiles, read_draft

MAX_UNDONE = 500  # steps that Undo can go back
MAX_RUNS = 20  # Undo reaches the last drafts of this many earlier runs


class Edits:
    """The current draft of an editor, with those before it and those that were undone.

    Attributes
    ----------
    start, draft : Draft
        What the cell gave, and what is on show.
    past, future : list of Draft
        What Undo and Redo would go through. The next is the last.
    resumed : bool
        Whether the editor opened on saved edits, and not on `start`.
    has_earlier_edits : bool
        Whether Undo reaches edits from before the cell's model or observations were changed.
    """

    def __init__(self, start: Draft) -> None:
        self.draft = self.start = start
        self.past: deque[Draft] = deque(maxlen=MAX_UNDONE)
        self.future: list[Draft] = []
        self._typing_in: str | None = None  # the box that the last change was typed in
        self._files = DraftFiles(start)
        self.name = self._files.name
        self._latest = self._files.newest()  # the newest file that has been read or written here
        self._saved_draft = start  # the draft that the next run would open on
        self._resume()
        self.resumed = self.draft != start
        self.has_earlier_edits = False
        if not self.past:
            self._offer_earlier_edits()

    def _resume(self) -> None:
        """Go through the last draft of each earlier run in turn, so that Undo goes back by them."""
        paths: list[Path] = []
        with suppress(OSError):
            paths = self._files.to_resume()
        for path in paths[-MAX_RUNS:]:
            if saved := read_draft(path):
                self.replace(saved)
        # A draft that another editor wrote, as in a copied notebook, has yet to be saved as ours.
        if paths and self._files.is_own(paths[-1]):
            self._saved_draft = self.draft

    def _offer_earlier_edits(self) -> None:
        """Let Undo reach this cell's last edits, though they began from another start."""
        with suppress(OSError):
            path = self._files.newest_from_any_start()
            earlier = read_draft(path) if path else None
            if earlier and earlier != self.start:
                self.past.append(earlier)
                self.has_earlier_edits = True

    @contextmanager
    def changing(self, typing_in: str | None = None) -> Iterator[Draft]:
        """Give a copy of the draft to change, so that a change which fails leaves no trace."""
        draft = copy.deepcopy(self.draft)
        yield draft
        self.replace(draft, typing_in)

    def replace(self, draft: Draft, typing_in: str | None = None) -> None:
        """Make this the current draft. Keystrokes in the box `typing_in` are undone together."""
        if draft == self.draft:
            return
        if typing_in is None or typing_in != self._typing_in:
            self.past.append(self.draft)
        self.draft = draft
        self._typing_in = typing_in
        self.future = []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.draft)
            self.draft = self.past.pop()
            self._typing_in = None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.draft)
            self.draft = self.future.pop()

    @property
    def is_kept(self) -> bool:
        """Whether the next run of the cell would open on the current draft."""
        return self.draft == self._saved_draft

    def catch_up(self) -> bool:
        """Take on a newer draft that another tab has saved, and say whether there was one."""
        newest = self._files.newest()
        if newest is None or (self._latest and newest <= self._latest):
            return False
        draft = read_draft(newest)
        if draft is None:
            return False
        self.replace(draft)
        self._latest = newest
        self._saved_draft = self.draft
        return True

    def keep(self) -> None:
        """Save the current draft, unless it is saved already."""
        if not self.is_kept:
            self._latest = self._files.write(self.draft)
            self._saved_draft = self.draft
