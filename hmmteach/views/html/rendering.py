"""Blocks as HTML."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from markupsafe import Markup, escape

from hmmteach.views.blocks import (
    Container,
    Content,
    FoldedPart,
    Formula,
    Listing,
    Note,
    OwnHtml,
    Prose,
    SideBySide,
    Stack,
    Table,
)
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.svg import svg
from hmmteach.views.html.maths import maths, prose

PictureWriter: TypeAlias = Callable[[Scene], str]


def html_of(content: Content, write_picture: PictureWriter = svg) -> Markup:
    """The content as HTML, for an element of the class `hmm`. A plain `str` is escaped."""
    return Markup(_html(content, write_picture))


def prerendered(content: Content) -> OwnHtml:
    """The same content with its HTML already written, for a block that is cached and reused."""
    return OwnHtml(html_of(content), on_paper=content)


def _html(content: object, write_picture: PictureWriter) -> str:
    def inside(*parts: object) -> str:
        return "".join([_html(part, write_picture) for part in parts])

    match content:
        case Markup():
            return content
        case str():
            return escape(content)
        case OwnHtml():
            return content.html
        case Stack():
            return inside(*content.parts)
        case Container():
            return f"<{content.tag}{_attributes(content)}>{inside(*content.parts)}</{content.tag}>"
        case Formula():
            return maths(content.latex, content.display)
        case Prose():
            return prose(content.markdown)
        case Table():
            return _table(content, write_picture)
        case SideBySide():
            return f'<div class="hmm-row">{inside(*content.parts)}</div>'
        case Note():
            return f'<div class="hmm-note hmm-{content.tone}">{inside(content.message)}</div>'
        case FoldedPart():
            summary = f"<summary>{inside(content.summary)}</summary>"
            return f"<details>{summary}{inside(content.content)}</details>"
        case Listing():
            return f"<pre{_class_attribute(content.css)}>{escape(content.text)}</pre>"
        case Scene():
            return write_picture(content)
        case _:  # a number in a table
            return escape(content)


def _class_attribute(css: str) -> str:
    return f' class="{escape(css)}"' if css else ""


def _attributes(container: Container) -> str:
    others = [f' {name}="{escape(value)}"' for name, value in container.attributes.items()]
    return _class_attribute(container.css) + "".join(others)


def _table(table: Table, write_picture: PictureWriter) -> str:
    def cell(item: object) -> str:
        # Most cells are text, and a large table is redrawn at every move of a slider.
        return item if type(item) is Markup else _html(item, write_picture)

    def column_heading(item: object) -> str:
        # A screen reader would announce an empty <th> as a heading.
        return "<td></td>" if item == "" else f'<th scope="col">{cell(item)}</th>'

    def row(items: Iterable[object]) -> str:
        heading, *others = items
        cells = "".join([f"<td>{cell(item)}</td>" for item in others])
        return f'<tr><th scope="row">{cell(heading)}</th>{cells}</tr>'

    caption = f"<caption>{cell(table.caption)}</caption>" if table.caption else ""
    head = "".join(map(column_heading, table.header))
    body = "".join(map(row, table.rows))
    return (
        f'<div class="hmm-table"><table>{caption}<thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )
