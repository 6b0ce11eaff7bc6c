"""Small pieces of styled text: a state's name in its colour, and words with code in them."""

import re
from collections.abc import Iterable
from typing import Literal

from markupsafe import Markup, escape

from hmmteach.views.blocks import Content, FoldedPart, Note, Paragraph, SideBySide, Table
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.html.rendering import html_of


def state_name(label: object, j: int | None) -> Markup:
    """A state's label in the colour of emitting state j. A silent state, with None, is muted."""
    colour = "muted" if j is None else state_colour(j)
    return Markup(f'<span class="hmm-{colour}">{escape(shortened(label))}</span>')


def with_code(message: str) -> Markup:
    """What stands in backticks is set as code. A person's own text, in “quotes”, stays as it is."""
    parts = []
    for piece in re.split(r"(“[^”]*”|`[^`]+`)", message):
        if re.fullmatch(r"`[^`]+`", piece):
            parts.append(Markup("<code>{}</code>").format(piece[1:-1]))
        else:
            parts.append(escape(piece))
    return Markup().join(parts)


def table(header: Iterable[object], rows: Iterable[Iterable[object]], caption: str = "") -> Markup:
    """TRANSITIONAL: use blocks.Table."""
    return html_of(Table(header, rows, caption))


def side_by_side(*parts: Content) -> Markup:
    """TRANSITIONAL: use blocks.SideBySide."""
    return html_of(SideBySide(*parts))


def paragraph(*parts: Content) -> Markup:
    """TRANSITIONAL: use blocks.Paragraph."""
    return html_of(Paragraph(*parts))


def note(message: Content, tone: Literal["plain", "good", "bad"] = "plain") -> Markup:
    """TRANSITIONAL: use blocks.Note."""
    return html_of(Note(message, tone))


def folded(summary: Content, content: Content) -> Markup:
    """TRANSITIONAL: use blocks.FoldedPart."""
    return html_of(FoldedPart(summary, content))
