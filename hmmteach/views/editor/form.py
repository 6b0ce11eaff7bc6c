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
from hmmteach.views.editor.draft import Draft, letter
from hmmteach.views.editor.review import sum_text
from hmmteach.views.editor.session import Session
from hmmteach.views.editor.store import DraftStore
from hmmteach.views.html.style import asset, stylesheet
from hmmteach.views.keeping.boxes import KeptBoxes, Message, script
from hmmteach.views.learning.shown_states import SILENT_COLOUR
from hmmteach.views.learning.states import diagram
from hmmteach.views.widgets.inputs import inputs_of, written_out
from hmmteach.views.widgets.panel import Panel


class EditorForm(KeptBoxes):
    """The editor's boxes and buttons in the page. Python sends it the whole form as HTML."""

    _esm = script("editor/editor.js")
    _css = stylesheet(with_font=False) + asset("editor/editor.css")


class edit(Panel):
    """Edit a model and its observations without code.

    Other views can follow the editor, as in `views.forward(editor)`. Its edits are kept beside the
    notebook, and come back whenever the same cell runs again. It shows the model's own
    parameters, with any silent states in place.

    Parameters
    ----------
    model : HMM or live view
        The model to start from, or another view whose model and observations to share. It may have
        up to 24 states that emit, 24 silent ones and 64 symbols, or emit numbers from a family.
        Several features may have 64 parameters in each state. Their numbers can be edited, but not
        their names or their kinds.
    observations : str or list, optional
        The observations to start from, up to 200,000. Leave them out if `model` is a view.
    notation : str or dict, optional
        The book whose letters name the tables. By default, the one in use.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> editor = views.edit(ex.clinic, "normal cold")
    >>> player = views.forward(editor)
    >>> editor.model.states
    ('healthy', 'fever')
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
            self.session = Session(self.inputs.model, self.inputs.observed)
            self._shared = self.inputs.value  # what the editor last gave to, or took from, `inputs`
            super().__init__()
            self.form = EditorForm(DraftStore(self.session), self._answer, html=_form(self.session))
        # The views that follow may take a while to draw, so the page gets its receipt first.
        self.form.observe(lambda _: self._share(), "receipt")
        self.inputs.observe(self._follow, "value")
        self.children = [self.problem, self.form]
        if self.session.history.resumed:
            self._share()

    @property
    def model(self) -> HMM:
        """The model on show. While it is unfinished, this raises what is wrong with it."""
        return self.session.model

    def _answer(self, message: Message) -> None:
        """Act on a message from the page, and send it the form as it now is."""
        with self.reporting():
            if message["act"] == "sync":  # no button was pressed
                self.session.catch_up()
            else:
                self.session.act(message["act"], message["place"], message.get("text", ""))
            self.form.html = _form(self.session)

    def _share(self) -> None:
        """Pass on a finished model and its observations, or else what is wrong with them."""
        review = self.session.review
        model, observed = review.model, review.observed
        if model is None or observed is None:
            self.inputs.error = f"In the editor: {review.first_problem}"
            return
        old_model, old_observed = self.inputs.model, self.inputs.observed
        if model != old_model or observed.labels != old_observed.labels:
            if len(observed) == len(old_observed) and model.J == old_model.J:
                # The editor has no boxes for known states or the data's index, so they are kept
                # while they still fit.
                observed = replace(observed, known=old_observed.known, index=old_observed.index)
            self._shared = model, observed  # set first, so that `_follow` leaves the form alone
            self.inputs.value = self._shared
        self.inputs.error = ""

    def _follow(self, _: object) -> None:
        """Show a model or observations that another view has set, as its slider does."""
        if self.inputs.value is not self._shared:
            self._shared = self.inputs.value
            with self.reporting():
                try:
                    self.session.adopt(*self._shared)
                finally:
                    self.form.html = _form(self.session)

    def still(self) -> Scene | None:
        """The diagram of the model, if it is finished."""
        model = self.session.review.model
        return diagram(model) if model else None

    def blocks(self) -> Content:
        """The model and the observations, for a saved file or an exported page."""
        tables = blocks_of(self.model)
        if self.inputs.error:
            raise InputError(self.inputs.error)
        observations = shortened(written_out(self.inputs.observed), 400)
        return Stack(tables, Paragraph("Observations: ", observations))


def _form(session: Session) -> str:
    """The HTML of the whole editor."""
    review = session.review

    def problems_in(names: Collection[str]) -> list[str]:
        return [text for place, text in review.problems.items() if place.split(":")[0] in names]

    return _template().render(
        session=session,
        history=session.history,
        draft=review.draft,
        problems=review.problems,
        sums=review.sums,
        end_rows=review.end_rows,
        colours=_state_colours(review.draft),
        problems_in=problems_in,
        picture=_picture(session.last_model, get_notation()),
    )


def _state_colours(draft: Draft) -> list[str]:
    """Each state's colour, as in the other views: they count only the states that emit."""
    colours = [SILENT_COLOUR] * len(draft.states)
    for number, j in enumerate(draft.emitting_indices):
        colours[j] = state_colour(number)
    return colours


@cache
def _template() -> jinja2.Template:
    helpers = {
        "shortened": shortened,
        "sum_text": sum_text,
        "letter": letter,
    }
    return jinja2.Environment(autoescape=True).from_string(asset("editor/form.html"), helpers)


@lru_cache(maxsize=8)
def _picture(model: HMM, _: Notation) -> Markup:
    """The model's diagram, which shrinks a little to stay beside the tables, or else goes below.

    The notation is an argument only so that it is part of the cache's key.
    """
    scene = diagram(model)
    ems = round(0.8 * scene.width / FONT_SIZE)
    picture = '<div class="hmm-picture" style="flex-basis:{}em">{}<small>{}</small></div>'
    return Markup(picture).format(ems, svg(scene), "The last finished model")
