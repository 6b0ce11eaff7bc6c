"""What every live view is made of: controls, a place for errors, and a canvas that is redrawn."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display
from markupsafe import Markup

from hmmteach.browser import missing_module
from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike
from hmmteach.inputs.numbers import exact, is_symbolic
from hmmteach.notation import get_notation, using
from hmmteach.views.blocks import Content, FoldedPart, Note
from hmmteach.views.display import blocks_of
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import image
from hmmteach.views.drawing.timeline import needs_zoom
from hmmteach.views.html.rendering import html_of
from hmmteach.views.html.style import asset, stylesheet, view_element

FIT = {"description_width": "initial"}  # a control's style: its label is never cut short
ROW = {"flex_flow": "row wrap", "align_items": "center", "overflow": "visible"}

# A reopened notebook has no Python behind its widgets. This hides the error message of ipywidgets,
# and shows advice and the view's still picture in its place.
_STILL = Markup(
    "<style>div:has(+div>div>.hmm-still)>.jupyter-widgets:not(:has(*)){{display:none}}</style>"
    '<div class="hmm-still hmm-still-{}"><p><i>This view is not running. To use it, run the '
    "notebook down to here (in the Run menu: Run All Cells).</i></p>{}</div>"
)


def row(*controls: ipywidgets.Widget) -> ipywidgets.Box:
    """Controls side by side, wrapping on a narrow screen."""
    return ipywidgets.Box(controls, layout=ROW)


def button(label: str, action: Callable[[], object]) -> ipywidgets.Button:
    """A button that calls `action` with no arguments."""
    made = ipywidgets.Button(description=label, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made


class Slider(anywidget.AnyWidget):
    """A slider for one number, with a readout that can be typed into.

    Parameters
    ----------
    label : str
        The words beside it.
    value : number or str, default 0
        Where it starts. `value` stays exactly this until a person moves it.
    min, max, step : float, default 0, 1 and 0.01
        Its range and its step. If `min` and `step` are ints, so is the value.
    options : list of float, optional
        In place of a range, the only numbers that it moves among.
    meaning : str, optional
        Words that are shown under the pointer.

    Examples
    --------
    >>> from hmmteach.views.widgets.panel import Slider
    >>> Slider("stay", "1/4").value, Slider("rolls", 20, min=1, max=100, step=1).value
    (0.25, 20)
    """

    _esm = asset("widgets/keys.js") + asset("widgets/slider.js")

    value = traitlets.Any().tag(sync=True, echo_update=False)  # one message less for each move
    label = traitlets.Unicode().tag(sync=True)
    meaning = traitlets.Unicode().tag(sync=True)  # shown under the pointer
    min = traitlets.Any().tag(sync=True)
    max = traitlets.Any().tag(sync=True)
    step = traitlets.Any().tag(sync=True)
    options: Any = traitlets.List().tag(sync=True)

    def __init__(
        self,
        label: str,
        value: Any = 0,
        min: float = 0,
        max: float = 1,
        step: float = 0.01,
        *,
        options: Sequence[float] = (),
        meaning: str = "",
    ) -> None:
        options = sorted(options)
        if options:
            min, max = options[0], options[-1]
        super().__init__(label=label, min=min, max=max, step=step, options=options, meaning=meaning)
        self.value = self._checked(value)
        self.on_msg(self._on_typed)

    def _checked(self, typed: object) -> float:
        """What was typed, as a value that this slider can take."""
        number = exact(typed)
        if is_symbolic(number) or not self.min <= float(number) <= self.max:
            raise InputError(
                f"{self.label} is {typed}, but its slider runs from {self.min:,} to {self.max:,}."
            )
        is_whole = all(isinstance(mark, int) for mark in self.options or (self.min, self.step))
        if not is_whole:
            return float(number)
        if number.denominator != 1:
            raise InputError(f"{self.label} is {typed}, but it must be a whole number.")
        return int(number)

    def _on_typed(self, _: object, message: dict[str, str], __: object) -> None:
        try:
            self.value = self._checked(message["typed"])
        except InputError as error:
            self.send({"refused": str(error)})

    @traitlets.observe("min", "max")
    def _keep_in_range(self, _: object) -> None:
        if self.value is not None:
            self.value = max(self.min, min(self.value, self.max))


class Clickable(anywidget.AnyWidget):
    """A widget whose picture or table has parts that can be clicked."""

    def on_click(self, callback: Callable[[str], None]) -> None:
        """Call back with the `data-key` of whatever is clicked, or chosen with Enter or Space."""

        def on_message(_widget: object, message: dict[str, str], _buffers: object) -> None:
            if "key" in message:
                callback(message["key"])

        self.on_msg(on_message)


class Canvas(Clickable):
    """Shows a scene or blocks under the course's stylesheet. `content` is what is on show."""

    _esm = asset("widgets/keys.js") + asset("widgets/canvas.js")
    _css = stylesheet()

    html = traitlets.Unicode().tag(sync=True)
    announce = traitlets.Bool(False).tag(sync=True)  # screen readers speak each change

    content: Content = ""

    def show(self, content: Content) -> None:
        self.content = content
        self.html = str(html_of(content))


class Status(Canvas):
    """Shows a panel's errors. It also hides the panel's still, and says when Python has gone."""

    _esm = asset("widgets/status.js")
    _css = stylesheet(with_font=False)

    still = traitlets.Unicode().tag(sync=True)  # the id of the still picture to hide
    hiding = traitlets.Bool(False).tag(sync=True)  # whether the results below it are hidden


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """The base of every live view.

    A subclass sets `children`: its controls, then `self.problem`, then its results.
    """

    def __init__(self) -> None:
        super().__init__()
        self.add_class("hmm-panel")
        self.problem = Status(still=uuid.uuid4().hex[:12])
        self.notation = get_notation()  # the one in use when it was made, whatever comes later
        self._error = ""  # the error, if any, for which the results are hidden
        self._watched: list[traitlets.HasTraits] = []

    @contextmanager
    def reporting(self, hiding: bool = False) -> Iterator[None]:
        """Show any error in the panel: one raised in a widget's callback would appear nowhere.

        With `hiding`, an error also hides the results, since they are then out of date.
        """
        message = self._error = ""
        try:
            with using(self.notation):
                yield
        except InputError as error:
            message = str(error)
        except ModuleNotFoundError as error:
            message = missing_module(error)
        except Exception as error:
            message = f"{type(error).__name__}: {error}"
        self._error = message if hiding else ""
        with self.problem.hold_sync():
            self.problem.show(Note(message, "bad") if message else "")
            self.problem.hiding = bool(self._error)

    def watch(self, redraw: Callable[[], object], *controls: traitlets.HasTraits) -> None:
        """Redraw whenever a control's `value` changes. While one has an `error`, show that."""

        def changed(_: object) -> None:
            with self.reporting(hiding=True):
                self.raise_error()
                redraw()

        self._watched += controls
        for control in controls:
            control.observe(changed, ["value", "error"])
        if _first_error(controls):  # an error that is there already must be shown too
            changed(None)

    def raise_error(self) -> None:
        """Raise whatever leaves the results out of date, such as a model that is half typed."""
        error = _first_error(self._watched) or self._error
        if error:
            raise InputError(error)

    def still(self) -> Scene | None:
        """The picture on show: for `views.figure`, and for a notebook with no kernel."""
        return None

    def blocks(self) -> Content:
        """What a saved file or an exported page shows, with nothing that needs Python."""
        return self.still() or ""

    def offline(self) -> Markup:
        """The same as HTML."""
        return html_of(self.blocks())

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write what is on show as .svg, .pdf, .png, .tex or .html."""
        from hmmteach.views.export.saving import save_still

        with using(self.notation):
            self.raise_error()
            save_still(self, path, overwrite)

    def _ipython_display_(self) -> None:
        with using(self.notation):
            if os.environ.get(EXPORTING):
                self._display_for_export()
            else:
                self._display_live()

    def _display_for_export(self) -> None:
        if _first_error(self._watched):
            self.raise_error()  # a half-typed model must not be published
        page = html_of(Note(self._error)) if self._error else self.offline()
        display({"text/html": str(view_element(page))}, raw=True)

    def _display_live(self) -> None:
        """Output the widget, and then a still picture that is hidden while the widget works."""
        # This is written out, since Colab's ipywidgets 7 has no _repr_mimebundle_.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
        scene = None if self.problem.hiding else self.still()
        page = _STILL.format(self.problem.still, image(scene) if scene else "")
        words = scene.description if scene else type(self).__name__
        display({"text/html": str(page), "text/plain": words}, raw=True)


def _first_error(controls: Iterable[object]) -> str:
    """The `error` of the first control that has one, or else the empty string."""
    for control in controls:
        if error := getattr(control, "error", ""):
            return str(error)
    return ""


class LiveView(Panel):
    """Shows what a function returns, and calls it again whenever a control changes.

    Parameters
    ----------
    draw : callable
        Takes no arguments, and returns a scene, blocks or any result.
    *rows
        Each is a control, a list of controls for one row, or something to follow without showing
        it, such as `Inputs`.

    Examples
    --------
    >>> from hmmteach.views.widgets.panel import LiveView, Slider
    >>> slider = Slider("p", 0.5)
    >>> view = LiveView(lambda: 1 - slider.value, slider)
    >>> slider.value = 0.25
    >>> view.result
    0.75
    """

    def __init__(self, draw: Callable[[], object], *rows: Any) -> None:
        super().__init__()
        self._draw = draw
        self.canvas = Canvas()
        self._on_show: Any = self.canvas  # or a zoom, while the result is a long timeline
        watched, shown = [], []
        for given in rows:
            controls = list(given) if isinstance(given, list | tuple) else [given]
            watched += controls
            if controls and isinstance(controls[0], ipywidgets.Widget):
                shown.append(row(*controls))
        self.children = [*shown, self.problem, self.canvas]
        self.watch(self._paint, *watched)
        if not self.problem.hiding:  # otherwise `watch` found an error, and nothing can be drawn
            self._paint()

    def redraw(self) -> None:
        """Draw again after a change that is not in any control's value, such as a click."""
        with self.reporting(hiding=True):
            self.raise_error()
            self._paint()

    def _paint(self) -> None:
        self._result = self._draw()
        content = blocks_of(self._result)
        if not needs_zoom(content):
            self.canvas.show(content)
            self._put_on_show(self.canvas)
        elif self._on_show is self.canvas:
            from hmmteach.views.widgets.zoom import TimelineZoom  # which is itself a panel

            self._put_on_show(TimelineZoom(content))
        else:
            self._on_show.change_to(content)

    def _put_on_show(self, widget: ipywidgets.Widget) -> None:
        self.children = [widget if child is self._on_show else child for child in self.children]
        self._on_show = widget

    @property
    def result(self) -> object:
        """What is on show. Under an error, this raises it."""
        self.raise_error()
        return self._result

    def still(self) -> Scene | None:
        result = self.result
        return result if isinstance(result, Scene) else None

    def blocks(self) -> Content:
        return blocks_of(self.result)


class Folded(Panel):
    """A live view behind a button. It outputs no still picture, which would show what it hides."""

    def __init__(self, view: ipywidgets.Widget, label: str) -> None:
        super().__init__()
        self.unfolded = view
        self.label = label
        self.inputs = getattr(view, "inputs", None)
        self.button = button(f"▸ {label}", self.toggle)
        self.children = [row(self.button), self.problem]

    def toggle(self) -> None:
        """Show the view if it is hidden, and hide it if it is shown."""
        if self.unfolded in self.children:
            self.button.description = f"▸ {self.label}"
            self.children = self.children[:2]
        else:
            self.button.description = f"▾ {self.label}"
            self.children = [*self.children, self.unfolded]

    def blocks(self) -> Content:
        if not isinstance(self.unfolded, Panel):
            return ""
        inside = self.unfolded.blocks()
        return FoldedPart(self.label, inside) if inside else ""
