"""What a view is made of: paragraphs, formulas, tables and pictures, as plain data.

A view says what it shows, and three renderers decide how:

- `html.rendering.html_of` writes it as HTML, for a notebook or a web page;
- `export.paper_scene.scene_of` draws it as one picture, for .svg, .pdf and .png;
- `export.paper_latex.latex_of` writes it as LaTeX.

The last two are together called "paper". For example::

    Stack(
        Paragraph("The likelihood is ", Formula("L = 0.25"), "."),
        Table(["state", "share"], [["hot", 0.7], ["cold", 0.3]]),
    )

Text is a `str`, which is always shown as it is, or a `Markup` for one run of styled text. Paper
knows the tags b, i, sub, sup, small and br in a `Markup`. It drops any other tag, such as a
coloured span, and keeps the text inside. So a formula, a table or a picture is always a block of
its own, and never a part of a `Markup`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from markupsafe import Markup

from hmmteach.views.drawing.scene import Scene

LINE_BREAK = Markup("<br>")


class Block:
    """A part of a view. It is not changed once it is made, so views may share it."""

    def __html__(self) -> Markup:
        """Let a block stand in `Markup.format` or in a template, on a page that is only HTML."""
        from hmmteach.views.html.rendering import html_of

        return html_of(self)


Content: TypeAlias = Block | Scene | str  # The empty string stands for nothing.


class Stack(Block):
    """Several parts, one after another, with nothing around them."""

    def __init__(self, *parts: Content) -> None:
        self.parts = parts

    def __bool__(self) -> bool:
        return any(self.parts)


class Container(Block):
    """Parts inside one HTML element. Its `css` class and other `attributes` matter only there."""

    default_tag = "div"

    def __init__(
        self,
        *parts: Content,
        css: str = "",
        tag: str = "",
        attributes: Mapping[str, object] | None = None,
    ) -> None:
        self.parts = parts
        self.css = css
        self.tag = tag or self.default_tag
        self.attributes = attributes or {}


class Section(Container):
    """Parts that belong together, such as a card. It starts on a new line."""


class Paragraph(Container):
    """Running text and formulas."""

    default_tag = "p"


class Heading(Container):
    """A title. It is bold on paper."""

    default_tag = "h2"


class Phrase(Container):
    """Text and formulas within a line. On paper, a phrase with a `css` class has space around."""

    default_tag = "span"


class SideBySide(Block):
    """Parts in a row, which goes on below where there is no more room."""

    def __init__(self, *parts: Content) -> None:
        self.parts = parts


class Table(Block):
    """The first item of each row is its heading. An item is any content, or a number."""

    def __init__(
        self, header: Iterable[object], rows: Iterable[Iterable[object]], caption: Content = ""
    ) -> None:
        self.header = list(header)
        self.rows = [list(row) for row in rows]
        self.caption = caption


@dataclass(frozen=True, eq=False)
class Formula(Block):
    """Mathematics in LaTeX. With `display`, it stands on a line of its own."""

    latex: str
    display: bool = False


@dataclass(frozen=True, eq=False)
class Prose(Block):
    """Markdown, with formulas between dollar signs."""

    markdown: str


@dataclass(frozen=True, eq=False)
class Listing(Block):
    """Lines whose spaces matter, such as code. A `Markup` may colour them."""

    text: str
    css: str = ""


@dataclass(frozen=True, eq=False)
class Note(Block):
    """A message that stands out, with a bar at its side."""

    message: Content
    tone: Literal["plain", "good", "bad"] = "plain"


@dataclass(frozen=True, eq=False)
class FoldedPart(Block):
    """Content that is hidden until its summary is clicked. Paper shows both."""

    summary: Content
    content: Content


@dataclass(frozen=True, eq=False)
class OwnHtml(Block):
    """HTML that no other block describes, such as a form or a script.

    Paper shows `on_paper` in its place, which by default is nothing.
    """

    html: Markup
    on_paper: Content = ""


def bold(*parts: Content) -> Phrase:
    """The parts in bold type."""
    return Phrase(*parts, tag="b")


def small(*parts: Content) -> Phrase:
    """The parts in small type."""
    return Phrase(*parts, tag="small")


def separated(separator: Content, parts: Iterable[Content]) -> Stack:
    """The parts with the separator between them, as `str.join` would put it."""
    joined: list[Content] = []
    for part in parts:
        if joined:
            joined.append(separator)
        joined.append(part)
    return Stack(*joined)


def style_block(css: str) -> OwnHtml:
    """A stylesheet that a view brings with it. Paper leaves it out."""
    return OwnHtml(Markup(f"<style>{css}</style>"))
