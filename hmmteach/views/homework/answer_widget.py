"""The widget in which answers are typed: a tab for each problem, saved at every keystroke."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from markupsafe import Markup, escape

from hmmteach.errors import InputError
from hmmteach.homework.problems.answers import AnswerFile
from hmmteach.homework.questions.sheet import Sheet, box
from hmmteach.inputs.safe_write import write_new
from hmmteach.notation import Notation, using
from hmmteach.views.blocks import Content, Paragraph, Stack
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.html.style import stylesheet
from hmmteach.views.keeping.answers import AnswerStore
from hmmteach.views.keeping.boxes import KeptBoxes, Message, script
from hmmteach.views.widgets.panel import Panel


class Boxes(KeptBoxes):
    """The page's side of the widget: the boxes, the buttons, and the script that serves them."""

    _esm = script("homework/boxes.js", "homework/answer_widget.js")
    _css = stylesheet() + sheets.style()


def button(act: str, label: str, index: int | None = None, current: bool = False) -> Markup:
    """A button that calls the widget's method `on_<act>`.

    With an `index`, it is one of several, such as tabs, of which one is the `current`.
    """
    attributes = Markup()
    if index is not None:
        attributes = tag(' data-index="{}" aria-current="{}"', index, str(current).lower())
    return tag('<button type="button" data-act="{}"{}>{}</button>', act, attributes, label)


def ticked(label: str, is_done: bool) -> str:
    """The label, with a tick after it if it is done."""
    return f"{label} ✓" if is_done else label


class AnswerWidget(Panel):
    """Problems with boxes to type in.

    A subclass says which problem is open, and has a method `on_<act>` for each of its buttons. A
    problem is known by the `key` under which its answers are saved.
    """

    def __init__(self, file: AnswerFile, titles: Sequence[str], notation: Notation) -> None:
        super().__init__()
        self.file = file
        self.titles = titles
        self.index = 0  # of the problem that is open
        self.notation = notation
        self.boxes = Boxes(AnswerStore(file), self.receive)
        self._has_appeared = False
        self.shown: dict[str, Sheet] = {}  # each problem that has been open, by its key
        self.children = [self.problem, self.boxes]  # `problem` is the Panel's line for an error
        with self.reporting(), using(self.notation):
            self.draw()

    # What a subclass supplies

    def opened(self) -> tuple[str, Sheet]:
        """The key and the sheet of the problem that is open."""
        raise NotImplementedError

    def done(self) -> list[bool]:
        """For each problem, whether its tab has a tick."""
        return [False] * len(self.titles)  # on a worksheet, a tick would look like a mark

    def asked(self, key: str) -> list[str]:
        """What is saved with a problem's answers, so that they never meet other questions."""
        return []

    def under_question(self, key: str, part: str) -> Content:
        """Anything that follows a part's boxes, such as buttons."""
        return ""

    def under_problem(self) -> Content:
        """Anything that follows the last part."""
        return ""

    def status(self) -> str:
        """The last line of the widget."""
        return ""

    # Drawing

    def draw(self) -> None:
        """Lay out the open problem afresh, with its saved answers."""
        key, sheet = self.opened()
        self.shown[key] = sheet
        typed = self.file.read().answers.get(key, {})
        if sheet.data:
            with suppress(InputError):  # the page has a link to it as well
                write_new(self.file.path.with_name(sheets.data_name(sheet)), sheet.data)
        questions = (self._question(key, sheet, part) for part in sheet.forms)
        asks_for_numbers = any(form.takes == "number" for form in sheet.forms.values())
        self.boxes.html = tag(
            '<div class="hmm-desk" data-problem="{}" data-typed="{}" data-asked="{}">'
            '<nav aria-label="Problems">{}</nav>{}'
            '<p class="hmm-muted">{}</p><p class="hmm-muted hmm-standing">{}</p></div>',
            key,
            msgspec.json.encode(typed).decode(),
            msgspec.json.encode(self.asked(key)).decode(),
            self.tabs(),
            sheets.problem(sheet, self.index + 1, questions, self.under_problem()),
            sheets.HOW_TO_TYPE if asks_for_numbers else "",
            self.status(),
        )

    def _question(self, key: str, sheet: Sheet, part: str) -> Content:
        form = sheet.forms[part]
        # The page's script writes here how the box with the cursor was read.
        how_it_was_read = Paragraph(css="hmm-how-read", attributes={"aria-live": "polite"})
        boxes = grids.inputs(part, form, sheet)
        content = Stack(boxes, how_it_was_read, self.under_question(key, part))
        return sheets.question(part, form, content)

    def tabs(self) -> Markup:
        """A button for each problem."""
        tabs = []
        for index, (title, is_done) in enumerate(zip(self.titles, self.done(), strict=True)):
            label = ticked(f"{index + 1}. {title}", is_done)
            tabs.append(button("open", label, index, current=index == self.index))
        return joined(tabs)

    # Messages from the page

    def receive(self, message: Message) -> None:
        """Answer a message, after the typing that came with it has been saved."""
        with self.reporting(), using(self.notation):
            if message.get("problem") in self.shown and not self.boxes.failure:
                self.tell_what_is_saved(message["problem"])
            if message["act"] != "sync":
                getattr(self, f"on_{message['act']}")(message)

    def on_open(self, message: Message) -> None:
        """Open the problem whose tab was clicked."""
        self.index = int(message["index"])
        self.draw()

    def on_appear(self, _: Message) -> None:
        """Draw again when the page is reloaded, or it would lack the latest ticks."""
        if self._has_appeared:
            self.draw()
        self._has_appeared = True

    def tell_what_is_saved(self, key: str) -> None:
        """Send the page what the file holds, since another notebook may have changed it too."""
        typed = self.file.read().answers.get(key, {})
        notes = {}  # for each box: how it was read, and whether that is a complaint
        for part, form in self.shown[key].forms.items():
            for row, column in form.places:
                name = box(part, (row, column))
                if name in typed:
                    entry = form.read(typed[name], column)
                    is_unreadable = entry.value is None and bool(entry.note)
                    notes[name] = [entry.note, is_unreadable]
        # A patch gives new HTML to the part of the page that its CSS selector finds.
        patches = {".hmm-standing": escape(self.status())}
        self.boxes.send({"problem": key, "saved": typed, "notes": notes, "patches": patches})
