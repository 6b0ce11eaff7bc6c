"""The stylesheet, and the wrappers that put content under it."""

import base64
from functools import cache
from pathlib import Path

from markupsafe import Markup

from hmmteach.views.drawing.palette import COLOURS

_VIEWS = Path(__file__).parents[1]
_DARK_HOSTS = (  # Jupyter, VS Code and Colab
    '[data-jp-theme-light="false"],.vscode-dark,[data-vscode-theme-kind="vscode-dark"],'
    'html[theme="dark"]'
)


@cache
def asset(name: str) -> str:
    """A stylesheet or script, by its path under views/."""
    return (_VIEWS / name).read_text(encoding="utf-8")


@cache
def stylesheet(with_font: bool = True) -> str:
    """The CSS of every view, with the maths font inside it unless that is left out."""
    classes = "".join(f".hmm .hmm-{name}{{color:var(--hmm-{name})}}" for name in COLOURS)
    css = _themes() + asset("html/style.css") + classes
    if not with_font:
        return css
    font = base64.b64encode((_VIEWS / "html" / "maths.woff2").read_bytes()).decode()
    return f'@font-face{{font-family:"hmmteach-maths";src:url(data:font/woff2;base64,{font})}}{css}'


def _themes() -> str:
    """A notebook follows its host's theme, and a page of its own follows the reader's system."""
    light = _theme("light", {name: shade for name, (shade, _) in COLOURS.items()})
    dark = _theme("dark", {name: shade for name, (_, shade) in COLOURS.items()})
    outermost_view = ".hmm:not(.hmm *)"
    return (
        f"{outermost_view}{light}"
        f":is({_DARK_HOSTS}) {outermost_view}{dark}"
        f"@media screen and (prefers-color-scheme:dark){{body.hmm.hmm-page{dark}}}"
    )


def _theme(scheme: str, colours: dict[str, str]) -> str:
    """The body of a CSS rule that sets a variable for each colour, such as --hmm-ink."""
    variables = "".join(f"--hmm-{name}:{colour};" for name, colour in colours.items())
    return f"{{color-scheme:{scheme};{variables}}}"


def view_element(content: str) -> Markup:
    """The element that every view stands in, and that the stylesheet applies to."""
    # mathjax_ignore keeps JupyterLab from typesetting a label that holds a dollar sign.
    return Markup('<div class="hmm mathjax_ignore tex2jax_ignore">{}</div>').format(content)


def styled(content: str) -> Markup:
    """Content that brings its own stylesheet, as a cell's output must."""
    return Markup(f"<style>{stylesheet('<math' in content)}</style>") + view_element(content)


def document(title: str, content: str, head: str = "") -> str:
    """A whole page that needs no other file."""
    return str(
        Markup(
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            '<link rel="icon" href="data:,"><title>{}</title><style>{}</style>{}</head>\n'
            '<body class="hmm hmm-page"><main>{}</main></body></html>\n'
        ).format(title, Markup(stylesheet("<math" in content)), head, content)
    )
