"""What every live view is made of: controls, a place for errors, and a canvas that is redrawn."""

import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display
from markupsafe import Markup, escape

from hmmteach.browser import missing_module
from hmmteach.course import EXPORTING
from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike
from hmmteach.inputs.numbers import exact, is_symbolic
from hmmteach.notation import get_notation, using
from hmmteach.views.display import drawn
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import image, svg
from hmmteach.views.html.style import asset, block, stylesheet
from hmmteach.views.html.tables import folded, note

FIT = {"description_width": "initial"}  # a control's style: its label is never cut short
ROW = {"flex_flow": "row wrap", "align_items": "center", "overflow": "visible"}

# A reopened notebook has no Python behind its widgets, and ipywidgets says so in its own terms.
_STILL = Markup(
    "<style>div:has(+div>div>.hmm-still)>.jupyter-widgets:not(:has(*)){{display:none}}</style>"
    '<div class="hmm-still hmm-still-{}"><p><i>This view is not running. To use it, run the '
    "notebook down to here (in the Run menu: Run All Cells).</i></p>{}</div>"
)


def row(*controls: ipywidgets.Widget) -> ipywidgets.Box:
    """Controls side by side, wrapping on a narrow screen."""
    return ipywidgets.Box(controls, layout=ROW)


def button(label: str, action: Callable[[], object]) -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made


class Slider(anywidget.AnyWidget):
    """By default, for a probability. `value` stays exactly as given until a person moves it.

    The readout can be typed into. With whole limits and a whole step, the value is an int.
    With `options`, the slider moves among just those numbers.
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
        if options := sorted(options):
            min, max = options[0], options[-1]
        super().__init__(label=label, min=min, max=max, step=step, options=options, meaning=meaning)
        self.value = self._checked(value)
        self.on_msg(self._typed)

    def _checked(self, typed: object) -> float:
        if is_symbolic(number := exact(typed)) or not self.min <= float(number) <= self.max:
            raise InputError(
                f"{self.label} is {typed}, but its slider runs from {self.min:,} to {self.max:,}."
            )
        if not all(isinstance(mark, int) for mark in self.options or (self.min, self.step)):
            return float(number)
        if number.denominator != 1:
            raise InputError(f"{self.label} is {typed}, but it must be a whole number.")
        return int(number)

    def _typed(self, _: object, message: dict[str, str], __: object) -> None:
        try:
            self.value = self._checked(message["typed"])
        except InputError as error:
            self.send({"refused": str(error)})

    @traitlets.observe("min", "max")
    def _keep_in_range(self, _: object) -> None:
        if self.value is not None:
            self.value = max(self.min, min(self.value, self.max))


class Clickable(anywidget.AnyWidget):
    def on_click(self, callback: Callable[[str], None]) -> None:
        """Call back with the `data-key` of whatever is clicked, or chosen with Enter or Space."""
        self.on_msg(lambda _, message, __: callback(message["key"]) if "key" in message else None)


class Canvas(Clickable):
    """Shows a scene or some HTML under the course's stylesheet."""

    _esm = asset("widgets/keys.js") + asset("widgets/canvas.js")
    _css = stylesheet()

    html = traitlets.Unicode().tag(sync=True)
    announce = traitlets.Bool(False).tag(sync=True)  # screen readers speak each change

    def show(self, content: str | Scene) -> None:
        self.html = str(svg(content) if isinstance(content, Scene) else escape(content))


class Status(Canvas):
    """A panel's errors. It also hides the panel's still, and says when Python has gone."""

    _esm = asset("widgets/status.js")
    _css = stylesheet(with_font=False)

    still = traitlets.Unicode().tag(sync=True)
    hiding = traitlets.Bool(False).tag(sync=True)  # whatever comes after it in the panel


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """A subclass sets `children`: its controls, then `self.problem`, then its results."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("hmm-panel")
        self.problem = Status(still=uuid.uuid4().hex[:12])
        self.notation = get_notation()  # the one in use when it was made, whatever comes later
        self._error = ""  # that hides the results
        self._watched: list[traitlets.HasTraits] = []

    @contextmanager
    def reporting(self, hiding: bool = False) -> Iterator[None]:
        """Show any error in the panel: one raised in a widget's callback would appear nowhere.

        hiding: an error leaves the results out of date, so hide them until it is mended.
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
        self._error = message * hiding
        with self.problem.hold_sync():
            self.problem.show(message and note(message, "bad"))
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
        if any(getattr(control, "error", "") for control in controls):
            changed(None)

    def raise_error(self) -> None:
        """Raise whatever leaves the results out of date, such as a model that is half typed."""
        errors = (getattr(control, "error", "") for control in self._watched)
        for error in filter(None, (*errors, self._error)):
            raise InputError(error)

    def still(self) -> Scene | None:
        """The picture on show: for `views.figure`, and for a notebook with no kernel."""
        return None

    def offline(self) -> Markup:
        """What an exported page shows, with nothing that needs Python."""
        scene = self.still()
        return svg(scene) if scene else Markup()

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write what is on show as .svg, .pdf, .png, .tex or .html."""
        from hmmteach.views.export.saving import save_still

        with using(self.notation):
            self.raise_error()
            save_still(self, path, overwrite)

    def _ipython_display_(self) -> None:
        with using(self.notation):
            self._display()

    def _display(self) -> None:
        if os.environ.get(EXPORTING):
            if any(getattr(control, "error", "") for control in self._watched):
                self.raise_error()  # a half-typed model is not to be published
            page = note(self._error) if self._error else self.offline()
            display({"text/html": str(block(page))}, raw=True)
            return
        # Written out, since Colab's ipywidgets 7 has no _repr_mimebundle_.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
        scene = None if self.problem.hiding else self.still()
        page = _STILL.format(self.problem.still, image(scene) if scene else "")
        words = scene.description if scene else type(self).__name__
        display({"text/html": str(page), "text/plain": words}, raw=True)


class LiveView(Panel):
    """Shows what `draw()` returns (a scene, HTML or any result), again at each change of a control.

    Each further argument is a row of controls, or something to follow without showing it.
    """

    def __init__(self, draw: Callable[[], object], *rows: Any) -> None:
        super().__init__()
        self._draw, self.canvas = draw, Canvas()
        lists = [list(one) if isinstance(one, list | tuple) else [one] for one in rows]
        shown = (row(*some) for some in lists if some and isinstance(some[0], ipywidgets.Widget))
        self.children = [*shown, self.problem, self.canvas]
        self.watch(self._paint, *(control for some in lists for control in some))
        if not self.problem.hiding:
            self._paint()

    def redraw(self) -> None:
        """For a change that no control's value shows, such as a click."""
        with self.reporting(hiding=True):
            self.raise_error()
            self._paint()

    def _paint(self) -> None:
        self._result = self._draw()
        self.canvas.show(drawn(self._result))

    @property
    def result(self) -> object:
        """What is on show. Under an error, this raises it."""
        self.raise_error()
        return self._result

    def still(self) -> Scene | None:
        return result if isinstance(result := self.result, Scene) else None

    def offline(self) -> Markup:
        return drawn(self.result)


class Folded(Panel):
    """A live view behind a button. It leaves no still, which would give it away."""

    def __init__(self, view: ipywidgets.Widget, label: str) -> None:
        super().__init__()
        self.unfolded, self.label, self.inputs = view, label, getattr(view, "inputs", None)
        self.button = button(f"▸ {label}", self.toggle)
        self.children = [row(self.button), self.problem]

    def toggle(self) -> None:
        opening = self.unfolded not in self.children
        self.button.description = f"{'▾' if opening else '▸'} {self.label}"
        self.children = [*self.children[:2], *[self.unfolded] * opening]

    def offline(self) -> Markup:
        inside = self.unfolded.offline() if isinstance(self.unfolded, Panel) else ""
        return folded(self.label, inside) if inside else Markup()
