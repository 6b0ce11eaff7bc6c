"""LaTeX and Markdown as HTML with MathML, which needs no script and no network."""

import html
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A function such as \ln, with the character before it and whatever comes after it.
_FUNCTION = re.compile(r"([\w})]?)\s*\\(ln|log|exp|arg)(?![a-zA-Z])\s*(?=(\\left|.|$))")
_THIN_SPACE = r"\,"
# The environments of amsmath, with the columns of the array that looks the same.
_ARRAY_COLUMNS = {"aligned|align|split": "rlrlrl", "gathered|gather|multline": "c"}
_BRACKETS = ("(", ")", "[", "]", "{", "}")


@lru_cache(maxsize=2048)
def maths(latex: str, block: bool = False) -> Markup:
    """Typeset a formula as HTML. One that cannot be read is shown as it was typed."""
    root = mathml(latex, block)
    if root is None:
        return Markup("<code>{}</code>").format(latex)
    root.set("data-tex", latex)  # so that the page keeps the source of each formula
    # The converter's own serialiser unescapes everything, which would turn \text{<b>} into a tag.
    return Markup(tostring(root, encoding="unicode"))


def mathml(latex: str, block: bool = False) -> Element | None:
    """A formula as a tree of MathML, or None if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(_prepared(latex), display="block" if block else "inline")
    except Exception:  # the converter's errors share no base class
        return None
    for element in root.iter():
        _correct(element)
    return root


def _prepared(latex: str) -> str:
    """Rewrite what the converter would misprint: amsmath's environments, and function names."""
    latex = re.sub(r"\\(begin|end)\{equation\*?\}|\\nonumber|\\notag", "", latex)
    for names, columns in _ARRAY_COLUMNS.items():
        latex = re.sub(rf"\\begin\{{({names})\*?\}}", rf"\\begin{{array}}{{{columns}}}", latex)
        latex = re.sub(rf"\\end\{{({names})\*?\}}", r"\\end{array}", latex)
    return _FUNCTION.sub(_spaced_function, latex)


def _spaced_function(found: re.Match[str]) -> str:
    """Add the thin spaces that TeX puts around a function's name, and the converter leaves out."""
    before, name, after = found.groups()
    written = rf"\text{{{name}}}"
    if before:
        written = f"{before} {_THIN_SPACE}{written}"
    if after not in ("(", "[", "_", "^", r"\left"):
        written += _THIN_SPACE
    return written


def _correct(element: Element) -> None:
    """Make one element of the converter's MathML safe, and make it look as it would in TeX."""
    if element.text:
        element.text = html.unescape(element.text)
    element.attrib.pop("href", None)
    element.attrib.pop("style", None)
    if element.tag == "mo":
        # TeX stretches a bracket only after \left or \right; MathML would stretch them all.
        if element.text in (*_BRACKETS, "|") and "form" not in element.attrib:
            element.attrib.setdefault("stretchy", "false")
        if element.text in (*_BRACKETS, "/"):
            element.attrib |= {"lspace": "0", "rspace": "0"}
    if element.tag == "mover" and element[-1].text in ("^", "&#x0005E;"):
        element.set("accent", "true")
        element[-1].text = "ˆ"


@cache
def markdown_parser(raw_html: bool = False) -> "MarkdownIt":
    """The parser of CommonMark with tables, $…$ formulas and amsmath's environments."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def formula(latex: str, options: dict[str, Any]) -> str:
        return str(maths(latex, options["display_mode"]))

    parser = MarkdownIt("commonmark", {"html": raw_html}).enable("table")
    parser.use(amsmath_plugin, renderer=lambda latex: maths(latex, block=True))
    return parser.use(dollarmath_plugin, renderer=formula, double_inline=True, allow_labels=False)


def prose(markdown: str, *, raw_html: bool = False) -> Markup:
    """Render Markdown with $…$ formulas. HTML in it stays text unless `raw_html` is set."""
    return Markup(markdown_parser(raw_html).render(markdown))
