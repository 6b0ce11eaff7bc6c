"""The base of every widget whose typing is kept. Its other half is keeping.js."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import anywidget
import msgspec
import traitlets

from hmmteach.browser import IN_BROWSER, STORED
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.locking import locked
from hmmteach.inputs.safe_write import write_atomically
from hmmteach.views.html.style import asset

Message: TypeAlias = Mapping[str, Any]
# For each entry that was not written, by its id: the text that stays, or None if the box has gone.
Refusals: TypeAlias = dict[str, str | None]

SET_ASIDE = "unsaved-typing.txt"
_CANNOT_STORE = "Not saved: this browser stores no files for this page. Closing it loses your work."
_CUT_SHORT = "Python did not finish writing the file. It tries again when you next type."


class Typed(msgspec.Struct):
    """An entry of the page's journal: the latest text of one box.

    Attributes
    ----------
    id
        New at each keystroke.
    record, box
        Which problem or editor, and which of its boxes.
    text
        All that the box holds.
    known
        The texts that the file may hold for the box, as far as the page knows.
    asked
        For a practice problem, the fingerprints of its questions.
    displaced
        Other texts for the box, which lost to this one after a refusal. They are set aside.
    """

    id: str
    record: str
    box: str
    text: str
    known: list[str] = []
    asked: list[str] = []
    displaced: list[str] = []

    def may_replace(self, saved: str) -> bool:
        """Whether the saved text is empty, or is one that the page knew of.

        An entry can be days old, and must not replace what was typed somewhere else since then.
        """
        return saved in ("", self.text, *self.known)


class Store(Protocol):
    """Where typing ends up."""

    @property
    def name(self) -> str:
        """A name that is the same for every view that writes here, in any kernel."""

    @property
    def saved(self) -> str:
        """What to say when nothing is waiting to be written."""

    def keep(self, typed: Sequence[Typed]) -> Refusals:
        """Write the entries, and give those that were refused. A failure raises InputError."""


def keep(store: Store, typed: Sequence[Typed]) -> Refusals:
    """Write the entries to a store, and set aside each text that lost to another or has no box."""
    for entry in typed:
        for text in entry.displaced:
            set_aside(entry, text)
    refused = store.keep(typed)
    for entry in typed:
        if entry.id in refused and refused[entry.id] is None:
            set_aside(entry, entry.text)
    return refused


def set_aside(entry: Typed, text: str) -> None:
    """Add a text of this entry's box to `SET_ASIDE`, for the person to decide about."""
    if not text.strip():
        return
    path = Path(SET_ASIDE)
    block = f"In {entry.record}, box {entry.box}:\n{text}\n\n".encode()
    with locked(path):
        with naming(path):
            earlier = path.read_bytes() if path.exists() else b""
        if block not in earlier:  # each view of a file is offered the same entries
            write_atomically(path, earlier + block)


def script(*names: str) -> str:
    """A widget's own scripts, after those that every kept widget needs."""
    shared = ("widgets/keys.js", "keeping/journal.js", "keeping/keeping.js")
    return "".join(map(asset, [*shared, *names]))


class KeptBoxes(anywidget.AnyWidget):
    """For each message from the page: keep its typing, act on it, and give a receipt.

    Parameters
    ----------
    store
        Where the typing goes.
    act
        Is given each message. Its "act" is "sync", or else says which button was pressed. Its
        "has_typing" says whether the store was given anything new.
    """

    html = traitlets.Unicode().tag(sync=True)
    store = traitlets.Unicode().tag(sync=True)
    saved = traitlets.Unicode().tag(sync=True)
    # A trait and not a message, so that it reaches the page after the traits that `act` sets.
    receipt: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, store: Store, act: Callable[[Message], None], **traits: Any) -> None:
        super().__init__(store=store.name, saved=_saved_message(store), **traits)
        self._store = store
        self._act = act
        self._handled: set[str] = set()  # the page offers an entry until it has seen a receipt
        self._refused: Refusals = {}
        self.failure = ""  # why the latest message's typing could not be kept
        self.on_msg(lambda _, message, __: self.receive(message))

    def receive(self, message: Message) -> None:
        """Handle one message from the page. It gets its receipt even if an error is raised."""
        offered = msgspec.convert(message.get("typed", []), list[Typed])
        new = [entry for entry in offered if entry.id not in self._handled]
        try:
            self._keep(new)
            self._act({**message, "has_typing": bool(new)})
        finally:
            self._give_receipt(message.get("ticket"), offered)

    def _keep(self, new: list[Typed]) -> None:
        """Write the new entries, or else say in `failure` why that could not be done."""
        self.failure = _CUT_SHORT  # which stands if Stop is pressed, or anything else goes wrong
        try:
            if new:
                self._refused |= keep(self._store, new)
        except InputError as error:
            self.failure = str(error)
        else:
            self._handled |= {entry.id for entry in new}
            self.failure = ""

    def _give_receipt(self, ticket: str | None, offered: list[Typed]) -> None:
        """Tell the page which of the entries that it offered can leave its journal.

        The `ticket` came with the page's message, and goes back to show which one is answered.
        """
        handled = [entry.id for entry in offered if entry.id in self._handled]
        self.saved = _saved_message(self._store)
        self.receipt = {
            "ticket": ticket,
            "kept": [one for one in handled if one not in self._refused],
            "refused": {one: self._refused[one] for one in handled if one in self._refused},
            "failure": self.failure,
        }


def _saved_message(store: Store) -> str:
    """What the line under the boxes says when no typing is waiting to be written."""
    if IN_BROWSER and not STORED.is_dir():
        return _CANNOT_STORE
    if Path(SET_ASIDE).exists():
        return (
            f"{store.saved} One box in the course was given two different texts, as can happen "
            f"with two tabs. The other text is in the file {SET_ASIDE}. Copy what you need, and "
            "then delete that file."
        )
    return store.saved
