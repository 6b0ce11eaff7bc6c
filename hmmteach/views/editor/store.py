"""Keeping what is typed into the editor."""

from collections.abc import Sequence

from hmmteach.views.editor.session import Session
from hmmteach.views.keeping.boxes import Refusals, Typed


class DraftStore:
    """The editor's `Store`. A box is a place in its draft."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.name = session.history.name

    @property
    def saved(self) -> str:
        if not self.session.history.is_kept:
            return "Your latest edits are not saved."
        return "Your edits are saved. They come back when you run this cell again, unchanged."

    def keep(self, typed: Sequence[Typed]) -> Refusals:
        refused: Refusals = {}
        self.session.catch_up()
        for entry in typed:
            in_draft = self.session.text_at(entry.box)
            if in_draft is not None and entry.may_replace(in_draft):
                self.session.act("type", entry.box, entry.text)
            else:
                refused[entry.id] = in_draft
        return refused
