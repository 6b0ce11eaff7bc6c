"""How a result looks: as a cell's last line, as a picture, and as LaTeX.

A folder of views registers the results that it draws with `html`, in a module named in `_DRAWN_BY`.
The picture and the LaTeX are read off that HTML, unless `picture` or `latex` is given a better one.
"""

import base64
import inspect
import io
import os
import textwrap
from collections.abc import Callable
from functools import singledispatch, wraps
from importlib import import_module
from typing import Any, TypeVar

from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.course import EXPORTING
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.notation import NotationLike, using
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import svg, with_images
from hmmteach.views.html import tables
from hmmteach.views.html.maths import maths, prose
from hmmteach.views.html.style import block, styled

T = TypeVar("T")

# By the package that defines the result, so that showing a model never imports sympy.
_CORE = ("results.strips", "learning.summaries")
_DRAWN_BY = {
    **dict.fromkeys(("core", "sampling", "scoring", "training"), _CORE),
    "symbolic": ("proofs.results",),
    "bio": ("genome.sequence_results",),
    "homework": ("homework.feedback", "homework.trial"),
}
_UNTRUSTED = Markup(
    '<p class="hmm-untrusted"><i>This notebook is not trusted, so formulas appear as bare text. '
    "Run this cell to see them typeset.</i></p>"
)


@singledispatch
def html(result: object) -> Markup:
    """Anything else that a notebook can show, such as a DataFrame, or failing that its repr."""
    if page := getattr(result, "_repr_html_", lambda: None)():
        return Markup(page)
    if hasattr(result, "savefig"):
        result.savefig(file := io.BytesIO(), format="png")
        picture = base64.b64encode(file.getvalue()).decode()
        return Markup('<img src="data:image/png;base64,{}" alt="A figure">').format(picture)
    if formula := getattr(result, "_repr_latex_", lambda: None)():
        return prose(formula)
    return Markup("<pre>{}</pre>").format(result if isinstance(result, str) else repr(result))


@singledispatch
def picture(result: object) -> Scene | None:
    """For `views.figure`, and for saving as .svg, .pdf or .png."""
    return result if isinstance(result, Scene) else None


@singledispatch
def latex(result: object) -> str | None:
    """The body of a .tex file, which has amsmath, amssymb, booktabs, longtable and tikz."""
    return None


def load_views_of(result: object) -> None:
    for defined_in in type(result).__mro__[:-2]:
        for name in _DRAWN_BY.get(defined_in.__module__.partition(".")[2].partition(".")[0], ()):
            import_module(f"hmmteach.views.{name}")


def drawn(result: object) -> Markup:
    if isinstance(result, Markup):
        return result
    load_views_of(result)
    return svg(result) if isinstance(result, Scene) else html(result)


def mimebundle(result: object) -> dict[str, str]:
    page = drawn(result)
    if os.environ.get(EXPORTING):  # an exported page has the stylesheet
        return {"text/html": str(block(page))}
    # An untrusted notebook strips out SVG, MathML and stylesheets, but keeps images.
    return {"text/html": str(styled(_UNTRUSTED * ("<math" in page) + with_images(page)))}


class Html(Displayable):
    """A piece of a page that a view function returns, to be shown as a cell's last line."""

    def __init__(self, content: Markup, words: str = "", unfolded: object = None) -> None:
        self.content, self.words = content, words
        if unfolded is not None:
            self.unfolded = unfolded

    def __repr__(self) -> str:
        return self.words or self.content.striptags()


@html.register
def _(piece: Html) -> Markup:
    return piece.content


def notated(function: Callable[..., T]) -> Callable[..., T]:
    """Give a view the option `notation=`."""

    @wraps(function)
    def view(*arguments: Any, notation: NotationLike = None, **options: Any) -> T:
        with using(notation):
            return function(*arguments, **options)

    return view


def can_follow(function: Callable[..., object]) -> Callable[..., Any]:
    """Let a function of a model and its observations take a live view in their place."""

    @wraps(function)
    def view(model: Any, *arguments: Any, **options: Any) -> object:
        if isinstance(model, HMM):
            return function(model, *arguments, **options)
        from hmmteach.views.widgets.inputs import inputs_of
        from hmmteach.views.widgets.panel import LiveView

        inputs = inputs_of(model, None)
        live = LiveView(lambda: function(*inputs.value[:2], *arguments, **options), inputs)
        live.inputs = inputs
        return live

    return view if "notation" in inspect.signature(function).parameters else notated(view)


def folded(view: object, label: str = "Show the answer") -> Any:
    """Hide any output, live or still, until the reader asks for it."""
    if hasattr(view, "model_id"):  # asking isinstance would import ipywidgets
        from hmmteach.views.widgets.panel import Folded

        return Folded(view, label)
    return Html(tables.folded(label, drawn(view)), label, view)


def source(*functions: Any, formula: str = "") -> Html:
    """The code of some functions, highlighted, beside a formula in LaTeX."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    try:
        code = "\n\n".join(textwrap.dedent(inspect.getsource(one)) for one in functions)
    except (OSError, TypeError) as error:
        raise InputError(f"There is no Python source to show: {error}.") from None
    coloured = Markup(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)))
    lines = (Markup("<span>{}\n</span>").format(line) for line in coloured.splitlines())
    listing = Markup('<pre class="hmm-code">{}</pre>').format(Markup().join(lines))
    return Html(tables.side_by_side(formula and maths(formula, block=True), listing), code)
