"""Any view or result as a file, or as a matplotlib Figure."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike
from hmmteach.inputs.safe_write import check_replaceable, write_export
from hmmteach.notation import NotationLike, using
from hmmteach.views import display
from hmmteach.views.blocks import Block, Content
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import svg_file
from hmmteach.views.drawing.tikz import tikz
from hmmteach.views.export.paper import on_paper
from hmmteach.views.export.paper_latex import PREAMBLE, latex_of_items
from hmmteach.views.export.paper_scene import scene_of
from hmmteach.views.html.style import document
from hmmteach.views.player.offline import player_head

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURES = (".svg", ".pdf", ".png")
STILLS = (*PICTURES, ".tex")


def figure(view: Any, ax: "Axes | None" = None, *, notation: NotationLike = None) -> "Figure":
    """Any view or result as a matplotlib Figure.

    Each chart in it is an Axes that holds all of its data exactly, even where the screen shows
    fewer points. A trellis, a diagram or a table is one drawing, which scales with its Axes.

    Parameters
    ----------
    view
        A view, such as ``views.beliefs(…)``, or a result, such as a model or a decoding.
    ax : matplotlib.axes.Axes, optional
        A subplot of your own to draw in. By default there is a new figure.
    notation : str or dict, optional
        The letters in which a result is written. A view keeps those that it was made with.

    Returns
    -------
    matplotlib.figure.Figure
        The new figure, or the one that holds `ax`.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> beliefs = views.beliefs(ex.casino, "126666", "loaded")
    >>> [line.get_label() for line in views.figure(beliefs).axes[0].lines]
    ['filtered', 'smoothed']
    """
    from matplotlib.axes import Axes

    from hmmteach.views.drawing.axes import to_figure

    if not isinstance(ax, Axes | None):
        raise InputError(f"ax must be one matplotlib Axes, such as axes[0], not {ax!r}.")
    view = _checked_view(view, notation)
    with using(notation or getattr(view, "notation", None)):
        return to_figure(_picture(view), ax)


def save(
    view: Any,
    path: PathLike,
    *,
    overwrite: bool = False,
    notation: NotationLike = None,
    **options: Any,
) -> None:
    """Write any view or result to a file.

    Parameters
    ----------
    view
        A view, a result such as a model or a proof, or a matplotlib Figure.
    path : str or Path
        Its ending chooses the format.

        - ``.svg``, ``.pdf``, ``.png``: a picture. Tables, of up to 500 rows, and formulas are
          set as plain lines of text.
        - ``.tex``: a document for pdflatex, with tables as ``tabular`` (a wide one in several
          pieces), formulas as LaTeX and pictures as TikZ.
        - ``.html``: a page that needs no other file, in which a player still plays.
        - ``.gif``: a player's animation.
    overwrite : bool, default False
        Whether to replace a file that is not an unedited export.
    notation : str or dict, optional
        The letters in which a result is written. A view keeps those that it was made with.
    **options
        For a player only: ``step=4`` saves that step, and ``steps="all"``, ``"2-5, 9"`` or
        ``[0, 3]`` saves slides as .pdf or Beamer's .tex, or those steps as .gif.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.save(ex.casino, "casino.tex")
    >>> views.save(views.forward(ex.casino, "126"), "third-step.svg", step=3)
    """
    if hasattr(view, "savefig"):
        _save_matplotlib_figure(view, path, overwrite)
        return
    view = _checked_view(view, notation)
    if options and not hasattr(view, "player"):
        raise InputError(f"Only a player can be saved with {next(iter(options))}=.")
    with using(notation):
        if _is_live(view):
            view.save(path, overwrite=overwrite, **options)
        else:
            save_still(view, path, overwrite)


def _save_matplotlib_figure(figure: "Figure", path: PathLike, overwrite: bool) -> None:
    file = io.BytesIO()
    figure.savefig(file, format=checked_suffix(path, PICTURES).removeprefix("."))
    write_export(path, file.getvalue(), overwrite)


def save_still(view: Any, path: PathLike, overwrite: bool = False) -> None:
    """Write what a view shows now, in the format that the path's ending names."""
    suffix = checked_suffix(path, (*STILLS, ".html"))
    check_replaceable(path, overwrite)
    content: str | bytes
    if suffix == ".html":
        content = _web_page(view, title=Path(path).stem)
    elif suffix == ".tex":
        content = _latex_document(view)
    elif suffix == ".svg":
        content = svg_file(_picture(view))
    else:
        from hmmteach.views.drawing.figure import pdf, png

        content = pdf(_picture(view)) if suffix == ".pdf" else png(_picture(view))
    write_export(path, content, overwrite)


def checked_suffix(path: PathLike, known: tuple[str, ...]) -> str:
    """The path's ending in lower case, which must be one of those known."""
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        hint = " For a model file, use hmmteach.save." if suffix == ".toml" else ""
        raise InputError(f"{path}: the name must end in one of {', '.join(known)}.{hint}")
    return suffix


def _is_live(view: object) -> bool:
    """Whether it is a `Panel`. To ask isinstance would import ipywidgets."""
    return hasattr(view, "offline")


def _checked_view(view: Any, notation: NotationLike) -> Any:
    """The view, or what it hides if it is folded. Refuse whatever cannot be drawn as asked."""
    view = getattr(view, "unfolded", view)
    if not isinstance(view, Displayable | Block | Markup) and not hasattr(view, "still"):
        raise InputError(
            f"A {type(view).__name__} draws nothing. Give a view, such as views.beliefs(…), "
            "or a result, such as a model, a decoding or a proof."
        )
    if isinstance(view, type):
        raise InputError(f"Call the view first: views.{view.__name__}(…).")
    if notation and (_is_live(view) or isinstance(view, Scene | display.Output)):
        raise InputError("This view is already drawn: give notation= when you make it.")
    if _is_live(view):
        view.raise_error()
    display.load_views_of(view)
    return view


def _blocks(view: Any) -> Content:
    if _is_live(view):
        content: Content = view.blocks()
        return content
    is_animation = hasattr(view, "still")
    return display.blocks_of(view.still() if is_animation else view)


def _web_page(view: Any, title: str) -> str:
    page = display.drawn(_blocks(view))
    head = player_head() if "data-hmm-player" in page else Markup()
    return document(title, page, head)


def _picture(view: Any) -> Scene:
    """The view's own picture if it has one, and otherwise a picture of its blocks."""
    own: Scene | None = view.still() if hasattr(view, "still") else display.picture(view)
    return own or scene_of(_blocks(view))


def _latex_document(view: Any) -> str:
    body = display.latex(view)
    if not body:
        items = on_paper(_blocks(view)) or [_picture(view)]
        if len(items) == 1 and isinstance(items[0], Scene):
            return tikz(items[0])  # a page of the picture's own size
        body = latex_of_items(items)
    return f"{PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}\n"
