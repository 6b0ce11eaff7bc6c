"""A few boxes and buttons, whose texts are kept among a person's answers."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import traitlets
from markupsafe import Markup

from hmmteach.course import EXPORTING
from hmmteach.homework.problems.answers import AnswerFile
from hmmteach.inputs.files import PathLike
from hmmteach.views.html.style import asset, stylesheet
from hmmteach.views.keeping.answers import AnswerStore
from hmmteach.views.keeping.boxes import KeptBoxes, Message, script
from hmmteach.views.widgets.panel import Panel

_AS_TYPED = Markup('spellcheck="false" autocomplete="off" autocapitalize="off"')


class AnswerForm(KeptBoxes):
    """Boxes for a proof or a formula. They open on what was saved, if anything was.

    Parameters
    ----------
    panel
        The panel that holds the form, and shows its errors.
    html
        The form, made with `text_box`, `text_area` and `action_button`.
    opening
        The text with which each box starts.
    record, path
        The name under which the texts are saved, and the file.
    actions
        What each button does, by its act. "changed" is done whenever a text changes.

    Attributes
    ----------
    texts
        What each box holds.
    """

    _esm = script("homework/boxes.js", "keeping/form.js")
    _css = stylesheet(with_font=False) + asset("keeping/form.css") + asset("proofs/proofs.css")

    record = traitlets.Unicode().tag(sync=True)
    texts: Any = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        panel: Panel,
        html: Markup,
        opening: Mapping[str, str],
        record: str,
        path: PathLike,
        actions: Mapping[str, Callable[[], object]],
    ) -> None:
        self._panel = panel
        self._file = AnswerFile(path)
        self._actions = actions
        store = AnswerStore(self._file)
        super().__init__(store, self._answer, html=str(html), record=record, texts=dict(opening))
        if not os.environ.get(EXPORTING):  # a published page shows nobody's answer
            with panel.reporting():
                self.texts = self._saved_texts() or self.texts

    def _saved_texts(self) -> dict[str, str]:
        """Each box's text in the file. It is empty if nothing was saved for this form."""
        saved = self._file.read().answers.get(self.record)
        return {box: saved.get(box, "") for box in self.texts} if saved else {}

    def _answer(self, message: Message) -> None:
        """Bring `texts` up to date after a message from the page, and do what its button does."""
        with self._panel.reporting():
            before = self.texts
            # Check works on what the page shows, even if that could not be saved.
            saved = {} if self.failure else self._saved_texts()
            self.texts = saved or message["boxes"]
            # A form with no boxes, as in `progress`, can still deliver another view's typing.
            has_other_typing = message["has_typing"] and not self.texts
            if self.texts != before or has_other_typing:
                self._actions["changed"]()
            if message["act"] != "sync":
                self._actions[message["act"]]()


def text_box(name: str, label: str, placeholder: str) -> Markup:
    """A box of one line, after its label."""
    return Markup('<label>{} <input type="text" data-box="{}" placeholder="{}" {}></label>').format(
        label, name, placeholder, _AS_TYPED
    )


def text_area(name: str, label: str, placeholder: str) -> Markup:
    """A box of several lines. Only a screen reader gets the label."""
    return Markup('<textarea data-box="{}" aria-label="{}" placeholder="{}" {}></textarea>').format(
        name, label, placeholder, _AS_TYPED
    )


def action_button(act: str, label: str) -> Markup:
    """A button that calls the form's action of this name."""
    return Markup('<button type="button" data-act="{}">{}</button>').format(act, label)


def form_row(*controls: Markup) -> Markup:
    """Boxes and buttons side by side."""
    return Markup('<div class="hmm-form-row">{}</div>').format(Markup().join(controls))
