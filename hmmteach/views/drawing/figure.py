"""Scenes as PNG and PDF, drawn straight onto matplotlib's renderers."""

import io
import warnings
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from hmmteach.core.numbers import Array
from hmmteach.views.drawing.lettering import SCRIPT_RISE, SCRIPT_SCALE, runs
from hmmteach.views.drawing.palette import print_colour
from hmmteach.views.drawing.scene import Area, Box, Line, Scene, Text, leaves, strokes

# matplotlib ships the first. The others, where installed, supply Chinese, Japanese and Korean.
_FONTS = ["DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS"]


def rendered(scene: Scene, file_format: str, scale: float = 2, maker: str = "") -> bytes:
    """A "png" with `scale` pixels to the unit, or a "pdf" with one point to the unit."""
    file, metadata = io.BytesIO(), {"Creator": maker}
    _figure(scene).savefig(file, format=file_format, dpi=72 * scale, metadata=metadata)
    return file.getvalue()


def pixels(scene: Scene) -> Array:
    """RGBA, one pixel to the unit."""
    canvas: Any = FigureCanvasAgg(_figure(scene))
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def _figure(scene: Scene) -> Figure:
    figure = Figure((scene.width / 72, scene.height / 72), 72, facecolor=print_colour("paper"))
    figure.add_artist(_SceneArtist(scene))
    return figure


@cache
def _font(size: float, italic: bool, bold: bool) -> FontProperties:
    installed = fontManager.get_font_names()
    return FontProperties(
        family=[name for name in _FONTS if name in installed],
        style="oblique" if italic else "normal",
        weight="bold" if bold else "normal",
        size=size,
    )


class _SceneArtist(Artist):
    """One artist for the whole scene: an artist for each shape takes several times as long."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene

    def draw(self, renderer: RendererBase) -> None:
        scale: Any = renderer.points_to_pixels(1.0)
        for shape, dx, dy in leaves(self.scene.shapes):
            if isinstance(shape, Text):
                x, y = shape.x + dx, self.scene.height - shape.y - dy
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    # A letter that no font has is drawn as a box, which says as much.
                    _write(renderer, shape, complex(x, y) * scale, scale)
            else:
                placed = Affine2D().translate(dx, dy - self.scene.height).scale(scale, -scale)
                _paint(renderer, shape, placed)


def _paint(renderer: RendererBase, shape: Box | Line | Area, placed: Affine2D) -> None:
    pen: Any = renderer.new_gc()
    pen.set_linewidth(0)
    fill = None
    if isinstance(shape, Box):
        corner = min(shape.radius, shape.width / 2, shape.height / 2)
        path = BoxStyle.Round(0, corner)(shape.x, shape.y, shape.width, shape.height, 1)
        if corner and shape.width == shape.height == 2 * corner:
            path = Path.circle((shape.x + corner, shape.y + corner), corner)
    else:
        path = Path.make_compound_path(*map(Path, strokes(shape.points)))
    if not isinstance(shape, Line) and shape.fill:
        fill = to_rgba(print_colour(shape.fill), shape.opacity)
    if not isinstance(shape, Area) and shape.stroke:
        is_line = isinstance(shape, Line)
        pen.set_foreground(to_rgba(print_colour(shape.stroke), shape.opacity if is_line else 1))
        pen.set_linewidth(shape.stroke_width if isinstance(shape, Box) else shape.width)
        pen.set_dashes(0, [5, 4] if shape.dashed else None)
    renderer.draw_path(pen, path, placed, fill)
    pen.restore()


def _write(renderer: RendererBase, text: Text, anchor: complex, scale: float) -> None:
    pen = renderer.new_gc()
    pen.set_foreground(print_colour(text.fill))
    parts = [
        (
            run,
            _font(
                text.size * (SCRIPT_SCALE if run.script else 1), run.italic, run.bold or text.bold
            ),
        )
        for run in runs(text.text)
    ]
    widths = [
        renderer.get_text_width_height_descent(run.text, font, False)[0] for run, font in parts
    ]
    along = -sum(widths) * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    for (run, font), width in zip(parts, widths, strict=True):
        rise = (SCRIPT_RISE.get(run.script, 0) - 0.35) * text.size * scale
        at = anchor + complex(along, rise) * (1 if text.upright else 1j)
        y = renderer.get_canvas_width_height()[1] - at.imag if renderer.flipy() else at.imag
        renderer.draw_text(pen, at.real, y, run.text, font, 0 if text.upright else 90)
        along += width
    pen.restore()
