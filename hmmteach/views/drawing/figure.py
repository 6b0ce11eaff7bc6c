"""Scenes as PNG and PDF, drawn straight onto matplotlib's renderers.

An artist for each shape would take several times as long. In a renderer y runs up, and here a
point is a complex number.
"""

import io
import math
import warnings
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D, BboxBase
from PIL import Image

from hmmteach.views.drawing.lettering import BASELINE_DROP, runs
from hmmteach.views.drawing.palette import print_colour
from hmmteach.views.drawing.scene import Area, Box, Line, Point, Scene, Text, leaves, strokes

POINTS_PER_INCH = 72
# matplotlib ships the first. The others, where installed, supply Chinese, Japanese and Korean.
_FONTS = ["DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS"]
_TYPESETTER = TextToPath()
_OUTLINE_SIZE = _TYPESETTER.FONT_SCALE  # the size of type at which it gives outlines
_SHARE_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


def image(scene: Scene, scale: float = 1) -> Image.Image:
    """The scene on white paper, with `scale` pixels to the unit."""
    width, height = math.ceil(scene.width * scale), math.ceil(scene.height * scale)
    renderer: Any = RendererAgg(width, height, POINTS_PER_INCH * scale)
    paper = Box(-2, -2, scene.width + 4, scene.height + 4, "paper")
    _Painter(renderer, scale).draw(Scene(scene.width, scene.height, [paper, *scene.shapes], ""))
    return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


def png(scene: Scene, scale: float = 2) -> bytes:
    """A PNG file, with `scale` pixels to the unit."""
    file = io.BytesIO()
    image(scene, scale).save(file, "PNG", compress_level=3)
    return file.getvalue()


def pdf(*scenes: Scene) -> bytes:
    """A PDF file with a page for each scene, and one point to the unit."""
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with PdfPages(file) as pages:
        for scene in scenes:
            figure = Figure((scene.width / POINTS_PER_INCH, scene.height / POINTS_PER_INCH))
            figure.add_artist(Picture(scene, figure.bbox))
            pages.savefig(figure, bbox_inches=figure.bbox_inches)
    return file.getvalue()


class Picture(Artist):
    """A scene as one artist, which fills as much of `box` as its shape allows."""

    zorder = 3

    def __init__(self, scene: Scene, box: BboxBase) -> None:
        super().__init__()
        self.scene = scene
        self.box = box

    def draw(self, renderer: RendererBase) -> None:
        scale = min(self.box.width / self.scene.width, self.box.height / self.scene.height)
        _Painter(renderer, scale).draw(self.scene, complex(self.box.x0, self.box.y0))


class _SetRun(NamedTuple):
    """A run of text in one font, and its place from the start of its line."""

    text: str
    font: FontProperties
    size: float
    offset: complex


class _Painter:
    """Draws on a renderer, with `scale` of its pixels to each unit of a scene."""

    def __init__(self, renderer: RendererBase, scale: float) -> None:
        self.renderer = renderer
        self.scale = scale
        self.points_per_unit: Any = scale / np.asarray(renderer.points_to_pixels(1.0))

    def draw(self, scene: Scene, corner: complex = 0) -> None:
        """`corner` is the pixel at which the scene's bottom left corner goes."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a missing letter
            for shape, dx, dy in leaves(scene.shapes):
                if isinstance(shape, Text):
                    anchor = complex(shape.x + dx, scene.height - shape.y - dy)
                    self._write(shape, anchor + corner / self.scale)
                else:
                    # From the scene's units, in which y runs down, to the renderer's pixels.
                    placed = Affine2D().translate(dx, dy - scene.height)
                    placed.scale(self.scale, -self.scale).translate(corner.real, corner.imag)
                    self._paint(shape, placed)

    def _paint(self, shape: Box | Line | Area, placed: Affine2D) -> None:
        pen: Any = self.renderer.new_gc()
        pen.set_linewidth(0)
        if isinstance(shape, Line):
            self._set_stroke(pen, shape, shape.width, shape.opacity)
            if shape.rounded:
                pen.set_capstyle("round")
                pen.set_snap(False)  # to whole pixels, which would leave a short stroke no length
        elif isinstance(shape, Box):
            self._set_stroke(pen, shape, shape.stroke_width, opacity=1)
        fill = None
        if not isinstance(shape, Line) and shape.fill:
            fill = to_rgba(print_colour(shape.fill), shape.opacity)
        path = _box_path(shape) if isinstance(shape, Box) else path_through(shape.points)
        self.renderer.draw_path(pen, path, placed, fill)
        pen.restore()

    def _set_stroke(self, pen: Any, shape: Box | Line, width: float, opacity: float) -> None:
        if shape.stroke:
            pen.set_foreground(to_rgba(print_colour(shape.stroke), opacity))
            pen.set_linewidth(self.points_per_unit * width)
            pen.set_dashes(0, [5, 4] if shape.dashed else None)

    def _write(self, text: Text, anchor: complex) -> None:
        """`anchor` is the text's place in the units of the scene, but with y running up."""
        colour = to_rgba(print_colour(text.fill))
        pen = self.renderer.new_gc()
        pen.set_foreground(colour)
        pen.set_linewidth(0)
        pen.set_snap(False)
        set_runs, width = _set_line(text)
        start = -width * _SHARE_BEFORE_ANCHOR[text.anchor]
        direction = 1 if text.upright else 1j
        angle = 0 if text.upright else 90
        for run in set_runs:
            at = (anchor + (start + run.offset) * direction) * self.scale
            if isinstance(self.renderer, RendererAgg):  # pixels, for which outlines will do
                outline, _ = _outline(run.text, run.font)
                placed = Affine2D().scale(run.size * self.scale / _OUTLINE_SIZE)
                placed.rotate_deg(angle).translate(at.real, at.imag)
                self.renderer.draw_path(pen, outline, placed, colour)
            else:
                self._write_as_text(pen, run, at, angle)
        pen.restore()

    def _write_as_text(self, pen: Any, run: _SetRun, at: complex, angle: float) -> None:
        """Unlike an outline, this can be searched and copied in a PDF."""
        font = run.font.copy()
        font.set_size(run.size * self.points_per_unit)
        y = at.imag
        if self.renderer.flipy():
            _, canvas_height = self.renderer.get_canvas_width_height()
            y = canvas_height - y
        self.renderer.draw_text(pen, at.real, y, run.text, font, angle)


def path_through(points: Iterable[Point | None]) -> Path:
    """The points of a line or an area as a matplotlib Path."""
    return Path.make_compound_path(*map(Path, strokes(points)))


def _box_path(box: Box) -> Path:
    radius = min(box.radius, box.width / 2, box.height / 2)
    if radius and box.width == box.height == 2 * radius:
        return Path.circle((box.x + radius, box.y + radius), radius)
    return BoxStyle.Round(0, radius)(box.x, box.y, box.width, box.height, 1)


def _set_line(text: Text) -> tuple[list[_SetRun], float]:
    """The text's runs, placed one after another; and the width of them all."""
    set_runs = []
    width = 0.0
    for run in runs(text.text):
        font = _font(run.italic, run.bold or text.bold)
        size = text.size * run.scale
        rise = (run.rise - BASELINE_DROP) * text.size
        set_runs.append(_SetRun(run.text, font, size, complex(width, rise)))
        _, outline_width = _outline(run.text, font)
        width += outline_width * size / _OUTLINE_SIZE
    return set_runs, width


@cache
def _font(italic: bool, bold: bool) -> FontProperties:
    installed = fontManager.get_font_names()
    return FontProperties(
        family=[name for name in _FONTS if name in installed],
        style="oblique" if italic else "normal",
        weight="bold" if bold else "normal",
        size=_OUTLINE_SIZE,
    )


@lru_cache(maxsize=8192)
def _outline(text: str, font: FontProperties) -> tuple[Path, float]:
    """The shape and the width of some text."""
    if len(text) > 1 and text.isascii():
        return _outline_by_letters(text, font)
    corners, codes = _TYPESETTER.get_text_path(font, text)
    # Measured alone, the text would lose the space at its two ends.
    width = _measured(f"|{text}|", font) - _measured("||", font)
    return Path(np.reshape(corners, (-1, 2)), np.array(codes, Path.code_type)), width


def _outline_by_letters(text: str, font: FontProperties) -> tuple[Path, float]:
    """Setting type is slow, so numbers and plain words reuse the outlines of their letters."""
    corners = []
    codes: list[Any] = []
    x = 0.0
    for letter in text:
        outline, width = _outline(letter, font)
        corners.append(np.add(outline.vertices, (x, 0)))
        codes.append(outline.codes)
        x += width
    return Path(np.concatenate(corners), np.concatenate(codes)), x


def _measured(text: str, font: FontProperties) -> float:
    width, _, _ = _TYPESETTER.get_text_width_height_descent(text, font, False)
    return width
