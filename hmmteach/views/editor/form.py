"""The editor in a notebook: its form, and what it passes on to the views that follow it."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache

import jinja2
from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observations
from hmmteach.notation import Notation, NotationLike, get_notation, using
from hmmteach.views.blocks import Content, Paragraph, Stack
from hmmteach.views.display import blocks_of
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import FONT_SIZE, Scene
from hmmteach.views.drawing.svg import svg
from hmmteach.views.editor.draft import letter, sum_text
from hmmteach.views.editor.session import Session
from hmmteach.views.editor.store import DraftStore
from hmmteach.views.html.style import asset, stylesheet
from hmmteach.views.html.tables import state_name
from hmmteach.views.keeping.boxes import KeptBoxes, Message, script
from hmmteach.views.learning.states import diagram
from hmmteach.views.widgets.inputs import inputs_of, written_out
from hmmteach.views.widgets.panel import Panel


class EditorForm(KeptBoxes):
    """The editor's boxes and buttons in the page. Python sends it the whole form as HTML."""

    _esm = script("editor/editor.js")
    _css = stylesheet(with_font=False) + asset("editor/editor.css")


class edit(Panel):
    """Edit a model and its observations without code. Other views can follow: `forward(editor)`.

    The edits are kept beside the notebook, and come back whenever the same cell runs again.
    """

    def __init__(
        self,
        model: HMM | Panel,
        observations: Observations | None = None,
        *,
        notation: NotationLike = None,
    ) -> None:
        self.inputs = inputs_of(model, observations)
        with using(notation):
            self.session, self._shared = Session(*self.inputs.value), self.inputs.value
            super().__init__()
            self.form = EditorForm(DraftStore(self.session), self._answer, html=_form(self.session))
        # After the receipt, since the views that follow may take a while.
        self.form.observe(lambda _: self._share(), "receipt")
        self.inputs.observe(self._follow, "value")
        self.children = [self.problem, self.form]
        if self.session.history.resumed:
            self._share()

    @property
    def model(self) -> HMM:
        """The model on show. While it is half finished, this says what is wrong instead."""
        return self.session.model

    def _answer(self, message: Message) -> None:
        with self.reporting():
            if message["act"] != "sync":
                self.session.act(message["act"], message["place"], message.get("text", ""))
            else:
                self.session.catch_up()
            self.form.html = _form(self.session)

    def _share(self) -> None:
        """Pass on a finished model and its observations, or else what is wrong with them."""
        review, (old_model, old) = self.session.review, self.inputs.value
        if review.model is None or (observed := review.observed) is None:
            self.inputs.error = f"In the editor: {next(iter(review.problems.values()))}"
            return
        if review.model != old_model or observed.labels != old.labels:
            if len(observed) == len(old) and review.model.J == old_model.J:
                observed = replace(observed, known=old.known)
            self._shared = review.model, observed  # first, or _follow would retype the form
            self.inputs.value = self._shared
        self.inputs.error = ""

    def _follow(self, _: object) -> None:
        if self.inputs.value is not self._shared:
            self._shared = self.inputs.value
            with self.reporting():
                try:
                    self.session.adopt(*self._shared)
                finally:
                    self.form.html = _form(self.session)

    def still(self) -> Scene | None:
        return diagram(model) if (model := self.session.review.model) else None

    def blocks(self) -> Content:
        tables = blocks_of(self.model)
        if self.inputs.error:
            raise InputError(self.inputs.error)
        observations = shortened(written_out(self.inputs.observed), 400)
        return Stack(tables, Paragraph("Observations: ", observations))


def _form(session: Session) -> str:
    review = session.review

    def problems_in(names: Collection[str]) -> list[str]:
        return [text for place, text in review.problems.items() if place.split(":")[0] in names]

    return _template().render(
        session=session,
        history=session.history,
        draft=review.draft,
        problems=review.problems,
        sums=review.sums,
        problems_in=problems_in,
        picture=_picture(session.last_model, get_notation()),
    )


@cache
def _template() -> jinja2.Template:
    helpers = {
        "state_name": state_name,
        "state_colour": state_colour,
        "sum_text": sum_text,
        "letter": letter,
    }
    return jinja2.Environment(autoescape=True).from_string(asset("editor/form.html"), helpers)


@lru_cache(maxsize=8)
def _picture(model: HMM, _: Notation) -> Markup:
    """It shrinks a little to stay beside the tables, and otherwise goes under them."""
    scene = diagram(model)
    ems = round(0.8 * scene.width / FONT_SIZE)
    picture = '<div class="hmm-picture" style="flex-basis:{}em">{}<small>{}</small></div>'
    return Markup(picture).format(ems, svg(scene), "The last finished model")
