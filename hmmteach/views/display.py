"""How a result looks: as a cell's last line, as a picture, and as LaTeX.

A folder of views registers a `layout` for each kind of result that it draws, in a module that
`_LAYOUT_MODULES` names. A layout gives blocks, from which the HTML, the picture and the LaTeX are
all made. A result may also register a `picture` or a `latex` that is better than that.
"""

import base64
import inspect
import io
import os
from collections.abc import Callable
from functools import singledispatch, wraps
from importlib import import_module
from typing import Any, TypeVar

from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.course import EXPORTING
from hmmteach.displayable import Displayable
from hmmteach.notation import NotationLike, using
from hmmteach.views.blocks import Block, Content, Listing, OwnHtml, Prose, Stack
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import svg_and_image
from hmmteach.views.drawing.timeline import needs_zoom
from hmmteach.views.html.rendering import html_of
from hmmteach.views.html.style import styled, view_element
from hmmteach.views.pandas_tables import is_pandas, pandas_table

T = TypeVar("T")

# For each package that defines results, the modules of views that lay them out. They are imported
# only when such a result is shown, so that showing a model never imports sympy.
_MODEL_LAYOUTS = ("results.layouts", "learning.summaries")
_LAYOUT_MODULES = {
    "core": _MODEL_LAYOUTS,
    "long_run": ("results.long_run",),
    "sampling": _MODEL_LAYOUTS,
    "scoring": _MODEL_LAYOUTS,
    "segments": ("results.segment_table",),
    "training": _MODEL_LAYOUTS,
    "doubt": ("doubt.fan", "doubt.intervals", "doubt.residuals"),
    "symbolic": ("proofs.results",),
    "bio": ("genome.sequence_results",),
    "homework": ("homework.feedback", "homework.trial"),
}
_UNTRUSTED = Markup(
    '<p class="hmm-untrusted"><i>This notebook is not trusted, so formulas appear as bare text. '
    "Run this cell to see them typeset.</i></p>"
)


@singledispatch
def layout(result: object) -> Content:
    """The blocks that show a result. Call `blocks_of`, which first imports its layout.

    This default is for an object of another library. A page shows the object's own HTML, if it
    has any. Otherwise, and on paper, a DataFrame or a Series is a table, and the rest are text.
    """
    plain: Content
    if is_pandas(result):
        plain = pandas_table(result)
    else:
        plain = Listing(result if isinstance(result, str) else repr(result))
    if page := _notebook_form(result, "_repr_html_"):
        return OwnHtml(Markup(page), on_paper=plain)
    if hasattr(result, "savefig"):
        return OwnHtml(_image_of_figure(result))
    if formula := _notebook_form(result, "_repr_latex_"):
        return Prose(formula)
    return plain


def _notebook_form(result: object, method: str) -> str | None:
    """What one of IPython's display methods gives, if the object has that method."""
    return getattr(result, method)() if hasattr(result, method) else None


def _image_of_figure(figure: Any) -> Markup:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    encoded = base64.b64encode(file.getvalue()).decode()
    return Markup('<img src="data:image/png;base64,{}" alt="A figure">').format(encoded)


@singledispatch
def picture(result: object) -> Scene | None:
    """A result's own picture, for `views.figure` and for saving as .svg, .pdf or .png."""
    return result if isinstance(result, Scene) else None


@singledispatch
def latex(result: object) -> str | None:
    """A result's own body of a .tex file, which has amsmath, amssymb, booktabs and tikz."""
    return None


def load_views_of(result: object) -> None:
    """Import the modules that register the result's layout, picture and LaTeX."""
    for kind in type(result).__mro__:
        names = kind.__module__.split(".")  # such as ["hmmteach", "core", "model"]
        if kind is not Displayable and names[0] == "hmmteach":
            for module in _LAYOUT_MODULES.get(names[1], ()):
                import_module(f"hmmteach.views.{module}")


def blocks_of(result: object) -> Content:
    """The blocks that show any result. Blocks, scenes and `Markup` are returned as they are."""
    if isinstance(result, Block | Scene | Markup):
        return result
    load_views_of(result)
    return layout(result)


def drawn(result: object) -> Markup:
    """Any result as HTML."""
    return html_of(blocks_of(result))


def mimebundle(result: object) -> dict[str, str]:
    """What Jupyter stores and shows when the result is a cell's last line."""
    if os.environ.get(EXPORTING):  # an exported page has the stylesheet
        return {"text/html": str(view_element(drawn(result)))}
    # An untrusted notebook strips out SVG, MathML and stylesheets, but keeps images.
    page = html_of(blocks_of(result), write_picture=svg_and_image)
    if "<math" in page:
        page = _UNTRUSTED + page
    return {"text/html": str(styled(page))}


def display_with_zoom(result: object) -> None:
    """Output the result with each long timeline as a live view, which has a still behind it.

    Where there is nothing to zoom in on, or no way to do so, NotImplementedError tells IPython to
    use `mimebundle` as usual.
    """
    from IPython import display
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    is_notebook = shell is not None and "text/html" in shell.display_formatter.active_types
    if os.environ.get(EXPORTING) or not is_notebook:
        raise NotImplementedError
    content = blocks_of(result)
    parts = content.parts if isinstance(content, Stack) else (content,)
    if not any(map(needs_zoom, parts)):
        raise NotImplementedError
    # Only a live view needs ipywidgets, which is slow to import.
    from hmmteach.views.widgets.zoom import TimelineZoom

    for part in parts:
        if needs_zoom(part):
            display.display(TimelineZoom(part))
        elif part:
            display.display(mimebundle(Stack(part)), raw=True)


class Output(Displayable):
    """Blocks that a view function returns, to be shown as a cell's last line.

    `words` is what a terminal prints, and by default it is the text of the blocks.
    """

    def __init__(self, content: Content, words: str = "") -> None:
        self.content = content
        self.words = words

    def __repr__(self) -> str:
        return self.words or html_of(self.content).striptags()


@layout.register
def _output_layout(output: Output) -> Content:
    return output.content


def notated(function: Callable[..., T]) -> Callable[..., T]:
    """Give a view the option `notation=`."""

    @wraps(function)
    def view(*arguments: Any, notation: NotationLike = None, **options: Any) -> T:
        with using(notation):
            return function(*arguments, **options)

    view.__signature__ = _signature_with_notation(function)  # type: ignore[attr-defined]
    return view


def _signature_with_notation(function: Callable[..., object]) -> inspect.Signature:
    """What Shift-Tab should show: the function's own parameters, and `notation`."""
    signature = inspect.signature(function)
    notation = inspect.Parameter(
        "notation", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=NotationLike
    )
    # Sorting by kind puts it before any **options, where Python requires it to be.
    parameters = sorted([*signature.parameters.values(), notation], key=lambda one: one.kind)
    return signature.replace(parameters=parameters)


def can_follow(function: Callable[..., object]) -> Callable[..., Any]:
    """Let a function of a model and its observations take a live view in place of the two.

    The result is then a live view too, which is redrawn whenever the first one changes. The
    function also gets the option `notation=`.
    """

    @wraps(function)
    def view(model: Any, *arguments: Any, **options: Any) -> object:
        if isinstance(model, HMM):
            return function(model, *arguments, **options)
        # Only a live view needs ipywidgets, which is slow to import.
        from hmmteach.views.widgets.inputs import inputs_of
        from hmmteach.views.widgets.panel import LiveView

        inputs = inputs_of(model, None)

        def draw() -> object:
            return function(inputs.model, inputs.observed, *arguments, **options)

        live = LiveView(draw, inputs)
        live.inputs = inputs  # so that a further view can follow this one
        return live

    if "notation" in inspect.signature(function).parameters:
        return view
    return notated(view)
