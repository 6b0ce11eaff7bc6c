"""Scenes as SVG: in the theme's colours inside a page, or in print colours as a file."""

import base64
import html
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from markupsafe import Markup

from hmmteach.views.drawing.lettering import BASELINE_DROP, runs
from hmmteach.views.drawing.palette import COLOURS, print_colour
from hmmteach.views.drawing.scene import (
    FONT_SIZE,
    Area,
    Box,
    Group,
    Line,
    Point,
    Scene,
    Series,
    Shape,
    Text,
)

Paint: TypeAlias = Callable[[str], str]  # from the name of a colour to what the SVG says

LARGEST_FALLBACK = 200_000  # characters of an image that stands in for a picture
WIDEST_TO_SHRINK = 520  # pixels. On a phone, a wider picture scrolls.
_THEMED = {name: f"var(--hmm-{name})" for name in COLOURS}
_FONT = 'font-family="DejaVu Sans, Verdana, sans-serif"'
escape = lru_cache(maxsize=4096, typed=True)(html.escape)  # the same few keys and labels recur
_DASHES = ' stroke-dasharray="5 4"'
_STRAIGHT_LINE = "M%.1f %.1fL%.1f %.1f"


def svg(scene: Scene, css: str = "") -> Markup:
    """The scene for an element of class `hmm`. It is sized in ems, to grow with the type."""
    body = elements(scene.shapes)
    role = "group" if 'role="button"' in body else "img"
    classes = f"hmm-scene {css}".strip()
    return Markup(
        f'<svg class="{classes}" role="{role}" {_svg_attributes(scene)} '
        f'style="width:{scene.width / FONT_SIZE:.3f}em">{body}</svg>'
    )


def svg_file(scene: Scene) -> str:
    """The scene as a file of its own, on white paper."""
    shapes = [Box(0, 0, scene.width, scene.height, "paper"), *scene.shapes]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {_svg_attributes(scene)} '
        f'width="{scene.width:.0f}" height="{scene.height:.0f}" '
        f"{_FONT}>{elements(shapes, print_colour)}</svg>\n"
    )


def image(scene: Scene) -> Markup:
    """The scene as an <img> in print colours, which is the one form that every viewer shows."""
    source = "data:image/svg+xml;base64," + base64.b64encode(svg_file(scene).encode()).decode()
    return Markup(
        f'<img src="{source}" alt="{escape(scene.description)}" width="{scene.width:.0f}">'
    )


def svg_and_image(scene: Scene) -> Markup:
    """The scene in both forms, for a notebook, which strips out SVG until it is trusted.

    The stylesheet shows the SVG if that has survived, and then hides the image. An image that is
    too large is left out, and only its description is kept.
    """
    fallback = image(scene)
    if len(fallback) >= LARGEST_FALLBACK:
        fallback = Markup(f'<img alt="{escape(scene.description)}">')
    if narrow := scene.for_a_phone():
        drawn = svg(scene, "hmm-wide") + svg(narrow, "hmm-narrow hmm-shrinks")
    else:
        drawn = svg(scene, "hmm-shrinks" if scene.width <= WIDEST_TO_SHRINK else "")
    return Markup(f'<span class="hmm-drawn" style="display:none">{drawn}</span>{fallback}')


def _svg_attributes(scene: Scene) -> str:
    """The attributes that every <svg> has."""
    return (
        f'aria-label="{escape(scene.description)}" fill="none" stroke-linejoin="round" '
        f'viewBox="0 0 {scene.width:.1f} {scene.height:.1f}"'
    )


def elements(shapes: Iterable[Shape], paint: Paint = _THEMED.__getitem__) -> str:
    """The shapes as SVG elements, by default in the colours of the page's theme."""
    parts = []
    for shape in shapes:  # This runs at every move of a slider, and `type` is the quickest test.
        if type(shape) is Line:
            pen = _pen(paint, shape.stroke, shape.width, shape.opacity, shape.dashed, shape.key)
            if shape.rounded:
                pen += ' stroke-linecap="round"'
            parts.append(f'<path d="{_path(shape.points)}"{pen}/>')
        elif type(shape) is Text:
            parts.append(_text(shape, paint))
        elif type(shape) is Box:
            parts.append(_rect(shape, paint))
        elif type(shape) is Area:
            fill = f'fill="{paint(shape.fill)}" fill-opacity="{shape.opacity:.2f}"'
            parts.append(f'<path d="{_path(shape.points)}" {fill}/>')
        elif type(shape) is Group:
            parts.append(_group(shape, paint))
        elif isinstance(shape, Series):
            parts.append(elements(shape.in_pixels(), paint))
    return "".join(parts)


@lru_cache(maxsize=4096)
def _pen(paint: Paint, stroke: str, width: float, opacity: float, dashed: bool, key: str) -> str:
    """The attributes of a line, apart from its points."""
    attributes = f' stroke="{paint(stroke)}" stroke-width="{width:g}"'
    if opacity < 1:
        attributes += f' opacity="{opacity:.2f}"'
    if key:
        attributes += f' data-key="{escape(key)}"'
    if dashed:
        attributes += _DASHES
    return attributes


@lru_cache(maxsize=4096)  # a slider leaves most boxes as they were
def _rect(box: Box, paint: Paint) -> str:
    attributes = (
        f'x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'
    )
    if box.radius:
        attributes += f' rx="{box.radius:g}"'
    if box.fill:
        attributes += f' fill="{paint(box.fill)}"'
    if box.opacity < 1:
        attributes += f' fill-opacity="{box.opacity:.2f}"'
    if box.stroke:
        attributes += f' stroke="{paint(box.stroke)}" stroke-width="{box.stroke_width:g}"'
    if box.dashed:
        attributes += _DASHES
    return f"<rect {attributes}/>"


@lru_cache(maxsize=4096)
def _text_style(paint: Paint, size: float, fill: str, anchor: str, bold: bool) -> str:
    """The attributes of a text, apart from its place."""
    attributes = f'font-size="{size:g}" fill="{paint(fill)}" text-anchor="{anchor}"'
    if bold:
        attributes += ' font-weight="600"'
    return attributes


def _text(text: Text, paint: Paint) -> str:
    # The baseline is set by hand, because viewers disagree about dominant-baseline.
    baseline = text.y + BASELINE_DROP * text.size
    style = _text_style(paint, text.size, text.fill, text.anchor, text.bold)
    attributes = f'x="{text.x:.1f}" y="{baseline:.1f}" {style}'
    if not text.upright:
        attributes += f' transform="rotate(-90 {text.x:.1f} {text.y:.1f})"'
    return f"<text {attributes}>{_spans(text.text, text.size)}</text>"


@lru_cache(maxsize=4096, typed=True)
def _spans(text: str, size: float) -> str:
    """The inside of a <text>: a <tspan> for each run that is not in the plain style."""
    spans = []
    height = 0.0  # of the run before, above the baseline; SVG's dy counts from there
    for run in runs(text):
        rise = run.rise * size
        style = ""
        if rise != height:
            style += f' dy="{height - rise:.1f}"'
        if run.script:
            style += f' font-size="{size * run.scale:g}"'
        if run.italic:
            style += ' font-style="italic"'
        if run.bold:
            style += ' font-weight="600"'
        spans.append(f"<tspan{style}>{escape(run.text)}</tspan>" if style else escape(run.text))
        height = rise
    return "".join(spans)


def _group(group: Group, paint: Paint) -> str:
    inside = elements(group.shapes, paint)
    if group.label:  # on the first shape, so that a reader goes on to speak the group's text
        # The first space is the one after the name of that shape's tag.
        inside = inside.replace(" ", f' role="img" aria-label="{escape(group.label)}" ', 1)
    attributes = ""
    if group.dx or group.dy:
        attributes += f' transform="translate({group.dx:.1f} {group.dy:.1f})"'
    if group.since or group.until is not None:
        attributes += f' data-since="{group.since}"'
    if group.until is not None:
        attributes += f' data-until="{group.until}"'
    if group.link is not None:
        attributes += f' data-link="{group.link}" role="button" tabindex="-1"'
    if group.key:
        attributes += f' data-key="{escape(group.key)}"'
    if group.key and group.label and group.link is None:
        attributes += ' role="button" tabindex="0"'
    if group.role:
        attributes += f' class="{group.role}"'
    return f"<g{attributes}>{inside}</g>"


def _path(points: Sequence[Point | None]) -> str:
    """SVG's commands for the points, such as "M0.0 0.0L5.0 2.0" (move, then draw a line)."""
    if len(points) == 2:  # Most lines are one edge of a trellis, and need no loop.
        start, end = points
        if start is not None and end is not None:
            return _STRAIGHT_LINE % (*start, *end)
    move, draw = "M%.1f %.1f", "L%.1f %.1f"
    # To format all the numbers at once is twice as quick as to format each.
    template = ""
    numbers: list[float] = []
    command = move
    for point in points:
        if point is None:
            command = move
        else:
            template += command
            numbers.extend(point)
            command = draw
    return template % tuple(numbers)
