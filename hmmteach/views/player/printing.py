"""One frame of an animation as a still picture, with its caption set as text below it."""

from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from hmmteach.notation.inline import as_html
from hmmteach.views.drawing.lettering import plain, text_width, wrapped
from hmmteach.views.drawing.scene import (
    Box,
    Group,
    Scene,
    Shape,
    Text,
    at_frame,
    beside,
    padded,
    scaled,
    stacked,
)
from hmmteach.views.player.animation import Frame, Page
from hmmteach.views.player.caption import Equation, Insert, Sentence, Term

NARROWEST_CAPTION = 620
MOST_ENLARGED = 1.6  # a caption on a slide
LINE_HEIGHT = 24
INSET_GAP = 16


def printed(
    page: Page,
    step: int,
    *,
    for_slide: bool = False,
    with_rule: bool = True,
    caption_width: float = NARROWEST_CAPTION,
) -> Scene:
    """The page's picture at that step, above its general formula and its caption.

    The caption is as wide as the picture, or as `caption_width` if that is more. A slide shrinks
    a wide picture, so `for_slide` enlarges the caption to make up for that.
    """
    frame = page.frames[step]
    shapes = [*at_frame(page.scene.shapes, step), *frame.overlay]
    picture = Scene(page.scene.width, page.scene.height, shapes, page.scene.description)
    if page.gutter:
        picture = beside(page.gutter, picture, gap=0)

    inset_width = page.inset.width + INSET_GAP if page.inset else 0
    least_room = caption_width + inset_width / 2  # the inset takes half its room from the caption
    room = max(picture.width, least_room)
    scale = min(MOST_ENLARGED, room / least_room) if for_slide else 1
    below = _caption(frame, page.part, room / scale - inset_width, with_rule)
    if page.inset:
        below = beside(below, _lit_parts(page.inset, frame), gap=INSET_GAP)
    if for_slide:
        below = scaled(below, scale)
    return padded(stacked(picture, below), 12)


def _lit_parts(inset: Scene, frame: Frame) -> Scene:
    """The inset without the groups that only other frames light up."""
    shown_keys = {"", *(key for key, _, _ in frame.lit)}
    shapes = [
        shape for shape in inset.shapes if not isinstance(shape, Group) or shape.key in shown_keys
    ]
    return Scene(inset.width, inset.height, shapes, "")


def _caption(frame: Frame, footnote: str, width: float, with_rule: bool) -> Scene:
    """From top to bottom: the frame's general formulas, its paragraphs, and the footnote."""
    parts = []
    if with_rule:
        parts += [_muted_text(as_html(rule), width, 15) for rule in frame.rule.splitlines()]
    for paragraph in frame.caption:
        parts += _paragraph(paragraph, width)
    parts.append(_muted_text(footnote, width, 12))
    return stacked(*parts, gap=2)


def _paragraph(paragraph: Sentence | Equation | Insert, width: float) -> list[Scene]:
    """The scenes that show one paragraph, from top to bottom."""
    match paragraph:
        case Sentence():
            return [_text(line, width) for line in paragraph.text.splitlines()]
        case Insert():
            return [_text(line, width) for line in paragraph.on_paper]
        case Equation() if paragraph.terms:
            return [_equation(paragraph, width)]
        case Equation():
            return [_text(_without_boxes(paragraph), width)]


def _text(html: str, width: float, size: float = 14, colour: str = "ink") -> Scene:
    """Styled text as wrapped lines."""
    lines = wrapped(Markup(html), width, size) if html else []
    texts = [
        Text(0, 13 + LINE_HEIGHT * row, line, size, colour, "start")
        for row, line in enumerate(lines)
    ]
    return Scene(width, LINE_HEIGHT * len(lines), texts, " ".join(map(plain, lines)))


def _muted_text(html: str, width: float, size: float) -> Scene:
    """Lesser text, which the picture's description leaves out."""
    scene = _text(html, width, size, "muted")
    scene.description = ""
    return scene


class _Piece(NamedTuple):
    """A part of an equation that is never split. Its shapes are centred on x = 0."""

    width: float
    shapes: list[Shape]


def _equation(equation: Equation, width: float) -> Scene:
    """An equation whose terms stand in boxes, each with its note beneath, as in the player."""
    placed = []
    x, y = 0.0, 15.0
    for piece in _pieces(equation, width):
        if x > 0 and x + piece.width > width:
            x = 24  # the equation goes on, indented, under the notes of this line
            y += 2 * LINE_HEIGHT
        placed.append(Group(piece.shapes, x + piece.width / 2, y))
        x += piece.width + 5
    return Scene(width, y + 32, placed, _text(_without_boxes(equation), width).description)


def _without_boxes(equation: Equation) -> str:
    """The equation as one line of text, with no notes."""
    line = equation.texts[0]
    for term, text_after in zip(equation.terms, equation.texts[1:], strict=True):
        line += f"{term.text}{text_after}"
    return line


def _pieces(equation: Equation, width: float) -> Iterator[_Piece]:
    """The terms, and the words before, between and after them."""
    yield from _words(equation.texts[0], width)
    for term, text_after in zip(equation.terms, equation.texts[1:], strict=True):
        yield _boxed_term(term)
        yield from _words(text_after, width)


def _words(html: str, width: float) -> list[_Piece]:
    lines = wrapped(Markup(html), width)
    return [_Piece(text_width(line), [Text(0, 0, line)]) for line in lines if plain(line)]


def _boxed_term(term: Term) -> _Piece:
    """A term that lost in Viterbi's maximum has an empty, dashed box."""
    colour = term.colour
    text, note = Markup(term.text), Markup(term.note)
    width = text_width(text) + 10
    box = Box(-width / 2, -11, width, 22, colour, colour, radius=5, opacity=0.1)
    if term.beaten:
        box = box._replace(opacity=0, dashed=True)
    shapes: list[Shape] = [box, Text(0, 0, text, fill=colour), Text(0, 22, note, 12, colour)]
    return _Piece(max(width, text_width(note, 12)), shapes)
