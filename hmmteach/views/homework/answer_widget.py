"""The widget in which answers are typed: a tab for each problem, saved at every keystroke."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from markupsafe import Markup, escape

from hmmteach.errors import InputError
from hmmteach.homework.problems.answers import PAGE_ENDING, AnswerFile, Worksheet
from hmmteach.homework.questions.sheet import Sheet, box
from hmmteach.inputs.safe_write import write_new
from hmmteach.notation import Notation, get_notation, using
from hmmteach.views.homework import sheets
from hmmteach.views.homework.answers_page import AnswersPage
from hmmteach.views.html.style import stylesheet
from hmmteach.views.keeping.answers import AnswerStore
from hmmteach.views.keeping.boxes import KeptBoxes, Message, script
from hmmteach.views.widgets.panel import Panel


class Boxes(KeptBoxes):
    _esm = script("homework/boxes.js", "homework/answer_widget.js")
    _css = stylesheet() + sheets.style()


def button(act: str, label: str, index: int | None = None, current: bool = False) -> Markup:
    """With an `index`, it is one of several, of which one is the current."""
    among = sheets.tag(' data-index="{}" aria-current="{}"', index, str(current).lower())
    extra = "" if index is None else among
    return sheets.tag('<button type="button" data-act="{}"{}>{}</button>', act, extra, label)


class AnswerWidget(Panel):
    """A subclass says which problems there are, and adds the actions that its buttons ask for."""

    def __init__(self, file: AnswerFile, titles: Sequence[str], notation: Notation) -> None:
        super().__init__()
        self.file, self.titles, self.index, self.notation = file, titles, 0, notation
        self.boxes = Boxes(AnswerStore(file), self.receive)
        self._has_appeared = False
        self.shown: dict[str, Sheet] = {}  # by the key under which its answers are saved
        self.children = [self.problem, self.boxes]
        with self.reporting(), using(self.notation):
            self.draw()

    def opened(self) -> tuple[str, Sheet]:
        raise NotImplementedError

    def done(self) -> list[bool]:
        return [False] * len(self.titles)  # on a worksheet, a tick would look like a mark

    def asked(self, key: str) -> list[str]:
        """What is saved with a problem's answers, so that they never meet other questions."""
        return []

    def under_question(self, key: str, part: str) -> Markup:
        return Markup()

    def under_problem(self) -> Markup:
        return Markup()

    def status(self) -> str:
        return ""

    def receive(self, message: Message) -> None:
        with self.reporting(), using(self.notation):
            if message.get("problem") in self.shown and not self.boxes.failure:
                self.tell_what_is_saved(message["problem"])
            if message["act"] != "sync":
                getattr(self, f"on_{message['act']}")(message)

    def draw(self) -> None:
        key, sheet = self.opened()
        self.shown[key], typed = sheet, self.file.read().answers.get(key, {})
        if sheet.data:
            with suppress(InputError):  # the page has a link to it as well
                write_new(self.file.path.with_name(sheets.data_name(sheet)), sheet.data)
        questions = (
            sheets.question(
                part,
                form,
                sheets.inputs(part, form, sheet)
                + Markup('<p class="hmm-reading" aria-live="polite"></p>')
                + self.under_question(key, part),
            )
            for part, form in sheet.forms.items()
        )
        numbers = any(form.takes == "number" for form in sheet.forms.values())
        self.boxes.html = Markup(
            '<div class="hmm-desk" data-problem="{}" data-typed="{}" data-asked="{}">'
            '<nav aria-label="Problems">{}</nav>{}'
            '<p class="hmm-muted">{}</p><p class="hmm-muted hmm-standing">{}</p></div>'
        ).format(
            key,
            msgspec.json.encode(typed).decode(),
            msgspec.json.encode(self.asked(key)).decode(),
            self.tabs(),
            sheets.problem(sheet, self.index + 1, questions, self.under_problem()),
            sheets.HOW_TO_TYPE * numbers,
            self.status(),
        )

    def tabs(self) -> Markup:
        return sheets.joined(
            button("open", f"{index + 1}. {title}{' ✓' * done}", index, index == self.index)
            for index, (title, done) in enumerate(zip(self.titles, self.done(), strict=True))
        )

    def on_open(self, message: Message) -> None:
        self.index = int(message["index"])
        self.draw()

    def on_appear(self, _: Message) -> None:
        """A page that is loaded again gets `html` as it was drawn, without the ticks since then."""
        if self._has_appeared:
            self.draw()
        self._has_appeared = True

    def tell_what_is_saved(self, key: str) -> None:
        """Another notebook may have changed the file too."""
        typed, readings = self.file.read().answers.get(key, {}), {}
        for part, form in self.shown[key].forms.items():
            for place in form.places:
                if (name := box(part, place)) in typed:
                    entry = form.read(typed[name], place[1])
                    readings[name] = [entry.note, entry.value is None and bool(entry.note)]
        patches = {".hmm-standing": escape(self.status())}
        self.boxes.send({"problem": key, "saved": typed, "readings": readings, "patches": patches})


def _file_for(sheet: Worksheet) -> AnswerFile:
    """The file that the notebook's own text tells the student to hand in: a page, or JSON.

    A page starts from any answers that an earlier copy of the notebook saved as JSON.
    """
    if not sheet.file.endswith(PAGE_ENDING):
        return AnswerFile(sheet.file, sheet.owner)
    page = AnswerFile(sheet.file, sheet.owner, AnswersPage(sheet).filled)
    if not page.path.exists():
        earlier = AnswerFile(sheet.file.removesuffix(PAGE_ENDING) + ".json", sheet.owner)
        with suppress(InputError):  # that file is another worksheet's, and is left alone
            for problem, boxes in earlier.read().answers.items():
                page.enter(problem, boxes)
    return page


class worksheet(AnswerWidget):
    """A graded worksheet, as `hmmteach assign` writes it. It has no answers to give away."""

    def __init__(self, data: str) -> None:
        try:
            self.sheet = msgspec.json.decode(data, type=Worksheet)
        except msgspec.DecodeError:
            raise InputError(
                "This worksheet has been changed, or needs a newer hmmteach. Download it again: "
                "your answers are in a file of their own."
            ) from None
        file = _file_for(self.sheet)
        titles = [sheet.title for sheet in self.sheet.sheets]
        super().__init__(file, titles, get_notation(self.sheet.notation or "koski"))

    def opened(self) -> tuple[str, Sheet]:
        return self.sheet.sheets[self.index].id, self.sheet.sheets[self.index]

    def status(self) -> str:
        answers = self.file.read().answers
        empty: list[str] = []
        unread: list[str] = []
        for number, sheet in enumerate(self.sheet.sheets, start=1):
            for part, form in sheet.forms.items():
                rows = sheet.filled(part, answers.get(sheet.id, {}))
                entries = (form.read(rows[r][c], c) for r, c in form.places)
                if notes := [entry.note for entry in entries if entry.value is None]:
                    (unread if any(notes) else empty).append(f"{number}{part}")
        sentences = [
            f"Cannot be read: {', '.join(unread)}." if unread else "",
            f"Still to finish: {', '.join(empty)}." if empty else "",
            "" if unread or empty else "Every answer is filled in and can be read.",
            f"Hand in {self.sheet.file}, which is beside this notebook.",
        ]
        return " ".join(filter(None, sentences))

    def offline(self) -> Markup:
        with using(self.notation):
            problems = (sheets.blank_problem(s, k) for k, s in enumerate(self.sheet.sheets, 1))
            return sheets.style_tag() + sheets.joined(problems)
